//! Logarithms.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E, LOG10_E};

use super::{ROUND, Split, polynomial};

/// ln 2 in two parts, the first so short that its product with an exponent is exact.
const LN_2_SPLIT: Split = (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10);

/// Writes x as 2ᵉ(1 + f) with 1 + f in [√½, √2), and returns (e, f). x is positive and normal.
#[inline(always)]
fn reduce(x: f64) -> (f64, f64) {
    const ONE: u64 = 1f64.to_bits();
    const FRACTION: u64 = (1 << 52) - 1;
    let shifted = x.to_bits().wrapping_add(ONE - FRAC_1_SQRT_2.to_bits());
    let exponent = f64::from_bits(ROUND.to_bits() | shifted >> 52) - (ROUND + 1023.0);
    (exponent, f64::from_bits((shifted & FRACTION).wrapping_add(FRAC_1_SQRT_2.to_bits())) - 1.0)
}

/// As [`reduce`], for a subnormal x too.
#[inline(always)]
fn reduce_any(x: f64) -> (f64, f64) {
    let is_tiny = x < f64::MIN_POSITIVE;
    let (exponent, f) = reduce(x * if is_tiny { (1u64 << 54) as f64 } else { 1.0 });
    (exponent - if is_tiny { 54.0 } else { 0.0 }, f)
}

/// (2 atanh(s) − 2s)/s, given z = s².
#[inline(always)]
fn atanh_tail(z: f64) -> f64 {
    const EVEN: [f64; 4] = [
        0.666_666_666_666_667,
        0.285_714_286_262_538_36,
        0.181_828_924_325_368_7,
        0.146_178_071_534_173_25,
    ];
    const ODD: [f64; 3] =
        [0.399_999_999_998_988_9, 0.222_222_110_893_794_96, 0.153_316_117_220_550_08];
    z * polynomial(z * z, ODD).mul_add(z, polynomial(z * z, EVEN))
}

/// The s for which ln(1 + f) = 2 atanh(s).
#[inline(always)]
fn atanh_argument(f: f64) -> f64 {
    f / (2.0 + f)
}

/// e ln 2 + 2 atanh(s), in which 2s = f − sf.
#[inline(always)]
fn ln_of_parts((exponent, f): (f64, f64), s: f64) -> f64 {
    let small = s.mul_add(atanh_tail(s * s) - f, exponent * LN_2_SPLIT.1);
    exponent.mul_add(LN_2_SPLIT.0, f + small)
}

#[inline(always)]
fn ln_reduced(parts: (f64, f64)) -> f64 {
    ln_of_parts(parts, atanh_argument(parts.1))
}

/// ln x for an x known to be positive, finite and normal.
#[inline(always)]
pub fn ln_positive(x: f64) -> f64 {
    ln_reduced(reduce(x))
}

#[inline(always)]
pub fn ln(x: f64) -> f64 {
    with_edges(x, ln_reduced(reduce_any(x)))
}

/// A logarithm of x, given what it is if x is positive and finite.
#[inline(always)]
fn with_edges(x: f64, ordinary: f64) -> f64 {
    let at_edge = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    let unless_infinite = if x < f64::INFINITY { ordinary } else { x };
    if x > 0.0 { unless_infinite } else { at_edge }
}

/// A word whose top bit is set unless x is positive, finite and normal. Such words are cheap to gather
/// with `|`.
#[inline(always)]
pub fn unless_ordinary(x: f64) -> u64 {
    x.to_bits().wrapping_sub(f64::MIN_POSITIVE.to_bits())
        | f64::MAX.to_bits().wrapping_sub(x.to_bits())
}

/// [`ln`] of each value, to the bit, and faster while all are ordinary. The checks cost nothing beside
/// the divisions.
#[inline(always)]
pub fn fill_ln(values: &[f64], out: &mut [f64]) {
    let mut awkward = 0;
    for (s, &value) in out.iter_mut().zip(values) {
        *s = atanh_argument(reduce(value).1);
        awkward |= unless_ordinary(value);
    }
    if awkward >> 63 == 0 {
        for (s, &value) in out.iter_mut().zip(values) {
            *s = ln_of_parts(reduce(value), *s);
        }
    } else {
        for (result, &value) in out.iter_mut().zip(values) {
            *result = ln(value);
        }
    }
}

/// ln(1 + x), corrected for the rounding of 1 + x.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    let u = 1.0 + x;
    let correction = (x - (u - 1.0)) / u;
    ln(u) + if correction.abs() < 1.0 { correction } else { 0.0 }
}

/// ln x to about 60 bits, for a positive and finite x.
#[inline(always)]
pub(super) fn ln_in_two_parts(x: f64) -> Split {
    let (exponent, f) = reduce_any(x);
    let d = 2.0 + f;
    let inverse = 1.0 / d;
    let s = f * inverse;
    let s_rest = (-s).mul_add(f - (d - 2.0), (-s).mul_add(d, f)) * inverse;
    let (whole, twice) = (exponent * LN_2_SPLIT.0, 2.0 * s);
    let large = whole + twice;
    let small = s.mul_add(
        atanh_tail(s * s),
        (2.0 * s_rest).mul_add(s.mul_add(s, 1.0), exponent * LN_2_SPLIT.1),
    ) + ((whole - large) + twice);
    let high = large + small;
    (high, (large - high) + small)
}

/// ln x times a factor, rounded once, so that it is whole at the powers of the base.
#[inline(always)]
fn ln_times(x: f64, factor: Split) -> f64 {
    let (high, low) = ln_in_two_parts(x);
    with_edges(x, high.mul_add(factor.0, high.mul_add(factor.1, low * factor.0)))
}

#[inline(always)]
pub fn log2(x: f64) -> f64 {
    ln_times(x, (LOG2_E, 2.035_527_374_093_103_3e-17))
}

#[inline(always)]
pub fn log10(x: f64) -> f64 {
    ln_times(x, (LOG10_E, 1.098_319_650_216_765e-17))
}
