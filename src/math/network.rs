//! Sorting many small samples at once, one in each lane, by Batcher's merge-exchange network
//! (Knuth, volume 3, algorithm 5.2.2M). No library sorts across lanes.

/// The compare-and-swap steps that sort a fixed number of rows.
#[derive(Clone, Debug, Default)]
pub struct Network(Vec<(u32, u32)>);

impl Network {
    pub fn new(rows: usize) -> Self {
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

    /// Sorts each lane, which holds no NaN, down the rows. It vectorises inside `vectorized!`.
    #[inline(always)]
    pub fn sort<const N: usize>(&self, rows: &mut [[f64; N]]) {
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
