//! The table of functions. A new function is one entry.

use std::sync::Arc;

use super::{CONSTANTS, Compiler, Value, law_functions, laws, statistics};
use crate::error::{Result, suggestion};
use crate::expr::graph::Id;
use crate::expr::machine::LIBRARY;
use crate::expr::operation::{Binary, Op, Statistic, Transform, Unary, Variate};
use crate::expr::syntax::{Argument, Name};
use crate::refuse;

enum Definition {
    Unary(Unary),
    /// Applied from the left to all the arguments.
    Binary(Binary),
    /// Of all the arguments' values together.
    Reduce(Statistic),
    Reorder(Transform),
    /// In the language itself, in terms of the parameters.
    Formula(&'static str),
    /// Part of a law's recipe, which users cannot call.
    Variate(Variate),
    Code(fn(&mut Compiler, &[Value]) -> Result<Value>),
}

use Definition::{Code, Formula, Reduce, Reorder};

/// Each with its signature. Names that start with a dot serve our own formulas.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, &str, Definition)] = &[
    ("abs", "x", Definition::Unary(Unary::Abs)),
    ("sqrt", "x", Definition::Unary(Unary::Sqrt)),
    ("exp", "x", Definition::Unary(Unary::Exp)),
    ("ln", "x", Definition::Unary(Unary::Ln)),
    ("log", "x, base = 0", Code(logarithm)),
    ("log1p", "x", Definition::Unary(Unary::Ln1p)),
    ("sin", "x", Definition::Unary(Unary::Sin)),
    ("cos", "x", Definition::Unary(Unary::Cos)),
    ("atan2", "y, x", Definition::Binary(Binary::Atan2)),
    ("floor", "x", Definition::Unary(Unary::Floor)),
    ("ceiling", "x", Definition::Unary(Unary::Ceiling)),
    ("trunc", "x", Formula("sign(x) * floor(abs(x))")),
    (".round", "x", Definition::Unary(Unary::Round)),
    ("round", "x, digits = 0", Formula(".round(x * 10^digits) / 10^digits")),
    ("sign", "x", Definition::Unary(Unary::Sign)),
    ("factorial", "x", Formula("gamma(x + 1)")),
    ("lfactorial", "x", Formula("lgamma(x + 1)")),
    ("choose", "n, k", Definition::Binary(Binary::Choose)),
    ("lchoose", "n, k", Formula("ifelse(k < 0 | k > n, -inf, -log1p(n) - lbeta(n - k + 1, k + 1))")),
    ("lbeta", "a, b", Code(log_beta)),
    ("beta", "a, b", Formula("exp(lbeta(a, b))")),
    ("pmin", "...", Definition::Binary(Binary::Min)),
    ("pmax", "...", Definition::Binary(Binary::Max)),
    ("ifelse", "test, yes, no", Code(if_else)),
    ("is.na", "x", Formula(".undefined(x) == 1")),
    (".pnorm", "z", Definition::Unary(Unary::NormalCdf)),
    (".qnorm", "p", Definition::Unary(Unary::NormalQuantile)),
    (".undefined", "x", Definition::Unary(Unary::IsNan)),
    (".weigh", "x, y", Definition::Binary(Binary::Weigh)),
    (".known", "test", Code(known)),

    ("c", "...", Code(combine)),
    ("seq", "from, to, by = 1", Code(sequence)),
    ("rep", "x, times", Formula("x[(0:(times * length(x) - 1)) %% length(x) + 1]")),
    ("rev", "x", Formula("x[length(x):1]")),
    ("diff", "x", Formula("x[-1] - x[-length(x)]")),
    (".sort", "x", Reorder(Transform::Sort)),
    ("sort", "x, decreasing = false", Formula("ifelse(decreasing, -.sort(-x), .sort(x))")),
    ("rank", "x", Reorder(Transform::Rank)),
    ("cumsum", "x", Reorder(Transform::Cumsum)),
    ("sample", "x, size = 0, replace = false", Code(Compiler::sample)),

    ("length", "x", Code(|compiler, args| Ok(Value::numeric(compiler.graph.length(args[0].id()))))),
    ("sum", "...", Reduce(Statistic::Sum)),
    ("prod", "...", Reduce(Statistic::Product)),
    ("min", "...", Reduce(Statistic::Min)),
    ("max", "...", Reduce(Statistic::Max)),
    ("any", "x", Formula("max(x != 0) > 0")),
    ("all", "x", Formula("min(x != 0) > 0")),
    ("mean", "x, trim = 0", Code(statistics::mean)),
    ("median", "x", Formula("quantile(x, 0.5)")),
    ("quantile", "x, probs", Code(statistics::quantile)),
    ("iqr", "x", Formula("quantile(x, 0.75) - quantile(x, 0.25)")),
    ("IQR", "x", Formula("iqr(x)")),
    ("mad", "x, constant = 1.4826", Formula("constant * median(abs(x - median(x)))")),
    (".comoment", "x, y", Code(statistics::comoment)),
    (".cubes", "x", Code(|compiler, args| Ok(statistics::central(compiler, Statistic::Cubes, args)))),
    (".fourth_powers", "x", Code(|compiler, args| Ok(statistics::central(compiler, Statistic::FourthPowers, args)))),
    ("cov", "x, y", Formula(".comoment(x, y) / pmax(length(x) - 1, 0)")),
    ("var", "x", Formula("cov(x, x)")),
    ("sd", "x", Formula("sqrt(var(x))")),
    ("skewness", "x", Formula("sqrt(length(x)) * .cubes(x) / .comoment(x, x)^1.5")),
    ("kurtosis", "x", Formula("length(x) * .fourth_powers(x) / .comoment(x, x)^2")),
    ("cor", "x, y, method = \"pearson\"", Code(statistics::correlation)),
    ("slope", "x, y", Formula(".comoment(x, y) / .comoment(x, x)")),
    ("ks", "x, y", Code(statistics::ks)),
    ("eigenvalues", "...", Code(statistics::eigenvalues)),

    (".uniform", "", Definition::Variate(Variate::Uniform)),
    (".normal", "", Definition::Variate(Variate::Normal)),
    (".gamma", "shape", Definition::Variate(Variate::Gamma)),
    (".poisson", "mean", Definition::Variate(Variate::Poisson)),
    (".binomial", "size, p", Definition::Variate(Variate::Binomial)),
];

/// Every function, law and constant, for completion and suggestions.
pub fn built_in_names() -> Vec<String> {
    let functions = FUNCTIONS.iter().map(|each| each.0).chain(LIBRARY.iter().map(|each| each.0));
    let plain = functions.chain(CONSTANTS.iter().map(|each| each.0)).chain(laws::names());
    let mut names: Vec<_> = plain.filter(|name| !name.starts_with('.')).map(String::from).collect();
    names.extend(law_functions::names());
    names
}

impl Compiler {
    pub(super) fn call(&mut self, function: &Name, arguments: &[Argument]) -> Result<Value> {
        let name = function.text.as_str();
        if let Some(position) =
            LIBRARY.iter().position(|each| each.0 == name).filter(|_| arguments.len() < 2)
        {
            let x = self.arguments(name, "x", arguments)?[0].id();
            let op = if name == "lgamma" && self.may_be_rough(&[x]) {
                Unary::RoughLnGamma
            } else {
                Unary::Library(position)
            };
            return Ok(Value::numeric(self.graph.unary(op, x)));
        }
        let Some((_, signature, definition)) = FUNCTIONS.iter().find(|each| each.0 == name) else {
            return self
                .law_function(name, arguments)?
                .ok_or_else(|| function.place.error(self.unknown(name)));
        };
        let values = self.arguments(name, signature, arguments)?;
        let ids: Vec<Id> = values.iter().map(Value::id).collect();
        Ok(Value::numeric(match definition {
            Definition::Unary(op) => self.graph.unary(*op, ids[0]),
            Definition::Binary(op) => {
                ids[1..].iter().try_fold(ids[0], |x, &y| self.checked_binary(*op, x, y))?
            }
            Definition::Variate(variate) => self.variate(variate.clone(), &ids)?,
            Reduce(statistic) => statistics::of_all(self, *statistic, &ids),
            Reorder(transform) => self.graph.reorder(transform.clone(), ids[0]),
            Formula(formula) => {
                let names =
                    signature.split(", ").filter_map(|parameter| parameter.split(' ').next());
                return self.expand(formula, &names.zip(ids).collect::<Vec<_>>());
            }
            Code(code) => return code(self, &values),
        }))
    }

    /// Whether a function of these is a varying term of a log density, where only absolute errors matter.
    fn may_be_rough(&self, args: &[Id]) -> bool {
        self.is_log_density && args.iter().any(|&arg| self.graph.values(arg).is_none())
    }

    fn unknown(&self, name: &str) -> String {
        if laws::names().any(|law| law == name) {
            format!(
                "`{name}` is a distribution; draw from it with `X ~ {name}(…)`, or use its density `d{name}(x, …)`"
            )
        } else if name == "if" {
            "there is no `if`; write `ifelse(test, yes, no)`".to_owned()
        } else if self.scope.contains_key(name) {
            format!("`{name}` is a value, not a function; to multiply, write `{name} * (…)`")
        } else {
            format!("there is no function `{name}`{}", suggestion(name, built_in_names()))
        }
    }
}

fn if_else(compiler: &mut Compiler, args: &[Value]) -> Result<Value> {
    let [test, yes, no] = [0, 1, 2].map(|arg| args[arg].id());
    compiler.common_shape(&[test, yes, no])?;
    let id = compiler.graph.select(test, yes, no);
    Ok(if are_logical(&args[1..]) { Value::logical(id) } else { Value::numeric(id) })
}

/// As in R, it is exact at the powers of 2 and of 10.
fn logarithm(compiler: &mut Compiler, args: &[Value]) -> Result<Value> {
    let names = [("x", args[0].id()), ("base", args[1].id())];
    let function = match compiler.graph.as_number(args[1].id()) {
        Some(2.0) => "log2",
        Some(10.0) => "log10",
        _ => return compiler.expand("ifelse(base == 0, ln(x), ln(x) / ln(base))", &names),
    };
    let mut of =
        |name| compiler.expand(&format!("{function}({name})"), &names).map(|value| value.id());
    let parts = [of("x")?, of("base")?];
    Ok(Value::numeric(compiler.graph.elementwise(Op::Binary(Binary::Divide), &parts)))
}

fn log_beta(compiler: &mut Compiler, args: &[Value]) -> Result<Value> {
    let (a, b) = (args[0].id(), args[1].id());
    if compiler.may_be_rough(&[a, b]) {
        return compiler.expand(
            "ifelse(a > 0 & b > 0, lgamma(a) + lgamma(b) - lgamma(a + b), NaN)",
            &[("a", a), ("b", b)],
        );
    }
    compiler.checked_binary(Binary::LnBeta, a, b).map(Value::numeric)
}

fn are_logical(values: &[Value]) -> bool {
    values.iter().all(|value| matches!(value, Value::Numbers(term) if term.is_logical))
}

/// Whether a test is sure to hold, before the run.
fn known(compiler: &mut Compiler, args: &[Value]) -> Result<Value> {
    let holds =
        compiler.graph.values(args[0].id()).is_some_and(|all| all.iter().all(|&test| test == 1.0));
    Ok(Value::logical(compiler.graph.number(f64::from(holds))))
}

fn combine(compiler: &mut Compiler, args: &[Value]) -> Result<Value> {
    let word = |value: &Value| match value {
        Value::Text { codes, levels } if compiler.graph.is_scalar(*codes) && levels.len() == 1 => {
            Some(levels[0].clone())
        }
        _ => None,
    };
    if let Some(levels) = args.iter().map(word).collect::<Option<Arc<[String]>>>() {
        return Ok(Value::Text {
            codes: compiler.sequence(0.0, (levels.len() - 1) as f64, 1.0)?,
            levels,
        });
    }
    if args.iter().any(|value| matches!(value, Value::Text { .. })) {
        refuse!("c() joins either numbers or quoted words");
    }
    let id = compiler.joined(&args.iter().map(Value::id).collect::<Vec<_>>())?;
    Ok(if are_logical(args) { Value::logical(id) } else { Value::numeric(id) })
}

fn sequence(compiler: &mut Compiler, args: &[Value]) -> Result<Value> {
    let fixed = |arg: usize, name| compiler.fixed(args[arg].id(), name);
    let (from, to, by) = (fixed(0, "from")?, fixed(1, "to")?, fixed(2, "by")?);
    compiler.sequence(from, to, by).map(Value::numeric)
}

impl Compiler {
    /// Vectors of fixed length, end to end.
    pub(super) fn joined(&mut self, parts: &[Id]) -> Result<Id> {
        if parts.len() > 1 && parts.iter().any(|&part| self.graph[part].count.is_some()) {
            refuse!(
                "subsets whose size varies cannot be joined; combine their conditions with `|`"
            );
        }
        if parts.iter().map(|&part| self.graph[part].len as u64).sum::<u64>() > self.memory / 8 {
            refuse!("this holds more values than the --memory limit allows");
        }
        Ok(self.graph.join(parts))
    }
}
