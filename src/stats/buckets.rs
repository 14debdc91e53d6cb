//! Sorting by dealing into buckets of equal width. Full buckets are sorted in the same way, and the rest
//! by insertion. It is written by hand because it is several times faster than a comparison sort.

use rayon::prelude::*;

use super::fresh;
use crate::error::Result;
use crate::task::Task;

/// A thread takes this many items at a time.
const PIECE: usize = 1 << 17;
const NO_BOUNDS: (f64, f64) = (f64::MAX, f64::MIN);

/// What is sorted by a value, which is not NaN.
pub trait Valued: Copy + Default + Send + Sync {
    fn value(&self) -> f64;
}

/// The items of all the parts, fewer than 2³², by rising value. The order of ties does not depend on the
/// number of threads.
pub fn sorted<T: Valued>(parts: &[&[T]], task: &Task) -> Result<Vec<T>> {
    sorted_at(parts, 0, task)
}

fn sorted_at<T: Valued>(parts: &[&[T]], depth: usize, task: &Task) -> Result<Vec<T>> {
    const IN_CACHE: usize = 1 << 14;
    const FULL: usize = 24;
    let len = parts.iter().map(|part| part.len()).sum();
    let is_long = len > 2 * PIECE;
    let pieces = || Vec::from_iter(parts.iter().flat_map(|part| part.chunks(PIECE)));
    let (low, high) = if is_long {
        pieces().into_par_iter().map(bounds).reduce(|| NO_BOUNDS, widened)
    } else {
        parts.iter().copied().map(bounds).fold(NO_BOUNDS, widened)
    };
    let buckets = if len > IN_CACHE { 1024 } else { 2 * len };
    let scale = (buckets as f64 - 0.5) / (high - low);
    if depth > 5 || !scale.is_normal() {
        let mut items = parts.concat();
        items.sort_unstable_by(|a, b| a.value().total_cmp(&b.value()));
        return Ok(items);
    }
    let mut dealt = fresh::filled(T::default(), len);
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
    let sort = |(sparse, full): (&mut [T], &mut [T])| {
        insertion_sort(sparse);
        sorted_at(&[full], depth + 1, task).map(|items| full.copy_from_slice(&items))
    };
    if len > IN_CACHE {
        task.check()?;
        stretches.into_par_iter().try_for_each(sort)?;
    } else {
        stretches.into_iter().try_for_each(sort)?;
    }
    Ok(dealt)
}

fn bounds<T: Valued>(items: &[T]) -> (f64, f64) {
    items.iter().map(|item| (item.value(), item.value())).fold(NO_BOUNDS, widened)
}

fn widened(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    (if b.0 < a.0 { b.0 } else { a.0 }, if b.1 > a.1 { b.1 } else { a.1 })
}

fn counts<T: Valued>(parts: &[&[T]], buckets: usize, bucket: impl Fn(f64) -> usize) -> Vec<u32> {
    let mut counts = vec![0; buckets];
    parts.iter().copied().flatten().for_each(|item| counts[bucket(item.value())] += 1);
    counts
}

/// Puts the items in order of bucket, and gives where each bucket ends.
fn deal<T: Valued>(
    parts: &[&[T]],
    dealt: &mut [T],
    buckets: usize,
    bucket: impl Fn(f64) -> usize,
) -> Vec<u32> {
    let mut next = counts(parts, buckets, &bucket);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    parts.iter().copied().flatten().for_each(|item| {
        let place = &mut next[bucket(item.value())];
        dealt[*place as usize] = *item;
        *place += 1;
    });
    next
}

/// As [`deal`]. Each piece has its own room in each bucket.
fn deal_on_all_threads<T: Valued>(
    pieces: &[&[T]],
    mut dealt: &mut [T],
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
        for item in *piece {
            rooms[bucket(item.value())].next().into_iter().for_each(|place| *place = *item);
        }
        task.check()
    })?;
    Ok(ends)
}

fn insertion_sort<T: Valued>(items: &mut [T]) {
    for end in 1..items.len() {
        let (item, mut place) = (items[end], end);
        if items[end - 1].value() <= item.value() {
            continue;
        }
        while place > 0 && items[place - 1].value() > item.value() {
            items[place] = items[place - 1];
            place -= 1;
        }
        items[place] = item;
    }
}
