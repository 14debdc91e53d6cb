//! What the small models share: their table of estimates, and the figure of the lower bound.

use super::fit::{Scene, iterates};
use crate::engine::Settings;
use crate::error::Result;
use crate::refuse;
use crate::report::number::significant;
use crate::report::{Axis, Column, Figure, Ink, Mark, Report, Table};
use crate::stats::em::{Iterate, Scalar};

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

pub fn initial(settings: &Settings, below: f64, wanted: &str) -> Result<Option<f64>> {
    settings.read_optional("init", |text| match settings.numbers("init")?[..] {
        [value] if 0.0 < value && value < below => Ok(value),
        _ => refuse!("--init must be {wanted}, not `{text}`"),
    })
}

/// The likelihood over a range, with the bound of the latest E step and the move to its top. The
/// first bounds stay in grey, since the later ones hardly differ.
pub fn bound_figure<M: Scalar>(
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
    let bound = |at: &Iterate<M>| Mark::curve((low, high), |parameter| model.bound(parameter, at));
    let mut figure = Figure::new("Likelihood and bound", Axis::linear(name).between(low, high), y);
    for at in iterates(model, start).take(scene.iterations.min(2) as usize) {
        figure = figure.with(Ink::Muted, bound(&at)).named("earlier");
        figure = figure.with(Ink::Series(0), Mark::Markers(vec![(at.parameters, at.loglik)]));
    }
    figure
        .with(Ink::Exact, Mark::curve((low, high), loglik))
        .named("likelihood")
        .with(Ink::Accent, bound(scene.expected))
        .named("bound")
        .with(Ink::Muted, Mark::Line(path))
        .with(Ink::Series(0), Mark::Markers(vec![(from, scene.expected.loglik)]))
        .named("E")
        .with(Ink::Series(1), Mark::Markers(path_end))
        .named("M")
}
