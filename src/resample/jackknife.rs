//! The statistic with each row left out in turn, and what those values say.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::data::{Columns, Data};
use super::estimator::{Estimate, Estimator};
use super::evaluator::{Batch, Evaluator};
use super::shortcut::{Ordinal, Part, Shortcut, Sorted, Term};
use crate::error::Result;
use crate::math::sums::sum_of;
use crate::random::Stream;
use crate::stats::moments::mean;
use crate::task::Task;

const MOST_LANES: usize = 256;

/// The rows of one sample left out one at a time. With a shortcut, that takes no longer than sorting them.
#[derive(Clone, Debug)]
pub struct LeaveOneOut {
    data: Data,
    sample: usize,
    lanes: usize,
    /// By sample and term: for each run of `lanes` rows, the sum over all other rows. Nothing is
    /// subtracted, so an outlier leaves no trace. Other samples have one sum, of all their rows.
    outside: Vec<Vec<Vec<f64>>>,
    /// Each ordinal leaf without each row.
    ordinals: Vec<Vec<f64>>,
}

impl LeaveOneOut {
    /// `estimator` takes one row fewer from `sample` than the columns have.
    pub fn new(
        estimator: &Arc<Estimator>,
        columns: Columns,
        sample: usize,
        task: &Task,
    ) -> Result<Self> {
        let mut new = Self::blank(estimator, columns, sample);
        new.prepare(task).map(|()| new)
    }

    /// As [`Data::blank`].
    pub fn blank(estimator: &Arc<Estimator>, columns: Columns, sample: usize) -> Self {
        let data = Data::blank(estimator.for_jackknife().as_ref().unwrap_or(estimator), columns);
        let most = if estimator.is_linear() { MOST_LANES } else { 100_000 / estimator.cost() };
        let lanes = (1 << most.clamp(1, MOST_LANES).ilog2()).min(data.rows(sample));
        Self { data, sample, lanes, outside: Vec::new(), ordinals: Vec::new() }
    }

    /// As [`Data::refill`].
    pub fn refill(
        &mut self,
        fill: impl FnMut(usize, usize, &mut [f64]),
        task: &Task,
    ) -> Result<()> {
        self.data.overwrite(fill);
        self.prepare(task)
    }

    fn prepare(&mut self, task: &Task) -> Result<()> {
        self.data.prepare(task)?;
        let sorted = self.data.prepared.iter_mut().flat_map(|prepared| &mut prepared.sorted);
        sorted.for_each(Sorted::place_rows);
        let Some(Shortcut { parts, ordinals, .. }) = &self.data.estimator.shortcut else {
            return Ok(());
        };
        let of_sample = |(sample, part): (usize, &Part)| {
            part.terms
                .iter()
                .map(|term| task.check().map(|()| self.sums_outside(sample, term)))
                .collect()
        };
        self.outside = parts.iter().enumerate().map(of_sample).collect::<Result<_>>()?;
        let without_each = |Ordinal { form, arguments, .. }: &Ordinal| {
            let sorted = arguments.map(|(sample, at)| &self.data.prepared[sample].sorted[at]);
            let is_shortened = arguments.map(|(sample, _)| sample == self.sample);
            form.without_each(sorted, is_shortened, self.data.rows(self.sample), task)
        };
        self.ordinals = ordinals.par_iter().map(without_each).collect::<Result<_>>()?;
        Ok(())
    }

    fn sums_outside(&self, sample: usize, term: &Term) -> Vec<f64> {
        let rows = self.data.rows(sample);
        let len = if sample == self.sample { self.lanes } else { MOST_LANES };
        let total = |values: &mut [f64; MOST_LANES], first: usize| {
            let values = &mut values[..len.min(rows - first)];
            self.data.prepared[sample].term(&self.data.columns[sample], term, first, values);
            values.iter().sum::<f64>()
        };
        let runs = (0..rows).into_par_iter().step_by(len).with_min_len(256);
        let totals: Vec<f64> = runs.map_init(|| [0.0; MOST_LANES], total).collect();
        if sample != self.sample {
            return vec![totals.iter().sum()];
        }
        let mut sums = vec![0.0; totals.len()];
        add_all_but_one(&totals, &mut sums);
        sums
    }

    pub fn lanes(&self) -> usize {
        self.lanes
    }

    pub fn evaluator(&self) -> Evaluator {
        Evaluator::new(&self.data.estimator, self.lanes)
    }

    /// Sets the values without row `first` and without each of the next.
    pub fn fill(&self, evaluator: &mut Evaluator, first: usize, out: &mut [f64], task: &Task) {
        let (end, mut values) = (first + out.len(), vec![0.0; self.lanes]);
        for run in first / self.lanes..end.div_ceil(self.lanes) {
            let start = run * self.lanes;
            let (from, to) = (first.max(start), end.min(start + self.lanes));
            evaluator.evaluate(
                &self.data,
                &LeftOut { of: self, run },
                &mut values[..to - start],
                task,
            );
            out[from - first..to - first].copy_from_slice(&values[from - start..to - start]);
        }
    }

    /// The values without each row, on all threads.
    pub fn all(&self, task: &Task) -> Result<Vec<f64>> {
        let mut values = vec![0.0; self.data.rows(self.sample)];
        let runs =
            self.lanes * values.len().div_ceil(8 * self.lanes * rayon::current_num_threads());
        values.par_chunks_mut(runs).enumerate().for_each(|(part, out)| {
            self.fill(&mut self.evaluator(), part * runs, out, task);
        });
        task.check().map(|()| values)
    }
}

/// Adds to each `sums[i]` every value but the i-th.
fn add_all_but_one(values: &[f64], sums: &mut [f64]) {
    let (mut before, mut after, count) = (0.0, 0.0, values.len());
    for (up, down) in (0..count).zip((0..count).rev()) {
        sums[up] += before;
        sums[down] += after;
        (before, after) = (before + values[up], after + values[down]);
    }
}

/// One run of rows, of which each lane leaves out its own.
struct LeftOut<'a> {
    of: &'a LeaveOneOut,
    run: usize,
}

impl Batch for LeftOut<'_> {
    const LEAVES_ONE_OUT: bool = true;

    fn left_out(&self, sample: usize, lane: usize) -> Option<usize> {
        (sample == self.of.sample).then_some(self.run * self.of.lanes + lane)
    }

    fn rows(&self, sample: usize, lane: usize, rows: &mut Vec<u32>) {
        let len = self.of.data.rows(sample) as u32;
        let gone = self.left_out(sample, lane).map_or(len, |row| row as u32);
        rows.clear();
        rows.extend(0..gone);
        rows.extend(gone + 1..len);
    }

    fn add_terms(&self, sample: usize, data: &Data, sums: &mut [f64]) {
        let Some(shortcut) = &data.estimator.shortcut else { return };
        let terms = shortcut.parts[sample].terms.iter().zip(&self.of.outside[sample]);
        let mut values = [0.0; MOST_LANES];
        for ((term, outside), sums) in terms.zip(sums.chunks_mut(self.of.lanes)) {
            let Some(first) = self.left_out(sample, 0) else {
                sums.fill(outside[0]);
                continue;
            };
            let values = &mut values[..sums.len().min(data.rows(sample) - first)];
            data.prepared[sample].term(&data.columns[sample], term, first, values);
            add_all_but_one(values, sums);
            sums.iter_mut().for_each(|sum| *sum += outside[self.run]);
        }
    }

    fn ordinal(&self, leaf: usize) -> &[f64] {
        &self.of.ordinals[leaf][self.run * self.of.lanes..]
    }
}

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
