//! Pictures of a generator's numbers.

use nalgebra::Vector3;

use crate::report::{Axis, Bars, Figure, Ink, Mark, Point, Scale};

/// Triples in the unit cube, seen along the planes with this normal and then turned by `degrees`.
pub fn cube(uniforms: &[f64], normal: [i128; 3], degrees: f64) -> Figure {
    const TILT: f64 = 0.3;
    let normal = Vector3::from(normal.map(|part| part as f64)).normalize();
    let upright = if normal.z.abs() < 0.9 { Vector3::z() } else { Vector3::y() };
    let depth = upright.cross(&normal).normalize();
    let (sin, cos) = libm::sincos(degrees.to_radians());
    let (right, away) = (normal * cos + depth * sin, depth * cos - normal * sin);
    let up = normal.cross(&depth) * libm::cos(TILT) + away * libm::sin(TILT);
    let project = |point: [f64; 3]| -> Point {
        let centred = Vector3::from(point).add_scalar(-0.5);
        (centred.dot(&right), centred.dot(&up))
    };
    let corner = |bits: u8| project([1, 2, 4].map(|bit| f64::from(bits & bit != 0)));
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit)));
    let edges = edges.filter(|(from, to)| from != to).map(|(from, to)| [corner(from), corner(to)]);
    let triples = uniforms.as_chunks().0.iter().copied().map(project);
    let (across, high) = (0.75_f64.max(right.abs().sum() / 2.0), up.abs().sum() / 2.0);
    let (x, y) = (Axis::hidden().between(-across, across), Axis::hidden().between(-high, high));
    let mark = if uniforms.len() < 100 { Mark::Markers } else { Mark::Dots };
    Figure::new("Triples in a cube", x, y)
        .with(Ink::Muted, Mark::Segments(edges.collect()))
        .with(Ink::Series(0), mark(triples.collect()))
}

pub fn lag_plot(uniforms: &[f64]) -> Figure {
    const PAIRS: usize = 500;
    let pairs: Vec<Point> = uniforms.windows(2).take(PAIRS).map(|u| (u[0], u[1])).collect();
    let axis = |label| Axis::linear(label).between(0.0, 1.0);
    let mut distinct = pairs.iter().skip(1).take_while(|&pair| *pair != pairs[0]);
    let mark = if distinct.nth(64).is_some() { Mark::Dots } else { Mark::Markers };
    Figure::new("Each against the last", axis("u"), axis("next u"))
        .with(Ink::Series(0), mark(pairs))
}

pub fn histogram(counts: &[u64]) -> Figure {
    let (total, width) = (counts.iter().sum::<u64>().max(1) as f64, 1.0 / counts.len() as f64);
    let heights: Vec<f64> = counts.iter().map(|&count| count as f64 / (total * width)).collect();
    let y = Axis::linear("density").between(0.0, heights.iter().copied().fold(1.5, f64::max));
    Figure::new("Histogram", Axis::linear("u").between(0.0, 1.0), y)
        .with(Ink::Series(0), Mark::Bars(Bars { start: 0.0, width, heights, outside: [0, 0] }))
        .with(Ink::Exact, Mark::Horizontal(1.0))
        .named("uniform")
}

pub fn two_seeds(runs: [(u64, Vec<f64>); 2]) -> Figure {
    let x = Axis::new("draw", Scale::Whole);
    let mut figure = Figure::new("Two seeds", x, Axis::linear("u").between(0.0, 1.0));
    for (index, (seed, uniforms)) in runs.into_iter().enumerate() {
        let line = Mark::Line((1..).map(f64::from).zip(uniforms).collect());
        figure = figure.with(Ink::Series(index), line).named(format!("seed {seed}")).in_lane(index);
    }
    figure
}
