//! The editor under its field, errors with a caret, and the open dialog.

use std::ops::Range;

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::pen::{BOLD, Pen, below, row, scrolled};
use crate::data::{self, Preview};
use crate::engine::Kind;
use crate::error::Error;
use crate::plot::text::{pad, width};
use crate::report::Ink;
use crate::tui::App;
use crate::tui::app::Target;
use crate::tui::app::editor::{Editor, Purpose};

const MEASURE: u16 = 120;
/// The most rows of a typed text in view.
const TEXT_ROWS: usize = 5;

/// The bytes of each row of a text that is cut at the edge, wherever that falls.
fn rows_of(text: &str, pen: &Pen, room: u16) -> Vec<Range<usize>> {
    let (mut rows, mut start, mut used) = (Vec::new(), 0, 0);
    for (index, letter) in text.char_indices() {
        let columns = width(&pen.look.text(letter.encode_utf8(&mut [0; 4])));
        if used + columns > room.into() {
            rows.push(start..index);
            (start, used) = (index, 0);
        }
        used += columns;
    }
    rows.push(start..text.len());
    rows
}

fn letters(text: &str, bytes: Range<usize>) -> impl Iterator<Item = (usize, String)> {
    let start = bytes.start;
    text[bytes].char_indices().map(move |(index, letter)| (start + index, letter.to_string()))
}

/// A text on as many rows as it takes, each letter styled by its byte.
pub fn folded(
    text: &str,
    pen: &Pen,
    room: u16,
    style: impl Fn(usize) -> Style,
) -> Vec<Line<'static>> {
    let line =
        |bytes| letters(text, bytes).map(|(at, letter)| pen.styled(letter, style(at))).collect();
    rows_of(text, pen, room).into_iter().map(line).collect()
}

/// The rows of a text around its cursor or its fault, with carets under the fault.
fn source(
    text: &str,
    cursor: Option<usize>,
    fault: Option<&Range<usize>>,
    pen: &Pen,
    room: u16,
) -> Vec<Line<'static>> {
    let text = format!("{text} ");
    let fault = fault.map_or(0..0, |fault| fault.start..fault.end.max(fault.start + 1));
    let alert = pen.look.style(Ink::Alert).bold();
    let style = |at: usize| {
        let style = if fault.contains(&at) { alert } else { BOLD };
        if cursor == Some(at) { style.reversed() } else { style }
    };
    let (rows, centre) = (rows_of(&text, pen, room), cursor.unwrap_or(fault.start));
    let chosen = rows.iter().position(|bytes| bytes.contains(&centre)).unwrap_or(0);
    let first = scrolled(chosen, rows.len(), TEXT_ROWS);
    let mut lines = Vec::new();
    for bytes in rows.into_iter().skip(first).take(TEXT_ROWS) {
        let shown =
            letters(&text, bytes.clone()).map(|(at, letter)| (at, pen.styled(letter, style(at))));
        let shown: Vec<_> = shown.collect();
        let caret = |(at, span): &(usize, Span)| {
            if fault.contains(at) { "^" } else { " " }.repeat(span.width())
        };
        let carets: String = shown.iter().map(caret).collect();
        lines.push(shown.into_iter().map(|each| each.1).collect());
        lines.extend(
            bytes
                .contains(&fault.start)
                .then(|| Span::styled(carets, alert).into())
                .filter(|_| !fault.is_empty()),
        );
    }
    lines
}

fn explanation(error: &Error, pen: &Pen, room: u16) -> Vec<Line<'static>> {
    pen.wrapped(&error.message, room, pen.look.style(Ink::Alert))
}

/// A frame for some rows, at a row of an area or as near it as fits.
fn under(area: Rect, field: u16, rows: usize) -> Rect {
    let height = (rows.min(200) as u16 + 2).min(area.height);
    Rect::new(area.x, field.min(area.bottom() - height), area.width.min(MEASURE), height)
}

/// Whether the run's error is drawn under its field. Elsewhere it would hide the one being chosen.
pub fn shows_error(app: &App) -> bool {
    let is_chosen = |name| app.tab.field().is_some_and(|field| field.name == name);
    let is_elsewhere =
        |name| !is_chosen(name) && app.tab.fields().iter().any(|field| field.name == name);
    let is_here =
        |error: &Error| error.setting.map_or(app.message.is_none(), |name| !is_elsewhere(name));
    app.tab.error.as_ref().is_some_and(is_here)
}

pub fn error(app: &App, pen: &mut Pen, area: Rect, field: u16) {
    let Some(error) = app.tab.error.as_ref().filter(|_| shows_error(app)) else { return };
    let room = area.width.min(MEASURE) - 4;
    let mut lines = error
        .place
        .as_ref()
        .map_or_else(Vec::new, |(text, fault)| source(text, None, Some(fault), pen, room));
    lines.extend(explanation(error, pen, room));
    let remark = if app.tab.shown.is_some() { "⏎ edit  esc undo" } else { "⏎ edit" };
    let inside = pen.frame(
        under(area, field, lines.len()),
        error.setting.unwrap_or("Error"),
        remark,
        Ink::Alert,
    );
    pen.lines(inside, lines);
}

pub fn draw(editor: &Editor, pen: &mut Pen, area: Rect, field: u16) {
    let room = area.width.min(MEASURE) - 4;
    let (title, help, field) = match editor.purpose {
        Purpose::Setting(setting) => {
            let several = match setting.kind {
                Kind::Repeated => ". Put | between several",
                Kind::Files => ". A * matches several",
                _ => "",
            };
            (setting.name, format!("{}{several}", setting.help), field)
        }
        Purpose::Filter => ("Filter", String::new(), u16::MAX),
        Purpose::Export => (
            "Export",
            "End the name in .svg or .png for figures, .json or .csv for numbers".into(),
            u16::MAX,
        ),
        Purpose::Append => (
            "Add a step",
            "The lesson file, which is started if it does not exist".into(),
            u16::MAX,
        ),
        Purpose::Prediction => ("Your guess", String::new(), u16::MAX),
    };
    let place = editor.error.as_ref().and_then(|error| error.place.as_ref());
    let fault = place.filter(|place| place.0 == editor.text()).map(|place| &place.1);
    let mut lines = source(editor.text(), Some(editor.caret()), fault, pen, room);
    match &editor.error {
        Some(error) => lines.extend(explanation(error, pen, room)),
        None => lines.extend(pen.wrapped(&help, room, pen.look.style(Ink::Muted))),
    }
    let completions = editor.completions();
    if !completions.is_empty() {
        lines.push(pen.inked(completions.join("  "), Ink::Series(1)).into());
    }
    let rows = lines.len();
    let frame =
        if editor.is_browsing() { under(area, area.y, 30) } else { under(area, field, rows) };
    let inside =
        pen.frame(frame, if editor.is_browsing() { "Open" } else { title }, "", Ink::Series(0));
    pen.lines(inside, lines);
    if editor.is_browsing() {
        let sides = Layout::horizontal([Constraint::Ratio(1, 3), Constraint::Fill(1)]).spacing(2);
        let [left, right] = sides.areas(below(inside, rows as u16));
        entries(editor, pen, left);
        preview(editor, pen, right);
    }
}

fn entries(editor: &Editor, pen: &mut Pen, area: Rect) {
    pen.heading(area, "Files", &editor.entries.len().to_string());
    let area = below(area, 1);
    let first = scrolled(editor.entry.unwrap_or(0), editor.entries.len(), area.height.into());
    let folder = editor.path().rfind(std::path::is_separator).map_or(0, |end| end + 1);
    for (index, entry) in editor.entries.iter().enumerate().skip(first).take(area.height.into()) {
        let ink = if entry.about.is_empty() { Ink::Plain } else { Ink::Series(1) };
        let style = if editor.entry == Some(index) { pen.chosen() } else { pen.look.style(ink) };
        let name = pen.styled(entry.path.get(folder..).unwrap_or(&entry.path), style);
        let tag = pen.inked(if entry.about.is_empty() { "" } else { " bundled" }, Ink::Muted);
        pen.line(row(area, index - first), vec![name, tag]);
        pen.targets.push((row(area, index - first), Target::Item(index)));
    }
}

fn preview(editor: &Editor, pen: &mut Pen, area: Rect) {
    let about = editor.entry.map_or("", |entry| editor.entries[entry].about);
    let mut lines = pen.wrapped(about, area.width, Style::new());
    let columns = editor.preview.as_deref().unwrap_or_default();
    let names =
        columns.iter().map(|column| width(&pen.look.fit(&column.name, 16))).max().unwrap_or(0);
    let line = |Preview { name, kind, values }: &Preview| {
        let kind = if *kind == data::Kind::Numeric { " number " } else { " text   " };
        let name = pen.styled(pad(&pen.look.fit(name, 16), names), BOLD);
        Line::from(vec![name, pen.inked(kind, Ink::Muted), Span::raw(values.join(", "))])
    };
    lines.extend(columns.iter().take(area.height.into()).map(line));
    if let Err(error) = &editor.preview {
        lines.extend(explanation(error, pen, area.width));
    }
    pen.heading(
        area,
        "Columns",
        &if columns.is_empty() { String::new() } else { columns.len().to_string() },
    );
    pen.lines(below(area, 1), lines);
}
