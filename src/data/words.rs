//! The text in a column, and the same coded by level.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

/// A text for each row, end to end in one string. It is empty where a row has none.
#[derive(Clone, Debug, Default)]
pub(super) struct Words {
    text: String,
    /// Where each row's text ends, up to the last row that has any.
    ends: Vec<usize>,
    pub count: usize,
}

impl Words {
    /// Rows come in rising order.
    #[inline]
    pub fn set(&mut self, row: usize, word: &str) {
        if !word.is_empty() {
            self.ends.resize(row, self.text.len());
            self.text.push_str(word);
            self.ends.push(self.text.len());
            self.count += 1;
        }
    }

    /// Adds the words of the rows from `first` on.
    pub fn append(&mut self, first: usize, later: &Self) {
        if later.count > 0 {
            self.ends.resize(first, self.text.len());
            self.ends.extend(later.ends.iter().map(|end| self.text.len() + end));
            self.text.push_str(&later.text);
            self.count += later.count;
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<&str> {
        let end = *self.ends.get(row)?;
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before]);
        (start < end).then(|| &self.text[start..end])
    }

    /// Each word, with its row.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &str)> {
        (0..self.ends.len()).filter_map(|row| Some((row, self.get(row)?)))
    }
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

    /// Two rows whose labels differ only in letter case, letter width or a final stop. Labels of
    /// one or two distinct letters are taken as they stand, since `Aa` and `aa` are genotypes.
    pub fn look_alikes(&self) -> Option<[usize; 2]> {
        let plain =
            |level: &String| level.trim_end_matches('.').nfkc().collect::<String>().to_lowercase();
        let is_word = |text: &String| {
            text.chars().filter(|c| c.is_alphabetic()).collect::<HashSet<_>>().len() > 2
        };
        let mut words =
            self.levels.iter().take(1000).map(plain).zip(0..).filter(|(text, _)| is_word(text));
        let mut seen = HashMap::new();
        let (first, second) =
            words.find_map(|(text, code)| Some((seen.insert(text, code)?, code)))?;
        let row = |code| self.codes.iter().position(|own| *own == code);
        Some([row(first)?, row(second)?])
    }
}
