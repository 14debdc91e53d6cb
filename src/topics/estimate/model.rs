//! A typed model, compiled with the variance reduction that was asked for.

use crate::engine::{Context, Settings};
use crate::error::{Error, Result, suggestion};
use crate::expr::{
    self, Binary, Compiler, Id, LawNode, Op, Operator, Program, Source, Statement, Statistic, Term,
    Unary,
};
use crate::report::Note;

/// The outputs of the programs. `Plain` and `Control` are there only if the method needs them.
pub const VALUE: usize = 0;
pub const PLAIN: usize = 1;
pub const CONTROL: usize = 2;

pub struct Model {
    /// Gives what a tally needs.
    pub program: Program,
    /// The same steps, with more outputs: for each copy, the shown quantity and then `labels`.
    pub detailed: Program,
    /// The evaluations in a trial: 2 for antithetic pairs.
    pub copies: usize,
    pub is_event: bool,
    pub is_weighted: bool,
    pub has_control: bool,
    /// The last statement, as typed.
    pub question: String,
    /// What the histogram shows, as typed, and the constant that the event compares it with.
    pub shown: String,
    pub threshold: Option<f64>,
    /// The named numbers of an evaluation. The last is `value`.
    pub labels: Vec<String>,
    pub notes: Vec<Note>,
    tallied_outputs: usize,
}

/// One evaluation of the model.
struct Evaluation {
    value: Term,
    weight: Id,
    control: Option<Id>,
    named: Vec<(String, Id)>,
    notes: Vec<Note>,
}

struct Texts {
    model: Source,
    importance: Option<Source>,
    control: Option<Source>,
}

impl Model {
    pub fn compile(settings: &Settings, context: &Context) -> Result<Self> {
        let texts = Texts {
            model: settings.read("model", expr::parse)?,
            importance: settings.read_optional("importance", expr::parse)?,
            control: settings.read_optional("control", expr::parse)?,
        };
        let mut compiler = Compiler::new(context.memory);
        compiler.may_draw = true;
        let mut copies = if settings.flag("antithetic") {
            Vec::from(compiler.antithetic(|compiler| texts.evaluate(compiler))?)
        } else {
            vec![texts.evaluate(&mut compiler)?]
        };
        let (is_weighted, has_control) = (texts.importance.is_some(), texts.control.is_some());
        let is_reduced = is_weighted || has_control || copies.len() > 1;
        let mut outputs = tallied(&mut compiler, &copies, is_weighted, is_reduced);
        let (program, tallied_outputs) = (Program::new(&compiler.graph, &outputs), outputs.len());
        let held = program.values_held() as f64 * (rayon::current_num_threads() + 2) as f64;
        context.hold(held, "the samples being drawn").map_err(|error| error.of("model"))?;

        // A name that the answer does not need is never drawn, and so cannot be shown.
        let needed = compiler.graph.needed_by(&outputs, &[]);
        let is_listed =
            |&(_, id): &(String, Id)| needed[id.index()] && compiler.graph.is_scalar(id);
        let listed: Vec<bool> = (0..copies[0].named.len())
            .map(|at| copies.iter().all(|copy| is_listed(&copy.named[at])))
            .collect();
        let mut shown = (String::new(), None);
        for copy in &mut copies {
            copy.named = std::mem::take(&mut copy.named)
                .into_iter()
                .zip(&listed)
                .filter(|each| *each.1)
                .map(|each| each.0)
                .collect();
            let (label, id, threshold) = copy.shown(&compiler, &texts.model.last);
            copy.named.extend(is_weighted.then(|| ("weight".to_owned(), copy.weight)));
            copy.named.push(("value".to_owned(), copy.value.id));
            outputs.extend(std::iter::once(id).chain(copy.named.iter().map(|named| named.1)));
            shown = (label, threshold);
        }
        Ok(Self {
            detailed: Program::new(&compiler.graph, &outputs),
            program,
            copies: copies.len(),
            is_event: copies[0].value.is_logical,
            is_weighted,
            has_control,
            question: question(&texts.model.last),
            shown: shown.0,
            threshold: shown.1,
            labels: copies[0].named.iter().map(|named| named.0.clone()).collect(),
            notes: copies[0].notes.clone(),
            tallied_outputs,
        })
    }

    /// Whether any variance reduction is in use.
    pub fn is_reduced(&self) -> bool {
        self.tallied_outputs > PLAIN
    }

    pub fn shown_output(&self, copy: usize) -> usize {
        self.tallied_outputs + copy * (1 + self.labels.len())
    }
}

/// `VALUE`, averaged over the copies; `PLAIN`, from which plain sampling's variance is estimated; and `CONTROL`.
fn tallied(
    compiler: &mut Compiler,
    copies: &[Evaluation],
    is_weighted: bool,
    is_reduced: bool,
) -> Vec<Id> {
    let graph = &mut compiler.graph;
    let mut average = |of: &dyn Fn(&Evaluation) -> Option<Id>| {
        let mut total = graph.number(0.0);
        for copy in copies {
            let weighted = graph.binary(Binary::Weigh, copy.weight, of(copy)?);
            total = graph.binary(Binary::Add, total, weighted);
        }
        Some(graph.with_number(Binary::Divide, total, copies.len() as f64))
    };
    let (value, control) = (average(&|copy| Some(copy.value.id)), average(&|copy| copy.control));
    let Evaluation { value: Term { id: first, .. }, weight, .. } = copies[0];
    let plain = if is_weighted { graph.with_number(Binary::Power, first, 2.0) } else { first };
    let plain = is_reduced.then(|| graph.binary(Binary::Weigh, weight, plain));
    [value, plain, control].into_iter().flatten().collect()
}

fn question(last: &Statement) -> String {
    match last {
        Statement::Draw(name, _) => name.place.text().to_owned(),
        _ => last.right_side().place.text().to_owned(),
    }
}

impl Texts {
    fn evaluate(&self, compiler: &mut Compiler) -> Result<Evaluation> {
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
    fn shown(&self, compiler: &Compiler, last: &Statement) -> (String, Id, Option<f64>) {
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
