//! A transition matrix, as it is typed.

use crate::engine::parse_number;
use crate::error::Result;
use crate::refuse;
use crate::report::number::significant;
use crate::stats::markov::Transitions;

pub const MAX_STATES: usize = 200;

/// Rows end at a semicolon, a line end or a closing bracket. Commas or spaces part the entries.
pub fn parse(text: &str) -> Result<Transitions> {
    let entries = |row| {
        str::split(row, [',', ' ', '\t', '\r', '['])
            .filter(|entry| !entry.is_empty())
            .collect::<Vec<_>>()
    };
    let rows: Vec<_> =
        text.split([';', '\n', ']']).map(entries).filter(|row| !row.is_empty()).collect();
    if !(1..=MAX_STATES).contains(&rows.len()) {
        refuse!("the matrix has {} rows; it needs from 1 to the limit of {MAX_STATES}", rows.len());
    }
    let parse = |(index, row): (usize, &Vec<&str>)| parse_row(row, index + 1, rows.len());
    rows.iter().enumerate().map(parse).collect::<Result<_>>().map(Transitions)
}

fn parse_row(entries: &[&str], number: usize, states: usize) -> Result<Vec<f64>> {
    let chance = |entry: &&str| match parse_number(entry) {
        Some(chance) if (0.0..=1.0).contains(&chance) => Ok(chance),
        _ => refuse!("row {number} has `{entry}`, which is not a probability from 0 to 1"),
    };
    let row = entries.iter().map(chance).collect::<Result<Vec<_>>>()?;
    if row.len() != states {
        refuse!(
            "the matrix must be square, but row {number} has length {} and the rows number {states}. Put `;` between rows",
            row.len()
        );
    }
    let sum: f64 = row.iter().sum();
    if (sum - 1.0).abs() > 0.999e-6 {
        let hint =
            if (sum - 1.0).abs() < 0.02 { "; write fractions such as 1/3 exactly" } else { "" };
        refuse!("row {number} sums to {}, not 1{hint}", significant(sum, 8));
    }
    Ok(row.iter().map(|chance| chance / sum).collect())
}
