//! The columns of a file of draws, and its lines as numbers.
//!
//! A line of bare numbers is split and parsed in one pass, in half the time that the csv crate and
//! a parser take. Any other line goes to the csv crate.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::stan::{self, Config};
use crate::data::cell::{Cell, printable, quoted, trim};
use crate::data::layout::{Field, Layout};
use crate::data::options::{Decimal, ReadOptions, Separator};
use crate::data::records::{Records, count_lines, is_comment, split_after_line};
use crate::error::Result;
use crate::refuse;
use crate::task::Task;

const CHAIN_COLUMNS: [&str; 3] = ["chain", "chain_id", "chains"];
const INDEX_COLUMNS: [&str; 7] = ["", "iteration", "iter", "draw", "draws", "index", "unnamed: 0"];

pub struct Format {
    separator: Separator,
    pub fields: Vec<Field>,
    /// The field that says which chain a row belongs to.
    pub chain: Option<usize>,
    /// The field that numbers a chain's rows.
    pub iteration: Option<usize>,
    /// The fields that are parameters, and their names.
    pub used: Vec<usize>,
    pub names: Vec<String>,
    pub stan: Option<Config>,
    pub has_header: bool,
    /// What was set aside, a sentence for each.
    pub remarks: Vec<String>,
}

/// Parsed lines.
#[derive(Default)]
pub struct Rows {
    /// Row after row, with NaN for a cell that is not a number.
    pub values: Vec<f64>,
    /// The first cell of a parameter that holds text.
    pub typo: Option<String>,
}

impl Format {
    /// The format of a file that starts with `text`, the lines above its body, and the body. `None`
    /// if the text does not reach that far and `more` may come.
    pub fn of<'a>(
        name: &str,
        text: &'a str,
        more: bool,
        options: &ReadOptions,
    ) -> Result<Option<(Self, usize, &'a str)>> {
        let comments = text.lines().take_while(|line| is_skipped(line)).count();
        let (above, rest) = split_after_line(text, comments);
        let (header, body) = split_after_line(rest, 1);
        let stan = Config::of(name, text)?.or(header.starts_with("lp__,").then(Config::default));
        // Stan's own layout is known. One that a spreadsheet has saved again is a table like any other.
        let is_own = header.starts_with("lp__,")
            || (!above.is_empty() && !header.contains([';', '\t', '"', ' ']));
        if stan.is_some() && is_own && !header.is_empty() {
            let fields = header.split(',').map(|name| Field::numeric(printable(trim(name))));
            let format = Self::new(name, Separator::Byte(b','), fields.collect(), stan)?;
            return Ok(Some((format, comments + 1, body)));
        }
        // A sample of the text takes no time to look at, and a reader is never left half done.
        let layout = Layout::of(name, text, options, &Task::default());
        if more && (body.is_empty() || layout.is_err() && count_lines(rest.as_bytes()) < 50) {
            return Ok(None);
        }
        let layout = layout?;
        let mut format = Self::new(name, layout.separator, layout.fields, stan)?;
        format.has_header = layout.header_line.is_some();
        format.remarks.extend(layout.remarks);
        Ok(Some((format, layout.lines_above, &text[layout.body])))
    }

    fn new(
        name: &str,
        separator: Separator,
        fields: Vec<Field>,
        stan: Option<Config>,
    ) -> Result<Self> {
        // In Stan's own files, `draw` can only be one of the model's variables.
        let is_one_of = |field: &Field, names: &[&str]| {
            let bare = field.name.trim_start_matches('.').trim_end_matches("__");
            names.iter().any(|name| name.eq_ignore_ascii_case(bare))
                && (stan.is_none() || bare != field.name || bare.is_empty())
        };
        // Beside posterior's `.chain` and `.iteration`, only names with a dot are reserved.
        let dotted = fields.iter().position(|field| field.name == ".chain");
        let is_index = |field: &Field| {
            is_one_of(field, &INDEX_COLUMNS)
                && (dotted.is_none() || !field.name.starts_with(char::is_lowercase))
        };
        let chain =
            dotted.or_else(|| fields.iter().position(|field| is_one_of(field, &CHAIN_COLUMNS)));
        let others =
            (0..fields.len()).filter(|&index| Some(index) != chain && !is_index(&fields[index]));
        let (used, text): (Vec<usize>, Vec<usize>) =
            others.partition(|&index| fields[index].numeric);
        if let Some(fault) = used.iter().find_map(|&index| fields[index].ambiguity(name)) {
            refuse!("{fault}");
        }
        let names: Vec<String> =
            used.iter().map(|&index| stan::with_brackets(&fields[index].name)).collect();
        let mut seen = HashSet::new();
        if let Some(twice) = names.iter().find(|name| !seen.insert(*name)) {
            refuse!("{name} has two columns named {}; rename one", quoted(twice));
        }
        if names.is_empty() {
            refuse!("{name} has no column of draws");
        }
        let remark =
            |&index: &usize| format!("column {} of {name} holds text", quoted(&fields[index].name));
        let remarks = text.iter().map(remark).collect();
        let counts =
            |field: &Field| is_index(field) && is_one_of(field, &["iteration", "iter", "draw"]);
        let iteration = fields.iter().position(counts);
        Ok(Self {
            separator,
            fields,
            chain,
            iteration,
            used,
            names,
            stan,
            has_header: true,
            remarks,
        })
    }

    /// Whether a line has a cell for every column.
    pub fn is_full(&self, line: &str) -> bool {
        let named = self.fields.iter().rposition(|field| !field.name.is_empty()).unwrap_or(0);
        Records::new(line, self.separator, 0).rows().any(|row| row.cells.len() > named)
    }

    pub fn parse(&self, name: &str, text: &str, lines_above: usize) -> Result<Rows> {
        let mut rows = Rows { values: Vec::with_capacity(text.len() / 6), typo: None };
        let points = self.fields.iter().all(|field| field.decimal == Decimal::Point);
        let (mut start, mut records) = (0, None);
        for (index, end) in memchr::memchr_iter(b'\n', text.as_bytes()).enumerate() {
            let (line, known) = (&text[start..=end], rows.values.len());
            start = end + 1;
            if points && self.push_bare(line.as_bytes(), &mut rows.values).is_some() {
                continue;
            }
            rows.values.truncate(known);
            if !is_skipped(line) {
                let records = records.get_or_insert_with(|| Records::new("", self.separator, 0));
                records.restart(line);
                self.push_any(name, records, lines_above + index + 1, &mut rows)?;
            }
        }
        Ok(rows)
    }

    /// `None` if the line holds anything but a number for each field.
    #[inline]
    fn push_bare(&self, mut line: &[u8], values: &mut Vec<f64>) -> Option<()> {
        let mark = if let Separator::Byte(mark) = self.separator { mark } else { b' ' };
        for left in (0..self.fields.len()).rev() {
            while let [b' ', rest @ ..] = line {
                line = rest;
            }
            let (value, length) = fast_float2::parse_partial(line).ok()?;
            values.push(value);
            line = line[length..].strip_prefix(&[if left == 0 { b'\n' } else { mark }])?;
        }
        Some(())
    }

    fn push_any(
        &self,
        name: &str,
        records: &mut Records,
        line: usize,
        rows: &mut Rows,
    ) -> Result<()> {
        records.advance();
        let cells: Vec<&str> =
            records.record.iter().map(|cell| trim(str::from_utf8(cell).unwrap_or("?"))).collect();
        let Some(last) = cells.iter().rposition(|cell| !cell.is_empty()) else { return Ok(()) };
        let (found, wanted) = (cells.len(), self.fields.len());
        let may_be_short = self.stan.is_none() && matches!(self.separator, Separator::Byte(_));
        if last >= wanted || (found < wanted && !may_be_short) {
            refuse!("line {line} of {name} has {found} fields where the file has {wanted} columns");
        }
        for (index, field) in self.fields.iter().enumerate() {
            let text = cells.get(index).copied().unwrap_or_default();
            let cell = if field.numeric { Cell::of(text, field.decimal) } else { Cell::Text };
            rows.values.push(match cell {
                Cell::Number(value) => value,
                // A chain's label only has to differ from the others'.
                Cell::Text if Some(index) == self.chain => {
                    BuildHasherDefault::<DefaultHasher>::default().hash_one(text) as f64
                }
                Cell::Text if rows.typo.is_none() && self.used.binary_search(&index).is_ok() => {
                    rows.typo = Some(format!(
                        "{}: {} is not a number",
                        field.place(name, line),
                        quoted(text)
                    ));
                    f64::NAN
                }
                _ => f64::NAN,
            });
        }
        Ok(())
    }
}

/// Whether a line is empty or a comment.
pub fn is_skipped(line: &str) -> bool {
    let is_empty = line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c));
    let line = line.trim_start_matches([' ', '"']);
    let first = || line.split([',', ';', '\t', '\n', '"']).next().unwrap_or(line);
    is_empty || (line.starts_with(['#', '`']) && is_comment(first()))
}
