//! The columns that a model is fitted to, and the checks on their values.

use std::sync::Arc;

use rayon::prelude::*;

use crate::data::{Column, Table};
use crate::engine::{Context, Settings};
use crate::error::{Error, Result};
use crate::refuse;
use crate::report::number::significant;
use crate::report::{Note, Value};
use crate::topics::input::Input;

const MAX_COLUMNS: usize = 30;

pub struct Columns {
    pub input: Input,
    /// Their positions in the table.
    pub used: Vec<usize>,
}

impl Columns {
    /// The columns of `--column`, or else all the numeric ones but `--status` and row numbers.
    pub fn read(settings: &Settings, context: &Context, takes_several: bool) -> Result<Self> {
        let input = Input::load(settings, context)?;
        let table = &input.table;
        let named = settings.read_optional("column", |text| match table.position(text) {
            Ok(whole) => Ok(vec![whole]),
            Err(_) => {
                settings.list("column")?.into_iter().map(|name| table.position(name)).collect()
            }
        })?;
        let status = settings.read_optional("status", |name| table.position(name))?;
        let is_default = named.is_none();
        let mut columns = Self { used: named.unwrap_or_else(|| numeric(table, status)), input };
        let (names, most) =
            (columns.names().join(", "), if takes_several { MAX_COLUMNS } else { 1 });
        let fault = match columns.used.len() {
            0 => format!(
                "{} has no numeric column; name one with --column",
                columns.input.table.name
            ),
            count if count <= most => {
                if is_default && columns.input.table.columns.len() > 1 {
                    let message = format!("Fitted to {names}; --column chooses others.");
                    columns.input.notes.push(Note { code: "columns", message });
                }
                return Ok(columns);
            }
            count if takes_several => {
                format!("{count} columns are past the limit of {most}; choose with --column")
            }
            _ => format!("this model fits one column; choose one of {names} with --column"),
        };
        Err(Error::new(fault).of("column"))
    }

    pub fn names(&self) -> Vec<String> {
        self.used.iter().map(|&index| self.input.table.columns[index].name.clone()).collect()
    }

    /// Refuses a value that fails the test, naming its line and what the model `needs`.
    pub fn check(
        &self,
        index: usize,
        is_valid: impl Fn(f64) -> bool,
        needs: &str,
    ) -> Result<Arc<[f64]>> {
        let column = &self.input.table.columns[index];
        let values = column.numbers()?;
        if let Some(row) = values.iter().position(|&value| !is_valid(value) && !value.is_nan()) {
            let (name, value, place) =
                (&column.name, significant(values[row], 8), self.input.table.place(row));
            refuse!("column `{name}` has {value} on {place}, but {needs}");
        }
        Ok(values)
    }

    /// The columns in use, which must vary, on a scale whose squares can be held.
    pub fn varying(&self) -> Result<Vec<Arc<[f64]>>> {
        let column = |(&index, name): (&usize, String)| {
            let values = self.check(
                index,
                |value| value.abs() < 1e100,
                "values must be under 1e100 in size",
            )?;
            let mut present = values.iter().filter(|value| !value.is_nan());
            let Some(first) = present.next() else { refuse!("column `{name}` has no values") };
            if present.all(|value| (value - first).abs() < 1e-100) {
                refuse!("column `{name}` is constant, so it has no spread to fit");
            }
            Ok(values)
        };
        // Collected in order, so that the error is the first column's.
        let checked: Vec<_> = self.used.par_iter().zip(self.names()).map(column).collect();
        checked.into_iter().collect::<Result<_>>().map_err(|error| error.of("column"))
    }

    /// The heading and the cells of the first column of `--save`: where each row is in the source.
    pub fn place_heading(&self) -> String {
        if self.input.table.is_typed() { "row" } else { "line" }.to_owned()
    }

    pub fn place(&self, row: usize) -> Value {
        self.input.table.line(row).into()
    }
}

fn numeric(table: &Table, status: Option<usize>) -> Vec<usize> {
    let all = table.numeric_columns(status.as_slice());
    let measured: Vec<usize> =
        all.iter().copied().filter(|&index| !is_counter(&table.columns[index])).collect();
    if measured.is_empty() { all } else { measured }
}

/// Whether it rises by 1 from row to row, as a row number or a year does.
fn is_counter(column: &Column) -> bool {
    column.numbers().is_ok_and(|values| values.windows(2).all(|pair| pair[1] == pair[0] + 1.0))
}

/// The four counts of `--counts`, or else a classic set.
pub fn counts(settings: &Settings, classic: [f64; 4]) -> Result<([f64; 4], Vec<Note>)> {
    let given = settings.read_optional("counts", |_| {
        let counts = settings.numbers("counts")?;
        if let Some(count) = counts.iter().find(|count| !is_count(**count)) {
            refuse!("--counts has {count}, but {COUNTS}");
        }
        match <[f64; 4]>::try_from(counts) {
            Ok([0.0, 0.0, 0.0, 0.0]) => refuse!("the four counts are all 0"),
            Ok(counts) => Ok(counts),
            Err(counts) => refuse!("--counts needs four counts, not {}", counts.len()),
        }
    })?;
    let message = format!("Fitted to the example's counts {classic:.0?}; --counts gives your own.");
    Ok(given.map_or((classic, vec![Note { code: "example-counts", message }]), |counts| {
        (counts, Vec::new())
    }))
}

pub const COUNTS: &str = "counts must be whole numbers, not negative or fractional, and under 1e15";

pub fn is_count(value: f64) -> bool {
    (0.0..1e15).contains(&value) && value.fract() == 0.0
}
