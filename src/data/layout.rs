//! Which cells of a text are the table: its separator, names, body and decimal marks.
//!
//! CSV sniffers guess a separator and stop there. None finds a header under a title, or tells a
//! decimal comma from a separator.

use std::ops::Range;

use super::cell::{Cell, number, printable, quoted};
use super::header::{Shape, Top};
use super::options::{Decimal, Header, ReadOptions, Separator};
use super::records::{Records, Row, count_lines, split_after_line};
use super::separator::{self, SAMPLE_ROWS};
use super::source::find;
use crate::error::{Error, Result};
use crate::refuse;
use crate::task::Task;

pub(super) struct Layout {
    pub separator: Separator,
    /// Where in the text the lines of data lie.
    pub body: Range<usize>,
    pub lines_above: usize,
    pub header_line: Option<usize>,
    pub fields: Vec<Field>,
    /// Rows that were set aside, a sentence for each.
    pub remarks: Vec<String>,
}

pub(super) struct Field {
    /// Empty for R's row names, and for whatever follows a trailing separator.
    pub name: String,
    pub numeric: bool,
    pub decimal: Decimal,
    /// The line and text of a cell such as `1,234`, if nothing in the file says how to read it.
    ambiguous: Option<(usize, String)>,
}

impl Field {
    pub fn numeric(name: String) -> Self {
        Self { name, numeric: true, decimal: Decimal::Point, ambiguous: None }
    }

    pub fn place(&self, source: &str, line: usize) -> String {
        format!("line {line} of {source}, column {}", quoted(&self.name))
    }

    /// Why its numbers cannot be trusted, if they can be read in two ways.
    pub fn ambiguity(&self, source: &str) -> Option<String> {
        let (line, cell) = self.ambiguous.as_ref()?;
        Some(format!(
            "{}: the mark in {} may set off thousands or decimals; \
             name the decimal mark with --decimal point or --decimal comma",
            self.place(source, *line),
            quoted(cell),
        ))
    }
}

impl Layout {
    pub fn of(name: &str, text: &str, options: &ReadOptions, task: &Task) -> Result<Self> {
        let (separator, top) = separator::choose(text, options);
        if let (Some(Header::Line(line)), None) = (options.header, &top.header) {
            return Err(Error::new(format!("line {line} of {name} holds no names")).of("header"));
        }
        let Some(first) = top.data.first() else {
            refuse!(
                "{name} {}",
                if top.header.is_some() { "has no rows of data" } else { "is empty" }
            );
        };
        if options.separator.is_none() && options.decimal.is_none() {
            separator::check_commas(name, separator, &top)?;
        }
        let above = top.units.as_ref().or(top.header.as_ref());
        let lines_above = above.map_or(first.line - 1, |row| row.last_line);
        let mut layout = Self {
            separator,
            body: split_after_line(text, lines_above).0.len()..text.len(),
            lines_above,
            header_line: top.header.as_ref().map(|row| row.line),
            fields: fields(&top, separator),
            remarks: Vec::new(),
        };
        if let Some(units) = &top.units {
            layout.remarks.push(format!("line {} of {name} holds units, not data", units.line));
        }
        layout.set_totals_aside(name, &text[layout.body.clone()], &top.data);
        match options.decimal {
            Some(decimal) => layout.fields.iter_mut().for_each(|field| field.decimal = decimal),
            None => layout.choose_decimals(&text[layout.body.clone()], task)?,
        }
        Ok(layout)
    }

    /// Leaves out a footer: a row labelled "Total" or the like, unless other rows have that label too,
    /// with any further summaries and remarks below it.
    fn set_totals_aside(&mut self, name: &str, body: &str, data: &[Row]) {
        const TOTALS: &str = "total,totals,grand total,sum,mean,average,median,合计";
        // These could also be a name or a state, so they count only below a total.
        const OTHERS: &str = "sd,se,sem,stdev,std,std dev,standard deviation,variance,min,max,minimum,maximum,n,count";
        const LONGEST: usize = 12;
        let (mut above, mut below) = (body, Vec::new());
        while below.len() < LONGEST {
            let filled = above.trim_end_matches(|c: char| c.is_whitespace() || ",;|\"".contains(c));
            let (rest, last) = above.split_at(filled.rfind('\n').map_or(0, |end| end + 1));
            let Some(row) = Records::new(last, self.separator, 0).rows().next() else { return };
            let Some(label) = row.cells.iter().find(|cell| !cell.is_empty()) else { return };
            let is_in = |labels: &str| {
                labels.split(',').any(|own| own == label.trim_end_matches(':').to_lowercase())
            };
            let is_remark =
                self.fields.len() > 1 && row.cells.len() == 1 && !row.kinds[0].is_number();
            if !(is_in(TOTALS) || is_in(OTHERS) || is_remark) {
                return;
            }
            let line = self.lines_above + count_lines(rest.as_bytes()) + 1;
            let earlier = || data.iter().filter(|row| row.line < line);
            if earlier().count() < 2 || earlier().any(|row| row.cells.contains(label)) {
                return;
            }
            below.push(format!("line {line} of {name} ({}) is a summary, not data", quoted(label)));
            if is_in(TOTALS) {
                self.body.end = self.body.start + rest.len();
                self.remarks.append(&mut below);
            }
            above = rest;
        }
    }

    /// Each cell that is a number under only one mark votes for it. A column follows its own
    /// votes, then the file's, then the custom that goes with the separator.
    fn choose_decimals(&mut self, body: &str, task: &Task) -> Result<()> {
        let semicolons = self.separator == Separator::Byte(b';');
        let holds = |byte| find(body.as_bytes(), |part| memchr::memchr(byte, part)) < body.len();
        let commas = holds(b',') && (self.separator != Separator::Byte(b',') || holds(b'"'));
        if !(commas || semicolons && holds(b'.')) {
            return Ok(());
        }
        let mut for_comma = vec![0_i64; self.fields.len()];
        let mut voted = false;
        let rows = Records::new(body, self.separator, self.lines_above).rows();
        for (index, row) in rows.filter(|row| !row.is_comment()).enumerate() {
            task.check()?;
            let cells = row.cells.iter().zip(&mut self.fields).zip(&mut for_comma);
            for ((cell, field), votes) in cells.filter(|((_, field), _)| field.numeric) {
                match (number(cell, Decimal::Point), number(cell, Decimal::Comma)) {
                    (Some(_), None) => *votes -= 1,
                    (None, Some(_)) => *votes += 1,
                    (Some(_), Some(_)) if cell.contains(if semicolons { '.' } else { ',' }) => {
                        field.ambiguous.get_or_insert_with(|| (row.line, cell.clone()));
                    }
                    _ => {}
                }
                voted |= *votes != 0;
            }
            if index >= if voted { SAMPLE_ROWS } else { 100 * SAMPLE_ROWS } {
                break;
            }
        }
        let overall: i64 = for_comma.iter().sum();
        for (field, own) in self.fields.iter_mut().zip(for_comma) {
            let votes = if own == 0 { overall } else { own };
            if votes > 0 || (votes == 0 && semicolons) {
                field.decimal = Decimal::Comma;
            }
            field.ambiguous.take_if(|_| votes != 0);
        }
        Ok(())
    }
}

fn fields(top: &Top, separator: Separator) -> Vec<Field> {
    let shape = Shape::of(&top.data);
    let names = match &top.header {
        Some(header) => {
            let mut names: Vec<String> = header.cells.iter().map(|cell| printable(cell)).collect();
            names.resize(header.fields, String::new());
            if has_row_names(header, &top.data, separator) {
                names.insert(0, String::new());
            }
            names
        }
        None => {
            let first = top.data.first().map_or(0, |row| row.fields);
            (0..shape.width.max(first)).map(default_name).collect()
        }
    };
    let field = |(index, name)| {
        let numeric = shape.numeric.get(index).is_none_or(|numeric| *numeric);
        Field { numeric, ..Field::numeric(name) }
    };
    names.into_iter().enumerate().map(field).collect()
}

/// R writes a name for each row, and no name above them. They differ, and are words or rising
/// whole numbers; an unquoted decimal comma also adds a field to each row, but seldom such a one.
fn has_row_names(header: &Row, data: &[Row], separator: Separator) -> bool {
    let follows = |pair: &[Row]| match (pair[0].kinds[0], pair[1].kinds[0]) {
        (Cell::Number(a), Cell::Number(b)) if separator == Separator::Byte(b',') => b == a + 1.0,
        (Cell::Number(a), Cell::Number(b)) => a != b && a.fract() == 0.0 && b.fract() == 0.0,
        _ => pair[0].cells[0] != pair[1].cells[0],
    };
    let one_more = |row: &Row| row.fields == header.fields + 1;
    data.iter().all(one_more)
        && data.iter().any(|row| row.cells.len() == row.fields)
        && data.windows(2).all(follows)
}

/// x, y, z, x4, x5…
pub(super) fn default_name(index: usize) -> String {
    ["x", "y", "z"].get(index).map_or_else(|| format!("x{}", index + 1), |name| (*name).to_owned())
}
