//! The tree of commands, behind parsing, help, completions and the man page.

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::{lesson, limits, output};
use crate::engine::Topic;
use crate::flags;
use crate::topics::TOPICS;

/// The tree with flags only for the topics that `words` name, which keeps start-up short.
pub fn for_words(words: &[String]) -> Command {
    tree(|topic| words.iter().any(|word| word == topic.name))
}

pub fn completions(matches: &ArgMatches) -> Vec<u8> {
    let mut script = Vec::new();
    if let Some(&shell) = matches.get_one::<Shell>("shell") {
        clap_complete::generate(shell, &mut tree(|_| true), "buffon", &mut script);
    }
    script
}

fn tree(is_wanted: impl Fn(&Topic) -> bool) -> Command {
    let topics = TOPICS.iter().map(|topic| {
        if is_wanted(topic) { full(topic) } else { Command::new(topic.name).about(topic.about) }
    });
    let run = Command::new("run")
        .about("Run a topic with no screen, and print its report")
        .subcommand_value_name("TOPIC")
        .subcommand_help_heading("Topics")
        .subcommands(topics.clone());
    let completions =
        Command::new("completions").about("Print the completion script for a shell").arg(
            Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell)),
        );
    Command::new("buffon")
        .bin_name("buffon")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .max_term_width(100)
        .subcommands(topics)
        .subcommands([run, lesson::command(), completions])
}

fn full(topic: &Topic) -> Command {
    flags::command(topic)
        .next_help_heading("Output")
        .args(output::arguments())
        .arg(super::headless::save_argument())
        .next_help_heading("The machine")
        .args(limits::arguments())
}
