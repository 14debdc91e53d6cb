//! One file of a sampler's output, read a block at a time.

use std::collections::HashMap;

use rayon::prelude::*;

use super::coda::Index;
use super::feed::{Fed, Feed};
use super::format::{Format, Rows, is_skipped};
use super::matrix::Matrix;
use crate::data::options::{ReadOptions, check_memory};
use crate::data::records::{chunks, count_lines, split_after_line};
use crate::data::source::Source;
use crate::data::to_text;
use crate::error::Result;
use crate::refuse;
use crate::task::Task;

const MAX_CHAINS: usize = 4096;

pub struct ChainFile {
    pub name: String,
    feed: Feed,
    follow: bool,
    /// How many files share the memory.
    files: usize,
    pub state: State,
    pub contents: Contents,
    /// How often it has been started afresh.
    pub restarts: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// There may be more to read now.
    Open,
    /// Read as far as it has been written.
    Dry,
    Ended,
}

#[derive(Default)]
pub struct Contents {
    /// The text so far, until it reaches the first draws.
    head: String,
    pub format: Option<Format>,
    pub index: Option<Index>,
    /// Each chain's label in the file, as bits, and its draws.
    pub chains: Vec<(u64, Matrix)>,
    /// The rows of saved warm-up that were passed over, and that are held before the draws.
    pub skipped: usize,
    pub held: usize,
    lines: usize,
    /// The latest iteration number of each chain, by label.
    iterations: HashMap<u64, f64>,
    pub typo: Option<String>,
    /// Whether the last line was cut short.
    is_cut: bool,
    /// Whether Stan has written its timings.
    is_signed_off: bool,
}

impl ChainFile {
    pub fn new(source: Source, follow: bool) -> Self {
        let (name, feed) = (source.name(), Feed::new(source, follow));
        Self {
            name,
            feed,
            follow,
            files: 1,
            state: State::Open,
            contents: Contents::default(),
            restarts: 0,
        }
    }

    pub fn source(&self) -> &Source {
        self.feed.source()
    }

    pub fn bytes_read(&self) -> u64 {
        self.feed.offset
    }

    /// The rows held, over all its chains.
    pub fn rows(&self) -> usize {
        self.contents.chains.iter().map(|(_, draws)| draws.rows).sum()
    }

    /// Whether it ends in part of a row.
    pub fn is_cut(&self) -> bool {
        let pending = String::from_utf8_lossy(self.feed.pending());
        self.contents.is_cut || (self.state == State::Dry && !is_skipped(&pending))
    }

    /// The draws that Stan will have written when it ends.
    pub fn planned(&self) -> Option<usize> {
        self.contents.format.as_ref()?.stan?.draws
    }

    /// Whether nothing more will be written to it.
    pub fn is_finished(&self) -> bool {
        let is_full = self
            .planned()
            .is_some_and(|draws| self.rows() == self.contents.held.saturating_add(draws));
        self.state == State::Ended
            || (self.state == State::Dry && (is_full || self.contents.is_signed_off))
    }

    /// Reads a block, which takes some milliseconds. A cancelled read loses nothing. The file
    /// is one of `files` that share the memory.
    pub fn read(&mut self, options: &ReadOptions, files: usize, task: &Task) -> Result<()> {
        self.files = files;
        // Wide rows are turned into columns faster several at a time.
        let width = self.contents.format.as_ref().map_or(0, |format| format.fields.len());
        match self.feed.next((200 * width).clamp(1 << 20, 1 << 22), options, task)? {
            Fed::Lines(bytes) => {
                // A fast sampler always has a new line, and reading would never rest.
                self.state = if self.feed.is_drained() { State::Dry } else { State::Open };
                if !bytes.is_empty() {
                    let (text, options) = to_text(&self.name, bytes, options, &Task::default())?;
                    self.take(&text, true, &options)?;
                }
            }
            Fed::Dry => self.state = State::Dry,
            Fed::End(bytes) => {
                self.state = State::Ended;
                self.finish(bytes, options)?;
            }
            Fed::Restarted => {
                (self.state, self.contents) = (State::Open, Contents::default());
                self.restarts += 1;
            }
        }
        Ok(())
    }

    /// Stan may be in the middle of the last number. A table saved by hand often lacks its last
    /// line feed, and is cut short only if it lacks cells too.
    fn finish(&mut self, bytes: Vec<u8>, options: &ReadOptions) -> Result<()> {
        let is_open = !self.feed.is_whole && bytes.last().is_some_and(|byte| *byte != b'\r');
        let (text, options) = to_text(&self.name, bytes, options, &Task::default())?;
        let (whole, last) =
            split_after_line(&text, count_lines(text.as_bytes()) - usize::from(is_open));
        self.take(whole, true, &options)?;
        let is_partial = |format: &Format| format.stan.is_some() || !format.is_full(last);
        self.contents.is_cut =
            !is_skipped(last) && self.contents.format.as_ref().is_some_and(is_partial);
        self.take(if self.contents.is_cut { "" } else { last }, false, &options)
    }

    fn take(&mut self, text: &str, more: bool, options: &ReadOptions) -> Result<()> {
        let contents = &mut self.contents;
        if let Some(index) = &mut contents.index {
            let Some(()) = index.extend(text) else {
                refuse!("{} is not a whole CODA index", self.name)
            };
            return Ok(());
        }
        if contents.format.is_some() {
            return self.take_body(text, options.memory);
        }
        let head = std::mem::take(&mut contents.head) + text;
        let mut index = Index::default();
        if index.extend(&head).is_some() {
            contents.index = Some(index);
        } else if let Some((format, lines, body)) = Format::of(&self.name, &head, more, options)? {
            (contents.format, contents.lines) = (Some(format), lines);
            self.take_body(body, options.memory)?;
        } else {
            contents.head = head;
        }
        Ok(())
    }

    fn take_body(&mut self, text: &str, memory: u64) -> Result<()> {
        let text = self.pass_warmup(text);
        let Contents {
            format: Some(format), chains, lines, iterations, typo, is_signed_off, ..
        } = &mut self.contents
        else {
            return Ok(());
        };
        let timings = memchr::memmem::find(text.as_bytes(), b"Elapsed Time");
        *is_signed_off |= format.stan.is_some() && timings.is_some();
        let chunks = chunks(text, *lines);
        *lines += chunks.iter().map(|chunk| chunk.lines).sum::<usize>();
        let parts: Vec<Result<Rows>> = chunks
            .par_iter()
            .map(|chunk| format.parse(&self.name, chunk.text, chunk.lines_above))
            .collect();
        let parts = parts.into_iter().collect::<Result<Vec<Rows>>>()?;
        *typo = typo.take().or_else(|| parts.iter().find_map(|part| part.typo.clone()));
        let rows: Vec<&[f64]> =
            parts.iter().flat_map(|part| part.values.chunks(format.fields.len())).collect();

        let to_come = rows_to_come(&self.feed, text.len(), rows.len());
        let held: usize = chains.iter().map(|(_, draws)| draws.rows).sum();
        let expected = held + rows.len() + to_come;
        // Each thread diagnoses a parameter at a time, with about eight working copies of it.
        let copies = format.used.len() + 8 * format.used.len().min(rayon::current_num_threads());
        let values = expected as u64 * copies as u64 * self.files as u64;
        check_memory("holding the draws", 8 * values, memory)?;

        let label = |row: &[f64]| format.chain.map_or(0, |field| row[field].to_bits());
        for rows in rows.chunk_by(|a, b| label(a) == label(b)) {
            if let Some(field) = format.iteration {
                let latest = iterations.entry(label(rows[0])).or_insert(f64::NAN);
                check_order(latest, rows.iter().map(|row| row[field]), &self.name)?;
            }
            let draws = chain_labelled(chains, label(rows[0]), &self.name)?;
            if format.chain.is_none() && draws.rows == 0 {
                draws.reserve(expected + to_come / 32, format.used.len());
            }
            draws.append(rows, &format.used);
        }
        Ok(())
    }

    /// Passes over saved warm-up unparsed, unless it is being watched and is small enough to hold.
    fn pass_warmup<'a>(&mut self, mut text: &'a str) -> &'a str {
        const HELD_VALUES: usize = 1 << 20;
        let contents = &mut self.contents;
        let Some(format) = &contents.format else { return text };
        let warmup = format.stan.map_or(0, |config| config.warmup);
        if self.follow && warmup <= HELD_VALUES / format.used.len() {
            contents.held = warmup;
        }
        while contents.skipped + contents.held < warmup && !text.is_empty() {
            let (line, rest) = split_after_line(text, 1);
            contents.skipped += usize::from(!is_skipped(line));
            (text, contents.lines) = (rest, contents.lines + 1);
        }
        text
    }
}

/// The rows that are not read yet, if they are like the latest `rows`, which took `bytes`.
fn rows_to_come(feed: &Feed, bytes: usize, rows: usize) -> usize {
    let unread = feed.source().size().saturating_sub(feed.offset) + feed.pending().len() as u64;
    if rows < 2 { 0 } else { (unread as f64 / bytes as f64 * rows as f64) as usize }
}

/// Refuses a chain whose rows are out of order, since every diagnostic depends on their order.
fn check_order(latest: &mut f64, iterations: impl Iterator<Item = f64>, name: &str) -> Result<()> {
    for iteration in iterations {
        if iteration <= *latest {
            refuse!(
                "in {name}, iteration {iteration} follows {latest} in one chain; each chain needs one row for each iteration, in order, with a column for each parameter and a `chain` column"
            );
        }
        *latest = iteration;
    }
    Ok(())
}

fn chain_labelled<'a>(
    chains: &'a mut Vec<(u64, Matrix)>,
    label: u64,
    name: &str,
) -> Result<&'a mut Matrix> {
    if f64::from_bits(label).is_nan() {
        refuse!("a row of {name} has no value in its chain column");
    }
    let index = chains.iter().position(|(known, _)| *known == label).unwrap_or(chains.len());
    if index == MAX_CHAINS {
        refuse!("the chain column of {name} has more than the limit of {MAX_CHAINS} values");
    }
    if index == chains.len() {
        chains.push((label, Matrix::default()));
    }
    Ok(&mut chains[index].1)
}
