//! The target's log density, and the checks that it is one.

use super::signs::Signs;
use crate::error::{Error, Result, listing};
use crate::expr::{self, Binary, Formula, Id, Statement};
use crate::report::number::brief;
use crate::topics::sampler::{Model, Parameter};

/// The parameters, which `--init` names.
pub fn parameters(model: &Model) -> Result<Vec<Parameter>> {
    let parameters = model.named_in_init();
    if !parameters.is_empty() {
        return Ok(parameters);
    }
    let names = model.source.free_names().into_iter().map(|name| name.text);
    let unknown =
        names.filter(|name| model.compiler.bound(name).is_none() && !expr::is_constant(name));
    let guess: Vec<String> = unknown.map(|name| format!("{name}=1")).collect();
    let guess = if guess.is_empty() { "x=0".to_owned() } else { guess.join(",") };
    Err(Error::new(format!(
        "--init is needed, to name the parameters and their start: --init {guess}"
    ))
    .of("init"))
}

/// At the state that the parameters are bound to.
pub fn log_density(model: &mut Model, parameters: &[Parameter], is_density: bool) -> Result<Id> {
    let Model { compiler, source, .. } = model;
    let mut total = compiler.graph.number(0.0);
    for statement in source.statements() {
        let (is_last, place) =
            (std::ptr::eq(statement, &source.last), &statement.right_side().place);
        let mut term = || match statement {
            Statement::Draw(left, law) => {
                let (x, (law, _)) = (compiler.numbers(left)?.id, compiler.sized_law(law)?);
                let terms = compiler
                    .log_density(&law, x)
                    .map_err(|error| left.place.to(place).blame(error))?;
                Ok(compiler.graph.sum_over_data(terms))
            }
            Statement::Assign(name, _) if parameters.iter().any(|each| each.name == name.text) => {
                Err(name
                    .place
                    .error(format!("`{}` is a parameter, so it cannot be assigned", name.text)))
            }
            Statement::Assign(..)
                if !is_last
                    || source.statements().any(|each| matches!(each, Statement::Draw(..))) =>
            {
                compiler.statement(statement).map(|_| compiler.graph.number(0.0))
            }
            _ if !is_last => {
                Err(place
                    .error("only the last statement can be a bare value; join the terms with `+`"))
            }
            _ => {
                let term = compiler.last_statement(statement)?;
                let id = compiler.one_number(term.id, place)?;
                let signs = Signs::of(&compiler.graph);
                if is_density {
                    Ok(signs.logarithm(&mut compiler.graph, id, 0))
                } else if term.is_logical || signs.is_plainly_a_density(&compiler.graph, id) {
                    Err(place.error("this is a density, but the target is a log density; add --density, or take its logarithm"))
                } else {
                    Ok(id)
                }
            }
        };
        let term = term().map_err(|error| error.of("target"))?;
        total = compiler.graph.binary(Binary::Add, total, term);
    }
    Ok(total)
}

/// Refuses a start outside the support, and a parameter that the target does not use.
pub fn check(
    labels: &[String],
    starts: &[Vec<f64>],
    target: &mut Formula,
    is_used: impl Fn(usize) -> bool,
) -> Result<()> {
    let unused = (0..labels.len()).find(|&index| !is_used(index));
    let outside =
        starts.iter().map(|start| (start, target.at(start))).find(|(_, log)| !log.is_finite());
    let message = match (unused, outside) {
        (Some(index), _) => {
            format!("the target does not depend on `{}`, which --init names", labels[index])
        }
        (_, Some((start, log))) => {
            let (start, log) = (point(labels, start), brief(log));
            format!(
                "the chain cannot start at {start}, where the log density is {log}; give an --init inside the support"
            )
        }
        _ => return Ok(()),
    };
    Err(Error::new(message).of("init"))
}

/// For each parameter, whether the target has mass at a whole start and beside it, but none between.
pub fn whole_numbers(start: &[f64], target: &mut Formula) -> Vec<bool> {
    let mut point = start.to_vec();
    let is_whole = |index: usize| {
        let mut has_mass = |offset: &f64| {
            point[index] = start[index] + offset;
            let has_mass = target.at(&point).is_finite();
            point[index] = start[index];
            has_mass
        };
        start[index].fract() == 0.0
            && ![0.001, -0.001].iter().any(&mut has_mass)
            && [1.0, -1.0].iter().any(has_mass)
    };
    (0..start.len()).map(is_whole).collect()
}

/// "a = 0.5, b = 2", as far as fits a line.
pub fn point(labels: &[String], values: &[f64]) -> String {
    let pair = |(label, value): (&String, &f64)| format!("{label} = {}", brief(*value));
    listing(labels.iter().zip(values).map(pair), 4)
}
