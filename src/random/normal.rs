//! Standard normal variates by the ziggurat (Marsaglia and Tsang 2000), a block at a time. It is
//! written by hand because the library's gives one value at a time, which is too slow.
//!
//! One word gives a layer (its low bits) and a signed position across it (its top 52). All but 0.2%
//! of points lie under the next layer up and are accepted in vector registers; the rest are mended
//! afterwards.

use std::num::NonZero;
use std::sync::LazyLock;

use fearless_simd::{Simd, f64x2, f64x4, prelude::*, u64x4};

use super::Stream;
use super::stream::{Words, unit};
use crate::math::simd::LANES;
use crate::vectorized;

const LAYERS: usize = 2048;
/// Groups of eight words between two rounds of mending.
const GROUPS: usize = 64;
/// Where the tail begins, and the area of each layer: the pair for which the layers reach the peak.
const TAIL: f64 = 4.216_370_409_511_897;
const AREA: f64 = 0.000_612_606_517_624_046_1;

struct Ziggurat {
    /// The half-width of each layer, from the base up to 0.
    edges: [f64; LAYERS + 1],
    /// How much higher each layer's top is than its bottom, as a share of the bottom.
    growths: [f64; LAYERS],
}

static ZIGGURAT: LazyLock<Ziggurat> = LazyLock::new(|| {
    let (mut edges, mut growths) = ([0.0; LAYERS + 1], [0.0; LAYERS]);
    let mut height = libm::exp(-0.5 * TAIL * TAIL);
    (edges[0], edges[1]) = (AREA / height, TAIL);
    for layer in 1..LAYERS {
        growths[layer] = AREA / edges[layer] / height;
        height += AREA / edges[layer];
        edges[layer + 1] = if layer + 1 < LAYERS { (-2.0 * libm::log(height)).sqrt() } else { 0.0 };
    }
    Ziggurat { edges, growths }
});

impl Ziggurat {
    /// Replaces four words by their points, and gives a bit for each that stays a word because its point
    /// is not yet accepted.
    #[inline(always)]
    fn propose<S: Simd>(&self, simd: S, slots: &mut [u64; 4]) -> u64 {
        let ((outer, inner), words) = (self.edges_of(simd, slots), u64x4::from_slice(simd, slots));
        let from_2_to_4: f64x4<S> = ((words >> 12) | 2f64.to_bits()).bitcast();
        let points = (from_2_to_4 - 3.0) * outer;
        let is_pending = points.abs().simd_ge(inner);
        *slots = *is_pending.select(words, points.bitcast());
        is_pending.to_bitmask()
    }

    /// Fills `out` with proposals, and gives the bits of each four. Words are made a few groups ahead of
    /// their use, so that the generators and the table's loads overlap.
    #[inline(always)]
    fn propose_all<S: Simd>(
        &self,
        simd: S,
        words: &mut Words<S>,
        out: &mut [[u64; LANES]],
    ) -> [[u8; 2]; GROUPS] {
        const AHEAD: usize = 4;
        let (mut pending, len) = ([[0; 2]; GROUPS], out.len().min(GROUPS));
        for group in 0..len + AHEAD {
            if group < len {
                out[group] = *words.next_lanes();
            }
            if let Some(ready) = group.checked_sub(AHEAD) {
                let fours = out[ready].as_chunks_mut().0;
                pending[ready] = [
                    self.propose(simd, &mut fours[0]) as u8,
                    self.propose(simd, &mut fours[1]) as u8,
                ];
            }
        }
        pending
    }

    /// The edges of four words' layers, and of the layers above. One load fetches both.
    #[inline(always)]
    fn edges_of<S: Simd>(&self, simd: S, words: &[u64; 4]) -> (f64x4<S>, f64x4<S>) {
        let pair = |lane: usize| {
            f64x2::from_slice(simd, &self.edges[words[lane] as usize % LAYERS..][..2])
        };
        pair(0).combine(pair(1)).deinterleave(pair(2).combine(pair(3)))
    }

    /// The variate of a word, drawing more where its point is in a wedge or the tail.
    fn finish(&self, mut word: u64, stream: &mut Stream) -> f64 {
        loop {
            let layer = word as usize % LAYERS;
            let point = (2.0 * unit(word) - 1.0) * self.edges[layer];
            if point.abs() < self.edges[layer + 1] {
                return point;
            }
            if layer == 0 {
                return tail(stream).copysign(point);
            }
            // The bell is e^rise times as high at the point as at the edge, and 1 + r ≤ eʳ ≤ 1 + r + r².
            let rise = 0.5 * (self.edges[layer] - point) * (self.edges[layer] + point);
            let height = stream.uniform() * self.growths[layer];
            if height < rise || height < rise + rise * rise && height < libm::expm1(rise) {
                return point;
            }
            word = stream.word();
        }
    }
}

/// The positions of the set bits, where each byte holds four.
#[inline(always)]
pub(super) fn set_bits(fours: &[u8]) -> impl Iterator<Item = usize> {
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

/// A normal variate beyond `TAIL` (Marsaglia 1964).
fn tail(stream: &mut Stream) -> f64 {
    loop {
        let beyond = -libm::log(stream.uniform()) / TAIL;
        if -2.0 * libm::log(stream.uniform()) > beyond * beyond {
            return TAIL + beyond;
        }
    }
}

impl Stream {
    /// A standard normal variate.
    pub fn normal(&mut self) -> f64 {
        ZIGGURAT.finish(self.word(), self)
    }

    /// Standard normal variates.
    pub fn fill_normal(&mut self, out: &mut [f64]) {
        let (ziggurat, (groups, rest)) = (&*ZIGGURAT, out.as_chunks_mut::<LANES>());
        for part in groups.chunks_mut(GROUPS) {
            let part: &mut [[u64; LANES]] = bytemuck::cast_slice_mut(part);
            let pending = vectorized!(simd => self.with_words(simd, #[inline(always)] |words| ziggurat.propose_all(simd, words, part)));
            for place in set_bits(pending.as_flattened()) {
                let slot = &mut part.as_flattened_mut()[place];
                *slot = ziggurat.finish(*slot, self).to_bits();
            }
        }
        rest.fill_with(|| self.normal());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::special::normal_cdf;

    #[test]
    fn the_top_layer_reaches_the_peak() {
        let (edge, growth) = (ZIGGURAT.edges[LAYERS - 1], ZIGGURAT.growths[LAYERS - 1]);
        assert!(((-0.5 * edge * edge).exp() * (1.0 + growth) - 1.0).abs() < 1e-11);
    }

    #[test]
    fn the_far_tails_have_their_share() {
        let (mut stream, mut values) = (Stream::new(1, 0), vec![0.0; 10_003]);
        let (cuts, mut counts) = ([3.0, TAIL, 4.5], [0.0; 3]);
        for _ in 0..4000 {
            stream.fill_normal(&mut values);
            for far in values.iter().filter(|value| value.abs() > 3.0) {
                counts
                    .iter_mut()
                    .zip(cuts)
                    .for_each(|(count, cut)| *count += f64::from(far.abs() > cut));
            }
        }
        for (count, cut) in counts.into_iter().zip(cuts) {
            let expected = 4000.0 * 10_003.0 * 2.0 * normal_cdf(-cut);
            assert!((count - expected).abs() < 4.5 * expected.sqrt(), "{count} beyond {cut}");
        }
    }
}
