//! Tests of normality. Both are undefined for a constant sample.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_3, PI};

use libm::{asin, exp, log};

use super::{Alternative, Design, Procedure, Samples, Subject, Test};
use crate::math::special::{Tails, normal_cdf, normal_quantile};
use crate::vectorized;

/// Royston's (1995) approximation, AS R94. A small W rejects, whatever the alternative.
pub const SHAPIRO: Test = Test {
    name: "shapiro",
    symbol: "W",
    is_two_sample: false,
    subject: Subject::Normality,
    sizes: (3, 5000),
    working: |_, _| "the squared correlation of the normal QQ plot".to_owned(),
    procedure: |&Design { n, .. }| {
        let weights = shapiro_weights(n);
        let measure = move |samples: &Samples, _| {
            let (sorted, trials) = (samples.sorted(samples.x.values().collect()), samples.x.trials);
            let (rows, mut sums) = (sorted.chunks_exact(trials), vec![0.0; trials]);
            vectorized!(for ((low, high), weight) in rows.clone().zip(rows.rev()).zip(&weights) {
                for ((sum, low), high) in sums.iter_mut().zip(low).zip(high) {
                    *sum += weight * (high - low);
                }
            });
            let squares = samples.x.moments().1.iter().map(|variance| variance * (n - 1) as f64);
            sums.iter()
                .zip(squares)
                .map(|(sum, squares)| sum * sum / squares)
                .collect::<Vec<_>>()
                .into()
        };
        Procedure::new(Alternative::Less, measure, move |w| {
            Tails::from_lower(shapiro_p_value(w.clamp(0.0, 1.0), n as f64))
        })
    },
};

/// Compares m₃/m₂^1.5 with a normal law that has its exact variance, 6(n − 2)/((n + 1)(n + 3)).
pub const SKEWNESS: Test = Test {
    name: "skewness",
    symbol: "√b₁",
    sizes: (3, usize::MAX),
    working: |_, _| "m₃/m₂^1.5".to_owned(),
    procedure: |design| {
        let n = design.n as f64;
        let measure = move |Samples { x, .. }: &Samples, _| {
            let powers =
                |x: f64, mean: f64| [(x - mean) * (x - mean), (x - mean) * (x - mean) * (x - mean)];
            let means = x.moments().0;
            let [squares, cubes] = vectorized!(x.sums(means, powers));
            let skewness = |(square, cube): (&f64, f64)| cube / square * (n / square).sqrt();
            squares.iter().zip(cubes).map(skewness).collect::<Vec<_>>().into()
        };
        let sd = (6.0 * (n - 2.0) / ((n + 1.0) * (n + 3.0))).sqrt();
        let tails = move |b: f64| Tails::symmetric(b, normal_cdf(-b.abs() / sd));
        Procedure::new(design.alternative, measure, tails)
    },
    ..SHAPIRO
};

/// Lowest power first.
fn polynomial(coefficients: &[f64], x: f64) -> f64 {
    coefficients.iter().rfold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// The weights of the upper half of the order statistics, from the largest inwards.
fn shapiro_weights(n: usize) -> Vec<f64> {
    const CORRECTIONS: [[f64; 6]; 2] = [
        [0.0, 0.221_157, -0.147_981, -2.071_19, 4.434_685, -2.706_056],
        [0.0, 0.042_981, -0.293_762, -1.752_461, 5.682_633, -3.582_633],
    ];
    if n == 3 {
        return vec![FRAC_1_SQRT_2];
    }
    let score = |i| -normal_quantile((i as f64 - 0.375) / (n as f64 + 0.25));
    let mut weights: Vec<f64> = (1..=n / 2).map(score).collect();
    let squares = |weights: &[f64]| 2.0 * weights.iter().map(|w| w * w).sum::<f64>();
    let length = squares(&weights).sqrt();
    let (outer, inner) = weights.split_at_mut(if n > 5 { 2 } else { 1 });
    for (weight, correction) in outer.iter_mut().zip(&CORRECTIONS) {
        *weight = *weight / length + polynomial(correction, 1.0 / (n as f64).sqrt());
    }
    let scale = ((1.0 - squares(outer)) / squares(inner)).sqrt();
    inner.iter_mut().for_each(|weight| *weight *= scale);
    weights
}

fn shapiro_p_value(w: f64, n: f64) -> f64 {
    if n == 3.0 {
        return (6.0 / PI * (asin(w.sqrt()) - FRAC_PI_3)).clamp(0.0, 1.0);
    }
    let (y, mean, ln_sd) = if n <= 11.0 {
        (
            -log((0.459 * n - 2.273 - log(1.0 - w)).max(0.0)),
            polynomial(&[0.544, -0.399_78, 0.025_054, -6.714e-4], n),
            polynomial(&[1.3822, -0.778_57, 0.062_767, -0.002_032_2], n),
        )
    } else {
        (
            log(1.0 - w),
            polynomial(&[-1.5861, -0.310_82, -0.083_751, 0.003_891_5], log(n)),
            polynomial(&[-0.4803, -0.082_676, 0.003_030_2], log(n)),
        )
    };
    normal_cdf((mean - y) / exp(ln_sd))
}
