//! R's `d`, `p`, `q` and `r` functions of each law.

use super::laws::full_name;
use super::{Compiler, Value};
use crate::error::{Error, Result};
use crate::expr::operation::Unary;
use crate::expr::syntax::{Argument, Expr};
use crate::random::family::{FAMILIES, Tail};
use crate::refuse;

/// `dnorm`, `pt`, `qchisq` and the rest.
pub fn names() -> impl Iterator<Item = String> {
    let suffixes = FAMILIES.iter().map(|family| family.suffix).chain(["categorical", "mixture"]);
    suffixes.flat_map(|suffix| ['d', 'p', 'q', 'r'].map(|prefix| format!("{prefix}{suffix}")))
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
        let graph_op = |compiler: &mut Self, op, id, applies: bool| {
            if applies { compiler.graph.unary(op, id) } else { id }
        };
        Ok(Some(Value::numeric(match prefix {
            "d" => self.log_density(&law, x).map(|id| graph_op(self, Unary::Exp, id, !is_log))?,
            "p" => self.cdf(&law, x, tail).map(|id| graph_op(self, Unary::Ln, id, is_log))?,
            "q" => {
                let p = graph_op(self, Unary::Exp, x, is_log);
                self.quantile(&law, p, tail)?
            }
            _ if self.may_draw => self.sample_size(x).and_then(|len| self.draw(&law, len))?,
            _ => refuse!("nothing can be drawn here, so `{name}` has no meaning"),
        })))
    }

    fn switch(&mut self, expr: Option<&Expr>, name: &str) -> Result<Option<bool>> {
        let Some(expr) = expr else { return Ok(None) };
        let id = self.numbers(expr)?.id;
        Ok(Some(self.fixed(id, name)? != 0.0))
    }
}
