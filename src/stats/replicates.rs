//! Replicates kept in the blocks that made them, and their quantiles.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::order::{self, Position};
use super::selection::select;
use super::{Merge, fresh};

/// Values in the order in which they were made. A clone shares them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<f64>", into = "Vec<f64>")]
pub struct Replicates(Vec<Arc<[f64]>>);

impl From<&[f64]> for Replicates {
    fn from(values: &[f64]) -> Self {
        Self(vec![values.into()])
    }
}

impl From<Vec<f64>> for Replicates {
    fn from(values: Vec<f64>) -> Self {
        values.as_slice().into()
    }
}

impl From<Replicates> for Vec<f64> {
    fn from(replicates: Replicates) -> Self {
        fresh::joined(&replicates.0)
    }
}

impl Merge for Replicates {
    fn merge(&mut self, later: &Self) {
        self.0.extend_from_slice(&later.0);
    }
}

impl Replicates {
    pub fn len(&self) -> usize {
        self.0.iter().map(|block| block.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flat_map(|block| block.iter().copied())
    }

    /// As [`order::replicate_quantiles`].
    pub fn quantiles(&self, probabilities: &[f64]) -> Vec<f64> {
        let len = self.len().max(1);
        let positions =
            Vec::from_iter(probabilities.iter().map(|&p| Position::of_replicates(p, len)));
        select(&self.0, &positions)
            .unwrap_or_else(|| order::replicate_quantiles(&mut self.0.concat(), probabilities))
    }
}
