//! Adaptive Gauss–Kronrod quadrature, on finite and infinite ranges.
//!
//! By hand because no maintained library does it well on infinite ranges with bounded work.

/// The relative error aimed at.
const TOLERANCE: f64 = 1e-11;
const MOST_PIECES: usize = 500;

/// The positive nodes of the 15-point Kronrod rule, with its weight and the 7-point Gauss rule's.
const RULE: [(f64, f64, f64); 7] = [
    (0.991_455_371_120_812_6, 0.022_935_322_010_529_224, 0.0),
    (0.949_107_912_342_758_5, 0.063_092_092_629_978_56, 0.129_484_966_168_869_7),
    (0.864_864_423_359_769_1, 0.104_790_010_322_250_19, 0.0),
    (0.741_531_185_599_394_5, 0.140_653_259_715_525_92, 0.279_705_391_489_276_64),
    (0.586_087_235_467_691_1, 0.169_004_726_639_267_9, 0.0),
    (0.405_845_151_377_397_2, 0.190_350_578_064_785_42, 0.381_830_050_505_118_9),
    (0.207_784_955_007_898_48, 0.204_432_940_075_298_89, 0.0),
];
const CENTRE_WEIGHTS: (f64, f64) = (0.209_482_141_084_727_82, 0.417_959_183_673_469_4);

/// The integral over one interval by one application of the rule.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub from: f64,
    pub to: f64,
    pub value: f64,
    /// The gap between the two rules, which for a smooth integrand far exceeds the true error.
    pub error: f64,
}

impl Piece {
    pub const NODES: usize = 15;

    /// Where the rule looks, inside the interval.
    pub fn nodes(from: f64, to: f64) -> [f64; Self::NODES] {
        let (centre, half) = (0.5 * from + 0.5 * to, 0.5 * to - 0.5 * from);
        let offset = |i: usize| RULE.get(i / 2).map_or(0.0, |rule| [-rule.0, rule.0][i % 2]);
        std::array::from_fn(|i| centre + half * offset(i))
    }

    /// From the integrand's values at [`Self::nodes`].
    pub fn from_values(values: &[f64; Self::NODES], from: f64, to: f64) -> Self {
        let (middle, half) = (values[Self::NODES - 1], 0.5 * to - 0.5 * from);
        let (mut kronrod, mut gauss) = (middle * CENTRE_WEIGHTS.0, middle * CENTRE_WEIGHTS.1);
        for ((_, kronrod_weight, gauss_weight), [left, right]) in
            RULE.iter().zip(values.as_chunks().0)
        {
            kronrod += kronrod_weight * (left + right);
            gauss += gauss_weight * (left + right);
        }
        Self { from, to, value: kronrod * half, error: ((kronrod - gauss) * half).abs() }
    }

    pub fn new(f: &mut impl FnMut(f64) -> f64, from: f64, to: f64) -> Self {
        Self::from_values(&Self::nodes(from, to).map(f), from, to)
    }

    /// Whether the nodes of its halves would still be distinct from their ends.
    fn can_split(&self) -> bool {
        self.to - self.from > 1e-13 * self.from.abs().max(self.to.abs())
    }
}

/// ∫ f from `from` to `to`, either of which may be infinite. NaN if `f` is ever NaN.
///
/// `f` may have integrable poles at the ends. It is called at most 30,000 times. On an infinite
/// range the nodes thin out away from the finite end (or from 0), so a narrow peak far from there
/// can be missed: split the range at the peak.
pub fn integrate(mut f: impl FnMut(f64) -> f64, from: f64, to: f64) -> f64 {
    if from > to {
        return -integrate(f, to, from);
    }
    // x = end ± s for s in (0, 1], and end ± 1/|s| for s in [−1, 0), keeps both ends precise.
    let mut ray = |end: f64, direction: f64| {
        let mapped = |s: f64| {
            if s > 0.0 { f(end + direction * s) } else { f(end - direction / s) / s / s }
        };
        refine(mapped, &[-1.0, -0.25, 0.0, 1.0])
    };
    match (from, to) {
        _ if from == to => 0.0,
        (f64::NEG_INFINITY, f64::INFINITY) => ray(0.0, -1.0) + ray(0.0, 1.0),
        (f64::NEG_INFINITY, _) => ray(to, -1.0),
        (_, f64::INFINITY) => ray(from, 1.0),
        _ => refine(f, &[from, from.midpoint(to), to]),
    }
}

/// Halves the piece with the largest error until the total error is small.
fn refine(mut f: impl FnMut(f64) -> f64, breaks: &[f64]) -> f64 {
    let mut pieces: Vec<_> = breaks.windows(2).map(|at| Piece::new(&mut f, at[0], at[1])).collect();
    while pieces.len() < MOST_PIECES {
        let error: f64 = pieces.iter().map(|piece| piece.error).sum();
        let size: f64 = pieces.iter().map(|piece| piece.value.abs()).sum();
        let open = pieces.iter_mut().filter(|piece| piece.can_split());
        let worst = open.max_by(|a, b| a.error.total_cmp(&b.error));
        let Some(worst) = worst.filter(|_| error > TOLERANCE * size) else { break };
        let middle = worst.from.midpoint(worst.to);
        let right = Piece::new(&mut f, middle, worst.to);
        *worst = Piece::new(&mut f, worst.from, middle);
        pieces.push(right);
    }
    pieces.iter().map(|piece| piece.value).sum()
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn matches_closed_forms() {
        let inf = f64::INFINITY;
        let cases = [
            (integrate(libm::sin, 0.0, PI), 2.0),
            (integrate(|x| 1.0 / x.sqrt(), 0.0, 1.0), 2.0),
            (integrate(|x| x.abs(), 2.0, -1.0), -2.5),
            (integrate(|x| libm::exp(-x * x), -inf, inf), PI.sqrt()),
            (integrate(|x| 1.0 / (1.0 + x * x), -inf, 1.0), 0.75 * PI),
            (integrate(|x| libm::exp(-x) / x.sqrt(), 0.0, inf), PI.sqrt()),
            (integrate(|x| libm::exp(-x / 1e6), 0.0, inf), 1e6),
        ];
        for (found, exact) in cases {
            assert!((found / exact - 1.0).abs() < 1e-10, "{found} is not {exact}");
        }
    }

    #[test]
    fn ends_on_hopeless_input() {
        assert!(integrate(|_| f64::NAN, 0.0, 1.0).is_nan());
        assert!(integrate(|x| x, f64::NAN, 1.0).is_nan());
        assert!(integrate(|x| 1.0 / x, 0.0, 1.0) > 100.0);
    }
}
