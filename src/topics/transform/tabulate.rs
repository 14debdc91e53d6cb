//! Tabulates a typed quantile function, CDF, density or table, and refuses one that is no law.

use super::mesh::{Cell, SLACK, grid, refine, rising, stacked};
use super::target::Target;
use crate::error::{Error, Result};
use crate::expr::Formula;
use crate::math::quadrature::Piece;
use crate::math::roots::first_where;
use crate::refuse;
use crate::report::number::significant;
use crate::task::Task;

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
    let mut weigh = |cells: &mut [Cell]| {
        let ends = evaluate(
            formula,
            &cells.iter().flat_map(|cell| [cell.from, cell.to]).collect::<Vec<_>>(),
        );
        cells
            .iter_mut()
            .zip(ends.as_chunks().0)
            .for_each(|(cell, [below, above])| cell.mass = above - below);
    };
    let mut coarse = Cell::between(&points);
    weigh(&mut coarse);
    let mut cells = refine(coarse, weigh, "the CDF decreases or is undefined", task)?;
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
    let negative = (0..values.len()).filter(|&i| values[i] < -1e-12 * highest.min(1.0));
    // The place nearest ±1 makes the clearest message.
    if let Some(i) = negative.min_by_key(|&i| (points[i].abs() - 1.0).abs().to_bits()) {
        refuse!("the density is negative at x = {}; check it and --support", shown(points[i]));
    }
    let mut coarse = Cell::between(&points);
    integrate(formula, &mut coarse);
    let rough: f64 = coarse.iter().map(|cell| cell.mass).sum();
    // Where the grid stops short of the support, the density must have died away.
    let (first, last) = (coarse[0], coarse[coarse.len() - 1]);
    for (end, bound, mass) in [(first.from, support.0, first.mass), (last.to, support.1, last.mass)]
    {
        if end != bound && (mass > SLACK * rough || mass.is_infinite()) {
            return Err(unbounded(if end.abs() > 1e29 { bound } else { end }));
        }
    }
    let weigh = |cells: &mut [Cell]| integrate(formula, cells);
    let cells = refine(coarse, weigh, "the density is negative or undefined", task)?;
    let total: f64 = cells.iter().map(|cell| cell.mass).sum();
    if let Some(pole) = cells.iter().find(|cell| cell.from == cell.to && cell.mass > 1e-4 * total) {
        return Err(unbounded(pole.to));
    }
    if !total.is_normal() {
        refuse!(
            "the density's integral came to {}; scale it, or give a --support close around its mass",
            shown(total)
        );
    }
    points.extend(cells.iter().map(|cell| cell.to));
    Ok(Density { target: stacked(&cells), total, points })
}

fn unbounded(x: f64) -> Error {
    let x = shown(if x.abs() < 1e-99 { 0.0 } else { x });
    Error::new(format!(
        "towards x = {x} the density is undefined, too steep, or has no finite integral; check it and --support"
    ))
}

/// Sets each cell's mass to the integral of a density.
fn integrate(density: &mut Formula, cells: &mut [Cell]) {
    let nodes: Vec<f64> = cells.iter().flat_map(|cell| Piece::nodes(cell.from, cell.to)).collect();
    let mut values = evaluate(density, &nodes);
    // A node can land on a pole, and next to 0 a sound formula can underflow to 0/0.
    for (value, x) in values.iter_mut().zip(nodes) {
        if *value == f64::INFINITY || value.is_nan() && x.abs() < 1e-100 {
            *value = 0.0;
        }
    }
    for (cell, values) in cells.iter_mut().zip(values.as_chunks().0) {
        cell.mass = Piece::from_values(values, cell.from, cell.to).value;
    }
}

pub fn evaluate(formula: &mut Formula, points: &[f64]) -> Vec<f64> {
    let mut values = vec![0.0; points.len()];
    formula.fill(&[points], &mut values);
    values
}

/// From the first finite value to the last. Far out, a sound formula can overflow.
fn defined(values: &[f64]) -> std::ops::Range<usize> {
    let start = values.iter().position(|value| value.is_finite()).unwrap_or(0);
    start..values.iter().rposition(|value| value.is_finite()).map_or(0, |last| last + 1)
}

/// The stretch of the grid where a formula is defined, and its values there.
fn survey(formula: &mut Formula, points: &[f64], what: &str) -> Result<(Vec<f64>, Vec<f64>)> {
    let values = evaluate(formula, points);
    let span = defined(&values);
    if span.len() < 2 {
        refuse!("the {what} is undefined throughout the support");
    }
    Ok((points[span.clone()].to_vec(), values[span].to_vec()))
}
