//! Random indices in bulk, exactly unbiased by Lemire's (2019) rejection step.
//!
//! An index under n is the high half of r·n, and r is drawn again if the low half is under 2ʷ mod n.
//! It is written by hand because the libraries spend a whole word and a call on each index.

use super::Stream;
use crate::vectorized;

/// The 32-bit draws that are made at once.
const PART: usize = 512;

/// The high and the low half of a product.
#[inline(always)]
fn times(a: u16, b: u16) -> (u16, u16) {
    (((u32::from(a) * u32::from(b)) >> 16) as u16, a.wrapping_mul(b))
}

/// Multiplies each draw, given as its two halves, twice by the bound. Each product's overflow is an
/// index, and the rest replaces the draw. Returns the least high half of those rests.
#[inline(always)]
fn split_pairs(
    highs: &mut [u16],
    lows: &mut [u16],
    bounds: &[u16],
    first: &mut [u16],
    second: &mut [u16],
) -> u16 {
    let mut least = u16::MAX;
    for ((((high, low), &bound), first), second) in
        highs.iter_mut().zip(lows).zip(bounds).zip(first).zip(second)
    {
        let (mut upper, mut lower) = (*high, *low);
        for index in [first, second] {
            let ((top, middle), (carried, bottom)) = (times(upper, bound), times(lower, bound));
            (upper, lower) = (middle.wrapping_add(carried), bottom);
            *index = top.wrapping_add(u16::from(upper < carried));
        }
        (*high, *low, least) = (upper, lower, least.min(upper));
    }
    least
}

/// Turns draws into indices. Returns whether any may have to be rejected.
#[inline(always)]
fn scale(draws: &[u32], out: &mut [u32], first: u32, bound: impl Fn(u32) -> u32) -> bool {
    let (mut at, mut doubts) = (first, 0);
    for (index, &draw) in out.iter_mut().zip(draws) {
        *index = ((u64::from(draw) * u64::from(bound(at))) >> 32) as u32;
        doubts |= u32::from(draw.wrapping_mul(bound(at)) < bound(at));
        at = at.wrapping_add(1);
    }
    doubts != 0
}

impl Stream {
    /// Indices under a bound n of at least 1, four from each word. An index under n² is a pair of
    /// them (Brackett-Rozinsky and Lemire 2024), and its rejections are rare.
    pub fn fill_small_indices(&mut self, bound: u16, out: &mut [u16]) {
        let pairs = u32::from(bound) * u32::from(bound);
        let threshold = pairs.wrapping_neg() % pairs;
        let (doubtful, mut words) = (threshold.div_ceil(1 << 16) as u16, [0; PART / 2]);
        // Read from memory, the bound stays 16 bits wide, which doubles the lanes that multiply.
        let bounds = [bound; PART];
        for part in out.chunks_mut(2 * PART) {
            let (first, second) = part.split_at_mut(part.len() / 2);
            let len = first.len();
            self.fill_words(&mut words[..len.div_ceil(2)]);
            let (highs, lows) = bytemuck::cast_slice_mut::<u64, u16>(&mut words).split_at_mut(len);
            if vectorized!(split_pairs(highs, lows, &bounds, first, second)) < doubtful {
                for (start, run) in (0..).step_by(32).zip(highs.chunks(32)) {
                    if run.iter().fold(false, |any, &high| any | (high < doubtful)) {
                        let rest = |at: usize| u32::from(highs[at]) << 16 | u32::from(lows[at]);
                        for at in (start..start + run.len()).filter(|&at| rest(at) < threshold) {
                            [first[at], second[at]] =
                                [(); 2].map(|()| self.below(bound.into()) as u16);
                        }
                    }
                }
            }
            second[len..].fill_with(|| self.below(bound.into()) as u16);
        }
    }

    /// Sets `out[i]` to an index under `bound(i)`, which is at least 1. Each word gives two.
    #[inline(always)]
    pub fn fill_indices(&mut self, out: &mut [u32], bound: impl Fn(u32) -> u32 + Copy) {
        let mut words = [0; PART / 2];
        for (first, part) in (0..).step_by(PART).zip(out.chunks_mut(PART)) {
            self.fill_words(&mut words[..part.len().div_ceil(2)]);
            let draws = bytemuck::cast_slice::<u64, u32>(&words);
            if vectorized!(scale(draws, part, first, bound)) {
                for ((index, draw), bound) in part.iter_mut().zip(draws).zip((first..).map(bound)) {
                    let low = draw.wrapping_mul(bound);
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
        let (shift, mut others) = (lanes.ilog2(), [0; PART]);
        for first in (lanes..values.len()).step_by(PART) {
            let others = &mut others[..PART.min(values.len() - first)];
            self.fill_indices(others, move |i| ((first as u32 + i) >> shift) + 1);
            let lane_of = lanes as u32 - 1;
            vectorized!(for (at, other) in (first as u32..).zip(others.iter_mut()) {
                *other = *other << shift | at & lane_of;
            });
            let values = &mut values[..first + others.len()];
            (first..values.len())
                .zip(&*others)
                .for_each(|(at, &other)| values.swap(at, other as usize));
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

    /// Under 56,755², a third of the pairs have two draws that give them and the rest have one.
    /// Without rejection those would be half of what is drawn.
    #[test]
    fn pairs_of_small_indices_are_rejected_fairly() {
        const BOUND: u64 = 56_755;
        let mut indices = vec![0; 60 * PART];
        Stream::new(4, 0).fill_small_indices(BOUND as u16, &mut indices);
        let pair =
            |part: &[u16], at: usize| u64::from(part[at]) * BOUND + u64::from(part[PART + at]);
        let pairs =
            indices.chunks(2 * PART).flat_map(|part| (0..PART).map(move |at| pair(part, at)));
        let first_draw = |pair: u64| (pair << 32).div_ceil(BOUND * BOUND);
        let doubled = pairs.filter(|&pair| first_draw(pair + 1) - first_draw(pair) == 2).count();
        assert!((doubled as f64 / (30 * PART) as f64 - 1.0 / 3.0).abs() < 0.017, "{doubled}");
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
