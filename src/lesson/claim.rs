//! What a step says about its result.

use crate::engine::parse_number;
use crate::error::{Result, suggestion};
use crate::refuse;
use crate::report::{Entry, Report, Value, number};

#[derive(Clone, Debug)]
pub struct Claim {
    /// As written.
    pub text: String,
    pub line: usize,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    /// Whether the report has the note with this code.
    Note(String, bool),
    /// Two terms, and how far apart they may be.
    Near([String; 2], f64),
    /// Terms with a comparison between each and the next, such as `a < b <= 3`.
    Ordered(Vec<String>, Vec<String>),
}

const COMPARISONS: [&str; 6] = ["<=", ">=", "==", "<", ">", "="];

impl Claim {
    pub(super) fn parse(text: &str, line: usize) -> Result<Self> {
        let form = match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["note", code] => Form::Note(code.to_owned(), true),
            ["no", "note", code] => Form::Note(code.to_owned(), false),
            _ => comparison(text)?,
        };
        Ok(Self { text: text.to_owned(), line, form })
    }

    /// Whether the claim holds, and what the report has in words. Refuses a name that it lacks.
    pub fn test(&self, report: &Report) -> Result<(bool, String)> {
        let terms: &[String] = match &self.form {
            Form::Note(code, is_wanted) => {
                let has = report.notes.iter().any(|note| note.code == code);
                let found = if has { "the note is there" } else { "there is no such note" };
                return Ok((has == *is_wanted, found.to_owned()));
            }
            Form::Near(terms, _) => terms,
            Form::Ordered(terms, _) => terms,
        };
        let values = terms.iter().map(|term| value(term, report)).collect::<Result<Vec<_>>>()?;
        let holds = match (&self.form, &values[..]) {
            (Form::Ordered(_, signs), _) => values.windows(2).zip(signs).all(|(pair, sign)| {
                let (left, right) = (pair[0].number(), pair[1].number());
                let is_strictly = if sign.starts_with('<') { left < right } else { left > right };
                is_strictly || sign.ends_with('=') && left == right
            }),
            (Form::Near(_, within), [left, right]) => is_near(left, right, *within),
            _ => false,
        };
        let named = terms.iter().zip(&values).filter(|(term, _)| literal(term).is_none());
        let found = named.map(|(term, value)| match value {
            Value::Number(value) => format!("{term} is {}", number::significant(*value, 6)),
            _ => format!("{term} is {}", number::value(value, None)),
        });
        Ok((holds, found.collect::<Vec<_>>().join(", ")))
    }
}

fn comparison(text: &str) -> Result<Form> {
    let text = text.replace('≤', "<=").replace('≥', ">=").replace("+/-", "±").replace("+-", "±");
    let (text, within) = text.split_once('±').map_or((&*text, None), |(a, b)| (a, Some(b)));
    let (terms, signs) = split(text);
    let equals = signs.iter().filter(|sign| sign.starts_with('=')).count();
    let within = within.map(|text| parse_number(text).filter(|within| *within >= 0.0));
    match (&terms[..], equals, within) {
        _ if terms.iter().any(String::is_empty) => {}
        ([left, right], 1, None | Some(Some(_))) => {
            let within = within.flatten().unwrap_or_else(|| rounding(right));
            return Ok(Form::Near([left.clone(), right.clone()], within));
        }
        ([_, _, ..], 0, None) => return Ok(Form::Ordered(terms, signs)),
        _ => {}
    }
    refuse!("a claim looks like `se = 0.13 ± 0.01`, `bca.lower > 0` or `note few-hits`")
}

/// Terms and the signs between them. Where some signs have spaces around them, the others belong to
/// names, as in `step=2.rhat < 1.01`.
fn split(text: &str) -> (Vec<String>, Vec<String>) {
    let is_spaced = COMPARISONS.iter().any(|sign| text.contains(&format!(" {sign} ")));
    let space = if is_spaced { " " } else { "" };
    let patterns = COMPARISONS.map(|sign| format!("{space}{sign}{space}"));
    let (mut terms, mut signs, mut start) = (Vec::new(), Vec::new(), 0);
    for (at, _) in text.char_indices() {
        let pattern = patterns.iter().find(|pattern| text[at..].starts_with(*pattern));
        if let Some(pattern) = pattern.filter(|_| at >= start) {
            terms.push(text[start..at].trim().to_owned());
            signs.push(pattern.trim().to_owned());
            start = at + pattern.len();
        }
    }
    terms.push(text[start..].trim().to_owned());
    (terms, signs)
}

/// Half a unit of the last decimal place written. A whole number is meant exactly.
fn rounding(term: &str) -> f64 {
    let (mantissa, exponent) = term.split_once(['e', 'E']).unwrap_or((term, "0"));
    match (mantissa.split_once('.'), exponent.parse::<f64>(), parse_number(term)) {
        (Some((_, decimals)), Ok(exponent), Some(_)) => {
            0.5 * libm::exp10(exponent - decimals.len() as f64)
        }
        _ => 0.0,
    }
}

fn is_near(left: &Value, right: &Value, within: f64) -> bool {
    if matches!(left, Value::Text(_)) || matches!(right, Value::Text(_)) {
        return left == right;
    }
    let (left, right) = (left.number(), right.number());
    // The slack forgives rounding, as in `p_value = 4/6`.
    let slack = 1e-12 * left.abs().min(right.abs());
    left == right || left.is_nan() && right.is_nan() || (left - right).abs() <= within + slack
}

fn literal(term: &str) -> Option<Value> {
    match term {
        "true" | "false" => Some(Value::Flag(term == "true")),
        "undefined" => Some(Value::Number(f64::NAN)),
        _ => (term.strip_prefix('"').and_then(|term| term.strip_suffix('"')).map(Value::from))
            .or_else(|| parse_number(term).map(Value::Number)),
    }
}

fn value(term: &str, report: &Report) -> Result<Value> {
    let Some(value) = literal(term).or_else(|| report.find(term)) else {
        let results = report.results.iter().flat_map(Entry::fields).map(|(key, _)| key.to_owned());
        let cells = report.tables.iter().flat_map(|table| {
            let rows = table.rows.iter().take(100);
            rows.flat_map(|row| {
                table.columns.iter().map(|each| format!("{}.{}", row.name, each.key))
            })
        });
        refuse!("the report has no `{term}`{}", suggestion(term, results.chain(cells)));
    };
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Column, Ink, Table};

    fn holds(text: &str) -> Result<bool> {
        let mut report = Report::default();
        report.add(Entry::unlisted("se", 0.1336));
        report.add(Entry::unlisted("exact", true));
        report.add(Entry::unlisted("rhat", f64::NAN));
        report.note("few-hits", "");
        let mut table = Table::new("chains", "", vec![Column::unlisted("rate")]);
        table.add("step=0.5", Ink::Plain, [2.0 / 3.0]);
        report.add_table(table);
        Ok(Claim::parse(text, 1)?.test(&report)?.0)
    }

    #[test]
    fn true_claims_hold() {
        let claims = "se = 0.134; se == 0.14 +- 0.01; se=1.3e-1; 0.1 < se ≤ 0.1336; se>0; \
            exact = true; rhat = undefined; step=0.5.rate = 4/6; step=0.5.rate > se; \
            note few-hits; no note heavy-tail";
        claims.split("; ").for_each(|claim| assert_eq!(holds(claim), Ok(true), "{claim}"));
    }

    #[test]
    fn false_claims_fail() {
        let claims = "se = 0.133; se = 0; se = 0.15 ± 0.01; 0.1 < se < 0.1336; rhat < 1.01; \
            rhat >= 1.01; se = undefined; se = inf; exact = false; no note few-hits";
        claims.split("; ").for_each(|claim| assert_eq!(holds(claim), Ok(false), "{claim}"));
    }

    #[test]
    fn nonsense_is_refused() {
        for claim in ["se", "se <", "se < 1 ± 2", "se = 1 ± x", "1 = se = 1", "sd = 1"] {
            assert!(holds(claim).is_err(), "{claim}");
        }
    }
}
