//! The statistic with each row left out in turn.

use std::sync::Arc;

use rayon::prelude::*;

use super::data::{Columns, Data};
use super::estimator::Estimator;
use super::evaluator::{Batch, Evaluator};
use super::shortcut::{Ordinal, Part, Shortcut, Sorted, Term};
use crate::error::Result;
use crate::task::Task;

const MOST_LANES: usize = 256;

/// The rows of one sample left out one at a time. With a shortcut, the time grows about as n log n.
#[derive(Debug)]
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
        // The lanes size the blocks of stored shards, so they go by the typed form and its cost.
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
