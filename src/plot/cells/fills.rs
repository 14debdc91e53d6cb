//! Bars, bands and density maps, as the filling of cells.

use ratatui::style::Color;

use super::canvas::{Canvas, Pen, Spot};
use crate::plot::manner::is_backdrop;
use crate::plot::projection::Projection;
use crate::plot::ticks::share;
use crate::plot::{Glyphs, Look};
use crate::report::{Bars, Figure, Grid, Ink, Layer, Mark, Scale, Span};

#[derive(Clone, Copy, Default)]
pub enum Fill {
    #[default]
    Empty,
    /// From 1, the lightest, to 4.
    Shade(u8, Ink),
    Bar(Bar),
}

/// The part of a bar that is in one cell.
#[derive(Clone, Copy)]
pub struct Bar {
    /// From 1 to 8.
    pub eighths: u8,
    pub ink: Ink,
    /// Its ink's place among those of the figure's bars, which gives its pattern without colour.
    pub pattern: usize,
    pub color: Color,
    /// Whether it fills the cell from the top.
    pub hangs: bool,
    /// The colour of another that fills the rest of the cell.
    pub behind: Option<Color>,
}

pub fn pattern(figure: &Figure, ink: Ink) -> usize {
    let mut inks: Vec<Ink> = Vec::new();
    for layer in figure.layers.iter().filter(|layer| layer.lane.is_none()) {
        if matches!(layer.mark, Mark::Bars(_)) && !inks.contains(&layer.ink) {
            inks.push(layer.ink);
        }
    }
    inks.iter().position(|each| *each == ink).unwrap_or(0)
}

/// All of a panel's bars together, the tallest behind, so that none hides another.
pub fn bars(canvas: &mut Canvas, projection: &Projection, layers: &[&Layer]) {
    let is_discrete = matches!(projection.figure.x.scale, Scale::Whole | Scale::Names(_));
    for column in 0..canvas.columns {
        let at =
            |part: f64| projection.x_at((f64::from(column) + part) / f64::from(canvas.columns));
        let (left, centre, right) = (at(0.0), at(0.5), at(1.0));
        let height = |layer: &&Layer| {
            let Mark::Bars(bars) = &layer.mark else { return None };
            let has_gap = is_discrete && bars.width >= 3.0 * (right - left);
            let height = match index_at(bars, centre) {
                _ if bars.width < right - left => mean_height(bars, left, right),
                index if index < 0.0 || has_gap && index != index_at(bars, at(1.5)) => 0.0,
                index => *bars.heights.get(index as usize)?,
            };
            (height.is_finite() && height != 0.0).then_some((height, layer.ink))
        };
        let mut stack: Vec<_> = layers.iter().filter_map(height).collect();
        stack.sort_by(|first, second| second.0.abs().total_cmp(&first.0.abs()));
        stack.into_iter().for_each(|(height, ink)| bar(canvas, projection, column, height, ink));
    }
}

fn index_at(bars: &Bars, x: f64) -> f64 {
    ((x - bars.start) / bars.width).floor()
}

/// Of the bars whose centres lie in a range. Empty ones do not count, so that a spike keeps its height.
fn mean_height(bars: &Bars, left: f64, right: f64) -> f64 {
    let [from, to] = [left, right].map(|x| ((x - bars.start) / bars.width).round() as usize);
    let filled = bars.heights.iter().take(to).skip(from).filter(|height| **height != 0.0);
    filled.clone().sum::<f64>() / filled.count() as f64
}

fn bar(canvas: &mut Canvas, projection: &Projection, column: u16, height: f64, ink: Ink) {
    let rows = f64::from(canvas.rows);
    let base = (projection.y(0.0).clamp(0.0, 1.0) * rows).round();
    let length = projection.y(height).clamp(0.0, 1.0) * rows - base;
    let is_backdrop = is_backdrop(projection.figure, ink);
    let (hangs, pattern) = (length < 0.0, pattern(projection.figure, ink));
    for row in 0..canvas.rows {
        let before = if hangs { base - 1.0 - f64::from(row) } else { f64::from(row) - base };
        // A bar of a fifth of an eighth still shows: a thin tail is not an empty one.
        let rounding = if before == 0.0 { 0.8 } else { 0.5 };
        let eighths = (8.0 * (length.abs() - before) + rounding).clamp(0.0, 8.0) as u8;
        if before >= 0.0 && is_backdrop && (eighths >= 4 || before == 0.0) {
            canvas.spot(column, row).fill = Fill::Shade(backdrop(canvas.look), ink);
        } else if before >= 0.0 && !is_backdrop && eighths > 0 {
            let color = canvas.look.color(ink);
            let fill = &mut canvas.spot(column, row).fill;
            let behind = match *fill {
                Fill::Bar(old) if old.eighths > eighths + (8 - eighths) / 2 => Some(old.color),
                _ => None,
            };
            *fill = Fill::Bar(Bar { eighths, ink, pattern, color, hangs, behind });
        }
    }
}

/// The shade of bars that lie behind curves.
pub fn backdrop(look: Look) -> u8 {
    look.pick(1, 1, 2)
}

/// A band's shade. One that is named after another lies within it, and is darker.
pub fn depth(figure: &Figure, layer: &Layer) -> u8 {
    let is_named_band = |each: &&Layer| matches!(each.mark, Mark::Band(_)) && each.label.is_some();
    let first = figure.layers.iter().find(is_named_band);
    if first.is_some_and(|first| first.ink != layer.ink) { 2 } else { 1 }
}

/// A shade, which is a tint of any background. Dots round off its edge where their colour tells
/// them from a line's.
pub fn band(canvas: &mut Canvas, stretches: &[Vec<Span>], ink: Ink, depth: u8) {
    let has_edges = canvas.look.has_grounds() && canvas.look.glyphs == Glyphs::Braille;
    let (across, up) = (2.0 * f64::from(canvas.columns), 4.0 * f64::from(canvas.rows));
    // The rows of dots that the band holds in a column of dots. A thin one would only blur its line.
    let held = |x: u16| {
        let (low, high) = ends_at(stretches, (f64::from(x) + 0.5) / across)?;
        let [first, end] = [low, high].map(|share| (share * up).round() as u16);
        ((high - low) * up >= 2.0).then_some(first..end)
    };
    for column in 0..canvas.columns {
        let sides = [2 * column, 2 * column + 1].map(|x| (x, held(x).unwrap_or(0..0)));
        for row in 0..canvas.rows {
            let dots = sides.iter().flat_map(|(x, held)| {
                (held.start.max(4 * row)..held.end.min(4 * row + 4)).map(|y| (*x, y))
            });
            let is_empty = matches!(canvas.spot(column, row).fill, Fill::Empty);
            match dots.clone().count() {
                ..7 if has_edges && is_empty => dots
                    .filter(|(x, y)| (x + y).is_multiple_of(2))
                    .for_each(|at| canvas.dot(at, ink, Pen::Edge)),
                4.. => {
                    let fill = Fill::Shade(depth, ink);
                    *canvas.spot(column, row) = Spot { fill, ..Spot::default() };
                }
                _ => {}
            }
        }
    }
}

fn ends_at(stretches: &[Vec<Span>], x: f64) -> Option<(f64, f64)> {
    let mut pairs = stretches.iter().flat_map(|stretch| stretch.windows(2));
    let [left, right] = pairs.find(|pair| pair[0].x <= x && x < pair[1].x)? else { return None };
    let between = |from: f64, to: f64| from + share((left.x, right.x), x) * (to - from);
    Some((between(left.low, right.low), between(left.high, right.high)))
}

pub fn density(canvas: &mut Canvas, projection: &Projection, grid: &Grid, ink: Ink) {
    let rows = grid.values.len() / grid.columns.max(1);
    let across = (projection.x(grid.x.0), projection.x(grid.x.1));
    let up = (projection.y(grid.y.0), projection.y(grid.y.1));
    // The grid's cells under one of the canvas: at least the one under its middle.
    let under = |cell: u16, cells: u16, range: (f64, f64), count: usize| {
        let at = |part| share(range, (f64::from(cell) + part) / f64::from(cells)) * count as f64;
        let first = at(0.0).round().min(at(0.5).floor());
        first as usize..(at(1.0).round().max(at(0.5).floor() + 1.0) as usize).min(count)
    };
    let mut means = Vec::new();
    for (column, row) in (0..canvas.rows).flat_map(|row| (0..canvas.columns).map(move |x| (x, row)))
    {
        let xs = under(column, canvas.columns, across, grid.columns);
        let ys = under(row, canvas.rows, up, rows);
        let count = (xs.len() * ys.len()) as f64;
        let values = ys.flat_map(|y| xs.clone().map(move |x| grid.values[y * grid.columns + x]));
        means.push((column, row, values.filter(|value| value.is_finite()).sum::<f64>() / count));
    }
    let peak = means.iter().map(|each| each.2).fold(0.0, f64::max);
    for (column, row, mean) in means {
        let level = [0.02, 0.2, 0.5, 0.8].iter().filter(|&&level| mean > level * peak).count();
        if level > 0 {
            canvas.spot(column, row).fill = Fill::Shade(level as u8, ink);
        }
    }
}
