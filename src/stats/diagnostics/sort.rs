//! Draws sorted once, for their quantiles and both kinds of rank.
//!
//! A rejected proposal repeats a draw, so what is sorted is runs of equal draws. Dealing them into
//! buckets by value is several times faster than a library's comparison sort.

use rayon::prelude::*;

use super::{CHUNK, filled, halves, worth_a_thread};
use crate::error::Result;
use crate::task::Task;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Run {
    pub value: f64,
    /// Where it starts, in the split chains laid end to end. Middle draws lie just past their end.
    pub start: u32,
    pub length: u32,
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
        let runs = sorted(&Vec::from_iter(parts.iter().map(Vec::as_slice)), 0, task)?;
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

/// Deals runs into buckets of equal width, sorts the full buckets in the same way, and leaves the
/// rest to an insertion sort. The order of ties does not depend on the number of threads.
fn sorted(parts: &[&[Run]], depth: usize, task: &Task) -> Result<Vec<Run>> {
    const IN_CACHE: usize = 1 << 14;
    const FULL: usize = 24;
    let len = parts.iter().map(|part| part.len()).sum();
    let is_long = len > 4 * CHUNK;
    let pieces = || Vec::from_iter(parts.iter().flat_map(|part| part.chunks(2 * CHUNK)));
    let (low, high) = if is_long {
        pieces().into_par_iter().map(bounds).reduce(|| bounds(&[]), widened)
    } else {
        parts.iter().copied().map(bounds).fold(bounds(&[]), widened)
    };
    let buckets = if len > IN_CACHE { 1024 } else { 2 * len };
    let scale = (buckets as f64 - 0.5) / (high - low);
    if depth > 5 || !scale.is_normal() {
        let mut runs = parts.concat();
        runs.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        return Ok(runs);
    }
    let mut dealt = filled(Run::default(), len);
    let bucket = |value| ((value - low) * scale) as u32 as usize;
    let ends = if is_long {
        deal_on_all_threads(&pieces(), &mut dealt, buckets, bucket, task)?
    } else {
        deal(parts, &mut dealt, buckets, bucket)
    };
    // Stretches of sparse buckets alternate with full ones.
    let (mut rest, mut stretches, mut start, mut taken) = (dealt.as_mut_slice(), Vec::new(), 0, 0);
    for end in ends.into_iter().map(|end| end as usize) {
        if end - start > FULL {
            let (stretch, after) = rest.split_at_mut(end - taken);
            stretches.push(stretch.split_at_mut(start - taken));
            (rest, taken) = (after, end);
        }
        start = end;
    }
    insertion_sort(rest);
    let sort = |(sparse, full): (&mut [Run], &mut [Run])| {
        insertion_sort(sparse);
        sorted(&[full], depth + 1, task).map(|runs| full.copy_from_slice(&runs))
    };
    if len > IN_CACHE {
        task.check()?;
        stretches.into_par_iter().try_for_each(sort)?;
    } else {
        stretches.into_iter().try_for_each(sort)?;
    }
    Ok(dealt)
}

fn bounds(runs: &[Run]) -> (f64, f64) {
    runs.iter().map(|run| (run.value, run.value)).fold((f64::MAX, f64::MIN), widened)
}

fn widened(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    (if b.0 < a.0 { b.0 } else { a.0 }, if b.1 > a.1 { b.1 } else { a.1 })
}

fn counts(parts: &[&[Run]], buckets: usize, bucket: impl Fn(f64) -> usize) -> Vec<u32> {
    let mut counts = vec![0; buckets];
    parts.iter().copied().flatten().for_each(|run| counts[bucket(run.value)] += 1);
    counts
}

/// Puts the runs in order of bucket, and gives where each bucket ends.
fn deal(
    parts: &[&[Run]],
    dealt: &mut [Run],
    buckets: usize,
    bucket: impl Fn(f64) -> usize,
) -> Vec<u32> {
    let mut next = counts(parts, buckets, &bucket);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    parts.iter().copied().flatten().for_each(|run| {
        let place = &mut next[bucket(run.value)];
        dealt[*place as usize] = *run;
        *place += 1;
    });
    next
}

/// As [`deal`]. Each piece has its own room in each bucket.
fn deal_on_all_threads(
    pieces: &[&[Run]],
    mut dealt: &mut [Run],
    buckets: usize,
    bucket: impl Fn(f64) -> usize + Sync,
    task: &Task,
) -> Result<Vec<u32>> {
    let counts: Vec<_> =
        pieces.par_iter().map(|piece| counts(&[piece], buckets, &bucket)).collect();
    let mut rooms = Vec::from_iter(pieces.iter().map(|_| Vec::with_capacity(buckets)));
    let (len, mut ends) = (dealt.len(), Vec::new());
    for at in 0..buckets {
        for (rooms, counts) in rooms.iter_mut().zip(&counts) {
            rooms.push(dealt.split_off_mut(..counts[at] as usize).unwrap_or_default().iter_mut());
        }
        ends.push((len - dealt.len()) as u32);
    }
    pieces.par_iter().zip(rooms).try_for_each(|(piece, mut rooms)| {
        for run in *piece {
            rooms[bucket(run.value)].next().into_iter().for_each(|place| *place = *run);
        }
        task.check()
    })?;
    Ok(ends)
}

fn insertion_sort(runs: &mut [Run]) {
    for end in 1..runs.len() {
        let (run, mut place) = (runs[end], end);
        if runs[end - 1].value <= run.value {
            continue;
        }
        while place > 0 && runs[place - 1].value > run.value {
            runs[place] = runs[place - 1];
            place -= 1;
        }
        runs[place] = run;
    }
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
