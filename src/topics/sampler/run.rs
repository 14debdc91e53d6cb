//! The simulation of several chains in step.

use rayon::ScopeFifo;

use super::group::Group;
use super::report::Reporter;
use super::stepper::Stepper;
use super::view::View;
use super::{Kernel, Model, Parameter, Steps, Transition};
use crate::engine::{Context, Request, RowSink, Settings, Simulation, Status};
use crate::error::Result;
use crate::expr::{Formula, Program};
use crate::report::{Note, Report};
use crate::task::Task;
use crate::topics::chains;

/// What sets one kind of chain apart in a report.
pub trait Method: Send + Sync {
    /// For a chain that may reject, the positions of its proposal among the details.
    fn proposal(&self) -> Option<std::ops::Range<usize>>;

    fn rejects(&self) -> bool {
        self.proposal().is_some()
    }

    /// The log density, if there is one, with a rough count of the nanoseconds that it takes.
    fn target(&self) -> Option<(Formula, usize)>;

    /// Spells out a step from the state after it and its details.
    fn account(&self, labels: &[String], state: &[f64], details: &[f64]) -> Vec<String>;
}

/// All that a topic compiles.
pub struct Sampler {
    pub model: Model,
    pub parameters: Vec<Parameter>,
    pub transition: Transition,
    /// For each number of the parameters.
    pub is_whole: Vec<bool>,
    /// The whole state, for each chain.
    pub starts: Vec<Vec<f64>>,
    /// Each gets its own set of chains, from the same starts and streams.
    pub steps: Vec<Steps>,
    pub method: Box<dyn Method>,
}

/// What stays the same throughout a run.
pub(super) struct Plan {
    pub kernel: Kernel,
    pub tracker: Program,
    pub method: Box<dyn Method>,
    /// Of the parameters' numbers, then of the tracked quantities.
    pub names: Vec<String>,
    pub is_whole: Vec<bool>,
    pub steps: Vec<Steps>,
    pub warmup: u64,
    pub draws: u64,
    pub thin: u64,
    /// The most draws of each chain that memory can keep.
    room: u64,
    pub is_thinned_to_fit: bool,
    pub seed: u64,
    pub figures: bool,
    pub notes: Vec<Note>,
}

impl Plan {
    /// The draws that each chain keeps, with those of a last round that runs past the end.
    pub fn capacity(&self) -> usize {
        ((self.warmup + self.draws) / self.thin) as usize + self.kernel.round()
    }
}

impl Sampler {
    pub fn boxed(mut self, settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
        /// The diagnostics work on a few copies of one parameter's draws at a time.
        const COPIES: usize = 8;
        let (tracked, tracker) = self.model.tracked(&self.parameters, &self.transition.state)?;
        let names: Vec<String> =
            self.parameters.iter().flat_map(Parameter::labels).chain(tracked).collect();
        let kernel = Kernel::new(&self.model.compiler.graph, &self.transition);
        let all_chains = self.starts.len() * self.steps.len();

        let machines = kernel.step.values_held() / kernel.step.lanes()
            + kernel.noise.values_held()
            + tracker.values_held();
        let round = kernel.round() * (names.len() + 4 * (2 * kernel.outputs + kernel.fed.len()));
        let working = all_chains * (machines + round + 3 * kernel.increments.pow(2));
        let per_draw = all_chains * (names.len() + COPIES);
        context
            .hold((working + 100 * per_draw) as f64, "the chains")
            .map_err(|error| error.of("chains"))?;
        let room = (context.memory / 8 - working as u64) / per_draw as u64;
        let (warmup, draws, asked) =
            (settings.count("warmup")?, settings.count("draws")?, settings.count("thin")?);
        let thin = asked.max((warmup + draws).div_ceil(room));

        let Self { model, is_whole, steps, method, starts, .. } = self;
        let plan = Plan {
            kernel,
            tracker,
            method,
            names,
            is_whole,
            steps,
            warmup,
            draws,
            thin,
            room,
            is_thinned_to_fit: thin > asked,
            seed: context.seed,
            figures: context.figures,
            notes: model.notes,
        };
        let stepper = Stepper::new(&plan.kernel);
        // Four chains step in the time of one, but their random draws do not, so no thread is left idle.
        let width = all_chains.div_ceil(rayon::current_num_threads()).min(stepper.width());
        let mut groups = Vec::new();
        for &steps in &plan.steps {
            let shares = starts.chunks(width).enumerate();
            groups.extend(shares.map(|(index, starts)| {
                Group::new(&plan, stepper.clone(), steps, index * width, starts)
            }));
        }
        Ok(Box::new(Chains {
            reporter: Reporter::new(&plan, settings)?,
            plan,
            groups,
            iteration: 0,
        }))
    }
}

/// A step is one iteration of every chain.
struct Chains {
    plan: Plan,
    /// Those of the first step size, then those of the next.
    groups: Vec<Group>,
    iteration: u64,
    reporter: Reporter,
}

impl Chains {
    /// The iterations in about 10 ms of work, after which cancelling is checked.
    fn batch(&self) -> u64 {
        let Plan { kernel, warmup, .. } = &self.plan;
        let proposals = if self.iteration < *warmup { 10 * kernel.increments.max(1) } else { 1 };
        let groups = self.groups.len().div_ceil(rayon::current_num_threads());
        (10_000_000 / (kernel.cost * proposals * groups)).max(1) as u64
    }
}

/// Runs a group `turn` iterations at a time, in turn with others, so that a thread that is ahead can
/// take it over.
fn take_turns<'a>(
    scope: &ScopeFifo<'a>,
    group: &'a mut Group,
    plan: &'a Plan,
    turn: u64,
    until: u64,
) {
    if group.reached() < until {
        scope.spawn_fifo(move |scope| {
            let end = until.min(group.reached().saturating_add(turn));
            while group.reached() < end {
                group.run_round(plan, until);
            }
            take_turns(scope, group, plan, turn, until);
        });
    }
}

impl Simulation for Chains {
    fn steps(&self) -> u64 {
        self.iteration
    }

    fn total(&self) -> u64 {
        self.plan.warmup + self.plan.draws
    }

    fn advance(&mut self, steps: u64, task: &Task) -> Result<Status> {
        let target = self.iteration.saturating_add(steps).min(self.total());
        // Moving to another core's cache takes time, so a group with a thread to itself stays there.
        let turn = if self.groups.len() > rayon::current_num_threads() { 1 } else { u64::MAX };
        while self.iteration < target && !task.is_cancelled() {
            let next = target.min(self.iteration + self.batch());
            rayon::scope_fifo(|scope| {
                self.groups
                    .iter_mut()
                    .for_each(|group| take_turns(scope, group, &self.plan, turn, next));
            });
            self.iteration = next;
        }
        Ok(if self.iteration == self.total() { Status::Done } else { Status::More })
    }

    fn report(&mut self, request: &Request, task: &Task) -> Report {
        let groups = self.groups.chunks(self.groups.len() / self.plan.steps.len());
        let views: Vec<_> =
            groups.map(|groups| View::new(&self.plan, groups, self.iteration)).collect();
        self.reporter.report(&views, request, task)
    }

    fn save(&mut self, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        chains::save(
            &View::new(&self.plan, &self.groups, self.iteration).after_warmup(),
            sink,
            task,
        )
    }

    fn lengthen(&mut self, draws: u64) -> bool {
        // Growing a list of draws may hold it twice over for a moment.
        let fits = (self.plan.warmup + draws).div_ceil(self.plan.thin) <= self.plan.room / 2;
        self.plan.draws = if fits { draws } else { self.plan.draws };
        fits
    }
}
