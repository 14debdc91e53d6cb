//! The body of a table, read into columns a chunk of lines at a time, in parallel.

use std::sync::Arc;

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

/// The text is read from its end and freed on the way, so that it and its values are never both held.
pub(super) fn read(
    name: &str,
    mut text: String,
    layout: &Layout,
    memory: u64,
    task: &Task,
) -> Result<Table> {
    text.truncate(layout.body.end);
    let body = &text[layout.body.start..];
    let shape = |chunk: &Chunk| (chunk.text.len(), chunk.lines_above, chunk.lines);
    let shapes: Vec<_> = chunks(body, layout.lines_above).iter().map(shape).collect();
    let values =
        shapes.iter().map(|shape| shape.2 as u64).sum::<u64>() * layout.fields.len() as u64;
    check_memory(name, body.len() as u64 + 8 * values, memory)?;
    let ends_in_quote = body.trim_end().ends_with('"');
    let mut parts = Vec::new();
    for batch in shapes.rchunks(16 * rayon::current_num_threads()) {
        task.check()?;
        let mut rest = text.as_str();
        let cut = |&(length, lines_above, lines): &(usize, usize, usize)| {
            let (before, text) = rest.split_at(rest.len() - length);
            rest = before;
            Chunk { text, lines_above, lines }
        };
        let chunks: Vec<Chunk> = batch.iter().rev().map(cut).collect();
        parts.par_extend(
            chunks.par_iter().map(|chunk| Part::read(name, chunk, layout, ends_in_quote, task)),
        );
        text.truncate(rest.len());
        text.shrink_to_fit();
        task.set_progress((1.0 + 2.0 * parts.len() as f64 / shapes.len() as f64) / 3.0);
    }
    let (mut lines, mut commented) = (Lines::default(), Vec::new());
    let mut pieces: Vec<Vec<Piece>> = layout.fields.iter().map(|_| Vec::new()).collect();
    // In order, so that the error reported is the first in the file.
    for part in parts.into_iter().rev() {
        let part = part?;
        lines.append(&part.lines);
        commented.extend(part.commented);
        pieces.iter_mut().zip(part.pieces).for_each(|(pieces, piece)| pieces.push(piece));
    }
    if lines.rows() == 0 {
        refuse!("{name} has no rows of data");
    }
    let join = |(pieces, field)| task.check().map(|()| join(name, field, pieces, &lines));
    let columns = pieces.into_par_iter().zip(&layout.fields).map(join).collect::<Result<_>>()?;
    let mut table = Table::from_file(name, columns, lines, layout);
    if let [first, more @ ..] = commented.as_slice() {
        let more =
            if more.is_empty() { String::new() } else { format!(", like {} more", more.len()) };
        table
            .remarks
            .push(format!("line {first} of {name} starts with # and so is a comment{more}"));
    }
    Ok(table)
}

/// The rows of one chunk.
struct Part {
    pieces: Vec<Piece>,
    lines: Lines,
    /// The lines that would be rows but for a leading `#`.
    commented: Vec<usize>,
}

impl Part {
    fn read(
        name: &str,
        chunk: &Chunk,
        layout: &Layout,
        ends_in_quote: bool,
        task: &Task,
    ) -> Result<Self> {
        let room = |field: &Field| Vec::with_capacity(if field.numeric { chunk.lines } else { 0 });
        let piece = |field| Piece { values: room(field), ..Piece::default() };
        let mut pieces: Vec<Piece> = layout.fields.iter().map(piece).collect();
        let (mut lines, mut commented) = (Lines::default(), Vec::new());
        let mut records = Records::new(chunk.text, layout.separator, chunk.lines_above);
        while let Some(line) = records.advance() {
            task.check()?;
            let record = &records.record;
            if !record[0].first().is_some_and(u8::is_ascii_digit) && is_skipped(record, layout) {
                let looks_like_data =
                    record.len() == pieces.len() && matches!(record[0], [b'#', b'0'..=b'9', ..]);
                commented.extend(looks_like_data.then_some(line));
                continue;
            }
            if record.len() != pieces.len() || record.as_slice().ends_with(b"\n") {
                let at_end = records.last_line >= chunk.lines_above + chunk.lines;
                check_record(name, line, record, layout, at_end && !ends_in_quote)?;
            }
            for (index, (piece, field)) in pieces.iter_mut().zip(&layout.fields).enumerate() {
                piece.push(record.get(index).unwrap_or_default(), field);
            }
            lines.push(line);
        }
        Ok(Self { pieces, lines, commented })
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
    may_be_open: bool,
) -> Result<()> {
    let (found, wanted) = (record.len(), layout.fields.len());
    if may_be_open && record.as_slice().ends_with(b"\n") {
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
    let (mut words, mut start) = (Words::default(), 0);
    for piece in &pieces {
        words.append(start, &piece.words);
        start += piece.rows;
    }
    // Each piece is freed as soon as it has been copied.
    let mut read = pieces.into_iter().flat_map(|piece| piece.values);
    let values: Arc<[f64]> = (0..if field.numeric { length } else { 0 })
        .map(|_| read.next().unwrap_or(f64::NAN))
        .collect();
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
