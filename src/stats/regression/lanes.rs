//! Sums and linear solves on sixteen resamples side by side.

use crate::math::lanes::each;

pub const GROUP: usize = 16;
pub type Lanes = [f64; GROUP];

/// Adds Σᵢ weightsᵢ × valuesᵢ in each lane.
#[inline(always)]
pub fn add_weighted(total: &mut Lanes, weights: &[Lanes], values: impl Iterator<Item = f64>) {
    let mut sums = *total;
    for (weights, value) in weights.iter().zip(values) {
        for lane in 0..GROUP {
            sums[lane] = weights[lane].mul_add(value, sums[lane]);
        }
    }
    *total = sums;
}

/// Solves symmetric systems, given by their lower triangles, in place of `right`. Returns each
/// lane's least pivot.
#[inline(always)]
pub fn eliminate(lower: &mut [Vec<Lanes>], right: &mut [Lanes]) -> Lanes {
    let mut least: Lanes = [1.0; GROUP];
    for j in 0..right.len() {
        least = each(|lane| lower[j][j][lane].min(least[lane]));
        lower[j][j] = each(|lane| 1.0 / lower[j][j][lane]);
        for a in j + 1..right.len() {
            let factor: Lanes = each(|lane| lower[a][j][lane] * lower[j][j][lane]);
            right[a] = each(|lane| right[a][lane] - factor[lane] * right[j][lane]);
            let (above, rest) = lower.split_at_mut(a);
            let (own, row) = (rest[0][j], &mut rest[0]);
            let column = above[j + 1..].iter().map(|other| &other[j]).chain([&own]);
            for (entry, other) in row[j + 1..].iter_mut().zip(column) {
                *entry = each(|lane| entry[lane] - factor[lane] * other[lane]);
            }
        }
    }
    for j in (0..right.len()).rev() {
        for a in j + 1..right.len() {
            right[j] = each(|lane| right[j][lane] - lower[a][j][lane] * right[a][lane]);
        }
        right[j] = each(|lane| right[j][lane] * lower[j][j][lane]);
    }
    least
}
