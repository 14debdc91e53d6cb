//! Statistics that depend only on order. Their values hold no NaN.

use super::order::ordered;

/// The ranks from 1, with ties given their average.
pub fn rank(values: &[f64], ranks: &mut [f64]) {
    // Single integers sort fastest, so each value's last bits give way to its index. Values that
    // this makes alike are then sorted in full.
    let mask = values.len().next_power_of_two() as i64 - 1;
    let value = |key: &i64| values[(key & mask) as usize];
    let mut order: Vec<i64> = values.iter().map(|value| (value + 0.0).to_bits() as i64).collect();
    (0..).zip(&mut order).for_each(|(index, key)| *key = ordered(*key) & !mask | index);
    order.sort_unstable();
    let mut before = 0;
    for alike in order.chunk_by_mut(|a, b| a & !mask == b & !mask) {
        if alike.iter().any(|key| value(key) != value(&alike[0])) {
            alike.sort_unstable_by(|a, b| value(a).total_cmp(&value(b)));
        }
        for tied in alike.chunk_by(|a, b| value(a) == value(b)) {
            let rank = before as f64 + (tied.len() + 1) as f64 / 2.0;
            tied.iter().for_each(|key| ranks[(key & mask) as usize] = rank);
            before += tied.len();
        }
    }
}

/// The two-sample Kolmogorov–Smirnov distance, max |Fₓ − Fᵧ|, of sorted samples.
pub fn ks_distance(x: &[f64], y: &[f64]) -> f64 {
    let (m, n) = (x.len(), y.len());
    let (mut i, mut j, mut widest, mut last) = (0, 0, 0, f64::NAN);
    // Steps are taken without branching, and the gap counts only between different values.
    while i < m && j < n {
        let next = if x[i] < y[j] { x[i] } else { y[j] };
        widest = widest.max((i * n).abs_diff(j * m) * usize::from(next != last));
        (i, j, last) = (i + usize::from(x[i] <= y[j]), j + usize::from(y[j] <= x[i]), next);
    }
    let tied = |rest: &[f64]| rest.iter().take_while(|&&value| value == last).count();
    widest = widest.max(((i + tied(&x[i..])) * n).abs_diff((j + tied(&y[j..])) * m));
    widest as f64 / (m * n) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_tell_apart_values_that_differ_in_their_last_bit() {
        let (above, mut ranks) = (1f64.next_up(), [0.0; 7]);
        rank(&[above, -0.0, 1.0, -2.0, 0.0, above, f64::INFINITY], &mut ranks);
        assert_eq!(ranks, [5.5, 2.5, 4.0, 1.0, 2.5, 5.5, 7.0]);
    }

    #[test]
    fn the_ks_distance_is_taken_between_ties() {
        assert_eq!(ks_distance(&[1.0, 1.0], &[1.0, 1.0, 1.0, 1.0]), 0.0);
        assert_eq!(ks_distance(&[1.0, 2.0], &[2.0, 2.0, 2.0, 3.0]), 0.5);
        assert_eq!(ks_distance(&[1.0], &[1.0, 1.0, 1.0, 3.0]), 0.25);
    }
}
