//! A table: named columns, and the line that each row came from.

use super::cell::{printable, quoted};
use super::column::{Column, Kind};
use super::layout::{Layout, default_name};
use crate::error::{Result, listing, suggestion};
use crate::refuse;

#[derive(Clone, Debug)]
pub struct Table {
    /// What messages call it: a path, a bundled set, "standard input" or "the typed data".
    pub name: String,
    pub columns: Vec<Column>,
    /// Rows that were set aside while reading, such as totals, a sentence for each.
    pub remarks: Vec<String>,
    row_names: Option<Column>,
    /// `None` for values typed in place.
    lines: Option<Lines>,
    header_line: Option<usize>,
}

/// A glimpse of a column.
#[derive(Clone, Debug, PartialEq)]
pub struct Preview {
    pub name: String,
    pub kind: Kind,
    pub values: Vec<String>,
}

impl Table {
    /// A table that comes from no file.
    pub fn new(name: &str, columns: Vec<Column>) -> Self {
        let name = name.to_owned();
        Self { name, columns, remarks: vec![], row_names: None, lines: None, header_line: None }
    }

    /// A first column with no name holds row names. Others with neither name nor values are padding.
    pub(super) fn from_file(
        name: &str,
        mut columns: Vec<Column>,
        mut lines: Lines,
        layout: &Layout,
    ) -> Self {
        let blank = |column: &Column| (0..column.len()).all(|row| column.is_missing(row));
        let nameless = |column: &Column| column.name.is_empty() || layout.header_line.is_none();
        columns.retain(|column| !(nameless(column) && blank(column)));
        if layout.header_line.is_none()
            && lines.rows() == 1
            && let Some(list) = as_list(&columns)
        {
            lines = lines.select(&vec![0; list.len()]);
            columns = vec![Column::numeric("x", list.into())];
        }
        let row_names =
            (columns.len() > 1 && columns[0].name.is_empty()).then(|| columns.remove(0));
        for (index, column) in columns.iter_mut().enumerate() {
            if layout.header_line.is_none() {
                column.name = default_name(index);
            } else if column.name.is_empty() {
                column.name = format!("x{}", index + 1);
            }
        }
        let (remarks, header_line) = (layout.remarks.clone(), layout.header_line);
        Self { remarks, row_names, lines: Some(lines), header_line, ..Self::new(name, columns) }
    }

    /// The length of the longest column.
    pub fn rows(&self) -> usize {
        self.columns.iter().map(Column::len).max().unwrap_or(0)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// The positions of the columns of numbers, other than some.
    pub fn numeric_columns(&self, except: &[usize]) -> Vec<usize> {
        let is_wanted =
            |at: &usize| self.columns[*at].kind() == Kind::Numeric && !except.contains(at);
        (0..self.columns.len()).filter(is_wanted).collect()
    }

    /// The positions of the columns with this name or, failing that, this name in another case.
    fn matches(&self, name: &str) -> Vec<usize> {
        let name = printable(name.trim_matches('`').trim());
        let folded = name.to_lowercase();
        let those = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
            self.names().enumerate().filter(|(_, own)| same(own)).map(|(index, _)| index).collect()
        };
        let exact = those(&|own| own == name);
        if exact.is_empty() { those(&|own| own.to_lowercase() == folded) } else { exact }
    }

    /// Whether any column answers to this name.
    pub fn has(&self, name: &str) -> bool {
        !self.matches(name).is_empty()
    }

    /// The position of a column. Letter case matters only between names that differ in nothing else.
    pub fn position(&self, name: &str) -> Result<usize> {
        let (table, typed) = (&self.name, quoted(name));
        match *self.matches(name) {
            [index] => Ok(index),
            [] => refuse!("{table} has no column {typed}{}", self.hint(name)),
            [a, b, ..] if self.columns[a].name == self.columns[b].name => {
                refuse!("{table} has two columns named {typed}; rename one")
            }
            [a, b, ..] => {
                let (a, b) = (&self.columns[a].name, &self.columns[b].name);
                refuse!("{typed} could be column `{a}` or `{b}` of {table}; match its letter case")
            }
        }
    }

    pub fn column(&self, name: &str) -> Result<&Column> {
        Ok(&self.columns[self.position(name)?])
    }

    /// The nearest name, or else the list of names and where they came from.
    fn hint(&self, name: &str) -> String {
        let nearest = suggestion(name, self.names());
        if !nearest.is_empty() && name.chars().count() > 2 {
            return nearest;
        }
        let origin = match (self.header_line, &self.lines) {
            (Some(1), _) | (_, None) => String::new(),
            (Some(line), _) => format!(" (from line {line}; --header chooses another)"),
            (None, _) => " (no header was found; --header LINE names one)".to_owned(),
        };
        format!("; its columns are {}{origin}", listing(self.names().map(quoted), 12))
    }

    /// Whether the values were typed in place, so that their rows have no lines.
    pub fn is_typed(&self) -> bool {
        self.lines.is_none()
    }

    /// Where a row, counted from 0, is found: "line 4", or "row 3" of typed values.
    pub fn place(&self, row: usize) -> String {
        format!("{} {}", if self.is_typed() { "row" } else { "line" }, self.line(row))
    }

    /// The number in [`Self::place`].
    pub fn line(&self, row: usize) -> usize {
        self.lines.as_ref().map_or(row + 1, |lines| lines.of(row))
    }

    /// The name that the file gives a row, if it has R's row names.
    pub fn row_name(&self, row: usize) -> Option<String> {
        self.row_names.as_ref().map(|names| names.cell(row))
    }

    /// The given rows, in rising order, which keep their lines and names.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            name: self.name.clone(),
            columns: self.columns.iter().map(|column| column.select(rows)).collect(),
            remarks: self.remarks.clone(),
            row_names: self.row_names.as_ref().map(|names| names.select(rows)),
            lines: self.lines.as_ref().map(|lines| lines.select(rows)),
            header_line: self.header_line,
        }
    }

    pub fn preview(&self) -> Vec<Preview> {
        let preview = |column: &Column| Preview {
            name: column.name.clone(),
            kind: column.kind(),
            values: (0..column.len().min(8)).map(|row| column.cell(row)).collect(),
        };
        self.columns.iter().map(preview).collect()
    }
}

/// The values of a lone row of several numbers, which is a sample written across the page.
fn as_list(columns: &[Column]) -> Option<Vec<f64>> {
    let values = columns.iter().map(|column| column.numbers().ok()?.first().copied());
    values.collect::<Option<Vec<f64>>>().filter(|values| values.len() > 2)
}

/// The line of each row, kept as runs of consecutive lines.
#[derive(Clone, Debug, Default)]
pub(super) struct Lines {
    /// The row and line at which each run starts.
    runs: Vec<(usize, usize)>,
    rows: usize,
}

impl Lines {
    #[inline]
    pub fn push(&mut self, line: usize) {
        if self.runs.last().is_none_or(|&(row, first)| first + (self.rows - row) != line) {
            self.runs.push((self.rows, line));
        }
        self.rows += 1;
    }

    pub fn append(&mut self, other: &Self) {
        self.runs.extend(other.runs.iter().map(|&(row, line)| (self.rows + row, line)));
        self.rows += other.rows;
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn of(&self, row: usize) -> usize {
        let runs = &self.runs[..self.runs.partition_point(|(start, _)| *start <= row)];
        runs.last().map_or(0, |(start, line)| line + (row - start))
    }

    fn select(&self, rows: &[usize]) -> Self {
        let mut lines = Self::default();
        rows.iter().for_each(|&row| lines.push(self.of(row)));
        lines
    }
}
