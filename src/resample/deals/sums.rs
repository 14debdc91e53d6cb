//! The sum of a term under each deal.

use super::{Deals, Sides};
use crate::vectorized;

impl Deals {
    /// The sum of a term over every deal of eight rows is tabulated, and then read by each lane.
    pub(super) fn add_by_tables(
        &self,
        sides: Sides,
        term: impl Fn(usize) -> f64,
        sums: &mut [f64],
    ) {
        let mut tables = [[0.0; 256]; 8];
        for (first, words) in (0..).step_by(64).zip(self.masks.chunks_exact(self.lanes)) {
            let (used, mut either) = (64.min(self.rows - first), [[0.0; 2]; 64]);
            for (bit, beyond) in sides.into_iter().enumerate() {
                let Some(beyond) = beyond else { continue };
                (0..used).for_each(|at| either[at][bit] = term(first + at + beyond));
            }
            let bytes = used.div_ceil(8);
            vectorized!(
                for (table, rows) in tables[..bytes].iter_mut().zip(either.as_chunks().0) {
                    tabulate(rows, table);
                }
            );
            if bytes == tables.len() {
                read(&tables, words, sums);
            } else {
                read(&tables[..bytes], words, sums);
            }
        }
    }

    /// The many are the total less the few, unless the few hold most of it.
    pub(super) fn add_few(
        &self,
        rest_of: Option<[f64; 2]>,
        term: impl Fn(usize) -> f64,
        sums: &mut [f64],
    ) {
        for (sum, few) in sums.iter_mut().zip(self.few.chunks(self.few.len() / self.lanes)) {
            let terms = few.iter().map(|&row| term(row as usize));
            let (own, size) = terms.fold((0.0, 0.0), |(own, size), t| (own + t, size + t.abs()));
            *sum = match rest_of {
                None => own,
                Some([total, whole]) if size <= 0.9 * whole => total - own,
                Some(_) => f64::NAN,
            };
        }
    }
}

/// The sum of eight rows for each byte that says which of its two values each takes.
#[inline(always)]
fn tabulate([a, b, c, d, e, f, g, h]: &[[f64; 2]; 8], table: &mut [f64; 256]) {
    let low: [f64; 16] = sums_of(&sums_of::<2, 4>(a, b), &sums_of(c, d));
    let high: [f64; 16] = sums_of(&sums_of::<2, 4>(e, f), &sums_of(g, h));
    for (entries, high) in table.as_chunks_mut::<16>().0.iter_mut().zip(high) {
        entries.iter_mut().zip(low).for_each(|(entry, low)| *entry = low + high);
    }
}

/// All N² sums of one from each.
#[inline(always)]
fn sums_of<const N: usize, const SQUARE: usize>(low: &[f64; N], high: &[f64; N]) -> [f64; SQUARE] {
    let mut sums = [0.0; SQUARE];
    for (at, sum) in sums.iter_mut().enumerate() {
        *sum = low[at % N] + high[at / N];
    }
    sums
}

/// Adds to each lane what the bytes of its word find in the tables.
#[inline(always)]
fn read(tables: &[[f64; 256]], words: &[u64], sums: &mut [f64]) {
    for (sum, word) in sums.iter_mut().zip(words) {
        let entries =
            tables.iter().zip(word.to_le_bytes()).map(|(table, byte)| table[usize::from(byte)]);
        *sum += entries.sum::<f64>();
    }
}
