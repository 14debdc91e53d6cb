//! The five bootstrap intervals (Efron and Tibshirani 1993, chapters 12 to 14).

use crate::math::special::{normal_cdf, normal_density, normal_quantile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Normal,
    Percentile,
    Basic,
    /// Its replicates are those of t* = (θ* − θ̂)/se*.
    T,
    Bca,
}

impl Method {
    pub const ALL: [Self; 5] = [Self::Normal, Self::Percentile, Self::Basic, Self::T, Self::Bca];
    pub const NAMES: [&str; 5] = ["normal", "percentile", "basic", "t", "bca"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|method| method.name() == name)
    }
}

/// One end of an interval, as a quantile of the replicates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    pub probability: f64,
    /// The Monte Carlo variance, on the scale of probability, that one replicate leaves in it.
    pub variance: f64,
}

impl Cut {
    fn at(probability: f64) -> Self {
        Self { probability, variance: probability * (1.0 - probability) }
    }
}

/// What the intervals need to know, besides quantiles.
#[derive(Clone, Copy, Debug)]
pub struct Intervals {
    pub level: f64,
    pub estimate: f64,
    pub se: f64,
    /// The share of the replicates under the estimate, with ties counting half.
    pub share_below: f64,
    pub acceleration: f64,
}

impl Intervals {
    /// BCa's bias correction.
    pub fn z0(&self) -> f64 {
        normal_quantile(self.share_below)
    }

    /// The normal quantile of the upper end.
    pub fn z(&self) -> f64 {
        -normal_quantile((1.0 - self.level) / 2.0)
    }

    /// The quantiles that give the lower and the upper end. `None` for the normal interval, which
    /// needs none, and where BCa is undefined.
    pub fn cuts(&self, method: Method) -> Option<[Cut; 2]> {
        let tail = (1.0 - self.level) / 2.0;
        match method {
            Method::Normal => None,
            Method::Percentile => Some([tail, 1.0 - tail].map(Cut::at)),
            Method::Basic | Method::T => Some([1.0 - tail, tail].map(Cut::at)),
            Method::Bca => {
                let (z0, z) = (self.z0(), self.z());
                let is_defined = z0.is_finite() && self.acceleration.is_finite() && self.se != 0.0;
                is_defined.then(|| [-z, z].map(|z| self.adjusted(z0, z)))
            }
        }
    }

    /// Φ(z₀ + w/(1 − aw)) with w = z₀ + z. Its variance allows for z₀ being simulated too.
    fn adjusted(&self, z0: f64, z: f64) -> Cut {
        let (w, below) = (z0 + z, self.share_below);
        let divisor = 1.0 - self.acceleration * w;
        if divisor <= 0.0 {
            return Cut::at(f64::from(w > 0.0));
        }
        let moved = z0 + w / divisor;
        let Cut { probability: p, variance } = Cut::at(normal_cdf(moved));
        let slope = normal_density(moved) / normal_density(z0) * (1.0 + 1.0 / (divisor * divisor));
        let from_z0 = slope * (slope * below * (1.0 - below) - 2.0 * (p.min(below) - p * below));
        Cut { probability: p, variance: (variance + from_z0).max(0.0) }
    }

    fn end(&self, method: Method, quantile: f64) -> f64 {
        match method {
            Method::Percentile | Method::Bca => quantile,
            Method::Basic => 2.0 * self.estimate - quantile,
            Method::Normal | Method::T if self.se == 0.0 => self.estimate,
            Method::Normal | Method::T => self.estimate - quantile * self.se,
        }
    }

    /// Each method's lower and upper end, at `K` probabilities around each cut. NaN where undefined.
    ///
    /// `quantiles` is asked once for those of θ* and, given `true`, once for those of t*.
    pub fn ends<const K: usize>(
        &self,
        methods: &[Method],
        around: impl Fn(Method, Cut) -> [f64; K],
        mut quantiles: impl FnMut(bool, &[f64]) -> Vec<f64>,
    ) -> Vec<[[f64; K]; 2]> {
        let cuts: Vec<_> = methods.iter().map(|&method| (method, self.cuts(method))).collect();
        let mut found = [false, true].map(|is_t| {
            let own = cuts.iter().filter(|(method, _)| (*method == Method::T) == is_t);
            let own = own.flat_map(|&(method, cuts)| Some(cuts?.map(|cut| around(method, cut))));
            let wanted: Vec<f64> = own.flatten().flatten().collect();
            if wanted.is_empty() { wanted } else { quantiles(is_t, &wanted) }.into_iter()
        });
        let ends = |(method, cuts): (Method, Option<[Cut; 2]>)| {
            let found = &mut found[usize::from(method == Method::T)];
            [1.0, -1.0].map(|side| {
                std::array::from_fn(|_| match (cuts, method) {
                    (Some(_), _) => self.end(method, found.next().unwrap_or(f64::NAN)),
                    (None, Method::Normal) => self.end(method, side * self.z()),
                    (None, _) => f64::NAN,
                })
            })
        };
        cuts.into_iter().map(ends).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Efron and Tibshirani (1993), section 14.3: a = 0.061 and z₀ = 0.146 move 5% and 95% to 11.0%
    /// and 98.5%.
    #[test]
    fn bca_moves_the_cuts_as_published() {
        let share_below = normal_cdf(0.146);
        let known =
            Intervals { level: 0.9, estimate: 171.5, se: 41.0, share_below, acceleration: 0.061 };
        let [lower, upper] = known.cuts(Method::Bca).unwrap().map(|cut| cut.probability);
        assert!((lower - 0.110).abs() < 1e-3 && (upper - 0.985).abs() < 1e-3);
        assert_eq!(Intervals { share_below: 1.0, ..known }.cuts(Method::Bca), None);
    }
}
