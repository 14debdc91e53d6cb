//! Buffon's needle, and π from it.

use std::f64::consts::{FRAC_PI_2, PI};

use crate::engine::trials::{Independent, Progress, Trials};
use crate::engine::{Chapter, Context, Example, Kind, Setting, Settings, Simulation, Topic};
use crate::error::Result;
use crate::math::elementary::sin_of_small;
use crate::math::sums::count_of;
use crate::random::Stream;
use crate::report::number::{brief, count, rounded};
use crate::report::{Axis, Entry, Figure, Ink, Mark, Point, Report, Value};
use crate::stats::Proportion;
use crate::task::Task;
use crate::topics::figures::Running;
use crate::vectorized;

pub static TOPIC: Topic = Topic {
    name: "needle",
    chapter: Chapter::Simulate,
    about: "Drop needles on a ruled floor, and estimate π from those that cross a line",
    unit: "needles",
    idea: include_str!("../../assets/ideas/needle.md"),
    settings,
    examples: &[
        Example {
            name: "classic",
            about: "A needle a little shorter than the spacing",
            settings: &[("length", "0.8"), ("spacing", "1")],
        },
        Example {
            name: "short",
            about: "A short needle seldom crosses, so π comes slowly",
            settings: &[("length", "0.2"), ("spacing", "1")],
        },
        Example {
            name: "long",
            about: "A needle longer than the spacing needs another formula",
            settings: &[("length", "2.5"), ("spacing", "1")],
        },
        Example {
            name: "lazzarini",
            about: "Lazzarini claimed six decimals from these 3,408 throws in 1901",
            settings: &[("length", "2.5"), ("spacing", "3"), ("draws", "3408")],
        },
    ],
    build,
};

fn settings() -> Vec<Setting> {
    let positive = Kind::Number { above: 0.0, below: 1e100, step: 0.1 };
    vec![
        Setting::new("length", positive, "The needle's length").default("1").subject(),
        Setting::new("spacing", positive, "The distance between lines").default("1").subject(),
        Setting::draws("1e6", "How many needles to drop"),
    ]
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let needle =
        Needle { length: settings.number("length")?, spacing: settings.number("spacing")? };
    Ok(Independent::boxed(needle, settings.count("draws")?, context))
}

struct Needle {
    length: f64,
    spacing: f64,
}

/// A block of needles.
struct Throws {
    /// The angle to the lines, as a share of π.
    turns: Vec<f64>,
    /// From the needle's centre to the nearest line, as a share of half the spacing.
    offsets: Vec<f64>,
    /// How far the needle reaches past that line, in the same unit. It crosses if this is positive.
    overlaps: Vec<f64>,
}

/// One needle, in the user's units.
struct Throw {
    angle: f64,
    distance: f64,
    crosses: bool,
}

const BLOCK: usize = 4096;
const OUTCOMES: [(Ink, &str); 2] = [(Ink::Series(0), "misses"), (Ink::Accent, "crosses")];

impl Needle {
    /// π × P(cross), which is 2l/a for a short needle.
    fn pi_times_probability(&self) -> f64 {
        let ratio = self.length / self.spacing;
        if ratio <= 1.0 {
            return 2.0 * ratio;
        }
        // r − √(r² − 1) is written as a reciprocal, which does not cancel.
        2.0 * (1.0 / (ratio + (ratio * ratio - 1.0).sqrt()) + libm::acos(1.0 / ratio))
    }

    fn throw(&self, throws: &Throws, index: usize) -> Throw {
        Throw {
            angle: PI * throws.turns[index],
            distance: throws.offsets[index] * self.spacing / 2.0,
            crosses: throws.overlaps[index] > 0.0,
        }
    }

    fn account(&self, throw: &Throw, number: u64) -> Vec<String> {
        let (half, degrees) = (self.length / 2.0, throw.angle.to_degrees());
        let (reach, distance) = (brief(half * libm::sin(throw.angle)), brief(throw.distance));
        let verdict = if throw.crosses { "more than" } else { "less than" };
        let outcome = if throw.crosses { "it crosses" } else { "it misses" };
        vec![
            format!(
                "Needle {} fell at {degrees:.0}°, its centre {distance} from a line.",
                count(number)
            ),
            format!(
                "It reaches {} × sin {degrees:.0}° = {reach}, {verdict} {distance}: {outcome}.",
                brief(half)
            ),
        ]
    }

    /// The latest needles. Where each lies along the floor is decoration, spread evenly by its index.
    fn floor(&self, throws: &[(usize, Throw)]) -> Figure {
        const SHOWN: usize = 100;
        let strips = (1.5 * self.length / self.spacing).ceil().clamp(3.0, 12.0);
        let (height, reach) = (strips * self.spacing, self.length / 2.0);
        let width = 3.5 * height;
        let ends = |(index, throw): &(usize, Throw)| -> [Point; 2] {
            let (along, across) = (
                (*index as f64 * 0.754_877_7 + 0.5).fract(),
                (*index as f64 * 0.569_840_3 + 0.4).fract(),
            );
            let half_strip = (across * 2.0 * strips).floor();
            let side = if half_strip % 2.0 == 0.0 { 1.0 } else { -1.0 };
            let x = reach + along * (width - self.length);
            let y = (half_strip / 2.0).ceil() * self.spacing + side * throw.distance;
            let (dx, dy) = (reach * libm::cos(throw.angle), reach * libm::sin(throw.angle));
            [(x - dx, y - dy), (x + dx, y + dy)]
        };
        let y = Axis::hidden().between(-0.3 * self.spacing, height + 0.3 * self.spacing);
        let mut figure =
            Figure::new("The floor", Axis::hidden().between(0.0, width), y).with_equal_scales();
        for line in 0..=strips as u32 {
            figure = figure.with(Ink::Muted, Mark::Horizontal(f64::from(line) * self.spacing));
        }
        for (ink, name) in OUTCOMES {
            figure = figure.with(ink, Mark::Segments(Vec::new())).named(name);
        }
        throws[throws.len().saturating_sub(SHOWN)..].iter().fold(figure, |figure, each| {
            let (ink, _) = OUTCOMES[usize::from(each.1.crosses)];
            figure.with(ink, Mark::Segments(vec![ends(each)])).spare()
        })
    }

    fn square(&self, throws: &[(usize, Throw)]) -> Figure {
        let dots = |crosses| {
            let chosen = throws.iter().filter(|each| each.1.crosses == crosses);
            Mark::Dots(
                chosen.map(|(_, throw)| (throw.angle.to_degrees(), throw.distance)).collect(),
            )
        };
        let reach =
            |degrees: f64| (self.length * libm::sin(degrees.to_radians())).min(self.spacing) / 2.0;
        let (x, y) = (Axis::linear("angle°").between(0.0, 180.0), Axis::linear("distance"));
        Figure::new("Angle and distance", x, y.between(0.0, self.spacing / 2.0))
            .with(Ink::Series(0), dots(false))
            .with(Ink::Accent, dots(true))
            .named("crosses")
            .with(Ink::Exact, Mark::curve((0.0, 180.0), reach))
            .named("(l/2) sin θ")
    }
}

impl Trials for Needle {
    type Block = Throws;
    type Tally = Proportion;
    type Sketch = ();
    type Cache = ();

    fn block_len(&self) -> usize {
        BLOCK
    }

    fn new_block(&self) -> Throws {
        Throws { turns: vec![0.0; BLOCK], offsets: vec![0.0; BLOCK], overlaps: vec![0.0; BLOCK] }
    }

    fn simulate(&self, throws: &mut Throws, _: u64, stream: &mut Stream, _: &Task) {
        stream.fill_uniform(&mut throws.turns);
        stream.fill_uniform(&mut throws.offsets);
        let ratio = self.length / self.spacing;
        let Throws { turns, offsets, overlaps } = throws;
        vectorized!(
            for ((overlap, turn), offset) in overlaps.iter_mut().zip(&*turns).zip(&*offsets) {
                // sin θ = 1 − 2 sin²(θ/2 − π/4), whose angle needs no reduction.
                let half = sin_of_small(FRAC_PI_2 * (turn - 0.5));
                *overlap = ratio * (-2.0 * half).mul_add(half, 1.0) - offset;
            }
        );
    }

    fn tally(&self, throws: &Throws, used: usize) -> Proportion {
        let hits = vectorized!(count_of(&throws.overlaps[..used], |overlap| overlap > 0.0));
        Proportion { hits, trials: used as u64 }
    }

    /// π and its interval, from inverting Wilson's, then the share that crossed.
    fn track(&self, crossed: &Proportion) -> Vec<f64> {
        let ((lower, upper), scale) = (crossed.wilson(), self.pi_times_probability());
        let pi = if crossed.hits > 0 { scale / crossed.rate() } else { f64::NAN };
        vec![pi, scale / upper, scale / lower, crossed.rate()]
    }

    fn report(&self, progress: &Progress<Self>, (): &mut ()) -> Report {
        const DOTS: usize = 500;
        let (crossed, exact) = (progress.tally, self.pi_times_probability() / PI);
        let tracked = self.track(crossed);
        let (pi, lower, upper) = (tracked[0], tracked[1], tracked[2]);
        let pi_error = pi * crossed.standard_error() / crossed.rate();

        let mut report = Report::default();
        report.add(
            Entry::new("pi", "π", pi).mcse("pi_mcse", pi_error).exact(PI).trend(progress.trend(0)),
        );
        report.add(Entry::unlisted("pi_lower", lower));
        report.add(Entry::unlisted("pi_upper", upper));
        let probability = Entry::new("probability", "P(cross)", crossed.rate());
        report.add(
            probability
                .mcse("mcse", crossed.standard_error())
                .exact(exact)
                .trend(progress.trend(3)),
        );
        report.add(Entry::unlisted("exact", exact));
        report.add(Entry::new("hits", "crossed", crossed.hits));
        report.add(Entry::new("draws", "dropped", crossed.trials));
        if crossed.hits == 0 {
            report.summary = "No needle has crossed a line yet.".to_owned();
            if crossed.trials > 0 {
                report.note(
                    "no-hits",
                    "No needle crossed a line, so π is undefined. Drop more needles.",
                );
            }
        } else {
            let (lower, upper) = (rounded(lower, pi_error), rounded(upper, pi_error));
            report.summary = format!("With 95% confidence, π lies between {lower} and {upper}.");
        }

        let mut throws = Vec::new();
        if let Some((block, last)) = progress.latest {
            throws.extend(
                (last.saturating_sub(DOTS)..=last).map(|index| (index, self.throw(block, index))),
            );
            report.account = self.account(&self.throw(block, last), progress.steps);
        }
        let running = Running {
            history: progress.history,
            first: 0,
            total: progress.total,
            unit: "needles",
            exact: Some(PI),
        };
        report.figures =
            vec![self.floor(&throws), running.figure("Running π"), self.square(&throws)];
        report
    }

    fn columns(&self) -> Vec<String> {
        ["angle", "distance", "crosses"].map(String::from).to_vec()
    }

    fn row(&self, throws: &Throws, index: usize, cells: &mut Vec<Value>) {
        let Throw { angle, distance, crosses } = self.throw(throws, index);
        cells.extend([angle.into(), distance.into(), u64::from(crosses).into()]);
    }
}
