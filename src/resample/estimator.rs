//! A statistic compiled for samples of given sizes.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::central::as_moment;
use super::data::Columns;
use super::rounding::rounding_scale;
use super::shape::{self, Order, Roughness};
use super::shortcut::{Form, Shortcut};
use crate::expr::{Graph, Id, Machine, Program};
use crate::task::Task;

/// Columns whose rows are resampled whole.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The graph's input for each column.
    pub inputs: Vec<Id>,
    pub len: usize,
    /// Runs of rows that are each resampled by itself. Together they cover the sample.
    pub strata: Arc<[Range<usize>]>,
}

impl Sample {
    pub fn new(inputs: Vec<Id>, len: usize) -> Self {
        Self { inputs, len, strata: std::iter::once(0..len).collect() }
    }
}

#[derive(Debug)]
pub struct Estimator {
    pub samples: Vec<Sample>,
    pub(super) graph: Graph,
    pub(super) output: Id,
    pub(super) program: Program,
    pub(super) shortcut: Option<Shortcut>,
    orders: Vec<Order>,
}

impl Estimator {
    /// `output` is one number, and every input that it needs belongs to a sample.
    pub fn new(graph: Graph, output: Id, samples: Vec<Sample>) -> Self {
        let sample_of = |id| samples.iter().position(|sample| sample.inputs.contains(&id));
        Self {
            program: Program::new(&graph, &[output]),
            shortcut: Shortcut::find(&graph, output, &samples),
            orders: shape::orders(&graph, sample_of),
            samples,
            graph,
            output,
        }
    }

    /// The same statistic in the form that suits the jackknife, if a shortcut then makes that quick.
    /// Resampling keeps the typed form, since its cost sets the size of the blocks.
    pub fn for_jackknife(self: &Arc<Self>) -> Option<Arc<Self>> {
        if self.shortcut.is_some() {
            return Some(Arc::clone(self));
        }
        let mut graph = self.graph.clone();
        let output = graph.rewritten(self.output, as_moment);
        let rewritten = Self::new(graph, output, self.samples.clone());
        rewritten.shortcut.is_some().then(|| Arc::new(rewritten))
    }

    /// Whether the jackknife is quick on any data. That of `ks` is not, if its samples all but coincide.
    pub fn has_quick_jackknife(self: &Arc<Self>) -> bool {
        let Some(quick) = self.for_jackknife() else { return false };
        let mut ordinals = quick.shortcut.iter().flat_map(|shortcut| &shortcut.ordinals);
        ordinals.all(|ordinal| ordinal.form != Form::Ks)
    }

    /// The rows of all samples.
    pub fn rows(&self) -> usize {
        self.samples.iter().map(|sample| sample.len).sum()
    }

    /// Whether the order of the rows within a sample makes no difference.
    pub fn is_symmetric(&self) -> bool {
        self.orders[self.output.index()] == Order::Ignored
    }

    /// Whether rows meet only in sums and order statistics.
    pub fn is_linear(&self) -> bool {
        self.linear_shortcut().is_some()
    }

    fn linear_shortcut(&self) -> Option<&Shortcut> {
        self.shortcut.as_ref().filter(|shortcut| shortcut.ordinals.is_empty())
    }

    /// Whether a sample is only summed, and is so small that a table can hold every pair of its rows.
    pub(super) fn draws_pairs(&self, sample: usize) -> bool {
        let Sample { len, strata, .. } = &self.samples[sample];
        let is_summed = |shortcut: &Shortcut| shortcut.parts[sample].ranked.is_empty();
        *len <= 32 && strata.len() == 1 && self.linear_shortcut().is_some_and(is_summed)
    }

    pub fn roughness(&self) -> Roughness {
        shape::roughness(&self.graph, self.output, &self.orders)
    }

    /// Whether only large values speak against a null hypothesis.
    pub fn is_distance(&self) -> bool {
        shape::distances(&self.graph)[self.output.index()]
    }

    /// A rough count of the nanoseconds in one resample. Like `Program::cost`, it must never change.
    pub fn cost(&self) -> usize {
        self.linear_shortcut().map_or(self.program.cost() + 2 * self.rows(), |shortcut| {
            let per_row = shortcut.parts.iter().map(|part| part.values_per_row()).max();
            shortcut.finish.cost() + self.rows() * (3 + per_row.unwrap_or(0)) / 12
        })
    }

    /// The values held to prepare `rows` rows of data, and by each thread to evaluate resamples.
    pub fn values_held(&self, rows: usize) -> [f64; 2] {
        let parts = self.shortcut.iter().flat_map(|shortcut| &shortcut.parts);
        let per_row = parts.map(|part| part.values_per_row()).max().unwrap_or(0);
        [(rows * (per_row + 1)) as f64, (self.program.values_held() + 4 * rows) as f64]
    }
}

/// A statistic's value on some data.
#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    pub value: f64,
    /// How far rounding may part two values that are equal in exact arithmetic.
    pub tolerance: f64,
}

/// Gives the [`Estimate`] on one set of data after another.
#[derive(Debug)]
pub struct Gauge {
    samples: Vec<Sample>,
    machine: Machine,
}

impl Gauge {
    pub fn new(estimator: &Estimator) -> Self {
        let mut graph = estimator.graph.clone();
        let scale = rounding_scale(&mut graph, estimator.output);
        let program = Program::new(&graph, &[estimator.output, scale]);
        Self {
            samples: estimator.samples.clone(),
            machine: Machine::new(&program, 1).on_all_threads(),
        }
    }

    /// Meaningless if `task` is cancelled.
    pub fn estimate(&mut self, columns: &Columns, task: &Task) -> Estimate {
        load(&mut self.machine, &self.samples, columns);
        self.machine.evaluate_unless_cancelled(task);
        let [value, scale] = [0, 1].map(|output| self.machine.output(output)[0]);
        let scale = [scale, 8.0 * value.abs()].into_iter().find(|scale| scale.is_finite());
        Estimate { value, tolerance: f64::EPSILON * scale.unwrap_or(0.0) }
    }
}

/// Sets every lane of a machine's inputs to the columns as they stand.
pub(super) fn load(machine: &mut Machine, samples: &[Sample], columns: &Columns) {
    for (sample, columns) in samples.iter().zip(columns) {
        for (&input, column) in sample.inputs.iter().zip(columns) {
            broadcast(machine, input, column);
        }
    }
}

/// Sets every lane of one input.
pub(super) fn broadcast(machine: &mut Machine, input: Id, values: &[f64]) {
    const PART: usize = 1 << 16;
    let lanes = machine.lanes();
    let parts = machine.input(input).par_chunks_mut(lanes * PART).zip(values.par_chunks(PART));
    parts.for_each(|(rows, values)| match lanes {
        1 => rows.iter_mut().zip(values).for_each(|(row, &value)| *row = value),
        _ => rows.chunks_mut(lanes).zip(values).for_each(|(row, &value)| row.fill(value)),
    });
}
