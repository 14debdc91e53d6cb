//! A figure's layout, in units of a character, for cells and SVG alike.

use ratatui::layout::Rect;

use super::heading::Heading;
use super::projection::Projection;
use super::text::width;
use super::ticks::{Room, Tick, on_rows, ticks};
use super::{Look, View};
use crate::report::{Figure, Ink, Interval, Layer, Mark, Scale, number};

pub struct Scene<'a> {
    pub heading: Heading<'a>,
    pub projection: Projection<'a>,
    /// The panels, and under them a row for each interval.
    pub plot: Rect,
    pub panels: Vec<Panel<'a>>,
    pub intervals: Vec<&'a Interval>,
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    /// The row for the name of the x axis, if it has one to itself.
    pub x_name_row: Option<u16>,
    /// The counts of what is out of view, for the left and the right end of the x axis.
    pub outside: [String; 2],
}

/// The whole plot, or one lane of it.
pub struct Panel<'a> {
    pub area: Rect,
    pub layers: Vec<&'a Layer>,
    /// A lane's name, which goes to its right.
    pub name: Option<(String, Ink)>,
}

/// A cell is twice as tall as it is wide.
const ASPECT: f64 = 2.0;

/// The rows below which a figure is too cramped to read.
pub fn least_height(figure: &Figure, columns: u16, look: Look) -> u16 {
    if let Some(lines) = text_of(figure) {
        return lines.len().min(12) as u16 + 1;
    }
    let lanes = lanes(figure).len().min(4) as u16;
    let rows = intervals(figure).len().min(8) as u16;
    let around = heading(figure, lanes > 1, (columns, 3), look).rows + 2 + rows;
    around + (lanes * lane_height(figure)).max(if rows > 0 { 4 } else { 5 })
}

/// Lanes that are stacked have their names beside them, and not in the legend.
fn heading(figure: &Figure, is_stacked: bool, size: (u16, u16), look: Look) -> Heading<'_> {
    let is_keyed = |layer: &&Layer| layer.label.is_some() && !(is_stacked && layer.lane.is_some());
    Heading::new(figure, &figure.layers.iter().filter(is_keyed).collect::<Vec<_>>(), size, look)
}

pub fn text_of(figure: &Figure) -> Option<&[String]> {
    figure.layers.iter().find_map(|layer| match &layer.mark {
        Mark::Text(lines) => Some(lines.as_slice()),
        _ => None,
    })
}

fn intervals(figure: &Figure) -> Vec<&Interval> {
    let each = figure.layers.iter().flat_map(|layer| match &layer.mark {
        Mark::Intervals(intervals) => intervals.as_slice(),
        _ => &[],
    });
    each.collect()
}

fn lanes(figure: &Figure) -> Vec<usize> {
    let layers = figure.layers.iter().filter(|_| !figure.shares_plot);
    let mut lanes: Vec<_> = layers.filter_map(|layer| layer.lane).collect();
    lanes.sort_unstable();
    lanes.dedup();
    lanes
}

fn has_bars(figure: &Figure) -> bool {
    figure.layers.iter().any(|layer| matches!(layer.mark, Mark::Bars(_)))
}

/// The rows that a lane needs. With fewer, lanes overprint.
fn lane_height(figure: &Figure) -> u16 {
    if has_bars(figure) { 1 } else { 2 }
}

impl<'a> Scene<'a> {
    /// Places are counted from the figure's top left corner.
    pub fn new(figure: &'a Figure, view: View, (columns, rows): (u16, u16), look: Look) -> Self {
        let has_axis = figure.x.scale != Scale::Hidden;
        let has_name = has_axis && !figure.x.label.is_empty();
        let lanes = lanes(figure);
        let footer =
            2 * u16::from(has_axis) + u16::from(has_name && rows >= 15 + lanes.len().min(8) as u16);
        let mut intervals = intervals(figure);
        let heading =
            |is_stacked| heading(figure, is_stacked, (columns, (rows / 4).clamp(3, 6)), look);
        let needed = lanes.len() * usize::from(lane_height(figure)) + intervals.len();
        let body = |heading: &Heading| rows.saturating_sub(heading.rows + footer);
        let is_stacked = lanes.len() > 1 && needed <= body(&heading(true)).into();
        let heading = heading(is_stacked);
        intervals.truncate(body(&heading).saturating_sub(2).into());
        let mut panels = panels(figure, if is_stacked { &lanes } else { &[] }, columns, look);
        let panel_rows = (body(&heading) - intervals.len() as u16) / panels.len() as u16;

        let mut view =
            if has_bars(figure) { with_zero_between_rows(view, panel_rows) } else { view };
        let names = panels.iter().filter_map(|panel| Some(width(&panel.name.as_ref()?.0) + 1));
        let right = names.max().unwrap_or(0) as u16;
        let y_ticks = |view: View| ticks(&figure.y.scale, view.y, Room::Rows(panel_rows), look);
        let mut left = gutter(figure, &y_ticks(view), &intervals, look).min(columns / 2);
        if figure.equal_scales {
            let across = f64::from(columns.saturating_sub(left + right));
            view = with_equal_scales(view, across, ASPECT * f64::from(panel_rows));
            left = gutter(figure, &y_ticks(view), &intervals, look).min(columns / 2);
        }
        // Rows that the lanes cannot share evenly go between them, or else under the plot.
        let (count, top) = (panels.len() as u16, heading.rows);
        let spare = body(&heading) - intervals.len() as u16 - panel_rows * count;
        let pitch = panel_rows + u16::from(count > 2 && spare == count - 1);
        let height = pitch * (count - 1) + panel_rows + intervals.len() as u16;
        let plot = Rect::new(left, top, columns.saturating_sub(left + right), height);
        for (index, panel) in (0..).zip(&mut panels) {
            panel.area = Rect { y: top + index * pitch, height: panel_rows, ..plot };
        }
        let projection = Projection { figure, view };
        Self {
            x_ticks: ticks(&figure.x.scale, view.x, Room::Columns(plot.width), look),
            y_ticks: y_ticks(view),
            x_name_row: Some(plot.bottom() + 2).filter(|&row| has_name && row < rows),
            outside: outside(&projection, look),
            heading,
            projection,
            plot,
            panels,
            intervals,
        }
    }

    /// Widens the y range a little, so that the same number of rows lies between all its ticks.
    pub fn with_ticks_on_rows(mut self) -> Self {
        let Projection { figure, view } = &mut self.projection;
        let (rows, is_anchored) = (self.panels[0].area.height, has_bars(figure));
        if self.y_ticks.len() > 2 && !figure.equal_scales && !(is_anchored && view.y.0 < 0.0) {
            let room = usize::from(self.plot.x.saturating_sub(1));
            let fits = |ticks: &[Tick]| ticks.iter().all(|tick| width(&tick.label) <= room);
            let even = on_rows(&figure.y.scale, view.y, rows, is_anchored);
            if let Some(even) = even.filter(|(_, ticks)| fits(ticks)) {
                (view.y, self.y_ticks) = even;
            }
        }
        self
    }

    /// The intervals, each with its row and its ends as shares of the axis.
    pub fn interval_rows(&self) -> impl Iterator<Item = (u16, &Interval, [f64; 2])> {
        let first = self.plot.bottom() - self.intervals.len() as u16;
        (first..).zip(&self.intervals).map(|(row, &interval)| {
            (row, interval, [interval.ends.0, interval.ends.1].map(|end| self.projection.x(end)))
        })
    }
}

/// One panel for each lane, or one for everything. They are placed later.
fn panels<'a>(figure: &'a Figure, lanes: &[usize], columns: u16, look: Look) -> Vec<Panel<'a>> {
    if lanes.is_empty() {
        return vec![Panel {
            area: Rect::ZERO,
            layers: uncrowded(figure, columns, look),
            name: None,
        }];
    }
    let panel = |&lane: &usize| {
        let layers = figure.layers.iter().filter(|layer| layer.lane.is_none_or(|own| own == lane));
        let own = || layers.clone().filter(|layer| layer.lane.is_some());
        let name = own().find_map(|layer| Some((layer.label.clone()?, layer.ink)));
        let name = name.or_else(|| own().next().map(|layer| ((lane + 1).to_string(), layer.ink)));
        let name = name.map(|(name, ink)| (look.fit(&name, usize::from(columns / 4)), ink));
        Panel { area: Rect::ZERO, layers: layers.collect(), name }
    };
    lanes.iter().map(panel).collect()
}

/// The layers, less the earliest of the spare ones if they would crowd the plot.
fn uncrowded(figure: &Figure, columns: u16, look: Look) -> Vec<&Layer> {
    let room = usize::from(columns) * look.pick(3, 1, 1) / 4;
    let spares = figure.layers.iter().filter(|layer| layer.is_spare).count();
    let mut surplus = 0..spares.saturating_sub(room);
    figure.layers.iter().filter(|layer| !layer.is_spare || surplus.next().is_none()).collect()
}

/// The columns left of the plot. Short labels get a fixed room, so that the plot seldom shifts.
fn gutter(figure: &Figure, ticks: &[Tick], intervals: &[&Interval], look: Look) -> u16 {
    let labels = ticks.iter().map(|tick| width(&tick.label).max(4));
    let names = intervals.iter().map(|interval| width(&look.fit(&interval.name, 14)));
    let least = if figure.y.scale == Scale::Hidden { None } else { Some(4) };
    labels.chain(names).chain(least).max().map_or(0, |widest| widest as u16 + 1)
}

/// Bars can only start from the edge of a cell.
fn with_zero_between_rows(view: View, rows: u16) -> View {
    let ((low, high), rows) = (view.y, f64::from(rows));
    if low >= 0.0 || high <= 0.0 || rows < 2.0 {
        return view;
    }
    let below = (rows * -low / (high - low)).round().clamp(1.0, rows - 1.0);
    let unit = (-low / below).max(high / (rows - below));
    View { y: (-below * unit, (rows - below) * unit), ..view }
}

fn with_equal_scales(View { x, y }: View, across: f64, up: f64) -> View {
    let (across, up) = (across.max(1.0), up.max(1.0));
    let unit = ((x.1 - x.0) / across).max((y.1 - y.0) / up);
    let widen = |(low, high): (f64, f64), length: f64| {
        (low.midpoint(high) - unit * length / 2.0, low.midpoint(high) + unit * length / 2.0)
    };
    View { x: widen(x, across), y: widen(y, up) }
}

fn outside(projection: &Projection, look: Look) -> [String; 2] {
    let [left, right, below, above] = projection.outside();
    let count = |before: &str, count: u64, after: &str| {
        (count > 0).then(|| look.text(&format!("{before}{}{after}", number::count(count))))
    };
    let right = [count("▾", below, ""), count("▴", above, ""), count("", right, "▸")];
    let right: Vec<_> = right.into_iter().flatten().collect();
    [count("◂", left, "").unwrap_or_default(), right.join(" ")]
}
