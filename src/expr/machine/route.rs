//! How each step runs, settled once for a machine. A chain runs its program millions of times on a few
//! values, so the commonest steps skip all that a general one needs.

use super::rows::Simple;
use crate::expr::program::{Plan, Slot, Step};

#[derive(Clone, Copy, Debug)]
pub enum Route {
    /// Of single numbers.
    Numbers(Simple, [Source; 3]),
    /// Of single numbers and values with the result's own shape.
    Flat(Simple, [Source; 3]),
    General,
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Number(f64),
    Constant(usize),
    Register(usize),
}

impl Route {
    pub fn of(step: &Step, plan: &Plan, lanes: usize) -> Self {
        let Some(op) = Simple::of(&step.op) else { return Self::General };
        let (rows, mut sources) = (plan.registers[step.out], [Source::Number(0.0); 3]);
        for (source, argument) in sources.iter_mut().zip(&step.args) {
            *source = match argument.slot {
                Slot::Constant(constant) if plan.constants[constant].len() == 1 => {
                    Source::Number(plan.constants[constant][0])
                }
                Slot::Constant(constant) if lanes == 1 => Source::Constant(constant),
                Slot::Register(register) if lanes == 1 || plan.registers[register] == rows => {
                    Source::Register(register)
                }
                _ => return Self::General,
            };
        }
        if rows * lanes == 1 { Self::Numbers(op, sources) } else { Self::Flat(op, sources) }
    }
}
