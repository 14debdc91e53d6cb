//! The ranges that a figure shows, and holding them steady from frame to frame.

use std::collections::HashMap;

use crate::report::{Axis, Figure, Ink, Layer, Mark, Point, Scale};

pub type Range = (f64, f64);

/// Ranges along the axes, so in powers of ten on a log axis. They are finite and never empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub x: Range,
    pub y: Range,
}

/// Beyond this, differences of coordinates would overflow.
const HUGE: f64 = 1e300;

/// A value's place along an axis.
pub fn along(scale: &Scale, value: f64) -> f64 {
    if *scale == Scale::Log { libm::log10(value) } else { value }
}

impl View {
    /// The ranges that the figure asks for, or else those of its marks without wild outliers.
    pub fn of(figure: &Figure) -> Self {
        let (mut across, mut up, mut bars) = (Extent::NONE, Extent::NONE, Extent::NONE);
        let corners: Vec<_> = figure.layers.iter().map(|layer| corners(&layer.mark)).collect();
        let layers = || figure.layers.iter().map(|layer| &layer.mark).zip(&corners);
        for (mark, points) in layers() {
            let fence = if matches!(mark, Mark::Dots(_)) { fence(mark) } else { None };
            across.cover(points.iter().map(|point| along(&figure.x.scale, point.0)), fence);
        }
        let has_points = layers().any(|(mark, _)| {
            matches!(mark, Mark::Dots(_) | Mark::Markers(_) | Mark::Label(..) | Mark::Intervals(_))
        });
        let x = across.range(&figure.x, if has_points { 0.03 } else { 0.0 });
        for (layer, points) in
            figure.layers.iter().zip(&corners).filter(|each| !is_outgrown(each.0, figure))
        {
            let mark = &layer.mark;
            let is_hidden = |at: f64| at < x.0 || at > x.1;
            let shown = points.iter().filter(|point| !is_hidden(along(&figure.x.scale, point.0)));
            let extent = if matches!(mark, Mark::Bars(_)) { &mut bars } else { &mut up };
            extent.cover(shown.map(|point| along(&figure.y.scale, point.1)), fence(mark));
        }
        let stands_on_zero = bars.0 == 0.0 && up.0 >= 0.0;
        if stands_on_zero && bars.1 > 0.0 {
            // A density with a pole would flatten the histogram under it.
            up.1 = up.1.min(3.0 * bars.1);
        }
        up.cover([bars.0, bars.1].into_iter(), None);
        let mut y = up.range(&figure.y, 0.04);
        if figure.y.range.is_none() && figure.y.scale != Scale::Log && up.0 == 0.0 {
            y.0 = if matches!(figure.y.scale, Scale::Names(_)) { y.0 } else { 0.0 };
        }
        Self { x, y }
    }
}

/// A chain's warm-up, which may start far away, sets the range only until the rest is longer.
fn is_outgrown(layer: &Layer, figure: &Figure) -> bool {
    let length = |layer: &Layer| match &layer.mark {
        Mark::Trace(spans) => spans.first().zip(spans.last()).map(|(first, last)| last.x - first.x),
        _ => None,
    };
    let kept = figure.layers.iter().filter(|other| other.ink != Ink::Muted).filter_map(length);
    layer.ink == Ink::Muted
        && length(layer).is_some_and(|own| kept.into_iter().any(|other| other > 2.0 * own))
}

/// The points that a range has to cover. A NaN coordinate puts no demand on its axis.
fn corners(mark: &Mark) -> Vec<Point> {
    const FREE: f64 = f64::NAN;
    match mark {
        Mark::Line(points) | Mark::Dots(points) | Mark::Markers(points) => points.clone(),
        Mark::Segments(segments) | Mark::Arrows(segments) => segments.concat(),
        Mark::Band(spans) | Mark::Trace(spans) => {
            spans.iter().flat_map(|span| [(span.x, span.low), (span.x, span.high)]).collect()
        }
        Mark::Bars(bars) => {
            let centre = |index: usize| bars.start + bars.width * (index as f64 + 0.5);
            let tops = bars.heights.iter().enumerate().map(|(index, &top)| (centre(index), top));
            tops.chain([(bars.start, FREE), (bars.range().1, FREE), (FREE, 0.0)]).collect()
        }
        Mark::Density(grid) => vec![(grid.x.0, grid.y.0), (grid.x.1, grid.y.1)],
        Mark::Vertical(x) => vec![(*x, FREE)],
        Mark::Horizontal(y) => vec![(FREE, *y)],
        Mark::Intervals(intervals) => {
            intervals.iter().flat_map(|each| [(each.ends.0, FREE), (each.ends.1, FREE)]).collect()
        }
        Mark::Label(point, _) => vec![*point],
        Mark::Text(_) => Vec::new(),
    }
}

/// How many widths of its bulk away a value is wild. A chain's start is worth seeing from afar.
fn fence(mark: &Mark) -> Option<f64> {
    match mark {
        Mark::Dots(_) => Some(5.0),
        Mark::Trace(_) => Some(10.0),
        _ => None,
    }
}

struct Extent(f64, f64);

impl Extent {
    const NONE: Self = Self(f64::INFINITY, f64::NEG_INFINITY);

    fn cover(&mut self, values: impl Iterator<Item = f64>, fence: Option<f64>) {
        let mut values: Vec<f64> = values.filter(|value| value.abs() < HUGE).collect();
        if let Some(fence) = fence.filter(|_| values.len() >= 40) {
            let (tail, last) = (values.len() / 20, values.len() - 1);
            let low = *values.select_nth_unstable_by(tail, f64::total_cmp).1;
            let high = *values.select_nth_unstable_by(last - tail, f64::total_cmp).1;
            let reach = if high > low { fence * (high - low) } else { f64::INFINITY };
            values.retain(|value| (low - reach..=high + reach).contains(value));
        }
        for value in values {
            *self = Self(self.0.min(value), self.1.max(value));
        }
    }

    fn range(&self, axis: &Axis, margin: f64) -> Range {
        let asked = axis.range.map(|ends| (along(&axis.scale, ends.0), along(&axis.scale, ends.1)));
        let (low, high) = match (asked, &axis.scale) {
            (Some((low, high)), _) if -HUGE < low && low <= high && high < HUGE => (low, high),
            (_, Scale::Names(names)) => (-0.5, names.len().max(1) as f64 - 0.5),
            _ if self.0 > self.1 => (0.0, 1.0),
            _ => (self.0 - margin * (self.1 - self.0), self.1 + margin * (self.1 - self.0)),
        };
        if high - low > 1e-13 * low.abs() + 1.0 / HUGE {
            return (low, high);
        }
        let half = if low.abs() < 1e-290 { 1.0 } else { low.abs() / 10.0 };
        (low - half, high + half)
    }
}

/// The views of earlier frames, by figure. A range changes only when the marks outgrow it or leave
/// much of it empty, so that the marks move and the axes do not.
#[derive(Debug, Default)]
pub struct Steady(HashMap<[String; 3], View>);

impl Steady {
    pub fn view(&mut self, figure: &Figure) -> View {
        const MOST: usize = 64;
        if self.0.len() > MOST {
            self.0.clear();
        }
        let wanted = View::of(figure);
        let key = [&figure.title, &figure.x.label, &figure.y.label].map(String::clone);
        let held = self.0.entry(key).or_insert(wanted);
        *held = View { x: hold(held.x, wanted.x, &figure.x), y: hold(held.y, wanted.y, &figure.y) };
        *held
    }
}

fn hold(held: Range, wanted: Range, axis: &Axis) -> Range {
    let is_fixed = axis.range.is_some() && matches!(axis.scale, Scale::Hidden | Scale::Log);
    if is_fixed || matches!(axis.scale, Scale::Names(_)) {
        return wanted;
    }
    let span = wanted.1 - wanted.0;
    if span < 0.6 * (held.1 - held.0) {
        return wanted;
    }
    // An end that has to move goes a little further, but never across zero.
    let slack = 0.12 * span;
    let floor = if wanted.0 >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
    let low = if wanted.0 < held.0 { (wanted.0 - slack).max(floor) } else { held.0 };
    let high = if wanted.1 > held.1 { wanted.1 + slack } else { held.1 };
    if span < 0.6 * (high - low) { wanted } else { (low, high) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(mark: Mark) -> Figure {
        Figure::new("", Axis::default(), Axis::default()).with(Ink::Plain, mark)
    }

    #[test]
    fn a_wild_dot_does_not_stretch_the_view() {
        let dots = (0..100).map(|i| (f64::from(i), f64::from(i))).chain([(50.0, 1e9)]);
        assert!(View::of(&of(Mark::Dots(dots.collect()))).y.1 < 110.0);
    }

    #[test]
    fn a_view_holds_while_the_marks_waver() {
        let mut steady = Steady::default();
        let mut top = |y| steady.view(&of(Mark::Line(vec![(0.0, 0.0), (1.0, y)]))).y.1;
        let first = top(1.0);
        assert_eq!([top(0.8), top(0.99)], [first; 2]);
        let grown = top(1.1);
        assert!(grown > 1.2 && top(1.15) == grown);
        assert!(top(0.3) < 0.4);
    }
}
