//! Accept-reject: finds the bound M with f ≤ Mg, and proposes from g.

use super::tabulate::{Density, evaluate};
use crate::error::Result;
use crate::expr::{self, Compiler, Formula, Machine, Program};
use crate::random::Stream;
use crate::random::law::Law;
use crate::refuse;
use crate::report::number::{brief, count};
use crate::task::Task;

/// The most proposals that one draw may be expected to take.
const MAX_BOUND: f64 = 1e5;

pub struct Envelope {
    pub law: Law,
    /// M, for the density scaled to integrate to 1.
    pub bound: f64,
    /// Gives a proposal y and the chance f(y)/(Mg(y)) of keeping it.
    program: Program,
}

/// The proposals behind a block's draws.
pub struct Proposals {
    machine: Machine,
    pub values: Vec<f64>,
    pub chances: Vec<f64>,
    pub uniforms: Vec<f64>,
    /// The position of each that was kept.
    pub kept: Vec<usize>,
}

impl Envelope {
    pub fn new(
        text: &str,
        typed_density: &str,
        density: &Density,
        (low, high): (f64, f64),
        memory: u64,
    ) -> Result<Self> {
        let mut compiler = Compiler::new(memory);
        let (nodes, law) = compiler.fixed_law(text)?;
        if law.is_discrete() {
            refuse!("the envelope of a density must be a continuous law, and {law} is not");
        }
        let bound = bound(&mut Formula::parse(typed_density, &["x"])?, density, &law)?;
        let proposal = compiler.draw(&nodes, 1)?;
        compiler.bind("x", proposal);
        let f = compiler.scalar(&expr::parse(typed_density)?)?.id;
        let log_g = compiler.log_density(&nodes, proposal)?;
        for (name, id) in [("x", proposal), ("f", f), ("log_g", log_g)] {
            compiler.bind(name, id);
        }
        for (name, number) in [("low", low), ("high", high), ("scale", bound * density.total)] {
            compiler.bind_number(name, number);
        }
        let chance = "ifelse(x >= low & x <= high, f / scale * exp(-log_g), 0)";
        let chance = compiler.scalar(&expr::parse(chance)?)?.id;
        Ok(Self { law, bound, program: Program::new(&compiler.graph, &[proposal, chance]) })
    }

    pub fn proposals(&self) -> Proposals {
        let (values, chances, uniforms, kept) = Default::default();
        Proposals { machine: Machine::new(&self.program, 256), values, chances, uniforms, kept }
    }

    /// Proposes until it has filled `draws`. A proposal where the density is NaN is rejected.
    pub fn fill(
        &self,
        proposals: &mut Proposals,
        draws: &mut [f64],
        stream: &mut Stream,
        task: &Task,
    ) {
        let Proposals { machine, values, chances, uniforms, kept } = proposals;
        [&mut *values, chances, uniforms].into_iter().for_each(Vec::clear);
        kept.resize(draws.len() + machine.lanes(), 0);
        let mut count = 0;
        while count < draws.len() {
            let start = values.len();
            machine.run(stream, task);
            if task.is_cancelled() {
                return;
            }
            values.extend(machine.output(0));
            chances.extend(machine.output(1));
            uniforms.resize(values.len(), 0.0);
            stream.fill_uniform(&mut uniforms[start..]);
            for (index, (u, chance)) in
                (start..).zip(uniforms[start..].iter().zip(&chances[start..]))
            {
                kept[count] = index;
                count += usize::from(u <= chance);
            }
        }
        draws.iter_mut().zip(kept).for_each(|(draw, index)| *draw = values[*index]);
    }
}

/// The greatest f/g on the density's grid. A ratio that is still rising in the far tails, or at a
/// pole, has no bound.
fn bound(formula: &mut Formula, density: &Density, law: &Law) -> Result<f64> {
    let Density { target, total, points } = density;
    let values = evaluate(formula, points);
    let bulk = target.quantile(1e-9)..=target.quantile(1.0 - 1e-9);
    let (mut within, mut overall) = ((0.0, 0.0), (0.0, 0.0));
    for (&x, value) in points.iter().zip(values).filter(|(_, value)| *value > 1e-290) {
        let ratio = libm::exp(libm::log(value) - libm::log(*total) - law.log_density(x));
        overall = if ratio > overall.1 { (x, ratio) } else { overall };
        within = if ratio > within.1 && bulk.contains(&x) { (x, ratio) } else { within };
    }
    if within.1.is_infinite() || overall.1 > 1.05 * within.1 || overall.1 == 0.0 {
        let place = brief(if within.1.is_infinite() { within.0 } else { overall.0 });
        refuse!(
            "the density over {law} has no bound (see x = {place}); the envelope must cover the support, with tails as heavy as the density's"
        );
    } else if overall.1 > MAX_BOUND {
        refuse!(
            "the bound for {law} is {}, past the limit of {} proposals a draw; choose a closer envelope",
            brief(overall.1),
            count(MAX_BOUND as u64)
        );
    }
    Ok(overall.1.max(1.0))
}
