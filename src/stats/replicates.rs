//! Replicates kept in the blocks that made them, and their quantiles.
//!
//! Quantiles are selected, not sorted. Among many replicates the first few bracket each wanted rank
//! (Floyd and Rivest 1975), and only the values inside a bracket are copied. The standard library
//! selects only within one mutable slice.

use std::sync::Arc;

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Merge;
use super::order::{self, Position};
use crate::vectorized;

/// Values in the order in which they were made. A clone shares them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<f64>", into = "Vec<f64>")]
pub struct Replicates(Vec<Arc<[f64]>>);

impl From<&[f64]> for Replicates {
    fn from(values: &[f64]) -> Self {
        Self(vec![values.into()])
    }
}

impl From<Vec<f64>> for Replicates {
    fn from(values: Vec<f64>) -> Self {
        values.as_slice().into()
    }
}

impl From<Replicates> for Vec<f64> {
    fn from(replicates: Replicates) -> Self {
        replicates.0.concat()
    }
}

impl Merge for Replicates {
    fn merge(&mut self, later: &Self) {
        self.0.extend_from_slice(&later.0);
    }
}

/// The values from `low` to `high`, and how many lie under them.
#[derive(Clone, Default)]
struct Bracket {
    low: f64,
    high: f64,
    under: usize,
    inside: Vec<f64>,
}

impl Bracket {
    fn take_in(&mut self, values: &[f64]) {
        let (groups, rest) = values.as_chunks::<64>();
        let Self { low, high, under, inside } = self;
        vectorized!(simd => for group in groups {
            let (mut is_under, mut is_reached) = (0, 0);
            for (at, eight) in group.as_chunks::<8>().0.iter().enumerate() {
                let eight = f64x8::from_slice(simd, eight);
                is_under |= eight.simd_lt(*low).to_bitmask() << (8 * at);
                is_reached |= eight.simd_le(*high).to_bitmask() << (8 * at);
            }
            *under += is_under.count_ones() as usize;
            let mut is_inside = is_reached & !is_under;
            while is_inside != 0 {
                inside.push(group[is_inside.trailing_zeros() as usize]);
                is_inside &= is_inside - 1;
            }
        });
        *under += rest.iter().filter(|&value| value < low).count();
        inside.extend(rest.iter().filter(|value| (*low..=*high).contains(value)));
    }

    /// The position among the values inside, if it is there.
    fn locate(&self, position: &Position) -> Option<Position> {
        let (below, above) =
            (position.below.checked_sub(self.under)?, position.above.checked_sub(self.under)?);
        (above < self.inside.len()).then_some(Position { below, above, ..*position })
    }
}

impl Replicates {
    /// The values that place the brackets.
    const PILOT: usize = 1 << 14;

    pub fn len(&self) -> usize {
        self.0.iter().map(|block| block.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flat_map(|block| block.iter().copied())
    }

    /// As [`order::replicate_quantiles`].
    pub fn quantiles(&self, probabilities: &[f64]) -> Vec<f64> {
        let selected = (self.len() > 4 * Self::PILOT).then(|| self.select(probabilities)).flatten();
        selected.unwrap_or_else(|| order::replicate_quantiles(&mut self.0.concat(), probabilities))
    }

    /// `None` in the rare case that a bracket misses its rank.
    fn select(&self, probabilities: &[f64]) -> Option<Vec<f64>> {
        let (n, mut brackets) = (self.len(), self.brackets(probabilities));
        let share = self.0.len().div_ceil(rayon::current_num_threads());
        let fill = |blocks: &[Arc<[f64]>]| {
            let mut own = brackets.clone();
            for part in blocks.iter().flat_map(|block| block.chunks(2048)) {
                own.iter_mut().for_each(|bracket| bracket.take_in(part));
            }
            own
        };
        for found in self.0.par_chunks(share).map(fill).collect::<Vec<_>>() {
            for (bracket, found) in brackets.iter_mut().zip(found) {
                bracket.under += found.under;
                bracket.inside.extend(found.inside);
            }
        }
        let positions: Vec<_> =
            probabilities.iter().map(|&p| Position::of_replicates(p, n)).collect();
        let arrange = |bracket: &mut Bracket| {
            let own: Vec<_> = positions.iter().filter_map(|at| bracket.locate(at)).collect();
            order::arrange(&mut bracket.inside, &own);
        };
        brackets.par_iter_mut().for_each(arrange);
        let value =
            |at| brackets.iter().find_map(|each| Some(each.locate(at)?.in_sorted(&each.inside)));
        positions.iter().map(value).collect()
    }

    /// Empty brackets that reach four standard errors around each quantile of the pilot.
    fn brackets(&self, probabilities: &[f64]) -> Vec<Bracket> {
        let mut pilot: Vec<f64> = self.iter().take(Self::PILOT).collect();
        pilot.extend([f64::NEG_INFINITY, f64::INFINITY]);
        order::sort(&mut pilot);
        let mut rising = probabilities.to_vec();
        order::sort(&mut rising);
        let mut brackets: Vec<Bracket> = Vec::new();
        for p in rising {
            let centre = p * Self::PILOT as f64;
            let reach = 4.0 * (centre * (1.0 - p)).sqrt() + 12.0;
            let at = |rank: f64| pilot[(rank as usize).min(pilot.len() - 1)];
            let (low, high) = (at(centre - reach), at(centre + reach));
            match brackets.last_mut() {
                Some(last) if low <= last.high => last.high = last.high.max(high),
                _ => brackets.push(Bracket { low, high, ..Bracket::default() }),
            }
        }
        brackets
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn selection_equals_sorting() {
        let mut uniforms = vec![0.0; 100_003];
        Stream::new(1, 0).fill_uniform(&mut uniforms);
        let tied = uniforms.iter().map(|u| 1.0 / (7.0 * u).floor()).collect();
        let rising = (0..100_003).map(f64::from).collect();
        for mut values in [uniforms, tied, rising] {
            let replicates = Replicates(values.chunks(999).map(Arc::from).collect());
            order::sort(&mut values);
            let probabilities = [0.975, 0.0, 0.025, 0.026, 0.5, 1e-5, 1.0];
            let sorted =
                probabilities.map(|p| Position::of_replicates(p, values.len()).in_sorted(&values));
            assert_eq!(replicates.quantiles(&probabilities), sorted);
        }
    }
}
