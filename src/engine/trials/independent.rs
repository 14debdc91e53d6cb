//! The cursor that moves through a run of independent trials.

use std::sync::Mutex;

use super::blocks::{Blocks, Summary, next_checkpoint};
use super::{Checkpoint, Divisible, Progress, Share, Trials};
use crate::engine::{Context, Request, RowSink, Simulation, Status};
use crate::error::{Error, Result};
use crate::refuse;
use crate::report::{Report, Value};
use crate::stats::Merge;
use crate::task::Task;

pub struct Independent<T: Trials> {
    blocks: Blocks<T>,
    total: u64,
    steps: u64,
    /// Of the whole blocks within `steps`.
    whole: Summary<T>,
    /// The block last looked into, by index.
    open: Option<(u64, T::Block)>,
    is_enough: bool,
    cache: T::Cache,
}

impl<T: Trials> Independent<T> {
    /// Blocks between two merges, for each thread.
    const BATCH: u64 = 512;

    /// For blocks that are small.
    pub fn boxed(trials: T, total: u64, context: &Context) -> Box<dyn Simulation> {
        Self::holding(0.0, trials, total, context)
    }

    /// For blocks that each hold some f64 values. Only as many threads work at once as the memory
    /// has room for, and at least one.
    pub fn holding(values: f64, trials: T, total: u64, context: &Context) -> Box<dyn Simulation> {
        let Context { seed, figures, memory, .. } = *context;
        let (len, spare) = (trials.block_len().max(1) as u64, Mutex::default());
        let room = ((memory as f64 / (8.0 * values)) as u64).max(1);
        Box::new(Self {
            blocks: Blocks { trials, seed, len, figures, room, spare },
            total,
            steps: 0,
            whole: Summary {
                tally: Default::default(),
                sketch: Default::default(),
                history: Vec::new(),
            },
            open: None,
            is_enough: false,
            cache: Default::default(),
        })
    }

    /// Simulates a block unless it is open already. Returns whether it is open.
    fn open(&mut self, index: u64, task: &Task) -> bool {
        if self.open.as_ref().is_none_or(|(open, _)| *open != index) {
            let mut block = self.open.take().map_or_else(|| self.blocks.take(), |(_, block)| block);
            self.open = self.blocks.simulate(&mut block, index, task).then_some((index, block));
        }
        self.open.is_some()
    }

    /// Frees the open block for other work.
    fn close(&mut self) {
        if let Some((_, block)) = self.open.take() {
            self.blocks.give_back(block);
        }
    }

    /// Merges the whole blocks before block `end`.
    fn merge_up_to(&mut self, end: u64, task: &Task) {
        if self.steps / self.blocks.len < end && !self.is_enough {
            self.close();
        }
        let Blocks { trials, len, figures, .. } = &self.blocks;
        let threads = rayon::current_num_threads() as u64;
        while self.steps / len < end && !self.is_enough && !task.is_cancelled() {
            // Batches start small, so that a run that stops early wastes little.
            let first = self.steps / len;
            let batch = threads * (first / threads).clamp(8, Self::BATCH);
            for (index, addition) in
                (first..).zip(self.blocks.additions(first..end.min(first + batch), task))
            {
                self.whole.add(trials, &addition);
                self.steps = (index + 1) * len;
                if *figures && index >= Blocks::<T>::FINE && next_checkpoint(index) == index + 1 {
                    let values = trials.track(&self.whole.tally);
                    self.whole.history.push(Checkpoint { steps: self.steps, values });
                }
                self.is_enough = trials.is_enough(&self.whole.tally);
                if self.is_enough {
                    break;
                }
            }
        }
    }
}

impl<T: Trials> Simulation for Independent<T> {
    fn steps(&self) -> u64 {
        self.steps
    }

    fn total(&self) -> u64 {
        let forecast = self.blocks.trials.forecast(&self.whole.tally);
        let planned =
            forecast.map_or(self.total, |total| total.max(self.steps + 1).min(self.total));
        if self.is_enough { self.steps } else { planned }
    }

    fn advance(&mut self, steps: u64, task: &Task) -> Result<Status> {
        let (target, len) = (self.steps.saturating_add(steps).min(self.total), self.blocks.len);
        self.merge_up_to(target / len, task);
        if self.steps < target
            && !self.is_enough
            && !task.is_cancelled()
            && self.open(target / len, task)
        {
            self.steps = target;
        }
        Ok(if self.is_enough || self.steps == self.total { Status::Done } else { Status::More })
    }

    fn report(&mut self, request: &Request, task: &Task) -> Report {
        let (steps, total, len) = (self.steps, self.total(), self.blocks.len);
        let has_latest = steps > 0 && self.blocks.figures;
        if (has_latest || steps % len > 0) && !self.open((steps - 1) / len, task) {
            return Report::default();
        }
        let Blocks { trials, .. } = &self.blocks;
        let with_prefix = self.open.as_ref().filter(|_| steps % len > 0).map(|(index, block)| {
            let mut summary = self.whole.copy();
            summary.add(trials, &self.blocks.addition(block, *index, steps % len));
            summary
        });
        let Summary { tally, sketch, history } = with_prefix.as_ref().unwrap_or(&self.whole);
        let mut history = history.clone();
        if has_latest && history.last().is_none_or(|last| last.steps < steps) {
            history.push(Checkpoint { steps, values: trials.track(tally) });
        }
        let latest = self.open.as_ref().filter(|_| has_latest);
        let latest = latest.map(|(_, block)| (block, ((steps - 1) % len) as usize));
        let progress =
            Progress { steps, total, tally, sketch, history: &history, latest, request, task };
        trials.report(&progress, &mut self.cache)
    }

    fn save(&mut self, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        self.close();
        let Blocks { trials, len, .. } = &self.blocks;
        sink.header(&[vec!["trial".to_owned()], trials.columns()].concat())?;
        let (mut block, mut cells) = (self.blocks.take(), Vec::new());
        for step in 0..self.steps {
            if step % len == 0 {
                self.blocks.simulate(&mut block, step / len, task);
                task.check()?;
                task.set_progress(step as f64 / self.steps as f64);
            }
            cells.clear();
            cells.push(Value::Count(step + 1));
            trials.row(&block, (step % len) as usize, &mut cells);
            sink.row(&cells)?;
        }
        Ok(())
    }

    fn stride(&self) -> u64 {
        self.blocks.len
    }

    fn lengthen(&mut self, length: u64) -> bool {
        let can = self.blocks.trials.can_lengthen(length);
        self.total = if can { length } else { self.total };
        can
    }

    fn divisible(&mut self) -> Option<&mut dyn Divisible> {
        Some(self)
    }
}

/// MessagePack keeps every bit of a number, NaN and the infinities included, which JSON cannot.
impl<T: Trials> Divisible for Independent<T> {
    fn confine(&mut self, share: Share) {
        let (len, blocks) = (self.blocks.len, share.of(self.total / self.blocks.len));
        (self.steps, self.total) = (blocks.start * len, blocks.end * len);
    }

    fn summary(&self) -> Result<Vec<u8>> {
        if self.steps != self.total || self.is_enough {
            refuse!("this run decides its own length, so it cannot be split into shards");
        }
        rmp_serde::to_vec_named(&(self.steps, &self.whole))
            .map_err(|error| Error::new(format!("cannot write the shard: {error}")))
    }

    fn absorb(&mut self, share: Share, summary: &[u8]) -> Result<()> {
        let Blocks { trials, len, .. } = &self.blocks;
        let blocks = share.of(self.total / len);
        let read = rmp_serde::from_slice::<(u64, Summary<T>)>(summary).ok();
        let follows = |end: u64| (self.steps, end) == (blocks.start * len, blocks.end * len);
        let Some((end, later)) = read.filter(|(end, _)| follows(*end)) else {
            refuse!("its tallies do not fit this run; make every shard with one build of buffon");
        };
        self.whole.tally.merge(&later.tally);
        self.whole.sketch.merge(&later.sketch);
        // Only the first share's running values started from the first trial.
        if self.steps == 0 {
            self.whole.history = later.history;
        } else if end > self.steps {
            let values = trials.track(&self.whole.tally);
            self.whole.history.push(Checkpoint { steps: end, values });
        }
        self.steps = end;
        Ok(())
    }
}
