//! Runs a program of single numbers for four chains at once.
//!
//! A chain takes one small step at a time, so the cost of a step is mostly the interpreter's. Here a
//! register is one vector, each operation is a few instructions, and the caller's loop over steps
//! stays inside one `vectorized!`.

use super::{draw, elementwise};
use crate::expr::graph::Id;
use crate::expr::operation::{Binary, Op, Transform, Unary};
use crate::expr::program::{Program, Slot};
use crate::random::Stream;

pub const QUAD: usize = 4;

/// Registers are numbered by a byte, so that reaching one needs no bounds check.
const REGISTERS: usize = 256;

#[derive(Clone, Copy, Debug)]
enum Action {
    Add,
    Subtract,
    Multiply,
    Unary(Unary),
    Binary(Binary),
    Select,
    /// A lane at a time, by the step's position in the program.
    Other(usize),
}

#[derive(Clone, Copy, Debug)]
struct Instruction {
    action: Action,
    args: [u8; 3],
    out: u8,
}

#[derive(Clone, Debug)]
#[repr(align(32))]
struct Registers([[f64; QUAD]; REGISTERS]);

#[derive(Clone, Debug)]
pub struct Quad {
    program: Program,
    instructions: Vec<Instruction>,
    registers: Box<Registers>,
}

impl Quad {
    /// `None` unless the program is small and every value that varies is one number.
    pub fn new(program: &Program) -> Option<Self> {
        let plan = &program.0;
        let first_constant = plan.registers.len();
        if plan.registers.iter().any(|&rows| rows != 1)
            || first_constant + plan.constants.len() > REGISTERS
        {
            return None;
        }
        let mut registers = Box::new(Registers([[0.0; QUAD]; REGISTERS]));
        let fixed = (0..plan.constants.len()).map(|constant| (first_constant + constant, constant));
        for (register, constant) in fixed.chain(plan.fixed.iter().copied()) {
            registers.0[register] = [*plan.constants[constant].first()?; QUAD];
        }
        let mut instructions = Vec::new();
        for (position, step) in plan.steps.iter().enumerate() {
            let action = match step.op {
                Op::Binary(Binary::Add) => Action::Add,
                Op::Binary(Binary::Subtract) => Action::Subtract,
                Op::Binary(Binary::Multiply) => Action::Multiply,
                Op::Unary(op) => Action::Unary(op),
                Op::Binary(op) => Action::Binary(op),
                Op::Select => Action::Select,
                Op::Draw(_) | Op::Law(..) | Op::Quantile(_) | Op::Transform(Transform::Gather) => {
                    Action::Other(position)
                }
                _ => return None,
            };
            let mut args = [0; 3];
            for (arg, argument) in args.iter_mut().zip(&step.args) {
                *arg = match argument.slot {
                    Slot::Register(register) => register,
                    Slot::Constant(constant) => first_constant + constant,
                } as u8;
            }
            instructions.push(Instruction { action, args, out: step.out as u8 });
        }
        Some(Self { program: program.clone(), instructions, registers })
    }

    /// The register of an input, if any output depends on it.
    pub fn input_register(&self, id: Id) -> Option<u8> {
        self.program.0.inputs.iter().find(|input| input.0 == id).map(|input| input.1 as u8)
    }

    pub fn output_register(&self, position: usize) -> u8 {
        self.program.0.outputs[position] as u8
    }

    #[inline(always)]
    pub fn register(&mut self, register: u8) -> &mut [f64; QUAD] {
        &mut self.registers.0[usize::from(register)]
    }

    /// Runs every step, inside `vectorized!`. Each lane in use draws from its own stream.
    #[inline(always)]
    pub fn run(&mut self, streams: &mut [Stream]) {
        let registers = &mut self.registers.0;
        for &Instruction { action, args, out } in &self.instructions {
            let (a, b) = (registers[usize::from(args[0])], registers[usize::from(args[1])]);
            let mut result = [0.0; QUAD];
            match action {
                Action::Add => elementwise::binary(Binary::Add, &a[..], &b[..], &mut result),
                Action::Subtract => {
                    elementwise::binary(Binary::Subtract, &a[..], &b[..], &mut result)
                }
                Action::Multiply => {
                    elementwise::binary(Binary::Multiply, &a[..], &b[..], &mut result)
                }
                Action::Unary(op) => elementwise::unary(op, &a, &mut result),
                Action::Binary(op) => elementwise::binary(op, &a[..], &b[..], &mut result),
                Action::Select => elementwise::select(
                    &a[..],
                    &b[..],
                    &registers[usize::from(args[2])][..],
                    &mut result,
                ),
                Action::Other(step) => {
                    result = lane_by_lane(
                        &self.program,
                        step,
                        [a, b, registers[usize::from(args[2])]],
                        streams,
                    )
                }
            }
            registers[usize::from(out)] = result;
        }
    }
}

#[inline(never)]
fn lane_by_lane(
    program: &Program,
    step: usize,
    args: [[f64; QUAD]; 3],
    streams: &mut [Stream],
) -> [f64; QUAD] {
    let (step, mut result) = (&program.0.steps[step], [0.0; QUAD]);
    for (lane, (value, stream)) in result.iter_mut().zip(streams).enumerate() {
        let arguments = args.map(|arg| arg[lane]);
        *value = match (&step.op, step.args.first().map(|first| first.slot)) {
            (Op::Draw(variate), _) => draw::one(variate, &arguments, stream),
            (Op::Transform(_), Some(Slot::Constant(table))) => super::transform::pick(
                &super::Operand::constant(&program.0.constants[table]),
                arguments[1],
                0,
            ),
            (Op::Transform(_), _) => {
                super::transform::pick(&super::Operand::constant(&arguments[..1]), arguments[1], 0)
            }
            (op, _) => elementwise::of_law(op, &arguments[..step.args.len()]),
        };
    }
    result
}
