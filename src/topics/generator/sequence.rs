//! The report on one generator's sequence, as it grows.

use super::cells::Fit;
use super::figures;
use super::source::{CHUNK, Design};
use super::stretch::{RECENT, Stretch};
use crate::engine::{Context, Request, RowSink, Settings, Simulation, Status};
use crate::error::Result;
use crate::report::number::{count, fixed, percent};
use crate::report::{Column, Entry, Figure, Ink, Report, Table, Value};
use crate::task::Task;

/// The numbers that the scatter plots show.
const PLOTTED: u64 = 3600;
/// A test fails when its p-value is this close to 0 or 1.
const SUSPECT: f64 = 1e-4;

struct Sequence {
    design: Design,
    seed: u64,
    period: Value,
    /// The normal of the planes that hold the triples, for a congruential generator.
    planes: Option<[i128; 3]>,
    angle: f64,
    total: u64,
    drawn: Stretch,
}

pub fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let (design, seed) = (Design::read(settings, context.seed)?, context.seed);
    Ok(Box::new(Sequence {
        design,
        seed,
        period: design.period(seed),
        planes: if let Design::Congruential(map) = design { Some(map.planes()) } else { None },
        angle: settings.number("angle")?,
        total: settings.count("draws")?,
        drawn: Stretch::new(design, seed),
    }))
}

impl Sequence {
    /// The first numbers from a seed, no more than have been drawn.
    fn raws(&self, seed: u64, most: u64) -> Vec<u64> {
        let mut raws = vec![0; self.drawn.length.min(most) as usize];
        self.design.start(seed).fill(&mut raws);
        raws
    }

    fn opening(&self, seed: u64, most: u64) -> Vec<f64> {
        self.raws(seed, most).into_iter().map(self.design.scaling()).collect()
    }

    fn figures(&self) -> Vec<Figure> {
        const RANDU: [i128; 3] = [9, -6, 1];
        let uniforms = self.opening(self.seed, PLOTTED);
        // The explorer's steps grow geometrically, so this turns the cube at an even rate.
        let to_come = 1.0 - libm::log1p(self.drawn.length as f64) / libm::log1p(self.total as f64);
        let seeds = [self.seed, self.seed.wrapping_add(1)];
        let mut figures = vec![
            figures::cube(&uniforms, self.planes.unwrap_or(RANDU), self.angle - 120.0 * to_come),
            self.recurrence(),
            figures::lag_plot(&uniforms),
            figures::histogram(&self.drawn.counts.singles.pooled(5)),
            figures::two_seeds(seeds.map(|seed| (seed, self.opening(seed, 30)))),
        ];
        // A short run has too few triples to show anything, and is meant to be read.
        if self.total < PLOTTED {
            figures[..3].rotate_left(1);
            figures.swap(0, usize::from(self.total > 100));
        }
        figures
    }

    /// The rule and the latest numbers, or all of the first if they are short enough to read.
    fn recurrence(&self) -> Figure {
        const ABREAST: usize = 16;
        let (scale, range) = (self.design.scaling(), self.design.range());
        let width = (range - 1).to_string().len();
        let rule = self.design.rule("x").replace(" × ", "");
        let mut lines = vec![format!("x ← {rule}, from seed {}", self.seed), String::new()];
        if width <= 2 {
            let room = self.total.min(6 * ABREAST as u64);
            let mut numbers: Vec<_> =
                self.raws(self.seed, room).iter().map(|raw| format!("{raw:>2}")).collect();
            numbers.resize(room as usize, " _".to_owned());
            lines.extend(numbers.chunks(ABREAST).map(|row| row.join(" ")));
            let latest = self.drawn.recent.last_chunk().map(|[before, raw]: &[u64; 2]| {
                format!("Latest: {} = {raw}", self.design.rule(&before.to_string()))
            });
            lines.extend([String::new(), latest.unwrap_or_default()]);
        } else {
            let first = self.drawn.length + 2 - self.drawn.recent.len() as u64;
            let place = count(self.total).len().max(4);
            lines.push(format!("{:>place$}  {:>width$}  {:>6}", "draw", "x", "u"));
            lines.extend((first..).zip(&self.drawn.recent[1..]).map(|(draw, &raw)| {
                format!("{:>place$}  {raw:>width$}  {}", count(draw), fixed(scale(raw), 4))
            }));
            lines.resize(3 + RECENT, String::new());
        }
        Figure::text("The recurrence", lines)
    }

    fn account(&self) -> Vec<String> {
        let [.., before, raw] = self.drawn.recent[..] else { return Vec::new() };
        let (rule, range) = (self.design.rule(&before.to_string()), self.design.range());
        vec![
            format!("Number {}: x = {rule} = {raw}.", count(self.drawn.length)),
            format!("u = {raw} / {range} = {}.", fixed(self.design.scaling()(raw), 6)),
        ]
    }

    fn has_repeated(&self) -> bool {
        self.period.number() < self.drawn.length as f64
    }

    /// How many planes can hold triples, if so few that they show.
    fn few_planes(&self) -> Option<i128> {
        let Design::Congruential(map) = self.design else { return None };
        let reach: i128 = self.planes?.iter().map(|part| part.abs()).sum();
        Some((reach - i128::from(map.c == 0)).max(1)).filter(|&planes| planes <= 50)
    }

    fn summary(&self, fits: &[(&str, Fit)]) -> String {
        let failed = fits.iter().find(|(_, fit)| is_suspect(fit));
        match (failed, self.few_planes()) {
            _ if self.period == Value::Count(1) => "The generator gets stuck on one value.".into(),
            _ if self.has_repeated() => {
                format!("The numbers repeat after {}.", count(self.period.number() as u64))
            }
            (Some((name, fit)), _) if fit.p_value > 0.5 => {
                format!("The {name} are spread too evenly to be random.")
            }
            (Some(("triples", _)), Some(planes)) => {
                format!("The triples fail their test: all lie on at most {planes} planes.")
            }
            (Some((name, _)), _) => format!("The {name} fail their test: they are not uniform."),
            _ if fits[0].1.p_value.is_nan() => "There are too few numbers to test yet.".into(),
            _ => "No test has found a pattern so far.".into(),
        }
    }

    fn add_notes(&self, report: &mut Report, triples: &Fit) {
        if self.drawn.length > 0 && triples.p_value.is_nan() {
            let message = "A χ² test is undefined until each cell expects 5: that takes 10 draws \
                for single numbers, 40 for pairs and 120 for triples.";
            report.note("few-draws", message);
        }
        if self.has_repeated() {
            let fresh = percent(self.period.number() / self.drawn.length as f64);
            let message = format!("One cycle is only {fresh} of the draws; the rest repeat it.");
            report.note("repeats", message);
        }
        if let (Some(planes), Some(normal)) = (self.few_planes(), self.planes) {
            let term = |(h, u): (i128, &str)| {
                let size = if h.abs() == 1 { String::new() } else { h.abs().to_string() };
                format!(" {} {size}{u}", if h < 0 { '−' } else { '+' })
            };
            let terms = normal.into_iter().zip(["u₁", "u₂", "u₃"]).filter(|(h, _)| *h != 0);
            let sum: String = terms.map(term).collect();
            let sum = sum.trim_start_matches(" + ");
            report.note(
                "planes",
                format!("In every triple, {sum} has one of at most {planes} values."),
            );
        }
    }
}

fn is_suspect(fit: &Fit) -> bool {
    fit.p_value < SUSPECT || fit.p_value > 1.0 - SUSPECT
}

fn table(fits: &[(&str, Fit)]) -> Table {
    let columns = [("p_value", "p"), ("statistic", "χ²"), ("cells", "cells")];
    let mut table =
        Table::new("tests", "test", columns.map(|(key, label)| Column::new(key, label)).to_vec());
    for (name, fit) in fits {
        let ink = if is_suspect(fit) { Ink::Alert } else { Ink::Plain };
        table.add(*name, ink, [Value::from(fit.p_value), fit.statistic.into(), fit.cells.into()]);
    }
    table
}

impl Simulation for Sequence {
    fn steps(&self) -> u64 {
        self.drawn.length
    }

    fn total(&self) -> u64 {
        self.total
    }

    fn advance(&mut self, steps: u64, task: &Task) -> Result<Status> {
        let target = self.drawn.length.saturating_add(steps).min(self.total);
        while self.drawn.length < target && !task.is_cancelled() {
            self.drawn.grow(target);
        }
        Ok(if self.drawn.length == self.total { Status::Done } else { Status::More })
    }

    fn report(&mut self, _: &Request, _: &Task) -> Report {
        let fits = [
            ("singles", self.drawn.counts.singles.fit()),
            ("pairs", self.drawn.counts.pairs.fit()),
            ("triples", self.drawn.counts.triples.fit()),
        ];
        let mut report = Report {
            summary: self.summary(&fits),
            account: self.account(),
            figures: self.figures(),
            ..Report::default()
        };
        report.add(Entry::new("last", "last", self.drawn.recent[self.drawn.recent.len() - 1]));
        report.add(Entry::new("period", "period", self.period.clone()));
        for (key, (_, fit)) in ["uniformity_p", "pairs_p", "triples_p"].into_iter().zip(&fits) {
            report.add(Entry::unlisted(key, fit.p_value));
        }
        report.add(Entry::unlisted("draws", self.drawn.length));
        report.add_table(table(&fits));
        self.add_notes(&mut report, &fits[2].1);
        report
    }

    fn save(&mut self, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        sink.header(&["draw", "x", "u"].map(String::from))?;
        let (mut source, scale) = (self.design.start(self.seed), self.design.scaling());
        for first in (0..self.drawn.length).step_by(CHUNK as usize) {
            task.check()?;
            let mut raws = vec![0; (self.drawn.length - first).min(CHUNK) as usize];
            source.fill(&mut raws);
            for (draw, raw) in (first + 1..).zip(raws) {
                sink.row(&[draw.into(), raw.into(), scale(raw).into()])?;
            }
        }
        Ok(())
    }

    fn lengthen(&mut self, length: u64) -> bool {
        self.total = length;
        true
    }
}
