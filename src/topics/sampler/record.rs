//! What goes into and comes out of each step of a round, for the chains of a group.

use crate::math::lanes::each;

/// The most chains in a group.
pub const QUAD: usize = 4;

/// The positions of a rejecting transition's first details.
pub const ACCEPTED: usize = 0;
pub const LOG_RATIO: usize = 1;

/// One number for each chain.
pub type Lanes = [f64; QUAD];

/// Some values at each step.
#[derive(Clone, Default)]
pub struct Record {
    cells: Vec<Lanes>,
    width: usize,
}

impl Record {
    pub fn new(steps: usize, width: usize) -> Self {
        Self { cells: vec![[0.0; QUAD]; steps * width], width }
    }

    #[inline(always)]
    pub fn at(&self, step: usize) -> &[Lanes] {
        &self.cells[step * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn at_mut(&mut self, step: usize) -> &mut [Lanes] {
        &mut self.cells[step * self.width..][..self.width]
    }

    /// The first steps, three at a time.
    #[inline(always)]
    pub fn in_threes(&self, steps: usize) -> impl Iterator<Item = [&[Lanes]; 3]> {
        let width = self.width;
        let three = self.cells[..steps * width].chunks_exact(3 * width);
        three.map(move |cells| each(|step| &cells[step * width..][..width]))
    }

    #[inline(always)]
    pub fn in_threes_mut(&mut self) -> impl Iterator<Item = [&mut [Lanes]; 3]> {
        let width = self.width;
        self.cells.chunks_exact_mut(3 * width).map(move |cells| {
            let (first, rest) = cells.split_at_mut(width);
            let (second, third) = rest.split_at_mut(width);
            [first, second, &mut third[..width]]
        })
    }

    /// Each chain's sum of one value over the first steps.
    pub fn total(&self, value: usize, steps: usize) -> Lanes {
        let rows = self.cells.chunks_exact(self.width).take(steps);
        rows.fold([0.0; QUAD], |total, row| each(|lane| total[lane] + row[value][lane]))
    }

    /// One value of one chain at every `thin`-th step of a range.
    pub fn column(
        &self,
        value: usize,
        lane: usize,
        steps: std::ops::Range<usize>,
        thin: usize,
    ) -> impl Iterator<Item = f64> {
        let cells = self.cells.get(steps.start * self.width + value..steps.end * self.width);
        cells.unwrap_or_default().iter().step_by(thin * self.width).map(move |cell| cell[lane])
    }

    pub fn set_column(&mut self, value: usize, lane: usize, first: usize, values: &[f64]) {
        let rows = self.cells[first * self.width..].chunks_exact_mut(self.width);
        rows.zip(values).for_each(|(row, &new)| row[value][lane] = new);
    }
}
