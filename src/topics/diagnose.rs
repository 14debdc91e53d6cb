//! The convergence of anyone's chains, read from files that may still be growing.

use crate::data::Chains;
use crate::engine::{
    Chapter, Context, Example, Kind, Request, RowSink, Setting, Settings, Simulation, Status, Topic,
};
use crate::error::Result;
use crate::report::number::{brief, count, fixed, percent};
use crate::report::{Entry, Figure, Ink, Mark, Report};
use crate::stats::diagnostics::{MIN_DRAWS, Variances};
use crate::task::Task;
use crate::topics::chains::{self, Draws, Overview, QUANTILES, figures};
use crate::topics::input;

pub static TOPIC: Topic = Topic {
    name: "diagnose",
    chapter: Chapter::Chains,
    about: "Check the convergence of chains from Stan, JAGS or a table, even while they run",
    unit: "draws",
    idea: include_str!("../../assets/ideas/diagnose.md"),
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
        shown: Shown { edition: chains.edition(), chains, length: 0 },
        overview: Overview::new(settings)?,
        max_rhat: settings.number("max-rhat").ok(),
        follow,
        figures: context.figures,
    }))
}

/// A step is one more draw from each chain.
struct Diagnose {
    shown: Shown,
    overview: Overview,
    max_rhat: Option<f64>,
    follow: bool,
    figures: bool,
}

/// The first `length` kept draws of each chain.
struct Shown {
    chains: Chains,
    length: usize,
    edition: u64,
}

impl Draws for Shown {
    fn names(&self) -> &[String] {
        if self.chains() == 0 { &[] } else { self.chains.names() }
    }

    fn chains(&self) -> usize {
        self.chains.chains()
    }

    fn kept(&self, parameter: usize, chain: usize) -> &[f64] {
        &self.chains.draws(parameter, chain).1[..self.length]
    }

    /// Its wild first draws would flatten the traces, so it is shown only while there is no more.
    fn warmup(&self, parameter: usize, chain: usize) -> &[f64] {
        if self.length == 0 { self.chains.draws(parameter, chain).0 } else { &[] }
    }
}

impl Shown {
    /// The chain and iteration, from 0, of each draw where a column of the sampler passes a test.
    fn flagged(&self, column: &str, test: impl Fn(f64) -> bool) -> Option<Vec<(usize, usize)>> {
        let chains = self.of(self.names().iter().position(|name| name == column)?);
        let places =
            (0..chains.len()).flat_map(|chain| (0..self.length).map(move |at| (chain, at)));
        Some(places.filter(|&(chain, at)| test(chains[chain][at])).collect())
    }

    /// "15 of 1,204 draws (1.25%)".
    fn share(&self, some: usize) -> String {
        let all = self.chains() * self.length;
        format!(
            "{} of {} draws ({})",
            count(some as u64),
            count(all as u64),
            percent(some as f64 / all as f64)
        )
    }

    /// Stan's warnings: divergences, and trajectories cut short.
    fn add_warnings(&self, report: &mut Report, divergent: Option<usize>) {
        report.add(match divergent {
            Some(divergent) => Entry::new("divergences", "divergent", divergent),
            None => Entry::unlisted("divergences", 0_u64),
        });
        if let Some(divergent @ 1..) = divergent {
            let sentence = format!("{} diverged.", self.share(divergent));
            let remedy = "The sampler cannot enter some region, so estimates may be biased. \
                          Raise adapt_delta, or reparameterise.";
            report.note("divergences", format!("{sentence} {remedy}"));
            report.summary = match report.notes.iter().any(|note| note.code == "not-converged") {
                true => format!("{} {sentence}", report.summary),
                false => format!("{sentence} {}", report.summary),
            };
        }
        let Some(limit) = self.chains.max_depth() else { return };
        let deep = self.flagged("treedepth__", |depth| depth >= limit as f64).unwrap_or_default();
        if !deep.is_empty() {
            let share = self.share(deep.len());
            report.note("max-treedepth", format!("{share} hit the tree depth of {limit}. That slows the sampler, but does not bias it."));
        }
    }

    /// The latest draws of a parameter, and its split R-hat worked out.
    fn account(&self, parameter: usize) -> Vec<String> {
        let (name, chains, n) = (&self.names()[parameter], self.of(parameter), self.length);
        let latest: Vec<String> =
            chains.iter().filter_map(|chain| chain.last()).take(6).map(|x| brief(*x)).collect();
        let mut lines =
            vec![format!("Draw {} of {name}, by chain: {}.", count(n as u64), latest.join(", "))];
        if n >= MIN_DRAWS {
            let split = Variances::of_split(&chains);
            let (within, between, half) = (brief(split.within), brief(split.between), split.draws);
            let rhat = fixed(split.rhat(), 3);
            lines.push(format!("Half-chains of {half}: variance within W = {within}, of their means B/n = {between}."));
            lines.push(format!(
                "Split R-hat = √(({}/{half} × {within} + {between}) / {within}) = {rhat}.",
                half - 1
            ));
        }
        lines
    }

    /// The traces, with a mark on each divergence.
    fn traces(&self, parameter: usize, divergent: &[(usize, usize)]) -> Figure {
        const MARKS: usize = 100;
        let mut figure = figures::traces(self, parameter);
        for own in
            divergent.chunk_by(|a, b| a.0 == b.0).filter(|own| own[0].0 < figures::MAX_CHAINS)
        {
            let point =
                |&(chain, at): &(usize, usize)| (at as f64 + 1.0, self.kept(parameter, chain)[at]);
            let points = own.iter().step_by(own.len().div_ceil(MARKS)).map(point).collect();
            figure =
                figure.with(Ink::Alert, Mark::Markers(points)).in_lane(own[0].0).named("divergent");
        }
        figure
    }
}

impl Diagnose {
    /// Says so if the numbers are not yet those of the whole files.
    fn add_status(&self, report: &mut Report) {
        let chains = &self.shown.chains;
        let awaited = chains.awaited().filter(|_| self.follow && !chains.is_reading());
        if let Some(awaited) = &awaited {
            report.note("waiting", format!("Waiting: {awaited}."));
        }
        if self.shown.length == 0 {
            report.notes.retain(|note| note.code == "waiting");
            report.summary = awaited
                .map_or("Reading the files…".to_owned(), |what| format!("Waiting: {what}."));
        } else if chains.is_reading() || !self.overview.is_current(&self.shown) || awaited.is_some()
        {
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
        let Self { shown, overview, .. } = self;
        let is_wanting = shown.chains.length() < wanted || !shown.chains.is_settled();
        let read = if is_wanting { shown.chains.read(task) } else { Ok(()) };
        if std::mem::replace(&mut shown.edition, shown.chains.edition()) != shown.edition {
            overview.reset();
        }
        shown.length = shown.chains.length().min(wanted);
        read.map_err(|error| error.of("files"))?;
        if shown.chains.is_reading() || shown.length < shown.chains.length() {
            return Ok(Status::More);
        }
        if shown.chains.is_finished() {
            overview.skip_ahead(shown);
        }
        if overview.catch_up(shown, task).is_err() && task.is_cancelled()
            || !overview.is_current(shown)
        {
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

    fn is_paced(&self) -> bool {
        false
    }
}
