//! Least squares, with its degrees compared by cross-validation.

use nalgebra::{DMatrix, DVector};

use super::{Basis, Fit, Folds, add_multiple};
use crate::error::Result;
use crate::math::sums::{dot, sum_of_pairs};
use crate::task::Task;

/// A row with more leverage than this alone decides some coefficient.
const FULL_LEVERAGE: f64 = 1.0 - 1e-12;

pub struct LeastSquares {
    pub fit: Fit,
    /// The residuals over √(1 − h), so that each has the variance of an error. 0 where h is 1.
    pub adjusted: Vec<f64>,
    /// From degree 1 up.
    pub degrees: Vec<Degree>,
}

/// Mean squared errors. A cross-validated one is NaN if some fold's rest cannot be fitted.
#[derive(Clone, Copy, Debug)]
pub struct Degree {
    pub training: f64,
    pub leave_one_out: f64,
    pub folded: Option<f64>,
}

impl LeastSquares {
    /// The basis is orthonormal, and reaches at least `degree`. Lower degrees are its first columns,
    /// so one factorisation serves them all.
    pub fn new(
        mut basis: Basis,
        response: &[f64],
        degree: usize,
        folds: Option<&Folds>,
        task: &Task,
    ) -> Result<Self> {
        let rows = response.len() as f64;
        let (mut residuals, mut leverages) = (response.to_vec(), vec![0.0; response.len()]);
        let (mut coefficients, mut degrees, mut chosen) =
            (Vec::new(), Vec::new(), Default::default());
        for (term, column) in basis.terms.iter().zip(basis.columns()) {
            task.check()?;
            let mut coefficient = 0.0;
            for _ in 0..2 {
                let along = dot(column, &residuals);
                add_multiple(&mut residuals, -along, column);
                coefficient += along;
            }
            coefficients.push(coefficient);
            leverages.iter_mut().zip(column).for_each(|(leverage, q)| *leverage += q * q);
            if term.power == 0 || coefficients.len() < basis.width(term.power) {
                continue;
            }
            let left_out = |e: f64, h: f64| {
                if h < FULL_LEVERAGE { e * e / ((1.0 - h) * (1.0 - h)) } else { f64::NAN }
            };
            let columns = &basis.columns()[..coefficients.len()];
            degrees.push(Degree {
                training: dot(&residuals, &residuals) / rows,
                leave_one_out: sum_of_pairs(&residuals, &leverages, left_out) / rows,
                folded: folds.map(|folds| folded_squares(columns, &residuals, folds, task) / rows),
            });
            if term.power == degree {
                let adjust = |(e, &h): (&f64, &f64)| {
                    if h < FULL_LEVERAGE { e / (1.0 - h).sqrt() } else { 0.0 }
                };
                chosen =
                    (residuals.clone(), residuals.iter().zip(&leverages).map(adjust).collect());
            }
        }
        task.check()?;
        basis.truncate(degree);
        coefficients.truncate(basis.terms.len());
        let (residuals, adjusted) = chosen;
        Ok(Self { fit: Fit { basis, coefficients, residuals }, adjusted, degrees })
    }
}

/// Leaving out the rows F turns their residuals e into e + Q(I − QᵀQ)⁻¹Qᵀe, with Q the rows F of
/// the orthonormal columns.
fn folded_squares(columns: &[Vec<f64>], residuals: &Vec<f64>, folds: &Folds, task: &Task) -> f64 {
    let size = columns.len();
    let squares = |fold: usize| {
        let mut q = folds.gather(fold, columns.iter().chain([residuals]));
        let mut errors = q.pop()?;
        let rest = DMatrix::from_fn(size, size, |a, b| {
            if a < b { 0.0 } else { f64::from(a == b) - dot(&q[a], &q[b]) }
        });
        let factor = rest.cholesky().filter(|factor| factor.l_dirty().diagonal().min() > 1e-6)?;
        let shift = factor.solve(&DVector::from_fn(size, |a, _| dot(&q[a], &errors)));
        q.iter().zip(&shift).for_each(|(column, &shift)| add_multiple(&mut errors, shift, column));
        Some(dot(&errors, &errors))
    };
    (0..folds.count)
        .take_while(|_| !task.is_cancelled())
        .map(squares)
        .sum::<Option<f64>>()
        .unwrap_or(f64::NAN)
}
