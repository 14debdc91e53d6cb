//! Pages and lists, framed over the topic.

use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::pen::{BOLD, Pen, below, row, scrolled};
use super::{editor, pages};
use crate::plot::text::{pad, width};
use crate::report::Ink;
use crate::tui::App;
use crate::tui::app::{Dialog, List, Target};

/// Longer lines are hard to read.
const MEASURE: u16 = 104;

/// `field` is the row under the chosen setting.
pub fn draw(app: &mut App, pen: &mut Pen, area: Rect, field: u16) {
    match &app.dialog {
        None => editor::error(app, pen, area, field),
        Some(Dialog::Editor(open)) => editor::draw(open, pen, area, field),
        Some(Dialog::List(open)) => list(open, pen, area),
        Some(Dialog::Page(page)) => {
            let across = area.width.min(MEASURE);
            let (title, lines) = pages::of(&page.subject, app, pen, across - 4);
            let room = lines.len().min(area.height.saturating_sub(2).into());
            let top = page.top.min(lines.len() - room);
            let remark = if top + room < lines.len() { "▾ more" } else { "" };
            let inside = pen.frame(centred(area, across, room), &title, remark, Ink::Series(0));
            pen.lines(inside, lines.into_iter().skip(top));
            if let Some(Dialog::Page(page)) = &mut app.dialog {
                page.top = top;
            }
        }
    }
}

fn centred(area: Rect, across: u16, rows: usize) -> Rect {
    area.centered(Constraint::Length(across), Constraint::Length(rows as u16 + 2))
}

/// A line for each item. If the chosen one's is cut, it is given whole underneath.
fn list(list: &List, pen: &mut Pen, area: Rect) {
    let names = list.items.iter().map(|item| width(&item.0)).max().unwrap_or(0);
    let abouts = list.items.iter().map(|item| width(&pen.look.text(&item.1))).max().unwrap_or(0);
    let wanted =
        (names + abouts + 8 + 4 * usize::from(list.ticked.is_some())).max(width(list.title) + 6);
    let across = area.width.min(wanted.clamp(24, 200) as u16);
    let extra = if wanted > across.into() { 3 } else { 0 };
    let room = list.items.len().min(usize::from(area.height).saturating_sub(2 + extra));
    let first = scrolled(list.cursor, list.items.len(), room);
    let remark = if first + room < list.items.len() { "▾ more" } else { "" };
    let inside = pen.frame(centred(area, across, room + extra), list.title, remark, Ink::Series(0));
    for (index, (name, about)) in list.items.iter().enumerate().skip(first).take(room) {
        let (place, is_chosen) = (row(inside, index - first), index == list.cursor);
        let tick = match &list.ticked {
            Some(ticked) if ticked.contains(&index) => "[x] ",
            Some(_) => "[ ] ",
            None => "",
        };
        let name = pen.styled(
            format!(" {tick}{} ", pad(name, names)),
            if is_chosen { pen.chosen() } else { BOLD },
        );
        pen.line(place, Line::from(vec![name, pen.inked(format!(" {about}"), Ink::Plain)]));
        pen.targets.push((place, Target::Item(index)));
    }
    if let Some((_, about)) = list.items.get(list.cursor) {
        pen.lines(below(inside, room as u16 + 1), pen.wrapped(about, inside.width, Style::new()));
    }
}
