//! The expression language: parsed, compiled to a graph, and evaluated a block at a time.
//!
//! ```text
//! text ─► Source ─► Compiler ─► Graph ─► Program ─► Machine
//! ```
//!
//! The [`Compiler`] gives names their meaning and checks shapes. Its [`Graph`] folds constants and
//! shares repeated terms. A [`Program`] orders the nodes that some outputs need, and a [`Machine`]
//! runs it on many trials at once, one in each lane. A value of length n is stored as n rows of
//! lanes; large samples get one lane, so that the vectors run along the data.
//!
//! ```
//! use buffon::expr::{self, Compiler, Outcomes, Program};
//! use buffon::{random::Stream, task::Task};
//!
//! let mut compiler = Compiler::new(1 << 30);
//! let population = compiler.law(&expr::parse("exponential(2)")?)?;
//! let sample = compiler.draw(&population, 20)?;
//! compiler.bind("x", sample);
//! let statistic = compiler.scalar(&expr::parse("median(x) / mean(x)")?)?;
//!
//! let mut block = Outcomes::new(&Program::new(&compiler.graph, &[statistic.id]));
//! block.simulate(&mut Stream::new(7, 0), &Task::default());
//! assert!(block.column(0).iter().all(|&ratio| ratio > 0.0));
//! # Ok::<(), buffon::error::Error>(())
//! ```
//!
//! Data is bound as [`Graph::vector`]; an expression of data alone folds to [`Graph::values`]. What
//! changes between runs, such as a resample, is a [`Graph::input`], set through [`Machine::input`].

mod compile;
mod formula;
mod graph;
mod lex;
mod machine;
mod operation;
mod outcomes;
mod parse;
mod program;
mod simplify;
mod specialise;
mod syntax;

pub use compile::{Compiler, LawNode, Term, built_in_names, is_constant};
pub use formula::{Formula, constant};
pub use graph::{Graph, Id, MAX_SAMPLE};
pub use machine::{Machine, Scalars, TILE};
pub use operation::{Binary, Op, Statistic, Transform, Unary, Variate};
pub use outcomes::Outcomes;
pub use parse::parse;
pub use program::Program;
pub use syntax::{Expr, Form, Name, Operator, Source, Statement};

#[cfg(test)]
mod tests;
