//! The outline of a normal law in two of its columns.

use std::f64::consts::TAU;

use crate::report::{Axis, Figure, Mark, Point};
use crate::stats::Bins;
use crate::stats::em::Covariance;

/// The ellipse that holds 95% of the law of the columns `a` and `b`.
pub fn ellipse(centre: Point, covariance: &Covariance, [a, b]: [usize; 2]) -> Mark {
    const SEGMENTS: u32 = 72;
    let radius = (-2.0 * libm::log(0.05)).sqrt();
    let lag = libm::acos(covariance.correlation(a, b).clamp(-1.0, 1.0));
    let point = |i: u32| {
        let angle = TAU * f64::from(i) / f64::from(SEGMENTS);
        let (x, y) =
            (covariance.sd(a) * libm::cos(angle), covariance.sd(b) * libm::cos(angle - lag));
        (centre.0 + radius * x, centre.1 + radius * y)
    };
    Mark::Line((0..=SEGMENTS).map(point).collect())
}

/// An empty scatter plot with room for the points and their ellipses.
pub fn frame(title: &str, names: [&str; 2], values: [&[f64]; 2]) -> Figure {
    let [x, y] = [0, 1].map(|side| {
        let (low, high) = Bins::covering(values[side], &[]).range();
        Axis::linear(names[side]).between(low - 0.05 * (high - low), high + 0.05 * (high - low))
    });
    Figure::new(title, x, y)
}

/// At most 1,500 rows, evenly spaced, column by column.
pub fn thinned(columns: &[impl AsRef<[f64]>]) -> Vec<Vec<f64>> {
    let step = columns[0].as_ref().len().div_ceil(1500).max(1);
    columns.iter().map(|column| column.as_ref().iter().copied().step_by(step).collect()).collect()
}
