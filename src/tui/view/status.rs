//! The sentences under the topic: the account of a step, the summary, and a message or a note.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::editor::shows_error;
use super::pen::{BOLD, Pen};
use crate::plot::text::{prefix, width};
use crate::report::{Ink, Report};
use crate::tui::App;

/// The rows that are always kept for them.
pub fn least(app: &App, screen: Rect) -> u16 {
    if screen.height < 30 && app.presenting().is_some() { 1 } else { 2 }
}

/// Their number does not depend on `has_notes`, which says that the notes are in view elsewhere.
pub fn lines(app: &App, pen: &Pen, screen: Rect, has_notes: bool) -> Vec<Line<'static>> {
    let report = app.tab.report().filter(|_| !app.is_asking());
    let account = report.iter().flat_map(|report| &report.account).filter(|_| app.tab.is_paused());
    let account = account.flat_map(|line| pen.wrapped(line, screen.width, BOLD));
    let mut lines: Vec<_> = account.take(4).collect();
    let mut remark = remark(app, pen, screen.width);
    // On a small screen, an account of several lines takes the summary's place.
    let summary_rows = usize::from(screen.height >= 30 || lines.len() < 2);
    let height = usize::from(least(app, screen)).max(lines.len() + remark.len().max(summary_rows));
    if remark.is_empty() && !has_notes && height > lines.len() + 1 {
        remark.extend(report.and_then(|report| note(report, pen, screen.width.into())));
    }
    let room = height - lines.len() - remark.len();
    let summary = report.map_or("", |report| &report.summary);
    lines.extend(
        pen.look.wrap_within(summary, screen.width.into(), room).into_iter().map(Line::from),
    );
    lines.resize(height - remark.len(), Line::default());
    lines.extend(remark);
    lines
}

/// The answer to the last key, or else an error that is not shown under its field.
fn remark(app: &App, pen: &Pen, room: u16) -> Vec<Line<'static>> {
    let mistake = app.presenter.as_ref().and_then(|presenter| presenter.mistake.as_ref());
    let error = mistake.or(app.tab.error.as_ref().filter(|_| !shows_error(app)));
    let (text, ink) = match (&app.message, error) {
        (Some((message, true)), _) => (message, Ink::Alert),
        (Some((message, false)), _) => (message, Ink::Series(0)),
        (None, Some(error)) => (&error.message, Ink::Alert),
        (None, None) => return Vec::new(),
    };
    let lines = pen.look.wrap_within(text, room.into(), 3);
    lines.into_iter().map(|line| pen.inked(line, ink).into()).collect()
}

/// The first note, less any opening sentence that the summary has already said.
fn note(report: &Report, pen: &Pen, room: usize) -> Option<Line<'static>> {
    let message = &report.notes.first()?.message;
    let repeats = |(opening, _): &(&str, &str)| report.summary.starts_with(opening);
    let text =
        pen.look.text(message.split_once(". ").filter(repeats).map_or(message, |parts| parts.1));
    let more = match report.notes.len() {
        1 if width(&text) + 2 <= room => String::new(),
        1 => " n: more".to_owned(),
        count => format!(" n: {count} notes"),
    };
    let text = pen.inked(opening(&text, pen, room.saturating_sub(more.len() + 2)), Ink::Plain);
    let accent = pen.look.style(Ink::Accent).bold();
    Some(vec![pen.styled("! ", accent), text, pen.styled(more, accent)].into())
}

/// As many whole sentences as fit, or else as many whole words.
fn opening(text: &str, pen: &Pen, room: usize) -> String {
    let (start, sign) = (prefix(text, room.saturating_sub(2)), pen.look.text("…"));
    match (prefix(text, room + 1).rsplit_once(". "), start.rsplit_once(' ')) {
        _ if width(text) <= room => text.to_owned(),
        (Some((sentences, _)), _) => format!("{sentences}."),
        (None, words) => format!("{}{sign}", words.map_or(start, |words| words.0)),
    }
}
