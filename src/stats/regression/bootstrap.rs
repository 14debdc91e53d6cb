//! Refits to resamples, sixteen at a time with one in each lane.
//!
//! With the design fixed, a refit needs only the products of the columns with the resampled errors.
//! Resampled rows are counts, and need weighted cross-products too. These loops are written by hand
//! because a library's refit for each resample is far too slow.

use super::lanes::{GROUP, Lanes, add_weighted, eliminate};
use super::qr::Qr;
use super::{Fit, Lasso, LeastSquares, add_multiple};
use crate::math::sums::sum;
use crate::random::Stream;
use crate::task::Task;
use crate::vectorized;

const TILE: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Pairs,
    Residual,
    Wild,
}

pub struct Bootstrap {
    pub fit: Fit,
    pub scheme: Scheme,
    /// The true coefficients of the bootstrap's world.
    pub truth: Vec<f64>,
    /// The errors of that world, before they are centred.
    errors: Vec<f64>,
    mean_error: f64,
    lasso: Option<(Lasso, f64)>,
}

/// The work space of a group of resamples.
pub struct Scratch {
    /// The refitted coefficients, NaN in a lane that has no fit.
    pub coefficients: Vec<Lanes>,
    /// The error of a new observation.
    pub noise: Lanes,
    /// The first rows' counts, errors or signed errors.
    pub first_rows: [Lanes; 4],
    /// How often each row was drawn. More than 255 times has a chance under 10⁻⁵⁰⁰.
    counts: Vec<[u8; GROUP]>,
    /// The lower triangle of the weighted cross-products.
    gram: Vec<Vec<Lanes>>,
    weights: Vec<Lanes>,
    indices: Vec<u32>,
}

impl Bootstrap {
    pub fn of_least_squares(
        LeastSquares { fit, adjusted, .. }: LeastSquares,
        scheme: Scheme,
    ) -> Self {
        let (truth, mean_error) =
            (fit.coefficients.clone(), sum(&adjusted) / adjusted.len() as f64);
        Self { fit, scheme, truth, errors: adjusted, mean_error, lasso: None }
    }

    /// Chatterjee and Lahiri's (2011) world, where the standardised coefficients under a threshold
    /// are 0. The scheme is not `Pairs`.
    pub fn of_lasso(fit: Fit, lasso: Lasso, penalty: f64, threshold: f64, scheme: Scheme) -> Self {
        let (mut truth, mut errors) = (fit.coefficients.clone(), fit.residuals.clone());
        for (slope, column) in truth.iter_mut().zip(fit.basis.columns()).skip(1) {
            if slope.abs() < threshold * (fit.rows() as f64).sqrt() {
                add_multiple(&mut errors, std::mem::take(slope), column);
            }
        }
        Self { fit, scheme, truth, errors, mean_error: 0.0, lasso: Some((lasso, penalty)) }
    }

    /// Roughly the nanoseconds that a resample takes.
    pub fn cost(&self) -> usize {
        let size = self.truth.len();
        let products = if self.scheme == Scheme::Pairs { size * (size + 3) / 2 } else { size };
        self.fit.rows() * (8 + products) / 8
            + self.lasso.as_ref().map_or(0, |_| 500 + 10 * size * size)
    }

    pub fn scratch(&self) -> Scratch {
        let (size, pairs) = (self.truth.len(), usize::from(self.scheme == Scheme::Pairs));
        Scratch {
            coefficients: vec![[0.0; GROUP]; size],
            noise: [0.0; GROUP],
            first_rows: [[0.0; GROUP]; 4],
            counts: vec![[0; GROUP]; pairs * self.fit.rows()],
            gram: (1..=pairs * size).map(|len| vec![[0.0; GROUP]; len]).collect(),
            weights: vec![[0.0; GROUP]; TILE],
            indices: vec![0; TILE * GROUP],
        }
    }

    /// Draws and refits a group. It is unfinished if `task` is cancelled.
    pub fn draw(&self, scratch: &mut Scratch, stream: &mut Stream, task: &Task) {
        let rows = self.fit.rows();
        scratch.coefficients.fill([0.0; GROUP]);
        scratch.gram.iter_mut().for_each(|row| row.fill([0.0; GROUP]));
        scratch.noise =
            [0; GROUP].map(|_| self.errors[stream.below(rows as u64) as usize] - self.mean_error);
        let tiles = || {
            (0..rows)
                .step_by(TILE)
                .take_while(|_| !task.is_cancelled())
                .map(|first| (first, TILE.min(rows - first)))
        };
        if self.scheme == Scheme::Pairs {
            scratch.counts.fill([0; GROUP]);
            tiles().for_each(|(_, len)| scratch.count(len, stream));
        }
        for (first, len) in tiles() {
            self.weigh(scratch, first, len, stream);
            if first == 0 {
                scratch.first_rows.copy_from_slice(&scratch.weights[..4]);
            }
            vectorized!(self.accumulate(scratch, first, len));
        }
        if let Some((lasso, penalty)) = &self.lasso {
            return self.solve_lasso(lasso, *penalty, &mut scratch.coefficients, task);
        }
        if self.scheme == Scheme::Pairs {
            let pivots = vectorized!(eliminate(&mut scratch.gram, &mut scratch.coefficients));
            for lane in (0..GROUP).filter(|&lane| pivots[lane] < 1e-6) {
                let shifts =
                    self.refit_with_care(scratch.counts.iter().map(|counts| counts[lane]), task);
                for (j, lanes) in scratch.coefficients.iter_mut().enumerate() {
                    lanes[lane] = shifts.as_ref().map_or(f64::NAN, |shifts| shifts[j]);
                }
            }
        }
        for (lanes, truth) in scratch.coefficients.iter_mut().zip(&self.truth) {
            *lanes = lanes.map(|shift| shift + truth);
        }
    }

    /// Fills the weights of a tile of rows with their counts or their new errors.
    fn weigh(&self, scratch: &mut Scratch, first: usize, len: usize, stream: &mut Stream) {
        let weights = &mut scratch.weights[..len];
        match self.scheme {
            Scheme::Pairs => {
                let counts = scratch.counts[first..].as_flattened();
                vectorized!(for (weight, &count) in
                    weights.as_flattened_mut().iter_mut().zip(counts)
                {
                    *weight = f64::from(count);
                });
            }
            Scheme::Residual => {
                let (indices, errors, mean) =
                    (&mut scratch.indices[..len * GROUP], &self.errors[..], self.mean_error);
                stream.fill_indices(indices, |_| errors.len() as u32);
                for (weight, &index) in weights.as_flattened_mut().iter_mut().zip(&*indices) {
                    *weight = errors[index as usize] - mean;
                }
            }
            Scheme::Wild => {
                let mut words = [0; TILE / 4];
                stream.fill_words(&mut words[..len.div_ceil(4)]);
                let rows = weights.iter_mut().zip(&self.errors[first..]).enumerate();
                vectorized!(for (row, (lanes, error)) in rows {
                    let signs = words[row / 4 % words.len()] << (GROUP * (row % 4));
                    for (lane, weight) in lanes.iter_mut().enumerate() {
                        *weight = f64::from_bits(error.to_bits() ^ (signs << lane & 1 << 63));
                    }
                });
            }
        }
    }

    #[inline(always)]
    fn accumulate(&self, scratch: &mut Scratch, first: usize, len: usize) {
        let (columns, weights) = (self.fit.basis.columns(), &scratch.weights[..len]);
        for (a, column) in columns.iter().enumerate() {
            let column = &column[first..first + len];
            if self.scheme != Scheme::Pairs {
                add_weighted(&mut scratch.coefficients[a], weights, column.iter().copied());
                continue;
            }
            let totals = scratch.gram[a].iter_mut().zip(columns);
            for (total, other) in
                totals.chain([(&mut scratch.coefficients[a], &self.fit.residuals)])
            {
                add_weighted(
                    total,
                    weights,
                    column.iter().zip(&other[first..]).map(|(x, y)| x * y),
                );
            }
        }
    }

    /// Turns the products of the columns with the errors into the lasso's coefficients.
    fn solve_lasso(&self, lasso: &Lasso, penalty: f64, products: &mut [Lanes], task: &Task) {
        let signal = lasso.cross_of(&self.truth[1..]);
        for lane in 0..GROUP {
            let cross: Vec<f64> = signal
                .iter()
                .zip(&products[1..])
                .map(|(signal, noise)| signal + noise[lane])
                .collect();
            let mut slopes = self.truth[1..].to_vec();
            let is_solved = lasso.solve(&cross, penalty, &mut slopes, task).is_some();
            products[0][lane] += if is_solved { self.truth[0] } else { f64::NAN };
            products[1..].iter_mut().zip(slopes).for_each(|(lanes, slope)| lanes[lane] = slope);
        }
    }

    /// The change in the coefficients by QR, which can tell a resample that is nearly
    /// rank-deficient from one that is. `None` for the second.
    fn refit_with_care(&self, counts: impl Iterator<Item = u8>, task: &Task) -> Option<Vec<f64>> {
        let drawn: Vec<(usize, f64)> = counts
            .enumerate()
            .filter(|&(_, count)| count > 0)
            .map(|(row, count)| (row, f64::from(count).sqrt()))
            .collect();
        let weighted = |column: &[f64]| {
            drawn.iter().map(|&(row, root)| root * column[row]).collect::<Vec<_>>()
        };
        let mut qr = Qr::default();
        for column in self.fit.basis.columns() {
            (!task.is_cancelled() && qr.push(weighted(column), usize::MAX, 1e-12)).then_some(())?;
        }
        Some(qr.solve(qr.project_out(&mut weighted(&self.fit.residuals), usize::MAX)))
    }
}

impl Scratch {
    /// Draws `len` more rows in each lane.
    fn count(&mut self, len: usize, stream: &mut Stream) {
        let (indices, rows) = (&mut self.indices[..len * GROUP], self.counts.len() as u32);
        stream.fill_indices(indices, |_| rows);
        for drawn in indices.as_chunks::<GROUP>().0 {
            for (lane, &row) in drawn.iter().enumerate() {
                let count = &mut self.counts[row as usize][lane];
                *count = count.wrapping_add(1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::math::simd::at_every_level;
    use crate::stats::regression::Basis;

    #[test]
    fn the_lanes_agree_with_a_qr_of_each_resample_on_every_processor() {
        let (task, mut stream) = (Task::default(), Stream::new(1, 0));
        for rows in [30, 129, 400] {
            let mut column = || (0..rows).map(|_| stream.uniform()).collect::<Arc<[f64]>>();
            let (basis, _) = Basis::orthogonal(&[column(), column()], 2, &task).unwrap();
            let fit = LeastSquares::new(basis, &column(), 2, None, &task).unwrap();
            let bootstrap = Bootstrap::of_least_squares(fit, Scheme::Pairs);
            let mut scratch = bootstrap.scratch();
            at_every_level(|| {
                bootstrap.draw(&mut scratch, &mut Stream::new(2, 0), &task);
                scratch.coefficients.concat()
            });
            for lane in 0..GROUP {
                let shifts = bootstrap
                    .refit_with_care(scratch.counts.iter().map(|counts| counts[lane]), &task);
                for ((shift, truth), lanes) in
                    shifts.unwrap().iter().zip(&bootstrap.truth).zip(&scratch.coefficients)
                {
                    assert!((truth + shift - lanes[lane]).abs() < 1e-11);
                }
            }
        }
    }
}
