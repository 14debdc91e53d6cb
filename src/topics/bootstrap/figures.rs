//! The figures of a bootstrap run.

use super::report::Ends;
use super::trials::Bootstrap;
use crate::engine::Context;
use crate::engine::trials::Progress;
use crate::report::{Axis, Figure, Ink, Interval, Mark, Point, Scale};
use crate::resample::{Data, Estimate, Tally};
use crate::stats::{Bins, order};
use crate::topics::figures::{Running, bars};
use crate::topics::input::Meaning;
use crate::topics::resampling::{Subject, pilot_bins, pilot_replicates, shortened, spaced};

/// The most rows that a figure shows.
const ROWS: usize = 600;

/// What the figures fix before the first resample.
pub struct Shown {
    pub bins: Bins,
    /// The bins, and room for the intervals that mirror the replicates about the estimate.
    range: (f64, f64),
    /// The first sample's columns of numbers, or failing that its first column.
    numeric: Vec<usize>,
    /// Where the distribution functions of the first of those may step.
    steps: Vec<f64>,
    /// The first such place at or after each row's value.
    step_of_row: Vec<u16>,
}

impl Shown {
    pub fn new(subject: &Subject, data: &Data, estimate: Estimate, context: &Context) -> Self {
        let columns = &subject.samples[0].columns;
        let is_numeric = |&column: &usize| !matches!(columns[column].1, Meaning::Words(_));
        let mut numeric: Vec<usize> = (0..columns.len()).filter(is_numeric).collect();
        numeric.resize(numeric.len().max(1), 0);
        let values = &subject.columns[0][numeric[0]];
        let mut steps: Vec<f64> = spaced(values.len(), ROWS / 2).map(|row| values[row]).collect();
        order::sort(&mut steps);
        steps.dedup();
        let step_of = |value: &f64| steps.partition_point(|step| step < value) as u16;
        let mut pilot = Tally::defined(&pilot_replicates(data, context)).into_owned();
        let bins = pilot_bins(&pilot, estimate.value);
        let [up, down] =
            [0.015, 0.985].map(|p| 2.0 * estimate.value - order::quantile(&mut pilot, p));
        let (low, high) = bins.range();
        let spare = 0.3 * (high - low);
        let range = (low.min(down).max(low - spare), high.max(up).min(high + spare));
        Self { bins, range, numeric, step_of_row: values.iter().map(step_of).collect(), steps }
    }

    /// `counts` is how often the latest resample drew each row of each sample.
    pub fn figures(
        &self,
        bootstrap: &Bootstrap,
        progress: &Progress<Bootstrap>,
        ends: &[Ends],
        counts: Option<&[Vec<u32>]>,
    ) -> Vec<Figure> {
        let subject = &bootstrap.subject;
        let once = || subject.columns.iter().map(|columns| vec![1; columns[0].len()]).collect();
        let unresampled: Vec<Vec<u32>> = if counts.is_none() { once() } else { Vec::new() };
        let counts = counts.unwrap_or(&unresampled);
        let (history, total) = (progress.history, progress.total);
        let running = |first| Running { history, first, total, unit: "resamples", exact: None };
        let resample = match self.numeric[..] {
            [x, y, ..] => scatter(subject, [x, y], &counts[0]),
            _ => stems(subject, self.numeric[0], counts),
        };
        vec![
            self.histogram(bootstrap, progress, ends),
            resample,
            running(0).figure("Standard error"),
            self.distribution_functions(subject, &counts[0]),
            running(3).figure("Bias"),
        ]
    }

    fn histogram(
        &self,
        bootstrap: &Bootstrap,
        progress: &Progress<Bootstrap>,
        ends: &[Ends],
    ) -> Figure {
        let interval = |&Ends { method, values: [lower, upper], .. }: &Ends| Interval {
            name: method.name().to_owned(),
            ink: Ink::Series(method as usize),
            ends: (lower, upper),
        };
        let (low, high) = self.range;
        let x = Axis::linear(shortened(&bootstrap.subject.text)).between(low, high);
        Figure::new("Replicates", x, Axis::hidden())
            .with(Ink::Series(5), Mark::Bars(bars(&self.bins, progress.sketch)))
            .with(Ink::Exact, Mark::Vertical(bootstrap.estimate.value))
            .named("estimate")
            .with(Ink::Plain, Mark::Intervals(ends.iter().map(interval).collect()))
    }

    fn distribution_functions(&self, subject: &Subject, counts: &[u32]) -> Figure {
        let staircase = |weight: &dyn Fn(usize) -> u32| {
            let mut rises = vec![0; self.steps.len() + 1];
            (self.step_of_row.iter().enumerate())
                .for_each(|(row, &step)| rises[usize::from(step)] += weight(row));
            let (mut corners, mut height) = (Vec::new(), 0.0);
            for (&x, rise) in self.steps.iter().zip(rises) {
                corners.push((x, height));
                height += f64::from(rise) / counts.len() as f64;
                corners.push((x, height));
            }
            Mark::Line(corners)
        };
        let x = Axis::linear(&subject.samples[0].columns[self.numeric[0]].0);
        Figure::new("Fₙ and Fₙ*", x, Axis::linear("").between(0.0, 1.0))
            .with(Ink::Exact, staircase(&|_| 1))
            .named("data")
            .with(Ink::Accent, staircase(&|row| counts[row]))
            .named("resample")
    }
}

/// Two columns. Few rows are written as the times that each was drawn.
fn scatter(subject: &Subject, columns: [usize; 2], counts: &[u32]) -> Figure {
    const LABELLED: usize = 40;
    let [x, y] = columns.map(|column| &subject.columns[0][column]);
    let [across, up] = columns.map(|column| Axis::linear(&subject.samples[0].columns[column].0));
    let figure = Figure::new("Times each row is drawn", across, up);
    let ink = |times: u32| [Ink::Muted, Ink::Series(0), Ink::Accent][times.min(2) as usize];
    if counts.len() <= LABELLED {
        let label = |figure: Figure, (row, &times): (usize, &u32)| {
            figure.with(ink(times), Mark::Label((x[row], y[row]), times.to_string()))
        };
        return counts.iter().enumerate().fold(figure, label);
    }
    (0..).zip(["0", "1", "2 or more"]).fold(figure, |figure, (times, name)| {
        let rows = spaced(counts.len(), ROWS).filter(|&row| counts[row].min(2) == times);
        figure.with(ink(times), Mark::Dots(rows.map(|row| (x[row], y[row])).collect())).named(name)
    })
}

/// One column of each sample, with a stem as high as the times that its row was drawn.
fn stems(subject: &Subject, column: usize, counts: &[Vec<u32>]) -> Figure {
    const HIGHEST: u32 = 5;
    let name = |sample: usize| subject.samples[sample].columns[column].0.as_str();
    let highest = counts.iter().flatten().fold(HIGHEST, |highest, &times| highest.max(times));
    let y = Axis::new("times", Scale::Whole).between(0.0, highest.into());
    let x = Axis::linear(if counts.len() == 1 { name(0) } else { "value" });
    let mut figure = Figure::new("Times each row is drawn", x, y);
    for (sample, counts) in counts.iter().enumerate().take(6) {
        let values = &subject.columns[sample][column];
        let tops: Vec<Point> =
            spaced(counts.len(), ROWS).map(|row| (values[row], counts[row].into())).collect();
        figure = if tops.len() > 60 {
            figure.with(Ink::Series(sample), Mark::Dots(tops))
        } else {
            let stems = tops.iter().map(|&top| [(top.0, 0.0), top]).collect();
            figure
                .with(Ink::Muted, Mark::Segments(stems))
                .with(Ink::Series(sample), Mark::Markers(tops))
        };
        if subject.samples.len() > 1 {
            figure = figure.named(name(sample));
        }
    }
    figure
}
