//! Mixtures: their settings, table, account and saved responsibilities.

use std::sync::Arc;

use super::columns::{COUNTS, Columns, is_count};
use super::fit::{Fit, Scene, View};
use super::picture::{Picture, likeliest};
use super::starts;
use crate::engine::{Context, RowSink, Settings, Simulation};
use crate::error::{Error, Result, listing};
use crate::report::number::{brief, count, significant};
use crate::report::{Column, Figure, Ink, Report, Table, Value};
use crate::stats::em::{Component, Covariance, Family, Iterate, Mixture, Model, Rows};
use crate::task::Task;

pub fn build(
    family: Family,
    settings: &Settings,
    context: &Context,
) -> Result<Box<dyn Simulation>> {
    let mut columns = Columns::read(settings, context, family == Family::Normal)?;
    columns.input.drop_missing(&columns.used)?;
    match family {
        Family::Normal => {}
        Family::Poisson => drop(columns.check(columns.used[0], is_count, COUNTS)?),
        Family::Exponential => {
            drop(columns.check(columns.used[0], |x| x >= 0.0, "times cannot be negative")?)
        }
    }
    let (values, names) = (columns.varying()?, columns.names());
    let mixture = Mixture::new(family, Rows::new(values.clone(), &context.task), &context.task);
    context.task.check()?;
    if names.len() > 1
        && Covariance::floored(mixture.overall.scatter(), &mixture.floors).is_at_floor
    {
        let message = format!(
            "the columns {} are collinear, or have too few rows; leave one out",
            names.join(", ")
        );
        return Err(Error::new(message).of("column"));
    }
    let mut notes = columns.input.notes.clone();
    let starts = starts::read(&mixture, &names, settings, context, &mut notes)?;
    let picture = context.figures.then(|| Picture::new(family, &values, &names));
    Fit::boxed(
        MixtureView { mixture, columns, values, names, picture },
        starts,
        notes,
        settings,
        context,
    )
}

struct MixtureView {
    mixture: Mixture,
    columns: Columns,
    /// Row by row as in the source, where the mixture may hold them tabulated.
    values: Vec<Arc<[f64]>>,
    names: Vec<String>,
    picture: Option<Picture>,
}

/// "1.2, 3.4, 5.6", cut short to fit a line.
fn listed(numbers: impl Iterator<Item = f64>, digits: usize) -> String {
    listing(numbers.map(|number| significant(number, digits)), 4)
}

impl MixtureView {
    /// The columns of the table with one component's cells. `mean` and `sd` are the first column's.
    fn cells(&self, Component { weight, mean, covariance }: &Component) -> Vec<(Column, f64)> {
        let moments = |a: usize| [("mean", mean[a]), ("sd", covariance.sd(a))];
        let mut cells = vec![(Column::new("weight", "weight"), *weight)];
        if self.names.len() == 1 {
            cells.extend(moments(0).map(|(key, value)| (Column::new(key, key), value)));
            cells.extend(
                (self.mixture.family == Family::Exponential)
                    .then(|| (Column::new("rate", "rate"), 1.0 / mean[0])),
            );
            return cells;
        }
        cells.extend(moments(0).map(|(key, value)| (Column::unlisted(key), value)));
        for moment in 0..2 {
            for (a, name) in self.names.iter().enumerate() {
                let (key, value) = moments(a)[moment];
                cells.push((Column::new(format!("{key}_{name}"), format!("{key} {name}")), value));
            }
        }
        for (a, b) in (0..self.names.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let key = format!("cor_{}_{}", self.names[a], self.names[b]);
            let column =
                if self.names.len() == 2 { Column::new(key, "cor") } else { Column::unlisted(key) };
            cells.push((column, covariance.correlation(a, b)));
        }
        cells
    }
}

impl View for MixtureView {
    type Model = Mixture;

    fn model(&self) -> &Mixture {
        &self.mixture
    }

    fn estimates(&self, components: &Vec<Component>, _: bool, report: &mut Report, _: &Task) {
        let columns = self.cells(&components[0]).into_iter().map(|cell| cell.0).collect();
        let mut table = Table::new("components", "component", columns);
        for (j, component) in components.iter().enumerate() {
            table.add(
                (j + 1).to_string(),
                Ink::Series(j),
                self.cells(component).into_iter().map(|cell| cell.1),
            );
        }
        report.add_table(table);
    }

    /// The row spelled out is the most evenly shared of the first few hundred.
    fn expectation(&self, at: &Iterate<Mixture>) -> [String; 2] {
        let columns: Vec<_> =
            self.values.iter().map(|column| &column[..column.len().min(512)]).collect();
        let shares = self.mixture.responsibilities(&at.parameters, &columns);
        let largest = |row: &usize| shares[*row][likeliest(&shares[*row])];
        let row = (0..shares.len()).min_by(|a, b| largest(a).total_cmp(&largest(b))).unwrap_or(0);
        let values = listed(columns.iter().map(|column| column[row]), 5);
        let split = listed(shares[row].iter().map(|share| (share * 1e3).round() / 1e3), 3);
        [
            format!("Rows are split by weight × density: ({values}) gets the shares {split}."),
            format!(
                "The shares of all the rows add up to {}.",
                listed(at.expected.iter().map(|sums| sums.count), 4)
            ),
        ]
    }

    fn maximisation(&self, from: &Iterate<Mixture>, to: &Vec<Component>) -> [String; 2] {
        let counts = listed(from.expected.iter().map(|sums| sums.count), 4);
        let rows = self.mixture.observations();
        let weights = listed(from.expected.iter().map(|sums| sums.count / rows), 3);
        let sums = &from.expected[0];
        let (mean, others) =
            (sums.mean()[0], listed(to.iter().map(|component| component.mean[0]), 4));
        let first = format!(
            "{}/{} = {}",
            significant(mean * sums.count, 4),
            significant(sums.count, 4),
            significant(mean, 4)
        );
        let spread = match self.mixture.family {
            Family::Normal => format!(", sd {}", brief(sums.scatter()[0].max(0.0).sqrt())),
            _ => String::new(),
        };
        [
            format!("Weights: ({counts}) / {} = {weights}.", count(rows.round() as u64)),
            format!("First mean: Σrx/Σr = {first}{spread}. All: {others}."),
        ]
    }

    fn figures(&self, scene: &Scene<Mixture>) -> Vec<Figure> {
        self.picture.iter().flat_map(|picture| picture.figures(&self.mixture, scene)).collect()
    }

    fn save(&self, scene: &Scene<Mixture>, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        const BATCH: usize = 4096;
        let components = &scene.now.parameters;
        let mut header = [vec![self.columns.place_heading()], self.names.clone()].concat();
        header.extend(
            (1..=components.len())
                .map(|j| format!("responsibility_{j}"))
                .chain(["component".to_owned()]),
        );
        sink.header(&header)?;
        for first in (0..self.values[0].len()).step_by(BATCH) {
            task.check()?;
            let part: Vec<_> = self
                .values
                .iter()
                .map(|column| &column[first..column.len().min(first + BATCH)])
                .collect();
            for (row, shares) in self.mixture.responsibilities(components, &part).iter().enumerate()
            {
                let numbers = part
                    .iter()
                    .map(|column| column[row])
                    .chain(shares.iter().copied())
                    .map(Value::from);
                let cells = [self.columns.place(first + row)].into_iter().chain(numbers);
                sink.row(&cells.chain([(likeliest(shares) + 1).into()]).collect::<Vec<_>>())?;
            }
        }
        Ok(())
    }

    fn size(&self, components: &Vec<Component>) -> usize {
        components.len()
    }

    fn collapse(&self) -> &'static str {
        "A component shrank onto one value, where the likelihood has no bound, or lost all its rows. Fewer components avoid that."
    }
}
