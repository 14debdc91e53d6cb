//! Powers of e and of 2, and what is made from them.

use std::f64::consts::{LN_2, LOG2_E};

use fearless_simd::{Simd, f64x8, prelude::*, u64x8};

use super::{ROUND, Split, polynomial};
use crate::math::simd::{LANES, has_wide_vectors};

/// ln 2 − `LN_2`.
const LN_2_REST: f64 = 2.319_046_813_846_299_6e-17;

/// Twice the bias of a float's exponent.
const BIAS: u64 = 2046;

/// Writes x as k ln 2 + r with |r| ≤ ln 2 / 2, and returns (k + bias in the low bits of a word, r).
#[inline(always)]
fn reduce(x: f64, bias: u64) -> (u64, f64) {
    let rounded = x.mul_add(LOG2_E, ROUND + bias as f64);
    let k = rounded - (ROUND + bias as f64);
    (rounded.to_bits(), k.mul_add(-LN_2_REST, k.mul_add(-LN_2, x)))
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

#[inline(always)]
fn exp_reduced(r: f64) -> f64 {
    (r * r).mul_add(exp_tail(r), r) + 1.0
}

/// e^(x + rest), for a `rest` under the last place of x.
#[inline(always)]
pub(super) fn exp_of_sum(x: f64, rest: f64) -> f64 {
    // These comparisons let NaN through.
    let x = if x < -746.0 { -746.0 } else { x };
    let x = if x > 710.0 { 710.0 } else { x };
    let (biased, r) = reduce(x, BIAS);
    // 2ᵏ in two factors, so that a subnormal or the largest result needs no special case.
    let half = biased >> 1;
    exp_reduced(r + rest)
        * f64::from_bits(half << 52)
        * f64::from_bits(biased.wrapping_sub(half) << 52)
}

#[inline(always)]
pub fn exp(x: f64) -> f64 {
    exp_of_sum(x, -0.0)
}

/// [`exp`] of each value, to the bit, and faster while no result is near the ends of the range.
#[inline(always)]
pub fn fill_exp(values: &[f64], out: &mut [f64]) {
    let values = &values[..out.len()];
    fill_exp_plus(
        #[inline(always)]
        |index| values[index],
        -0.0,
        out,
    );
}

/// As [`fill_exp`] of the value at each index, plus an offset.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "the range lets the caller's bounds checks go")]
pub fn fill_exp_plus(x: impl Fn(usize) -> f64, offset: f64, out: &mut [f64]) {
    /// The result from r, while 2ᵏ is a normal number.
    #[inline(always)]
    fn unreduced(r: f64, x: f64) -> f64 {
        f64::from_bits(exp_reduced(r).to_bits().wrapping_add(reduce(x, 0).0 << 52))
    }
    let unless_moderate = |x: f64| 700f64.to_bits().wrapping_sub(x.abs().to_bits());
    let mut beyond = 0;
    if out.len() > LANES && has_wide_vectors() {
        for i in 0..out.len() {
            let x = x(i);
            out[i] = unreduced(reduce(x, 0).1, x) + offset;
            beyond |= unless_moderate(x);
        }
    } else {
        // With narrower vectors, two short loops keep the processor fuller than one long one.
        for i in 0..out.len() {
            let x = x(i);
            out[i] = reduce(x, 0).1;
            beyond |= unless_moderate(x);
        }
        if beyond >> 63 == 0 {
            for i in 0..out.len() {
                out[i] = unreduced(out[i], x(i)) + offset;
            }
        }
    }
    if beyond >> 63 != 0 {
        for i in 0..out.len() {
            out[i] = exp(x(i)) + offset;
        }
    }
}

/// eˣ − 1 as (2ᵏ − 1 + 2ᵏr) + 2ᵏ(eʳ − 1 − r), for |x| ≤ 40.
#[inline(always)]
fn exp_m1_in_two_parts(x: f64) -> Split {
    let (biased, r) = reduce(x, BIAS);
    let (k, scale) = (
        f64::from_bits(biased) - (ROUND + BIAS as f64),
        f64::from_bits(biased.wrapping_sub(BIAS / 2) << 52),
    );
    let rest = k.mul_add(-LN_2_REST, k.mul_add(-LN_2, x) - r);
    let large = scale.mul_add(r, scale - 1.0);
    let lost = scale.mul_add(r, (scale - 1.0) - large);
    (large, scale.mul_add((r * r).mul_add(exp_tail(r), rest), lost))
}

/// eˣ − 1.
#[inline(always)]
pub fn exp_m1(x: f64) -> f64 {
    let (large, small) = exp_m1_in_two_parts(x);
    if x.abs() < 36.0 { (large + small).copysign(x) } else { exp(x) - 1.0 }
}

/// e/(e + 2) with e = e^2|x| − 1, corrected for the rounding of both.
#[inline(always)]
pub fn tanh(x: f64) -> f64 {
    let (large, small) = exp_m1_in_two_parts(if x.abs() > 20.0 { 40.0 } else { 2.0 * x.abs() });
    let e = large + small;
    let (inverse, e_rest) = (1.0 / (e + 2.0), (large - e) + small);
    let ratio = e * inverse;
    let excess = (-ratio).mul_add(e, e) - 2.0 * ratio;
    let excess = if e < 2.0 { (-ratio).mul_add(e, (-2f64).mul_add(ratio, e)) } else { excess };
    (e_rest.mul_add(1.0 - ratio, excess)).mul_add(inverse, ratio).copysign(x)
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
