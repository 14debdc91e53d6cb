//! A typed model, compiled with the variance reduction that was asked for.

use super::evaluation::{Evaluation, Texts, question};
use crate::engine::{Context, Settings};
use crate::error::Result;
use crate::expr::{Binary, Compiler, Graph, Id, Program, Term};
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

impl Model {
    pub fn compile(settings: &Settings, context: &Context) -> Result<Self> {
        let texts = Texts::read(settings)?;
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
        keep_listed(&mut copies, &compiler.graph, &outputs);
        let mut shown = (String::new(), None);
        for copy in &mut copies {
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

    /// The values that a block holds, once its details are made.
    pub fn values_held(&self) -> f64 {
        (self.program.values_held() + self.detailed.values_held()) as f64
    }

    /// Whether any variance reduction is in use.
    pub fn is_reduced(&self) -> bool {
        self.tallied_outputs > PLAIN
    }

    /// Whether the estimate is a plain share of hits.
    pub fn is_plain_event(&self) -> bool {
        self.is_event && !self.is_reduced()
    }

    pub fn shown_output(&self, copy: usize) -> usize {
        self.tallied_outputs + copy * (1 + self.labels.len())
    }
}

/// Keeps the names of single numbers. One that `outputs` do not need is never drawn, and so cannot
/// be shown.
fn keep_listed(copies: &mut [Evaluation], graph: &Graph, outputs: &[Id]) {
    let needed = graph.needed_by(outputs, &[]);
    let is_listed = |id: Id| needed[id.index()] && graph.is_scalar(id);
    for at in (0..copies[0].named.len()).rev() {
        if !copies.iter().all(|copy| is_listed(copy.named[at].1)) {
            copies.iter_mut().for_each(|copy| drop(copy.named.remove(at)));
        }
    }
}

/// `VALUE`, averaged over the copies; `PLAIN`, from which plain sampling's variance is estimated;
/// and `CONTROL`.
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
