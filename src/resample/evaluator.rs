//! The statistic in each lane of a batch, by the shortcut or by the general path.

use super::data::Data;
use super::estimator::Estimator;
use super::shortcut::{Shortcut, Weights};
use crate::expr::{Machine, TILE};
use crate::task::Task;

/// Some resamples, one in each lane.
pub trait Batch {
    /// Whether sums may cancel in it, so that lanes in doubt have to be redone.
    const MAY_CANCEL: bool = true;

    /// Replaces `rows` by the rows of the data that one resample takes from a sample.
    fn rows(&self, sample: usize, lane: usize, rows: &mut Vec<u32>);

    /// Adds each resample's terms to `sums`, which has a row of lanes for each term. A sum that
    /// cannot be found accurately may be NaN.
    fn add_terms(&self, sample: usize, data: &Data, sums: &mut [f64]);

    /// `counts` is scratch space, with a place for each row of the data.
    fn weights<'a>(&self, sample: usize, lane: usize, counts: &'a mut [u32]) -> Weights<'a>;
}

/// One thread's working space for a statistic, on batches of a fixed number of lanes.
#[derive(Debug)]
pub struct Evaluator {
    lanes: usize,
    /// Made when first needed, which with a shortcut may be never.
    general: Option<General>,
    quick: Option<Quick>,
}

impl Evaluator {
    pub fn new(estimator: &Estimator, lanes: usize) -> Self {
        let quick = estimator.shortcut.as_ref().map(|shortcut| Quick {
            finish: Machine::new(&shortcut.finish, lanes),
            lens: estimator.samples.iter().map(|sample| vec![sample.len as f64; lanes]).collect(),
            doubts: vec![0; lanes],
            sums: Vec::new(),
            counts: Vec::new(),
        });
        Self { lanes, general: None, quick }
    }

    /// One that takes the general path whatever the statistic.
    pub(super) fn general(lanes: usize) -> Self {
        Self { lanes, general: None, quick: None }
    }

    /// Evaluates as many lanes as `out` has, or fewer if `task` is cancelled.
    pub fn evaluate<B: Batch>(&mut self, data: &Data, batch: &B, out: &mut [f64], task: &Task) {
        let rows = |sample, lane, rows: &mut Vec<u32>| batch.rows(sample, lane, rows);
        let (Some(quick), Some(shortcut)) = (&mut self.quick, &data.estimator.shortcut) else {
            return self.evaluate_rows(data, rows, out, task);
        };
        quick.evaluate(shortcut, data, batch, out, task);
        if !B::MAY_CANCEL || quick.doubts.iter().fold(0, |any, doubt| any | doubt) == 0 {
            return;
        }
        let general = self.general.get_or_insert_with(|| General::new(&data.estimator, 1));
        for (lane, value) in out.iter_mut().enumerate() {
            if quick.doubts[lane] != 0 && !task.is_cancelled() {
                general.evaluate(data, &rows, lane, std::slice::from_mut(value), task);
            }
        }
    }

    /// The general path, on the rows that `rows` lists for a sample and a lane.
    pub(super) fn evaluate_rows(
        &mut self,
        data: &Data,
        rows: impl Fn(usize, usize, &mut Vec<u32>),
        out: &mut [f64],
        task: &Task,
    ) {
        let most = if self.lanes < TILE { 1 } else { self.lanes.next_multiple_of(TILE) };
        let lanes = data.estimator.program.lanes().min(most);
        let general = self.general.get_or_insert_with(|| General::new(&data.estimator, lanes));
        for (first, part) in (0..).step_by(lanes).zip(out.chunks_mut(lanes)) {
            if !task.is_cancelled() {
                general.evaluate(data, &rows, first, part, task);
            }
        }
    }
}

#[derive(Debug)]
struct General {
    machine: Machine,
    rows: Vec<u32>,
}

impl General {
    fn new(estimator: &Estimator, lanes: usize) -> Self {
        Self { machine: Machine::new(&estimator.program, lanes), rows: Vec::new() }
    }

    fn evaluate(
        &mut self,
        data: &Data,
        rows: &impl Fn(usize, usize, &mut Vec<u32>),
        first: usize,
        out: &mut [f64],
        task: &Task,
    ) {
        let lanes = self.machine.lanes();
        for (index, sample) in data.estimator.samples.iter().enumerate() {
            for lane in 0..out.len() {
                rows(index, first + lane, &mut self.rows);
                for (&input, column) in sample.inputs.iter().zip(&data.columns[index]) {
                    let (input, column) = (self.machine.input(input), &**column);
                    if lanes == 1 {
                        input
                            .iter_mut()
                            .zip(&self.rows)
                            .for_each(|(x, &row)| *x = column[row as usize]);
                        continue;
                    }
                    let slots = input.chunks_exact_mut(lanes);
                    slots
                        .zip(&self.rows)
                        .for_each(|(slot, &row)| slot[lane] = column[row as usize]);
                }
            }
        }
        self.machine.evaluate_unless_cancelled(task);
        out.copy_from_slice(&self.machine.output(0)[..out.len()]);
    }
}

#[derive(Debug)]
struct Quick {
    finish: Machine,
    /// Each sample's size, in every lane.
    lens: Vec<Vec<f64>>,
    doubts: Vec<u64>,
    sums: Vec<f64>,
    counts: Vec<u32>,
}

impl Quick {
    fn evaluate(
        &mut self,
        shortcut: &Shortcut,
        data: &Data,
        batch: &impl Batch,
        out: &mut [f64],
        task: &Task,
    ) {
        let Self { finish, lens, doubts, sums, counts } = self;
        doubts.fill(0);
        for (sample, (part, prepared)) in shortcut.parts.iter().zip(&data.prepared).enumerate() {
            sums.clear();
            sums.resize(part.terms.len() * finish.lanes(), 0.0);
            batch.add_terms(sample, data, sums);
            for moment in &part.moments {
                let centre = prepared.centres[moment.variable];
                moment.evaluate(centre, &lens[sample], sums, finish.input(moment.leaf), doubts);
            }
            if part.ranked.is_empty() {
                continue;
            }
            let (rows, len) = (data.rows(sample), data.estimator.samples[sample].len);
            counts.resize(counts.len().max(rows), 0);
            for lane in (0..out.len()).take_while(|_| !task.is_cancelled()) {
                let weights = batch.weights(sample, lane, &mut counts[..rows]);
                for ranked in &part.ranked {
                    let value = prepared.sorted[ranked.variable].evaluate(ranked, weights, len);
                    finish.input(ranked.leaf)[lane] = value;
                }
            }
        }
        finish.evaluate();
        out.copy_from_slice(&finish.output(0)[..out.len()]);
    }
}
