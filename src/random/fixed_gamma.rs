//! Gamma variates of one shape, from a ziggurat built for it.
//!
//! At a distance z from the mode m = shape − 1, the density is f(z) = (1 + z/m)ᵐe⁻ᶻ times its peak. Each
//! side of the mode has its own stack of layers. Since ln f is concave, a tangent to it covers the tail.

use std::sync::OnceLock;

use super::Stream;
use super::gamma::PART;
use super::stream::unit;
use super::ziggurat::{LAYERS, Ziggurat};
use crate::math::roots::first_where;

/// A sampler that builds its ziggurat when a run is long enough to repay it.
#[derive(Debug)]
pub struct FixedGamma {
    shape: f64,
    stacks: OnceLock<Box<Stacks>>,
}

impl FixedGamma {
    /// `None` for a shape so large that ln f would lose its digits, or so small that its draws underflow.
    pub fn new(shape: f64) -> Option<Self> {
        (1e-3..=1e6).contains(&shape).then(|| Self { shape, stacks: OnceLock::new() })
    }

    /// Variates of rate 1.
    pub fn fill(&self, stream: &mut Stream, out: &mut [f64]) {
        let shape = self.shape;
        if !stream.is_in_long_run {
            return stream.fill_gamma(&[shape], out);
        }
        let mode = if shape < 1.0 { shape } else { (shape - 1.0).max(f64::EPSILON) };
        let stacks = self.stacks.get_or_init(|| Stacks::new(mode));
        for part in out.chunks_mut(PART) {
            stacks.fill(stream, part);
            if shape < 1.0 {
                stream.shrink_small(move |_| shape, part);
            }
        }
    }
}

/// The right stack from its base up, then the left. A NaN edge ends each, and fills the spare layers.
#[derive(Debug)]
struct Stacks {
    mode: f64,
    /// Of each layer.
    area: f64,
    edges: [f64; LAYERS + 1],
    /// The height of each layer's bottom.
    bottoms: [f64; LAYERS],
}

impl Stacks {
    fn new(mode: f64) -> Box<Self> {
        let under_f = libm::exp(libm::lgamma(mode + 1.0) + mode - mode * libm::log(mode));
        // The wedges and the ends of the stacks take about eight layers.
        let mut area = under_f / (LAYERS - 8) as f64;
        loop {
            let mut stacks = Box::new(Self {
                mode,
                area,
                edges: [f64::NAN; LAYERS + 1],
                bottoms: [0.0; LAYERS],
            });
            // The right base is a rectangle and the tail's cover. The left one holds all of its side.
            let width = |z: f64| z + 1.0 / stacks.decay(z);
            let tail =
                first_where(1e-3, 1e5, |z| libm::exp(stacks.ln_density(z)) * width(z) <= area);
            let right = stacks.stack(0, width(tail));
            if right.and_then(|end| stacks.stack(end + 1, -mode)).is_some() {
                return stacks;
            }
            area *= 1.001;
        }
    }

    /// Lays layers from `first` until they pass the peak, and gives the next place if there was room.
    fn stack(&mut self, first: usize, base: f64) -> Option<usize> {
        let (mut edge, mut height) = (base, 0.0);
        for layer in first..LAYERS {
            (self.edges[layer], self.bottoms[layer]) = (edge, height);
            height += self.area / edge.abs();
            if height >= 1.0 {
                return Some(layer + 1);
            }
            edge = self.edge_at(height, edge);
        }
        None
    }

    /// The z between the mode and `outer` at which f is `height`. With t = ln(1 + z/m) that is where
    /// eᵗ − 1 − t = −ln(height)/m, and the left side is convex, so Newton's steps only move inwards.
    fn edge_at(&self, height: f64, outer: f64) -> f64 {
        let depth = -libm::log(height) / self.mode;
        let mut t = libm::log1p(outer / self.mode).max(-depth - 1.0);
        loop {
            let growth = libm::expm1(t);
            let next = t - (growth - t - depth) / growth;
            if next.abs() < t.abs() {
                t = next;
            } else {
                return self.mode * growth;
            }
        }
    }

    fn ln_density(&self, z: f64) -> f64 {
        self.mode * libm::log1p(z / self.mode) - z
    }

    /// The slope of −ln f.
    fn decay(&self, z: f64) -> f64 {
        z / (self.mode + z)
    }
}

impl Ziggurat for Stacks {
    const IS_SYMMETRIC: bool = false;

    fn mode(&self) -> f64 {
        self.mode
    }

    fn edges(&self) -> &[f64; LAYERS + 1] {
        &self.edges
    }

    fn finish(&self, mut word: u64, stream: &mut Stream) -> f64 {
        loop {
            let layer = word as usize % LAYERS;
            let (outer, inner) = (self.edges[layer], self.edges[layer + 1]);
            let mut z = unit(word) * outer;
            if z.abs() < inner.abs() {
                return self.mode + z;
            }
            if !outer.is_nan() {
                let mut height = self.bottoms[layer] + stream.uniform() * self.area / outer.abs();
                if layer == 0 {
                    // An exponential step into the tail lowers its cover by the factor u.
                    let u = stream.uniform();
                    (z, height) = (inner - libm::log(u) / self.decay(inner), height * u);
                }
                if libm::log(height) < self.ln_density(z) {
                    return self.mode + z;
                }
            }
            word = stream.word();
        }
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, Gamma};

    use super::*;

    #[test]
    fn each_layer_starts_on_the_density_and_few_are_spare() {
        for mode in (-12..=24).map(|power| 10f64.powf(f64::from(power) / 4.0)).chain([f64::EPSILON])
        {
            let stacks = Stacks::new(mode);
            assert!(stacks.edges.iter().filter(|edge| edge.is_nan()).count() < 9, "{mode}");
            for (&edge, &bottom) in
                stacks.edges.iter().zip(&stacks.bottoms).filter(|each| *each.1 > 0.0)
            {
                // On the left the density may be too steep for its height to say much.
                let [outside, inside] = [1.0 + 1e-9, 1.0 - 1e-9]
                    .map(|near| stacks.ln_density((near * edge).max(-mode)).exp());
                assert!(outside <= bottom + 1e-12 && bottom <= inside + 1e-12, "{mode}: {edge}");
            }
        }
    }

    /// Half of the cells are in the tails, where the ziggurat takes its rare paths.
    #[test]
    fn every_cell_has_its_share() {
        const PARTS: usize = 2000;
        let tail = (2..=10).map(|power| 10f64.powf(-f64::from(power) / 2.0));
        let mut cuts: Vec<f64> = tail
            .clone()
            .chain(tail.map(|p| 1.0 - p))
            .chain((3..18).map(|i| f64::from(i) / 20.0))
            .collect();
        cuts.sort_by(f64::total_cmp);
        for shape in [0.5, 1.0, 1.02, 2.5, 40.0, 1e4] {
            let (sampler, law) = (FixedGamma::new(shape).unwrap(), Gamma::new(shape, 1.0).unwrap());
            let cuts: Vec<f64> =
                cuts.iter().map(|&p| first_where(0.0, 1e5, |x| law.cdf(x) >= p)).collect();
            let (mut values, mut counts) = (vec![0.0; 5003], vec![0.0; cuts.len() + 1]);
            let mut stream = Stream::of_block(3, 1, 1 << 20);
            for _ in 0..PARTS {
                sampler.fill(&mut stream, &mut values);
                assert!(values.iter().all(|&x| x > 0.0));
                values.iter().for_each(|x| counts[cuts.partition_point(|cut| cut < x)] += 1.0);
            }
            let cdf = |cell: usize| cuts.get(cell).map_or(1.0, |&cut| law.cdf(cut));
            for (cell, count) in counts.into_iter().enumerate() {
                let share = cdf(cell) - cell.checked_sub(1).map_or(0.0, cdf);
                let expected = (PARTS * values.len()) as f64 * share;
                assert!(
                    (count - expected).abs() < 4.5 * expected.sqrt(),
                    "{shape}: cell {cell} has {count}, not {expected}"
                );
            }
        }
    }
}
