//! The Kolmogorov-Smirnov distance from a known law, in constant memory.

/// Points that cut a law into fine bins of equal probability, with its CDF at each.
#[derive(Clone, Debug)]
pub struct Fences {
    points: Box<[f64; Self::BINS]>,
    cdf: Vec<f64>,
}

impl Fences {
    const BINS: usize = 1024;

    pub fn new(quantile: impl Fn(f64) -> f64, cdf: impl Fn(f64) -> f64) -> Self {
        let point = |i| quantile((i + 1) as f64 / Self::BINS as f64);
        let points: Box<[f64; Self::BINS]> = Box::new(std::array::from_fn(point));
        Self { cdf: points.iter().map(|&x| cdf(x)).collect(), points }
    }

    /// For each point, the values above the one before and at most this one. The last is left open.
    pub fn count(&self, values: &[f64]) -> Vec<u64> {
        let mut counts = vec![0; Self::BINS];
        let (groups, rest) = values.as_chunks::<8>();
        let bins = groups.iter().flat_map(|group| self.bins(group));
        bins.chain(rest.iter().flat_map(|&value| self.bins(&[value])))
            .for_each(|bin| counts[bin] += 1);
        counts
    }

    /// Binary searches side by side, so that none waits for its own last load.
    #[inline(always)]
    fn bins<const N: usize>(&self, values: &[f64; N]) -> [usize; N] {
        let mut bins = [0; N];
        for step in [512, 256, 128, 64, 32, 16, 8, 4, 2, 1] {
            for (bin, &value) in bins.iter_mut().zip(values) {
                let is_above = self.points[*bin + step - 1] < value;
                *bin = std::hint::select_unpredictable(is_above, *bin + step, *bin);
            }
        }
        bins
    }

    /// The widest gap at any point between the counts' CDF and the law's. NaN for no counts.
    pub fn distance(&self, counts: &[u64]) -> f64 {
        let (total, mut below) = (counts.iter().sum::<u64>() as f64, 0);
        let gaps = counts.iter().zip(&self.cdf[..Self::BINS - 1]).map(|(count, cdf)| {
            below += count;
            (below as f64 / total - cdf).abs()
        });
        gaps.fold(f64::NAN, f64::max)
    }

    /// The distance that so many draws from the law itself pass once in a thousand runs.
    pub fn chance(draws: u64) -> f64 {
        1.95 / (draws as f64).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distance_is_the_widest_gap() {
        let uniform = Fences::new(|p| p, |x| x);
        assert_eq!(uniform.distance(&uniform.count(&[0.125, 0.25, 0.25, 0.875])), 0.5);
        assert!(uniform.distance(&uniform.count(&[])).is_nan());
        let coin = Fences::new(|p| f64::from(p > 0.5), |x| if x < 1.0 { 0.5 } else { 1.0 });
        assert_eq!(coin.distance(&coin.count(&[0.0, 1.0, 1.0, 1.0])), 0.25);
    }
}
