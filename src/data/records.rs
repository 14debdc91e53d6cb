//! Text split into records by the csv crate, each with its line number.

use std::borrow::Cow;
use std::io::{Cursor, SeekFrom};

use csv::{ByteRecord, Position, Reader, ReaderBuilder};
use rayon::prelude::*;

use super::cell::{Cell, trim};
use super::options::Separator;

/// The records of a text whose lines all end in a line feed.
pub(super) struct Records<'a> {
    reader: Reader<Cursor<Cow<'a, [u8]>>>,
    pub record: ByteRecord,
    /// The line on which the latest record ended.
    pub last_line: usize,
    lines_above: usize,
    separator: Separator,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: Separator, lines_above: usize) -> Self {
        let delimiter = match separator {
            Separator::Byte(byte) => byte,
            Separator::None => b'\r',
            Separator::Spaces | Separator::Gaps => b'\t',
        };
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .terminator(csv::Terminator::Any(b'\n'))
            .from_reader(Cursor::new(delimited(text, separator)));
        Self { reader, record: ByteRecord::new(), last_line: lines_above, lines_above, separator }
    }

    /// Starts on another text, which is much quicker than building a reader.
    pub fn restart(&mut self, text: &'a str) {
        *self.reader.get_mut() = Cursor::new(delimited(text, self.separator));
        self.reader.seek_raw(SeekFrom::Start(0), Position::new()).ok();
        self.last_line = self.lines_above;
    }

    /// Moves to the next record, and gives the line on which it starts.
    #[inline]
    pub fn advance(&mut self) -> Option<usize> {
        // Reading bytes from memory, with any number of fields, cannot fail.
        self.reader.read_byte_record(&mut self.record).ok().filter(|more| *more)?;
        let next_line = self.last_line + 1;
        self.last_line = self.lines_above + self.reader.position().line() as usize - 1;
        if self.last_line == next_line {
            return Some(next_line);
        }
        Some((self.last_line - count_lines(self.record.as_slice())).max(next_line))
    }

    /// The records that hold anything, as trimmed text.
    pub fn rows(mut self) -> impl Iterator<Item = Row> {
        std::iter::from_fn(move || {
            let line = self.advance()?;
            let cell = |cell| trim(&String::from_utf8_lossy(cell)).to_owned();
            let mut cells: Vec<String> = self.record.iter().map(cell).collect();
            cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |i| i + 1));
            let kinds = cells.iter().map(|cell| Cell::of_either(cell)).collect();
            Some(Row { line, last_line: self.last_line, fields: self.record.len(), cells, kinds })
        })
        .filter(|row| !row.cells.is_empty())
    }
}

/// A record, kept to be looked at while the layout is decided.
#[derive(Clone)]
pub(super) struct Row {
    pub line: usize,
    pub last_line: usize,
    pub fields: usize,
    /// The fields up to the last that is not empty.
    pub cells: Vec<String>,
    pub kinds: Vec<Cell>,
}

impl Row {
    pub fn is_comment(&self) -> bool {
        is_comment(&self.cells[0])
    }
}

/// Whether a first cell opens a comment or a Markdown fence. `#N/A` and `#DIV/0!` do not.
pub(super) fn is_comment(cell: &str) -> bool {
    let error = cell == "#N/A" || (cell.ends_with(['!', '?']) && !cell.contains(' '));
    (cell.starts_with('#') && !error) || cell.starts_with("```")
}

/// Some whole lines, to be read in parallel with the rest.
pub(super) struct Chunk<'a> {
    pub text: &'a str,
    pub lines_above: usize,
    pub lines: usize,
}

/// Cuts at line ends that follow an even number of quotes, and so lie outside quoted cells.
pub(super) fn chunks(mut text: &str, mut lines_above: usize) -> Vec<Chunk<'_>> {
    const BYTES: usize = 1 << 18;
    let (mut rest, mut pieces) = (text.as_bytes(), Vec::new());
    while !rest.is_empty() {
        let end = rest.get(BYTES..).and_then(|tail| memchr::memchr(b'\n', tail));
        pieces.extend(rest.split_off(..end.map_or(rest.len(), |end| BYTES + end + 1)));
    }
    let count =
        |piece: &&[u8]| [piece.len(), count_lines(piece), memchr::memchr_iter(b'"', piece).count()];
    let (mut chunks, [mut len, mut lines, mut quotes]) = (Vec::new(), [0; 3]);
    for piece in pieces.par_iter().map(count).collect::<Vec<_>>() {
        (len, lines, quotes) = (len + piece[0], lines + piece[1], quotes + piece[2]);
        if quotes.is_multiple_of(2) || len == text.len() {
            chunks.push(Chunk { text: &text[..len], lines_above, lines });
            (text, lines_above, len, lines) = (&text[len..], lines_above + lines, 0, 0);
        }
    }
    chunks
}

pub(super) fn count_lines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// The text before and after the end of line `lines`.
pub(super) fn split_after_line(text: &str, lines: usize) -> (&str, &str) {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
    text.split_at(std::iter::once(0).chain(ends).nth(lines).unwrap_or(text.len()))
}

fn delimited(text: &str, separator: Separator) -> Cow<'_, [u8]> {
    match separator {
        Separator::Spaces => tabs_for_blanks(text, 1).into(),
        Separator::Gaps => tabs_for_blanks(text, 2).into(),
        _ => text.as_bytes().into(),
    }
}

/// Puts one tab for each run of blanks between cells, since the csv crate splits on single bytes.
fn tabs_for_blanks(text: &str, shortest_run: usize) -> Vec<u8> {
    let mut tabbed = Vec::with_capacity(text.len());
    for line in text.lines() {
        let (mut run, mut quoted, mut opening) = (0, false, true);
        for &byte in line.as_bytes().trim_ascii() {
            if !quoted && (byte == b' ' || byte == b'\t') {
                run += if byte == b' ' { 1 } else { shortest_run };
                continue;
            }
            if run > 0 {
                opening = run >= shortest_run;
                tabbed.push(if opening { b'\t' } else { b' ' });
            }
            opening &= byte == b'"' || quoted;
            quoted ^= byte == b'"' && opening;
            run = 0;
            tabbed.push(byte);
        }
        tabbed.push(b'\n');
    }
    tabbed
}
