//! The sign test and the rank tests.
//!
//! As in R, a rank test is exact for samples under 50 with no ties or zeros. Otherwise it uses the
//! normal approximation, with corrections for continuity and for ties.

use super::samples::{marked, unmarked};
use super::{Design, Measures, Procedure, Samples, Subject, Test, shown};
use crate::math::special::{Tails, incomplete_beta, normal_cdf};
use crate::vectorized;

const EXACT_BELOW: usize = 50;

/// Values equal to the null value are left out.
pub const SIGN: Test = Test {
    name: "sign",
    symbol: "S",
    is_two_sample: false,
    subject: Subject::Median,
    sizes: (1, usize::MAX),
    working: |design, _| format!("the number of values above {}", shown(design.null)),
    procedure: |&Design { n, null, alternative, .. }| {
        // Dropped values make many sizes common, so small ones get a table each.
        let tables: Vec<_> =
            (0..=n.min(EXACT_BELOW)).map(|size| Exact::new((0..size).map(|_| (2, 1)))).collect();
        let n = n as f64;
        let measure = move |Samples { x, .. }: &Samples, _| {
            let signs = |x: f64, null: f64| [f64::from(x > null), f64::from(x != null)];
            let [above, sizes] = vectorized!(x.sums(&vec![null; x.trials], signs));
            let mut measures = Measures::from(above);
            for (trial, &size) in sizes.iter().enumerate().filter(|(_, size)| **size < n) {
                let above = measures.statistics[trial];
                let table = tables.get(size as usize);
                let tails = (size > 0.0)
                    .then(|| table.map_or_else(|| coin_tails(above, size), |law| law.tails(above)));
                measures.except(trial, above, tails);
            }
            measures
        };
        Procedure::new(alternative, measure, move |above| coin_tails(above, n)).whole()
    },
};

pub const WILCOXON: Test = Test {
    name: "wilcoxon",
    symbol: "V",
    subject: Subject::Centre,
    working: |design, _| {
        format!("the sum of the ranks of |x − {0}| where x > {0}", shown(design.null))
    },
    procedure: |&Design { n, null, alternative, .. }| {
        let normal = |v: f64, n: f64, ties: f64| {
            normal_tails(
                v - n * (n + 1.0) / 4.0,
                n * (n + 1.0) * (2.0 * n + 1.0) / 24.0 - ties / 48.0,
            )
        };
        let measure = move |samples: &Samples, _| {
            let sizes = samples.x.values().map(|x| marked((x - null).abs(), x > null));
            let sorted = samples.sorted(vectorized!(sizes.collect()));
            rank_sums(&sorted, samples.x.trials, 0.0, 0.0, normal)
        };
        let exact = (n < EXACT_BELOW).then(|| Exact::new((1..=n).map(|k| (2 * k, k))));
        let tails =
            move |v| exact.as_ref().map_or_else(|| normal(v, n as f64, 0.0), |law| law.tails(v));
        Procedure::new(alternative, measure, tails).whole()
    },
    ..SIGN
};

pub const MANN_WHITNEY: Test = Test {
    name: "mann-whitney",
    symbol: "W",
    is_two_sample: true,
    subject: Subject::Shift,
    sizes: (1, usize::MAX),
    working: |design, _| format!("how many of the {} pairs have x > y", design.n * design.n2),
    procedure: |&Design { n, n2, alternative, .. }| {
        let (pairs, least) = (n as f64 * n2 as f64, n as f64 * (n as f64 + 1.0) / 2.0);
        let normal = move |w: f64, all: f64, ties: f64| {
            let variance = pairs / 12.0 * (all + 1.0 - ties / (all * (all - 1.0)));
            normal_tails(w - pairs / 2.0, variance)
        };
        let measure = move |samples: &Samples, _| {
            rank_sums(samples.pooled(), samples.x.trials, f64::NAN, least, normal)
        };
        let exact = (n.max(n2) < EXACT_BELOW).then(|| Exact::new((1..=n).map(|k| (n2 + k, k))));
        let all = (n + n2) as f64;
        let tails = move |w| exact.as_ref().map_or_else(|| normal(w, all, 0.0), |law| law.tails(w));
        Procedure::new(alternative, measure, tails).whole()
    },
};

impl Measures {
    /// Gives a trial its own statistic and tails, or makes it undefined if it has no tails.
    fn except(&mut self, trial: usize, statistic: f64, tails: Option<Tails>) {
        let tails = tails.filter(|tails| !tails.lower.is_nan());
        self.statistics[trial] = if tails.is_some() { statistic } else { f64::NAN };
        self.exceptions.extend(tails.map(|tails| (trial, tails)));
    }
}

/// Each trial's sum of the ranks of its marked values, less `least`. Values equal to `dropped` get
/// no rank. A trial with those or with ties has the tails `tied(statistic, size, Σ(t³ − t))`.
fn rank_sums(
    sorted: &[f64],
    trials: usize,
    dropped: f64,
    least: f64,
    tied: impl Fn(f64, f64, f64) -> Tails,
) -> Measures {
    let (mut sums, mut ties) = (vec![-least; trials], vec![0.0; trials]);
    let mut previous = vec![dropped; trials];
    vectorized!(for (rank, row) in (1..).map(f64::from).zip(sorted.chunks_exact(trials)) {
        for (((sum, ties), previous), &value) in
            sums.iter_mut().zip(&mut ties).zip(&mut previous).zip(row)
        {
            let (value, flag) = unmarked(value);
            *sum += rank * flag;
            *ties += f64::from(value == *previous);
            *previous = value;
        }
    });
    let (mut measures, mut column) = (Measures::from(sums), Vec::new());
    for trial in (0..trials).filter(|&trial| ties[trial] > 0.0) {
        column.clear();
        let values = sorted[trial..].iter().step_by(trials).map(|&value| unmarked(value));
        column.extend(values.filter(|(value, _)| *value != dropped));
        let (mut sum, mut size, mut ties) = (-least, 0.0, 0.0);
        for run in column.chunk_by(|a, b| a.0 == b.0) {
            let (t, flags) = (run.len() as f64, run.iter().map(|(_, flag)| flag).sum::<f64>());
            sum += flags * (size + (t + 1.0) / 2.0);
            ties += t * (t * t - 1.0);
            size += t;
        }
        measures.except(trial, sum, Some(tied(sum, size, ties)));
    }
    measures
}

/// With a continuity correction. NaN if nothing varies.
fn normal_tails(deviation: f64, variance: f64) -> Tails {
    let sd = if variance > 1e-6 { variance.sqrt() } else { f64::NAN };
    Tails { lower: normal_cdf((deviation + 0.5) / sd), upper: normal_cdf((0.5 - deviation) / sd) }
}

/// The tails of the number of heads in n fair tosses.
fn coin_tails(heads: f64, n: f64) -> Tails {
    let at_most = |k: f64| match k.floor() {
        ..0.0 => 0.0,
        k if k >= n => 1.0,
        k => incomplete_beta(n - k, k + 1.0, 0.5, 0.5).lower,
    };
    Tails { lower: at_most(heads), upper: at_most((n - heads.ceil()).floor()) }
}

/// The CDF of a symmetric law on 0, 1, 2….
struct Exact(Vec<f64>);

impl Exact {
    /// From its generating function, a product of (1 − qᵃ)/(1 − qᵇ) over pairs (a, b).
    fn new(factors: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut ways = vec![1_i128];
        for (a, b) in factors {
            ways.resize(ways.len() + a - b, 0);
            (a..ways.len()).rev().for_each(|k| ways[k] -= ways[k - a]);
            (b..ways.len()).for_each(|k| ways[k] += ways[k - b]);
        }
        (1..ways.len()).for_each(|k| ways[k] += ways[k - 1]);
        Self(ways.iter().map(|&count| count as f64 / ways[ways.len() - 1] as f64).collect())
    }

    fn tails(&self, statistic: f64) -> Tails {
        let most = self.0.len() - 1;
        let at_most = |k: f64| if k < 0.0 { 0.0 } else { self.0[most.min(k as usize)] };
        Tails { lower: at_most(statistic), upper: at_most(most as f64 - statistic.ceil()) }
    }
}
