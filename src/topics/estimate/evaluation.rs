//! One evaluation of a typed model, with its importance weight and its control.

use crate::engine::Settings;
use crate::error::{Error, Result, suggestion};
use crate::expr::{
    self, Binary, Compiler, Id, LawNode, Op, Operator, Source, Statement, Statistic, Term, Unary,
};
use crate::report::Note;

pub struct Evaluation {
    pub value: Term,
    pub weight: Id,
    pub control: Option<Id>,
    pub named: Vec<(String, Id)>,
    pub notes: Vec<Note>,
}

pub struct Texts {
    pub model: Source,
    pub importance: Option<Source>,
    pub control: Option<Source>,
}

/// The last statement, as typed.
pub fn question(last: &Statement) -> String {
    match last {
        Statement::Draw(name, _) => name.place.text().to_owned(),
        _ => last.right_side().place.text().to_owned(),
    }
}

impl Texts {
    pub fn read(settings: &Settings) -> Result<Self> {
        Ok(Self {
            model: settings.read("model", expr::parse)?,
            importance: settings.read_optional("importance", expr::parse)?,
            control: settings.read_optional("control", expr::parse)?,
        })
    }

    pub fn evaluate(&self, compiler: &mut Compiler) -> Result<Evaluation> {
        let mut proposals = self.proposals()?;
        let (zero, mut named, mut notes) = (compiler.graph.number(0.0), Vec::new(), Vec::new());
        let (mut log_weight, mut value) = (zero, Term { id: zero, is_logical: false });
        for (position, statement) in self.model.statements().enumerate() {
            let name = statement.name();
            let proposal = proposals
                .iter()
                .position(|each| Some(each.0) == name)
                .map(|at| proposals.remove(at));
            let is_last = position == self.model.earlier.len();
            value = match (statement, proposal) {
                (Statement::Draw(_, target), Some((name, proposal))) => {
                    let (id, log_ratio) = reweighted(compiler, target, proposal, &mut notes)?;
                    log_weight = compiler.graph.binary(Binary::Add, log_weight, log_ratio);
                    compiler.bind(name, id);
                    Term { id, is_logical: false }
                }
                _ if is_last => compiler.last_statement(statement).map_err(of_model)?,
                _ => {
                    Term { id: compiler.statement(statement).map_err(of_model)?, is_logical: false }
                }
            };
            named.extend(
                name.filter(|&name| name != "value").map(|name| (name.to_owned(), value.id)),
            );
        }
        compiler.one_number(value.id, &self.model.last.right_side().place).map_err(of_model)?;
        let control = self.control.as_ref().map(|source| compiler.scalar(source)).transpose();
        let control = control.map_err(|error| error.of("control"))?.map(|term| term.id);
        Ok(Evaluation {
            value,
            weight: compiler.graph.unary(Unary::Exp, log_weight),
            control,
            named,
            notes,
        })
    }

    /// Each variable of `--importance`, with the law to draw it from.
    fn proposals(&self) -> Result<Vec<(&str, &expr::Expr)>> {
        let is_draw = |statement: &&Statement| matches!(statement, Statement::Draw(..));
        let drawn: Vec<&str> =
            self.model.statements().filter(is_draw).filter_map(Statement::name).collect();
        let mut proposals = Vec::new();
        for statement in self.importance.iter().flat_map(Source::statements) {
            let error = match (statement, statement.name()) {
                (Statement::Draw(_, law), Some(name)) if drawn.contains(&name) => {
                    proposals.push((name, law));
                    continue;
                }
                (Statement::Draw(left, _), Some(name)) => left.place.error(format!(
                    "the model draws no `{name}` with `~`{}",
                    suggestion(name, &drawn)
                )),
                _ => statement
                    .right_side()
                    .place
                    .error("write a variable of the model and its new law, as in X ~ normal(4, 1)"),
            };
            return Err(error.of("importance"));
        }
        Ok(proposals)
    }
}

fn of_model(error: Error) -> Error {
    error.of("model")
}

/// A draw from the proposal g in place of the target f, and ln f/g at it.
fn reweighted(
    compiler: &mut Compiler,
    target: &expr::Expr,
    proposal: &expr::Expr,
    notes: &mut Vec<Note>,
) -> Result<(Id, Id)> {
    let (f, len) = compiler.sized_law(target).map_err(of_model)?;
    let mut draw = || {
        let (g, _) = compiler.sized_law(proposal)?;
        if f.is_discrete() != g.is_discrete() {
            return Err(Error::new(
                "the new law must be discrete if the model's is, and otherwise continuous",
            ));
        }
        notes.extend(narrowness(compiler, &f, &g));
        let x = compiler.draw(&g, len)?;
        let (log_f, log_g) = (compiler.log_density(&f, x)?, compiler.log_density(&g, x)?);
        let log_ratio = compiler.graph.binary(Binary::Subtract, log_f, log_g);
        Ok((
            x,
            if len == 1 { log_ratio } else { compiler.graph.reduce(Statistic::Sum, &[log_ratio]) },
        ))
    };
    draw().map_err(|error| proposal.place.blame(error).of("importance"))
}

fn narrowness(compiler: &Compiler, target: &LawNode, proposal: &LawNode) -> Option<Note> {
    let (target, proposal) = (target.fixed(&compiler.graph)?, proposal.fixed(&compiler.graph)?);
    let ((low, high), (from, to)) = (target.support(), proposal.support());
    let message = format!(
        "{proposal} never leaves {from} to {to}, though {target} does. The estimate is right only if the model's value is 0 out there."
    );
    (low < from || to < high).then_some(Note { code: "narrow-proposal", message })
}

impl Evaluation {
    /// What to draw a histogram of: a comparison's varying side, with any constant that it is compared
    /// with; for another event, the first named number; and otherwise the value.
    pub fn shown(&self, compiler: &Compiler, last: &Statement) -> (String, Id, Option<f64>) {
        let graph = &compiler.graph;
        let node = &graph[self.value.id];
        let comparison = if node.op == Op::Unary(Unary::Not) { &graph[node.args[0]] } else { node };
        if let (Some((left, operator, right)), &[x, y]) =
            (last.right_side().as_binary(), &*comparison.args)
            && operator.precedence() == Operator::COMPARISON
            && matches!(last, Statement::Value(_))
        {
            let (x, y) = if matches!(operator, Operator::Greater | Operator::GreaterOrEqual) {
                (y, x)
            } else {
                (x, y)
            };
            let (side, x, y) =
                if graph.as_number(x).is_some() { (right, y, x) } else { (left, x, y) };
            return (side.place.text().to_owned(), x, graph.as_number(y));
        }
        let varying = self
            .named
            .iter()
            .find(|named| self.value.is_logical && graph.values(named.1).is_none());
        let (label, id) = varying.cloned().unwrap_or_else(|| (question(last), self.value.id));
        (label, id, None)
    }
}
