//! Walker's alias table for a fixed discrete law, built by Vose's method. It is written by hand so
//! that one word gives both the cell and the coin; the library's takes two draws and is too slow.

use super::Stream;

#[derive(Debug)]
pub struct Alias {
    /// A power of two of them, and at least two.
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, Debug)]
struct Cell {
    /// A word under this takes the first value.
    threshold: u64,
    values: [f64; 2],
}

impl Alias {
    /// The law with these values and weights, of which there is at least one that is positive.
    pub fn new(values: impl IntoIterator<Item = f64>, weights: &[f64]) -> Self {
        let len = weights.len().next_power_of_two().max(2);
        let scale = len as f64 / weights.iter().sum::<f64>();
        let mut shares: Vec<f64> = weights.iter().map(|weight| weight * scale).collect();
        let mut cells: Vec<Cell> = (values.into_iter().take(weights.len()))
            .map(|value| Cell { threshold: u64::MAX, values: [value; 2] })
            .collect();
        let likeliest = (0..weights.len()).max_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        cells.resize(len, cells[likeliest.unwrap_or(0)]);
        shares.resize(len, 0.0);
        let (mut short, mut full): (Vec<_>, Vec<_>) =
            (0..len).partition(|&cell| shares[cell] < 1.0);
        while let (Some(taker), Some(&giver)) = (short.pop(), full.last()) {
            cells[taker].threshold = (shares[taker] * u64::MAX as f64) as u64;
            cells[taker].values[1] = cells[giver].values[0];
            shares[giver] -= 1.0 - shares[taker];
            if shares[giver] < 1.0 {
                short.extend(full.pop());
            }
        }
        Self { cells }
    }

    #[inline(always)]
    pub fn value(&self, word: u64) -> f64 {
        let cell = &self.cells[word as usize & (self.cells.len() - 1)];
        cell.values[usize::from(word >= cell.threshold)]
    }

    pub fn fill(&self, stream: &mut Stream, out: &mut [f64]) {
        for part in out.chunks_mut(1024) {
            stream.fill_words(bytemuck::cast_slice_mut(part));
            part.iter_mut().for_each(|slot| *slot = self.value(slot.to_bits()));
        }
    }
}
