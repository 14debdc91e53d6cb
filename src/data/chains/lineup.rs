//! The files read so far, lined up as chains of the same parameters.

use std::collections::HashMap;
use std::ops::Range;

use super::coda::Index;
use super::file::{ChainFile, State};
use crate::data::cell::quoted;
use crate::error::Result;
use crate::refuse;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lineup {
    pub names: Vec<String>,
    pub members: Vec<Member>,
    /// For CODA, the rows of each parameter. Otherwise each has a whole column.
    pub rows: Option<Vec<Range<usize>>>,
}

/// Where a chain's draws are.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub file: usize,
    pub chain: usize,
    /// The column of each parameter, if the file has them in another order.
    pub columns: Option<Vec<usize>>,
}

impl Lineup {
    pub fn of(files: &[ChainFile]) -> Result<Self> {
        let mut indexes =
            files.iter().filter_map(|file| Some((file, file.contents.index.as_ref()?)));
        match (indexes.next(), indexes.next()) {
            (Some((a, _)), Some((b, _))) => {
                refuse!("{} and {} are both CODA indexes; give one", a.name, b.name)
            }
            (Some((file, index)), None) => Self::of_coda(files, &file.name, index),
            _ => Self::of_tables(files),
        }
    }

    fn of_tables(files: &[ChainFile]) -> Result<Self> {
        let known = || {
            files
                .iter()
                .enumerate()
                .filter_map(|(at, file)| Some((at, file, file.contents.format.as_ref()?)))
        };
        // When a sampler is restarted on another model, its files change over one by one.
        let Some((_, lead, format)) = known().rev().max_by_key(|(_, file, _)| file.restarts) else {
            return Ok(Self::default());
        };
        if files.iter().any(is_coda_chain) {
            if files.iter().any(|file| file.state != State::Ended) {
                return Ok(Self::default());
            }
            refuse!("a CODA chain file needs its index; name that file too");
        }
        let mut lineup = Self { names: format.names.clone(), ..Self::default() };
        for (at, file, own) in known() {
            let columns = match (own.names != format.names)
                .then(|| reorder(lead, &format.names, file, &own.names))
            {
                Some(Err(_)) if lead.restarts > 0 => continue,
                columns => columns.transpose()?,
            };
            let member = |chain| Member { file: at, chain, columns: columns.clone() };
            lineup.members.extend((0..file.contents.chains.len()).map(member));
        }
        Ok(lineup)
    }

    fn of_coda(files: &[ChainFile], name: &str, index: &Index) -> Result<Self> {
        if files.len() == 1 && files[0].state == State::Ended {
            refuse!("{name} is a CODA index; name its chain files too");
        }
        let mut members = Vec::new();
        for (at, file) in files.iter().enumerate() {
            let Some(format) = &file.contents.format else { continue };
            if format.has_header || format.used.len() != 2 {
                refuse!(
                    "{} is not a CODA chain file, with two columns: iteration and value",
                    file.name
                );
            }
            let (found, wanted) = (file.rows(), index.lines());
            if found == wanted {
                members.push(Member { file: at, chain: 0, columns: None });
            } else if files.iter().all(|file| file.state == State::Ended) {
                refuse!("{} has {found} draws, but its index {name} lists {wanted}", file.name);
            }
        }
        Ok(Self { names: index.names.clone(), members, rows: Some(index.rows.clone()) })
    }
}

/// Two unnamed columns, of which the first counts iterations.
fn is_coda_chain(file: &ChainFile) -> bool {
    let is_pair = file
        .contents
        .format
        .as_ref()
        .is_some_and(|format| !format.has_header && format.used.len() == 2);
    let counts = |column: &[f64]| {
        let step = |pair: &[f64]| pair[1] - pair[0];
        column.len() > 3
            && step(column) >= 1.0
            && column.windows(2).take(5).all(|pair| step(pair) == step(column))
    };
    is_pair && file.contents.chains.first().is_some_and(|(_, draws)| counts(draws.column(0)))
}

/// Where a file has each of the leading file's columns.
fn reorder(
    lead: &ChainFile,
    wanted: &[String],
    file: &ChainFile,
    own: &[String],
) -> Result<Vec<usize>> {
    let mut places: HashMap<&String, usize> = own.iter().zip(0..).collect();
    let mut columns = Vec::new();
    let differ = |has: &ChainFile, name: &str, lacks: &ChainFile| {
        refuse!(
            "the files have different columns: {} has {}, and {} does not",
            has.name,
            quoted(name),
            lacks.name
        )
    };
    for name in wanted {
        match places.remove(name) {
            Some(place) => columns.push(place),
            None => return differ(lead, name, file),
        }
    }
    places.into_values().min().map_or(Ok(columns), |extra| differ(file, &own[extra], lead))
}
