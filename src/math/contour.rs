//! Level curves by marching squares.

type Point = (f64, f64);

/// The segments along which a grid of values crosses a level. The grid is given row by row, and a
/// point is (column, row) in grid units. A value that is not finite counts as far below.
pub fn contour(values: &[f64], columns: usize, level: f64) -> Vec<[Point; 2]> {
    let above = |(column, row): (usize, usize)| {
        Some(values[row * columns + column] - level)
            .filter(|height| height.is_finite())
            .unwrap_or(-1e9)
    };
    let crossing = |from: (usize, usize), to: (usize, usize)| {
        let (a, b) = (above(from), above(to));
        let along = |from: usize, to: usize| from as f64 + (to as f64 - from as f64) * a / (a - b);
        ((a < 0.0) != (b < 0.0)).then(|| (along(from.0, to.0), along(from.1, to.1)))
    };
    let mut segments = Vec::new();
    for (column, row) in
        (1..values.len() / columns).flat_map(|row| (1..columns).map(move |column| (column, row)))
    {
        let corners = [(column - 1, row - 1), (column, row - 1), (column, row), (column - 1, row)];
        let points: Vec<Point> =
            (0..4).filter_map(|side| crossing(corners[side], corners[(side + 1) % 4])).collect();
        segments.extend(points.as_chunks::<2>().0);
    }
    segments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cone_has_a_circle_for_a_contour() {
        let cone: Vec<f64> =
            (0..41 * 41).map(|i| -f64::from(i % 41 - 20).hypot(f64::from(i / 41 - 20))).collect();
        let length: f64 =
            contour(&cone, 41, -12.5).iter().map(|[a, b]| (a.0 - b.0).hypot(a.1 - b.1)).sum();
        assert!((length / (25.0 * std::f64::consts::PI) - 1.0).abs() < 0.002);
    }
}
