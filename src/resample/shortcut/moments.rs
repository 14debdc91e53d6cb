//! Sums, means and central moments of a resample, from its sums of centred terms.

use crate::expr::{Id, Statistic};
use crate::stats::moments::mean_about;
use crate::vectorized;

/// A value this much smaller than the sums that made it has lost too many digits to trust.
const CANCELLED: f64 = 1e-4;

/// A leaf that is a function of sums.
#[derive(Debug)]
pub struct Moment {
    pub leaf: Id,
    pub statistic: Statistic,
    pub variable: usize,
    /// The term that counts its rows, if it is of a subset.
    pub count: Option<usize>,
    /// The terms of [`Self::products`].
    pub sums: Vec<usize>,
}

impl Moment {
    /// The products of variables whose sums give a statistic, if any do.
    pub fn products(statistic: Statistic, variables: &[usize]) -> Option<Vec<Vec<usize>>> {
        let (x, y) = (variables[0], variables[variables.len() - 1]);
        let highest = match statistic {
            Statistic::Comoment => return Some(vec![vec![x], vec![y], vec![x.min(y), x.max(y)]]),
            Statistic::Sum | Statistic::Mean => 1,
            Statistic::Cubes => 3,
            Statistic::FourthPowers => 4,
            _ => return None,
        };
        Some((1..=highest).map(|power| vec![x; power]).collect())
    }

    /// Sets the leaf in each lane, and marks the lanes in which it cancelled. `sums` has a row of
    /// lanes for each term, and `len` a lane for each resample's size.
    pub fn evaluate(
        &self,
        centre: f64,
        len: &[f64],
        sums: &[f64],
        out: &mut [f64],
        doubts: &mut [u64],
    ) {
        let row = |term: usize| &sums[term * out.len()..][..out.len()];
        let (n, sum) = (self.count.map_or(len, row), |at: usize| row(self.sums[at]));
        match self.statistic {
            Statistic::Sum => each([n, sum(0)], out, doubts, |[n, s]| (n * centre + s, s)),
            Statistic::Mean => each([n, sum(0)], out, doubts, |[n, s]| {
                (if n == 0.0 { f64::NAN } else { mean_about(centre, s, n) }, centre)
            }),
            Statistic::Comoment => {
                each([n, sum(0), sum(1), sum(2)], out, doubts, |[n, x, y, xy]| (xy - x * y / n, xy))
            }
            Statistic::Cubes => {
                each([n, sum(0), sum(1), sum(2)], out, doubts, |[n, s1, s2, s3]| {
                    let mean = s1 / n;
                    (s3 - mean * (3.0 * s2 - 2.0 * mean * s1), s3)
                })
            }
            _ => each([n, sum(0), sum(1), sum(2), sum(3)], out, doubts, |[n, s1, s2, s3, s4]| {
                let mean = s1 / n;
                (s4 - mean * (4.0 * s3 - mean * (6.0 * s2 - 3.0 * mean * s1)), s4)
            }),
        }
    }
}

/// `formula` gives a value and the size of what cancelled in it.
#[inline(always)]
fn each<const K: usize>(
    rows: [&[f64]; K],
    out: &mut [f64],
    doubts: &mut [u64],
    formula: impl Fn([f64; K]) -> (f64, f64),
) {
    vectorized!({
        let lanes = out.len();
        let (rows, doubts) = (rows.map(|row| &row[..lanes]), &mut doubts[..lanes]);
        for lane in 0..lanes {
            let (value, size) = formula(std::array::from_fn(|row| rows[row][lane]));
            out[lane] = value;
            doubts[lane] |= u64::from(value.is_nan() | (value.abs() < CANCELLED * size.abs()));
        }
    });
}
