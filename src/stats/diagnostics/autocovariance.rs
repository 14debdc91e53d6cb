//! Autocovariances, averaged over chains and computed only as far as they are asked for.

use fearless_simd::{f64x2, prelude::*};

use super::equal_lengths;
use super::fourier::{Complex, LANES, position, transform};
use crate::error::Result;
use crate::math::sums::{dot, sum_of};
use crate::task::Task;
use crate::vectorized;

/// Up to this lag, a dot product for each lag beats a transform, if the draws stay in cache.
const DIRECT_LAGS: usize = 48;
const DIRECT_DRAWS: usize = 1 << 15;

/// The autocovariances of term(x), with divisor n, each chain about its own mean.
pub(super) struct Autocovariance<'a, F> {
    chains: &'a [&'a [f64]],
    term: F,
    pub means: Vec<f64>,
    /// Σ yₜ·yₜ₊ₖ over all chains, by lag k.
    sums: Vec<f64>,
    /// Short chains, centred and end to end, with zeros between them.
    centred: Vec<f64>,
}

impl<'a, F: Fn(f64) -> f64 + Copy> Autocovariance<'a, F> {
    /// There is at least one chain, and all have one length.
    pub fn new(chains: &'a [&'a [f64]], term: F) -> Self {
        let length = chains[0].len();
        let mean = |chain: &&[f64]| {
            let origin = chain.first().map_or(0.0, |&first| term(first));
            origin + vectorized!(sum_of(chain, |x| term(x) - origin)) / length as f64
        };
        let means: Vec<f64> = chains.iter().map(mean).collect();
        let mut centred = Vec::new();
        if chains.len() * length <= DIRECT_DRAWS {
            centred.resize(chains.len() * (length + DIRECT_LAGS), 0.0);
            let rooms = centred.chunks_mut(length + DIRECT_LAGS);
            vectorized!(for ((room, chain), mean) in rooms.zip(chains).zip(&means) {
                for (y, &x) in room.iter_mut().zip(*chain) {
                    *y = term(x) - mean;
                }
            });
        }
        Self { chains, term, means, sums: Vec::new(), centred }
    }

    /// The lag is below the chains' length.
    pub fn at(&mut self, lag: usize, task: &Task) -> Result<f64> {
        let length = self.chains[0].len();
        while lag >= self.sums.len() {
            let known = self.sums.len();
            if known < DIRECT_LAGS && !self.centred.is_empty() {
                self.sums.push(dot(&self.centred, &self.centred[known..]));
            } else {
                let lags = (16 * known).max(256);
                let lags = if 4 * lags > length { length } else { lags };
                self.sums = self.by_transform(lags.next_power_of_two(), task)?;
            }
        }
        Ok(self.sums[lag] / (self.chains.len() * length) as f64)
    }

    /// The sums at the first `lags` lags, by Rader's (1970) method: each block of that many draws is
    /// correlated with itself and the next, in transforms that are small enough to stay in cache.
    ///
    /// Two chains share a lane as its real and imaginary part. The real part of the result is then
    /// the sum for both.
    fn by_transform(&self, lags: usize, task: &Task) -> Result<Vec<f64>> {
        let (size, length) = (2 * lags, self.chains[0].len());
        let mut spectrum = vec![[0.0; 2]; size];
        let mut block = vec![Complex::default(); size];
        let mut previous = vec![Complex::default(); if lags < length { size } else { 0 }];
        for (chains, means) in self.chains.chunks(2 * LANES).zip(self.means.chunks(2 * LANES)) {
            for start in (0..length).step_by(lags) {
                if start > 0 {
                    std::mem::swap(&mut block, &mut previous);
                }
                self.load(&mut block, chains, means, start..length.min(start + lags));
                transform(&mut block, task)?;
                add_products(&mut spectrum, &block, &block, 1.0);
                if start > 0 {
                    // A shift by one block flips the odd frequencies, which fill the second half.
                    add_products(&mut spectrum[..lags], &previous, &block, 1.0);
                    add_products(&mut spectrum[lags..], &previous[lags..], &block[lags..], -1.0);
                }
            }
        }
        for (frequency, point) in block.iter_mut().enumerate() {
            let [re, im] = spectrum[position(frequency, size)];
            *point = Complex { re: [re; LANES], im: [im; LANES] };
        }
        transform(&mut block, task)?;
        Ok((0..lags).map(|lag| block[position(lag, size)].re[0] / size as f64).collect())
    }

    /// Fills a block with centred draws of up to eight chains, padded with zeros.
    fn load(
        &self,
        block: &mut [Complex],
        chains: &[&[f64]],
        means: &[f64],
        draws: std::ops::Range<usize>,
    ) {
        block.fill(Complex::default());
        for (index, (chain, mean)) in chains.iter().zip(means).enumerate() {
            let (lane, pairs) = (index % LANES, block.iter_mut().zip(&chain[draws.clone()]));
            if index < LANES {
                pairs.for_each(|(point, &x)| point.re[lane] = (self.term)(x) - mean);
            } else {
                pairs.for_each(|(point, &x)| point.im[lane] = (self.term)(x) - mean);
            }
        }
    }
}

/// Adds sign · a · conj(b), summed over the lanes.
fn add_products(spectrum: &mut [[f64; 2]], a: &[Complex], b: &[Complex], sign: f64) {
    vectorized!(simd => for ((total, a), b) in spectrum.iter_mut().zip(a).zip(b) {
        let (a, b) = (a.vectors(simd), b.vectors(simd));
        let (re, im) = ((a.0 * b.0 + a.1 * b.1).split(), (a.1 * b.0 - a.0 * b.1).split());
        let (even, odd) = (re.0 + re.1).interleave(im.0 + im.1);
        *total = *(f64x2::simd_from(simd, *total) + (even + odd) * sign);
    });
}

/// The autocorrelation at lags 0 to `max_lag`, as far as the chains reach: their mean
/// autocovariance over their mean variance. For one chain it is R's `acf`.
pub fn autocorrelation(chains: &[&[f64]], max_lag: usize, task: &Task) -> Result<Vec<f64>> {
    let chains = equal_lengths(chains);
    let Some(last) = chains.first().and_then(|chain| chain.len().checked_sub(1)) else {
        return Ok(Vec::new());
    };
    let mut covariance = Autocovariance::new(&chains, |x| x);
    let variance = covariance.at(0, task)?;
    (0..=max_lag.min(last)).map(|lag| Ok(covariance.at(lag, task)? / variance)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::simd::at_every_level;
    use crate::random::Stream;

    #[test]
    fn every_path_agrees_with_the_definition() {
        for (count, length) in [(1, 5), (3, 700), (9, 5000)] {
            let mut draws = vec![0.0; count * length];
            Stream::new(1, 0).fill_uniform(&mut draws);
            let chains: Vec<&[f64]> = draws.chunks(length).collect();
            let products = |chain: &&[f64], lag: usize| {
                let mean = chain.iter().sum::<f64>() / length as f64;
                chain.iter().zip(&chain[lag..]).map(|(a, b)| (a - mean) * (b - mean)).sum::<f64>()
            };
            let sum = |lag| chains.iter().map(|chain| products(chain, lag)).sum::<f64>();
            let found = at_every_level(|| autocorrelation(&chains, 600, &Task::default()).unwrap());
            assert_eq!(found.len(), length.min(601));
            for (lag, found) in found.iter().enumerate() {
                assert!((found - sum(lag) / sum(0)).abs() < 1e-12, "{length} draws, lag {lag}");
            }
        }
    }
}
