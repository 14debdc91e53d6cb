//! Polynomial and multiple regression by least squares or the lasso, and their bootstraps.
//!
//! A fit is held as coefficients on well-conditioned columns. Whatever is reported, such as the
//! coefficient of a raw power or the mean at a point, is a linear form in those.

mod basis;
mod bootstrap;
mod folds;
mod lanes;
mod lasso;
mod least_squares;
mod qr;

pub use basis::{Basis, Term};
pub use bootstrap::{Bootstrap, Scheme, Scratch};
pub use folds::Folds;
pub use lanes::{GROUP, Lanes, add_weighted};
pub use lasso::Lasso;
pub use least_squares::{Degree, LeastSquares};

use crate::math::sums::dot;

pub struct Fit {
    pub basis: Basis,
    /// On the basis's columns.
    pub coefficients: Vec<f64>,
    pub residuals: Vec<f64>,
}

impl Fit {
    pub fn rows(&self) -> usize {
        self.residuals.len()
    }

    /// The estimate of a linear form from [`Basis`].
    pub fn estimate(&self, form: &[f64]) -> f64 {
        dot(form, &self.coefficients)
    }

    pub fn residual_squares(&self) -> f64 {
        dot(&self.residuals, &self.residuals)
    }

    /// s, on n − p degrees of freedom.
    pub fn sigma(&self) -> f64 {
        (self.residual_squares() / self.degrees_of_freedom()).sqrt()
    }

    pub fn degrees_of_freedom(&self) -> f64 {
        self.rows() as f64 - self.coefficients.len() as f64
    }
}

/// Adds a multiple of `values` to `total`.
fn add_multiple(total: &mut [f64], factor: f64, values: &[f64]) {
    crate::vectorized!(for (total, value) in total.iter_mut().zip(values) {
        *total += factor * value;
    });
}
