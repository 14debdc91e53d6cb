//! `buffon run`: a run with no screen.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, ValueHint};

use super::limits::Limits;
use super::output::Output;
use super::progress::Progress;
use super::signals::Signals;
use super::{Exit, complain};
use crate::engine::{Context, Request, Run, Simulation};
use crate::error::Result;
use crate::export::{Destination, Outcome, csv};
use crate::flags::{Typed, option};
use crate::refuse;
use crate::task::Task;

pub fn save_argument() -> Arg {
    option("save", "FILE", "Write every replicate or draw, as CSV").value_hint(ValueHint::FilePath)
}

pub fn run(typed: Typed, matches: &ArgMatches, signals: &Signals) -> Result<Exit> {
    let Typed { run, stop_after, .. } = typed;
    let inputs = Destination::inputs(&run.settings);
    let save = matches.get_one::<String>("save").map(|path| Destination::new(path, &inputs));
    let job = Job { save: save.transpose()?, stop_after, ..Job::new(matches, &inputs, signals)? };
    if job.save.as_ref().zip(job.output.picture_file()).is_some_and(|(a, b)| a.is_same(b)) {
        refuse!("--save and --plot name the same file");
    }
    job.run(run.seed, |context| Ok((run.clone(), (run.topic.build)(&run.settings, context)?)))
}

/// What becomes of a simulation once it is built.
pub struct Job<'a> {
    limits: Limits,
    output: Output,
    save: Option<Destination>,
    stop_after: Option<u64>,
    signals: &'a Signals,
}

impl<'a> Job<'a> {
    pub fn new(matches: &ArgMatches, inputs: &[PathBuf], signals: &'a Signals) -> Result<Self> {
        let (limits, output) = (Limits::read(matches), Output::read(matches, inputs)?);
        Ok(Self { limits, output, save: None, stop_after: None, signals })
    }

    pub fn run<F>(&self, seed: u64, build: F) -> Result<Exit>
    where
        F: FnOnce(&Context) -> Result<(Run, Box<dyn Simulation>)> + Send,
    {
        self.signals.watch()?;
        let task = &self.signals.task;
        self.limits.within(|| {
            let progress = Progress::new(task, "reading");
            let (run, simulation) =
                build(&self.limits.context(seed, self.output.needs_figures(), task))?;
            // The process is about to end, so freeing the draws would only cost time.
            let simulation = Box::leak(simulation);
            self.signals.defer();
            let stop = self.stop_after.unwrap_or(u64::MAX);
            let is_done = progress.advance(simulation, stop, run.topic.unit)?;
            let mut report = simulation.report(&Request::default(), task);
            drop(progress);
            let is_interrupted = task.is_cancelled();
            if is_interrupted {
                self.signals.stop_deferring();
                report = simulation.report(&Request::default(), &Task::default());
            }

            let outcome = Outcome::new(run, report, simulation.steps(), is_done);
            self.deliver(&outcome, simulation, is_interrupted)
        })
    }

    /// A file has no mark for "partial", so an interrupted run writes none.
    fn deliver(
        &self,
        outcome: &Outcome,
        simulation: &mut dyn Simulation,
        is_interrupted: bool,
    ) -> Result<Exit> {
        let exit = self.output.print(outcome);
        if is_interrupted {
            for file in self.save.iter().chain(self.output.picture_file()) {
                complain(&format!("interrupted, so `{}` was not written", file.path().display()));
            }
            return exit.map(|_| Exit::Interrupted);
        }
        // One output that fails does not cost the others.
        let drawn = self.output.write_picture(outcome);
        self.save.iter().try_for_each(|save| write_rows(simulation, save, &self.signals.task))?;
        drawn.and(exit)
    }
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
