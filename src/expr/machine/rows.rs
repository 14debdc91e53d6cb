//! Runs an elementwise operation over rows of lanes, matching up arguments of different shapes.

use rayon::prelude::*;

use super::elementwise::{binary, linear, select, unary};
use super::operand::Operand;
use crate::expr::operation::{Binary, Op, Unary};
use crate::random::family::FAMILIES;
use crate::vectorized;

/// The values that a thread takes at a time.
pub const PART: usize = 1 << 16;

/// Evaluates an expression with each named slice as `Values`: as a number if it holds just one.
macro_rules! broadcasting {
    ($work:expr;) => { $work };
    ($work:expr; $name:ident $($others:ident)*) => {
        if let [$name] = *$name { broadcasting!($work; $($others)*) } else { broadcasting!($work; $($others)*) }
    };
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

    /// Fills one long row.
    #[inline(never)]
    pub fn apply_on_all_threads(self, args: &[Rows; 3], out: &mut [f64]) {
        let len = out.len();
        out.par_chunks_mut(PART).enumerate().for_each(|(part, out)| {
            let cut = |Rows { values, .. }| match values {
                _ if values.len() == len => Rows::repeating(&values[part * PART..][..out.len()]),
                number => Rows::repeating(number),
            };
            self.apply(&args.map(cut), out, out.len());
        });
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

#[inline(never)]
pub fn linear_row(a: &[f64], b: f64, x: &[f64], offset: Option<f64>, out: &mut [f64]) {
    vectorized!(broadcasting!(linear(a, b, x, offset, out); a));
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
            out.iter_mut().zip(args[0].values).for_each(|(y, &x)| *y = table.at(x));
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
