//! The proposed state y, and Hastings's correction for how it was proposed.

use crate::engine::Context;
use crate::error::{Error, Result, suggestion};
use crate::expr::{Binary, Id, LawNode, Machine, Program, Source, Statement};
use crate::random::Stream;
use crate::refuse;
use crate::topics::sampler::{Model, Parameter};

pub struct Proposal {
    /// Each number of y.
    pub next: Vec<Id>,
    /// ln g(x∣y) − ln g(y∣x), unless the proposal is symmetric.
    pub correction: Option<Id>,
    /// The inputs for a random walk's y − x.
    pub increments: Vec<Id>,
}

impl Proposal {
    pub fn walk(model: &mut Model, now: &[Id]) -> Self {
        let graph = &mut model.compiler.graph;
        let increments: Vec<Id> = now.iter().map(|_| graph.input(1)).collect();
        let next = now
            .iter()
            .zip(&increments)
            .map(|(&x, &step)| graph.binary(Binary::Add, x, step))
            .collect();
        Self { next, correction: None, increments }
    }

    /// Every parameter is drawn given the present state, and all are accepted or rejected together.
    pub fn typed(
        model: &mut Model,
        parameters: &[Parameter],
        now: &[Id],
        source: &Source,
        sampler: &str,
        (start, context): (&[f64], &Context),
    ) -> Result<Self> {
        let forward = laws(model, parameters, now, source)?;
        let mut next = Vec::new();
        for (law, parameter) in forward.iter().zip(parameters) {
            let drawn = model.compiler.draw(law, parameter.len)?;
            next.extend(model.numbers_of(drawn));
        }
        let backward = laws(model, parameters, &next, source)?;
        let there = log_density(model, parameters, &forward, &next)?;
        let back = log_density(model, parameters, &backward, now)?;
        let graph = &mut model.compiler.graph;
        let correction = graph.binary(Binary::Subtract, back, there);

        let program = Program::new(graph, &[&next[..], &[there, back]].concat());
        let is_symmetric = tries_symmetric(&program, now, start, context)?;
        if sampler == "metropolis" && !is_symmetric {
            refuse!(
                "Metropolis needs a symmetric proposal, with g(y|x) = g(x|y), and this one is not; use --sampler hastings"
            );
        }
        let drawing = Program::new(graph, &next);
        if sampler == "independence" && now.iter().any(|&id| drawing.uses(id)) {
            refuse!(
                "an independence proposal must ignore the present state; use --sampler hastings"
            );
        }
        Ok(Self {
            next,
            correction: (sampler != "metropolis").then_some(correction),
            increments: Vec::new(),
        })
    }
}

/// Each parameter's law, from a state.
fn laws(
    model: &mut Model,
    parameters: &[Parameter],
    state: &[Id],
    source: &Source,
) -> Result<Vec<LawNode>> {
    model.bind(parameters, state);
    let mut laws = vec![None; parameters.len()];
    for statement in source.statements() {
        let position =
            parameters.iter().position(|each| Some(each.name.as_str()) == statement.name());
        match (statement, position) {
            (Statement::Draw(_, law), Some(position)) if laws[position].is_none() => {
                laws[position] = Some(model.compiler.sized_law(law)?.0)
            }
            (Statement::Draw(left, _), None) => {
                let (name, names) = (left.place.text(), parameters.iter().map(|each| &each.name));
                return Err(left
                    .place
                    .error(format!("`{name}` is not a parameter{}", suggestion(name, names))));
            }
            (Statement::Assign(..), None) => drop(model.compiler.statement(statement)?),
            _ => {
                return Err(statement
                    .right_side()
                    .place
                    .error("a proposal draws each parameter once, as in x ~ normal(x, 1)"));
            }
        }
    }
    let missing = |parameter: &Parameter| {
        Error::new(format!("the proposal does not draw `{}`", parameter.name))
    };
    laws.into_iter()
        .zip(parameters)
        .map(|(law, parameter)| law.ok_or_else(|| missing(parameter)))
        .collect()
}

/// The log density of a state under the parameters' laws.
fn log_density(
    model: &mut Model,
    parameters: &[Parameter],
    laws: &[LawNode],
    mut state: &[Id],
) -> Result<Id> {
    let compiler = &mut model.compiler;
    let mut total = compiler.graph.number(0.0);
    for (law, parameter) in laws.iter().zip(parameters) {
        let x = compiler.graph.join(state.split_off(..parameter.len).unwrap_or_default());
        let terms = compiler.log_density(law, x)?;
        let term = compiler.graph.sum_over_data(terms);
        total = compiler.graph.binary(Binary::Add, total, term);
    }
    Ok(total)
}

/// Whether g(y∣x) = g(x∣y) all along a short walk by the proposal. The program gives y and the two
/// log densities. A proposal that cannot be drawn at the start is refused.
fn tries_symmetric(
    program: &Program,
    now: &[Id],
    start: &[f64],
    context: &Context,
) -> Result<bool> {
    let (mut machine, mut stream) = (Machine::new(program, 1), Stream::aside(context.seed, 0));
    let mut state = start.to_vec();
    for step in 0..200 {
        now.iter().zip(&state).for_each(|(&id, &value)| machine.input(id).fill(value));
        machine.run(&mut stream, &context.task);
        context.task.check()?;
        let [there, back] = [0, 1].map(|output| machine.output(now.len() + output)[0]);
        if there.is_nan() && step == 0 {
            refuse!("the proposal has an impossible parameter at the start; change it or --init");
        }
        if !there.is_finite() {
            state = start.to_vec();
        } else if (there - back).abs() <= 1e-6 * (1.0 + there.abs()) {
            state = (0..now.len()).map(|output| machine.output(output)[0]).collect();
        } else {
            return Ok(false);
        }
    }
    Ok(true)
}
