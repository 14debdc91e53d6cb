//! What the fuzz targets share. Any error is a fine outcome; a panic or a hang is a finding.

use buffon::engine::{Context, Request, Run, Settings};
use buffon::error::Result;
use buffon::export::{Outcome, json};
use buffon::task::Task;
use tempfile::NamedTempFile;

pub fn context() -> Context {
    Context { seed: 1, memory: 20_000_000, figures: false, task: Task::default() }
}

/// A file that lasts as long as the value, and its path.
pub fn file(bytes: &[u8]) -> (NamedTempFile, String) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let path = file.path().display().to_string();
    (file, path)
}

/// Takes some steps of a topic, and reports.
pub fn run(topic: &str, typed: &[(&str, &str)], steps: u64) -> Result<()> {
    let (topic, context) = (buffon::topics::named(topic)?, context());
    let run = Run { topic, settings: Settings::resolve(topic, None, typed)?, seed: context.seed };
    let mut simulation = (topic.build)(&run.settings, &context)?;
    simulation.advance(steps, &context.task)?;
    let report = simulation.report(&Request::default(), &context.task);
    json::report(&Outcome::new(run, report, simulation.steps(), false));
    Ok(())
}

/// Renders a refusal, whose caret has to fall on characters of its source.
pub fn show<T>(result: Result<T>) {
    std::hint::black_box(result.err().map(|error| error.to_string()));
}
