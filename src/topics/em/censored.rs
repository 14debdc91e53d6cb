//! Exponential lifetimes, some of which had not ended.

use std::sync::Arc;

use super::columns::Columns;
use super::fit::{Fit, Scene, View};
use super::scalar::{add_estimates, bound_figure, initial, short};
use crate::engine::{Context, RowSink, Settings, Simulation};
use crate::error::{Error, Result};
use crate::math::sums::sum;
use crate::report::number::significant;
use crate::report::{Axis, Figure, Ink, Mark, Report, Scale};
use crate::stats::em::{Censored, Iterate, Model, Scalar};
use crate::task::Task;

pub fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    settings.text("status")?;
    let mut columns = Columns::read(settings, context, false)?;
    let (time, status) = (columns.used[0], columns.input.table.position(settings.text("status")?)?);
    columns.input.drop_missing(&[time, status])?;
    let times = columns.check(
        time,
        |time| (0.0..1e100).contains(&time),
        "times must be finite and not negative",
    )?;
    let statuses = columns.check(
        status,
        |status| status == 0.0 || status == 1.0,
        "a status is 1 if observed and 0 if censored",
    );
    let statuses = statuses.map_err(|error| error.of("status"))?;
    let (observed, exposure) = (sum(&statuses), sum(&times));
    if observed == 0.0 {
        return Err(
            Error::new("every time is censored, so the rate has no estimate above 0").of("status")
        );
    }
    if exposure < 1e-100 {
        return Err(Error::new("every time is 0, so the rate has no finite estimate").of("column"));
    }
    let model = Censored { observed, censored: times.len() as f64 - observed, exposure };
    let start =
        initial(settings, 1e100, "one rate above 0")?.unwrap_or(times.len() as f64 / exposure);
    let notes = columns.input.notes.clone();
    Fit::boxed(
        CensoredView { model, start, columns, times, statuses },
        vec![start],
        notes,
        settings,
        context,
    )
}

struct CensoredView {
    model: Censored,
    start: f64,
    columns: Columns,
    times: Arc<[f64]>,
    statuses: Arc<[f64]>,
}

impl CensoredView {
    fn expected_life(&self, row: usize, rate: f64) -> f64 {
        self.times[row] + (1.0 - self.statuses[row]) / rate
    }

    /// Some of the lives by rising time, with what the E step adds to the censored ones.
    fn lives(&self, rate: f64) -> Figure {
        let mut rows: Vec<usize> =
            (0..self.times.len()).step_by(self.times.len().div_ceil(50)).collect();
        rows.sort_by(|&a, &b| self.times[a].total_cmp(&self.times[b]));
        let places = || (1..).map(f64::from).zip(rows.iter().copied());
        let seen = places().map(|(x, row)| [(x, 0.0), (x, self.times[row])]).collect();
        let added = (places().filter(|&(_, row)| self.statuses[row] == 0.0))
            .map(|(x, row)| [(x, self.times[row]), (x, self.expected_life(row, rate))]);
        let top =
            self.times[rows[rows.len() - 1]] + 1.1 * self.model.exposure / self.model.observed;
        Figure::new(
            "Lifetimes",
            Axis::new("rank", Scale::Whole),
            Axis::linear("time").between(0.0, top),
        )
        .with(Ink::Series(0), Mark::Segments(seen))
        .named("seen")
        .with(Ink::Accent, Mark::Segments(added.collect()))
        .named("added")
    }
}

impl View for CensoredView {
    type Model = Censored;

    fn model(&self) -> &Censored {
        &self.model
    }

    fn estimates(&self, &rate: &f64, _: bool, report: &mut Report, _: &Task) {
        let se = 1.0 / self.model.information(rate).sqrt();
        add_estimates(
            report,
            &[("rate", rate, se), ("mean", 1.0 / rate, se / (rate * rate))],
            true,
        );
    }

    fn expectation(&self, at: &Iterate<Censored>) -> [String; 2] {
        let (censored, rest) = (self.model.censored, short(1.0 / at.parameters));
        [
            format!(
                "Each censored life is expected to run 1/{} = {rest} longer.",
                short(at.parameters)
            ),
            format!(
                "All the lives then total {} + {censored} × {rest} = {}.",
                short(self.model.exposure),
                short(at.expected)
            ),
        ]
    }

    fn maximisation(&self, from: &Iterate<Censored>, &rate: &f64) -> [String; 2] {
        [
            "With the lives completed, the rate is their number over their total:".to_owned(),
            format!(
                "rate = {} / {} = {}.",
                self.model.observations(),
                short(from.expected),
                significant(rate, 7)
            ),
        ]
    }

    fn figures(&self, scene: &Scene<Censored>) -> Vec<Figure> {
        let estimate = self.model.observed / self.model.exposure;
        let reach =
            (3.0 / self.model.observed.sqrt() * estimate).max(1.3 * (self.start - estimate).abs());
        let range = ((estimate - reach).max(0.0), estimate + reach);
        vec![
            bound_figure(&self.model, scene, "rate", range, self.start),
            self.lives(scene.expected.parameters),
        ]
    }

    fn save(&self, scene: &Scene<Censored>, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        sink.header(
            &[&self.columns.place_heading(), "time", "status", "expected"].map(String::from),
        )?;
        (0..self.times.len()).try_for_each(|row| {
            task.check()?;
            let life = self.expected_life(row, scene.now.parameters);
            sink.row(&[
                self.columns.place(row),
                self.times[row].into(),
                self.statuses[row].into(),
                life.into(),
            ])
        })
    }
}
