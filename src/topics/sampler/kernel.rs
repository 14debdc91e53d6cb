//! One transition of a chain, split into what can be drawn ahead and what has to wait for the state.

use crate::expr::{Graph, Id, Op, Program};

/// A transition, as nodes of one number each.
#[derive(Default)]
pub struct Transition {
    /// The inputs that hold the state: the parameters, then anything else that is carried along.
    pub state: Vec<Id>,
    /// Its next value.
    pub next: Vec<Id>,
    /// The inputs that hold a random walk's step in each parameter, if it is one.
    pub increments: Vec<Id>,
    /// What the account of a step needs. A transition that may reject starts with whether it accepted
    /// and the log of the ratio.
    pub details: Vec<Id>,
}

/// How a random walk's increments are scaled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Steps {
    /// By one standard deviation.
    Fixed(f64),
    /// By what warm-up learns.
    Tuned,
}

pub struct Kernel {
    /// Its outputs are the next state and then the details.
    pub(super) step: Program,
    /// Gives the random terms that do not depend on the state, for many steps at once.
    pub(super) noise: Program,
    pub(super) state: Vec<Id>,
    /// The inputs that change at each step: the increments, then the outputs of `noise`.
    pub(super) fed: Vec<Id>,
    pub(super) increments: usize,
    pub(super) outputs: usize,
}

impl Kernel {
    pub fn new(graph: &Graph, transition: &Transition) -> Self {
        let outputs = [&transition.next[..], &transition.details].concat();
        let needed = graph.needed_by(&outputs, &[]);
        let waits = graph.downstream_of(|id| graph[id].op == Op::Input);
        let is_random = graph.downstream_of(|id| matches!(graph[id].op, Op::Draw(_)));
        let waiting = graph.ids().filter(|id| needed[id.index()] && waits[id.index()]);
        let used = waiting.flat_map(|id| graph.needs(id)).chain(outputs.iter().copied());
        let mut ahead: Vec<Id> =
            used.filter(|id| is_random[id.index()] && !waits[id.index()]).collect();
        ahead.sort_unstable();
        ahead.dedup();
        // Terms may share a draw, so either all are drawn ahead or none is.
        if !ahead.iter().all(|&id| graph.is_scalar(id)) {
            ahead.clear();
        }
        Self {
            step: Program::cut(graph, &ahead, &outputs),
            noise: Program::new(graph, &ahead),
            state: transition.state.clone(),
            fed: [&transition.increments[..], &ahead].concat(),
            increments: transition.increments.len(),
            outputs: outputs.len(),
        }
    }

    /// A rough count of the nanoseconds in one step of one chain.
    pub(super) fn cost(&self) -> usize {
        self.step.cost()
            + self.noise.cost()
            + self.outputs
            + self.increments * self.increments / 4
            + 20
    }

    /// The steps in a round: a power of two that takes at most a fraction of a millisecond.
    pub(super) fn round(&self) -> usize {
        1 << (100_000 / self.cost()).clamp(1, 256).ilog2()
    }
}
