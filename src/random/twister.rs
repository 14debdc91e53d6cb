//! The Mersenne Twister MT19937 (Matsumoto and Nishimura 1998). It is written by hand because the
//! library's gives one number at a time, which takes longer than all the counting of them.

use crate::vectorized;

const N: usize = 624;
const M: usize = 397;

#[derive(Clone)]
pub struct Twister {
    words: [u32; N],
    used: usize,
}

impl Twister {
    pub fn new(seed: u32) -> Self {
        let mut words = [seed; N];
        for i in 1..N {
            let before = words[i - 1];
            words[i] = (before ^ before >> 30).wrapping_mul(1_812_433_253).wrapping_add(i as u32);
        }
        Self { words, used: N }
    }

    pub fn fill(&mut self, mut out: &mut [u64]) {
        vectorized!(while !out.is_empty() {
            if self.used == N {
                twist(&mut self.words);
                self.used = 0;
            }
            let len = out.len().min(N - self.used);
            let part = out.split_off_mut(..len).unwrap_or_default();
            for (number, &word) in part.iter_mut().zip(&self.words[self.used..]) {
                *number = tempered(word).into();
            }
            self.used += len;
        });
    }
}

/// xₖ₊ₙ = xₖ₊ₘ ⊕ (the top bit of xₖ with the rest of xₖ₊₁)·A, for the next n words.
#[inline(always)]
fn twist(words: &mut [u32; N]) {
    let mut x = [0; 2 * N];
    x[..N].copy_from_slice(words);
    for k in 0..N {
        let joined = x[k] & 1 << 31 | x[k + 1] & u32::MAX >> 1;
        x[k + N] = x[k + M] ^ joined >> 1 ^ (joined & 1).wrapping_neg() & 0x9908_b0df;
    }
    words.copy_from_slice(&x[N..]);
}

#[inline(always)]
fn tempered(y: u32) -> u32 {
    let y = y ^ y >> 11;
    let y = y ^ y << 7 & 0x9d2c_5680;
    let y = y ^ y << 15 & 0xefc6_0000;
    y ^ y >> 18
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::simd::at_every_level;

    #[test]
    fn gives_the_librarys_numbers_in_pieces_of_any_size() {
        for (seed, piece) in [(0, 1), (5489, 623), (7, 624), (u32::MAX, 2000)] {
            let found = at_every_level(|| {
                let (mut twister, mut numbers) = (Twister::new(seed), [0; 5000]);
                numbers.chunks_mut(piece).for_each(|piece| twister.fill(piece));
                numbers.iter().map(|&number| number as f64).collect()
            });
            let mut library = rand_mt::Mt::new(seed);
            assert!(found.iter().all(|&number| number == f64::from(library.next_u32())));
        }
    }
}
