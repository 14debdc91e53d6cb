//! The lasso, from the cross-products of centred columns.
//!
//! Coordinate descent (Friedman, Hastie and Tibshirani 2010) finds which coefficients are not 0, and
//! a linear solve then gives them exactly. It is written by hand because no library starts from
//! cross-products, which make a refit independent of the number of rows.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::{Basis, Fit, Folds, add_multiple};
use crate::error::Result;
use crate::math::sums::{dot, sum};
use crate::task::Task;

/// Minimises RSS/2n + λ Σ sdⱼ|βⱼ|, where sdⱼ has divisor n. The intercept is left out.
#[derive(Clone)]
pub struct Lasso {
    rows: f64,
    gram: Vec<Vec<f64>>,
    /// The products of the columns with the response.
    cross: Vec<f64>,
}

impl Lasso {
    /// The basis is standardised.
    pub fn new(basis: &Basis, response: &[f64], task: &Task) -> Result<Self> {
        let (columns, mut centred) = (&basis.columns()[1..], response.to_vec());
        basis.qr.project_out(&mut centred, 1);
        let products = |values: &[f64]| columns.iter().map(|column| dot(column, values)).collect();
        let gram = columns
            .par_iter()
            .map(|column| task.check().map(|()| products(column)))
            .collect::<Result<_>>()?;
        Ok(Self { rows: response.len() as f64, gram, cross: products(&centred) })
    }

    /// The least λ that makes every coefficient 0.
    pub fn largest_penalty(&self) -> f64 {
        self.cross.iter().fold(0.0, |largest: f64, cross| largest.max(cross.abs()))
            / self.rows.sqrt()
    }

    /// `None` if it does not converge.
    pub fn fit(&self, basis: Basis, response: &[f64], penalty: f64, task: &Task) -> Option<Fit> {
        let mut slopes = vec![0.0; self.cross.len()];
        // A falling penalty keeps the coefficients in play few, even with more columns than rows.
        let halved =
            std::iter::successors(Some(self.largest_penalty()), |larger| Some(larger / 2.0));
        for penalty in halved.take(20).filter(|&larger| larger > penalty).chain([penalty]) {
            self.solve(&self.cross, penalty, &mut slopes, task)?;
        }
        let mut residuals = response.to_vec();
        let mut coefficients = basis.qr.project_out(&mut residuals, 1);
        coefficients[1..].copy_from_slice(&slopes);
        basis.columns()[1..]
            .iter()
            .zip(slopes)
            .for_each(|(column, slope)| add_multiple(&mut residuals, -slope, column));
        Some(Fit { basis, coefficients, residuals })
    }

    /// The coefficients of the standardised columns at each of some falling penalties.
    pub fn path(&self, penalties: &[f64], task: &Task) -> Vec<Vec<f64>> {
        let mut slopes = vec![0.0; self.cross.len()];
        let solve = |&penalty: &f64| {
            self.solve(&self.cross, penalty, &mut slopes, task)?;
            Some(slopes.iter().map(|slope| slope / self.rows.sqrt()).collect())
        };
        penalties.iter().map_while(solve).collect()
    }

    /// The products with the columns of the fitted values that some slopes give.
    pub(super) fn cross_of(&self, slopes: &[f64]) -> Vec<f64> {
        self.gram.iter().map(|row| dot(row, slopes)).collect()
    }

    /// Moves `slopes` to the solution for a response with these products. `None` if it does not converge.
    pub(super) fn solve(
        &self,
        cross: &[f64],
        penalty: f64,
        slopes: &mut [f64],
        task: &Task,
    ) -> Option<()> {
        let tolerance =
            1e-11 * cross.iter().fold(0.0, |largest: f64, cross| largest.max(cross.abs()));
        for sweep in (0..100_000).take_while(|_| !task.is_cancelled()) {
            let mut change: f64 = 0.0;
            for (j, row) in self.gram.iter().enumerate() {
                let alone = cross[j] - dot(row, slopes) + row[j] * slopes[j];
                let excess = alone.abs() - self.threshold(j, penalty);
                let new = if excess > tolerance && row[j] > 1e-12 {
                    excess.copysign(alone) / row[j]
                } else {
                    0.0
                };
                change = change.max((new - std::mem::replace(&mut slopes[j], new)).abs());
            }
            if change <= tolerance {
                return Some(());
            }
            // A solve costs as much as many sweeps when the coefficients in play are many.
            let in_play = slopes.iter().filter(|&&slope| slope != 0.0).count();
            if (sweep + 1) % (1 + in_play / 4) == 0 {
                while self.leap(cross, penalty, slopes) && !task.is_cancelled() {}
            }
        }
        None
    }

    fn threshold(&self, j: usize, penalty: f64) -> f64 {
        penalty * (self.rows * self.gram[j][j]).sqrt()
    }

    /// Moves towards the exact solution for the present signs. Returns whether a coefficient reached
    /// 0 on the way, where the move stops.
    fn leap(&self, cross: &[f64], penalty: f64, slopes: &mut [f64]) -> bool {
        let active: Vec<usize> = (0..slopes.len()).filter(|&j| slopes[j] != 0.0).collect();
        let size = active.len();
        // The ridge turns a singular system into a long move along its flat direction.
        let gram = DMatrix::from_fn(size, size, |a, b| {
            self.gram[active[a]][active[b]] + 1e-13 * f64::from(a == b)
        });
        let Some(factor) = gram.cholesky() else { return false };
        let gradient = |&j: &usize| {
            cross[j] - dot(&self.gram[j], slopes) - self.threshold(j, penalty).copysign(slopes[j])
        };
        let moves = factor.solve(&DVector::from_iterator(size, active.iter().map(gradient)));
        let shares = active.iter().zip(&moves).map(|(&j, step)| (-slopes[j] / step, j));
        let blocked = shares
            .filter(|(share, _)| (0.0..1.0).contains(share))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        for (&j, step) in active.iter().zip(&moves) {
            slopes[j] += blocked.map_or(1.0, |(share, _)| share) * step;
        }
        blocked.inspect(|&(_, j)| slopes[j] = 0.0).is_some()
    }

    /// The mean squared error at each penalty. Each fold's rest is standardised afresh, as in glmnet.
    pub fn cross_validate(
        &self,
        fit: &Fit,
        response: &[f64],
        folds: &Folds,
        penalties: &[f64],
        task: &Task,
    ) -> Vec<f64> {
        let mut centred = response.to_vec();
        fit.basis.qr.project_out(&mut centred, 1);
        let squares = |fold: usize| {
            if task.is_cancelled() {
                return vec![f64::NAN; penalties.len()];
            }
            let mut held = folds.gather(fold, fit.basis.columns()[1..].iter().chain([&centred]));
            let rest = self.without(&mut held);
            let mut slopes = fit.coefficients[1..].to_vec();
            let squares = |&penalty: &f64| {
                let Some(()) = rest.solve(&rest.cross, penalty, &mut slopes, task) else {
                    return f64::NAN;
                };
                let mut errors = held[slopes.len()].clone();
                held.iter()
                    .zip(&slopes)
                    .for_each(|(column, slope)| add_multiple(&mut errors, -slope, column));
                dot(&errors, &errors)
            };
            penalties.iter().map(squares).collect()
        };
        let all: Vec<f64> = (0..folds.count).into_par_iter().flat_map_iter(squares).collect();
        (0..penalties.len())
            .map(|at| all.iter().skip(at).step_by(penalties.len()).sum::<f64>() / self.rows)
            .collect()
    }

    /// The problem without some rows, given as the columns and then the response. Those rows are
    /// left centred on the means of the rest.
    fn without(&self, held: &mut [Vec<f64>]) -> Self {
        let (rows, size) = (self.rows - held[0].len() as f64, self.cross.len());
        let sums: Vec<f64> = held.iter().map(|column| sum(column)).collect();
        let lost = |a: usize, b: usize| dot(&held[a], &held[b]) + sums[a] * sums[b] / rows;
        let gram =
            (0..size).map(|a| (0..size).map(|b| self.gram[a][b] - lost(a, b)).collect()).collect();
        let cross = (0..size).map(|a| self.cross[a] - lost(a, size)).collect();
        for (column, sum) in held.iter_mut().zip(&sums) {
            column.iter_mut().for_each(|value| *value += sum / rows);
        }
        Self { rows, gram, cross }
    }
}
