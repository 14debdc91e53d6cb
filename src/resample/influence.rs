//! What the leave-one-out values say: the bias, the variance and BCa's acceleration.

use std::ops::Range;

use rayon::prelude::*;

use super::data::Data;
use super::estimator::Estimate;
use super::evaluator::Evaluator;
use crate::error::Result;
use crate::math::sums::sum_of;
use crate::random::Stream;
use crate::stats::moments::mean;
use crate::task::Task;

/// Sums over strata of the influence values uᵢ = (n − 1)(θ̄ − θᵢ)/n, each within its own stratum.
#[derive(Clone, Copy, Debug, Default)]
pub struct Influence {
    pub bias: f64,
    pub variance: f64,
    squares: f64,
    cubes: f64,
}

impl Influence {
    /// Takes in a stratum of `n` rows from its leave-one-out values. Fewer than `n` stand for all.
    pub fn add(&mut self, values: &[f64], n: usize, estimate: Estimate) {
        if n < 2 || values.is_empty() {
            return;
        }
        let (centre, n) = (mean(values), n as f64);
        // Rounding alone would otherwise give a mean a bias, and flat values a skewness.
        let gap = centre - estimate.value;
        let noise = 2.0 * f64::EPSILON * centre.abs() + estimate.tolerance / (16.0 + n.sqrt());
        let is_tied = gap.abs() <= noise;
        self.bias += if is_tied { 0.0 } else { (n - 1.0) * gap };
        if values.iter().all(|value| (value - centre).abs() <= estimate.tolerance / n.sqrt()) {
            return;
        }
        let (u, scale) = (|value: f64| (centre - value) * (n - 1.0) / n, n / values.len() as f64);
        let squares = scale * sum_of(values, |value| u(value) * u(value));
        self.variance += squares * n / (n - 1.0);
        self.squares += squares;
        self.cubes += scale * sum_of(values, |value| u(value) * u(value) * u(value));
    }

    /// Whether no row makes any difference.
    pub fn is_flat(&self) -> bool {
        self.squares == 0.0
    }

    /// BCa's Σu³ / (6 (Σu²)^1.5), or 0 if the jackknife is flat.
    pub fn acceleration(&self) -> f64 {
        if self.is_flat() { 0.0 } else { self.cubes / self.squares / self.squares.sqrt() / 6.0 }
    }

    /// Takes in strata of `sample` by leaving out random groups of rows, as many in each as the
    /// data has more than its estimator takes. Skewness survives the grouping (Efron and Narasimhan
    /// 2020), so this gives the acceleration where leaving out each row would take too long.
    pub fn add_grouped(
        &mut self,
        data: &Data,
        sample: usize,
        strata: &[Range<usize>],
        estimate: Estimate,
        task: &Task,
    ) -> Result<()> {
        let size = data.rows(sample) - data.estimator.samples[sample].len;
        let (mut stream, mut order) = (Stream::aside(0, 0), Vec::from_iter(0..data.rows(sample)));
        for stratum in strata {
            stream.shuffle(&mut order[stratum.clone()], 1);
            let without = |evaluator: &mut Evaluator, group: &mut [usize]| {
                group.sort_unstable();
                let rows = |of: usize, _, rows: &mut Vec<u32>| {
                    let mut gone = group.iter().filter(|_| of == sample).peekable();
                    rows.clear();
                    let kept = (0..data.rows(of)).filter(|row| gone.next_if_eq(&row).is_none());
                    rows.extend(kept.map(|row| row as u32));
                };
                let mut value = [0.0];
                evaluator.evaluate_rows(data, rows, &mut value, task);
                value[0]
            };
            let groups = order[stratum.clone()].par_chunks_exact_mut(size);
            let values: Vec<f64> = groups.map_init(|| Evaluator::general(1), without).collect();
            task.check()?;
            self.add(&values, values.len(), estimate);
        }
        Ok(())
    }
}
