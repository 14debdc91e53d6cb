//! The E step of a mixture on a tile of rows that fits the first cache.
//!
//! It is written by hand because no library's is fast enough. Densities are taken relative to each
//! row's largest, so a far outlier cannot underflow them all. Logs are to base 2 inside.

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::{Simd, f64x8, prelude::*};
use nalgebra::DVector;

use super::{Covariance, Sums};
use crate::math::elementary::{exp2_negative, ln_positive};
use crate::math::simd::LANES;
use crate::math::sums::{sum_of, sum_of_pairs};

pub const TILE: usize = 512;
/// The rows whose exponentials run side by side.
const GROUP: usize = 2 * LANES;

/// A value for each row, aligned so that no vector straddles two cache lines.
#[derive(Clone)]
#[repr(align(64))]
struct Line([f64; TILE]);

/// A component's log of weight × density, in natural units.
pub enum LogDensity<'a> {
    Linear { intercept: f64, slope: f64 },
    Normal { log_weight: f64, mean: &'a DVector<f64>, covariance: &'a Covariance },
}

pub struct Tile {
    /// For each component and row, weight × density over the row's largest.
    relative: Vec<Line>,
    /// The log₂ of each row's largest.
    top: Line,
    /// Each row's total of `relative`, then its weight over that total.
    scale: Line,
    spare: Line,
}

impl Tile {
    pub fn new(components: usize) -> Self {
        Self {
            relative: vec![Line([0.0; TILE]); components],
            top: Line([0.0; TILE]),
            scale: Line([0.0; TILE]),
            spare: Line([0.0; TILE]),
        }
    }

    /// Shares out each of at most [`TILE`] rows, and returns their log-likelihood.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        densities: &[LogDensity],
        columns: &[&[f64]],
        weights: Option<&[f64]>,
    ) -> f64 {
        let len = columns[0].len().min(TILE);
        let top = &mut self.top.0[..len];
        top.fill(f64::NEG_INFINITY);
        for (density, Line(logs)) in densities.iter().zip(&mut self.relative) {
            density.evaluate(columns, &mut logs[..len], top, &mut self.spare.0[..len]);
        }
        self.unwind(simd, len.div_ceil(GROUP));
        let (top, totals) = (&mut self.top.0[..len], &mut self.scale.0[..len]);
        let Some(weights) = weights else {
            let loglik = LN_2 * sum_of(top, |log| log) + ln_of_product(totals);
            for total in totals {
                *total = 1.0 / *total;
            }
            return loglik;
        };
        for ((log, total), weight) in top.iter_mut().zip(totals).zip(weights) {
            *log = LN_2 * *log + ln_positive(*total);
            *total = weight / *total;
        }
        sum_of_pairs(top, weights, |log, weight| log * weight)
    }

    /// Turns the leads into relative densities, from the last component back. The first component's
    /// line holds the largest among those still to come, so it needs no exponential of its own.
    #[inline(always)]
    fn unwind<S: Simd>(&mut self, simd: S, groups: usize) {
        let Some((Line(largest), later)) = self.relative.split_first_mut() else { return };
        let (largest, totals) =
            (&mut largest[..groups * GROUP], &mut self.scale.0[..groups * GROUP]);
        largest.fill(1.0);
        totals.fill(1.0);
        for Line(leads) in later.iter_mut().rev() {
            let running = largest.as_chunks_mut().0.iter_mut().zip(totals.as_chunks_mut().0);
            for (leads, (largest, totals)) in leads.as_chunks_mut().0.iter_mut().zip(running) {
                exponentiate(simd, leads, largest, totals);
            }
        }
    }

    pub fn responsibility(&self, component: usize, row: usize) -> f64 {
        self.relative[component].0[row] * self.scale.0[row]
    }

    /// Adds each component's share of the loaded rows to its sums.
    #[inline(always)]
    pub fn add_to(&mut self, all_sums: &mut [Sums], columns: &[&[f64]]) {
        for (sums, Line(relative)) in all_sums.iter_mut().zip(&self.relative) {
            for (a, column) in columns.iter().enumerate() {
                let centre = sums.centre[a];
                let [count, first, second] = moments(relative, &self.scale.0, column, centre);
                sums.first[a] += first;
                sums.second[(a, a)] += second;
                if a == 0 {
                    sums.count += count;
                    continue;
                }
                let shares = relative.iter().zip(&self.scale.0);
                for ((out, (relative, scale)), x) in
                    self.spare.0.iter_mut().zip(shares).zip(*column)
                {
                    *out = relative * scale * (x - centre);
                }
                for (b, other) in columns[..a].iter().enumerate() {
                    let centre = sums.centre[b];
                    sums.second[(a, b)] +=
                        sum_of_pairs(&self.spare.0, other, |out, x| out * (x - centre));
                    sums.second[(b, a)] = sums.second[(a, b)];
                }
            }
        }
    }
}

impl LogDensity<'_> {
    /// Writes the lead of each log₂ over `top`, the largest so far, and raises `top` to it.
    #[inline(always)]
    fn evaluate(&self, columns: &[&[f64]], logs: &mut [f64], top: &mut [f64], spare: &mut [f64]) {
        match *self {
            Self::Linear { intercept, slope } => {
                let (intercept, slope) = (LOG2_E * intercept, LOG2_E * slope);
                fill(
                    logs,
                    top,
                    columns[0],
                    #[inline(always)]
                    |_, x| slope.mul_add(x, intercept),
                );
            }
            Self::Normal { log_weight, mean, covariance } => {
                let peak = LOG2_E * (log_weight + covariance.log_peak);
                let factor =
                    |a: usize, b: usize| covariance.whitener[(a, b)] * (LOG2_E / 2.0).sqrt();
                let (centre, scale) = (mean[0], factor(0, 0));
                let whitened = |x: f64| (x - centre) * scale;
                if let [only] = columns {
                    return fill(
                        logs,
                        top,
                        only,
                        #[inline(always)]
                        |_, x| whitened(x).mul_add(-whitened(x), peak),
                    );
                }
                logs.fill(peak);
                for a in 0..columns.len() {
                    for (log, z) in logs.iter_mut().zip(&mut *spare) {
                        *log -= if a > 0 { *z * *z } else { 0.0 };
                        *z = 0.0;
                    }
                    for (b, column) in columns[..=a].iter().enumerate() {
                        let (centre, scale) = (mean[b], factor(a, b));
                        for (z, x) in spare.iter_mut().zip(*column) {
                            *z = (x - centre).mul_add(scale, *z);
                        }
                    }
                }
                fill(
                    logs,
                    top,
                    spare,
                    #[inline(always)]
                    |log, z| z.mul_add(-z, log),
                );
            }
        }
    }
}

#[inline(always)]
fn fill(logs: &mut [f64], top: &mut [f64], values: &[f64], update: impl Fn(f64, f64) -> f64) {
    for ((log, top), &value) in logs.iter_mut().zip(top).zip(values) {
        let own = update(*log, value);
        let earlier = *top;
        (*log, *top) = (own - earlier, if earlier > own { earlier } else { own });
    }
}

/// Of a component and the largest before it, the winner is known and the loser is 2^−|lead| of it.
#[inline(always)]
fn exponentiate<S: Simd>(
    simd: S,
    leads: &mut [f64; GROUP],
    largest: &mut [f64; GROUP],
    totals: &mut [f64; GROUP],
) {
    let own = [f64x8::from_slice(simd, &leads[..LANES]), f64x8::from_slice(simd, &leads[LANES..])];
    let ratios = exp2_negative([-own[0].abs(), -own[1].abs()]);
    for (half, lanes) in [0..LANES, LANES..GROUP].into_iter().enumerate() {
        let (largest, totals) = (&mut largest[lanes.clone()], &mut totals[lanes.clone()]);
        let (is_ahead, winner) = (own[half].simd_gt(0.0), f64x8::from_slice(simd, largest));
        let loser = winner * ratios[half];
        is_ahead.select(winner, loser).store_slice(&mut leads[lanes]);
        is_ahead.select(loser, winner).store_slice(largest);
        (f64x8::from_slice(simd, totals) + loser).store_slice(totals);
    }
}

/// The values lie between 1 and the number of components, so unlike in `sums::sum_of_logs` no product
/// can overflow, and their exponents need no counting.
#[inline(always)]
fn ln_of_product(values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut products = [1.0; LANES];
    products[..rest.len()].copy_from_slice(rest);
    for chunk in chunks {
        for lane in 0..LANES {
            products[lane] *= chunk[lane];
        }
    }
    for product in &mut products {
        *product = ln_positive(*product);
    }
    total(products)
}

/// Σr, Σr(x − centre) and Σr(x − centre)², where r = relative × scale.
#[inline(always)]
fn moments(relative: &[f64], scale: &[f64], values: &[f64], centre: f64) -> [f64; 3] {
    let [mut count, mut first, mut second] = [[0.0; LANES]; 3];
    let (chunks, rest) = values.as_chunks::<LANES>();
    let shares = relative.as_chunks::<LANES>().0.iter().zip(scale.as_chunks::<LANES>().0);
    for (values, (relative, scale)) in chunks.iter().zip(shares) {
        for lane in 0..LANES {
            let (share, deviation) = (relative[lane] * scale[lane], values[lane] - centre);
            count[lane] += share;
            first[lane] += share * deviation;
            second[lane] = (share * deviation).mul_add(deviation, second[lane]);
        }
    }
    let mut sums = [total(count), total(first), total(second)];
    for row in values.len() - rest.len()..values.len() {
        let (share, deviation) = (relative[row] * scale[row], values[row] - centre);
        sums =
            [sums[0] + share, sums[1] + share * deviation, sums[2] + share * deviation * deviation];
    }
    sums
}

/// Out of line, so that the compiler does not shape the loops around this sum.
#[inline(never)]
fn total(lanes: [f64; LANES]) -> f64 {
    lanes.iter().sum()
}
