//! The ziggurat (Marsaglia and Tsang 2000), a block at a time. It is written by hand because the
//! library's gives one value at a time, which is too slow.
//!
//! Layers of equal area cover a density. One word gives a layer (its low bits) and a position across it
//! (its top 52). Nearly all points lie under the next layer up and are accepted in vector registers;
//! the rest are mended afterwards.

use std::num::NonZero;

use fearless_simd::{Simd, f64x2, f64x4, prelude::*, u64x4};

use super::Stream;
use super::stream::Words;
use crate::math::simd::LANES;
use crate::vectorized;

pub const LAYERS: usize = 2048;
/// Groups of eight words between two rounds of mending.
const GROUPS: usize = 64;

pub trait Ziggurat {
    /// Whether each layer reaches to both sides of the mode, or only from the mode to its edge.
    const IS_SYMMETRIC: bool;

    fn mode(&self) -> f64;

    /// The distance from the mode to each layer's edge. No point of a layer is accepted at once if its
    /// edge or the next is NaN.
    fn edges(&self) -> &[f64; LAYERS + 1];

    /// The variate of a word, drawing more where its point is in a wedge or the tail.
    fn finish(&self, word: u64, stream: &mut Stream) -> f64;

    fn fill(&self, stream: &mut Stream, out: &mut [f64]) {
        let (groups, rest) = out.as_chunks_mut::<LANES>();
        for part in groups.chunks_mut(GROUPS) {
            let part: &mut [[u64; LANES]] = bytemuck::cast_slice_mut(part);
            let pending = vectorized!(simd => stream.with_words(simd, #[inline(always)] |words| propose_all(simd, self, words, part)));
            for place in set_bits(pending.as_flattened()) {
                let slot = &mut part.as_flattened_mut()[place];
                *slot = self.finish(*slot, stream).to_bits();
            }
        }
        rest.fill_with(|| self.finish(stream.word(), stream));
    }
}

/// Fills `out` with variates, and gives a bit for each place that is still a word, four to a byte. Words
/// are made a few groups ahead of their use, so that the generators and the table's loads overlap.
#[inline(always)]
fn propose_all<S: Simd, Z: Ziggurat + ?Sized>(
    simd: S,
    ziggurat: &Z,
    words: &mut Words<S>,
    out: &mut [[u64; LANES]],
) -> [[u8; 2]; GROUPS] {
    const AHEAD: usize = 4;
    let (mut accepted, len) = ([[0b1111; 2]; GROUPS], out.len().min(GROUPS));
    let (edges, mode) = (ziggurat.edges(), ziggurat.mode());
    for group in 0..len + AHEAD {
        if group < len {
            out[group] = *words.next_lanes();
        }
        if let Some(ready) = group.checked_sub(AHEAD) {
            let fours = out[ready].as_chunks_mut().0;
            accepted[ready] = [
                propose::<S, Z>(simd, edges, mode, &mut fours[0]),
                propose::<S, Z>(simd, edges, mode, &mut fours[1]),
            ];
        }
    }
    accepted.as_flattened_mut().iter_mut().for_each(|four| *four ^= 0b1111);
    accepted
}

/// Replaces each of four words whose point is accepted by its variate, and gives a bit for each.
#[inline(always)]
fn propose<S: Simd, Z: Ziggurat + ?Sized>(
    simd: S,
    edges: &[f64; LAYERS + 1],
    mode: f64,
    slots: &mut [u64; 4],
) -> u8 {
    // One load fetches a layer's edge and the next.
    let pair = |lane: usize| f64x2::from_slice(simd, &edges[slots[lane] as usize % LAYERS..][..2]);
    let (outer, inner) = pair(0).combine(pair(1)).deinterleave(pair(2).combine(pair(3)));
    let words = u64x4::from_slice(simd, slots);
    // [2, 4) less 3, or [1, 2) less 1.
    let (low, zero) = if Z::IS_SYMMETRIC { (2f64, 3.0) } else { (1.0, 1.0) };
    let points = (((words >> 12) | low.to_bits()).bitcast::<f64x4<S>>() - zero) * outer;
    let (inner, values) =
        if Z::IS_SYMMETRIC { (inner, points) } else { (inner.abs(), points + mode) };
    let is_accepted = points.abs().simd_lt(inner);
    *slots = *is_accepted.select(values.bitcast(), words);
    is_accepted.to_bitmask() as u8
}

/// The positions of the set bits, where each byte holds four.
#[inline(always)]
pub fn set_bits(fours: &[u8]) -> impl Iterator<Item = usize> {
    fours.as_chunks::<16>().0.iter().enumerate().flat_map(|(sixty_four, bytes)| {
        // Two words interleave into one, so that there are half as many to test.
        let [low, high] = bytemuck::cast::<_, [u64; 2]>(*bytes).map(u64::from_le);
        let mut bits = low | high << 4;
        std::iter::from_fn(move || {
            let bit = NonZero::new(bits)?.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(64 * sixty_four + 32 * (bit >> 2 & 1) + 4 * (bit >> 3) + (bit & 3))
        })
    })
}
