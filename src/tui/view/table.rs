//! A table of any length: only the rows in view are formatted.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::pen::{BOLD, Pen, row, scrolled};
use crate::plot::text::{pad, pad_left, width};
use crate::report::{Ink, Row, Table, number};
use crate::tui::app::Target;
use crate::tui::app::tab::Tab;

/// `pane` is the table's place in the tab's list, and whether it is the chosen one.
pub fn draw(tab: &Tab, table: &Table, pen: &mut Pen, area: Rect, (pane, is_chosen): (usize, bool)) {
    let (rows, focus) = tab.rows(table);
    let has_footer = rows.len() >= area.height.into() || !tab.filter.is_empty();
    let room = usize::from(area.height).saturating_sub(1 + usize::from(has_footer));
    let first = scrolled(focus.unwrap_or(0), rows.len(), room);
    let shown = &rows[first..rows.len().min(first + room)];
    let (lines, heading) =
        (lines(table, shown, pen, area.width), if is_chosen { pen.chosen() } else { BOLD });
    let across = lines.iter().map(Line::width).max().unwrap_or(0).max(30).min(area.width.into());
    let cursor = focus.or(is_chosen.then_some(0)).filter(|_| is_chosen || table.selectable);
    for (index, mut line) in lines.into_iter().enumerate() {
        let place = row(area, index);
        if index == 0 {
            line.spans[0].style = heading;
        } else {
            pen.targets.push((place, Target::Row(pane, first + index - 1)));
        }
        if index > 0 && cursor == Some(first + index - 1) {
            let style = if is_chosen { Style::new().reversed() } else { BOLD };
            line.spans.iter_mut().for_each(|span| span.style = style);
        }
        pen.line(place, line);
    }
    if has_footer {
        let (from, count) =
            (first + usize::from(room > 0 && !rows.is_empty()), number::count(rows.len() as u64));
        let filter = if tab.filter.is_empty() {
            String::new()
        } else {
            format!(" with “{}”", tab.filter)
        };
        let text = format!("{from}–{} of {count}{filter}", first + shown.len());
        pen.right(
            Rect { width: across as u16, ..row(area, room + 1) },
            vec![pen.inked(text, Ink::Muted)],
        );
    }
}

/// The heading and some rows, with as many columns as fit.
pub fn lines(table: &Table, rows: &[&Row], pen: &Pen, room: u16) -> Vec<Line<'static>> {
    let (look, room) = (pen.look, usize::from(room));
    let has_markers = table.rows.iter().take(50).any(|row| row.ink != Ink::Plain);
    let name = |row: &&Row| {
        let marker = match row.ink {
            _ if !has_markers => String::new(),
            Ink::Plain => "  ".to_owned(),
            Ink::Alert => "! ".to_owned(),
            ink => format!("{} ", look.marker(ink)),
        };
        (look.fit(&(marker + &row.name), room * 2 / 5), row.ink)
    };
    let names: Vec<_> = rows.iter().map(name).collect();
    let heading = look.fit(&table.heading, room * 2 / 5);
    let mut used = names.iter().map(|name| width(&name.0)).fold(width(&heading), usize::max);
    let mut gap = used - width(&heading);
    let mut lines = vec![Line::from(Span::styled(heading, BOLD))];
    lines.extend(names.iter().map(|(name, ink)| Line::from(pen.inked(pad(name, used), *ink))));

    // An interval is no use without its second end, so the ± signs give up their spaces for it,
    // and then the errors themselves.
    let layouts = [Some(" ± "), Some("±"), None]
        .map(|sign| columns(table, rows, pen, sign, room.saturating_sub(used)));
    let columns =
        layouts.into_iter().rev().max_by_key(|columns| columns.len().min(2)).unwrap_or_default();
    used += columns.iter().map(|column| column.0 + 2).sum::<usize>();
    let air = 2 + (room.saturating_sub(used) / columns.len().max(1)).min(3);
    for (widest, cells) in columns {
        for (index, (line, cell)) in lines.iter_mut().zip(cells).enumerate() {
            if index == 0 {
                let length = std::mem::take(&mut gap) + widest + air - width(&cell);
                line.extend([rule(length, pen), Span::styled(cell, BOLD)]);
            } else {
                line.push_span(Span::raw(pad_left(&cell, widest + air)));
            }
        }
    }
    lines
}

/// The columns that fit, each with its width, and its heading before its cells.
fn columns(
    table: &Table,
    rows: &[&Row],
    pen: &Pen,
    sign: Option<&str>,
    mut room: usize,
) -> Vec<(usize, Vec<String>)> {
    let mut columns = Vec::new();
    for column in &table.columns {
        let Some(label) = &column.label else { continue };
        let cell = |row: &&Row| {
            let text = table.text(row, column);
            let text = match (text.split_once(" ± "), sign) {
                // An exponent after the error belongs to both numbers.
                (Some((value, _)), None) if !value.starts_with('(') => value.to_owned(),
                _ => text.replace(" ± ", sign.unwrap_or("±")),
            };
            pen.look.fit(&text, 30)
        };
        let cells = aligned(rows.iter().map(cell).collect(), &pen.look.text(sign.unwrap_or("±")));
        let cells: Vec<_> = std::iter::once(pen.look.text(label)).chain(cells).collect();
        let widest = cells.iter().map(|cell| width(cell)).max().unwrap_or(0);
        if widest + 2 > room && !columns.is_empty() {
            break;
        }
        room = room.saturating_sub(widest + 2);
        columns.push((widest, cells));
    }
    columns
}

/// The gap between two headings.
fn rule(length: usize, pen: &Pen) -> Span<'static> {
    let text =
        if length > 2 { format!(" {} ", "─".repeat(length - 2)) } else { " ".repeat(length) };
    pen.inked(text, Ink::Muted)
}

/// Lines up a column's ± signs.
fn aligned(cells: Vec<String>, sign: &str) -> Vec<String> {
    let error = |cell: &String| cell.find(sign).map_or(0, |at| width(&cell[at..]));
    let widest = cells.iter().map(error).max().unwrap_or(0);
    cells.iter().map(|cell| format!("{cell}{}", " ".repeat(widest - error(cell)))).collect()
}
