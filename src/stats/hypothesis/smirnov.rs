//! The two-sample Kolmogorov-Smirnov test.
//!
//! As in R, it is exact when n₁n₂ < 10,000, conditionally on the ties if there are any.

use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

use libm::exp;

use super::samples::unmarked;
use super::{Alternative, Design, Measures, Procedure, Samples, Subject, Test};
use crate::math::special::Tails;
use crate::vectorized;

pub const KS: Test = Test {
    name: "ks",
    symbol: "D",
    is_two_sample: true,
    subject: Subject::Law,
    sizes: (1, usize::MAX),
    working: |_, _| "the widest gap between the two empirical CDFs".to_owned(),
    procedure: |design| {
        let pairs = design.n * design.n2;
        let known = vec![OnceLock::new(); if pairs < 10_000 { pairs + 1 } else { 0 }];
        let signs = match design.alternative {
            Alternative::TwoSided => [1.0, -1.0],
            Alternative::Greater => [1.0; 2],
            Alternative::Less => [-1.0; 2],
        };
        let walk = Arc::new(Walk { design: *design, pairs: pairs as f64, signs, known });
        let shared = Arc::clone(&walk);
        let measure = move |samples: &Samples, every| shared.measure(samples, every);
        Procedure::new(Alternative::Greater, measure, move |d| Tails::from_upper(walk.usual(d)))
    },
};

/// Through the sorted values, the walk falls by n₂ at each x and rises by n₁ at each y. Its height
/// is n₁n₂ times the gap between the CDFs, and is looked at only between distinct values.
struct Walk {
    design: Design,
    pairs: f64,
    /// The directions in which the height counts.
    signs: [f64; 2],
    /// The exact p-values without ties, by height, as they are needed. Empty for large samples.
    known: Vec<OnceLock<f64>>,
}

impl Walk {
    #[inline(always)]
    fn distance(&self, height: f64) -> f64 {
        let (rise, fall) = (height * self.signs[0], height * self.signs[1]);
        if rise > fall { rise } else { fall }
    }

    fn measure(&self, samples: &Samples, every: bool) -> Measures {
        let (sorted, trials) = (samples.pooled(), samples.x.trials);
        let (rise, all) = (self.design.n as f64, (self.design.n + self.design.n2) as f64);
        let [mut heights, mut widest, mut ties] = [0; 3].map(|_| vec![0.0; trials]);
        let rows = sorted.chunks_exact(trials);
        vectorized!(for (row, next) in rows.clone().zip(rows.skip(1)) {
            let (row, next) = (&row[..trials], &next[..trials]);
            let (heights, widest, ties) =
                (&mut heights[..trials], &mut widest[..trials], &mut ties[..trials]);
            for trial in 0..trials {
                let (value, is_x) = unmarked(row[trial]);
                let is_tied = f64::from(value == unmarked(next[trial]).0);
                heights[trial] += rise - all * is_x;
                let distance = self.distance(heights[trial]) * (1.0 - is_tied);
                widest[trial] = widest[trial].max(distance);
                ties[trial] += is_tied;
            }
        });
        let statistics: Vec<f64> = widest.iter().map(|widest| widest.abs() / self.pairs).collect();
        // Ties can only lower the p-value, so a trial that rejects without them needs no more.
        let is_doubtful = |trial: usize| self.usual(statistics[trial]) > self.design.alpha;
        let own_tails = |trial: usize| {
            let value = |k: usize| sorted.get(k * trials + trial).map(|&value| unmarked(value).0);
            let is_seen: Vec<bool> =
                (0..=all as usize).map(|k| k == 0 || value(k - 1) != value(k)).collect();
            (trial, Tails::from_upper(self.exact(widest[trial], |k| is_seen[k])))
        };
        let tied = (0..trials).filter(|&trial| !self.known.is_empty() && ties[trial] > 0.0);
        let exceptions = tied.filter(|&trial| every || is_doubtful(trial)).map(own_tails).collect();
        Measures { statistics, exceptions }
    }

    /// P(D ≥ d) without ties.
    fn usual(&self, d: f64) -> f64 {
        let Design { n, n2, alternative, .. } = self.design;
        if self.known.is_empty() {
            let square = self.pairs / (n + n2) as f64 * d.max(0.0).powi(2);
            let is_two_sided = alternative == Alternative::TwoSided;
            return if is_two_sided { kolmogorov(square) } else { exp(-2.0 * square) };
        }
        let height = (d * self.pairs - 1e-7).ceil();
        let known = self.known.get(height as usize);
        known.map_or(0.0, |known| *known.get_or_init(|| self.exact(height, |_| true)))
    }

    /// The share of all orders of the x's and y's whose walk reaches `height` at a step that is seen.
    fn exact(&self, height: f64, is_seen: impl Fn(usize) -> bool) -> f64 {
        let Design { n, n2, .. } = self.design;
        // For each count of y's so far: all the paths there, and those that have reached the height.
        let mut paths = vec![(0.0, 0.0); n2 + 1];
        paths[0].0 = 1.0;
        for i in 0..=n {
            let mut left = (0.0, 0.0);
            for (j, here) in paths.iter_mut().enumerate() {
                let reaches = self.distance((j * n) as f64 - (i * n2) as f64) >= height;
                here.0 += left.0;
                here.1 = if reaches && is_seen(i + j) { here.0 } else { here.1 + left.1 };
                left = *here;
            }
        }
        paths[n2].1 / paths[n2].0
    }
}

/// The limit of P(D > d), given d² n₁n₂/(n₁ + n₂). Each series needs four terms on its own side of 1.
fn kolmogorov(square: f64) -> f64 {
    if square < 1e-3 {
        1.0
    } else if square < 1.0 {
        let terms = [1.0, 9.0, 25.0, 49.0].map(|k| exp(-k * PI * PI / (8.0 * square)));
        1.0 - (2.0 * PI / square).sqrt() * terms.iter().sum::<f64>()
    } else {
        let [a, b, c, d] = [1.0, 4.0, 9.0, 16.0].map(|k| exp(-2.0 * k * square));
        2.0 * (a - b + c - d)
    }
}
