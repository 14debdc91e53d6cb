//! Counts in bins that are fixed beforehand, so that they merge.

use serde::{Deserialize, Serialize};

/// Equal bins, finer than any screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bins {
    pub start: f64,
    pub width: f64,
    pub count: usize,
    /// Whether they are aligned to whole numbers, which all the values are.
    pub is_whole: bool,
}

impl Bins {
    const FINE: usize = 240;
    /// The values that are enough to place the bins.
    const PILOT: usize = 8192;

    pub fn between(low: f64, high: f64) -> Self {
        let (low, high) = if high > low { (low, high) } else { around(low) };
        Self {
            start: low,
            width: (high - low) / Self::FINE as f64,
            count: Self::FINE,
            is_whole: false,
        }
    }

    /// Bins over the bulk of some values, leaving out wild outliers, and over the `landmarks` too.
    pub fn covering(values: &[f64], landmarks: &[f64]) -> Self {
        let step = values.len().div_ceil(Self::PILOT).max(1);
        let mut sorted: Vec<f64> =
            values.iter().step_by(step).copied().filter(|x| x.abs() < 1e300).collect();
        if sorted.is_empty() {
            return Self::between(0.0, 1.0);
        }
        sorted.sort_unstable_by(f64::total_cmp);
        let at = |share: f64| sorted[(share * (sorted.len() - 1) as f64).round() as usize];
        let bulk = at(0.9) - at(0.1);
        let reach = if bulk > 0.0 { 2.0 * bulk } else { f64::INFINITY };
        let (mut low, mut high) =
            (at(0.0003).max(at(0.1) - reach), at(0.9997).min(at(0.9) + reach));
        for &landmark in landmarks.iter().filter(|x| x.abs() < 1e300) {
            (low, high) = (low.min(landmark), high.max(landmark));
        }
        let is_whole = sorted.iter().all(|x| x.fract() == 0.0 && x.abs() < 1e15);
        if is_whole && high - low < 1e15 {
            let width = ((high - low + 3.0) / Self::FINE as f64).ceil();
            let count = ((high.ceil() - low.floor() + 3.0) / width).ceil() as usize;
            return Self { start: low.floor() - 1.5, width, count, is_whole };
        }
        // The margin stops at zero, which is so often the edge of the support.
        let margin = 0.04 * (high - low);
        let start =
            if at(0.0) >= 0.0 && low >= 0.0 { (low - margin).max(0.0) } else { low - margin };
        Self::between(start, high + margin)
    }

    pub fn range(&self) -> (f64, f64) {
        (self.start, self.start + self.width * self.count as f64)
    }

    /// NaN is not counted.
    pub fn histogram(&self, values: &[f64]) -> Histogram {
        let mut counts = vec![0; self.count + 2];
        let (scale, last) = (1.0 / self.width, (self.count + 1) as f64);
        for value in values.iter().filter(|value| !value.is_nan()) {
            counts[((value - self.start) * scale + 1.0).min(last) as usize] += 1;
        }
        Histogram { counts }
    }
}

/// A small range around a lone value.
fn around(value: f64) -> (f64, f64) {
    let half = if value == 0.0 { 0.5 } else { value.abs() / 10.0 };
    (value - half, value + half)
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    /// The values below the bins, in each bin, and above them.
    counts: Vec<u64>,
}

crate::merge_fields!(Histogram: counts);

impl Histogram {
    pub fn total(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The count in each bin.
    pub fn inside(&self) -> &[u64] {
        self.counts.get(1..self.counts.len().saturating_sub(1)).unwrap_or_default()
    }

    /// The counts below and above the bins.
    pub fn outside(&self) -> [u64; 2] {
        [self.counts.first(), self.counts.last()].map(|count| count.copied().unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wild_outliers_are_counted_at_the_edge() {
        let mut values: Vec<f64> = (0..100).map(|i| f64::from(i) / 7.0).collect();
        values.extend([1e9, f64::NEG_INFINITY, f64::NAN]);
        let bins = Bins::covering(&values, &[]);
        assert!(bins.range().1 < 50.0);
        let histogram = bins.histogram(&values);
        assert_eq!((histogram.outside(), histogram.total()), ([1, 1], 102));
    }

    #[test]
    fn whole_numbers_get_a_bin_each() {
        let values = [2.0, 3.0, 3.0, 5.0];
        assert_eq!(Bins::covering(&values, &[]).histogram(&values).inside(), [0, 1, 2, 0, 1, 0]);
    }
}
