//! Draws replaced by their ranks, and by the normal scores of their ranks.

use rayon::prelude::*;

use super::equal_lengths;
use super::rhat::Variances;
use super::sort::{Run, Sorted};
use crate::error::Result;
use crate::math::special::fill_normal_quantile;
use crate::stats::{Moments, fresh};
use crate::task::Task;
use crate::vectorized;

/// Ranks are turned into scores this many at a time.
const BATCH: usize = 256;

/// Blom's normal score Φ⁻¹((r − 3/8)/(S + 1/4)) of each rank r among S draws.
pub(super) struct Scores {
    draws: usize,
    /// By 2r, since ties share the mean of their ranks. Empty unless it pays.
    table: Vec<f64>,
}

impl Scores {
    pub fn new(draws: usize, parameters: usize) -> Self {
        let mut scores = Self { draws, table: Vec::new() };
        if parameters > 2 && draws <= 1 << 20 {
            let mut table: Vec<f64> =
                (0..2 * draws + 2).map(|twice_rank| twice_rank as f64 / 2.0).collect();
            table.par_chunks_mut(BATCH).with_min_len(16).for_each(|ranks| scores.convert(ranks));
            scores.table = table;
        }
        scores
    }

    /// Replaces up to [`BATCH`] ranks by their scores.
    fn convert(&self, ranks: &mut [f64]) {
        if !self.table.is_empty() {
            return ranks.iter_mut().for_each(|rank| *rank = self.table[(2.0 * *rank) as usize]);
        }
        let (mut shares, draws) = ([0.0; BATCH], self.draws as f64);
        vectorized!({
            for (share, rank) in shares.iter_mut().zip(&*ranks) {
                *share = (rank - 0.375) / (draws + 0.25);
            }
            fill_normal_quantile(&shares[..ranks.len()], ranks);
        });
    }
}

/// Hands out ranks to runs that come in rising order of value.
struct Ranker<'a> {
    sorted: &'a Sorted,
    below: usize,
}

impl Ranker<'_> {
    /// Visits each run with what `convert` makes of the mean rank of its ties, which it is given a batch
    /// at a time. Middle draws take up no rank.
    #[inline]
    fn rank(
        &mut self,
        mut runs: &[Run],
        task: &Task,
        convert: impl Fn(&mut [f64]),
        mut visit: impl FnMut(&Run, f64),
    ) -> Result<()> {
        let weight = |run: &Run| {
            if run.start as usize == self.sorted.ranked { 0 } else { run.length as usize }
        };
        let (mut ranks, mut groups) = ([0.0; BATCH], [&runs[..0]; BATCH]);
        while !runs.is_empty() {
            task.check()?;
            let mut len = 0;
            for ties in runs.chunk_by(|a, b| a.value == b.value).take(BATCH) {
                let count: usize = ties.iter().map(weight).sum();
                (ranks[len], groups[len]) =
                    ((2 * self.below + count + 1) as i64 as f64 / 2.0, ties);
                (self.below, runs, len) = (self.below + count, &runs[ties.len()..], len + 1);
            }
            convert(&mut ranks[..len]);
            for (ties, &converted) in groups.iter().zip(&ranks[..len]) {
                ties.iter().for_each(|run| visit(run, converted));
            }
        }
        Ok(())
    }
}

/// The normal scores of the split chains, end to end.
pub(super) fn normal_scores(sorted: &Sorted, scores: &Scores, task: &Task) -> Result<Vec<f64>> {
    let mut normal = fresh::filled(f64::NAN, sorted.ranked + 1);
    let place = |run: &Run, score| normal[run.start as usize] = score;
    Ranker { sorted, below: 0 }.rank(&sorted.runs, task, |ranks| scores.convert(ranks), place)?;
    normal.pop();
    // Only the first draw of each run has its score yet.
    if sorted.runs.len() != sorted.ranked || sorted.runs.iter().any(|run| run.length > 1) {
        let mut latest = 0;
        for score in &mut normal {
            latest = std::hint::select_unpredictable(score.is_nan(), latest, score.to_bits());
            *score = f64::from_bits(latest);
        }
    }
    Ok(normal)
}

/// The split R-hat of the normal scores of |x − median|, which sees chains that differ in spread.
pub(super) fn folded_rhat(sorted: &Sorted, scores: &Scores, task: &Task) -> Result<f64> {
    let (half, halves) = (sorted.half as u32, sorted.ranked / sorted.half);
    // Σz and Σz² for each split chain, and then for the middle draws.
    let mut sums = vec![(0.0, 0.0); halves + 1];
    let mut add = |run: &Run, score: f64| {
        let (sum, term) = (&mut sums[(run.start / half) as usize], f64::from(run.length) * score);
        *sum = (sum.0 + term, sum.1 + term * score);
    };
    let (mut folding, mut ranker) = (Folding::new(sorted), Ranker { sorted, below: 0 });
    let mut folded = Vec::new();
    while folding.next_into(&mut folded) {
        ranker.rank(&folded, task, |ranks| scores.convert(ranks), &mut add)?;
    }
    let n = f64::from(half);
    let means: Vec<f64> = sums[..halves].iter().map(|(sum, _)| sum / n).collect();
    let squares: f64 = sums[..halves].iter().map(|(sum, squares)| squares - sum * sum / n).sum();
    let within = squares.max(0.0) / (n - 1.0) / halves as f64;
    Ok(Variances { draws: sorted.half, within, between: Moments::of(&means).variance() }.rhat())
}

/// The runs by distance from the median, from merging those below it with those above.
struct Folding<'a> {
    runs: &'a [Run],
    median: f64,
    /// The runs from `low` up to `high` have been taken.
    low: usize,
    high: usize,
}

impl<'a> Folding<'a> {
    fn new(sorted: &'a Sorted) -> Self {
        let median = sorted.quantile(0.5);
        let middle = sorted.runs.partition_point(|run| run.value < median);
        Self { runs: &sorted.runs, median, low: middle, high: middle }
    }

    /// Gives the next runs, without parting ties. Returns whether there were any.
    fn next_into(&mut self, folded: &mut Vec<Run>) -> bool {
        const AT_ONCE: usize = 1024;
        let Self { runs, median, mut low, mut high } = *self;
        let distance =
            |index: usize| runs.get(index).map_or(f64::INFINITY, |run| (run.value - median).abs());
        let mut latest = f64::NAN;
        folded.clear();
        while high - low < runs.len() {
            let down = (distance(low.wrapping_sub(1)) < distance(high)) | (high == runs.len());
            let run = runs[std::hint::select_unpredictable(down, low.wrapping_sub(1), high)];
            let value = (run.value - median).abs();
            if folded.len() >= AT_ONCE && value != latest {
                break;
            }
            folded.push(Run { value, ..run });
            (low, high, latest) = (low - usize::from(down), high + usize::from(!down), value);
        }
        (self.low, self.high) = (low, high);
        !folded.is_empty()
    }
}

/// For each chain, the share of its draws whose rank among all draws falls in each of `bins` equal
/// bins. Chains that agree give flat histograms. Empty if a draw is not finite.
pub fn rank_histograms(chains: &[&[f64]], bins: usize, task: &Task) -> Result<Vec<Vec<f64>>> {
    let chains = equal_lengths(chains);
    let draws = chains.iter().map(|chain| chain.len()).sum::<usize>();
    let finite = chains.iter().all(|chain| chain.iter().all(|draw| draw.is_finite()));
    if !finite || bins == 0 || draws < 2 * chains.len().max(1) || u32::try_from(draws).is_err() {
        return Ok(Vec::new());
    }
    let sorted = Sorted::new(&chains, task)?;
    let mut shares = vec![vec![0.0; bins]; chains.len()];
    Ranker { sorted: &sorted, below: 0 }.rank(
        &sorted.runs,
        task,
        |_| (),
        |run, rank| {
            let bin = (((2.0 * rank) as usize - 1) * bins / (2 * sorted.ranked)).min(bins - 1);
            if let Some(shares) = shares.get_mut(run.start as usize / (2 * sorted.half)) {
                shares[bin] += f64::from(run.length) / (2 * sorted.half) as f64;
            }
        },
    )?;
    Ok(shares)
}
