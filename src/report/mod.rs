//! What a run has to show: values, tables, notes, and figures in data coordinates.
//!
//! The screen, text, JSON and SVG all draw this one report. It has a bounded size however long the
//! run, and knows nothing of terminals.

mod figure;
pub mod number;
mod table;

use std::sync::Arc;

pub use figure::{Axis, Bars, Figure, Grid, Ink, Interval, Layer, Mark, Point, Scale, Span};
pub use table::{Column, Row, Table};

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub results: Vec<Entry>,
    /// The first is the main table. Shared, because one can have many thousands of rows.
    pub tables: Vec<Arc<Table>>,
    pub notes: Vec<Note>,
    /// The most instructive first: a small screen shows only the first two or three.
    pub figures: Vec<Figure>,
    /// One plain sentence on what the numbers mean now. Its first 60 characters should stand alone.
    pub summary: String,
    /// The latest step with its arithmetic spelled out, in at most three lines of about 76 characters.
    pub account: Vec<String>,
    /// Settings that the run chose by the machine, which the reproducing command has to state.
    pub chosen: Vec<(&'static str, String)>,
    /// Why a check that the user asked for failed. It makes the exit status 3.
    pub failed_check: Option<String>,
}

impl Report {
    pub fn add(&mut self, entry: Entry) {
        self.results.push(entry);
    }

    pub fn add_table(&mut self, table: Table) {
        self.tables.push(Arc::new(table));
    }

    pub fn note(&mut self, code: &'static str, message: impl Into<String>) {
        self.notes.push(Note { code, message: message.into() });
    }

    /// Whether a row of this name can be chosen, to change the figures.
    pub fn has_row(&self, name: &str) -> bool {
        let tables = self.tables.iter().filter(|table| table.selectable);
        tables.flat_map(|table| &table.rows).any(|row| row.name == name)
    }

    /// A number by the name that scripts use: `se` is a result, and `bca.lower` is the `lower` of
    /// the first table row named `bca`.
    pub fn find(&self, key: &str) -> Option<Value> {
        let result = self.results.iter().flat_map(Entry::fields).find(|(name, _)| *name == key);
        result.map(|(_, value)| value).or_else(|| {
            let (row, column) = key.rsplit_once('.')?;
            self.tables.iter().find_map(|table| table.cell(row, column).cloned())
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// A stable name for scripts, such as `few-hits`.
    pub code: &'static str,
    /// Whole sentences: what happened, and the remedy.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// NaN is "undefined".
    Number(f64),
    Count(u64),
    Flag(bool),
    Text(String),
}

impl Value {
    /// NaN for text.
    pub fn number(&self) -> f64 {
        match *self {
            Self::Number(number) => number,
            Self::Count(count) => count as f64,
            Self::Flag(flag) => f64::from(flag),
            Self::Text(_) => f64::NAN,
        }
    }
}

macro_rules! value_from {
    ($($type:ty => $convert:expr),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                $convert(value)
            }
        }
    )*};
}
value_from!(
    f64 => Value::Number,
    u64 => Value::Count,
    usize => |count| Value::Count(count as u64),
    bool => Value::Flag,
    String => Value::Text,
    &str => |text: &str| Value::Text(text.to_owned())
);

/// One result: a key of the JSON report and, if it has a label, a line on the screen.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: &'static str,
    /// At most about 10 characters.
    pub label: Option<String>,
    pub value: Value,
    /// The Monte Carlo standard error, and its own key in JSON.
    pub mcse: Option<(&'static str, f64)>,
    /// The exact value to show beside it. It is not a key of the JSON report.
    pub exact: Option<f64>,
    /// Fixed decimal places, where significant digits would mislead (R-hat, ESS).
    pub decimals: Option<usize>,
    /// Earlier values, oldest first, for a sparkline.
    pub trend: Vec<f64>,
}

impl Entry {
    pub fn new(key: &'static str, label: impl Into<String>, value: impl Into<Value>) -> Self {
        Self { label: Some(label.into()), ..Self::unlisted(key, value) }
    }

    /// A result for scripts that the screen and the text leave out.
    pub fn unlisted(key: &'static str, value: impl Into<Value>) -> Self {
        Self {
            key,
            label: None,
            value: value.into(),
            mcse: None,
            exact: None,
            decimals: None,
            trend: Vec::new(),
        }
    }

    pub fn mcse(self, key: &'static str, mcse: f64) -> Self {
        Self { mcse: Some((key, mcse)), ..self }
    }

    pub fn exact(self, exact: impl Into<Option<f64>>) -> Self {
        Self { exact: exact.into(), ..self }
    }

    pub fn decimals(self, decimals: usize) -> Self {
        Self { decimals: Some(decimals), ..self }
    }

    pub fn trend(self, trend: impl IntoIterator<Item = f64>) -> Self {
        Self { trend: trend.into_iter().collect(), ..self }
    }

    /// The keys and values that this entry gives to JSON and CSV.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let mcse = self.mcse.map(|(key, mcse)| (key, Value::Number(mcse)));
        std::iter::once((self.key, self.value.clone())).chain(mcse)
    }

    /// The value as people read it, such as "0.3173 ± 0.0005".
    pub fn text(&self) -> String {
        match (&self.value, self.decimals) {
            (Value::Number(value), Some(decimals)) => number::fixed(*value, decimals),
            (value, _) => number::value(value, self.mcse.map(|(_, mcse)| mcse)),
        }
    }
}
