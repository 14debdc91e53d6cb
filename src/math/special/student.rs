//! Student's t law, central and noncentral.

use libm::{exp, expm1, log};

use super::saddle::deviance;
use super::{
    Tails, beta_odds_quantile, incomplete_beta_of_odds, ln_beta, ln_gamma_power, normal_cdf,
};
use crate::math::quadrature::integrate;

/// Where ln(t²/df) exceeds this, the tail is a pure power of t, and t² may soon overflow.
const POWER_TAIL: f64 = 200.0;

/// P(T ≤ t). The upper tail is the same at −t.
pub fn t_cdf(t: f64, df: f64) -> f64 {
    let (a, ln_odds) = (0.5 * df, 2.0 * log(t.abs()) - log(df));
    let both_sides = if ln_odds > POWER_TAIL {
        exp(-a * ln_odds - ln_beta(a, 0.5)) / a
    } else {
        incomplete_beta_of_odds(0.5, a, t / df * t).upper
    };
    Tails::symmetric(t, 0.5 * both_sides).lower
}

/// The t with P(T ≤ t) = p.
pub fn t_quantile(p: f64, df: f64) -> f64 {
    Tails::from_lower(p).signed(|tail| {
        let a = 0.5 * df;
        let ln_odds = -(log(tail * df) + ln_beta(a, 0.5)) / a;
        if ln_odds > POWER_TAIL {
            df.sqrt() * exp(0.5 * ln_odds)
        } else {
            (df * beta_odds_quantile(0.5, a, Tails::from_upper(2.0 * tail))).sqrt()
        }
    })
}

/// P(T ≤ t) for T = (Z + δ)/S, where df·S² is χ²(df). The upper tail is the same at −t and −δ.
///
/// It is the mean of Φ(tS − δ), integrated over v = ln S². No term is negative, so small
/// probabilities keep their digits, which the usual series loses.
pub fn noncentral_t_cdf(t: f64, df: f64, delta: f64) -> f64 {
    if t.is_infinite() && df > 0.0 && delta.is_finite() {
        return f64::from(t > 0.0);
    }
    let a = 0.5 * df;
    let (scale, ln_peak) = (1.0 / a.sqrt().max(1.0), ln_gamma_power(a, a));
    let integrand = |z: f64| {
        let v = z * scale;
        let excess = a * expm1(v);
        let drop = if v.abs() < 1.0 { deviance(a, a + excess, excess) } else { excess - a * v };
        let weight = exp(ln_peak - drop);
        if weight == 0.0 { 0.0 } else { weight * scale * normal_cdf(t * exp(0.5 * v) - delta) }
    };
    integrate(integrand, f64::NEG_INFINITY, f64::INFINITY).clamp(0.0, 1.0)
}
