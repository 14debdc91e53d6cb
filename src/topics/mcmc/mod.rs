//! Metropolis-Hastings on a typed target.

mod examples;
mod proposal;
mod signs;
mod target;

use std::ops::Range;

use self::proposal::Proposal;
use super::sampler::{self, Method, Model, Parameter, Sampler, Steps, Transition, scatter};
use crate::engine::{Chapter, Context, Kind, Setting, Settings, Simulation, Topic};
use crate::error::{Error, Result};
use crate::expr::{self, Binary, Formula, Id, Program, Unary, Variate};
use crate::refuse;
use crate::report::number::brief;

pub static TOPIC: Topic = Topic {
    name: "mcmc",
    chapter: Chapter::Chains,
    about: "Sample any typed target by Metropolis-Hastings, and estimate integrals from the chains",
    unit: "iterations",
    idea: include_str!("../../../assets/ideas/mcmc.md"),
    settings,
    examples: examples::EXAMPLES,
    build,
};

const MAX_STEPS: usize = 8;
const MAX_TUNED: usize = 200;

fn is_walk(settings: &Settings) -> bool {
    settings.get("sampler") == Some("random-walk")
}

fn settings() -> Vec<Setting> {
    let samplers = Kind::Choice(&["random-walk", "metropolis", "hastings", "independence"]);
    let own = [
        Setting::new("sampler", samplers, "How proposals are made").default("random-walk"),
        Setting::new(
            "step",
            Kind::Numbers { step: 0.0 },
            "The proposal's sd; several are compared, and with none warm-up tunes it",
        )
        .only("to --sampler random-walk", is_walk),
        Setting::new(
            "proposal",
            Kind::Expression,
            "A draw for each parameter: 'x ~ uniform(x - 1, x + 1)'",
        )
        .only("with --sampler metropolis, hastings or independence", |all| !is_walk(all)),
        Setting::new("density", Kind::Flag, "The target is a density, not its logarithm"),
    ];
    let help = "A log density up to a constant, or ~ statements whose log densities add up";
    sampler::settings(Setting::new("target", Kind::Expression, help), &own)
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let typed = (!is_walk(settings)).then(|| settings.read("proposal", expr::parse)).transpose()?;
    let mut model = Model::load(
        settings,
        context,
        settings.read("target", expr::parse)?,
        &Vec::from_iter(&typed),
        &[],
    )?;
    let parameters = target::parameters(&model)?;
    let given = model.starts(&parameters, |_| None)?;
    let is_density = settings.flag("density");

    let now = model.new_state(&parameters)?;
    let log_density = target::log_density(&mut model, &parameters, is_density)?;
    let program = Program::new(&model.compiler.graph, &[log_density]);
    let mut target = Formula::new(&program, now.clone());
    let labels: Vec<String> = parameters.iter().flat_map(Parameter::labels).collect();
    target::check(&labels, &given, &mut target, |index| program.uses(now[index]))?;
    let is_whole = target::whole_numbers(&given[0], &mut target);
    // A start may be as improbable as one 4 standard deviations out in each parameter.
    let floor = target.at(&given[0]) - 8.0 * now.len() as f64;
    let mut starts = scatter(&given, &is_whole, settings, context, |start| {
        (floor..f64::INFINITY).contains(&target.at(start))
    })?;

    let proposal = match &typed {
        None => Proposal::walk(&mut model, &now),
        Some(typed) => {
            let (sampler, context) = (settings.text("sampler")?, (&given[0][..], context));
            Proposal::typed(&mut model, &parameters, &now, typed, sampler, context)
                .map_err(|error| error.of("proposal"))?
        }
    };
    model.bind(&parameters, &proposal.next);
    let proposed_density = target::log_density(&mut model, &parameters, is_density)?;
    let transition = transition(&mut model, &now, &proposal, proposed_density);
    starts.iter_mut().for_each(|start| start.push(target.at(start)));
    let steps = steps(settings, now.len()).map_err(|error| error.of("step"))?;
    let method = Box::new(Metropolis {
        target,
        cost: program.cost(),
        parameters: now.len(),
        is_corrected: proposal.correction.is_some(),
    });
    Sampler { model, parameters, transition, is_whole, starts, steps, method }
        .boxed(settings, context)
}

fn steps(settings: &Settings, parameters: usize) -> Result<Vec<Steps>> {
    let Ok(steps) = settings.numbers("step") else {
        if is_walk(settings) && parameters > MAX_TUNED {
            refuse!("warm-up tunes at most {MAX_TUNED} parameters; give a --step");
        }
        return Ok(vec![Steps::Tuned]);
    };
    if steps.len() > MAX_STEPS || !steps.iter().all(|step| *step > 0.0 && step.is_finite()) {
        return Err(Error::new(format!("--step takes up to {MAX_STEPS} positive numbers")));
    }
    Ok(steps.into_iter().map(Steps::Fixed).collect())
}

/// Accepts the proposal y if ln u < ln f(y) − ln f(x) + the correction, which is false for a NaN. The
/// state carries ln f(x) along, and the details are: accepted, the log ratio, ln u, the correction, y.
fn transition(
    model: &mut Model,
    now: &[Id],
    proposal: &Proposal,
    proposed_density: Id,
) -> Transition {
    let graph = &mut model.compiler.graph;
    let (density, correction) = (graph.input(1), proposal.correction.unwrap_or(graph.number(0.0)));
    let gain = graph.binary(Binary::Subtract, proposed_density, density);
    let log_ratio = graph.binary(Binary::Add, gain, correction);
    let u = graph.draw(Variate::Uniform, &[], 1);
    let log_u = graph.unary(Unary::Ln, u);
    let accepted = graph.binary(Binary::SurelyLess, log_u, log_ratio);
    let state = [now, &[density]].concat();
    let proposed = proposal.next.iter().chain([&proposed_density]);
    Transition {
        next: proposed.zip(&state).map(|(&new, &old)| graph.select(accepted, new, old)).collect(),
        state,
        walk: (!proposal.increments.is_empty()).then(|| (proposal.next.clone(), proposed_density)),
        increments: proposal.increments.clone(),
        details: [&[accepted, log_ratio, log_u, correction], &proposal.next[..]].concat(),
    }
}

struct Metropolis {
    target: Formula,
    cost: usize,
    parameters: usize,
    is_corrected: bool,
}

impl Method for Metropolis {
    fn proposal(&self) -> Option<Range<usize>> {
        Some(4..4 + self.parameters)
    }

    fn target(&self) -> Option<(Formula, usize)> {
        Some((self.target.clone(), self.cost))
    }

    fn account(&self, labels: &[String], state: &[f64], details: &[f64]) -> Vec<String> {
        let &[accepted, log_ratio, log_u, correction, ref proposed @ ..] = details else {
            return Vec::new();
        };
        let [ratio, u, gain, correction] =
            [log_ratio, log_u, log_ratio - correction, correction].map(|log| brief(libm::exp(log)));
        let working = match log_ratio {
            _ if log_ratio.is_nan() || log_ratio == f64::NEG_INFINITY => {
                "That lies outside the support".to_owned()
            }
            _ if self.is_corrected => {
                format!("f(y)/f(x) × g(x|y)/g(y|x) = {gain} × {correction} = {ratio}, and u = {u}")
            }
            _ => format!("The ratio f(y)/f(x) is {ratio}, and u = {u}"),
        };
        let (verdict, outcome) =
            if accepted == 1.0 { ("accepted", "moves to") } else { ("rejected", "stays at") };
        vec![
            format!("proposed {}.", target::point(labels, proposed)),
            format!("{working}: {verdict}."),
            format!("The chain {outcome} {}.", target::point(labels, state)),
        ]
    }
}
