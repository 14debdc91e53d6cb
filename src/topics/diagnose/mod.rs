//! The convergence of anyone's chains, read from files that may still be growing.

mod shown;

use self::shown::Shown;
use crate::data::Chains;
use crate::engine::{
    Chapter, Context, Example, Kind, Request, RowSink, Setting, Settings, Simulation, Status, Topic,
};
use crate::error::Result;
use crate::report::{Note, Report};
use crate::task::Task;
use crate::topics::chains::{self, Overview, QUANTILES};
use crate::topics::input;

pub static TOPIC: Topic = Topic {
    name: "diagnose",
    chapter: Chapter::Chains,
    about: "Check the convergence of chains from Stan, JAGS or a table, even while they run",
    unit: "draws",
    idea: include_str!("../../../assets/ideas/diagnose.md"),
    settings,
    examples: &[
        Example {
            name: "schools",
            about: "Stan on the centred eight-schools model: it diverges and has not converged",
            settings: &[("files", "schools")],
        },
        Example {
            name: "one-chain",
            about: "The first of those chains alone, where R-hat misses the trouble in tau",
            settings: &[("files", "schools-1")],
        },
        Example {
            name: "jags",
            about: "JAGS on a straight line: a slow slope that the classic R-hat lets pass",
            settings: &[("files", "jags-line")],
        },
    ],
    build,
};

fn settings() -> Vec<Setting> {
    let limit = Kind::Number { above: 0.0, below: f64::INFINITY, step: 0.01 };
    let warmup = Kind::Count { min: 0, max: u32::MAX.into() };
    let own = [
        Setting::new(
            "files",
            Kind::Files,
            "Stan CSV files, a CODA index and its chains, or tables",
        )
        .positional(),
        Setting::new("warmup", warmup, "Draws to drop from each chain, after any saved warm-up")
            .default("0"),
        Setting::new("follow", Kind::Flag, "Keep reading while a sampler writes the files")
            .default("false"),
        Setting::new(
            "max-rhat",
            limit,
            "Exit with status 3 if an R-hat is above this or undefined",
        )
        .advanced(),
        QUANTILES,
    ];
    [&own, input::FORMAT].concat()
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let options = input::read_options(settings, context.memory)?;
    let (follow, warmup) = (settings.flag("follow"), settings.count("warmup")? as usize);
    let chains = settings.read("files", |_| {
        // The first blocks show most faults, and hold the whole of a small run.
        let mut chains = Chains::open(settings.given("files"), options, follow, warmup)?;
        chains.read(&context.task)?;
        Ok(chains)
    })?;
    Ok(Box::new(Diagnose {
        shown: Shown { chains, length: 0 },
        overview: Overview::new(settings)?,
        max_rhat: settings.number("max-rhat").ok(),
        follow,
        figures: context.figures,
        is_fresh: false,
    }))
}

/// A step is one more draw from each chain.
struct Diagnose {
    shown: Shown,
    overview: Overview,
    max_rhat: Option<f64>,
    follow: bool,
    figures: bool,
    /// Whether the latest look at the files found anything new.
    is_fresh: bool,
}

impl Diagnose {
    /// Says so if the numbers are not yet those of the whole files.
    fn add_status(&self, report: &mut Report) {
        let chains = &self.shown.chains;
        let awaited = chains.awaited().filter(|_| self.follow && !chains.is_reading());
        let waiting = awaited.map(|what| format!("Waiting: {what}."));
        if self.shown.length == 0 {
            report.notes.clear();
            report.summary = waiting.unwrap_or_else(|| "Reading the files…".to_owned());
        } else if let Some(waiting) = waiting {
            report.summary = format!("Provisional: {}", report.summary);
            report.notes.insert(0, Note { code: "waiting", message: waiting });
        } else if chains.is_reading() || !self.overview.is_current(&self.shown) {
            report.summary = format!("Provisional: {}", report.summary);
            report.note("provisional", "The table is provisional: it is of the draws read so far.");
        }
    }
}

impl Simulation for Diagnose {
    /// None count while a file may still turn out to hold more chains.
    fn steps(&self) -> u64 {
        if self.shown.chains.is_settled() { self.shown.length as u64 } else { 0 }
    }

    fn total(&self) -> u64 {
        let chains = &self.shown.chains;
        let guess = || (chains.length() as f64 / chains.progress().max(1e-6)) as usize;
        let planned = if chains.is_finished() { 0 } else { chains.planned().unwrap_or_else(guess) };
        planned.max(chains.length()).max(1) as u64
    }

    /// Each call does one slice of work: reading first, and then the diagnostics of what was read.
    fn advance(&mut self, steps: u64, task: &Task) -> Result<Status> {
        let wanted = self.steps().saturating_add(steps) as usize;
        let Self { shown, overview, is_fresh, .. } = self;
        // After a look that found something, it reports and rests before looking again.
        let may_look = shown.chains.is_reading() || !*is_fresh;
        let is_wanting = shown.chains.length() < wanted || !shown.chains.is_settled();
        let (edition, bytes) = (shown.chains.edition(), shown.chains.bytes_read());
        let read = if may_look && is_wanting { shown.chains.read(task) } else { Ok(()) };
        *is_fresh = (edition, bytes) != (shown.chains.edition(), shown.chains.bytes_read());
        if edition != shown.chains.edition() {
            overview.reset();
        }
        let limit = if shown.chains.is_settled() { wanted } else { usize::MAX };
        shown.length = shown.chains.length().min(limit);
        read.map_err(|error| error.of("files"))?;
        if *is_fresh || shown.chains.is_reading() || shown.length < shown.chains.length() {
            return Ok(Status::More);
        }
        if shown.chains.is_finished() {
            overview.skip_ahead(shown);
        }
        overview
            .catch_up(shown, task)
            .or_else(|error| if task.is_cancelled() { Ok(()) } else { Err(error) })?;
        if !overview.is_current(shown) {
            return Ok(Status::More);
        }
        Ok(if shown.chains.is_finished() { Status::Done } else { Status::Waiting })
    }

    fn report(&mut self, request: &Request, task: &Task) -> Report {
        let Self { shown, overview, .. } = self;
        let mut report = overview.report(shown, request.detail, task);
        let divergent = shown.flagged("divergent__", |flag| flag > 0.0);
        shown.add_warnings(&mut report, divergent.as_ref().map(Vec::len));
        shown.chains.remarks().into_iter().for_each(|(code, remark)| report.note(code, remark));
        if let Some(limit) = self.max_rhat {
            chains::check_rhat(&mut report, limit);
        }
        if let Some(parameter) = overview.focus(shown, request).filter(|_| self.figures) {
            report.figures.push(shown.traces(parameter, &divergent.unwrap_or_default()));
            if shown.length > 0 {
                let rest = overview.figures(shown, parameter, request.detail, task);
                report.figures.extend([
                    rest.ranks,
                    rest.autocorrelation,
                    rest.variances,
                    rest.rhat,
                    rest.histogram,
                ]);
                report.account = shown.account(parameter);
            }
        }
        self.add_status(&mut report);
        report
    }

    fn save(&mut self, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        chains::save(&self.shown, sink, task)
    }

    /// Enough draws that the first provisional table has numbers in it.
    fn stride(&self) -> u64 {
        16
    }

    fn is_paced(&self) -> bool {
        false
    }
}
