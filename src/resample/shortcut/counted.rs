//! Order statistics of a tile of resamples, from how often each holds the rows of data sorted once.
//!
//! One walk up the sorted rows serves all the lanes.

use super::sorted::mean_from_ends;
use super::{Ranked, Sorted};
use crate::expr::{Statistic, TILE};
use crate::math::lanes::{add, each};
use crate::stats::moments::mean_about;
use crate::stats::order::{Position, trimmed_count};

use crate::vectorized;

/// How often each resample holds one row. More than 255 times has a chance under 10⁻⁵⁰⁰.
pub type Counts = [u8; TILE];

/// One variable in each resample of a tile.
#[derive(Clone, Copy)]
pub struct Counted<'a> {
    pub sorted: &'a Sorted,
    /// By row of the data.
    pub counts: &'a [Counts],
    /// How many values each holds.
    pub sizes: [i32; TILE],
}

impl<'a> Counted<'a> {
    /// The first `lanes` resamples have `len` rows each, and the rest have none.
    pub fn new(sorted: &'a Sorted, counts: &'a [Counts], len: usize, lanes: usize) -> Self {
        let mut new =
            Self { sorted, counts, sizes: each(|lane| if lane < lanes { len as i32 } else { 0 }) };
        if sorted.is_subset || !sorted.undefined.is_empty() {
            new.sizes = vectorized!(new.weight_of(&sorted.entries));
        }
        new
    }

    #[inline(always)]
    pub fn weight(&self, row: u32) -> [i32; TILE] {
        let counts = self.counts[row as usize];
        each(|lane| counts[lane].into())
    }

    #[inline(always)]
    pub fn weight_of(&self, entries: &[(f64, u32)]) -> [i32; TILE] {
        let mut total = [0; TILE];
        for entry in entries {
            add(&mut total, self.weight(entry.1));
        }
        total
    }

    /// Makes the value NaN in each resample that holds a NaN.
    pub fn mark_undefined(&self, values: &mut [f64; TILE]) {
        for &row in &self.sorted.undefined {
            let weight = self.weight(row);
            *values = each(|lane| if weight[lane] > 0 { f64::NAN } else { values[lane] });
        }
    }

    pub fn evaluate(&self, leaf: &Ranked) -> [f64; TILE] {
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
    fn at(&self, ranks: [[i32; TILE]; 2]) -> [[f64; TILE]; 2] {
        const BETWEEN_CHECKS: usize = 32;
        let entries = &self.sorted.entries;
        let [mut reached, mut first, mut second] = [[0; TILE]; 3];
        for part in entries.chunks(BETWEEN_CHECKS) {
            for entry in part {
                add(&mut reached, self.weight(entry.1));
                add(&mut first, each(|lane| (reached[lane] <= ranks[0][lane]).into()));
                add(&mut second, each(|lane| (reached[lane] <= ranks[1][lane]).into()));
            }
            let reached = std::hint::black_box(reached);
            if (0..TILE).all(|lane| reached[lane] > ranks[1][lane] || self.sizes[lane] == 0) {
                break;
            }
        }
        let value = |index: i32| entries.get(index as usize).map_or(f64::NAN, |entry| entry.0);
        std::hint::black_box([first, second]).map(|indices| each(|lane| value(indices[lane])))
    }

    #[inline(always)]
    fn quantile(&self, share: f64) -> [f64; TILE] {
        let position = |lane: usize| Position::of_quantile(share, self.sizes[lane].max(1) as usize);
        let mut positions = [position(0); TILE];
        for lane in (1..TILE).filter(|&lane| self.sizes[lane] != self.sizes[0]) {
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
    fn trimmed_mean(&self, share: f64) -> [f64; TILE] {
        let start: [i32; TILE] =
            each(|lane| trimmed_count(share, self.sizes[lane].max(1) as usize) as i32);
        let end: [i32; TILE] = each(|lane| self.sizes[lane] - start[lane]);
        let [low, high] = self.at([start, each(|lane| end[lane] - 1)]);
        let entries = &self.sorted.entries;
        let (least, greatest) =
            (low.into_iter().fold(f64::MAX, f64::min), high.into_iter().fold(f64::MIN, f64::max));
        let (under, rest) =
            entries.split_at(entries.partition_point(|entry| entry.0 < least.max(f64::MIN)));
        let between = &rest[..rest.partition_point(|entry| entry.0 <= greatest.min(f64::MAX))];

        let (mut reached, mut sums) = (self.weight_of(under), [0.0; TILE]);
        let mut taken: [i32; TILE] = each(|lane| reached[lane].max(start[lane]).min(end[lane]));
        for &(value, row) in between {
            add(&mut reached, self.weight(row));
            let now: [i32; TILE] = each(|lane| reached[lane].max(start[lane]).min(end[lane]));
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
