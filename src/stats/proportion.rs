//! A count of hits among trials.

use serde::{Deserialize, Serialize};

/// The normal quantile of a two-sided 95% interval.
pub const Z_95: f64 = 1.959_963_984_540_054;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proportion {
    pub hits: u64,
    pub trials: u64,
}

crate::merge_fields!(Proportion: hits, trials);

impl Proportion {
    pub fn rate(&self) -> f64 {
        self.hits as f64 / self.trials as f64
    }

    /// √(p(1 − p)/m).
    pub fn standard_error(&self) -> f64 {
        (self.rate() * (1.0 - self.rate()) / self.trials as f64).sqrt()
    }

    /// Wilson's 95% interval, which stays honest with few hits or none.
    pub fn wilson(&self) -> (f64, f64) {
        let (hits, trials, z2) = (self.hits as f64, self.trials as f64, Z_95 * Z_95);
        let centre = (hits + z2 / 2.0) / (trials + z2);
        let half = Z_95 * (hits * (trials - hits) / trials + z2 / 4.0).sqrt() / (trials + z2);
        let lower = if self.hits == 0 { 0.0 } else { centre - half };
        (lower, if self.hits == self.trials { 1.0 } else { centre + half })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wilson_matches_the_published_example() {
        // Newcombe (1998), 81 of 263.
        let (lower, upper) = Proportion { hits: 81, trials: 263 }.wilson();
        assert!((lower - 0.2553).abs() < 5e-5 && (upper - 0.3662).abs() < 5e-5);
    }
}
