//! Where the chains start: `--init` as it is typed, and the starts that scatter around it.

use crate::engine::{Context, Settings};
use crate::error::Result;
use crate::expr::{self, Compiler, Form, Name};
use crate::random::Stream;
use crate::refuse;

/// Reads `a=0, b=c(1, 2)` as the arguments of a call.
pub fn read_init(text: &str) -> Result<Vec<(Name, Vec<f64>)>> {
    let source = expr::parse(&format!("init({})", text.replace(';', ",")))?;
    let Form::Call(_, arguments) = &source.last.right_side().form else {
        refuse!("--init takes names and values, such as a=0,b=1");
    };
    let (mut compiler, mut init) = (Compiler::new(1 << 24), Vec::<(Name, Vec<f64>)>::new());
    for argument in arguments {
        let unnamed =
            || argument.value.place.error("each start needs its parameter's name, as in a=0,b=1");
        let name = argument.name.clone().ok_or_else(unnamed)?;
        let id = compiler.numbers(&argument.value)?.id;
        let values = compiler
            .graph
            .values(id)
            .filter(|values| !values.is_empty() && values.iter().all(|value| value.is_finite()));
        let values =
            values.ok_or_else(|| argument.value.place.error("a start must be a finite number"))?;
        if init.iter().any(|earlier| earlier.0.text == name.text) {
            return Err(name.place.error(format!(
                "`{}` is given twice; repeat --init to start another chain",
                name.text
            )));
        }
        init.push((name, values.to_vec()));
    }
    Ok(init)
}

/// A start for each chain. Several `given` ones are taken in turn. A single one starts the first chain,
/// and the others move each of its numbers at random, by about its own size, halving the move until
/// `is_fit` allows it.
pub fn scatter(
    given: &[Vec<f64>],
    is_whole: &[bool],
    settings: &Settings,
    context: &Context,
    mut is_fit: impl FnMut(&[f64]) -> bool,
) -> Result<Vec<Vec<f64>>> {
    const HALVINGS: usize = 60;
    // Unless the chains are counted, every start that was given gets one.
    let chains = (settings.count("chains")? as usize).max(if settings.given("chains").is_empty() {
        given.len()
    } else {
        0
    });
    let mut starts: Vec<_> = given.iter().cycle().take(chains).cloned().collect();
    for (chain, start) in starts.iter_mut().enumerate().skip(1).filter(|_| given.len() == 1) {
        let mut stream = Stream::aside(context.seed, chain as u64);
        for (index, &centre) in given[0].iter().enumerate() {
            let mut offset = centre.abs().max(2.0) * stream.normal() / 2.0;
            let has_moved = (0..HALVINGS).any(|_| {
                start[index] = centre + if is_whole[index] { offset.round() } else { offset };
                offset /= 2.0;
                context.task.is_cancelled() || is_fit(start)
            });
            context.task.check()?;
            start[index] = if has_moved { start[index] } else { centre };
        }
    }
    Ok(starts)
}
