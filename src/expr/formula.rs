//! The small uses of the language: a number, a law, and a function of a few numbers.

use super::{Compiler, Id, LawNode, Machine, Program, parse};
use crate::error::Result;
use crate::random::law::Law;

/// The bytes that the constants of such a text may take.
const MEMORY: u64 = 1 << 28;

/// The value of a text such as `2 * pnorm(-1)`.
pub fn constant(text: &str) -> Result<f64> {
    let mut compiler = Compiler::new(MEMORY);
    let value = compiler.scalar(&parse(text)?)?;
    Ok(compiler.graph.as_number(value.id).unwrap_or(f64::NAN))
}

impl Compiler {
    pub fn bind_number(&mut self, name: &str, number: f64) {
        let id = self.graph.number(number);
        self.bind(name, id);
    }

    /// A typed law with fixed parameters: as nodes to draw from, and as a [`Law`].
    pub fn fixed_law(&mut self, text: &str) -> Result<(LawNode, Law)> {
        let source = parse(text)?;
        let nodes = self.law(&source)?;
        let fault = || source.last.right_side().place.error("each parameter must be one number");
        nodes.fixed(&self.graph).map(|law| (nodes, law)).ok_or_else(fault)
    }
}

/// A typed function of some named numbers, such as a density in x.
#[derive(Clone, Debug)]
pub struct Formula {
    variables: Vec<Id>,
    single: Machine,
    many: Machine,
}

impl Formula {
    pub fn parse(text: &str, variables: &[&str]) -> Result<Self> {
        let mut compiler = Compiler::new(MEMORY);
        let variables = variables.iter().map(|name| compiler.bind_input(name, 1)).collect();
        let value = compiler.scalar(&parse(text)?)?;
        Ok(Self::new(&Program::new(&compiler.graph, &[value.id]), variables))
    }

    /// The first output of a program with no draws, as a function of inputs of one number each.
    pub fn new(program: &Program, variables: Vec<Id>) -> Self {
        Self {
            variables,
            single: Machine::new(program, 1),
            many: Machine::new(program, program.lanes()),
        }
    }

    /// The value at one point.
    pub fn at(&mut self, point: &[f64]) -> f64 {
        for (&variable, &value) in self.variables.iter().zip(point) {
            self.single.input(variable).fill(value);
        }
        self.single.evaluate();
        self.single.output(0)[0]
    }

    /// The values at many points, given as a column as long as `out` for each variable.
    pub fn fill(&mut self, columns: &[&[f64]], out: &mut [f64]) {
        let lanes = self.many.lanes();
        for (index, part) in out.chunks_mut(lanes).enumerate() {
            for (&variable, column) in self.variables.iter().zip(columns) {
                if let Some(input) = self.many.input(variable).get_mut(..part.len()) {
                    input.copy_from_slice(&column[index * lanes..][..part.len()]);
                }
            }
            self.many.evaluate();
            part.copy_from_slice(&self.many.output(0)[..part.len()]);
        }
    }
}
