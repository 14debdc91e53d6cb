//! Running a step with no screen, to test what it says.

use super::Step;
use crate::engine::{Context, Request, Status};
use crate::error::{Error, Result};
use crate::report::Report;
use crate::task::Task;

/// What became of one claim.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub line: usize,
    pub holds: bool,
    /// The claim, and what the run gave.
    pub text: String,
}

impl Step {
    /// Runs the step at full speed and tests its claims. An error comes with its line.
    pub fn check(&self, memory: u64, task: &Task) -> Result<Vec<Verdict>, (usize, Error)> {
        let report = self.report(memory, task).map_err(|error| (self.line, error))?;
        if let Some((name, line)) = self.row.as_ref().filter(|(name, _)| !report.has_row(name)) {
            return Err((*line, Error::new(format!("there is no row `{name}` to choose"))));
        }
        if let (Some((name, line)), None) = (&self.figure, self.figure_in(&report)) {
            let titles: Vec<_> = report.figures.iter().map(|each| each.title.as_str()).collect();
            let message = format!("there is no figure `{name}` (there are: {})", titles.join("; "));
            return Err((*line, Error::new(message)));
        }
        let verdicts = self.claims.iter().map(|claim| {
            let (holds, found) = claim.test(&report).map_err(|error| (claim.line, error))?;
            Ok(Verdict { line: claim.line, holds, text: format!("{} ({found})", claim.text) })
        });
        verdicts.collect()
    }

    fn report(&self, memory: u64, task: &Task) -> Result<Report> {
        let figures = self.figure.is_some();
        let context = Context { seed: self.run.seed, memory, figures, task: task.clone() };
        let mut simulation = (self.run.topic.build)(&self.run.settings, &context)?;
        let stop = self.stop_after.unwrap_or(u64::MAX);
        while simulation.advance(stop.saturating_sub(simulation.steps()), task)? == Status::More
            && simulation.steps() < stop
        {
            task.check()?;
        }
        let report =
            simulation.report(&Request { focus: self.row_name(), ..Request::default() }, task);
        task.check().map(|()| report)
    }
}
