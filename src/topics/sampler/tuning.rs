//! A random walk's increments, and how warm-up tunes them.
//!
//! A tuning iteration makes as many proposals as there are parameters. For the first part of warm-up
//! each proposal moves one parameter, whose step follows its own acceptance. For the rest, proposals
//! move all of them, along a running covariance with one overall scale (Andrieu and Thoms 2008,
//! algorithm 4). After warm-up nothing changes.

use nalgebra::{DMatrix, DVector};

use super::Steps;

/// The share of warm-up in which each parameter is tuned by itself.
const SEPARATE: f64 = 0.3;
/// The best step in one dimension is this many standard deviations, and accepts 44% of proposals.
const BEST_STEP: f64 = 2.38;

#[derive(Clone)]
pub struct Walk {
    /// The increment is scale × factor × z, for standard normal z. The factor is lower triangular.
    factor: DMatrix<f64>,
    scale: f64,
    is_diagonal: bool,
    is_whole: Vec<bool>,
    mean: DVector<f64>,
    covariance: DMatrix<f64>,
}

/// One proposal of warm-up.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub iteration: u64,
    pub warmup: u64,
    /// Which of the iteration's proposals it is.
    pub turn: usize,
}

impl Attempt {
    /// The iterations since the joint stage began, if it has.
    fn joint(self, parameters: usize) -> Option<u64> {
        self.iteration
            .checked_sub((SEPARATE * self.warmup as f64).ceil() as u64)
            .filter(|_| parameters > 1)
    }
}

impl Walk {
    pub fn new(steps: Steps, is_whole: &[bool]) -> Self {
        let (size, learnt) =
            (is_whole.len(), if steps == Steps::Tuned { is_whole.len() } else { 0 });
        Self {
            factor: DMatrix::identity(size, size),
            scale: if let Steps::Fixed(step) = steps { step } else { 1.0 },
            is_diagonal: true,
            is_whole: is_whole.to_vec(),
            mean: DVector::zeros(learnt),
            covariance: DMatrix::zeros(learnt, learnt),
        }
    }

    /// The standard deviation of one parameter's increments.
    pub fn step(&self, parameter: usize) -> f64 {
        self.scale * self.factor.row(parameter).norm()
    }

    /// Turns standard normals into increments. There is a row of `steps` values for each parameter.
    pub fn shape(&self, normals: &mut [f64], steps: usize) {
        for parameter in (0..self.is_whole.len()).rev() {
            let (earlier, row) = normals[..(parameter + 1) * steps].split_at_mut(parameter * steps);
            let weight = |other: usize| self.scale * self.factor[(parameter, other)];
            let own = weight(parameter);
            row.iter_mut().for_each(|value| *value *= own);
            for (other, normals) in
                earlier.chunks_exact(steps).enumerate().take_while(|_| !self.is_diagonal)
            {
                let weight = weight(other);
                row.iter_mut().zip(normals).for_each(|(value, normal)| *value += weight * normal);
            }
            if self.is_whole[parameter] {
                row.iter_mut().for_each(|value| *value = value.round());
            }
        }
    }

    /// As [`Self::shape`], for one proposal of warm-up.
    pub fn propose(&self, attempt: Attempt, normals: &mut [f64]) {
        self.shape(normals, 1);
        if attempt.joint(normals.len()).is_none() {
            normals
                .iter_mut()
                .enumerate()
                .filter(|(other, _)| *other != attempt.turn)
                .for_each(|(_, value)| *value = 0.0);
        }
    }

    /// Learns from a proposal's log ratio and the state after it.
    pub fn learn(&mut self, attempt: Attempt, log_ratio: f64, state: impl Iterator<Item = f64>) {
        let size = self.is_whole.len();
        let acceptance = if log_ratio.is_nan() { 0.0 } else { libm::exp(log_ratio.min(0.0)) };
        let state = DVector::from_iterator(size, state);
        if let Some(iterations) = attempt.joint(size) {
            return self.learn_jointly(
                (iterations as f64).mul_add(size as f64, attempt.turn as f64),
                attempt.turn,
                acceptance,
                state,
            );
        }
        // The gain stays at 1 for a while, so that a step can change a millionfold.
        let searching = SEPARATE * attempt.warmup as f64 / 2.0;
        let gain = 1.0 / (1.0 + (attempt.iteration as f64 - searching).max(0.0) / 4.0);
        // Far from the mode half of all small steps go uphill, so a large gain means "go faster".
        let push = if log_ratio > 10.0 { 1.0 } else { acceptance - 0.44 };
        let step = &mut self.factor[(attempt.turn, attempt.turn)];
        *step = (*step * libm::exp(gain * push)).clamp(1e-150, 1e150);
        self.covariance[(attempt.turn, attempt.turn)] = (*step / BEST_STEP).powi(2);
        self.mean = state;
    }

    /// `proposals` counts those of the joint stage so far.
    fn learn_jointly(&mut self, proposals: f64, turn: usize, acceptance: f64, state: DVector<f64>) {
        let size = state.len() as f64;
        // A covariance needs about size² proposals, and the earliest are forgotten.
        let weight = 1.0 / (8.0 * size * size + proposals / 3.0);
        let deviation = state - &self.mean;
        self.mean.axpy(weight, &deviation, 1.0);
        self.covariance.ger(weight, &deviation, &deviation, 1.0 - weight);
        if proposals == 0.0 {
            self.scale = BEST_STEP / size.sqrt();
        }
        let (gain, goal) = (1.0 / (4.0 + proposals / 10.0), 0.234 + 0.2 / size);
        self.scale = (self.scale * libm::exp(gain * (acceptance - goal))).clamp(1e-12, 1e12);
        if turn == 0
            && let Some(cholesky) = self.covariance.clone().cholesky()
        {
            (self.factor, self.is_diagonal) = (cholesky.unpack(), false);
        }
    }
}
