//! Splitting a run of independent trials among processes.
//!
//! A share is a range of whole blocks, so the shares' summaries merge in order as the blocks' do.
//! The trials after the last whole block are left to the process that merges.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::engine::parse_count;
use crate::error::Result;

/// Share `index` of `count`, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Share {
    pub index: u64,
    pub count: u64,
}

/// A simulation whose steps other processes can take. Its methods are for a fresh one.
pub trait Divisible {
    /// Moves to the start of a share, and makes the run end where the share does.
    fn confine(&mut self, share: Share);

    /// The summary of a share that has been run to its end.
    fn summary(&self) -> Result<Vec<u8>>;

    /// Takes in a share's summary in place of its steps. Shares come in order.
    fn absorb(&mut self, share: Share, summary: &[u8]) -> Result<()>;
}

impl Share {
    const MAX_COUNT: u64 = 100_000;

    /// This share of some blocks. Shares differ in length by at most one, and may be empty.
    pub fn of(self, blocks: u64) -> Range<u64> {
        let edge = |index| (u128::from(blocks) * u128::from(index) / u128::from(self.count)) as u64;
        edge(self.index - 1)..edge(self.index)
    }
}

impl FromStr for Share {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (parse_count(index), parse_count(count)) {
            (Some(index), Some(count))
                if 1 <= index && index <= count && count <= Self::MAX_COUNT =>
            {
                Ok(Self { index, count })
            }
            _ => {
                Err(format!("a shard is I/N, with I from 1 to N and N at most {}", Self::MAX_COUNT))
            }
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

impl TryFrom<String> for Share {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Share> for String {
    fn from(share: Share) -> Self {
        share.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_cover_the_blocks_once_and_in_order() {
        for (blocks, count) in [(0, 3), (2, 8), (1000, 7), (1_000_000_000_000_000, 100_000)] {
            let end = (1..=count).fold(0, |start, index| {
                let range = Share { index, count }.of(blocks);
                assert!(range.start == start && range.end - start <= blocks / count + 1);
                range.end
            });
            assert_eq!(end, blocks);
        }
    }
}
