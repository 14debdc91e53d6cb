//! One column of a table: numbers, or text coded by level.

use std::collections::HashMap;
use std::sync::Arc;

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Numbers, though a typo among them makes [`Column::numbers`] fail.
    Numeric,
    Text,
}

/// Text as codes into a list of levels, which are in order of first appearance.
#[derive(Clone, Debug, PartialEq)]
pub struct Factor {
    /// An index into `levels` for each row, or [`Factor::MISSING`].
    pub codes: Arc<[u32]>,
    pub levels: Arc<[String]>,
}

impl Factor {
    pub const MISSING: u32 = u32::MAX;

    pub fn level(&self, row: usize) -> Option<&str> {
        self.levels.get(*self.codes.get(row)? as usize).map(String::as_str)
    }

    /// Numbers as their text, with the given rows, in rising order, holding words instead.
    pub(super) fn of_mixed(values: &[f64], words: &[(usize, u32)], known: Levels) -> Self {
        let mut codes = vec![Self::MISSING; values.len()];
        words.iter().for_each(|&(row, code)| codes[row] = code);
        let mut levels = known;
        let mut seen = HashMap::new();
        for (code, value) in codes.iter_mut().zip(values).filter(|(_, value)| !value.is_nan()) {
            let level = || levels.code((value + 0.0).to_string());
            *code = *seen.entry(value.to_bits()).or_insert_with(level);
        }
        Self::in_order(codes, &levels.texts)
    }

    /// Keeps the levels that occur, in order of first appearance.
    fn in_order(mut codes: Vec<u32>, texts: &[String]) -> Self {
        let (mut renamed, mut levels) = (vec![Self::MISSING; texts.len()], Vec::new());
        for code in codes.iter_mut().filter(|code| **code != Self::MISSING) {
            let old = *code as usize;
            if renamed[old] == Self::MISSING {
                renamed[old] = levels.len() as u32;
                levels.push(texts[old].clone());
            }
            *code = renamed[old];
        }
        Self { codes: codes.into(), levels: levels.into() }
    }

    /// 1 and 0 for a column of TRUE and FALSE.
    fn truth_values(&self) -> Option<Arc<[f64]>> {
        let truth = |level: &String| level.to_ascii_lowercase().parse::<bool>().ok().map(f64::from);
        let truths: Vec<f64> = self.levels.iter().map(truth).collect::<Option<_>>()?;
        let value = |&code: &u32| truths.get(code as usize).copied().unwrap_or(f64::NAN);
        Some(self.codes.iter().map(value).collect())
    }
}

/// Gives each distinct text a code.
#[derive(Default)]
pub(super) struct Levels {
    codes: HashMap<String, u32>,
    texts: Vec<String>,
}

impl Levels {
    pub fn code(&mut self, text: String) -> u32 {
        *self.codes.entry(text).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            self.texts.len() as u32 - 1
        })
    }

    pub fn text(&self, code: u32) -> &str {
        &self.texts[code as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    kind: Kind,
    values: Values,
    /// Why it cannot be used as numbers, with the line at fault.
    fault: Option<String>,
}

#[derive(Clone, Debug)]
enum Values {
    Numbers(Arc<[f64]>),
    Text(Factor),
}

impl Column {
    /// NaN is a missing value.
    pub fn numeric(name: &str, values: Arc<[f64]>) -> Self {
        Self {
            name: name.to_owned(),
            kind: Kind::Numeric,
            values: Values::Numbers(values),
            fault: None,
        }
    }

    pub(super) fn text(name: &str, factor: Factor, mostly_numbers: bool) -> Self {
        let numeric = mostly_numbers || factor.truth_values().is_some();
        let kind = if numeric { Kind::Numeric } else { Kind::Text };
        Self { name: name.to_owned(), kind, values: Values::Text(factor), fault: None }
    }

    pub(super) fn faulty(self, fault: String) -> Self {
        Self { fault: Some(fault), ..self }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its own length, which in a ragged table is less than the table's.
    pub fn len(&self) -> usize {
        match &self.values {
            Values::Numbers(values) => values.len(),
            Values::Text(factor) => factor.codes.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The values, with NaN where missing. Fails on text or a typo, naming its line.
    pub fn numbers(&self) -> Result<Arc<[f64]>> {
        let numbers = match &self.values {
            Values::Numbers(values) => self.fault.is_none().then(|| Arc::clone(values)),
            Values::Text(factor) => factor.truth_values(),
        };
        let text = || format!("column `{}` holds text, not numbers", self.name);
        numbers.ok_or_else(|| Error::new(self.fault.clone().unwrap_or_else(text)))
    }

    /// Any column as groups: each distinct number is a level too.
    pub fn factor(&self) -> Factor {
        match &self.values {
            Values::Numbers(values) => Factor::of_mixed(values, &[], Levels::default()),
            Values::Text(factor) => factor.clone(),
        }
    }

    /// Rows past the column's end are missing too.
    pub fn is_missing(&self, row: usize) -> bool {
        match &self.values {
            Values::Numbers(values) => values.get(row).is_none_or(|value| value.is_nan()),
            Values::Text(factor) => factor.level(row).is_none(),
        }
    }

    /// One cell, for display.
    pub fn cell(&self, row: usize) -> String {
        let text = match &self.values {
            _ if self.is_missing(row) => None,
            Values::Numbers(values) => Some(values[row].to_string()),
            Values::Text(factor) => factor.level(row).map(str::to_owned),
        };
        text.unwrap_or_else(|| "NA".to_owned())
    }

    /// The given rows, as far as the column reaches. Levels that no longer occur are dropped.
    pub fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().filter_map(|&row| values.get(row).copied()).collect()
        }
        let values = match &self.values {
            Values::Numbers(values) => Values::Numbers(pick(values, rows).into()),
            Values::Text(text) => {
                Values::Text(Factor::in_order(pick(&text.codes, rows), &text.levels))
            }
        };
        Self { name: self.name.clone(), kind: self.kind, values, fault: self.fault.clone() }
    }
}
