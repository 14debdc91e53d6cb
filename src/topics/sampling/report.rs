//! The numbers and words of a sampling distribution.

use super::figures;
use super::trials::{Sampling, Summary};
use crate::engine::trials::Progress;
use crate::report::number::{brief, count, listed, significant};
use crate::report::{Column, Entry, Ink, Report, Table};
use crate::stats::Fences;

/// Each measure's key, the key of its standard error, and its label.
const MEASURES: [(&str, &str, &str); 4] = [
    ("mean", "mcse", "mean"),
    ("sd", "sd_mcse", "sd"),
    ("bias", "bias_mcse", "bias"),
    ("mse", "mse_mcse", "MSE"),
];

pub fn report(
    sampling: &Sampling,
    progress: &Progress<Sampling>,
    quantiles: &mut Vec<f64>,
) -> Report {
    let mut summaries = progress.tally.statistics.clone();
    summaries.resize_with(sampling.statistics.len(), Summary::default);
    let reference = sampling.reference.as_ref();
    let distance =
        reference.map_or(f64::NAN, |(_, fences)| fences.distance(&progress.tally.fenced));
    let mut report =
        Report { summary: summary(sampling, &summaries, distance), ..Report::default() };

    for (index, (value, error)) in measures(sampling, &summaries, 0).into_iter().enumerate() {
        let (key, error_key, label) = MEASURES[index];
        let mut entry =
            entry(key, label, value, index < 2 || sampling.truth.is_some()).mcse(error_key, error);
        if let Some(&tracked) = [0, 3].get(index) {
            entry = entry.trend(progress.trend(tracked));
        }
        report.add(entry);
    }
    let pairs = progress.tally.pairs;
    let error = (1.0 - pairs.correlation().powi(2)) / (pairs.x.count as f64).sqrt();
    let correlation = entry("correlation", "cor", pairs.correlation(), summaries.len() > 1);
    report.add(correlation.mcse("correlation_mcse", error));
    report.add(entry("ks_distance", "KS gap", distance, reference.is_some()).decimals(4));
    report.add(Entry::unlisted("undefined", progress.steps - summaries[0].values.count));
    report.add(Entry::new("draws", "samples", progress.steps));
    if summaries.len() > 1 {
        report.add_table(table(sampling, &summaries));
    }
    add_notes(sampling, &summaries, progress.steps, &mut report);

    let mut sample = Vec::new();
    if let Some((block, index)) = progress.latest {
        sample = sampling.sample(block, index, progress.task);
        report.account.push(format!(
            "Sample {}: x = {}",
            count(progress.steps),
            listed(&sample, 6)
        ));
        for (output, statistic) in sampling.statistics.iter().enumerate() {
            let value = significant(block.outcomes.column(output)[index], 4);
            report.account.push(format!("{} = {value}", statistic.text));
        }
    }
    if sampling.has_figures {
        report.figures = figures::all(sampling, progress, &sample, quantiles);
    }
    report
}

/// A result that the screen shows only if it was asked for.
fn entry(key: &'static str, label: &str, value: f64, is_asked: bool) -> Entry {
    if is_asked { Entry::new(key, label, value) } else { Entry::unlisted(key, value) }
}

/// One statistic's [`MEASURES`], each with its standard error.
fn measures(sampling: &Sampling, summaries: &[Summary], output: usize) -> [(f64, f64); 4] {
    let summary @ Summary { values, errors, .. } = &summaries[output];
    let bias = sampling.truth.map(|truth| (values.mean() - truth, values.standard_error()));
    [
        (values.mean(), values.standard_error()),
        (values.sd(), summary.sd_error(&sampling.statistics[output])),
        bias.unwrap_or((f64::NAN, f64::NAN)),
        (errors.mean(), errors.standard_error()),
    ]
}

fn table(sampling: &Sampling, summaries: &[Summary]) -> Table {
    let order: &[usize] = if sampling.truth.is_some() { &[3, 2, 1, 0] } else { &[0, 1] };
    let columns = order.iter().map(|&index| MEASURES[index]);
    let columns = columns.flat_map(|(key, error, label)| {
        [Column::new(key, label).mcse(error), Column::unlisted(error)]
    });
    let mut table = Table::new("statistics", "", columns.collect());
    for (output, name) in ["stat", "versus"].into_iter().enumerate() {
        let measures = measures(sampling, summaries, output);
        table.add(
            name,
            Ink::Series(output),
            order.iter().flat_map(|&index| <[f64; 2]>::from(measures[index])),
        );
    }
    table
}

fn summary(sampling: &Sampling, summaries: &[Summary], distance: f64) -> String {
    let Summary { values, errors, extremes, .. } = &summaries[0];
    match (&sampling.reference, sampling.truth, summaries.get(1)) {
        _ if values.count < 30 => "Each sample gives one value of the statistic.".to_owned(),
        (Some((law, _)), ..) if distance > Fences::chance(values.count) => {
            format!(
                "The statistic is not {law}: the CDFs differ by up to {}.",
                significant(distance, 2)
            )
        }
        (Some((law, _)), ..) => {
            format!("The statistic follows {law}, as far as these samples show.")
        }
        _ if extremes.is_heavy() => {
            "The statistic's tails are too heavy for its sd to settle.".to_owned()
        }
        (_, Some(_), Some(second)) if second.errors.mean() > 0.0 => {
            let ratio = brief(errors.mean() / second.errors.mean());
            format!("The statistic's MSE is {ratio} times that of {}.", sampling.statistics[1].text)
        }
        (_, Some(truth), _) if (values.mean() - truth).abs() > 3.0 * values.standard_error() => {
            format!(
                "The statistic is biased by {}; its MSE is {}.",
                brief(values.mean() - truth),
                brief(errors.mean())
            )
        }
        (_, Some(_), _) => {
            format!("The statistic shows no bias; its MSE is {}.", brief(errors.mean()))
        }
        _ => format!("From sample to sample the statistic varies by about {}.", brief(values.sd())),
    }
}

fn add_notes(sampling: &Sampling, summaries: &[Summary], steps: u64, report: &mut Report) {
    for (statistic, summary) in sampling.statistics.iter().zip(summaries) {
        let (text, undefined) = (&statistic.text, steps - summary.values.count);
        if undefined > 0 {
            let (undefined, steps) = (count(undefined), count(steps));
            let message = format!(
                "{text} is undefined or infinite in {undefined} of {steps} samples. The results are for the others."
            );
            report.note("undefined-trials", message);
        } else if summary.extremes.is_heavy() {
            let message = format!(
                "The variance of {text} looks infinite, so its mean, sd and MSE are not to be trusted."
            );
            report.note("heavy-tail", message);
        } else if summaries.len() > 1 && summary.values.sd() == 0.0 {
            report.note(
                "degenerate",
                format!("{text} never varies, so the correlation is undefined."),
            );
        }
    }
    if steps == 1 {
        report.note("few-draws", "A standard deviation needs at least two samples.");
    }
}
