//! The marks of one panel in SVG.

use ratatui::layout::Rect;
use svg::Node;
use svg::node::element::{Group, Path, SVG};

use super::symbol::symbol;
use super::{PAPER, color, corner, text};
use crate::plot::manner::{is_backdrop, is_dashed, is_tagged, tags};
use crate::plot::projection::Projection;
use crate::report::{Bars, Figure, Grid, Ink, Layer, Mark, Point, Scale, Span};

/// Where the unit square lies, in pixels.
#[derive(Clone, Copy)]
pub struct Window {
    corner: Point,
    size: Point,
}

impl Window {
    /// An area of cells, less a gap at the top.
    pub fn of(area: Rect, gap: f64) -> Self {
        let ((x, y), (width, height)) = (corner(area.x, area.y), corner(area.width, area.height));
        Self { corner: (x, y + gap), size: (width, (height - gap).max(0.0)) }
    }

    pub fn place(self, (x, y): Point) -> Point {
        (self.corner.0 + x * self.size.0, self.corner.1 + (1.0 - y) * self.size.1)
    }

    fn rectangle(self, (left, right): Point, (low, high): Point) -> Vec<Point> {
        let corners = [(left, low), (left, high), (right, high), (right, low)];
        corners.map(|(x, y)| self.place((x.clamp(0.0, 1.0), y.clamp(0.0, 1.0)))).to_vec()
    }
}

const BAND_OPACITY: f64 = 0.22;
const BAR_OPACITY: f64 = 0.8;

pub fn draw(group: &mut Group, projection: &Projection, layers: &[&Layer], window: Window) {
    let mut layers = layers.to_vec();
    layers.sort_by_key(|layer| match layer.mark {
        Mark::Bars(_) | Mark::Band(_) | Mark::Density(_) => 0,
        Mark::Label(..) => 2,
        _ => 1,
    });
    for layer in layers {
        let ink = layer.ink;
        let placed = |points: &[Point]| -> Vec<Point> {
            projection.points(points).into_iter().map(|point| window.place(point)).collect()
        };
        match &layer.mark {
            Mark::Bars(each) => group.append(bars(projection, each, ink, window)),
            Mark::Density(grid) => density(group, projection, grid, ink, window),
            Mark::Band(_) => group.append(band(projection, layer, window)),
            Mark::Dots(points) => group.append(dots(&placed(points), ink)),
            Mark::Markers(points) => {
                placed(points).into_iter().for_each(|at| group.append(symbol(at, ink)))
            }
            Mark::Label(point, label) => {
                for at in placed(&[*point]) {
                    // A white outline lifts it off the lines behind it.
                    let label = text(label, at, "middle", ink).set("font-weight", "bold");
                    group.append(label.clone().set("stroke", "#fff").set("stroke-width", 6));
                    group.append(label);
                }
            }
            mark => {
                let strokes = projection.strokes(mark);
                let mut pixels: Vec<_> =
                    strokes.iter().map(|ends| ends.map(|end| window.place(end))).collect();
                if matches!(mark, Mark::Arrows(_)) {
                    pixels.extend(pixels.clone().into_iter().flat_map(barbs));
                }
                group.append(stroke(&pixels, layer));
                if is_tagged(projection.figure, layer, PAPER) {
                    tags(&strokes, ink)
                        .into_iter()
                        .for_each(|at| group.append(symbol(window.place(at), ink)));
                }
            }
        }
    }
}

/// A sample of a layer for the legend, from a point rightwards.
pub fn swatch(group: &mut Group, figure: &Figure, layer: &Layer, (x, y): Point) {
    let (ink, middle) = (layer.ink, (x + 9.0, y));
    let patch = [vec![(x, y - 5.0), (x + 18.0, y - 5.0), (x + 18.0, y + 5.0), (x, y + 5.0)]];
    match layer.mark {
        Mark::Bars(_) | Mark::Density(_) => group.append(fill(&patch, ink, BAR_OPACITY)),
        Mark::Band(_) => group.append(fill(&patch, ink, BAND_OPACITY)),
        Mark::Dots(_) => group.append(dots(&[(x + 5.0, y + 2.0), (x + 13.0, y - 2.0)], ink)),
        Mark::Markers(_) | Mark::Label(..) => group.append(symbol(middle, ink)),
        _ => group.append(stroke(&[[(x, y), (x + 18.0, y)]], layer)),
    }
    if is_tagged(figure, layer, PAPER) {
        group.append(symbol(middle, ink));
    }
}

fn barbs([from, to]: [Point; 2]) -> [[Point; 2]; 2] {
    let angle = libm::atan2(from.1 - to.1, from.0 - to.0);
    [angle - 0.4, angle + 0.4]
        .map(|way| [to, (to.0 + 11.0 * libm::cos(way), to.1 + 11.0 * libm::sin(way))])
}

fn command(letter: char, (x, y): Point) -> String {
    format!("{letter}{x:.2} {y:.2}")
}

/// Strokes that meet are joined, so that dashes run on around corners.
pub fn line(strokes: &[[Point; 2]], ink: Ink, width: f64) -> Path {
    let (mut data, mut pen) = (String::new(), String::new());
    for &[from, to] in strokes {
        if command('M', from) != pen {
            data += &command('M', from);
        }
        data += &command('L', to);
        pen = command('M', to);
    }
    let path = Path::new().set("d", data).set("fill", "none").set("stroke", color(ink));
    path.set("stroke-width", width).set("stroke-linecap", "round").set("stroke-linejoin", "round")
}

pub fn stroke(strokes: &[[Point; 2]], layer: &Layer) -> Path {
    let is_thin = layer.ink == Ink::Muted || matches!(layer.mark, Mark::Trace(_));
    let path = line(strokes, layer.ink, if is_thin { 0.8 } else { 1.6 });
    if is_dashed(layer) { path.set("stroke-dasharray", "5 5") } else { path }
}

fn dots(points: &[Point], ink: Ink) -> Path {
    let strokes: Vec<_> = points.iter().map(|&(x, y)| [(x, y), (x + 0.01, y)]).collect();
    line(&strokes, ink, if points.len() > 300 { 2.8 } else { 4.5 }).set("opacity", 0.8)
}

fn fill(polygons: &[Vec<Point>], ink: Ink, opacity: f64) -> Path {
    let mut data = String::new();
    for polygon in polygons.iter().filter(|each| each.iter().all(|at| (at.0 + at.1).is_finite())) {
        let letters = std::iter::once('M').chain(std::iter::repeat('L'));
        data.extend(letters.zip(polygon).map(|(letter, &point)| command(letter, point)));
        data.push('Z');
    }
    Path::new().set("d", data).set("fill", color(ink)).set("opacity", format!("{opacity:.2}"))
}

fn bars(projection: &Projection, bars: &Bars, ink: Ink, window: Window) -> Path {
    let is_discrete = matches!(projection.figure.x.scale, Scale::Whole | Scale::Names(_));
    let gap = if is_discrete { 0.06 } else { 0.0 };
    let edge = |index: f64| projection.x(bars.start + bars.width * index);
    let bar = |(index, &height): (usize, &f64)| {
        let across = (edge(index as f64 + gap), edge(index as f64 + 1.0 - gap));
        window.rectangle(across, (projection.y(0.0), projection.y(height)))
    };
    let drawn = bars.heights.iter().enumerate().filter(|each| *each.1 != 0.0).map(bar);
    let is_backdrop = is_backdrop(projection.figure, ink);
    fill(&drawn.collect::<Vec<_>>(), ink, if is_backdrop { BAND_OPACITY } else { BAR_OPACITY })
}

/// In a viewport of its own, which clips it.
fn band(projection: &Projection, layer: &Layer, window: Window) -> SVG {
    let Window { corner: (x, y), size } = window;
    let inner = Window { corner: (0.0, 0.0), size };
    let spans = if let Mark::Band(spans) = &layer.mark { spans.as_slice() } else { &[] };
    let outline = |stretch: Vec<Span>| {
        let back = stretch.iter().rev().map(|span| (span.x, span.low));
        let around = stretch.iter().map(|span| (span.x, span.high)).chain(back);
        around.map(|(x, y)| inner.place((x, y.clamp(-50.0, 50.0)))).collect()
    };
    let outlines: Vec<_> = projection.stretches(spans).into_iter().map(outline).collect();
    let viewport = SVG::new().set("x", x).set("y", y).set("width", size.0).set("height", size.1);
    viewport.add(fill(&outlines, layer.ink, BAND_OPACITY))
}

/// One path for each shade, so that neighbouring cells leave no seams.
fn density(group: &mut Group, projection: &Projection, grid: &Grid, ink: Ink, window: Window) {
    const SHADES: usize = 16;
    let (columns, mut shades) = (grid.columns.max(1), vec![Vec::new(); SHADES + 1]);
    let rows = (grid.values.len() / columns).max(1);
    let peak = grid.values.iter().copied().filter(|value| value.is_finite()).fold(0.0, f64::max);
    let edges = |(low, high): Point, index: usize, count: usize| {
        [index, index + 1].map(|edge| low + (high - low) * edge as f64 / count as f64)
    };
    for (index, value) in grid.values.iter().enumerate() {
        let across = edges(grid.x, index % columns, columns).map(|x| projection.x(x));
        let up = edges(grid.y, index / columns, rows).map(|y| projection.y(y));
        let shade = ((value / peak).sqrt() * SHADES as f64).round() as usize;
        shades[shade.min(SHADES)].push(window.rectangle(across.into(), up.into()));
    }
    for (shade, cells) in shades.iter().enumerate().skip(1) {
        group.append(fill(cells, ink, BAR_OPACITY * shade as f64 / SHADES as f64));
    }
}
