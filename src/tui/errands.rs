//! Work on files, done off the screen's thread. Each errand answers with an input.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{io, thread};

use crossbeam_channel::{Receiver, Sender, after, never, select, unbounded};

use super::input::Signal;
use super::{Input, browse};
use crate::engine::{Pace, Settings};
use crate::error::Result;
use crate::export::{Destination, Outcome, csv, json};
use crate::lesson::{self, Lesson, Screen};
use crate::plot::Format;
use crate::report::Figure;
use crate::{data, refuse};

#[derive(Clone, Debug)]
pub enum Errand {
    /// Lists the paths that start with a text, and previews `source`.
    Browse {
        typed: Option<String>,
        source: String,
        settings: Settings,
    },
    /// Expands patterns in paths, for a setting that takes several.
    Expand {
        setting: &'static str,
        patterns: Vec<String>,
    },
    Export {
        path: String,
        outcome: Outcome,
        figures: Vec<Figure>,
    },
    Append {
        path: String,
        outcome: Outcome,
        figure: Option<usize>,
        row: Option<String>,
        pace: Pace,
    },
}

enum Request {
    Run(Box<Errand>),
    Watch(Option<PathBuf>),
}

pub struct Errands {
    requests: Option<Sender<Request>>,
    /// Disconnects when the thread has ended.
    ended: Receiver<()>,
    watched: Option<PathBuf>,
}

impl Errands {
    pub fn start(answers: Sender<Signal>, memory: u64) -> io::Result<Self> {
        let ((requests, inbox), (running, ended)) = (unbounded(), unbounded());
        thread::Builder::new().spawn(move || {
            serve(&inbox, &answers, memory);
            drop(running);
        })?;
        Ok(Self { requests: Some(requests), ended, watched: None })
    }

    pub fn run(&self, errand: Errand) {
        self.send(Request::Run(Box::new(errand)));
    }

    /// Reloads this lesson file whenever it is saved.
    pub fn watch(&mut self, path: Option<&Path>) {
        if self.watched.as_deref() != path {
            self.watched = path.map(Path::to_owned);
            self.send(Request::Watch(self.watched.clone()));
        }
    }

    fn send(&self, request: Request) {
        self.requests.as_ref().and_then(|requests| requests.send(request).ok());
    }
}

/// A file that was asked for just before quitting is still written.
impl Drop for Errands {
    fn drop(&mut self) {
        self.requests = None;
        self.ended.recv_timeout(Duration::from_secs(5)).ok();
    }
}

fn serve(inbox: &Receiver<Request>, answers: &Sender<Signal>, memory: u64) {
    const LOOK_EVERY: Duration = Duration::from_millis(250);
    let mut watched: Option<(PathBuf, Option<(u64, SystemTime)>)> = None;
    let stamp = |path: &Path| {
        let found = path.metadata().ok()?;
        Some((found.len(), found.modified().ok()?))
    };
    loop {
        let timer = if watched.is_some() { after(LOOK_EVERY) } else { never() };
        let answer = select! {
            recv(inbox) -> request => match request {
                Ok(Request::Run(errand)) => {
                    // A preview that a later key has overtaken is of no use.
                    let is_overtaken = matches!(*errand, Errand::Browse { .. }) && !inbox.is_empty();
                    (!is_overtaken).then(|| errand.run(memory))
                }
                Ok(Request::Watch(path)) => {
                    watched = path.map(|path| (path.clone(), stamp(&path)));
                    None
                }
                Err(_) => return,
            },
            recv(timer) -> _ => watched.as_mut().and_then(|(path, seen)| {
                // An editor may remove the file for a moment while it saves.
                let now = stamp(path).filter(|now| Some(*now) != *seen)?;
                *seen = Some(now);
                Some(Input::Reloaded(Lesson::read(path).map(Box::new)))
            }),
        };
        answer.and_then(|answer| answers.send(Signal::Input(answer)).ok());
    }
}

impl Errand {
    pub fn run(self, memory: u64) -> Input {
        match self {
            Self::Browse { typed, source, settings } => {
                let entries = typed.map(|typed| (browse::entries(&typed, &settings), typed));
                let preview = browse::preview(&source, &settings, memory);
                Input::Browsed(browse::Listing { entries, preview })
            }
            Self::Expand { setting, patterns } => Input::Expanded(
                setting,
                patterns.iter().flat_map(|each| browse::expand(each)).collect(),
            ),
            Self::Export { path, outcome, figures } => {
                let written = export(&data::expand_home(&path), &outcome, &figures);
                Input::Written(written.map(|()| format!("Wrote {path}.")))
            }
            Self::Append { path, outcome, figure, row, pace } => {
                let Outcome { run, report, steps, is_done } = &outcome;
                let stop_after = (!is_done).then_some(*steps);
                let screen = Screen { run, report, stop_after, figure, row: row.as_deref(), pace };
                let step = lesson::append(&data::expand_home(&path), &screen);
                Input::Written(step.map(|step| format!("Added step {step} to {path}.")))
            }
        }
    }
}

/// Unlike a flag, one key too many could name a file by accident, so none is ever replaced.
fn export(path: &Path, outcome: &Outcome, figures: &[Figure]) -> Result<()> {
    if path.exists() {
        refuse!("`{}` exists already; choose another name", path.display());
    }
    let destination = Destination::new(path, &[])?;
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let bytes = match (ending.as_str(), Format::of(path)) {
        (_, Ok(format)) => format.render(figures, &outcome.command())?,
        ("json", _) => json::text(&json::report(outcome)).into_bytes(),
        ("csv", _) => csv::report(&outcome.report).map_err(|error| destination.failure(error))?,
        _ => refuse!("the name must end in .svg, .png, .json or .csv"),
    };
    destination.write_all(&bytes)
}
