//! A distribution with fixed parameters: what a population, a reference or an envelope is.

use std::fmt;

use super::family::{Family, Tail};
use crate::math::roots::first_where;

#[derive(Clone, Debug)]
pub enum Law {
    Plain(&'static Family, Vec<f64>),
    /// The probabilities of 1, 2, …, k, which sum to 1.
    Categorical(Vec<f64>),
    /// Weights that sum to 1, each with its law.
    Mixture(Vec<(f64, Law)>),
}

impl Law {
    /// The density, or the probability of x if the law is discrete.
    pub fn density(&self, x: f64) -> f64 {
        libm::exp(self.log_density(x))
    }

    pub fn log_density(&self, x: f64) -> f64 {
        match self {
            Self::Plain(family, parameters) => family.log_density(x, parameters),
            _ if x.is_nan() => x,
            Self::Categorical(weights) => {
                let index = (x >= 1.0 && x.fract() == 0.0).then(|| x as usize - 1);
                libm::log(index.and_then(|index| weights.get(index)).map_or(0.0, |&weight| weight))
            }
            Self::Mixture(parts) => present(parts)
                .map(|(weight, law)| libm::log(*weight) + law.log_density(x))
                .fold(f64::NEG_INFINITY, ln_add),
        }
    }

    /// P(X ≤ x).
    pub fn cdf(&self, x: f64) -> f64 {
        match self {
            Self::Plain(family, parameters) => family.cdf(x, parameters, Tail::Lower),
            _ if x.is_nan() => x,
            Self::Categorical(weights) if x >= weights.len() as f64 => 1.0,
            Self::Categorical(weights) => weights[..x as usize].iter().fold(0.0, |sum, w| sum + w),
            Self::Mixture(parts) => average(parts, |law| law.cdf(x)).clamp(0.0, 1.0),
        }
    }

    /// The least x with P(X ≤ x) ≥ p.
    pub fn quantile(&self, p: f64) -> f64 {
        match self {
            Self::Plain(family, parameters) => family.quantile(p, parameters, Tail::Lower),
            _ if !(0.0..=1.0).contains(&p) => f64::NAN,
            _ if p == 1.0 => self.support().1,
            _ => {
                let (low, high) = self.support();
                // Sums of weights are rounded, and must still reach the step that they name.
                let x = first_where(low, high, |x| self.cdf(x) >= p * (1.0 - 4.0 * f64::EPSILON));
                if self.is_discrete() { x.round() } else { x }
            }
        }
    }

    /// The middle of the medians, where the CDF is flat at a half.
    pub fn median(&self) -> f64 {
        if matches!(self, Self::Plain(family, _) if !family.discrete) {
            return self.quantile(0.5);
        }
        self.quantile(0.5 - 1e-10).midpoint(self.quantile(0.5 + 1e-10))
    }

    /// Infinite or NaN where there is none.
    pub fn mean(&self) -> f64 {
        match self {
            Self::Plain(family, parameters) => family.mean(parameters),
            Self::Categorical(weights) => categories(weights).map(|(k, weight)| weight * k).sum(),
            Self::Mixture(parts) => average(parts, Self::mean),
        }
    }

    /// Infinite or NaN where there is none.
    pub fn variance(&self) -> f64 {
        let mean = self.mean();
        match self {
            Self::Plain(family, parameters) => family.variance(parameters),
            Self::Categorical(weights) => {
                categories(weights).map(|(k, weight)| weight * (k - mean).powi(2)).sum()
            }
            Self::Mixture(parts) => {
                average(parts, |law| law.variance() + (law.mean() - mean).powi(2))
            }
        }
    }

    /// The least and greatest values, which may be infinite.
    pub fn support(&self) -> (f64, f64) {
        let empty = (f64::NAN, f64::NAN);
        let span = |a: (f64, f64), b: (f64, f64)| (a.0.min(b.0), a.1.max(b.1));
        match self {
            Self::Plain(family, parameters) => family.support(parameters),
            Self::Categorical(weights) => {
                categories(weights).map(|(k, _)| (k, k)).fold(empty, span)
            }
            Self::Mixture(parts) => present(parts).map(|(_, law)| law.support()).fold(empty, span),
        }
    }

    /// The least value of a discrete law and the probabilities from there on, less tails too small for
    /// a random word to reach. `None` for a mixture, or if the list would be long.
    pub fn masses(&self) -> Option<(f64, Vec<f64>)> {
        const LONGEST: f64 = 4000.0;
        match self {
            Self::Categorical(weights) => Some((1.0, weights.clone())),
            Self::Plain(family, parameters)
                if family.discrete && self.variance().sqrt() < LONGEST / 10.0 =>
            {
                let [first, last] =
                    [Tail::Lower, Tail::Upper].map(|tail| family.quantile(1e-20, parameters, tail));
                let masses = || {
                    (first as u64..=last as u64).map(|value| self.density(value as f64)).collect()
                };
                (last - first < LONGEST && last < 1e15).then(|| (first, masses()))
            }
            _ => None,
        }
    }

    /// Whether it takes only whole values.
    pub fn is_discrete(&self) -> bool {
        match self {
            Self::Plain(family, _) => family.discrete,
            Self::Categorical(_) => true,
            Self::Mixture(parts) => present(parts).all(|(_, law)| law.is_discrete()),
        }
    }
}

/// The parts with some weight. One with none must not spread its infinities.
fn present(parts: &[(f64, Law)]) -> impl Iterator<Item = &(f64, Law)> {
    parts.iter().filter(|(weight, _)| *weight != 0.0)
}

fn average(parts: &[(f64, Law)], of: impl Fn(&Law) -> f64) -> f64 {
    present(parts).map(|(weight, law)| weight * of(law)).sum()
}

/// Each possible value with its probability.
fn categories(weights: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    (1..).map(f64::from).zip(weights.iter().copied()).filter(|(_, weight)| *weight != 0.0)
}

/// ln(eᵃ + eᵇ).
fn ln_add(a: f64, b: f64) -> f64 {
    if a == b && a.is_infinite() { a } else { a.max(b) + libm::log1p(libm::exp(-(a - b).abs())) }
}

/// As it would be typed, to six significant digits.
impl fmt::Display for Law {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = |x: &f64| format!("{x:.5e}").parse().unwrap_or(*x).to_string();
        let list = |values: &[f64]| values.iter().map(number).collect::<Vec<_>>().join(", ");
        match self {
            Self::Plain(family, parameters) => write!(out, "{}({})", family.name, list(parameters)),
            Self::Categorical(weights) => write!(out, "categorical(c({}))", list(weights)),
            Self::Mixture(parts) => {
                let parts = parts.iter().map(|(weight, law)| format!("{}, {law}", number(weight)));
                write!(out, "mixture({})", parts.collect::<Vec<_>>().join(", "))
            }
        }
    }
}
