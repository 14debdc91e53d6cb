//! The t tests of means. Each is undefined when its standard error is 0.

use super::{Design, Measures, Procedure, Samples, Subject, Test, shown};
use crate::math::special::{Tails, t_cdf, t_quantile};
use crate::vectorized;

pub const T: Test = Test {
    name: "t",
    symbol: "t",
    is_two_sample: false,
    subject: Subject::Mean,
    sizes: (2, usize::MAX),
    working: |design, samples| {
        let (means, variances) = samples.x.moments();
        let [mean, null, sd] = [means[0], design.null, variances[0].sqrt()].map(shown);
        format!("(x̄ − μ₀)/(s/√n) = ({mean} − {null})/({sd}/√{})", design.n)
    },
    procedure: |&Design { n, null, alternative, .. }| {
        let share = 1.0 / n as f64;
        let measure = move |samples: &Samples, _| {
            let (means, variances) = samples.x.moments();
            let pairs = means.iter().zip(variances);
            vectorized!(pairs.map(|(m, v)| ratio(m - null, v * share)).collect::<Vec<_>>()).into()
        };
        Procedure::new(alternative, measure, move |t| tails(t, n as f64 - 1.0))
    },
};

pub const POOLED: Test = Test {
    name: "pooled",
    symbol: "t",
    is_two_sample: true,
    subject: Subject::Mean,
    sizes: (2, usize::MAX),
    working: |design, samples| working(samples, pooled_weights(design)),
    procedure: |design| {
        let (weights, df) = (pooled_weights(design), (design.n + design.n2 - 2) as f64);
        let measure = move |samples: &Samples, _| differences(samples, weights).into();
        Procedure::new(design.alternative, measure, move |t| tails(t, df))
    },
};

pub const WELCH: Test = Test {
    name: "welch",
    working: |design, samples| working(samples, [design.n, design.n2].map(|n| 1.0 / n as f64)),
    procedure: welch,
    ..POOLED
};

/// Satterthwaite's degrees of freedom lie between min(n₁, n₂) − 1 and n₁ + n₂ − 2. Only a statistic
/// between the critical values of those two needs its own.
fn welch(design: &Design) -> Procedure {
    let (n, n2) = (design.n as f64, design.n2 as f64);
    let critical = |df| t_quantile(design.alternative.share(design.alpha), df).abs();
    let doubtful = critical(n + n2 - 2.0) * 0.999..=critical(n.min(n2) - 1.0) * 1.001;
    let measure = move |samples: &Samples, every: bool| {
        let statistics = differences(samples, [1.0 / n, 1.0 / n2]);
        let own_tails = |(trial, &t): (usize, &f64)| {
            let (a, b) = (samples.x.moments().1[trial] / n, samples.y.moments().1[trial] / n2);
            let (a, b) = (a / (a + b), b / (a + b));
            (trial, tails(t, 1.0 / (a * a / (n - 1.0) + b * b / (n2 - 1.0))))
        };
        let is_wanted = |t: f64| if every { !t.is_nan() } else { doubtful.contains(&t.abs()) };
        let wanted = statistics.iter().enumerate().filter(|(_, t)| is_wanted(**t));
        Measures { exceptions: wanted.map(own_tails).collect(), statistics }
    };
    Procedure::new(design.alternative, measure, move |t| tails(t, n + n2 - 2.0))
}

/// The weights of the two variances in the squared standard error of the difference.
fn pooled_weights(design: &Design) -> [f64; 2] {
    let (n, n2) = (design.n as f64, design.n2 as f64);
    [n, n2].map(|size| (size - 1.0) / (n + n2 - 2.0) * (1.0 / n + 1.0 / n2))
}

fn differences(samples: &Samples, [a, b]: [f64; 2]) -> Vec<f64> {
    let (x, y) = (samples.x.moments(), samples.y.moments());
    let pairs = x.0.iter().zip(x.1).zip(y.0.iter().zip(y.1));
    vectorized!(pairs.map(|(x, y)| ratio(x.0 - y.0, a * x.1 + b * y.1)).collect())
}

fn working(samples: &Samples, [a, b]: [f64; 2]) -> String {
    let (x, y) = (samples.x.moments(), samples.y.moments());
    let [x, y, se] = [x.0[0], y.0[0], (a * x.1[0] + b * y.1[0]).sqrt()].map(shown);
    format!("(x̄ − ȳ)/se = ({x} − {y})/{se}")
}

#[inline(always)]
fn ratio(difference: f64, variance: f64) -> f64 {
    let t = difference / variance.sqrt();
    if (variance > 0.0) & (variance < f64::INFINITY) { t } else { f64::NAN }
}

fn tails(t: f64, df: f64) -> Tails {
    Tails::symmetric(t, t_cdf(-t.abs(), df))
}
