//! Operations on each value by itself. Each is written once, for slices of any length: with a length
//! known at compile time it becomes a few instructions, and otherwise a vector loop. No value depends on
//! its neighbours, even in its last bit, so a chain moves alike whichever others share its vector.

use super::operand::Operand;
use crate::expr::operation::{Binary, LIBRARY, Op, Unary};
use crate::math::elementary::{
    MAX_ANGLE, MAX_POWER, fill_exp, fill_ln, ln_1p, normal_cdf, power, rough_ln_gamma, sin_cos,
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
        Unary::Exp => fill_exp(x, out),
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
        Unary::RoughLnGamma => rough_ln_gammas(x, out),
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

#[inline(always)]
fn rough_ln_gammas(x: &[f64], out: &mut [f64]) {
    let is_moderate = |x: &f64| (1e-300..1e30).contains(x);
    each!(out, |x| rough_ln_gamma(x));
    if !x.iter().fold(true, |all, x| all & is_moderate(x)) {
        out.iter_mut()
            .zip(x)
            .filter(|pair| !is_moderate(pair.1))
            .for_each(|(y, &x)| *y = ln_gamma(x));
    }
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
    if out.len() == 1 || special == out.len() {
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

/// The operations that have vector kernels.
#[derive(Clone, Copy, Debug)]
pub enum Simple {
    Unary(Unary),
    Binary(Binary),
    Select,
}

impl Simple {
    pub fn of(op: &Op) -> Option<Self> {
        match *op {
            Op::Unary(op) => Some(Self::Unary(op)),
            Op::Binary(op) => Some(Self::Binary(op)),
            Op::Select => Some(Self::Select),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn of_numbers(self, number: impl Fn(usize) -> f64) -> f64 {
        let mut out = [0.0];
        match self {
            Self::Unary(op) => unary(op, &[number(0)], &mut out),
            Self::Binary(op) => binary(op, number(0), number(1), &mut out),
            Self::Select => select(number(0), number(1), number(2), &mut out),
        }
        out[0]
    }

    /// Fills rows of `width` values.
    #[inline(always)]
    pub fn apply(self, args: &[Rows; 3], out: &mut [f64], width: usize) {
        match self {
            Self::Unary(op) => unary_rows(op, args[0].values, out),
            Self::Binary(op) => binary_rows(op, args, out, width),
            Self::Select => select_rows(args, out, width),
        }
    }
}

/// An argument, as rows that are as wide as the result's or one number each.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    values: &'a [f64],
    /// The width of each row, or 0 if all the values are one row, which repeats.
    stride: usize,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn repeating(values: &'a [f64]) -> Self {
        Self { values, stride: 0 }
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &'a [f64] {
        if self.stride == 0 {
            self.values
        } else {
            &self.values[row * self.stride..][..self.stride]
        }
    }
}

/// Evaluates an expression for each row of `out`, without the division that `chunks_mut` may make.
macro_rules! by_rows {
    ($out:ident, $width:ident, |$($name:ident)+| $work:expr) => {
        vectorized!({
            let (mut rest, mut row) = ($out, 0);
            while let Some($out) = rest.split_off_mut(..$width.max(1)) {
                $(let $name = $name.row(row);)+
                broadcasting!($work; $($name)+);
                row += 1;
            }
        })
    };
}

#[inline(never)]
fn unary_rows(op: Unary, x: &[f64], out: &mut [f64]) {
    vectorized!(unary(op, x, out));
}

#[inline(never)]
fn binary_rows(op: Binary, [x, y, _]: &[Rows; 3], out: &mut [f64], width: usize) {
    by_rows!(out, width, |x y| binary(op, x, y, out));
}

#[inline(never)]
fn select_rows([condition, yes, no]: &[Rows; 3], out: &mut [f64], width: usize) {
    by_rows!(out, width, |condition yes no| select(condition, yes, no, out));
}

pub fn apply(op: &Op, args: &[Operand], out: &mut [f64], lanes: usize) {
    if let Some(simple) = Simple::of(op) {
        // Unless rows and lanes have to be matched up, the whole value is one long row.
        let len = out.len();
        let is_flat = args
            .iter()
            .all(|arg| arg.values.len() == 1 || arg.values.len() == len && arg.lanes == lanes);
        let mut rows = [Rows::repeating(&[]); 3];
        for (rows, arg) in rows.iter_mut().zip(args) {
            *rows = Rows {
                values: arg.values,
                stride: if is_flat || arg.rows == 1 { 0 } else { arg.lanes },
            };
        }
        return simple.apply(&rows, out, if is_flat { len } else { lanes });
    }
    match *op {
        Op::Tabulated(ref table) => {
            let x = args[0].values;
            each!(out, |x| table.at(x));
        }
        Op::Law(function, family) => {
            let mut arguments = [0.0; 3];
            for (row, out) in out.chunks_mut(lanes).enumerate() {
                for (lane, value) in out.iter_mut().enumerate() {
                    arguments
                        .iter_mut()
                        .zip(args)
                        .for_each(|(slot, arg)| *slot = arg.at(row, lane));
                    *value =
                        function.of(&FAMILIES[family], arguments[0], &arguments[1..args.len()]);
                }
            }
        }
        _ => out.fill(f64::NAN),
    }
}
