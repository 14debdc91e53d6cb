//! The target's log density, and the checks that it is one.

use crate::error::{Error, Result};
use crate::expr::{self, Binary, Formula, Graph, Id, Op, Statement, Statistic, Unary};
use crate::report::number::brief;
use crate::topics::sampler::{Model, Parameter};

/// The parameters, which `--init` names.
pub fn parameters(model: &Model) -> Result<Vec<Parameter>> {
    let parameters = model.named_in_init();
    if !parameters.is_empty() {
        return Ok(parameters);
    }
    let names = model.source.free_names().into_iter().map(|name| name.text);
    let unknown =
        names.filter(|name| model.compiler.bound(name).is_none() && !expr::is_constant(name));
    let guess: Vec<String> = unknown.map(|name| format!("{name}=1")).collect();
    let guess = if guess.is_empty() { "x=0".to_owned() } else { guess.join(",") };
    Err(Error::new(format!(
        "--init is needed, to name the parameters and their start: --init {guess}"
    ))
    .of("init"))
}

/// At the state that the parameters are bound to.
pub fn log_density(model: &mut Model, parameters: &[Parameter], is_density: bool) -> Result<Id> {
    let Model { compiler, source, .. } = model;
    let mut total = compiler.graph.number(0.0);
    for statement in source.statements() {
        let (is_last, place) =
            (std::ptr::eq(statement, &source.last), &statement.right_side().place);
        let mut term = || match statement {
            Statement::Draw(left, law) => {
                let (x, (law, _)) = (compiler.numbers(left)?.id, compiler.sized_law(law)?);
                let terms = compiler
                    .log_density(&law, x)
                    .map_err(|error| left.place.to(place).blame(error))?;
                Ok(compiler.graph.sum_over_data(terms))
            }
            Statement::Assign(name, _) if parameters.iter().any(|each| each.name == name.text) => {
                Err(name
                    .place
                    .error(format!("`{}` is a parameter, so it cannot be assigned", name.text)))
            }
            Statement::Assign(..)
                if !is_last
                    || source.statements().any(|each| matches!(each, Statement::Draw(..))) =>
            {
                compiler.statement(statement).map(|_| compiler.graph.number(0.0))
            }
            _ if !is_last => {
                Err(place
                    .error("only the last statement can be a bare value; join the terms with `+`"))
            }
            _ => {
                let term = compiler.last_statement(statement)?;
                let id = compiler.one_number(term.id, place)?;
                let signs = Signs::of(&compiler.graph);
                if is_density {
                    Ok(signs.logarithm(&mut compiler.graph, id, 0))
                } else if term.is_logical || signs.is_plainly_a_density(&compiler.graph, id) {
                    Err(place.error("this is a density, but the target is a log density; add --density, or take its logarithm"))
                } else {
                    Ok(id)
                }
            }
        };
        let term = term().map_err(|error| error.of("target"))?;
        total = compiler.graph.binary(Binary::Add, total, term);
    }
    Ok(total)
}

/// For each node, whether it is never negative, and whether it is a product with an exponential factor
/// and no minus sign in front.
struct Signs(Vec<(bool, bool)>);

impl Signs {
    fn of(graph: &Graph) -> Self {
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
    fn is_plainly_a_density(&self, graph: &Graph, id: Id) -> bool {
        graph.values(id).is_none() && self.0[id.index()] != (false, false)
    }

    /// ln of a node, taken factor by factor so that a product of many densities does not underflow.
    fn logarithm(&self, graph: &mut Graph, id: Id, depth: u32) -> Id {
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

/// Refuses a start outside the support, and a parameter that the target does not use.
pub fn check(
    labels: &[String],
    starts: &[Vec<f64>],
    target: &mut Formula,
    is_used: impl Fn(usize) -> bool,
) -> Result<()> {
    let unused = (0..labels.len()).find(|&index| !is_used(index));
    let outside =
        starts.iter().map(|start| (start, target.at(start))).find(|(_, log)| !log.is_finite());
    let message = match (unused, outside) {
        (Some(index), _) => {
            format!("the target does not depend on `{}`, which --init names", labels[index])
        }
        (_, Some((start, log))) => {
            let (start, log) = (point(labels, start), brief(log));
            format!(
                "the chain cannot start at {start}, where the log density is {log}; give an --init inside the support"
            )
        }
        _ => return Ok(()),
    };
    Err(Error::new(message).of("init"))
}

/// For each parameter, whether the target has mass at a whole start and beside it, but none between.
pub fn whole_numbers(start: &[f64], target: &mut Formula) -> Vec<bool> {
    let mut point = start.to_vec();
    let is_whole = |index: usize| {
        let mut has_mass = |offset: &f64| {
            point[index] = start[index] + offset;
            let has_mass = target.at(&point).is_finite();
            point[index] = start[index];
            has_mass
        };
        start[index].fract() == 0.0
            && ![0.001, -0.001].iter().any(&mut has_mass)
            && [1.0, -1.0].iter().any(has_mass)
    };
    (0..start.len()).map(is_whole).collect()
}

/// "a = 0.5, b = 2", as far as fits a line.
pub fn point(labels: &[String], values: &[f64]) -> String {
    const SHOWN: usize = 4;
    let pairs = labels
        .iter()
        .zip(values)
        .take(SHOWN)
        .map(|(label, value)| format!("{label} = {}", brief(*value)));
    pairs.chain((labels.len() > SHOWN).then(|| "…".to_owned())).collect::<Vec<_>>().join(", ")
}
