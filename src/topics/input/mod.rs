//! The settings and the loading shared by every topic that reads a table.
//!
//! A topic lists `DATA.positional()` and [`READING`] among its settings. It calls [`Input::load`],
//! finds the columns it needs in the table, and passes them to [`Input::drop_missing`].

mod binding;
mod rows;

use std::sync::Arc;

pub use self::binding::{Meaning, bind, by_row, coded, columns_named};
use crate::data::{self, ReadOptions, Table};
use crate::engine::{Context, Kind, Setting, Settings};
use crate::error::Result;
use crate::report::Note;

pub const DATA: Setting = Setting::new(
    "data",
    Kind::Data,
    "A file, - for standard input, a bundled set, or values such as 'x = c(3, 5, 7)'",
);

/// Which rows are kept, and how the table is read.
pub const READING: &[Setting] = &[
    Setting::new(
        "where",
        Kind::Expression,
        "Keep only the rows where this holds, such as 'month == 5'",
    ),
    reading("separator", "What separates a file's cells: comma, semicolon, tab, space or a mark"),
    reading("decimal", "A file's decimal mark: point or comma"),
    reading("header", "The line that holds the column names, or none"),
    reading("encoding", "A file's text encoding, such as utf-16le, windows-1252 or gbk"),
    reading("sheet", "The sheet of a workbook, by name or position"),
];

/// The same without `--where`.
pub const FORMAT: &[Setting] = READING.split_at(1).1;

const fn reading(name: &'static str, help: &'static str) -> Setting {
    Setting::new(name, Kind::Text, help).advanced()
}

pub fn read_options(settings: &Settings, memory: u64) -> Result<ReadOptions> {
    Ok(ReadOptions {
        separator: settings.read_optional("separator", str::parse)?,
        decimal: settings.read_optional("decimal", str::parse)?,
        header: settings.read_optional("header", str::parse)?,
        encoding: settings.read_optional("encoding", ReadOptions::encoding_named)?,
        sheet: settings.get("sheet").map(str::to_owned),
        memory,
    })
}

/// The rows that a run uses, and notes on those that it does not.
#[derive(Clone, Debug)]
pub struct Input {
    pub table: Arc<Table>,
    /// For the report.
    pub notes: Vec<Note>,
}

impl Input {
    /// Reads the table that the setting `data` names, and keeps the rows that `--where` chooses.
    pub fn load(settings: &Settings, context: &Context) -> Result<Self> {
        let options = read_options(settings, context.memory)?;
        let table = settings.read("data", |source| data::read(source, &options, &context.task))?;
        let note = |remark| Note { code: "left-out", message: format!("Left out: {remark}.") };
        let mut input = Self { notes: table.remarks.iter().map(note).collect(), table };
        settings.read_optional("where", |condition| input.keep_where(condition, context.memory))?;
        Ok(input)
    }
}
