//! Tokens to statements, by precedence climbing. It is written by hand because no library does well
//! both the limit on nesting and messages that guess what a student meant.

use super::lex::{Token, tokens};
use super::syntax::{Argument, Expr, Form, Name, Operator, Place, Source, Statement};
use crate::error::{Error, Result};
use crate::refuse;

const MAX_CHARACTERS: usize = 10_000;
const MAX_DEPTH: usize = 200;

pub fn parse(text: &str) -> Result<Source> {
    if text.chars().count() > MAX_CHARACTERS {
        refuse!("the expression is past the limit of 10,000 characters");
    }
    let mut parser = Parser { tokens: tokens(text)?, position: 0, depth: 0 };
    let mut earlier = Vec::new();
    while *parser.peek() != Token::End {
        if !parser.eat(';') {
            earlier.push(parser.statement()?);
        }
    }
    let Some(last) = earlier.pop() else { refuse!("the expression is empty") };
    Ok(Source { earlier, last })
}

struct Parser {
    tokens: Vec<(Token, Place)>,
    position: usize,
    depth: usize,
}

impl Parser {
    fn peek(&self) -> &Token {
        &self.tokens[self.position].0
    }

    fn here(&self) -> Place {
        self.tokens[self.position].1.clone()
    }

    /// From `start` to the last token taken.
    fn since(&self, start: &Place) -> Place {
        start.to(&self.tokens[self.position - 1].1)
    }

    fn eat(&mut self, mark: char) -> bool {
        let is_there = *self.peek() == Token::Mark(mark);
        self.position += usize::from(is_there);
        is_there
    }

    /// Takes `name =`, if that is next.
    fn assigned_name(&mut self) -> Option<Name> {
        let [(Token::Name(text), place), (Token::Mark('='), _), ..] = &self.tokens[self.position..]
        else {
            return None;
        };
        self.position += 2;
        Some(Name { text: text.clone(), place: place.clone() })
    }

    fn statement(&mut self) -> Result<Statement> {
        let statement = if let Some(name) = self.assigned_name() {
            Statement::Assign(name, self.expression(0)?)
        } else {
            let left = self.expression(0)?;
            if self.eat('~') {
                Statement::Draw(left, self.expression(0)?)
            } else {
                Statement::Value(left)
            }
        };
        match self.peek() {
            Token::End | Token::Mark(';') => Ok(statement),
            Token::Mark(',') => {
                Err(self.here().error("statements are separated by `;`, and decimals use a point"))
            }
            _ => Err(self.unexpected()),
        }
    }

    /// Why the next token cannot follow a complete value.
    fn unexpected(&self) -> Error {
        let here = self.here();
        here.error(match (self.peek(), here.text()) {
            (_, "<-") => "`<-` assigns; to compare with a negative number, write `< -`".to_owned(),
            (_, "=") => "`=` assigns to a name; to compare, write `==`".to_owned(),
            (_, ")" | "]") => format!("this `{}` closes no parenthesis or bracket", here.text()),
            (_, "!") => "`!` goes before a condition; for n!, write `factorial(n)`".to_owned(),
            (_, "and" | "or") => "conditions are joined with `&&` and `||`".to_owned(),
            (Token::Mark(mark), _) if *mark != '(' => format!("`{mark}` cannot stand here"),
            _ => "an operator such as `*`, or a `;`, is missing before this".to_owned(),
        })
    }

    fn deeper(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH + 1 {
            refuse!("the expression is nested past the limit of {MAX_DEPTH} deep");
        }
        Ok(())
    }

    /// An expression whose operators all bind more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Result<Expr> {
        let (start, depth) = (self.here(), self.depth);
        self.deeper()?;
        let mut left = self.operand()?;
        while let Some(level) =
            self.operator().map(Operator::precedence).filter(|&level| level > floor)
        {
            let mut rest = Vec::new();
            while let Some(operator) = self.operator().filter(|next| next.precedence() == level) {
                if level == Operator::COMPARISON && !rest.is_empty() {
                    return Err(self
                        .here()
                        .error("comparisons do not chain; write `a < x && x < b`"));
                }
                self.position += 1;
                // A power binds to the right, so its exponent takes any further ones.
                rest.push((
                    operator,
                    self.expression(level - u8::from(operator == Operator::Power))?,
                ));
            }
            left = Expr { form: Form::Chain(Box::new(left), rest), place: self.since(&start) };
        }
        self.depth = depth;
        Ok(left)
    }

    fn operator(&self) -> Option<Operator> {
        if let Token::Operator(operator) = self.peek() { Some(*operator) } else { None }
    }

    fn operand(&mut self) -> Result<Expr> {
        let (start, token) = (self.here(), self.peek().clone());
        if matches!(token, Token::End | Token::Mark(';' | ',' | ')' | ']')) {
            return Err(start.error("a value is missing here"));
        }
        self.position += 1;
        let form = match token {
            Token::Number(number) => Form::Number(number),
            Token::Text(text) => Form::Text(text),
            Token::Name(text) if self.eat('(') => self.call(Name { text, place: start.clone() })?,
            Token::Name(text) => Form::Name(text),
            Token::Operator(Operator::Subtract) => {
                Form::Negate(Box::new(self.expression(Operator::NEGATE)?))
            }
            Token::Operator(Operator::Add) => self.expression(Operator::NEGATE)?.form,
            Token::Mark('!') => Form::Not(Box::new(self.expression(Operator::NOT)?)),
            Token::Mark('(') => self.enclosed(')', &start)?.form,
            _ => return Err(start.error(format!("a value is missing before `{}`", start.text()))),
        };
        let mut operand = Expr { form, place: self.since(&start) };
        while let (open, true) = (self.here(), self.eat('[')) {
            let index = self.enclosed(']', &open)?;
            operand = Expr {
                form: Form::Index(Box::new(operand), Box::new(index)),
                place: self.since(&start),
            };
            self.deeper()?;
        }
        Ok(operand)
    }

    fn enclosed(&mut self, close: char, open: &Place) -> Result<Expr> {
        let inner = self.expression(0)?;
        self.close(close, open)?;
        Ok(inner)
    }

    fn close(&mut self, close: char, open: &Place) -> Result<()> {
        if self.eat(close) {
            Ok(())
        } else if matches!(self.peek(), Token::End | Token::Mark(';' | ')' | ']')) {
            Err(open.error(format!("this is never closed; a `{close}` is missing")))
        } else {
            Err(self.unexpected())
        }
    }

    /// The arguments, after the opening parenthesis.
    fn call(&mut self, function: Name) -> Result<Form> {
        let (open, mut arguments) = (self.tokens[self.position - 1].1.clone(), Vec::new());
        while *self.peek() != Token::Mark(')') {
            // In `f(x<-1)` the arrow is a mistyped comparison, not a named argument.
            let is_arrow =
                self.tokens.get(self.position + 1).is_some_and(|next| next.1.text() == "<-");
            let name = if is_arrow { None } else { self.assigned_name() };
            arguments.push(Argument { name, value: self.expression(0)? });
            if !self.eat(',') {
                break;
            }
        }
        self.close(')', &open)?;
        Ok(Form::Call(function, arguments))
    }
}
