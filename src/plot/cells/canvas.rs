//! The marks of one panel, gathered cell by cell before each cell becomes one symbol.

use ratatui::style::Style;

use super::fills::{self, Fill};
use super::{Sheet, cell_at, glyph, strokes};
use crate::plot::Look;
use crate::plot::projection::Projection;
use crate::plot::scene::Panel;
use crate::plot::text::columns;
use crate::report::{Figure, Ink, Layer, Mark, Point};

/// What a pen left in a cell.
#[derive(Clone, Copy)]
pub struct Dots {
    /// Bit 4 × column + row, counted from the bottom left, of 2 columns and 4 rows.
    pub bits: u8,
    pub ink: Ink,
    pub pen: Pen,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pen {
    Line,
    /// A line that climbs and falls, so that the eye can bridge a gap in it.
    Curve,
    /// A dashed level, which the eye can follow past the bars that hide it.
    Level,
    /// The part of a band that does not fill a cell. It gives way to everything.
    Edge,
    Scatter,
    /// A line that has one symbol here, wherever in the cell it runs.
    Letter(char),
    /// A trace, which has this symbol where it fills most of the cell.
    Body(char),
}

#[derive(Clone, Copy, Default)]
pub struct Spot {
    pub fill: Fill,
    pub dots: Option<Dots>,
    pub symbol: Option<(char, Ink)>,
}

/// Rows are counted from the bottom.
pub struct Canvas {
    pub columns: u16,
    pub rows: u16,
    pub look: Look,
    spots: Vec<Spot>,
}

pub fn draw(sheet: &mut Sheet, projection: &Projection, panel: &Panel) {
    let (area, look) = (panel.area, sheet.look);
    let spots = vec![Spot::default(); area.area() as usize];
    let mut canvas = Canvas { columns: area.width, rows: area.height, look, spots };
    fills::bars(&mut canvas, projection, &panel.layers);
    for layer in &panel.layers {
        canvas.layer(projection, layer);
    }
    for row in 0..area.height {
        for column in 0..area.width {
            if let Some((symbol, style)) = glyph::of(canvas.spot(column, row), look) {
                sheet.put(area.x + column, area.bottom() - 1 - row, symbol, style);
            }
        }
    }
    for layer in &panel.layers {
        let Mark::Label(point, text) = &layer.mark else { continue };
        for (x, y) in projection.points(&[*point]) {
            let text = look.fit(text, area.width.into());
            let length = columns(&text).min(area.width);
            let column = cell_at(x, area.width).saturating_sub(length / 2).min(area.width - length);
            let row = area.bottom() - 1 - cell_at(y, area.height);
            sheet.write(area.x + column, row, &text, Style::new().fg(look.color(layer.ink)).bold());
        }
    }
}

/// Whether a scatter is drawn in symbols, because nothing else would tell it from another.
pub fn is_lettered(figure: &Figure, layer: &Layer, look: Look) -> bool {
    let first = figure.layers.iter().find(|each| matches!(each.mark, Mark::Dots(_)));
    !look.has_grounds() && first.is_some_and(|first| first.ink != layer.ink)
}

impl Canvas {
    pub fn spot(&mut self, column: u16, row: u16) -> &mut Spot {
        &mut self.spots[usize::from(row) * usize::from(self.columns) + usize::from(column)]
    }

    fn layer(&mut self, projection: &Projection, layer: &Layer) {
        let (ink, figure, look) = (layer.ink, projection.figure, self.look);
        match &layer.mark {
            Mark::Dots(points) if !is_lettered(figure, layer, look) => {
                let size = self.dot_size(figure);
                for point in projection.points(points) {
                    let (x, y) = self.dot_at(point);
                    for (across, up) in
                        (0..size).flat_map(|across| (0..size).map(move |up| (across, up)))
                    {
                        self.dot((x - x % size + across, y - y % size + up), ink, Pen::Scatter);
                    }
                }
            }
            Mark::Dots(points) | Mark::Markers(points) => {
                for point in projection.points(points) {
                    self.symbol(point, look.marker(ink), ink);
                }
            }
            Mark::Density(grid) => fills::density(self, projection, grid, ink),
            Mark::Band(spans) => {
                fills::band(self, &projection.stretches(spans), ink, fills::depth(figure, layer));
            }
            _ => strokes::draw(self, projection, layer),
        }
    }

    /// Single dots would be lost on a plot with many cells for each.
    fn dot_size(&self, figure: &Figure) -> u16 {
        let count =
            |layer: &Layer| if let Mark::Dots(points) = &layer.mark { points.len() } else { 0 };
        if 3 * figure.layers.iter().map(count).sum::<usize>() < self.spots.len() { 2 } else { 1 }
    }

    pub fn symbol(&mut self, (x, y): Point, symbol: char, ink: Ink) {
        self.spot(cell_at(x, self.columns), cell_at(y, self.rows)).symbol = Some((symbol, ink));
    }

    pub fn dot_at(&self, (x, y): Point) -> (u16, u16) {
        (cell_at(x, 2 * self.columns), cell_at(y, 4 * self.rows))
    }

    /// A cell has one colour. Lines that cross share it; otherwise the later mark replaces the
    /// earlier, so that no point is shown in another's colour.
    pub fn dot(&mut self, (x, y): (u16, u16), ink: Ink, pen: Pen) {
        let (column, row) = (x / 2, y / 4);
        let new = Dots { bits: 1 << (4 * (x % 2) + y % 4), ink, pen };
        let dots = &mut self.spot(column, row).dots;
        let Some(old) = dots else { return *dots = Some(new) };
        let both = Dots { bits: old.bits | new.bits, ..new };
        *old = match (old.pen, pen) {
            (Pen::Edge, Pen::Edge) => both,
            (_, Pen::Edge) => *old,
            (Pen::Edge, _) => new,
            _ if old.ink == ink => both,
            (Pen::Scatter, _) | (_, Pen::Scatter | Pen::Level) => new,
            _ if old.ink == Ink::Muted => new,
            _ if matches!(old.ink, Ink::Series(_)) && !takes_turn(ink, column, row) => {
                Dots { bits: both.bits, ..*old }
            }
            _ => both,
        };
    }
}

/// Overprinted series share the cells out evenly: the k-th takes one in k from those before it.
fn takes_turn(ink: Ink, column: u16, row: u16) -> bool {
    let Ink::Series(index) = ink else { return true };
    let cell = (u64::from(column) << 16 | u64::from(row)) ^ (index as u64) << 32;
    (cell.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40).is_multiple_of(index as u64 % 64 + 1)
}
