//! Tests of variances.

use super::{Alternative, Batch, Design, Procedure, Samples, Subject, Test, shown};
use crate::math::special::{incomplete_beta_of_odds, incomplete_gamma};
use crate::vectorized;

/// Count Five rejects at this many extreme values, whatever α is.
pub const TOO_MANY: f64 = 6.0;

pub const VARIANCE: Test = Test {
    name: "variance",
    symbol: "χ²",
    is_two_sample: false,
    subject: Subject::Variance,
    sizes: (2, usize::MAX),
    working: |design, samples| {
        let [variance, null] = [samples.x.moments().1[0], design.null].map(shown);
        format!("(n − 1)s²/σ₀² = {} × {variance}/{null}", design.n - 1)
    },
    procedure: |&Design { n, null, alternative, .. }| {
        let df = n as f64 - 1.0;
        let measure = move |samples: &Samples, _| {
            samples.x.moments().1.iter().map(|v| v * (df / null)).collect::<Vec<_>>().into()
        };
        Procedure::new(alternative, measure, move |q| incomplete_gamma(df / 2.0, q.max(0.0) / 2.0))
    },
};

pub const F: Test = Test {
    name: "f",
    symbol: "F",
    is_two_sample: true,
    subject: Subject::Variance,
    sizes: (2, usize::MAX),
    working: |_, Samples { x, y, .. }| {
        format!("var(x)/var(y) = {}/{}", shown(x.moments().1[0]), shown(y.moments().1[0]))
    },
    procedure: |design| {
        let [a, b] = [design.n, design.n2].map(|n| (n as f64 - 1.0) / 2.0);
        let measure = |Samples { x, y, .. }: &Samples, _| {
            x.moments().1.iter().zip(y.moments().1).map(|(x, y)| x / y).collect::<Vec<_>>().into()
        };
        let tails = move |f: f64| incomplete_beta_of_odds(a, b, a / b * f.max(0.0));
        Procedure::new(design.alternative, measure, tails)
    },
};

/// McGrath and Yeh's (2005) test, in the form that Rizzo's "Statistical Computing with R" teaches:
/// centre both samples, and reject if more than five values of one lie outside the other's range.
pub const COUNT_FIVE: Test = Test {
    name: "count-five",
    symbol: "C",
    working: |_, Samples { x, y, .. }| {
        format!("values outside the other's range (x {}, y {})", outside(x, y)[0], outside(y, x)[0])
    },
    procedure: |&Design { alternative, .. }| {
        let measure = move |Samples { x, y, .. }: &Samples, _| match alternative {
            Alternative::Greater => outside(x, y).into(),
            Alternative::Less => outside(y, x).into(),
            Alternative::TwoSided => {
                let counts = outside(x, y).into_iter().zip(outside(y, x));
                counts.map(|(x, y)| x.max(y)).collect::<Vec<_>>().into()
            }
        };
        Procedure {
            measure: Box::new(measure),
            tails: None,
            side: Alternative::Greater,
            is_whole: true,
        }
    },
    ..F
};

/// How many values of `sample` lie outside the range of `other`, once both are centred.
fn outside(sample: &Batch, other: &Batch) -> Vec<f64> {
    let means = sample.moments().0.iter().zip(other.moments().0);
    // The margin keeps rounding from turning a tie into an extreme value.
    let moved = |ends: Vec<f64>, side: f64| -> Vec<f64> {
        let ends = ends.iter().zip(means.clone());
        ends.map(|(end, (to, from))| end - from + to + side * 1e-15 * (end.abs() + to.abs()))
            .collect()
    };
    vectorized!({
        let least = moved(other.extremes(|a, b| if a < b { a } else { b }), -1.0);
        let greatest = moved(other.extremes(|a, b| if a > b { a } else { b }), 1.0);
        let [below] = sample.sums(&least, |x, least| [f64::from(x < least)]);
        let [above] = sample.sums(&greatest, |x, greatest| [f64::from(x > greatest)]);
        below.iter().zip(above).map(|(below, above)| below + above).collect()
    })
}
