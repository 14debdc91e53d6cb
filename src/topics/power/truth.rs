//! What is known without simulating: whether a test's null hypothesis holds, and its exact rate.

use crate::math::special::{noncentral_t_cdf, normal_cdf, t_quantile};
use crate::random::law::Law;
use crate::stats::hypothesis::{Alternative, Design, Subject, Test};

/// Two laws are compared at their quantiles for these probabilities.
const PROBES: [f64; 6] = [0.001, 0.0625, 0.27, 0.58, 0.83, 0.99];

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// Whether the null hypothesis holds, if that is known.
    pub holds: Option<bool>,
    /// The exact rejection rate, or NaN.
    pub exact: f64,
}

impl Verdict {
    pub const UNKNOWN: Self = Self { holds: None, exact: f64::NAN };

    /// What its rejection rate may be called.
    pub fn name(self) -> &'static str {
        match self.holds {
            Some(true) => "Type I error",
            Some(false) => "power",
            None => "rejection rate",
        }
    }
}

pub struct Populations<'a> {
    pub x: &'a Law,
    pub y: &'a Law,
    /// Added to x.
    pub shift: f64,
}

impl Populations<'_> {
    pub fn verdict(&self, test: &Test, design: &Design) -> Verdict {
        let is_two_sided = design.alternative == Alternative::TwoSided;
        let holds = match (test.subject, self.excess(test, design.null)) {
            (Subject::Normality, _) => Some(is_normal(self.x)),
            (Subject::Law, excess) if excess.is_nan() && is_two_sided => Some(false),
            (_, excess) if excess.is_nan() => None,
            (_, excess) => Some(match design.alternative {
                Alternative::TwoSided => excess == 0.0,
                Alternative::Less => excess >= 0.0,
                Alternative::Greater => excess <= 0.0,
            }),
        };
        Verdict { holds, exact: self.exact(test, design).unwrap_or(f64::NAN) }
    }

    /// Positive if x is greater than the null hypothesis says, 0 if equal, and NaN if unknown.
    fn excess(&self, test: &Test, null: f64) -> f64 {
        let Self { x, y, shift } = *self;
        let against = |of: fn(&Law) -> f64| if test.is_two_sample { of(y) } else { null };
        let spread = x.quantile(0.75) - x.quantile(0.25);
        let beyond =
            |a: f64, b: f64| if (a - b).abs() < 1e-9 * spread { 0.0 } else { difference(a, b) };
        match test.subject {
            Subject::Mean => beyond(x.mean() + shift, against(Law::mean)),
            Subject::Variance => difference(x.variance(), against(Law::variance)),
            Subject::Median => {
                let at_most = x.cdf(null - shift);
                let equal = if x.is_discrete() { x.density(null - shift) } else { 0.0 };
                difference(1.0 - at_most, at_most - equal)
            }
            Subject::Centre if is_symmetric(x) => beyond(x.median() + shift, null),
            Subject::Law | Subject::Shift => {
                let gap = x.median() - y.median();
                let is_shifted = |at: f64| x.cdf(at + gap);
                if follows(y, is_shifted) {
                    beyond(x.median() + shift, y.median())
                } else {
                    f64::NAN
                }
            }
            _ => f64::NAN,
        }
    }

    /// From the noncentral t, counting both tails of a two-sided test.
    fn exact(&self, test: &Test, design: &Design) -> Option<f64> {
        let (x, y, n, n2) = (self.x, self.y, design.n as f64, design.n2 as f64);
        let (against, df, scale) = match test.name {
            "t" => (design.null, n - 1.0, 1.0 / n),
            "pooled" if is_normal(y) && difference(x.variance(), y.variance()) == 0.0 => {
                (y.mean(), n + n2 - 2.0, 1.0 / n + 1.0 / n2)
            }
            _ => return None,
        };
        let delta = (x.mean() - against + self.shift) / (x.variance() * scale).sqrt();
        let critical = t_quantile(design.alternative.share(design.alpha), df);
        let tail = |delta| noncentral_t_cdf(critical, df, delta);
        is_normal(x).then(|| match design.alternative {
            Alternative::TwoSided => (tail(delta) + tail(-delta)).min(1.0),
            Alternative::Less => tail(delta),
            Alternative::Greater => tail(-delta),
        })
    }
}

/// a − b, or 0 if they differ only by rounding, or NaN if either is infinite.
fn difference(a: f64, b: f64) -> f64 {
    match a - b {
        gap if !gap.is_finite() => f64::NAN,
        gap if gap.abs() <= 1e-13 * a.abs().max(b.abs()) => 0.0,
        gap => gap,
    }
}

fn follows(law: &Law, cdf: impl Fn(f64) -> f64) -> bool {
    PROBES.iter().map(|&p| law.quantile(p)).all(|x| (law.cdf(x) - cdf(x)).abs() < 1e-7)
}

fn is_normal(law: &Law) -> bool {
    follows(law, |x| normal_cdf((x - law.mean()) / law.variance().sqrt()))
}

fn is_symmetric(law: &Law) -> bool {
    let (centre, step) = (law.median(), f64::from(law.is_discrete()));
    follows(law, |x| 1.0 - law.cdf(2.0 * centre - x - step))
}
