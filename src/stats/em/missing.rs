//! A multivariate normal with cells missing at random.
//!
//! Rows with the same gaps are summed once, so an iteration costs the same for any number of rows.
//! Products go through `tr_mul`, which unlike `*` gives the same bits on every processor.

use std::collections::BTreeMap;
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::covariance::floors;
use super::{Covariance, Model, Sums};
use crate::error::Result;
use crate::stats::{Merge, Moments};
use crate::task::Task;

#[derive(Clone, Debug)]
pub struct Normal {
    pub mean: DVector<f64>,
    pub covariance: Covariance,
}

impl Normal {
    /// The inverse covariance of the columns seen, with zeros for the others, and the log of their
    /// density at the mean.
    fn precision(&self, seen: &[usize]) -> (DMatrix<f64>, f64) {
        let part = Covariance::new(self.covariance.matrix.select_rows(seen).select_columns(seen));
        let (inverse, mut padded) =
            (part.inverse(), DMatrix::zeros(self.mean.len(), self.mean.len()));
        for (i, &a) in seen.iter().enumerate() {
            for (j, &b) in seen.iter().enumerate() {
                padded[(a, b)] = inverse[(i, j)];
            }
        }
        (padded, part.log_peak)
    }

    /// A row with each NaN replaced by its expectation given the rest.
    pub fn completed(&self, row: &[f64]) -> Vec<f64> {
        let seen: Vec<usize> = (0..row.len()).filter(|&a| !row[a].is_nan()).collect();
        if seen.len() == row.len() {
            return row.to_vec();
        }
        let deviation =
            DVector::from_fn(
                row.len(),
                |a, _| if row[a].is_nan() { 0.0 } else { row[a] - self.mean[a] },
            );
        let expected =
            &self.mean + self.covariance.matrix.tr_mul(&self.precision(&seen).0.tr_mul(&deviation));
        row.iter()
            .zip(&expected)
            .map(|(&value, &fill)| if value.is_nan() { fill } else { value })
            .collect()
    }
}

/// The rows that have the same columns.
struct Pattern {
    seen: Vec<usize>,
    /// About the means of the cells that are present.
    sums: Sums,
}

impl Pattern {
    /// Σ(x − μ) and Σ(x − μ)(x − μ)ᵀ. Only the entries of the columns seen mean anything.
    fn about(&self, mean: &DVector<f64>) -> (DVector<f64>, DMatrix<f64>) {
        let Sums { centre, count, first, second } = &self.sums;
        let shift = centre - mean;
        let moved = first + &shift * *count;
        let mut second = second.clone();
        second.ger(1.0, &shift, first, 1.0);
        second.ger(1.0, &moved, &shift, 1.0);
        (moved, second)
    }
}

pub struct Missing {
    patterns: Vec<Pattern>,
    floors: DVector<f64>,
    rows: f64,
    /// Of the cells that are present in each column.
    pub present: Vec<Moments>,
}

impl Missing {
    /// NaN is a missing cell. There are at most 64 columns, and none is constant. Rows with no cell
    /// are left out. `hold` may refuse a number of values as too many.
    pub fn new(
        columns: &[Arc<[f64]>],
        hold: impl Fn(f64) -> Result<()>,
        task: &Task,
    ) -> Result<Self> {
        let size = columns.len();
        let present: Vec<Moments> = columns.iter().map(|column| present_moments(column)).collect();
        let centre = DVector::from_iterator(size, present.iter().map(Moments::mean));
        let (mut patterns, mut deviation) = (BTreeMap::<u64, Pattern>::new(), DVector::zeros(size));
        for row in 0..columns[0].len() {
            task.check()?;
            for ((deviation, column), centre) in deviation.iter_mut().zip(columns).zip(&centre) {
                *deviation = column[row] - centre;
            }
            let seen = || (0..size).filter(|&a| !deviation[a].is_nan());
            let key = seen().map(|a| 1 << a).sum();
            if key == 0 {
                continue;
            }
            let fresh = || Pattern { seen: seen().collect(), sums: Sums::about(centre.clone()) };
            let sums = &mut patterns.entry(key).or_insert_with(fresh).sums;
            deviation.apply(|value| *value = if value.is_nan() { 0.0 } else { *value });
            sums.count += 1.0;
            sums.first += &deviation;
            sums.second.ger(1.0, &deviation, &deviation, 1.0);
            if sums.count == 1.0 {
                hold((patterns.len() * size * (size + 3)) as f64)?;
            }
        }
        let patterns: Vec<Pattern> = patterns.into_values().collect();
        let rows = patterns.iter().map(|pattern| pattern.sums.count).sum();
        Ok(Self { patterns, floors: floors(columns), rows, present })
    }

    /// Independent columns, each with the mean and variance of its own cells.
    pub fn start(&self) -> Normal {
        let of = |moment: fn(&Moments) -> f64| {
            DVector::from_iterator(self.present.len(), self.present.iter().map(moment))
        };
        Normal {
            mean: of(Moments::mean),
            covariance: Covariance::diagonal(&of(Moments::variance), &self.floors),
        }
    }

    /// Two columns that no row has together, whose covariance the data therefore cannot tell.
    pub fn unpaired(&self) -> Option<(usize, usize)> {
        let has = |pattern: &Pattern, a| pattern.seen.contains(&a);
        self.pairs()
            .find(|&(a, b)| !self.patterns.iter().any(|pattern| has(pattern, a) && has(pattern, b)))
    }

    /// The entries of the covariance's lower triangle.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        (0..self.floors.len()).flat_map(|a| (0..=a).map(move |b| (a, b)))
    }

    /// Of each column's mean and standard deviation, if the observed information is positive definite.
    pub fn standard_errors(&self, normal: &Normal, task: &Task) -> Option<Vec<[f64; 2]>> {
        let factor = self.information(normal, task).cholesky()?;
        let size = self.floors.len();
        let error = |index: usize| {
            let unit = DVector::from_fn(factor.l_dirty().nrows(), |i, _| f64::from(i == index));
            factor.solve(&unit)[index].sqrt()
        };
        Some(
            (0..size)
                .map(|a| [error(a), error(size + a * (a + 3) / 2) / normal.covariance.sd(a)])
                .collect(),
        )
    }

    /// The lower triangle of −ℓ″ in the means and then the θᵢⱼ, where Σ = Σ θᵢⱼ(eᵢeⱼᵀ + eⱼeᵢᵀ).
    fn information(&self, normal: &Normal, task: &Task) -> DMatrix<f64> {
        let (size, pairs) = (self.floors.len(), self.pairs().collect::<Vec<_>>());
        let mut information = DMatrix::zeros(size + pairs.len(), size + pairs.len());
        for pattern in self.patterns.iter().take_while(|_| !task.is_cancelled()) {
            let (k, (first, second)) =
                (normal.precision(&pattern.seen).0, pattern.about(&normal.mean));
            let u = k.tr_mul(&first);
            let n = k.tr_mul(&second.tr_mul(&k)) - &k * (pattern.sums.count / 2.0);
            for (p, &(i, j)) in pairs.iter().enumerate() {
                information[(i, j)] += pattern.sums.count * k[(i, j)];
                for a in 0..size {
                    information[(size + p, a)] += k[(a, i)] * u[j] + k[(a, j)] * u[i];
                }
                for (q, &(a, b)) in pairs.iter().enumerate().skip(p) {
                    information[(size + q, size + p)] += k[(a, j)] * n[(b, i)]
                        + k[(b, j)] * n[(a, i)]
                        + k[(a, i)] * n[(b, j)]
                        + k[(b, i)] * n[(a, j)];
                }
            }
        }
        information
    }
}

fn present_moments(column: &[f64]) -> Moments {
    let mut moments = Moments::default();
    for chunk in column.chunks(4096) {
        let present: Vec<f64> = chunk.iter().copied().filter(|value| !value.is_nan()).collect();
        moments.merge(&Moments::of(&present));
    }
    moments
}

impl Model for Missing {
    type Parameters = Normal;
    type Statistics = Sums;

    /// With K the padded precision, a row's expected deviation is ΣK(x − μ), and the covariance
    /// about it is Σ − ΣKΣ.
    fn expect(&self, normal: &Normal, task: &Task) -> (Sums, f64) {
        let (mut sums, mut loglik) = (Sums::about(normal.mean.clone()), 0.0);
        let sigma = &normal.covariance.matrix;
        for pattern in self.patterns.iter().take_while(|_| !task.is_cancelled()) {
            let (count, (precision, log_peak)) =
                (pattern.sums.count, normal.precision(&pattern.seen));
            let (first, second) = pattern.about(&normal.mean);
            let slopes = precision.tr_mul(sigma);
            sums.count += count;
            sums.first += slopes.tr_mul(&first);
            sums.second +=
                slopes.tr_mul(&second.tr_mul(&slopes)) + (sigma - slopes.tr_mul(sigma)) * count;
            loglik += count * log_peak - precision.dot(&second) / 2.0;
        }
        sums.second.fill_upper_triangle_with_lower_triangle();
        (sums, loglik)
    }

    fn maximise(&self, _: &Normal, sums: &Sums) -> Normal {
        Normal { mean: sums.mean(), covariance: Covariance::floored(sums.scatter(), &self.floors) }
    }

    fn observations(&self) -> f64 {
        self.rows
    }

    fn free_parameters(&self, _: &Normal) -> usize {
        self.floors.len() + self.pairs().count()
    }

    fn is_collapsed(&self, normal: &Normal) -> bool {
        normal.covariance.is_at_floor
    }
}
