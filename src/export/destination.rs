//! A file that is written whole or not at all, and never over an input.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::data::expand_home;
use crate::engine::Settings;
use crate::error::{Error, Result};
use crate::refuse;

/// A path that was found fit to write to.
#[derive(Clone, Debug)]
pub struct Destination {
    typed: PathBuf,
    inputs: Vec<PathBuf>,
}

/// What a path leads to.
#[derive(Debug, PartialEq)]
enum Target {
    /// With links followed, so that a link stays a link.
    File(PathBuf),
    /// A pipe or a device, which cannot be replaced and is written to directly.
    Stream,
    Unfit(&'static str),
}

impl Destination {
    /// Refuses a path that cannot be written, or that is one of `inputs` under any name. An input
    /// may be a pattern, or `-` for standard input.
    pub fn new(path: impl Into<PathBuf>, inputs: &[PathBuf]) -> Result<Self> {
        let destination = Self { typed: path.into(), inputs: inputs.to_vec() };
        if let Some(path) = destination.file()? {
            draft(&path).map_err(|error| destination.failure(error))?;
        }
        Ok(destination)
    }

    /// The files that a run with these settings reads.
    pub fn inputs(settings: &Settings) -> Vec<PathBuf> {
        settings.sources().map(|name| expand_home(name)).collect()
    }

    pub fn path(&self) -> &Path {
        &self.typed
    }

    /// Whether writing one would replace the other.
    pub fn is_same(&self, other: &Self) -> bool {
        self.file().is_ok_and(|file| file.is_some() && Ok(file) == other.file())
    }

    /// Fills a new file beside the destination, and renames it once `fill` has succeeded.
    pub fn write(&self, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        let failure = |error| self.failure(error);
        // An input that was waited for may have appeared by now, so the path is judged afresh.
        let Some(path) = &self.file()? else {
            return fill(&mut File::options().append(true).open(&self.typed).map_err(failure)?);
        };
        let mut draft = draft(path).map_err(failure)?;
        if let Ok(existing) = fs::metadata(path) {
            // Some file systems have no permissions to keep.
            draft.as_file().set_permissions(existing.permissions()).ok();
        }
        fill(draft.as_file_mut())?;
        // A network file system may report a full disk only now.
        draft.as_file().sync_data().map_err(failure)?;
        draft.persist(path).map(drop).map_err(|error| failure(error.error))
    }

    pub fn write_all(&self, bytes: &[u8]) -> Result<()> {
        self.write(|file| io::Write::write_all(file, bytes).map_err(|error| self.failure(error)))
    }

    pub fn failure(&self, error: io::Error) -> Error {
        Error::new(format!("cannot write `{}`: {}", self.typed.display(), reason(&error)))
    }

    /// The file to replace, or `None` for a stream.
    fn file(&self) -> Result<Option<PathBuf>> {
        match self.target().map_err(|error| self.failure(error))? {
            Target::File(path) => Ok(Some(path)),
            Target::Stream => Ok(None),
            Target::Unfit(reason) => refuse!("cannot write `{}`: {reason}", self.typed.display()),
        }
    }

    fn target(&self) -> io::Result<Target> {
        let name = self.typed.to_string_lossy();
        if name.is_empty() || name == "-" || name.ends_with(std::path::is_separator) {
            return Ok(Target::Unfit("give a file's name"));
        }
        match fs::metadata(&self.typed) {
            Ok(found) if found.is_dir() => Ok(Target::Unfit("it is a folder")),
            Ok(found) if !found.is_file() => Ok(Target::Stream),
            Ok(found) => self.existing_target(&found),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let mut path = std::path::absolute(&self.typed)?;
                while let Ok(target) = fs::read_link(&path) {
                    path = path.with_file_name(target);
                }
                Ok(match path.parent().map(fs::canonicalize) {
                    Some(Ok(folder)) => {
                        Target::File(folder.join(path.file_name().unwrap_or_default()))
                    }
                    _ => Target::Unfit("its folder does not exist"),
                })
            }
            Err(error) => Err(error),
        }
    }

    fn existing_target(&self, found: &fs::Metadata) -> io::Result<Target> {
        let handle = Some(Handle::from_path(&self.typed)?);
        let patterns = self.inputs.iter().flat_map(|input| glob::glob(&input.to_string_lossy()));
        let mut inputs = self.inputs.iter().cloned().chain(patterns.flatten().flatten());
        Ok(if inputs.any(|input| input_handle(&input) == handle) {
            Target::Unfit("it is an input of this run")
        } else if Handle::stdout().ok() == handle {
            Target::Unfit("the report already goes there")
        } else if found.permissions().readonly() {
            Target::Unfit("it is read-only")
        } else {
            Target::File(fs::canonicalize(&self.typed)?)
        })
    }
}

/// Opening a pipe could block, and no pipe is at risk.
fn input_handle(path: &Path) -> Option<Handle> {
    if path == "-" {
        return Handle::stdin().ok();
    }
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// A hidden file with ordinary permissions, which is removed unless it is kept.
fn draft(beside: &Path) -> io::Result<NamedTempFile> {
    let folder = beside.parent().unwrap_or(beside);
    tempfile::Builder::new().prefix(".buffon-").make_in(folder, |path| File::create_new(path))
}

/// The system's words for an error, without its number.
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}
