//! Gamma variates by Marsaglia and Tsang's (2000) method, a block at a time and each with its own
//! shape. It is written by hand because the library's gives one value at a time, which is too slow.
//!
//! With d = shape − ⅓ and t = Z/√(9d), the proposal d(1 + t)³ is accepted with probability eʰ, where
//! h = 3d(ln(1 + t) − t + t²/2 − t³/3). Since eʰ ≥ 1 + h ≥ 1 − ¾dt⁴/min(1, 1 + t), nearly every
//! proposal is accepted without a logarithm.

use super::Stream;
use crate::math::elementary::{exp, ln_positive};
use crate::vectorized;

const PART: usize = 256;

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

    fn finish(self, mut z: f64, mut u: f64, stream: &mut Stream) -> f64 {
        loop {
            let t = self.c * z;
            let h = || 3.0 * self.d * (libm::log1p(t) - t * (1.0 - t * (0.5 - t / 3.0)));
            if !self.is_in_doubt(t, u) || t > -1.0 && libm::log(u) < h() {
                return self.proposal(t);
            }
            (z, u) = (stream.normal(), stream.uniform());
        }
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
                self.fill_gamma_part(|_| shape, part);
            } else {
                let mut own = [1.0; PART];
                own[..part.len()].copy_from_slice(&shapes[index * PART..][..part.len()]);
                self.fill_gamma_part(|i| own[i], part);
            }
        }
    }

    fn fill_gamma_part(&mut self, shape: impl Fn(usize) -> f64, out: &mut [f64]) {
        let len = out.len().min(PART);
        let (mut normals, mut uniforms) = ([0.0; PART], [0.0; PART]);
        self.fill_normal(&mut normals[..len]);
        self.fill_uniform(&mut uniforms[..len]);
        let has_small_shape = vectorized!({
            let mut has_small_shape = false;
            for i in 0..len {
                let method = Method::new(shape(i));
                let t = method.c * normals[i];
                out[i] = if method.is_in_doubt(t, uniforms[i]) { -1.0 } else { method.proposal(t) };
                has_small_shape |= shape(i) < 1.0;
            }
            has_small_shape
        });
        for i in 0..len {
            if out[i] < 0.0 {
                out[i] = Method::new(shape(i)).finish(normals[i], uniforms[i], self);
            }
        }
        if has_small_shape {
            self.fill_uniform(&mut uniforms[..len]);
            vectorized!(for i in 0..len {
                let scale = exp(ln_positive(uniforms[i]) / shape(i));
                out[i] *= if shape(i) < 1.0 { scale } else { 1.0 };
            });
        }
    }
}
