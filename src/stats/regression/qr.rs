//! A QR factorisation that grows a column at a time, by Gram-Schmidt applied twice.
//!
//! It is written by hand because no library's can be cancelled, or stop at a dependent column.

use super::add_multiple;
use crate::math::sums::dot;

#[derive(Default)]
pub struct Qr {
    pub q: Vec<Vec<f64>>,
    /// Column j of R, down to its diagonal.
    r: Vec<Vec<f64>>,
}

impl Qr {
    /// Takes from `values` its part in the span of the first `count` columns, and returns that
    /// part's coordinates.
    pub fn project_out(&self, values: &mut [f64], count: usize) -> Vec<f64> {
        let mut coordinates = vec![0.0; self.q.len()];
        for _ in 0..2 {
            for (coordinate, column) in coordinates.iter_mut().zip(&self.q).take(count) {
                let along = dot(column, values);
                add_multiple(values, -along, column);
                *coordinate += along;
            }
        }
        coordinates
    }

    /// Adds a column of unit length, orthogonal to the first `count`. Returns false, and adds
    /// nothing, if no more than the length `least` was left of it.
    pub fn push(&mut self, mut column: Vec<f64>, count: usize, least: f64) -> bool {
        let mut coordinates = self.project_out(&mut column, count);
        let length = dot(&column, &column).sqrt();
        let is_new = length > least && length.is_finite();
        if is_new {
            column.iter_mut().for_each(|value| *value /= length);
            coordinates.push(length);
            self.q.push(column);
            self.r.push(coordinates);
        }
        is_new
    }

    pub fn truncate(&mut self, columns: usize) {
        self.q.truncate(columns);
        self.r.truncate(columns);
    }

    /// R⁻¹b.
    pub fn solve(&self, mut b: Vec<f64>) -> Vec<f64> {
        for (j, column) in self.r.iter().enumerate().rev() {
            b[j] /= column[j];
            let solved = b[j];
            add_multiple(&mut b[..j], -solved, column);
        }
        b
    }

    /// R⁻ᵀb.
    pub fn solve_transposed(&self, mut b: Vec<f64>) -> Vec<f64> {
        for (j, column) in self.r.iter().enumerate() {
            b[j] = (b[j] - dot(&column[..j], &b)) / column[j];
        }
        b
    }
}
