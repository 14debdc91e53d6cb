//! How fast the explorer takes steps.

use std::fmt;
use std::str::FromStr;

use super::parse_number;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Pace {
    /// The first steps one by one, then faster and faster.
    #[default]
    Auto,
    Full,
    /// Steps per second, finite and above 0.
    Rate(f64),
}

impl FromStr for Pace {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text.trim(), parse_number(text)) {
            ("auto", _) => Ok(Self::Auto),
            ("full", _) => Ok(Self::Full),
            (_, Some(rate)) if rate > 0.0 && rate.is_finite() => Ok(Self::Rate(rate)),
            _ => Err("a pace is auto, full or a number of steps per second".to_owned()),
        }
    }
}

impl fmt::Display for Pace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => out.write_str("auto"),
            Self::Full => out.write_str("full"),
            Self::Rate(rate) => rate.fmt(out),
        }
    }
}
