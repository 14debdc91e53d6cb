//! What surrounds the data: the heading, the axes and the rows of intervals.

use ratatui::style::Style;

use super::{Sheet, cell_at, glyph};
use crate::plot::heading::{Heading, SWATCH};
use crate::plot::projection::is_inside;
use crate::plot::scene::Scene;
use crate::plot::text::{columns, pad_left, width};
use crate::report::{Figure, Ink, Mark, Scale};

impl Sheet<'_> {
    /// Writes the explorer's own symbols, in whatever form the terminal has them.
    fn rule(&mut self, column: u16, row: u16, symbols: &str, ink: Ink) {
        self.write(column, row, &self.look.text(symbols), self.look.style(ink));
    }

    pub(super) fn heading(&mut self, heading: &Heading, figure: &Figure) {
        let (name, column, row) = &heading.name;
        let used = if *row == 0 && !name.is_empty() { column + columns(name) } else { 0 };
        let from = used.max(columns(&heading.title)) + 1;
        let beside = heading.keys.first().filter(|key| key.row == 0);
        let to = beside.map_or(self.area.width, |key| key.column.saturating_sub(1));
        self.rule(from, 0, &"─".repeat(to.saturating_sub(from).into()), Ink::Muted);
        self.write(0, 0, &heading.title, Style::new().bold());
        self.write(*column, *row, name, Style::new());
        for key in &heading.keys {
            let (swatch, style) = glyph::swatch(figure, key.layer, self.look);
            self.write(key.column, key.row, &swatch, style);
            self.write(key.column + SWATCH, key.row, &key.label, Style::new());
        }
    }

    /// Lines of text as a block in the middle, wrapped if any is too long.
    pub(super) fn paragraph(&mut self, lines: &[String]) {
        let room = usize::from(self.area.width);
        let wrap = |line: &String| match self.look.text(line) {
            whole if width(&whole) <= room => vec![whole],
            _ => self.look.wrap(line, room),
        };
        let lines: Vec<_> = lines.iter().flat_map(wrap).take(self.area.height.into()).collect();
        let widest = lines.iter().map(|line| columns(line)).max().unwrap_or(0);
        let left = self.area.width.saturating_sub(widest) / 2;
        let top = 1 + self.area.height.saturating_sub(1 + lines.len() as u16) / 3;
        for (row, line) in (top..).zip(&lines) {
            self.write(left, row, line, Style::new());
        }
    }

    pub(super) fn axes(&mut self, scene: &Scene) {
        let (figure, edge) = (scene.projection.figure, scene.plot.x.saturating_sub(1));
        for (index, panel) in scene.panels.iter().enumerate() {
            let area = panel.area;
            if let Some((name, ink)) = &panel.name {
                self.rule(area.right() + 1, area.y + (area.height - 1) / 2, name, *ink);
            }
            if figure.y.scale == Scale::Hidden {
                continue;
            }
            (area.top()..area.bottom()).for_each(|row| self.rule(edge, row, "│", Ink::Muted));
            // The labels of thin lanes would run together into one false axis.
            for tick in scene.y_ticks.iter().filter(|_| index == 0 || area.height > 3) {
                let row = area.bottom() - 1 - cell_at(tick.at, area.height);
                self.right_of_gutter(&tick.label, edge, row, Ink::Plain);
                self.write(edge, row, self.look.pick("┤", "┤", "+"), self.look.style(Ink::Muted));
            }
        }
        if figure.x.scale != Scale::Hidden {
            self.x_axis(scene);
        }
    }

    fn right_of_gutter(&mut self, text: &str, edge: u16, row: u16, ink: Ink) {
        self.rule(0, row, &pad_left(&self.look.fit(text, edge.into()), edge.into()), ink);
    }

    fn x_axis(&mut self, scene: &Scene) {
        let (plot, row) = (scene.plot, scene.plot.bottom());
        self.rule(plot.x, row, &"─".repeat(plot.width.into()), Ink::Muted);
        if scene.projection.figure.y.scale != Scale::Hidden {
            self.rule(plot.x.saturating_sub(1), row, "└", Ink::Muted);
        }
        let (mut stops, mut free) = (vec![plot.x + columns(&scene.outside[0])], 0);
        for tick in &scene.x_ticks {
            let (column, length) = (plot.x + cell_at(tick.at, plot.width), columns(&tick.label));
            let last = self.area.width.saturating_sub(length);
            let start = column.saturating_sub(length / 2).min(last);
            self.rule(column, row, "┬", Ink::Muted);
            if start >= free {
                self.write(start, row + 1, &tick.label, Style::new());
                free = start + length + 1;
            }
            stops.push(column);
        }
        let end = plot.right().saturating_sub(columns(&scene.outside[1]));
        stops.push(end);
        self.x_name(scene, &stops, end);
        self.rule(plot.x, row, &scene.outside[0], Ink::Accent);
        self.rule(end, row, &scene.outside[1], Ink::Accent);
    }

    /// Without a row of its own, the name sits in the axis, between two ticks if it can.
    fn x_name(&mut self, scene: &Scene, stops: &[u16], end: u16) {
        let (plot, label) = (scene.plot, &scene.projection.figure.x.label);
        let name = format!(" {} ", self.look.fit(label, plot.width.saturating_sub(2).into()));
        let length = columns(&name);
        if let Some(row) = scene.x_name_row {
            self.write(plot.x + plot.width.saturating_sub(length) / 2, row, &name, Style::new());
        } else if !label.is_empty() {
            let gap = stops.windows(2).rev().find(|pair| pair[1] > pair[0] + length);
            let centred = gap.map(|pair| (pair[0] + pair[1] + 1 - length) / 2);
            let column = centred.unwrap_or(end.saturating_sub(length));
            self.write(column, plot.bottom(), &name, Style::new());
        }
    }

    pub(super) fn intervals(&mut self, scene: &Scene) {
        let column = |share: f64| scene.plot.x + cell_at(share, scene.plot.width);
        for (row, interval, [low, high]) in scene.interval_rows() {
            let ink = interval.ink;
            self.right_of_gutter(&interval.name, scene.plot.x.saturating_sub(1), row, ink);
            if low <= high {
                let (from, to) = (column(low), column(high));
                let [left, right] = self.look.pick(["┣", "┫"], ["╞", "╡"], ["[", "]"]);
                self.rule(from, row, &"━".repeat(usize::from(to - from) + 1), ink);
                self.rule(from, row, if low < 0.0 { "◂" } else { left }, ink);
                self.rule(to, row, if high > 1.0 { "▸" } else { right }, ink);
            } else {
                self.rule(scene.plot.x + 1, row, "undefined", Ink::Muted);
            }
            for layer in &scene.projection.figure.layers {
                if let Mark::Vertical(x) = layer.mark
                    && is_inside(scene.projection.x(x))
                {
                    self.rule(column(scene.projection.x(x)), row, "│", layer.ink);
                }
            }
        }
    }
}
