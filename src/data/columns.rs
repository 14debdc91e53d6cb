//! The body of a table, read into columns a chunk of lines at a time, in parallel.
//!
//! A chunk of plain rows is split and parsed in one pass, which is quicker than the csv crate and
//! then a parser. Any other chunk goes to the csv crate.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use csv::ByteRecord;
use rayon::prelude::*;

use super::cell::trim;
use super::layout::Layout;
use super::options::{Separator, check_memory};
use super::piece::{Piece, join};
use super::records::{Chunk, Records, chunks, is_comment};
use super::table::{Lines, Table};
use crate::error::Result;
use crate::refuse;
use crate::task::Task;

/// The text is read from its end and freed in quarters, so that little of it is held beside its values.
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
    let (quarter, done) = (shapes.len().div_ceil(4), AtomicUsize::new(0));
    for batch in shapes.rchunks(quarter.max(16 * rayon::current_num_threads())) {
        let mut rest = text.as_str();
        let cut = |&(length, lines_above, lines): &(usize, usize, usize)| {
            let (before, text) = rest.split_at(rest.len() - length);
            rest = before;
            Chunk { text, lines_above, lines }
        };
        let chunks: Vec<Chunk> = batch.iter().rev().map(cut).collect();
        parts.par_extend(chunks.par_iter().with_max_len(1).map(|chunk| {
            task.check()?;
            let share = done.fetch_add(1, Relaxed) as f64 / shapes.len() as f64;
            task.set_progress((1.0 + 2.0 * share) / 3.0);
            let general = || Part::read(name, chunk, layout, ends_in_quote, task);
            Part::read_plain(chunk, layout).map_or_else(general, Ok)
        }));
        text.truncate(rest.len());
        text.shrink_to_fit();
    }
    assemble(name, parts.into_iter().rev(), layout, task)
}

/// The parts come in order, so that the error reported is the first in the file.
fn assemble(
    name: &str,
    parts: impl Iterator<Item = Result<Part>>,
    layout: &Layout,
    task: &Task,
) -> Result<Table> {
    let (mut lines, mut commented) = (Lines::default(), Vec::new());
    let mut pieces: Vec<Vec<Piece>> = layout.fields.iter().map(|_| Vec::new()).collect();
    for part in parts {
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
    fn empty(chunk: &Chunk, layout: &Layout) -> Self {
        let pieces = layout.fields.iter().map(|field| Piece::new(field, chunk.lines)).collect();
        Self { pieces, lines: Lines::default(), commented: Vec::new() }
    }

    /// `None` unless each line is a row with a cell for every column, and nothing is quoted.
    fn read_plain(chunk: &Chunk, layout: &Layout) -> Option<Self> {
        let mut rest = chunk.text.as_bytes();
        let mark = match layout.separator {
            _ if memchr::memchr(b'"', rest).is_some() => return None,
            Separator::Byte(mark @ (b',' | b';' | b'|' | b'\t')) => mark,
            // No text that has been decoded holds this one.
            Separator::None => b'\r',
            _ => return None,
        };
        let mut part = Self::empty(chunk, layout);
        for line in 1..=chunk.lines {
            // A line that starts like this is neither a comment nor empty.
            rest.first().filter(|first| first.is_ascii_alphanumeric() || **first == b'-')?;
            let mut end = mark;
            for (piece, field) in part.pieces.iter_mut().zip(&layout.fields) {
                if end != mark {
                    return None;
                }
                (end, rest) = piece.push_first(rest, mark, field)?;
            }
            (end == b'\n').then(|| part.lines.push(chunk.lines_above + line))?;
        }
        rest.is_empty().then_some(part)
    }

    fn read(
        name: &str,
        chunk: &Chunk,
        layout: &Layout,
        ends_in_quote: bool,
        task: &Task,
    ) -> Result<Self> {
        let Self { mut pieces, mut lines, mut commented } = Self::empty(chunk, layout);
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
