//! The flags of the explorer, and when it opens.

use std::io::{self, IsTerminal};

use clap::{Arg, ArgAction, ArgMatches};

use super::limits::Limits;
use super::{Exit, output};
use crate::engine::{Pace, Run, Settings};
use crate::error::Result;

use crate::topics::TOPICS;
use crate::tui::{self, Options, Start};

/// Unless told otherwise, the explorer takes no more of a shared machine than this.
const MOST_THREADS: usize = 8;

pub fn mouse_argument() -> Arg {
    Arg::new("no-mouse")
        .long("no-mouse")
        .action(ArgAction::SetTrue)
        .help("Leave the mouse to the terminal, for selecting text")
}

/// It takes a terminal that can show it, and no flag that asks for a report or a file.
pub fn is_wanted(matches: &ArgMatches) -> bool {
    let asks = |flag| matches.try_contains_id(flag).unwrap_or(false);
    io::stdout().is_terminal()
        && std::env::var("TERM").as_deref() != Ok("dumb")
        && !["format", "plot", "save", "shard"].into_iter().any(asks)
}

pub fn open(run: Run, pace: Pace, start: Start, matches: &ArgMatches) -> Result<Exit> {
    let Limits { threads, memory } = Limits::read(matches);
    // One core is left for the screen and the terminal.
    let polite = threads.saturating_sub(1).clamp(1, MOST_THREADS);
    let options = Options {
        threads: if matches.contains_id("threads") { threads } else { polite },
        memory,
        pace,
        look: output::look(matches),
        mouse: !matches.get_flag("no-mouse"),
        start,
    };
    tui::explore(run, options).map(|()| Exit::Done)
}

/// A lesson, or the list of them, over the first topic.
pub fn present(start: Start, matches: &ArgMatches) -> Result<Exit> {
    let (topic, seed) = (TOPICS[0], Run::fresh_seed());
    open(
        Run { topic, settings: Settings::resolve(topic, None, &[])?, seed },
        Pace::Auto,
        start,
        matches,
    )
}
