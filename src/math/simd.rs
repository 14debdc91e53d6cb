//! Run-time dispatch to the best vector instructions.
//!
//! A kernel is a plain loop over slices, with `#[inline(always)]` on everything that it calls, inside
//! [`vectorized!`](crate::vectorized). The compiler then vectorises one copy for each instruction set.
//! All copies give the same bits, because sums use [`LANES`] accumulators whatever the register
//! width, and multiply-adds are fused exactly where the source says `mul_add`.

use fearless_simd::Level;

/// The accumulators of a sum, and the generators of a stream.
pub const LANES: usize = 8;

/// The values in a cache line.
pub const LINE: usize = 8;

/// The first position in a buffer that starts a cache line, which is under [`LINE`]. Vectors that
/// straddle two lines are slow.
#[inline(always)]
pub fn line_start(values: &[f64]) -> usize {
    values.as_ptr().align_offset(LINE * size_of::<f64>()) % LINE
}

/// Evaluates an expression compiled for this processor. `vectorized!(simd => …)` also names the
/// token that explicit vector types need.
#[macro_export]
macro_rules! vectorized {
    ($simd:ident => $work:expr) => {
        fearless_simd::dispatch!($crate::math::simd::level(), $simd => $work)
    };
    ($work:expr) => {
        $crate::vectorized!(_simd => $work)
    };
}

#[inline]
pub fn level() -> Level {
    #[cfg(test)]
    if let Some(level) = FORCED.get() {
        return level;
    }
    Level::new()
}

/// Whether a register holds all the lanes.
#[inline]
pub fn has_wide_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return level().as_avx512().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[cfg(test)]
thread_local!(static FORCED: std::cell::Cell<Option<Level>> = const { std::cell::Cell::new(None) });

/// Runs `work` at every level that this processor has, checks that the bits agree, and returns them.
#[cfg(test)]
pub fn at_every_level(mut work: impl FnMut() -> Vec<f64>) -> Vec<f64> {
    let mut lower = vec![Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    lower.extend(
        Level::new()
            .as_sse4_2()
            .map(Level::Sse4_2)
            .into_iter()
            .chain(Level::new().as_avx2().map(Level::Avx2)),
    );
    let best = work();
    for level in lower.drain(..) {
        FORCED.set(Some(level));
        let values = work();
        FORCED.set(None);
        let agree = |(a, b): (&f64, &f64)| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
        assert!(
            values.len() == best.len() && values.iter().zip(&best).all(agree),
            "{level:?} differs"
        );
    }
    best
}
