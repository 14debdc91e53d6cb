//! Operations on each value by itself. Each is written once, for slices of any length: with a length
//! known at compile time it becomes a few instructions, and otherwise a vector loop. No value depends on
//! its neighbours, even in its last bit, so a chain moves alike whichever others share its vector.

use super::library::{LIBRARY, is_huge_angle, mended};
use crate::expr::operation::{Binary, Unary};
use crate::math::elementary::{
    MAX_POWER, fill_exp, fill_exp_plus, fill_ln, ln_1p, normal_cdf, power, rough_ln_gamma, sin_cos,
    whole_power,
};
use crate::math::special::{choose, fill_normal_quantile, ln_beta, ln_gamma};
use crate::math::sums::count_of;
use crate::random::family::Domain;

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
        Unary::Sin => mended(
            #[inline(always)]
            |x| sin_cos(x).0,
            is_huge_angle,
            libm::sin,
            x,
            out,
        ),
        Unary::Cos => mended(
            #[inline(always)]
            |x| sin_cos(x).1,
            is_huge_angle,
            libm::cos,
            x,
            out,
        ),
        Unary::Floor => each!(out, |x| x.floor()),
        Unary::Ceiling => each!(out, |x| x.ceil()),
        Unary::Round => each!(out, |x| x.round_ties_even()),
        Unary::Sign => each!(out, |x| either(x.abs() > 0.0, 1f64.copysign(x), x)),
        Unary::NormalCdf => each!(out, |x| normal_cdf(x)),
        Unary::NormalQuantile => fill_normal_quantile(x, out),
        Unary::RoughLnGamma => {
            mended(rough_ln_gamma, |x| !(1e-300..1e30).contains(&x), ln_gamma, x, out)
        }
        Unary::IsNan => each!(out, |x| either(x.is_nan(), 1.0, 0.0)),
        Unary::Within(Domain::Positive) => each!(out, |x| within(Domain::Positive, x)),
        Unary::Within(Domain::NonNegative) => each!(out, |x| within(Domain::NonNegative, x)),
        Unary::Within(Domain::Probability) => each!(out, |x| within(Domain::Probability, x)),
        Unary::Within(domain) => each!(out, |x| within(domain, x)),
        Unary::Library(position) => LIBRARY[position].1(x, out),
    }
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
        Binary::Modulo => {
            each!(out, |x, y| quick_modulo(x, y));
            redo_undefined(modulo, x, y, out);
        }
        Binary::Atan2 => pair_by_pair(libm::atan2, x, y, out),
        Binary::Choose => pair_by_pair(choose, x, y, out),
        Binary::LnBeta => pair_by_pair(ln_beta, x, y, out),
    }
}

/// a + b·x, or with an offset exp(a + b·x) + offset, rounded as the separate operations would be.
#[inline(always)]
pub fn linear(a: impl Values, b: f64, x: &[f64], offset: Option<f64>, out: &mut [f64]) {
    let (a, x) = (a.cut(out.len()), x.cut(out.len()));
    match offset {
        None => each!(out, |a, x| a + b * x),
        Some(offset) => fill_exp_plus(
            #[inline(always)]
            |index| a.at(index) + b * x[index],
            offset,
            out,
        ),
    }
}

#[inline(never)]
fn pair_by_pair(function: fn(f64, f64) -> f64, x: impl Values, y: impl Values, out: &mut [f64]) {
    each!(out, |x, y| function(x, y));
}

/// Gives each NaN a second try, by a slower function with a wider range.
#[inline(always)]
fn redo_undefined(function: fn(f64, f64) -> f64, x: impl Values, y: impl Values, out: &mut [f64]) {
    if count_of(out, f64::is_nan) > 0 {
        for (index, value) in out.iter_mut().enumerate().filter(|each| each.1.is_nan()) {
            *value = function(x.at(index), y.at(index));
        }
    }
}

/// Half-integer powers may be exact too, so they go to the library. A single number takes the same
/// formula as a block, so that `0.9^X` ties with `0.9^3`.
#[inline(always)]
fn powers(x: impl Values, y: impl Values, out: &mut [f64]) {
    let is_whole = |y: f64| (y.abs() <= MAX_POWER) & (y.floor() == y);
    let is_general = |y: f64| (y.abs() <= MAX_POWER) & ((2.0 * y).floor() != 2.0 * y);
    let (mut whole, mut general) = (0, 0);
    for index in 0..out.len() {
        let y = y.cut(out.len()).at(index);
        (whole, general) = (whole + usize::from(is_whole(y)), general + usize::from(is_general(y)));
    }
    if general > 0 {
        each!(out, |x, y| either(is_general(y), power(x, y), f64::NAN));
    } else {
        out.fill(f64::NAN);
    }
    if whole > 0 {
        let (x, y) = (x.cut(out.len()), y.cut(out.len()));
        for (index, value) in out.iter_mut().enumerate() {
            *value = either(is_whole(y.at(index)), whole_power(x.at(index), y.at(index)), *value);
        }
    }
    redo_undefined(libm::pow, x, y, out);
}

/// As [`modulo`], or NaN if the quotient is too large to be exact.
#[inline(always)]
fn quick_modulo(x: f64, y: f64) -> f64 {
    let quotient = (x / y).floor();
    let remainder = (-quotient).mul_add(y, x);
    either(quotient.abs() < 1e15, with_sign_of(y, remainder), f64::NAN)
}

/// R's `%%`, which takes the sign of the divisor.
fn modulo(x: f64, y: f64) -> f64 {
    with_sign_of(y, libm::fmod(x, y))
}

#[inline(always)]
fn with_sign_of(divisor: f64, remainder: f64) -> f64 {
    either(
        (remainder != 0.0) & ((remainder < 0.0) != (divisor < 0.0)),
        remainder + divisor,
        remainder,
    )
}

#[inline(always)]
pub fn select(condition: impl Values, yes: impl Values, no: impl Values, out: &mut [f64]) {
    each!(out, |condition, yes, no| either(
        condition.is_nan(),
        condition,
        either(condition == 0.0, no, yes)
    ));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::simd::at_every_level;
    use crate::vectorized;

    #[test]
    fn quick_powers_and_remainders_are_the_librarys() {
        let sizes = [
            0.0,
            5e-324,
            1e-200,
            0.1,
            0.5,
            1.0,
            2.0,
            2.5,
            3.0,
            7.3,
            64.0,
            65.0,
            1e9,
            3e17,
            f64::INFINITY,
            f64::NAN,
        ];
        let all: Vec<f64> = sizes.into_iter().flat_map(|size| [size, -size]).collect();
        let (x, y): (Vec<f64>, Vec<f64>) =
            all.iter().flat_map(|&x| all.iter().map(move |&y| (x, y))).unzip();
        for (op, library, ulps) in
            [(Binary::Power, libm::pow as fn(f64, f64) -> f64, 2), (Binary::Modulo, modulo, 0)]
        {
            let found = at_every_level(|| {
                let mut out = vec![0.0; x.len()];
                vectorized!(binary(op, &x[..], &y[..], &mut out));
                out
            });
            for ((&x, &y), found) in x.iter().zip(&y).zip(found) {
                let wanted = library(x, y);
                let is_near = found == wanted || found.to_bits().abs_diff(wanted.to_bits()) <= ulps;
                assert!(
                    is_near || found.is_nan() && wanted.is_nan(),
                    "{op:?} of {x}, {y}: {found}"
                );
            }
        }
    }
}
