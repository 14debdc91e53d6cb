//! A covariance matrix held above a floor, with its factor.

use std::f64::consts::TAU;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

#[derive(Clone, Debug)]
pub struct Covariance {
    pub matrix: DMatrix<f64>,
    /// L⁻¹, where LLᵀ is the matrix and L is lower triangular.
    pub whitener: DMatrix<f64>,
    /// The log of the normal density at its mean.
    pub log_peak: f64,
    pub is_at_floor: bool,
}

impl Covariance {
    /// NaN throughout unless the matrix is positive definite.
    pub fn new(matrix: DMatrix<f64>) -> Self {
        let size = matrix.nrows();
        let identity = DMatrix::identity(size, size);
        let inverse = matrix
            .clone()
            .cholesky()
            .and_then(|factor| factor.l().solve_lower_triangular(&identity));
        let whitener = inverse.unwrap_or_else(|| identity * f64::NAN);
        let log_peak = (0..size).map(|i| libm::log(whitener[(i, i)] / TAU.sqrt())).sum();
        Self { matrix, whitener, log_peak, is_at_floor: false }
    }

    /// Of independent columns.
    pub fn diagonal(variances: &DVector<f64>, floors: &DVector<f64>) -> Self {
        Self::floored(DMatrix::from_diagonal(variances), floors)
    }

    /// The likeliest covariance for data with this scatter, among those with a variance of at least
    /// 1 in every direction when each column is measured in its `floors`. That raises the small
    /// eigenvalues, so the M step still maximises.
    pub fn floored(scatter: DMatrix<f64>, floors: &DVector<f64>) -> Self {
        let floor = DMatrix::from_diagonal(&floors.component_mul(floors));
        if (&scatter - &floor).cholesky().is_some() {
            return Self::new(scatter);
        }
        let units = floors * floors.transpose();
        let mut raised = floor;
        if let Some(eigen) = scatter.component_div(&units).try_symmetric_eigen(f64::EPSILON, 10_000)
        {
            for (value, vector) in eigen.eigenvalues.iter().zip(eigen.eigenvectors.column_iter()) {
                let direction = vector.component_mul(floors);
                raised.ger((value - 1.0).max(0.0), &direction, &direction, 1.0);
            }
        }
        Self { is_at_floor: true, ..Self::new(raised) }
    }

    pub fn sd(&self, column: usize) -> f64 {
        self.matrix[(column, column)].sqrt()
    }

    pub fn correlation(&self, a: usize, b: usize) -> f64 {
        self.matrix[(a, b)] / (self.sd(a) * self.sd(b))
    }

    pub fn inverse(&self) -> DMatrix<f64> {
        self.whitener.tr_mul(&self.whitener)
    }
}

/// The typical gap between neighbouring values of a column, when about 64 of them are taken. It
/// scales with the data, and neither outliers nor the distance between clusters inflate it.
fn resolution(values: &[f64]) -> f64 {
    let step = values.len().div_ceil(4096).max(1);
    let present = || values.iter().copied().filter(|value| !value.is_nan());
    let mut distinct: Vec<f64> = present().step_by(step).collect();
    distinct.extend(present().find(|&value| Some(value) != present().next()));
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    let spaced: Vec<f64> =
        distinct.iter().copied().step_by(distinct.len().div_ceil(64).max(1)).collect();
    let mut gaps: Vec<f64> = spaced.windows(2).map(|pair| pair[1] - pair[0]).collect();
    gaps.sort_by(f64::total_cmp);
    gaps.get(gaps.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}

/// The least standard deviation allowed in each column.
pub fn floors(columns: &[impl AsRef<[f64]> + Sync]) -> DVector<f64> {
    let floor = |column: &_| resolution(AsRef::as_ref(column)) / 1e3;
    DVector::from_vec(columns.par_iter().map(floor).collect())
}
