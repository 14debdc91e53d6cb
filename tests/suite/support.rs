//! Runs the binary as a user would.
//!
//! A line is what follows `buffon run`, quoted as for a shell. It gets `--seed 1` unless it has a seed.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

/// A JSON report.
#[derive(Debug, PartialEq)]
pub struct Report(pub Value);

impl Report {
    /// `se` is a result, and `bca.lower` is the `lower` of the first table row named `bca`.
    #[track_caller]
    pub fn get(&self, key: &str) -> &Value {
        let cell = || {
            let (name, column) = key.rsplit_once('.')?;
            let rows = self.0["tables"].as_object()?.values().filter_map(Value::as_array).flatten();
            rows.filter(|row| row["name"] == name).find_map(|row| row.get(column))
        };
        let found = self.0["results"].get(key).or_else(cell);
        assert!(found.is_some(), "no `{key}` in {:#}", self.0);
        found.unwrap()
    }

    /// NaN for null.
    #[track_caller]
    pub fn number(&self, key: &str) -> f64 {
        self.get(key).as_f64().unwrap_or(f64::NAN)
    }

    #[track_caller]
    pub fn assert_near(&self, key: &str, wanted: f64, within: f64) -> &Self {
        let (got, command) = (self.number(key), &self.0["command"]);
        assert!(
            (got - wanted).abs() <= within,
            "{key} is {got}, not {wanted} ± {within}: {command}"
        );
        self
    }

    pub fn has_note(&self, code: &str) -> bool {
        self.0["notes"].as_array().unwrap().iter().any(|note| note["code"] == code)
    }
}

/// An empty folder to run in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Adds a file.
    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The rows under the header of a CSV file of numbers.
    pub fn rows(&self, name: &str) -> Vec<Vec<f64>> {
        let row = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
        self.read(name).lines().skip(1).map(row).collect()
    }

    /// `buffon` followed by any words, in this folder.
    pub fn command(&self, words: &str) -> Command {
        command_in(self.0.path(), words)
    }

    pub fn run(&self, line: &str) -> Output {
        run_in(self.0.path(), line)
    }

    #[track_caller]
    pub fn report(&self, line: &str) -> Report {
        report_of(&self.run(line))
    }

    #[track_caller]
    pub fn refusal(&self, line: &str) -> String {
        refusal_of(&self.run(line))
    }
}

/// The report of a run that must succeed. Paths are relative to the crate's root.
#[track_caller]
pub fn report(line: &str) -> Report {
    report_of(&run_in(Path::new("."), line))
}

/// The message of a run that must be refused with exit status 2.
#[track_caller]
pub fn refusal(line: &str) -> String {
    refusal_of(&run_in(Path::new("."), line))
}

/// Each line, after `start`, must be refused with a message that holds its cause.
#[track_caller]
pub fn assert_refused(start: &str, cases: &[(&str, &str)]) {
    for (line, cause) in cases {
        let message = refusal(&format!("{start} {line}"));
        assert!(message.contains(cause), "{start} {line}: {message}");
    }
}

pub fn gzipped(text: &str) -> Vec<u8> {
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(text.as_bytes()).unwrap();
    zipped.finish().unwrap()
}

#[track_caller]
pub fn report_of(output: &Output) -> Report {
    assert!(output.status.success(), "{output:?}");
    Report(serde_json::from_slice(&output.stdout).unwrap())
}

#[track_caller]
pub fn refusal_of(output: &Output) -> String {
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr.clone()).unwrap()
}

fn run_in(folder: &Path, line: &str) -> Output {
    let seed = if line.contains("--seed") { "" } else { "--seed 1" };
    command_in(folder, &format!("run {line} {seed} --format json")).output().unwrap()
}

fn command_in(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_buffon"));
    command.args(shlex::split(words).unwrap()).current_dir(folder).stdin(Stdio::null());
    command.env("LC_ALL", "C.UTF-8").env_remove("COLUMNS");
    command
}
