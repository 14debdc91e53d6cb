//! exp, ln and their kin without branches or tables, so that a loop over them vectorises. Each is
//! within 2 ulp, unless it says otherwise. They are written by hand because no library's are both fast enough and the same on
//! every processor. Outside `vectorized!`, prefer `libm`.
//!
//! The coefficients are Chebyshev fits on the reduced ranges.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E};

use fearless_simd::{Simd, f64x8, prelude::*, u64x8};

/// Adding this rounds to a whole number, which the low bits of the sum then hold.
const ROUND: f64 = 1.5 * (1u64 << 52) as f64;
/// ln 2 − `LN_2`.
const LN_2_REST: f64 = 2.319_046_813_846_299_6e-17;
/// ln 2 in two parts, the first so short that its product with an exponent is exact.
const LN_2_SPLIT: (f64, f64) = (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10);

/// Horner's rule, from the constant term up.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut value = coefficients[N - 1];
    for i in (0..N - 1).rev() {
        value = value.mul_add(x, coefficients[i]);
    }
    value
}

/// (eʳ − 1 − r)/r² for |r| ≤ ln 2 / 2. Even and odd terms run side by side, to halve the latency.
#[inline(always)]
fn exp_tail(r: f64) -> f64 {
    const EVEN: [f64; 5] = [
        0.500_000_000_000_000_1,
        0.041_666_666_666_623_824,
        0.001_388_888_891_736_708_1,
        2.480_152_105_786_820_4e-5,
        2.762_020_159_103_154_7e-7,
    ];
    const ODD: [f64; 5] = [
        0.166_666_666_666_666_69,
        0.008_333_333_333_330_039,
        0.000_198_412_698_631_715_57,
        2.755_726_827_690_569_6e-6,
        2.510_047_250_569_499_6e-8,
    ];
    polynomial(r * r, ODD).mul_add(r, polynomial(r * r, EVEN))
}

/// e^(x + rest), for a `rest` under the last place of x.
#[inline(always)]
fn exp_of_sum(x: f64, rest: f64) -> f64 {
    // These comparisons let NaN through.
    let x = if x < -746.0 { -746.0 } else { x };
    let x = if x > 710.0 { 710.0 } else { x };
    let rounded = x.mul_add(LOG2_E, ROUND + 2046.0);
    let k = rounded - (ROUND + 2046.0);
    let r = k.mul_add(-LN_2_REST, k.mul_add(-LN_2, x)) + rest;
    // 2ᵏ in two factors, so that a subnormal or the largest result needs no special case.
    let (biased, half) = (rounded.to_bits(), rounded.to_bits() >> 1);
    let (first, second) =
        (f64::from_bits(half << 52), f64::from_bits(biased.wrapping_sub(half) << 52));
    ((r * r).mul_add(exp_tail(r), r) + 1.0) * first * second
}

#[inline(always)]
pub fn exp(x: f64) -> f64 {
    exp_of_sum(x, -0.0)
}

/// 2ˣ for x ≤ 0, in half the work of [`exp`], and 0 under 2⁻⁸⁰⁰. The vectors are explicit so that
/// their steps interleave, which hides the latency.
#[inline(always)]
pub fn exp2_negative<S: Simd>(xs: [f64x8<S>; 2]) -> [f64x8<S>; 2] {
    const FROM_THE_TOP: [f64; 12] = [
        4.454_960_598_186_518_6e-10,
        7.072_585_949_269_223e-9,
        1.017_806_244_584_577_4e-7,
        1.321_544_258_792_169e-6,
        1.525_273_382_983_612e-5,
        0.000_154_035_304_417_360_5,
        0.001_333_355_814_641_693_6,
        0.009_618_129_107_606_888,
        0.055_504_108_664_821_6,
        0.240_226_506_959_100_97,
        LN_2,
        1.0,
    ];
    let [a, b] = xs;
    let rounded = [a + ROUND, b + ROUND];
    let r = [a - (rounded[0] - ROUND), b - (rounded[1] - ROUND)];
    let mut powers = [f64x8::splat(a.simd, FROM_THE_TOP[0]); 2];
    for &coefficient in &FROM_THE_TOP[1..] {
        powers = [
            powers[0].mul_add_precise(r[0], coefficient),
            powers[1].mul_add_precise(r[1], coefficient),
        ];
    }
    for half in 0..2 {
        let bits = powers[half].bitcast::<u64x8<S>>() + (rounded[half].bitcast::<u64x8<S>>() << 52);
        powers[half] = xs[half].simd_gt(-800.0).select(bits.bitcast(), f64x8::splat(a.simd, 0.0));
    }
    powers
}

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

/// ln(1 + f) = 2 atanh(s) with s = f/(2 + f), and 2s = f − sf.
#[inline(always)]
fn ln_reduced((exponent, f): (f64, f64)) -> f64 {
    let s = f / (2.0 + f);
    let small = s.mul_add(atanh_tail(s * s) - f, exponent * LN_2_SPLIT.1);
    exponent.mul_add(LN_2_SPLIT.0, f + small)
}

/// ln x for an x known to be positive, finite and normal.
#[inline(always)]
pub fn ln_positive(x: f64) -> f64 {
    ln_reduced(reduce(x))
}

#[inline(always)]
pub fn ln(x: f64) -> f64 {
    let ordinary = ln_reduced(reduce_any(x));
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

/// [`ln`] of each value, to the bit, and faster while all are ordinary.
#[inline(always)]
pub fn fill_ln(values: &[f64], out: &mut [f64]) {
    let mut awkward = 0;
    for &value in values {
        awkward |= unless_ordinary(value);
    }
    if awkward >> 63 == 0 {
        for (result, &value) in out.iter_mut().zip(values) {
            *result = ln_positive(value);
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

/// The largest exponent, in size, for which [`power`] keeps its accuracy.
pub const MAX_POWER: f64 = 64.0;

/// xʸ for a y that is not whole, with ln x carried in two parts.
#[inline(always)]
pub fn power(x: f64, y: f64) -> f64 {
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
    let product = y * high;
    let ordinary =
        exp_of_sum(product, y.mul_add((large - high) + small, y.mul_add(high, -product)));
    let at_edge = if (x == 0.0) == (y > 0.0) { 0.0 } else { f64::INFINITY };
    let is_edge = (x == 0.0) | (x.abs() == f64::INFINITY);
    let unless_edge = if x > 0.0 { ordinary } else { f64::NAN };
    if is_edge { at_edge } else { unless_edge }
}

/// The largest angle, in size, for which [`sin_cos`] keeps its accuracy.
pub const MAX_ANGLE: f64 = 1e9;

/// sin r for |r| ≤ π/4.
#[inline(always)]
pub fn sin_of_small(r: f64) -> f64 {
    const SIN: [f64; 6] = [
        -0.166_666_666_666_666_66,
        0.008_333_333_333_330_936,
        -0.000_198_412_698_367_405_32,
        2.755_731_609_319_840_4e-6,
        -2.505_112_989_645_018_5e-8,
        1.591_798_897_939_743_5e-10,
    ];
    (r * (r * r)).mul_add(polynomial(r * r, SIN), r)
}

/// (sin x, cos x), by reducing x to within π/4 of a multiple of π/2.
#[inline(always)]
pub fn sin_cos(x: f64) -> (f64, f64) {
    const COS: [f64; 7] = [
        -0.5,
        0.041_666_666_666_666_664,
        -0.001_388_888_888_888_738_9,
        2.480_158_729_875_44e-5,
        -2.755_731_726_587_808e-7,
        2.087_614_504_941_318e-9,
        -1.138_254_464_534_910_8e-11,
    ];
    let rounded = x.mul_add(FRAC_2_PI, ROUND);
    let (k, quadrant) = (rounded - ROUND, rounded.to_bits());
    let r = k.mul_add(-6.123_233_995_736_766e-17, k.mul_add(-FRAC_PI_2, x));
    let r = k.mul_add(1.497_384_904_859_169_8e-33, r);
    let z = r * r;
    let (sin, cos) = (sin_of_small(r), z.mul_add(polynomial(z, COS), 1.0));
    let (sin, cos) = if quadrant & 1 == 0 { (sin, cos) } else { (cos, sin) };
    let negated_if_bit_1 =
        |value: f64, bits: u64| f64::from_bits(value.to_bits() ^ (bits & 2) << 62);
    (negated_if_bit_1(sin, quadrant), negated_if_bit_1(cos, quadrant.wrapping_add(1)))
}

/// Φ(z), to 8 ulp. Its tail is exp(−z²/2)/(|z| + 4) times a polynomial in (|z| − 4)/(|z| + 4).
#[inline(always)]
pub fn normal_cdf(z: f64) -> f64 {
    const EVEN: [f64; 12] = [
        0.7552851304157515,
        0.38713740074221453,
        0.06039657489093769,
        -0.003479692367412914,
        0.0001333443125592139,
        -1.9082589727909575e-06,
        7.166661392310459e-07,
        -6.296896838092998e-07,
        2.717809948345e-07,
        -8.536991353342608e-08,
        1.9587727444446167e-08,
        -2.511372928694166e-09,
    ];
    const ODD: [f64; 12] = [
        -0.6078966419718921,
        -0.18652185795965745,
        -0.007540188966719381,
        0.0016308184574697466,
        -0.00023109493413064064,
        3.514468067075562e-05,
        -5.920156161474508e-06,
        1.0215205012909071e-06,
        -1.549271323887327e-07,
        1.32610923300199e-08,
        1.917695265350152e-09,
        -7.227674920350449e-10,
    ];
    let size = if z.abs() > 40.0 { 40.0 } else { z.abs() };
    let (inverse, exponent) = (1.0 / (size + 4.0), -0.5 * size * size);
    let t = (size - 4.0) * inverse;
    let ratio = polynomial(t * t, ODD).mul_add(t, polynomial(t * t, EVEN)) * inverse;
    let tail = ratio * exp_of_sum(exponent, (-0.5 * size).mul_add(size, -exponent));
    if z > 0.0 { 1.0 - tail } else { tail }
}

/// ln Γ(x) for x from 10⁻³⁰⁰ to 10³⁰, by Stirling's series at x + 8. The error is under 10⁻¹⁴ of the
/// value or of 1, whichever is more.
#[inline(always)]
pub fn rough_ln_gamma(x: f64) -> f64 {
    const SERIES: [f64; 7] = [
        1.0 / 12.0,
        -1.0 / 360.0,
        1.0 / 1260.0,
        -1.0 / 1680.0,
        1.0 / 1188.0,
        -691.0 / 360_360.0,
        1.0 / 156.0,
    ];
    // x(x + 1)…(x + 7), pairing the factors from both ends.
    let (y, pair) = (x + 8.0, x * (x + 7.0));
    let rising = (pair * (pair + 6.0)) * ((pair + 10.0) * (pair + 12.0));
    let correction =
        polynomial(1.0 / y * (1.0 / y), SERIES).mul_add(1.0 / y, super::special::LN_SQRT_2PI - 0.5);
    (y - 0.5).mul_add(ln_positive(y) - 1.0, -ln_positive(rising)) + correction
}

#[cfg(test)]
mod tests;
