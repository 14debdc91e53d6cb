//! Means, variances and covariances that merge (Chan, Golub and LeVeque 1983). Squares are summed
//! about the mean, so values near 10⁹ are as accurate as values near 0.

use serde::{Deserialize, Serialize};

use super::Merge;
use crate::math::sums::{sum_of, sum_of_pairs};
use crate::vectorized;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    pub count: u64,
    mean: f64,
    /// Σ(x − mean)².
    squares: f64,
}

/// The value to sum a mean about: the first, unless that is not finite.
#[inline(always)]
pub fn origin(first: f64) -> f64 {
    if first.abs() < f64::INFINITY { first } else { 0.0 }
}

/// The mean of n values from Σ(x − origin). It is exact for constant values, and correctly rounded
/// for whole numbers.
#[inline(always)]
pub fn mean_about(origin: f64, sum: f64, n: f64) -> f64 {
    let mean = n.mul_add(origin, sum) / n;
    if sum == 0.0 { origin } else { mean }
}

/// NaN for no values.
pub fn mean(values: &[f64]) -> f64 {
    let Some(origin) = values.first().copied().map(origin) else { return f64::NAN };
    vectorized!(mean_about(origin, sum_of(values, |x| x - origin), values.len() as f64))
}

impl Moments {
    pub fn of(values: &[f64]) -> Self {
        if values.is_empty() {
            return Self::default();
        }
        let mean = mean(values);
        let squares = vectorized!(sum_of(values, |x| (x - mean) * (x - mean)));
        Self { count: values.len() as u64, mean, squares }
    }

    /// NaN for no values.
    pub fn mean(&self) -> f64 {
        if self.count == 0 { f64::NAN } else { self.mean }
    }

    /// With divisor n − 1, so NaN for fewer than two values.
    pub fn variance(&self) -> f64 {
        if self.count < 2 { f64::NAN } else { self.squares / (self.count - 1) as f64 }
    }

    pub fn sd(&self) -> f64 {
        self.variance().sqrt()
    }

    /// The standard error of the mean.
    pub fn standard_error(&self) -> f64 {
        (self.variance() / self.count as f64).sqrt()
    }

    /// n₁n₂/(n₁ + n₂), the weight of the squared gap between two means.
    fn gap_weight(&self, later: &Self) -> f64 {
        self.count as f64 * later.count as f64 / (self.count + later.count) as f64
    }
}

impl Merge for Moments {
    fn merge(&mut self, later: &Self) {
        if self.count == 0 {
            *self = *later;
        } else if later.count > 0 {
            let gap = later.mean - self.mean;
            self.squares += later.squares + gap * gap * self.gap_weight(later);
            self.count += later.count;
            let share = later.count as f64 / self.count as f64;
            self.mean += if gap.is_finite() { gap * share } else { later.mean };
        }
    }
}

/// The moments of pairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comoments {
    pub x: Moments,
    pub y: Moments,
    /// Σ(x − x̄)(y − ȳ).
    products: f64,
}

impl Comoments {
    /// The two have the same length.
    pub fn of(xs: &[f64], ys: &[f64]) -> Self {
        let (x, y) = (Moments::of(xs), Moments::of(ys));
        Self {
            x,
            y,
            products: vectorized!(sum_of_pairs(xs, ys, |a, b| (a - x.mean) * (b - y.mean))),
        }
    }

    pub fn covariance(&self) -> f64 {
        if self.x.count < 2 { f64::NAN } else { self.products / (self.x.count - 1) as f64 }
    }

    pub fn correlation(&self) -> f64 {
        (self.products / (self.x.squares.sqrt() * self.y.squares.sqrt())).clamp(-1.0, 1.0)
    }

    /// Of the least-squares line of y on x.
    pub fn slope(&self) -> f64 {
        self.products / self.x.squares
    }
}

impl Merge for Comoments {
    fn merge(&mut self, later: &Self) {
        self.products += later.products;
        if self.x.count > 0 && later.x.count > 0 {
            let gaps = (later.x.mean - self.x.mean) * (later.y.mean - self.y.mean);
            self.products += gaps * self.x.gap_weight(&later.x);
        }
        self.x.merge(&later.x);
        self.y.merge(&later.y);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_offset_changes_no_variance() {
        let values: Vec<f64> = (0..10).map(|i| 1e9 + f64::from(i)).collect();
        assert_eq!(Moments::of(&values).variance(), 82.5 / 9.0);
        assert_eq!(Moments::of(&[0.1; 77]).variance(), 0.0);
    }

    #[test]
    fn merging_equals_summarising_the_whole() {
        let (x, y) = ([1.0, 4.0, 2.0, 8.0, 5.0], [3.0, 1.0, 7.0, 9.0, 5.0]);
        for cut in 0..=5 {
            let mut merged = Comoments::of(&x[..cut], &y[..cut]);
            merged.merge(&Comoments::of(&x[cut..], &y[cut..]));
            let found =
                [merged.x.mean(), merged.x.variance(), merged.y.variance(), merged.covariance()];
            assert!(found.iter().zip([4.0, 7.5, 10.0, 4.5]).all(|(a, b)| (a - b).abs() < 1e-14));
        }
    }
}
