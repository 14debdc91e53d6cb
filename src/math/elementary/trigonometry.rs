//! Sines and cosines.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::{ROUND, polynomial};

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
