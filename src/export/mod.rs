//! A report as text, JSON or CSV, and files that are written whole or not at all.

pub mod csv;
mod destination;
pub mod json;
pub mod text;

pub use destination::{Destination, reason};

use crate::engine::Run;
use crate::report::{Report, number};

/// A report with the run that it came from.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub run: Run,
    pub report: Report,
    pub steps: u64,
    pub is_done: bool,
}

impl Outcome {
    /// An unfinished run is marked as partial, in a note.
    pub fn new(run: Run, mut report: Report, steps: u64, is_done: bool) -> Self {
        if !is_done {
            let (steps, unit) = (number::count(steps), run.topic.unit);
            report.note("partial", format!("Partial result: the run stopped at {steps} {unit}."));
        }
        Self { run, report, steps, is_done }
    }

    /// The command that gives this outcome again.
    pub fn command(&self) -> String {
        self.run.command(&self.report, (!self.is_done).then_some(self.steps))
    }
}

/// Text with a space for each character that would act on a terminal. Line ends stay.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}
