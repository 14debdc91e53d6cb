//! A stretch of a generator's sequence, counted for its tests.

use rayon::prelude::*;

use super::cells::Counts;
use super::source::{Design, Source};
use crate::stats::Merge;

/// The raw integers that the recurrence shows.
pub const RECENT: usize = 6;
/// The numbers drawn at once, few enough to stay in the cache.
pub const CHUNK: u64 = 3072;
/// A thread's part of the sequence. It is a multiple of 6, so that it cuts no pair or triple.
const PART: u64 = 128 * CHUNK;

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
        let design = self.design;
        let counts = if let Source::Congruential(map, seed) = self.source {
            let parts = (left / PART).min(32 * rayon::current_num_threads() as u64);
            let after = |numbers: u64| map.repeated(numbers.into()).apply(seed);
            // The last few are drawn here too, to be remembered.
            let last = RECENT as u64 + 1;
            self.source = design.start(after(parts * PART - last));
            self.length += parts * PART - last;
            self.draw(last);
            let draw = |part| Self::new(design, after(part * PART)).draw(PART);
            counted((0..parts).into_par_iter().map(draw))
        } else {
            // The others cannot leap ahead, so threads take turns to draw, and count side by side.
            counted((0..(left / PART).min(64)).map(|_| self.draw(PART)).par_bridge())
        };
        self.counts.merge(&counts);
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

/// The counts of whole parts, in any order.
fn counted(parts: impl ParallelIterator<Item = Vec<u8>>) -> Counts {
    let of_part = |bytes: Vec<u8>| {
        let mut counts = Counts::new();
        counts.add(&bytes);
        counts
    };
    parts.map(of_part).reduce(Counts::new, |mut counts, more| {
        counts.merge(&more);
        counts
    })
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
