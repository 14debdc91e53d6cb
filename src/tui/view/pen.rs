//! Writing to the screen. All text goes through here, so all of it is safe for the terminal.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Widget};

use crate::plot::Look;
use crate::plot::text::width;
use crate::report::Ink;
use crate::tui::app::Target;

pub struct Pen<'a> {
    pub buffer: &'a mut Buffer,
    pub look: Look,
    pub targets: Vec<(Rect, Target)>,
}

pub const BOLD: Style = Style::new().bold();

/// An area without its first rows.
pub fn below(area: Rect, rows: u16) -> Rect {
    let rows = rows.min(area.height);
    Rect { y: area.y + rows, height: area.height - rows, ..area }
}

/// One row of an area, which is empty if the area has no such row.
pub fn row(area: Rect, index: usize) -> Rect {
    let rest = below(area, index.min(u16::MAX.into()) as u16);
    Rect { height: rest.height.min(1), ..rest }
}

/// The first of `count` items to show in `room` rows, so that the chosen one is near the middle.
pub fn scrolled(chosen: usize, count: usize, room: usize) -> usize {
    chosen.saturating_sub(room / 2).min(count.saturating_sub(room))
}

impl Pen<'_> {
    pub fn inked(&self, text: impl AsRef<str>, ink: Ink) -> Span<'static> {
        self.styled(text, self.look.style(ink))
    }

    pub fn styled(&self, text: impl AsRef<str>, style: Style) -> Span<'static> {
        Span::styled(self.look.text(text.as_ref()), style)
    }

    /// What has the keys, or is on screen among others that are not.
    pub fn chosen(&self) -> Style {
        self.look.style(Ink::Series(0)).reversed().bold()
    }

    /// Text broken into lines of one ink.
    pub fn wrapped(&self, text: &str, room: u16, style: Style) -> Vec<Line<'static>> {
        self.look
            .wrap(text, room.into())
            .into_iter()
            .map(|line| Span::styled(line, style).into())
            .collect()
    }

    /// Writes on an area's first row, and returns the part of it that was used.
    pub fn line<'a>(&mut self, area: Rect, line: impl Into<Line<'a>>) -> Rect {
        let (area, mut used) = (row(area.intersection(self.buffer.area), 0), 0);
        for span in line.into().spans.iter().filter(|_| !area.is_empty()) {
            let text = self.look.fit(&span.content, (area.width - used).into());
            let (x, room) = (area.x + used, (area.width - used).into());
            used +=
                self.buffer.set_stringn(x, area.y, &text, room, Style::reset().patch(span.style)).0
                    - x;
        }
        Rect { width: used, ..area }
    }

    pub fn lines<'a>(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'a>>) {
        for (index, line) in lines.into_iter().take(area.height.into()).enumerate() {
            self.line(row(area, index), line);
        }
    }

    /// Writes at the right end of an area's first row, and returns what is left of that row.
    pub fn right(&mut self, area: Rect, spans: Vec<Span>) -> Rect {
        let length: usize = spans.iter().map(|span| width(&self.look.text(&span.content))).sum();
        let rest = usize::from(area.width).saturating_sub(length) as u16;
        self.line(Rect { x: area.x + rest, width: area.width - rest, ..area }, spans);
        Rect { width: rest, ..row(area, 0) }
    }

    /// Writes at the left end of a row, and takes that part off the row.
    pub fn take<'a>(&mut self, area: &mut Rect, line: impl Into<Line<'a>>) -> Rect {
        let used = self.line(*area, line);
        (area.x, area.width) = (area.x + used.width, area.width - used.width);
        used
    }

    /// A title and a rule across a row, with a remark at its right end.
    pub fn heading(&mut self, area: Rect, title: &str, remark: &str) {
        self.line(area, self.inked("─".repeat(area.width.into()), Ink::Muted));
        if !remark.is_empty() {
            self.right(area, vec![self.inked(format!(" {remark}"), Ink::Muted)]);
        }
        self.line(area, vec![self.styled(title, BOLD), Span::raw(" ")]);
    }

    /// Clears an area for a dialog and frames it. Returns the inside.
    pub fn frame(&mut self, area: Rect, title: &str, remark: &str, ink: Ink) -> Rect {
        let area = area.intersection(self.buffer.area);
        // A wide character that starts just outside would spill over the frame.
        let left = area.x.saturating_sub(1);
        Clear.render(Rect { x: left, width: area.right() - left, ..area }, self.buffer);
        self.targets.push((area, Target::Dialog));
        let (across, last) =
            (usize::from(area.width.saturating_sub(2)), area.height.saturating_sub(1));
        for index in 0..area.height {
            let [left, middle, right] = match index {
                0 => ["╭", "─", "╮"],
                _ if index == last => ["╰", "─", "╯"],
                _ => ["│", " ", "│"],
            };
            let edges = vec![
                self.inked(left, ink),
                self.inked(middle.repeat(across), if middle == " " { Ink::Plain } else { ink }),
                self.inked(right, ink),
            ];
            self.line(row(area, index.into()), edges);
        }
        let rim = area.inner(Margin::new(1, 0));
        self.line(rim, self.styled(format!(" {title} "), BOLD));
        if !remark.is_empty() {
            self.right(row(rim, last.into()), vec![self.inked(format!(" {remark} "), Ink::Plain)]);
        }
        area.inner(Margin::new(2, 1))
    }
}
