//! Where bytes come from, and how they become text.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use crossbeam_channel::{Receiver, RecvTimeoutError};
use encoding_rs::Encoding;
use flate2::bufread::MultiGzDecoder;
use rayon::prelude::*;

use super::bundled::BUNDLED;
use super::cell::printable;
use super::options::check_memory;
use crate::error::{Error, Result, suggestion};
use crate::refuse;
use crate::task::Task;

pub(super) const GZIP: &[u8] = b"\x1f\x8b";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Source {
    File(PathBuf),
    /// Standard input (`-`) or a named pipe, which can be read only once.
    Pipe(PathBuf),
    Bundled(&'static str, &'static str),
}

/// Equal stamps mean equal contents: a source, with its size and modification time.
pub(super) type Stamp = (Source, Option<(u64, Option<SystemTime>)>);

impl Source {
    /// An existing file wins over a bundled set of the same name.
    pub fn find(name: &str) -> Result<Self> {
        let path = expand_home(name);
        let stem = name.strip_suffix(".csv").unwrap_or(name);
        let set = BUNDLED.iter().find(|set| set.name.eq_ignore_ascii_case(name));
        match (path.metadata(), set) {
            _ if name == "-" => Ok(Self::Pipe(path)),
            (Ok(found), _) if found.is_file() => Ok(Self::File(path)),
            (_, Some(set)) => Ok(Self::Bundled(set.name, set.text)),
            (Ok(found), _) if found.is_dir() => refuse!("`{}` is a folder", printable(name)),
            (Ok(_), _) => Ok(Self::Pipe(path)),
            (Err(error), _) if error.kind() == io::ErrorKind::NotFound => {
                let mut hint = suggestion(name, neighbours(&path));
                if hint.is_empty() {
                    hint = suggestion(stem, BUNDLED.iter().map(|set| set.name));
                }
                refuse!("there is no file or bundled data set `{}`{hint}", printable(name))
            }
            (Err(error), _) => Err(unreadable(&printable(name), &error)),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Self::Pipe(path) if path == Path::new("-") => "standard input".to_owned(),
            Self::File(path) | Self::Pipe(path) => printable(&path.to_string_lossy()),
            Self::Bundled(name, _) => (*name).to_owned(),
        }
    }

    pub fn stamp(&self) -> Stamp {
        let version = |found: Metadata| (found.len(), found.modified().ok());
        match self {
            Self::File(path) => (self.clone(), path.metadata().ok().map(version)),
            _ => (self.clone(), None),
        }
    }

    /// All the bytes, unzipped.
    pub fn bytes(&self, memory: u64, task: &Task) -> Result<Vec<u8>> {
        let size = self.size();
        check_memory(&self.name(), size, memory)?;
        #[cfg(unix)]
        if let (Self::File(path), 1_000_000..) = (self, size) {
            let read = read_long(path, size as usize, task);
            task.check()?;
            if let Some(bytes) = read.map_err(|error| unreadable(&self.name(), &error))? {
                return Ok(bytes);
            }
        }
        let bytes = self.head(memory.saturating_add(1), task)?;
        check_memory(&self.name(), bytes.len() as u64, memory)?;
        Ok(bytes)
    }

    /// At most `limit` bytes, unzipped. Reading counts as the first third of the task.
    pub fn head(&self, limit: u64, task: &Task) -> Result<Vec<u8>> {
        const BLOCK: u64 = 1 << 22;
        let size = self.size();
        let mut reader = self.open(limit, u64::MAX, task)?.take(limit);
        let mut bytes = Vec::with_capacity(size.min(limit) as usize + 1);
        loop {
            task.check()?;
            match reader.by_ref().take(BLOCK).read_to_end(&mut bytes) {
                Ok(0) => return Ok(bytes),
                Ok(_) => task.set_progress((bytes.len() as f64 / size as f64).min(1.0) / 3.0),
                Err(error) => return Err(unreadable(&self.name(), &error)),
            }
        }
    }

    /// A reader of the unzipped bytes. Of a pipe, about `limit` bytes are waited for. They are
    /// held, so more than `memory` of them are refused.
    pub fn open(
        &self,
        limit: u64,
        memory: u64,
        task: &Task,
    ) -> Result<Box<dyn Read + Send + Sync>> {
        let failed = |error| unreadable(&self.name(), &error);
        let mut reader: Box<dyn BufRead + Send + Sync> = match self {
            Self::File(path) => Box::new(BufReader::new(File::open(path).map_err(failed)?)),
            Self::Pipe(path) => {
                let bytes = drain(path, limit.min(memory.saturating_add(1)), task)?;
                check_memory(&self.name(), bytes.len() as u64, memory)?;
                Box::new(io::Cursor::new(bytes))
            }
            Self::Bundled(_, text) => Box::new(text.as_bytes()),
        };
        let zipped = reader.fill_buf().map_err(failed)?.starts_with(GZIP);
        Ok(if zipped { Box::new(MultiGzDecoder::new(reader)) } else { reader })
    }

    /// The size of a file on disk, and 0 for anything else.
    pub fn size(&self) -> u64 {
        self.stamp().1.map_or(0, |(size, _)| size)
    }
}

/// The bytes of a file, read on all threads, since one alone is slow to fill fresh memory.
/// `None` if it is zipped.
#[cfg(unix)]
fn read_long(path: &Path, size: usize, task: &Task) -> io::Result<Option<Vec<u8>>> {
    use std::os::unix::fs::FileExt;

    const PART: usize = 1 << 19;
    let (file, mut mark) = (File::open(path)?, [0; GZIP.len()]);
    file.read_exact_at(&mut mark, 0)?;
    if mark == GZIP {
        return Ok(None);
    }
    // The spare byte is for a last line feed.
    let mut bytes = vec![0; size + 1];
    bytes.pop();
    let step = 16 * PART * rayon::current_num_threads();
    let blocks = (0..).step_by(step).zip(bytes.chunks_mut(step));
    for (start, block) in blocks.take_while(|_| !task.is_cancelled()) {
        task.set_progress(start as f64 / size as f64 / 3.0);
        let read = |(at, part)| file.read_exact_at(part, (start + at * PART) as u64);
        block.par_chunks_mut(PART).enumerate().try_for_each(read)?;
    }
    Ok(Some(bytes))
}

pub(super) fn unreadable(name: &str, error: &io::Error) -> Error {
    Error::new(format!("cannot read {name}: {error}"))
}

/// No shell expands a path that is typed in the explorer.
pub fn expand_home(name: &str) -> PathBuf {
    match (name.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => PathBuf::from(name),
    }
}

/// The paths of the files beside a missing one.
fn neighbours(path: &Path) -> impl Iterator<Item = String> {
    let folder = path.parent().unwrap_or(path);
    let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    entries.take(2000).map(|entry| printable(&folder.join(entry.file_name()).to_string_lossy()))
}

/// What has come down a pipe so far.
struct Pipe {
    path: PathBuf,
    blocks: Receiver<io::Result<Vec<u8>>>,
    bytes: Vec<u8>,
}

/// The bytes of a pipe. They are kept, since a run is rebuilt on every change of a setting, and
/// they are read on a thread of their own, so that a silent pipe does not hold up cancelling.
fn drain(path: &Path, limit: u64, task: &Task) -> Result<Arc<[u8]>> {
    static PIPES: Mutex<Vec<Pipe>> = Mutex::new(Vec::new());
    if path == Path::new("-") && io::stdin().is_terminal() {
        refuse!("`-` reads standard input, but nothing is piped to it");
    }
    let mut pipes = PIPES.lock().unwrap_or_else(PoisonError::into_inner);
    let index = pipes.iter().position(|pipe| pipe.path == path).unwrap_or_else(|| {
        pipes.push(Pipe { path: path.to_owned(), blocks: pump(path.to_owned()), bytes: vec![] });
        pipes.len() - 1
    });
    let pipe = &mut pipes[index];
    while (pipe.bytes.len() as u64) < limit {
        task.check()?;
        match pipe.blocks.recv_timeout(Duration::from_millis(20)) {
            Ok(Ok(block)) => pipe.bytes.extend(block),
            Ok(Err(error)) => {
                pipes.remove(index);
                return Err(unreadable(&printable(&path.to_string_lossy()), &error));
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(pipe.bytes.as_slice().into())
}

fn pump(path: PathBuf) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = crossbeam_channel::bounded(4);
    std::thread::spawn(move || {
        let copy = || {
            let mut pipe: Box<dyn Read> = match path.to_str() {
                Some("-") => Box::new(io::stdin()),
                _ => Box::new(File::open(&path)?),
            };
            loop {
                let mut block = Vec::new();
                let length = pipe.by_ref().take(1 << 20).read_to_end(&mut block)?;
                if length == 0 || sender.send(Ok(block)).is_err() {
                    return Ok(());
                }
            }
        };
        copy().or_else(|error| sender.send(Err(error)))
    });
    receiver
}

/// Text in which every line, the last too, ends in a line feed.
pub(super) fn decode(
    name: &str,
    bytes: Vec<u8>,
    encoding: Option<&'static Encoding>,
) -> Result<String> {
    let (text, used, malformed) = encoding.unwrap_or_else(|| guess(&bytes)).decode(&bytes);
    let controls = text.bytes().take(1000).filter(|byte| *byte < 8).count();
    if controls * 20 > text.len().min(1000) || (malformed && encoding.is_none()) {
        refuse!("{name} is not text in {}; if it is text, give its --encoding", used.name());
    }
    let mut bytes = match text {
        Cow::Borrowed(same) if same.len() == bytes.len() => bytes,
        text => text.into_owned().into_bytes(),
    };
    unify_line_ends(&mut bytes);
    Ok(String::from_utf8(bytes).unwrap_or_default())
}

fn unify_line_ends(bytes: &mut Vec<u8>) {
    let first = find(bytes, |part| memchr::memchr(b'\r', part));
    let (mut read, mut written) = (first, first);
    while let Some(length) = memchr::memchr(b'\r', &bytes[read..]) {
        bytes.copy_within(read..read + length, written);
        bytes[written + length] = b'\n';
        (read, written) = (read + length + 1, written + length + 1);
        read += usize::from(bytes.get(read) == Some(&b'\n'));
    }
    bytes.drain(written..read);
    if bytes.last() != Some(&b'\n') {
        bytes.push(b'\n');
    }
}

/// The detector reads a few megabytes a second, so it is shown only the first lines beyond ASCII.
fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let start = find(bytes, |part| (!part.is_ascii()).then(|| Encoding::ascii_valid_up_to(part)));
    let lines = bytes[start.saturating_sub(16)..].split_inclusive(|byte| *byte == b'\n');
    for line in lines.filter(|line| !line.is_ascii()).take(500) {
        detector.feed(&line[..line.len().min(1 << 16)], false);
    }
    detector.guess(None, Utf8Detection::Allow)
}

/// The first position that a search of each part finds, or the end.
pub(super) fn find(bytes: &[u8], search: impl Fn(&[u8]) -> Option<usize> + Sync) -> usize {
    const PART: usize = 1 << 20;
    let parts = bytes.par_chunks(PART).enumerate().by_exponential_blocks();
    parts.find_map_first(|(at, part)| Some(at * PART + search(part)?)).unwrap_or(bytes.len())
}
