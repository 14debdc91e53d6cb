//! Values typed in place of a file: `x = c(3, 5, 7); group = c("a", "a", "b")`.
//!
//! These are literals, pasted as often as typed, so they have no limit on length and may be
//! separated by spaces alone. That is why the expression language does not read them.

use super::cell::{Cell, printable, quoted, trim};
use super::column::{Column, Kind};
use super::layout::default_name;
use super::options::{Decimal, ReadOptions, check_memory};
use super::source::expand_home;
use super::table::Table;
use super::words::Words;
use crate::error::{Error, Result};

const NAME: &str = "the typed data";
const QUOTES: [char; 5] = ['"', '\'', '`', '“', '”'];

/// Whether DATA holds values and not the name of a file.
pub(super) fn is_typed(source: &str) -> bool {
    let words = split_outside(source, |c| c == ',' || c.is_whitespace());
    let numbers = words.iter().filter(|word| Cell::of_either(word).is_number()).count();
    let call = source.trim_start().starts_with("c(");
    let assignment = (source.contains('=') || source.contains("<-")) && !names_a_file(source);
    (call || assignment || (numbers > 1 && 2 * numbers > words.len()))
        && !expand_home(source).exists()
}

/// Whether it ends like `n=10.csv`.
fn names_a_file(source: &str) -> bool {
    let extension = source.rsplit_once('.').map_or("", |(_, extension)| extension);
    !extension.is_empty() && extension.chars().all(|c| c.is_ascii_alphabetic())
}

pub(super) fn parse(source: &str, options: &ReadOptions) -> Result<Table> {
    let parser = Parser { source, memory: options.memory };
    let mut columns: Vec<Column> = Vec::new();
    for statement in split_outside(source, |c| c == ';' || c == '\n') {
        let assignment = statement.split_once("<-").or_else(|| statement.split_once('='));
        let (name, values) =
            match assignment.filter(|(name, _)| !name.contains("c(") && !name.contains("rep(")) {
                Some((name, values)) => (printable(name.trim().trim_matches('`')), values.trim()),
                None => (default_name(columns.len()), statement),
            };
        if name.is_empty() || columns.iter().any(|column| column.name == name) {
            return Err(parser.fault(statement, "each column needs a name of its own".to_owned()));
        }
        columns.push(parser.column(&name, values)?);
    }
    Ok(Table::new(NAME, columns))
}

struct Parser<'a> {
    source: &'a str,
    memory: u64,
}

impl Parser<'_> {
    /// An error with a caret under `part`, a slice of the source.
    fn fault(&self, part: &str, message: String) -> Error {
        let start = part.as_ptr() as usize - self.source.as_ptr() as usize;
        Error::new(message).at(self.source, start..start + part.len())
    }

    fn column(&self, name: &str, text: &str) -> Result<Column> {
        let items = self.items(text, 0)?;
        if items.is_empty() {
            return Err(self.fault(text, format!("`{name}` has no values")));
        }
        let mut words = Words::default();
        for (row, item) in items.iter().enumerate() {
            words.set(row, item.err().unwrap_or_default());
        }
        let values = items.iter().map(|item| item.unwrap_or(f64::NAN)).collect();
        let kind = if words.count == 0 { Kind::Numeric } else { Kind::Text };
        Ok(Column::mixed(name, kind, items.len(), || values, words))
    }

    /// The numbers and words of a list, with ranges, `c(…)` and `rep(…, times)` spelled out.
    fn items<'t>(&self, text: &'t str, depth: usize) -> Result<Vec<Result<f64, &'t str>>> {
        let mut items = Vec::new();
        for word in split_outside(text, |c| c == ',' || c.is_whitespace()) {
            let inside =
                |open, close| word.strip_prefix(open)?.strip_suffix(close).filter(|_| depth < 20);
            if word.starts_with(QUOTES) || ["TRUE", "FALSE", "true", "false"].contains(&word) {
                items.push(Err(trim(word.trim_matches(QUOTES))));
            } else if let Some(list) = inside("c(", ')').or_else(|| inside("[", ']')) {
                items.extend(self.items(list, depth + 1)?);
            } else if let Some(arguments) = inside("rep(", ')') {
                items.extend(self.repeated(arguments, depth + 1)?);
            } else if let Some((from, to)) = word.split_once(':').filter(|_| !word.contains('(')) {
                let (from, to) = (self.number(from)?, self.number(to)?);
                self.check_length(items.len() as f64 + (to - from).abs())?;
                let step = |index: usize| Ok(from + (to - from).signum() * index as f64);
                items.extend((0..=(to - from).abs() as usize).map(step));
            } else {
                items.push(Ok(self.number(word)?));
            }
            self.check_length(items.len() as f64)?;
        }
        Ok(items)
    }

    /// R's `rep(list, times)`, with one count for the whole list or one for each item, or `each =`.
    fn repeated<'t>(&self, arguments: &'t str, depth: usize) -> Result<Vec<Result<f64, &'t str>>> {
        let [list, times] = split_outside(arguments, |c| c == ',')[..] else {
            return Err(self.fault(arguments, "rep takes some values and a count".to_owned()));
        };
        let (keyword, times) = times.split_once('=').unwrap_or(("times", times));
        let (list, counts) = (self.items(list, depth)?, self.items(times, depth)?);
        let counts: Option<Vec<f64>> =
            counts.into_iter().map(|count| count.ok().filter(|count| *count >= 0.0)).collect();
        let (whole, each) = match (keyword.trim(), counts.as_deref()) {
            ("times", Some(&[times])) => (times, vec![1.0; list.len()]),
            ("each", Some(&[each])) => (1.0, vec![each; list.len()]),
            ("times", Some(each)) if each.len() == list.len() => (1.0, each.to_vec()),
            _ => {
                return Err(
                    self.fault(times, "rep takes one count, or one for each value".to_owned())
                );
            }
        };
        self.check_length(whole.max(whole * each.iter().sum::<f64>()))?;
        let once = list
            .into_iter()
            .zip(each)
            .flat_map(|(item, count)| std::iter::repeat_n(item, count as usize));
        Ok(once.collect::<Vec<_>>().repeat(whole as usize))
    }

    /// A number, a fraction such as `1/3`, or NaN for `NA`.
    fn number(&self, word: &str) -> Result<f64> {
        let plain = |text| match Cell::of(text, Decimal::Point) {
            Cell::Number(value) => Some(value),
            Cell::Missing => Some(f64::NAN),
            _ => None,
        };
        let fraction = || word.split_once('/').and_then(|(a, b)| Some(plain(a)? / plain(b)?));
        plain(word).or_else(fraction).ok_or_else(|| {
            let message = match word.matches('(').count() > word.matches(')').count() {
                true => "this bracket is never closed".to_owned(),
                false => format!(
                    "{} is not a number; write x = c(3, 5.5, NA), with text in quotes",
                    quoted(word)
                ),
            };
            self.fault(word, message)
        })
    }

    fn check_length(&self, length: f64) -> Result<()> {
        if length > 1e7 {
            return Err(Error::new("a typed column holds at most 10,000,000 values"));
        }
        check_memory(NAME, 8 * length as u64, self.memory)
    }
}

/// The trimmed, non-empty parts between separators that stand outside quotes and brackets.
pub fn split_outside(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let (mut depth, mut quote) = (0_usize, None);
    let outside = |letter: char| {
        match (quote, letter) {
            (Some(close), _) if letter == close => quote = None,
            (Some(_), _) => {}
            (None, '“') => quote = Some('”'),
            (None, '"' | '\'' | '`') => quote = Some(letter),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth = depth.saturating_sub(1),
            (None, _) => return depth == 0 && is_separator(letter),
        }
        false
    };
    text.split(outside).map(str::trim).filter(|part| !part.is_empty()).collect()
}
