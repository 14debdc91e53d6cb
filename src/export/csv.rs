//! CSV that R reads as it is, and that cannot start a formula in a spreadsheet.

use std::io::{self, Write};

use rayon::prelude::*;

use super::printable;
use crate::engine::RowSink;
use crate::error::{Error, Result};
use crate::report::{Entry, Report, Value};

/// The main table, or one row of results if there is none.
pub fn report(report: &Report) -> io::Result<Vec<u8>> {
    let Some(table) = report.tables.first() else {
        let fields = report.results.iter().flat_map(Entry::fields);
        let (keys, values): (Vec<_>, Vec<_>) =
            fields.map(|(key, value)| (Value::from(key), value)).unzip();
        return lines([keys, values]);
    };
    let keys = table.columns.iter().map(|column| column.key.as_str());
    let header = ["name"].into_iter().chain(keys).map(Value::from).collect();
    let rows = table.rows.iter().map(|row| [&[row.name.as_str().into()], &row.cells[..]].concat());
    lines([header].into_iter().chain(rows))
}

/// Takes the rows of `--save`. Printing numbers is most of its work, so it does that on all threads.
pub struct Rows<W> {
    out: W,
    /// What an error of `out` becomes.
    failure: Box<dyn Fn(io::Error) -> Error>,
    cells: Vec<Value>,
    /// Where each waiting row lies in `cells`.
    rows: Vec<std::ops::Range<usize>>,
}

impl<W: Write> Rows<W> {
    /// The cells that wait before they are printed.
    const BATCH: usize = 1 << 16;
    const PIECES: usize = 32;

    pub fn new(out: W, failure: impl Fn(io::Error) -> Error + 'static) -> Self {
        Self { out, failure: Box::new(failure), cells: Vec::new(), rows: Vec::new() }
    }

    /// Writes the rows that are waiting. Call it after the last one.
    pub fn flush(&mut self) -> Result<()> {
        let cells = &self.cells;
        let pieces: Vec<_> = (self.rows.par_chunks(self.rows.len() / Self::PIECES + 1))
            .map(|rows| lines(rows.iter().map(|row| &cells[row.clone()])))
            .collect();
        self.cells.clear();
        self.rows.clear();
        pieces.into_iter().try_for_each(|piece| self.out.write_all(&piece?)).map_err(&self.failure)
    }
}

impl<W: Write> RowSink for Rows<W> {
    fn header(&mut self, columns: &[String]) -> Result<()> {
        self.row(&columns.iter().cloned().map(Value::Text).collect::<Vec<_>>())
    }

    fn row(&mut self, cells: &[Value]) -> Result<()> {
        self.rows.push(self.cells.len()..self.cells.len() + cells.len());
        self.cells.extend_from_slice(cells);
        if self.cells.len() >= Self::BATCH { self.flush() } else { Ok(()) }
    }
}

fn lines<R: AsRef<[Value]>>(rows: impl IntoIterator<Item = R>) -> io::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    let (mut decimal, mut whole) = (zmij::Buffer::new(), itoa::Buffer::new());
    for row in rows {
        for cell in row.as_ref() {
            match *cell {
                Value::Number(number) if number.is_nan() => writer.write_field("NA"),
                Value::Number(f64::INFINITY) => writer.write_field("Inf"),
                Value::Number(f64::NEG_INFINITY) => writer.write_field("-Inf"),
                Value::Number(number) => {
                    let text = decimal.format_finite(number);
                    writer.write_field(text.strip_suffix(".0").unwrap_or(text))
                }
                Value::Count(count) => writer.write_field(whole.format(count)),
                Value::Flag(flag) => writer.write_field(if flag { "TRUE" } else { "FALSE" }),
                Value::Text(ref text) => writer.write_field(inert(text)),
            }?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

/// A spreadsheet takes a cell for text if it starts with an apostrophe.
fn inert(text: &str) -> String {
    let text = printable(text);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@'])
        && !text.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}") } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(cells: &[Value]) -> String {
        String::from_utf8(lines([cells]).unwrap()).unwrap()
    }

    #[test]
    fn text_cannot_start_a_formula() {
        let cells = ["=1+1", "\t@sum(a)", "-x", "-0.5", "a,\"b\"", "\x1b[2J"].map(Value::from);
        assert_eq!(line(&cells), "'=1+1,' @sum(a),'-x,-0.5,\"a,\"\"b\"\"\", [2J\n");
    }

    #[test]
    fn numbers_are_spelled_as_r_spells_them() {
        let cells = [0.1 + 0.2, -3.0, 1e-300, f64::NAN, f64::NEG_INFINITY].map(Value::from);
        assert_eq!(line(&cells), "0.30000000000000004,-3,1e-300,NA,-Inf\n");
    }

    #[test]
    fn rows_stay_in_order_across_batches() {
        let mut rows = Rows::new(Vec::new(), |error| Error::new(error.to_string()));
        (0..200_000).try_for_each(|row| rows.row(&[Value::Count(row)])).unwrap();
        rows.flush().unwrap();
        let text = String::from_utf8(rows.out).unwrap();
        assert!(text.lines().map(|line| line.parse::<u64>().unwrap()).eq(0..200_000));
    }
}
