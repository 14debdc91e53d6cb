//! Laws as they are typed, whose parameters may be any expressions.

use super::call::matched;
use super::draws::check_sample_size;
use super::{Compiler, Value};
use crate::error::{Result, suggestion};
use crate::expr::graph::{Graph, Id};
use crate::expr::operation::{Binary, Unary};
use crate::expr::syntax::{Argument, Expr, Form, Source, Statement};
use crate::random::family::{Domain, FAMILIES, Family, Parameter};
use crate::random::law::Law;
use crate::refuse;

/// A law whose parameters are nodes. Those that vary are NaN wherever they are out of range.
#[derive(Clone, Debug, PartialEq)]
pub enum LawNode {
    Plain(&'static Family, Vec<Id>),
    /// Weights, which need not sum to 1.
    Categorical(Id),
    /// Weights that sum to 1, each with its law.
    Mixture(Vec<(Id, LawNode)>),
}

impl LawNode {
    /// The law itself, if each parameter is one fixed number.
    pub fn fixed(&self, graph: &Graph) -> Option<Law> {
        Some(match self {
            Self::Plain(family, parameters) => Law::Plain(
                family,
                parameters.iter().map(|&id| graph.as_number(id)).collect::<Option<_>>()?,
            ),
            Self::Categorical(weights) => {
                let weights = graph.values(*weights)?;
                let total: f64 = weights.iter().sum();
                Law::Categorical(weights.iter().map(|weight| weight / total).collect())
            }
            Self::Mixture(parts) => {
                let part = |(weight, law): &(Id, Self)| {
                    Some((graph.as_number(*weight)?, law.fixed(graph)?))
                };
                Law::Mixture(parts.iter().map(part).collect::<Option<_>>()?)
            }
        })
    }

    /// The parameters that go value by value with a draw. Categorical weights do not.
    pub fn parameters(&self) -> Vec<Id> {
        match self {
            Self::Plain(_, parameters) => parameters.clone(),
            Self::Categorical(_) => Vec::new(),
            Self::Mixture(parts) => parts
                .iter()
                .flat_map(|(weight, law)| [vec![*weight], law.parameters()].concat())
                .collect(),
        }
    }

    pub fn is_discrete(&self) -> bool {
        match self {
            Self::Plain(family, _) => family.discrete,
            Self::Categorical(_) => true,
            Self::Mixture(parts) => parts.iter().all(|(_, law)| law.is_discrete()),
        }
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().map(|family| family.name).chain(["categorical", "mixture"])
}

/// A law's own name, from that or from R's short one.
pub fn full_name(name: &str) -> Option<&'static str> {
    let by_suffix = FAMILIES.iter().find(|family| family.suffix == name).map(|family| family.name);
    by_suffix.or_else(|| names().find(|&own| own == name))
}

impl Compiler {
    /// Runs the statements, of which the last is a law such as `gamma(3, 2)`.
    pub fn law(&mut self, source: &Source) -> Result<LawNode> {
        source.earlier.iter().try_for_each(|statement| self.statement(statement).map(drop))?;
        match &source.last {
            Statement::Value(law) | Statement::Draw(_, law) => self.law_of(law),
            Statement::Assign(name, _) => {
                Err(name.place.error("a distribution is needed here, such as normal(0, 1)"))
            }
        }
    }

    /// The right side of `~`: a law, and the size in its `[n]` or else that of its parameters.
    pub fn sized_law(&mut self, expr: &Expr) -> Result<(LawNode, usize)> {
        let (law, size) = if let Form::Index(law, size) = &expr.form {
            (&**law, Some(size))
        } else {
            (expr, None)
        };
        let law = self.law_of(law)?;
        let len = match size {
            Some(size) => self
                .numbers(size)
                .and_then(|n| self.sample_size(n.id))
                .map_err(|error| size.place.blame(error))?,
            None => {
                self.common_shape(&law.parameters())?.map_or(1, |vector| self.graph[vector].len)
            }
        };
        Ok((law, len))
    }

    pub(super) fn sample_size(&self, size: Id) -> Result<usize> {
        match self.graph.as_number(size) {
            Some(n) if n >= 1.0 && n.fract() == 0.0 => check_sample_size(n).map(|()| n as usize),
            Some(n) => refuse!("a sample's size must be a whole number, at least 1; it is {n}"),
            None => refuse!(
                "a sample's size must be one fixed number; draw the most that are needed, and take `X[1:N]`"
            ),
        }
    }

    fn law_of(&mut self, expr: &Expr) -> Result<LawNode> {
        let (name, place, arguments) = match &expr.form {
            Form::Call(name, arguments) => (name.text.as_str(), &name.place, arguments.as_slice()),
            Form::Name(name) => (name.as_str(), &expr.place, &[][..]),
            _ => {
                return Err(expr
                    .place
                    .error("a distribution is needed here, such as normal(0, 1)"));
            }
        };
        let Some(name) = full_name(&name.to_lowercase()) else {
            let meant = name.get(1..).and_then(full_name).or((name == "N").then_some("normal"));
            let hint = meant.map_or_else(
                || suggestion(name, names()),
                |meant| format!("; did you mean `{meant}`?"),
            );
            return Err(place.error(format!("there is no distribution `{name}`{hint}")));
        };
        self.law_named(name, arguments).map_err(|error| expr.place.blame(error))
    }

    pub(super) fn law_named(&mut self, name: &str, arguments: &[Argument]) -> Result<LawNode> {
        let law = match Family::named(name) {
            Some(family) => LawNode::Plain(family, self.parameters(family, arguments)?),
            None if name == "categorical" => {
                let unnamed: Vec<_> =
                    arguments.iter().map(|each| Argument { name: None, ..each.clone() }).collect();
                let parts = self.arguments(name, "...", &unnamed)?;
                let weights = self.joined(&parts.iter().map(Value::id).collect::<Vec<_>>())?;
                check_weights(self.graph.values(weights).map(|weights| &**weights))?;
                LawNode::Categorical(weights)
            }
            None => self.mixture(arguments)?,
        };
        self.common_shape(&law.parameters())?;
        Ok(law)
    }

    fn parameters(&mut self, family: &'static Family, arguments: &[Argument]) -> Result<Vec<Id>> {
        let names: Vec<&str> = family.parameters.iter().map(|parameter| parameter.name).collect();
        // `scale=` stands for 1/rate.
        let has_scale = arguments
            .iter()
            .any(|each| each.name.as_ref().is_some_and(|name| name.text == "scale"));
        let position = |name: &str| {
            let is_it = |own: &Parameter| {
                own.name == name
                    || own.aliases.contains(&name)
                    || (name, own.name) == ("scale", "rate")
            };
            family.parameters.iter().position(is_it)
        };
        let mut ids = Vec::new();
        for (parameter, given) in
            family.parameters.iter().zip(matched(family.name, &names, position, arguments)?)
        {
            let id = match (given, parameter.default) {
                (Some(expr), _) => self.numbers(expr)?.id,
                (None, Some(default)) => self.graph.number(default),
                (None, None) => {
                    refuse!("{}({}) needs its `{}`", family.name, names.join(", "), parameter.name)
                }
            };
            let is_scale = has_scale && parameter.name == "rate";
            if is_scale
                && self
                    .graph
                    .values(id)
                    .is_some_and(|all| !all.iter().all(|&scale| Domain::Positive.contains(scale)))
            {
                refuse!("the scale of {} must be a positive number", family.name);
            }
            ids.push(if is_scale { self.expand("1 / scale", &[("scale", id)])?.id() } else { id });
        }
        self.common_shape(&ids)?;
        self.check_constants(family, &ids)?;
        let guard = |(id, parameter): (Id, &Parameter)| match parameter.domain {
            Domain::Real => id,
            domain => self.graph.unary(Unary::Within(domain), id),
        };
        Ok(ids.into_iter().zip(family.parameters).map(guard).collect())
    }

    /// Refuses parameters that are out of range before anything is drawn.
    fn check_constants(&self, family: &Family, ids: &[Id]) -> Result<()> {
        let columns: Vec<_> = ids.iter().map(|&id| self.graph.values(id)).collect();
        for (parameter, values) in family.parameters.iter().zip(&columns) {
            values
                .iter()
                .flat_map(|values| values.iter())
                .try_for_each(|&value| family.check_parameter(parameter, value))?;
        }
        let numbers: Option<Vec<f64>> = ids.iter().map(|&id| self.graph.as_number(id)).collect();
        numbers.map_or(Ok(()), |numbers| family.check(&numbers))
    }

    fn mixture(&mut self, arguments: &[Argument]) -> Result<LawNode> {
        let (pairs, []) = arguments.as_chunks::<2>() else {
            refuse!(
                "mixture takes a weight and a law in turn, as in mixture(0.9, normal(0, 1), 0.1, normal(0, 10))"
            );
        };
        let (mut parts, mut total) = (Vec::new(), self.graph.number(0.0));
        for [weight, law] in pairs {
            parts.push((self.numbers(&weight.value)?.id, self.law_of(&law.value)?));
        }
        check_weights(
            parts
                .iter()
                .map(|part| self.graph.as_number(part.0))
                .collect::<Option<Vec<_>>>()
                .as_deref(),
        )?;
        for (weight, _) in &mut parts {
            *weight = self.graph.unary(Unary::Within(Domain::NonNegative), *weight);
            total = self.checked_binary(Binary::Add, total, *weight)?;
        }
        parts
            .iter_mut()
            .for_each(|(weight, _)| *weight = self.graph.binary(Binary::Divide, *weight, total));
        Ok(LawNode::Mixture(parts))
    }
}

fn check_weights(weights: Option<&[f64]>) -> Result<()> {
    let Some(weights) = weights else { return Ok(()) };
    if !weights.iter().all(|&weight| weight >= 0.0)
        || !Domain::Positive.contains(weights.iter().sum())
    {
        refuse!("weights must be 0 or more, with a positive sum");
    }
    Ok(())
}
