//! The chains that one thread moves together, a round at a time.

use super::Steps;
use super::lookahead::Lookahead;
use super::record::{ACCEPTED, LOG_RATIO, Lanes, QUAD, Record};
use super::run::Plan;
use super::stepper::Stepper;
use super::tuning::{Attempt, Walk};
use crate::expr::Machine;
use crate::random::Stream;
use crate::task::Task;

/// Consecutive iterations, all in warm-up or all after it.
#[derive(Clone, Copy, Default)]
pub struct Round {
    /// The iterations before it.
    pub first: u64,
    pub len: usize,
}

pub struct Chain {
    /// For each parameter and tracked quantity, the kept draws: warm-up's, then the rest.
    pub draws: Vec<Vec<f64>>,
    pub walk: Walk,
}

pub struct Group {
    pub chains: Vec<Chain>,
    steps: Steps,
    streams: Vec<Stream>,
    state: Vec<Lanes>,
    stepper: Stepper,
    lookahead: Option<Lookahead>,
    noise: Machine,
    tracker: Machine,
    fed: Record,
    buffer: Vec<f64>,
    /// The proposals accepted in this phase, before the last round.
    accepted: u64,
    /// The outputs of the last round, and of the one before.
    records: [(Round, Record); 2],
}

impl Group {
    /// For the chains numbered from `first`, with these starts.
    pub fn new(
        plan: &Plan,
        stepper: Stepper,
        steps: Steps,
        first: usize,
        starts: &[Vec<f64>],
    ) -> Self {
        let (kernel, round) = (&plan.kernel, plan.kernel.round());
        let chain = |_| Chain {
            draws: (0..plan.names.len()).map(|_| Vec::with_capacity(plan.capacity())).collect(),
            walk: Walk::new(steps, &plan.is_whole[..kernel.increments]),
        };
        let lanes = |value: usize| {
            std::array::from_fn::<_, QUAD, _>(|lane| starts[lane % starts.len()][value])
        };
        Self {
            chains: starts.iter().map(chain).collect(),
            steps,
            streams: (first..first + starts.len())
                .map(|chain| Stream::new(plan.seed, chain as u64))
                .collect(),
            state: (0..kernel.state.len()).map(lanes).collect(),
            stepper,
            lookahead: Lookahead::new(kernel, starts.len()),
            noise: Machine::new(&kernel.noise, kernel.noise.lanes().min(round)),
            tracker: Machine::new(&plan.tracker, plan.tracker.lanes().min(round)),
            fed: Record::new(round, kernel.fed.len()),
            buffer: Vec::new(),
            accepted: 0,
            records: [(); 2].map(|()| (Round::default(), Record::new(round, kernel.outputs))),
        }
    }

    /// The iterations simulated.
    pub fn reached(&self) -> u64 {
        self.records[0].0.first + self.records[0].0.len as u64
    }

    /// `until` is the next iteration at which the chains may be looked at.
    pub fn run_round(&mut self, plan: &Plan, until: u64) {
        let first = self.reached();
        let left = if first < plan.warmup { plan.warmup - first } else { u64::MAX };
        let round = Round { first, len: left.min(plan.kernel.round() as u64) as usize };
        self.accepted = if first == plan.warmup { 0 } else { self.accepted(plan, first) };
        self.records.swap(0, 1);
        self.records[0].0 = round;
        self.draw_noise(plan, round.len);
        if first < plan.warmup && self.steps == Steps::Tuned && plan.kernel.increments > 0 {
            self.tune(plan, round);
        } else {
            self.draw_increments(plan, round.len);
            let Self { lookahead, stepper, state, fed, records: [(_, record), _], .. } = self;
            // Looking ahead leaves out the details, which only the last two rounds need.
            let is_hidden = first + 2 * (plan.kernel.round() as u64) < until;
            let lookahead = lookahead.as_mut().filter(|_| is_hidden);
            let taken = lookahead.map_or(0, |ahead| ahead.run(round.len, state, fed, record));
            stepper.run(taken..round.len, state, fed, record, &mut self.streams);
        }
        self.keep(plan, round);
    }

    fn draw_noise(&mut self, plan: &Plan, steps: usize) {
        let (kernel, task) = (&plan.kernel, Task::default());
        for (lane, stream) in self.streams.iter_mut().enumerate() {
            for first in (0..steps).step_by(self.noise.lanes()) {
                self.noise.run(stream, &task);
                for value in kernel.increments..kernel.fed.len() {
                    self.fed.set_column(
                        value,
                        lane,
                        first,
                        self.noise.output(value - kernel.increments),
                    );
                }
            }
        }
    }

    fn draw_increments(&mut self, plan: &Plan, steps: usize) {
        self.buffer.resize(plan.kernel.increments * steps, 0.0);
        for (lane, (chain, stream)) in self.chains.iter().zip(&mut self.streams).enumerate() {
            stream.fill_normal(&mut self.buffer);
            chain.walk.shape(&mut self.buffer, steps);
            for (parameter, increments) in self.buffer.chunks_exact(steps).enumerate() {
                self.fed.set_column(parameter, lane, 0, increments);
            }
        }
    }

    /// A round of warm-up in which each proposal is learnt from. A random walk's only noise is ln u.
    fn tune(&mut self, plan: &Plan, round: Round) {
        let (size, record) = (plan.kernel.increments, &mut self.records[0].1);
        self.buffer.resize(size, 0.0);
        for (step, turn) in (0..round.len).flat_map(|step| (0..size).map(move |turn| (step, turn)))
        {
            let attempt =
                Attempt { iteration: round.first + step as u64, warmup: plan.warmup, turn };
            for (lane, (chain, stream)) in self.chains.iter().zip(&mut self.streams).enumerate() {
                stream.fill_normal(&mut self.buffer);
                chain.walk.propose(attempt, &mut self.buffer);
                let values = self.buffer.iter().copied().chain([libm::log(stream.uniform())]);
                self.fed
                    .at_mut(step)
                    .iter_mut()
                    .zip(values)
                    .for_each(|(cell, value)| cell[lane] = value);
            }
            self.stepper.run(step..step + 1, &mut self.state, &self.fed, record, &mut self.streams);
            for (lane, chain) in self.chains.iter_mut().enumerate() {
                let log_ratio = record.at(step)[self.state.len() + LOG_RATIO][lane];
                chain.walk.learn(
                    attempt,
                    log_ratio,
                    self.state[..size].iter().map(|value| value[lane]),
                );
            }
        }
    }

    /// Stores the round's share of the draws, and the tracked quantities at them.
    fn keep(&mut self, plan: &Plan, round: Round) {
        let done = if round.first < plan.warmup { round.first } else { round.first - plan.warmup };
        let skipped = (plan.thin - 1 - done % plan.thin).min(round.len as u64) as usize;
        let thin = plan.thin.min(round.len as u64) as usize;
        for (lane, chain) in self.chains.iter_mut().enumerate() {
            let (parameters, tracked) = chain.draws.split_at_mut(plan.is_whole.len());
            let stored = parameters[0].len();
            for (parameter, draws) in parameters.iter_mut().enumerate() {
                draws.extend(self.records[0].1.column(parameter, lane, skipped..round.len, thin));
            }
            let (end, lanes) =
                (if tracked.is_empty() { 0 } else { parameters[0].len() }, self.tracker.lanes());
            for first in (stored..end).step_by(lanes) {
                let len = lanes.min(end - first);
                for (&input, draws) in plan.kernel.state.iter().zip(&*parameters) {
                    self.tracker
                        .input(input)
                        .iter_mut()
                        .zip(&draws[first..])
                        .for_each(|(slot, &draw)| *slot = draw);
                }
                self.tracker.evaluate();
                tracked
                    .iter_mut()
                    .enumerate()
                    .for_each(|(output, draws)| draws.extend(&self.tracker.output(output)[..len]));
            }
        }
    }

    /// The chains' accepted proposals in the present phase, up to an iteration of the last round.
    pub fn accepted(&self, plan: &Plan, iteration: u64) -> u64 {
        let (round, record) = &self.records[0];
        let steps = if plan.method.rejects() { (iteration - round.first) as usize } else { 0 };
        let counts = record.total(self.state.len() + ACCEPTED, steps);
        self.accepted + counts[..self.chains.len()].iter().sum::<f64>() as u64
    }

    /// The first chain's outputs at an iteration, from 1, if that is in one of the last two rounds.
    pub fn outputs(&self, iteration: u64) -> Option<Vec<f64>> {
        let holds = |(round, _): &&(Round, Record)| {
            iteration > round.first && iteration - round.first <= round.len as u64
        };
        let (round, record) = self.records.iter().find(holds)?;
        Some(record.at((iteration - round.first - 1) as usize).iter().map(|cell| cell[0]).collect())
    }
}
