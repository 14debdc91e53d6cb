//! Standard normal variates, from a ziggurat that accepts all but 0.2% of its points at once.

use std::sync::LazyLock;

use super::Stream;
use super::stream::unit;
use super::ziggurat::{LAYERS, Ziggurat};

/// Where the tail begins, and the area of each layer: the pair for which the layers reach the peak.
const TAIL: f64 = 4.216_370_409_511_897;
const AREA: f64 = 0.000_612_606_517_624_046_1;

struct Bell {
    /// The half-width of each layer, from the base up to 0.
    edges: [f64; LAYERS + 1],
    /// How much higher each layer's top is than its bottom, as a share of the bottom.
    growths: [f64; LAYERS],
}

static BELL: LazyLock<Bell> = LazyLock::new(|| {
    let (mut edges, mut growths) = ([0.0; LAYERS + 1], [0.0; LAYERS]);
    let mut height = libm::exp(-0.5 * TAIL * TAIL);
    (edges[0], edges[1]) = (AREA / height, TAIL);
    for layer in 1..LAYERS {
        growths[layer] = AREA / edges[layer] / height;
        height += AREA / edges[layer];
        edges[layer + 1] = if layer + 1 < LAYERS { (-2.0 * libm::log(height)).sqrt() } else { 0.0 };
    }
    Bell { edges, growths }
});

impl Ziggurat for Bell {
    const IS_SYMMETRIC: bool = true;

    fn mode(&self) -> f64 {
        0.0
    }

    fn edges(&self) -> &[f64; LAYERS + 1] {
        &self.edges
    }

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
        BELL.finish(self.word(), self)
    }

    /// Standard normal variates.
    pub fn fill_normal(&mut self, out: &mut [f64]) {
        BELL.fill(self, out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::special::normal_cdf;

    #[test]
    fn the_top_layer_reaches_the_peak() {
        let (edge, growth) = (BELL.edges[LAYERS - 1], BELL.growths[LAYERS - 1]);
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
