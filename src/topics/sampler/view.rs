//! Some chains as they stand at one iteration.

use super::group::{Chain, Group};
use super::run::Plan;
use crate::stats::Proportion;
use crate::topics::chains::Draws;

/// During warm-up its draws stand in for the kept ones, so that the diagnostics are live from the start.
#[derive(Clone)]
pub struct View<'a> {
    pub plan: &'a Plan,
    pub groups: &'a [Group],
    pub chains: Vec<&'a Chain>,
    pub iteration: u64,
    /// Where the draws that count begin and end, among those stored.
    pub start: usize,
    pub end: usize,
}

impl<'a> View<'a> {
    pub fn new(plan: &'a Plan, groups: &'a [Group], iteration: u64) -> Self {
        let warm = (iteration.min(plan.warmup) / plan.thin) as usize;
        let end = warm + (iteration.saturating_sub(plan.warmup) / plan.thin) as usize;
        let chains = groups.iter().flat_map(|group| &group.chains).collect();
        Self {
            plan,
            groups,
            chains,
            iteration,
            start: if iteration > plan.warmup { warm } else { 0 },
            end,
        }
    }

    pub fn is_warming_up(&self) -> bool {
        self.iteration <= self.plan.warmup && self.plan.warmup > 0
    }

    pub fn after_warmup(self) -> Self {
        Self { start: if self.is_warming_up() { self.end } else { self.start }, ..self }
    }

    /// Of the proposals since warm-up ended, or since the start if it has not.
    pub fn acceptance(&self) -> Proportion {
        let iterations = self.iteration - if self.is_warming_up() { 0 } else { self.plan.warmup };
        Proportion {
            hits: self.groups.iter().map(|group| group.accepted(self.plan, self.iteration)).sum(),
            trials: iterations * self.chains.len() as u64,
        }
    }

    /// The first chain's latest outputs, oldest first.
    pub fn recent(&self, most: usize) -> Vec<Vec<f64>> {
        let latest =
            (1..=self.iteration).rev().map_while(|iteration| self.groups[0].outputs(iteration));
        let mut recent: Vec<_> = latest.take(most).collect();
        recent.reverse();
        recent
    }
}

impl Draws for View<'_> {
    fn names(&self) -> &[String] {
        &self.plan.names
    }

    fn chains(&self) -> usize {
        self.chains.len()
    }

    fn unit(&self) -> &'static str {
        if self.plan.thin > 1 { "kept draw" } else { "iteration" }
    }

    fn kept(&self, parameter: usize, chain: usize) -> &[f64] {
        &self.chains[chain].draws[parameter][self.start..self.end]
    }

    fn warmup(&self, parameter: usize, chain: usize) -> &[f64] {
        &self.chains[chain].draws[parameter][..self.start]
    }
}
