//! A slow monotone function, such as a CDF or its inverse, replaced piece by piece with polynomials.
//!
//! A piece is fitted when a point first falls in it, and is used only if it matches the function to 14
//! digits between its nodes. Everywhere else the function itself is called. So a value depends only on its
//! point. It is written by hand because no library's interpolation is both lazy and checked.

use std::f64::consts::PI;
use std::sync::OnceLock;

const NODES: usize = 12;
const TOLERANCE: f64 = 32.0 * f64::EPSILON;
/// Pieces shrink towards 0, ½ and 1, where such functions vanish or have poles. On each side, every
/// doubling of the distance from 2⁻⁴⁰ to 2²⁴ is cut into eight.
const ANCHORS: usize = 3;
const NEAREST: f64 = 1.0 / (1u64 << 40) as f64;
const PIECES: usize = 64 * 8;
/// The bits of a distance below those that name its piece.
const WITHIN: u32 = 49;

pub struct Tabulated {
    function: Box<dyn Fn(f64) -> f64 + Send + Sync>,
    pieces: Vec<OnceLock<Option<Box<Piece>>>>,
}

/// The polynomial through Chebyshev's nodes, in Newton's form.
struct Piece {
    nodes: [f64; NODES],
    differences: [f64; NODES],
    /// The function's values at the two ends, in rising order.
    range: (f64, f64),
}

impl Tabulated {
    pub fn new(function: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        let pieces = std::iter::repeat_with(OnceLock::new).take(2 * ANCHORS * PIECES).collect();
        Self { function: Box::new(function), pieces }
    }

    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        let anchor = usize::from(x > 0.25) + usize::from(x > 0.75);
        let distance = x - anchor as f64 / 2.0;
        let place = distance.abs().to_bits().wrapping_sub(NEAREST.to_bits()) >> WITHIN;
        let fit = || {
            let end = |place: u64| f64::from_bits(NEAREST.to_bits() + (place << WITHIN));
            let [from, to] =
                [place, place + 1].map(|place| anchor as f64 / 2.0 + end(place).copysign(distance));
            Piece::fit(&self.function, from, to).map(Box::new)
        };
        let side = 2 * anchor + usize::from(distance < 0.0);
        let piece = (place < PIECES as u64)
            .then(|| self.pieces[side * PIECES + place as usize].get_or_init(fit));
        piece.and_then(Option::as_ref).map_or_else(|| (self.function)(x), |piece| piece.at(x))
    }
}

impl Piece {
    fn fit(function: impl Fn(f64) -> f64, from: f64, to: f64) -> Option<Self> {
        let point =
            |turn: f64| from + (to - from) * (0.5 - 0.5 * libm::cos(PI * turn / NODES as f64));
        let nodes: [f64; NODES] = std::array::from_fn(|at| point(at as f64 + 0.5));
        let mut differences = nodes.map(&function);
        for order in 1..NODES {
            for at in (order..NODES).rev() {
                differences[at] =
                    (differences[at] - differences[at - 1]) / (nodes[at] - nodes[at - order]);
            }
        }
        let mut piece = Self { nodes, differences, range: (f64::NEG_INFINITY, f64::INFINITY) };
        let checks =
            [from, to, point(1.0), point(4.0), point(7.0), point(11.0)].map(|x| (x, function(x)));
        let agrees =
            |&(x, y): &(f64, f64)| y.is_finite() && (piece.at(x) - y).abs() <= TOLERANCE * y.abs();
        checks.iter().all(agrees).then_some(())?;
        piece.range = (checks[0].1.min(checks[1].1), checks[0].1.max(checks[1].1));
        Some(piece)
    }

    #[inline]
    fn at(&self, x: f64) -> f64 {
        let terms = self.nodes.iter().zip(&self.differences).take(NODES - 1);
        let value =
            terms.rfold(self.differences[NODES - 1], |sum, (node, term)| sum * (x - node) + term);
        value.clamp(self.range.0, self.range.1)
    }
}

impl std::fmt::Debug for Tabulated {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Tabulated")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::special::{
        Tails, gamma_quantile, incomplete_beta, incomplete_gamma, t_cdf, t_quantile,
    };
    use crate::random::Stream;

    #[test]
    fn it_agrees_with_the_function_at_poles_zeros_kinks_and_jumps() {
        let functions: [fn(f64) -> f64; 10] = [
            |x| t_cdf(x, 7.0),
            |p| t_quantile(p, 2.5),
            |p| gamma_quantile(0.05, Tails::from_lower(p)),
            |p| gamma_quantile(3.0, Tails::from_upper(p)),
            |x| incomplete_gamma(9.5, x).upper,
            |x| incomplete_beta(0.4, 0.3, x, 1.0 - x).lower,
            |x| incomplete_beta(3e4, 5e4, x, 1.0 - x).lower,
            |x| x.clamp(0.3, 5.0001),
            |x| x + f64::from(x > 0.62),
            |x| (7.0 * x).ceil(),
        ];
        let mut stream = Stream::new(1, 0);
        let mut points = vec![0.0, 0.25, 0.5, 0.75, 1.0, f64::NAN, f64::INFINITY, -1e300, 5e-324];
        for _ in 0..1000 {
            let (u, tiny) = (stream.uniform(), libm::exp(-32.0 * stream.uniform()));
            points.extend([u, tiny, 1.0 - tiny, 0.5 + tiny, -1.0 / tiny, 20.0 * u - 5.0]);
        }
        for (index, function) in functions.into_iter().enumerate() {
            let table = Tabulated::new(function);
            for &x in &points {
                let (found, wanted) = (table.at(x), function(x));
                let is_near = (found - wanted).abs() <= 3e-14 * wanted.abs();
                assert!(
                    is_near || found.total_cmp(&wanted).is_eq(),
                    "{index} at {x}: {found}, not {wanted}"
                );
            }
            assert!(table.pieces.iter().any(|piece| matches!(piece.get(), Some(Some(_)))));
        }
    }
}
