//! A variable sorted once, and its order statistics with one row left out.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::Ranked;
use crate::error::Result;
use crate::expr::Statistic;
use crate::stats::buckets::{self, Valued};
use crate::stats::moments::{mean_about, origin};
use crate::stats::order::{Position, trimmed_count};
use crate::task::Task;

/// A thread takes this many rows at a time.
const PART: usize = 1 << 16;

/// One variable over the rows of its subset.
#[derive(Clone, Debug, Default)]
pub struct Sorted {
    /// Rising, each with its row.
    pub entries: Vec<(f64, u32)>,
    /// The rows in which it is NaN.
    pub undefined: Vec<u32>,
    pub is_subset: bool,
    /// The rows of the data.
    pub rows: usize,
    /// The position in `entries` of each row of the data, or `u32::MAX`.
    ranks: Vec<u32>,
    /// Running sums about the median, outwards from it so that no outlier spoils those between.
    running: OnceLock<Vec<f64>>,
}

impl Sorted {
    pub fn fill(&mut self, values: &[f64], kept: Option<&[f64]>, task: &Task) -> Result<()> {
        let Self { entries, undefined, .. } = self;
        entries.clear();
        undefined.clear();
        if values.len() <= PART {
            sift(values, kept, 0..values.len(), entries, undefined);
            entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        } else {
            let sift = |first: usize| {
                let (mut entries, mut undefined) = Default::default();
                sift(
                    values,
                    kept,
                    first..values.len().min(first + PART),
                    &mut entries,
                    &mut undefined,
                );
                (entries, undefined)
            };
            let parts: Vec<_> = (0..values.len()).into_par_iter().step_by(PART).map(sift).collect();
            undefined.extend(parts.iter().flat_map(|part| &part.1));
            let parts = Vec::from_iter(parts.iter().map(|part| &part.0[..]));
            *entries = buckets::sorted(&parts, task)?;
        }
        (self.rows, self.is_subset) = (values.len(), kept.is_some());
        self.ranks.clear();
        self.running.take();
        Ok(())
    }

    /// Finds where each row lies among the entries, for the methods that take a row.
    pub fn place_rows(&mut self) {
        let rows = (0..self.rows).into_par_iter().with_min_len(PART);
        let ranks: Vec<AtomicU32> = rows.map(|_| AtomicU32::new(u32::MAX)).collect();
        let entries = self.entries.par_iter().enumerate().with_min_len(PART);
        entries.for_each(|(rank, entry)| ranks[entry.1 as usize].store(rank as u32, Relaxed));
        self.ranks = ranks.into_iter().map(AtomicU32::into_inner).collect();
    }

    fn running(&self) -> &[f64] {
        self.running.get_or_init(|| {
            let (entries, mut running) = (&self.entries, vec![0.0; self.entries.len() + 1]);
            let (middle, centre) = (entries.len() / 2, centre_of(entries));
            (middle..entries.len())
                .for_each(|at| running[at + 1] = running[at] + (entries[at].0 - centre));
            (0..middle)
                .rev()
                .for_each(|at| running[at] = running[at + 1] - (entries[at].0 - centre));
            running
        })
    }

    /// The value in a row of the data, unless it is undefined or outside the subset.
    pub fn value(&self, row: u32) -> Option<f64> {
        Some(self.entries.get(self.ranks[row as usize] as usize)?.0)
    }

    /// The runs of equal entries.
    #[inline(always)]
    pub fn ties(&self) -> impl DoubleEndedIterator<Item = &[(f64, u32)]> {
        self.entries.chunk_by(|a, b| a.0 == b.0)
    }

    /// A row's position among the entries, which is past them all if it has none.
    pub fn place(&self, row: Option<usize>) -> usize {
        row.map_or(usize::MAX, |row| self.ranks[row] as usize)
    }

    pub fn is_defined_without(&self, row: Option<usize>) -> bool {
        self.undefined.iter().all(|&other| row == Some(other as usize))
    }

    /// How many entries are left without a row, and the position of each.
    pub fn indices_without(&self, row: Option<usize>) -> (usize, impl Fn(usize) -> usize) {
        let (len, gone) = (self.entries.len(), self.place(row));
        (len - usize::from(gone < len), move |rank| rank + usize::from(gone <= rank))
    }

    /// The leaf's value without one row, or with all.
    pub fn without(&self, leaf: &Ranked, row: Option<usize>) -> f64 {
        let (n, index) = self.indices_without(row);
        match n {
            _ if !self.is_defined_without(row) => f64::NAN,
            0 => leaf.of_nothing(),
            n if leaf.statistic == Statistic::TrimmedMean => {
                let dropped = trimmed_count(leaf.share, n);
                self.mean_of(index(dropped)..index(n - 1 - dropped) + 1, self.place(row))
            }
            n => {
                let at = Position::of_quantile(leaf.share, n);
                at.between(self.entries[index(at.below)].0, self.entries[index(at.above)].0)
            }
        }
    }

    /// The mean of some entries, less the one that is gone.
    fn mean_of(&self, Range { start, end }: Range<usize>, gone: usize) -> f64 {
        let sum = |from: usize, to: usize| self.running()[to] - self.running()[from];
        let (sum, len) = if (start..end).contains(&gone) {
            (sum(start, gone) + sum(gone + 1, end), end - start - 1)
        } else {
            (sum(start, end), end - start)
        };
        mean_from_ends(self.entries[start].0, self.entries[end - 1].0)
            .unwrap_or_else(|| mean_about(centre_of(&self.entries), sum, len as f64))
    }
}

/// Adds those of some rows that are kept to the entries or to the undefined.
fn sift(
    values: &[f64],
    kept: Option<&[f64]>,
    rows: Range<usize>,
    entries: &mut Vec<(f64, u32)>,
    undefined: &mut Vec<u32>,
) {
    entries.reserve(rows.len());
    for row in rows.filter(|&row| kept.is_none_or(|kept| kept[row] != 0.0)) {
        if values[row].is_nan() {
            undefined.push(row as u32)
        } else {
            entries.push((values[row], row as u32))
        }
    }
}

impl Valued for (f64, u32) {
    fn value(&self) -> f64 {
        self.0
    }
}

/// The mean of some values, if the least and the greatest settle it.
pub fn mean_from_ends(low: f64, high: f64) -> Option<f64> {
    if low == high {
        Some(low)
    } else {
        (low.is_infinite() || high.is_infinite()).then_some(low + high)
    }
}

fn centre_of(entries: &[(f64, u32)]) -> f64 {
    entries.get(entries.len() / 2).map_or(0.0, |entry| origin(entry.0))
}
