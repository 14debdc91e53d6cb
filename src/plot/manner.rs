//! How a layer is drawn so that it stands apart from the others, in cells and SVG alike.

use super::{Colors, Glyphs, Look};
use crate::report::{Figure, Ink, Layer, Mark, Point};

/// Whether a line carries its ink's symbol, because only colour would tell it from another.
pub fn is_tagged(figure: &Figure, layer: &Layer, look: Look) -> bool {
    let is_curve = |layer: &Layer| {
        let is_alone = layer.lane.is_some() && !figure.shares_plot;
        matches!(layer.mark, Mark::Line(_) | Mark::Trace(_)) && layer.ink != Ink::Muted && !is_alone
    };
    // The exact curve has the foreground's colour, which is no hue to be mistaken for another. In
    // ASCII it has a symbol of its own.
    let stands_out =
        look.color(layer.ink) != look.color(Ink::Exact) || look.glyphs == Glyphs::Ascii;
    let is_apart = |other: &Layer| other.ink == Ink::Exact && stands_out;
    let is_rival = |other: &Layer| is_curve(other) && other.ink != layer.ink && !is_apart(other);
    let has_key = layer.ink != Ink::Exact && has_key(figure, layer.ink);
    is_curve(layer) && has_key && figure.layers.iter().any(is_rival)
}

/// Whether segments each carry their ink's symbol, because only colour would single them out.
pub fn is_flagged(figure: &Figure, layer: &Layer, look: Look) -> bool {
    let is_singled_out =
        matches!(layer.ink, Ink::Accent | Ink::Alert) && has_key(figure, layer.ink);
    let is_marker = |each: &Layer| each.ink == layer.ink && matches!(each.mark, Mark::Markers(_));
    let is_bare = matches!(layer.mark, Mark::Segments(_)) && !figure.layers.iter().any(is_marker);
    look.colors == Colors::None && is_singled_out && is_bare
}

fn has_key(figure: &Figure, ink: Ink) -> bool {
    figure.layers.iter().any(|each| each.ink == ink && each.label.is_some())
}

/// The exact answer is dashed where it is a level or a position.
pub fn is_dashed(layer: &Layer) -> bool {
    layer.ink == Ink::Exact && matches!(layer.mark, Mark::Horizontal(_) | Mark::Vertical(_))
}

/// Where a line carries its symbol: at two points, staggered so that lines do not share them. A
/// line that lies on the floor there, among the tails of others, carries it at its top.
pub fn tags(strokes: &[[Point; 2]], ink: Ink) -> Vec<Point> {
    let turn = if let Ink::Series(index) = ink { (index % 6) as f64 } else { 2.5 };
    let point = |start: f64| {
        let (first, last) = (strokes.first()?[0].0, strokes.last()?[1].0);
        let x = first + (start + 0.07 * turn) * (last - first);
        let [from, to] = strokes.iter().find(|[from, to]| (from.0 <= x) != (to.0 <= x))?;
        Some((x, from.1 + (to.1 - from.1) * (x - from.0) / (to.0 - from.0)))
    };
    let clear: Vec<_> = [0.15, 0.6].into_iter().filter_map(point).filter(|at| at.1 > 0.1).collect();
    let top = || strokes.iter().flatten().copied().max_by(|one, other| one.1.total_cmp(&other.1));
    if clear.is_empty() { top().into_iter().collect() } else { clear }
}

/// Grey bars under coloured curves are a light shade, since a solid grey would drown the colours.
pub fn is_backdrop(figure: &Figure, ink: Ink) -> bool {
    let is_colored =
        |layer: &Layer| matches!((&layer.mark, layer.ink), (Mark::Line(_), Ink::Series(_)));
    ink == Ink::Muted && figure.layers.iter().any(is_colored)
}
