//! Which of a file's first rows holds the column names, and where its data start.

use std::collections::HashSet;

use super::cell::Cell;
use super::options::Header;
use super::records::Row;

/// The top of a table under one choice of separator.
pub(super) struct Top {
    pub header: Option<Row>,
    /// A row of units, or a rule, under the header.
    pub units: Option<Row>,
    /// The first rows of data.
    pub data: Vec<Row>,
}

impl Top {
    pub fn of(rows: Vec<Row>, header: Option<Header>) -> Self {
        let given = rows.iter().find(|row| header == Some(Header::Line(row.line))).cloned();
        let (comments, mut rows): (Vec<Row>, Vec<Row>) =
            rows.into_iter().partition(|row| row.is_comment());
        let shape = Shape::of(&rows[rows.len() / 2..]);
        let header = match header {
            Some(_) => given,
            None => shape.header(&rows).or_else(|| shape.commented_header(&comments, &rows)),
        };
        let Some(header) = header else {
            let title = rows.iter().take_while(|row| shape.is_title(row)).count();
            return Self { header: None, units: None, data: rows.split_off(title) };
        };
        rows.retain(|row| row.line > header.line);
        let units = rows.first().is_some_and(|row| shape.is_units(row)).then(|| rows.remove(0));
        // If every row starts like "#1", those are labels and not comments.
        if rows.is_empty() {
            rows.extend(comments.into_iter().filter(|row| row.line > header.line));
        }
        Self { header: Some(header), units, data: rows }
    }
}

/// What rows of data look like.
pub(super) struct Shape {
    /// The commonest number of cells.
    pub width: usize,
    /// For each column, whether it holds no more words than numbers.
    pub numeric: Vec<bool>,
}

impl Shape {
    pub fn of(rows: &[Row]) -> Self {
        let widths: Vec<usize> = rows.iter().map(|row| row.cells.len()).collect();
        let frequency = |width: &usize| (widths.iter().filter(|w| *w == width).count(), *width);
        let mut lead = vec![0; widths.iter().copied().max().unwrap_or(0)];
        for row in rows {
            for (lead, kind) in lead.iter_mut().zip(&row.kinds) {
                *lead += i32::from(kind.is_number()) - i32::from(*kind == Cell::Text);
            }
        }
        let width = widths.iter().copied().max_by_key(frequency).unwrap_or(0);
        Self { width, numeric: lead.iter().map(|lead| *lead >= 0).collect() }
    }

    /// The cells of a row that lie in numeric columns.
    fn in_numeric<'a>(&self, row: &'a Row) -> impl Iterator<Item = (&'a String, Cell)> {
        let cells = row.cells.iter().zip(row.kinds.iter().copied());
        cells.zip(&self.numeric).filter(|(_, numeric)| **numeric).map(|(cell, _)| cell)
    }

    fn is_data(&self, row: &Row) -> bool {
        self.in_numeric(row).any(|(_, kind)| kind.is_number())
            && self.in_numeric(row).all(|(_, kind)| kind != Cell::Text)
    }

    /// Words stand where numbers belong, perhaps beside years. `4.O` is a typo and not a word.
    fn is_names(&self, row: &Row) -> bool {
        let typo = |text: &str| {
            let digits = text.chars().filter(char::is_ascii_digit).count();
            !text.starts_with(char::is_alphabetic) && 2 * digits > text.chars().count()
        };
        let word = |(text, kind): (&String, Cell)| kind == Cell::Text && !typo(text);
        let fraction = |kind: &Cell| matches!(kind, Cell::Number(value) if value.fract() != 0.0);
        let all_text = row.kinds.iter().all(|kind| *kind == Cell::Text) && row.cells.len() > 1;
        let short = row.cells.len() < self.width && self.in_numeric(row).next().is_none();
        (all_text || short || self.in_numeric(row).any(word)) && !row.kinds.iter().any(fraction)
    }

    fn is_title(&self, row: &Row) -> bool {
        self.width > 1 && row.kinds == [Cell::Text] && self.numeric[0]
    }

    fn is_units(&self, row: &Row) -> bool {
        const UNITS: &str = "% ° °c °f mg g kg lb oz mm cm m km in ft ml l ms s sec min h hours \
                             days weeks years yr m/s km/h mph $ € £ usd eur unit units";
        let unit = |text: &str| {
            text.starts_with(['(', '[', '<'])
                || text.chars().all(|letter| "-–—:=".contains(letter))
                || UNITS.split(' ').any(|unit| unit == text.to_lowercase())
        };
        let mut words = self.in_numeric(row).filter(|(_, kind)| *kind != Cell::Empty).peekable();
        words.peek().is_some()
            && words.all(|(text, _)| unit(text) && !text.contains(|c: char| c.is_ascii_digit()))
            && (self.width > 1
                || !row.cells[0].starts_with(char::is_alphabetic)
                || row.cells[0].len() > 1)
    }

    /// How many columns a row would name.
    fn named(&self, row: &Row) -> usize {
        let names: HashSet<&String> = row.cells.iter().filter(|cell| !cell.is_empty()).collect();
        names.len().min(self.width)
    }

    /// The fullest row of names above the data. Above it lie titles and group names.
    fn header(&self, rows: &[Row]) -> Option<Row> {
        let Some(start) = rows.iter().position(|row| self.is_data(row)) else {
            let first_fullest = rows.iter().rev().max_by_key(|row| self.named(row));
            return first_fullest.filter(|row| self.is_names(row) || self.width == 1).cloned();
        };
        let rank = |row: &Row| {
            let whole = self.numeric.len() <= row.cells.len() + 1;
            (!self.is_units(row) && whole, self.named(row), self.in_numeric(row).count() > 0)
        };
        let better = |best, row| {
            let stays = rank(row) < rank(best) || self.is_typo_under(best, row, &rows[start..]);
            if stays { best } else { row }
        };
        let best = rows[..start].iter().filter(|row| self.is_names(row)).reduce(better);
        self.header_under_details(rows, best).or(best).cloned()
    }

    /// Whether a row with words in it is the first row of data, gone wrong, and not names under a
    /// title. It then resembles the data, or the row above does not read like a title.
    fn is_typo_under(&self, above: &Row, row: &Row, data: &[Row]) -> bool {
        let has_number = |text: &String| {
            text.starts_with('#') || text.split(' ').any(|word| Cell::of_either(word).is_number())
        };
        let recurs = |(at, cell): (usize, &String)| {
            !cell.is_empty() && data.iter().any(|later| later.cells.get(at) == Some(cell))
        };
        let like_data = row.cells.iter().enumerate().any(recurs)
            || row.kinds.iter().any(|kind| kind.is_number());
        let (title, names) = (above.cells.concat(), row.cells.concat());
        let like_title = title.len() > names.len()
            && (title.contains(' ') || title.starts_with(char::is_uppercase))
            && !row.cells.iter().any(has_number);
        let is_full = self.named(above) >= self.named(row) && self.named(above) == self.width;
        let is_adjacent = row.line == above.last_line + 1;
        // R's header lacks a name for the row names.
        let is_nearly_full = self.named(above) > 1 && self.named(above) + 1 >= self.width;
        (like_data && (is_full || is_nearly_full)) || (is_full && is_adjacent && !like_title)
    }

    /// Export details such as "Subject,12" pass for data. The names then follow a few rows down.
    fn header_under_details<'a>(&self, rows: &'a [Row], best: Option<&Row>) -> Option<&'a Row> {
        let full = |row: &Row| self.width > 1 && self.named(row) == self.width;
        let words = |row: &Row| row.kinds.iter().all(|kind| *kind == Cell::Text);
        (1..rows.len().min(30)).rev().find_map(|index| {
            let (row, above) = (&rows[index], &rows[..index]);
            let data = above.iter().filter(|row| self.is_data(row)).count();
            let apart = row.line > above[index - 1].last_line + 1;
            let details = match best.filter(|best| full(best)) {
                Some(best) => apart && 2 * data <= index && best.cells != row.cells,
                None => apart || data < index,
            };
            (data > 0 && details && full(row) && words(row)).then_some(row)
        })
    }

    /// NumPy writes the names as a comment, and a column may be called `#`.
    fn commented_header(&self, comments: &[Row], rows: &[Row]) -> Option<Row> {
        let line = rows.first().map_or(1, |row| row.line - 1);
        let mut header = comments.iter().find(|row| row.last_line == line)?.clone();
        if header.cells[0] != "#" {
            header.cells[0] = header.cells[0].trim_start_matches(['#', ' ']).to_owned();
        } else if header.cells.len() > self.width {
            header.cells.remove(0);
            header.fields -= 1;
        }
        let words = header.kinds.iter().all(|kind| *kind == Cell::Text);
        (self.width > 1 && words && header.cells.len() == self.width).then_some(header)
    }
}
