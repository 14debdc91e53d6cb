//! R's `d`, `p`, `q` and `r` functions of each law.

use super::laws::full_name;
use super::{Compiler, LawNode, Value};
use crate::error::{Error, Result};
use crate::expr::graph::Id;
use crate::expr::operation::Unary;
use crate::expr::syntax::{Argument, Expr};
use crate::random::family::{FAMILIES, Tail};
use crate::refuse;

/// `dnorm`, `pt`, `qchisq` and the rest.
pub fn names() -> impl Iterator<Item = String> {
    let suffixes = FAMILIES.iter().map(|family| family.suffix).chain(["categorical", "mixture"]);
    suffixes.flat_map(|suffix| ['d', 'p', 'q', 'r'].map(|prefix| format!("{prefix}{suffix}")))
}

/// A `d`, `p` or `q` function with all its arguments but the first.
#[derive(Clone, Debug, PartialEq)]
struct Function {
    kind: Kind,
    law: LawNode,
    is_log: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Density,
    Cdf(Tail),
    Quantile(Tail),
}

/// One use of such a function.
#[derive(Clone, Debug)]
pub(super) struct LawCall {
    function: Function,
    x: Id,
    value: Id,
}

impl Compiler {
    /// A call such as `dnorm(x, 0, 1, log = true)`, or `None` if the name is not of that kind.
    pub(super) fn law_function(
        &mut self,
        name: &str,
        arguments: &[Argument],
    ) -> Result<Option<Value>> {
        let Some((prefix @ ("d" | "p" | "q" | "r"), Some(law))) =
            name.split_at_checked(1).map(|(prefix, rest)| (prefix, full_name(rest)))
        else {
            return Ok(None);
        };
        let mut arguments = arguments.to_vec();
        let mut take = |names: &[&str], unnamed: bool| {
            let named = arguments.iter().position(|each| {
                each.name.as_ref().is_some_and(|name| names.contains(&&*name.text))
            });
            let position =
                named.or_else(|| arguments.iter().position(|each| unnamed && each.name.is_none()));
            position.map(|position| arguments.remove(position).value)
        };
        let (log, lower_tail) = (take(&["log", "log.p"], false), take(&["lower.tail"], false));
        let first = take(&["x", "q"], true).or_else(|| take(&["p", "n"], false));
        let x = self
            .numbers(&first.ok_or_else(|| Error::new(format!("{name} needs a first argument")))?)?
            .id;
        let is_log = self.switch(log.as_ref(), "log")?.unwrap_or(false);
        let tail = if self.switch(lower_tail.as_ref(), "lower.tail")? == Some(false) {
            Tail::Upper
        } else {
            Tail::Lower
        };
        let law = self.law_named(law, &arguments)?;
        let kind = match prefix {
            "d" => Kind::Density,
            "p" => Kind::Cdf(tail),
            "q" => Kind::Quantile(tail),
            _ if self.may_draw => {
                let len = self.sample_size(x)?;
                return Ok(Some(Value::numeric(self.draw(&law, len)?)));
            }
            _ => refuse!("nothing can be drawn here, so `{name}` has no meaning"),
        };
        let function = Function { kind, law, is_log };
        let value = self.function_at(&function, x)?;
        self.law_calls.push(LawCall { function, x, value });
        Ok(Some(Value::numeric(value)))
    }

    fn function_at(&mut self, Function { kind, law, is_log }: &Function, x: Id) -> Result<Id> {
        let graph_op = |compiler: &mut Self, op, id, applies: bool| {
            if applies { compiler.graph.unary(op, id) } else { id }
        };
        match *kind {
            Kind::Density => {
                self.log_density(law, x).map(|id| graph_op(self, Unary::Exp, id, !is_log))
            }
            Kind::Cdf(tail) => {
                self.cdf(law, x, tail).map(|id| graph_op(self, Unary::Ln, id, *is_log))
            }
            Kind::Quantile(tail) => {
                let p = graph_op(self, Unary::Exp, x, *is_log);
                self.quantile(law, p, tail)
            }
        }
    }

    /// One side of a comparison. A law's function takes a quicker formula where its point varies than
    /// where it is fixed. So that `dpois(X, 3) <= dpois(5, 3)` holds at X = 5, the fixed side is
    /// worked out again by the formula of the `other`.
    pub(super) fn comparable(&mut self, side: Id, other: Id) -> Result<Id> {
        let is_fixed = |call: &LawCall| self.graph.values(call.x).is_some();
        let varying = self.law_calls.iter().find(|call| call.value == other && !is_fixed(call));
        let fixed = varying.and_then(|varying| {
            let is_same = |call: &&LawCall| call.value == side && call.function == varying.function;
            self.law_calls.iter().filter(is_same).find(|call| is_fixed(call)).cloned()
        });
        let Some(LawCall { function, x, .. }) = fixed else { return Ok(side) };
        self.imitates_varying = true;
        let again = self.function_at(&function, x);
        self.imitates_varying = false;
        again
    }

    fn switch(&mut self, expr: Option<&Expr>, name: &str) -> Result<Option<bool>> {
        let Some(expr) = expr else { return Ok(None) };
        let id = self.numbers(expr)?.id;
        Ok(Some(self.fixed(id, name)? != 0.0))
    }
}
