//! A column while it is read: its cells in each chunk of lines, and those pieces joined.

use super::cell::{Cell, is_missing, plain_number, quoted, trim};
use super::column::{Column, Kind};
use super::layout::Field;
use super::options::Decimal;
use super::table::Lines;
use super::words::Words;

/// The cells of one column in one chunk.
#[derive(Default)]
pub(super) struct Piece {
    rows: usize,
    /// NaN where a cell is not a number. Empty in a column of text.
    values: Vec<f64>,
    words: Words,
    empty: usize,
    /// The length of the latest run of empty cells, and the row after it.
    empty_run: (usize, usize),
}

impl Piece {
    pub fn new(field: &Field, rows: usize) -> Self {
        Self { values: Vec::with_capacity(if field.numeric { rows } else { 0 }), ..Self::default() }
    }

    #[inline]
    pub fn push(&mut self, cell: &[u8], field: &Field) {
        if field.numeric {
            let plain = plain_number(cell.trim_ascii_start(), field.decimal);
            let value = plain.unwrap_or_else(|| self.other(cell, field));
            self.values.push(value);
        } else {
            self.other(cell, field);
        }
        self.rows += 1;
    }

    /// Pushes the cell that a text with no quotes starts with. Gives the byte that ends it, which is
    /// `mark` or a line feed, and the text after that.
    #[inline]
    pub fn push_first<'a>(
        &mut self,
        text: &'a [u8],
        mark: u8,
        field: &Field,
    ) -> Option<(u8, &'a [u8])> {
        let is_end = |byte: &u8| *byte == mark || *byte == b'\n';
        if field.numeric
            && field.decimal == Decimal::Point
            && let Ok((value, length)) = fast_float2::parse_partial(text)
            && let [end, rest @ ..] = &text[length..]
            && is_end(end)
        {
            self.values.push(value);
            self.rows += 1;
            return Some((*end, rest));
        }
        let length = text.iter().position(is_end)?;
        self.push(&text[..length], field);
        Some((text[length], &text[length + 1..]))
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

/// The column that the pieces make, in order.
pub(super) fn join(source: &str, field: &Field, pieces: Vec<Piece>, lines: &Lines) -> Column {
    let length = own_length(&pieces, lines.rows());
    let (mut words, mut start) = (Words::default(), 0);
    for piece in &pieces {
        words.append(start, &piece.words);
        start += piece.rows;
    }
    let numbers =
        || pieces.iter().flat_map(|piece| &piece.values).filter(|value| !value.is_nan()).count();
    let mostly_numbers = field.numeric && (words.count == 0 || numbers() >= words.count);
    let is_at_fault =
        |(_, word): &(usize, &str)| field.numeric || !Cell::of_either(word).is_number();
    let typo = words.iter().find(is_at_fault).map(|(row, word)| {
        format!("{}: {}", field.place(source, lines.of(row)), not_a_number(word, mostly_numbers))
    });
    let kind = if mostly_numbers { Kind::Numeric } else { Kind::Text };
    let held = if field.numeric { length } else { 0 };
    let pieces: Vec<Vec<f64>> = pieces.into_iter().map(|piece| piece.values).collect();
    let values = move || {
        // Each piece is freed as soon as it has been copied.
        let mut read = pieces.into_iter().flatten();
        (0..held).map(|_| read.next().unwrap_or(f64::NAN)).collect()
    };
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
