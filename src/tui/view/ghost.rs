//! The pinned run, drawn in grey behind the present one.

use std::borrow::Cow;

use crate::report::{Axis, Bars, Figure, Ink, Layer, Mark, Point, Scale};
use crate::tui::app::editor::joined;
use crate::tui::app::tab::Tab;

/// A figure with the outlines of the pinned run's figure of the same name, in ranges that hold both.
pub fn behind<'a>(figure: &'a Figure, tab: &Tab) -> Cow<'a, Figure> {
    let mut pinned = tab.ghost.iter().flat_map(|ghost| &ghost.snapshot.report.figures);
    let is_alike = |other: &&Figure| {
        other.title == figure.title
            && other.x.scale == figure.x.scale
            && other.y.scale == figure.y.scale
    };
    let Some(pinned) = pinned.find(is_alike).filter(|_| figure.x.scale != Scale::Hidden) else {
        return Cow::Borrowed(figure);
    };
    let outlines =
        pinned.layers.iter().filter(|layer| !matches!(layer.ink, Ink::Exact | Ink::Muted));
    let is_first_bars = |layer: &Layer| {
        let is_rival =
            |other: &&Layer| matches!(other.mark, Mark::Bars(_)) && other.lane == layer.lane;
        pinned.layers.iter().find(is_rival).is_some_and(|first| std::ptr::eq(first, layer))
    };
    let outlines = outlines.filter_map(|layer| {
        let mark = match &layer.mark {
            Mark::Bars(bars) if is_first_bars(layer) => Mark::Line(outline(bars)),
            Mark::Line(_) | Mark::Trace(_) | Mark::Dots(_) => layer.mark.clone(),
            _ => return None,
        };
        let label = layer.lane.is_none().then(|| "pinned".to_owned());
        Some(Layer { mark, ink: Ink::Muted, label, ..*layer })
    });
    let layers = outlines.chain(figure.layers.iter().cloned()).collect();
    let (x, y) = (union(&figure.x, &pinned.x), union(&figure.y, &pinned.y));
    Cow::Owned(Figure { title: figure.title.clone(), x, y, layers, ..*figure })
}

fn outline(bars: &Bars) -> Vec<Point> {
    let centre = |index: usize| bars.start + bars.width * (index as f64 + 0.5);
    bars.heights.iter().enumerate().map(|(index, &height)| (centre(index), height)).collect()
}

fn union(axis: &Axis, other: &Axis) -> Axis {
    let both =
        axis.range.zip(other.range).map(|(own, other)| (own.0.min(other.0), own.1.max(other.1)));
    Axis { range: both.or(axis.range), ..axis.clone() }
}

/// How the pinned run differs from the present one, if there is one.
pub fn differences(tab: &Tab) -> Option<String> {
    let (pinned, run) = (&tab.ghost.as_ref()?.run, &tab.run);
    let changed = pinned
        .settings
        .applicable()
        .filter(|setting| pinned.settings.given(setting.name) != run.settings.given(setting.name));
    let described = changed.map(|setting| match pinned.settings.given(setting.name) {
        [] => format!("{} {}", setting.name, setting.default.unwrap_or("not set")),
        given => format!("{} {}", setting.name, joined(setting, given)),
    });
    let seed = (pinned.seed != run.seed).then(|| format!("seed {}", pinned.seed));
    let all: Vec<_> = described.chain(seed).collect();
    Some(if all.is_empty() { "this run".to_owned() } else { all.join(", ") })
}
