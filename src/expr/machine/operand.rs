//! The arguments of a step, as its kernel sees them.

use crate::math::network::Sorter;

/// Rows of lanes. A constant has one lane, which every trial shares.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub values: &'a [f64],
    pub rows: usize,
    pub lanes: usize,
    /// The rows in use in each lane, if that varies.
    pub counts: Option<&'a [f64]>,
}

impl<'a> Operand<'a> {
    pub fn constant(values: &'a [f64]) -> Self {
        Self { values, rows: values.len(), lanes: 1, counts: None }
    }

    /// The lanes of one row. A single row stands for every row.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &'a [f64] {
        &self.values[if self.rows == 1 { 0 } else { row * self.lanes }..][..self.lanes]
    }

    #[inline(always)]
    pub fn at(&self, row: usize, lane: usize) -> f64 {
        self.row(row)[if self.lanes == 1 { 0 } else { lane }]
    }

    pub fn len(&self, lane: usize) -> usize {
        self.counts.map_or(self.rows, |counts| self.rows.min(counts[lane] as usize))
    }

    /// The values of one trial.
    #[inline(always)]
    pub fn down(&self, lane: usize) -> impl Iterator<Item = f64> {
        let (values, lanes, first) = (self.values, self.lanes, lane.min(self.lanes - 1));
        (0..self.len(lane)).map(move |row| values[first + row * lanes])
    }

    /// The values of one trial, copied to `buffer` if they are not side by side.
    pub fn lane<'b>(&self, lane: usize, buffer: &'b mut Vec<f64>) -> &'b [f64]
    where
        'a: 'b,
    {
        if self.lanes == 1 {
            &self.values[..self.len(lane)]
        } else {
            self.copy_of_lane(lane, buffer)
        }
    }

    pub fn copy_of_lane<'b>(&self, lane: usize, buffer: &'b mut Vec<f64>) -> &'b mut [f64] {
        buffer.clear();
        if self.lanes == 1 {
            buffer.extend_from_slice(&self.values[..self.len(lane)]);
        } else {
            buffer.extend(self.down(lane));
        }
        buffer
    }
}

/// Copies a row of one value or of all lanes.
pub fn spread(row: &[f64], out: &mut [f64]) {
    if let [value] = *row { out.fill(value) } else { out.copy_from_slice(row) }
}

/// Working space that kernels reuse.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    pub buffers: [Vec<f64>; 2],
    pub sorter: Sorter,
}
