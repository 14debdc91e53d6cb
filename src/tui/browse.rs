//! What the open dialog shows: the paths that complete a text, and the columns of a file.

use std::path::{Path, is_separator};

use crate::data::{self, BUNDLED, Preview};
use crate::engine::{Kind, Settings};
use crate::error::Result;
use crate::task::Task;
use crate::topics::input::read_options;

#[derive(Clone, Debug)]
pub struct Listing {
    /// The entries, and the text that they complete.
    pub entries: Option<(Vec<Entry>, String)>,
    /// No columns where there is nothing to preview.
    pub preview: Result<Vec<Preview>>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// A folder's ends in a separator.
    pub path: String,
    pub about: &'static str,
}

/// Files, then folders, then bundled sets if the topic reads a table.
pub fn entries(typed: &str, settings: &Settings) -> Vec<Entry> {
    const MOST: usize = 20_000;
    let (folder, start) = typed.split_at(typed.rfind(is_separator).map_or(0, |index| index + 1));
    let completes = |name: &str| name.to_lowercase().starts_with(&start.to_lowercase());
    let found = Path::new(".").join(data::expand_home(folder)).read_dir();
    let mut names: Vec<(bool, String)> = (found.into_iter().flatten().flatten().take(MOST))
        .filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry)))
        .filter(|(name, _)| completes(name) && (start.starts_with('.') || !name.starts_with('.')))
        .map(|(name, entry)| (entry.path().is_dir(), name))
        .collect();
    names.sort();
    let files = names.into_iter().map(|(is_folder, name)| Entry {
        path: format!("{folder}{name}{}", if is_folder { "/" } else { "" }),
        about: "",
    });
    let has_sets = folder.is_empty() && settings.applicable().any(|each| each.kind == Kind::Data);
    let sets = BUNDLED.iter().filter(|set| has_sets && completes(set.name));
    files
        .chain(sets.map(|set| Entry { path: set.name.to_owned(), about: set.description }))
        .collect()
}

/// A pipe is looked into only if the run reads it already, since that may block.
pub fn preview(source: &str, settings: &Settings, memory: u64) -> Result<Vec<Preview>> {
    let path = data::expand_home(source);
    let is_in_use = settings.get("data") == Some(source);
    let is_named =
        !path.exists() && (source.contains('=') || BUNDLED.iter().any(|set| set.name == source));
    if !(path.is_file() || is_named || is_in_use) {
        return Ok(Vec::new());
    }
    data::preview(source, &read_options(settings, memory)?, &Task::default())
}

/// The paths that match a pattern, or else the text itself, as a shell has it.
pub fn expand(pattern: &str) -> Vec<String> {
    let path = data::expand_home(pattern);
    let matches = glob::glob(&path.to_string_lossy()).into_iter().flatten().flatten();
    let matches: Vec<_> = matches.map(|path| path.to_string_lossy().into_owned()).collect();
    if matches.is_empty() || path.exists() { vec![pattern.to_owned()] } else { matches }
}
