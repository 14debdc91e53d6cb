//! Figures as SVG, and as PNG through resvg and an embedded font.

mod frame;
mod marks;
mod symbol;

use std::path::Path;

use resvg::tiny_skia;
use resvg::usvg::{self, Font, FontData, FontFamily, FontKey, FontResolver};
use svg::node::element::{Group, Rectangle, Text};
use svg::{Document, Node};

use super::look::hue;
use super::scene::Scene;
use super::{Colors, Glyphs, Look, View};
use crate::error::{Error, Result};
use crate::refuse;
use crate::report::{Figure, Ink, Point};

/// The layout's character cell, in pixels.
const CELL: Point = (8.0, 16.0);
/// A figure, in cells.
const SIZE: (u16, u16) = (68, 22);
const PAPER: Look = Look { glyphs: Glyphs::Braille, colors: Colors::True };
const MARGIN: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Svg,
    Png,
}

impl Format {
    /// By the file's extension.
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
            Some("svg") => Ok(Self::Svg),
            Some("png") => Ok(Self::Png),
            _ => refuse!("a picture's name must end in .svg or .png, not `{}`", path.display()),
        }
    }

    /// The figures two abreast on white, over a caption such as the command that made them.
    pub fn render(self, figures: &[Figure], caption: &str) -> Result<Vec<u8>> {
        if figures.is_empty() {
            refuse!("this run has no figures to draw");
        }
        let svg = document(figures, caption).to_string();
        match self {
            Self::Svg => Ok(svg.into_bytes()),
            Self::Png => png(&svg),
        }
    }
}

fn document(figures: &[Figure], caption: &str) -> Document {
    let abreast = figures.len().min(2);
    let pitch = corner(SIZE.0, SIZE.1);
    let pitch = (pitch.0 + 1.5 * MARGIN, pitch.1 + MARGIN);
    let width = abreast as f64 * pitch.0 + MARGIN / 2.0;
    let bottom = figures.len().div_ceil(abreast) as f64 * pitch.1 + MARGIN;
    let caption = PAPER.wrap(caption, (width / 6.5) as usize);
    let caption = &caption[..caption.len().min(6)];
    let height = bottom + 14.0 * caption.len() as f64;
    let mut document = Document::new()
        .set("viewBox", (0.0, 0.0, width, height))
        .set("width", width)
        .set("height", height)
        .set("font-family", "DejaVu Sans, Verdana, sans-serif")
        .set("font-size", 12)
        .add(Rectangle::new().set("width", width).set("height", height).set("fill", "#fff"));
    for (index, figure) in figures.iter().enumerate() {
        let scene = Scene::new(figure, View::of(figure), SIZE, PAPER);
        let (x, y) = ((index % abreast) as f64 * pitch.0, (index / abreast) as f64 * pitch.1);
        let mut group = Group::new();
        group.assign("transform", format!("translate({} {})", x + MARGIN, y + MARGIN));
        frame::draw(&mut group, &scene);
        document.append(group);
    }
    for (row, line) in caption.iter().enumerate() {
        let line = text(line, (MARGIN, bottom - 4.0 + 14.0 * row as f64), "start", Ink::Muted);
        document.append(line.set("font-size", 10));
    }
    document
}

fn png(svg: &str) -> Result<Vec<u8>> {
    const ZOOM: f32 = 2.0;
    let failure = |reason: String| Error::new(format!("cannot draw the picture: {reason}"));
    let resolvers = usvg::Resolvers { font: &DejaVu, ..Default::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers);
    let tree = tree.map_err(|error| failure(error.to_string()))?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| side * ZOOM);
    let pixmap = tiny_skia::Pixmap::new(width as u32, height as u32);
    let mut pixmap = pixmap.ok_or_else(|| failure("it is too large".to_owned()))?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(ZOOM, ZOOM), &mut pixmap.as_mut());
    pixmap.encode_png().map_err(|error| failure(error.to_string()))
}

/// The embedded faces: regular, bold and monospaced.
struct DejaVu;

impl FontResolver for DejaVu {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let is_monospaced = font.families().contains(&FontFamily::Monospace);
        Some(FontKey(if is_monospaced { 2 } else { u64::from(font.weight() > 400) }))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn load(&self, FontKey(key): FontKey) -> Option<FontData> {
        let faces = [dejavu::sans::regular(), dejavu::sans::bold(), dejavu::sans_mono::regular()];
        faces.get(key as usize).map(|&face| FontData::new(face, 0))
    }
}

/// The top left corner of a cell.
fn corner(column: u16, row: u16) -> Point {
    (f64::from(column) * CELL.0, f64::from(row) * CELL.1)
}

/// The middle of a cell's left side.
fn beside(column: u16, row: u16) -> Point {
    (corner(column, row).0, corner(column, row).1 + CELL.1 / 2.0)
}

fn color(ink: Ink) -> String {
    format!("#{:06x}", hue(ink).map_or(0x1a_1a1a, |(rgb, _)| rgb))
}

/// Text whose height is centred on a point.
fn text(content: &str, (x, y): Point, anchor: &str, ink: Ink) -> Text {
    Text::new(PAPER.text(content))
        .set("x", format!("{x:.1}"))
        .set("y", format!("{:.1}", y + 4.2))
        .set("text-anchor", anchor)
        .set("fill", color(ink))
}
