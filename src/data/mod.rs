//! Tables from files, standard input, bundled sets and values typed in place, and chains
//! from a sampler's output.
//!
//! `source` fetches the bytes and turns them into text. `layout` decides which cells are the table,
//! with `separator` and `header`. `cell` says what each means, and `columns` reads them all.
//! docs/data.md states the rules.

mod bundled;
mod cell;
mod chains;
mod column;
mod columns;
mod header;
mod layout;
mod options;
mod piece;
mod records;
mod separator;
mod source;
mod table;
mod typed;
mod words;
mod workbook;

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

pub use bundled::{BUNDLED, Bundled};
pub use chains::Chains;
pub use column::{Column, Kind};
pub use options::{Decimal, Header, ReadOptions, Separator};
pub use source::expand_home;
pub use table::{Preview, Table};
pub use typed::split_outside;
pub use words::Factor;

use crate::error::Result;
use crate::task::Task;
use source::{Source, Stamp};

/// The table read last. The explorer asks for it again whenever a setting changes.
static LATEST: Mutex<Option<(Stamp, ReadOptions, Arc<Table>)>> = Mutex::new(None);

/// Reads a path, `-` for standard input, the name of a bundled set, or values typed in place.
pub fn read(source: &str, options: &ReadOptions, task: &Task) -> Result<Arc<Table>> {
    if typed::is_typed(source) {
        return typed::parse(source, options).map(Arc::new);
    }
    let source = Source::find(source)?;
    let stamp = source.stamp();
    let latest = || LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, _, table)) = latest().as_ref().filter(|(s, o, _)| *s == stamp && o == options) {
        return Ok(Arc::clone(table));
    }
    *latest() = None;
    let table = Arc::new(parse(&source, source.bytes(options.memory, task)?, options, task)?);
    *latest() = Some((stamp, options.clone(), Arc::clone(&table)));
    Ok(table)
}

/// The columns of a source with their first few values, from the start of a text file alone.
pub fn preview(source: &str, options: &ReadOptions, task: &Task) -> Result<Vec<Preview>> {
    const BYTES: u64 = 1 << 17;
    if typed::is_typed(source) {
        return Ok(typed::parse(source, options)?.preview());
    }
    let source = Source::find(source)?;
    let mut bytes = source.head(BYTES, task)?;
    if workbook::is_workbook(&bytes) {
        bytes = source.bytes(options.memory, task)?;
    } else if bytes.len() as u64 == BYTES {
        // An even length keeps UTF-16 whole; at worst the last line loses its line end.
        bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(bytes.len(), |end| (end + 1) & !1));
    }
    Ok(parse(&source, bytes, options, task)?.preview())
}

/// Whether a source can only be a file: it is neither typed values nor a bare name, as a bundled set's is.
pub fn is_path(source: &str) -> bool {
    !typed::is_typed(source) && source.contains(['.', '/', '\\'])
}

/// The length and CRC-32 of a source's bytes, which tell it from a changed copy.
pub fn fingerprint(source: &str, memory: u64, task: &Task) -> Result<String> {
    let is_typed = typed::is_typed(source);
    let bytes = if is_typed { source.into() } else { Source::find(source)?.bytes(memory, task)? };
    let mut crc = flate2::Crc::new();
    crc.update(&bytes);
    Ok(format!("{} bytes, CRC-32 {:08x}", bytes.len(), crc.sum()))
}

/// The text of a file of at most `limit` bytes, in any encoding.
pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let source = Source::File(path.to_owned());
    let bytes = source.head(limit.saturating_add(1), &Task::default())?;
    if bytes.len() as u64 > limit {
        crate::refuse!("{} is larger than the limit of {} MB", source.name(), limit / 1_000_000);
    }
    source::decode(&source.name(), bytes, None)
}

fn parse(source: &Source, bytes: Vec<u8>, options: &ReadOptions, task: &Task) -> Result<Table> {
    let name = source.name();
    let (text, options) = to_text(&name, bytes, options, task)?;
    let layout = layout::Layout::of(&name, &text, &options, task)?;
    columns::read(&name, text, &layout, options.memory, task)
}

/// The text of a file or a sheet, and the options with which to read that.
fn to_text(
    name: &str,
    bytes: Vec<u8>,
    options: &ReadOptions,
    task: &Task,
) -> Result<(String, ReadOptions)> {
    if workbook::is_workbook(&bytes) {
        let options = ReadOptions { separator: Some(Separator::Byte(b'\t')), ..options.clone() };
        return Ok((workbook::sheet_as_text(name, &bytes, &options, task)?, options));
    }
    Ok((source::decode(name, bytes, options.encoding)?, options.clone()))
}
