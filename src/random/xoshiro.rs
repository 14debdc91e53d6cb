//! One xoshiro256++ generator (Blackman and Vigna 2021). It is written by hand because the library's
//! cannot leap by a chosen distance, which lets threads share its sequence.

use std::ops::{BitOr, BitXor, Shl, Shr};

pub(super) const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

type State = [u64; 4];

#[derive(Clone, Copy)]
pub struct Xoshiro(State);

/// Many steps at once. A step is linear in the state's bits, so this is what each bit alone becomes.
pub struct Leap(Vec<State>);

/// SplitMix64's output function, a bijection.
pub(super) fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

/// The next state, in words or in vectors of them.
#[inline(always)]
pub(super) fn step<W>([a, b, c, d]: [W; 4]) -> [W; 4]
where
    W: Copy + BitXor<Output = W> + BitOr<Output = W> + Shl<u32, Output = W> + Shr<u32, Output = W>,
{
    let (c, d) = (c ^ a, d ^ b);
    [a ^ d, b ^ c, c ^ (b << 17), (d << 45) | (d >> 19)]
}

impl Xoshiro {
    /// Seeded by SplitMix64, as its authors advise.
    pub fn new(seed: u64) -> Self {
        Self([1, 2, 3, 4].map(|at| mix(seed.wrapping_add(GOLDEN.wrapping_mul(at)))))
    }

    pub fn fill(&mut self, out: &mut [u64]) {
        for word in out {
            let [a, _, _, d] = self.0;
            (*word, self.0) = (a.wrapping_add(d).rotate_left(23).wrapping_add(a), step(self.0));
        }
    }

    pub fn after(self, leap: &Leap) -> Self {
        Self(leap.of(self.0))
    }
}

impl Leap {
    pub fn new(steps: u64) -> Self {
        let alone =
            |bit: usize| std::array::from_fn(|word| u64::from(word == bit / 64) << (bit % 64));
        let mut leap = Self((0..256).map(alone).collect());
        for digit in (0..u64::BITS - steps.leading_zeros()).rev() {
            let doubled = leap.0.iter().map(|&state| leap.of(state));
            leap = Self(
                doubled
                    .map(|state| if steps >> digit & 1 == 1 { step(state) } else { state })
                    .collect(),
            );
        }
        leap
    }

    fn of(&self, state: State) -> State {
        self.0.iter().enumerate().fold([0; 4], |sum, (bit, image)| {
            let mask = (state[bit / 64] >> (bit % 64) & 1).wrapping_neg();
            std::array::from_fn(|word| sum[word] ^ image[word] & mask)
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn gives_the_librarys_numbers_after_any_leap() {
        for (seed, steps) in [(0, 0), (1, 1), (7, 6), (u64::MAX, 10_007)] {
            let (mut library, mut found) = (Xoshiro256PlusPlus::seed_from_u64(seed), [0; 9]);
            Xoshiro::new(seed).after(&Leap::new(steps)).fill(&mut found);
            let wanted = std::iter::repeat_with(|| library.next_u64()).skip(steps as usize);
            assert!(wanted.take(9).eq(found), "{seed}, {steps}");
        }
    }
}
