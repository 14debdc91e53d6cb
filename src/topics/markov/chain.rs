//! The chain that the user typed, and what is known of it before any step.

use super::matrix;
use crate::engine::Settings;
use crate::error::{Error, Result};
use crate::refuse;
use crate::report::{Entry, Point, Report};
use crate::stats::markov::{ClosedClass, Transitions, total_variation};

pub struct Chain {
    /// The matrix as typed.
    pub proposal: Transitions,
    pub target: Option<Vec<f64>>,
    /// The matrix after any correction.
    pub transitions: Transitions,
    pub start: usize,
    pub classes: Vec<ClosedClass>,
    /// NaN unless the stationary law is unique.
    pub visit_variances: Vec<f64>,
    /// The running sums of each row of the proposal.
    cumulative: Vec<Vec<f64>>,
}

/// What one uniform decides.
#[derive(Clone, Copy)]
pub struct Draw {
    pub proposed: usize,
    /// The uniforms that propose that state.
    pub cell: (f64, f64),
    /// The place within the cell, which is a fresh uniform for the Metropolis-Hastings test.
    pub uniform: f64,
    pub is_accepted: bool,
}

impl Chain {
    pub fn read(settings: &Settings) -> Result<Self> {
        let proposal = settings.read("matrix", matrix::parse)?;
        let states = proposal.states();
        let target =
            settings.read_optional("target", |_| target(settings.numbers("target")?, states))?;
        let start = settings.count("start")? as usize - 1;
        if start >= states {
            return Err(
                Error::new(format!("--start must be a state from 1 to {states}")).of("start")
            );
        }
        let transitions =
            target.as_ref().map_or(proposal.clone(), |target| proposal.corrected(target));
        let classes = transitions.closed_classes();
        let visit_variances = match &classes[..] {
            [only] => transitions.visit_variances(&only.stationary),
            _ => vec![f64::NAN; states],
        };
        let cumulative = proposal.0.iter().map(|row| running_sums(row)).collect();
        Ok(Self { proposal, target, transitions, start, classes, visit_variances, cumulative })
    }

    /// `None` unless it is unique.
    pub fn stationary(&self) -> Option<&[f64]> {
        (self.classes.len() == 1).then(|| &self.classes[0].stationary[..])
    }

    /// `uniform` is in [0, 1).
    pub fn draw(&self, from: usize, uniform: f64) -> Draw {
        let sums = &self.cumulative[from];
        let proposed = sums.partition_point(|&sum| sum <= uniform) - 1;
        let cell = (sums[proposed], sums[proposed + 1]);
        let uniform = (uniform - cell.0) / (cell.1 - cell.0);
        let ratio = |weights: &Vec<f64>| self.proposal.hastings_ratio(weights, from, proposed);
        let is_accepted =
            self.target.as_ref().map(ratio).is_none_or(|ratio| ratio >= 1.0 || uniform < ratio);
        Draw { proposed, cell, uniform, is_accepted }
    }

    /// The distance from the stationary law to the law of the state, for the first thousand steps.
    pub fn law_distances(&self) -> Vec<Point> {
        let Some(stationary) = self.stationary() else { return Vec::new() };
        let mut law = vec![0.0; stationary.len()];
        law[self.start] = 1.0;
        let step = |step: u32| {
            law = self.transitions.after(&law);
            (f64::from(step), total_variation(&law, stationary))
        };
        (1..=1000).map(step).collect()
    }

    /// Adds the results and the notes that follow from the matrix alone.
    pub fn describe(&self, report: &mut Report) {
        let (classes, first) = (&self.classes, &self.classes[0]);
        report.add(Entry::new(
            "irreducible",
            "irreducible",
            first.states.len() == self.transitions.states(),
        ));
        if classes.iter().all(|class| class.period == first.period) {
            report.add(Entry::new("period", "period", first.period));
        } else {
            report.add(Entry::new("period", "period", f64::NAN));
            report.note(
                "mixed-periods",
                "The closed classes have different periods, so the chain has none.",
            );
        }
        let is_reversible =
            classes.iter().all(|class| self.transitions.is_balanced(&class.stationary));
        report.add(Entry::new("reversible", "reversible", is_reversible));

        let is_transient =
            |state: &usize| classes.iter().all(|class| !class.states.contains(state));
        let transient: Vec<_> = (0..self.transitions.states()).filter(is_transient).collect();
        if !transient.is_empty() {
            let states = braced(&transient);
            report.note(
                "transient",
                format!("The walk leaves the states {states} for good, sooner or later."),
            );
        }
        if classes.len() > 1 {
            let sets: Vec<_> = classes.iter().map(|class| braced(&class.states)).collect();
            let remedy = self.target.as_ref().map_or("", |_| {
                " To sample the target, the proposal must be able to undo each move it makes, and to reach every state."
            });
            let message = format!(
                "The stationary law is not unique: each of the closed classes {} has its own.{remedy}",
                sets.join(", ")
            );
            report.note("not-unique", message);
        }
    }
}

/// "{1, 3}".
fn braced(states: &[usize]) -> String {
    let names: Vec<_> = states.iter().map(|state| (state + 1).to_string()).collect();
    format!("{{{}}}", names.join(", "))
}

/// From exactly 0 to exactly 1.
fn running_sums(row: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0];
    row.iter().for_each(|chance| sums.push(sums[sums.len() - 1] + chance));
    sums.iter().map(|sum| sum / sums[row.len()]).collect()
}

fn target(weights: Vec<f64>, states: usize) -> Result<Vec<f64>> {
    if weights.len() != states {
        refuse!(
            "--target needs a weight for each of the {states} states, but has {}",
            weights.len()
        );
    }
    if weights.iter().any(|weight| !(0.0..f64::INFINITY).contains(weight)) {
        refuse!("the weights of --target must be finite and not negative");
    }
    if weights.iter().all(|&weight| weight == 0.0) {
        refuse!("--target needs a positive weight for some state");
    }
    Ok(weights)
}
