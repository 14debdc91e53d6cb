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
    /// A random walk's proposal, and the log density there. Its state ends in the log density, and its
    /// only other noise is ln u.
    pub walk: Option<(Vec<Id>, Id)>,
}

impl Transition {
    /// A random walk's target with the register of each parameter, if it needs only the proposal.
    fn walk_target(&self, graph: &Graph) -> Option<(Program, Vec<usize>)> {
        let (proposed, density) = self.walk.as_ref()?;
        let target = Program::cut(graph, proposed, &[*density]);
        let registers = proposed.iter().map(|&id| target.register_of(id)).collect::<Option<_>>()?;
        let needs_more = self.state.iter().chain(&self.increments).any(|&id| target.uses(id));
        (!needs_more).then_some((target, registers))
    }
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
    /// A rough count of the nanoseconds in one step of one chain.
    pub(super) cost: usize,
    /// From [`Transition::walk_target`].
    pub(super) walk: Option<(Program, Vec<usize>)>,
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
        let (step, noise) = (Program::cut(graph, &ahead, &outputs), Program::new(graph, &ahead));
        let (increments, outputs) = (transition.increments.len(), outputs.len());
        Self {
            cost: step.cost() + noise.cost() + outputs + increments * increments / 4 + 20,
            step,
            noise,
            state: transition.state.clone(),
            fed: [&transition.increments[..], &ahead].concat(),
            increments,
            outputs,
            walk: transition.walk_target(graph),
        }
    }

    /// The steps in a round: a power of two that takes at most a fraction of a millisecond.
    pub(super) fn round(&self) -> usize {
        1 << (100_000 / self.cost).clamp(1, 256).ilog2()
    }
}
