//! The language as a whole, from text to numbers.

mod language;
mod laws;
mod paths;

use super::{Compiler, Outcomes, Program, parse};
use crate::error::Result;
use crate::random::Stream;
use crate::task::Task;

fn compiler() -> Compiler {
    let mut compiler = Compiler::new(1 << 30);
    compiler.may_draw = true;
    compiler
}

/// At least `trials` values of a model.
fn simulate(model: &str, trials: usize) -> Result<Vec<f64>> {
    simulate_from(Stream::new(1, 0), model, trials)
}

fn simulate_from(mut stream: Stream, model: &str, trials: usize) -> Result<Vec<f64>> {
    let mut compiler = compiler();
    let value = compiler.scalar(&parse(model)?)?;
    let mut block = Outcomes::new(&Program::new(&compiler.graph, &[value.id]));
    let mut values = Vec::new();
    while values.len() < trials {
        block.simulate(&mut stream, &Task::default());
        values.extend_from_slice(block.column(0));
    }
    Ok(values)
}

fn is_near(found: f64, wanted: f64, relative: f64) -> bool {
    found == wanted
        || found.is_nan() && wanted.is_nan()
        || (found - wanted).abs() <= relative * wanted.abs().max(1.0)
}
