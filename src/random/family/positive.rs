//! Continuous families of positive values: waiting times and sizes.

use std::f64::consts::{FRAC_PI_2, SQRT_2};

use libm::{exp, expm1, log, log1p, pow, tgamma};

use super::Domain::{Positive, Real};
use super::line::NORMAL;
use super::{Family, HALF_LINE, Parameter, log_density_at_end};
use crate::math::special::{Tails, gamma_quantile, incomplete_gamma, ln_gamma, ln_gamma_power};

const SHAPE: Parameter = Parameter::new("shape", Positive);
const RATE: Parameter = Parameter::new("rate", Positive).or(1.0).also(&["lambda"]);

pub const EXPONENTIAL: Family = Family {
    name: "exponential",
    suffix: "exp",
    parameters: &[RATE],
    discrete: false,
    constraint: None,
    log_density: |x, p| log(p[0]) - p[0] * x,
    tails: |x, p| Tails::from_ln_upper(-p[0] * x),
    quantile: |target, p| -target.ln_upper() / p[0],
    mean: |p| 1.0 / p[0],
    variance: |p| 1.0 / (p[0] * p[0]),
    support: |_| HALF_LINE,
};

pub const GAMMA: Family = Family {
    name: "gamma",
    suffix: "gamma",
    parameters: &[SHAPE, RATE],
    discrete: false,
    constraint: None,
    log_density: |x, p| match x {
        0.0 => log_density_at_end(p[0], p[1]),
        _ => ln_gamma_power(p[0], p[1] * x) - log(x),
    },
    tails: |x, p| incomplete_gamma(p[0], p[1] * x),
    quantile: |target, p| gamma_quantile(p[0], target) / p[1],
    mean: |p| p[0] / p[1],
    variance: |p| p[0] / p[1] / p[1],
    support: |_| HALF_LINE,
};

pub const CHISQ: Family = Family {
    name: "chisq",
    suffix: "chisq",
    parameters: &[Parameter::new("df", Positive)],
    discrete: false,
    constraint: None,
    log_density: |x, p| (GAMMA.log_density)(x, &[0.5 * p[0], 0.5]),
    tails: |x, p| incomplete_gamma(0.5 * p[0], 0.5 * x),
    quantile: |target, p| 2.0 * gamma_quantile(0.5 * p[0], target),
    mean: |p| p[0],
    variance: |p| 2.0 * p[0],
    support: |_| HALF_LINE,
};

pub const LOGNORMAL: Family = Family {
    name: "lognormal",
    suffix: "lnorm",
    parameters: &[
        Parameter::new("meanlog", Real).or(0.0),
        Parameter::new("sdlog", Positive).or(1.0),
    ],
    discrete: false,
    constraint: None,
    log_density: |x, p| match x {
        0.0 => f64::NEG_INFINITY,
        _ => (NORMAL.log_density)(log(x), p) - log(x),
    },
    tails: |x, p| (NORMAL.tails)(log(x), p),
    quantile: |target, p| exp((NORMAL.quantile)(target, p)),
    mean: |p| exp(p[0] + 0.5 * p[1] * p[1]),
    variance: |p| expm1(p[1] * p[1]) * exp(2.0 * p[0] + p[1] * p[1]),
    support: |_| HALF_LINE,
};

pub const WEIBULL: Family = Family {
    name: "weibull",
    suffix: "weibull",
    parameters: &[SHAPE, Parameter::new("scale", Positive).or(1.0)],
    discrete: false,
    constraint: None,
    log_density: |x, p| match x / p[1] {
        0.0 => log_density_at_end(p[0], 1.0 / p[1]),
        f64::INFINITY => f64::NEG_INFINITY,
        z => log(p[0] / p[1]) + (p[0] - 1.0) * log(z) - pow(z, p[0]),
    },
    tails: |x, p| Tails::from_ln_upper(-pow(x / p[1], p[0])),
    quantile: |target, p| p[1] * pow(-target.ln_upper(), 1.0 / p[0]),
    mean: |p| p[1] * tgamma(1.0 + 1.0 / p[0]),
    variance: |p| {
        let excess = expm1(ln_gamma(1.0 + 2.0 / p[0]) - 2.0 * ln_gamma(1.0 + 1.0 / p[0]));
        (p[1] * tgamma(1.0 + 1.0 / p[0])).powi(2) * excess
    },
    support: |_| HALF_LINE,
};

pub const RAYLEIGH: Family = Family {
    name: "rayleigh",
    suffix: "rayleigh",
    parameters: &[Parameter::new("sigma", Positive).or(1.0).also(&["scale"])],
    discrete: false,
    constraint: None,
    log_density: |x, p| (WEIBULL.log_density)(x, &[2.0, SQRT_2 * p[0]]),
    tails: |x, p| Tails::from_ln_upper(-0.5 * (x / p[0]).powi(2)),
    quantile: |target, p| p[0] * (-2.0 * target.ln_upper()).sqrt(),
    mean: |p| p[0] * FRAC_PI_2.sqrt(),
    variance: |p| (2.0 - FRAC_PI_2) * p[0] * p[0],
    support: |_| HALF_LINE,
};

pub const PARETO: Family = Family {
    name: "pareto",
    suffix: "pareto",
    parameters: &[Parameter::new("scale", Positive), SHAPE],
    discrete: false,
    constraint: None,
    log_density: |x, p| log(p[1]) - log(x) - p[1] * log1p((x - p[0]) / p[0]),
    tails: |x, p| Tails::from_ln_upper(-p[1] * log1p((x - p[0]) / p[0])),
    quantile: |target, p| p[0] * exp(-target.ln_upper() / p[1]),
    mean: |p| p[0] * p[1] / (p[1] - 1.0).max(0.0),
    variance: |p| (p[0] / (p[1] - 1.0)).powi(2) * p[1] / (p[1] - 2.0).max(0.0),
    support: |p| (p[0], f64::INFINITY),
};
