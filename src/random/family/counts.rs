//! Families of counts. The geometric and negative binomial count failures, from 0.

use libm::{log, log1p};

use super::Domain::{Count, NonNegative, Positive, Probability};
use super::{Constraint, Family, HALF_LINE, Parameter};
use crate::math::roots::first_count_where;
use crate::math::special::{
    Tails, incomplete_beta, incomplete_gamma, ln_binomial_mass, ln_poisson_mass, normal_quantile,
};

const CHANCE: Parameter = Parameter::new("p", Probability).also(&["prob"]);

/// A wait for a success ends only if one is possible.
const fn can_succeed(parameter: usize) -> Option<Constraint> {
    let holds = |p: &[f64]| p[p.len() - 1] > 0.0;
    Some(Constraint { parameter, holds, description: "above 0 and at most 1" })
}

/// The quantile by search from the normal approximation. A probability that misses a step of the
/// CDF only by rounding counts as reaching it, so that the quantile undoes the CDF.
fn search(family: &Family, target: Tails, p: &[f64]) -> f64 {
    const ROUNDING: f64 = 1e-13;
    let guess = (family.mean)(p) + (family.variance)(p).sqrt() * target.signed(normal_quantile);
    let most = (family.support)(p).1;
    // An upper tail found by subtraction from 1 is off by up to half an ulp of 1.
    let subtracted = 1.0 - target.lower == target.upper;
    let allowed =
        target.upper * (1.0 + ROUNDING) + if subtracted { f64::EPSILON / 4.0 } else { 0.0 };
    first_count_where(guess, most, |k| {
        k >= most || {
            let tails = (family.tails)(k, p);
            if target.lower < target.upper {
                tails.lower >= target.lower * (1.0 - ROUNDING)
            } else {
                tails.upper <= allowed
            }
        }
    })
}

pub const BERNOULLI: Family = Family {
    name: "bernoulli",
    suffix: "bern",
    parameters: &[CHANCE],
    discrete: true,
    constraint: None,
    log_density: |k, p| ln_binomial_mass(k, 1.0 - k, p[0]),
    tails: |_, p| Tails::from_upper(p[0]),
    quantile: |target, p| search(&BERNOULLI, target, p),
    mean: |p| p[0],
    variance: |p| p[0] * (1.0 - p[0]),
    support: |p| (p[0].floor(), p[0].ceil()),
};

pub const BINOMIAL: Family = Family {
    name: "binomial",
    suffix: "binom",
    parameters: &[Parameter::new("size", Count).also(&["n"]), CHANCE],
    discrete: true,
    constraint: None,
    log_density: |k, p| ln_binomial_mass(k, p[0] - k, p[1]),
    tails: |k, p| incomplete_beta(k + 1.0, p[0] - k, p[1], 1.0 - p[1]).swapped(),
    quantile: |target, p| search(&BINOMIAL, target, p),
    mean: |p| p[0] * p[1],
    variance: |p| p[0] * p[1] * (1.0 - p[1]),
    support: |p| (p[0] * p[1].floor(), p[0] * p[1].ceil()),
};

pub const POISSON: Family = Family {
    name: "poisson",
    suffix: "pois",
    parameters: &[Parameter::new("mean", NonNegative).also(&["lambda", "rate"])],
    discrete: true,
    constraint: None,
    log_density: |k, p| ln_poisson_mass(k, p[0]),
    tails: |k, p| incomplete_gamma(k + 1.0, p[0]).swapped(),
    quantile: |target, p| search(&POISSON, target, p),
    mean: |p| p[0],
    variance: |p| p[0],
    support: |p| if p[0] == 0.0 { (0.0, 0.0) } else { HALF_LINE },
};

pub const GEOMETRIC: Family = Family {
    name: "geometric",
    suffix: "geom",
    parameters: &[CHANCE],
    discrete: true,
    constraint: can_succeed(0),
    log_density: |k, p| log(p[0]) + ln_binomial_mass(0.0, k, p[0]),
    tails: |k, p| Tails::from_ln_upper((k + 1.0) * log1p(-p[0])),
    quantile: |target, p| search(&GEOMETRIC, target, p),
    mean: |p| (1.0 - p[0]) / p[0],
    variance: |p| (1.0 - p[0]) / p[0] / p[0],
    support: |p| if p[0] == 1.0 { (0.0, 0.0) } else { HALF_LINE },
};

pub const NEGBINOMIAL: Family = Family {
    name: "negbinomial",
    suffix: "nbinom",
    parameters: &[Parameter::new("size", Positive), CHANCE],
    discrete: true,
    constraint: can_succeed(1),
    log_density: |k, p| ln_binomial_mass(p[0], k, p[1]) - log1p(k / p[0]),
    tails: |k, p| incomplete_beta(p[0], k + 1.0, p[1], 1.0 - p[1]),
    quantile: |target, p| search(&NEGBINOMIAL, target, p),
    mean: |p| p[0] * (GEOMETRIC.mean)(&p[1..]),
    variance: |p| p[0] * (GEOMETRIC.variance)(&p[1..]),
    support: |p| (GEOMETRIC.support)(&p[1..]),
};
