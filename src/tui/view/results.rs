//! The results pane: each number with its error, its exact value and its recent course.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::pen::{BOLD, Pen, below};
use super::{ghost, pages};
use crate::plot::sparkline;
use crate::plot::text::{pad, sentence, width};
use crate::report::{Entry, Ink, Row, number};
use crate::tui::app::leftovers::example_of;
use crate::tui::app::tab::Tab;

/// The most columns for the name of a result.
const NAME: usize = 12;

/// The rows that the results ask for, of a column that they share with the settings.
pub fn height(tab: &Tab, pen: &Pen, column: Rect) -> u16 {
    let wanted = lines(tab, pen, column.width).len() as u16 + 1;
    if wanted == 1 { 0 } else { wanted.min(column.height * 11 / 20) }
}

/// Returns whether there was room for the notes too.
pub fn draw(tab: &Tab, pen: &mut Pen, area: Rect, is_lesson: bool) -> bool {
    let room = usize::from(area.height.saturating_sub(1));
    let mut lines = lines(tab, pen, area.width);
    if !lines.is_empty() {
        pen.heading(area, "Results", if lines.len() > room { "n: more" } else { "" });
        lines.push(Line::default());
    }
    let mut rest = below(area, lines.len() as u16 + u16::from(!lines.is_empty()));
    pen.lines(below(area, 1), lines);
    let pinned = ghost::differences(tab)
        .map(|text| pen.wrapped(&text, area.width, pen.look.style(Ink::Plain)));
    let notes = tab.report().map(|report| pages::notes(report, pen, area.width));
    let mut section = |title, lines: Option<Vec<Line>>| {
        let fits = |lines: &Vec<Line>| !lines.is_empty() && lines.len() < rest.height.into();
        let Some(lines) = lines.filter(fits) else { return false };
        pen.heading(rest, title, "");
        let used = lines.len() as u16 + 2;
        pen.lines(below(rest, 1), lines);
        rest = below(rest, used);
        true
    };
    section("Pinned", pinned);
    let has_notes = section("Notes", notes);
    if !is_lesson && (has_notes || tab.report().is_some_and(|report| report.notes.is_empty())) {
        about(tab, pen, rest);
    }
    has_notes
}

/// What the example or else the topic is about, at the foot of a column that has room to spare.
fn about(tab: &Tab, pen: &mut Pen, area: Rect) {
    let topic = tab.run.topic;
    let text = example_of(&tab.run).map_or(topic.about, |index| topic.examples[index].about);
    let lines = pen.wrapped(&sentence(text), area.width, pen.look.style(Ink::Plain));
    if let Some(spare) = area.height.checked_sub(lines.len() as u16 + 2) {
        pen.heading(below(area, spare), "About", "i: the idea");
        pen.lines(below(area, spare + 1), lines);
    }
}

pub fn lines(tab: &Tab, pen: &Pen, room: u16) -> Vec<Line<'static>> {
    let entries = tab.report().iter().flat_map(|report| &report.results).collect::<Vec<_>>();
    let labelled =
        entries.iter().filter_map(|entry| Some((pen.look.text(entry.label.as_ref()?), *entry)));
    let labelled: Vec<_> = labelled.collect();
    let names = labelled.iter().map(|(label, _)| width(label)).max().unwrap_or(0).clamp(7, NAME);
    let cells = main_cells(tab, names);
    let names = cells.iter().map(|cell| width(&cell.0).min(NAME)).fold(names, usize::max);
    let row = |name: &str, text: &str, name_ink, style| {
        let text = pen.look.text(text);
        let text =
            if width(name) + width(&text) < room.into() { text } else { text.replace(' ', "") };
        let names = names.min(usize::from(room).saturating_sub(width(&text) + 1));
        Line::from(vec![pen.inked(pad(name, names) + " ", name_ink), pen.styled(text, style)])
    };
    let named = |label: &str, text: &str| match row(label, text, Ink::Plain, BOLD) {
        line if line.width() <= room.into() => vec![line],
        _ => [vec![label.to_owned().into()], pen.wrapped(text, room, BOLD)].concat(),
    };
    let mut lines: Vec<_> =
        cells.iter().flat_map(|(name, text)| named(&pen.look.fit(name, NAME), text)).collect();
    for (label, entry) in labelled {
        let mut rows = named(&label, &entry.text());
        let plain = pen.look.style(Ink::Plain);
        rows.extend(exact(entry).map(|exact| row(" exact", &exact, Ink::Muted, plain)));
        let pinned = tab.ghost.iter().flat_map(|ghost| &ghost.snapshot.report.results);
        let pinned = pinned.filter(|other| other.key == entry.key && other.text() != entry.text());
        rows.extend(pinned.map(|other| row(" pinned", &other.text(), Ink::Muted, plain)));
        add_sparkline(&mut rows, entry, pen, room.into());
        lines.extend(rows);
    }
    lines
}

/// The first column of a main table that may be out of view: one with a single row, which a small
/// screen has no room for, or a short one behind an enlarged figure.
fn main_cells(tab: &Tab, names: usize) -> Vec<(String, String)> {
    let most = if tab.is_zoomed { 2 } else { 1 };
    let Some(report) = tab.report() else { return Vec::new() };
    let Some(table) = report.tables.first().filter(|table| table.rows.len() <= most) else {
        return Vec::new();
    };
    let first = table.columns.iter().find_map(|column| Some((column, column.label.as_deref()?)));
    let is_listed =
        |key: &str| report.results.iter().any(|entry| entry.label.is_some() && entry.key == key);
    let Some((column, label)) = first.filter(|(column, _)| !is_listed(&column.key)) else {
        return Vec::new();
    };
    let cell = |row: &Row| {
        let name = match format!("{label} {}", row.name) {
            _ if label == "estimate" => row.name.clone(),
            both if width(&both) <= names || table.rows.len() > 1 => both,
            _ => label.to_owned(),
        };
        (name, table.text(row, column))
    };
    let cells: Vec<_> = table.rows.iter().map(cell).collect();
    if cells.len() > 1 && cells.iter().any(|cell| width(&cell.0) > NAME) {
        Vec::new()
    } else {
        cells
    }
}

/// To as many places as the estimate, or five digits if that is more.
fn exact(entry: &Entry) -> Option<String> {
    let exact = entry.exact?;
    let rounded = number::rounded(exact, entry.mcse.map_or(f64::NAN, |mcse| mcse.1));
    let plain = number::significant(exact, 5);
    Some(if rounded.len() > plain.len() && rounded.parse() != plain.parse::<f64>() {
        rounded
    } else {
        plain
    })
}

fn add_sparkline(rows: &mut [Line], entry: &Entry, pen: &Pen, room: usize) {
    const SHORTEST: usize = 4;
    // An exact value keeps its length as the run goes on, so a sparkline beside it holds still.
    let line = rows.iter_mut().take(2).rfind(|line| line.width() + SHORTEST < room);
    let Some(line) = line.filter(|_| entry.trend.len() > 2) else { return };
    let length = (room / 4).clamp(6, 12).min(room.saturating_sub(line.width() + 1));
    line.push_span(Span::raw(" ".repeat(room.saturating_sub(length + line.width()))));
    line.push_span(pen.inked(sparkline(&entry.trend, length, pen.look), Ink::Series(0)));
}
