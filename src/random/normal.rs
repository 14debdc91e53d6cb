//! Standard normal variates by the ziggurat (Marsaglia and Tsang 2000), a block at a time. It is
//! written by hand because the library's gives one value at a time, which is too slow.
//!
//! One word gives a layer (its low bits) and a signed position across it (its top 52). All but 0.4%
//! of points lie under the next layer up and are accepted in vector registers; the rest are mended
//! afterwards.

use std::sync::LazyLock;

use fearless_simd::{Simd, f64x2, f64x4, f64x8, prelude::*, u64x8};

use super::Stream;
use super::stream::unit;
use crate::math::simd::LANES;
use crate::vectorized;

const LAYERS: usize = 1024;
/// Where the tail begins, and the area of each layer: the pair for which the layers reach the peak.
const TAIL: f64 = 4.038_849_846_109_504;
const AREA: f64 = 0.001_226_324_646_353_088;

struct Ziggurat {
    /// The half-width of each layer, from the base up to 0.
    edges: [f64; LAYERS + 1],
    /// exp(−x²/2) at each edge.
    heights: [f64; LAYERS + 1],
}

static ZIGGURAT: LazyLock<Ziggurat> = LazyLock::new(|| {
    let (mut edges, mut heights) = ([0.0; LAYERS + 1], [1.0; LAYERS + 1]);
    (edges[1], heights[1]) = (TAIL, bell(TAIL));
    edges[0] = AREA / heights[1];
    for layer in 2..LAYERS {
        heights[layer] = heights[layer - 1] + AREA / edges[layer - 1];
        edges[layer] = (-2.0 * libm::log(heights[layer])).sqrt();
    }
    Ziggurat { edges, heights }
});

fn bell(x: f64) -> f64 {
    libm::exp(-0.5 * x * x)
}

impl Ziggurat {
    /// The points of eight words, and a bit for each that is not yet accepted.
    #[inline(always)]
    fn propose<S: Simd>(&self, simd: S, words: &[u64; LANES]) -> (f64x8<S>, u64) {
        let (low, high) = (self.edges_of(simd, &words[..4]), self.edges_of(simd, &words[4..]));
        let (outer, inner) = (low.0.combine(high.0), low.1.combine(high.1));
        let from_2_to_4: f64x8<S> =
            ((u64x8::from_slice(simd, words) >> 12) | 2f64.to_bits()).bitcast();
        let points = (from_2_to_4 - 3.0) * outer;
        (points, points.abs().simd_ge(inner).to_bitmask())
    }

    /// The edges of four words' layers, and of the layers above. One load fetches both.
    #[inline(always)]
    fn edges_of<S: Simd>(&self, simd: S, words: &[u64]) -> (f64x4<S>, f64x4<S>) {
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
            let (bottom, top) = (self.heights[layer], self.heights[layer + 1]);
            if bottom + stream.uniform() * (top - bottom) < bell(point) {
                return point;
            }
            word = stream.word();
        }
    }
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
        const GROUPS: usize = 64;
        let ziggurat = &*ZIGGURAT;
        let (groups, rest) = out.as_chunks_mut::<LANES>();
        for part in groups.chunks_mut(GROUPS) {
            let (mut words, mut pending) = ([[0; LANES]; GROUPS], [0u8; GROUPS]);
            self.fill_words(words[..part.len()].as_flattened_mut());
            vectorized!(simd => for ((group, words), bits) in part.iter_mut().zip(&words).zip(&mut pending) {
                let (points, unaccepted) = ziggurat.propose(simd, words);
                (*group, *bits) = (*points, unaccepted as u8);
            });
            let (part, words) = (part.as_flattened_mut(), words.as_flattened());
            for (sixty_four, bits) in pending.as_chunks().0.iter().enumerate() {
                let mut bits = u64::from_le_bytes(*bits);
                while bits != 0 {
                    let index = 64 * sixty_four + bits.trailing_zeros() as usize;
                    part[index] = ziggurat.finish(words[index], self);
                    bits &= bits - 1;
                }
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
    fn the_top_layer_has_the_same_area_as_the_rest() {
        let Ziggurat { edges, heights } = &*ZIGGURAT;
        assert!((edges[LAYERS - 1] * (1.0 - heights[LAYERS - 1]) / AREA - 1.0).abs() < 1e-9);
    }

    #[test]
    fn the_far_tails_have_their_share() {
        let (mut stream, mut values) = (Stream::new(1, 0), vec![0.0; 10_003]);
        let (cuts, mut counts) = ([3.0, TAIL, 4.4], [0.0; 3]);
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
