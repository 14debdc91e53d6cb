//! The terms of each row, packed side by side so that one vector addition takes in a whole row.

use std::ops::{Add, Range};

use fearless_simd::{Simd, SimdFrom, f64x2, f64x4, f64x8};
use rayon::prelude::*;

use crate::error::Result;
use crate::math::simd::{LINE, line_start};
use crate::task::Task;
use crate::vectorized;

/// The terms that fill a cache line. More go in further packs.
const WIDEST: usize = LINE;

#[derive(Clone, Debug, Default)]
pub struct Terms {
    values: Vec<f64>,
    /// Where the first pack starts, which is at a cache line.
    start: usize,
    rows: usize,
    count: usize,
}

fn width(count: usize) -> usize {
    count.next_power_of_two().min(WIDEST)
}

impl Terms {
    /// The values that a row of `count` terms takes.
    pub fn padded(count: usize) -> usize {
        count.next_multiple_of(width(count))
    }

    fn resize(&mut self, rows: usize, count: usize) {
        let len = rows * Self::padded(count) + WIDEST;
        if self.values.len() != len {
            self.values = vec![0.0; len];
        }
        self.start = line_start(&self.values);
        (self.rows, self.count) = (rows, count);
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    fn position(&self, term: usize, row: usize) -> usize {
        self.start + (term / WIDEST * self.rows + row) * width(self.count) + term % WIDEST
    }

    /// `compute(term, first, out)` gives one term in some rows from the `first`.
    pub fn fill(
        &mut self,
        rows: usize,
        count: usize,
        compute: impl Fn(usize, usize, &mut [f64]) + Sync,
        task: &Task,
    ) -> Result<()> {
        const PART: usize = 256;
        self.resize(rows, count);
        for first in (0..count).step_by(WIDEST) {
            let (start, width) = (self.position(first, 0), width(count));
            let fill = |(part, values): (usize, &mut [f64])| {
                let own = &mut [0.0; PART][..values.len() / width];
                for term in first..count.min(first + WIDEST) {
                    compute(term, part * PART, own);
                    values
                        .chunks_exact_mut(width)
                        .zip(&*own)
                        .for_each(|(row, x)| row[term - first] = *x);
                }
                task.check()
            };
            self.values[start..][..rows * width]
                .par_chunks_mut(PART * width)
                .enumerate()
                .with_min_len(64)
                .try_for_each(fill)?;
        }
        Ok(())
    }

    /// Becomes the sums of each ordered pair of n rows, followed by those rows themselves.
    pub fn pair_up(&mut self, singles: &Self) {
        let (n, width) = (singles.rows, width(singles.count));
        self.resize(n * n + n, singles.count);
        for term in (0..self.count).step_by(WIDEST) {
            let (rows, first) =
                (&singles.values[singles.position(term, 0)..][..n * width], self.position(term, 0));
            let (pairs, alone) = self.values[first..].split_at_mut(n * rows.len());
            alone[..rows.len()].copy_from_slice(rows);
            vectorized!(for (row, pairs) in rows.chunks(width).zip(pairs.chunks_mut(rows.len())) {
                let repeated: [f64; WIDEST] = std::array::from_fn(|at| row[at & (width - 1)]);
                let ((lines, rest), (others, last)) = (pairs.as_chunks_mut(), rows.as_chunks());
                lines.iter_mut().zip(others).for_each(|(line, other)| add(line, other, &repeated));
                (0..rest.len()).for_each(|at| rest[at] = last[at] + repeated[at]);
            });
        }
    }

    /// Reads some rows in order, which brings them to the cache faster than random reads do.
    pub fn fetch(&self, rows: Range<usize>) {
        for term in (0..self.count).step_by(WIDEST) {
            let values =
                &self.values[self.position(term, rows.start)..self.position(term, rows.end)];
            std::hint::black_box(values.iter().step_by(WIDEST).fold(0, |all, x| all ^ x.to_bits()));
        }
    }

    /// One term as a function of the row.
    #[inline(always)]
    pub fn column(&self, term: usize) -> impl Fn(usize) -> f64 + Copy {
        let (values, width) = (&self.values[self.position(term, 0)..], width(self.count));
        move |row| values[row * width]
    }

    /// Adds to each lane the rows in its list, which count from `first`. `sums` has a row of lanes
    /// for each term, and the list of lane i is `picks[ends[i]..ends[i + 1]]`.
    pub fn add_picked(&self, first: usize, picks: &[u16], ends: &[usize], sums: &mut [f64]) {
        for (pack, sums) in sums.chunks_mut(WIDEST * (ends.len() - 1)).enumerate() {
            let rows = &self.values[self.position(pack * WIDEST, first)..];
            let lists = Lists { rows, picks, ends };
            match width(self.count) {
                1 => lists.add::<_, 1, 8>(sums, |[term]| term, |sum| [sum]),
                2 => {
                    vectorized!(simd => lists.add::<_, 2, 4>(sums, vector::<_, f64x2<_>, _>(simd), Into::into))
                }
                4 => {
                    vectorized!(simd => lists.add::<_, 4, 4>(sums, vector::<_, f64x4<_>, _>(simd), Into::into))
                }
                _ => {
                    vectorized!(simd => lists.add::<_, 8, 4>(sums, vector::<_, f64x8<_>, _>(simd), Into::into))
                }
            }
        }
    }
}

#[inline(always)]
fn add(out: &mut [f64; WIDEST], a: &[f64; WIDEST], b: &[f64; WIDEST]) {
    *out = std::array::from_fn(|at| a[at] + b[at]);
}

#[inline(always)]
fn vector<S: Simd, V: SimdFrom<[f64; W], S>, const W: usize>(simd: S) -> impl Fn([f64; W]) -> V {
    #[inline(always)]
    move |row| V::simd_from(simd, row)
}

struct Lists<'a> {
    rows: &'a [f64],
    picks: &'a [u16],
    ends: &'a [usize],
}

impl Lists<'_> {
    /// Rows of `W` terms go to `A` accumulators in turn, which hides the latency of an addition.
    #[inline(always)]
    fn add<V: Copy + Add<Output = V>, const W: usize, const A: usize>(
        &self,
        sums: &mut [f64],
        pack: impl Fn([f64; W]) -> V,
        unpack: impl Fn(V) -> [f64; W],
    ) {
        let (rows, lanes) = (self.rows.as_chunks::<W>().0, self.ends.len() - 1);
        let terms = sums.len() / lanes;
        for (lane, list) in self.ends.windows(2).enumerate() {
            let (groups, rest) = self.picks[list[0]..list[1]].as_chunks::<A>();
            let mut totals = [pack([-0.0; W]); A];
            for group in groups {
                for turn in 0..A {
                    totals[turn] = totals[turn] + pack(rows[usize::from(group[turn])]);
                }
            }
            for (turn, total) in totals.iter_mut().enumerate() {
                if let Some(&pick) = rest.get(turn) {
                    *total = *total + pack(rows[usize::from(pick)]);
                }
            }
            let mut total = totals[0] + totals[A / 2];
            for turn in 1..A / 2 {
                total = total + (totals[turn] + totals[turn + A / 2]);
            }
            for (term, value) in unpack(total).iter().enumerate().take(terms) {
                sums[term * lanes + lane] += value;
            }
        }
    }
}
