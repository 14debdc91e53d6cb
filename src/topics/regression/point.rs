//! The point at which the mean and a new observation are estimated.

use std::sync::Arc;

use super::variables::Variable;
use crate::data::{Column, Table};
use crate::engine::Settings;
use crate::error::Result;
use crate::refuse;
use crate::report::Note;
use crate::report::number::significant;
use crate::stats::Moments;

pub struct Point {
    /// The value of each predictor.
    pub at: Vec<f64>,
    /// "speed = 21".
    pub text: String,
    /// If it lies outside the data.
    pub note: Option<Note>,
}

/// The predictors, and what they were made from.
pub struct Design<'a> {
    pub names: &'a [String],
    pub predictors: &'a [Arc<[f64]>],
    /// The variable of each predictor.
    pub owners: &'a [&'a Variable],
    pub table: &'a Table,
    pub memory: u64,
}

/// What one value of `--at` sets: a numeric column, as in R's `newdata`, or a predictor made from text.
#[derive(PartialEq)]
enum Coordinate {
    Column(usize),
    Predictor(usize),
}

impl Design<'_> {
    /// The point of `--at`, or else the means.
    pub fn point(&self, settings: &Settings) -> Result<Point> {
        let coordinates = self.coordinates();
        if settings.has("at") {
            return settings.read("at", |_| self.point_at(&coordinates, &settings.numbers("at")?));
        }
        let mean = |values: &Arc<[f64]>| Moments::of(values).mean();
        if coordinates.len() < self.owners.len() {
            // The means of x and x² are no point on the curve, so the columns' own means are tried.
            let own_mean = |coordinate: &Coordinate| match *coordinate {
                Coordinate::Column(index) => Ok(mean(&self.table.columns[index].numbers()?)),
                Coordinate::Predictor(index) => Ok(mean(&self.predictors[index])),
            };
            let means: Result<Vec<f64>> = coordinates.iter().map(own_mean).collect();
            if let Ok(point) = means.and_then(|means| self.point_at(&coordinates, &means)) {
                return Ok(point);
            }
        }
        let at: Vec<f64> = self.predictors.iter().map(mean).collect();
        let text =
            if at.len() == 1 { assignments(self.names, &at) } else { "the means".to_owned() };
        Ok(Point { at, text, note: None })
    }

    /// In order of first use.
    fn coordinates(&self) -> Vec<Coordinate> {
        let mut coordinates = Vec::new();
        for (predictor, x) in self.owners.iter().enumerate() {
            if x.uses_text(self.table) {
                coordinates.push(Coordinate::Predictor(predictor));
                continue;
            }
            for &(_, index) in &x.columns {
                if !coordinates.contains(&Coordinate::Column(index)) {
                    coordinates.push(Coordinate::Column(index));
                }
            }
        }
        coordinates
    }

    /// Refuses a point where a predictor has no finite value.
    fn point_at(&self, coordinates: &[Coordinate], values: &[f64]) -> Result<Point> {
        let name = |coordinate: &Coordinate| match *coordinate {
            Coordinate::Column(index) => self.table.columns[index].name.clone(),
            Coordinate::Predictor(index) => self.names[index].clone(),
        };
        let names: Vec<String> = coordinates.iter().map(name).collect();
        if values.len() != names.len() {
            refuse!("--at is one point, with one value for each of: {}", names.join(", "));
        }
        let (at, text) = (self.evaluated_at(coordinates, values)?, assignments(&names, values));
        if let Some(a) = at.iter().position(|value| !(0.0..1e100).contains(&value.abs())) {
            refuse!("`{}` is not finite, or is past 1e100, at {text}", self.names[a]);
        }
        let is_outside = |(at, values): (&f64, &Arc<[f64]>)| {
            values.iter().all(|x| x < at) || values.iter().all(|x| x > at)
        };
        let note = at.iter().zip(self.predictors).any(is_outside).then(|| Note {
            code: "extrapolation",
            message: format!(
                "{text} lies outside the data. The intervals assume that the model holds there."
            ),
        });
        Ok(Point { at, text, note })
    }

    /// Evaluates the predictors with the point as one more row, which must leave the others alone.
    fn evaluated_at(&self, coordinates: &[Coordinate], point: &[f64]) -> Result<Vec<f64>> {
        let (mut columns, mut at) = (self.table.columns.clone(), vec![f64::NAN; self.owners.len()]);
        for (coordinate, &value) in coordinates.iter().zip(point) {
            match *coordinate {
                Coordinate::Predictor(index) => at[index] = value,
                Coordinate::Column(index) => {
                    let longer = columns[index].numbers()?.iter().copied().chain([value]).collect();
                    columns[index] = Column::numeric(&columns[index].name, longer);
                }
            }
        }
        for (index, x) in self.owners.iter().enumerate().filter(|(_, x)| !x.uses_text(self.table)) {
            at[index] = match x.evaluate(&columns, self.memory)?.split_last() {
                Some((last, rest)) if *rest == *self.predictors[index] => *last,
                _ => refuse!(
                    "`{}` depends on the whole column, so it has no value at a new point; write its constants as numbers",
                    x.name
                ),
            };
        }
        Ok(at)
    }
}

fn assignments(names: &[String], values: &[f64]) -> String {
    let each = names
        .iter()
        .zip(values)
        .map(|(name, &value)| format!("{name} = {}", significant(value, 6)));
    each.collect::<Vec<_>>().join(", ")
}
