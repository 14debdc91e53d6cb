//! Quicker forms of operations, which only a whole program can justify. They leave its cost as it is.

use std::sync::{Arc, OnceLock};

use super::graph::{Graph, Id, Node};
use super::operation::{LawFunction, Op, Shared, Transform, Variate};
use crate::math::tabulated::Tabulated;
use crate::random::FixedGamma;
use crate::random::family::FAMILIES;

/// The operation for a node of which only the first `rows` values are used.
pub fn specialised(graph: &Graph, node: &Node, rows: usize) -> Op {
    match node.op {
        Op::Transform(Transform::Rank) if rows < node.len => {
            Op::Transform(Transform::FirstRanks(rows))
        }
        Op::Draw(Variate::Gamma) => {
            let fixed = graph.as_number(node.args[0]).and_then(FixedGamma::new);
            Op::Draw(
                fixed.map_or(Variate::Gamma, |fixed| Variate::FixedGamma(Shared(Arc::new(fixed)))),
            )
        }
        _ => tabulated(graph, node).unwrap_or_else(|| node.op.clone()),
    }
}

/// For each node by index, how many of its first values `outputs` use. `steps` are the nodes that are
/// computed. A hand of cards, for one, uses only the first ranks of a shuffled deck.
pub fn rows_used(
    graph: &Graph,
    steps: impl DoubleEndedIterator<Item = Id>,
    outputs: &[Id],
) -> Vec<usize> {
    let mut used = vec![0; graph.ids().len()];
    outputs.iter().for_each(|&id| used[id.index()] = graph[id].len);
    for id in steps.rev() {
        let rows = match &graph[id].op {
            Op::Transform(Transform::Take(positions)) => {
                positions.iter().max().map_or(0, |last| last + 1)
            }
            op if op.is_elementwise() => used[id.index()],
            _ => usize::MAX,
        };
        graph.needs(id).for_each(|need| used[need.index()] = used[need.index()].max(rows));
    }
    used
}

/// Of a CDF or quantile function of a fixed law. The uniform's are exact as they are.
fn tabulated(graph: &Graph, node: &Node) -> Option<Op> {
    let Op::Law(function @ (LawFunction::Cdf(_) | LawFunction::Quantile(_)), family) = node.op
    else {
        return None;
    };
    let family = Some(&FAMILIES[family])
        .filter(|family| family.name != "uniform" && !graph.is_exact(&node.op))?;
    let parameters: Vec<f64> =
        node.args[1..].iter().map(|&id| graph.as_number(id)).collect::<Option<_>>()?;
    // A count's CDF is asked for at the same few points again and again.
    let remembered = vec![OnceLock::new(); if family.discrete { 1024 } else { 0 }];
    let table = Tabulated::new(move |x| {
        let exact = || function.of(family, x, &parameters);
        let slot = remembered.get(x as usize).filter(|_| x >= 0.0 && x.fract() == 0.0);
        slot.map_or_else(exact, |slot| *slot.get_or_init(exact))
    });
    Some(Op::Tabulated(Shared(Arc::new(table))))
}
