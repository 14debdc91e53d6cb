//! xʸ, by a logarithm or by repeated squaring.

use super::exponential::exp_of_sum;
use super::logarithm::ln_in_two_parts;
use super::{ROUND, Split};

/// The largest exponent, in size, for which these keep their accuracy.
pub const MAX_POWER: f64 = 64.0;

/// xʸ for a y that is not whole.
#[inline(always)]
pub fn power(x: f64, y: f64) -> f64 {
    let (high, low) = ln_in_two_parts(x);
    let product = y * high;
    let ordinary = exp_of_sum(product, y.mul_add(low, y.mul_add(high, -product)));
    let at_edge = if (x == 0.0) == (y > 0.0) { 0.0 } else { f64::INFINITY };
    let is_edge = (x == 0.0) | (x.abs() == f64::INFINITY);
    let unless_edge = if x > 0.0 { ordinary } else { f64::NAN };
    if is_edge { at_edge } else { unless_edge }
}

/// xⁿ for a whole n, which is exact wherever it can be. NaN if it is near or past the ends of the range.
#[inline(always)]
pub fn whole_power(x: f64, n: f64) -> f64 {
    const BITS: u32 = (MAX_POWER as u32).ilog2() + 1;
    #[inline(always)]
    fn times(a: Split, b: Split) -> Split {
        let high = a.0 * b.0;
        (high, a.0.mul_add(b.1, a.1.mul_add(b.0, a.0.mul_add(b.0, -high))))
    }
    let (bits, mut product, mut square) = ((n.abs() + ROUND).to_bits(), (1.0, 0.0), (x, 0.0));
    for bit in 0..BITS {
        let (next, is_set) = (times(product, square), bits & 1 << bit != 0);
        product =
            (if is_set { next.0 } else { product.0 }, if is_set { next.1 } else { product.1 });
        square = times(square, square);
    }
    let (high, low) = product;
    let inverse = 1.0 / high;
    let reciprocal =
        inverse.mul_add((-inverse).mul_add(low, (-inverse).mul_add(high, 1.0)), inverse);
    let value = if n < 0.0 { reciprocal } else { high + low };
    if (high.abs() > 1e-280) & (high.abs() < 1e280) { value } else { f64::NAN }
}
