//! Text to tokens.

use std::sync::Arc;

use super::syntax::{Operator, Place};
use crate::error::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Number(f64),
    Text(String),
    Name(String),
    Operator(Operator),
    /// One of `( ) [ ] , ; ~ ! =`. A line break that ends a statement is `;`, and `<-` is `=`.
    Mark(char),
    End,
}

/// Longer spellings come first.
const OPERATORS: &[(&str, Operator)] = &[
    ("%in%", Operator::In),
    ("%/%", Operator::Quotient),
    ("%%", Operator::Modulo),
    ("||", Operator::Or),
    ("&&", Operator::And),
    ("<=", Operator::LessOrEqual),
    (">=", Operator::GreaterOrEqual),
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("**", Operator::Power),
    ("|", Operator::Or),
    ("&", Operator::And),
    ("<", Operator::Less),
    (">", Operator::Greater),
    ("≤", Operator::LessOrEqual),
    ("≥", Operator::GreaterOrEqual),
    ("≠", Operator::NotEqual),
    ("+", Operator::Add),
    ("-", Operator::Subtract),
    ("−", Operator::Subtract),
    ("*", Operator::Multiply),
    ("×", Operator::Multiply),
    ("/", Operator::Divide),
    (":", Operator::Range),
    ("^", Operator::Power),
];

const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('`', '`')];

/// The tokens, ending with [`Token::End`].
pub fn tokens(text: &str) -> Result<Vec<(Token, Place)>> {
    let source: Arc<str> = text.into();
    let place =
        |start: usize, len: usize| Place { source: Arc::clone(&source), span: start..start + len };
    let (mut tokens, mut start, mut depth) = (Vec::new(), 0, 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let can_end =
            !matches!(tokens.last(), Some((Token::Operator(_) | Token::Mark('=' | '~' | '!'), _)));
        let (token, len) = match first {
            '\n' if depth == 0 && can_end => (Some(Token::Mark(';')), 1),
            '#' => (None, rest.find('\n').unwrap_or(rest.len())),
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ => token(rest, first)
                .map(|(token, len)| (Some(token), len))
                .map_err(|message| place(start, first.len_utf8()).error(message))?,
        };
        depth += i32::from(matches!(first, '(' | '[')) - i32::from(matches!(first, ')' | ']'));
        tokens.extend(token.map(|token| (token, place(start, len))));
        start += len;
    }
    tokens.push((Token::End, place(text.trim_end().len(), 0)));
    Ok(tokens)
}

/// The token that `rest` starts with, and its length.
fn token(rest: &str, first: char) -> Result<(Token, usize), String> {
    if rest.starts_with("<-") {
        return Ok((Token::Mark('='), 2));
    }
    if let Some((spelling, operator)) = OPERATORS.iter().find(|each| rest.starts_with(each.0)) {
        return Ok((Token::Operator(*operator), spelling.len()));
    }
    if let Some(&(open, close)) = QUOTES.iter().find(|each| each.0 == first) {
        let inner = rest[open.len_utf8()..].split_once(close);
        let (inner, _) = inner.ok_or_else(|| format!("this quote has no closing {close}"))?;
        let token = if open == '`' { Token::Name } else { Token::Text };
        return Ok((token(inner.to_owned()), open.len_utf8() + inner.len() + close.len_utf8()));
    }
    if rest.trim_start_matches('.').starts_with(|next: char| next.is_ascii_digit()) {
        return number(rest);
    }
    let is_in_name =
        |letter: char| letter.is_alphanumeric() && !"²³".contains(letter) || "._".contains(letter);
    match first {
        _ if is_in_name(first) => {
            let len = rest.find(|letter| !is_in_name(letter)).unwrap_or(rest.len());
            Ok((Token::Name(rest[..len].to_owned()), len))
        }
        '(' | ')' | '[' | ']' | ',' | ';' | '~' | '!' | '=' => Ok((Token::Mark(first), 1)),
        '$' => Err("a column is named by itself, with no `data$` before it".to_owned()),
        '%' => Err("`%` is not an operator; the remainder is `%%`, and 5% is 0.05".to_owned()),
        '²' | '³' => Err("a power is written with `^`".to_owned()),
        _ => Err(format!("`{}` has no meaning in an expression", first.escape_debug())),
    }
}

fn number(rest: &str) -> Result<(Token, usize), String> {
    let digits = |from: usize| {
        let is_digit = |letter: char| letter.is_ascii_digit() || "._".contains(letter);
        rest.len() - rest[from..].trim_start_matches(is_digit).len()
    };
    let mut len = digits(0);
    if let Some(exponent) = rest[len..].strip_prefix(['e', 'E']) {
        let unsigned = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        if unsigned.starts_with(|next: char| next.is_ascii_digit()) {
            len = digits(rest.len() - unsigned.len());
        }
    }
    let text = &rest[..len];
    let number = text.replace('_', "").parse().map_err(|_| format!("`{text}` is not a number"))?;
    Ok((Token::Number(number), len))
}
