//! The draws of one chain, a column after another in one allocation that grows in place.

#[derive(Default)]
pub struct Matrix {
    values: Vec<f64>,
    /// The room in each column.
    stride: usize,
    pub rows: usize,
}

impl Matrix {
    pub fn column(&self, index: usize) -> &[f64] {
        &self.values[index * self.stride..][..self.rows]
    }

    /// Makes room for `rows` rows in all, and a little more, so that moving the columns is rare.
    pub fn reserve(&mut self, rows: usize, columns: usize) {
        if rows <= self.stride {
            return;
        }
        // An odd stride keeps the columns out of each other's cache sets.
        let stride = rows.max(self.stride + self.stride / 6) | 1;
        if self.rows == 0 {
            self.values = vec![0.0; stride * columns];
        } else {
            self.values.reserve_exact(stride * columns - self.values.len());
            self.values.resize(stride * columns, 0.0);
            for index in (1..columns).rev() {
                let start = index * self.stride;
                self.values.copy_within(start..start + self.rows, index * stride);
            }
        }
        self.stride = stride;
    }

    /// Appends rows, of which the fields in `used` are its columns.
    pub fn append(&mut self, rows: &[&[f64]], used: &[usize]) {
        const TILE: usize = 32;
        self.reserve(self.rows + rows.len(), used.len());
        for tile in rows.chunks(TILE) {
            for (column, &field) in self.values.chunks_exact_mut(self.stride).zip(used) {
                for (value, row) in column[self.rows..].iter_mut().zip(tile) {
                    *value = row[field];
                }
            }
            self.rows += tile.len();
        }
    }
}
