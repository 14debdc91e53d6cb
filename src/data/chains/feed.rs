//! The new lines of a file that may not exist yet, may still grow, and may be started afresh.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use encoding_rs::Encoding;

use crate::data::options::{ReadOptions, check_memory};
use crate::data::source::{GZIP, Source, unreadable};
use crate::data::workbook::is_workbook;
use crate::error::{Error, Result};
use crate::task::Task;

pub enum Fed {
    /// Whole lines, perhaps none.
    Lines(Vec<u8>),
    /// Nothing new for now.
    Dry,
    /// The end, with whatever follows the last line feed.
    End(Vec<u8>),
    /// What was read before is no longer in the file.
    Restarted,
}

pub struct Feed {
    source: Source,
    follow: bool,
    /// Open unless the source is followed, which opens it anew for each read.
    stream: Option<Box<dyn Read + Send + Sync>>,
    pending: Vec<u8>,
    /// Whether it cannot be cut at line feeds, as a workbook or UTF-16 cannot.
    pub is_whole: bool,
    pub offset: u64,
    /// The first and the latest bytes read, by which a rewritten file is known.
    marks: [Vec<u8>; 2],
    /// The size and time at which a followed file last had nothing new.
    dry_at: Option<(u64, Option<SystemTime>)>,
    is_drained: bool,
}

impl Feed {
    pub fn new(source: Source, follow: bool) -> Self {
        let (pending, marks) = Default::default();
        Self {
            source,
            follow,
            stream: None,
            pending,
            is_whole: false,
            offset: 0,
            marks,
            dry_at: None,
            is_drained: false,
        }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Whether a followed file had no more to give when last read.
    pub fn is_drained(&self) -> bool {
        self.is_drained
    }

    /// What follows the last line feed so far.
    pub fn pending(&self) -> &[u8] {
        &self.pending
    }

    /// Reads up to `limit` more bytes.
    pub fn next(&mut self, limit: usize, options: &ReadOptions, task: &Task) -> Result<Fed> {
        let (name, known) = (self.source.name(), self.pending.len());

        match self.source.clone() {
            Source::File(path) if self.follow => {
                if self.read_followed(&path, limit).map_err(|error| unreadable(&name, &error))? {
                    *self = Self::new(self.source.clone(), true);
                    return Ok(Fed::Restarted);
                }
            }
            source => {
                let stream = match &mut self.stream {
                    Some(stream) => stream,
                    None => self.stream.insert(source.open(u64::MAX, options.memory, task)?),
                };
                self.pending.reserve(limit);
                let read = stream.take(limit as u64).read_to_end(&mut self.pending);
                read.map_err(|error| unreadable(&name, &error))?;
                self.follow = false;
            }
        }
        let fresh = self.pending.len() - known;
        if self.offset == 0 && fresh > 0 && self.look_at_start(options)? {
            *self = Self::new(self.source.clone(), false);
            return Ok(Fed::Lines(Vec::new()));
        }
        self.offset += fresh as u64;
        self.is_drained = self.follow && fresh < limit;
        check_memory(&name, self.pending.len() as u64, options.memory)?;
        if fresh == 0 {
            return Ok(if self.follow {
                Fed::Dry
            } else {
                Fed::End(std::mem::take(&mut self.pending))
            });
        }
        let end = memchr::memrchr(b'\n', &self.pending[known..]).filter(|_| !self.is_whole);
        let Some(end) = end else { return Ok(Fed::Lines(Vec::new())) };
        let rest = self.pending.split_off(known + end + 1);
        Ok(Fed::Lines(std::mem::replace(&mut self.pending, rest)))
    }

    /// Returns whether a followed file turns out to be of a kind that is only read once.
    fn look_at_start(&mut self, options: &ReadOptions) -> Result<bool> {
        let start = &self.pending;
        if start.starts_with(b"\x89HDF")
            || [b"CDF\x01", b"CDF\x02"].iter().any(|magic| start.starts_with(*magic))
        {
            return Err(netcdf_refusal(&self.source.name()));
        }
        let encoding = Encoding::for_bom(start).map(|(found, _)| found).or(options.encoding);
        self.is_whole =
            is_workbook(start) || encoding.is_some_and(|found| !found.is_ascii_compatible());
        Ok(self.follow && (self.is_whole || start.starts_with(GZIP)))
    }

    /// Appends the new bytes, or returns true if the old ones are gone.
    fn read_followed(&mut self, path: &Path, limit: usize) -> io::Result<bool> {
        const MARK: usize = 2048;
        let version = self.source.stamp().1;
        if version.is_some() && version == self.dry_at {
            return Ok(false);
        }
        let mut file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(self.offset > 0),
            file => file?,
        };
        let starts = [0, self.offset - self.marks[1].len() as u64];
        for (start, mark) in starts.into_iter().zip(&self.marks) {
            let mut found = Vec::new();
            file.seek(SeekFrom::Start(start))?;
            file.by_ref().take(mark.len() as u64).read_to_end(&mut found)?;
            if found != *mark {
                return Ok(true);
            }
        }
        let known = self.pending.len();
        file.take(limit as u64).read_to_end(&mut self.pending)?;
        let (fresh, [first, latest]) = (&self.pending[known..], &mut self.marks);
        first.extend(fresh.iter().take(MARK - first.len()));
        if fresh.is_empty() {
            self.dry_at = version;
        } else {
            *latest = fresh[fresh.len().saturating_sub(MARK)..].to_vec();
        }
        Ok(false)
    }
}

fn netcdf_refusal(path: &str) -> Error {
    Error::new(format!(
        "{path} is a NetCDF file, as ArviZ writes; this line of Python converts it to draws.csv:\n\
         import numpy, pandas, xarray; \
         d = xarray.open_dataset({path:?}, group='posterior').stack(row=['chain', 'draw']); \
         pandas.DataFrame({{'.'.join([k, *map(str, i)]): v.values[i] for k, v in d.items() \
         for i in numpy.ndindex(v.shape[:-1])}}, d.indexes['row']).to_csv('draws.csv')"
    ))
}
