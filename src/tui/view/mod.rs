//! Drawing the explorer's state into a buffer.

mod bars;
mod dialog;
mod editor;
pub mod ghost;
mod lesson;
mod markdown;
mod pages;
mod panes;
mod pen;
mod results;
mod settings;
mod status;
mod table;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Line;

use self::pen::Pen;
use super::App;

/// Below this, nothing useful fits.
const LEAST: (u16, u16) = (50, 14);

impl App {
    /// It also notes where everything is, for the mouse.
    pub fn draw(&mut self, buffer: &mut Buffer) {
        let screen = buffer.area;
        let mut pen = Pen { buffer, look: self.look, targets: Vec::new() };
        if screen.width < LEAST.0 || screen.height < LEAST.1 {
            let text = format!("buffon needs at least {}×{}. Your run is kept.", LEAST.0, LEAST.1);
            pen.lines(
                screen,
                pen.look.wrap(&text, screen.width.into()).into_iter().map(Line::from),
            );
        } else {
            self.draw_all(&mut pen, screen.inner(Margin::new(1, 0)));
        }
        self.targets = pen.targets;
    }

    fn draw_all(&mut self, pen: &mut Pen, area: Rect) {
        let words = lesson::words(self, pen, area);
        let status = status::lines(self, pen, area, false);
        let air = u16::from(area.height >= 30);
        let head = words.as_ref().map_or(2, |words| words.len() as u16 + 1);
        let heights = [head, air, 0, air, status.len() as u16, 1];
        let heights = heights.iter().enumerate().map(|(index, &height)| {
            if index == 2 { Constraint::Fill(1) } else { Constraint::Length(height) }
        });
        let [top, _, body, _, bottom, keys] = Layout::vertical(heights).areas(area);
        match words {
            Some(words) => lesson::draw(self, pen, top, words),
            None => bars::tabs(self, pen, top),
        }
        let lent = status.len() as u16 - status::least(self, area);
        let (field, has_notes) = self.draw_body(pen, body, lent);
        pen.lines(bottom, if has_notes { status::lines(self, pen, area, true) } else { status });
        dialog::draw(self, pen, body.union(bottom), field);
        bars::keys(self, pen, keys);
    }

    /// Returns the row under the chosen setting, and whether the notes were drawn.
    fn draw_body(&mut self, pen: &mut Pen, body: Rect, lent: u16) -> (u16, bool) {
        // A lesson keeps the settings in view, for a question from the room.
        if self.tab.is_zoomed && self.presenting().is_none() {
            panes::draw(&mut self.tab, pen, body, lent);
            return (body.y, false);
        }
        let width = (body.width / 8 + 17).min(44).min(body.width * 2 / 5);
        let sides = Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]);
        let [left, right] = sides.spacing(2 + u16::from(body.width > 120)).areas(body);
        let is_asking = self.is_asking();
        let has_keys = self.tab.chosen_table().is_none();
        let kept = if is_asking { 0 } else { results::height(&self.tab, pen, left) };
        let (used, field) =
            settings::draw(&self.tab, pen, left, left.height.saturating_sub(kept), has_keys);
        if is_asking {
            lesson::question(self, pen, right);
            return (field, false);
        }
        panes::draw(&mut self.tab, pen, right, lent);
        (field, results::draw(&self.tab, pen, pen::below(left, used), self.presenting().is_some()))
    }
}
