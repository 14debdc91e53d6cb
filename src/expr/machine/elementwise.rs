//! Operations on each value by itself. Each is written once, for slices of any length: with a length
//! known at compile time it becomes a few instructions, and otherwise a vector loop.

use super::operand::Operand;
use crate::expr::operation::{Binary, LIBRARY, LawFunction, Op, Unary};
use crate::math::elementary::{
    MAX_ANGLE, MAX_POWER, exp, fill_ln, ln_1p, normal_cdf, power, rough_ln_gamma, sin_cos,
};
use crate::math::special::{choose, fill_normal_quantile, ln_beta, ln_gamma};
use crate::random::family::{Domain, FAMILIES};
use crate::vectorized;

/// A slice, or one number that stands for all of its values.
pub trait Values: Copy {
    fn cut(self, len: usize) -> Self;
    fn at(self, index: usize) -> f64;
}

impl Values for f64 {
    #[inline(always)]
    fn cut(self, _: usize) -> Self {
        self
    }

    #[inline(always)]
    fn at(self, _: usize) -> f64 {
        self
    }
}

impl Values for &[f64] {
    #[inline(always)]
    fn cut(self, len: usize) -> Self {
        &self[..len]
    }

    #[inline(always)]
    fn at(self, index: usize) -> f64 {
        self[index]
    }
}

/// Sets each value of `out` to a formula in the same position of the named [`Values`].
macro_rules! each {
    ($out:ident, |$($name:ident),+| $formula:expr) => {{
        $(let $name = $name.cut($out.len());)+
        for index in 0..$out.len() {
            $(let $name = $name.at(index);)+
            $out[index] = $formula;
        }
    }};
}

/// Evaluates an expression with each named slice as [`Values`]: as a number if it holds just one.
macro_rules! broadcasting {
    ($work:expr;) => { $work };
    ($work:expr; $name:ident $($others:ident)*) => {
        if let [$name] = *$name { broadcasting!($work; $($others)*) } else { broadcasting!($work; $($others)*) }
    };
}

#[inline(always)]
fn either(condition: bool, yes: f64, no: f64) -> f64 {
    if condition { yes } else { no }
}

/// 1 or 0, unless an argument is NaN.
#[inline(always)]
fn truth(holds: bool, x: f64, y: f64) -> f64 {
    // A word of ones is a NaN.
    f64::from_bits(
        either(holds, 1.0, 0.0).to_bits() | u64::from(x.is_nan() | y.is_nan()).wrapping_neg(),
    )
}

#[inline(always)]
pub fn unary(op: Unary, x: &[f64], out: &mut [f64]) {
    let within = |domain: Domain, x: f64| either(domain.contains(x), x, f64::NAN);
    match op {
        Unary::Negate => each!(out, |x| -x),
        Unary::Not => each!(out, |x| truth(x == 0.0, x, x)),
        Unary::Abs => each!(out, |x| x.abs()),
        Unary::Sqrt => each!(out, |x| x.sqrt()),
        Unary::Exp => each!(out, |x| exp(x)),
        Unary::Ln => fill_ln(x, out),
        Unary::Ln1p => each!(out, |x| ln_1p(x)),
        Unary::Sin if are_moderate_angles(x) => each!(out, |x| sin_cos(x).0),
        Unary::Cos if are_moderate_angles(x) => each!(out, |x| sin_cos(x).1),
        Unary::Sin => {
            one_by_one(|x| if x.abs() > MAX_ANGLE { libm::sin(x) } else { sin_cos(x).0 }, x, out)
        }
        Unary::Cos => {
            one_by_one(|x| if x.abs() > MAX_ANGLE { libm::cos(x) } else { sin_cos(x).1 }, x, out)
        }
        Unary::Floor => each!(out, |x| x.floor()),
        Unary::Ceiling => each!(out, |x| x.ceil()),
        Unary::Round => each!(out, |x| x.round_ties_even()),
        Unary::Sign => each!(out, |x| either(x.abs() > 0.0, 1f64.copysign(x), x)),
        Unary::NormalCdf => each!(out, |x| normal_cdf(x)),
        Unary::NormalQuantile => fill_normal_quantile(x, out),
        Unary::RoughLnGamma if x.iter().fold(true, |all, x| all & (1e-300..1e30).contains(x)) => {
            each!(out, |x| rough_ln_gamma(x))
        }
        Unary::RoughLnGamma => one_by_one(ln_gamma, x, out),
        Unary::IsNan => each!(out, |x| either(x.is_nan(), 1.0, 0.0)),
        Unary::Within(Domain::Positive) => each!(out, |x| within(Domain::Positive, x)),
        Unary::Within(Domain::NonNegative) => each!(out, |x| within(Domain::NonNegative, x)),
        Unary::Within(Domain::Probability) => each!(out, |x| within(Domain::Probability, x)),
        Unary::Within(domain) => each!(out, |x| within(domain, x)),
        Unary::Library(position) => one_by_one(LIBRARY[position].1, x, out),
    }
}

#[inline(always)]
fn are_moderate_angles(angles: &[f64]) -> bool {
    let mut is_large = false;
    for angle in angles {
        is_large |= angle.abs() > MAX_ANGLE;
    }
    !is_large
}

#[inline(never)]
fn one_by_one(function: fn(f64) -> f64, x: &[f64], out: &mut [f64]) {
    each!(out, |x| function(x));
}

#[inline(always)]
pub fn binary(op: Binary, x: impl Values, y: impl Values, out: &mut [f64]) {
    match op {
        Binary::Add => each!(out, |x, y| x + y),
        Binary::Subtract => each!(out, |x, y| x - y),
        Binary::Multiply => each!(out, |x, y| x * y),
        Binary::Divide => each!(out, |x, y| x / y),

        Binary::Less => each!(out, |x, y| truth(x < y, x, y)),
        Binary::SurelyLess => each!(out, |x, y| either(x < y, 1.0, 0.0)),
        Binary::LessOrEqual => each!(out, |x, y| truth(x <= y, x, y)),
        Binary::Equal => each!(out, |x, y| truth(x == y, x, y)),
        // As in R, one side settles the answer even if the other is undefined.
        Binary::And => each!(out, |x, y| either((x == 0.0) | (y == 0.0), 0.0, truth(true, x, y))),
        Binary::Or => {
            each!(out, |x, y| either((x.abs() > 0.0) | (y.abs() > 0.0), 1.0, truth(false, x, y)))
        }
        Binary::Min => each!(out, |x, y| either((x < y) | x.is_nan(), x, y)),
        Binary::Max => each!(out, |x, y| either((x > y) | x.is_nan(), x, y)),
        Binary::Weigh => each!(out, |x, y| either(x == 0.0, 0.0, x * y)),
        Binary::Power => powers(x, y, out),
        Binary::Modulo => pair_by_pair(modulo, x, y, out),
        Binary::Atan2 => pair_by_pair(libm::atan2, x, y, out),
        Binary::Choose => pair_by_pair(choose, x, y, out),
        Binary::LnBeta => pair_by_pair(ln_beta, x, y, out),
    }
}

#[inline(never)]
fn pair_by_pair(function: fn(f64, f64) -> f64, x: impl Values, y: impl Values, out: &mut [f64]) {
    each!(out, |x, y| function(x, y));
}

/// Powers that may be exact, such as 10^k, and those outside the vector kernel's range go one by one.
#[inline(always)]
fn powers(x: impl Values, y: impl Values, out: &mut [f64]) {
    let is_special = |y: f64| !((y.abs() <= MAX_POWER) & ((2.0 * y).floor() != 2.0 * y));
    let mut special = 0;
    for index in 0..out.len() {
        special += usize::from(is_special(y.cut(out.len()).at(index)));
    }
    if out.len() == 1 || 2 * special > out.len() {
        return pair_by_pair(libm::pow, x, y, out);
    }
    each!(out, |x, y| power(x, y));
    for (index, value) in out.iter_mut().enumerate().take_while(|_| special > 0) {
        if is_special(y.at(index)) {
            *value = libm::pow(x.at(index), y.at(index));
        }
    }
}

/// R's `%%`, which takes the sign of the divisor.
fn modulo(x: f64, y: f64) -> f64 {
    let remainder = libm::fmod(x, y);
    if remainder != 0.0 && (remainder < 0.0) != (y < 0.0) { remainder + y } else { remainder }
}

#[inline(always)]
pub fn select(condition: impl Values, yes: impl Values, no: impl Values, out: &mut [f64]) {
    each!(out, |condition, yes, no| either(
        condition.is_nan(),
        condition,
        either(condition == 0.0, no, yes)
    ));
}

/// An operation on a distribution, of its value and then its parameters.
fn of_law(op: &Op, arguments: &[f64]) -> f64 {
    let (x, parameters) = (arguments[0], &arguments[1..]);
    match *op {
        Op::Law(LawFunction::LogDensity, family) => FAMILIES[family].log_density(x, parameters),
        Op::Law(LawFunction::Cdf(tail), family) => FAMILIES[family].cdf(x, parameters, tail),
        Op::Law(LawFunction::Quantile(tail), family) => {
            FAMILIES[family].quantile(x, parameters, tail)
        }
        Op::Quantile(ref law) => law.quantile(x),
        _ => f64::NAN,
    }
}

/// Arithmetic on single numbers, which is not worth a dispatch. `None` for any other operation.
#[inline(always)]
pub fn of_numbers(op: &Op, number: impl Fn(usize) -> f64) -> Option<f64> {
    let mut out = [0.0];
    match *op {
        Op::Binary(op) => binary(op, number(0), number(1), &mut out),
        Op::Select => select(number(0), number(1), number(2), &mut out),
        _ => return None,
    }
    Some(out[0])
}

pub fn apply(op: &Op, args: &[Operand], out: &mut [f64], lanes: usize) {
    // Unless rows and lanes have to be matched up, the whole value is one long row.
    let len = out.len();
    let is_flat = args
        .iter()
        .all(|arg| arg.values.len() == 1 || arg.values.len() == len && arg.lanes == lanes);
    let width = if is_flat { len.max(1) } else { lanes };
    let part = |arg: usize, row| if is_flat { args[arg].values } else { args[arg].row(row) };
    match *op {
        Op::Unary(op) => vectorized!(unary(op, args[0].values, out)),
        Op::Binary(op) => vectorized!(for (row, out) in out.chunks_mut(width).enumerate() {
            let (x, y) = (part(0, row), part(1, row));
            broadcasting!(binary(op, x, y, out); x y);
        }),
        Op::Select => vectorized!(for (row, out) in out.chunks_mut(width).enumerate() {
            let (condition, yes, no) = (part(0, row), part(1, row), part(2, row));
            broadcasting!(select(condition, yes, no, out); condition yes no);
        }),
        Op::Law(..) | Op::Quantile(_) => {
            let mut arguments = [0.0; 3];
            for (row, out) in out.chunks_mut(lanes).enumerate() {
                for (lane, value) in out.iter_mut().enumerate() {
                    arguments
                        .iter_mut()
                        .zip(args)
                        .for_each(|(slot, arg)| *slot = arg.at(row, lane));
                    *value = of_law(op, &arguments[..args.len()]);
                }
            }
        }
        _ => out.fill(f64::NAN),
    }
}
