//! Runs a program on many trials at once.

mod draw;
mod elementwise;
mod operand;
mod quad;
mod reduce;
mod tiles;
mod transform;

use std::sync::Arc;

use self::operand::{Operand, Scratch};
pub use self::quad::{QUAD, Quad};
pub use self::tiles::TILE;
use super::graph::Id;
use super::operation::Op;
use super::program::{Argument, Program, Slot, Step};
use crate::random::Stream;
use crate::task::Task;

/// A program with its registers. A value of length n is n rows, each with a number for every lane.
/// Statistics are fastest with one lane or a multiple of [`TILE`].
#[derive(Clone, Debug)]
pub struct Machine {
    program: Program,
    lanes: usize,
    registers: Vec<Vec<f64>>,
    scratch: Scratch,
}

impl Machine {
    pub fn new(program: &Program, lanes: usize) -> Self {
        let plan = &program.0;
        let mut registers: Vec<_> =
            plan.registers.iter().map(|rows| vec![0.0; rows * lanes]).collect();
        for &(register, constant) in &plan.fixed {
            let rows = registers[register].chunks_mut(lanes);
            rows.zip(plan.constants[constant].iter()).for_each(|(row, &value)| row.fill(value));
        }
        Self { program: program.clone(), lanes, registers, scratch: Scratch::default() }
    }

    pub fn lanes(&self) -> usize {
        self.lanes
    }

    /// An input's rows, which keep their values between runs. Empty if no output depends on it.
    pub fn input(&mut self, id: Id) -> &mut [f64] {
        let inputs = &self.program.0.inputs;
        match inputs.binary_search_by_key(&id, |input| input.0) {
            Ok(position) => &mut self.registers[inputs[position].1],
            Err(_) => &mut [],
        }
    }

    /// The rows of an output, by its position among the program's.
    pub fn output(&self, position: usize) -> &[f64] {
        &self.registers[self.program.0.outputs[position]]
    }

    /// Runs every step, or fewer if `task` is cancelled.
    pub fn run(&mut self, stream: &mut Stream, task: &Task) {
        self.run_while(Some(stream), || !task.is_cancelled());
    }

    /// Runs a program that draws nothing.
    pub fn evaluate(&mut self) {
        self.run_while(None, || true);
    }

    fn run_while(&mut self, mut stream: Option<&mut Stream>, goes_on: impl Fn() -> bool) {
        let Self { program, lanes, registers, scratch } = self;
        for Step { op, args, out } in program.0.steps.iter().take_while(|_| goes_on()) {
            let mut values = std::mem::take(&mut registers[*out]);
            let operand = |argument: &Argument| match argument.slot {
                Slot::Constant(constant) => Operand::constant(&program.0.constants[constant]),
                Slot::Register(register) => Operand {
                    values: &registers[register],
                    rows: program.0.registers[register],
                    lanes: *lanes,
                    counts: argument.count.map(|count| registers[count].as_slice()),
                },
            };
            let mut apply = |args: &[Operand]| {
                apply(op, args, &mut values, *lanes, scratch, stream.as_deref_mut())
            };
            match args.as_slice() {
                [a] => apply(&[operand(a)]),
                [a, b] => apply(&[operand(a), operand(b)]),
                [a, b, c] => apply(&[operand(a), operand(b), operand(c)]),
                [a, b, c, d] => apply(&[operand(a), operand(b), operand(c), operand(d)]),
                _ => apply(&args.iter().map(operand).collect::<Vec<_>>()),
            }
            registers[*out] = values;
        }
    }
}

fn apply(
    op: &Op,
    args: &[Operand],
    out: &mut [f64],
    lanes: usize,
    scratch: &mut Scratch,
    stream: Option<&mut Stream>,
) {
    match (op, stream) {
        (Op::Reduce(statistic), _) => reduce::apply(*statistic, args, out, scratch),
        (Op::Transform(transform), _) => transform::apply(transform, args, out, lanes, scratch),
        (Op::Draw(variate), Some(stream)) => draw::fill(variate, args, out, lanes, stream, scratch),
        _ => elementwise::apply(op, args, out, lanes),
    }
}

/// Folds an operation on constants, with the same kernels that a run uses.
pub(super) fn evaluate_constants(op: &Op, args: &[&[f64]], len: usize) -> Arc<[f64]> {
    let args: Vec<_> = args.iter().map(|values| Operand::constant(values)).collect();
    let mut out: Arc<[f64]> = std::iter::repeat_n(0.0, len).collect();
    apply(op, &args, Arc::make_mut(&mut out), 1, &mut Scratch::default(), None);
    out
}
