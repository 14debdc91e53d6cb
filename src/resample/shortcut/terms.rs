//! The terms of each row, packed side by side so that one vector addition takes in a whole row.

use std::ops::Range;

use crate::vectorized;

/// The terms that fill a cache line. More go in further packs.
const WIDEST: usize = 8;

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

    pub fn resize(&mut self, rows: usize, count: usize) {
        self.values.resize(rows * Self::padded(count) + WIDEST, 0.0);
        self.start = self.values.as_ptr().align_offset(WIDEST * size_of::<f64>()).min(WIDEST);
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

    pub fn set(&mut self, term: usize, values: &[f64]) {
        let (first, width) = (self.position(term, 0), width(self.count));
        self.values[first..].iter_mut().step_by(width).zip(values).for_each(|(slot, x)| *slot = *x);
    }

    /// One term as a function of the row.
    #[inline(always)]
    pub fn column(&self, term: usize) -> impl Fn(usize) -> f64 + Copy {
        let (values, width) = (&self.values[self.position(term, 0)..], width(self.count));
        move |row| values[row * width]
    }

    pub fn total(&self, term: usize, rows: Range<usize>) -> f64 {
        rows.map(self.column(term)).sum()
    }

    /// Adds to each lane the rows in its list, which count from `first`. `sums` has a row of lanes
    /// for each term, and the list of lane i is `picks[ends[i]..ends[i + 1]]`.
    pub fn add_picked(&self, first: usize, picks: &[u16], ends: &[usize], sums: &mut [f64]) {
        for (pack, sums) in sums.chunks_mut(WIDEST * (ends.len() - 1)).enumerate() {
            let rows = &self.values[self.position(pack * WIDEST, first)..];
            match width(self.count) {
                1 => add_lists::<1, 8>(rows, picks, ends, sums),
                2 => add_lists::<2, 4>(rows, picks, ends, sums),
                4 => add_lists::<4, 4>(rows, picks, ends, sums),
                _ => add_lists::<8, 4>(rows, picks, ends, sums),
            }
        }
    }
}

/// Rows of `W` terms go to `A` accumulators in turn, which hides the latency of an addition.
fn add_lists<const W: usize, const A: usize>(
    rows: &[f64],
    picks: &[u16],
    ends: &[usize],
    sums: &mut [f64],
) {
    let (rows, lanes) = (rows.as_chunks::<W>().0, ends.len() - 1);
    let terms = sums.len() / lanes;
    vectorized!(for (lane, list) in ends.windows(2).enumerate() {
        let (groups, rest) = picks[list[0]..list[1]].as_chunks::<A>();
        let mut totals = [[0.0; W]; A];
        for group in groups {
            for turn in 0..A {
                totals[turn] = plus(totals[turn], rows[usize::from(group[turn])]);
            }
        }
        let mut total = [0.0; W];
        for &pick in rest {
            total = plus(total, rows[usize::from(pick)]);
        }
        for turn in 0..A / 2 {
            total = plus(total, plus(totals[turn], totals[turn + A / 2]));
        }
        for (term, value) in total.iter().enumerate().take(terms) {
            sums[term * lanes + lane] += value;
        }
    });
}

#[inline(always)]
fn plus<const W: usize>(mut a: [f64; W], b: [f64; W]) -> [f64; W] {
    for term in 0..W {
        a[term] += b[term];
    }
    a
}
