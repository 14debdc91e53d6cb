//! How each step runs, settled once for a machine. A chain runs its program millions of times on a few
//! values, so the commonest steps skip all that a general one needs.

use super::rows::Simple;
use super::threshold::Threshold;
use crate::expr::operation::{Binary, Unary};
use crate::expr::program::{Plan, Slot, Step};

#[derive(Clone, Debug)]
pub enum Route {
    /// Consecutive steps of single numbers.
    Numbers(Vec<Flat>),
    /// A pass over vectors, and the register that it writes.
    Vectors(Pass, usize),
}

#[derive(Clone, Debug)]
pub enum Pass {
    Flat(Flat),
    /// On all threads.
    Shared(Flat),
    Linear(Linear),
    Shortcut(Shortcut),
    /// Of the step at this position.
    General(usize),
}

/// A step of single numbers and values with the result's own shape.
#[derive(Clone, Copy, Debug)]
pub struct Flat {
    pub op: Simple,
    pub sources: [Source; 3],
    pub out: usize,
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

/// A pass that, if it settles every value, takes the place of the routes that follow.
#[derive(Clone, Debug)]
pub struct Shortcut {
    pub threshold: Threshold,
    pub replaced: usize,
    /// As in [`Linear`].
    pub traded: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Number(f64),
    Constant(usize),
    Register(usize),
}

impl Source {
    pub fn register(self) -> Option<usize> {
        if let Self::Register(register) = self { Some(register) } else { None }
    }
}

impl Route {
    /// A flat step of more than `most_alone` values is shared among threads.
    pub fn through(plan: &Plan, lanes: usize, most_alone: usize) -> Vec<Self> {
        let (mut routes, mut position) = (Vec::new(), 0);
        while let Some(step) = plan.steps.get(position) {
            let (flat, len) = (Flat::of(step, plan, lanes), plan.registers[step.out] * lanes);
            if let Some(flat) = flat.filter(|_| len > most_alone) {
                routes.push(Self::Vectors(Pass::Shared(flat), step.out));
                position += 1;
                continue;
            }
            if let Some((shortcut, out, steps)) = Shortcut::at(position, plan, lanes) {
                routes.push(Self::Vectors(Pass::Shortcut(shortcut), out));
                routes.extend(steps.iter().map(|&step| Self::Vectors(Pass::Flat(step), step.out)));
                position += steps.len();
                continue;
            }
            if let Some((linear, out, steps)) = Linear::at(position, plan, lanes) {
                routes.push(Self::Vectors(Pass::Linear(linear), out));
                position += steps;
                continue;
            }
            let is_number = len == 1;
            match (flat, routes.last_mut()) {
                (Some(flat), Some(Self::Numbers(earlier))) if is_number => earlier.push(flat),
                (Some(flat), _) if is_number => routes.push(Self::Numbers(vec![flat])),
                (flat, _) => routes.push(Self::Vectors(
                    flat.map_or(Pass::General(position), Pass::Flat),
                    step.out,
                )),
            }
            position += 1;
        }
        routes
    }
}

impl Flat {
    fn of(step: &Step, plan: &Plan, lanes: usize) -> Option<Self> {
        let op = Simple::of(&step.op)?;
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
                _ => return None,
            };
        }
        Some(Self { op, sources, out: step.out })
    }
}

impl Shortcut {
    /// The pass that starts at a step, if one does, with the register that it writes and its steps.
    fn at(first: usize, plan: &Plan, lanes: usize) -> Option<(Self, usize, Vec<Flat>)> {
        const MOST_STEPS: usize = 10;
        let mut steps = Vec::new();
        let is_vector = |step: &&Step| plan.registers[step.out] * lanes > 1;
        for step in plan.steps[first..].iter().take(MOST_STEPS).take_while(is_vector) {
            steps.push(Flat::of(step, plan, lanes)?);
            if let Some(threshold) = Threshold::of(&steps) {
                let traded = Some(step.out).filter(|&last| last == threshold.x);
                let out = if traded.is_some() { steps[0].out } else { step.out };
                return Some((Self { threshold, replaced: steps.len(), traded }, out, steps));
            }
            step.is_passing.then_some(())?;
        }
        None
    }
}

impl Linear {
    /// The pass that starts at a step, if one does, with the register that it writes and its steps.
    fn at(first: usize, plan: &Plan, lanes: usize) -> Option<(Self, usize, usize)> {
        use Simple::{Binary as Two, Unary as One};
        let is_number = |source: &Source| match *source {
            Source::Register(register) => plan.registers[register] * lanes == 1,
            other => matches!(other, Source::Number(_)),
        };
        let flat = |steps: usize| Flat::of(&plan.steps[first + steps], plan, lanes);
        // The operation that follows so many steps, and its other argument, if it alone takes their result.
        let follower = |steps: usize| {
            let before = plan.steps.get(first + steps - 1).filter(|step| step.is_passing)?;
            let (Flat { op, sources: [x, y, _], .. }, passed) =
                (flat(steps)?, Source::Register(before.out));
            ((x == passed) != (y == passed)).then_some((op, if x == passed { y } else { x }))
        };
        let Flat { op: Two(Binary::Multiply), sources: [b, x, _], .. } = flat(0)? else {
            return None;
        };
        let (b, x) = [(b, x), (x, b)].into_iter().find(|(b, x)| is_number(b) && !is_number(x))?;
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
        Some((Self { a, b, x, offset, traded }, out, steps))
    }
}
