//! The one symbol and style that best show what a cell holds.

use ratatui::style::{Color, Style};

use super::canvas::{Dots, Pen, Spot, is_lettered};
use super::fills::{Bar, Fill, backdrop, depth, pattern};
use super::strokes::pen_for;
use crate::plot::manner::{is_backdrop, is_dashed, is_flagged, is_tagged};
use crate::plot::{Colors, Glyphs, Look};
use crate::report::{Figure, Ink, Layer, Mark};

pub fn of(spot: &Spot, look: Look) -> Option<(char, Style)> {
    let gives_way = |dots: &Dots| match (dots.pen, spot.fill) {
        (_, Fill::Empty) => false,
        (Pen::Edge, _) => true,
        // A cell cannot show both. Half-full ones keep the bar, or a histogram that follows its curve
        // would be a staircase of whole cells.
        (Pen::Curve, Fill::Bar(bar)) => {
            (3..=5).contains(&bar.eighths) && look.glyphs == Glyphs::Braille
        }
        (Pen::Level, Fill::Bar(bar)) => bar.eighths < 7,
        _ => false,
    };
    let dots = spot.dots.filter(|dots| !gives_way(dots));
    let over = spot.symbol.or(dots.map(|dots| (dotted(dots, look), dots.ink)));
    match (over, spot.fill) {
        (None, Fill::Bar(bar)) => Some(block(bar, look)),
        (Some((symbol, ink)), Fill::Bar(bar)) => Some(over_bar(symbol, ink, bar, look)),
        (Some((symbol, ink)), _) => Some((symbol, look.style(ink))),
        (None, Fill::Shade(level, ink)) => Some((shade(level, look), look.style(ink))),
        (None, Fill::Empty) => None,
    }
}

/// A curve in front of a bar, which becomes the cell's background if it fills most of it.
fn over_bar(symbol: char, ink: Ink, bar: Bar, look: Look) -> (char, Style) {
    let ground = if bar.eighths >= 4 { Some(bar.color) } else { bar.behind };
    let style = match ground.filter(|_| look.has_grounds()) {
        None => look.style(ink),
        // Grey would be lost on a colour, so it is cut out of it instead.
        Some(ground) if ink == Ink::Muted || ground == Color::Reset => {
            Style::new().fg(ground).reversed()
        }
        Some(ground) if ink == bar.ink => Style::new().bg(ground),
        Some(ground) => look.style(ink).bg(ground),
    };
    (symbol, style)
}

fn nth(symbols: &str, index: usize) -> char {
    symbols.chars().cycle().nth(index).unwrap_or(' ')
}

fn shade(level: u8, look: Look) -> char {
    nth(look.pick(" ░▒▓█", " ░▒▓█", " .:+#"), level.into())
}

/// A whole cell of a bar.
fn solid(pattern: usize, look: Look) -> char {
    let patterns = if look.colors == Colors::None { "█▒░▓" } else { "█" };
    nth(look.pick(patterns, patterns, "#%=@"), pattern)
}

fn block(bar: Bar, look: Look) -> (char, Style) {
    let (eighths, style) = (usize::from(bar.eighths), Style::new().fg(bar.color));
    let behind = bar.behind.filter(|_| look.has_grounds());
    let (solid, over) = (solid(bar.pattern, look), behind.map_or(style, |color| style.bg(color)));
    let rising = look.pick(" ▁▂▃▄▅▆▇█", " __▄▄▄███", " __..::##");
    if bar.hangs && eighths < 8 && look.glyphs == Glyphs::Braille && look.has_grounds() {
        return (nth(rising, 8 - eighths), over.reversed());
    }
    let hanging = look.pick(" ▔▔▀▀▀███", "  ▀▀▀▀███", " ''\"\"\"###");
    match nth(if bar.hangs { hanging } else { rising }, eighths) {
        '█' | '#' => (solid, style),
        _ if !matches!(solid, '█' | '#') && eighths >= look.pick(4, 4, 3) => (solid, style),
        part => (part, over),
    }
}

fn dotted(Dots { bits, ink, pen }: Dots, look: Look) -> char {
    /// Braille's own bit for each of ours.
    const BRAILLE: [u32; 8] = [0x40, 0x04, 0x02, 0x01, 0x80, 0x20, 0x10, 0x08];
    let (left, right) = (bits & 15, bits >> 4);
    let rows = left | right;
    let halves = usize::from(rows & 3 > 0) + 2 * usize::from(rows & 12 > 0);
    match (look.glyphs, pen) {
        (Glyphs::Braille, _) => {
            let raised = (0..8).filter(|bit| bits >> bit & 1 == 1).map(|bit| BRAILLE[bit]);
            char::from_u32(0x2800 + raised.sum::<u32>()).unwrap_or(' ')
        }
        (Glyphs::Blocks, _) if ink == Ink::Muted => '·',
        (Glyphs::Blocks, _) => nth(" ▄▀█", halves),
        (Glyphs::Ascii, Pen::Letter(letter)) => letter,
        (Glyphs::Ascii, Pen::Body(letter)) if rows.count_ones() > 2 => letter,
        (Glyphs::Ascii, Pen::Level) => '=',
        (Glyphs::Ascii, Pen::Scatter) => nth(" .':", halves),
        (Glyphs::Ascii, _) => match rows.count_ones() {
            0..=2 if rows == 1 => '_',
            0..=2 if rows & 7 == 0 => '\'',
            0..=2 => '-',
            _ if left == 0 || right == 0 || (left & right).count_ones() > 1 => '|',
            _ if left < right => '/',
            _ => '\\',
        },
    }
}

/// Two columns that look like a layer, for the legend.
pub fn swatch(figure: &Figure, layer: &Layer, look: Look) -> (String, Style) {
    let (ink, marker) = (layer.ink, look.marker(layer.ink));
    let drawn = |bits, pen| dotted(Dots { bits, ink, pen }, look);
    let pen = pen_for(figure, layer, look, false);
    let level = drawn(0x44, pen);
    let pair = match layer.mark {
        Mark::Bars(_) if is_backdrop(figure, ink) => [shade(backdrop(look), look); 2],
        Mark::Bars(_) => [solid(pattern(figure, ink), look); 2],
        Mark::Band(_) => [shade(depth(figure, layer), look); 2],
        Mark::Density(_) => [shade(1, look), shade(3, look)],
        Mark::Dots(_) if !is_lettered(figure, layer, look) => [drawn(0x42, Pen::Scatter); 2],
        Mark::Dots(_) | Mark::Markers(_) | Mark::Label(..) => [' ', marker],
        Mark::Vertical(_) => [' ', drawn(if is_dashed(layer) { 0x0d } else { 0x0f }, pen)],
        _ if is_dashed(layer) => [drawn(0x04, pen); 2],
        _ if matches!(pen, Pen::Body(_)) => [marker; 2],
        _ if is_tagged(figure, layer, look) || is_flagged(figure, layer, look) => [level, marker],
        _ => [level; 2],
    };
    (pair.iter().collect(), look.style(ink))
}
