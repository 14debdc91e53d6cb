//! Calls: matching arguments to parameters as R does, and functions defined in the language itself.

use super::{Compiler, Value, numbers_of};
use crate::error::{Error, Result, suggestion};
use crate::expr::graph::Id;
use crate::expr::parse;
use crate::expr::syntax::{Argument, Expr, Name, Statement};
use crate::refuse;

/// Gives each parameter its argument: those that are named first, then the rest in order.
/// `position` finds a parameter by any of its names.
pub fn matched<'a>(
    function: &str,
    parameters: &[&str],
    position: impl Fn(&str) -> Option<usize>,
    arguments: &'a [Argument],
) -> Result<Vec<Option<&'a Expr>>> {
    let mut given = vec![None; parameters.len()];
    let signature = format!("{function}({})", parameters.join(", "));
    for argument in arguments {
        let Some(Name { text, place }) = &argument.name else { continue };
        let unknown = || {
            place.error(format!(
                "{signature} has no argument `{text}`{}",
                suggestion(text, parameters)
            ))
        };
        if given[position(text).ok_or_else(unknown)?].replace(&argument.value).is_some() {
            return Err(place.error(format!("`{text}` is given twice")));
        }
    }
    for argument in arguments.iter().filter(|argument| argument.name.is_none()) {
        let free = given.iter_mut().find(|slot| slot.is_none());
        *free.ok_or_else(|| {
            argument.value.place.error(format!("{signature} takes no more arguments"))
        })? = Some(&argument.value);
    }
    Ok(given)
}

impl Compiler {
    /// The values of a call's arguments. A signature is written as in R, such as `x, trim = 0`, and
    /// `...` takes one or more unnamed arguments.
    pub(super) fn arguments(
        &mut self,
        function: &str,
        signature: &str,
        arguments: &[Argument],
    ) -> Result<Vec<Value>> {
        // Rows with missing values are dropped before any statistic sees them.
        let is_wanted =
            |each: &&Argument| each.name.as_ref().is_none_or(|name| name.text != "na.rm");
        let arguments: Vec<Argument> = arguments.iter().filter(is_wanted).cloned().collect();
        if signature == "..." {
            if let Some(name) = arguments.iter().find_map(|argument| argument.name.as_ref()) {
                return Err(name.place.error(format!("{function} takes no named arguments")));
            }
            if arguments.is_empty() {
                refuse!("{function} needs at least one argument");
            }
            return arguments
                .iter()
                .map(|each| self.argument(&each.value, function == "c"))
                .collect();
        }
        let declared = signature.split(", ").filter(|each| !each.is_empty());
        let (names, defaults): (Vec<_>, Vec<_>) =
            declared.map(|each| each.split_once(" = ").unwrap_or((each, ""))).unzip();
        let given = matched(
            function,
            &names,
            |name| names.iter().position(|&own| own == name),
            &arguments,
        )?;
        let mut values = Vec::new();
        for ((name, default), given) in names.iter().zip(defaults).zip(given) {
            values.push(match given {
                Some(expr) => {
                    self.argument(expr, default.starts_with('"') || function == "length")?
                }
                None if default.is_empty() => {
                    refuse!("{function}({signature}) needs its argument `{name}`")
                }
                None => self.expand(default, &[])?,
            });
        }
        Ok(values)
    }

    fn argument(&mut self, expr: &Expr, may_be_text: bool) -> Result<Value> {
        let value = self.value(expr)?;
        if may_be_text { Ok(value) } else { numbers_of(value, &expr.place).map(Value::Numbers) }
    }

    /// Compiles one of our own formulas, in which only `names` are known. The caller's caret shows
    /// any error.
    pub(super) fn expand(&mut self, formula: &str, names: &[(&str, Id)]) -> Result<Value> {
        let own = names.iter().map(|&(name, id)| (name.to_owned(), Value::numeric(id))).collect();
        let outer = std::mem::replace(&mut self.scope, own);
        let run = |compiler: &mut Self| {
            let source = parse(formula)?;
            source
                .earlier
                .iter()
                .try_for_each(|statement: &Statement| compiler.execute(statement).map(drop))?;
            compiler.execute(&source.last)
        };
        let value = run(self);
        self.scope = outer;
        value.map_err(|error| Error { place: None, ..error })
    }

    /// The value of an argument that has to be known before the run.
    pub(super) fn fixed(&self, id: Id, name: &str) -> Result<f64> {
        self.graph
            .as_number(id)
            .ok_or_else(|| Error::new(format!("`{name}` must be one fixed number")))
    }
}
