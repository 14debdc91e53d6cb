//! Sorting many small samples at once, one in each lane, by Batcher's merge-exchange network
//! (Knuth, volume 3, algorithm 5.2.2M). No library sorts across lanes.

use super::simd::{LINE, line_start};

/// Keeps its networks and its room from one sort to the next.
#[derive(Clone, Debug, Default)]
pub struct Sorter {
    /// By the number of rows that each sorts.
    networks: Vec<(usize, Network)>,
    room: Vec<f64>,
}

impl Sorter {
    /// Rows, which hold no NaN, with each lane in order. It vectorises inside `vectorized!`.
    #[inline(always)]
    pub fn sorted<const N: usize>(
        &mut self,
        len: usize,
        row: impl Fn(usize) -> [f64; N],
    ) -> &[[f64; N]] {
        self.room.resize(len * N + LINE, 0.0);
        let start = line_start(&self.room);
        let rows = &mut self.room[start..].as_chunks_mut().0[..len];
        for (index, place) in rows.iter_mut().enumerate() {
            *place = row(index);
        }
        let known = self.networks.iter().position(|network| network.0 == len);
        let position = known.unwrap_or_else(|| {
            self.networks.push((len, Network::new(len)));
            self.networks.len() - 1
        });
        self.networks[position].1.sort(rows);
        rows
    }
}

/// The compare-and-swap steps that sort a fixed number of rows.
#[derive(Clone, Debug)]
struct Network(Vec<(u32, u32)>);

impl Network {
    fn new(rows: usize) -> Self {
        let (n, mut pairs) = (rows as u32, Vec::new());
        let top = n.next_power_of_two() / 2;
        let mut p = top;
        while p > 0 {
            let (mut q, mut r, mut d) = (top, 0, p);
            loop {
                pairs.extend((0..n - d).filter(|i| i & p == r).map(|i| (i, i + d)));
                if q == p {
                    break;
                }
                (d, q, r) = (q - p, q / 2, p);
            }
            p /= 2;
        }
        Self(pairs)
    }

    #[inline(always)]
    fn sort<const N: usize>(&self, rows: &mut [[f64; N]]) {
        for &(upper, lower) in &self.0 {
            let (a, b) = (rows[upper as usize], rows[lower as usize]);
            let (mut least, mut greatest) = ([0.0; N], [0.0; N]);
            for lane in 0..N {
                // Adding zero keeps the compiler from a masked store, which is five times as slow.
                least[lane] = 0.0 + if b[lane] < a[lane] { b[lane] } else { a[lane] };
                greatest[lane] = if a[lane] > b[lane] { a[lane] } else { b[lane] };
            }
            (rows[upper as usize], rows[lower as usize]) = (least, greatest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sorts_every_sequence_of_zeros_and_ones() {
        for n in 0..=12 {
            let network = Network::new(n);
            for bits in 0..1u32 << n {
                let mut rows: Vec<_> = (0..n).map(|row| [f64::from(bits >> row & 1)]).collect();
                network.sort(&mut rows);
                assert!(
                    rows.is_sorted()
                        && rows.as_flattened().iter().sum::<f64>() == f64::from(bits.count_ones())
                );
            }
        }
    }
}
