//! What an estimate has to show.

use super::tally::{Answer, ENOUGH_HITS, Tally};
use super::{Block, Estimate, Sketch};
use crate::engine::trials::Progress;
use crate::report::number::{brief, count, rounded, significant};
use crate::report::{Axis, Entry, Figure, Ink, Mark, Report};
use crate::topics::figures::{Running, bars, part_of_bars};

pub fn report(estimate: &Estimate, progress: &Progress<Estimate>) -> Report {
    let (tally, model) = (progress.tally, &estimate.model);
    let answer = estimate.answer(tally);
    let mut report = Report { notes: model.notes.clone(), ..Report::default() };
    let label = if model.is_event { "P(event)" } else { "mean" };
    let entry = Entry::new("estimate", label, answer.estimate).mcse("mcse", answer.mcse);
    report.add(entry.exact(estimate.truth).trend(progress.trend(0)));
    report.add(Entry::unlisted("lower", answer.lower));
    report.add(Entry::unlisted("upper", answer.upper));
    if let Some(truth) = estimate.truth {
        report.add(Entry::unlisted("truth", truth));
    }
    if model.is_event {
        report.add(Entry::new("hits", "hits", tally.nonzero.hits));
    }
    report.add(Entry::new("draws", "draws", estimate.draws(tally)));
    if model.is_reduced() {
        report.add(Entry::new("gain", "gain", estimate.gain(tally)).decimals(1));
    }
    if model.has_control {
        report.add(Entry::new("coefficient", "slope", answer.coefficient));
    }
    add_notes(estimate, progress, &mut report);
    report.summary = summary(estimate, tally, answer);
    if let Some((block, index)) = progress.latest {
        report.account = account(estimate, block, index, progress);
    }
    report.figures = vec![
        running(estimate, progress, answer),
        histogram(estimate, progress.sketch),
        errors(estimate, progress),
    ];
    report
}

fn add_notes(estimate: &Estimate, progress: &Progress<Estimate>, report: &mut Report) {
    let (tally, draws) = (progress.tally, estimate.draws(progress.tally));
    if tally.undefined > 0 {
        let (undefined, trials) = (count(tally.undefined), count(tally.nonzero.trials));
        let message = format!(
            "{undefined} of {trials} trials are undefined, as the log or root of a negative number is, or a draw with \
             an impossible parameter. They are neither hits nor misses, so there is no estimate."
        );
        return report.note("undefined-trials", message);
    }
    let rare = estimate.rarer_count(tally);
    if estimate.model.is_event && rare < ENOUGH_HITS && draws > 0 {
        let needed = count(draws.saturating_mul(ENOUGH_HITS).div_ceil(rare.max(1)));
        let kind = if rare < tally.nonzero.hits { "misses" } else { "hits" };
        let message = format!(
            "With {rare} {kind} the estimate is rough. Ten need at least {needed} draws (10/p); \
             --importance reaches a rare event far sooner."
        );
        report.note("few-hits", message);
    }
    if tally.pairs.y.count > 0 && !tally.pairs.y.mean().is_finite() {
        report.note(
            "heavy-tail",
            "Some trials are infinite, so the mean and its error are undefined.",
        );
    } else if let Some(index) = tally.extremes.index().filter(|_| tally.extremes.is_heavy()) {
        let loss = if index < 1.15 {
            "even the mean may not exist"
        } else {
            "the standard error is not to be trusted"
        };
        let message =
            format!("The variance looks infinite (the tail falls like x^-{index:.1}), so {loss}.");
        report.note("heavy-tail", message);
    } else if draws > 0 && estimate.answer(tally).mcse.is_nan() {
        report.note("few-draws", "A standard error needs at least two trials.");
    }
    let half_width = estimate.half_width(tally);
    if estimate.precision.is_some_and(|wanted| half_width > wanted)
        && progress.steps == progress.total
    {
        report.note(
            "precision-not-reached",
            format!("The run ended with a half-width of {}.", brief(half_width)),
        );
    }
}

fn summary(estimate: &Estimate, tally: &Tally, answer: Answer) -> String {
    let error = if answer.mcse > 0.0 { answer.mcse } else { estimate.half_width(tally) / 2.0 };
    let what = if estimate.model.is_event { "probability" } else { "mean" };
    if tally.undefined > 0 {
        "Some trials are undefined, so there is no estimate.".to_owned()
    } else if !error.is_finite() {
        format!("There is no estimate of the {what}'s error yet.")
    } else if tally.extremes.is_heavy() {
        "The tail is too heavy: one draw can still move the mean.".to_owned()
    } else {
        let (lower, upper) = (rounded(answer.lower, error), rounded(answer.upper, error));
        let gain = estimate
            .model
            .is_reduced()
            .then(|| estimate.gain(tally))
            .filter(|gain| gain.is_finite());
        match gain {
            Some(gain) => {
                format!("The {what} is {lower} to {upper} (95%); a draw is worth {}.", brief(gain))
            }
            None => format!("The {what} is {lower} to {upper}, with 95% confidence."),
        }
    }
}

fn account(
    estimate: &Estimate,
    block: &Block,
    index: usize,
    progress: &Progress<Estimate>,
) -> Vec<String> {
    let (model, tally) = (&estimate.model, progress.tally);
    let mut named: Vec<(&str, f64)> =
        model.labels.iter().map(String::as_str).zip(estimate.evaluation(block, index)).collect();
    let value = named.pop().map_or(f64::NAN, |last| last.1);
    let (trial, copy) = (index / model.copies, index % model.copies);
    if model.is_event && named.iter().all(|each| each.0 != model.shown) {
        named.push((&model.shown, estimate.details(block).column(model.shown_output(copy))[trial]));
    }
    let values: Vec<String> =
        named.iter().map(|(name, value)| format!("{name} = {}", brief(*value))).collect();
    let mirror = if copy == 1 { ", the mirror image of the last" } else { "" };
    let outcome = match value {
        1.0 if model.is_event => "true: a hit".to_owned(),
        0.0 if model.is_event => "false: a miss".to_owned(),
        _ => brief(value),
    };
    let so_far = significant(estimate.answer(tally).estimate, 4);
    let running = if model.is_plain_event() {
        format!("So far {}/{} = {so_far}.", count(tally.nonzero.hits), count(tally.nonzero.trials))
    } else {
        format!("The estimate is now {so_far}.")
    };
    let drawn = if values.is_empty() { String::new() } else { format!(": {}", values.join(", ")) };
    vec![
        format!("Draw {}{mirror}{drawn}.", count(progress.steps)),
        format!("{} is {outcome}. {running}", model.question),
    ]
}

fn running(estimate: &Estimate, progress: &Progress<Estimate>, answer: Answer) -> Figure {
    let (history, total, is_event) = (progress.history, progress.total, estimate.model.is_event);
    let running = Running { history, first: 0, total, unit: "draws", exact: estimate.truth };
    let mut figure = running.figure(if is_event { "Running probability" } else { "Running mean" });
    // With few hits the band shrinks like 1/m, and only its last stretch is near the estimate.
    let is_rare =
        is_event && progress.tally.nonzero.hits < 3 * ENOUGH_HITS && progress.steps > 1000;
    if let Some((_, end)) = figure.x.range.filter(|_| is_rare && answer.upper > 0.0) {
        figure.x.range = Some(((end / 10.0).min(progress.steps as f64 / 3.0), end));
        figure.y.range = Some((0.0, 2.0 * answer.upper.max(estimate.truth.unwrap_or(0.0))));
    }
    figure
}

fn histogram(estimate: &Estimate, sketch: &Sketch) -> Figure {
    let (model, bins) = (&estimate.model, &estimate.bins);
    let all = bars(bins, &sketch.all);
    let (low, high) = bins.range();
    let title = if model.is_weighted { "Draws, before weighting" } else { "Draws" };
    let figure =
        Figure::new(title, Axis::linear(&model.shown).between(low, high), Axis::linear("density"));
    if !model.is_event {
        return figure.with(Ink::Series(0), Mark::Bars(all));
    }
    let mut hits = part_of_bars(bins, &sketch.hits, &sketch.all);
    // A bar that a threshold runs through goes to the side that has most of it.
    let is_split = |(part, whole): &(&mut f64, &f64)| 0.0 < **part && **part < **whole;
    let split: Vec<_> = hits.heights.iter_mut().zip(&all.heights).filter(is_split).collect();
    if split.len() <= 2 && !bins.is_whole && sketch.hits.total() >= 1000 {
        split.into_iter().for_each(|(part, whole)| *part = whole * (*part / whole).round());
    }
    figure.with(Ink::Series(0), Mark::Bars(all)).with(Ink::Accent, Mark::Bars(hits)).named("event")
}

/// The error against the draws, beside a line that falls as 1/√m.
fn errors(estimate: &Estimate, progress: &Progress<Estimate>) -> Figure {
    let x = Axis::log("draws").between(1.0, (progress.total as f64).max(10.0));
    let mut figure = Figure::new("Error", x, Axis::log(""));
    if let Some(truth) = estimate.truth {
        let distances = progress.series(0).map(|(draws, value)| (draws, (value - truth).abs()));
        figure = figure.with(Ink::Accent, Mark::Line(distances.collect())).named("actual");
    }
    let (draws, mcse) = progress.series(3).last().unwrap_or((1.0, f64::NAN));
    let ideal = [1.0, progress.total as f64].map(|m| (m, mcse * (draws / m).sqrt()));
    // The actual error passes through 0, which would stretch the axis without end.
    figure.y.range = (mcse > 0.0).then_some((ideal[1].1 / 10.0, 3.0 * ideal[0].1));
    figure = figure.with(Ink::Exact, Mark::Line(ideal.to_vec())).named("σ/√m");
    figure.with(Ink::Series(0), Mark::Line(progress.series(3).collect())).named("estimated")
}
