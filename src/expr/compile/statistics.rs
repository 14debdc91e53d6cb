//! The statistics that take more than a formula to compile.

use super::{Compiler, Value};
use crate::error::{Result, suggestion};
use crate::expr::graph::Id;
use crate::expr::operation::Statistic;
use crate::refuse;

const MAX_COLUMNS: usize = 100;

/// A sum, product or extreme over several vectors: that of each one's own.
pub fn of_all(compiler: &mut Compiler, statistic: Statistic, vectors: &[Id]) -> Id {
    use crate::expr::operation::Binary::{Add, Max, Min, Multiply};
    let op = match statistic {
        Statistic::Min => Min,
        Statistic::Max => Max,
        Statistic::Product => Multiply,
        _ => Add,
    };
    let Compiler { graph, is_log_density, .. } = compiler;
    let mut own = |&id: &Id| match statistic {
        _ if graph.is_scalar(id) => id,
        Statistic::Sum if *is_log_density => graph.sum_over_data(id),
        _ => graph.reduce(statistic, &[id]),
    };
    let parts: Vec<Id> = vectors.iter().map(&mut own).collect();
    parts[1..].iter().fold(parts[0], |total, &part| graph.binary(op, total, part))
}

pub fn mean(compiler: &mut Compiler, args: &[Value]) -> Result<Value> {
    let (x, trim) = (args[0].id(), args[1].id());
    Ok(Value::numeric(match compiler.graph.as_number(trim) {
        Some(0.0) => compiler.graph.reduce(Statistic::Mean, &[x]),
        Some(0.0..=0.5) => compiler.graph.reduce(Statistic::TrimmedMean, &[x, trim]),
        _ => refuse!(
            "mean's second argument is `trim`, a fixed share from 0 to 0.5; to average several values, write mean(c(a, b))"
        ),
    }))
}

pub fn quantile(compiler: &mut Compiler, args: &[Value]) -> Result<Value> {
    let are_shares = |all: &&std::sync::Arc<[f64]>| {
        (1..=1000).contains(&all.len()) && all.iter().all(|p| (0.0..=1.0).contains(p))
    };
    let Some(probabilities) = compiler.graph.values(args[1].id()).filter(are_shares).cloned()
    else {
        refuse!("quantile needs fixed probabilities from 0 to 1, and at most 1,000 of them");
    };
    let graph = &mut compiler.graph;
    let each = |&p: &f64| {
        let p = graph.number(p);
        graph.reduce(Statistic::Quantile, &[args[0].id(), p])
    };
    let quantiles: Vec<Id> = probabilities.iter().map(each).collect();
    Ok(Value::numeric(graph.join(&quantiles)))
}

/// A statistic of some vectors and their means.
pub fn central(compiler: &mut Compiler, statistic: Statistic, args: &[Value]) -> Value {
    let mut ids: Vec<Id> = args.iter().map(Value::id).collect();
    ids.extend(args.iter().map(|arg| compiler.graph.reduce(Statistic::Mean, &[arg.id()])));
    Value::numeric(compiler.graph.reduce(statistic, &ids))
}

pub fn comoment(compiler: &mut Compiler, args: &[Value]) -> Result<Value> {
    compiler.same_shape(args[0].id(), args[1].id())?;
    Ok(central(compiler, Statistic::Comoment, args))
}

pub fn correlation(compiler: &mut Compiler, args: &[Value]) -> Result<Value> {
    const METHODS: [&str; 3] = ["pearson", "spearman", "kendall"];
    let (x, y) = (args[0].id(), args[1].id());
    compiler.same_shape(x, y)?;
    let method =
        if let Value::Text { levels, .. } = &args[2] { levels.concat() } else { String::new() };
    let formula = match method.as_str() {
        "pearson" => "pmax(-1, pmin(1, .comoment(x, y) / sqrt(.comoment(x, x) * .comoment(y, y))))",
        "spearman" => "cor(rank(x), rank(y))",
        "kendall" => return Ok(Value::numeric(compiler.graph.reduce(Statistic::Kendall, &[x, y]))),
        _ => refuse!(
            "cor's method is \"pearson\", \"spearman\" or \"kendall\"{}",
            suggestion(&method, METHODS)
        ),
    };
    compiler.expand(formula, &[("x", x), ("y", y)])
}

pub fn ks(compiler: &mut Compiler, args: &[Value]) -> Result<Value> {
    Ok(Value::numeric(compiler.graph.reduce(Statistic::Ks, &[args[0].id(), args[1].id()])))
}

/// Of the columns' covariance matrix.
pub fn eigenvalues(compiler: &mut Compiler, columns: &[Value]) -> Result<Value> {
    if columns.len() > MAX_COLUMNS {
        refuse!("eigenvalues takes at most {MAX_COLUMNS} columns");
    }
    let mut matrix = Vec::new();
    for (a, b) in columns.iter().flat_map(|a| columns.iter().map(move |b| (a.id(), b.id()))) {
        matrix.push(compiler.expand("cov(x, y)", &[("x", a.min(b)), ("y", a.max(b))])?.id());
    }
    let matrix = compiler.graph.join(&matrix);
    Ok(Value::numeric(compiler.graph.eigenvalues(matrix, columns.len())))
}
