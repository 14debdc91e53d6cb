//! Quantiles of the gamma and beta laws.
//!
//! The logarithm of a gamma variable, and of a beta variable's odds, has a log-concave density.
//! So either log tail is concave in it, and Newton's method on that scale converges from anywhere.

use libm::{exp, log};

use super::incomplete::shares;
use super::{
    Tails, incomplete_beta_of_odds, incomplete_gamma, ln_beta_power, ln_gamma_power,
    normal_quantile,
};
use crate::math::roots::midpoint;

/// The point with these tails under the gamma law with shape a and rate 1.
pub fn gamma_quantile(a: f64, target: Tails) -> f64 {
    // Wilson and Hilferty: the cube root is nearly normal.
    let root = 1.0 - 1.0 / (9.0 * a) + target.signed(normal_quantile) / (9.0 * a).sqrt();
    let start = a * root.max(0.1).powi(3);
    invert(target, start, |x| (incomplete_gamma(a, x), ln_gamma_power(a, x)))
}

/// The odds x/(1 − x) of the point with these tails under the beta law.
pub fn beta_odds_quantile(a: f64, b: f64, target: Tails) -> f64 {
    let shift = target.signed(normal_quantile) * (1.0 / a + 1.0 / b).sqrt();
    invert(target, a / b * exp(shift.clamp(-3.0, 3.0)), |odds| {
        let (x, y) = shares(odds);
        (incomplete_beta_of_odds(a, b, odds), ln_beta_power(a, b, x, y))
    })
}

/// Inverts the CDF of a positive variable. `law(x)` gives its tails, and ln(x × density).
fn invert(target: Tails, start: f64, law: impl Fn(f64) -> (Tails, f64)) -> f64 {
    if !(target.lower > 0.0 && target.upper > 0.0) {
        return match target {
            Tails { lower: 0.0, .. } => 0.0,
            Tails { upper: 0.0, .. } => f64::INFINITY,
            _ => f64::NAN,
        };
    }
    let (mut low, mut high, mut x) = (0.0, f64::INFINITY, start);
    for iteration in 0..120 {
        let (tails, ln_power) = law(x);
        let (tail, direction) =
            if target.lower < target.upper { (tails.lower, 1.0) } else { (tails.upper, -1.0) };
        if tail.is_nan() {
            return f64::NAN;
        }
        let shortfall = direction * log(target.smaller() / tail);
        let step = shortfall * exp(log(tail) - ln_power);
        let next = x * exp(step);
        if shortfall.abs() < 1e-9 && step.abs() < 1e-8 || next == x {
            return next;
        }
        if shortfall > 0.0 {
            low = x;
        } else {
            high = x;
        }
        // In a light upper tail Newton's steps are short, and bisection is the quicker way back.
        let trusted = iteration < 50 && (shortfall.abs() < 5.0 || iteration % 2 == 0);
        x = if trusted && low < next && next < high { next } else { midpoint(low, high) };
        if x == low {
            break;
        }
    }
    if high.is_infinite() { high } else { x }
}
