//! Order statistics of many values, which stay where they are. A sample brackets each wanted rank (Floyd
//! and Rivest 1975), and only the values inside a bracket are copied. The standard library selects only
//! within one mutable slice.

use fearless_simd::{f64x8, prelude::*};
use rayon::prelude::*;

use super::order::{self, Position};
use crate::vectorized;

/// Fewer values are copied and selected as quickly.
pub const MANY: usize = 1 << 16;

/// The value at each position among those of all the blocks, which threads share. `None` if the values
/// are not [`MANY`], if one is NaN, or in the rare case that a bracket misses its rank.
pub fn select(blocks: &[impl AsRef<[f64]> + Sync], positions: &[Position]) -> Option<Vec<f64>> {
    let len = blocks.iter().map(|block| block.as_ref().len()).sum();
    let mut brackets = (len >= MANY).then(|| brackets(blocks, len, positions))?;
    let fill = |blocks: &[_]| {
        let mut own = brackets.clone();
        for part in blocks.iter().flat_map(|block| AsRef::<[f64]>::as_ref(block).chunks(2048)) {
            if order::has_nan(part) {
                return None;
            }
            own.iter_mut().for_each(|bracket| bracket.take_in(part));
        }
        Some(own)
    };
    let shares = blocks.par_chunks(blocks.len().div_ceil(rayon::current_num_threads()));
    for found in shares.map(fill).collect::<Vec<_>>() {
        for (bracket, found) in brackets.iter_mut().zip(found?) {
            bracket.under += found.under;
            bracket.inside.extend(found.inside);
        }
    }
    brackets.par_iter_mut().for_each(|bracket| {
        let own: Vec<_> = positions.iter().filter_map(|at| bracket.locate(at)).collect();
        order::arrange(&mut bracket.inside, &own);
    });
    let value =
        |at| brackets.iter().find_map(|each| Some(each.locate(at)?.in_sorted(&each.inside)));
    positions.iter().map(value).collect()
}

/// Empty brackets that reach four standard errors around each position in an evenly spread sample.
fn brackets(blocks: &[impl AsRef<[f64]>], len: usize, positions: &[Position]) -> Vec<Bracket> {
    // An odd stride does not fall in step with alternating rows.
    let (stride, mut skipped, mut sample) = ((len.isqrt() / 6) | 1, 0, Vec::new());
    for block in blocks.iter().map(AsRef::as_ref) {
        sample.extend(block.iter().skip(skipped).step_by(stride));
        skipped = (skipped + stride - block.len() % stride) % stride;
    }
    let size = sample.len() as f64;
    sample.extend([f64::NEG_INFINITY, f64::INFINITY]);
    order::sort(&mut sample);
    let mut rising = Vec::from_iter(positions.iter().map(|at| at.below as f64 / len as f64));
    order::sort(&mut rising);
    let mut brackets: Vec<Bracket> = Vec::new();
    for p in rising {
        let reach = 4.0 * (size * p * (1.0 - p)).sqrt() + 12.0;
        let at = |rank: f64| sample[(rank as usize).min(sample.len() - 1)];
        let (low, high) = (at(size * p - reach), at(size * p + reach));
        match brackets.last_mut() {
            Some(last) if low <= last.high => last.high = last.high.max(high),
            _ => brackets.push(Bracket { low, high, ..Bracket::default() }),
        }
    }
    brackets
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;
    use crate::stats::{Merge, Replicates};

    #[test]
    fn selection_equals_sorting() {
        let mut uniforms = vec![0.0; 100_003];
        Stream::new(1, 0).fill_uniform(&mut uniforms);
        let tied = uniforms.iter().map(|u| 1.0 / (7.0 * u).floor()).collect();
        let rising = (0..100_003).map(f64::from).collect();
        let probabilities = [0.975, 0.0, 0.025, 0.026, 0.5, 1e-5, 1.0];
        let positions = probabilities.map(|p| Position::of_replicates(p, 100_003));
        for mut values in [uniforms, tied, rising] {
            let found = [1, 999, usize::MAX]
                .map(|len| select(&Vec::from_iter(values.chunks(len)), &positions));
            let mut replicates = Replicates::default();
            values.chunks(999).for_each(|block| replicates.merge(&block.into()));
            order::sort(&mut values);
            let wanted = positions.map(|at| at.in_sorted(&values)).to_vec();
            assert!(found.iter().all(|found| found.as_ref() == Some(&wanted)));
            assert_eq!(replicates.quantiles(&probabilities), wanted);
            values[77] = f64::NAN;
            assert_eq!(select(&[values], &positions), None);
        }
    }
}
