//! The figures of a power study.

use super::study::{Point, Study};
use super::trials::Decisions;
use crate::engine::trials::{Progress, Trials};
use crate::report::number::{percent, significant};
use crate::report::{Axis, Bars, Figure, Ink, Mark, Span};
use crate::stats::Bins;
use crate::stats::hypothesis::{Outcome, Rule};
use crate::task::Task;
use crate::topics::figures::{Running, bars};

/// One test's first trials in full, at the featured point and at effect 0.
pub struct Portrait {
    test: usize,
    featured: Vec<Outcome>,
    /// Empty if the featured point is at effect 0.
    baseline: Vec<Outcome>,
    bins: Bins,
}

pub fn all(
    study: &Study,
    progress: &Progress<Study>,
    test: usize,
    cache: &mut Option<Portrait>,
) -> Vec<Figure> {
    let (point, steps) = (study.featured(), progress.steps as usize);
    let mut figures = Vec::from_iter(study.is_curve().then(|| curves(study, progress.tally, test)));
    if let Some((_, rule)) = study.sizes[point.size].rules.get(test) {
        let kept = cache.take().filter(|portrait| portrait.test == test);
        let portrait = kept.unwrap_or_else(|| Portrait::new(study, test, rule, progress.task));
        figures.push(portrait.statistics(study, rule, steps));
        figures.extend(rule.has_p_value().then(|| portrait.p_values(study, steps)));
        *cache = Some(portrait).filter(|_| !progress.task.is_cancelled());
    }
    let running = Running {
        history: progress.history,
        first: 3 * test,
        total: progress.total,
        unit: "trials",
        exact: Some(study.verdict(point, test).exact).filter(|exact| !exact.is_nan()),
    };
    figures.push(decisions(study, progress.tally, test));
    figures.extend((!study.is_curve()).then(|| running.figure("Running rate")));
    figures
}

/// Rates against the effect or n, whichever has more values. If both vary, a curve is one value of
/// the other, for one test; otherwise it is a test.
fn curves(study: &Study, tally: &[Decisions], chosen: usize) -> Figure {
    const MOST: usize = 6;
    let by_effect = study.asked >= study.sizes.len();
    let (along, across) =
        if by_effect { (study.asked, study.sizes.len()) } else { (study.sizes.len(), study.asked) };
    let point =
        |i, j| if by_effect { Point { size: j, effect: i } } else { Point { size: i, effect: j } };
    let coordinates = |at: Point| [study.effects[at.effect], study.sizes[at.size].n as f64];
    let (x, other) = (usize::from(!by_effect), usize::from(by_effect));
    let lines: Vec<(usize, usize, String)> = if across == 1 {
        study.names.iter().enumerate().map(|(test, name)| (test, 0, name.to_string())).collect()
    } else {
        let name = |j| {
            format!(
                "{} {}",
                ["effect", "n ="][other],
                significant(coordinates(point(0, j))[other], 4)
            )
        };
        (0..across).step_by(across.div_ceil(MOST)).map(|j| (chosen, j, name(j))).collect()
    };
    let is_power = study.points().any(|at| study.verdict(at, chosen).holds == Some(false));
    let title = if is_power { "Power" } else { "Rejection rate" };
    let title =
        if across == 1 { title.to_owned() } else { format!("{title} of {}", study.names[chosen]) };
    let y = Axis::linear("rejected").between(0.0, 1.0);
    let mut figure = Figure::new(title, Axis::linear(["effect", "n"][x]), y)
        .with(Ink::Muted, Mark::Horizontal(study.alpha))
        .named("α");
    let mut exact = Vec::new();
    for (index, (test, j, name)) in lines.into_iter().enumerate() {
        let points = (0..along).map(|i| point(i, j));
        let rates = points
            .clone()
            .map(|at| (coordinates(at)[x], study.decisions(tally, at, test).rejected));
        let band = rates.clone().map(|(x, rejected)| (x, rejected.wilson()));
        let line = rates.map(|(x, rejected)| (x, rejected.rate()));
        figure = figure
            .with(
                Ink::Series(index),
                Mark::Band(band.map(|(x, (low, high))| Span { x, low, high }).collect()),
            )
            .with(Ink::Series(index), Mark::Line(line.collect()))
            .named(name);
        exact.extend(points.map(|at| (coordinates(at)[x], study.verdict(at, test).exact)));
    }
    // No band may cover another test's line.
    figure.layers.sort_by_key(|layer| !matches!(layer.mark, Mark::Band(_)));
    exact.retain(|(_, exact)| !exact.is_nan());
    if exact.is_empty() {
        figure
    } else {
        figure.with(Ink::Exact, Mark::Markers(exact)).named("exact")
    }
}

impl Portrait {
    const TRIALS: usize = 10_000;
    /// The most values to draw for it.
    const VALUES: usize = 2_000_000;

    fn new(study: &Study, test: usize, rule: &Rule, task: &Task) -> Self {
        let point = study.featured();
        let size = &study.sizes[point.size];
        let trials = (Self::VALUES / (size.n + size.n2)).clamp(1, Self::TRIALS);
        let outcomes = |point| -> Vec<Outcome> {
            let blocks = 0..trials.div_ceil(study.block_len());
            blocks
                .flat_map(|i| study.outcomes(point, test, study.stream_of(i as u64), task))
                .collect()
        };
        let baseline = study.baseline(point).filter(|&baseline| baseline != point);
        let (featured, baseline) = (outcomes(point), baseline.map(outcomes).unwrap_or_default());
        let both: Vec<f64> =
            featured.iter().chain(&baseline).map(|outcome| outcome.statistic).collect();
        let bins = Bins::covering(&both, &<[f64; 2]>::from(rule.critical));
        Self { test, featured, baseline, bins }
    }

    /// The statistic at effect 0 hangs below the axis, so that neither histogram hides the other.
    fn statistics(&self, study: &Study, rule: &Rule, steps: usize) -> Figure {
        let (point, test) = (study.featured(), study.tests[self.test]);
        let title = format!("The {} statistic", test.name);
        let x = Axis::linear(test.symbol).between(self.bins.range().0, self.bins.range().1);
        let y = if self.baseline.is_empty() { Axis::linear("density") } else { Axis::hidden() };
        let mut figure = Figure::new(title, x, y);
        let sides =
            [(Some(point), &self.featured, 1.0), (study.baseline(point), &self.baseline, -1.0)];
        for (point, outcomes, side) in sides {
            let Some(point) = point.filter(|_| !outcomes.is_empty()) else { continue };
            let statistics: Vec<f64> =
                outcomes.iter().take(steps).map(|outcome| outcome.statistic).collect();
            let mut bars = bars(&self.bins, &self.bins.histogram(&statistics));
            bars.heights.iter_mut().for_each(|height| *height *= side);
            let (ink, label, rejects) = match study.verdict(point, self.test).holds {
                Some(true) => (Ink::Alert, "Type I", true),
                Some(false) => (Ink::Accent, "Type II", false),
                None => (Ink::Alert, "rejected", true),
            };
            let errors = bars.shaded(|statistic| rule.is_critical(statistic) == rejects);
            figure = figure
                .with(
                    if side > 0.0 { Ink::Series(self.test) } else { Ink::Muted },
                    Mark::Bars(bars),
                )
                .named(study.place(point))
                .with(ink, Mark::Bars(errors))
                .named(label);
        }
        let ends = <[f64; 2]>::from(rule.critical).into_iter();
        ends.fold(figure, |figure, end| figure.with(Ink::Plain, Mark::Vertical(end)))
    }

    fn p_values(&self, study: &Study, steps: usize) -> Figure {
        const BINS: usize = 20;
        let p_values = self.featured.iter().take(steps).map(|outcome| outcome.p_value);
        let p_values: Vec<f64> = p_values.filter(|p| !p.is_nan()).collect();
        let mut heights = vec![0.0; BINS];
        for p in &p_values {
            heights[((p * BINS as f64).ceil() as usize).clamp(1, BINS) - 1] +=
                BINS as f64 / p_values.len() as f64;
        }
        let y = Axis::linear("density").between(0.0, heights.iter().copied().fold(2.0, f64::max));
        let bars = Bars { start: 0.0, width: 1.0 / BINS as f64, heights, outside: [0, 0] };
        let title = format!("p-values, {}", study.place(study.featured()));
        Figure::new(title, Axis::linear("p").between(0.0, 1.0), y)
            .with(Ink::Series(self.test), Mark::Bars(bars))
            .with(Ink::Muted, Mark::Vertical(study.alpha))
            .named("α")
            .with(Ink::Exact, Mark::Horizontal(1.0))
            .named("flat under H₀")
    }
}

/// The 2×2 table of what is true against what was decided.
fn decisions(study: &Study, tally: &[Decisions], test: usize) -> Figure {
    let point = study.featured();
    let row = |cells: [&str; 3]| format!("{:<11} {:>8} {:>8}", cells[0], cells[1], cells[2]);
    let mut lines = vec![row(["", "reject", "keep H₀"])];
    for point in
        study.baseline(point).filter(|&baseline| baseline != point).into_iter().chain([point])
    {
        let rate = study.decisions(tally, point, test).rejected.rate();
        let shares = [rate, 1.0 - rate]
            .map(|share| if share.is_nan() { String::new() } else { percent(share) });
        let effect = format!("effect {}", significant(study.effects[point.effect], 3));
        lines.push(row([&effect, &shares[0], &shares[1]]));
        lines.extend(study.verdict(point, test).holds.map(|holds| match holds {
            true => row(["(H₀ true)", "Type I", "right"]),
            false => row(["(H₀ false)", "power", "Type II"]),
        }));
    }
    Figure::text(format!("Decisions of {}", study.names[test]), lines)
}
