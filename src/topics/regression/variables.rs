//! The response and the predictors, from what the user typed.

use std::sync::Arc;

use super::point::{Design, Point};
use crate::data::{Column, Kind, Table, split_outside};
use crate::engine::{Context, Settings};
use crate::error::{Error, Result};
use crate::expr::{self, Source};
use crate::refuse;
use crate::report::Note;
use crate::report::number::significant;
use crate::topics::input::{Input, by_row, columns_named};

pub const MAX_TERMS: usize = 300;

pub struct Variables {
    pub response_name: String,
    pub response: Arc<[f64]>,
    pub names: Vec<String>,
    pub predictors: Vec<Arc<[f64]>>,
    /// The predictors' values where the mean and a new observation are estimated.
    pub at: Vec<f64>,
    /// "speed = 21".
    pub at_text: String,
    pub notes: Vec<Note>,
}

/// A column, or an expression of columns.
pub struct Variable {
    pub name: String,
    /// `None` for a plain column.
    source: Option<Source>,
    /// Each as typed, with its position.
    pub columns: Vec<(String, usize)>,
}

impl Variable {
    fn column(table: &Table, index: usize) -> Self {
        let name = table.columns[index].name.clone();
        Self { name: name.clone(), source: None, columns: vec![(name, index)] }
    }

    fn parse(table: &Table, text: &str) -> Result<Self> {
        if table.has(text) {
            return Ok(Self::column(table, table.position(text)?));
        }
        let source = expr::parse(text)?;
        let name = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(Self { name, columns: columns_named(table, &source)?, source: Some(source) })
    }

    pub fn uses_text(&self, table: &Table) -> bool {
        self.columns.iter().any(|(_, index)| table.columns[*index].kind() == Kind::Text)
    }

    pub fn evaluate(&self, columns: &[Column], memory: u64) -> Result<Arc<[f64]>> {
        let Some(source) = &self.source else { return columns[self.columns[0].1].numbers() };
        let Some((values, _)) = by_row(source, &self.columns, columns, memory)? else {
            refuse!("`{}` must give one value for each row", self.name);
        };
        Ok(values)
    }

    /// Its values, which are finite and vary.
    fn values(&self, table: &Table, memory: u64) -> Result<Arc<[f64]>> {
        let (values, name) = (self.evaluate(&table.columns, memory)?, &self.name);
        if let Some(row) = values.iter().position(|value| !(0.0..1e100).contains(&value.abs())) {
            let (value, place) = (significant(values[row], 5), table.place(row));
            refuse!(
                "`{name}` is {value} on {place}, but must be finite and under 1e100; --where can leave such rows out"
            );
        }
        if values.iter().all(|value| (value - values[0]).abs() < 1e-100) {
            refuse!("`{name}` is constant");
        }
        Ok(values)
    }

    /// One predictor or, for a column of text, an indicator of each level but the first in sorted order.
    fn predictors(&self, table: &Table, context: &Context) -> Result<Vec<(String, Arc<[f64]>)>> {
        let column = self.columns.first().map(|(_, index)| &table.columns[*index]);
        let is_text = |column: &&Column| self.source.is_none() && column.kind() == Kind::Text;
        let Some(factor) =
            column.filter(is_text).map(Column::factor).filter(|factor| factor.levels.len() > 1)
        else {
            return Ok(vec![(self.name.clone(), self.values(table, context.memory)?)]);
        };
        if factor.levels.len() > MAX_TERMS {
            refuse!("`{}` is text with more labels than the limit of {MAX_TERMS} terms", self.name);
        }
        context.hold((factor.levels.len() * factor.codes.len()) as f64, "the indicators")?;
        let mut levels: Vec<(&String, u32)> = factor.levels.iter().zip(0..).collect();
        levels.sort_by_key(|(level, _)| level.to_lowercase());
        let indicator = |&(level, code): &(&String, u32)| {
            (
                format!("{}={level}", self.name),
                factor.codes.iter().map(|&each| f64::from(each == code)).collect(),
            )
        };
        Ok(levels[1..].iter().map(indicator).collect())
    }
}

impl Variables {
    pub fn read(settings: &Settings, context: &Context) -> Result<Self> {
        let mut input = Input::load(settings, context)?;
        let (y, xs) = choose(&mut input, settings)?;
        input.drop_missing(&positions(xs.iter().chain([&y])))?;
        let table = &input.table;
        let response = y.values(table, context.memory).map_err(|error| error.of("y"))?;
        let (mut named, mut owners) = (Vec::new(), Vec::new());
        for x in &xs {
            context.task.check()?;
            named.extend(x.predictors(table, context).map_err(|error| error.of("x"))?);
            owners.resize(named.len(), x);
        }
        let (names, predictors): (Vec<_>, Vec<_>) = named.into_iter().unzip();
        let design = Design {
            names: &names,
            predictors: &predictors,
            owners: &owners,
            table,
            memory: context.memory,
        };
        let Point { at, text: at_text, note } = design.point(settings)?;
        input.notes.extend(note);
        Ok(Self {
            response_name: y.name,
            response,
            names,
            predictors,
            at,
            at_text,
            notes: input.notes,
        })
    }
}

/// The columns that some variables use, each once, in order.
fn positions<'a>(variables: impl Iterator<Item = &'a Variable>) -> Vec<usize> {
    let mut used = Vec::new();
    for &(_, index) in variables.flat_map(|variable| &variable.columns) {
        if !used.contains(&index) {
            used.push(index);
        }
    }
    used
}

/// Without `--y`, the response is the column `y`, or the last if there is no other choice to make.
/// Without `--x`, the predictors are the other numeric columns.
fn choose(input: &mut Input, settings: &Settings) -> Result<(Variable, Vec<Variable>)> {
    let table = &input.table;
    let xs = settings.read_optional("x", |text| {
        let items =
            if table.has(text) { vec![text] } else { split_outside(text, |letter| letter == ',') };
        items.into_iter().map(|item| Variable::parse(table, item)).collect::<Result<Vec<_>>>()
    })?;
    let y = match (settings.get("y"), &table.numeric_columns(&positions(xs.iter().flatten()))[..]) {
        (None, _) if table.has("y") => Variable::parse(table, "y")?,
        (None, &[y]) => Variable::column(table, y),
        (None, &[_, y]) if xs.is_none() => Variable::column(table, y),
        _ => settings.read("y", |text| Variable::parse(table, text))?,
    };
    let others = || {
        table
            .numeric_columns(&positions([&y].into_iter()))
            .into_iter()
            .map(|x| Variable::column(table, x))
    };
    let xs = xs.unwrap_or_else(|| others().collect());
    if xs.is_empty() {
        return Err(Error::new(format!(
            "{} has no other numeric column to predict `{}` from",
            table.name, y.name
        ))
        .of("x"));
    }
    if !(settings.has("x") && settings.has("y")) {
        let names: Vec<_> = xs.iter().map(|x| x.name.as_str()).collect();
        let message =
            format!("Fitted {} on {}; --y and --x choose others.", y.name, names.join(", "));
        input.notes.push(Note { code: "columns", message });
    }
    Ok((y, xs))
}
