//! Sines, cosines, tangents and arctangents.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::{ROUND, Split, polynomial};

/// π/2 − `FRAC_PI_2`.
const FRAC_PI_2_REST: f64 = 6.123_233_995_736_766e-17;

/// The largest angle, in size, for which [`sin_cos`] and [`tan`] keep their accuracy.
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

/// cos r for |r| ≤ π/4.
#[inline(always)]
fn cos_of_small(r: f64) -> Split {
    const COS: [f64; 7] = [
        -0.5,
        0.041_666_666_666_666_664,
        -0.001_388_888_888_888_738_9,
        2.480_158_729_875_44e-5,
        -2.755_731_726_587_808e-7,
        2.087_614_504_941_318e-9,
        -1.138_254_464_534_910_8e-11,
    ];
    let (z, slope) = (r * r, polynomial(r * r, COS));
    let cos = z.mul_add(slope, 1.0);
    (cos, z.mul_add(slope, 1.0 - cos))
}

/// Writes x as kπ/2 + r with |r| ≤ π/4, and returns (k in the low bits of a word, r).
#[inline(always)]
fn reduce(x: f64) -> (u64, Split) {
    let rounded = x.mul_add(FRAC_2_PI, ROUND);
    let (k, third_part) = (rounded - ROUND, 1.497_384_904_859_169_8e-33);
    let exact = k.mul_add(-FRAC_PI_2, x);
    let r = k.mul_add(third_part, k.mul_add(-FRAC_PI_2_REST, exact));
    let shift = k * FRAC_PI_2_REST;
    let near = exact - shift;
    let lost = ((exact - near) - shift) + k.mul_add(-FRAC_PI_2_REST, shift);
    (rounded.to_bits(), (r, (near - r) + k.mul_add(third_part, lost)))
}

/// (sin x, cos x).
#[inline(always)]
pub fn sin_cos(x: f64) -> (f64, f64) {
    let (quadrant, (r, _)) = reduce(x);
    let (sin, cos) = (sin_of_small(r), cos_of_small(r).0);
    let (sin, cos) = if quadrant & 1 == 0 { (sin, cos) } else { (cos, sin) };
    let negated_if_bit_1 =
        |value: f64, bits: u64| f64::from_bits(value.to_bits() ^ (bits & 2) << 62);
    (negated_if_bit_1(sin, quadrant), negated_if_bit_1(cos, quadrant.wrapping_add(1)))
}

/// sin r / cos r or −cos r / sin r, corrected for the rounding of r and of the cosine.
#[inline(always)]
pub fn tan(x: f64) -> f64 {
    let (quadrant, (r, rest)) = reduce(x);
    let (sin, (cos, cos_rest)) = (sin_of_small(r), cos_of_small(r));
    let (sin, cos) = ((sin, rest * cos), (cos, cos_rest - rest * sin));
    let (above, below) = if quadrant & 1 == 0 { (sin, cos) } else { (cos, (-sin.0, -sin.1)) };
    let inverse = 1.0 / below.0;
    let ratio = above.0 * inverse;
    let excess = (-ratio).mul_add(below.0, above.0) + (-ratio).mul_add(below.1, above.1);
    excess.mul_add(inverse, ratio)
}

/// By 0, π/4 or π/2 plus the arctangent of a t with |t| ≤ 0.66.
#[inline(always)]
pub fn atan(x: f64) -> f64 {
    const EVEN: [f64; 8] = [
        -0.333_333_333_333_333_3,
        -0.142_857_142_856_849_36,
        -0.090_909_089_975_557_52,
        -0.066_666_286_128_004_35,
        -0.052_595_982_448_305_39,
        -0.042_508_673_911_706_756,
        -0.028_603_026_351_275_814,
        -0.007_925_187_276_386_32,
    ];
    const ODD: [f64; 8] = [
        0.199_999_999_999_998_5,
        0.111_111_111_088_309_86,
        0.076_923_053_716_555_14,
        0.058_819_190_988_489_08,
        0.047_404_043_105_718_816,
        0.036_709_647_257_429_534,
        0.018_104_469_071_508_8,
        0.001_737_310_518_522_033_6,
    ];
    let size = x.abs();
    let pick = |small: f64, middling: f64, large: f64| {
        let unless_large = if size > 0.66 { middling } else { small };
        if size > 2.0 { large } else { unless_large }
    };
    let (t, turns) =
        (pick(size, size - 1.0, -1.0) / pick(1.0, size + 1.0, size), pick(0.0, 0.5, 1.0));
    let z = t * t;
    let tail = polynomial(z * z, ODD).mul_add(z, polynomial(z * z, EVEN));
    turns.mul_add(FRAC_PI_2, t + (t * z).mul_add(tail, turns * FRAC_PI_2_REST)).copysign(x)
}
