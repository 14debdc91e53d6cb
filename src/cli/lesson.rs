//! `buffon lesson`: the presenter, or with no screen the list of lessons, a handout and `--check`.

use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};

use super::limits::{self, Limits};
use super::signals::Signals;
use super::{Exit, complain, explorer, output, print};
use crate::error::Result;
use crate::export::printable;
use crate::flags;
use crate::lesson::Lesson;
use crate::report::Report;
use crate::task::Task;
use crate::tui::Start;

pub fn command() -> Command {
    let lesson = Arg::new("lesson")
        .value_name("NAME | FILE")
        .help("A built-in lesson or a Markdown file [default: choose from a list]")
        .value_parser(flags::text())
        .value_hint(ValueHint::FilePath);
    let check = Arg::new("check")
        .long("check")
        .action(ArgAction::SetTrue)
        .help("Run every step with no screen, and test its claims");
    Command::new("lesson")
        .about("Present a guided walkthrough")
        .args([lesson, check, output::glyphs_argument(), explorer::mouse_argument()])
        .args(limits::arguments())
}

pub fn run(matches: &ArgMatches, signals: &Signals) -> Result<Exit> {
    let named = matches.get_one::<String>("lesson").map(|name| Lesson::open(name)).transpose()?;
    if !matches.get_flag("check") && explorer::is_wanted(matches) {
        let start = named.map_or(Start::Lessons, |lesson| Start::Lesson(Box::new(lesson)));
        return explorer::present(start, matches);
    }
    if !matches.get_flag("check") {
        let text = named.map_or_else(list, |lesson| Ok(handout(&lesson)))?;
        return print(printable(&text).as_bytes());
    }
    let lessons = named.map_or_else(Lesson::built_in, |lesson| Ok(vec![lesson]))?;
    signals.watch()?;
    let limits = Limits::read(matches);
    let exits = limits.within(|| {
        lessons.iter().map(|lesson| check(lesson, limits.memory)).collect::<Result<Vec<_>>>()
    })?;
    let worst = [Exit::BadInput, Exit::CheckFailed].into_iter().find(|exit| exits.contains(exit));
    Ok(worst.unwrap_or(Exit::Done))
}

fn list() -> Result<String> {
    let line = |lesson: &Lesson| format!("{:14} {}\n", lesson.name, lesson.title);
    Ok(Lesson::built_in()?.iter().map(line).collect())
}

/// A lesson to read, with commands to paste.
fn handout(lesson: &Lesson) -> String {
    let mut parts = vec![format!("# {}", lesson.title), lesson.introduction.clone()];
    for step in &lesson.steps {
        let command = step.run.command(&Report::default(), step.stop_after);
        parts.extend([format!("## {}", step.title), step.prose.clone()]);
        parts.extend(step.prediction.clone());
        parts.extend([format!("```sh\n{command}\n```"), step.conclusion.clone()]);
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

/// Goes on past a failure, so that one pass shows them all.
fn check(lesson: &Lesson, memory: u64) -> Result<Exit> {
    let say = |line: String| print(printable(&(line + "\n")).as_bytes());
    let (mut held, mut failed, mut broken) = (0, 0, 0);
    for step in &lesson.steps {
        let verdicts = step.check(memory, &Task::default()).unwrap_or_else(|(line, error)| {
            complain(&lesson.blame(line, error).to_string());
            broken += 1;
            Vec::new()
        });
        for verdict in verdicts {
            let (word, tally) =
                if verdict.holds { ("holds", &mut held) } else { ("FAILS", &mut failed) };
            *tally += 1;
            say(format!("{}, line {}: {word}: {}", lesson.name, verdict.line, verdict.text))?;
        }
    }
    let (steps, claims) = (lesson.steps.len(), held + failed);
    let ran = steps - broken;
    say(format!("{}: {ran} of {steps} steps run, {held} of {claims} claims hold", lesson.name))?;
    Ok(match (broken, failed) {
        (0, 0) => Exit::Done,
        (0, _) => Exit::CheckFailed,
        _ => Exit::BadInput,
    })
}
