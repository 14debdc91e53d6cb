//! Pearson's χ² tests that single numbers, pairs and triples fill their cells evenly.

use crate::math::special::incomplete_gamma;
use crate::merge_fields;
use crate::stats::Merge;

/// The counts of all three tests.
pub struct Counts {
    pub singles: Cells<1, 8>,
    pub pairs: Cells<2, 6>,
    pub triples: Cells<3, 4>,
}

impl Counts {
    pub fn new() -> Self {
        Self { singles: Cells::new(), pairs: Cells::new(), triples: Cells::new() }
    }

    /// Takes each number as its leading byte, ⌊256u⌋.
    pub fn add(&mut self, bytes: &[u8]) {
        self.singles.add(bytes);
        self.pairs.add(bytes);
        self.triples.add(bytes);
    }
}

merge_fields!(Counts: singles, pairs, triples);

/// Counts of non-overlapping runs of `D` numbers, in a grid with 2^`BITS` cells a side.
pub struct Cells<const D: usize, const BITS: usize> {
    counts: Vec<u64>,
    /// The start of a run that is not yet complete.
    waiting: Vec<u8>,
}

pub struct Fit {
    pub statistic: f64,
    pub cells: usize,
    pub p_value: f64,
}

impl<const D: usize, const BITS: usize> Cells<D, BITS> {
    fn new() -> Self {
        Self { counts: vec![0; 1 << (D * BITS)], waiting: Vec::new() }
    }

    fn add(&mut self, bytes: &[u8]) {
        let (head, bytes) = bytes.split_at((D - self.waiting.len()).min(bytes.len()));
        self.waiting.extend(head);
        let Ok(first) = <[u8; D]>::try_from(&self.waiting[..]) else { return };
        let ((runs, rest), counts) = (bytes.as_chunks::<D>(), &mut self.counts[..1 << (D * BITS)]);
        std::iter::once(&first).chain(runs).for_each(|run| {
            let cell =
                run.iter().fold(0, |cell, &byte| cell << BITS | usize::from(byte) >> (8 - BITS));
            counts[cell] += 1;
        });
        self.waiting.splice(.., rest.iter().copied());
    }

    /// The counts in the finest grid of at most 2^`most_bits` a side whose cells each expect 5.
    pub fn pooled(&self, most_bits: usize) -> Vec<u64> {
        let total: u64 = self.counts.iter().sum();
        let bits = (1..=most_bits).take_while(|bits| total >= 5 << (D * bits)).count();
        let mut pooled = vec![0; 1 << (D * bits)];
        for (cell, count) in self.counts.iter().enumerate() {
            let side = |axis| (cell >> (axis * BITS) & ((1 << BITS) - 1)) >> (BITS - bits);
            pooled[(0..D).fold(0, |index, axis| index << bits | side(axis))] += count;
        }
        pooled
    }

    /// The p-value is NaN while there are too few numbers for two cells a side.
    pub fn fit(&self) -> Fit {
        let counts = self.pooled(BITS);
        let cells = counts.len();
        let expected = counts.iter().sum::<u64>() as f64 / cells as f64;
        let statistic =
            counts.iter().map(|&n| (n as f64 - expected).powi(2)).sum::<f64>() / expected;
        let p_value = incomplete_gamma((cells - 1) as f64 / 2.0, statistic / 2.0).upper;
        Fit { statistic, cells, p_value }
    }
}

/// Neither side may have a run that is not yet complete.
impl<const D: usize, const BITS: usize> Merge for Cells<D, BITS> {
    fn merge(&mut self, later: &Self) {
        self.counts.merge(&later.counts);
    }
}
