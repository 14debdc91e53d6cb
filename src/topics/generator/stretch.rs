//! A stretch of a generator's sequence, counted for its tests.

use rayon::prelude::*;

use super::cells::Counts;
use super::source::{CHUNK, Design, PART, Source};
use crate::stats::Merge;

/// The raw integers that the recurrence shows.
pub const RECENT: usize = 6;

pub struct Stretch {
    design: Design,
    /// The generator after the last number.
    source: Source,
    pub length: u64,
    /// The latest raw integers, oldest first. The seed comes before the first.
    pub recent: Vec<u64>,
    pub counts: Counts,
}

impl Stretch {
    pub fn new(design: Design, seed: u64) -> Self {
        let source = design.start(seed);
        Self { design, source, length: 0, recent: vec![seed], counts: Counts::new() }
    }

    /// Grows for some tens of milliseconds at most, and no further than `target`.
    pub fn grow(&mut self, target: u64) {
        let (left, past) = (target - self.length, self.length % PART);
        if past > 0 || left < PART {
            let bytes = self.draw(left.min(PART - past));
            return self.counts.add(&bytes);
        }
        if self.source.after_part().is_none() {
            return self.grow_in_turns((left / PART).min(64));
        }
        let parts = (left / PART).min(32 * rayon::current_num_threads() as u64);
        let starts = std::iter::successors(Some(self.source.clone()), Source::after_part);
        let part = |source| {
            let mut part = Self { source, ..Self::new(self.design, 0) };
            let bytes = part.draw(PART);
            part.counts.add(&bytes);
            part
        };
        let parts = Vec::from_iter(starts.take(parts as usize)).into_par_iter().map(part);
        let later = parts.reduce_with(|earlier, mut later| {
            later.follow(&earlier);
            later
        });
        if let Some(mut later) = later {
            later.follow(self);
            *self = later;
        }
    }

    /// Takes in the stretch that ends where this one starts.
    fn follow(&mut self, earlier: &Self) {
        self.counts.merge(&earlier.counts);
        self.length += earlier.length;
    }

    /// For a generator that cannot leap, threads take turns to draw, and count side by side.
    fn grow_in_turns(&mut self, parts: u64) {
        let add = |mut counts: Counts, bytes: Vec<u8>| {
            counts.add(&bytes);
            counts
        };
        let drawn = (0..parts).map(|_| self.draw(PART)).par_bridge();
        for counts in drawn.fold(Counts::new, add).collect::<Vec<_>>() {
            self.counts.merge(&counts);
        }
    }

    /// The leading bytes of the next numbers.
    fn draw(&mut self, count: u64) -> Vec<u8> {
        let (mut raws, mut bytes) = ([0; CHUNK as usize], vec![0; count as usize]);
        for bytes in bytes.chunks_mut(raws.len()) {
            let raws = &mut raws[..bytes.len()];
            self.source.fill(raws);
            self.design.leading_bytes(raws, bytes);
            self.recent.extend(&raws[raws.len().saturating_sub(RECENT + 1)..]);
            self.recent.drain(..self.recent.len().saturating_sub(RECENT + 1));
        }
        self.length += count;
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::congruential::Congruence;

    #[test]
    fn sharing_out_counts_what_drawing_in_order_does() {
        let congruential = |m| Design::Congruential(Congruence { a: 16807, c: 11, m });
        let designs =
            [congruential((1 << 31) - 1), congruential(1 << 64), Design::Twister, Design::Xoshiro];
        let targets = [3 * PART, 3 * PART + 2, 3 * PART + 7, 4 * PART - 5];
        for (design, target) in designs.into_iter().flat_map(|one| targets.map(|end| (one, end))) {
            let [mut whole, mut parted] = [0; 2].map(|_| Stretch::new(design, u64::MAX));
            let bytes = whole.draw(target);
            whole.counts.add(&bytes);
            for end in [1, 2, 7, target] {
                while parted.length < end {
                    parted.grow(end);
                }
                assert_eq!(parted.length, end);
            }
            assert_eq!(parted.recent, whole.recent);
            let pooled = |Counts { singles, pairs, triples }: Counts| {
                [singles.pooled(8), pairs.pooled(6), triples.pooled(4)]
            };
            assert_eq!(pooled(parted.counts), pooled(whole.counts));
        }
    }
}
