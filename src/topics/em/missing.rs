//! A multivariate normal with missing cells.

use std::sync::{Arc, OnceLock};

use super::columns::Columns;
use super::ellipse::{ellipse, frame, thinned};
use super::fit::{Fit, Scene, View};
use super::scalar::short;
use crate::engine::{Context, RowSink, Settings, Simulation};
use crate::error::{Error, Result};
use crate::report::number::count;
use crate::report::{Column, Figure, Ink, Mark, Note, Report, Table, Value};
use crate::stats::em::{Iterate, Missing, Model, Normal};
use crate::task::Task;

pub fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let columns = Columns::read(settings, context, true)?;
    if columns.input.table.is_typed() {
        columns.input.check_lengths(&columns.used, "write NA for each missing cell")?;
    }
    let (mut values, names) = (columns.varying()?, columns.names());
    if !columns.input.table.is_typed() {
        // A file's column may end in empty cells.
        let rows = columns.input.table.rows();
        for column in values.iter_mut().filter(|column| column.len() < rows) {
            *column =
                column.iter().copied().chain(std::iter::repeat(f64::NAN)).take(rows).collect();
        }
    }
    if names.len() < 2 {
        return Err(Error::new(
            "gaps are filled from other columns, so name at least two with --column; by default one that only numbers the rows is left out",
        )
        .of("column"));
    }
    let model = Missing::new(
        &values,
        |values| context.hold(values, "the patterns of gaps"),
        &context.task,
    )?;
    if let Some((a, b)) = model.unpaired() {
        let (a, b) = (&names[a], &names[b]);
        return Err(Error::new(format!(
            "no row has both `{b}` and `{a}`, so their covariance is unknown"
        ))
        .of("column"));
    }
    let (mut notes, rows) = (columns.input.notes.clone(), values[0].len() as u64);
    let empty = rows - model.observations() as u64;
    if empty > 0 {
        let message = format!(
            "Dropped {} of {} rows, where every column is missing.",
            count(empty),
            count(rows)
        );
        notes.push(Note { code: "dropped-rows", message });
    }
    let gappiest = (0..names.len()).min_by_key(|&a| model.present[a].count).unwrap_or(0);
    let (start, sample) = (model.start(), thinned(&values));
    let view =
        MissingView { model, columns, values, names, gappiest, sample, errors: OnceLock::new() };
    Fit::boxed(view, vec![start], notes, settings, context)
}

struct MissingView {
    model: Missing,
    columns: Columns,
    values: Vec<Arc<[f64]>>,
    names: Vec<String>,
    /// The column with the most gaps, which the account and the figure follow.
    gappiest: usize,
    sample: Vec<Vec<f64>>,
    /// The standard errors at the end.
    errors: OnceLock<Option<Vec<[f64; 2]>>>,
}

fn row_of(columns: &[impl AsRef<[f64]>], row: usize) -> Vec<f64> {
    columns.iter().map(|column| column.as_ref()[row]).collect()
}

impl MissingView {
    fn gaps(&self, column: usize) -> u64 {
        self.model.observations() as u64 - self.model.present[column].count
    }

    fn final_errors(&self, normal: &Normal, task: &Task) -> Option<&Vec<[f64; 2]>> {
        if self.errors.get().is_none() {
            let errors = self
                .model
                .standard_errors(normal, task)
                .filter(|_| !self.model.is_collapsed(normal));
            task.check().ok()?;
            self.errors.get_or_init(|| errors);
        }
        self.errors.get()?.as_ref()
    }
}

impl View for MissingView {
    type Model = Missing;

    fn model(&self) -> &Missing {
        &self.model
    }

    fn estimates(&self, normal: &Normal, is_final: bool, report: &mut Report, task: &Task) {
        let errors = if is_final { self.final_errors(normal, task) } else { None };
        let labelled = [("mean", "mean"), ("sd", "sd"), ("missing", "missing")];
        let mut columns = labelled.map(|(key, label)| Column::new(key, label)).to_vec();
        if is_final {
            columns.splice(2..2, [Column::new("se", "se(mean)"), Column::new("sd_se", "se(sd)")]);
        }
        columns.extend(
            self.names.iter().map(|name| Column::new(format!("cor_{name}"), format!("cor {name}"))),
        );
        let mut table = Table::new("columns", "column", columns);
        for (a, name) in self.names.iter().enumerate() {
            let errors =
                errors.map_or([f64::NAN; 2], |errors| errors[a]).into_iter().filter(|_| is_final);
            let moments = [normal.mean[a], normal.covariance.sd(a)]
                .into_iter()
                .chain(errors)
                .map(Value::from);
            let correlations =
                (0..self.names.len()).map(|b| normal.covariance.correlation(a, b).into());
            table.add(name, Ink::Plain, moments.chain([self.gaps(a).into()]).chain(correlations));
        }
        report.add_table(table);
        if is_final && errors.is_none() {
            report.note(
                "no-information",
                "The fit is not at a proper maximum, so standard errors are undefined.",
            );
        }
    }

    fn expectation(&self, at: &Iterate<Missing>) -> [String; 2] {
        let (a, name) = (self.gappiest, &self.names[self.gappiest]);
        let Some(row) = self.values[a].iter().take(1 << 16).position(|value| value.is_nan()) else {
            return [
                format!("`{name}` has {} gaps.", count(self.gaps(a))),
                "Each is filled from the rest of its row.".to_owned(),
            ];
        };
        let filled = short(at.parameters.completed(&row_of(&self.values, row))[a]);
        let place = self.columns.input.table.place(row);
        [
            format!(
                "Each gap is regressed on the rest of its row: `{name}` on {place} gets {filled}."
            ),
            "Its square gets the variance about that too, or the spread would shrink.".to_owned(),
        ]
    }

    fn maximisation(&self, _: &Iterate<Missing>, to: &Normal) -> [String; 2] {
        let (a, rows) = (self.gappiest, self.model.observations());
        let (seen, total) =
            (self.model.present[a].mean() * self.model.present[a].count as f64, to.mean[a] * rows);
        [
            format!(
                "Mean of `{}`: ({} seen + {} filled in) / {rows} = {}.",
                self.names[a],
                short(seen),
                short(total - seen),
                short(to.mean[a])
            ),
            format!(
                "The completed squares and products give the covariance: sd {}.",
                short(to.covariance.sd(a))
            ),
        ]
    }

    /// The column with the most gaps against the one most correlated with it.
    fn figures(&self, scene: &Scene<Missing>) -> Vec<Figure> {
        let (normal, y) = (&scene.now.parameters, self.gappiest);
        let strength = |&x: &usize| normal.covariance.correlation(x, y).abs();
        let others = (0..self.names.len()).filter(|&x| x != y);
        let x = others.max_by(|a, b| strength(a).total_cmp(&strength(b))).unwrap_or(0);
        let (mut seen, mut filled) = (Vec::new(), Vec::new());
        for row in (0..self.sample[0].len()).map(|row| row_of(&self.sample, row)) {
            if !(row[x] + row[y]).is_nan() {
                seen.push((row[x], row[y]));
            } else if filled.len() < 200 {
                let row = scene.expected.parameters.completed(&row);
                filled.push((row[x], row[y]));
            }
        }
        let figure = frame(
            "Gaps filled in",
            [&self.names[x], &self.names[y]],
            [&self.sample[x], &self.sample[y]],
        )
        .with(Ink::Series(0), Mark::Dots(seen))
        .named("seen")
        .with(Ink::Plain, ellipse((normal.mean[x], normal.mean[y]), &normal.covariance, [x, y]))
        .named("95%");
        vec![figure.with(Ink::Accent, Mark::Markers(filled)).named("filled in")]
    }

    fn save(&self, scene: &Scene<Missing>, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        sink.header(
            &[vec![self.columns.place_heading()], self.names.clone(), vec!["filled".to_owned()]]
                .concat(),
        )?;
        (0..self.values[0].len()).try_for_each(|index| {
            task.check()?;
            let row = row_of(&self.values, index);
            let gaps = row.iter().filter(|value| value.is_nan()).count();
            let values = scene.now.parameters.completed(&row).into_iter().map(Value::from);
            sink.row(
                &[self.columns.place(index)]
                    .into_iter()
                    .chain(values)
                    .chain([gaps.into()])
                    .collect::<Vec<_>>(),
            )
        })
    }

    fn collapse(&self) -> &'static str {
        "Some columns are collinear in the rows that have them, so the likelihood has no bound. Leave one out."
    }
}
