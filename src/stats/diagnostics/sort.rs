//! Draws sorted once, for their quantiles and both kinds of rank.
//!
//! A rejected proposal repeats a draw, so what is sorted is runs of equal draws.

use rayon::prelude::*;

use super::{halves, worth_a_thread};
use crate::error::Result;
use crate::stats::buckets::{Valued, sorted};
use crate::task::Task;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Run {
    pub value: f64,
    /// Where it starts, in the split chains laid end to end. Middle draws lie just past their end.
    pub start: u32,
    pub length: u32,
}

impl Valued for Run {
    fn value(&self) -> f64 {
        self.value
    }
}

pub(super) struct Sorted {
    pub runs: Vec<Run>,
    /// The length of a split chain, and of all of them together.
    pub half: usize,
    pub ranked: usize,
    /// The number of draws up to the end of each group of [`Self::GROUP`] runs.
    counts: Vec<usize>,
}

impl Sorted {
    const GROUP: usize = 64;

    /// The chains have one length, at least 1, and fewer than 2³² draws in all, which are finite.
    pub fn new(chains: &[&[f64]], task: &Task) -> Result<Self> {
        let half = chains[0].len() / 2;
        let ranked = 2 * half * chains.len();
        let of_half = |(index, draws): (usize, &[f64])| {
            let mut runs = Vec::with_capacity(half);
            for (chunk, draws) in draws.chunks(RUNS_AT_ONCE).enumerate() {
                task.check()?;
                add_runs(&mut runs, draws, index * half + chunk * RUNS_AT_ONCE);
            }
            Ok(runs)
        };
        let halves = halves(chains).into_par_iter().enumerate().with_min_len(worth_a_thread(half));
        let mut parts: Vec<Vec<Run>> = halves.map(of_half).collect::<Result<_>>()?;
        let middles = chains.iter().filter(|chain| chain.len() % 2 == 1);
        parts.push(
            middles
                .map(|chain| Run { value: chain[half], start: ranked as u32, length: 1 })
                .collect(),
        );
        let runs = sorted(&Vec::from_iter(parts.iter().map(Vec::as_slice)), task)?;
        parts.into_par_iter().with_min_len(worth_a_thread(half)).for_each(drop);
        let total = |group: &[Run]| group.iter().map(|run| run.length as usize).sum();
        let groups = runs.par_chunks(Self::GROUP).with_min_len(worth_a_thread(Self::GROUP));
        let mut counts: Vec<usize> = groups.map(total).collect();
        (1..counts.len()).for_each(|group| counts[group] += counts[group - 1]);
        Ok(Self { runs, half, ranked, counts })
    }

    fn len(&self) -> usize {
        self.counts.last().copied().unwrap_or(0)
    }

    /// The draw with this many before it.
    fn nth(&self, index: usize) -> f64 {
        let group = self.counts.partition_point(|&count| count <= index);
        let mut count = group.checked_sub(1).map_or(0, |before| self.counts[before]);
        let reaches = |run: &&Run| {
            count += run.length as usize;
            count > index
        };
        self.runs.iter().skip(group * Self::GROUP).find(reaches).map_or(f64::NAN, |run| run.value)
    }

    /// R's type 7, rounded as R rounds it, since the tail ESS compares draws with it.
    pub fn quantile(&self, probability: f64) -> f64 {
        if !(0.0..=1.0).contains(&probability) {
            return f64::NAN;
        }
        let place = 1.0 + (self.len() - 1) as f64 * probability;
        let (low, high) = (self.nth(place as usize - 1), self.nth(place.ceil() as usize - 1));
        if low == high { low } else { (1.0 - place.fract()) * low + place.fract() * high }
    }
}

const RUNS_AT_ONCE: usize = 256;

/// Appends the runs of a few draws, with no branch on whether a draw repeats.
fn add_runs(runs: &mut Vec<Run>, draws: &[f64], offset: usize) {
    let (mut starts, mut count) = ([0; RUNS_AT_ONCE + 1], 1);
    for (index, pair) in draws.windows(2).enumerate() {
        starts[count] = index as u32 + 1;
        count += usize::from(pair[0] != pair[1]);
    }
    starts[count] = draws.len() as u32;
    runs.extend(starts[..=count].windows(2).map(|ends| Run {
        value: draws[ends[0] as usize],
        start: offset as u32 + ends[0],
        length: ends[1] - ends[0],
    }));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn agrees_with_a_comparison_sort_on_ties_and_wild_tails() {
        let shapes: [fn(f64) -> f64; 5] = [
            |u| u,
            |u| (u * 3.0).floor(),
            |u| libm::exp(1400.0 * (u - 0.5)),
            |u| 1.0 / (u - 0.5),
            |u| (u - 0.5) * f64::MAX * 2.0,
        ];
        for (shape, length) in
            shapes.into_iter().flat_map(|shape| [7, 20_001, 150_001].map(|n| (shape, n)))
        {
            let mut draws = vec![0.0; 2 * length];
            Stream::new(2, 0).fill_uniform(&mut draws);
            draws.iter_mut().for_each(|draw| *draw = shape(*draw));
            let chains: Vec<&[f64]> = draws.chunks(length).collect();
            let sorted = Sorted::new(&chains, &Task::default()).unwrap();
            draws.sort_by(f64::total_cmp);
            assert!(draws.iter().enumerate().all(|(index, draw)| sorted.nth(index) == *draw));
        }
    }
}
