//! The table, sentences and figures of a coverage run.

use super::study::{Interval, Study};
use super::trials::{Latest, Outcome, Score, Verdict};
use crate::engine::trials::Progress;
use crate::report::number::{brief, count, listed, percent};
use crate::report::{Axis, Column, Entry, Figure, Ink, Mark, Report, Scale, Span, Table, Value};
use crate::stats::Z_95;
use crate::topics::figures::extent;
use crate::topics::resampling::{shortened, some_of};

pub fn report(study: &Study, progress: &Progress<Study>) -> Report {
    let mut scores = progress.tally.clone();
    scores.resize_with(study.intervals.len(), Score::default);
    let is_chosen = |name: &str| progress.request.focus.as_deref() == Some(name);
    let chosen = study.intervals.iter().position(|each| is_chosen(each.name())).unwrap_or(0);

    let mut report = Report::default();
    report.add(Entry::new("truth", "truth", study.truth));
    report.add(Entry::new("draws", "samples", progress.steps));
    report.add_table(table(study, &scores, progress.steps));
    for (interval, score) in study.intervals.iter().zip(&scores) {
        let (name, undefined) = (interval.name(), progress.steps - score.covered.trials);
        if undefined > 0 {
            let some = some_of(undefined, progress.steps);
            let message = format!(
                "The {name} interval is undefined for {some} samples. Its rates are among the others."
            );
            report.note("undefined-trials", message);
        }
        if score.unbounded > 0 {
            let some = some_of(score.unbounded, progress.steps);
            let message = format!(
                "The {name} interval is unbounded for {some} samples, so it has no mean width."
            );
            report.note("unbounded", message);
        }
    }
    report.summary = sentence(study, chosen, &scores[chosen]);
    if let (Some((block, index)), Some(outcomes)) = (progress.latest, progress.sketch.0.last()) {
        let sample = &block.draws.output(0)[index * study.n..][..study.n];
        report.account = account(study, sample, outcomes, chosen, progress.steps);
    }
    report.figures =
        vec![stack(study, progress, chosen, &scores[chosen]), running(study, progress, &scores)];
    report
}

fn table(study: &Study, scores: &[Score], steps: u64) -> Table {
    let decimals = if steps < 10_000 { 3 } else { 4 };
    let columns = vec![
        Column::new("coverage", "coverage").mcse("mcse"),
        Column::unlisted("mcse"),
        Column::new("too_low", "too low").decimals(decimals),
        Column::new("too_high", "too high").decimals(decimals),
        Column::new("width", "width").rounded_by("width_mcse"),
        Column::unlisted("width_mcse"),
        Column::unlisted("undefined"),
    ];
    let mut table = Table { selectable: true, ..Table::new("intervals", "interval", columns) };
    for (interval, Score { covered, too_low, too_high, width, .. }) in
        study.intervals.iter().zip(scores)
    {
        let [low, high] = [too_low, too_high].map(|&misses| misses as f64 / covered.trials as f64);
        let numbers = [
            covered.rate(),
            covered.standard_error(),
            low,
            high,
            width.mean(),
            width.standard_error(),
        ];
        let cells =
            numbers.map(Value::Number).into_iter().chain([Value::Count(steps - covered.trials)]);
        table.add(interval.name(), interval.ink(), cells);
    }
    table
}

fn sentence(study: &Study, chosen: usize, score: &Score) -> String {
    let (name, covered, level) =
        (study.intervals[chosen].name(), score.covered, percent(study.level));
    if covered.trials == 0 {
        return format!("Will {level} of the intervals cover the truth, {}?", brief(study.truth));
    }
    let error = (study.level * (1.0 - study.level) / covered.trials as f64).sqrt();
    let verdict = match (covered.rate() - study.level) / error {
        _ if covered.trials < 30 => "too few to judge".to_owned(),
        ..-3.0 => format!("short of its {level}"),
        3.0.. => format!("more than its {level}"),
        _ => format!("in line with {level}"),
    };
    format!(
        "The {name} interval covers in {} of {} samples: {verdict}.",
        percent(covered.rate()),
        count(covered.trials)
    )
}

fn account(
    study: &Study,
    sample: &[f64],
    outcomes: &[Outcome],
    chosen: usize,
    number: u64,
) -> Vec<String> {
    let Outcome { estimate, ends: [lower, upper], verdict } = outcomes[chosen];
    let (name, truth) = (study.intervals[chosen].name(), brief(study.truth));
    let [estimate, lower, upper] = [estimate, lower, upper].map(brief);
    let result = match verdict {
        Verdict::Covers => format!("runs from {lower} to {upper}, and covers {truth}"),
        Verdict::TooLow => format!("runs from {lower} to {upper}, wholly below {truth}"),
        Verdict::TooHigh => format!("runs from {lower} to {upper}, wholly above {truth}"),
        Verdict::Undefined => "is undefined".to_owned(),
    };
    let missing =
        study.intervals.iter().zip(outcomes).filter(|each| each.1.verdict != Verdict::Covers);
    let missing: Vec<&str> = missing.map(|each| each.0.name()).collect();
    let others = match missing.len() {
        0 => "Every method covers it this time.".to_owned(),
        _ => format!("Not covering it this time: {}.", missing.join(", ")),
    };
    let lines = [
        format!(
            "Sample {} is {}, and {} is {estimate}.",
            count(number),
            listed(sample, 4),
            shortened(&study.text)
        ),
        format!("Its {name} interval {result}."),
    ];
    lines.into_iter().chain((outcomes.len() > 1).then_some(others)).collect()
}

/// The latest intervals of one method, side by side across the truth.
fn stack(study: &Study, progress: &Progress<Study>, chosen: usize, score: &Score) -> Figure {
    let (interval, latest) = (study.intervals[chosen], &progress.sketch.0);
    // Rounding the mean width up holds the range steady.
    let reach = 1.3 * score.width.mean();
    let unit = libm::exp10(libm::log10(reach).floor()) / 2.0;
    let reach = (reach / unit).ceil() * unit;
    let is_spread = study.intervals.iter().any(|each| matches!(each, Interval::ChiSquare));
    let low = if is_spread { (study.truth - reach).max(0.0) } else { study.truth - reach };
    let range = (reach > 0.0 && reach.is_finite()).then_some((low, low + 2.0 * reach));
    let own = (1..).zip(latest).map(|(place, outcomes)| (f64::from(place), outcomes[chosen]));
    let with = |verdict: Verdict| own.clone().filter(move |each| each.1.verdict == verdict);
    let bars = |verdict| {
        Mark::Segments(with(verdict).map(|(x, each)| each.ends.map(|end| (x, end))).collect())
    };
    let estimates =
        |verdict| Mark::Markers(with(verdict).map(|(x, each)| (x, each.estimate)).collect());
    // A fixed width keeps the legend still.
    let share = |misses: u64, side: &str| {
        format!("{:>4.1}% {side}", 100.0 * misses as f64 / score.covered.trials.max(1) as f64)
    };
    let (x, y) =
        (Axis::hidden().between(0.0, Latest::KEPT as f64 + 1.0), Axis { range, ..Axis::default() });
    Figure::new(format!("Latest: {}", interval.name()), x, y)
        .with(Ink::Series(0), bars(Verdict::Covers))
        .with(Ink::Exact, Mark::Horizontal(study.truth))
        .named("truth")
        .with(Ink::Alert, bars(Verdict::TooLow))
        .with(Ink::Alert, estimates(Verdict::TooLow))
        .named(share(score.too_low, "low"))
        .with(Ink::Accent, bars(Verdict::TooHigh))
        .with(Ink::Accent, estimates(Verdict::TooHigh))
        .named(share(score.too_high, "high"))
}

/// Each method's coverage, in the band that an exact interval's would keep to 95% of the time.
fn running(study: &Study, progress: &Progress<Study>, scores: &[Score]) -> Figure {
    let level = study.level;
    let band = progress.history.iter().map(|checkpoint| {
        let x = checkpoint.steps as f64;
        let reach = Z_95 * (level * (1.0 - level) / x).sqrt();
        Span { x, low: level - reach, high: (level + reach).min(1.0) }
    });
    let (lowest, highest) = extent(scores.iter().map(|score| score.covered.rate()).chain([level]));
    let (bottom, top) =
        (((lowest - 0.05) * 20.0).floor() / 20.0, ((highest + 0.04) * 20.0).ceil() / 20.0);
    let end = (progress.total as f64).max(10.0);
    let x = Axis::new("samples", Scale::Log)
        .between(if progress.steps < 100 { 1.0 } else { 10.0 }, end);
    let figure =
        Figure::new("Running coverage", x, Axis::default().between(bottom.max(0.0), top.min(1.0)))
            .with(Ink::Muted, Mark::Band(band.collect()))
            .named(format!("{} ± chance", percent(level)))
            .with(Ink::Exact, Mark::Horizontal(level));
    study.intervals.iter().enumerate().fold(figure, |figure, (at, interval)| {
        figure
            .with(interval.ink(), Mark::Line(progress.series(at).collect()))
            .named(interval.name())
    })
}
