//! Resamples in which each row goes one of two ways: into either group, swapped or not, kept or
//! deleted. Each is a mask with a bit for every row.

mod draw;
mod sums;

use std::ops::Range;

use super::arrangements::Arrangements;
use super::data::Data;
use super::estimator::Estimator;
use super::evaluator::Batch;
use super::shortcut::{Counts, Terms};
use crate::math::lanes::each;
use crate::random::Stream;

const MOST_LANES: usize = 1024;

/// What a sample takes for row i when its bit is clear, and when it is set: the row of its data
/// that lies this far beyond i, or nothing.
pub type Sides = [Option<usize>; 2];

#[derive(Clone, Debug)]
pub struct Deals {
    rows: usize,
    /// The bits to set, at most half. `None` sets each with chance ½.
    ones: Option<usize>,
    /// For each sample.
    sides: Vec<Sides>,
    lanes: usize,
    /// For each 64 rows, a word for every lane.
    masks: Vec<u64>,
    /// When the bits to set are few, their rows, lane after lane. Sums then visit only those.
    few: Vec<u32>,
    /// Then also, by sample and term, Σt and Σ|t| over all rows.
    totals: Vec<Vec<[f64; 2]>>,
}

impl Deals {
    /// Deals of `rows` rows of `data`, with `ones` bits set.
    pub fn new(data: &Data, rows: usize, mut ones: Option<usize>, mut sides: Vec<Sides>) -> Self {
        if let Some(ones) = ones.as_mut().filter(|ones| 2 * **ones > rows) {
            *ones = rows - *ones;
            sides.iter_mut().for_each(|sides| sides.reverse());
        }
        let is_split = sides.iter().all(|sides| sides.contains(&None));
        let few = ones.filter(|ones| is_split && 16 * ones < rows).unwrap_or(0);
        let lanes = Self::lanes_for(&data.estimator, rows);
        let total = |terms: &Terms, term| {
            let values = (0..rows).map(terms.column(term));
            [values.clone().sum(), values.map(f64::abs).sum()]
        };
        let totals = data.prepared.iter().filter(|_| few > 0).map(|prepared| {
            (0..prepared.terms.count()).map(|term| total(&prepared.terms, term)).collect()
        });
        let (masks, few) = (vec![0; rows.div_ceil(64) * lanes], vec![0; few * lanes]);
        Self { rows, ones, sides, lanes, masks, few, totals: totals.collect() }
    }

    /// Many lanes share the tables that sums are read from; slow statistics get few.
    fn lanes_for(estimator: &Estimator, rows: usize) -> usize {
        let budget = if estimator.is_linear() { 1 << 26 } else { 1 << 17 };
        1 << (budget / estimator.cost().max(rows)).clamp(1, MOST_LANES).ilog2()
    }

    pub fn lanes(&self) -> usize {
        self.lanes
    }

    fn arrangements(&self) -> Option<Arrangements> {
        self.ones.map(|ones| Arrangements(vec![self.rows - ones, ones]))
    }

    /// How many different deals there are, unless that exceeds `limit`.
    pub fn count(&self, limit: u64) -> Option<u64> {
        let all = || 1u64.checked_shl(self.rows.try_into().ok()?).filter(|&all| all <= limit);
        self.arrangements().map_or_else(all, |arrangements| arrangements.count(limit))
    }

    /// Fills the lanes at random or, if the deals are few enough to count, from a given number on.
    pub fn fill(&mut self, first: Option<u64>, stream: &mut Stream) {
        match (first, self.ones) {
            (Some(first), _) => self.enumerate(first),
            (_, None) => stream.fill_words(&mut self.masks),
            (_, Some(ones)) if self.few.is_empty() => {
                let excess = self.scatter_best(ones, stream);
                self.correct(&excess, stream);
            }
            (_, Some(ones)) => self.draw_few(ones, stream),
        }
    }

    fn enumerate(&mut self, first: u64) {
        let Some(arrangements) = self.arrangements() else {
            return self.masks.iter_mut().zip(first..).for_each(|(mask, number)| *mask = number);
        };
        self.masks.fill(0);
        let mut few = self.few.iter_mut();
        arrangements.visit(first, self.lanes, |lane, labels| {
            for row in (0..labels.len()).filter(|&row| labels[row] == 1) {
                self.masks[row / 64 * self.lanes + lane] |= 1 << (row % 64);
                if let Some(slot) = few.next() {
                    *slot = row as u32;
                }
            }
        });
    }
}

impl Batch for Deals {
    fn rows(&self, sample: usize, lane: usize, rows: &mut Vec<u32>) {
        let [clear, set] = self.sides[sample].map(|side| side.map(|beyond| beyond as u32));
        let words = self.masks[lane..].iter().step_by(self.lanes);
        rows.clear();
        for (first, &word) in (0..self.rows as u32).step_by(64).zip(words) {
            let used = 64.min(self.rows as u32 - first);
            if let (Some(clear), Some(set)) = (clear, set) {
                rows.extend(
                    (0..used).map(|at| first + at + if word >> at & 1 == 1 { set } else { clear }),
                );
                continue;
            }
            let mut taken = (if set.is_some() { word } else { !word }) & (u64::MAX >> (64 - used));
            let start = first + set.or(clear).unwrap_or(0);
            rows.extend((0..taken.count_ones()).map(|_| {
                let row = start + taken.trailing_zeros();
                taken &= taken - 1;
                row
            }));
        }
    }

    fn add_terms(&self, sample: usize, data: &Data, sums: &mut [f64]) {
        let (terms, sides) = (&data.prepared[sample].terms, self.sides[sample]);
        for (term, sums) in sums.chunks_mut(self.lanes).enumerate() {
            if self.few.is_empty() {
                self.add_by_tables(sides, terms.column(term), sums);
            } else {
                self.add_few(sides[0].map(|_| self.totals[sample][term]), terms.column(term), sums);
            }
        }
    }

    fn count<const N: usize>(&self, sample: usize, lanes: Range<usize>, counts: &mut [Counts<N>]) {
        for (side, beyond) in self.sides[sample].into_iter().enumerate() {
            let Some(counts) = beyond.map(|beyond| &mut counts[beyond..][..self.rows]) else {
                continue;
            };
            for (counts, words) in counts.chunks_mut(64).zip(self.masks.chunks_exact(self.lanes)) {
                // Byte i of every lane's word covers the same eight rows.
                let mut bytes = [[0; N]; 8];
                for (lane, &word) in words[lanes.clone()].iter().enumerate() {
                    let taken = if side == 1 { word } else { !word };
                    bytes
                        .iter_mut()
                        .zip(taken.to_le_bytes())
                        .for_each(|(all, own)| all[lane] = own);
                }
                for (eight, bytes) in counts.chunks_mut(8).zip(std::hint::black_box(bytes)) {
                    for (bit, counts) in eight.iter_mut().enumerate() {
                        *counts = each(|lane| bytes[lane] >> bit & 1);
                    }
                }
            }
        }
    }
}
