//! Order statistics of N resamples, from how often each holds the rows of data sorted once.
//!
//! One walk up the sorted rows serves all the lanes.

use super::sorted::mean_from_ends;
use super::{Ranked, Sorted};
use crate::expr::Statistic;
use crate::math::lanes::{add, each};
use crate::stats::moments::mean_about;
use crate::stats::order::{Position, trimmed_count};
use crate::vectorized;

/// How often each of N resamples holds one row. More than 255 times has a chance under 10⁻⁵⁰⁰.
pub type Counts<const N: usize> = [u8; N];

/// One variable in each of N resamples.
#[derive(Clone, Copy)]
pub struct Counted<'a, const N: usize> {
    pub sorted: &'a Sorted,
    /// By row of the data.
    pub counts: &'a [Counts<N>],
    /// How many values each holds.
    pub sizes: [i32; N],
}

impl<'a, const N: usize> Counted<'a, N> {
    /// The first `lanes` resamples have `len` rows each, and the rest have none.
    pub fn new(sorted: &'a Sorted, counts: &'a [Counts<N>], len: usize, lanes: usize) -> Self {
        let mut new =
            Self { sorted, counts, sizes: each(|lane| if lane < lanes { len as i32 } else { 0 }) };
        if sorted.is_subset || !sorted.undefined.is_empty() {
            new.sizes = vectorized!(new.weight_of(&sorted.entries));
        }
        new
    }

    #[inline(always)]
    pub fn weight(&self, row: u32) -> [i32; N] {
        let counts = self.counts[row as usize];
        each(|lane| counts[lane].into())
    }

    #[inline(always)]
    pub fn weight_of(&self, entries: &[(f64, u32)]) -> [i32; N] {
        let mut total = [0; N];
        for entry in entries {
            add(&mut total, self.weight(entry.1));
        }
        total
    }

    /// Makes the value NaN in each resample that holds a NaN.
    pub fn mark_undefined(&self, values: &mut [f64; N]) {
        for &row in &self.sorted.undefined {
            let weight = self.weight(row);
            *values = each(|lane| if weight[lane] > 0 { f64::NAN } else { values[lane] });
        }
    }

    pub fn evaluate(&self, leaf: &Ranked) -> [f64; N] {
        let mut values = if leaf.statistic == Statistic::TrimmedMean {
            vectorized!(self.trimmed_mean(leaf.share))
        } else {
            vectorized!(self.quantile(leaf.share))
        };
        let of_nothing = leaf.of_nothing();
        values = each(|lane| if self.sizes[lane] == 0 { of_nothing } else { values[lane] });
        self.mark_undefined(&mut values);
        values
    }

    /// The values at two ranks of each resample, from 0, of which the second is no lower.
    #[inline(always)]
    fn at(&self, ranks: [[i32; N]; 2]) -> [[f64; N]; 2] {
        const BETWEEN_CHECKS: usize = 32;
        let entries = &self.sorted.entries;
        let [mut reached, mut first, mut second] = [[0; N]; 3];
        for part in entries.chunks(BETWEEN_CHECKS) {
            // A single lane gains by adding up a part first, and skipping it.
            if N == 1
                && let after = reached[0] + self.weight_of(part)[0]
                && after <= ranks[0][0]
            {
                (reached[0], first[0], second[0]) =
                    (after, first[0] + part.len() as i32, second[0] + part.len() as i32);
                continue;
            }
            for entry in part {
                add(&mut reached, self.weight(entry.1));
                add(&mut first, each(|lane| (reached[lane] <= ranks[0][lane]).into()));
                add(&mut second, each(|lane| (reached[lane] <= ranks[1][lane]).into()));
            }
            let reached = std::hint::black_box(reached);
            if (0..N).all(|lane| reached[lane] > ranks[1][lane] || self.sizes[lane] == 0) {
                break;
            }
        }
        let value = |index: i32| entries.get(index as usize).map_or(f64::NAN, |entry| entry.0);
        std::hint::black_box([first, second]).map(|indices| each(|lane| value(indices[lane])))
    }

    #[inline(always)]
    fn quantile(&self, share: f64) -> [f64; N] {
        let position = |lane: usize| Position::of_quantile(share, self.sizes[lane].max(1) as usize);
        let mut positions = [position(0); N];
        for lane in (1..N).filter(|&lane| self.sizes[lane] != self.sizes[0]) {
            positions[lane] = position(lane);
        }
        let [below, above] = self.at([
            each(|lane| positions[lane].below as i32),
            each(|lane| positions[lane].above as i32),
        ]);
        each(|lane| positions[lane].between(below[lane], above[lane]))
    }

    /// Each entry counts as far as its ranks lie between the trimmed ends.
    #[inline(always)]
    fn trimmed_mean(&self, share: f64) -> [f64; N] {
        let start: [i32; N] =
            each(|lane| trimmed_count(share, self.sizes[lane].max(1) as usize) as i32);
        let end: [i32; N] = each(|lane| self.sizes[lane] - start[lane]);
        let [low, high] = self.at([start, each(|lane| end[lane] - 1)]);
        let entries = &self.sorted.entries;
        let (least, greatest) =
            (low.into_iter().fold(f64::MAX, f64::min), high.into_iter().fold(f64::MIN, f64::max));
        let (under, rest) =
            entries.split_at(entries.partition_point(|entry| entry.0 < least.max(f64::MIN)));
        let between = &rest[..rest.partition_point(|entry| entry.0 <= greatest.min(f64::MAX))];

        let (mut reached, mut sums) = (self.weight_of(under), [0.0; N]);
        let mut taken: [i32; N] = each(|lane| reached[lane].max(start[lane]).min(end[lane]));
        for &(value, row) in between {
            add(&mut reached, self.weight(row));
            let now: [i32; N] = each(|lane| reached[lane].max(start[lane]).min(end[lane]));
            sums = each(|lane| {
                sums[lane] + f64::from(now[lane].wrapping_sub(taken[lane])) * (value - low[lane])
            });
            taken = now;
        }
        let mut means = std::hint::black_box(sums);
        for (lane, mean) in means.iter_mut().enumerate() {
            let len = f64::from(end[lane] - start[lane]);
            *mean =
                mean_from_ends(low[lane], high[lane]).unwrap_or(mean_about(low[lane], *mean, len));
        }
        means
    }
}
