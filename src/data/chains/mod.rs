//! Chains from a sampler's output: Stan CSV, JAGS CODA and plain tables, finished or still growing.
//!
//! A `feed` gives a file's new lines, its `format` turns them into numbers, and the `lineup` says
//! which chains and parameters the files hold between them.

mod coda;
mod feed;
mod file;
mod format;
mod lineup;
mod matrix;
mod remarks;
mod sources;
mod stan;

use rayon::prelude::*;

use self::file::{ChainFile, State};
use self::lineup::{Lineup, Member};
use super::ReadOptions;
use crate::error::{Error, Result};
use crate::refuse;
use crate::task::Task;

pub struct Chains {
    patterns: Vec<String>,
    options: ReadOptions,
    follow: bool,
    /// The draws dropped from each chain, after any saved warm-up.
    warmup: usize,
    files: Vec<ChainFile>,
    lineup: Lineup,
    /// Rises whenever draws that were given out before no longer hold.
    edition: u64,
}

/// What the lineup depends on in one file. Draws alone do not change it, so an idle watch costs
/// nothing.
#[derive(PartialEq)]
struct Shape {
    restarts: usize,
    has_ended: bool,
    has_format: bool,
    chains: usize,
    /// The chains that are past their warm-up.
    started: usize,
    /// As far as they matter: the first few tell a CODA chain file, and with an index all do.
    rows: usize,
}

impl Chains {
    /// Each pattern is a path, perhaps with `*`, or `-`, or a bundled run. Nothing is read yet.
    pub fn open(
        patterns: &[String],
        options: ReadOptions,
        follow: bool,
        warmup: usize,
    ) -> Result<Self> {
        let (patterns, files, lineup) = (patterns.to_vec(), Vec::new(), Lineup::default());
        let mut chains = Self { patterns, options, follow, warmup, files, lineup, edition: 0 };
        chains.find_files()?;
        Ok(chains)
    }

    fn find_files(&mut self) -> Result<()> {
        for source in sources::find(&self.patterns, self.follow)? {
            if !self.files.iter().any(|file| *file.source() == source) {
                self.files.push(ChainFile::new(source, self.follow));
            }
        }
        Ok(())
    }

    /// Reads a block of the files that are furthest behind, for some tens of milliseconds at most.
    /// Once all are read, it looks for more in those that are followed.
    pub fn read(&mut self, task: &Task) -> Result<()> {
        let is_polling = !self.is_reading();
        if is_polling && self.follow {
            self.find_files()?;
        }
        let shape = self.shape();
        let (options, files) = (&self.options, self.files.len());
        let is_due = |file: &&mut ChainFile| {
            file.state == State::Open || (is_polling && file.state == State::Dry)
        };
        let mut due: Vec<&mut ChainFile> = self.files.iter_mut().filter(is_due).collect();
        if !is_polling {
            due.sort_by_key(|file| file.bytes_read());
            due.truncate(2 * rayon::current_num_threads());
        }
        let outcomes: Vec<Result<()>> =
            due.into_par_iter().map(|file| file.read(options, files, task)).collect();
        if self.shape() != shape {
            self.line_up(shape.iter().map(|file| file.restarts).sum())?;
        }
        outcomes.into_iter().collect::<Result<()>>()?;
        self.check_for_draws()
    }

    fn shape(&self) -> Vec<Shape> {
        let index = self.files.iter().find_map(|file| file.contents.index.as_ref());
        let shape = |file: &ChainFile| {
            let contents = &file.contents;
            let started =
                contents.chains.iter().filter(|(_, draws)| draws.rows > self.dropped(file)).count();
            let rows = index.map_or(file.rows().min(8), |index| index.lines() + file.rows());
            Shape {
                restarts: file.restarts,
                has_ended: file.state == State::Ended,
                has_format: contents.format.is_some(),
                chains: contents.chains.len(),
                started,
                rows,
            }
        };
        self.files.iter().map(shape).collect()
    }

    /// While some chains have draws, those that are still warming up are left out.
    fn line_up(&mut self, restarts: usize) -> Result<()> {
        let earlier = std::mem::take(&mut self.lineup);
        self.lineup = Lineup::of(&self.files)?;
        let started = self.lineup.members.iter().filter(|member| self.available(member) > 0);
        let started: Vec<Member> = started.cloned().collect();
        if self.follow && !started.is_empty() {
            self.lineup.members = started;
        }
        if self.lineup != earlier || self.restarts() != restarts {
            self.edition += 1;
        }
        Ok(())
    }

    fn check_for_draws(&self) -> Result<()> {
        let mut ended =
            self.files.iter().filter(|file| file.is_finished() && file.contents.index.is_none());
        if let Some(file) = ended.find(|file| file.rows() <= file.contents.held) {
            let warmup = file.contents.skipped + file.rows();
            let reason =
                if warmup > 0 { format!(", only {warmup} rows of warm-up") } else { String::new() };
            let remedy =
                if self.follow { "" } else { "; if its sampler is still running, use --follow" };
            refuse!("{} has no draws{reason}{remedy}", file.name);
        }
        if self.is_finished()
            && self.lineup.members.iter().any(|member| self.available(member) == 0)
        {
            return Err(Error::new(format!(
                "--warmup {} leaves a chain with no draws",
                self.warmup
            ))
            .of("warmup"));
        }
        Ok(())
    }

    /// Whether a file has bytes that are not read yet.
    pub fn is_reading(&self) -> bool {
        self.files.iter().any(|file| file.state == State::Open)
    }

    /// Whether every file is read, and nothing more will be written to any.
    pub fn is_finished(&self) -> bool {
        let is_whole_coda = self.lineup.rows.is_some()
            && self.chains() + 1 == self.files.len()
            && self.chains() > 0;
        let all_finished = !self.files.is_empty() && self.files.iter().all(ChainFile::is_finished);
        !self.is_reading() && (all_finished || is_whole_coda)
    }

    /// Whether reading on can add no chain, so that the first draws are final.
    pub fn is_settled(&self) -> bool {
        let is_one_chain = |file: &ChainFile| {
            let format = file.contents.format.as_ref();
            format.is_some_and(|format| format.chain.is_none() && format.has_header)
                && file.rows() > 0
        };
        self.files.iter().all(|file| file.state != State::Open || is_one_chain(file))
    }

    /// The share of the files' bytes that has been read, as far as that is known.
    pub fn progress(&self) -> f64 {
        let sizes = self.files.iter().map(|file| file.source().size().max(file.bytes_read()));
        self.bytes_read() as f64 / sizes.sum::<u64>().max(1) as f64
    }

    /// The bytes read of the files as they now are.
    pub fn bytes_read(&self) -> u64 {
        self.files.iter().map(ChainFile::bytes_read).sum()
    }

    pub fn edition(&self) -> u64 {
        self.edition
    }

    fn restarts(&self) -> usize {
        self.files.iter().map(|file| file.restarts).sum()
    }

    pub fn names(&self) -> &[String] {
        &self.lineup.names
    }

    pub fn chains(&self) -> usize {
        self.lineup.members.len()
    }

    /// The kept draws of the shortest chain.
    pub fn length(&self) -> usize {
        self.lineup.members.iter().map(|member| self.available(member)).min().unwrap_or(0)
    }

    /// The kept draws that each chain will have, if Stan says so.
    pub fn planned(&self) -> Option<usize> {
        let planned = self.files.iter().filter_map(ChainFile::planned).min();
        planned.map(|draws| draws.saturating_sub(self.warmup))
    }

    /// The tree depth at which Stan's sampler gives up.
    pub fn max_depth(&self) -> Option<usize> {
        self.files.iter().find_map(|file| file.contents.format.as_ref()?.stan?.max_depth)
    }

    fn dropped(&self, file: &ChainFile) -> usize {
        file.contents.held.saturating_add(self.warmup)
    }

    fn available(&self, member: &Member) -> usize {
        let file = &self.files[member.file];
        let rows = match &self.lineup.rows {
            Some(rows) => rows.iter().map(|rows| rows.len()).min().unwrap_or(0),
            None => file.contents.chains[member.chain].1.rows,
        };
        rows.saturating_sub(self.dropped(file))
    }

    /// The warm-up that is held, and the draws after it, which are not cut to the shortest chain.
    pub fn draws(&self, parameter: usize, chain: usize) -> (&[f64], &[f64]) {
        let member = &self.lineup.members[chain];
        let file = &self.files[member.file];
        let matrix = &file.contents.chains[member.chain].1;
        let all = match (&self.lineup.rows, &member.columns) {
            (Some(rows), _) => &matrix.column(1)[rows[parameter].clone()],
            (_, Some(columns)) => matrix.column(columns[parameter]),
            _ => matrix.column(parameter),
        };
        all.split_at(self.dropped(file).min(all.len()))
    }
}
