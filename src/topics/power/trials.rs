//! Draws the samples of a power study and applies its tests.
//!
//! Every point starts from the same stream, so curves are smooth, and any one point can be drawn
//! again by itself. Only decisions are kept; p-values come from drawing again.

use std::cell::OnceCell;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::figures::Portrait;
use super::study::{Point, Study};
use crate::engine::trials::{Progress, Trials};
use crate::expr::Machine;
use crate::math::sums::count_of;
use crate::random::Stream;
use crate::report::{Report, Value};
use crate::stats::Proportion;
use crate::stats::hypothesis::{Batch, Outcome, Samples};
use crate::task::Task;
use crate::vectorized;

/// Effect 0, when it is there only to check the tests' levels, gets about this many trials.
const LEVEL_TRIALS: u64 = 20_000;

pub struct Block {
    /// For each size, its samplers and its typed rule.
    machines: Vec<(Vec<Machine>, Option<Machine>)>,
    /// For each cell, a row of trials: 1 rejects, 0 does not, NaN is undefined.
    decisions: Vec<Vec<f64>>,
    /// How many of the effects it holds.
    effects: usize,
    start: Stream,
    /// For `--save`: by point asked for, then by test.
    outcomes: OnceCell<Vec<Vec<Outcome>>>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Decisions {
    /// Among the trials where the test is defined.
    pub rejected: Proportion,
    pub undefined: u64,
}

crate::merge_fields!(Decisions: rejected, undefined);

impl Block {
    pub fn decision(&self, cell: usize, trial: usize) -> f64 {
        self.decisions[cell][trial]
    }
}

impl Study {
    /// The stream that the run gave to a block.
    pub fn stream_of(&self, block: u64) -> Stream {
        Stream::of_block(self.seed, block, self.block_len() as u64)
    }

    /// The samples that a machine has just drawn, at an effect.
    fn samples<'a>(&self, machine: &'a Machine, effect: usize, task: &'a Task) -> Samples<'a> {
        let y = if self.is_two_sample { machine.output(1) } else { &[] };
        let x = Batch::new(machine.output(0), self.lanes, self.shift(effect));
        Samples::new(x, Batch::new(y, self.lanes, 0.0), task)
    }

    /// Draws a point's first trials of a block again, and shows them to `visit` a batch at a time.
    pub fn replay(
        &self,
        point: Point,
        mut stream: Stream,
        trials: usize,
        task: &Task,
        mut visit: impl FnMut(&Samples),
    ) {
        let sampler =
            &self.sizes[point.size].samplers[if self.is_shift { 0 } else { point.effect }];
        let mut machine = Machine::new(sampler, self.lanes);
        for _ in (0..trials).step_by(self.lanes).take_while(|_| !task.is_cancelled()) {
            machine.run(&mut stream, task);
            visit(&self.samples(&machine, point.effect, task));
        }
    }

    /// The statistics and p-values of a whole block, for one test at one point.
    pub fn outcomes(&self, point: Point, test: usize, stream: Stream, task: &Task) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        if let Some((_, rule)) = self.sizes[point.size].rules.get(test) {
            let extend = |samples: &Samples| outcomes.extend(rule.outcomes(samples));
            self.replay(point, stream, self.block_len(), task, extend);
        }
        outcomes
    }

    /// Applies every test to a batch, which is these trials of the point's rows.
    fn decide(
        &self,
        point: Point,
        samples: &Samples,
        custom: Option<&mut Machine>,
        decisions: &mut [Vec<f64>],
        trials: Range<usize>,
    ) {
        let size = &self.sizes[point.size];
        let mut rows =
            decisions[self.cell(point, 0)..].iter_mut().map(|row| &mut row[trials.clone()]);
        for ((_, rule), row) in size.rules.iter().zip(&mut rows) {
            rule.decide(samples, row);
        }
        if let (Some(machine), Some((_, inputs)), Some(row)) = (custom, &size.custom, rows.next()) {
            for (&input, batch) in inputs.iter().zip([&samples.x, &samples.y]) {
                let slots = machine.input(input).iter_mut();
                vectorized!(slots.zip(batch.values()).for_each(|(slot, value)| *slot = value));
            }
            machine.evaluate();
            row.copy_from_slice(machine.output(0));
        }
    }
}

impl Trials for Study {
    type Block = Block;
    type Tally = Vec<Decisions>;
    type Sketch = ();
    type Cache = Option<Portrait>;

    fn block_len(&self) -> usize {
        let values: usize = self.sizes.iter().map(|size| size.n + size.n2).sum();
        let cost = values * self.asked * self.names.len();
        (1 << ((1 << 17) / cost).clamp(1, 4096).ilog2()).max(self.lanes)
    }

    fn new_block(&self) -> Block {
        let machine = |program| Machine::new(program, self.lanes);
        let machines = self.sizes.iter().map(|size| {
            let custom = size.custom.as_ref().map(|(program, _)| machine(program));
            (size.samplers.iter().map(machine).collect(), custom)
        });
        let cells = self.sizes.len() * self.effects.len() * self.names.len();
        Block {
            machines: machines.collect(),
            decisions: vec![vec![0.0; self.block_len()]; cells],
            effects: 0,
            start: Stream::new(0, 0),
            outcomes: OnceCell::new(),
        }
    }

    fn simulate(&self, block: &mut Block, first: u64, stream: &mut Stream, task: &Task) {
        block.effects = if first < LEVEL_TRIALS { self.effects.len() } else { self.asked };
        (block.start, block.outcomes) = (stream.clone(), OnceCell::new());
        for (size, (samplers, custom)) in block.machines.iter_mut().enumerate() {
            for (index, machine) in samplers.iter_mut().enumerate().take(block.effects) {
                let effects = if self.is_shift { 0..block.effects } else { index..index + 1 };
                let mut stream = stream.clone();
                for start in (0..self.block_len()).step_by(self.lanes) {
                    machine.run(&mut stream, task);
                    for effect in effects.clone().take_while(|_| !task.is_cancelled()) {
                        let (samples, trials) =
                            (self.samples(machine, effect, task), start..start + self.lanes);
                        self.decide(
                            Point { size, effect },
                            &samples,
                            custom.as_mut(),
                            &mut block.decisions,
                            trials,
                        );
                    }
                }
            }
        }
    }

    fn tally(&self, block: &Block, used: usize) -> Vec<Decisions> {
        let count = |(cell, row): (usize, &Vec<f64>)| {
            let is_held = cell / self.names.len() % self.effects.len() < block.effects;
            let row = &row[..if is_held { used } else { 0 }];
            let (hits, undefined) =
                vectorized!((count_of(row, |d| d > 0.0), count_of(row, f64::is_nan)));
            Decisions {
                rejected: Proportion { hits, trials: row.len() as u64 - undefined },
                undefined,
            }
        };
        block.decisions.iter().enumerate().map(count).collect()
    }

    /// Each test's rate and interval, at the featured point.
    fn track(&self, tally: &Vec<Decisions>) -> Vec<f64> {
        let cells = (0..self.names.len()).map(|test| self.decisions(tally, self.featured(), test));
        let rates = cells.map(|cell| (cell.rejected.rate(), cell.rejected.wilson()));
        rates.flat_map(|(rate, (lower, upper))| [rate, lower, upper]).collect()
    }

    fn report(&self, progress: &Progress<Self>, portrait: &mut Option<Portrait>) -> Report {
        super::report::report(self, progress, portrait)
    }

    fn columns(&self) -> Vec<String> {
        let mut columns = Vec::new();
        for Point { size, effect } in self.points() {
            let (n, effect) = (self.sizes[size].n, self.effects[effect]);
            let place =
                if self.is_curve() { format!("_n{n}_effect{effect}") } else { String::new() };
            for (test, name) in self.names.iter().enumerate() {
                let parts =
                    &["statistic", "p", "rejects"][if test < self.tests.len() { 0 } else { 2 }..];
                columns.extend(parts.iter().map(|part| format!("{name}_{part}{place}")));
            }
        }
        columns
    }

    fn row(&self, block: &Block, index: usize, cells: &mut Vec<Value>) {
        let outcomes = block.outcomes.get_or_init(|| {
            let replay =
                |(point, test)| self.outcomes(point, test, block.start.clone(), &Task::default());
            self.rows().map(replay).collect()
        });
        for ((point, test), outcomes) in self.rows().zip(outcomes) {
            if let Some(outcome) = outcomes.get(index) {
                cells.extend([outcome.statistic, outcome.p_value].map(Value::from));
            }
            let decision = block.decision(self.cell(point, test), index);
            cells.push(if decision.is_nan() { decision.into() } else { (decision as u64).into() });
        }
    }
}
