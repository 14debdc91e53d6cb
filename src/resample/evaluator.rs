//! The statistic in each lane of a batch, by the shortcut or by the general path.

use std::ops::Range;

use super::data::Data;
use super::estimator::Estimator;
use super::shortcut::{Counted, Counts, Scratch, Shortcut};
use crate::expr::{Machine, TILE};
use crate::task::Task;

/// Some resamples, one in each lane.
pub trait Batch {
    /// Whether each resample is the data less the row of [`Self::left_out`]. Its order statistics then
    /// need no counts. Nor can its sums cancel, since their centres are medians.
    const LEAVES_ONE_OUT: bool = false;

    fn left_out(&self, _sample: usize, _lane: usize) -> Option<usize> {
        None
    }

    /// If it leaves one out, an ordinal leaf in each lane.
    fn ordinal(&self, _leaf: usize) -> &[f64] {
        &[]
    }

    /// Replaces `rows` by the rows of the data that one resample takes from a sample.
    fn rows(&self, sample: usize, lane: usize, rows: &mut Vec<u32>);

    /// Adds each resample's terms to `sums`, which has a row of lanes for each term. A sum that
    /// cannot be found accurately may be NaN.
    fn add_terms(&self, sample: usize, data: &Data, sums: &mut [f64]);

    /// Unless it leaves one out, sets how often each of at most N resamples holds each row of the data.
    fn count<const N: usize>(&self, _sample: usize, _lanes: Range<usize>, _: &mut [Counts<N>]) {}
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
            counts: vec![Vec::new(); estimator.samples.len()],
            scratch: Scratch::default(),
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
        if B::LEAVES_ONE_OUT || quick.doubts.iter().fold(0, |any, doubt| any | doubt) == 0 {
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
    /// For each sample.
    counts: Vec<Vec<u8>>,
    scratch: Scratch,
}

impl Quick {
    fn evaluate<B: Batch>(
        &mut self,
        shortcut: &Shortcut,
        data: &Data,
        batch: &B,
        out: &mut [f64],
        task: &Task,
    ) {
        let Self { finish, lens, doubts, sums, .. } = self;
        doubts.fill(0);
        for (sample, (part, prepared)) in shortcut.parts.iter().zip(&data.prepared).enumerate() {
            sums.clear();
            sums.resize(part.terms.len() * finish.lanes(), 0.0);
            batch.add_terms(sample, data, sums);
            for moment in &part.moments {
                let centre = prepared.centres[moment.variable];
                moment.evaluate(centre, &lens[sample], sums, finish.input(moment.leaf), doubts);
            }
            for ranked in part.ranked.iter().filter(|_| B::LEAVES_ONE_OUT) {
                for (lane, value) in finish.input(ranked.leaf)[..out.len()].iter_mut().enumerate() {
                    *value = prepared.sorted[ranked.variable]
                        .without(ranked, batch.left_out(sample, lane));
                }
            }
        }
        let is_ranked = shortcut.parts.iter().any(|part| !part.ranked.is_empty());
        if B::LEAVES_ONE_OUT {
            for (at, ordinal) in shortcut.ordinals.iter().enumerate() {
                let lanes = finish.input(ordinal.leaf).iter_mut();
                lanes.zip(batch.ordinal(at)).for_each(|(lane, &value)| *lane = value);
            }
        } else if is_ranked || !shortcut.ordinals.is_empty() {
            // Very many rows come in few lanes, which would leave most of a tile empty.
            let width = if self.finish.lanes() < TILE / 2 { 1 } else { TILE };
            let evaluate = if width == 1 {
                Self::evaluate_counted::<1, B>
            } else {
                Self::evaluate_counted::<TILE, B>
            };
            for first in (0..out.len()).step_by(width).take_while(|_| !task.is_cancelled()) {
                evaluate(self, shortcut, data, batch, first..out.len().min(first + width));
            }
        }
        self.finish.evaluate();
        out.copy_from_slice(&self.finish.output(0)[..out.len()]);
    }

    /// Sets the leaves that come from counts, in at most N lanes.
    fn evaluate_counted<const N: usize, B: Batch>(
        &mut self,
        shortcut: &Shortcut,
        data: &Data,
        batch: &B,
        lanes: Range<usize>,
    ) {
        let Self { finish, counts, scratch, .. } = self;
        for (sample, counts) in counts.iter_mut().enumerate() {
            if !shortcut.parts[sample].ordered.is_empty() {
                counts.resize(data.rows(sample) * N, 0);
                batch.count::<N>(sample, lanes.clone(), counts.as_chunks_mut().0);
            }
        }
        let counted = |(sample, variable): (usize, usize)| {
            let (sorted, len) =
                (&data.prepared[sample].sorted[variable], data.estimator.samples[sample].len);
            Counted::new(sorted, counts[sample].as_chunks::<N>().0, len, lanes.len())
        };
        let mut set = |leaf, values: [f64; N]| {
            finish.input(leaf)[lanes.clone()].copy_from_slice(&values[..lanes.len()]);
        };
        for (sample, part) in shortcut.parts.iter().enumerate() {
            for ranked in &part.ranked {
                set(ranked.leaf, counted((sample, ranked.variable)).evaluate(ranked));
            }
        }
        for (ordinal, pairs) in shortcut.ordinals.iter().zip(&data.pairs) {
            set(
                ordinal.leaf,
                ordinal.form.evaluate(ordinal.arguments.map(counted), pairs, scratch),
            );
        }
    }
}
