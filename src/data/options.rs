//! The flags that settle how an ambiguous file is read.

use std::str::FromStr;

use encoding_rs::Encoding;

use crate::error::{Error, Result};
use crate::refuse;

/// `None` leaves a choice to the file's contents.
#[derive(Clone, Debug, PartialEq)]
pub struct ReadOptions {
    pub separator: Option<Separator>,
    pub decimal: Option<Decimal>,
    pub header: Option<Header>,
    pub encoding: Option<&'static Encoding>,
    /// A sheet's name, or its position from 1.
    pub sheet: Option<String>,
    /// The most bytes that the text, or its values, may take.
    pub memory: u64,
}

impl Default for ReadOptions {
    fn default() -> Self {
        let memory = u64::MAX;
        Self { separator: None, decimal: None, header: None, encoding: None, sheet: None, memory }
    }
}

impl ReadOptions {
    /// The encoding with a label such as `utf-16le`, `latin1` or `gbk`.
    pub fn encoding_named(label: &str) -> Result<&'static Encoding> {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Error::new(format!(
                "`{label}` is not an encoding; try utf-8, utf-16le, windows-1252, gbk or shift_jis"
            ))
        })
    }
}

/// Refuses `what` if it takes more bytes than `--memory` allows.
pub(super) fn check_memory(what: &str, bytes: u64, memory: u64) -> Result<()> {
    if bytes > memory {
        let limit = indicatif::DecimalBytes(memory);
        refuse!("{what} needs more than the memory limit of {limit}; raise it with --memory");
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// A tab or at least two spaces, so that a cell may hold several words.
    Gaps,
    /// Each line is one cell.
    None,
}

impl FromStr for Separator {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text.to_ascii_lowercase().as_bytes() {
            b"comma" => Self::Byte(b','),
            b"semicolon" => Self::Byte(b';'),
            b"pipe" => Self::Byte(b'|'),
            b"tab" | b"\\t" | b"\t" => Self::Byte(b'\t'),
            b"space" | b"spaces" | b"whitespace" | b" " => Self::Spaces,
            b"none" => Self::None,
            &[byte] if byte.is_ascii_punctuation() && byte != b'"' => Self::Byte(byte),
            _ => refuse!("a separator is comma, semicolon, tab, space, none or a punctuation mark"),
        })
    }
}

/// The decimal mark. The other one may then separate thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "." | "point" | "dot" | "period" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => refuse!("the decimal mark is point (.) or comma (,)"),
        }
    }
}

/// Where the column names are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Header {
    None,
    /// A line of the file, from 1.
    Line(usize),
}

impl FromStr for Header {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse() {
            Ok(line) if line > 0 => Ok(Self::Line(line)),
            _ if text == "0" || text.eq_ignore_ascii_case("none") => Ok(Self::None),
            _ => refuse!("the header is a line number, from 1, or `none`"),
        }
    }
}
