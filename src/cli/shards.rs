//! `buffon run --shard` and `buffon merge`.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, ValueHint};

use super::headless::Job;
use super::limits::{self, Limits};
use super::progress::Progress;
use super::signals::Signals;
use super::{Exit, output, print};
use crate::engine::trials::Share;
use crate::error::Result;
use crate::flags::{self, Typed, option, parsed};
use crate::refuse;
use crate::shard::{self, Shard};

pub fn argument() -> Arg {
    option("shard", "I/N", "Run share I of N of the trials, and print it for `buffon merge`")
        .value_parser(parsed(str::parse::<Share>))
        .conflicts_with_all(["stop-after", "save", "plot"])
}

pub fn merge_command() -> Command {
    let files = Arg::new("files")
        .value_name("FILE")
        .help("What each `buffon run --shard I/N` printed, in any order")
        .required(true)
        .num_args(1..)
        .value_parser(flags::text())
        .value_hint(ValueHint::FilePath);
    Command::new("merge")
        .about("Make one report from the shards of a run")
        .arg(files)
        .args(output::arguments())
        .args(limits::arguments())
}

/// Prints a whole shard or nothing.
pub fn run(typed: &Typed, share: Share, matches: &ArgMatches, signals: &Signals) -> Result<Exit> {
    if !typed.has_seed {
        refuse!("--shard needs --seed, the same in every shard");
    } else if matches.get_one::<String>("format").is_some_and(|format| format != "json") {
        refuse!("a shard is always JSON; give --format to `buffon merge`");
    }
    signals.watch()?;
    let (run, task, limits) = (&typed.run, &signals.task, Limits::read(matches));
    let context = limits.context(run.seed, true, task);
    let shard = limits.within(|| {
        let progress = Progress::new(task, "reading");
        let mut simulation = (run.topic.build)(&run.settings, &context)?;
        shard::divisible(run, simulation.as_mut())?.confine(share);
        let data = Shard::fingerprints(run, &context)?;
        signals.defer();
        if !progress.advance(simulation.as_mut(), u64::MAX, run.topic.unit)? {
            refuse!("interrupted, so shard {share} was not written; run it again");
        }
        let summary = shard::divisible(run, simulation.as_mut())?.summary()?;
        Ok(Shard::new(run, share, data, &summary))
    })?;
    print(shard.text().as_bytes())
}

pub fn merge(matches: &ArgMatches, signals: &Signals) -> Result<Exit> {
    let paths = matches.get_many::<String>("files").into_iter().flatten();
    let paths: Vec<_> = paths.map(PathBuf::from).collect();
    Job::new(matches, &paths, signals)?.run(0, |context| shard::merge(&paths, context))
}
