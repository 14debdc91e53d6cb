//! The rows that a mixture is fitted to, each of which may stand for several.

use std::collections::HashMap;
use std::sync::Arc;

use crate::random::Stream;
use crate::stats::Moments;
use crate::task::Task;

#[derive(Clone, Debug)]
pub struct Rows {
    /// Of one length, with no gaps.
    pub columns: Vec<Arc<[f64]>>,
    /// `None` if each row counts once.
    pub weights: Option<Vec<f64>>,
}

impl Rows {
    /// One column with few distinct values, such as counts, is held as their frequencies.
    pub fn new(columns: Vec<Arc<[f64]>>, task: &Task) -> Self {
        let tabulated = if let [only] = &columns[..] { Self::tabulated(only, task) } else { None };
        tabulated.unwrap_or(Self { columns, weights: None })
    }

    fn tabulated(values: &[f64], task: &Task) -> Option<Self> {
        let most = (values.len() / 2).min(16_384);
        let mut counts = HashMap::new();
        for value in values {
            *counts.entry((value + 0.0).to_bits()).or_insert(0.0) += 1.0;
            if counts.len() > most || task.is_cancelled() {
                return None;
            }
        }
        let mut table: Vec<_> =
            counts.into_iter().map(|(bits, count)| (f64::from_bits(bits), count)).collect();
        table.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (values, weights): (Vec<f64>, _) = table.into_iter().unzip();
        Some(Self { columns: vec![values.into()], weights: Some(weights) })
    }

    /// The rows held.
    pub fn held(&self) -> usize {
        self.columns[0].len()
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        self.columns.iter().map(move |column| column[row])
    }

    /// The number of different rows, counted no further than `enough`.
    pub fn distinct(&self, enough: usize) -> usize {
        let mut found: Vec<usize> = Vec::new();
        for row in 0..self.held() {
            if found.len() == enough {
                break;
            }
            if !found.iter().any(|&other| self.row(row).eq(self.row(other))) {
                found.push(row);
            }
        }
        found.len()
    }

    /// About `size` of some unweighted rows, weighted to stand for them all. Half the chance of
    /// being chosen goes by squared distance from the mean, so that a small, far group is kept: the
    /// lightweight coreset of Bachem, Lucic and Krause (2018).
    pub fn sample(&self, size: usize, stream: &mut Stream) -> Self {
        let moments = self.columns.iter().map(|column| Moments::of(column));
        let scales: Vec<_> =
            moments.map(|moments| (moments.mean(), 1.0 / moments.variance())).collect();
        let even = size as f64 / (2.0 * self.held() as f64);
        let keep = |row| {
            let squares = self
                .row(row)
                .zip(&scales)
                .map(|(x, (mean, precision))| (x - mean) * (x - mean) * precision);
            let chance = (even + even * squares.sum::<f64>() / scales.len() as f64).min(1.0);
            (stream.uniform() < chance).then(|| (row, 1.0 / chance))
        };
        let (kept, weights): (Vec<usize>, _) = (0..self.held()).filter_map(keep).unzip();
        let column = |column: &Arc<[f64]>| kept.iter().map(|&row| column[row]).collect();
        Self { columns: self.columns.iter().map(column).collect(), weights: Some(weights) }
    }
}
