//! A comparison of a monotone function with a number, answered from the function's argument.
//!
//! In `X ~ exponential(2); X > 3`, the uniform behind X settles the event, so its logarithm is not
//! needed. The argument is tested against a range where the comparison surely holds and one where it
//! surely fails. If any value is in neither, the steps run after all, so the bits are always theirs.

use std::ops::RangeInclusive;

use super::library::LIBRARY;
use super::route::{Flat, Source};
use super::rows::{Rows, Simple};
use crate::expr::operation::{Binary, Unary};
use crate::math::roots::first_where;
use crate::vectorized;

type Range = RangeInclusive<f64>;

const ALL: Range = f64::MIN..=f64::MAX;
const NON_NEGATIVE: Range = 0.0..=f64::MAX;

#[derive(Clone, Debug)]
pub struct Threshold {
    /// The register of the argument.
    pub x: usize,
    /// Whether the ranges are of its absolute value.
    is_even: bool,
    holds: Range,
    fails: Range,
}

impl Threshold {
    /// For steps that each take the result of the one before, if the last compares it with a number
    /// and the others are monotone. The first may also be `abs` or a square.
    pub fn of(steps: &[Flat]) -> Option<Self> {
        let (comparison, steps) = steps.split_last()?;
        let (mut holds, mut fails) = outcomes(comparison)?;
        let first = steps.first()?;
        let is_even = match first.op {
            Simple::Binary(Binary::Multiply) => first.sources[0] == first.sources[1],
            op => matches!(op, Simple::Unary(Unary::Abs)),
        };
        let domains = steps.iter().enumerate().map(|(position, step)| {
            if position == 0 && is_even { Some(NON_NEGATIVE) } else { domain(step) }
        });
        for (step, domain) in steps.iter().zip(domains.collect::<Option<Vec<_>>>()?).rev() {
            [holds, fails] = [holds, fails].map(|values| preimage(step, &domain, &values));
        }
        let x = first.sources.iter().find_map(|source| source.register())?;
        Some(Self { x, is_even, holds, fails })
    }

    /// Fills `out` with 1 and 0, and returns whether they are all sure.
    #[inline(never)]
    pub fn settle(&self, x: &[f64], out: &mut [f64]) -> bool {
        let kept_bits = u64::MAX >> u32::from(self.is_even);
        let [holds, fails] = [&self.holds, &self.fails].map(|range| range.clone().into_inner());
        vectorized!({
            let (kept_bits, holds, fails, mut unsure) = (kept_bits, holds, fails, 0);
            for (out, x) in out.iter_mut().zip(x) {
                let x = f64::from_bits(x.to_bits() & kept_bits);
                let is_within = |(low, high)| (low <= x) & (x <= high);
                *out = if is_within(holds) { 1.0 } else { 0.0 };
                unsure |= u64::from(!(is_within(holds) | is_within(fails)));
            }
            unsure == 0
        })
    }
}

/// The values for which a comparison with a number holds, and those for which it fails.
fn outcomes(comparison: &Flat) -> Option<(Range, Range)> {
    let is_strict = match comparison.op {
        Simple::Binary(Binary::Less) => true,
        Simple::Binary(Binary::LessOrEqual) => false,
        _ => return None,
    };
    let (number, is_first) = number_in(comparison)?;
    let (below, above) = if is_strict != is_first {
        (f64::MIN..=number.next_down(), number..=f64::MAX)
    } else {
        (f64::MIN..=number, number.next_up()..=f64::MAX)
    };
    Some(if is_first { (above, below) } else { (below, above) })
}

/// The finite number that a binary step combines with a register, and whether it comes first.
fn number_in(step: &Flat) -> Option<(f64, bool)> {
    match step.sources {
        [Source::Number(number), Source::Register(_), _] => Some((number, true)),
        [Source::Register(_), Source::Number(number), _] => Some((number, false)),
        _ => None,
    }
    .filter(|(number, _)| number.is_finite())
}

/// A range on which a step is monotone, but for rounding.
fn domain(step: &Flat) -> Option<Range> {
    use {Binary::*, Unary::*};
    Some(match (step.op, number_in(step)) {
        (Simple::Unary(Negate | Exp | NormalCdf | Floor | Ceiling | Round), _) => ALL,
        (Simple::Unary(Sqrt | Ln), _) => NON_NEGATIVE,
        (Simple::Unary(Ln1p), _) => -1.0..=f64::MAX,
        (Simple::Unary(NormalQuantile), _) => 0.0..=1.0,
        (Simple::Unary(Library(position)), _) => match LIBRARY[position].0 {
            "log2" | "log10" => NON_NEGATIVE,
            "expm1" | "atan" | "tanh" => ALL,
            _ => return None,
        },
        (Simple::Binary(Add | Subtract | Multiply), Some(_)) => ALL,
        (Simple::Binary(Divide), Some((divisor, false))) if divisor != 0.0 => ALL,
        (Simple::Binary(Power), Some((base, true))) if base > 0.0 => ALL,
        (Simple::Binary(Divide), Some((_, true))) | (Simple::Binary(Power), Some((_, false))) => {
            NON_NEGATIVE
        }
        _ => return None,
    })
}

/// A range within `domain` that a step surely takes into `values`. It may be empty.
fn preimage(step: &Flat, domain: &Range, values: &Range) -> Range {
    use {Binary::*, Unary::*};
    // Rounding to nearest keeps the order. The other functions err by far less than this share.
    let margin = match step.op {
        Simple::Unary(Negate | Abs | Sqrt | Floor | Ceiling | Round)
        | Simple::Binary(Add | Subtract | Multiply | Divide) => |_| 0.0,
        _ => |end: f64| 1e-11 * end.abs() + f64::MIN_POSITIVE,
    };
    let (&low, &high) = (values.start(), values.end());
    let (low, high) = (low + margin(low), high - margin(high));
    let f = |x: f64| value_at(step, x);
    let (&start, &end) = (domain.start(), domain.end());
    let is_rising = f(start) <= f(end);
    let first = first_where(start, end, |x| if is_rising { f(x) >= low } else { f(x) <= high });
    let last = -first_where(-end, -start, |x| if is_rising { f(-x) <= high } else { f(-x) >= low });
    let is_sound = [first, last].iter().all(|&x| (low..=high).contains(&f(x)));
    if is_sound { first..=last } else { f64::NAN..=f64::NAN }
}

fn value_at(step: &Flat, x: f64) -> f64 {
    let numbers = step.sources.map(|source| if let Source::Number(n) = source { [n] } else { [x] });
    let mut out = [0.0];
    step.op.apply(&numbers.each_ref().map(|number| Rows::repeating(number)), &mut out, 1);
    out[0]
}
