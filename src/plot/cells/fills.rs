//! Bars, bands and density maps, as the filling of cells.

use ratatui::style::Color;

use super::canvas::{Canvas, Pen};
use crate::plot::manner::is_backdrop;
use crate::plot::projection::Projection;
use crate::plot::ticks::share;
use crate::report::{Bars, Figure, Grid, Ink, Layer, Mark, Scale, Span};

#[derive(Clone, Copy, Default)]
pub enum Fill {
    #[default]
    Empty,
    /// From 1, the lightest, to 4.
    Shade(u8, Ink),
    Bar(Bar),
}

/// The part of a bar or a band that is in one cell.
#[derive(Clone, Copy)]
pub struct Bar {
    /// From 1 to 8.
    pub eighths: u8,
    pub ink: Ink,
    /// Its ink's place among those of the figure's bars, which gives its pattern without colour.
    pub pattern: usize,
    pub color: Color,
    pub is_band: bool,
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
        let mut stack: Vec<(&Bars, f64, Ink)> = Vec::new();
        for layer in layers {
            let Mark::Bars(bars) = &layer.mark else { continue };
            let own = height_at(bars, centre);
            let is_twin = |other: &Bars| (other.start, other.width) == (bars.start, bars.width);
            let has_gap = is_discrete && bars.width >= 3.0 * (right - left);
            match stack.iter_mut().rev().find(|each| is_twin(each.0)) {
                _ if has_gap && index_at(bars, centre) != index_at(bars, at(1.5)) => {}
                // A shaded part of an earlier histogram only changes its ink.
                Some(_) if own == 0.0 => {}
                Some(twin) if height_at(twin.0, centre) == own => twin.2 = layer.ink,
                _ if bars.width >= right - left => stack.push((bars, own, layer.ink)),
                _ => stack.push((bars, mean_height(bars, left, right), layer.ink)),
            }
        }
        stack.sort_by(|first, second| second.1.abs().total_cmp(&first.1.abs()));
        for (_, height, ink) in stack.into_iter().filter(|each| each.1.is_finite() && each.1 != 0.0)
        {
            bar(canvas, projection, column, height, ink);
        }
    }
}

fn index_at(bars: &Bars, x: f64) -> f64 {
    ((x - bars.start) / bars.width).floor()
}

fn height_at(bars: &Bars, x: f64) -> f64 {
    let index = index_at(bars, x);
    bars.heights.get(index as usize).copied().filter(|_| index >= 0.0).unwrap_or(0.0)
}

fn mean_height(bars: &Bars, left: f64, right: f64) -> f64 {
    let (from, to) = ((left - bars.start) / bars.width, (right - bars.start) / bars.width);
    let covered = bars.heights.iter().enumerate().take(to.ceil() as usize).skip(from as usize);
    let part = |index: f64| (index + 1.0).min(to) - index.max(from);
    covered.map(|(index, height)| height * part(index as f64)).sum::<f64>() / (to - from)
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
            canvas.spot(column, row).fill = Fill::Shade(1, ink);
        } else if before >= 0.0 && !is_backdrop && eighths > 0 {
            let color = canvas.look.color(ink);
            cover(
                canvas,
                column,
                row,
                Bar { eighths, ink, pattern, color, is_band: false, hangs, behind: None },
            );
        }
    }
}

fn cover(canvas: &mut Canvas, column: u16, row: u16, bar: Bar) {
    let fill = &mut canvas.spot(column, row).fill;
    let behind = match *fill {
        Fill::Bar(old) if old.eighths > bar.eighths + (8 - bar.eighths) / 2 => Some(old.color),
        _ => None,
    };
    *fill = Fill::Bar(Bar { behind, ..bar });
}

/// A solid tint, or else a shade.
pub fn band(canvas: &mut Canvas, stretches: &[Vec<Span>], ink: Ink, is_solid: bool) {
    for column in 0..canvas.columns {
        let x = (f64::from(column) + 0.5) / f64::from(canvas.columns);
        let mut pairs = stretches.iter().flat_map(|stretch| stretch.windows(2));
        let Some([left, right]) = pairs.find(|pair| pair[0].x <= x && x < pair[1].x) else {
            continue;
        };
        let (time, rows) = (share((left.x, right.x), x), f64::from(canvas.rows));
        let low = rows * (left.low + time * (right.low - left.low));
        let high = rows * (left.high + time * (right.high - left.high));
        for row in 0..canvas.rows {
            let ends = (low - f64::from(row), high - f64::from(row));
            let eighths = (8.0 * (ends.1.min(1.0) - ends.0.max(0.0))).round() as u8;
            let fill = &mut canvas.spot(column, row).fill;
            match *fill {
                _ if is_solid => tint(canvas, (column, row), ends, eighths, ink),
                Fill::Empty if eighths > 5 => *fill = Fill::Shade(1, ink),
                Fill::Shade(..) if eighths > 5 => *fill = Fill::Shade(2, ink),
                _ => {}
            }
        }
    }
}

/// The band's ends are in cells from this one's bottom.
fn tint(
    canvas: &mut Canvas,
    (column, row): (u16, u16),
    (low, high): (f64, f64),
    eighths: u8,
    ink: Ink,
) {
    if low > 0.15 && high < 0.85 {
        // No block floats in the middle of a cell.
        for dot in (0..4).filter(|&dot| (low..high).contains(&((f64::from(dot) + 0.5) / 4.0))) {
            [0, 1]
                .into_iter()
                .for_each(|side| canvas.dot((2 * column + side, 4 * row + dot), ink, Pen::Edge));
        }
    } else if eighths > 0 {
        let (color, hangs) = (canvas.look.tint(ink), low > 1.0 - high && eighths < 8);
        cover(
            canvas,
            column,
            row,
            Bar { eighths, ink, pattern: 0, color, is_band: true, hangs, behind: None },
        );
    }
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
