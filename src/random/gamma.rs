//! Gamma variates by Marsaglia and Tsang's (2000) method, a block at a time and each with its own
//! shape. It is written by hand because the library's gives one value at a time, which is too slow.
//!
//! With d = shape − ⅓ and t = Z/√(9d), the proposal d(1 + t)³ is accepted with probability eʰ, where
//! h = 3d(ln(1 + t) − t + t²/2 − t³/3). Since eʰ ≥ 1 + h ≥ 1 − ¾dt⁴/min(1, 1 + t), nearly every
//! proposal is accepted without a logarithm.

use fearless_simd::{Simd, f64x4, prelude::*};

use super::Stream;
use super::ziggurat::set_bits;
use crate::math::elementary::{exp, ln_positive};
use crate::vectorized;

pub const PART: usize = 512;
const DOUBTS: usize = 8;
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

    /// Of a uniform u given as 1 − u = `room`/`scale`. A NaN shape passes, and so gives NaN.
    #[inline(always)]
    fn is_in_doubt(self, t: f64, room: f64, scale: f64) -> bool {
        room * if 1.0 + t < 1.0 { 1.0 + t } else { 1.0 }
            <= 0.75 * self.d * scale * ((t * t) * (t * t))
    }

    /// The exact test. A NaN shape passes.
    #[inline(always)]
    fn accepts(self, t: f64, u: f64) -> bool {
        // The series is of t as 1 + t rounds it, which spares the logarithm a correction.
        let r = (1.0 + t) - 1.0;
        let h = 3.0 * self.d * (ln_positive(1.0 + t) - r * (1.0 - r * (0.5 - r * (1.0 / 3.0))));
        !self.is_in_doubt(t, 1.0 - u, 1.0) | (t > -1.0) & (ln_positive(u) < h)
    }
}

/// Replaces each normal by its proposal. One in doubt stays, with its bits moved down to make room for a
/// minus. Only the first 16 bits of each uniform are drawn yet, so the test takes the most that it could be.
#[inline(always)]
fn propose(method: impl Fn(usize) -> Method, leading_bits: &[u16], values: &mut [f64]) {
    for (i, (value, &bits)) in values.iter_mut().zip(leading_bits).enumerate() {
        let (t, z) = (method(i).c * *value, value.to_bits());
        let is_in_doubt = method(i).is_in_doubt(t, f64::from(i32::from(!bits)), 1.0 / CELL);
        *value = if is_in_doubt { f64::from_bits(z >> 1 | 1 << 63) } else { method(i).proposal(t) };
    }
}

/// A bit for each negative value, four to a byte.
#[inline(always)]
fn negatives<S: Simd>(simd: S, values: &[f64]) -> [u8; PART / 4] {
    let (mut bits, (fours, rest)) = ([0; PART / 4], values.as_chunks::<4>());
    for (bits, four) in bits.iter_mut().zip(fours) {
        *bits = f64x4::from_slice(simd, four).simd_lt(0.0).to_bitmask() as u8;
    }
    for (bit, value) in rest.iter().enumerate() {
        bits[fours.len()] |= u8::from(*value < 0.0) << bit;
    }
    bits
}

/// Proposals that wait for the exact test, which takes them together.
#[derive(Default)]
struct Doubts {
    places: [usize; DOUBTS],
    /// The normal and the uniform of each.
    noise: [[f64; DOUBTS]; 2],
    len: usize,
}

impl Doubts {
    #[inline(always)]
    fn push(&mut self, place: usize, z: f64, u: f64) {
        (self.places[self.len], self.noise[0][self.len], self.noise[1][self.len]) = (place, z, u);
        self.len += 1;
    }

    /// Writes each one's proposal to `out`, and keeps those that are rejected, with fresh noise.
    #[inline(always)]
    fn test(&mut self, method: impl Fn(usize) -> Method, out: &mut [f64], stream: &mut Stream) {
        let (mut proposals, [z, u], mut any_doubt) = ([0.0; DOUBTS], &self.noise, false);
        for i in 0..DOUBTS {
            let method = method(self.places[i]);
            proposals[i] = method.proposal(method.c * z[i]);
            any_doubt |= (i < self.len) & method.is_in_doubt(method.c * z[i], 1.0 - u[i], 1.0);
        }
        // Second attempts nearly always pass without a logarithm.
        for i in 0..if any_doubt { DOUBTS } else { 0 } {
            let method = method(self.places[i]);
            proposals[i] = if method.accepts(method.c * z[i], u[i]) {
                method.proposal(method.c * z[i])
            } else {
                -1.0
            };
        }
        for (i, &proposal) in proposals.iter().enumerate().take(std::mem::take(&mut self.len)) {
            out[self.places[i]] = proposal;
            if proposal < 0.0 {
                self.push(self.places[i], stream.normal(), stream.uniform());
            }
        }
    }
}

impl Stream {
    /// A gamma variate of rate 1. The shape is positive and finite, or NaN.
    pub fn gamma(&mut self, shape: f64) -> f64 {
        let method = Method::new(shape);
        let variate = loop {
            let (t, u) = (method.c * self.normal(), self.uniform());
            if !method.is_in_doubt(t, 1.0 - u, 1.0) || vectorized!(method.accepts(t, u)) {
                break method.proposal(t);
            }
        };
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
        vectorized!(simd => {
            propose(method, leading_bits, out);
            let (marked, mut doubts) = (negatives(simd, out), Doubts::default());
            let mut places = set_bits(&marked);
            loop {
                for place in places.by_ref().take(DOUBTS - doubts.len) {
                    let z = f64::from_bits(out[place].to_bits() << 1);
                    doubts.push(place, z, (f64::from(leading_bits[place]) + self.uniform()) * CELL);
                }
                if doubts.len == 0 {
                    break;
                }
                doubts.test(method, out, self);
            }
        });
        if has_small_shape {
            self.shrink_small(shape, out);
        }
    }

    /// Turns variates of shape + 1 into those of each shape under 1. There are at most [`PART`].
    pub(super) fn shrink_small(&mut self, shape: impl Fn(usize) -> f64, out: &mut [f64]) {
        let uniforms = &mut [0.0; PART][..out.len()];
        self.fill_uniform(uniforms);
        vectorized!(shrink(shape, uniforms, out));
    }
}

#[inline(always)]
fn shrink(shape: impl Fn(usize) -> f64, uniforms: &mut [f64], out: &mut [f64]) {
    for (i, u) in uniforms.iter_mut().enumerate() {
        *u = ln_positive(*u) * if shape(i) < 1.0 { 1.0 / shape(i) } else { 0.0 };
    }
    for (value, &log) in out.iter_mut().zip(&*uniforms) {
        *value *= exp(log);
    }
}
