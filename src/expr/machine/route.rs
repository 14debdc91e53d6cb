//! How each step runs, settled once for a machine. A chain runs its program millions of times on a few
//! values, so the commonest steps skip all that a general one needs.

use super::rows::Simple;
use crate::expr::operation::{Binary, Unary};
use crate::expr::program::{Plan, Slot};

#[derive(Clone, Copy, Debug)]
pub enum Route {
    /// Of single numbers.
    Numbers(Simple, [Source; 3]),
    /// Of single numbers and values with the result's own shape.
    Flat(Simple, [Source; 3]),
    Linear(Linear),
    /// Of the step at this position.
    General(usize),
}

/// Consecutive steps in one pass over memory: a + b·x, as in a draw's location and scale or a
/// regression's predictor, then perhaps exp, then perhaps an offset. Only a and x may be vectors.
#[derive(Clone, Copy, Debug)]
pub struct Linear {
    pub a: Source,
    pub b: Source,
    pub x: Source,
    /// With exp, what is added to it.
    pub offset: Option<Source>,
    /// The last step's register may hold a or x. The pass then writes the first step's, which trades
    /// places with this one.
    pub traded: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Number(f64),
    Constant(usize),
    Register(usize),
}

impl Route {
    /// The routes through a plan, each with the register that it writes.
    pub fn through(plan: &Plan, lanes: usize) -> Vec<(Self, usize)> {
        let (mut routes, mut position) = (Vec::new(), 0);
        while let Some(step) = plan.steps.get(position) {
            let (route, out, steps) = Linear::at(position, plan, lanes).unwrap_or((
                Self::of(position, plan, lanes),
                step.out,
                1,
            ));
            routes.push((route, out));
            position += steps;
        }
        routes
    }

    pub fn is_of_numbers(&self) -> bool {
        matches!(self, Self::Numbers(..))
    }

    fn of(position: usize, plan: &Plan, lanes: usize) -> Self {
        let step = &plan.steps[position];
        let Some(op) = Simple::of(&step.op) else { return Self::General(position) };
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
                _ => return Self::General(position),
            };
        }
        if rows * lanes == 1 { Self::Numbers(op, sources) } else { Self::Flat(op, sources) }
    }
}

impl Linear {
    /// The pass that starts at a step, if one does, with the register that it writes and its steps.
    fn at(first: usize, plan: &Plan, lanes: usize) -> Option<(Route, usize, usize)> {
        use Simple::{Binary as Two, Unary as One};
        let is_number = |source: &Source| match *source {
            Source::Register(register) => plan.registers[register] * lanes == 1,
            other => matches!(other, Source::Number(_)),
        };
        // The step so far on, and its other argument, if it alone takes the result of the one before.
        let follower = |steps: usize| {
            let before = plan.steps.get(first + steps - 1).filter(|step| step.is_passing)?;
            let Route::Flat(op, [x, y, _]) = Route::of(first + steps, plan, lanes) else {
                return None;
            };
            let passed = Source::Register(before.out);
            ((x == passed) != (y == passed)).then_some((op, if x == passed { y } else { x }))
        };
        let Route::Flat(Two(Binary::Multiply), [b, x, _]) = Route::of(first, plan, lanes) else {
            return None;
        };
        let (b, x) = [(b, x), (x, b)].into_iter().find(|(b, _)| is_number(b))?;
        let (Two(Binary::Add), a) = follower(1)? else { return None };
        let (offset, steps) = match (follower(2), follower(3)) {
            (Some((One(Unary::Exp), _)), Some((Two(Binary::Add), offset)))
                if is_number(&offset) =>
            {
                (Some(offset), 4)
            }
            (Some((One(Unary::Exp), _)), _) => (Some(Source::Number(-0.0)), 3),
            _ => (None, 2),
        };
        let last = plan.steps[first + steps - 1].out;
        let traded = [a, x].contains(&Source::Register(last)).then_some(last);
        let out = if traded.is_some() { plan.steps[first].out } else { last };
        Some((Route::Linear(Self { a, b, x, offset, traded }), out, steps))
    }
}
