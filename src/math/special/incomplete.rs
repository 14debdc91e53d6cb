//! The regularised incomplete gamma and beta functions, both tails at once.
//!
//! The tail away from the mean is a continued fraction (DiDonato and Morris 1992; the gamma's two
//! are its limits). That takes about ∛a terms, so huge shapes use Temme's uniform expansion.

use libm::exp;

use super::saddle::deviance;
use super::{Tails, ln_beta_power, ln_gamma_power, normal_cdf, normal_density};

/// From this shape on, the first term of the uniform expansion is good to about 10⁻¹².
const HUGE_SHAPE: f64 = 1e8;

/// P(a, x) and Q(a, x): the tails at x of the gamma law with shape a and rate 1.
pub fn incomplete_gamma(a: f64, x: f64) -> Tails {
    if !(a > 0.0 && a.is_finite() && x >= 0.0) {
        return Tails::from_lower(f64::NAN);
    }
    let power = exp(ln_gamma_power(a, x));
    if power == 0.0 {
        Tails::from_lower(f64::from(x > a))
    } else if a >= HUGE_SHAPE {
        uniform_expansion(deviance(a, x, x - a), (x - a) / a.sqrt(), 2.0 / a.sqrt())
    } else if x < a + 1.0 {
        let fraction = continued_fraction(a * (a - x + 1.0) / (a + 1.0), |m| {
            let ratio = x / (a + (2.0 * m - 1.0));
            let last = (a + m) * (a - x + 1.0 + 2.0 * m) / (a + 2.0 * m + 1.0);
            ((a + (m - 1.0)) * ratio * m * ratio, m + m * ratio + last)
        });
        Tails::from_lower((power / fraction).min(1.0))
    } else {
        let fraction = continued_fraction(x - a + 1.0, |m| (m * (a - m), x - a + 1.0 + 2.0 * m));
        Tails::from_upper(power / fraction)
    }
}

/// Iₓ(a, b) and its complement: the tails at x of the beta law. The caller supplies y = 1 − x,
/// which it often knows more exactly than subtraction would give.
pub fn incomplete_beta(a: f64, b: f64, x: f64, y: f64) -> Tails {
    if !(a > 0.0 && b > 0.0 && (a + b).is_finite() && x >= 0.0 && y >= 0.0) {
        return Tails::from_lower(f64::NAN);
    }
    let (n, excess) = (a + b, b * x - a * y);
    let power = exp(ln_beta_power(a, b, x, y));
    if power == 0.0 {
        Tails::from_lower(f64::from(excess > 0.0))
    } else if a.min(b) >= HUGE_SHAPE {
        let spread = (a / n * b).sqrt();
        let deviance = deviance(a, n * x, excess) + deviance(b, n * y, -excess);
        uniform_expansion(deviance, excess / spread, 2.0 * (b - a) / n / spread)
    } else if excess < y - x {
        Tails::from_lower((power / beta_fraction(a, b, x, y)).min(1.0))
    } else {
        Tails::from_upper((power / beta_fraction(b, a, y, x)).min(1.0))
    }
}

/// The tails of the beta law at the point whose odds x/(1 − x) are given.
pub fn incomplete_beta_of_odds(a: f64, b: f64, odds: f64) -> Tails {
    let (x, y) = shares(odds);
    incomplete_beta(a, b, x, y)
}

/// x and 1 − x from their ratio.
pub(super) fn shares(odds: f64) -> (f64, f64) {
    let y = 1.0 / (1.0 + odds);
    (if odds > 1.0 { 1.0 - y } else { odds * y }, y)
}

fn beta_fraction(a: f64, b: f64, x: f64, y: f64) -> f64 {
    let lead = a * y - b * x + 1.0;
    continued_fraction(a / (a + 1.0) * lead, |m| {
        let below = a + (2.0 * m - 1.0);
        let middle = (b - m) * x / below * m;
        let last = (a + m) / (below + 2.0) * (lead + m * (1.0 + y));
        ((a + (m - 1.0)) / below * (a + b + (m - 1.0)) * x * middle, m + middle + last)
    })
}

/// b₀ + a₁/(b₁ + a₂/(b₂ + …)) by Lentz's method, where `term(m)` is (aₘ, bₘ).
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let (mut value, mut c, mut d) = (first, first, 0.0);
    for m in 1..20_000 {
        let (numerator, denominator) = term(f64::from(m));
        d = 1.0 / (denominator + numerator * d);
        c = denominator + numerator / c;
        value *= c * d;
        if (c * d - 1.0).abs() <= f64::EPSILON || value.is_nan() {
            break;
        }
    }
    value
}

/// Φ(w) + φ(w)(1/w − 1/z), where w is the signed root of twice the deviance and z the standardised
/// point. At the mean the bracket tends to a sixth of the skewness.
fn uniform_expansion(deviance: f64, z: f64, skewness: f64) -> Tails {
    let w = (2.0 * deviance).sqrt().copysign(z);
    let bracket = if w.abs() < 1e-3 { skewness / 6.0 } else { 1.0 / w - 1.0 / z };
    let correction = normal_density(w) * bracket;
    Tails { lower: normal_cdf(w) + correction, upper: normal_cdf(-w) - correction }
}
