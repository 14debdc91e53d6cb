//! The steps that compute some nodes of a graph, with a register for each value.

use std::sync::Arc;

use super::graph::{Graph, Id};
use super::machine::TILE;
use super::operation::Op;
use super::specialise::{rows_used, specialised};

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Program(pub(super) Arc<Plan>);

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub steps: Vec<Step>,
    /// The rows of each register.
    pub registers: Vec<usize>,
    pub constants: Vec<Arc<[f64]>>,
    pub inputs: Vec<(Id, usize)>,
    /// The register of each output.
    pub outputs: Vec<usize>,
    /// The outputs that are constants: the register to fill once, and the constant.
    pub fixed: Vec<(usize, usize)>,
}

#[derive(Debug)]
pub(super) struct Step {
    pub op: Op,
    pub args: Vec<Argument>,
    pub out: usize,
    /// Whether nothing but the next step uses the result.
    pub is_passing: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Argument {
    pub slot: Slot,
    /// The register that counts its values in use, if that varies.
    pub count: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Slot {
    Register(usize),
    Constant(usize),
}

impl Slot {
    fn register(self) -> Option<usize> {
        if let Self::Register(register) = self { Some(register) } else { None }
    }
}

impl Plan {
    fn new_register(&mut self, rows: usize) -> usize {
        self.registers.push(rows);
        self.registers.len() - 1
    }
}

impl Program {
    /// The outputs have fixed lengths.
    pub fn new(graph: &Graph, outputs: &[Id]) -> Self {
        Self::cut(graph, &[], outputs)
    }

    /// A program that takes the nodes of `cut` as inputs instead of computing them.
    pub fn cut(graph: &Graph, cut: &[Id], outputs: &[Id]) -> Self {
        let needed = graph.needed_by(outputs, cut);
        let ids: Vec<Id> = graph.ids().filter(|id| needed[id.index()]).collect();
        let is_input = |id: Id| graph[id].op == Op::Input || cut.contains(&id);
        let mut last_user = vec![None; needed.len()];
        for &id in ids.iter().filter(|&&id| !is_input(id)) {
            graph.needs(id).for_each(|need| last_user[need.index()] = Some(id));
        }

        let used = rows_used(graph, ids.iter().copied().filter(|&id| !is_input(id)), outputs);

        let (mut plan, mut free) = (Plan::default(), Vec::<usize>::new());
        let mut slots = vec![Slot::Constant(0); needed.len()];
        for &id in &ids {
            let node = &graph[id];
            if let Some(values) = graph.values(id).filter(|_| !is_input(id)) {
                slots[id.index()] = Slot::Constant(plan.constants.len());
                plan.constants.push(Arc::clone(values));
                continue;
            }
            let reusable = free.iter().rposition(|&free| {
                plan.registers[free] == node.len && !is_input(id) && !outputs.contains(&id)
            });
            let out = reusable
                .map_or_else(|| plan.new_register(node.len), |position| free.remove(position));
            slots[id.index()] = Slot::Register(out);
            if is_input(id) {
                plan.inputs.push((id, out));
                continue;
            }
            let argument = |&arg: &Id| {
                let count = graph[arg].count.and_then(|count| slots[count.index()].register());
                Argument { slot: slots[arg.index()], count }
            };
            plan.steps.push(Step {
                op: specialised(graph, node, used[id.index()]),
                args: node.args.iter().map(argument).collect(),
                out,
                is_passing: false,
            });
            for need in graph.needs(id).filter(|&need| !is_input(need) && !outputs.contains(&need))
            {
                if last_user[need.index()].take_if(|user| *user == id).is_some() {
                    let register = slots[need.index()].register();
                    free.extend(register);
                    if let [.., previous, _] = &mut plan.steps[..] {
                        previous.is_passing |= register == Some(previous.out);
                    }
                }
            }
        }
        for &id in outputs {
            let register = match slots[id.index()] {
                Slot::Register(register) => register,
                Slot::Constant(constant) => {
                    let register = plan.new_register(graph[id].len);
                    plan.fixed.push((register, constant));
                    register
                }
            };
            plan.outputs.push(register);
        }
        Self(Arc::new(plan))
    }

    /// The register of an input, if any output depends on it.
    pub fn register_of(&self, input: Id) -> Option<usize> {
        let position = self.0.inputs.binary_search_by_key(&input, |each| each.0).ok()?;
        Some(self.0.inputs[position].1)
    }

    /// Whether the outputs depend on an input.
    pub fn uses(&self, input: Id) -> bool {
        self.register_of(input).is_some()
    }

    /// The trials to run at once: as many as keep the registers in the fastest cache.
    pub fn lanes(&self) -> usize {
        let longest = self.0.registers.iter().copied().max().unwrap_or(1).max(1);
        if longest > 400 { 1 } else { (1 << (2048 / longest).ilog2()).clamp(TILE, 512) }
    }

    /// The values that a machine of [`Self::lanes`] lanes holds, with its scratch space.
    pub fn values_held(&self) -> usize {
        let copies = |step: &Step| step.op.is_ordering() || matches!(step.op, Op::Transform(_));
        let longest = self.0.registers.iter().copied().max().unwrap_or(0);
        let scratch = if self.0.steps.iter().any(copies) { 2 * longest } else { 0 };
        (self.0.registers.iter().sum::<usize>() + scratch) * self.lanes()
    }

    /// A rough count of the nanoseconds in one trial. It sizes the blocks, so every seeded result and
    /// every stored shard depends on it: it must not change when a step gets faster.
    pub fn cost(&self) -> usize {
        let rows = |argument: &Argument| match argument.slot {
            Slot::Register(register) => self.0.registers[register],
            Slot::Constant(constant) => self.0.constants[constant].len(),
        };
        let quarters = |step: &Step| match step.op {
            Op::Law(..) | Op::Tabulated(_) => 400,
            _ if step.op.is_ordering() => 24,
            Op::Draw(_) => 4,
            _ => 1,
        };
        let cost = |step: &Step| {
            quarters(step) * step.args.iter().map(rows).fold(self.0.registers[step.out], usize::max)
        };
        self.0.steps.iter().map(cost).sum::<usize>() / 4 + 1
    }

    /// The trials in a block: a multiple of [`Self::lanes`] that takes some tens of microseconds.
    pub fn block_len(&self) -> usize {
        (1 << (65_536 / self.cost()).clamp(1, 8192).ilog2()).max(self.lanes())
    }
}
