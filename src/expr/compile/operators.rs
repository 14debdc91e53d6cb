//! The operators.

use super::{Compiler, Value, numbers_of};
use crate::error::{Result, suggestion};
use crate::expr::graph::{Id, MAX_SAMPLE};
use crate::expr::operation::{Binary, Transform, Unary};
use crate::expr::syntax::{Expr, Operator};
use crate::refuse;

impl Compiler {
    pub(super) fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Result<Value> {
        let (mut left, mut place) = (self.value(first)?, first.place.clone());
        for (operator, operand) in rest {
            let right = self.value(operand)?;
            let is_matching =
                matches!(operator, Operator::Equal | Operator::NotEqual | Operator::In);
            let (x, y) = match (&left, &right) {
                (Value::Text { .. }, Value::Text { .. }) if is_matching => {
                    self.shared_codes(&left, &right)?
                }
                (
                    Value::Text { codes: x, levels: ours },
                    Value::Text { codes: y, levels: theirs },
                ) if operator.precedence() == Operator::COMPARISON
                    && ours.iter().chain(theirs.iter()).all(|word| is_iso_date(word)) =>
                {
                    let mut dates: Vec<&String> = ours.iter().chain(theirs.iter()).collect();
                    dates.sort_unstable();
                    let rank =
                        |date: &String| dates.partition_point(|&earlier| earlier < date) as f64;
                    (
                        self.recoded(*x, ours.iter().map(rank).collect()),
                        self.recoded(*y, theirs.iter().map(rank).collect()),
                    )
                }
                _ => (numbers_of(left, &place)?.id, numbers_of(right, &operand.place)?.id),
            };
            place = place.to(&operand.place);
            left = self.operate(*operator, x, y).map_err(|error| place.blame(error))?;
            self.check_memory()?;
        }
        Ok(left)
    }

    fn operate(&mut self, operator: Operator, x: Id, y: Id) -> Result<Value> {
        let (op, x, y) = match operator {
            Operator::Range => return self.range(x, y).map(Value::numeric),
            Operator::In => return self.is_among(x, y).map(Value::logical),
            Operator::Or => (Binary::Or, x, y),
            Operator::And => (Binary::And, x, y),
            Operator::Less => (Binary::Less, x, y),
            Operator::LessOrEqual => (Binary::LessOrEqual, x, y),
            Operator::Greater => (Binary::Less, y, x),
            Operator::GreaterOrEqual => (Binary::LessOrEqual, y, x),
            Operator::Equal | Operator::NotEqual => (Binary::Equal, x, y),
            Operator::Add => (Binary::Add, x, y),
            Operator::Subtract => (Binary::Subtract, x, y),
            Operator::Multiply => (Binary::Multiply, x, y),
            Operator::Divide | Operator::Quotient => (Binary::Divide, x, y),
            Operator::Modulo => (Binary::Modulo, x, y),
            Operator::Power => (Binary::Power, x, y),
        };
        let (x, y) = match op {
            Binary::Less | Binary::LessOrEqual | Binary::Equal => {
                (self.comparable(x, y)?, self.comparable(y, x)?)
            }
            _ => (x, y),
        };
        let result = self.checked_binary(op, x, y)?;
        Ok(match operator {
            Operator::NotEqual => Value::logical(self.graph.unary(Unary::Not, result)),
            Operator::Quotient => Value::numeric(self.graph.unary(Unary::Floor, result)),
            _ if operator.precedence() <= Operator::COMPARISON => Value::logical(result),
            _ => Value::numeric(result),
        })
    }

    pub(super) fn checked_binary(&mut self, op: Binary, x: Id, y: Id) -> Result<Id> {
        self.common_shape(&[x, y])?;
        Ok(self.graph.binary(op, x, y))
    }

    fn range(&mut self, from: Id, to: Id) -> Result<Id> {
        let (Some(from), Some(to)) = (self.graph.as_number(from), self.graph.as_number(to)) else {
            refuse!("the ends of a range must be fixed numbers, except inside `x[…]`");
        };
        self.sequence(from, to, if to < from { -1.0 } else { 1.0 })
    }

    /// from, from + step, … up to `to`.
    pub(super) fn sequence(&mut self, from: f64, to: f64, step: f64) -> Result<Id> {
        let steps = (to - from) / step + 1e-10;
        if !(0.0..MAX_SAMPLE as f64).contains(&steps) {
            refuse!("a range must step towards its end, within the limit of 10,000,000 values");
        }
        Ok(self.graph.made((0..=steps as u32).map(|i| from + f64::from(i) * step).collect()))
    }

    fn is_among(&mut self, x: Id, set: Id) -> Result<Id> {
        let Some(set) = self.graph.values(set).filter(|set| set.len() <= 1000).cloned() else {
            refuse!("`%in%` needs a fixed list of at most 1,000 values on its right");
        };
        let mut found = self.graph.number(0.0);
        for &member in set.iter() {
            let is_equal = self.graph.with_number(Binary::Equal, x, member);
            found = self.graph.binary(Binary::Or, found, is_equal);
            self.check_memory()?;
        }
        Ok(found)
    }

    /// The codes of two texts in one list of levels, so that they compare as numbers.
    fn shared_codes(&mut self, left: &Value, right: &Value) -> Result<(Id, Id)> {
        let (Value::Text { codes: x, levels: ours }, Value::Text { codes: y, levels: theirs }) =
            (left, right)
        else {
            return Ok((left.id(), right.id()));
        };
        if self.graph.as_number(*x).is_some()
            && self.graph.as_number(*y).is_none()
            && self.graph[*y].len > theirs.len()
        {
            return self.shared_codes(right, left).map(|(y, x)| (x, y));
        }
        // Typed words are a list that is no longer than its levels. One that never occurs is a slip.
        let is_typed = self
            .graph
            .values(*y)
            .is_some_and(|codes| codes.len() <= theirs.len() && codes.len() < self.graph[*x].len);
        let known: std::collections::HashMap<_, _> = ours.iter().zip(0u32..).collect();
        let mut recoded = Vec::new();
        for word in theirs.iter() {
            recoded.push(match known.get(word) {
                Some(&code) => f64::from(code),
                None if is_typed => {
                    refuse!("no row has the value \"{word}\"{}", suggestion(word, ours.iter()))
                }
                None => -1.0,
            });
        }
        Ok((*x, self.recoded(*y, recoded)))
    }

    /// A number for each code, from 0.
    fn recoded(&mut self, codes: Id, numbers: Vec<f64>) -> Id {
        let (table, positions) =
            (self.graph.vector(numbers.into()), self.graph.with_number(Binary::Add, codes, 1.0));
        self.graph.look_up(Transform::Gather, table, positions)
    }
}

/// Whether it starts like 2020-02, so that its order as text is its order in time.
fn is_iso_date(word: &str) -> bool {
    let is_in_place =
        |(at, byte): (usize, u8)| if at == 4 { byte == b'-' } else { byte.is_ascii_digit() };
    word.len() >= 7 && word.bytes().take(7).enumerate().all(is_in_place)
}
