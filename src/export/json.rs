//! The JSON report. docs/command-line.md lists its keys.

use serde_json::{Map, Value as Json, json};

use super::Outcome;
use crate::engine::{Kind, Setting, Settings};
use crate::report::{Entry, Table, Value};

/// Raised when a key changes its meaning or goes away.
const FORMAT: u32 = 1;

pub fn report(outcome: &Outcome) -> Json {
    let Outcome { run, report, steps, is_done } = outcome;
    let fields = report.results.iter().flat_map(Entry::fields);
    let results: Map<_, _> = fields.map(|(key, field)| (key.to_owned(), value(&field))).collect();
    let tables: Map<_, _> =
        report.tables.iter().map(|table| (table.key.to_owned(), rows(table))).collect();
    let notes = report.notes.iter().map(|note| json!({"code": note.code, "message": note.message}));
    let mut json = json!({
        "format": FORMAT,
        "version": env!("CARGO_PKG_VERSION"),
        "topic": run.topic.name,
        "seed": run.seed,
        "status": if *is_done { "done" } else { "partial" },
        "steps": steps,
        "command": outcome.command(),
        "summary": report.summary,
    });
    // These are moved in, where the macro would copy them.
    json["settings"] = settings(&run.stated(report)).into();
    json["results"] = results.into();
    json["tables"] = tables.into();
    json["notes"] = notes.collect();
    json
}

/// Indented, and with the control characters escaped that JSON itself would let through.
pub fn text(json: &impl serde::Serialize) -> String {
    let mut text = serde_json::to_string_pretty(json).unwrap_or_default() + "\n";
    let is_raw = |letter: &char| ('\x7f'..='\u{9f}').contains(letter);
    while let Some(letter) = text.chars().find(is_raw) {
        text = text.replace(letter, &format!("\\u{:04x}", u32::from(letter)));
    }
    text
}

/// NaN and the infinities become null.
fn value(value: &Value) -> Json {
    match value {
        Value::Number(number) => (*number).into(),
        Value::Count(count) => (*count).into(),
        Value::Flag(flag) => (*flag).into(),
        Value::Text(text) => text.as_str().into(),
    }
}

fn rows(table: &Table) -> Json {
    let keys = || table.columns.iter().map(|column| column.key.clone());
    let rows = table.rows.iter().map(|row| {
        let name = ("name".to_owned(), row.name.as_str().into());
        Json::Object([name].into_iter().chain(keys().zip(row.cells.iter().map(value))).collect())
    });
    rows.collect()
}

/// Every setting that applies and has a value, defaults included.
pub fn settings(settings: &Settings) -> Map<String, Json> {
    let typed = |&Setting { name, kind, .. }: &Setting| -> Option<Json> {
        let text = settings.get(name)?;
        Some(match kind {
            Kind::Flag => settings.flag(name).into(),
            Kind::Count { .. } => settings.count(name).ok()?.into(),
            Kind::Number { .. } => settings.number(name).ok()?.into(),
            Kind::Numbers { .. } => match settings.numbers(name).ok()?.as_slice() {
                numbers if numbers.iter().any(|number| number.is_infinite()) => text.into(),
                &[number] => number.into(),
                numbers => numbers.into(),
            },
            Kind::Repeated | Kind::Files if !settings.given(name).is_empty() => {
                settings.given(name).into()
            }
            _ => text.into(),
        })
    };
    let pairs = settings.applicable().filter_map(|each| Some((each.name.to_owned(), typed(each)?)));
    pairs.collect()
}
