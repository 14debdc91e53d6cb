//! The population that `sampling` and `coverage` draw their samples from.

use crate::engine::{Context, Settings};
use crate::error::Result;
use crate::expr::{self, Compiler, LawNode};
use crate::random::law::Law;
use crate::refuse;

pub struct Population {
    pub law: Law,
    /// The same law, to draw from.
    pub nodes: LawNode,
    /// The size of a sample.
    pub n: usize,
    /// With `n`, `mu` and `sigma` bound.
    pub compiler: Compiler,
    /// The value of `--truth`, which may use those names.
    pub truth: Option<f64>,
}

impl Population {
    pub fn read(settings: &Settings, context: &Context) -> Result<Self> {
        let (n, mut compiler) = (settings.count("n")? as usize, Compiler::new(context.memory));
        compiler.bind_number("n", n as f64);
        let (nodes, law) = settings.read("population", |text| compiler.fixed_law(text))?;
        compiler.bind_number("mu", law.mean());
        compiler.bind_number("sigma", law.variance().sqrt());
        let truth = settings.read_optional("truth", |text| {
            let id = compiler.scalar(&expr::parse(text)?)?.id;
            match compiler.graph.as_number(id) {
                Some(truth) if truth.is_finite() => Ok(truth),
                _ => refuse!("--truth must be a finite number, and `{text}` is not"),
            }
        })?;
        Ok(Self { law, nodes, n, compiler, truth })
    }
}
