//! exp, ln and their kin without branches or tables, so that a loop over them vectorises. Each is
//! within 2 ulp, unless it says otherwise. They are written by hand because no library's are both fast
//! enough and the same on every processor. Outside `vectorized!`, prefer `libm`.
//!
//! The coefficients are Chebyshev fits on the reduced ranges.

mod densities;
mod exponential;
mod logarithm;
mod powers;
mod trigonometry;

pub use densities::{normal_cdf, rough_ln_gamma};
pub use exponential::{exp, exp_m1, exp2_negative, fill_exp, fill_exp_plus, tanh};
pub use logarithm::{fill_ln, ln, ln_1p, ln_positive, log2, log10, unless_ordinary};
pub use powers::{MAX_POWER, power, whole_power};
pub use trigonometry::{MAX_ANGLE, atan, sin_cos, sin_of_small, tan};

/// A number as a large part and a small one, which together have more digits than either.
type Split = (f64, f64);

/// Adding this rounds to a whole number, which the low bits of the sum then hold.
const ROUND: f64 = 1.5 * (1u64 << 52) as f64;

/// Horner's rule, from the constant term up.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut value = coefficients[N - 1];
    for i in (0..N - 1).rev() {
        value = value.mul_add(x, coefficients[i]);
    }
    value
}

#[cfg(test)]
mod tests;
