//! Telling a density from a log density by the shape of its formula, and taking its logarithm.

use crate::expr::{Binary, Graph, Id, Op, Statistic, Unary};

/// For each node, whether it is never negative, and whether it is a product with an exponential factor
/// and no minus sign in front.
pub struct Signs(Vec<(bool, bool)>);

impl Signs {
    pub fn of(graph: &Graph) -> Self {
        let mut signs: Vec<(bool, bool)> = Vec::new();
        for id in graph.ids() {
            let (node, sign) = (&graph[id], |arg: &Id| signs[arg.index()]);
            let all_positive = |args: &[Id]| args.iter().all(|arg| sign(arg).0);
            let is_negated = |arg: &Id| {
                graph[*arg].op == Op::Unary(Unary::Negate)
                    || graph.as_number(*arg).is_some_and(|x| x < 0.0)
            };
            let is_product = matches!(
                node.op,
                Op::Binary(Binary::Multiply | Binary::Divide) | Op::Reduce(Statistic::Product)
            );
            let is_positive = match node.op {
                Op::Constant => {
                    graph.values(id).is_some_and(|all| all.iter().all(|&value| value >= 0.0))
                }
                Op::Unary(Unary::Exp | Unary::Abs | Unary::Sqrt | Unary::NormalCdf) => true,
                Op::Binary(Binary::Power)
                    if graph.as_number(node.args[1]).is_some_and(|y| y.fract() != 0.0) =>
                {
                    true
                }
                Op::Binary(
                    Binary::Less | Binary::LessOrEqual | Binary::Equal | Binary::And | Binary::Or,
                ) => true,
                Op::Binary(Binary::Multiply) if node.args[0] == node.args[1] => true,
                Op::Binary(Binary::Add) | Op::Reduce(Statistic::Sum) => all_positive(&node.args),
                Op::Binary(Binary::Power) => all_positive(&node.args[..1]),
                Op::Select => all_positive(&node.args[1..]),
                _ => is_product && all_positive(&node.args),
            };
            let has_exp = is_product
                && node.args.iter().any(|arg| sign(arg).1)
                && !node.args.iter().any(is_negated);
            signs.push((is_positive, has_exp || node.op == Op::Unary(Unary::Exp)));
        }
        Self(signs)
    }

    /// A log density that is never negative cannot fall away in the tails.
    pub fn is_plainly_a_density(&self, graph: &Graph, id: Id) -> bool {
        graph.values(id).is_none() && self.0[id.index()] != (false, false)
    }

    /// ln of a node, taken factor by factor so that a product of many densities does not underflow.
    pub fn logarithm(&self, graph: &mut Graph, id: Id, depth: u32) -> Id {
        const DEEPEST: u32 = 10;
        let is_positive = |id: Id| self.0[id.index()].0 && depth < DEEPEST;
        match (graph[id].op.clone(), &*graph[id].args.clone()) {
            (Op::Unary(Unary::Exp), &[x]) => x,
            (Op::Binary(op @ (Binary::Multiply | Binary::Divide)), &[a, b])
                if is_positive(a) || is_positive(b) =>
            {
                let (a, b) =
                    (self.logarithm(graph, a, depth + 1), self.logarithm(graph, b, depth + 1));
                graph.binary(
                    if op == Binary::Multiply { Binary::Add } else { Binary::Subtract },
                    a,
                    b,
                )
            }
            (Op::Reduce(Statistic::Product), &[factors]) if is_positive(factors) => {
                let terms = self.logarithm(graph, factors, depth + 1);
                graph.sum_over_data(terms)
            }
            _ => graph.unary(Unary::Ln, id),
        }
    }
}
