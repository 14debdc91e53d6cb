//! Resamples in which each row goes one of two ways: into either group, swapped or not, kept or
//! deleted. Each is a mask with a bit for every row.
//!
//! To set exactly k bits, all are set independently with a chance near k/n, and random ones are then
//! flipped until the count is right. No row is favoured, so every subset is equally likely, and it
//! takes about n/64 + √k steps where a shuffle takes k.

use super::arrangements::Arrangements;
use super::data::Data;
use super::estimator::Estimator;
use super::evaluator::Batch;
use super::shortcut::{Terms, Weights};
use crate::random::Stream;
use crate::vectorized;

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
            [terms.total(term, 0..rows), (0..rows).map(terms.column(term)).map(f64::abs).sum()]
        };
        let totals = data.prepared.iter().filter(|_| few > 0).map(|prepared| {
            (0..prepared.terms.count()).map(|term| total(&prepared.terms, term)).collect()
        });
        let (masks, few) = (vec![0; rows.div_ceil(64) * lanes], vec![0; few * lanes]);
        Self { rows, ones, sides, lanes, masks, few, totals: totals.collect() }
    }

    /// Many lanes share the tables that sums are read from; slow statistics get few.
    fn lanes_for(estimator: &Estimator, rows: usize) -> usize {
        let budget = if estimator.has_shortcut() { 1 << 25 } else { 1 << 17 };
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
                self.scatter(ones, stream);
                self.correct(ones, stream);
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

    fn draw_few(&mut self, ones: usize, stream: &mut Stream) {
        let Self { rows, lanes, masks, few, .. } = self;
        for (lane, few) in few.chunks(ones).enumerate() {
            few.iter().for_each(|&row| masks[row as usize / 64 * *lanes + lane] = 0);
        }
        let bound = *rows as u32;
        stream.fill_indices(few, move |_| bound);
        for (lane, few) in few.chunks_mut(ones).enumerate() {
            for row in few {
                while masks[*row as usize / 64 * *lanes + lane] >> (*row % 64) & 1 == 1 {
                    *row = stream.below(*rows as u64) as u32;
                }
                masks[*row as usize / 64 * *lanes + lane] |= 1 << (*row % 64);
            }
        }
    }

    /// Sets each bit with a chance given in binary digits: from the last digit on, a 1 adds fresh
    /// bits and a 0 thins them. It aims low, because clear bits are the easier to find.
    fn scatter(&mut self, ones: usize, stream: &mut Stream) {
        let (share, digits) = (ones as f64 / self.rows as f64, self.rows.ilog2() / 2 + 1);
        let aim = share - (ones as f64).sqrt() * (1.0 - 2.0 * share) / self.rows as f64;
        let chance = (aim * f64::from(1 << digits)).round() as u32;
        let mut fresh = [0; 256];
        self.masks.fill(0);
        for part in self.masks.chunks_mut(fresh.len()) {
            for digit in chance.trailing_zeros()..digits {
                stream.fill_words(&mut fresh[..part.len()]);
                let adds = chance >> digit & 1 == 1;
                for (mask, fresh) in part.iter_mut().zip(&fresh) {
                    *mask = if adds { *mask | fresh } else { *mask & fresh };
                }
            }
        }
        let (last, used) =
            (self.masks.len() - self.lanes, u64::MAX >> (self.rows.wrapping_neg() % 64));
        self.masks[last..].iter_mut().for_each(|mask| *mask &= used);
    }

    /// Lanes with too many bits are inverted meanwhile, so that every lane has only to set some.
    fn correct(&mut self, ones: usize, stream: &mut Stream) {
        let (rows, lanes, masks) = (self.rows as u32, self.lanes, self.masks.as_mut_slice());
        let mut excess = vec![-(ones as i64); lanes];
        vectorized!(for words in masks.chunks_exact(lanes) {
            excess
                .iter_mut()
                .zip(words)
                .for_each(|(sum, word)| *sum += i64::from(word.count_ones()));
        });
        let invert = |masks: &mut [u64]| {
            for words in masks.chunks_exact_mut(lanes) {
                words
                    .iter_mut()
                    .zip(&excess)
                    .for_each(|(word, excess)| *word ^= (-excess >> 63) as u64);
            }
        };
        invert(masks);
        let mut needs: Vec<u64> =
            (0..).zip(&excess).map(|(lane, by)| by.unsigned_abs() << 32 | lane).collect();
        needs.retain(|need| need >> 32 != 0);
        let (mut tried, mut used) = ([0; MOST_LANES], MOST_LANES);
        while !needs.is_empty() {
            if used + needs.len() > tried.len() {
                stream.fill_indices(&mut tried[..used], move |_| rows);
                used = 0;
            }
            let left = vectorized!(set_one_each(&mut needs, &tried[used..], masks, lanes));
            used += needs.len();
            needs.truncate(left);
        }
        invert(masks);
    }

    /// Each row's bit in one lane.
    fn bits(&self, lane: usize, mut visit: impl FnMut(usize, usize)) {
        let words = self.masks[lane..].iter().step_by(self.lanes);
        for (first, word) in (0..self.rows).step_by(64).zip(words) {
            (0..64.min(self.rows - first))
                .for_each(|at| visit(first + at, (word >> at & 1) as usize));
        }
    }

    /// The sum of a term over every deal of eight rows is tabulated, and then read by each lane.
    fn add_by_tables(&self, sides: Sides, term: impl Fn(usize) -> f64, sums: &mut [f64]) {
        let side = |row: usize, bit: usize| sides[bit].filter(|_| row < self.rows);
        let either =
            |row| [0, 1].map(|bit| side(row, bit).map_or(0.0, |beyond| term(row + beyond)));
        let of_four = |first: usize| -> [f64; 16] {
            let [a, b, c, d] = std::array::from_fn(|at| either(first + at));
            let [low, high] =
                [(a, b), (c, d)].map(|(a, b)| [a[0] + b[0], a[1] + b[0], a[0] + b[1], a[1] + b[1]]);
            std::array::from_fn(|bits| low[bits % 4] + high[bits / 4])
        };
        let mut tables = [[0.0; 256]; 8];
        vectorized!(
            for (first, words) in (0..).step_by(64).zip(self.masks.chunks_exact(self.lanes)) {
                for (byte, table) in tables.iter_mut().enumerate() {
                    let (low, high) = (of_four(first + 8 * byte), of_four(first + 8 * byte + 4));
                    for (entries, high) in table.as_chunks_mut::<16>().0.iter_mut().zip(high) {
                        entries.iter_mut().zip(low).for_each(|(entry, low)| *entry = low + high);
                    }
                }
                for (sum, word) in sums.iter_mut().zip(words) {
                    let at = |byte: usize| tables[byte][usize::from(word.to_le_bytes()[byte])];
                    *sum +=
                        ((at(0) + at(1)) + (at(2) + at(3))) + ((at(4) + at(5)) + (at(6) + at(7)));
                }
            }
        );
    }

    /// The many are the total less the few, unless the few hold most of it.
    fn add_few(&self, rest_of: Option<[f64; 2]>, term: impl Fn(usize) -> f64, sums: &mut [f64]) {
        for (sum, few) in sums.iter_mut().zip(self.few.chunks(self.few.len() / self.lanes)) {
            let terms = few.iter().map(|&row| term(row as usize));
            let (own, size) = terms.fold((0.0, 0.0), |(own, size), t| (own + t, size + t.abs()));
            *sum = match rest_of {
                None => own,
                Some([total, whole]) if size <= 0.9 * whole => total - own,
                Some(_) => f64::NAN,
            };
        }
    }
}

/// Sets one row's bit in each lane that needs more. A need is how many more, over the lane's number
/// in the low 32 bits. Moves those that remain to the front, and returns how many they are.
#[inline(always)]
fn set_one_each(needs: &mut [u64], rows: &[u32], masks: &mut [u64], lanes: usize) -> usize {
    let mut left = 0;
    for (at, &row) in rows[..needs.len()].iter().enumerate() {
        let word = &mut masks[row as usize / 64 * lanes + needs[at] as u32 as usize];
        let need = needs[at] - ((!*word >> (row % 64) & 1) << 32);
        *word |= 1 << (row % 64);
        needs[left] = need;
        left += usize::from(need >> 32 != 0);
    }
    left
}

impl Batch for Deals {
    fn rows(&self, sample: usize, lane: usize, rows: &mut Vec<u32>) {
        let sides = self.sides[sample].map(|side| (side.unwrap_or(0), usize::from(side.is_some())));
        let mut taken = 0;
        rows.resize(self.rows, 0);
        self.bits(lane, |row, bit| {
            rows[taken] = (row + sides[bit].0) as u32;
            taken += sides[bit].1;
        });
        rows.truncate(taken);
    }

    fn add_terms(&self, sample: usize, terms: &Terms, sums: &mut [f64]) {
        let sides = self.sides[sample];
        for (term, sums) in sums.chunks_mut(self.lanes).enumerate() {
            if self.few.is_empty() {
                self.add_by_tables(sides, terms.column(term), sums);
            } else {
                self.add_few(sides[0].map(|_| self.totals[sample][term]), terms.column(term), sums);
            }
        }
    }

    fn weights<'a>(&self, sample: usize, lane: usize, counts: &'a mut [u32]) -> Weights<'a> {
        for (side, beyond) in self.sides[sample].into_iter().enumerate() {
            if let Some(counts) = beyond.map(|beyond| &mut counts[beyond..][..self.rows]) {
                let words = self.masks[lane..].iter().step_by(self.lanes);
                let halves = words.flat_map(|&word| [word as u32, (word >> 32) as u32]);
                vectorized!(for (counts, half) in counts.chunks_mut(32).zip(halves) {
                    for (at, count) in counts.iter_mut().enumerate() {
                        *count = (half >> at ^ side as u32 ^ 1) & 1;
                    }
                });
            }
        }
        Weights::Counts(counts)
    }
}
