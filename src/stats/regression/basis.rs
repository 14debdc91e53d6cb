//! The columns that a fit uses, and the way back from them to raw powers.

use std::sync::Arc;

use super::qr::Qr;
use crate::error::Result;
use crate::math::sums::{dot, sum_of_pairs};
use crate::task::Task;

/// A power of a predictor. The intercept has power 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub predictor: usize,
    pub power: usize,
}

/// One step of pₖ₊₁ = ((x − shift) pₖ − back · pₖ₋₁) / scale, from p₀ = 1.
#[derive(Clone, Copy)]
struct Step {
    shift: f64,
    back: f64,
    scale: f64,
}

impl Step {
    /// Given (x − shift) pₖ and pₖ₋₁, as values or as coefficients of one power.
    fn apply(self, product: f64, before: f64) -> f64 {
        (product - self.back * before) / self.scale
    }
}

/// Columns of unit length: a constant, then every first power, then every square, and so on.
pub struct Basis {
    pub terms: Vec<Term>,
    /// For each predictor, the recurrence of its polynomials.
    steps: Vec<Vec<Step>>,
    pub(super) qr: Qr,
}

impl Basis {
    /// Orthonormal columns, by QR of each predictor's orthogonal polynomials (Forsythe 1957).
    /// It ends before the first term that depends on the earlier ones, and returns that term.
    pub fn orthogonal(
        predictors: &[Arc<[f64]>],
        degree: usize,
        task: &Task,
    ) -> Result<(Self, Option<Term>)> {
        Self::new(predictors, degree, true, task)
    }

    /// The raw powers, centred and scaled. It ends before a constant term, and returns that term.
    pub fn standardised(
        predictors: &[Arc<[f64]>],
        degree: usize,
        task: &Task,
    ) -> Result<(Self, Option<Term>)> {
        Self::new(predictors, degree, false, task)
    }

    fn new(
        predictors: &[Arc<[f64]>],
        degree: usize,
        is_orthogonal: bool,
        task: &Task,
    ) -> Result<(Self, Option<Term>)> {
        let rows = predictors[0].len();
        let (terms, steps) =
            (vec![Term { predictor: 0, power: 0 }], vec![Vec::new(); predictors.len()]);
        let mut basis = Self { terms, steps, qr: Qr::default() };
        basis.qr.push(vec![1.0; rows], 0, 0.0);
        // R's lm has the same tolerance. Raw powers are not centred, so they get a finer one.
        let least = (rows as f64).sqrt() * if is_orthogonal { 1e-7 } else { 1e-13 };
        for power in 1..=degree {
            for (predictor, values) in predictors.iter().enumerate() {
                task.check()?;
                let column = next_polynomial(values, &mut basis.steps[predictor], is_orthogonal);
                if !basis.qr.push(column, if is_orthogonal { usize::MAX } else { 1 }, least) {
                    return Ok((basis, Some(Term { predictor, power })));
                }
                basis.terms.push(Term { predictor, power });
            }
        }
        Ok((basis, None))
    }

    pub fn columns(&self) -> &[Vec<f64>] {
        &self.qr.q
    }

    /// How many columns there are up to a degree.
    pub fn width(&self, degree: usize) -> usize {
        1 + degree * self.steps.len()
    }

    pub(super) fn truncate(&mut self, degree: usize) {
        self.terms.truncate(self.width(degree));
        self.qr.truncate(self.terms.len());
    }

    /// The linear form that gives the mean at a point.
    pub fn mean_at(&self, point: &[f64]) -> Vec<f64> {
        let value = |term: &Term| {
            evaluate(&self.steps[term.predictor][..term.power], point[term.predictor]).0
        };
        self.qr.solve_transposed(self.terms.iter().map(value).collect())
    }

    /// The linear form that gives the coefficient of a raw power.
    pub fn coefficient(&self, wanted: Term) -> Vec<f64> {
        let share = |term: &Term| {
            let is_related = wanted.power == 0 || term.predictor == wanted.predictor;
            let expanded = is_related.then(|| expand(&self.steps[term.predictor][..term.power]));
            expanded.and_then(|powers| powers.get(wanted.power).copied()).unwrap_or(0.0)
        };
        self.qr.solve_transposed(self.terms.iter().map(share).collect())
    }
}

/// The last polynomial of a recurrence at x, and the one before.
fn evaluate(steps: &[Step], x: f64) -> (f64, f64) {
    steps.iter().fold((1.0, 0.0), |(current, before), step| {
        (step.apply((x - step.shift) * current, before), current)
    })
}

/// The last polynomial's coefficients, from the constant up.
fn expand(steps: &[Step]) -> Vec<f64> {
    let (mut current, mut before) = (vec![0.0; steps.len() + 1], vec![0.0; steps.len() + 1]);
    current[0] = 1.0;
    for step in steps {
        let raised = |k: usize| if k > 0 { current[k - 1] } else { 0.0 };
        let next = (0..current.len())
            .map(|k| step.apply(raised(k) - step.shift * current[k], before[k]))
            .collect();
        before = std::mem::replace(&mut current, next);
    }
    current
}

/// Extends a recurrence, and returns the new polynomial's values, whose mean square is 1 or 0.
fn next_polynomial(values: &[f64], steps: &mut Vec<Step>, is_orthogonal: bool) -> Vec<f64> {
    let rows = values.len() as f64;
    let (mut column, before): (Vec<f64>, Vec<f64>) =
        values.iter().map(|&x| evaluate(steps, x)).unzip();
    let mut step = Step { shift: 0.0, back: 0.0, scale: 1.0 };
    if is_orthogonal {
        step.shift =
            values[0] + sum_of_pairs(values, &column, |x, p| (x - values[0]) * p * p) / rows;
        step.back = steps.last().map_or(0.0, |last| last.scale);
    }
    for ((p, x), before) in column.iter_mut().zip(values).zip(before) {
        *p = step.apply((x - step.shift) * *p, before);
    }
    step.scale = (dot(&column, &column) / rows).sqrt().max(f64::MIN_POSITIVE);
    column.iter_mut().for_each(|p| *p /= step.scale);
    steps.push(step);
    column
}
