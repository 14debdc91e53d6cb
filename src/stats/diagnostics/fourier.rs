//! A fast Fourier transform of four complex series at once, one in each vector lane.
//!
//! Libraries choose their algorithm by processor, so their last bits differ between machines.

use std::f64::consts::PI;
use std::sync::OnceLock;

use fearless_simd::{Simd, f64x4, prelude::*};

use crate::error::Result;
use crate::task::Task;
use crate::vectorized;

pub const LANES: usize = 4;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Complex {
    pub re: [f64; LANES],
    pub im: [f64; LANES],
}

impl Complex {
    /// Left to itself, the compiler would pair each real part with its imaginary one, and shuffle.
    #[inline(always)]
    pub fn vectors<S: Simd>(&self, simd: S) -> (f64x4<S>, f64x4<S>) {
        (self.re.simd_into(simd), self.im.simd_into(simd))
    }
}

/// Where [`transform`] puts a frequency, for a length that is a power of two and at least 2.
pub fn position(frequency: usize, length: usize) -> usize {
    frequency.reverse_bits() >> (usize::BITS - length.ilog2())
}

/// X(f) = Σ x(t)·exp(−2πi·ft/n) in place, by decimation in frequency, left in bit-reversed order.
pub fn transform(points: &mut [Complex], task: &Task) -> Result<()> {
    const IN_CACHE: usize = 512;
    task.check()?;
    let length = points.len();
    if length > IN_CACHE {
        stage(points, length / 2);
        return points.chunks_mut(length / 2).try_for_each(|half| transform(half, task));
    }
    (0..length.ilog2()).rev().for_each(|level| stage(points, 1 << level));
    Ok(())
}

/// The butterflies between points that lie `gap` apart.
fn stage(points: &mut [Complex], gap: usize) {
    let twiddles = twiddles(gap);
    vectorized!(simd => for block in points.chunks_exact_mut(2 * gap) {
        let (low, high) = block.split_at_mut(gap);
        for ((low, high), &(sin, cos)) in low.iter_mut().zip(high).zip(twiddles) {
            let (a, b) = (low.vectors(simd), high.vectors(simd));
            let (re, im) = (a.0 - b.0, a.1 - b.1);
            *low = Complex { re: *(a.0 + b.0), im: *(a.1 + b.1) };
            *high = Complex { re: *(re * cos + im * sin), im: *(im * cos - re * sin) };
        }
    });
}

/// The sine and cosine of πk/gap, for k below `gap`.
fn twiddles(gap: usize) -> &'static [(f64, f64)] {
    static TABLES: [OnceLock<Vec<(f64, f64)>>; 64] = [const { OnceLock::new() }; 64];
    let table = || (0..gap).map(|k| libm::sincos(PI * k as f64 / gap as f64)).collect();
    TABLES[gap.ilog2() as usize].get_or_init(table)
}
