//! The command line. Its commands and flags are generated from the topic registry.

mod commands;
mod explorer;
mod headless;
mod lesson;
mod limits;
mod manual;
mod output;
mod progress;
mod shards;
mod signals;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::ArgMatches;

use crate::error::{Error, Result};
use crate::export::{printable, reason};
use crate::flags::{self, Typed};
use crate::plot::{Glyphs, Look};
use crate::tui::Start;
use crate::{refuse, topics};

/// The exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    BadInput = 2,
    CheckFailed = 3,
    Interrupted = 130,
}

/// Runs the process's command line.
pub fn main() -> ExitCode {
    let signals = signals::Signals::default();
    let exit = words().and_then(|words| dispatch(&words, &signals)).unwrap_or_else(|error| {
        complain(&error.to_string());
        if signals.task.is_cancelled() { Exit::Interrupted } else { Exit::BadInput }
    });
    ExitCode::from(exit as u8)
}

fn words() -> Result<Vec<String>> {
    let text = |word: std::ffi::OsString| {
        word.into_string().map_err(|word| Error::new(format!("`{}` is not UTF-8", word.display())))
    };
    let mut words = std::env::args_os().skip(1).map(text).collect::<Result<Vec<_>>>()?;
    // `buffon` and `buffon --seed 3` open the first topic.
    let is_option =
        |word: &String| word.starts_with("--") && word != "--help" && word != "--version";
    if words.first().is_none_or(is_option) {
        words.insert(0, topics::TOPICS[0].name.to_owned());
    }
    Ok(words)
}

fn dispatch(words: &[String], signals: &signals::Signals) -> Result<Exit> {
    let matches = match flags::parse(commands::for_words(words), words) {
        Ok(matches) => matches,
        Err(error) if error.use_stderr() => return Err(flags::refusal(&error)),
        Err(help) => {
            let look = Look { glyphs: Glyphs::detect(), ..Look::default() };
            let lines: Vec<_> =
                help.to_string().lines().map(|line| look.text(line) + "\n").collect();
            return print(lines.concat().as_bytes());
        }
    };
    match matches.subcommand() {
        Some(("run", matches)) => run(matches, false, signals),
        Some(("lesson", matches)) => lesson::run(matches, signals),
        Some(("merge", matches)) => shards::merge(matches, signals),
        Some(("man", _)) => print(manual::page().as_bytes()),
        Some(("completions", matches)) => print(&commands::completions(matches)),
        _ => run(&matches, true, signals),
    }
}

fn run(matches: &ArgMatches, may_explore: bool, signals: &signals::Signals) -> Result<Exit> {
    let Some((name, matches)) = matches.subcommand() else {
        let names: Vec<_> = topics::TOPICS.iter().map(|topic| topic.name).collect();
        refuse!("name a topic to run: {}", names.join(", "));
    };
    let typed = Typed::read(topics::named(name)?, matches)?;
    if may_explore && explorer::is_wanted(matches) {
        return explorer::open(
            typed.run,
            typed.pace,
            Start::Run { stop_after: typed.stop_after },
            matches,
        );
    }
    match matches.get_one("shard") {
        Some(&share) => shards::run(&typed, share, matches, signals),
        None => headless::run(typed, matches, signals),
    }
}

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
fn print(bytes: &[u8]) -> Result<Exit> {
    let mut out = io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            refuse!("cannot write to standard output: {}", reason(&error))
        }
        _ => Ok(Exit::Done),
    }
}

/// Writes a line to standard error, if there still is one.
fn complain(message: &str) {
    writeln!(io::stderr(), "{}", printable(message)).ok();
}
