//! The results pane: each number with its error, its exact value and its recent course.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::pen::{BOLD, Pen, below};
use super::{ghost, pages};
use crate::plot::sparkline;
use crate::plot::text::{pad, width};
use crate::report::{Entry, Ink, number};
use crate::tui::app::tab::Tab;

/// The rows that the results ask for, of a column that they share with the settings.
pub fn height(tab: &Tab, pen: &Pen, column: Rect) -> u16 {
    let wanted = lines(tab, pen, column.width, column.height > 30).len() as u16 + 1;
    if wanted == 1 { 0 } else { wanted.min(column.height * 11 / 20) }
}

/// Returns whether there was room for the notes too.
pub fn draw(tab: &Tab, pen: &mut Pen, area: Rect) -> bool {
    let room = usize::from(area.height.saturating_sub(1));
    let mut lines = Some(self::lines(tab, pen, area.width, true))
        .filter(|roomy| roomy.len() <= room)
        .unwrap_or_else(|| self::lines(tab, pen, area.width, false));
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
    section("Notes", notes)
}

/// With `is_roomy`, a sparkline that has no room beside its number gets a row of its own.
pub fn lines(tab: &Tab, pen: &Pen, room: u16, is_roomy: bool) -> Vec<Line<'static>> {
    let entries = tab.report().iter().flat_map(|report| &report.results).collect::<Vec<_>>();
    let labelled =
        entries.iter().filter_map(|entry| Some((pen.look.text(entry.label.as_ref()?), *entry)));
    let labelled: Vec<_> = labelled.collect();
    let names = labelled.iter().map(|(label, _)| width(label)).max().unwrap_or(0).clamp(7, 12);
    let mut lines: Vec<_> = lone_row(tab, pen, names).into_iter().collect();
    for (label, entry) in labelled {
        let row = |name: &str, text: &str, name_ink, style| {
            let text = pen.look.text(text);
            let text =
                if width(name) + width(&text) < room.into() { text } else { text.replace(' ', "") };
            let names = names.min(usize::from(room).saturating_sub(width(&text) + 1));
            Line::from(vec![pen.inked(pad(name, names) + " ", name_ink), pen.styled(text, style)])
        };
        let mut rows = vec![row(&label, &entry.text(), Ink::Plain, BOLD)];
        if rows[0].width() > room.into() {
            rows = [vec![label.into()], pen.wrapped(&entry.text(), room, BOLD)].concat();
        }
        let plain = pen.look.style(Ink::Plain);
        rows.extend(exact(entry).map(|exact| row(" exact", &exact, Ink::Muted, plain)));
        let pinned = tab.ghost.iter().flat_map(|ghost| &ghost.snapshot.report.results);
        let pinned = pinned.filter(|other| other.key == entry.key && other.text() != entry.text());
        rows.extend(pinned.map(|other| row(" pinned", &other.text(), Ink::Muted, plain)));
        add_sparkline(&mut rows, entry, pen, room.into(), is_roomy);
        lines.extend(rows);
    }
    lines
}

/// The first cell of a main table with one row, which a small screen may have no room for.
fn lone_row(tab: &Tab, pen: &Pen, names: usize) -> Option<Line<'static>> {
    let table = tab.report()?.tables.first().filter(|table| table.rows.len() == 1)?;
    let (row, column) = (&table.rows[0], table.columns.iter().find(|each| each.label.is_some())?);
    let is_listed = |entry: &Entry| entry.label.is_some() && entry.key == column.key;
    let label = column
        .label
        .as_deref()
        .filter(|_| !tab.report().is_some_and(|report| report.results.iter().any(is_listed)))?;
    let name = match format!("{label} {}", row.name) {
        _ if label == "estimate" => row.name.clone(),
        both if width(&both) <= names => both,
        _ => label.to_owned(),
    };
    let name = pen.inked(pad(&pen.look.fit(&name, 12), names) + " ", Ink::Plain);
    Some(vec![name, pen.styled(table.text(row, column), BOLD)].into())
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

fn add_sparkline(rows: &mut Vec<Line>, entry: &Entry, pen: &Pen, room: usize, is_roomy: bool) {
    if entry.trend.len() < 3 {
        return;
    }
    const SHORTEST: usize = 5;
    // An exact value keeps its length as the run goes on, so a sparkline beside it holds still.
    let place = match rows.iter().take(2).rposition(|line| line.width() + SHORTEST < room) {
        Some(index) => index,
        None if is_roomy => rows.len(),
        None => return,
    };
    rows.resize(rows.len().max(place + 1), Line::default());
    let length = (room / 4).clamp(6, 12).min(room.saturating_sub(rows[place].width() + 1));
    let line = &mut rows[place];
    line.push_span(Span::raw(" ".repeat(room.saturating_sub(length + line.width()))));
    line.push_span(pen.inked(sparkline(&entry.trend, length, pen.look), Ink::Series(0)));
}
