//! Tabulates a typed quantile function, CDF, density or table, and refuses one that is no law.
//!
//! A CDF or a density is first looked at on a grid that spans every scale. Cells are then split
//! until a straight line is the CDF to within [`TOLERANCE`], which also closes in on any jump.

use super::target::Target;
use crate::error::Result;
use crate::expr::Formula;
use crate::math::quadrature::Piece;
use crate::math::roots::first_where;
use crate::refuse;
use crate::report::Point;
use crate::report::number::significant;
use crate::task::Task;

const TOLERANCE: f64 = 1e-8;
/// The probability that may go astray in a formula before it is refused.
const SLACK: f64 = 1e-6;
const MOST_CELLS: usize = 400_000;

fn shown(number: f64) -> String {
    significant(number, 4)
}

pub fn table(probabilities: &[f64], values: &[f64]) -> Result<Target> {
    let total: f64 = probabilities.iter().sum();
    if probabilities.len() != values.len() {
        refuse!("--pmf has {} numbers and --values has {}", probabilities.len(), values.len());
    } else if probabilities.iter().any(|&p| p < 0.0) || values.iter().any(|x| x.abs() > 1e150) {
        refuse!("--pmf must be 0 or more, and --values must be finite");
    } else if (total - 1.0).abs() > SLACK {
        refuse!(
            "--pmf must sum to 1, not {}; fractions such as 1/3 are allowed",
            significant(total, 7)
        );
    }
    let mut cells: Vec<_> =
        values.iter().zip(probabilities).map(|(&x, &mass)| Cell { from: x, to: x, mass }).collect();
    cells.sort_by(|a, b| a.from.total_cmp(&b.from));
    Ok(stacked(&cells))
}

/// The law of Q(U), and whether Q falls.
pub fn quantile(formula: &mut Formula) -> Result<(Target, bool)> {
    let mut at = |u: f64| formula.at(&[u]);
    let is_falling = at(0.99) < at(0.01);
    let mut at = |p: f64| at(if is_falling { 1.0 - p } else { p });
    let tail = (8 * 16..=52 * 16).map(|k| libm::exp2(-f64::from(k) / 16.0));
    let middle = (32..=8160).map(|i| f64::from(i) / 8192.0);
    let shares = rising(tail.clone().chain(tail.map(|p| 1.0 - p)).chain(middle).collect());
    let values: Vec<f64> = shares.iter().map(|&p| at(p)).collect();
    let span = defined(&values);
    let u = |i: usize| shown(if is_falling { 1.0 - shares[i] } else { shares[i] });
    let is_stray = |i: &usize| {
        !values[*i].is_finite() && (span.contains(i) || shares[*i].min(1.0 - shares[*i]) > SLACK)
    };
    if let Some(i) = (0..values.len()).filter(is_stray).min_by_key(|i| i.abs_diff(values.len() / 2))
    {
        refuse!("the quantile function is {} at u = {}", shown(values[i]), u(i));
    }
    let noise = 1e-9 * (at(0.99).abs() + at(0.01).abs());
    let mut nodes = vec![(values[span.start], 0.0)];
    for i in span.clone() {
        let (last, share) = nodes[nodes.len() - 1];
        if values[i] < last - noise {
            refuse!(
                "a quantile function must be monotone, but this one turns back at u = {}",
                u(i)
            );
        }
        // Beside a flat stretch there may be a jump, whose place decides an atom's probability.
        let is_flat =
            |i: usize| span.contains(&i.wrapping_sub(1)) && values.get(i) == Some(&values[i - 1]);
        if values[i] > last && (is_flat(i - 1) || is_flat(i + 1)) {
            let jump = first_where(share, shares[i], |p| at(p) > last.midpoint(values[i]));
            nodes.extend(
                [at(jump.next_down()), at(jump)].map(|x| (x.max(last).min(values[i]), jump)),
            );
        }
        nodes.push((values[i].max(last), shares[i]));
    }
    Ok((Target::new(nodes), is_falling))
}

pub fn cdf(formula: &mut Formula, support: (f64, f64), task: &Task) -> Result<Target> {
    let (points, values) = survey(formula, &grid(support, -30), "CDF")?;
    let mut highest = (points[0], values[0]);
    for (&x, &value) in points.iter().zip(&values) {
        if value < highest.1 - 1e-9 {
            refuse!(
                "a CDF never decreases, but this one does after x = {}; check it and --support",
                shown(highest.0)
            );
        }
        highest = if value >= highest.1 { (x, value) } else { highest };
    }
    let (low, first, last) = (points[0], values[0], values[values.len() - 1]);
    if first < -SLACK || first > SLACK && low != support.0 || (last - 1.0).abs() > SLACK {
        let [first, last] = [first, last].map(|value| significant(value, 7));
        refuse!(
            "a CDF must rise from 0 to 1, but this one goes from {first} to {last}; check it and --support"
        );
    }
    let mut mass = |from, to| formula.at(&[to]) - formula.at(&[from]);
    let mut cells = refine(&points, &mut mass, "the CDF decreases or is undefined", task)?;
    cells.insert(0, Cell { from: low, to: low, mass: if first > SLACK { first } else { 0.0 } });
    Ok(stacked(&cells))
}

/// A tabulated density.
pub struct Density {
    pub target: Target,
    /// The integral of the formula as typed.
    pub total: f64,
    /// The places where it was looked at, finest where it has most mass.
    pub points: Vec<f64>,
}

pub fn density(formula: &mut Formula, support: (f64, f64), task: &Task) -> Result<Density> {
    let (mut points, values) = survey(formula, &grid(support, -1000), "density")?;
    let highest = values.iter().copied().filter(|value| value.is_finite()).fold(0.0, f64::max);
    if let Some(i) = (0..values.len())
        .filter(|&i| values[i] < -1e-12 * highest.min(1.0))
        .min_by(|&i, &j| (points[i].abs() - 1.0).abs().total_cmp(&(points[j].abs() - 1.0).abs()))
    {
        refuse!("the density is negative at x = {}; check it and --support", shown(points[i]));
    }
    let mut at = |x| Some(formula.at(&[x])).filter(|value| *value != f64::INFINITY).unwrap_or(0.0);
    let mut mass = |from, to| Piece::new(&mut at, from, to).value;
    let coarse: Vec<f64> = points.windows(2).map(|ends| mass(ends[0], ends[1])).collect();
    let rough: f64 = coarse.iter().sum();
    // Where the grid stops short of the support, the density must have died away.
    let last = points.len() - 1;
    for (end, bound, mass) in
        [(points[0], support.0, coarse[0]), (points[last], support.1, coarse[last - 1])]
    {
        if end != bound && (mass > SLACK * rough || rough.is_infinite()) {
            let end = shown(if end.abs() > 1e29 {
                bound
            } else if end.abs() < 1e-99 {
                0.0
            } else {
                end
            });
            refuse!(
                "the density is undefined or has no finite integral towards x = {end}; check it and --support"
            );
        }
    }
    let cells = refine(&points, &mut mass, "the density is negative or undefined", task)?;
    let total: f64 = cells.iter().map(|cell| cell.mass).sum();
    if !total.is_normal() {
        refuse!(
            "the density's integral came to {}; give a --support close around its mass",
            shown(total)
        );
    }
    points.extend(cells.iter().map(|cell| cell.to));
    Ok(Density { target: stacked(&cells), total, points })
}

struct Cell {
    from: f64,
    to: f64,
    mass: f64,
}

fn stacked(cells: &[Cell]) -> Target {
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

fn rising(mut points: Vec<f64>) -> Vec<f64> {
    points.sort_unstable_by(f64::total_cmp);
    points.dedup();
    points
}

/// Points at even steps if the support is finite, and at geometric distances from 0 and its ends,
/// from 2^`finest` to 2¹⁰⁰.
fn grid((low, high): (f64, f64), finest: i32) -> Vec<f64> {
    let usual = (-10 * 16..24 * 16).map(|k| f64::from(k) / 16.0);
    let powers = (finest..-10).step_by(2).chain(24..=100).map(f64::from).chain(usual);
    let distances: Vec<f64> = powers.map(libm::exp2).flat_map(|d| [-d, d]).chain([0.0]).collect();
    let near =
        [low, 0.0, high].into_iter().flat_map(|anchor| distances.iter().map(move |d| anchor + d));
    let even = (1..1024).map(|i| low + (high - low) * f64::from(i) / 1024.0);
    rising(near.chain(even).filter(|x| x.is_finite() && (low..=high).contains(x)).collect())
}

/// From the first finite value to the last. Far out, a sound formula can overflow.
fn defined(values: &[f64]) -> std::ops::Range<usize> {
    let start = values.iter().position(|value| value.is_finite()).unwrap_or(0);
    start..values.iter().rposition(|value| value.is_finite()).map_or(0, |last| last + 1)
}

/// The stretch of the grid where a formula is defined, and its values there.
fn survey(formula: &mut Formula, points: &[f64], what: &str) -> Result<(Vec<f64>, Vec<f64>)> {
    let mut values = vec![0.0; points.len()];
    formula.fill(&[points], &mut values);
    let span = defined(&values);
    if span.len() < 2 {
        refuse!("the {what} is undefined throughout the support");
    }
    Ok((points[span.clone()].to_vec(), values[span].to_vec()))
}

/// The cells with any mass, in order, each small enough for its mass to be spread evenly.
fn refine(
    points: &[f64],
    mass: &mut impl FnMut(f64, f64) -> f64,
    fault: &str,
    task: &Task,
) -> Result<Vec<Cell>> {
    /// An uneven cut cannot be fooled by a symmetric or periodic formula.
    const CUT: f64 = 0.447_213_6;
    let mut cell = |from, to| Cell { from, to, mass: mass(from, to) };
    let mut open: Vec<Cell> = points.windows(2).map(|ends| cell(ends[0], ends[1])).collect();
    let (mut done, mut settled) = (Vec::new(), 0.0);
    while !open.is_empty() {
        let total = settled + open.iter().map(|cell| cell.mass.max(0.0)).sum::<f64>();
        for whole in std::mem::take(&mut open) {
            task.check()?;
            let (cut, Cell { from, to, mass }) =
                (whole.from + CUT * (whole.to - whole.from), whole);
            if mass.is_nan() || mass < -SLACK * total {
                refuse!("{fault} near x = {}; check it and --support", shown(cut));
            } else if open.len() + done.len() > MOST_CELLS {
                refuse!("the formula varies too fast to tabulate in the limit of 400,000 steps");
            } else if mass <= 1e-15 * total || cut <= from || cut >= to {
                // R's discrete CDFs step up 10⁻⁷ early.
                let atom = if (to.round() - to - 1e-7).abs() < 1e-9 { to.round() } else { to };
                let (from, to) = if mass > 1e-15 * total { (atom, atom) } else { (from, to) };
                done.extend((mass > 0.0).then_some(Cell { from, to, mass }));
                settled += mass.max(0.0);
                continue;
            }
            let parts = [cell(from, cut), cell(cut, to)];
            let error =
                (parts[0].mass - CUT * mass).abs() + (parts[0].mass + parts[1].mass - mass).abs();
            if error <= (TOLERANCE * total).min(0.01 * mass + 1e-14 * total) {
                settled += mass;
                done.extend(parts);
            } else {
                open.extend(parts);
            }
        }
    }
    done.sort_by(|a, b| a.from.total_cmp(&b.from).then(a.to.total_cmp(&b.to)));
    Ok(done)
}
