//! The words of a command line that describe a run, made from a topic's declarations.
//!
//! The command line, lessons and shards all read runs through these flags. None of them writes a
//! file or starts a program.

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};

use crate::engine::{Kind, Pace, Run, Setting, Settings, Topic, parse_count};
use crate::error::{Error, Result};

/// Stands before a value that starts with a minus sign, so that clap does not take it for a flag.
/// No word of a real command line can hold it. Clap's own `allow_hyphen_values` would also take
/// mistyped flags for values.
const ESCAPE: char = '\0';

/// A run as it was typed.
#[derive(Clone, Debug)]
pub struct Typed {
    pub run: Run,
    /// Whether the seed was given, rather than drawn afresh.
    pub has_seed: bool,
    pub stop_after: Option<u64>,
    pub pace: Pace,
}

impl Typed {
    pub fn read(topic: &'static Topic, matches: &ArgMatches) -> Result<Self> {
        let mut typed = Vec::new();
        for setting in (topic.settings)() {
            let values = matches.get_many::<String>(setting.name).into_iter().flatten();
            typed.extend(values.map(|value| (setting.name, value.as_str())));
        }
        let example = matches.get_one::<String>("example").map(|name| topic.example(name));
        let settings = Settings::resolve(topic, example.transpose()?, &typed)?;
        let seed = matches.get_one("seed").copied();
        Ok(Self {
            run: Run { topic, settings, seed: seed.unwrap_or_else(Run::fresh_seed) },
            has_seed: seed.is_some(),
            pace: matches.get_one("pace").copied().unwrap_or_default(),
            stop_after: matches.get_one("stop-after").copied(),
        })
    }
}

/// A topic's subcommand, with its settings and the flags that every run has.
pub fn command(topic: &Topic) -> Command {
    let examples = topic.examples.iter().map(|example| example.name);
    Command::new(topic.name)
        .about(topic.about)
        .args_override_self(true)
        .next_help_heading("Settings")
        .args((topic.settings)().iter().map(argument))
        .next_help_heading("The run")
        .args([
            option("example", "NAME", "Start from a named example; other flags override it")
                .value_parser(Suggested(examples.collect()))
                .hide_possible_values(true),
            option("seed", "N", "The seed of the random numbers [default: a fresh one]")
                .value_parser(parsed(whole_number)),
            option("stop-after", "N", "Stop at that step, changing nothing else")
                .value_parser(parsed(whole_number)),
            option("pace", "auto|full|N", "In the explorer: steps per second [default: auto]")
                .value_parser(parsed(str::parse::<Pace>)),
        ])
}

/// Parses the words that follow the command's name.
pub fn parse(command: Command, words: &[String]) -> Result<ArgMatches, clap::Error> {
    let escaped = words.iter().map(|word| {
        let is_value = word.starts_with('-') && !Run::is_like_a_flag(word);
        if is_value { format!("{ESCAPE}{word}") } else { word.clone() }
    });
    command.no_binary_name(true).try_get_matches_from(escaped)
}

/// Clap's message, with its tips and without its usage line.
pub fn refusal(error: &clap::Error) -> Error {
    let text = error.to_string().replace(ESCAPE, "");
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let lines: Vec<_> = lines
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"))
        .filter(|line| !line.starts_with("tip: to pass"))
        .map(|line| line.trim_start_matches("error: ").trim_start_matches("tip: "))
        .collect();
    let message = lines.join("; ").replace(":; ", ": ").replace("; [", " [");
    let message = message.replace("unrecognized subcommand", "there is no topic or command");
    let word = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    if error.kind() == ErrorKind::UnknownArgument && !Run::is_like_a_flag(&word) {
        let hint = "put an expression in quotes, and start a flag with two dashes";
        return Error::new(format!("{message}; {hint}"));
    }
    Error::new(message.replace("subcommand", "name"))
}

/// A flag that takes text.
pub fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help).value_parser(text())
}

/// The parser of a value as it was typed.
pub fn text() -> impl TypedValueParser<Value = String> {
    StringValueParser::new().map(|text| text.replace(ESCAPE, ""))
}

/// The parser of a value that `read` understands.
pub fn parsed<T>(read: fn(&str) -> Result<T, String>) -> impl TypedValueParser<Value = T>
where
    T: Clone + Send + Sync + 'static,
{
    text().try_map(move |text| read(&text))
}

fn whole_number(text: &str) -> Result<u64, String> {
    parse_count(text).ok_or_else(|| "it must be a whole number, 0 or more".to_owned())
}

fn argument(setting: &Setting) -> Arg {
    let argument = Arg::new(setting.name).help(help(setting)).value_parser(text());
    let argument = if setting.is_positional {
        argument.value_name(setting.flag()).help_heading(None)
    } else {
        argument.long(setting.name).value_name(placeholder(setting.kind))
    };
    let action = if setting.takes_several() { ArgAction::Append } else { ArgAction::Set };
    let argument = argument.action(action);
    match setting.kind {
        Kind::Flag => argument.num_args(0..=1).require_equals(true).default_missing_value("true"),
        Kind::Choice(choices) | Kind::Choices(choices) => {
            argument.value_parser(Suggested(choices.to_vec()))
        }
        Kind::Files => argument.num_args(1..).value_hint(ValueHint::FilePath),
        Kind::Data => argument.value_hint(ValueHint::FilePath),
        _ => argument.value_hint(ValueHint::Other),
    }
}

fn placeholder(kind: Kind) -> &'static str {
    match kind {
        Kind::Flag => "BOOL",
        Kind::Count { .. } => "N",
        Kind::Number { .. } => "X",
        Kind::Numbers { .. } => "X,...",
        Kind::Choice(_) => "NAME",
        Kind::Choices(_) => "NAME,...",
        Kind::Expression => "EXPR",
        Kind::Text | Kind::Repeated => "TEXT",
        Kind::Data => "DATA",
        Kind::Files => "FILE",
    }
}

fn help(setting: &Setting) -> String {
    let mut help = setting.help.to_owned();
    if let Some((words, _)) = setting.condition {
        help += &format!(" [only {words}]");
    }
    if let Some(default) = setting.default.filter(|_| setting.kind != Kind::Flag) {
        help += &format!(" [default: {default}]");
    }
    help
}

/// Offers values to help and completion, and leaves checking them to the settings.
#[derive(Clone)]
struct Suggested(Vec<&'static str>);

impl TypedValueParser for Suggested {
    type Value = String;

    fn parse_ref(
        &self,
        command: &Command,
        argument: Option<&Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<String, clap::Error> {
        text().parse_ref(command, argument, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(|name| PossibleValue::new(*name))))
    }
}
