//! `x[…]`: positions from 1, positions to leave out, and conditions.

use super::{Compiler, Value};
use crate::error::Result;
use crate::expr::graph::Id;
use crate::expr::operation::{Binary, Transform};
use crate::expr::syntax::{Expr, Operator};
use crate::refuse;

impl Compiler {
    pub(super) fn index(&mut self, vector: &Expr, index: &Expr) -> Result<Value> {
        let value = self.value(vector)?;
        let id = self.part_of(value.id(), index).map_err(|error| index.place.blame(error))?;
        Ok(value.moved_to(id))
    }

    fn part_of(&mut self, vector: Id, index: &Expr) -> Result<Id> {
        if let Some((from, Operator::Range, to)) = index.as_binary() {
            let (first, last) = (self.numbers(from)?.id, self.numbers(to)?.id);
            let (first, last) =
                (self.one_number(first, &from.place)?, self.one_number(last, &to.place)?);
            return match (self.graph.as_number(first), self.graph.as_number(last)) {
                (Some(first), Some(last)) => {
                    let positions =
                        self.sequence(first, last, if last < first { -1.0 } else { 1.0 })?;
                    self.at_positions(vector, positions)
                }
                _ => self.between(vector, first, last),
            };
        }
        let index = self.numbers(index)?;
        if index.is_logical {
            self.same_shape(vector, index.id)?;
            return Ok(self.graph.subset(vector, index.id));
        }
        self.at_positions(vector, index.id)
    }

    /// The values from one varying position to another. There are none if the second is the smaller.
    fn between(&mut self, vector: Id, first: Id, last: Id) -> Result<Id> {
        if self.graph[vector].count.is_some() {
            refuse!("a varying range cannot be taken from a subset whose size varies");
        }
        let positions = self.sequence(1.0, self.graph[vector].len as f64, 1.0)?;
        let from_first = self.graph.binary(Binary::LessOrEqual, first, positions);
        let up_to_last = self.graph.binary(Binary::LessOrEqual, positions, last);
        let mask = self.graph.binary(Binary::And, from_first, up_to_last);
        Ok(self.graph.subset(vector, mask))
    }

    pub(super) fn at_positions(&mut self, vector: Id, positions: Id) -> Result<Id> {
        let Some(positions) = self.graph.values(positions).cloned() else {
            return Ok(self.graph.look_up(Transform::Gather, vector, positions));
        };
        let len = self.graph[vector].len;
        if let Some(position) =
            positions.iter().find(|at| !(1.0..len as f64 + 1.0).contains(&at.abs()))
        {
            refuse!("there is no position {position}; positions run from 1 to {len}");
        }
        let rows = positions.iter().map(|position| position.abs() as usize - 1);
        if positions.iter().all(|&position| position > 0.0) {
            return Ok(self.graph.take(vector, rows.collect()));
        }
        if positions.iter().any(|&position| position > 0.0) || self.graph[vector].count.is_some() {
            refuse!("positions to leave out must all be negative, in a vector of fixed length");
        }
        let mut is_kept = vec![true; len];
        rows.for_each(|row| is_kept[row] = false);
        Ok(self.graph.take(vector, (0..len).filter(|&row| is_kept[row]).collect()))
    }
}
