//! Which rows a run uses: those that `--where` chooses, and that lack no value in use.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Input, by_row, columns_named};
use crate::data::{Column, Kind, Table};
use crate::error::{Error, Result, listing};
use crate::report::Note;
use crate::report::number::count;
use crate::{expr, refuse};

impl Input {
    /// Keeps the rows where a typed condition holds.
    pub(super) fn keep_where(&mut self, condition: &str, memory: u64) -> Result<()> {
        let source = expr::parse(condition)?;
        let named = columns_named(&self.table, &source)?;
        let used: Vec<usize> = named.iter().map(|(_, index)| *index).collect();
        // The rows past the end of a short column are lost too, so they are counted.
        self.drop_incomplete(&used, self.table.rows())?;
        let is_condition = |(values, is_logical): &(Arc<[f64]>, bool)| {
            *is_logical || values.iter().all(|&value| value == 0.0 || value == 1.0)
        };
        let values = by_row(&source, &named, &self.table.columns, memory)?;
        let Some((holds, _)) = values.filter(is_condition) else {
            refuse!("--where needs a condition on each row, such as 'x > 0' or 'group == \"a\"'");
        };
        let kept: Vec<usize> = (0..holds.len()).filter(|&row| holds[row] == 1.0).collect();
        if kept.is_empty() {
            refuse!("--where keeps no row of {}", self.table.name);
        }
        let undefined = holds.iter().filter(|value| value.is_nan()).count() as u64;
        if undefined > 0 {
            let (undefined, rows) = (count(undefined), count(holds.len() as u64));
            let message =
                format!("Dropped {undefined} of {rows} rows, where --where is undefined.");
            self.notes.push(Note { code: "dropped-rows", message });
        }
        self.table = Arc::new(self.table.select(&kept));
        Ok(())
    }

    /// Drops the rows in which a column in use, given by position, is missing. Afterwards those
    /// columns have one length and no gaps. Typed columns of unequal length are refused.
    pub fn drop_missing(&mut self, used: &[usize]) -> Result<()> {
        let rows = used.iter().map(|&index| self.table.columns[index].len()).max();
        self.drop_incomplete(used, rows.unwrap_or(0))
    }

    fn drop_incomplete(&mut self, used: &[usize], rows: usize) -> Result<()> {
        if self.table.is_typed() {
            self.check_lengths(used, "rows need a value from each")?;
        }
        let columns: Vec<&Column> = used.iter().map(|&index| &self.table.columns[index]).collect();
        columns.iter().try_for_each(|column| check_labels(&self.table, column))?;
        if let Some((kept, note)) = complete_rows(&self.table, &columns, rows)? {
            self.table = Arc::new(self.table.select(&kept));
            self.notes.push(note);
        }
        Ok(())
    }

    /// Drops each column's own missing values, for columns that are separate samples. Rows then no
    /// longer line up, with each other or with the file.
    pub fn drop_missing_apart(&mut self, used: &[usize]) -> Result<()> {
        for &index in used {
            let column = &self.table.columns[index];
            if let Some((kept, note)) = complete_rows(&self.table, &[column], column.len())? {
                let column = column.select(&kept);
                Arc::make_mut(&mut self.table).columns[index] = column;
                self.notes.push(note);
            }
        }
        Ok(())
    }

    /// Refuses columns of unequal length, ending the message with `remedy`.
    pub fn check_lengths(&self, used: &[usize], remedy: &str) -> Result<()> {
        let mut columns = used.iter().map(|&index| &self.table.columns[index]);
        let Some(first) = columns.next() else { return Ok(()) };
        let Some(other) = columns.find(|other| other.len() != first.len()) else { return Ok(()) };
        let (a, b, m, n) = (&first.name, &other.name, first.len(), other.len());
        let message = format!("columns `{a}` and `{b}` differ in length ({m} and {n}); {remedy}");
        Err(Error::new(message).of("data"))
    }
}

/// Refuses a label that is typed in two ways, since either reading could give a wrong result.
fn check_labels(table: &Table, column: &Column) -> Result<()> {
    let factor = (column.kind() == Kind::Text).then(|| column.factor());
    let Some(rows) = factor.and_then(|factor| factor.look_alikes()) else { return Ok(()) };
    let [a, b] = rows.map(|row| format!("`{}` ({})", column.cell(row), table.place(row)));
    let (name, table) = (&column.name, &table.name);
    let message = format!(
        "column `{name}` of {table} has both {a} and {b}; spell them alike, or more distinctly if they are two labels"
    );
    Err(Error::new(message).of("data"))
}

/// Those of the first `rows` rows that have all the columns, and a note; `None` if all have.
fn complete_rows(
    table: &Table,
    columns: &[&Column],
    rows: usize,
) -> Result<Option<(Vec<usize>, Note)>> {
    let has_gaps = |column: &&&Column| column.has_gap(rows);
    let gapped: Vec<&&Column> = columns.par_iter().filter(has_gaps).collect();
    if gapped.is_empty() {
        return Ok(None);
    }
    let is_complete = |row: &usize| !gapped.iter().any(|column| column.is_missing(*row));
    let (kept, dropped): (Vec<usize>, Vec<usize>) = (0..rows).partition(is_complete);
    let names: Vec<String> = gapped.iter().map(|column| format!("`{}`", column.name)).collect();
    let names = names.join(" or ");
    if kept.is_empty() {
        let message =
            format!("no rows are left: {names} is missing in every row of {}", table.name);
        return Err(Error::new(message).of("data"));
    }
    let places = listing(dropped.iter().map(|&row| table.place(row)), 5);
    let (dropped, rows) = (count(dropped.len() as u64), count(rows as u64));
    let message = format!("Dropped {dropped} of {rows} rows, where {names} is missing ({places}).");
    Ok(Some((kept, Note { code: "dropped-rows", message })))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{self, ReadOptions};
    use crate::task::Task;

    fn input(source: &str) -> Input {
        let table = data::read(source, &ReadOptions::default(), &Task::default()).unwrap();
        Input { table, notes: Vec::new() }
    }

    /// R: sum(complete.cases(airquality[c("Ozone", "Temp")])) is 116.
    #[test]
    fn only_the_columns_in_use_decide_which_rows_drop() {
        let mut air = input("airquality");
        air.drop_missing(&[0, 3]).unwrap();
        assert_eq!((air.table.rows(), air.table.place(4).as_str()), (116, "line 7"));
        assert!(air.notes[0].message.starts_with("Dropped 37 of 153 rows, where `ozone` is"));
    }

    /// R: nrow(subset(airquality, Ozone > 50 & Month == 7)) is 15.
    #[test]
    fn where_keeps_rows_and_counts_those_it_cannot_judge() {
        let mut air = input("airquality");
        air.keep_where("Ozone > 50 & month == 7", 1 << 20).unwrap();
        assert_eq!((air.table.rows(), air.notes[0].code), (15, "dropped-rows"));
        let mut chicks = input("chickwts");
        chicks.keep_where("feed %in% c('soybean', 'linseed')", 1 << 20).unwrap();
        assert_eq!(*chicks.table.columns[1].factor().levels, ["linseed", "soybean"]);
    }

    #[test]
    fn where_counts_the_rows_past_the_end_of_its_column() {
        let mut ragged = input("x = c(1, 2, 3, 4); g = c(0, 1)");
        ragged.keep_where("g == 1", 1 << 20).unwrap();
        assert_eq!(ragged.table.rows(), 1);
        assert!(ragged.notes[0].message.starts_with("Dropped 2 of 4 rows, where `g` is missing"));
    }

    #[test]
    fn a_bad_condition_is_refused() {
        for (condition, cause) in [
            ("wieght > 1", "did you mean `weight`"),
            ("weight", "condition"),
            ("mean(weight) > 1", "condition"),
            ("weight < 0", "no row"),
            ("feed = 'soybean'", "=="),
        ] {
            let message = input("chickwts").keep_where(condition, 1 << 20).unwrap_err().message;
            assert!(message.contains(cause), "{condition}: {message}");
        }
    }

    #[test]
    fn a_label_typed_in_two_ways_is_refused_but_genotypes_are_not() {
        let mut labels =
            input("g = c('control', 'drug', 'Control.'); h = c('AaBb', 'aabb', 'AABB')");
        assert!(labels.drop_missing(&[0]).unwrap_err().message.contains("`Control.` (row 3)"));
        assert_eq!(labels.drop_missing(&[1]), Ok(()));
    }

    #[test]
    fn separate_samples_lose_only_their_own_gaps() {
        let mut samples = input("x = c(1, NA, 3); y = c(4, 5)");
        assert!(samples.drop_missing(&[0, 1]).unwrap_err().message.contains("length"));
        samples.drop_missing_apart(&[0, 1]).unwrap();
        let values = |index: usize| samples.table.columns[index].numbers().unwrap().to_vec();
        assert_eq!((values(0), values(1)), (vec![1.0, 3.0], vec![4.0, 5.0]));
    }
}
