//! The index of JAGS's CODA format. It says which lines of each chain file belong to each variable.

use std::ops::Range;

use crate::data::cell::printable;

#[derive(Default)]
pub struct Index {
    pub names: Vec<String>,
    /// The rows of each variable, counted from 0.
    pub rows: Vec<Range<usize>>,
}

impl Index {
    /// Adds lines such as `b[2] 401 800`. `None` unless each takes up where the last left off.
    pub fn extend(&mut self, text: &str) -> Option<()> {
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (rest, last) = line.rsplit_once([' ', '\t'])?;
            let (name, first) = rest.trim_end().rsplit_once([' ', '\t'])?;
            let (start, end) = (self.lines(), last.parse().ok()?);
            if first.parse::<usize>().ok()? != start.checked_add(1)?
                || end <= start
                || name.trim().parse::<f64>().is_ok()
            {
                return None;
            }
            self.names.push(printable(name.trim().trim_matches('"')));
            self.rows.push(start..end);
        }
        (!self.names.is_empty()).then_some(())
    }

    /// The lines of a finished chain file.
    pub fn lines(&self) -> usize {
        self.rows.last().map_or(0, |rows| rows.end)
    }
}
