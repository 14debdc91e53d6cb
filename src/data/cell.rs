//! What one cell means. No library reads numbers as people of several countries write them.

use unicode_normalization::UnicodeNormalization;

use super::options::Decimal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Number(f64),
    Empty,
    /// `NA` and its kin.
    Missing,
    Text,
}

const MISSING: [&str; 6] = ["NA", "N/A", "NaN", "null", "#N/A", "<NA>"];

impl Cell {
    /// Reads a trimmed cell.
    pub fn of(text: &str, decimal: Decimal) -> Self {
        if text.is_empty() {
            Self::Empty
        } else if is_missing(text) {
            Self::Missing
        } else {
            number(text, decimal).map_or(Self::Text, Self::Number)
        }
    }

    /// Reads a trimmed cell before the decimal mark is known.
    pub fn of_either(text: &str) -> Self {
        match Self::of(text, Decimal::Point) {
            Self::Text => Self::of(text, Decimal::Comma),
            cell => cell,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }
}

pub(super) fn is_missing(text: &str) -> bool {
    MISSING.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// The usual case, quickly: a bare number with no padding and no thousands separator.
#[inline]
pub(super) fn plain_number(cell: &[u8], decimal: Decimal) -> Option<f64> {
    if decimal == Decimal::Point {
        return fast_float2::parse(cell).ok();
    }
    let mut buffer = [0; 32];
    let buffer = buffer.get_mut(..cell.len())?;
    for (copy, &byte) in buffer.iter_mut().zip(cell) {
        *copy = match byte {
            b',' => b'.',
            b'.' => return None,
            _ => byte,
        };
    }
    fast_float2::parse(buffer).ok()
}

/// A number with any thousands separators, currency sign or full-width digits, or with a minus as
/// typesetters and accountants write it.
pub(super) fn number(text: &str, decimal: Decimal) -> Option<f64> {
    if let Some(value) = plain_number(text.as_bytes(), decimal) {
        return Some(value);
    }
    let (mark, thousands) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let text: String = text
        .trim_matches(['$', '€', '£', '¥', ' ', '\u{a0}'])
        .chars()
        .map(|letter| match letter {
            '−' | '–' | '‐' | '‑' => '-',
            '\u{a0}' | '\u{202f}' | '\u{2009}' | ' ' | '\'' | '’' => thousands,
            '！'..='～' => char::from((u32::from(letter) - 0xfee0) as u8),
            _ => letter,
        })
        .collect();
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let (sign, digits) = match bracketed.or(text.strip_suffix('-')) {
        Some(digits) => ("-", digits),
        None => text.split_at(usize::from(text.starts_with(['-', '+']))),
    };
    let (whole, rest) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
    if rest.contains(thousands) || !is_grouped(whole, thousands) {
        return None;
    }
    let plain = [sign, &whole.replace(thousands, ""), &rest.replace(mark, ".")].concat();
    fast_float2::parse(plain).ok()
}

/// Whether separators, if any, stand between thousands (1,234,567) or lakhs (12,34,567).
fn is_grouped(whole: &str, separator: char) -> bool {
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = groups.as_slice() else { return true };
    let all = |length| middle.iter().all(|group| group.len() == length);
    let lakhs = separator == ',' && first.len() < 3 && all(2);
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (all(3) || lakhs)
}

/// A cell without its padding, or the quotes that padding hid from the CSV reader.
#[inline]
pub(super) fn trim(cell: &str) -> &str {
    if let [first, .., last] = cell.as_bytes()
        && first.is_ascii_alphanumeric()
        && last.is_ascii_alphanumeric()
    {
        return cell;
    }
    let padding =
        |c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{200b}' | '\u{feff}');
    let cell = cell.trim_matches(padding);
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}

/// Text that is safe to print, with accents composed so that equal names compare equal.
pub(super) fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.nfc().map(|c| if c.is_control() || reorders(c) { ' ' } else { c }).collect()
}

/// A cell in backticks, cut short for a message.
pub(super) fn quoted(text: &str) -> String {
    let start: String = printable(text).chars().take(40).collect();
    format!("`{start}{}`", if text.chars().count() > 40 { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};
    use super::*;

    #[test]
    fn reads_numbers_as_people_write_them() {
        for (text, decimal, value) in [
            ("1,234.5", Point, 1234.5),
            ("1.234,5", Comma, 1234.5),
            ("1\u{a0}234,5", Comma, 1234.5),
            ("1'234'567", Point, 1_234_567.0),
            ("12,34,567", Point, 1_234_567.0),
            ("−2.5e−1", Point, -0.25),
            ("１２", Point, 12.0),
            (",5", Comma, 0.5),
            ("(1,200)", Point, -1200.0),
            ("12.5-", Point, -12.5),
            ("1.234,5 €", Comma, 1234.5),
        ] {
            assert_eq!(number(text, decimal), Some(value), "{text}");
        }
    }

    #[test]
    fn refuses_what_only_resembles_a_number() {
        for text in ["4.O", "1,5", "0,123", "1,2345", "1.2.3", "1.5,000", "-", "1 2", "1,,000"] {
            assert_eq!(number(text, Point), None, "{text}");
        }
        assert_eq!(number("01.02.2024", Comma), None);
    }
}
