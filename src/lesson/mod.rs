//! Lessons: Markdown files in which each step has prose and a `buffon` command.
//!
//! docs/lessons.md states the format. A command is only ever read as settings.

mod append;
mod built_in;
mod check;
mod claim;
mod command;
mod parse;

use std::path::{Path, PathBuf};

pub use append::{Screen, append};
pub use built_in::BUILT_IN;
pub use check::Verdict;
pub use claim::Claim;

use crate::data;
use crate::engine::{Pace, Run};
use crate::error::{Error, Result, suggestion};
use crate::refuse;
use crate::report::Report;

/// The version of the format that this program writes, and the newest that it reads.
const FORMAT: u64 = 1;
const MAX_BYTES: u64 = 1_000_000;

#[derive(Clone, Debug)]
pub struct Lesson {
    /// What messages call it: a built-in name, or the path as typed.
    pub name: String,
    /// The file to watch for changes. `None` for a built-in lesson.
    pub path: Option<PathBuf>,
    pub title: String,
    /// The Markdown between the title and the first step.
    pub introduction: String,
    /// At least one.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub title: String,
    /// The Markdown before the command.
    pub prose: String,
    /// The Markdown after the command, to show once the run has ended.
    pub conclusion: String,
    /// Its paths already lead from the current folder.
    pub run: Run,
    /// Where the run pauses.
    pub stop_after: Option<u64>,
    pub pace: Pace,
    /// The line of the command, from 1.
    pub line: usize,
    /// The figure to enlarge, by title or number, and the line that names it.
    pub figure: Option<(String, usize)>,
    /// The row of a table that the figures follow, and the line that names it.
    pub row: Option<(String, usize)>,
    /// What to ask before the run starts.
    pub prediction: Option<String>,
    pub claims: Vec<Claim>,
}

impl Lesson {
    /// Reads a file or a built-in lesson. An existing file wins.
    pub fn open(name: &str) -> Result<Self> {
        let path = data::expand_home(name);
        match BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            Some((_, text)) if !path.is_file() => Self::parse(name, None, text),
            _ if path.exists() => Self::read(&path),
            _ => {
                let hint = suggestion(name, BUILT_IN.iter().map(|(name, _)| name));
                refuse!("there is no file or built-in lesson `{name}`{hint}")
            }
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&path.display().to_string(), Some(path), &data::read_text(path, MAX_BYTES)?)
    }

    /// All the built-in lessons, in teaching order.
    pub fn built_in() -> Result<Vec<Self>> {
        BUILT_IN.iter().map(|(name, text)| Self::parse(name, None, text)).collect()
    }

    /// Refuses the first mistake, with its line.
    pub fn parse(name: &str, path: Option<&Path>, text: &str) -> Result<Self> {
        let lesson = parse::lesson(name, path, text)?;
        if lesson.steps.is_empty() {
            refuse!("{name} has no steps; start each with a `## heading` and give it a command");
        }
        Ok(lesson)
    }

    /// Says where in this lesson an error arose.
    pub fn blame(&self, line: usize, error: Error) -> Error {
        Error { message: format!("{}, line {line}: {}", self.name, error.message), ..error }
    }
}

impl Step {
    pub fn row_name(&self) -> Option<String> {
        self.row.as_ref().map(|(name, _)| name.clone())
    }

    /// The index of the figure to enlarge, if the step names one and the report has it.
    pub fn figure_in(&self, report: &Report) -> Option<usize> {
        let wanted = self.figure.as_ref()?.0.to_lowercase();
        let titles = || report.figures.iter().map(|figure| figure.title.to_lowercase());
        match wanted.parse::<usize>() {
            Ok(number) => number.checked_sub(1).filter(|&index| index < report.figures.len()),
            Err(_) => (titles().position(|title| title == wanted))
                .or_else(|| titles().position(|title| title.contains(&wanted))),
        }
    }
}
