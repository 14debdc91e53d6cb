//! Adding the explorer's screen to a lesson file, as a new step.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{FORMAT, Lesson, command, parse};
use crate::data;
use crate::engine::{Pace, Run};
use crate::error::Result;
use crate::export::{Destination, printable};
use crate::refuse;
use crate::report::Report;

/// What the explorer shows.
#[derive(Clone, Copy, Debug)]
pub struct Screen<'a> {
    pub run: &'a Run,
    pub report: &'a Report,
    /// The step that an unfinished run is at.
    pub stop_after: Option<u64>,
    /// The index of the figure that fills the screen.
    pub figure: Option<usize>,
    /// The name of the chosen row.
    pub row: Option<&'a str>,
    pub pace: Pace,
}

/// Appends a step, starting the file if there is none, and returns the step's number. Every byte
/// that the file had stays. A file that is not a lesson, or has a mistake, is left as it is.
pub fn append(path: &Path, screen: &Screen) -> Result<usize> {
    let destination = Destination::new(path, &Destination::inputs(&screen.run.settings))?;
    let name = path.display().to_string();
    let mut text = existing(path, &destination)?;
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if text.trim().is_empty() {
        let title = path.file_stem().unwrap_or_default().display();
        text += &format!("---\nbuffon-lesson: {FORMAT}\n---\n\n# {title}\n");
    }
    let steps = parse::lesson(&name, Some(path), &text)?.steps.len();
    if steps == 0 && !text.contains("buffon-lesson:") && !name.to_lowercase().ends_with(".md") {
        refuse!("{name} is not a lesson, so nothing was added to it");
    }
    let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
    text += &(gap.to_owned() + &step(path, screen, steps + 1)?).replace('\n', line_end);
    if Lesson::parse(&name, Some(path), &text).map(|lesson| lesson.steps.len()) != Ok(steps + 1) {
        refuse!("{name} ends inside a code block or a comment, so nothing was added to it");
    }
    destination.write_all(text.as_bytes()).map(|()| steps + 1)
}

fn existing(path: &Path, destination: &Destination) -> Result<String> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(String::new()),
        Ok(found) if !found.is_file() || found.len() > super::MAX_BYTES => {
            refuse!("{} is not a lesson, so nothing was added to it", path.display())
        }
        _ => {}
    }
    let bytes = std::fs::read(path).map_err(|error| destination.failure(error))?;
    let Ok(text) = String::from_utf8(bytes) else {
        refuse!("{} is not in UTF-8; save it so, and steps can be added", path.display());
    };
    Ok(text)
}

fn step(path: &Path, screen: &Screen, number: usize) -> Result<String> {
    let mut run = screen.run.clone();
    command::map_paths(&mut run, |source| {
        let file = data::expand_home(source);
        let relative = relative(&file, path).filter(|_| file.is_file() || data::is_path(source));
        Ok(relative.map_or_else(|| source.to_owned(), |path| with_slashes(&path)))
    })?;
    let command = run.command(screen.report, screen.stop_after).replacen(" run ", " ", 1);
    let (topic, prose) = (run.topic.name, plain(&screen.report.summary));
    let mut step = format!("## Step {number}: {topic}\n\n{prose}\n\n```sh\n{command}\n```\n");
    if let Some(row) = screen.row.filter(|row| screen.report.has_row(row)) {
        step += &format!("- row: {}\n", printable(row).replace('\n', " "));
    }
    if let Some(figure) = screen.figure.and_then(|index| screen.report.figures.get(index)) {
        step += &format!("- figure: {}\n", printable(&figure.title).replace('\n', " "));
    }
    if screen.pace != Pace::Auto {
        step += &format!("- pace: {}\n", screen.pace);
    }
    Ok(step)
}

/// Text on one line, which Markdown takes for nothing else.
fn plain(text: &str) -> String {
    let escaped =
        printable(text).replace('\n', " ").chars().fold(String::new(), |mut out, letter| {
            out.extend("\\`*_[<#".contains(letter).then_some('\\'));
            out.push(letter);
            out
        });
    escaped.trim().to_owned()
}

/// The way from a lesson's folder to a file.
fn relative(file: &Path, lesson: &Path) -> Option<PathBuf> {
    let folder_of = |path: &Path| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
    let file = folder_of(file)?.join(file.file_name()?);
    let folder = folder_of(lesson)?;
    let way = folder.ancestors().enumerate().find_map(|(up, shared)| {
        Some(
            PathBuf::from_iter(std::iter::repeat_n("..", up)).join(file.strip_prefix(shared).ok()?),
        )
    });
    Some(way.unwrap_or(file))
}

/// A path that every system reads.
fn with_slashes(path: &Path) -> String {
    path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
}
