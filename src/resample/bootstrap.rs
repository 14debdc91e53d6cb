//! Bootstrap replicates, their nested standard errors, and their summary.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::data::Data;
use super::estimator::{Estimate, Estimator};
use super::evaluator::{Batch, Evaluator};
use super::picks::Picks;
use crate::expr::TILE;
use crate::math::sums::{count_of, sum_of};
use crate::random::Stream;
use crate::stats::intervals::Intervals;
use crate::stats::{Merge, Moments};
use crate::task::Task;
use crate::vectorized;

/// One thread's means of making replicates, a batch at a time.
#[derive(Debug)]
pub struct Resampler {
    pub picks: Picks,
    evaluator: Evaluator,
}

impl Resampler {
    /// The resamples in a batch, a power of two. Few rows get as many as keep the picks in the
    /// fastest cache. Many rows get a few, which share each fetch of a tile.
    pub fn lanes(estimator: &Estimator) -> usize {
        let rows = estimator.rows();
        let fewest = ((1 << 23) / estimator.cost().max(rows)).clamp(1, TILE);
        1 << (8192 / rows).clamp(fewest, 256).ilog2()
    }

    /// For making `count` replicates at a time, with few lanes to spare.
    pub fn new(estimator: &Arc<Estimator>, count: usize) -> Self {
        let most = Self::lanes(estimator);
        let even = count.div_ceil(count.div_ceil(most));
        let lanes = if even > TILE { even.next_multiple_of(TILE) } else { even };
        Self { picks: Picks::new(estimator, lanes), evaluator: Evaluator::new(estimator, lanes) }
    }

    /// Fills `out` with replicates, unless `task` is cancelled.
    pub fn fill(&mut self, data: &Data, stream: &mut Stream, out: &mut [f64], task: &Task) {
        for part in out.chunks_mut(self.picks.lanes()).take_while(|_| !task.is_cancelled()) {
            self.picks.draw(stream);
            self.evaluator.evaluate(data, &self.picks, part, task);
        }
    }
}

/// The second level of the bootstrap-t, which resamples each resample.
#[derive(Debug)]
pub struct Nested {
    resample: Data,
    resampler: Resampler,
    replicates: Vec<f64>,
    rows: Vec<u32>,
}

impl Nested {
    pub fn new(data: &Data, inner: usize) -> Self {
        Self {
            resample: Data::blank(&data.estimator, data.columns.clone()),
            resampler: Resampler::new(&data.estimator, inner),
            replicates: vec![0.0; inner],
            rows: Vec::new(),
        }
    }

    /// As [`Resampler::fill`], with each replicate's own standard error beside it.
    pub fn fill(
        &mut self,
        outer: &mut Resampler,
        data: &Data,
        stream: &mut Stream,
        [replicates, errors]: [&mut [f64]; 2],
        task: &Task,
    ) {
        // Seeding from a copy leaves the outer resamples as they are without nesting.
        let (lanes, mut inner) = (outer.picks.lanes(), stream.clone().split());
        for (replicates, errors) in replicates.chunks_mut(lanes).zip(errors.chunks_mut(lanes)) {
            outer.fill(data, stream, replicates, task);
            for (lane, error) in errors.iter_mut().enumerate() {
                let resample = |sample: usize, column: usize, values: &mut [f64]| {
                    if column == 0 {
                        outer.picks.rows(sample, lane, &mut self.rows);
                    }
                    let source = &data.columns[sample][column];
                    values
                        .iter_mut()
                        .zip(&self.rows)
                        .for_each(|(x, &row)| *x = source[row as usize]);
                };
                if task.is_cancelled() || self.resample.refill(resample, task).is_err() {
                    return;
                }
                self.resampler.fill(&self.resample, &mut inner, &mut self.replicates, task);
                *error = Moments::of(&Tally::defined(&self.replicates)).sd();
            }
        }
    }

    /// t* = (θ* − θ̂)/se*. With se* = 0 it is infinite, or 0 if θ* ties with θ̂.
    pub fn studentize(estimate: Estimate, replicate: f64, error: f64) -> f64 {
        let snap = |x: f64| if x.abs() <= estimate.tolerance { 0.0 } else { x };
        let (gap, error) = (snap(replicate - estimate.value), snap(error));
        if gap == 0.0 && error == 0.0 { 0.0 } else { gap / error }
    }
}

/// What some replicates say without being ordered. Undefined ones are only counted.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    pub moments: Moments,
    pub undefined: u64,
    pub infinite: u64,
    /// Those under the estimate and those over it, by more than its tolerance.
    pub below: u64,
    pub above: u64,
    /// Σ(θ* − θ̂)³ and Σ(θ* − θ̂)⁴.
    powers: [f64; 2],
}

impl Merge for Tally {
    fn merge(&mut self, later: &Self) {
        self.moments.merge(&later.moments);
        self.undefined += later.undefined;
        self.infinite += later.infinite;
        self.below += later.below;
        self.above += later.above;
        self.powers = [0, 1].map(|at| self.powers[at] + later.powers[at]);
    }
}

impl Tally {
    /// The values that are not NaN.
    pub fn defined(values: &[f64]) -> Cow<'_, [f64]> {
        if vectorized!(count_of(values, f64::is_nan)) == 0 {
            return values.into();
        }
        values.iter().copied().filter(|value| !value.is_nan()).collect()
    }

    /// Also gives the replicates that are defined.
    pub fn of(replicates: &[f64], estimate: Estimate) -> (Self, Cow<'_, [f64]>) {
        let (defined, Estimate { value, tolerance }) = (Self::defined(replicates), estimate);
        let square = |x: f64| (x - value) * (x - value);
        let tally = vectorized!(Self {
            moments: Moments::of(&defined),
            undefined: (replicates.len() - defined.len()) as u64,
            infinite: count_of(&defined, f64::is_infinite),
            below: count_of(&defined, |x| x < value - tolerance),
            above: count_of(&defined, |x| x > value + tolerance),
            powers: [
                sum_of(&defined, |x| square(x) * (x - value)),
                sum_of(&defined, |x| square(x) * square(x)),
            ],
        });
        (tally, defined)
    }

    /// Whether every replicate ties with the estimate.
    pub fn is_degenerate(&self) -> bool {
        self.moments.count > 1 && self.below + self.above == 0
    }

    /// With divisor B − 1.
    pub fn se(&self) -> f64 {
        if self.is_degenerate() { 0.0 } else { self.moments.sd() }
    }

    pub fn bias(&self, estimate: f64) -> f64 {
        if self.is_degenerate() { 0.0 } else { self.moments.mean() - estimate }
    }

    pub fn bias_mcse(&self) -> f64 {
        self.se() / (self.moments.count as f64).sqrt()
    }

    /// √((m₄ − m₂²)/B) / (2 se), by the delta method.
    pub fn se_mcse(&self, estimate: f64) -> f64 {
        let (count, bias, se) = (self.moments.count as f64, self.bias(estimate), self.se());
        let ([third, fourth], m2) =
            (self.powers.map(|sum| sum / count), se * se * (1.0 - 1.0 / count));
        let m4 = fourth - 4.0 * bias * third + bias * bias * (6.0 * m2 + 3.0 * bias * bias);
        if se == 0.0 { 0.0 } else { ((m4 - m2 * m2).abs() / count).sqrt() / (2.0 * se) }
    }

    pub fn intervals(&self, estimate: f64, level: f64, acceleration: f64) -> Intervals {
        let share_below =
            0.5 + (self.below as f64 - self.above as f64) / (2.0 * self.moments.count as f64);
        Intervals { level, estimate, se: self.se(), share_below, acceleration }
    }
}
