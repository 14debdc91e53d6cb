//! Runs a program of single numbers in a few lanes, such as one for each of four chains.
//!
//! A chain takes one small step at a time, so the cost of a step is mostly the interpreter's. Here a
//! register is a vector or two, each operation is a few instructions, and the caller's loop over steps
//! stays inside one `vectorized!`.

use super::elementwise::{binary, select, unary};
use super::operand::{Operand, Scratch};
use super::{draw, rows, transform};

use crate::expr::operation::{Binary, Op, Transform, Unary};
use crate::expr::program::{Program, Slot};
use crate::random::Stream;
use crate::random::family::Domain;
use crate::vectorized;

/// Registers are numbered by a byte, so that reaching one needs no bounds check.
const REGISTERS: usize = 256;

/// The common operations run in line.
#[derive(Clone, Copy, Debug)]
enum Action {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    SurelyLess,
    Min,
    Max,
    Weigh,
    Negate,
    Abs,
    Sqrt,
    Exp,
    Ln,
    Positive,
    Select,
    Other,
}

impl Action {
    fn of(op: &Op) -> Option<Self> {
        Some(match op {
            Op::Binary(Binary::Add) => Self::Add,
            Op::Binary(Binary::Subtract) => Self::Subtract,
            Op::Binary(Binary::Multiply) => Self::Multiply,
            Op::Binary(Binary::Divide) => Self::Divide,
            Op::Binary(Binary::Less) => Self::Less,
            Op::Binary(Binary::SurelyLess) => Self::SurelyLess,
            Op::Binary(Binary::Min) => Self::Min,
            Op::Binary(Binary::Max) => Self::Max,
            Op::Binary(Binary::Weigh) => Self::Weigh,
            Op::Unary(Unary::Negate) => Self::Negate,
            Op::Unary(Unary::Abs) => Self::Abs,
            Op::Unary(Unary::Sqrt) => Self::Sqrt,
            Op::Unary(Unary::Exp) => Self::Exp,
            Op::Unary(Unary::Ln) => Self::Ln,
            Op::Unary(Unary::Within(Domain::Positive)) => Self::Positive,
            Op::Select => Self::Select,
            Op::Draw(_) | Op::Transform(Transform::Gather) => Self::Other,
            _ => op.is_elementwise().then_some(Self::Other)?,
        })
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
struct Instruction {
    action: Action,
    args: [u8; 3],
    out: u8,
    /// Whether each of the first two arguments is the last result, which need not be read back.
    is_last: [bool; 2],
}

#[derive(Clone, Debug)]
#[repr(align(64))]
struct Registers<const N: usize>([[f64; N]; REGISTERS]);

#[derive(Clone, Debug)]
pub struct Scalars<const N: usize> {
    program: Program,
    instructions: Vec<Instruction>,
    registers: Box<Registers<N>>,
}

impl<const N: usize> Scalars<N> {
    /// `None` unless the program is small and every value that varies is one number.
    pub fn new(program: &Program) -> Option<Self> {
        let plan = &program.0;
        let first_constant = plan.registers.len();
        if plan.registers.iter().any(|&rows| rows != 1)
            || first_constant + plan.constants.len() > REGISTERS
        {
            return None;
        }
        let mut registers = Box::new(Registers([[0.0; N]; REGISTERS]));
        let fixed = (0..plan.constants.len()).map(|constant| (first_constant + constant, constant));
        for (register, constant) in fixed.chain(plan.fixed.iter().copied()) {
            registers.0[register] = [*plan.constants[constant].first()?; N];
        }
        let mut instructions = Vec::<Instruction>::new();
        for step in &plan.steps {
            let mut args = [0; 3];
            for (arg, argument) in args.iter_mut().zip(&step.args) {
                *arg = match argument.slot {
                    Slot::Register(register) => register,
                    Slot::Constant(constant) => first_constant + constant,
                } as u8;
            }
            let is_last =
                [0, 1].map(|arg| instructions.last().is_some_and(|last| last.out == args[arg]));
            instructions.push(Instruction {
                action: Action::of(&step.op)?,
                args,
                out: step.out as u8,
                is_last,
            });
        }
        Some(Self { program: program.clone(), instructions, registers })
    }

    pub fn output_register(&self, position: usize) -> u8 {
        self.program.0.outputs[position] as u8
    }

    #[inline(always)]
    pub fn register(&mut self, register: u8) -> &mut [f64; N] {
        &mut self.registers.0[usize::from(register)]
    }

    /// Runs every step, inside `vectorized!`. Each lane in use draws from its own stream.
    #[inline(always)]
    pub fn run(&mut self, streams: &mut [Stream]) {
        let (registers, mut last) = (&mut self.registers.0, [0.0; N]);
        for (position, instruction) in self.instructions.iter().enumerate() {
            let read = |arg: usize| registers[usize::from(instruction.args[arg])];
            let (a, b) = match instruction.is_last {
                // The compiler breaks up longer vectors that are carried round the loop.
                _ if N > 4 => (read(0), read(1)),
                [true, true] => (last, last),
                [true, false] => (last, read(1)),
                [false, true] => (read(0), last),
                [false, false] => (read(0), read(1)),
            };
            let (a, b, out) = (&a[..], &b[..], &mut last);
            match instruction.action {
                Action::Add => binary(Binary::Add, a, b, out),
                Action::Subtract => binary(Binary::Subtract, a, b, out),
                Action::Multiply => binary(Binary::Multiply, a, b, out),
                Action::Divide => binary(Binary::Divide, a, b, out),
                Action::Less => binary(Binary::Less, a, b, out),
                Action::SurelyLess => binary(Binary::SurelyLess, a, b, out),
                Action::Min => binary(Binary::Min, a, b, out),
                Action::Max => binary(Binary::Max, a, b, out),
                Action::Weigh => binary(Binary::Weigh, a, b, out),
                Action::Negate => unary(Unary::Negate, a, out),
                Action::Abs => unary(Unary::Abs, a, out),
                Action::Sqrt => unary(Unary::Sqrt, a, out),
                Action::Exp => unary(Unary::Exp, a, out),
                Action::Ln => unary(Unary::Ln, a, out),
                Action::Positive => unary(Unary::Within(Domain::Positive), a, out),
                Action::Select => select(a, b, &read(2)[..], out),
                Action::Other => {
                    other(&self.program, position, instruction, registers, streams);
                    *out = registers[usize::from(instruction.out)];
                }
            }
            registers[usize::from(instruction.out)] = last;
        }
    }
}

/// A step that does not run in line.
#[inline(never)]
fn other<const N: usize>(
    program: &Program,
    position: usize,
    instruction: &Instruction,
    registers: &mut [[f64; N]; REGISTERS],
    streams: &mut [Stream],
) {
    let step = &program.0.steps[position];
    let args = instruction.args.map(|register| registers[usize::from(register)]);
    let mut operands =
        args.each_ref().map(|values| Operand { values, rows: 1, lanes: N, counts: None });
    let out = &mut registers[usize::from(instruction.out)];
    match &step.op {
        Op::Draw(variate) => {
            for (lane, (value, stream)) in out.iter_mut().zip(streams).enumerate() {
                *value = draw::one(variate, &[args[0][lane], args[1][lane]], stream);
            }
        }
        // The general loops would take so few values one by one. Here the length is a constant.
        &Op::Unary(op) => vectorized!(unary(op, &args[0], out)),
        &Op::Binary(op) => vectorized!(binary(op, &args[0][..], &args[1][..], out)),
        Op::Transform(gather) => {
            if let Slot::Constant(table) = step.args[0].slot {
                operands[0] = Operand::constant(&program.0.constants[table]);
            }
            transform::apply(gather, &operands[..2], out, N, &mut Scratch::default());
        }
        op => rows::apply(op, &operands[..step.args.len()], out, N),
    }
}
