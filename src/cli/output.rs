//! Where a report goes, and in what form.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use clap::{Arg, ArgMatches, ValueHint};

use super::{Exit, complain, print};
use crate::error::{Error, Result};
use crate::export::{Destination, Outcome, csv, json, text};
use crate::flags::option;
use crate::plot::{self, Colors, Glyphs, Look};

pub fn arguments() -> [Arg; 3] {
    [
        option("format", "FORMAT", "How to print the report [default: text]")
            .value_parser(["text", "json", "csv"]),
        glyphs_argument(),
        option("plot", "FILE", "Write the figures, as SVG or PNG").value_hint(ValueHint::FilePath),
    ]
}

pub fn glyphs_argument() -> Arg {
    option("glyphs", "SET", "What figures are drawn with [default: by the locale and TERM]")
        .value_parser(Glyphs::NAMES)
}

/// What standard output can show.
pub fn look(matches: &ArgMatches) -> Look {
    let glyphs = matches.get_one::<String>("glyphs").and_then(|name| Glyphs::named(name));
    let colors = if io::stdout().is_terminal() { Colors::detect() } else { Colors::None };
    Look { glyphs: glyphs.unwrap_or_else(Glyphs::detect), colors }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Text(Look),
    Json,
    Csv,
}

pub struct Output {
    format: Format,
    picture: Option<(plot::Format, Destination)>,
}

impl Output {
    pub fn read(matches: &ArgMatches, inputs: &[PathBuf]) -> Result<Self> {
        let format = match matches.get_one::<String>("format").map(String::as_str) {
            Some("json") => Format::Json,
            Some("csv") => Format::Csv,
            _ => Format::Text(look(matches)),
        };
        let picture = matches
            .get_one::<String>("plot")
            .map(|path| Ok((plot::Format::of(path.as_ref())?, Destination::new(path, inputs)?)));
        Ok(Self { format, picture: picture.transpose()? })
    }

    pub fn needs_figures(&self) -> bool {
        matches!(self.format, Format::Text(_)) || self.picture.is_some()
    }

    pub fn picture_file(&self) -> Option<&Destination> {
        self.picture.as_ref().map(|(_, file)| file)
    }

    pub fn write_picture(&self, outcome: &Outcome) -> Result<()> {
        self.picture.iter().try_for_each(|(format, file)| {
            file.write_all(&format.render(&outcome.report.figures, &outcome.command())?)
        })
    }

    pub fn print(&self, outcome: &Outcome) -> Result<Exit> {
        let report = &outcome.report;
        match self.format {
            Format::Text(look) => print(text::report(outcome, columns(), look).as_bytes())?,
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

/// The terminal's width. A file or a pipe gets `COLUMNS`, or 80.
fn columns() -> usize {
    let size = io::stdout().is_terminal().then(|| crossterm::terminal::size().ok()).flatten();
    let columns = size.map(|(columns, _)| columns).filter(|&columns| columns > 0);
    columns.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).unwrap_or(80).into()
}
