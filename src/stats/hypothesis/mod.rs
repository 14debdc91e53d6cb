//! Hypothesis tests, applied to many simulated samples at once.
//!
//! A new test is one [`Test`] and its line in [`TESTS`]. p-values follow R 4.2's defaults. They are
//! by hand because no library has them all, and none is fast enough: a trial here only compares its
//! statistic with critical values that were found once.

mod means;
mod normality;
mod ranks;
mod samples;
mod smirnov;
mod spreads;

pub use samples::{Batch, Samples};

use crate::math::roots::first_where;
use crate::math::special::Tails;
use crate::vectorized;

pub static TESTS: [Test; 12] = [
    means::T,
    ranks::WILCOXON,
    ranks::SIGN,
    spreads::VARIANCE,
    means::POOLED,
    means::WELCH,
    ranks::MANN_WHITNEY,
    smirnov::KS,
    spreads::F,
    spreads::COUNT_FIVE,
    normality::SHAPIRO,
    normality::SKEWNESS,
];

/// The names of [`TESTS`].
pub static NAMES: [&str; TESTS.len()] = {
    let (mut names, mut index) = ([""; TESTS.len()], 0);
    while index < names.len() {
        names[index] = TESTS[index].name;
        index += 1;
    }
    names
};

pub struct Test {
    pub name: &'static str,
    /// The usual letter of its statistic.
    pub symbol: &'static str,
    pub is_two_sample: bool,
    pub subject: Subject,
    /// The least and greatest size of a sample.
    pub sizes: (usize, usize),
    /// Its statistic's formula, with the numbers of the first trial put in.
    pub working: fn(&Design, &Samples) -> String,
    procedure: fn(&Design) -> Procedure,
}

/// What a null hypothesis is about: that it has a given value, or is the same in two populations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Mean,
    Median,
    /// The centre of a symmetric law.
    Centre,
    Variance,
    /// The location of a law whose shape is the same in both populations.
    Shift,
    /// The whole law.
    Law,
    Normality,
}

/// `Greater` always means that x, or its spread or skewness, is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alternative {
    TwoSided,
    Less,
    Greater,
}

/// What is fixed before the samples are seen. Sizes are within the test's `sizes`.
#[derive(Clone, Copy, Debug)]
pub struct Design {
    pub n: usize,
    /// The size of y, for two samples.
    pub n2: usize,
    /// The null value, for one sample.
    pub null: f64,
    pub alternative: Alternative,
    pub alpha: f64,
}

/// A test's statistic, and how that is judged.
struct Procedure {
    measure: Box<Measure>,
    /// P(T ≤ t) and P(T ≥ t) under the null hypothesis. Without them there is no p-value.
    tails: Option<Box<dyn Fn(f64) -> Tails + Send + Sync>>,
    /// Which tails of the statistic reject.
    side: Alternative,
    /// Whether the statistic is a whole number, ties aside.
    is_whole: bool,
}

/// Measures each trial. The flag asks for every exception, and not just those that could change a
/// decision.
type Measure = dyn Fn(&Samples, bool) -> Measures + Send + Sync;

struct Measures {
    /// One for each trial, NaN where the test is undefined.
    statistics: Vec<f64>,
    /// The trials to which the usual null law does not apply, as with ties, and their own tails.
    exceptions: Vec<(usize, Tails)>,
}

impl Procedure {
    fn new(
        side: Alternative,
        measure: impl Fn(&Samples, bool) -> Measures + Send + Sync + 'static,
        tails: impl Fn(f64) -> Tails + Send + Sync + 'static,
    ) -> Self {
        Self { measure: Box::new(measure), tails: Some(Box::new(tails)), side, is_whole: false }
    }

    fn whole(self) -> Self {
        Self { is_whole: true, ..self }
    }
}

impl From<Vec<f64>> for Measures {
    fn from(statistics: Vec<f64>) -> Self {
        Self { statistics, exceptions: Vec::new() }
    }
}

impl Alternative {
    /// The part of α that each rejecting tail gets.
    pub fn share(self, alpha: f64) -> f64 {
        if self == Self::TwoSided { alpha / 2.0 } else { alpha }
    }

    fn p_value(self, tails: Tails) -> f64 {
        match self {
            Self::TwoSided => (2.0 * tails.smaller()).clamp(0.0, 1.0),
            Self::Less => tails.lower,
            Self::Greater => tails.upper,
        }
    }
}

/// A test made ready for one design.
pub struct Rule {
    procedure: Procedure,
    alpha: f64,
    /// It rejects at or below the first, and at or above the second. An unused one is NaN.
    pub critical: (f64, f64),
}

/// One trial in full.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub statistic: f64,
    /// NaN for a test that has none.
    pub p_value: f64,
}

impl Test {
    pub fn named(name: &str) -> Option<&'static Self> {
        TESTS.iter().find(|test| test.name == name)
    }

    pub fn rule(&self, design: &Design) -> Rule {
        let procedure = (self.procedure)(design);
        // An exact p-value can equal α, and rounding must not decide whether it rejects.
        let alpha = design.alpha * (1.0 + 1e-12);
        let Some(tails) = &procedure.tails else {
            return Rule { procedure, alpha, critical: (f64::NAN, spreads::TOO_MANY) };
        };
        let share = procedure.side.share(alpha);
        let edge = |unused, is_beyond: &dyn Fn(f64) -> bool| {
            if procedure.side == unused {
                return f64::NAN;
            }
            let edge = first_where(f64::MIN, f64::INFINITY, is_beyond);
            if procedure.is_whole { edge.ceil() } else { edge }
        };
        let lower = -edge(Alternative::Greater, &|t| tails(-t).lower <= share);
        let upper = edge(Alternative::Less, &|t| tails(t).upper <= share);
        Rule { procedure, alpha, critical: (lower, upper) }
    }
}

impl Rule {
    pub fn has_p_value(&self) -> bool {
        self.procedure.tails.is_some()
    }

    #[inline(always)]
    pub fn is_critical(&self, statistic: f64) -> bool {
        (statistic <= self.critical.0) | (statistic >= self.critical.1)
    }

    /// For each trial, 1 if it rejects, 0 if not, and NaN if the test is undefined.
    pub fn decide(&self, samples: &Samples, decisions: &mut [f64]) {
        let Measures { statistics, exceptions } = (self.procedure.measure)(samples, false);
        vectorized!(for (decision, &t) in decisions.iter_mut().zip(&statistics) {
            *decision = if t.is_nan() { t } else { f64::from(self.is_critical(t)) };
        });
        for (trial, tails) in exceptions {
            decisions[trial] = f64::from(self.procedure.side.p_value(tails) <= self.alpha);
        }
    }

    /// Slower than deciding, since each trial needs a CDF.
    pub fn outcomes(&self, samples: &Samples) -> Vec<Outcome> {
        let Procedure { measure, tails, side, .. } = &self.procedure;
        let Measures { statistics, exceptions } = measure(samples, true);
        let mut exceptions = exceptions.into_iter().peekable();
        let outcome = |(trial, statistic): (usize, f64)| {
            let own = exceptions.next_if(|(index, _)| *index == trial).map(|(_, tails)| tails);
            let usual = || tails.as_ref().filter(|_| !statistic.is_nan()).map(|law| law(statistic));
            let p_value = own.or_else(usual).map_or(f64::NAN, |tails| side.p_value(tails));
            Outcome { statistic, p_value }
        };
        statistics.into_iter().enumerate().map(outcome).collect()
    }
}

/// A number in a test's working, to four digits, and in brackets if negative.
fn shown(number: f64) -> String {
    let rounded: f64 = format!("{number:.3e}").parse().unwrap_or(number);
    let is_plain = rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs());
    let text = if is_plain { rounded.to_string() } else { format!("{rounded:e}") };
    if rounded < 0.0 { format!("({text})") } else { text }
}
