//! Gamma variates by Marsaglia and Tsang's (2000) method, a block at a time and each with its own
//! shape. It is written by hand because the library's gives one value at a time, which is too slow.
//!
//! With d = shape − ⅓ and t = Z/√(9d), the proposal d(1 + t)³ is accepted with probability eʰ, where
//! h = 3d(ln(1 + t) − t + t²/2 − t³/3). Since eʰ ≥ 1 + h ≥ 1 − ¾dt⁴/min(1, 1 + t), nearly every
//! proposal is accepted without a logarithm.

use super::Stream;
use crate::math::elementary::{exp, ln_positive};
use crate::vectorized;

const PART: usize = 512;
/// The width of a uniform's range once its first 16 bits are known.
const CELL: f64 = 1.0 / 65_536.0;

/// The constants of one shape. A shape under 1 is drawn as shape + 1 and then scaled by U^(1/shape).
#[derive(Clone, Copy)]
struct Method {
    d: f64,
    c: f64,
}

impl Method {
    #[inline(always)]
    fn new(shape: f64) -> Self {
        let d = shape + if shape < 1.0 { 2.0 / 3.0 } else { -1.0 / 3.0 };
        Self { d, c: 1.0 / (9.0 * d).sqrt() }
    }

    #[inline(always)]
    fn proposal(self, t: f64) -> f64 {
        self.d * (1.0 + t) * ((1.0 + t) * (1.0 + t))
    }

    /// A NaN shape passes, and so gives NaN.
    #[inline(always)]
    fn is_in_doubt(self, t: f64, u: f64) -> bool {
        (1.0 - u) * (1.0 + if t < 0.0 { t } else { 0.0 }) <= 0.75 * self.d * ((t * t) * (t * t))
    }

    /// The test with h bounded by its series, and only then with h itself.
    fn accepts(self, t: f64, u: f64) -> bool {
        let (t2, weight) = (t * t, 3.0 * self.d);
        let series = -weight * t2 * t2 * (0.25 - 0.2 * t + t2 * (1.0 / 6.0));
        let slack = weight * (t2 * t2) * (t2 * t).abs() / (7.0 * (1.0 + t.min(0.0)));
        let (least, most) = (series - slack, (series + slack).min(0.0));
        let is_under = u < 1.0 + least + least * least * (0.5 + least * (1.0 / 6.0));
        let may_be_under = u < 1.0 + most + 0.5 * most * most;
        if (t > -1.0) & may_be_under & !is_under {
            return libm::log(u) < weight * (libm::log1p(t) - t * (1.0 - t * (0.5 - t / 3.0)));
        }
        (t > -1.0) & is_under
    }

    fn finish(self, mut z: f64, mut u: f64, stream: &mut Stream) -> f64 {
        while self.is_in_doubt(self.c * z, u) && !self.accepts(self.c * z, u) {
            (z, u) = (stream.normal(), stream.uniform());
        }
        self.proposal(self.c * z)
    }
}

/// Replaces each normal by its proposal unless that is in doubt, and gives a byte for each that is 1 if
/// so. Only the first 16 bits of each uniform are drawn yet, so the test takes the most that it could be.
#[inline(always)]
fn propose(
    method: impl Fn(usize) -> Method,
    leading_bits: &[u16],
    values: &mut [f64],
) -> [u8; PART] {
    let mut doubts = [0; PART];
    for (i, ((value, doubt), &bits)) in
        values.iter_mut().zip(&mut doubts).zip(leading_bits).enumerate()
    {
        let t = method(i).c * *value;
        let is_in_doubt = method(i).is_in_doubt(t, (f64::from(bits) + 1.0) * CELL);
        // Adding zero keeps the compiler from a slow masked store.
        *value = 0.0 + if is_in_doubt { *value } else { method(i).proposal(t) };
        *doubt = u8::from(is_in_doubt);
    }
    doubts
}

#[inline(always)]
fn shrink_small(shape: impl Fn(usize) -> f64, uniforms: &mut [f64], out: &mut [f64]) {
    for (i, u) in uniforms.iter_mut().enumerate() {
        *u = ln_positive(*u) * if shape(i) < 1.0 { 1.0 / shape(i) } else { 0.0 };
    }
    for (value, &log) in out.iter_mut().zip(&*uniforms) {
        *value *= exp(log);
    }
}

impl Stream {
    /// A gamma variate of rate 1. The shape is positive and finite, or NaN.
    pub fn gamma(&mut self, shape: f64) -> f64 {
        let variate = Method::new(shape).finish(self.normal(), self.uniform(), self);
        if shape < 1.0 { variate * libm::pow(self.uniform(), 1.0 / shape) } else { variate }
    }

    /// Gamma variates of rate 1, with one shape for all or a shape each.
    pub fn fill_gamma(&mut self, shapes: &[f64], out: &mut [f64]) {
        for (index, part) in out.chunks_mut(PART).enumerate() {
            if let [shape] = *shapes {
                let method = Method::new(shape);
                self.fill_gamma_part(move |_| shape, move |_| method, shape < 1.0, part);
            } else {
                let mut own = [1.0; PART];
                own[..part.len()].copy_from_slice(&shapes[index * PART..][..part.len()]);
                let (own, has_small) =
                    (&own, own.iter().fold(false, |any, &shape| any | (shape < 1.0)));
                self.fill_gamma_part(
                    move |i| own[i],
                    move |i| Method::new(own[i]),
                    has_small,
                    part,
                );
            }
        }
    }

    fn fill_gamma_part(
        &mut self,
        shape: impl Fn(usize) -> f64 + Copy,
        method: impl Fn(usize) -> Method + Copy,
        has_small_shape: bool,

        out: &mut [f64],
    ) {
        let mut words = [0; PART / 4];
        self.fill_normal(out);
        self.fill_words(&mut words[..out.len().div_ceil(4)]);
        let leading_bits: &[u16] = bytemuck::cast_slice(&words);
        let doubts = vectorized!(propose(method, leading_bits, out));
        for i in memchr::memchr_iter(1, &doubts) {
            let u = (f64::from(leading_bits[i]) + self.uniform()) * CELL;
            out[i] = method(i).finish(out[i], u, self);
        }
        if has_small_shape {
            let mut uniforms = [0.0; PART];
            self.fill_uniform(&mut uniforms[..out.len()]);
            vectorized!(shrink_small(shape, &mut uniforms[..out.len()], out));
        }
    }
}
