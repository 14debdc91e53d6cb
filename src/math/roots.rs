//! Roots, as the point where a monotone condition turns true.
//!
//! Bisection runs over the floating-point numbers themselves, so 64 steps find a root to the last
//! bit at any scale, on infinite ranges and across jumps. No library offers that.

/// The least x in [low, high] at which `holds` is true, or `high` if there is none.
/// Once true, `holds` must stay true as x rises. It is never called at `high`.
pub fn first_where(mut low: f64, mut high: f64, mut holds: impl FnMut(f64) -> bool) -> f64 {
    if low.is_nan() || high.is_nan() {
        return f64::NAN;
    } else if holds(low) {
        return low;
    }
    loop {
        let middle = midpoint(low, high);
        if middle <= low || middle >= high {
            // Adding zero turns −0 into 0.
            return high + 0.0;
        } else if holds(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
}

/// The least whole number from 0 to `most` at which `holds` is true, or `most` if there is none.
/// The search spreads from `guess`, so a good guess costs two or three calls.
pub fn first_count_where(guess: f64, most: f64, mut holds: impl FnMut(f64) -> bool) -> f64 {
    let (mut low, mut high) = (-1.0, most);
    let mut probe = guess.round().min(most).clamp(0.0, f64::MAX);
    let mut stride = (probe * f64::EPSILON).ceil().max(1.0);
    loop {
        if holds(probe) {
            high = probe;
            probe -= stride;
        } else {
            low = probe;
            probe += stride;
        }
        stride *= 2.0;
        if !(low < probe && probe < high) {
            probe = (0.5 * low + 0.5 * high).floor();
        }
        if !(low < probe && probe < high) {
            return high;
        }
    }
}

/// The number with as many floating-point numbers below it, down to `low`, as above it, up to `high`.
pub fn midpoint(low: f64, high: f64) -> f64 {
    let rank = |x: f64| x.abs().to_bits() as i64 * if x < 0.0 { -1 } else { 1 };
    let (low, high) = (rank(low), rank(high));
    let middle = (low >> 1) + (high >> 1) + (low & high & 1);
    f64::from_bits(middle.unsigned_abs()).copysign(middle as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_root_to_the_last_bit_at_any_scale() {
        for root in [-1e300, -1.5, 0.0, 1e-300, 7.0, 1e200] {
            assert_eq!(first_where(f64::NEG_INFINITY, f64::INFINITY, |x| x >= root), root);
        }
        assert_eq!(first_where(0.0, 1.0, |_| false), 1.0);
        assert!(first_where(f64::NAN, 1.0, |_| true).is_nan());
    }

    #[test]
    fn finds_a_count_from_any_guess() {
        for guess in [f64::NAN, -5.0, 0.0, 41.0, 1e9, f64::INFINITY] {
            for count in [0.0, 1.0, 42.0, 1e15] {
                assert_eq!(first_count_where(guess, f64::INFINITY, |k| k >= count), count);
            }
            assert_eq!(first_count_where(guess, 10.0, |_| false), 10.0);
        }
    }
}
