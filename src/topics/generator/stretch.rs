//! A stretch of a generator's sequence, counted for its tests.

use rayon::prelude::*;

use super::cells::Cells;
use super::source::{Design, Source};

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
    pub singles: Cells<1, 8>,
    pub pairs: Cells<2, 6>,
    pub triples: Cells<3, 4>,
}

impl Stretch {
    pub fn new(design: Design, seed: u64) -> Self {
        Self {
            design,
            source: design.start(seed),
            length: 0,
            recent: vec![seed],
            singles: Cells::new(),
            pairs: Cells::new(),
            triples: Cells::new(),
        }
    }

    /// Grows for a few milliseconds, to at most `target`. Threads share the work if the
    /// generator can leap ahead.
    pub fn grow(&mut self, target: u64) {
        let (design, first) = (self.design, (PART - self.length % PART).min(target - self.length));
        let starts = (self.length + first..target).step_by(PART as usize);
        let parts: Vec<_> = starts
            .take(8 * rayon::current_num_threads() - 1)
            .map_while(|start| Some((self.source.leap(start - self.length)?, target - start)))
            .collect();
        if parts.is_empty() {
            return self.draw(first);
        }
        let part = |(seed, left): (u64, u64)| {
            let mut part = Self::new(design, seed);
            part.draw(left.min(PART));
            part
        };
        let later = || parts.into_par_iter().map(part).collect::<Vec<_>>();
        for part in rayon::join(|| self.draw(first), later).1 {
            self.append(part);
        }
    }

    fn draw(&mut self, count: u64) {
        let (mut raws, mut bytes) = ([0; CHUNK as usize], [0; CHUNK as usize]);
        for done in (0..count).step_by(CHUNK as usize) {
            let size = (count - done).min(CHUNK) as usize;
            let (raws, bytes) = (&mut raws[..size], &mut bytes[..size]);
            self.source.fill(raws);
            self.design.leading_bytes(raws, bytes);
            self.singles.add(bytes);
            self.pairs.add(bytes);
            self.triples.add(bytes);
            self.remember(raws);
        }
        self.length += count;
    }

    fn append(&mut self, later: Self) {
        // Its seed is this stretch's last number.
        self.recent.pop();
        self.remember(&later.recent);
        self.source = later.source;
        self.length += later.length;
        self.singles.append(later.singles);
        self.pairs.append(later.pairs);
        self.triples.append(later.triples);
    }

    fn remember(&mut self, raws: &[u64]) {
        self.recent.extend(&raws[raws.len().saturating_sub(RECENT + 1)..]);
        self.recent.drain(..self.recent.len().saturating_sub(RECENT + 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::congruential::Congruence;

    #[test]
    fn leaping_ahead_counts_what_drawing_in_order_does() {
        for (m, target) in [((1 << 31) - 1, 2 * PART + 2), (1 << 64, 3 * PART - 5)] {
            let design = Design::Congruential(Congruence { a: 16807, c: 11, m });
            let [mut whole, mut parted] = [0; 2].map(|_| Stretch::new(design, u64::MAX));
            whole.draw(target + 2);
            for end in [1, 2, 7, target] {
                parted.grow(end);
                assert_eq!(parted.length, end);
            }
            parted.grow(target + 2);
            assert_eq!(parted.recent, whole.recent);
            assert_eq!(parted.singles.pooled(8), whole.singles.pooled(8));
            assert_eq!(parted.pairs.pooled(6), whole.pairs.pooled(6));
            assert_eq!(parted.triples.pooled(4), whole.triples.pooled(4));
        }
    }
}
