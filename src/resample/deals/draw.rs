//! Random masks with a given number of bits set.
//!
//! To set exactly k bits, all are set independently with a chance near k/n, and random ones are then
//! flipped until the count is right. No row is favoured, so every subset is equally likely, and it
//! takes about n/64 + √k steps where a shuffle takes k.

use super::{Deals, MOST_LANES};
use crate::random::Stream;
use crate::vectorized;

impl Deals {
    pub(super) fn draw_few(&mut self, ones: usize, stream: &mut Stream) {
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

    /// Scatters bits, and gives each lane's excess of them. A short mask is cheap beside the flips
    /// that mend it, so it is the nearest of a few. That choice looks only at their counts.
    pub(super) fn scatter_best(&mut self, ones: usize, stream: &mut Stream) -> Vec<i64> {
        let mut masks = std::mem::take(&mut self.masks);
        let mut best = self.scatter(&mut masks, ones, stream);
        if self.rows <= 512 {
            let mut others = vec![0; masks.len()];
            for _ in 0..2 {
                let excess = self.scatter(&mut others, ones, stream);
                vectorized!(keep_nearer((&mut masks, &mut best), (&others, &excess)));
            }
        }
        self.masks = masks;
        best
    }

    /// Sets each bit with a chance given in binary digits: from the last digit on, a 1 adds fresh
    /// bits and a 0 thins them. It aims low, because clear bits are the easier to find.
    fn scatter(&self, masks: &mut [u64], ones: usize, stream: &mut Stream) -> Vec<i64> {
        let (share, digits) = (ones as f64 / self.rows as f64, self.rows.ilog2() / 2 + 1);
        let aim = share - (ones as f64).sqrt() * (1.0 - 2.0 * share) / self.rows as f64;
        let chance = ((aim * f64::from(1 << digits)).round() as u32).max(1);
        let mut fresh = [0; 256];
        for part in masks.chunks_mut(fresh.len()) {
            stream.fill_words(part);
            for digit in chance.trailing_zeros() + 1..digits {
                stream.fill_words(&mut fresh[..part.len()]);
                let adds = chance >> digit & 1 == 1;
                for (mask, fresh) in part.iter_mut().zip(&fresh) {
                    *mask = if adds { *mask | fresh } else { *mask & fresh };
                }
            }
        }
        let (last, used) = (masks.len() - self.lanes, u64::MAX >> (self.rows.wrapping_neg() % 64));
        masks[last..].iter_mut().for_each(|mask| *mask &= used);
        let mut excess = vec![-(ones as i64); self.lanes];
        vectorized!(for words in masks.chunks_exact(self.lanes) {
            excess
                .iter_mut()
                .zip(words)
                .for_each(|(sum, word)| *sum += i64::from(word.count_ones()));
        });
        excess
    }

    /// Lanes with too many bits are inverted meanwhile, so that every lane has only to set some.
    pub(super) fn correct(&mut self, excess: &[i64], stream: &mut Stream) {
        let (rows, lanes, masks) = (self.rows as u32, self.lanes, self.masks.as_mut_slice());
        let invert = |masks: &mut [u64]| {
            for words in masks.chunks_exact_mut(lanes) {
                words
                    .iter_mut()
                    .zip(excess)
                    .for_each(|(word, excess)| *word ^= (-excess >> 63) as u64);
            }
        };
        invert(masks);
        let mut needs: Vec<u64> =
            (0..).zip(excess).map(|(lane, by)| by.unsigned_abs() << 32 | lane).collect();
        let mut left = 0;
        for lane in 0..lanes {
            needs[left] = needs[lane];
            left += usize::from(excess[lane] != 0);
        }
        needs.truncate(left);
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
}

/// In each lane, keeps whichever mask has the smaller excess.
#[inline(always)]
fn keep_nearer((masks, best): (&mut [u64], &mut [i64]), (others, excess): (&[u64], &[i64])) {
    for (words, others) in masks.chunks_exact_mut(best.len()).zip(others.chunks_exact(best.len())) {
        for (((word, other), best), excess) in words.iter_mut().zip(others).zip(&*best).zip(excess)
        {
            *word ^= (*word ^ other) & u64::from(excess.abs() < best.abs()).wrapping_neg();
        }
    }
    for (best, &excess) in best.iter_mut().zip(excess) {
        *best = if excess.abs() < best.abs() { excess } else { *best };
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
