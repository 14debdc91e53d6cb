//! The rows dealt into folds for cross-validation.

use crate::random::Stream;

pub struct Folds {
    order: Vec<usize>,
    pub count: usize,
}

impl Folds {
    /// A fold for each row.
    pub fn leave_one_out(rows: usize) -> Self {
        Self { order: (0..rows).collect(), count: rows }
    }

    /// Sizes differ by at most 1.
    pub fn random(rows: usize, count: usize, stream: &mut Stream) -> Self {
        let mut folds = Self { count, ..Self::leave_one_out(rows) };
        stream.shuffle(&mut folds.order, 1);
        folds
    }

    /// The values of some columns in one fold.
    pub fn gather<'a>(
        &self,
        fold: usize,
        columns: impl IntoIterator<Item = &'a Vec<f64>>,
    ) -> Vec<Vec<f64>> {
        let end = |fold: usize| fold * self.order.len() / self.count;
        let rows = &self.order[end(fold)..end(fold + 1)];
        columns.into_iter().map(|column| rows.iter().map(|&row| column[row]).collect()).collect()
    }
}
