//! Cuts a law into cells small enough for its CDF to be straight across each.
//!
//! Cells start from a grid that spans every scale, and are split until the line is right to within
//! [`TOLERANCE`]. That also closes in on any jump.

use super::target::Target;
use crate::error::Result;
use crate::refuse;
use crate::report::Point;
use crate::report::number::significant;
use crate::task::Task;

const TOLERANCE: f64 = 2e-8;
/// The probability that may go astray in a formula before it is refused.
pub const SLACK: f64 = 1e-6;
const MOST_CELLS: usize = 400_000;

#[derive(Clone, Copy)]
pub struct Cell {
    pub from: f64,
    pub to: f64,
    pub mass: f64,
}

impl Cell {
    /// An uneven cut cannot be fooled by a symmetric or periodic formula.
    const CUT: f64 = 0.447_213_6;

    /// The cells between neighbouring points, not yet weighed.
    pub fn between(points: &[f64]) -> Vec<Self> {
        points.windows(2).map(|ends| Self { from: ends[0], to: ends[1], mass: 0.0 }).collect()
    }

    fn cut(&self) -> f64 {
        self.from + Self::CUT * (self.to - self.from)
    }

    fn parts(&self) -> [Self; 2] {
        [Self { to: self.cut(), ..*self }, Self { from: self.cut(), ..*self }]
    }

    /// A cell too narrow to cut is one value. R's discrete CDFs step up 10⁻⁷ before theirs.
    fn as_atom(&self) -> Self {
        let is_early = (self.to.round() - self.to - 1e-7).abs() < 1e-9;
        let value = if is_early { self.to.round() + 0.0 } else { self.to };
        Self { from: value, to: value, mass: self.mass }
    }
}

pub fn stacked(cells: &[Cell]) -> Target {
    let (mut nodes, mut below) = (Vec::<Point>::new(), 0.0);
    for cell in cells.iter().filter(|cell| cell.mass > 0.0) {
        if nodes.last().is_none_or(|node| node.0 < cell.from) {
            nodes.push((cell.from, below));
        }
        below += cell.mass;
        nodes.push((cell.to, below));
    }
    Target::new(nodes)
}

pub fn rising(mut points: Vec<f64>) -> Vec<f64> {
    points.sort_unstable_by(f64::total_cmp);
    points.dedup();
    points
}

/// Points at even steps if the support is finite, and at geometric distances from 0 and its ends,
/// from 2^`finest` to 2¹⁰⁰.
pub fn grid((low, high): (f64, f64), finest: i32) -> Vec<f64> {
    let usual = (-10 * 16..24 * 16).map(|k| f64::from(k) / 16.0);
    let powers = (finest..-10).step_by(2).chain(24..=100).map(f64::from).chain(usual);
    let distances: Vec<f64> = powers.map(libm::exp2).flat_map(|d| [-d, d]).chain([0.0]).collect();
    let near =
        [low, 0.0, high].into_iter().flat_map(|anchor| distances.iter().map(move |d| anchor + d));
    let even = (1..1024).map(|i| low + (high - low) * f64::from(i) / 1024.0);
    rising(near.chain(even).filter(|x| x.is_finite() && (low..=high).contains(x)).collect())
}

/// Splits weighed cells until each is fine enough, and gives those with any mass, in order.
/// `weigh` sets the masses of cells, and `fault` says what a bad mass means.
pub fn refine(
    mut open: Vec<Cell>,
    mut weigh: impl FnMut(&mut [Cell]),
    fault: &str,
    task: &Task,
) -> Result<Vec<Cell>> {
    let (mut done, mut settled) = (Vec::new(), 0.0);
    while !open.is_empty() {
        let total = settled + open.iter().map(|cell| cell.mass.max(0.0)).sum::<f64>();
        if let Some(bad) = open.iter().find(|cell| cell.mass.is_nan() || cell.mass < -SLACK * total)
        {
            refuse!("{fault} near x = {}; check it and --support", significant(bad.cut(), 4));
        } else if open.len() + done.len() > MOST_CELLS {
            refuse!("the formula varies too fast to tabulate in the limit of 400,000 steps");
        }
        let before = done.len();
        done.extend(
            open.extract_if(.., |cell| cell.mass <= 1e-15 * total).filter(|cell| cell.mass > 0.0),
        );
        let narrow = open.extract_if(.., |cell| cell.cut() <= cell.from || cell.cut() >= cell.to);
        done.extend(narrow.map(|cell| cell.as_atom()));
        for wholes in std::mem::take(&mut open).chunks(512) {
            task.check()?;
            let mut parts: Vec<_> = wholes.iter().map(Cell::parts).collect();
            weigh(parts.as_flattened_mut());
            for (&whole, [left, right]) in wholes.iter().zip(parts) {
                let error = (left.mass - Cell::CUT * whole.mass).abs()
                    + (left.mass + right.mass - whole.mass).abs();
                if error <= (TOLERANCE * total).min(0.01 * whole.mass + 1e-14 * total) {
                    done.push(whole);
                } else {
                    open.extend([left, right]);
                }
            }
        }
        settled += done[before..].iter().map(|cell| cell.mass).sum::<f64>();
    }
    done.sort_by(|a, b| a.from.total_cmp(&b.from).then(a.to.total_cmp(&b.to)));
    Ok(done)
}
