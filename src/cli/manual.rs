//! The man page: one page for every command and topic, where clap_mangen would make one for each.

use clap::{Arg, Command};
use roff::{Roff, bold, italic, roman};

use super::commands::{self, EXIT_STATUSES};
use crate::data::{BUNDLED, Bundled};
use crate::topics::{self, TOPICS};

const DESCRIPTION: &str = "With no command, buffon opens an explorer with a tab for each topic; \
    press ? for its keys. `buffon run` makes the same run with no screen. A run's numbers depend \
    only on its settings and its seed, and its report ends with the command that reproduces it. \
    Counts may be written 1e7 or 10_000, and a value may start with a minus sign.";
const ENVIRONMENT: [(&str, &str); 5] = [
    ("NO_COLOR, COLORTERM, TERM", "Choose the colours"),
    ("LC_ALL, LC_CTYPE, LANG", "Output is ASCII unless the locale is UTF-8"),
    ("COLUMNS", "The width of a text report that goes to a file or a pipe"),
    ("SLURM_CPUS_PER_TASK", "Bounds the default of --threads"),
    ("SLURM_MEM_PER_NODE, SLURM_MEM_PER_CPU", "Bound the default of --memory"),
];

pub fn page() -> String {
    let (mut page, tree) = (Roff::new(), commands::tree(|_| true));
    let source = concat!("buffon ", env!("CARGO_PKG_VERSION"));
    page.control("TH", ["BUFFON", "1", "\"\"", source]);
    page.control("SH", ["NAME"]).text([roman(concat!("buffon - ", env!("CARGO_PKG_DESCRIPTION")))]);
    page.control("SH", ["SYNOPSIS"]);
    for (command, rest) in [("buffon", " [TOPIC] [SETTINGS]"), ("buffon run", " TOPIC [SETTINGS]")]
    {
        page.text([bold(command), roman(rest)]).control("br", []);
    }
    page.control("SH", ["DESCRIPTION"]).text([roman(DESCRIPTION)]);

    let is_setting = |argument: &&Arg| {
        argument.is_positional() || argument.get_help_heading() == Some("Settings")
    };
    let arguments_of =
        |name| tree.find_subcommand(name).into_iter().flat_map(Command::get_arguments);
    page.control("SH", ["OPTIONS"]).text([roman("Every topic takes these.")]);
    describe(&mut page, arguments_of(TOPICS[0].name).filter(|argument| !is_setting(argument)));

    page.control("SH", ["COMMANDS"]);
    for command in tree.get_subcommands().filter(|each| topics::named(each.get_name()).is_err()) {
        let about = command.get_about().unwrap_or_default();
        page.control("SS", [command.get_name()]).text([roman(format!("{about}."))]);
        describe(&mut page, command.get_arguments());
    }

    page.control("SH", ["TOPICS"]);
    for topic in TOPICS {
        page.control("SS", [topic.name]).text([roman(format!("{}.", topic.about))]);
        describe(&mut page, arguments_of(topic.name).filter(is_setting));
        for example in topic.examples {
            page.control("TP", []).text([bold("--example "), bold(example.name)]);
            page.text([roman(example.about)]).control("br", []);
            page.text([roman(commands::example_line(topic, example))]);
        }
    }

    page.control("SH", ["BUNDLED DATA"]);
    for Bundled { name, description, credit, .. } in BUNDLED {
        page.control("TP", [])
            .text([bold(*name)])
            .text([roman(format!("{description}. {credit}."))]);
    }

    page.control("SH", ["ENVIRONMENT"]);
    for (names, effect) in ENVIRONMENT {
        page.control("TP", []).text([bold(names)]).text([roman(effect)]);
    }
    page.control("SH", ["EXIT STATUS"]).text([roman(EXIT_STATUSES)]).render()
}

fn describe<'a>(page: &mut Roff, arguments: impl Iterator<Item = &'a Arg>) {
    for argument in arguments {
        let flag = argument.get_long().map(|name| bold(format!("--{name} ")));
        let is_valued = argument.get_action().takes_values() && !argument.is_require_equals_set();
        let values = argument.get_value_names().into_iter().flatten().filter(|_| is_valued);
        let head = flag.into_iter().chain(values.map(|name| italic(name.as_str())));
        let mut help = argument.get_help().unwrap_or_default().to_string();
        let choices = argument.get_possible_values();
        let choices: Vec<_> = choices.iter().map(|choice| choice.get_name()).collect();
        if is_valued && !choices.is_empty() && !argument.is_hide_possible_values_set() {
            help += &format!(" [one of: {}]", choices.join(", "));
        }
        page.control("TP", []).text(head.collect::<Vec<_>>()).text([roman(help)]);
    }
}
