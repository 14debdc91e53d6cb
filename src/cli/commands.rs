//! The tree of commands, behind parsing, help, completions and the man page.

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::{explorer, headless, lesson, limits, output, shards};
use crate::engine::{Example, Run, Settings, Topic, quoted};
use crate::flags;
use crate::topics::TOPICS;

const USAGE: &str = "buffon [TOPIC] [SETTINGS]     Open the explorer
       buffon run TOPIC [SETTINGS]   Print the same run's report, with no screen
       buffon COMMAND ...";
pub const EXIT_STATUSES: &str = "0 done, 2 bad input, 3 a requested check failed, 130 interrupted.";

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

pub fn tree(is_wanted: impl Fn(&Topic) -> bool) -> Command {
    let topics: Vec<_> = (TOPICS.iter())
        .map(|topic| if is_wanted(topic) { full(topic) } else { bare(topic) })
        .collect();
    let run = Command::new("run")
        .about("Run a topic with no screen, and print its report")
        .subcommand_value_name("TOPIC")
        .subcommand_help_heading("Topics")
        .disable_help_subcommand(true)
        .subcommands(topics.clone());
    let shell = Arg::new("shell").value_name("SHELL").value_parser(value_parser!(Shell));
    let completions = Command::new("completions")
        .about("Print the completion script for a shell")
        .arg(shell.required(true));
    let man = Command::new("man").about("Print the manual page, for `man -l -`");
    Command::new("buffon")
        .bin_name("buffon")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .override_usage(USAGE)
        .max_term_width(100)
        .subcommand_help_heading("Topics and commands")
        .after_help(format!(
            "`buffon TOPIC --help` lists a topic's settings and examples.\nExit status: {EXIT_STATUSES}"
        ))
        .subcommands(topics)
        .subcommands([run, lesson::command(), shards::merge_command(), completions, man])
}

/// What an example sets, as it would be typed.
pub fn example_line(topic: &'static Topic, example: &Example) -> String {
    let settings = Settings::resolve(topic, Some(example), &[]);
    let words = settings.map(|settings| Run::words_of(topic, &settings, Vec::new()));
    let words: Vec<_> = words.iter().flatten().map(|word| quoted(word)).collect();
    format!("buffon {}", words.join(" "))
}

fn bare(topic: &Topic) -> Command {
    Command::new(topic.name).about(topic.about)
}

fn full(topic: &'static Topic) -> Command {
    let examples = topic.examples.iter().map(|example| {
        format!("\n  {}: {}\n    {}", example.name, example.about, example_line(topic, example))
    });
    flags::command(topic)
        .arg(explorer::mouse_argument())
        .next_help_heading("Output")
        .args(output::arguments())
        .arg(headless::save_argument())
        .next_help_heading("The machine")
        .args(limits::arguments())
        .arg(shards::argument())
        .after_help(format!("Examples, for --example NAME:{}", examples.collect::<String>()))
}
