//! `--value`, `--group` and `--levels`: one column split into the samples x and y.

use crate::data::Factor;
use crate::engine::Settings;
use crate::error::{Result, listing, suggestion};
use crate::refuse;
use crate::report::Note;
use crate::report::number::count;
use crate::topics::input::Input;

pub const NAMES: [&str; 2] = ["x", "y"];

pub struct Groups {
    /// The position of the column of values.
    pub value: usize,
    /// Each group's level and rows.
    pub members: [(String, Vec<usize>); 2],
}

impl Groups {
    /// Drops the rows that lack a value, a group or one of the columns in `others`.
    pub fn split(input: &mut Input, settings: &Settings, others: &[usize]) -> Result<Self> {
        let group = settings.read("group", |name| input.table.position(name))?;
        let value = match input.table.numeric_columns(&[&[group], others].concat())[..] {
            [only] if !settings.has("value") => only,
            _ => settings.read("value", |name| input.table.position(name))?,
        };
        input.drop_missing(&[&[value, group], others].concat())?;
        let (column, values) = (&input.table.columns[group], &input.table.columns[value].name);
        let factor = column.factor();
        let codes = chosen(&factor, &column.name, settings.get("levels"))
            .map_err(|error| error.of("levels"))?;
        let members = codes.map(|code| {
            let rows = (0..factor.codes.len()).filter(|&row| factor.codes[row] as usize == code);
            (factor.levels[code].clone(), rows.collect::<Vec<_>>())
        });
        let [x, y] = members.each_ref().map(|(level, rows)| {
            format!("{} = {level} (n = {})", column.name, count(rows.len() as u64))
        });
        let message = format!("x is {values} where {x}, and y where {y}.");
        input.notes.push(Note { code: "groups", message });
        Ok(Self { value, members })
    }
}

/// The codes of the two levels.
fn chosen(factor: &Factor, column: &str, typed: Option<&str>) -> Result<[usize; 2]> {
    let levels = &factor.levels;
    let list = listing(levels.iter(), 12);
    let Some(typed) = typed else {
        match levels.len() {
            2 => return Ok([0, 1]),
            0 | 1 => refuse!("`{column}` has only the group {list}, and two are needed"),
            all => refuse!("`{column}` has {all} groups ({list}); choose two with --levels A,B"),
        }
    };
    // A level may itself hold a comma, so every comma is tried.
    let mut halves = typed.match_indices(',').map(|(at, _)| [&typed[..at], &typed[at + 1..]]);
    let Some(first) = halves.clone().next() else {
        refuse!("--levels takes two groups of `{column}`, as A,B; it has {list}");
    };
    match halves.find_map(|[x, y]| Some([code_of(levels, x)?, code_of(levels, y)?])) {
        Some([x, y]) if x == y => refuse!("--levels needs two different groups"),
        Some(codes) => Ok(codes),
        None => {
            let absent = first[usize::from(code_of(levels, first[0]).is_some())].trim();
            let hint = suggestion(absent, levels.iter());
            refuse!("`{column}` has no group `{absent}` (it has {list}){hint}")
        }
    }
}

/// The level typed exactly, or else the only one that is the same number or differs only in case.
fn code_of(levels: &[String], typed: &str) -> Option<usize> {
    let typed = typed.trim();
    let is_alike = |&code: &usize| match (levels[code].parse::<f64>(), typed.parse::<f64>()) {
        (Ok(level), Ok(typed)) => level == typed,
        _ => levels[code].to_lowercase() == typed.to_lowercase(),
    };
    let alike: Vec<usize> = (0..levels.len()).filter(is_alike).collect();
    let only = if let [code] = alike[..] { Some(code) } else { None };
    levels.iter().position(|level| level == typed).or(only)
}
