//! From data coordinates to the unit square, and marks as strokes clipped to it.

use super::View;
use super::ticks::share;
use super::view::along;
use crate::report::{Figure, Mark, Point, Scale, Span};

#[derive(Clone, Copy)]
pub struct Projection<'a> {
    pub figure: &'a Figure,
    pub view: View,
}

/// Far enough outside the square to stand for infinity.
const FAR: f64 = 1e6;

pub fn is_inside(share: f64) -> bool {
    (-1e-9..=1.0 + 1e-9).contains(&share)
}

impl Projection<'_> {
    pub fn x(&self, x: f64) -> f64 {
        share(self.view.x, along(&self.figure.x.scale, x)).clamp(-FAR, FAR)
    }

    pub fn y(&self, y: f64) -> f64 {
        let y = if self.figure.y.scale == Scale::Log && y < 0.0 { 0.0 } else { y };
        share(self.view.y, along(&self.figure.y.scale, y)).clamp(-FAR, FAR)
    }

    /// The value at a share of the x axis.
    pub fn x_at(&self, share: f64) -> f64 {
        let x = self.view.x.0 + share * (self.view.x.1 - self.view.x.0);
        if self.figure.x.scale == Scale::Log { libm::exp10(x) } else { x }
    }

    /// NaN for a point that has no finite place, such as 0 on a log axis.
    pub fn point(&self, (x, y): Point) -> Point {
        let has_place = x.is_finite() && along(&self.figure.y.scale, y).is_finite();
        if has_place { (self.x(x), self.y(y)) } else { (f64::NAN, f64::NAN) }
    }

    /// The points that are in view.
    pub fn points(&self, points: &[Point]) -> Vec<Point> {
        let points = points.iter().map(|&point| self.point(point));
        points.filter(|point| is_inside(point.0) && is_inside(point.1)).collect()
    }

    /// The unbroken stretches of a band or a trace. An infinite end runs off the square.
    pub fn stretches(&self, spans: &[Span]) -> Vec<Vec<Span>> {
        let project = |span: &Span| Span {
            x: self.x(span.x),
            low: self.y(span.low),
            high: self.y(span.high),
        };
        let spans: Vec<_> = spans.iter().map(project).collect();
        let stretches = spans.split(|span| (span.x + span.low + span.high).is_nan());
        stretches.filter(|stretch| !stretch.is_empty()).map(<[_]>::to_vec).collect()
    }

    /// The visible straight pieces of a mark that is drawn with a pen.
    pub fn strokes(&self, mark: &Mark) -> Vec<[Point; 2]> {
        let paths: Vec<Vec<Point>> = match mark {
            Mark::Line(points) => vec![points.iter().map(|&point| self.point(point)).collect()],
            Mark::Segments(segments) | Mark::Arrows(segments) => {
                segments.iter().map(|ends| ends.map(|end| self.point(end)).to_vec()).collect()
            }
            Mark::Vertical(x) => vec![vec![(self.x(*x), 0.0), (self.x(*x), 1.0)]],
            Mark::Horizontal(y) => vec![vec![(0.0, self.y(*y)), (1.0, self.y(*y))]],
            Mark::Trace(spans) => self.stretches(spans).iter().map(|each| zigzag(each)).collect(),
            _ => Vec::new(),
        };
        let pieces = paths.iter().flat_map(|path| {
            let lone = (path.len() == 1).then(|| [path[0]; 2]);
            path.windows(2).map(|pair| [pair[0], pair[1]]).chain(lone)
        });
        pieces.filter_map(clip).collect()
    }

    /// How many values lie to the left, to the right, below and above.
    pub fn outside(&self) -> [u64; 4] {
        let mut counts = [0_u64; 4];
        for layer in &self.figure.layers {
            match &layer.mark {
                Mark::Bars(bars) => {
                    counts[0] = counts[0].saturating_add(bars.outside[0]);
                    counts[1] = counts[1].saturating_add(bars.outside[1]);
                }
                Mark::Dots(points) | Mark::Markers(points) => {
                    for (x, y) in points.iter().map(|&point| self.point(point)) {
                        let beyond = [-x, x - 1.0, -y, y - 1.0].map(|excess| excess > 1e-9);
                        if let Some(side) = beyond.iter().position(|is_beyond| *is_beyond) {
                            counts[side] = counts[side].saturating_add(1);
                        }
                    }
                }
                _ => {}
            }
        }
        counts
    }
}

/// A path through both ends of each span, the nearer one first.
fn zigzag(spans: &[Span]) -> Vec<Point> {
    let mut path: Vec<Point> = Vec::with_capacity(2 * spans.len());
    for span in spans {
        let is_falling = path.last().is_some_and(|last| last.1 > span.low.midpoint(span.high));
        let ends = if is_falling { [span.high, span.low] } else { [span.low, span.high] };
        path.extend(ends.map(|y| (span.x, y)));
    }
    path
}

/// The part of a segment within the unit square, by Liang and Barsky's method.
fn clip([from, to]: [Point; 2]) -> Option<[Point; 2]> {
    let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
    for (start, change) in [(from.0, to.0 - from.0), (from.1, to.1 - from.1)] {
        if change.is_nan() || change == 0.0 && !is_inside(start) {
            return None;
        }
        if change != 0.0 {
            let (first, second) = (-start / change, (1.0 - start) / change);
            (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
        }
    }
    let at = |time: f64| (from.0 + time * (to.0 - from.0), from.1 + time * (to.1 - from.1));
    (enter <= leave).then(|| [at(enter), at(leave)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_are_cut_at_the_edge() {
        assert_eq!(clip([(-1.0, 0.5), (3.0, 0.5)]), Some([(0.0, 0.5), (1.0, 0.5)]));
        assert_eq!(clip([(0.5, 2.0), (2.0, 0.5)]), None);
        assert_eq!(clip([(0.5, f64::NAN), (0.5, 0.5)]), None);
    }
}
