//! Arithmetic on a graph, with the rewrites that make it cheap.

use super::graph::{Graph, Id};
use super::operation::{Binary, Op, Statistic, Unary};

/// Beyond this exponent, repeated products would lose more digits than a general power.
const MAX_PRODUCT: f64 = 16.0;

impl Graph {
    pub fn unary(&mut self, op: Unary, x: Id) -> Id {
        self.elementwise(Op::Unary(op), &[x])
    }

    pub fn binary(&mut self, op: Binary, x: Id, y: Id) -> Id {
        let is_power_of_two = |number: f64| number.is_normal() && number.to_bits() << 12 == 0;
        match (op, self.as_number(x), self.as_number(y)) {
            (_, Some(_), Some(_)) => self.elementwise(Op::Binary(op), &[x, y]),
            (Binary::Add | Binary::Subtract, _, Some(0.0))
            | (Binary::Multiply | Binary::Divide, _, Some(1.0)) => x,
            (Binary::Add, Some(0.0), _) | (Binary::Multiply, Some(1.0), _) => y,
            (Binary::Weigh, Some(weight), _) if weight != 0.0 => {
                self.binary(Binary::Multiply, x, y)
            }
            (Binary::Divide, _, Some(divisor))
                if is_power_of_two(divisor) && is_power_of_two(1.0 / divisor) =>
            {
                self.with_number(Binary::Multiply, x, 1.0 / divisor)
            }
            (Binary::Power, _, Some(exponent))
                if (0.5..=MAX_PRODUCT).contains(&exponent.abs())
                    && (2.0 * exponent).fract() == 0.0 =>
            {
                self.power(x, exponent)
            }
            _ => self.elementwise(Op::Binary(op), &[x, y]),
        }
    }

    /// x ∘ number.
    pub fn with_number(&mut self, op: Binary, x: Id, number: f64) -> Id {
        let number = self.number(number);
        self.binary(op, x, number)
    }

    pub fn select(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        let always =
            |test: fn(&f64) -> bool| self.values(condition).is_some_and(|all| all.iter().all(test));
        let taken = [(yes, always(|value| value.abs() > 0.0)), (no, always(|value| *value == 0.0))];
        let has_full_shape =
            |id| !self.is_scalar(id) || [condition, yes, no].iter().all(|&arg| self.is_scalar(arg));
        match taken.into_iter().find(|&(id, is_taken)| is_taken && has_full_shape(id)) {
            Some((id, _)) => id,
            None => self.elementwise(Op::Select, &[condition, yes, no]),
        }
    }

    /// Small whole and half-integer powers become products and a root.
    fn power(&mut self, x: Id, exponent: f64) -> Id {
        let one = self.number(1.0);
        let mut product = if exponent.fract() == 0.0 { one } else { self.unary(Unary::Sqrt, x) };
        let (mut square, mut bits) = (x, exponent.abs() as u32);
        while bits > 0 {
            if bits & 1 == 1 {
                product = self.binary(Binary::Multiply, product, square);
            }
            bits >>= 1;
            if bits > 0 {
                square = self.binary(Binary::Multiply, square, square);
            }
        }
        if exponent < 0.0 { self.binary(Binary::Divide, one, product) } else { product }
    }

    /// Σ terms over fixed data, with as much as possible summed once and for all. A likelihood that
    /// has sufficient statistics then costs the same however many rows there are.
    pub fn sum_over_data(&mut self, terms: Id) -> Id {
        if self.is_scalar(terms) {
            terms
        } else if self[terms].count.is_some() {
            self.reduce(Statistic::Sum, &[terms])
        } else {
            let one = self.number(1.0);
            self.weighted_sum(one, terms, self[terms].len, 0)
        }
    }

    /// Σ weights·terms over `rows` rows, for constant weights.
    fn weighted_sum(&mut self, weights: Id, terms: Id, rows: usize, depth: u32) -> Id {
        const DEEPEST: u32 = 6;
        if self.is_scalar(terms) {
            let total = if self.is_scalar(weights) {
                self.with_number(Binary::Multiply, weights, rows as f64)
            } else {
                self.reduce(Statistic::Sum, &[weights])
            };
            return self.binary(Binary::Multiply, total, terms);
        }
        let split = (depth < DEEPEST).then(|| self.split_sum(weights, terms, rows, depth + 1));
        split.flatten().unwrap_or_else(|| {
            let weighted = self.binary(Binary::Multiply, weights, terms);
            self.reduce(Statistic::Sum, &[weighted])
        })
    }

    fn split_sum(&mut self, weights: Id, terms: Id, rows: usize, depth: u32) -> Option<Id> {
        let is_plain = self.as_number(weights) == Some(1.0);
        let is_finite_data = |graph: &Self, id| {
            graph.values(id).is_some_and(|all| all.iter().all(|x| x.is_finite()))
        };
        let sum = |graph: &mut Self, id| graph.weighted_sum(weights, id, rows, depth);
        let (op, a, b) = match (self[terms].op.clone(), &*self[terms].args.clone()) {
            (Op::Unary(Unary::Ln), &[x]) if is_plain => {
                return Some(self.reduce(Statistic::SumOfLogs, &[x]));
            }
            (Op::Unary(Unary::Negate), &[x]) => {
                let total = sum(self, x);
                return Some(self.unary(Unary::Negate, total));
            }
            (Op::Binary(Binary::Multiply), &[a, b]) if a == b => {
                return is_plain.then(|| self.sum_of_squares(a))?;
            }
            (Op::Binary(Binary::Multiply), &[a, b])
                if self.is_scalar(a) || is_finite_data(self, a) && !self.is_scalar(b) =>
            {
                (Binary::Multiply, b, a)
            }
            (Op::Binary(op), &[a, b]) => (op, a, b),
            _ => return None,
        };
        let is_weight = |id| self.values(id).is_some_and(|all| all.iter().all(|&x| x >= 0.0));
        let (a, b) = match op {
            Binary::Add | Binary::Subtract => (sum(self, a), sum(self, b)),
            Binary::Multiply | Binary::Divide if self.is_scalar(b) => (sum(self, a), b),
            Binary::Weigh if is_plain && self.is_scalar(b) && is_weight(a) => (sum(self, a), b),
            Binary::Weigh if self.is_scalar(a) => (a, sum(self, b)),
            Binary::Multiply if is_finite_data(self, b) => {
                let weights = self.binary(Binary::Multiply, weights, b);
                return Some(self.weighted_sum(weights, a, rows, depth));
            }
            _ => return None,
        };
        Some(self.binary(op, a, b))
    }

    /// Σ(x − μ)² = Σ(x − x̄)² + n(x̄ − μ)², for data x and one number μ.
    fn sum_of_squares(&mut self, differences: Id) -> Option<Id> {
        let (Op::Binary(Binary::Subtract), &[a, b]) =
            (&self[differences].op, &*self[differences].args)
        else {
            return None;
        };
        let (data, centre) = if self.is_scalar(a) { (b, a) } else { (a, b) };
        self.values(data).filter(|values| self.is_scalar(centre) && !values.is_empty())?;
        let mean = self.reduce(Statistic::Mean, &[data]);
        let spread = self.reduce(Statistic::Comoment, &[data, data, mean, mean]);
        let gap = self.binary(Binary::Subtract, mean, centre);
        let square = self.binary(Binary::Multiply, gap, gap);
        let shift = self.with_number(Binary::Multiply, square, self[data].len as f64);
        Some(self.binary(Binary::Add, spread, shift))
    }
}
