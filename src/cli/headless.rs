//! `buffon run`: a run with no screen.

use clap::{Arg, ArgMatches, ValueHint};

use super::limits::Limits;
use super::output::Output;
use super::progress::Progress;
use super::signals::Signals;
use super::{Exit, complain};
use crate::engine::{Context, Request, Simulation};
use crate::error::Result;
use crate::export::{Destination, Outcome, csv};
use crate::flags::{Typed, option};
use crate::task::Task;

pub fn save_argument() -> Arg {
    option("save", "FILE", "Write every replicate or draw, as CSV").value_hint(ValueHint::FilePath)
}

pub fn run(typed: Typed, matches: &ArgMatches, signals: &Signals) -> Result<Exit> {
    let (Typed { run, stop_after, .. }, task) = (typed, &signals.task);
    signals.watch()?;
    let inputs = Destination::inputs(&run.settings);
    let save = matches.get_one::<String>("save").map(|path| Destination::new(path, &inputs));
    let (save, output, limits) = (save.transpose()?, Output::read(matches), Limits::read(matches));
    let figures = output.needs_figures();
    let context = Context { seed: run.seed, memory: limits.memory, figures, task: task.clone() };

    limits.within(|| {
        let progress = Progress::new(task, "reading");
        // The process is about to end, so freeing the draws would only cost time.
        let simulation = Box::leak((run.topic.build)(&run.settings, &context)?);
        signals.defer();
        let is_done =
            progress.advance(simulation, stop_after.unwrap_or(u64::MAX), run.topic.unit)?;
        let mut report = simulation.report(&Request::default(), task);
        drop(progress);
        let is_interrupted = task.is_cancelled();
        if is_interrupted {
            signals.stop_deferring();
            report = simulation.report(&Request::default(), &Task::default());
        }

        let exit = output.print(&Outcome::new(run, report, simulation.steps(), is_done))?;
        match save {
            Some(save) if is_interrupted => {
                complain(&format!("interrupted, so `{}` was not written", save.path().display()));
            }
            Some(save) => write_rows(simulation, &save, task)?,
            None => {}
        }
        Ok(if is_interrupted { Exit::Interrupted } else { exit })
    })
}

fn write_rows(simulation: &mut dyn Simulation, save: &Destination, task: &Task) -> Result<()> {
    let _progress = Progress::new(task, "saving");
    save.write(|file| {
        let blamed = save.clone();
        let mut rows = csv::Rows::new(file, move |error| blamed.failure(error));
        simulation.save(&mut rows, task)?;
        rows.flush()?;
        task.check()
    })
}
