//! The target as it is drawn behind the chains: a curve in one dimension, and contours in two.

use crate::expr::Formula;
use crate::math::contour::contour;
use crate::math::quadrature::integrate;
use crate::report::{Mark, Point};
use crate::task::Task;

pub type Range = (f64, f64);

/// A target that takes more nanoseconds than this is not drawn.
const MAX_COST: usize = 50_000;

pub struct Landscape {
    log_density: Formula,
    /// The last drawing, with the ranges that were asked for and those that it covers.
    latest: Option<(Vec<Range>, Drawing)>,
}

#[derive(Clone)]
pub struct Drawing {
    pub ranges: Vec<Range>,
    pub mark: Mark,
}

fn evenly((low, high): Range, points: usize) -> impl Iterator<Item = f64> {
    (0..points).map(move |index| low + (high - low) * index as f64 / (points - 1) as f64)
}

fn widened((low, high): Range, share: f64) -> Range {
    (low - share * (high - low), high + share * (high - low))
}

fn highest(values: &[f64]) -> f64 {
    values.iter().copied().filter(|value| value.is_finite()).fold(f64::NEG_INFINITY, f64::max)
}

impl Landscape {
    pub fn new((log_density, cost): (Formula, usize)) -> Option<Self> {
        (cost <= MAX_COST).then_some(Self { log_density, latest: None })
    }

    /// The target over at least the ranges of the draws, one for each of one or two parameters. It is
    /// drawn again only when they have changed by a tenth.
    pub fn drawing(&mut self, ranges: &[Range], is_whole: bool, task: &Task) -> Drawing {
        let is_near = |(old, new): (&Range, &Range)| {
            (old.0 - new.0).abs().max((old.1 - new.1).abs()) <= 0.1 * (old.1 - old.0)
        };
        let kept = self.latest.take().filter(|(asked, _)| asked.iter().zip(ranges).all(is_near));
        let latest = kept.unwrap_or_else(|| match *ranges {
            [x, y] => (ranges.to_vec(), self.contours(widened(x, 0.1), widened(y, 0.1))),
            _ => (ranges.to_vec(), self.curve(ranges[0], is_whole, task)),
        });
        self.latest = Some(latest.clone()).filter(|_| !task.is_cancelled());
        latest.1
    }

    fn values(&mut self, columns: &[&[f64]]) -> Vec<f64> {
        let mut values = vec![0.0; columns[0].len()];
        self.log_density.fill(columns, &mut values);
        values
    }

    /// The normalised density. Its range takes in any mode near by that the chains have not found.
    fn curve(&mut self, near: Range, is_whole: bool, task: &Task) -> Drawing {
        const POINTS: usize = 1000;
        let snap = |x: f64| if is_whole { x.round() } else { x };
        let mut xs: Vec<f64> =
            evenly(widened(near, 10.0), POINTS).chain(evenly(near, POINTS / 4)).map(snap).collect();
        xs.sort_by(f64::total_cmp);
        xs.dedup();
        let values = self.values(&[&xs]);
        let peak = highest(&values);
        let visible =
            xs.iter().zip(&values).filter(|point| *point.1 > peak - 4.5).map(|point| *point.0);
        let range = visible.fold(near, |(low, high), x| (low.min(x), high.max(x)));

        let mut height = |x: f64| {
            let height = if task.is_cancelled() {
                0.0
            } else {
                libm::exp(self.log_density.at(&[snap(x)]) - peak)
            };
            if height.is_finite() { height } else { 0.0 }
        };
        let area: f64 = if is_whole {
            xs.windows(2).map(|pair| height(pair[0]) * (pair[1] - pair[0])).sum()
        } else {
            let cuts: Vec<f64> = [f64::NEG_INFINITY]
                .into_iter()
                .chain(evenly(range, 13))
                .chain([f64::INFINITY])
                .collect();
            cuts.windows(2).map(|pair| integrate(&mut height, pair[0], pair[1])).sum()
        };
        Drawing { ranges: vec![range], mark: Mark::curve(range, |x| height(x) / area) }
    }

    /// The contours that would hold 50%, 90% and 99% of a normal target.
    fn contours(&mut self, x: Range, y: Range) -> Drawing {
        const SIDE: usize = 56;
        let (xs, ys): (Vec<f64>, Vec<f64>) =
            evenly(y, SIDE).flat_map(|y| evenly(x, SIDE).map(move |x| (x, y))).unzip();
        let values = self.values(&[&xs, &ys]);
        let along = |(low, high): Range, cells: f64| low + (high - low) * cells / (SIDE - 1) as f64;
        let placed = |ends: [Point; 2]| ends.map(|(column, row)| (along(x, column), along(y, row)));
        let levels = [0.5, 0.1, 0.01].map(|outside| highest(&values) + libm::log(outside));
        let segments = levels.into_iter().flat_map(|level| contour(&values, SIDE, level));
        Drawing { ranges: vec![x, y], mark: Mark::Segments(segments.map(placed).collect()) }
    }
}
