//! Draws from a law, as nodes.

use std::collections::VecDeque;
use std::sync::Arc;

use super::densities::named;
use super::recipes::Recipe;
use super::{Compiler, LawNode, Value};
use crate::error::Result;
use crate::expr::graph::{Id, MAX_SAMPLE};
use crate::expr::operation::{Binary, Shared, Transform, Unary, Variate};
use crate::random::Alias;
use crate::random::family::Tail;
use crate::refuse;

#[derive(Clone, Debug, Default)]
pub struct Sampling {
    /// The size of the sample being drawn, while its recipe is compiled.
    len: Option<usize>,
    pairing: Pairing,
}

#[derive(Clone, Debug, Default)]
enum Pairing {
    #[default]
    None,
    /// Draws are monotone in their variates, which are kept in order.
    First(VecDeque<Id>),
    /// Each draw mirrors the next variate kept.
    Second(VecDeque<Id>),
}

pub fn check_sample_size(size: f64) -> Result<()> {
    if size > MAX_SAMPLE as f64 {
        refuse!("a sample is too large: the limit is 10,000,000 values");
    }
    Ok(())
}

impl Compiler {
    /// Compiles a model twice, the second time from the mirror image of each random value: 1 − U for
    /// a uniform and −Z for a normal.
    pub fn antithetic<T>(
        &mut self,
        mut model: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<[T; 2]> {
        let scope = self.scope.clone();
        self.sampling.pairing = Pairing::First(VecDeque::new());
        let first = model(self)?;
        if let Pairing::First(variates) = std::mem::take(&mut self.sampling.pairing) {
            (self.sampling.pairing, self.scope) = (Pairing::Second(variates), scope);
        }
        let second = model(self)?;
        self.sampling.pairing = Pairing::None;
        Ok([first, second])
    }

    /// `len` independent values from a law whose parameters are single numbers or have that length.
    pub fn draw(&mut self, law: &LawNode, len: usize) -> Result<Id> {
        check_sample_size(len as f64)?;
        if let Some(vector) = self.common_shape(&law.parameters())?
            && (self.graph[vector].len != len || self.graph[vector].count.is_some())
        {
            refuse!("a parameter has {}, but the sample has {len}", self.size_in_words(vector));
        }
        let outer = self.sampling.len.replace(len);
        let drawn = self.draw_sized(law);
        self.sampling.len = outer;
        drawn
    }

    fn draw_sized(&mut self, law: &LawNode) -> Result<Id> {
        let is_paired = !matches!(self.sampling.pairing, Pairing::None);
        // A coin is quicker by its recipe.
        let is_coin = matches!(law, LawNode::Plain(family, _) if family.name == "bernoulli");
        if let Some((first, masses)) =
            law.fixed(&self.graph).filter(|_| !is_coin).and_then(|law| law.masses())
        {
            if !is_paired {
                let table = Alias::new((0u32..).map(|count| first + f64::from(count)), &masses);
                return self.variate(Variate::Table(Shared(Arc::new(table))), &[]);
            }
            let weights = self.graph.vector(masses.into());
            let u = self.variate(Variate::Uniform, &[])?;
            let position = self.graph.look_up(Transform::Category, weights, u);
            return Ok(self.graph.with_number(Binary::Add, position, first - 1.0));
        }
        match law {
            LawNode::Plain(family, parameters) => match Recipe::of(family) {
                Some(recipe) if !is_paired || recipe.is_monotone() => {
                    Ok(self.expand(recipe.draw, &named(family, parameters))?.id())
                }
                _ => self
                    .variate(Variate::Uniform, &[])
                    .and_then(|u| self.quantile(law, u, Tail::Lower)),
            },
            LawNode::Categorical(weights) => {
                let u = self.variate(Variate::Uniform, &[])?;
                Ok(self.graph.look_up(Transform::Category, *weights, u))
            }
            LawNode::Mixture(parts) => self.draw_from_mixture(parts),
        }
    }

    /// A uniform chooses the part. Parts of one family share a draw, with their parameters chosen.
    fn draw_from_mixture(&mut self, parts: &[(Id, LawNode)]) -> Result<Id> {
        let u = self.variate(Variate::Uniform, &[])?;
        let (mut chosen, mut covered) = (parts[0].1.clone(), parts[0].0);
        let mut earlier = Vec::new();
        for (weight, law) in &parts[1..] {
            let is_earlier = self.graph.binary(Binary::Less, u, covered);
            covered = self.graph.binary(Binary::Add, covered, *weight);
            match (&mut chosen, law) {
                (LawNode::Plain(family, ours), LawNode::Plain(other, theirs))
                    if family.name == other.name && !family.discrete =>
                {
                    for (ours, &theirs) in
                        ours.iter_mut().zip(theirs).filter(|(ours, theirs)| **ours != **theirs)
                    {
                        *ours = self.graph.select(is_earlier, *ours, theirs);
                    }
                }
                _ => earlier.push((
                    is_earlier,
                    self.draw_sized(&std::mem::replace(&mut chosen, law.clone()))?,
                )),
            }
        }
        let last = self.draw_sized(&chosen)?;
        Ok(earlier
            .into_iter()
            .rfold(last, |later, (is_earlier, value)| self.graph.select(is_earlier, value, later)))
    }

    pub(super) fn variate(&mut self, variate: Variate, parameters: &[Id]) -> Result<Id> {
        let Some(len) = self.sampling.len else { refuse!("random values are drawn with `~`") };
        if let Pairing::Second(kept) = &mut self.sampling.pairing
            && let Some(first) = kept.pop_front()
        {
            let negated = self.graph.unary(Unary::Negate, first);
            return Ok(self.graph.with_number(
                Binary::Add,
                negated,
                f64::from(variate == Variate::Uniform),
            ));
        }
        let id = self.graph.draw(variate, parameters, len);
        if let Pairing::First(kept) = &mut self.sampling.pairing {
            kept.push_back(id);
        }
        Ok(id)
    }

    /// R's `sample(x, size, replace)`, where a size of 0 stands for all of x.
    pub(super) fn sample(&mut self, args: &[Value]) -> Result<Value> {
        if !self.may_draw {
            refuse!("nothing can be drawn here, so `sample` has no meaning");
        }
        let x = match self.graph.as_number(args[0].id()) {
            Some(n) => self.sequence(1.0, n, 1.0)?,
            None => args[0].id(),
        };
        let n = self.graph.length(x);
        let size = if self.graph.as_number(args[1].id()) == Some(0.0) { n } else { args[1].id() };
        let (all, taken) = (self.sample_size(n)?, self.sample_size(size)?);
        let (len, formula) = match self.fixed(args[2].id(), "replace")? {
            0.0 if taken > all => {
                refuse!("{taken} values cannot be taken from {all} without `replace = TRUE`")
            }
            0.0 => (all, "x[floor(rank(u))[1:size]]"),
            _ => (taken, "x[ceiling(length(x) * u)]"),
        };
        let outer = self.sampling.len.replace(len);
        let u = self.variate(Variate::Uniform, &[]);
        self.sampling.len = outer;
        Ok(args[0]
            .clone()
            .moved_to(self.expand(formula, &[("x", x), ("u", u?), ("size", size)])?.id()))
    }
}
