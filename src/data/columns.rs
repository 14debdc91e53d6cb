//! The body of a table, read into columns a chunk of lines at a time, in parallel.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use csv::ByteRecord;
use rayon::prelude::*;

use super::cell::{Cell, is_missing, plain_number, quoted, trim};
use super::column::{Column, Kind};
use super::layout::{Field, Layout};
use super::options::{Separator, check_memory};
use super::records::{Chunk, Records, chunks, is_comment};
use super::table::{Lines, Table};
use super::words::Words;
use crate::error::Result;
use crate::refuse;
use crate::task::Task;

pub(super) fn read(name: &str, layout: &Layout, memory: u64, task: &Task) -> Result<Table> {
    let chunks = chunks(layout.body, layout.lines_above);
    let lines: usize = chunks.iter().map(|chunk| chunk.lines).sum();
    // While the pieces are joined, the text is held beside two copies of the values.
    let values = lines as u64 * layout.fields.len() as u64;
    check_memory(name, layout.body.len() as u64 + 16 * values, memory)?;
    let done = AtomicUsize::new(0);
    let read = |chunk: &Chunk| {
        let part = Part::read(name, chunk, layout, task);
        let done = done.fetch_add(chunk.lines, Relaxed) + chunk.lines;
        task.set_progress((1.0 + 2.0 * done as f64 / lines as f64) / 3.0);
        part
    };
    // Collected in order first, so that the error reported is the first in the file.
    let parts: Vec<Result<Part>> = chunks.par_iter().map(read).collect();
    let mut lines = Lines::default();
    let mut pieces: Vec<Vec<Piece>> = layout.fields.iter().map(|_| Vec::new()).collect();
    for part in parts {
        let part = part?;
        lines.append(&part.lines);
        pieces.iter_mut().zip(part.pieces).for_each(|(pieces, piece)| pieces.push(piece));
    }
    if lines.rows() == 0 {
        refuse!("{name} has no rows of data");
    }
    let join = |(pieces, field)| task.check().map(|()| join(name, field, pieces, &lines));
    let columns = pieces.into_par_iter().zip(&layout.fields).map(join).collect::<Result<_>>()?;
    Ok(Table::from_file(name, columns, lines, layout))
}

/// The rows of one chunk.
struct Part {
    pieces: Vec<Piece>,
    lines: Lines,
}

impl Part {
    fn read(name: &str, chunk: &Chunk, layout: &Layout, task: &Task) -> Result<Self> {
        let room = |field: &Field| Vec::with_capacity(if field.numeric { chunk.lines } else { 0 });
        let piece = |field| Piece { values: room(field), ..Piece::default() };
        let mut pieces: Vec<Piece> = layout.fields.iter().map(piece).collect();
        let mut lines = Lines::default();
        let mut records = Records::new(chunk.text, layout.separator, chunk.lines_above);
        while let Some(line) = records.advance() {
            task.check()?;
            let record = &records.record;
            if !record[0].first().is_some_and(u8::is_ascii_digit) && is_skipped(record, layout) {
                continue;
            }
            if record.len() != pieces.len() || record.as_slice().ends_with(b"\n") {
                let at_end = records.last_line >= chunk.lines_above + chunk.lines;
                check_record(name, line, record, layout, at_end)?;
            }
            for (index, (piece, field)) in pieces.iter_mut().zip(&layout.fields).enumerate() {
                piece.push(record.get(index).unwrap_or_default(), field);
            }
            lines.push(line);
        }
        Ok(Self { pieces, lines })
    }
}

fn is_blank(cell: &[u8]) -> bool {
    !cell.first().is_some_and(u8::is_ascii_graphic)
        && trim(&String::from_utf8_lossy(cell)).is_empty()
}

/// An empty row or a comment. In a column of labels, `#3` starts a row like any other.
fn is_skipped(record: &ByteRecord, layout: &Layout) -> bool {
    let first = record[0].trim_ascii_start();
    if first.starts_with(b"#") || first.starts_with(b"`") {
        let full = record.len() == layout.fields.len() && record.len() > 1;
        let label = full && !layout.fields[0].numeric && !first.starts_with(b"# ") && first != b"#";
        return !label && is_comment(&String::from_utf8_lossy(first));
    }
    record.iter().all(is_blank)
}

/// Refuses a record whose cells cannot be matched with the columns.
fn check_record(
    name: &str,
    line: usize,
    record: &ByteRecord,
    layout: &Layout,
    at_end: bool,
) -> Result<()> {
    let (found, wanted) = (record.len(), layout.fields.len());
    if at_end && record.as_slice().ends_with(b"\n") && !layout.body.trim_end().ends_with('"') {
        refuse!("line {line} of {name} opens a quote that is never closed");
    }
    let remedy = if !record.iter().skip(wanted).all(is_blank) {
        "quote any cell that holds the separator, or give --separator or --header"
    } else if found < wanted && matches!(layout.separator, Separator::Spaces | Separator::Gaps) {
        "between spaces, write NA for an empty cell"
    } else {
        return Ok(());
    };
    refuse!("line {line} of {name} has {found} fields where the table has {wanted}; {remedy}")
}

/// The cells of one column in one chunk.
#[derive(Default)]
struct Piece {
    rows: usize,
    /// NaN where a cell is not a number. Empty in a column of text.
    values: Vec<f64>,
    words: Words,
    empty: usize,
    /// The length of the latest run of empty cells, and the row after it.
    empty_run: (usize, usize),
}

impl Piece {
    #[inline]
    fn push(&mut self, cell: &[u8], field: &Field) {
        if field.numeric {
            let plain = plain_number(cell.trim_ascii_start(), field.decimal);
            let value = plain.unwrap_or_else(|| self.other(cell, field));
            self.values.push(value);
        } else {
            self.other(cell, field);
        }
        self.rows += 1;
    }

    fn other(&mut self, cell: &[u8], field: &Field) -> f64 {
        // Text is cut only at ASCII bytes, so every cell is still UTF-8.
        let text = trim(str::from_utf8(cell).unwrap_or_default());
        let is_word = !field.numeric && !text.is_empty() && !is_missing(text);
        match if is_word { Cell::Text } else { Cell::of(text, field.decimal) } {
            Cell::Number(value) => return value,
            Cell::Missing => {}
            Cell::Empty => {
                self.empty += 1;
                self.empty_run = (self.trailing_empty() + 1, self.rows + 1);
            }
            Cell::Text => self.words.set(self.rows, text),
        }
        f64::NAN
    }

    fn trailing_empty(&self) -> usize {
        if self.empty_run.1 == self.rows { self.empty_run.0 } else { 0 }
    }
}

fn join(source: &str, field: &Field, pieces: Vec<Piece>, lines: &Lines) -> Column {
    let length = own_length(&pieces, lines.rows());
    let mut values: Arc<[f64]> =
        std::iter::repeat_n(0.0, if field.numeric { length } else { 0 }).collect();
    let (mut words, mut start) = (Words::default(), 0);
    for piece in pieces {
        let rest = Arc::make_mut(&mut values).get_mut(start..).unwrap_or_default();
        rest.iter_mut().zip(&piece.values).for_each(|(value, read)| *value = *read);
        words.append(start, &piece.words);
        start += piece.rows;
    }
    let numbers = || values.iter().filter(|value| !value.is_nan()).count();
    let mostly_numbers = field.numeric && (words.count == 0 || numbers() >= words.count);
    let is_at_fault =
        |(_, word): &(usize, &str)| field.numeric || !Cell::of_either(word).is_number();
    let typo = words.iter().find(is_at_fault).map(|(row, word)| {
        format!("{}: {}", field.place(source, lines.of(row)), not_a_number(word, mostly_numbers))
    });
    let kind = if mostly_numbers { Kind::Numeric } else { Kind::Text };
    Column::mixed(&field.name, kind, length, values, words)
        .with_fault(field.ambiguity(source).or(typo))
}

fn not_a_number(text: &str, among_numbers: bool) -> String {
    let remedy = match Cell::of_either(text) {
        Cell::Number(_) => "its decimal mark differs from the rest; correct it, or give --decimal",

        _ if among_numbers => "correct it, or write NA if it is missing",
        _ => "the column holds text",
    };
    format!("{} is not a number; {remedy}", quoted(text))
}

/// A column with no gaps that ends at least two rows early is shorter than the table. Otherwise
/// its empty cells are missing values.
fn own_length(pieces: &[Piece], rows: usize) -> usize {
    let empty: usize = pieces.iter().map(|piece| piece.empty).sum();
    let trailing = pieces.iter().fold(0, |run, piece| match piece.trailing_empty() {
        all if all == piece.rows => run + all,
        some => some,
    });
    if trailing == empty && (2..rows).contains(&trailing) { rows - trailing } else { rows }
}
