//! The standard normal law.

use std::f64::consts::FRAC_1_SQRT_2;

use super::LN_SQRT_2PI;
use crate::math::elementary::ln;

/// φ(z).
pub fn normal_density(z: f64) -> f64 {
    libm::exp(-0.5 * z * z - LN_SQRT_2PI)
}

/// Φ(z). The upper tail is Φ(−z).
pub fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z * FRAC_1_SQRT_2)
}

/// Φ⁻¹(p), to about 16 digits, by the rational approximations of Wichura (1988), AS 241.
#[inline]
pub fn normal_quantile(p: f64) -> f64 {
    let q = p - 0.5;
    if q.abs() <= CENTRAL {
        return central_quantile(q);
    }
    tail_size(libm::log(p.min(1.0 - p))).copysign(q)
}

/// |Φ⁻¹(p)| outside the centre, given the logarithm of the smaller tail.
#[inline(always)]
fn tail_size(ln_tail: f64) -> f64 {
    let r = (-ln_tail).sqrt();
    let far = if r == f64::INFINITY { r } else { rational(&FAR_TAIL, r - 5.0) };
    if r <= 5.0 { rational(&TAIL, r - 1.6) } else { far }
}

/// How far from a half the central approximation reaches.
const CENTRAL: f64 = 0.425;

#[inline(always)]
fn central_quantile(q: f64) -> f64 {
    q * rational(&CENTRE, 0.180625 - q * q)
}

/// [`normal_quantile`] of each value, but for the last bit. It vectorises inside `vectorized!`.
#[inline(always)]
pub fn fill_normal_quantile(probabilities: &[f64], out: &mut [f64]) {
    const PART: usize = 64;
    for (probabilities, out) in probabilities.chunks(PART).zip(out.chunks_mut(PART)) {
        let mut is_tail = 0u64;
        for (index, (value, p)) in out.iter_mut().zip(probabilities).enumerate() {
            *value = central_quantile(p - 0.5);
            is_tail |= u64::from((p - 0.5).abs() > CENTRAL) << (index % PART);
        }
        while is_tail != 0 {
            let (mut places, mut tails, mut len) = ([0; 8], [0.5; 8], 0);
            while is_tail != 0 && len < places.len() {
                places[len] = is_tail.trailing_zeros() as usize;
                (tails[len], is_tail) = (probabilities[places[len]], is_tail & (is_tail - 1));
                len += 1;
            }
            for p in std::hint::black_box(&mut tails[..]) {
                *p = tail_size(ln(if *p < 0.5 { *p } else { 1.0 - *p })).copysign(*p - 0.5);
            }
            places.into_iter().zip(tails).take(len).for_each(|(place, z)| out[place] = z);
        }
    }
}

/// The coefficients of a numerator and a denominator, highest power first.
type Rational = [[f64; 8]; 2];

#[inline(always)]
fn rational(coefficients: &Rational, x: f64) -> f64 {
    let [above, below] = coefficients;
    horner(above, x) / horner(below, x)
}

#[inline(always)]
fn horner(&[a, b, c, d, e, f, g, h]: &[f64; 8], x: f64) -> f64 {
    ((((((a * x + b) * x + c) * x + d) * x + e) * x + f) * x + g) * x + h
}

const CENTRE: Rational = [
    [
        2509.0809287301227,
        33430.57558358813,
        67265.7709270087,
        45921.95393154987,
        13731.69376550946,
        1971.5909503065513,
        133.14166789178438,
        3.3871328727963665,
    ],
    [
        5226.495278852854,
        28729.085735721943,
        39307.89580009271,
        21213.794301586597,
        5394.196021424751,
        687.1870074920579,
        42.31333070160091,
        1.0,
    ],
];

const TAIL: Rational = [
    [
        0.0007745450142783414,
        0.022723844989269184,
        0.2417807251774506,
        1.2704582524523684,
        3.6478483247632045,
        5.769497221460691,
        4.630337846156546,
        1.4234371107496835,
    ],
    [
        1.0507500716444169e-09,
        0.0005475938084995345,
        0.015198666563616457,
        0.14810397642748008,
        0.6897673349851,
        1.6763848301838038,
        2.053191626637759,
        1.0,
    ],
];

const FAR_TAIL: Rational = [
    [
        2.0103343992922881e-07,
        2.7115555687434876e-05,
        0.0012426609473880784,
        0.026532189526576124,
        0.29656057182850487,
        1.7848265399172913,
        5.463784911164114,
        6.657904643501103,
    ],
    [
        2.0442631033899397e-15,
        1.421511758316446e-07,
        1.8463183175100548e-05,
        0.0007868691311456133,
        0.014875361290850615,
        0.1369298809227358,
        0.599832206555888,
        1.0,
    ],
];
