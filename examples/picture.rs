//! Draws docs/explorer.svg, the animation in the README: `cargo run --example picture`.
//!
//! The frames are the explorer's own drawing of real runs, at fixed seeds and steps.

use std::collections::BTreeMap;
use std::fmt::Write;

use buffon::engine::worker::{Snapshot, Update};
use buffon::engine::{Context, Pace, Request, Run, Settings};
use buffon::plot::{Colors, Look};
use buffon::task::Task;
use buffon::topics;
use buffon::tui::{App, Input, Start};
use color_eyre::Result;
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier};
use svg::node::element::{Element, Group, Path, Rectangle, Text};
use svg::{Document, Node};

const TOPICS: [&str; 4] = ["mcmc", "needle", "sampling", "bootstrap"];
const SCREEN: Rect = Rect::new(0, 0, 100, 28);
/// In pixels.
const CELL: (u16, u16) = (8, 16);
const FRAMES: u32 = 5;
/// The seconds for which a frame stays, and the last of a topic.
const STAY: (f64, f64) = (0.55, 2.6);
const PAPER: [u8; 3] = [0x14, 0x16, 0x1b];

fn main() -> Result<()> {
    let mut frames = Vec::new();
    for name in TOPICS {
        frames.extend(frames_of(name)?);
    }
    // Where nothing is animated, the first frame stays: make it a finished one.
    frames.rotate_left(FRAMES as usize - 1);
    let (width, height) = (SCREEN.width * CELL.0 + 16, SCREEN.height * CELL.1 + 16);
    let paper = Rectangle::new().set("x", -8).set("y", -8).set("rx", 8).set("fill", hex(PAPER));
    let mut document = Document::new()
        .set("viewBox", (-8, -8, width, height))
        .set("font-family", "DejaVu Sans Mono, Menlo, Consolas, monospace")
        .set("font-size", 13.3)
        .add(paper.set("width", width).set("height", height));
    let (length, mut start) = (frames.iter().map(|frame| frame.1).sum::<f64>(), 0.0);
    for (buffer, stay) in frames {
        let mut turn = Element::new("animate");
        let times = format!("0;{:.4};{:.4}", start / length, (start + stay) / length);
        let attributes = [
            ("attributeName", "display"),
            ("values", "none;inline;none"),
            ("keyTimes", &times),
            ("dur", &format!("{length:.2}s")),
            ("repeatCount", "indefinite"),
        ];
        attributes.into_iter().for_each(|(name, value)| turn.assign(name, value));
        let display = if start == 0.0 { "inline" } else { "none" };
        document.append(drawn(&buffer)?.set("display", display).add(turn));
        start += stay;
    }
    Ok(svg::save(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/explorer.svg"), &document)?)
}

/// A topic's first example at geometrically spaced steps, with the seconds for each.
fn frames_of(name: &str) -> Result<Vec<(Buffer, f64)>> {
    let (topic, task) = (topics::named(name)?, Task::default());
    let run = Run { topic, settings: Settings::resolve(topic, None, &[])?, seed: 4821 };
    let context = Context { seed: run.seed, memory: 1 << 30, figures: true, task: task.clone() };
    let mut simulation = (topic.build)(&run.settings, &context)?;
    let look = Look { colors: Colors::True, ..Look::default() };
    let mut app = App::new(run.clone(), Pace::Auto, look, Start::Run { stop_after: None });
    let frame = |frame: u32| {
        let (total, share) = (simulation.total(), f64::from(frame + 1) / f64::from(FRAMES + 1));
        let steps = (total as f64).powf(share).round() as u64;
        let status = simulation.advance(steps - simulation.steps(), &task)?;
        let report = simulation.report(&Request::default(), &task);
        let progress = Ok(Snapshot { report, steps, total, status });
        app.handle(Input::Update(Box::new(Update { job: 0, run: run.clone(), progress })));
        let mut buffer = Buffer::empty(SCREEN);
        app.draw(&mut buffer);
        Ok((buffer, if frame == FRAMES { STAY.1 } else { STAY.0 }))
    };
    (1..=FRAMES).map(frame).collect()
}

/// The front and the back. A shade becomes its share of the front, to be drawn as a full block.
fn colors(cell: &Cell) -> (String, String) {
    let rgb = |color, default| {
        if let Color::Rgb(red, green, blue) = color { [red, green, blue] } else { default }
    };
    let (front, back) = (rgb(cell.fg, [0xd8; 3]), rgb(cell.bg, PAPER));
    let quarters = ["░", "▒", "▓"]
        .iter()
        .position(|shade| *shade == cell.symbol())
        .map_or(4, |index| index as u16 + 1);
    let mix = |at: usize| {
        ((quarters * u16::from(front[at]) + (4 - quarters) * u16::from(back[at])) / 4) as u8
    };
    let (front, back) = (hex([0, 1, 2].map(mix)), hex(back));
    if cell.modifier.contains(Modifier::REVERSED) { (back, front) } else { (front, back) }
}

fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The rectangles of a symbol that is better drawn than left to a font: x, y, width, height.
fn rectangles(symbol: char) -> Vec<[u16; 4]> {
    const DOTS: [(u16, u16); 8] = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)];
    let (across, down) = ([0, 8, 8, 1], [4, 0, 1, 16]);
    match symbol {
        '\u{2800}'..='\u{28ff}' => (DOTS.iter().enumerate())
            .filter(|(bit, _)| u32::from(symbol) >> bit & 1 == 1)
            .map(|(_, (column, row))| [4 * column, 4 * row, 3, 3])
            .collect(),
        '▁'..='█' => {
            let height = 2 * (u32::from(symbol) - 0x2580) as u16;
            vec![[0, 16 - height, 8, height]]
        }
        '░'..='▓' => vec![[0, 0, 8, 16]],
        '─' => vec![across],
        '━' => vec![[0, 7, 8, 3]],
        '│' => vec![down],
        '┤' => vec![down, [0, 8, 4, 1]],
        '┬' => vec![across, [4, 8, 1, 5]],
        '└' => vec![[4, 0, 1, 9], [4, 8, 4, 1]],
        _ => Vec::new(),
    }
}

/// One path for each colour of background and of shape, then the runs of letters.
fn drawn(buffer: &Buffer) -> Result<Group> {
    let mut paths: BTreeMap<(bool, String), String> = BTreeMap::new();
    let mut words = Group::new();
    for (row, cells) in (0..).zip(buffer.content.chunks(SCREEN.width.into())) {
        let mut letters: BTreeMap<(String, bool), (String, String)> = BTreeMap::new();
        for (column, cell) in (0..).zip(cells) {
            let ((front, back), x, y) = (colors(cell), column * CELL.0, row * CELL.1);
            let symbol = cell.symbol().chars().next().unwrap_or(' ');
            let ground = (back != hex(PAPER)).then_some((false, &back, [0, 0, CELL.0, CELL.1]));
            let shapes = rectangles(symbol).into_iter().map(|shape| (true, &front, shape));
            for (is_front, color, [left, top, width, height]) in ground.into_iter().chain(shapes) {
                let path = paths.entry((is_front, color.clone())).or_default();
                write!(path, "M{} {}h{width}v{height}h-{width}z", x + left, y + top)?;
            }
            if symbol != ' ' && rectangles(symbol).is_empty() {
                let (text, places) =
                    letters.entry((front, cell.modifier.contains(Modifier::BOLD))).or_default();
                text.push(symbol);
                write!(places, "{x} ")?;
            }
        }
        for ((color, is_bold), (text, places)) in letters {
            let text =
                Text::new(text).set("x", places).set("y", row * CELL.1 + 12).set("fill", color);
            words.append(if is_bold { text.set("font-weight", "bold") } else { text });
        }
    }
    let paths =
        paths.into_iter().map(|((_, color), data)| Path::new().set("fill", color).set("d", data));
    Ok(paths.fold(Group::new(), Group::add).add(words))
}
