//! Order statistics: sorting, R's default quantile, and the trimmed mean.

use super::moments::mean;

/// Turns the bits of a float into an integer in the same order, or back again. Integers sort faster.
#[inline(always)]
pub(super) fn ordered(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

fn keys(values: &mut [f64]) -> &mut [i64] {
    let keys: &mut [i64] = bytemuck::cast_slice_mut(values);
    keys.iter_mut().for_each(|key| *key = ordered(*key));
    keys
}

/// Sorts in the order of `f64::total_cmp`.
pub fn sort(values: &mut [f64]) {
    keys(values).sort_unstable();
    keys(values);
}

/// Moves the values of ranks `first..=last`, from 0, to those positions, in order at both ends.
fn select(values: &mut [f64], first: usize, last: usize) -> &[f64] {
    let (_, _, above) = keys(values).select_nth_unstable(first);
    if last > first {
        above.select_nth_unstable(last - first - 1);
    }
    keys(values);
    &values[first..=last]
}

/// Where a quantile lies among sorted values: between two ranks, from 0, and how far from the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub below: usize,
    pub above: usize,
    pub fraction: f64,
}

impl Position {
    /// At a rank, from 0, that need not be whole, held within n ≥ 1 values.
    pub fn at(rank: f64, n: usize) -> Self {
        let rank = rank.clamp(0.0, (n - 1) as f64);
        Self { below: rank as usize, above: rank.ceil() as usize, fraction: rank.fract() }
    }

    /// R's type 7: rank (n − 1)p.
    pub fn of_quantile(p: f64, n: usize) -> Self {
        Self::at((n - 1) as f64 * p, n)
    }

    /// The (n + 1)p-th ordered value, R's type 6, which is the rule for bootstrap replicates.
    pub fn of_replicates(p: f64, n: usize) -> Self {
        let rank = (n + 1) as f64 * p - 1.0;
        // Rounding in p must not mix in a neighbour, which may be infinite.
        Self::at(if (rank - rank.round()).abs() < 1e-7 { rank.round() } else { rank }, n)
    }

    /// Interpolates between the values at the two ranks.
    #[inline(always)]
    pub fn between(self, below: f64, above: f64) -> f64 {
        let mixed = (1.0 - self.fraction) * below + self.fraction * above;
        if below == above { below } else { mixed }
    }

    pub fn in_sorted(self, sorted: &[f64]) -> f64 {
        self.between(sorted[self.below], sorted[self.above])
    }
}

pub fn has_nan(values: &[f64]) -> bool {
    values.iter().fold(false, |any, value| any | value.is_nan())
}

fn is_usable(values: &[f64]) -> bool {
    !values.is_empty() && !has_nan(values)
}

/// R's type 7 quantile, reordering the values. NaN if there are none or any is NaN.
pub fn quantile(values: &mut [f64], p: f64) -> f64 {
    if !is_usable(values) {
        return f64::NAN;
    }
    let position = Position::of_quantile(p, values.len());
    select(values, position.below, position.above);
    position.in_sorted(values)
}

/// Reorders values until those at the positions are where sorting would put them.
pub fn arrange(values: &mut [f64], positions: &[Position]) {
    fn place(keys: &mut [i64], first: usize, ranks: &[usize]) {
        let (earlier, rest) = ranks.split_at(ranks.len() / 2);
        if let [rank, later @ ..] = rest {
            let (under, _, over) = keys.select_nth_unstable(rank - first);
            place(under, first, earlier);
            place(over, rank + 1, later);
        }
    }
    let mut ranks: Vec<usize> = positions.iter().flat_map(|at| [at.below, at.above]).collect();
    ranks.sort_unstable();
    ranks.dedup();
    place(keys(values), 0, &ranks);
    keys(values);
}

/// The (B + 1)p-th of B ordered replicates for each p, reordering them. NaN if there are none or
/// any is NaN.
pub fn replicate_quantiles(values: &mut [f64], probabilities: &[f64]) -> Vec<f64> {
    if !is_usable(values) {
        return vec![f64::NAN; probabilities.len()];
    }
    let positions: Vec<_> =
        probabilities.iter().map(|&p| Position::of_replicates(p, values.len())).collect();
    arrange(values, &positions);
    positions.iter().map(|position| position.in_sorted(values)).collect()
}

/// How many of n ≥ 1 values a trimmed mean drops from each end. From a half on it is the median.
pub fn trimmed_count(trim: f64, n: usize) -> usize {
    ((n as f64 * trim) as usize).min((n - 1) / 2)
}

/// R's `mean(x, trim)`, reordering the values. NaN if there are none or any is NaN.
pub fn trimmed_mean(values: &mut [f64], trim: f64) -> f64 {
    if !is_usable(values) {
        return f64::NAN;
    }
    let (n, dropped) = (values.len(), trimmed_count(trim, values.len()));
    mean(select(values, dropped, n - 1 - dropped))
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALUES: [f64; 7] = [9.0, -1.0, 4.0, 4.0, -7.5, 30.0, 2.0];

    #[test]
    fn quantiles_are_those_of_r() {
        let found = [0.0, 0.25, 0.5, 0.75, 1.0].map(|p| quantile(&mut VALUES.clone(), p));
        assert_eq!(found, [-7.5, 0.5, 4.0, 6.5, 30.0]);
        assert!(quantile(&mut [1.0, f64::NAN], 0.0).is_nan() && quantile(&mut [], 0.5).is_nan());
    }

    /// R: quantile(x, c(0.01, 0.25, 0.8125, 0.99), type = 6).
    #[test]
    fn replicate_quantiles_are_those_of_r() {
        let found = replicate_quantiles(&mut VALUES.clone(), &[0.01, 0.25, 0.8125, 0.99]);
        assert_eq!(found, [-7.5, -1.0, 19.5, 30.0]);
    }

    #[test]
    fn trimmed_means_are_those_of_r() {
        let found = [0.2, 0.5].map(|trim| trimmed_mean(&mut VALUES.clone(), trim));
        assert_eq!(found, [3.6, 4.0]);
    }
}
