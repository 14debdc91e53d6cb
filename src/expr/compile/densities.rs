//! The density, CDF and quantile function of a law, as nodes.

use std::sync::Arc;

use super::recipes::{Recipe, link};
use super::{Compiler, LawNode};
use crate::error::Result;
use crate::expr::graph::Id;
use crate::expr::operation::{Binary, LawFunction, Op, Shared, Transform};
use crate::math::tabulated::Tabulated;
use crate::random::family::{Domain, FAMILIES, Family, Parameter, Tail};
use crate::refuse;

/// Beyond this, the terms of a recipe cancel or overflow, so the table's careful density is used.
const MODERATE: f64 = 1e5;

impl Compiler {
    /// The log density of each value of x.
    pub fn log_density(&mut self, law: &LawNode, x: Id) -> Result<Id> {
        self.common_shape(&[vec![x], law.parameters()].concat())?;
        let value = match law {
            LawNode::Plain(family, parameters) => {
                let Some(recipe) =
                    Recipe::of(family).filter(|recipe| self.suits(recipe, family, parameters, x))
                else {
                    return self.of_family(LawFunction::LogDensity, family, x, parameters);
                };
                let mut names = named(family, parameters);
                names.push(("x", x));
                let (outside, inside) = (
                    self.expand(recipe.outside, &names)?,
                    self.expand(recipe.log_density, &names)?,
                );
                self.expand(
                    "ifelse(outside, -inf, inside)",
                    &[("outside", outside.id()), ("inside", inside.id())],
                )?
            }
            LawNode::Categorical(weights) => {
                let weight = self.graph.look_up(Transform::Gather, *weights, x);
                let formula =
                    "ifelse(x < 1 | x > length(w) | x != floor(x), -inf, ln(weight / sum(w)))";
                self.expand(formula, &[("x", x), ("w", *weights), ("weight", weight)])?
            }
            LawNode::Mixture(parts) => return self.log_density_of_mixture(parts, x),
        };
        Ok(value.id())
    }

    fn varies(&self, x: Id) -> bool {
        self.imitates_varying || self.graph.values(x).is_none()
    }

    /// Log gammas of varying parameters may cancel too, which only a chain can afford.
    fn suits(&self, recipe: &Recipe, family: &Family, parameters: &[Id], x: Id) -> bool {
        let is_extreme = |(&id, parameter): (&Id, &Parameter)| {
            let is_far =
                |value: &f64| value.abs() > MODERATE || (f64::MIN_POSITIVE..1e-100).contains(value);
            parameter.domain != Domain::Real
                && self.graph.values(id).is_some_and(|all| all.iter().any(is_far))
        };
        let varies = self.varies(x) || parameters.iter().any(|&id| self.graph.values(id).is_none());
        let may_cancel =
            recipe.has_log_gamma() && parameters.iter().any(|&id| self.graph.values(id).is_none());
        varies
            && (self.is_log_density || !may_cancel)
            && !parameters.iter().zip(family.parameters).any(is_extreme)
    }

    /// ln Σ wᵢfᵢ(x), scaled by the largest term so that far tails do not underflow.
    fn log_density_of_mixture(&mut self, parts: &[(Id, LawNode)], x: Id) -> Result<Id> {
        let (mut logs, mut largest) = (Vec::new(), self.graph.number(f64::MIN));
        for (weight, law) in parts {
            let log = self.log_density(law, x)?;
            largest = self.graph.binary(Binary::Max, largest, log);
            logs.push((*weight, log));
        }
        let mut sum = self.graph.number(0.0);
        for (weight, log) in logs {
            let names = [("sum", sum), ("weight", weight), ("log", log), ("largest", largest)];
            sum = self.expand("sum + weight * exp(log - largest)", &names)?.id();
        }
        Ok(self.expand("largest + ln(sum)", &[("largest", largest), ("sum", sum)])?.id())
    }

    pub(super) fn cdf(&mut self, law: &LawNode, x: Id, tail: Tail) -> Result<Id> {
        self.common_shape(&[vec![x], law.parameters()].concat())?;
        match law {
            LawNode::Plain(family, parameters) => {
                self.of_family(LawFunction::Cdf(tail), family, x, parameters)
            }
            LawNode::Categorical(weights) => {
                let formula = "p = c(0, cumsum(w))[1 + pmax(0, pmin(floor(x), length(w)))] / sum(w); ifelse(upper, 1 - p, p)";
                let upper = self.graph.number(f64::from(tail == Tail::Upper));
                Ok(self.expand(formula, &[("x", x), ("w", *weights), ("upper", upper)])?.id())
            }
            LawNode::Mixture(parts) => {
                parts.iter().try_fold(self.graph.number(0.0), |sum, (weight, law)| {
                    let names = [("sum", sum), ("weight", *weight), ("p", self.cdf(law, x, tail)?)];
                    Ok(self.expand("sum + weight * p", &names)?.id())
                })
            }
        }
    }

    pub(super) fn quantile(&mut self, law: &LawNode, p: Id, tail: Tail) -> Result<Id> {
        self.common_shape(&[vec![p], law.parameters()].concat())?;
        if let LawNode::Plain(family, parameters) = law {
            return self.of_family(LawFunction::Quantile(tail), family, p, parameters);
        }
        let p = if tail == Tail::Upper { self.expand("1 - p", &[("p", p)])?.id() } else { p };
        match (law, law.fixed(&self.graph)) {
            (_, Some(law)) => {
                let table = Tabulated::new(move |p| law.quantile(p));
                Ok(self.graph.elementwise(Op::Tabulated(Shared(Arc::new(table))), &[p]))
            }
            (LawNode::Categorical(weights), _) => {
                Ok(self.graph.look_up(Transform::Category, *weights, p))
            }
            _ => refuse!("the quantiles of a mixture need fixed parameters"),
        }
    }

    fn of_family(
        &mut self,
        function: LawFunction,
        family: &Family,
        x: Id,
        parameters: &[Id],
    ) -> Result<Id> {
        if let Some((formula, tail)) = link(family, function).filter(|_| self.varies(x)) {
            let side = self.graph.number(if tail == Tail::Lower { 1.0 } else { -1.0 });
            return Ok(self
                .expand(
                    formula,
                    &[named(family, parameters), vec![("x", x), ("side", side)]].concat(),
                )?
                .id());
        }
        let position = FAMILIES.iter().position(|each| each == family).unwrap_or(0);
        Ok(self.graph.elementwise(Op::Law(function, position), &[&[x], parameters].concat()))
    }
}

/// Parameters by the names that recipes use.
pub fn named(family: &Family, parameters: &[Id]) -> Vec<(&'static str, Id)> {
    family
        .parameters
        .iter()
        .map(|parameter| parameter.name)
        .zip(parameters.iter().copied())
        .collect()
}
