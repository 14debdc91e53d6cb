//! Order statistics of a resample, from how often it holds each row of data sorted once.

use std::ops::Range;

use super::Ranked;
use crate::expr::Statistic;
use crate::stats::moments::{mean_about, origin};
use crate::stats::order::{Position, trimmed_count};

/// How often a resample holds each row of the data.
#[derive(Clone, Copy)]
pub enum Weights<'a> {
    Counts(&'a [u32]),
    /// Once each, except for this row.
    AllBut(Option<usize>),
}

/// One variable over the rows of its subset.
#[derive(Clone, Debug, Default)]
pub struct Sorted {
    /// Rising, each with its row.
    entries: Vec<(f64, u32)>,
    /// The rows in which it is NaN.
    undefined: Vec<u32>,
    /// The position in `entries` of each row of the data, or `u32::MAX`.
    ranks: Vec<u32>,
    /// Running sums about the median, outwards from it so that no outlier spoils those between.
    running: Vec<f64>,
    is_subset: bool,
}

/// A place in a walk up the entries, and the weight that lies before it.
#[derive(Clone, Copy, Default)]
struct Cursor {
    index: usize,
    before: usize,
}

impl Sorted {
    pub fn fill(&mut self, values: &[f64], kept: Option<&[f64]>) {
        let Self { entries, undefined, ranks, running, is_subset } = self;
        *is_subset = kept.is_some();
        entries.clear();
        undefined.clear();
        for (row, &value) in (0..).zip(values) {
            match kept {
                Some(kept) if kept[row as usize] == 0.0 => {}
                _ if value.is_nan() => undefined.push(row),
                _ => entries.push((value, row)),
            }
        }
        entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        ranks.clear();
        ranks.resize(values.len(), u32::MAX);
        (0..).zip(&*entries).for_each(|(rank, entry)| ranks[entry.1 as usize] = rank);

        let (middle, centre) = (entries.len() / 2, centre_of(entries));
        running.clear();
        running.resize(entries.len() + 1, 0.0);
        (middle..entries.len())
            .for_each(|at| running[at + 1] = running[at] + (entries[at].0 - centre));
        (0..middle).rev().for_each(|at| running[at] = running[at + 1] - (entries[at].0 - centre));
    }

    /// The leaf's value in a resample of `len` rows.
    pub fn evaluate(&self, leaf: &Ranked, weights: Weights, len: usize) -> f64 {
        let holds = |&row: &u32| match weights {
            Weights::Counts(counts) => counts[row as usize] > 0,
            Weights::AllBut(other) => other != Some(row as usize),
        };
        if self.undefined.iter().any(holds) {
            return f64::NAN;
        }
        let n = match weights {
            _ if !self.is_subset => len,
            Weights::Counts(counts) => weight_of(&self.entries, counts),
            Weights::AllBut(row) => self.entries.len() - usize::from(self.rank(row).is_some()),
        };
        match (leaf.statistic, n) {
            (Statistic::Min, 0) => f64::INFINITY,
            (Statistic::Max, 0) => f64::NEG_INFINITY,
            (_, 0) => f64::NAN,
            (Statistic::TrimmedMean, _) => {
                let dropped = trimmed_count(leaf.share, n);
                self.mean_of(dropped..n - dropped, weights)
            }
            _ => self.at(Position::of_quantile(leaf.share, n), weights),
        }
    }

    fn rank(&self, row: Option<usize>) -> Option<usize> {
        Some(self.ranks[row?] as usize).filter(|&rank| rank < self.entries.len())
    }

    /// Walks on to the entry that holds a rank of the resample.
    fn seek(&self, mut at: Cursor, rank: usize, weights: Weights) -> Cursor {
        let counts = match weights {
            Weights::Counts(counts) => counts,
            Weights::AllBut(row) => {
                let is_shifted = self.rank(row).is_some_and(|gone| gone <= rank);
                return Cursor { index: rank + usize::from(is_shifted), before: rank };
            }
        };
        for stride in [16, 1] {
            for run in self.entries[at.index..].chunks_exact(stride) {
                let after = at.before + weight_of(run, counts);
                if after > rank {
                    break;
                }
                at = Cursor { index: at.index + stride, before: after };
            }
        }
        at
    }

    fn at(&self, position: Position, weights: Weights) -> f64 {
        let below = self.seek(Cursor::default(), position.below, weights);
        let above = self.seek(below, position.above, weights);
        position.between(self.entries[below.index].0, self.entries[above.index].0)
    }

    /// The mean of the resample's values at some ranks.
    fn mean_of(&self, ranks: Range<usize>, weights: Weights) -> f64 {
        let first = self.seek(Cursor::default(), ranks.start, weights);
        let last = self.seek(first, ranks.end - 1, weights);
        let (low, high) = (self.entries[first.index].0, self.entries[last.index].0);
        if low == high || low.is_infinite() || high.is_infinite() {
            return if low == high { low } else { low + high };
        }
        let (centre, sum) = match weights {
            Weights::Counts(counts) => {
                let between = &self.entries[first.index + 1..last.index];
                let on_top = (ranks.end - last.before) as f64 * (high - low);
                (low, weighted_sum(between, counts, low) + on_top)
            }
            Weights::AllBut(row) => {
                let sum = |from: usize, to: usize| self.running[to] - self.running[from];
                let sum =
                    match self.rank(row).filter(|gone| (first.index..last.index).contains(gone)) {
                        Some(gone) => sum(first.index, gone) + sum(gone + 1, last.index + 1),
                        None => sum(first.index, last.index + 1),
                    };
                (centre_of(&self.entries), sum)
            }
        };
        mean_about(centre, sum, ranks.len() as f64)
    }
}

fn centre_of(entries: &[(f64, u32)]) -> f64 {
    entries.get(entries.len() / 2).map_or(0.0, |entry| origin(entry.0))
}

#[inline(always)]
fn weight_of(entries: &[(f64, u32)], counts: &[u32]) -> usize {
    entries.iter().map(|entry| counts[entry.1 as usize] as usize).sum()
}

/// Σ count × (value − origin).
fn weighted_sum(entries: &[(f64, u32)], counts: &[u32], origin: f64) -> f64 {
    let term = |&(value, row): &(f64, u32)| f64::from(counts[row as usize]) * (value - origin);
    let (groups, rest) = entries.as_chunks::<4>();
    let of_group = |[a, b, c, d]: &[(f64, u32); 4]| (term(a) + term(b)) + (term(c) + term(d));
    groups.iter().map(of_group).chain(rest.iter().map(term)).sum()
}
