//! Blocks simulated in parallel, and the summaries that they merge into.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Checkpoint, Trials};
use crate::random::Stream;
use crate::stats::Merge;
use crate::task::Task;

/// The summary of consecutive trials.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Summary<T: Trials> {
    pub tally: T::Tally,
    pub sketch: T::Sketch,
    pub history: Vec<Checkpoint>,
}

/// What one block, or its prefix, adds to a summary.
pub struct Addition<T: Trials> {
    pub tally: T::Tally,
    pub sketch: Option<T::Sketch>,
    /// The tallies up to each checkpoint in the block, by step.
    checkpoints: Vec<(u64, T::Tally)>,
}

impl<T: Trials> Summary<T> {
    pub fn add(&mut self, trials: &T, addition: &Addition<T>) {
        for (steps, prefix) in &addition.checkpoints {
            let mut tally = self.tally.clone();
            tally.merge(prefix);
            self.history.push(Checkpoint { steps: *steps, values: trials.track(&tally) });
        }
        self.tally.merge(&addition.tally);
        if let Some(sketch) = &addition.sketch {
            self.sketch.merge(sketch);
        }
    }

    pub fn copy(&self) -> Self {
        Self {
            tally: self.tally.clone(),
            sketch: self.sketch.clone(),
            history: self.history.clone(),
        }
    }
}

/// The first checkpoint after a step. Checkpoints are the steps with five significant bits, which
/// makes 16 to each doubling.
pub fn next_checkpoint(step: u64) -> u64 {
    let spacing = 1 << (step | 16).ilog2().saturating_sub(4);
    (step / spacing + 1) * spacing
}

/// Simulates and tallies blocks, on any thread.
pub struct Blocks<T: Trials> {
    pub trials: T,
    pub seed: u64,
    pub len: u64,
    pub figures: bool,
    /// How many blocks the memory has room for.
    pub room: u64,
    pub spare: Mutex<Vec<T::Block>>,
}

impl<T: Trials> Blocks<T> {
    /// Up to this block, checkpoints fall inside blocks. From there on they move to block ends.
    pub const FINE: u64 = 16;

    pub fn take(&self) -> T::Block {
        let spare = self.spare.lock().unwrap_or_else(PoisonError::into_inner).pop();
        spare.unwrap_or_else(|| self.trials.new_block())
    }

    pub fn give_back(&self, block: T::Block) {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner).push(block);
    }

    /// Returns whether the block was finished.
    pub fn simulate(&self, block: &mut T::Block, index: u64, task: &Task) -> bool {
        if !task.is_cancelled() {
            let mut stream = Stream::of_block(self.seed, index, self.len);
            self.trials.simulate(block, index * self.len, &mut stream, task);
        }
        !task.is_cancelled()
    }

    pub fn addition(&self, block: &T::Block, index: u64, used: u64) -> Addition<T> {
        let first = index * self.len;
        let is_sketched = self.figures && first < self.trials.sketched();
        let checkpoints = std::iter::successors(Some(next_checkpoint(first)), |&step| {
            Some(next_checkpoint(step))
        })
        .take_while(|&step| self.figures && index < Self::FINE && step <= first + used)
        .map(|step| (step, self.trials.tally(block, (step - first) as usize)));
        Addition {
            tally: self.trials.tally(block, used as usize),
            sketch: is_sketched.then(|| self.trials.sketch(block, used as usize)),
            checkpoints: checkpoints.collect(),
        }
    }

    /// The additions of whole blocks, in order, up to the first that was cancelled.
    pub fn additions(
        &self,
        indices: Range<u64>,
        task: &Task,
    ) -> impl Iterator<Item = Addition<T>> + use<T> {
        let count = indices.end - indices.start;
        let threads = rayon::current_num_threads() as u64;
        // A share holds one block at a time.
        let share =
            if self.room < threads { count.div_ceil(self.room) } else { count / (128 * threads) };
        let share = share.max(1);
        let shares: Vec<Vec<_>> = (0..count.div_ceil(share) as usize)
            .into_par_iter()
            .with_max_len(1)
            .map(|part| {
                let (first, mut block) = (indices.start + part as u64 * share, self.take());
                let additions = (first..indices.end.min(first + share)).map(|index| {
                    self.simulate(&mut block, index, task)
                        .then(|| self.addition(&block, index, self.len))
                });
                let additions = additions.collect();
                self.give_back(block);
                additions
            })
            .collect();
        shares.into_iter().flatten().map_while(std::convert::identity)
    }
}
