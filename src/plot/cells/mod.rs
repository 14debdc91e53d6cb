//! Figures as terminal cells, for the explorer and for text reports.

mod canvas;
mod fills;
mod frame;
mod glyph;
mod strokes;

use crossterm::style::{ContentStyle, Stylize};
use ratatui::backend::IntoCrossterm;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};

use super::scene::{Scene, text_of};
use super::text::width;
use super::{Colors, Look, View};
use crate::report::Figure;

/// Draws a figure, with its title, into an area of a buffer.
pub fn draw(figure: &Figure, view: View, area: Rect, buffer: &mut Buffer, look: Look) {
    let area = area.intersection(buffer.area);
    let size = (area.width.min(1000), area.height.min(1000));
    let scene = Scene::new(figure, view, size, look).with_ticks_on_rows();
    let mut sheet = Sheet { buffer, area, look };
    sheet.heading(&scene.heading, figure);
    if let Some(lines) = text_of(figure) {
        sheet.paragraph(lines);
    } else if scene.panels.iter().all(|panel| !panel.area.is_empty()) {
        sheet.axes(&scene);
        for panel in &scene.panels {
            canvas::draw(&mut sheet, &scene.projection, panel);
        }
        sheet.intervals(&scene);
    }
}

/// A figure with its title as lines of text, with escape codes only if `look` has colours.
pub fn lines(figure: &Figure, columns: u16, rows: u16, look: Look) -> Vec<String> {
    let rows = text_of(figure).map_or(rows, |lines| lines.len().min(200) as u16 + 1);
    let mut buffer = Buffer::empty(Rect::new(0, 0, columns, rows));
    draw(figure, View::of(figure), buffer.area, &mut buffer, look);
    buffer.content.chunks(columns.max(1).into()).map(|row| line(row, look)).collect()
}

fn line(row: &[Cell], look: Look) -> String {
    let end = row.iter().rposition(|cell| *cell != Cell::EMPTY).map_or(0, |last| last + 1);
    let (mut line, mut covered) = (String::new(), 0);
    for run in row[..end].chunk_by(|first, second| first.style() == second.style()) {
        let mut text = String::new();
        for cell in run {
            if covered == 0 {
                text.push_str(cell.symbol());
                covered = width(cell.symbol()).max(1);
            }
            covered -= 1;
        }
        line += &if look.colors == Colors::None { text } else { escaped(&text, &run[0]) };
    }
    line.trim_end().to_owned()
}

fn escaped(text: &str, cell: &Cell) -> String {
    let color = |color: Color| (color != Color::Reset).then(|| color.into_crossterm());
    let (foreground_color, background_color) = (color(cell.fg), color(cell.bg));
    let plain = ContentStyle { foreground_color, background_color, ..ContentStyle::new() };
    let style = if cell.modifier.contains(Modifier::BOLD) { plain.bold() } else { plain };
    let style = if cell.modifier.contains(Modifier::REVERSED) { style.reverse() } else { style };
    style.apply(text).to_string()
}

/// A series in a few columns, scaled to its own range. Undefined values are blank.
pub fn sparkline(values: &[f64], columns: usize, look: Look) -> String {
    let levels: Vec<char> = look.pick("▁▂▃▄▅▆", "_▄■▀", "_.-'").chars().collect();
    let count = columns.min(values.len());
    let sample = |index: usize| values[(index + 1) * values.len() / count - 1];
    let finite = || (0..count).map(sample).filter(|value| value.is_finite());
    let (low, high) = (finite().fold(f64::MAX, f64::min), finite().fold(f64::MIN, f64::max));
    let level = |value: f64| {
        let share = if high > low { (value - low) / (high - low) } else { 0.5 };
        let index = (share * (levels.len() - 1) as f64).round() as usize;
        levels.get(index).copied().filter(|_| value.is_finite()).unwrap_or(' ')
    };
    (0..count).map(sample).map(level).collect()
}

/// A figure's area of a buffer. Nothing is written outside it.
struct Sheet<'a> {
    buffer: &'a mut Buffer,
    area: Rect,
    look: Look,
}

impl Sheet<'_> {
    fn write(&mut self, column: u16, row: u16, text: &str, style: Style) {
        if column < self.area.width && row < self.area.height {
            let (x, y, room) = (self.area.x + column, self.area.y + row, self.area.width - column);
            self.buffer.set_stringn(x, y, text, room.into(), Style::reset().patch(style));
        }
    }

    fn put(&mut self, column: u16, row: u16, symbol: char, style: Style) {
        if column < self.area.width && row < self.area.height {
            let cell = &mut self.buffer[(self.area.x + column, self.area.y + row)];
            cell.reset();
            cell.set_char(symbol).set_style(style);
        }
    }
}

/// The cell, of `count`, that holds a share of an axis.
fn cell_at(share: f64, count: u16) -> u16 {
    ((share * f64::from(count) + 1e-9) as u16).min(count.saturating_sub(1))
}
