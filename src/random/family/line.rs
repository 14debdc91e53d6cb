//! Symmetric families with a location and a scale.

use std::f64::consts::PI;

use libm::{atan, exp, log, log1p, tan};

use super::Domain::{Positive, Real};
use super::{Constraint, Family, Parameter, WHOLE_LINE};
use crate::math::special::{LN_SQRT_2PI, Tails, normal_cdf, normal_quantile};

const LOCATION_SCALE: &[Parameter] =
    &[Parameter::new("location", Real).or(0.0), Parameter::new("scale", Positive).or(1.0)];

/// The distance from the location, in scales.
fn distance(x: f64, p: &[f64]) -> f64 {
    ((x - p[0]) / p[1]).abs()
}

pub const NORMAL: Family = Family {
    name: "normal",
    suffix: "norm",
    parameters: &[
        Parameter::new("mean", Real).or(0.0).also(&["mu"]),
        Parameter::new("sd", Positive).or(1.0).also(&["sigma"]),
    ],
    discrete: false,
    constraint: None,
    log_density: |x, p| -0.5 * distance(x, p).powi(2) - log(p[1]) - LN_SQRT_2PI,
    tails: |x, p| Tails::symmetric(x - p[0], normal_cdf(-distance(x, p))),
    quantile: |target, p| p[0] + p[1] * target.signed(normal_quantile),
    mean: |p| p[0],
    variance: |p| p[1] * p[1],
    support: |_| WHOLE_LINE,
};

pub const UNIFORM: Family = Family {
    name: "uniform",
    suffix: "unif",
    parameters: &[Parameter::new("min", Real).or(0.0), Parameter::new("max", Real).or(1.0)],
    discrete: false,
    constraint: Some(Constraint {
        parameter: 1,
        holds: |p| p[0] < p[1],
        description: "greater than its min",
    }),
    log_density: |_, p| -log(p[1] - p[0]),
    tails: |x, p| Tails { lower: (x - p[0]) / (p[1] - p[0]), upper: (p[1] - x) / (p[1] - p[0]) },
    quantile: |target, p| p[0] * target.upper + p[1] * target.lower,
    mean: |p| p[0].midpoint(p[1]),
    variance: |p| (p[1] - p[0]).powi(2) / 12.0,
    support: |p| (p[0], p[1]),
};

pub const CAUCHY: Family = Family {
    name: "cauchy",
    suffix: "cauchy",
    parameters: LOCATION_SCALE,
    discrete: false,
    constraint: None,
    log_density: |x, p| -2.0 * log(libm::hypot(1.0, distance(x, p))) - log(PI * p[1]),
    tails: |x, p| Tails::symmetric(x - p[0], atan(1.0 / distance(x, p)) / PI),
    quantile: |target, p| {
        let size = |tail| if tail < 0.25 { 1.0 / tan(PI * tail) } else { tan(PI * (0.5 - tail)) };
        p[0] + p[1] * target.signed(size)
    },
    mean: |_| f64::NAN,
    variance: |_| f64::NAN,
    support: |_| WHOLE_LINE,
};

pub const LAPLACE: Family = Family {
    name: "laplace",
    suffix: "laplace",
    parameters: LOCATION_SCALE,
    discrete: false,
    constraint: None,
    log_density: |x, p| -distance(x, p) - log(2.0 * p[1]),
    tails: |x, p| Tails::symmetric(x - p[0], 0.5 * exp(-distance(x, p))),
    quantile: |target, p| p[0] + p[1] * target.signed(|tail| log(2.0 * tail)),
    mean: |p| p[0],
    variance: |p| 2.0 * p[1] * p[1],
    support: |_| WHOLE_LINE,
};

pub const LOGISTIC: Family = Family {
    name: "logistic",
    suffix: "logis",
    parameters: LOCATION_SCALE,
    discrete: false,
    constraint: None,
    log_density: |x, p| -distance(x, p) - 2.0 * log1p(exp(-distance(x, p))) - log(p[1]),
    tails: |x, p| Tails::symmetric(x - p[0], 1.0 / (1.0 + exp(distance(x, p)))),
    quantile: |target, p| p[0] + p[1] * log(target.lower / target.upper),
    mean: |p| p[0],
    variance: |p| (PI * p[1]).powi(2) / 3.0,
    support: |_| WHOLE_LINE,
};
