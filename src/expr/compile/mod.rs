//! From statements to a graph: names get their meaning, and shapes are checked.

mod call;
mod densities;
mod draws;
mod functions;
mod index;
mod law_functions;
mod laws;
mod operators;
mod recipes;
mod statistics;

use std::collections::HashMap;
use std::f64::consts::PI;
use std::sync::Arc;

use self::draws::Sampling;
pub use self::functions::built_in_names;
use self::law_functions::LawCall;
pub use self::laws::LawNode;
use super::graph::{Graph, Id};
use super::operation::Unary;
use super::syntax::{Expr, Form, Name, Place, Source, Statement};
use crate::error::{Result, suggestion};
use crate::refuse;

/// Numbers in a graph, and whether they are truth values.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub id: Id,
    pub is_logical: bool,
}

#[derive(Clone, Debug)]
enum Value {
    Numbers(Term),
    /// Words, as codes from 0 into their levels. A quoted word is a constant with one level.
    Text {
        codes: Id,
        levels: Arc<[String]>,
    },
}

impl Value {
    fn numeric(id: Id) -> Self {
        Self::Numbers(Term { id, is_logical: false })
    }

    fn logical(id: Id) -> Self {
        Self::Numbers(Term { id, is_logical: true })
    }

    fn id(&self) -> Id {
        match self {
            Self::Numbers(Term { id, .. }) | Self::Text { codes: id, .. } => *id,
        }
    }

    /// The same kind of value, in another node.
    fn moved_to(self, id: Id) -> Self {
        match self {
            Self::Numbers(term) => Self::Numbers(Term { id, ..term }),
            Self::Text { levels, .. } => Self::Text { codes: id, levels },
        }
    }
}

/// Each with its value, and whether that is a truth value.
const CONSTANTS: &[(&str, f64, bool)] = &[
    ("pi", PI, false),
    ("π", PI, false),
    ("inf", f64::INFINITY, false),
    ("Inf", f64::INFINITY, false),
    ("NA", f64::NAN, false),
    ("NaN", f64::NAN, false),
    ("true", 1.0, true),
    ("TRUE", 1.0, true),
    ("false", 0.0, true),
    ("FALSE", 0.0, true),
];

/// Whether a name has a built-in value. A user's own name hides it.
pub fn is_constant(name: &str) -> bool {
    CONSTANTS.iter().any(|constant| constant.0 == name)
}

/// Compiles any number of texts into one graph. They share the names bound or assigned so far.
#[derive(Clone, Debug)]
pub struct Compiler {
    pub graph: Graph,
    /// Whether the texts may draw random values, with `~` or `rnorm(…)`.
    pub may_draw: bool,
    /// Whether the texts are log densities, where only absolute errors matter. Then `sum` may regroup its
    /// terms to sum data once, and log gammas take a quicker way.
    pub is_log_density: bool,
    scope: HashMap<String, Value>,
    sampling: Sampling,
    law_calls: Vec<LawCall>,
    /// Whether a law's function at a fixed point takes the formula for a varying one.
    imitates_varying: bool,
    /// The bytes that folded constants may take.
    memory: u64,
}

impl Compiler {
    pub fn new(memory: u64) -> Self {
        let (graph, scope, sampling, law_calls) = Default::default();
        Self {
            graph,
            may_draw: false,
            is_log_density: false,
            scope,
            sampling,
            law_calls,
            imitates_varying: false,
            memory,
        }
    }

    pub fn bind(&mut self, name: &str, id: Id) {
        self.scope.insert(name.to_owned(), Value::numeric(id));
    }

    /// Binds a name to a new input.
    pub fn bind_input(&mut self, name: &str, len: usize) -> Id {
        let id = self.graph.input(len);
        self.bind(name, id);
        id
    }

    /// Binds a name to truth values, which choose values where numbers would give positions.
    pub fn bind_logical(&mut self, name: &str, id: Id) {
        self.scope.insert(name.to_owned(), Value::logical(id));
    }

    /// Binds a name to words, given as codes from 0 into their levels.
    pub fn bind_text(&mut self, name: &str, codes: Id, levels: Arc<[String]>) {
        self.scope.insert(name.to_owned(), Value::Text { codes, levels });
    }

    /// What a name is bound to.
    pub fn bound(&self, name: &str) -> Option<Id> {
        self.scope.get(name).map(Value::id)
    }

    /// Runs the statements, and gives the value of the last. It has a fixed length.
    pub fn term(&mut self, source: &Source) -> Result<Term> {
        for statement in &source.earlier {
            self.statement(statement)?;
        }
        let term = self.last_statement(&source.last)?;
        if self.graph[term.id].count.is_some() {
            return Err(self.not_one_number(term.id, &source.last.right_side().place));
        }
        Ok(term)
    }

    /// As [`Self::term`], where the value has to be one number.
    pub fn scalar(&mut self, source: &Source) -> Result<Term> {
        let term = self.term(source)?;
        self.one_number(term.id, &source.last.right_side().place)?;
        Ok(term)
    }

    /// Runs one statement, and gives its value.
    pub fn statement(&mut self, statement: &Statement) -> Result<Id> {
        self.execute(statement).map(|value| value.id())
    }

    /// As [`Self::statement`], for the one whose value is the result.
    pub fn last_statement(&mut self, statement: &Statement) -> Result<Term> {
        if let Statement::Assign(Name { text, place }, value) = statement {
            let is_literal = |expr: &Expr| matches!(expr.form, Form::Number(_) | Form::Text(_));
            if self.scope.contains_key(text) || is_literal(value) {
                let message = format!(
                    "this assigns to `{text}`; to compare, write `==`, or `< -` with a space"
                );
                return Err(place.to(&value.place).error(message));
            }
        }
        let value = self.execute(statement)?;
        numbers_of(value, &statement.right_side().place)
    }

    /// Compiles an expression that has to give numbers.
    pub fn numbers(&mut self, expr: &Expr) -> Result<Term> {
        numbers_of(self.value(expr)?, &expr.place)
    }

    /// Refuses a vector.
    pub fn one_number(&self, id: Id, place: &Place) -> Result<Id> {
        if self.graph.is_scalar(id) { Ok(id) } else { Err(self.not_one_number(id, place)) }
    }

    fn not_one_number(&self, id: Id, place: &Place) -> crate::error::Error {
        let values = self.size_in_words(id);
        place.error(format!(
            "this gives {values} where one is needed; summarise them, as with `mean(…)` or `sum(…)`"
        ))
    }

    fn size_in_words(&self, id: Id) -> String {
        match (self.graph[id].count, self.graph[id].len) {
            (Some(_), _) => "a varying number of values".to_owned(),
            (None, 1) => "1 value".to_owned(),
            (None, len) => format!("{len} values"),
        }
    }

    fn execute(&mut self, statement: &Statement) -> Result<Value> {
        let (name, value) = match statement {
            Statement::Value(expr) => return self.value(expr),
            Statement::Assign(name, expr) => (name.text.as_str(), self.value(expr)?),
            Statement::Draw(left, _) if !self.may_draw => {
                return Err(left.place.error("nothing can be drawn here, so `~` has no meaning"));
            }
            Statement::Draw(left, law) => {
                let name = left
                    .as_name()
                    .ok_or_else(|| left.place.error("a name must stand before `~`"))?;
                let (node, len) = self.sized_law(law)?;
                (
                    name,
                    Value::numeric(self.draw(&node, len).map_err(|error| law.place.blame(error))?),
                )
            }
        };
        self.scope.insert(name.to_owned(), value.clone());
        Ok(value)
    }

    fn value(&mut self, expr: &Expr) -> Result<Value> {
        let value = self.form(&expr.form).and_then(|value| self.check_memory().map(|()| value));
        value.map_err(|error| expr.place.blame(error))
    }

    fn check_memory(&self) -> Result<()> {
        if self.graph.folded_values() as u64 > self.memory / 8 {
            refuse!("the expression holds more values than the --memory limit allows");
        }
        Ok(())
    }

    fn form(&mut self, form: &Form) -> Result<Value> {
        Ok(match form {
            Form::Number(number) => Value::numeric(self.graph.number(*number)),
            Form::Text(text) => {
                Value::Text { codes: self.graph.number(0.0), levels: [text.clone()].into() }
            }
            Form::Name(name) => self.named(name)?,
            Form::Negate(inner) => {
                Value::numeric(self.numbers(inner).map(|x| self.graph.unary(Unary::Negate, x.id))?)
            }
            Form::Not(inner) => {
                Value::logical(self.numbers(inner).map(|x| self.graph.unary(Unary::Not, x.id))?)
            }
            Form::Chain(first, rest) => self.chain(first, rest)?,
            Form::Call(function, arguments) => self.call(function, arguments)?,
            Form::Index(vector, index) => self.index(vector, index)?,
        })
    }

    fn named(&mut self, name: &str) -> Result<Value> {
        if let Some(value) = self.scope.get(name) {
            return Ok(value.clone());
        }
        if let Some(&(_, number, is_logical)) = CONSTANTS.iter().find(|constant| constant.0 == name)
        {
            return Ok(Value::Numbers(Term { id: self.graph.number(number), is_logical }));
        }
        let mut known: Vec<&str> = self.scope.keys().map(String::as_str).collect();
        known.sort_unstable();
        let hint = match suggestion(name, &known) {
            _ if name == "e" => "; write `exp(1)`".to_owned(),
            _ if name == "T" || name == "F" => "; write `TRUE` or `FALSE` in full".to_owned(),
            hint if hint.is_empty() && !known.is_empty() => {
                format!("; the names here are {}", known.join(", "))
            }
            hint => hint,
        };
        refuse!("`{name}` is not defined{hint}")
    }

    /// Refuses vectors that cannot be combined value by value, and gives the one that sets the shape.
    fn common_shape(&self, ids: &[Id]) -> Result<Option<Id>> {
        let mut vectors = ids.iter().copied().filter(|&id| !self.graph.is_scalar(id));
        let Some(first) = vectors.next() else { return Ok(None) };
        vectors.try_for_each(|other| self.same_shape(first, other))?;
        Ok(Some(first))
    }

    fn same_shape(&self, a: Id, b: Id) -> Result<()> {
        let shape = |id| (self.graph[id].len, self.graph[id].count);
        if shape(a) != shape(b) {
            refuse!(
                "the lengths differ: {} against {}",
                self.size_in_words(a),
                self.size_in_words(b)
            );
        }
        Ok(())
    }
}

fn numbers_of(value: Value, place: &Place) -> Result<Term> {
    match value {
        Value::Numbers(term) => Ok(term),
        Value::Text { .. } if place.text().starts_with(['"', '\'']) => Err(place.error(
            "quotes make this text, where numbers are needed; a name with spaces goes in backticks",
        )),
        Value::Text { levels, .. } => {
            let (name, level) = (place.text(), levels.first().map_or("", String::as_str));
            Err(place.error(format!(
                "`{name}` is text, not numbers; compare it, as in {name} == \"{level}\""
            )))
        }
    }
}
