//! One column of a table. Each cell holds a number, a word or nothing.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, OnceLock};

use super::cell::printable;
use super::words::{Factor, Words};
use crate::error::{Error, Result};
use crate::stats::order::has_nan;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Numbers, though a typo among them makes [`Column::numbers`] fail.
    Numeric,
    Text,
}

/// Gathered only when asked for, since a run seldom uses every column of a file.
type Values = LazyLock<Arc<[f64]>, Box<dyn FnOnce() -> Arc<[f64]> + Send>>;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    kind: Kind,
    length: usize,
    /// NaN where a cell is not a number, and empty if none is.
    values: Arc<Values>,
    words: Arc<Words>,
    /// Coded only when asked for, since a column of a million names is seldom used.
    factor: Arc<OnceLock<Factor>>,
    /// Why it cannot be used as numbers, with the line at fault.
    fault: Option<String>,
}

impl Column {
    /// NaN is a missing value.
    pub fn numeric(name: &str, values: Arc<[f64]>) -> Self {
        Self::mixed(name, Kind::Numeric, values.len(), || values, Words::default())
    }

    /// A column of TRUE and FALSE is numeric too.
    pub(super) fn mixed(
        name: &str,
        kind: Kind,
        length: usize,
        values: impl FnOnce() -> Arc<[f64]> + Send + 'static,
        words: Words,
    ) -> Self {
        let kind = if is_logical(&words) { Kind::Numeric } else { kind };
        let (name, words) = (name.to_owned(), Arc::new(words));
        let values = Arc::new(Values::new(Box::new(values)));
        Self { name, kind, length, values, words, factor: Arc::default(), fault: None }
    }

    pub(super) fn with_fault(self, fault: Option<String>) -> Self {
        Self { fault, ..self }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether it holds TRUE and FALSE.
    pub fn is_logical(&self) -> bool {
        is_logical(&self.words)
    }

    /// Its own length, which in a ragged table is less than the table's.
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline]
    fn value(&self, row: usize) -> Option<f64> {
        self.values.get(row).copied().filter(|value| !value.is_nan())
    }

    /// The values, with NaN where missing, and 1 and 0 for TRUE and FALSE. Fails on text or a typo,
    /// naming its line.
    pub fn numbers(&self) -> Result<Arc<[f64]>> {
        if is_logical(&self.words) {
            let value = |row| self.words.get(row).map_or(self.value(row), truth);
            return Ok((0..self.length).map(|row| value(row).unwrap_or(f64::NAN)).collect());
        }
        match &self.fault {
            Some(fault) => Err(Error::new(fault)),
            None if self.kind == Kind::Numeric => Ok(Arc::clone(&**self.values)),
            None => Err(Error::new(format!("column `{}` holds text, not numbers", self.name))),
        }
    }

    /// Any column as groups: each distinct number is a level too.
    pub fn factor(&self) -> Factor {
        self.factor.get_or_init(|| self.coded()).clone()
    }

    fn coded(&self) -> Factor {
        // Cells that differ as written may be the same when printed, as `é` and `e` with an accent are.
        let (mut written, mut printed, mut levels) = (HashMap::new(), HashMap::new(), Vec::new());
        let mut level = |row| {
            *printed.entry(self.cell(row)).or_insert_with_key(|text| {
                levels.push(text.clone());
                levels.len() as u32 - 1
            })
        };
        let code = |row| match self.words.get(row).ok_or_else(|| self.value(row).map(f64::to_bits))
        {
            Err(None) => Factor::MISSING,
            cell => *written.entry(cell).or_insert_with(|| level(row)),
        };
        Factor { codes: (0..self.length).map(code).collect(), levels: levels.into() }
    }

    /// Rows past the column's end are missing too.
    #[inline]
    pub fn is_missing(&self, row: usize) -> bool {
        self.value(row).is_none() && self.words.get(row).is_none()
    }

    /// Whether any of the first rows is missing.
    pub fn has_gap(&self, rows: usize) -> bool {
        let is_all_numbers = self.values.get(..rows).is_some_and(|values| !has_nan(values));
        !is_all_numbers && (0..rows).any(|row| self.is_missing(row))
    }

    /// One cell, safe to print.
    pub fn cell(&self, row: usize) -> String {
        let number =
            || self.value(row).map_or_else(|| "NA".to_owned(), |value| (value + 0.0).to_string());
        self.words.get(row).map_or_else(number, printable)
    }

    /// The given rows, in rising order, as far as the column reaches. A typo that is left behind no
    /// longer counts.
    pub fn select(&self, rows: &[usize]) -> Self {
        let within = |length| &rows[..rows.partition_point(|&row| row < length)];
        let values = within(self.values.len()).iter().map(|&row| self.values[row]).collect();
        let mut words = Words::default();
        if self.words.count > 0 {
            for (new, &row) in rows.iter().enumerate() {
                words.set(new, self.words.get(row).unwrap_or_default());
            }
        }
        let is_mended = self.kind == Kind::Numeric && self.words.count > 0 && words.count == 0;
        let length = within(self.length).len();
        let values = if is_mended && self.values.is_empty() {
            vec![f64::NAN; length].into()
        } else {
            values
        };
        Self::mixed(&self.name, self.kind, length, || values, words)
            .with_fault(self.fault.clone().filter(|_| !is_mended))
    }
}

fn truth(word: &str) -> Option<f64> {
    ["false", "true"]
        .iter()
        .position(|truth| truth.eq_ignore_ascii_case(word))
        .map(|value| value as f64)
}

fn is_logical(words: &Words) -> bool {
    words.count > 0 && words.iter().all(|(_, word)| truth(word).is_some())
}
