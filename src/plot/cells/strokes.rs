//! Lines and segments, as the dots that a pen leaves.

use super::canvas::{Canvas, Pen};
use crate::plot::manner::{is_dashed, is_flagged, is_tagged, tags};
use crate::plot::projection::Projection;
use crate::plot::{Glyphs, Look};
use crate::report::{Figure, Ink, Layer, Mark, Point};

pub fn draw(canvas: &mut Canvas, projection: &Projection, layer: &Layer) {
    let (figure, look, ink) = (projection.figure, canvas.look, layer.ink);
    let strokes = projection.strokes(&layer.mark);
    let rise: f64 = strokes.iter().map(|[from, to]| (to.1 - from.1).abs()).sum();
    let pen = pen_for(figure, layer, look, rise * f64::from(canvas.rows) > 2.0);
    let is_slanted =
        look.glyphs == Glyphs::Ascii && matches!(layer.mark, Mark::Segments(_) | Mark::Arrows(_));
    // A level has a dot in every cell, or it would cut teeth into a band. Where a dash takes its
    // whole cell from a bar, an upright one leaves every other cell to the bar.
    let period = match pen {
        Pen::Level => 3,
        _ if look.has_grounds() => 4,
        _ => 8,
    };
    for &[from, to] in &strokes {
        let ends = [canvas.dot_at(from), canvas.dot_at(to)];
        let (across, up) = (to.0 - from.0, to.1 - from.1);
        let slope = 2.0 * up * f64::from(canvas.rows) / (across * f64::from(canvas.columns));
        if matches!(layer.mark, Mark::Arrows(_)) {
            let heads = look.pick(['◀', '▶', '▼', '▲'], ['◄', '►', '▼', '▲'], ['<', '>', 'v', '^']);
            let way = if slope.abs() < 0.7 {
                usize::from(across > 0.0)
            } else {
                2 + usize::from(up > 0.0)
            };
            canvas.symbol(to, heads[way], ink);
        }
        match slant(slope).filter(|_| is_slanted && pen == Pen::Line) {
            Some(letter) => {
                let rows = (ends[0].1 / 4).abs_diff(ends[1].1 / 4);
                along(ends, rows).for_each(|at| canvas.dot(at, ink, Pen::Letter(letter)));
            }
            None => {
                let steps = ends[0].0.abs_diff(ends[1].0).max(ends[0].1.abs_diff(ends[1].1));
                let dots = along(ends, steps).enumerate();
                for (_, at) in dots.filter(|(step, _)| !is_dashed(layer) || step % period < 2) {
                    canvas.dot(at, ink, pen);
                }
            }
        }
    }
    let middle = |[from, to]: &[Point; 2]| (from.0.midpoint(to.0), from.1.midpoint(to.1));
    let marked = match pen {
        Pen::Letter(_) | Pen::Body(_) => Vec::new(),
        _ if is_flagged(figure, layer, look) => strokes.iter().map(middle).collect(),
        _ if is_tagged(figure, layer, look) => tags(&strokes, ink),
        _ => Vec::new(),
    };
    marked.into_iter().for_each(|point| canvas.symbol(point, look.marker(ink), ink));
}

/// ASCII has too few kinds of stroke to tell a line from a rival or a band, so it then writes the
/// line in its symbol.
pub fn pen_for(figure: &Figure, layer: &Layer, look: Look, climbs: bool) -> Pen {
    let (is_ascii, marker) = (look.glyphs == Glyphs::Ascii, Pen::Letter(look.marker(layer.ink)));
    let is_band = |layer: &Layer| matches!(layer.mark, Mark::Band(_));
    match (&layer.mark, layer.ink) {
        (Mark::Horizontal(_), Ink::Exact) => Pen::Level,
        (Mark::Vertical(_), Ink::Muted) if is_ascii => Pen::Letter(':'),
        (Mark::Line(_) | Mark::Trace(_) | Mark::Horizontal(_), Ink::Muted) if is_ascii => marker,
        (Mark::Vertical(_), _) if is_ascii => Pen::Letter('|'),
        (_, Ink::Exact | Ink::Alert) if is_ascii => marker,
        _ if is_ascii && is_tagged(figure, layer, look) => marker,
        (Mark::Trace(_), ink) if is_ascii => Pen::Body(look.marker(ink)),
        (Mark::Line(_), _) if is_ascii && figure.layers.iter().any(is_band) => marker,
        (Mark::Line(_), _) if climbs => Pen::Curve,
        _ => Pen::Line,
    }
}

/// The ASCII stroke for a slope as it looks on the screen, unless that is nearly level.
fn slant(slope: f64) -> Option<char> {
    match slope.abs() {
        3.5.. => Some('|'),
        0.7.. => Some(if slope > 0.0 { '/' } else { '\\' }),
        _ => None,
    }
}

/// The dots at evenly spaced steps from one end to the other.
fn along([first, last]: [(u16, u16); 2], steps: u16) -> impl Iterator<Item = (u16, u16)> {
    (0..=steps).map(move |step| {
        let time = f64::from(step) / f64::from(steps.max(1));
        let between = |from: u16, to: u16| {
            (f64::from(from) + time * (f64::from(to) - f64::from(from))).round() as u16
        };
        (between(first.0, last.0), between(first.1, last.1))
    })
}
