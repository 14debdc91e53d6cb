//! A short run apart from the trials, from which a topic places its bins.

use crate::engine::Context;
use crate::error::Result;
use crate::expr::{Outcomes, Program};
use crate::random::Stream;

/// The values of some of a program's outputs, in whole blocks of at least `trials` trials in all.
pub fn columns(
    program: &Program,
    outputs: &[usize],
    trials: usize,
    context: &Context,
) -> Result<Vec<Vec<f64>>> {
    let (mut outcomes, mut stream) = (Outcomes::new(program), Stream::aside(context.seed, 0));
    let mut columns = vec![Vec::new(); outputs.len()];
    for _ in 0..trials.div_ceil(program.block_len()) {
        outcomes.simulate(&mut stream, &context.task);
        context.task.check()?;
        for (column, &output) in columns.iter_mut().zip(outputs) {
            column.extend_from_slice(outcomes.column(output));
        }
    }
    Ok(columns)
}
