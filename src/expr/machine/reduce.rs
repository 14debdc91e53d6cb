//! Statistics, a trial at a time. This is the general path, and the reference for the tiled one.

use super::operand::{Operand, Scratch};
use super::tiles;
use crate::expr::operation::Statistic;
use crate::math::sums::{sum, sum_of, sum_of_logs, sum_of_pairs};
use crate::stats::kendall::kendall;
use crate::stats::order::{Position, has_nan};
use crate::stats::{moments, order, ranks, selection};
use crate::vectorized;

/// Sets one value for each lane.
pub fn apply(statistic: Statistic, args: &[Operand], out: &mut [f64], scratch: &mut Scratch) {
    if !tiles::reduce(statistic, args, out, scratch) {
        for (lane, value) in out.iter_mut().enumerate() {
            *value = of_lane(statistic, args, lane, &mut scratch.buffers);
        }
    }
}

/// The smaller, or NaN if either is.
#[inline(always)]
pub fn least(a: f64, b: f64) -> f64 {
    if (b < a) | b.is_nan() { b } else { a }
}

/// The greater, or NaN if either is.
#[inline(always)]
pub fn greatest(a: f64, b: f64) -> f64 {
    if (b > a) | b.is_nan() { b } else { a }
}

#[inline(always)]
pub fn cube(x: f64) -> f64 {
    x * x * x
}

#[inline(always)]
pub fn fourth_power(x: f64) -> f64 {
    (x * x) * (x * x)
}

/// Folds with an operation whose order does not matter.
#[inline(always)]
fn extreme(values: &[f64], start: f64, better: impl Fn(f64, f64) -> f64) -> f64 {
    let (groups, rest) = values.as_chunks::<{ tiles::TILE }>();
    let mut best = [start; tiles::TILE];
    for group in groups {
        best = tiles::pairs(best, *group, &better);
    }
    best.iter().chain(rest).fold(start, |best, &value| better(best, value))
}

fn quantile(x: &Operand, lane: usize, p: f64, buffer: &mut Vec<f64>) -> f64 {
    let len = x.len(lane);
    if len >= selection::MANY
        && let Some(found) =
            selection::select(&[x.lane(lane, buffer)], &[Position::of_quantile(p, len)])
    {
        return found[0];
    }
    order::quantile(x.copy_of_lane(lane, buffer), p)
}

fn of_lane(
    statistic: Statistic,
    args: &[Operand],
    lane: usize,
    [first, second]: &mut [Vec<f64>; 2],
) -> f64 {
    let number = |arg: usize| args[arg].at(0, lane);
    match statistic {
        Statistic::Quantile => return quantile(&args[0], lane, number(1), first),
        Statistic::TrimmedMean => {
            return order::trimmed_mean(args[0].copy_of_lane(lane, first), number(1));
        }
        Statistic::Ks => {
            let (x, y) = (args[0].copy_of_lane(lane, first), args[1].copy_of_lane(lane, second));
            order::sort(x);
            order::sort(y);
            return if has_nan(x) || has_nan(y) { f64::NAN } else { ranks::ks_distance(x, y) };
        }
        _ => {}
    }
    let x = args[0].lane(lane, first);
    match statistic {
        Statistic::Sum => sum(x),
        Statistic::SumOfLogs => sum_of_logs(x),
        Statistic::Product => x.iter().product(),
        Statistic::Mean => moments::mean(x),
        Statistic::Min => vectorized!(extreme(x, f64::INFINITY, least)),
        Statistic::Max => vectorized!(extreme(x, f64::NEG_INFINITY, greatest)),
        Statistic::Comoment => {
            let (y, x_mean, y_mean) = (args[1].lane(lane, second), number(2), number(3));
            vectorized!(sum_of_pairs(x, y, |x, y| (x - x_mean) * (y - y_mean)))
        }
        Statistic::Cubes | Statistic::FourthPowers => match (statistic, number(1)) {
            (Statistic::Cubes, mean) => vectorized!(sum_of(x, |x| cube(x - mean))),
            (_, mean) => vectorized!(sum_of(x, |x| fourth_power(x - mean))),
        },
        _ => match args[1].lane(lane, second) {
            y if has_nan(x) || has_nan(y) => f64::NAN,
            y => kendall(x, y),
        },
    }
}
