//! Gamma and beta functions, and densities in saddle-point form.
//!
//! Loader (2000), "Fast and accurate computation of binomial probabilities": a density written
//! with Stirling's error and a deviance has no large terms that cancel.

use libm::{exp, log, log1p};
use statrs::function::factorial::factorial;

use super::LN_SQRT_2PI;

/// ln |Γ(x)|.
pub fn ln_gamma(x: f64) -> f64 {
    libm::lgamma(x)
}

/// ln B(a, b), for positive a and b.
pub fn ln_beta(a: f64, b: f64) -> f64 {
    let n = a + b;
    stirling_error(a) + stirling_error(b)
        - stirling_error(n)
        - a * log1p(b / a)
        - b * log1p(a / b)
        - 0.5 * log(a / n * b)
        + LN_SQRT_2PI
}

/// The binomial coefficient as in R: k is rounded, and n may be any real number.
pub fn choose(n: f64, k: f64) -> f64 {
    let k = k.round();
    let whole = n.fract() == 0.0;
    if n.is_nan() || k.is_nan() {
        return f64::NAN;
    } else if k < 0.0 || (whole && n >= 0.0 && k > n) {
        return 0.0;
    }
    let k = if whole && n >= 0.0 { k.min(n - k) } else { k };
    let alternating = |power: f64| if power % 2.0 == 0.0 { 1.0 } else { -1.0 };
    let value = if k < 60.0 {
        (1..=k as u32).map(f64::from).fold(1.0, |product, j| product * (n - j + 1.0) / j)
    } else if n < 0.0 {
        alternating(k) * choose(k - n - 1.0, k)
    } else if n > k - 1.0 {
        exp(-log1p(n) - ln_beta(n - k + 1.0, k + 1.0))
    } else {
        let size = exp(ln_gamma(n + 1.0) - ln_gamma(k + 1.0) - ln_gamma(n - k + 1.0));
        alternating(k - n.ceil()) * size
    };
    if whole { value.round() } else { value }
}

/// ln n! − ln(√(2πn) (n/e)ⁿ).
fn stirling_error(n: f64) -> f64 {
    if n >= 15.0 {
        let s = 1.0 / (n * n);
        let series = [691.0 / 360_360.0, 1.0 / 1188.0, 1.0 / 1680.0, 1.0 / 1260.0, 1.0 / 360.0];
        return (1.0 / 12.0 - s * series.iter().fold(0.0, |sum, term| term - s * sum)) / n;
    }
    let ln_factorial = if n.fract() == 0.0 { log(factorial(n as u64)) } else { ln_gamma(n + 1.0) };
    ln_factorial - (n + 0.5) * log(n) + n - LN_SQRT_2PI
}

/// k ln(k/m) + m − k, given m − k as `excess` so that it need not be found by cancellation.
pub(super) fn deviance(k: f64, m: f64, excess: f64) -> f64 {
    let t = excess / k;
    if t.abs() < 0.2 {
        // t − ln(1 + t) = tv − 2(v³/3 + v⁵/5 + …), where v = t/(2 + t)
        let v = t / (2.0 + t);
        let series = (1..=9).rev().fold(0.0, |sum, j| (sum + 1.0 / f64::from(2 * j + 1)) * v * v);
        return k * v * (t - 2.0 * series);
    }
    let ratio = k / m;
    k * if ratio.is_normal() { log(ratio) } else { log(k) - log(m) } + excess
}

/// ln(xᵃ e⁻ˣ / Γ(a)): x times the gamma density.
pub fn ln_gamma_power(a: f64, x: f64) -> f64 {
    if x == f64::INFINITY {
        return f64::NEG_INFINITY;
    }
    0.5 * log(a) - LN_SQRT_2PI - stirling_error(a) - deviance(a, x, x - a)
}

/// ln(xᵃ yᵇ / B(a, b)) with y = 1 − x: xy times the beta density.
pub fn ln_beta_power(a: f64, b: f64, x: f64, y: f64) -> f64 {
    let (n, excess) = (a + b, b * x - a * y);
    0.5 * log(a / n * b) - LN_SQRT_2PI + stirling_error(n)
        - stirling_error(a)
        - stirling_error(b)
        - deviance(a, n * x, excess)
        - deviance(b, n * y, -excess)
}

/// The log of the Poisson probability of k.
pub fn ln_poisson_mass(k: f64, mean: f64) -> f64 {
    if k == 0.0 { -mean } else { ln_gamma_power(k, mean) - log(k) }
}

/// The log of the probability of so many successes and failures, in any order.
pub fn ln_binomial_mass(successes: f64, failures: f64, p: f64) -> f64 {
    match (successes == 0.0, failures == 0.0) {
        (true, true) => 0.0,
        (true, false) => failures * log1p(-p),
        (false, true) => successes * log(p),
        (false, false) => {
            ln_beta_power(successes, failures, p, 1.0 - p) + log(1.0 / successes + 1.0 / failures)
        }
    }
}
