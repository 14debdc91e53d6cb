//! Exponential lifetimes, some of which are known only to exceed a time.

use super::{Model, Scalar, x_ln_y};
use crate::task::Task;

/// The parameter is the rate, and the statistic is the total of the complete lifetimes.
pub struct Censored {
    pub observed: f64,
    pub censored: f64,
    /// The total of all the times, censored or not.
    pub exposure: f64,
}

impl Model for Censored {
    type Parameters = f64;
    type Statistics = f64;

    /// The law has no memory, so each censored life has 1/rate still to run.
    fn expect(&self, &rate: &f64, _: &Task) -> (f64, f64) {
        (self.exposure + self.censored / rate, self.loglik(rate))
    }

    fn maximise(&self, _: &f64, total: &f64) -> f64 {
        self.observations() / total
    }

    fn observations(&self) -> f64 {
        self.observed + self.censored
    }

    fn free_parameters(&self, _: &f64) -> usize {
        1
    }
}

impl Scalar for Censored {
    fn loglik(&self, rate: f64) -> f64 {
        x_ln_y(self.observed, rate) - rate * self.exposure
    }

    fn q(&self, rate: f64, total: f64) -> f64 {
        x_ln_y(self.observations(), rate) - rate * total
    }

    fn information(&self, rate: f64) -> f64 {
        self.observed / (rate * rate)
    }
}
