//! Figures that several topics draw.

use crate::engine::trials::Checkpoint;
use crate::report::{Axis, Bars, Figure, Ink, Mark, Span};
use crate::stats::{Bins, Histogram};

/// The least and the greatest of some values, passing over NaN.
pub fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), value| (low.min(value), high.max(value));
    values.fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// A histogram as densities. Neighbouring bins are pooled while the values are few.
pub fn bars(bins: &Bins, histogram: &Histogram) -> Bars {
    Bars { outside: histogram.outside(), ..part_of_bars(bins, histogram, histogram) }
}

/// Some of a histogram's values, on the scale of the whole, to draw over it.
pub fn part_of_bars(bins: &Bins, histogram: &Histogram, whole: &Histogram) -> Bars {
    let total = whole.total().max(1) as f64;
    let wanted = if bins.is_whole { 60.0 } else { 12.0 + 2.5 * libm::cbrt(total) };
    let pools = [1, 2, 3, 4, 6, 8, 12];
    let pool = pools.into_iter().find(|&pool| (bins.count / pool) as f64 <= wanted).unwrap_or(12);
    let width = bins.width * pool as f64;
    let density = |counts: &[u64]| counts.iter().sum::<u64>() as f64 / (total * width);
    let mut heights: Vec<f64> = histogram.inside().chunks(pool).map(density).collect();
    heights.resize(bins.count.div_ceil(pool), 0.0);
    Bars { start: bins.start, width, heights, outside: [0, 0] }
}

/// A running estimate in its 95% band, against the trials on a log axis. Each checkpoint holds the
/// estimate and the band's two ends, from position `first`.
pub struct Running<'a> {
    pub history: &'a [Checkpoint],
    pub first: usize,
    pub total: u64,
    /// What the trials are called.
    pub unit: &'a str,
    pub exact: Option<f64>,
}

impl Running<'_> {
    pub fn figure(&self, title: &str) -> Figure {
        let value = |checkpoint: &Checkpoint, offset| checkpoint.values[self.first + offset];
        let line = self.history.iter().map(|each| (each.steps as f64, value(each, 0)));
        let band: Vec<_> = (self.history.iter())
            .map(|each| Span { x: each.steps as f64, low: value(each, 1), high: value(each, 2) })
            .collect();

        // The view holds the last three decades, so that the band can be seen to narrow.
        let steps = band.last().map_or(1.0, |span| span.x);
        let end =
            libm::exp10(libm::log10(steps).ceil().max(2.0)).min((self.total as f64).max(10.0));
        let start = libm::exp10((libm::log10(end).ceil() - 3.0).max(0.0));
        let settled = band.iter().filter(|span| span.x >= (10.0 * start).max(30.0).min(steps));
        // The early band of a rare event is so wide that it would flatten all the rest.
        let widest = band.last().map_or(f64::NAN, |span| 15.0 * (span.high - span.low));
        let edges = settled
            .filter(|span| span.high - span.low <= widest)
            .flat_map(|span| [span.low, span.high]);
        let estimates =
            line.clone().filter(|point| point.0 >= (3.0 * start).min(steps)).map(|point| point.1);
        let ends = edges.chain(estimates).chain(self.exact);
        let (low, high) = extent(ends.filter(|end| end.is_finite()));
        let y = Axis { range: (low < high).then_some((low, high)), ..Axis::default() };

        let mut figure = Figure::new(title, Axis::log(self.unit).between(start, end), y)
            .with(Ink::Series(0), Mark::Band(band))
            .named("95% band");
        if let Some(exact) = self.exact {
            figure = figure.with(Ink::Exact, Mark::Horizontal(exact)).named("exact");
        }
        figure.with(Ink::Plain, Mark::Line(line.collect()))
    }
}

/// A law on the scale of a histogram's bars, from its CDF: a line, or a marker over each bar that
/// it can fill if it is discrete.
pub fn law_over(bars: &Bars, is_discrete: bool, cdf: impl Fn(f64) -> f64) -> Mark {
    let (low, high) = bars.range();
    let count = if is_discrete { bars.heights.len() } else { 240 };
    let width = (high - low) / count as f64;
    let centres = (0..count).map(|i| low + width * (i as f64 + 0.5));
    let points = centres.map(|x| (x, (cdf(x + width / 2.0) - cdf(x - width / 2.0)) / width));
    if is_discrete {
        Mark::Markers(points.filter(|point| point.1 > 0.0).collect())
    } else {
        // A pole would flatten the rest of the figure.
        let top = 1.5 * bars.heights.iter().copied().fold(0.0, f64::max);
        Mark::Line(
            points.map(|(x, y)| (x, if y > top && top > 0.0 { f64::NAN } else { y })).collect(),
        )
    }
}
