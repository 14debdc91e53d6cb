//! Each function against the platform's, at every dispatch level.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use super::*;
use crate::math::simd::at_every_level;
use crate::random::Stream;
use crate::vectorized;

const SPECIAL: [f64; 12] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    5e-324,
    f64::MIN_POSITIVE,
    f64::MAX,
    709.78,
    -745.1,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

/// Special values, random bit patterns, and uniform values at several scales.
fn arguments() -> Vec<f64> {
    let (mut stream, mut values) = (Stream::new(1, 0), SPECIAL.to_vec());
    for scale in [1e-8, 1.0, 3.0, 30.0, 750.0, MAX_ANGLE] {
        for _ in 0..10_000 {
            values.extend([f64::from_bits(stream.word()), scale * (2.0 * stream.uniform() - 1.0)]);
        }
    }
    values
}

fn assert_within_2_ulp(xs: &[f64], ours: impl Fn(f64) -> f64, reference: impl Fn(f64) -> f64) {
    assert_within(|got, wanted| got.to_bits().abs_diff(wanted.to_bits()) <= 2, xs, ours, reference);
}

fn assert_within(
    is_near: fn(f64, f64) -> bool,
    xs: &[f64],
    ours: impl Fn(f64) -> f64,
    reference: impl Fn(f64) -> f64,
) {
    let found = at_every_level(|| {
        let mut values = xs.to_vec();
        vectorized!(for value in &mut values {
            *value = ours(*value);
        });
        values
    });
    for (&x, got) in xs.iter().zip(found) {
        let wanted = reference(x);
        let is_near = wanted.is_finite() && is_near(got, wanted);
        assert!(
            is_near || got == wanted || got.is_nan() && wanted.is_nan(),
            "at {x:e}: {got:e}, not {wanted:e}"
        );
    }
}

#[test]
fn exp_and_ln_match_the_platform_over_the_whole_range() {
    assert_within_2_ulp(&arguments(), exp, f64::exp);
    assert_within_2_ulp(&arguments(), ln, f64::ln);
    assert_within_2_ulp(&arguments(), ln_1p, f64::ln_1p);
    assert_within_2_ulp(&arguments(), exp_m1, f64::exp_m1);
    assert_within_2_ulp(&arguments(), tanh, f64::tanh);
    assert_within_2_ulp(&arguments(), log2, f64::log2);
    assert_within_2_ulp(&arguments(), log10, f64::log10);
}

#[test]
fn powers_and_logarithms_that_can_be_exact_are() {
    for k in 0..=22 {
        let wanted: f64 = format!("1e{k}").parse().unwrap();
        assert_eq!((whole_power(10.0, k.into()), log10(wanted)), (wanted, k.into()));
        assert_eq!(
            (whole_power(10.0, (-k).into()), log10(1.0 / wanted)),
            (1.0 / wanted, (-k).into())
        );
    }
    assert!((-1074..=1023).all(|k| log2(libm::ldexp(1.0, k)) == f64::from(k)));
}

#[test]
fn the_quick_forms_give_the_same_bits() {
    at_every_level(|| {
        let both = |x: f64| {
            let (mut power, mut logarithm) = ([0.0; 9], [0.0; 9]);
            vectorized!((fill_exp(&[x; 9], &mut power), fill_ln(&[x; 9], &mut logarithm)));
            for (found, wanted) in [(power[0], exp(x)), (logarithm[0], ln(x))] {
                assert!(
                    found.to_bits() == wanted.to_bits() || found.is_nan() && wanted.is_nan(),
                    "at {x:e}"
                );
            }
            [power[8], logarithm[8]]
        };
        arguments().into_iter().flat_map(both).collect()
    });
}

#[test]
fn negative_powers_of_two_match_the_platform() {
    let mut xs: Vec<f64> = arguments().iter().map(|x| -x.abs()).collect();
    xs.retain(|x| !x.is_nan());
    let ours = |x: f64| vectorized!(simd => exp2_negative([fearless_simd::prelude::SimdBase::splat(simd, x); 2])[1][7]);
    assert_within_2_ulp(&xs, ours, |x| if x > -800.0 { x.exp2() } else { 0.0 });
}

#[test]
fn powers_match_the_platform() {
    for n in [0.0, 1.0, -1.0, 7.0, -30.0, 63.0, MAX_POWER] {
        let mut xs = arguments();
        xs.retain(|x| (1e-279..1e279).contains(&x.powf(n).abs()));
        assert_within_2_ulp(&xs, |x| whole_power(x, n), |x| x.powf(n));
    }
    for y in [1.0 / 3.0, -0.7, 2.6, -11.1, MAX_POWER - 0.1] {
        assert_within_2_ulp(&arguments(), |x| power(x, y), |x| x.powf(y));
    }
}

#[test]
fn the_normal_cdf_matches_the_error_function() {
    // The first-order term undoes the rounding of −z/√2, which the far tail would magnify.
    let reference = |z: f64| {
        let x = -z * FRAC_1_SQRT_2;
        let rest = (-z).mul_add(FRAC_1_SQRT_2, -x) + z * 4.833_646_656_726_457e-17;
        let slope = (-x * x).exp() * std::f64::consts::FRAC_2_SQRT_PI;
        0.5 * (libm::erfc(x) - if slope > 0.0 { rest * slope } else { 0.0 })
    };
    assert_within(
        |got, wanted| got.to_bits().abs_diff(wanted.to_bits()) <= 8,
        &arguments(),
        normal_cdf,
        reference,
    );
}

#[test]
fn the_rough_log_gamma_is_as_near_as_it_says() {
    let mut xs = arguments();
    xs.retain(|x| (1e-300..1e30).contains(x));
    assert_within(
        |got, wanted| (got - wanted).abs() < 1e-14 * wanted.abs().max(1.0),
        &xs,
        rough_ln_gamma,
        libm::lgamma,
    );
}

#[test]
fn the_trigonometric_functions_match_the_platform() {
    let mut angles = arguments();
    angles.retain(|x| x.abs() <= MAX_ANGLE || !x.is_finite());
    angles.extend((1..1000).map(|k| f64::from(k) * FRAC_PI_2));
    assert_within_2_ulp(&angles, |x| sin_cos(x).0, f64::sin);
    assert_within_2_ulp(&angles, |x| sin_cos(x).1, f64::cos);
    assert_within_2_ulp(&angles, tan, f64::tan);
    assert_within_2_ulp(&arguments(), atan, f64::atan);
}
