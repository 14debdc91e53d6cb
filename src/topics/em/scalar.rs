//! The models with one parameter, linkage and censored lifetimes, and their lower bound.

use std::sync::Arc;

use super::columns::{Columns, counts};
use super::fit::{Fit, Scene, View, save_iterates};
use crate::engine::{Context, RowSink, Settings, Simulation};
use crate::error::{Error, Result};
use crate::math::sums::sum;
use crate::refuse;
use crate::report::number::significant;
use crate::report::{Axis, Column, Figure, Ink, Mark, Report, Scale, Table};
use crate::stats::em::{Censored, Iterate, Linkage, Model, Scalar};
use crate::task::Task;

/// Enough digits to follow the arithmetic of a step.
pub fn short(number: f64) -> String {
    significant(number, 4)
}

/// Adds the table of named estimates and their standard errors. `is_inside` says that the estimates
/// are off the edge of their range, where the information would mean nothing.
pub fn add_estimates(report: &mut Report, rows: &[(&str, f64, f64)], is_inside: bool) {
    let columns = vec![Column::new("estimate", "estimate"), Column::new("se", "se")];
    let mut table = Table::new("estimates", "parameter", columns);
    for &(name, estimate, se) in rows {
        table.add(name, Ink::Plain, [estimate, if is_inside { se } else { f64::NAN }]);
    }
    report.add_table(table);
    if !is_inside {
        report.note(
            "boundary",
            "An estimate is at the edge of its range, so standard errors are undefined.",
        );
    }
}

fn initial(settings: &Settings, below: f64, wanted: &str) -> Result<Option<f64>> {
    settings.read_optional("init", |text| match settings.numbers("init")?[..] {
        [value] if 0.0 < value && value < below => Ok(value),
        _ => refuse!("--init must be {wanted}, not `{text}`"),
    })
}

/// The likelihood over a range, with the bound of the latest E step and the move to its top.
fn bound_figure<M: Scalar>(
    model: &M,
    scene: &Scene<M>,
    name: &str,
    (low, high): (f64, f64),
    start: f64,
) -> Figure {
    let loglik = |parameter| model.loglik(parameter);
    let top = (0..=200)
        .map(|i| loglik(low + (high - low) * f64::from(i) / 200.0))
        .fold(f64::MIN, f64::max);
    let depth = (1.4 * (top - loglik(start))).max(8.0);
    let (from, to) = (scene.expected.parameters, scene.now.parameters);
    let y = Axis::linear("").between(top - depth, top + 0.08 * depth);
    let path = vec![(to, model.bound(to, scene.expected)), (to, scene.now.loglik)];
    let path_end = path[1..].iter().copied().filter(|_| to != from).collect();
    Figure::new("Likelihood and bound", Axis::linear(name).between(low, high), y)
        .with(Ink::Exact, Mark::curve((low, high), loglik))
        .named("likelihood")
        .with(
            Ink::Accent,
            Mark::curve((low, high), |parameter| model.bound(parameter, scene.expected)),
        )
        .named("bound")
        .with(Ink::Muted, Mark::Line(path))
        .with(Ink::Series(0), Mark::Markers(vec![(from, scene.expected.loglik)]))
        .named("E")
        .with(Ink::Series(1), Mark::Markers(path_end))
        .named("M")
}

pub fn linkage(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let (counts, notes) = counts(settings, [125.0, 18.0, 20.0, 34.0])?;
    let start = initial(settings, 1.0, "one θ between 0 and 1")?.unwrap_or(0.5);
    Fit::boxed(LinkageView { model: Linkage(counts), start }, vec![start], notes, settings, context)
}

struct LinkageView {
    model: Linkage,
    start: f64,
}

impl View for LinkageView {
    type Model = Linkage;

    fn model(&self) -> &Linkage {
        &self.model
    }

    fn estimates(&self, &theta: &f64, _: bool, report: &mut Report, _: &Task) {
        let is_inside = theta.min(1.0 - theta) * self.model.observations() > 1e-3;
        add_estimates(
            report,
            &[("theta", theta, 1.0 / self.model.information(theta).sqrt())],
            is_inside,
        );
    }

    fn expectation(&self, at: &Iterate<Linkage>) -> [String; 2] {
        let (count, theta, hidden) = (self.model.0[0], short(at.parameters), short(at.expected));
        [
            "The first cell's chance ½ + θ/4 has two parts. The count in its θ/4 is".to_owned(),
            format!(
                "expected to be {count} × θ/(2 + θ) = {count} × {theta}/(2 + {theta}) = {hidden}."
            ),
        ]
    }

    fn maximisation(&self, from: &Iterate<Linkage>, &theta: &f64) -> [String; 2] {
        let ([_, b, c, d], hidden) = (self.model.0, short(from.expected));
        [
            "With that count filled in, θ is a plain proportion:".to_owned(),
            format!(
                "θ = ({hidden} + {d}) / ({hidden} + {b} + {c} + {d}) = {}.",
                significant(theta, 7)
            ),
        ]
    }

    fn figures(&self, scene: &Scene<Linkage>) -> Vec<Figure> {
        vec![bound_figure(&self.model, scene, "θ", (0.0, 1.0), self.start)]
    }

    fn save(&self, scene: &Scene<Linkage>, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        sink.header(&["iteration", "theta", "hidden", "loglik"].map(String::from))?;
        save_iterates(
            &self.model,
            self.start,
            scene.iterations,
            |at| vec![at.parameters, at.expected],
            sink,
            task,
        )
    }
}

pub fn censored(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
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
            Axis::linear("").between(0.0, top),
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
