//! Random indices in bulk, exactly unbiased by Lemire's (2019) rejection step.
//!
//! An index under n is the high half of r·n, and r is drawn again if the low half is under 2ʷ mod n.
//! It is written by hand because the libraries spend a whole word and a call on each index.

use fearless_simd::{prelude::*, u16x32};

use super::Stream;
use crate::vectorized;

/// The 16-bit indices in one round of words.
const ROUND: usize = 32;

impl Stream {
    /// Indices under a bound of at least 1, four from each word.
    pub fn fill_small_indices(&mut self, bound: u16, out: &mut [u16]) {
        let threshold = bound.wrapping_neg() % bound;
        // Where many rounds would hold a reject, redrawing in all costs less than guessing wrong.
        let rejects_often = threshold > 400;
        vectorized!(simd => self.with_words(simd, #[inline(always)] |words| {
            let (bounds, thresholds) = (u16x32::splat(simd, bound), u16x32::splat(simd, threshold));
            for round in out.chunks_mut(ROUND) {
                let mut raw: u16x32<_> = words.next_lanes().bitcast();
                let mut rejected = (raw * bounds).simd_lt(thresholds);
                let mut redraws = rejects_often || rejected.any_true();
                while redraws {
                    raw = rejected.select(words.next_lanes().bitcast(), raw);
                    rejected = (raw * bounds).simd_lt(thresholds);
                    redraws = rejected.any_true();
                }
                match <&mut [u16; ROUND]>::try_from(&mut *round) {
                    Ok(whole) => *whole = *raw,
                    Err(_) => round.copy_from_slice(&(*raw)[..round.len()]),
                }
            }
        }));
        vectorized!(for raw in out {
            *raw = ((u32::from(*raw) * u32::from(bound)) >> 16) as u16;
        });
    }

    /// Sets `out[i]` to an index under `bound(i)`, which is at least 1. Each word gives two.
    #[inline(always)]
    pub fn fill_indices(&mut self, out: &mut [u32], bound: impl Fn(u32) -> u32 + Copy) {
        const PART: usize = 256;
        let mut words = [0; PART / 2];
        for (first, part) in (0..).step_by(PART).zip(out.chunks_mut(PART)) {
            self.fill_words(&mut words[..part.len().div_ceil(2)]);
            let raw = &bytemuck::cast_slice::<u64, u32>(&words)[..part.len()];
            let may_reject = vectorized!({
                let mut any = false;
                for (i, (index, &raw)) in part.iter_mut().zip(raw).enumerate() {
                    let bound = bound(first + i as u32);
                    *index = ((u64::from(raw) * u64::from(bound)) >> 32) as u32;
                    any |= raw.wrapping_mul(bound) < bound;
                }
                any
            });
            if may_reject {
                for ((index, raw), bound) in part.iter_mut().zip(raw).zip((first..).map(bound)) {
                    let low = raw.wrapping_mul(bound);
                    if low < bound && low < bound.wrapping_neg() % bound {
                        *index = self.below(bound.into()) as u32;
                    }
                }
            }
        }
    }

    /// Shuffles each of `lanes` vectors by Fisher and Yates's method. They are stored as rows of
    /// lanes, and `lanes` is a power of two.
    pub fn shuffle<T>(&mut self, values: &mut [T], lanes: usize) {
        const PART: usize = 1024;
        let (shift, mut others) = (lanes.ilog2(), [0; PART]);
        for first in (lanes..values.len()).step_by(PART) {
            let others = &mut others[..PART.min(values.len() - first)];
            self.fill_indices(others, |i| ((first as u32 + i) >> shift) + 1);
            for (at, &row) in (first..).zip(&*others) {
                values.swap(at, (row as usize) << shift | at & (lanes - 1));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::math::simd::at_every_level;

    /// Pearson's χ² against equal chances lies within 4.5 standard deviations of its mean.
    fn assert_uniform(values: impl Iterator<Item = u64>, cells: usize) {
        let mut counts = HashMap::new();
        values.for_each(|value| *counts.entry(value).or_insert(0.0) += 1.0);
        let (expected, df) = (counts.values().sum::<f64>() / cells as f64, cells as f64 - 1.0);
        let pearson: f64 = counts.values().map(|count| (count - expected).powi(2) / expected).sum();
        assert_eq!(counts.len(), cells);
        assert!((pearson - df).abs() <= 4.5 * (2.0 * df).sqrt(), "{pearson} on {df}");
    }

    /// Without rejection, a bound of 26,214 would give half of its indices 3 chances to the others' 2.
    #[test]
    fn small_indices_are_uniform_on_every_processor() {
        for bound in [1, 30, 1000, 26_214] {
            let indices = at_every_level(|| {
                let mut indices = vec![0; 600_001];
                Stream::new(1, 0).fill_small_indices(bound, &mut indices);
                indices.into_iter().map(f64::from).collect()
            });
            assert_uniform(indices.iter().map(|&index| index as u64), bound.into());
        }
    }

    /// Without rejection, multiples of 3 would get half of the draws under 3·2³⁰.
    #[test]
    fn large_indices_are_uniform() {
        let mut indices = vec![0; 30_001];
        Stream::new(2, 0).fill_indices(&mut indices, |_| 3 << 30);
        assert_uniform(indices.iter().map(|index| u64::from(index % 3)), 3);
    }

    #[test]
    fn every_order_is_equally_likely() {
        const LANES: usize = 1 << 14;
        let mut values: Vec<u64> = (0..5 * LANES).map(|at| (at / LANES) as u64).collect();
        Stream::new(3, 0).shuffle(&mut values, LANES);
        let order = |lane| values[lane..].iter().step_by(LANES).fold(0, |key, row| 5 * key + row);
        assert_uniform((0..LANES).map(order), 120);
    }
}
