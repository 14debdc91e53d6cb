//! Sums of powers of x − mean(x), as people type them, rewritten as central moments.

use crate::expr::{Binary, Graph, Id, Op, Statistic};

/// The same value as a sum or mean of a product of deviations, if the node is one.
pub fn as_moment(graph: &mut Graph, id: Id) -> Option<Id> {
    let (Op::Reduce(outer @ (Statistic::Sum | Statistic::Mean)), &[terms]) =
        (graph[id].op.clone(), &graph[id].args[..])
    else {
        return None;
    };
    let mut product = Product::default();
    graph[terms].count.is_none().then(|| product.take(graph, terms, 0))??;
    let (statistic, args) = match product.deviations[..] {
        [(x, x_mean), (y, y_mean)] => (Statistic::Comoment, vec![x, y, x_mean, y_mean]),
        [a, b, c] if [b, c] == [a; 2] => (Statistic::Cubes, vec![a.0, a.1]),
        [a, b, c, d] if [b, c, d] == [a; 3] => (Statistic::FourthPowers, vec![a.0, a.1]),
        _ => return None,
    };
    if outer == Statistic::Mean {
        product.scalings.push((Binary::Divide, graph.length(terms)));
    }
    let moment = graph.reduce(statistic, &args);
    Some(product.scalings.into_iter().fold(moment, |value, (op, by)| graph.binary(op, value, by)))
}

#[derive(Default)]
struct Product {
    /// Each variable with its mean.
    deviations: Vec<(Id, Id)>,
    /// The single numbers that multiply or divide it.
    scalings: Vec<(Binary, Id)>,
}

impl Product {
    /// Takes in a node's factors, unless one is neither a deviation nor a single number.
    fn take(&mut self, graph: &Graph, id: Id, depth: u32) -> Option<()> {
        const DEEPEST: u32 = 6;
        let is_mean_of =
            |x, mean: Id| graph[mean].op == Op::Reduce(Statistic::Mean) && graph[mean].args == [x];
        match (&graph[id].op, &graph[id].args[..]) {
            _ if depth > DEEPEST => return None,
            _ if graph.is_scalar(id) => self.scalings.push((Binary::Multiply, id)),
            (Op::Binary(Binary::Subtract), &[x, mean]) if is_mean_of(x, mean) => {
                self.deviations.push((x, mean))
            }
            (Op::Binary(Binary::Multiply), &[a, b]) => {
                self.take(graph, a, depth + 1)?;
                self.take(graph, b, depth + 1)?;
            }
            (Op::Binary(Binary::Divide), &[a, by]) if graph.is_scalar(by) => {
                self.scalings.push((Binary::Divide, by));
                self.take(graph, a, depth + 1)?;
            }
            _ => return None,
        }
        Some(())
    }
}
