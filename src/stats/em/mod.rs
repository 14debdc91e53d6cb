//! Expectation-maximisation (Dempster, Laird and Rubin 1977): one loop, and the models that use it.
//!
//! In each model the complete data form an exponential family, so the E step fills in sufficient
//! statistics and the M step has a closed form.

mod censored;
mod climb;
mod covariance;
mod genetics;
mod kernel;
mod missing;
mod mixture;
mod rows;
mod search;
mod starts;

pub use censored::Censored;
pub use climb::{Climb, Iterate, Stop, Stopping};
pub use covariance::Covariance;
pub use genetics::{Abo, Linkage};
pub use missing::{Missing, Normal};
pub use mixture::{Component, Family, Mixture, Sums};
pub use rows::Rows;
pub use search::Search;

use crate::task::Task;

pub trait Model: Send + Sync + 'static {
    type Parameters: Clone + Send + Sync;
    /// The sufficient statistics of the complete data, as expected given the observed.
    type Statistics: Clone + Send + Sync;

    /// The E step, and the log-likelihood that comes with it. Rubbish once `task` is cancelled.
    fn expect(&self, parameters: &Self::Parameters, task: &Task) -> (Self::Statistics, f64);

    /// The M step.
    fn maximise(&self, old: &Self::Parameters, expected: &Self::Statistics) -> Self::Parameters;

    /// The n of BIC.
    fn observations(&self) -> f64;

    /// The p of BIC.
    fn free_parameters(&self, parameters: &Self::Parameters) -> usize;

    /// Roughly the nanoseconds that an E step takes.
    fn cost(&self, _parameters: &Self::Parameters) -> usize {
        1
    }

    /// Whether the parameters are held at a floor, past which the likelihood has no bound.
    fn is_collapsed(&self, _parameters: &Self::Parameters) -> bool {
        false
    }

    /// Whether iterations are too dear to spend on starts that cannot win.
    fn is_large(&self) -> bool {
        false
    }
}

/// A model with one parameter, whose likelihood and lower bound can be drawn.
pub trait Scalar: Model<Parameters = f64, Statistics = f64> {
    fn loglik(&self, parameter: f64) -> f64;

    /// The expected log-likelihood of the complete data, up to a constant.
    fn q(&self, parameter: f64, expected: f64) -> f64;

    /// The observed information, −ℓ″.
    fn information(&self, parameter: f64) -> f64;

    /// ℓ(θ₀) + Q(θ | θ₀) − Q(θ₀ | θ₀), which touches ℓ at θ₀ and never exceeds it.
    fn bound(&self, parameter: f64, at: &Iterate<Self>) -> f64 {
        at.loglik + self.q(parameter, at.expected) - self.q(at.parameters, at.expected)
    }
}

/// x ln y, with 0 ln 0 = 0.
fn x_ln_y(x: f64, y: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x * libm::log(y) }
}

#[cfg(test)]
mod tests;
