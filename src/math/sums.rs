//! Sums in a fixed order, so that they are the same on every processor.

use fearless_simd::{Simd, f64x8, i32x16, i64x8, prelude::*, u64x8};

use super::elementary::{ln, ln_positive, unless_ordinary};
use super::simd::LANES;
use crate::vectorized;

/// Two sets of lanes hide the latency of an addition.
const ACCUMULATORS: usize = 2 * LANES;

/// The bits of a float's fraction.
const FRACTION: u64 = (1 << 52) - 1;

pub fn sum(values: &[f64]) -> f64 {
    vectorized!(sum_of(values, |x| x))
}

/// Σ aᵢbᵢ over the shorter of the two.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorized!(sum_of_pairs(a, b, |x, y| x * y))
}

/// Σ ln xᵢ, as the logarithm of their product, whose powers of two are counted apart.
pub fn sum_of_logs(values: &[f64]) -> f64 {
    // An extreme value slows only its own part.
    const PART: usize = 1000 * ACCUMULATORS;
    vectorized!(simd => {
        let mut total = 0.0;
        for part in values.chunks(PART) {
            total += log_of_product::<_, 4>(simd, part)
                .or_else(#[inline(always)] || log_of_product::<_, 1>(simd, part))
                .unwrap_or_else(#[inline(always)] || sum_of(part, ln));
        }
        total
    })
}

/// Each product gives up its power of two after `RUN` factors. `None` unless every value is positive,
/// and so near 1 that no run can overflow or underflow.
#[inline(always)]
fn log_of_product<S: Simd, const RUN: usize>(simd: S, values: &[f64]) -> Option<f64> {
    let (groups, rest) = values.as_chunks::<ACCUMULATORS>();
    let (runs, last) = groups.as_chunks::<RUN>();
    let mut products = Products::new(simd);
    for run in runs {
        products.take(run);
    }
    products.take(last);
    let exponents =
        rest.iter().map(|x| x.to_bits() >> 52).sum::<u64>() + products.twos.reduce_sum();
    let twos = exponents as i64 - 1023 * (rest.len() + (runs.len() + 1) * ACCUMULATORS) as i64;
    let least = products.least.bitcast::<i64x8<S>>().reduce_min() >> 52;
    let most = products.most.bitcast::<i64x8<S>>().reduce_max() >> 52;
    let is_safe = (1023 - least).max(most - 1022) <= 1022 / RUN as i64
        && rest.iter().fold(0, |awkward, &x| awkward | unless_ordinary(x)) >> 63 == 0;
    let fraction = |x: f64| f64::from_bits(x.to_bits() & FRACTION | 1f64.to_bits());
    let mut product = rest.iter().fold(1.0, |product, &x| product * fraction(x));
    let (mut quarters, [low, high]) = ([1.0; 4], products.fractions);
    for (lane, own) in std::hint::black_box([*low, *high]).as_flattened().iter().enumerate() {
        quarters[lane % 4] *= own;
    }
    product *= (quarters[0] * quarters[1]) * (quarters[2] * quarters[3]);
    is_safe.then_some((twos as f64).mul_add(std::f64::consts::LN_2, ln_positive(product)))
}

/// A running product for each accumulator.
struct Products<S: Simd> {
    /// In [1, 2).
    fractions: [f64x8<S>; 2],
    /// The sums of their biased exponents.
    twos: u64x8<S>,
    /// Of the halves of the factors' bits. The upper half has the sign and the exponent.
    least: i32x16<S>,
    most: i32x16<S>,
}

impl<S: Simd> Products<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let (ones, twos) = (f64x8::splat(simd, 1.0), u64x8::splat(simd, 0));
        Self { fractions: [ones; 2], twos, least: ones.bitcast(), most: ones.bitcast() }
    }

    #[inline(always)]
    fn take(&mut self, run: &[[f64; ACCUMULATORS]]) {
        for (half, product) in self.fractions.iter_mut().enumerate() {
            for group in run {
                let factors = f64x8::from_slice(product.simd, &group[half * LANES..][..LANES]);
                let bits: i32x16<S> = factors.bitcast();
                (self.least, self.most) = (self.least.min(bits), self.most.max(bits));
                *product *= factors;
            }
            let bits: u64x8<S> = product.bitcast();
            self.twos += bits >> 52;
            *product = ((bits & FRACTION) | 1f64.to_bits()).bitcast();
        }
    }
}

/// Σ term(xᵢ). It vectorises when called inside `vectorized!`.
#[inline(always)]
pub fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    sum_of_pairs(
        values,
        values,
        #[inline(always)]
        |x, _| term(x),
    )
}

/// Σ term(aᵢ, bᵢ) over the shorter of the two. It vectorises when called inside `vectorized!`.
#[inline(always)]
pub fn sum_of_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let len = a.len().min(b.len());
    let (a, a_rest) = a[..len].as_chunks::<ACCUMULATORS>();
    let (b, b_rest) = b[..len].as_chunks::<ACCUMULATORS>();
    let mut total = 0.0;
    if !a.is_empty() {
        let mut sums = [0.0; ACCUMULATORS];
        for (a, b) in a.iter().zip(b) {
            for lane in 0..ACCUMULATORS {
                sums[lane] += term(a[lane], b[lane]);
            }
        }
        total = total_of(sums);
    }
    for (&x, &y) in a_rest.iter().zip(b_rest) {
        total += term(x, y);
    }
    total
}

/// Out of line, so that the compiler does not shape the loop above around this tree.
#[inline(never)]
fn total_of(sums: [f64; ACCUMULATORS]) -> f64 {
    let quarter = |i: usize| (sums[i] + sums[i + 4]) + (sums[i + 8] + sums[i + 12]);
    (quarter(0) + quarter(2)) + (quarter(1) + quarter(3))
}

/// How many values pass a test. It vectorises when called inside `vectorized!`.
#[inline(always)]
pub fn count_of(values: &[f64], test: impl Fn(f64) -> bool) -> u64 {
    let mut count = 0u64;
    for &value in values {
        count = count.wrapping_add(u64::from(test(value)));
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::simd::at_every_level;

    #[test]
    fn sums_of_every_length_match_the_closed_forms() {
        let values: Vec<f64> = (1..=70).map(f64::from).collect();
        for n in 0..=70 {
            let (part, n) = (&values[..n], n as f64);
            let sums = at_every_level(|| vec![sum(part), dot(part, &values)]);
            assert_eq!(sums, [n * (n + 1.0) / 2.0, n * (n + 1.0) * (2.0 * n + 1.0) / 6.0]);
        }
    }

    #[test]
    fn a_sum_of_logs_is_the_log_factorial() {
        let mut values: Vec<f64> = (1..=40_003).map(f64::from).collect();
        let found = at_every_level(|| vec![sum_of_logs(&values)])[0];
        assert!((found / libm::lgamma(40_004.0) - 1.0).abs() < 1e-14);
        values[5] = 0.0;
        assert_eq!(sum_of_logs(&values), f64::NEG_INFINITY);
        values[6] = -1.0;
        assert!(sum_of_logs(&values).is_nan());
    }

    #[test]
    fn a_sum_of_logs_holds_at_every_size_of_value() {
        for x in (-1074..=1023).flat_map(|k| [1.0, 1.999].map(|x| libm::ldexp(x, k))) {
            let found = at_every_level(|| vec![sum_of_logs(&[x; 115])])[0];
            assert!(
                (found - 115.0 * x.ln()).abs() <= 1e-14 * (1.0 + found.abs()),
                "{x:e}: {found}"
            );
        }
    }

    #[test]
    fn a_sum_of_logs_notices_an_awkward_value_in_any_place() {
        let edges = [0.0, 5e-324, f64::MIN_POSITIVE, f64::MAX, f64::INFINITY, f64::NAN];
        for (edge, place) in edges.into_iter().flat_map(|x| (0..35).map(move |place| (x, place))) {
            for edge in [edge, -edge] {
                let mut values = [1.0; 35];
                values[place] = edge;
                let (found, wanted) = (at_every_level(|| vec![sum_of_logs(&values)])[0], edge.ln());
                let is_near = found == wanted || (found / wanted - 1.0).abs() < 1e-15;
                assert!(is_near || found.is_nan() && wanted.is_nan(), "{edge} gives {found}");
            }
        }
    }
}
