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
    /// With links followed, so that a link stays a link. `None` for a pipe or a device, which cannot
    /// be replaced and is written to directly.
    file: Option<PathBuf>,
}

impl Destination {
    /// Refuses a path that cannot be written, or that is one of `inputs` under any name. Among the
    /// inputs, `-` is standard input.
    pub fn new(path: impl Into<PathBuf>, inputs: &[PathBuf]) -> Result<Self> {
        let typed: PathBuf = path.into();
        let mut destination = Self { file: Some(typed.clone()), typed };
        if let Some(reason) =
            destination.fault(inputs).map_err(|error| destination.failure(error))?
        {
            refuse!("cannot write `{}`: {reason}", destination.typed.display());
        }
        Ok(destination)
    }

    /// The files that a run with these settings reads.
    pub fn inputs(settings: &Settings) -> Vec<PathBuf> {
        let files = settings.applicable().filter(|setting| setting.names_files());
        files
            .flat_map(|setting| settings.given(setting.name))
            .map(|name| expand_home(name))
            .collect()
    }

    pub fn path(&self) -> &Path {
        &self.typed
    }

    /// Whether writing one would replace the other.
    pub fn is_same(&self, other: &Self) -> bool {
        self.file.is_some() && self.file == other.file
    }

    /// Fills a new file beside the destination, and renames it once `fill` has succeeded.
    pub fn write(&self, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
        let failure = |error| self.failure(error);
        let Some(path) = &self.file else {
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

    /// Follows links, and says what is wrong with the place that they lead to.
    fn fault(&mut self, inputs: &[PathBuf]) -> io::Result<Option<&'static str>> {
        let name = self.typed.to_string_lossy();
        if name.is_empty() || name == "-" || name.ends_with(std::path::is_separator) {
            return Ok(Some("give a file's name"));
        }
        let file = match fs::metadata(&self.typed) {
            Ok(found) if found.is_dir() => return Ok(Some("it is a folder")),
            Ok(found) if !found.is_file() => {
                self.file = None;
                return Ok(None);
            }
            Ok(found) => {
                let handle = Some(Handle::from_path(&self.typed)?);
                if inputs.iter().any(|input| input_handle(input) == handle) {
                    return Ok(Some("it is an input of this run"));
                } else if Handle::stdout().ok() == handle {
                    return Ok(Some("the report already goes there"));
                } else if found.permissions().readonly() {
                    return Ok(Some("it is read-only"));
                }
                fs::canonicalize(&self.typed)?
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let mut path = std::path::absolute(&self.typed)?;
                while let Ok(target) = fs::read_link(&path) {
                    path = path.with_file_name(target);
                }
                let Some(Ok(folder)) = path.parent().map(fs::canonicalize) else {
                    return Ok(Some("its folder does not exist"));
                };
                folder.join(path.file_name().unwrap_or_default())
            }
            Err(error) => return Err(error),
        };
        draft(self.file.insert(file)).map(|_| None)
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
