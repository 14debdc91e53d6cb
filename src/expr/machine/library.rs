//! The functions of one number that the compiler knows only by name. A new one is one entry.

use crate::math::elementary::{self, MAX_ANGLE};
use crate::math::special::ln_gamma;
use crate::vectorized;

type Kernel = fn(&[f64], &mut [f64]);

/// The kernel of a function that vectorises.
macro_rules! vector {
    ($function:path) => {
        |xs, out| {
            vectorized!(for (y, &x) in out.iter_mut().zip(xs) {
                *y = $function(x)
            })
        }
    };
}

macro_rules! scalar {
    ($function:path) => {
        |xs, out| out.iter_mut().zip(xs).for_each(|(y, &x)| *y = $function(x))
    };
}

pub const LIBRARY: &[(&str, Kernel)] = &[
    ("expm1", vector!(elementary::exp_m1)),
    ("log2", vector!(elementary::log2)),
    ("log10", vector!(elementary::log10)),
    ("tan", |xs, out| vectorized!(mended(elementary::tan, is_huge_angle, libm::tan, xs, out))),
    ("asin", scalar!(libm::asin)),
    ("acos", scalar!(libm::acos)),
    ("atan", vector!(elementary::atan)),
    ("sinh", scalar!(libm::sinh)),
    ("cosh", scalar!(libm::cosh)),
    ("tanh", vector!(elementary::tanh)),
    ("asinh", scalar!(libm::asinh)),
    ("acosh", scalar!(libm::acosh)),
    ("atanh", scalar!(libm::atanh)),
    ("lgamma", scalar!(ln_gamma)),
    ("gamma", scalar!(libm::tgamma)),
];

#[inline(always)]
pub fn is_huge_angle(x: f64) -> bool {
    x.abs() > MAX_ANGLE
}

/// A vector function of each value, but a careful one of those that are beyond its range.
#[inline(always)]
pub fn mended(
    quick: impl Fn(f64) -> f64,
    is_beyond: impl Fn(f64) -> bool,
    careful: fn(f64) -> f64,
    xs: &[f64],
    out: &mut [f64],
) {
    let mut beyond = 0u64;
    for (y, &x) in out.iter_mut().zip(xs) {
        *y = quick(x);
        beyond |= u64::from(is_beyond(x));
    }
    if beyond != 0 {
        out.iter_mut()
            .zip(xs)
            .filter(|pair| is_beyond(*pair.1))
            .for_each(|(y, &x)| *y = careful(x));
    }
}
