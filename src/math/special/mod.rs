//! Special functions that stay right from tiny to huge parameters and far into the tails.
//!
//! NaN in gives NaN out, as does a parameter out of range; nothing here panics or runs unbounded.
//!
//! This is the only module that reaches statrs, and it takes only its constants and factorials.
//! The rest is by hand because no library does it well: statrs loses all its digits at large
//! parameters, and calls the platform's `exp` and `ln`, whose last bit differs between machines.

mod incomplete;
mod inverse;
mod normal;
mod saddle;
mod student;

pub use incomplete::{incomplete_beta, incomplete_beta_of_odds, incomplete_gamma};
pub use inverse::{beta_odds_quantile, gamma_quantile};
pub use normal::{fill_normal_quantile, normal_cdf, normal_density, normal_quantile};
pub use saddle::{
    choose, ln_beta, ln_beta_power, ln_binomial_mass, ln_gamma, ln_gamma_power, ln_poisson_mass,
};
pub use statrs::consts::LN_SQRT_2PI;
pub use student::{noncentral_t_cdf, t_cdf, t_quantile};

/// A probability and its complement. The smaller keeps its relative accuracy however small it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tails {
    /// P(X ≤ x)
    pub lower: f64,
    /// P(X > x)
    pub upper: f64,
}

impl Tails {
    pub fn from_lower(lower: f64) -> Self {
        Self { lower, upper: 1.0 - lower }
    }

    pub fn from_upper(upper: f64) -> Self {
        Self { lower: 1.0 - upper, upper }
    }

    pub fn from_ln_upper(ln_upper: f64) -> Self {
        Self { lower: -libm::expm1(ln_upper), upper: libm::exp(ln_upper) }
    }

    /// The tails at x of a law symmetric about 0, from the mass beyond |x| on one side.
    pub fn symmetric(x: f64, beyond: f64) -> Self {
        if x < 0.0 { Self::from_lower(beyond) } else { Self::from_upper(beyond) }
    }

    pub fn swapped(self) -> Self {
        Self { lower: self.upper, upper: self.lower }
    }

    pub fn smaller(self) -> f64 {
        self.lower.min(self.upper)
    }

    /// The quantile of a law symmetric about 0, from a function that gives its size.
    pub fn signed(self, size: impl FnOnce(f64) -> f64) -> f64 {
        let size = size(self.smaller()).abs();
        if self.lower < self.upper { -size } else { size }
    }

    pub fn ln_upper(self) -> f64 {
        if self.upper < 0.5 { libm::log(self.upper) } else { libm::log1p(-self.lower) }
    }
}
