//! A power study: the tests, and the sizes and effects to try them at.

use super::truth::Verdict;
use crate::expr::{Id, Program};
use crate::stats::hypothesis::{Design, Rule, Test};

pub struct Study {
    pub tests: Vec<&'static Test>,
    /// The tests' names, and then `custom` if there is a typed rule.
    pub names: Vec<&'static str>,
    pub alpha: f64,
    pub is_two_sample: bool,
    pub sizes: Vec<Size>,
    /// Those asked for, and then 0 if it is not among them, to check the tests' levels.
    pub effects: Vec<f64>,
    /// How many of the effects were asked for.
    pub asked: usize,
    /// Whether the effect is added to x, so that all effects share one draw.
    pub is_shift: bool,
    /// The trials side by side.
    pub lanes: usize,
    pub seed: u64,
    pub has_figures: bool,
}

/// All that depends on the sample size.
pub struct Size {
    pub n: usize,
    /// 0 if there is no y.
    pub n2: usize,
    pub rules: Vec<(Design, Rule)>,
    /// The typed rule, and its inputs x and y.
    pub custom: Option<(Program, [Id; 2])>,
    /// What draws x and y: one for each effect, or one for all under a shift.
    pub samplers: Vec<Program>,
    /// By effect, then by name.
    pub verdicts: Vec<Vec<Verdict>>,
}

/// A size and an effect, by position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub size: usize,
    pub effect: usize,
}

impl Study {
    /// The values that a block holds.
    pub fn values_held(&self) -> f64 {
        let programs = self.sizes.iter().flat_map(|size| &size.samplers);
        let held: usize = programs.map(|program| program.values_held() / program.lanes()).sum();
        (held * self.lanes) as f64
    }

    /// What is added to x at an effect.
    pub fn shift(&self, effect: usize) -> f64 {
        if self.is_shift { self.effects[effect] } else { 0.0 }
    }

    /// The points that were asked for.
    pub fn points(&self) -> impl Iterator<Item = Point> + Clone + use<> {
        let asked = self.asked;
        (0..self.sizes.len())
            .flat_map(move |size| (0..asked).map(move |effect| Point { size, effect }))
    }

    /// The same size at effect 0.
    pub fn baseline(&self, point: Point) -> Option<Point> {
        Some(Point { effect: self.effects.iter().position(|&effect| effect == 0.0)?, ..point })
    }

    /// The position of a test at a point, in blocks and tallies.
    pub fn cell(&self, point: Point, test: usize) -> usize {
        (point.size * self.effects.len() + point.effect) * self.names.len() + test
    }

    pub fn verdict(&self, point: Point, test: usize) -> Verdict {
        self.sizes[point.size].verdicts[point.effect][test]
    }
}
