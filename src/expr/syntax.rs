//! The parsed form of the language.

use std::ops::Range;
use std::sync::Arc;

use crate::error::Error;

/// Some bytes of a typed text.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<str>,
    pub span: Range<usize>,
}

impl Place {
    pub fn text(&self) -> &str {
        &self.source[self.span.clone()]
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        self.blame(Error::new(message))
    }

    /// Puts an error's caret here, unless it has one.
    pub fn blame(&self, error: Error) -> Error {
        error.at(&self.source, self.span.clone())
    }

    /// From the start of this to the end of a later one.
    pub fn to(&self, later: &Self) -> Self {
        Self { source: Arc::clone(&self.source), span: self.span.start..later.span.end }
    }
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub place: Place,
}

/// One or more statements. The last gives the value.
#[derive(Clone, Debug)]
pub struct Source {
    pub earlier: Vec<Statement>,
    pub last: Statement,
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// `X ~ law`. In a model of data the left side may be any expression.
    Draw(Expr, Expr),
    /// `name = value`.
    Assign(Name, Expr),
    Value(Expr),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub form: Form,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Form {
    Number(f64),
    Text(String),
    Name(String),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Operators of one precedence, applied from the left. A list keeps long sums shallow.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Call(Name, Vec<Argument>),
    Index(Box<Expr>, Box<Expr>),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Quotient,
    In,
    Range,
    Power,
}

impl Operator {
    pub const NOT: u8 = 3;
    pub const COMPARISON: u8 = 4;
    pub const NEGATE: u8 = 9;

    /// R's precedence: a higher one binds more tightly.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Less
            | Self::LessOrEqual
            | Self::Greater
            | Self::GreaterOrEqual
            | Self::Equal
            | Self::NotEqual => Self::COMPARISON,
            Self::Add | Self::Subtract => 5,
            Self::Multiply | Self::Divide => 6,
            Self::Modulo | Self::Quotient | Self::In => 7,
            Self::Range => 8,
            Self::Power => 10,
        }
    }
}

impl Source {
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.earlier.iter().chain([&self.last])
    }

    /// The names that are used as values without being assigned first, each once, in order. The left
    /// side of `~` counts as a use.
    pub fn free_names(&self) -> Vec<Name> {
        let (mut free, mut assigned) = (Vec::<Name>::new(), Vec::new());
        for statement in self.statements() {
            let mut visit = |expr: &Expr| {
                expr.each_name(&mut |text, place| {
                    if !assigned.contains(&text) && free.iter().all(|name| name.text != text) {
                        free.push(Name { text: text.to_owned(), place: place.clone() });
                    }
                });
            };
            if let Statement::Draw(left, _) = statement {
                visit(left);
            }
            visit(statement.right_side());
            if let Statement::Assign(name, _) = statement {
                assigned.push(name.text.as_str());
            }
        }
        free
    }
}

impl Statement {
    /// The name that it draws or assigns.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Draw(left, _) => left.as_name(),
            Self::Assign(name, _) => Some(&name.text),
            Self::Value(_) => None,
        }
    }

    /// The law or the value.
    pub fn right_side(&self) -> &Expr {
        match self {
            Self::Draw(_, expr) | Self::Assign(_, expr) | Self::Value(expr) => expr,
        }
    }
}

impl Expr {
    pub fn as_name(&self) -> Option<&str> {
        if let Form::Name(name) = &self.form { Some(name) } else { None }
    }

    /// The two sides, if this is one operator between them.
    pub fn as_binary(&self) -> Option<(&Self, Operator, &Self)> {
        let Form::Chain(left, rest) = &self.form else { return None };
        if let [(operator, right)] = rest.as_slice() {
            Some((left, *operator, right))
        } else {
            None
        }
    }

    fn each_name(&self, visit: &mut dyn FnMut(&str, &Place)) {
        match &self.form {
            Form::Number(_) | Form::Text(_) => {}
            Form::Name(name) => visit(name, &self.place),
            Form::Negate(inner) | Form::Not(inner) => inner.each_name(visit),
            Form::Chain(first, rest) => {
                first.each_name(visit);
                rest.iter().for_each(|(_, operand)| operand.each_name(visit));
            }
            Form::Call(_, arguments) => {
                arguments.iter().for_each(|each| each.value.each_name(visit))
            }
            Form::Index(vector, index) => {
                vector.each_name(visit);
                index.each_name(visit);
            }
        }
    }
}
