//! The operations that a graph is made of. Truth values are 1 and 0, and NaN is "undefined".

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use crate::math::tabulated::Tabulated;
use crate::random::family::{Domain, Family, Tail};
use crate::random::{Alias, FixedGamma};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant,
    /// Set from outside before each run.
    Input,
    /// Fresh random values.
    Draw(Variate),
    Unary(Unary),
    Binary(Binary),
    /// `ifelse`.
    Select,
    /// Of a value, then the parameters. The number is the family's position in `FAMILIES`.
    Law(LawFunction, usize),
    /// A function of a fixed law: a mixture's quantile, or what a program makes of [`Self::Law`].
    Tabulated(Shared<Tabulated>),
    /// From vectors to one number.
    Reduce(Statistic),
    /// From vectors to a vector.
    Transform(Transform),
}

impl Op {
    /// Whether each value of the result depends only on the same position in the arguments.
    pub fn is_elementwise(&self) -> bool {
        matches!(
            self,
            Self::Unary(_) | Self::Binary(_) | Self::Select | Self::Law(..) | Self::Tabulated(_)
        )
    }

    /// Whether it has to put values in order.
    pub(super) fn is_ordering(&self) -> bool {
        matches!(
            self,
            Self::Reduce(
                Statistic::Quantile | Statistic::TrimmedMean | Statistic::Ks | Statistic::Kendall
            ) | Self::Transform(
                Transform::Sort
                    | Transform::Rank
                    | Transform::FirstRanks(_)
                    | Transform::Eigenvalues
            )
        )
    }
}

/// The random values from which every law is built. Their parameters are valid or NaN.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Variate {
    Uniform,
    Normal,
    /// Of a shape.
    Gamma,
    /// What a program makes of [`Self::Gamma`] when the shape is a number.
    FixedGamma(Shared<FixedGamma>),
    /// Of a mean.
    Poisson,
    /// Of a size and a probability.
    Binomial,
    Table(Shared<Alias>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Not,
    Abs,
    Sqrt,
    Exp,
    Ln,
    Ln1p,
    Sin,
    Cos,
    Floor,
    Ceiling,
    /// To the nearest whole number, and to the even one on a tie.
    Round,
    Sign,
    IsNan,
    /// Φ and Φ⁻¹.
    NormalCdf,
    NormalQuantile,
    /// ln Γ to a small absolute error, which is all that a log density needs.
    RoughLnGamma,
    /// The value itself if it is in the domain, and otherwise NaN.
    Within(Domain),
    /// A function that only has to be computed, by its position in the machine's `LIBRARY`.
    Library(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Modulo,
    Less,
    /// As `Less`, but false where an argument is NaN.
    SurelyLess,
    LessOrEqual,
    Equal,
    And,
    Or,
    Min,
    Max,
    Atan2,
    Choose,
    LnBeta,
    /// x·y, but 0 wherever x is 0, so that 0·ln 0 vanishes from a log density.
    Weigh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LawFunction {
    LogDensity,
    Cdf(Tail),
    Quantile(Tail),
}

impl LawFunction {
    pub fn of(self, family: &Family, x: f64, parameters: &[f64]) -> f64 {
        match self {
            Self::LogDensity => family.log_density(x, parameters),
            Self::Cdf(tail) => family.cdf(x, parameters, tail),
            Self::Quantile(tail) => family.quantile(x, parameters, tail),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Statistic {
    Sum,
    /// Σ ln x, with one logarithm for many values.
    SumOfLogs,
    Product,
    Mean,
    Min,
    Max,
    /// Σ(x − x̄)(y − ȳ), of x, y, x̄ and ȳ.
    Comoment,
    /// Σ(x − x̄)³, of x and x̄.
    Cubes,
    /// Σ(x − x̄)⁴, of x and x̄.
    FourthPowers,
    /// Of x and a constant probability.
    Quantile,
    /// Of x and a constant share to trim.
    TrimmedMean,
    /// Of two samples.
    Ks,
    Kendall,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Transform {
    /// NaN anywhere makes every value NaN, as for `Rank`.
    Sort,
    Rank,
    /// What a program makes of `Rank` when only so many of the first ranks are used.
    FirstRanks(usize),
    Cumsum,
    /// Of a symmetric matrix, largest first.
    Eigenvalues,
    /// All the arguments, end to end.
    Join,
    /// The values at fixed positions, from 0.
    Take(Shared<[usize]>),
    /// The values of x at the positions that a second argument gives, from 1.
    Gather,
    /// The values of x where a second argument is true, moved to the front.
    Subset,
    /// Of weights and probabilities: the first position, from 1, whose cumulative share reaches each.
    Category,
}

/// A large value in an operation, compared by identity.
#[derive(Debug)]
pub struct Shared<T: ?Sized>(pub Arc<T>);

impl<T: ?Sized> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: ?Sized> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> Eq for Shared<T> {}

impl<T: ?Sized> Hash for Shared<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).cast::<()>().hash(state);
    }
}

impl<T: ?Sized> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
