//! The two special functions that typed log densities are full of.

use super::exponential::exp_of_sum;
use super::{ln_positive, polynomial};
use crate::math::special::LN_SQRT_2PI;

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
    let correction = polynomial(1.0 / y * (1.0 / y), SERIES).mul_add(1.0 / y, LN_SQRT_2PI - 0.5);
    (y - 0.5).mul_add(ln_positive(y) - 1.0, -ln_positive(rising)) + correction
}
