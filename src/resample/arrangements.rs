//! The distinct orders of some labels, counted and listed in lexicographic order.

/// How many of each label there are.
#[derive(Clone, Debug)]
pub struct Arrangements(pub Vec<usize>);

impl Arrangements {
    /// n!/(n₁!n₂!…), unless that exceeds `limit`.
    pub fn count(&self, limit: u64) -> Option<u64> {
        let mut sizes = self.0.clone();
        sizes.sort_unstable();
        let (mut placed, mut count) = (sizes.pop()? as u128, 1);
        for nth in sizes.iter().flat_map(|&size| 1..=size as u128) {
            placed += 1;
            count = count * placed / nth;
            if count > limit.into() {
                return None;
            }
        }
        Some(count as u64)
    }

    /// Visits `lanes` arrangements, from the one numbered `first`. The last is followed by the first.
    pub fn visit(&self, first: u64, lanes: usize, mut visit: impl FnMut(usize, &[usize])) {
        let mut labels = self.numbered(first);
        for lane in 0..lanes {
            visit(lane, &labels);
            advance(&mut labels);
        }
    }

    fn numbered(&self, number: u64) -> Vec<usize> {
        let mut count = u128::from(self.count(u64::MAX).unwrap_or(u64::MAX));
        let (mut left, mut number) = (self.0.clone(), u128::from(number) % count);
        let next = |remaining: usize| {
            let starting_with = |size: usize| count * size as u128 / remaining as u128;
            let mut label = 0;
            while number >= starting_with(left[label]) {
                number -= starting_with(left[label]);
                label += 1;
            }
            count = starting_with(left[label]);
            left[label] -= 1;
            label
        };
        (1..=self.0.iter().sum()).rev().map(next).collect()
    }
}

/// Knuth's algorithm 7.2.1.2L.
fn advance(labels: &mut [usize]) {
    let rise = labels.windows(2).rposition(|pair| pair[0] < pair[1]);
    if let Some(rise) = rise {
        let larger = labels.iter().rposition(|&label| label > labels[rise]);
        labels.swap(rise, larger.unwrap_or(rise));
    }
    labels[rise.map_or(0, |rise| rise + 1)..].reverse();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_arrangement_comes_once_from_any_start() {
        let arrangements = Arrangements(vec![2, 1, 3]);
        assert_eq!((arrangements.count(60), arrangements.count(59)), (Some(60), None));
        let mut all: Vec<Vec<usize>> = Vec::new();
        arrangements.visit(0, 60, |_, labels| all.push(labels.to_vec()));
        assert!(all.is_sorted_by(|a, b| a < b));
        assert!((0..).zip(&all).all(|(number, labels)| arrangements.numbered(number) == *labels));
    }
}
