//! Operations from vectors to a vector.

use nalgebra::DMatrix;

use super::operand::{Operand, Scratch, spread};
use super::tiles;
use crate::expr::operation::Transform;
use crate::stats::order::has_nan;
use crate::stats::{order, ranks};
use crate::vectorized;

pub fn apply(
    transform: &Transform,
    args: &[Operand],
    out: &mut [f64],
    lanes: usize,
    scratch: &mut Scratch,
) {
    let rows = out.chunks_mut(lanes);
    match transform {
        Transform::Join => {
            let joined = args.iter().flat_map(|arg| (0..arg.rows).map(|row| arg.row(row)));
            rows.zip(joined).for_each(|(out, row)| spread(row, out));
        }
        Transform::Take(positions) if args[0].counts.is_none() => {
            rows.zip(positions.iter()).for_each(|(out, &row)| spread(args[0].row(row), out));
        }
        Transform::Take(positions) => {
            for (out, &row) in rows.zip(positions.iter()) {
                out.iter_mut()
                    .enumerate()
                    .for_each(|(lane, value)| *value = pick(&args[0], row as f64 + 1.0, lane));
            }
        }
        Transform::Gather
            if args[0].lanes == 1 && args[0].counts.is_none() && args[1].lanes == lanes =>
        {
            gather(args[0].values, args[1].values, out)
        }
        Transform::Gather => {
            for (row, out) in rows.enumerate() {
                out.iter_mut()
                    .enumerate()
                    .for_each(|(lane, value)| *value = pick(&args[0], args[1].at(row, lane), lane));
            }
        }
        Transform::Category
            if args.iter().all(|arg| tiles::is_tiled(arg) && arg.counts.is_none()) =>
        {
            tiles::categories(&args[0], &args[1], out)
        }
        Transform::Subset => subset(&args[0], &args[1], out, lanes),
        Transform::Category => categories(&args[0], &args[1], out, lanes, &mut scratch.buffers[0]),
        _ if tiles::transform(transform, &args[0], out, scratch) => {}
        _ => {
            let [first, second] = &mut scratch.buffers;
            for lane in 0..lanes {
                let result = of_lane(transform, &args[0], lane, first, second);
                let padded = result.iter().copied().chain(std::iter::repeat(f64::NAN));
                out.iter_mut()
                    .skip(lane)
                    .step_by(lanes)
                    .zip(padded)
                    .for_each(|(slot, value)| *slot = value);
            }
        }
    }
}

/// As [`pick`], from one table. Positions become indices in a vector loop of their own.
fn gather(table: &[f64], positions: &[f64], out: &mut [f64]) {
    // Adding this leaves a whole number in the low bits. One under 1, or NaN, wraps past the end.
    const WHOLE: f64 = (1u64 << 52) as f64;
    vectorized!(for (slot, position) in out.iter_mut().zip(positions) {
        *slot = position.floor() + WHOLE;
    });
    for slot in out {
        let index = usize::try_from(slot.to_bits().wrapping_sub(WHOLE.to_bits() + 1)).ok();
        *slot = index.and_then(|index| table.get(index)).copied().unwrap_or(f64::NAN);
    }
}

/// The value at a position from 1, or NaN if there is none.
fn pick(vector: &Operand, position: f64, lane: usize) -> f64 {
    let exists = position >= 1.0 && position as usize <= vector.len(lane);
    if exists { vector.at(position as usize - 1, lane) } else { f64::NAN }
}

/// Moves the values whose mask is not false to the front of each lane, and leaves NaN after them.
fn subset(x: &Operand, mask: &Operand, out: &mut [f64], lanes: usize) {
    out.fill(f64::NAN);
    for lane in 0..lanes {
        let mut place = lane;
        for (value, mask) in x.down(lane).zip(mask.down(lane)) {
            let Some(slot) = out.get_mut(place) else { break };
            *slot = if mask.is_nan() { mask } else { value };
            place += lanes * usize::from(mask != 0.0);
        }
        out.get_mut(place).into_iter().for_each(|slot| *slot = f64::NAN);
    }
}

/// The result of one trial. Values that it leaves out are NaN.
fn of_lane<'a>(
    transform: &Transform,
    arg: &Operand,
    lane: usize,
    x: &'a mut Vec<f64>,
    other: &'a mut Vec<f64>,
) -> &'a [f64] {
    arg.copy_of_lane(lane, x);
    match transform {
        Transform::Cumsum => accumulate(x),
        _ if has_nan(x) => x.clear(),
        Transform::Sort => order::sort(x),
        Transform::Rank | Transform::FirstRanks(_) => {
            other.resize(x.len(), 0.0);
            ranks::rank(x, other);
            return other;
        }
        _ => eigenvalues(x),
    }
    x
}

/// For each probability, the first position whose cumulative share of the weights reaches it.
fn categories(
    weights: &Operand,
    probabilities: &Operand,
    out: &mut [f64],
    lanes: usize,
    sums: &mut Vec<f64>,
) {
    let mut total = f64::NAN;
    for lane in 0..lanes {
        // Constant weights are summed once.
        if lane < weights.lanes {
            let is_negative = weights
                .copy_of_lane(lane, sums)
                .iter()
                .fold(false, |any, &weight| any | (weight < 0.0));
            accumulate(sums);
            total = sums.last().copied().filter(|_| !is_negative).unwrap_or(f64::NAN);
        }
        for (row, out) in out.chunks_mut(lanes).enumerate() {
            let goal = goal(probabilities.at(row, lane), total);
            out[lane] = if goal.is_nan() {
                goal
            } else {
                1.0 + sums.partition_point(|&sum| sum < goal) as f64
            };
        }
    }
}

/// The cumulative weight that a probability asks for, which is never 0. NaN if either is out of range.
#[inline(always)]
pub fn goal(probability: f64, total: f64) -> f64 {
    let is_valid = (0.0..=1.0).contains(&probability) & (total > 0.0) & (total < f64::INFINITY);
    if is_valid { (probability * total).max(f64::MIN_POSITIVE * f64::EPSILON) } else { f64::NAN }
}

fn accumulate(values: &mut [f64]) {
    let mut sum = 0.0;
    for value in values {
        sum += *value;
        *value = sum;
    }
}

/// Replaces a symmetric matrix by its eigenvalues, largest first.
fn eigenvalues(matrix: &mut Vec<f64>) {
    const MOST_ITERATIONS: usize = 100_000;
    let side = matrix.len().isqrt();
    let is_finite = matrix.iter().all(|value| value.is_finite());
    let square = DMatrix::from_column_slice(side, side, matrix);
    matrix.clear();
    if let Some(found) =
        is_finite.then(|| square.try_symmetric_eigen(f64::EPSILON, MOST_ITERATIONS)).flatten()
    {
        matrix.extend(found.eigenvalues.iter());
        matrix.sort_unstable_by(|a, b| b.total_cmp(a));
    }
}
