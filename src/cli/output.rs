//! Where a report goes, and in what form.

use clap::{Arg, ArgMatches};

use super::{Exit, complain, print};
use crate::error::{Error, Result};
use crate::export::{Outcome, csv, json};
use crate::flags::option;

pub fn arguments() -> [Arg; 1] {
    [option("format", "FORMAT", "How to print the report").value_parser(["json", "csv"])]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Json,
    Csv,
}

pub struct Output {
    format: Format,
}

impl Output {
    pub fn read(matches: &ArgMatches) -> Self {
        let format = match matches.get_one::<String>("format").map(String::as_str) {
            Some("csv") => Format::Csv,
            _ => Format::Json,
        };
        Self { format }
    }

    pub fn needs_figures(&self) -> bool {
        false
    }

    pub fn print(&self, outcome: &Outcome) -> Result<Exit> {
        let report = &outcome.report;
        match self.format {
            Format::Json => print(json::text(&json::report(outcome)).as_bytes())?,
            Format::Csv => {
                // CSV has no place for these, and they may change what the numbers mean.
                report.notes.iter().for_each(|note| complain(&format!("note: {}", note.message)));
                print(&csv::report(report).map_err(|error| Error::new(error.to_string()))?)?
            }
        };
        Ok(report.failed_check.as_ref().map_or(Exit::Done, |reason| {
            complain(&format!("check failed: {reason}"));
            Exit::CheckFailed
        }))
    }
}
