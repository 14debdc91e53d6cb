//! What can be told about a statistic from its graph alone.

use crate::expr::{Binary, Graph, Id, Op, Statistic, Transform, Unary};

/// What a node does when the rows of its samples are reordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// It stays as it is.
    Ignored,
    /// Its values are reordered in step with those of all nodes that have this number.
    Followed(usize),
    /// It may change in any way.
    Used,
}

/// For each node by index, when the inputs to which `sample_of` gives a number are reordered.
pub fn orders(graph: &Graph, sample_of: impl Fn(Id) -> Option<usize>) -> Vec<Order> {
    let mut orders: Vec<Order> = Vec::new();
    for id in graph.ids() {
        let (node, of) = (&graph[id], |arg: &Id| orders[arg.index()]);
        let moving = node.args.iter().map(of).find(|&order| order != Order::Ignored);
        let keeps_step = |arg: &Id| {
            Some(of(arg)) == moving || of(arg) == Order::Ignored && graph.is_scalar(*arg)
        };
        let order = match (&node.op, moving) {
            (Op::Input, _) if node.len > 1 => sample_of(id).map_or(Order::Ignored, Order::Followed),
            (_, None) => Order::Ignored,
            _ if node.args.iter().any(|arg| of(arg) == Order::Used) => Order::Used,
            (Op::Reduce(Statistic::Ks), _) => Order::Ignored,
            (Op::Transform(Transform::Join), _) => Order::Followed(!id.index()),
            _ if !node.args.iter().all(keeps_step) => Order::Used,
            (Op::Reduce(_) | Op::Transform(Transform::Sort), _) => Order::Ignored,
            (Op::Transform(Transform::Subset | Transform::Rank), Some(order)) => order,
            (op, Some(order)) if op.is_elementwise() => order,
            _ => Order::Used,
        };
        orders.push(order);
    }
    orders
}

/// How a statistic answers to a small change in the weights of the rows, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Roughness {
    Smooth,
    /// It jumps, as a median does, so the jackknife fails.
    Quantile,
    /// It hangs on the least or the greatest value, so the bootstrap fails too.
    Extreme,
}

pub fn roughness(graph: &Graph, output: Id, orders: &[Order]) -> Roughness {
    let is_rows = |id: Id| orders[id.index()] != Order::Ignored;
    let is_sorted_rows = |id: Id| {
        let sorted = if graph[id].op == Op::Unary(Unary::Negate) { graph[id].args[0] } else { id };
        graph[sorted].op == Op::Transform(Transform::Sort) && is_rows(graph[sorted].args[0])
    };
    let of = |id: Id| {
        let (args, share) = (&graph[id].args, || graph.as_number(graph[id].args[1]));
        match &graph[id].op {
            Op::Reduce(statistic) if is_rows(args[0]) => match statistic {
                Statistic::Min | Statistic::Max => Roughness::Extreme,
                Statistic::Quantile if matches!(share(), Some(0.0 | 1.0)) => Roughness::Extreme,
                Statistic::Quantile | Statistic::Ks => Roughness::Quantile,
                Statistic::TrimmedMean if share() == Some(0.5) => Roughness::Quantile,
                _ => Roughness::Smooth,
            },
            Op::Transform(Transform::Take(few)) if few.len() <= 2 && is_sorted_rows(args[0]) => {
                Roughness::Quantile
            }
            _ => Roughness::Smooth,
        }
    };
    let needed = graph.needed_by(&[output], &[]);
    graph.ids().filter(|id| needed[id.index()]).map(of).max().unwrap_or(Roughness::Smooth)
}

/// For each node by index, whether it is `ks`, an absolute value or a square, or a sum, maximum,
/// root or rescaling of those.
pub fn distances(graph: &Graph) -> Vec<bool> {
    let mut found: Vec<bool> = Vec::new();
    for id in graph.ids() {
        let is = |arg: &Id| found[arg.index()];
        let is_positive = |arg: &Id| graph.as_number(*arg).is_some_and(|number| number > 0.0);
        let is_distance = match (&graph[id].op, graph[id].args.as_slice()) {
            (Op::Reduce(Statistic::Ks) | Op::Unary(Unary::Abs), _) => true,
            (Op::Binary(Binary::Multiply), [a, b]) => {
                a == b || is(a) && (is(b) || is_positive(b)) || is_positive(a) && is(b)
            }
            (Op::Binary(Binary::Divide), [a, b]) => {
                is(a) && !is(b) && (is_positive(b) || graph.values(*b).is_none())
            }
            (
                Op::Binary(Binary::Add | Binary::Max)
                | Op::Reduce(Statistic::Sum | Statistic::Mean | Statistic::Max)
                | Op::Transform(Transform::Join)
                | Op::Unary(Unary::Sqrt),
                args,
            ) => args.iter().all(is),
            _ => false,
        };
        found.push(is_distance);
    }
    found
}
