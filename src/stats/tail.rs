//! Whether a tail is too heavy for a variance, by Hill's (1975) estimate of its index.

use serde::{Deserialize, Serialize};

use super::Merge;

/// The largest distances of some values from their centre.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Extremes {
    seen: u64,
    /// Largest first.
    largest: Vec<f64>,
}

impl Extremes {
    const KEPT: usize = 300;

    pub fn of(values: &[f64], centre: f64) -> Self {
        let distances = values.iter().map(|value| (value - centre).abs());
        let mut extremes = Self { seen: values.len() as u64, largest: distances.collect() };
        extremes.trim();
        extremes
    }

    fn trim(&mut self) {
        // Distances are not negative, so their bits are in order.
        let falling = |distance: &f64| !distance.to_bits();
        if self.largest.len() > Self::KEPT {
            self.largest.select_nth_unstable_by_key(Self::KEPT, falling);
            self.largest.truncate(Self::KEPT);
            self.largest.shrink_to_fit();
        }
        self.largest.sort_by_key(falling);
    }

    /// α, where the tail falls like x^−α, from the farthest 4% of at least 1,000 values. The variance
    /// is finite only if α > 2, and the mean only if α > 1.
    pub fn index(&self) -> Option<f64> {
        let count = self.largest.len().min((self.seen / 25) as usize);
        let (&threshold, beyond) =
            self.largest[..count].split_last().filter(|_| self.seen >= 1000)?;
        let logs: f64 = beyond.iter().map(|distance| libm::log(distance / threshold)).sum();
        (threshold > 0.0).then(|| beyond.len() as f64 / logs)
    }

    /// With enough values, an index within two standard errors of 2 also counts.
    pub fn is_heavy(&self) -> bool {
        let limit = if self.seen >= 100_000 { 2.0 + 4.0 / (Self::KEPT as f64).sqrt() } else { 2.0 };
        self.index().is_some_and(|index| index < limit)
    }
}

impl Merge for Extremes {
    fn merge(&mut self, later: &Self) {
        if later.seen > 0 {
            self.seen += later.seen;
            self.largest.extend(&later.largest);
            self.trim();
        }
    }
}
