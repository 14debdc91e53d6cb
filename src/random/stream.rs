//! Streams of random words: eight xoshiro256++ generators (Blackman and Vigna 2021) side by side.
//!
//! It is written by hand because the library generators give one word at a time, which is too slow.

use std::convert::Infallible;

use fearless_simd::{Simd, prelude::*, u64x8};

use super::xoshiro::{GOLDEN, mix, step};
use crate::math::simd::LANES;
use crate::vectorized;

/// The words that the one-at-a-time methods draw ahead.
const AHEAD: usize = 4 * LANES;

/// The trials after which a run is long. Seeded results depend on it.
const LONG_RUN: u64 = 1 << 20;

/// The same calls on the same stream always give the same values. It also serves as a `rand::Rng`.
#[derive(Clone, Debug)]
pub struct Stream {
    state: [[u64; LANES]; 4],
    ahead: [u64; AHEAD],
    used: usize,
    /// Whether samplers may build tables that only a long run repays.
    pub(super) is_in_long_run: bool,
}

/// The middle of one of 2⁵² equal cells of (0, 1), so never 0 or 1.
#[inline(always)]
pub fn unit(word: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | word >> 12) - (1.0 - f64::EPSILON / 2.0)
}

/// The generators in vector registers, for a kernel that uses words as they are made.
pub struct Words<S: Simd>([u64x8<S>; 4]);

impl<S: Simd> Words<S> {
    #[inline(always)]
    pub fn next_lanes(&mut self) -> u64x8<S> {
        let (a, sum) = (self.0[0], self.0[0] + self.0[3]);
        self.0 = step(self.0);
        ((sum << 23) | (sum >> 41)) + a
    }
}

impl Stream {
    /// The stream of one chain, or of anything else that has a number.
    pub fn new(seed: u64, index: u64) -> Self {
        let (mut key, offset) = (mix(seed), mix(index));
        let mut next = |_| {
            key = key.wrapping_add(GOLDEN);
            mix(mix(key).wrapping_add(offset))
        };
        let state = std::array::from_fn(|_| std::array::from_fn(&mut next));
        Self { state, ahead: [0; AHEAD], used: AHEAD, is_in_long_run: false }
    }

    /// The stream of one block, where each has `len` trials.
    pub fn of_block(seed: u64, index: u64, len: u64) -> Self {
        Self { is_in_long_run: index.saturating_mul(len) >= LONG_RUN, ..Self::new(seed, index) }
    }

    /// A stream for work outside the numbered blocks and chains, such as a pilot run.
    pub fn aside(seed: u64, purpose: u64) -> Self {
        Self::new(seed, !purpose)
    }

    /// An independent stream, keyed by the next words of this one.
    pub fn split(&mut self) -> Self {
        Self::new(self.word(), self.word())
    }

    /// Lends the generators to a kernel inside `vectorized!`. Mark the closure `#[inline(always)]`.
    #[inline(always)]
    pub fn with_words<S: Simd, T>(
        &mut self,
        simd: S,
        kernel: impl FnOnce(&mut Words<S>) -> T,
    ) -> T {
        let [a, b, c, d] = self.state;
        let mut words =
            Words([a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)]);
        let result = kernel(&mut words);
        let [a, b, c, d] = words.0;
        self.state = [*a, *b, *c, *d];
        result
    }

    /// Fills `out` eight values at a time, from eight words each.
    #[inline(always)]
    pub fn fill_with<S: Simd, T: Copy>(
        &mut self,
        simd: S,
        out: &mut [T],
        convert: impl Fn(u64x8<S>) -> [T; LANES],
    ) {
        self.with_words(
            simd,
            #[inline(always)]
            |words| {
                let (chunks, rest) = out.as_chunks_mut();
                for chunk in chunks {
                    *chunk = convert(words.next_lanes());
                }
                if !rest.is_empty() {
                    rest.copy_from_slice(&convert(words.next_lanes())[..rest.len()]);
                }
            },
        );
    }

    pub fn fill_words(&mut self, out: &mut [u64]) {
        vectorized!(simd => self.fill_with(simd, out, #[inline(always)] |words| *words));
    }

    /// Uniforms strictly inside (0, 1).
    pub fn fill_uniform(&mut self, out: &mut [f64]) {
        vectorized!(simd => self.fill_with(simd, out, #[inline(always)] |words| {
            let mut uniforms = [0.0; LANES];
            for lane in 0..LANES {
                uniforms[lane] = unit(words[lane]);
            }
            uniforms
        }));
    }

    #[inline]
    pub fn word(&mut self) -> u64 {
        if self.used >= AHEAD {
            self.draw_ahead();
        }
        self.used += 1;
        self.ahead[(self.used - 1) % AHEAD]
    }

    #[inline(never)]
    fn draw_ahead(&mut self) {
        let mut ahead = [0; AHEAD];
        self.fill_words(&mut ahead);
        (self.ahead, self.used) = (ahead, 0);
    }

    /// A uniform strictly inside (0, 1).
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        unit(self.word())
    }

    /// A whole number under `bound`, unbiased by Lemire's (2019) rejection step.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.word()) * u128::from(bound);
            if product as u64 >= bound || product as u64 >= bound.wrapping_neg() % bound {
                return (product >> 64) as u64;
            }
        }
    }
}

impl rand::TryRng for Stream {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.word() >> 32) as u32)
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.word())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand::rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::math::simd::at_every_level;
    use crate::stats::Comoments;

    #[test]
    fn each_lane_is_the_library_xoshiro() {
        let mut stream = Stream::new(7, 3);
        let state = stream.state;
        let mut words = [0; 50 * LANES];
        stream.fill_words(&mut words);
        for lane in 0..LANES {
            let seed = bytemuck::cast(state.map(|row| row[lane].to_le()));
            let mut reference = Xoshiro256PlusPlus::from_seed(seed);
            assert!(
                words.iter().skip(lane).step_by(LANES).all(|&word| word == reference.next_u64())
            );
        }
    }

    #[test]
    fn uniforms_lie_strictly_inside_the_unit_interval() {
        assert!(unit(0) > 0.0 && unit(u64::MAX) < 1.0);
        assert_eq!(unit(0), 1.0 - unit(u64::MAX));
    }

    #[test]
    fn neighbouring_streams_are_uncorrelated() {
        const N: usize = 40_001;
        let uniforms = |seed, index| {
            at_every_level(|| {
                let mut values = vec![0.0; N];
                Stream::new(seed, index).fill_uniform(&mut values);
                values
            })
        };
        let limit = 4.5 / (N as f64).sqrt();
        for (seed, index) in [(0, 1), (1, 0), (1, 1), (0, u64::MAX)] {
            assert!(
                Comoments::of(&uniforms(0, 0), &uniforms(seed, index)).correlation().abs() < limit
            );
        }
        let firsts: Vec<f64> =
            (0..=N as u64).map(|index| Stream::new(5, index).uniform()).collect();
        assert!(Comoments::of(&firsts[1..], &firsts[..N]).correlation().abs() < limit);
    }
}
