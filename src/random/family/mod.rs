//! The table of distributions: their names, parameters, densities, CDFs, quantiles and moments.
//!
//! A new distribution is one [`Family`] and its line in [`FAMILIES`]. Conventions are R's.

mod counts;
mod line;
mod positive;
mod ratios;

use crate::error::{Error, Result};
use crate::math::special::Tails;

pub static FAMILIES: &[Family] = &[
    line::NORMAL,
    line::UNIFORM,
    positive::EXPONENTIAL,
    positive::GAMMA,
    ratios::BETA,
    positive::CHISQ,
    ratios::T,
    ratios::F,
    line::CAUCHY,
    line::LAPLACE,
    line::LOGISTIC,
    positive::LOGNORMAL,
    positive::WEIBULL,
    positive::RAYLEIGH,
    positive::PARETO,
    counts::BERNOULLI,
    counts::BINOMIAL,
    counts::POISSON,
    counts::GEOMETRIC,
    counts::NEGBINOMIAL,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tail {
    /// P(X ≤ x)
    Lower,
    /// P(X > x)
    Upper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Real,
    Positive,
    NonNegative,
    Probability,
    Count,
}

impl Domain {
    /// Only finite values belong to a domain.
    #[inline]
    pub fn contains(self, value: f64) -> bool {
        // Unlike a test for a finite value, two bounds vectorise.
        let (least, most) = match self {
            Self::Real => (f64::MIN, f64::MAX),
            Self::Positive => (0f64.next_up(), f64::MAX),
            Self::NonNegative | Self::Count => (0.0, f64::MAX),
            Self::Probability => (0.0, 1.0),
        };
        (least <= value) & (value <= most) & (self != Self::Count || value == value.floor())
    }

    fn description(self) -> &'static str {
        match self {
            Self::Real => "a finite number",
            Self::Positive => "a positive number",
            Self::NonNegative => "a number, 0 or more",
            Self::Probability => "a probability, from 0 to 1",
            Self::Count => "a whole number, 0 or more",
        }
    }
}

#[derive(Debug)]
pub struct Parameter {
    pub name: &'static str,
    /// Its other names, R's among them.
    pub aliases: &'static [&'static str],
    pub default: Option<f64>,
    pub domain: Domain,
}

impl Parameter {
    const fn new(name: &'static str, domain: Domain) -> Self {
        Self { name, aliases: &[], default: None, domain }
    }

    const fn or(self, default: f64) -> Self {
        Self { default: Some(default), ..self }
    }

    const fn also(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }
}

/// A condition on a parameter beyond its domain.
#[derive(Debug)]
struct Constraint {
    parameter: usize,
    holds: fn(&[f64]) -> bool,
    description: &'static str,
}

/// The methods take parameters in the order of `parameters`, and give NaN when those are invalid.
#[derive(Debug)]
pub struct Family {
    pub name: &'static str,
    /// What follows `d`, `p` and `q` in the names of R's functions.
    pub suffix: &'static str,
    pub parameters: &'static [Parameter],
    pub discrete: bool,
    constraint: Option<Constraint>,
    // These see only valid parameters, finite points of the support, and probabilities in (0, 1).
    log_density: fn(f64, &[f64]) -> f64,
    tails: fn(f64, &[f64]) -> Tails,
    quantile: fn(Tails, &[f64]) -> f64,
    mean: fn(&[f64]) -> f64,
    variance: fn(&[f64]) -> f64,
    support: fn(&[f64]) -> (f64, f64),
}

impl PartialEq for Family {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Family {
    pub fn named(name: &str) -> Option<&'static Family> {
        FAMILIES.iter().find(|family| family.name == name)
    }

    /// Says which parameter is out of its range, if any is.
    pub fn check(&self, parameters: &[f64]) -> Result<()> {
        let family = self.name;
        if parameters.len() != self.parameters.len() {
            let names: Vec<_> = self.parameters.iter().map(|parameter| parameter.name).collect();
            return Err(Error::new(format!("{family} takes {}", names.join(" and "))));
        }
        self.fault(parameters).map_or(Ok(()), |(index, range)| {
            Err(self.out_of_range(&self.parameters[index], range, parameters[index]))
        })
    }

    /// As `check`, for one parameter whatever the others are.
    pub fn check_parameter(&self, parameter: &Parameter, value: f64) -> Result<()> {
        if parameter.domain.contains(value) {
            return Ok(());
        }
        Err(self.out_of_range(parameter, parameter.domain.description(), value))
    }

    fn out_of_range(&self, parameter: &Parameter, range: &str, value: f64) -> Error {
        let (family, name) = (self.name, parameter.name);
        Error::new(format!("the {name} of {family} must be {range}; it is {value}"))
    }

    /// Whether `check` would pass, without the cost of a message.
    pub fn accepts(&self, parameters: &[f64]) -> bool {
        parameters.len() == self.parameters.len() && self.fault(parameters).is_none()
    }

    fn fault(&self, values: &[f64]) -> Option<(usize, &'static str)> {
        let mut pairs = self.parameters.iter().zip(values);
        match pairs.position(|(parameter, &value)| !parameter.domain.contains(value)) {
            Some(index) => Some((index, self.parameters[index].domain.description())),
            None => {
                let broken = self.constraint.as_ref().filter(|rule| !(rule.holds)(values));
                broken.map(|rule| (rule.parameter, rule.description))
            }
        }
    }

    /// The log of the density, or of the probability if the family is discrete.
    pub fn log_density(&self, x: f64, parameters: &[f64]) -> f64 {
        let (low, high) = self.support(parameters);
        if x.is_nan() || low.is_nan() {
            f64::NAN
        } else if x < low || x > high || x.is_infinite() || (self.discrete && x != x.floor()) {
            f64::NEG_INFINITY
        } else {
            (self.log_density)(x, parameters)
        }
    }

    pub fn cdf(&self, x: f64, parameters: &[f64], tail: Tail) -> f64 {
        let (low, high) = self.support(parameters);
        // As in R, a count that rounding left just short still counts.
        let x = if self.discrete && x >= 0.0 { (x + 1e-7).floor() } else { x };
        let tails = if x.is_nan() || low.is_nan() {
            return f64::NAN;
        } else if x >= high {
            Tails::from_lower(1.0)
        } else if x < low || (x == low && !self.discrete) {
            Tails::from_lower(0.0)
        } else {
            (self.tails)(x, parameters)
        };
        if tail == Tail::Lower { tails.lower } else { tails.upper }
    }

    /// The least x whose lower tail reaches `probability`, or whose upper tail falls to it.
    pub fn quantile(&self, probability: f64, parameters: &[f64], tail: Tail) -> f64 {
        let (low, high) = self.support(parameters);
        let target = match tail {
            Tail::Lower => Tails::from_lower(probability),
            Tail::Upper => Tails::from_upper(probability),
        };
        if !Domain::Probability.contains(probability) || low.is_nan() {
            f64::NAN
        } else if target.lower == 0.0 || low == high {
            low
        } else if target.upper == 0.0 {
            high
        } else {
            (self.quantile)(target, parameters)
        }
    }

    /// Infinite or NaN where there is none.
    pub fn mean(&self, parameters: &[f64]) -> f64 {
        if self.accepts(parameters) { (self.mean)(parameters) } else { f64::NAN }
    }

    /// Infinite or NaN where there is none.
    pub fn variance(&self, parameters: &[f64]) -> f64 {
        if self.accepts(parameters) { (self.variance)(parameters) } else { f64::NAN }
    }

    /// The least and greatest values, which may be infinite.
    pub fn support(&self, parameters: &[f64]) -> (f64, f64) {
        if self.accepts(parameters) { (self.support)(parameters) } else { (f64::NAN, f64::NAN) }
    }
}

const WHOLE_LINE: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);
const HALF_LINE: (f64, f64) = (0.0, f64::INFINITY);

/// The log density at an end of the support near which it behaves as `factor` × distance^(shape − 1).
fn log_density_at_end(shape: f64, factor: f64) -> f64 {
    if shape == 1.0 { libm::log(factor) } else { f64::INFINITY.copysign(1.0 - shape) }
}
