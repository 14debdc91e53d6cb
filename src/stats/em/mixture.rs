//! Finite mixtures of normal, Poisson or exponential laws.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::covariance::floors;
use super::kernel::{LogDensity, TILE, Tile};
use super::{Covariance, Model, Rows};
use crate::math::special::ln_poisson_mass;
use crate::math::sums::sum;
use crate::task::Task;
use crate::vectorized;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Normal,
    Poisson,
    Exponential,
}

#[derive(Clone, Debug)]
pub struct Component {
    pub weight: f64,
    pub mean: DVector<f64>,
    /// For Poisson and exponential laws it follows from the mean.
    pub covariance: Covariance,
}

/// One component's share of the rows: Σr, Σr(x − centre) and Σr(x − centre)(x − centre)ᵀ.
#[derive(Clone, Debug)]
pub struct Sums {
    pub centre: DVector<f64>,
    pub count: f64,
    pub first: DVector<f64>,
    pub second: DMatrix<f64>,
}

impl Sums {
    pub(super) fn about(centre: DVector<f64>) -> Self {
        let size = centre.len();
        Self { centre, count: 0.0, first: DVector::zeros(size), second: DMatrix::zeros(size, size) }
    }

    pub fn mean(&self) -> DVector<f64> {
        &self.centre + &self.first / self.count
    }

    /// About the mean, with divisor Σr.
    pub fn scatter(&self) -> DMatrix<f64> {
        let shift = &self.first / self.count;
        &self.second / self.count - &shift * shift.transpose()
    }

    /// Whether the mean lies so many standard deviations from the centre that digits are lost.
    fn is_off_centre(&self) -> bool {
        let share = |a: usize| self.first[a] / self.count * self.first[a] / self.second[(a, a)];
        (0..self.centre.len()).any(|a| share(a) > 0.9999)
    }
}

pub struct Mixture {
    pub family: Family,
    pub rows: Rows,
    /// The least standard deviation in each column.
    pub floors: DVector<f64>,
    /// Of all the rows together.
    pub overall: Sums,
    /// Poisson densities are taken relative to the one at the overall mean. This is its log-likelihood.
    baseline: f64,
}

impl Mixture {
    /// No column is constant.
    pub fn new(family: Family, rows: Rows, task: &Task) -> Self {
        let floors = floors(&rows.columns);
        Self::with_floors(family, rows, floors, task)
    }

    pub(super) fn with_floors(
        family: Family,
        rows: Rows,
        floors: DVector<f64>,
        task: &Task,
    ) -> Self {
        let overall = Sums::about(DVector::from_iterator(floors.len(), rows.row(0)));
        let mut mixture = Self { family, rows, floors, overall, baseline: 0.0 };
        let flat = [LogDensity::Linear { intercept: 0.0, slope: 0.0 }];
        mixture.overall =
            mixture.centred_pass(&flat, vec![mixture.overall.clone()], task).0.remove(0);
        if family == Family::Poisson {
            let (rows, mean) = (&mixture.rows, mixture.overall.mean()[0]);
            let counts = rows.columns[0].iter().enumerate().take_while(|_| !task.is_cancelled());
            mixture.baseline =
                counts.map(|(row, &count)| rows.weight(row) * ln_poisson_mass(count, mean)).sum();
        }
        mixture
    }

    /// The component nearest to this one that its family and the floor allow.
    pub fn component(
        &self,
        weight: f64,
        mut mean: DVector<f64>,
        scatter: DMatrix<f64>,
    ) -> Component {
        let single = |variance| Covariance::new(DMatrix::from_element(1, 1, variance));
        let covariance = match self.family {
            Family::Normal => Covariance::floored(scatter, &self.floors),
            // A mean of 0 is a proper law, but has no logarithm.
            Family::Poisson => {
                mean[0] = mean[0].max(1e-200);
                single(mean[0])
            }
            Family::Exponential => {
                mean[0] = mean[0].max(self.floors[0]);
                Covariance { is_at_floor: mean[0] == self.floors[0], ..single(mean[0] * mean[0]) }
            }
        };
        Component { weight, mean, covariance }
    }

    fn log_densities<'a>(&self, components: &'a [Component]) -> Vec<LogDensity<'a>> {
        let log_density = |Component { weight, mean, covariance }: &'a Component| {
            let log_weight = libm::log(*weight);
            match self.family {
                Family::Normal => LogDensity::Normal { log_weight, mean, covariance },
                Family::Poisson => {
                    let overall = self.overall.mean()[0];
                    let (intercept, slope) =
                        (log_weight - (mean[0] - overall), libm::log(mean[0] / overall));
                    LogDensity::Linear { intercept, slope }
                }
                Family::Exponential => LogDensity::Linear {
                    intercept: log_weight - libm::log(mean[0]),
                    slope: -1.0 / mean[0],
                },
            }
        };
        components.iter().map(log_density).collect()
    }

    /// For each of any rows, the chance that each component made it.
    pub fn responsibilities(&self, components: &[Component], columns: &[&[f64]]) -> Vec<Vec<f64>> {
        let (densities, mut tile) = (self.log_densities(components), Tile::new(components.len()));
        let mut shares = Vec::new();
        for rows in pieces(0..columns[0].len(), TILE) {
            let part: Vec<_> = columns.iter().map(|column| &column[rows.clone()]).collect();
            vectorized!(simd => tile.load(simd, &densities, &part, None));
            let row = |row| (0..components.len()).map(|j| tile.responsibility(j, row)).collect();
            shares.extend((0..rows.len()).map(row));
        }
        shares
    }

    /// Passes over the rows again, about the new means, if the first centres were far from them.
    fn centred_pass(
        &self,
        densities: &[LogDensity],
        empty: Vec<Sums>,
        task: &Task,
    ) -> (Vec<Sums>, f64) {
        let (sums, loglik) = self.pass(densities, empty, task);
        if self.family != Family::Normal || !sums.iter().any(Sums::is_off_centre) {
            return (sums, loglik);
        }
        let recentred = |sums: &Sums| {
            Sums::about(if sums.count > 0.0 { sums.mean() } else { sums.centre.clone() })
        };
        self.pass(densities, sums.iter().map(recentred).collect(), task)
    }

    /// Chunks of a fixed size run in parallel and merge in order.
    fn pass(
        &self,
        densities: &[LogDensity],
        mut totals: Vec<Sums>,
        task: &Task,
    ) -> (Vec<Sums>, f64) {
        const CHUNK: usize = 32 * TILE;
        if self.rows.held() <= CHUNK {
            return self.chunk(densities, totals, 0..self.rows.held(), task);
        }
        let (empty, mut logliks) = (totals.clone(), Vec::new());
        for batch in pieces(0..self.rows.held(), 256 * CHUNK) {
            let chunks: Vec<_> = pieces(batch, CHUNK).collect();
            let parts: Vec<_> = chunks
                .into_par_iter()
                .map(|rows| self.chunk(densities, empty.clone(), rows, task))
                .collect();
            for (part, loglik) in parts {
                logliks.push(loglik);
                for (total, sums) in totals.iter_mut().zip(part) {
                    total.count += sums.count;
                    total.first += sums.first;
                    total.second += sums.second;
                }
            }
        }
        (totals, sum(&logliks))
    }

    fn chunk(
        &self,
        densities: &[LogDensity],
        mut sums: Vec<Sums>,
        rows: Range<usize>,
        task: &Task,
    ) -> (Vec<Sums>, f64) {
        let (mut tile, mut columns, mut loglik) = (Tile::new(densities.len()), Vec::new(), 0.0);
        for rows in pieces(rows, TILE).take_while(|_| !task.is_cancelled()) {
            columns.clear();
            columns.extend(self.rows.columns.iter().map(|column| &column[rows.clone()]));
            let weights = self.rows.weights.as_ref().map(|weights| &weights[rows]);
            vectorized!(simd => {
                loglik += tile.load(simd, densities, &columns, weights);
                tile.add_to(&mut sums, &columns);
            });
        }
        (sums, loglik)
    }
}

fn pieces(rows: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(len).map(move |first| first..rows.end.min(first + len))
}

impl Model for Mixture {
    /// By rising mean in the first column.
    type Parameters = Vec<Component>;
    type Statistics = Vec<Sums>;

    fn expect(&self, components: &Vec<Component>, task: &Task) -> (Vec<Sums>, f64) {
        let empty =
            components.iter().map(|component| Sums::about(component.mean.clone())).collect();
        let (sums, loglik) = self.centred_pass(&self.log_densities(components), empty, task);
        (sums, loglik + self.baseline)
    }

    fn maximise(&self, old: &Vec<Component>, expected: &Vec<Sums>) -> Vec<Component> {
        let update = |(old, sums): (&Component, &Sums)| {
            if sums.count > 0.0 {
                self.component(sums.count / self.observations(), sums.mean(), sums.scatter())
            } else {
                Component { weight: 0.0, ..old.clone() }
            }
        };
        by_mean(old.iter().zip(expected).map(update))
    }

    fn observations(&self) -> f64 {
        self.overall.count
    }

    fn free_parameters(&self, components: &Vec<Component>) -> usize {
        let columns = self.floors.len();
        let each = if self.family == Family::Normal { columns * (columns + 3) / 2 } else { 1 };
        components.len() * (each + 1) - 1
    }

    fn cost(&self, components: &Vec<Component>) -> usize {
        (self.rows.held() + 500) * components.len() * self.floors.len()
    }

    /// A component that has lost its rows counts too.
    fn is_collapsed(&self, components: &Vec<Component>) -> bool {
        let is_empty = |component: &Component| component.weight * self.observations() < 1e-6;
        components.iter().any(|component| component.covariance.is_at_floor || is_empty(component))
    }

    fn is_large(&self) -> bool {
        self.rows.held() > 20_000
    }
}

pub(super) fn by_mean(components: impl Iterator<Item = Component>) -> Vec<Component> {
    let mut components: Vec<_> = components.collect();
    components.sort_by(|a, b| a.mean[0].total_cmp(&b.mean[0]));
    components
}
