//! The files that the words on a command line stand for.

use std::collections::HashSet;

use crate::data::source::{Source, expand_home};
use crate::error::Result;
use crate::refuse;

macro_rules! files {
    ($($name:literal),*) => {
        &[$(Source::Bundled($name, include_str!(concat!("../../../assets/data/chains/", $name)))),*]
    };
}

const SCHOOLS: &[Source] =
    files!("schools-1.csv", "schools-2.csv", "schools-3.csv", "schools-4.csv");
const JAGS: &[Source] = files!("CODAindex.txt", "CODAchain1.txt", "CODAchain2.txt");

fn bundled(name: &str) -> Option<&'static [Source]> {
    match name {
        "schools" => Some(SCHOOLS),
        "schools-1" => SCHOOLS.get(..1),
        "jags-line" => Some(JAGS),
        _ => None,
    }
}

/// An existing file wins over a bundled run or a pattern. Followed files need not exist. A shell
/// leaves a pattern as it is if nothing matches yet, so patterns are expanded here too.
pub fn find(words: &[String], follow: bool) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for word in words {
        let path = expand_home(word);
        if path.exists() && !path.is_dir() || word == "-" {
            sources.push(Source::find(word)?);
        } else if let Some(run) = bundled(word) {
            sources.extend_from_slice(run);
        } else if word.contains(['*', '?']) {
            let matches = glob::glob(&path.to_string_lossy()).into_iter().flatten().flatten();
            let before = sources.len();
            sources.extend(matches.filter(|path| path.is_file()).map(Source::File));
            if sources.len() == before && !follow {
                refuse!("no file matches `{word}`; --follow waits for one");
            }
        } else if follow && !path.is_dir() {
            sources.push(Source::File(path));
        } else {
            sources.push(Source::find(word)?);
        }
    }
    let mut seen = HashSet::new();
    let identity = |source: &Source| match source {
        Source::File(path) => path.canonicalize().unwrap_or_else(|_| path.clone()),
        other => other.name().into(),
    };
    if let Some(twice) = sources.iter().find(|source| !seen.insert(identity(source))) {
        refuse!("{} is named twice, and a chain always agrees with itself", twice.name());
    }
    Ok(sources)
}
