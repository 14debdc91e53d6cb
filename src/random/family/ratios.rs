//! The beta, t and F families: ratios of gamma variables, whose CDF is the incomplete beta function.

use libm::{log, log1p};

use super::Domain::Positive;
use super::{Family, HALF_LINE, Parameter, WHOLE_LINE, log_density_at_end};
use crate::math::special::{
    Tails, beta_odds_quantile, incomplete_beta, incomplete_beta_of_odds, ln_beta, ln_beta_power,
    t_cdf, t_quantile,
};

pub const BETA: Family = Family {
    name: "beta",
    suffix: "beta",
    parameters: &[
        Parameter::new("a", Positive).also(&["shape1", "alpha"]),
        Parameter::new("b", Positive).also(&["shape2", "beta"]),
    ],
    discrete: false,
    constraint: None,
    log_density: |x, p| match x {
        0.0 => log_density_at_end(p[0], p[1]),
        1.0 => log_density_at_end(p[1], p[0]),
        _ => ln_beta_power(p[0], p[1], x, 1.0 - x) - log(x * (1.0 - x)),
    },
    tails: |x, p| incomplete_beta(p[0], p[1], x, 1.0 - x),
    quantile: |target, p| match beta_odds_quantile(p[0], p[1], target) {
        f64::INFINITY => 1.0,
        odds => odds / (1.0 + odds),
    },
    mean: |p| p[0] / (p[0] + p[1]),
    variance: |p| p[0] * p[1] / (p[0] + p[1]).powi(2) / (p[0] + p[1] + 1.0),
    support: |_| (0.0, 1.0),
};

pub const T: Family = Family {
    name: "t",
    suffix: "t",
    parameters: &[Parameter::new("df", Positive)],
    discrete: false,
    constraint: None,
    log_density: |x, p| {
        let z = x.abs() / p[0].sqrt();
        let ln_kernel = if z < 1e100 { log1p(z * z) } else { 2.0 * log(z) };
        -0.5 * ((p[0] + 1.0) * ln_kernel + log(p[0])) - ln_beta(0.5 * p[0], 0.5)
    },
    tails: |x, p| Tails::symmetric(x, t_cdf(-x.abs(), p[0])),
    quantile: |target, p| target.signed(|tail| t_quantile(tail, p[0])),
    mean: |p| if p[0] > 1.0 { 0.0 } else { f64::NAN },
    variance: |p| if p[0] > 1.0 { p[0] / (p[0] - 2.0).max(0.0) } else { f64::NAN },
    support: |_| WHOLE_LINE,
};

pub const F: Family = Family {
    name: "f",
    suffix: "f",
    parameters: &[Parameter::new("df1", Positive), Parameter::new("df2", Positive)],
    discrete: false,
    constraint: None,
    log_density: |x, p| match p[0] / p[1] * x {
        0.0 => log_density_at_end(0.5 * p[0], 1.0),
        f64::INFINITY => f64::NEG_INFINITY,
        odds => {
            ln_beta_power(0.5 * p[0], 0.5 * p[1], odds / (1.0 + odds), 1.0 / (1.0 + odds)) - log(x)
        }
    },
    tails: |x, p| incomplete_beta_of_odds(0.5 * p[0], 0.5 * p[1], p[0] / p[1] * x),
    quantile: |target, p| p[1] / p[0] * beta_odds_quantile(0.5 * p[0], 0.5 * p[1], target),
    mean: |p| p[1] / (p[1] - 2.0).max(0.0),
    variance: |p| {
        2.0 * (p[1] / (p[1] - 2.0)).powi(2) * (p[0] + p[1] - 2.0).abs()
            / (p[0] * (p[1] - 4.0).max(0.0))
    },
    support: |_| HALF_LINE,
};
