//! A step's command, read as settings.

use std::path::Path;

use crate::data;
use crate::engine::{Run, Settings};
use crate::error::{Error, Result};
use crate::flags::{self, Typed};
use crate::{refuse, topics};

/// A step looks the same each time, even if its command has no seed.
const SEED: u64 = 1;

/// What follows `buffon`, if a code block holds such a command.
pub fn within(code: &str) -> Option<&str> {
    let rest = code.trim_start().trim_start_matches(['$', ' ']).strip_prefix("buffon")?;
    rest.chars().next().is_none_or(char::is_whitespace).then_some(rest)
}

/// Reads what follows `buffon`. Its paths start from `folder`.
pub fn read(text: &str, folder: &Path) -> Result<Typed> {
    let Some(words) = shlex::split(&text.replace("\\\n", "")) else {
        refuse!("the command has a quotation mark that is never closed");
    };
    let words = words.strip_prefix(&["run".to_owned()]).unwrap_or(&words);
    let Some((name, words)) = words.split_first() else {
        refuse!("the command needs a topic, as in `buffon {}`", topics::TOPICS[0].name);
    };
    let topic = topics::named(name)?;
    let matches = flags::parse(flags::command(topic).disable_help_flag(true), words);
    let matches = matches.map_err(|error| {
        let cause = flags::refusal(&error).message;
        Error::new(format!(
            "{cause} (a step takes settings, --example, --seed, --stop-after and --pace)"
        ))
    })?;
    let mut typed = Typed::read(topic, &matches)?;
    typed.run.seed = if typed.has_seed { typed.run.seed } else { SEED };
    map_paths(&mut typed.run, |source| {
        let path = folder.join(data::expand_home(source));
        let is_kept = !path.is_file() && !data::is_path(source);
        Ok(if is_kept { source.to_owned() } else { path.display().to_string() })
    })?;
    Ok(typed)
}

/// Rewrites the source of each of a run's tables and files.
pub fn map_paths(run: &mut Run, map: impl Fn(&str) -> Result<String>) -> Result<()> {
    let map = |source: &String| {
        if source == "-" {
            refuse!("a lesson cannot read standard input; put the data in a file beside it");
        }
        map(source)
    };
    let given: Settings = run.settings.clone();
    for setting in given.applicable().filter(|setting| setting.names_files()) {
        let sources = given.given(setting.name).iter().map(map).collect::<Result<Vec<_>>>()?;
        run.settings.set(setting.name, sources.iter().map(String::as_str))?;
    }
    Ok(())
}
