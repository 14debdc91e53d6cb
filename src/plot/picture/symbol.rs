//! Markers as shapes, which unlike a font's symbols are centred on their point in any viewer.

use std::f64::consts::TAU;

use svg::node::element::Path;

use super::marks::line;
use super::{PAPER, color};
use crate::report::{Ink, Point};

/// The shape of the symbol that an ink has on the screen.
pub fn symbol((x, y): Point, ink: Ink) -> Path {
    const ROUND: u32 = 16;
    let symbol = PAPER.marker(ink);
    // A regular polygon: its corners, their distance, and the first one's turn from the top.
    let (corners, radius, turn) = match symbol {
        '▲' | '△' => (3, 5.0, 0.0),
        '▼' | '▽' => (3, 5.0, 0.5),
        '■' | '□' | '×' => (4, 4.8, 0.125),
        '◆' | '◇' => (4, 4.6, 0.0),
        '•' => (ROUND, 1.8, 0.0),
        '·' => (ROUND, 0.8, 0.0),
        _ => (ROUND, 3.8, 0.0),
    };
    let corner = |index: u32| {
        let (sin, cos) = libm::sincos(TAU * (f64::from(index) / f64::from(corners) + turn));
        (x + radius * sin, y - radius * cos)
    };
    let (strokes, reach) = if symbol == '×' { (2, 2) } else { (corners, 1) };
    let strokes: Vec<_> =
        (0..strokes).map(|index| [corner(index), corner(index + reach)]).collect();
    let path = line(&strokes, ink, 1.2);
    if "□△◇▽○×".contains(symbol) { path } else { path.set("fill", color(ink)) }
}
