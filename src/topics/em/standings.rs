//! How the starts compare: their peaks, the sizes by BIC, and what went wrong.

use super::fit::{Fit, View};
use crate::report::number::{brief, count};
use crate::report::{Axis, Column, Entry, Figure, Ink, Mark, Point, Report, Scale, Table, Value};
use crate::stats::em::{Model, Stop};
use crate::topics::figures::extent;

/// Adds the summary, the notes and the table that compares starts. Returns the start of the row in
/// focus, or else the one shown.
pub fn describe<V: View>(
    fit: &Fit<V>,
    shown: usize,
    focus: Option<&str>,
    report: &mut Report,
) -> usize {
    let (sizes, peaks) = (best_by_size(fit), fit.search.peaks(fit.view.model()));
    let starts: Vec<usize> = if sizes.len() > 1 {
        report.add(Entry::new("components", "components", size(fit, shown)));
        report.add_table(table(
            fit,
            "sizes",
            "size",
            sizes.iter().map(|&start| (size(fit, start).to_string(), start, None)),
        ));
        sizes.clone()
    } else if fit.is_done() && peaks.len() > 1 && fit.scene(shown).stop == Some(Stop::Converged) {
        let rows = peaks
            .iter()
            .zip(1..)
            .map(|(peak, rank)| (format!("peak {rank}"), peak[0], Some(peak.len())));
        report.add_table(table(fit, "peaks", "", rows));
        peaks.iter().map(|peak| peak[0]).collect()
    } else {
        Vec::new()
    };
    report.summary = summary(fit, shown, &peaks, sizes.len() > 1);
    notes(fit, shown, report);
    let names = report.tables.last().into_iter().flat_map(|table| &table.rows).map(|row| &row.name);
    let focused = names.zip(starts).find(|(name, _)| Some(name.as_str()) == focus);
    focused.map_or(shown, |(_, start)| start)
}

fn size<V: View>(fit: &Fit<V>, start: usize) -> usize {
    fit.view.size(&fit.search.climbs[start].current.parameters)
}

fn is_collapsed<V: View>(fit: &Fit<V>, start: usize) -> bool {
    let scene = fit.scene(start);
    scene.stop == Some(Stop::Failed) || fit.view.model().is_collapsed(&scene.now.parameters)
}

/// The best start of each size, by rising size.
fn best_by_size<V: View>(fit: &Fit<V>) -> Vec<usize> {
    let mut starts = fit.search.peaks(fit.view.model()).concat();
    starts.sort_by_key(|&start| size(fit, start));
    starts.dedup_by_key(|start| size(fit, *start));
    starts
}

/// Each row is a name, a start, and how many starts it stands for.
fn table<V: View>(
    fit: &Fit<V>,
    key: &'static str,
    heading: &str,
    rows: impl Iterator<Item = (String, usize, Option<usize>)>,
) -> Table {
    let model = fit.view.model();
    let columns = vec![
        Column::new("loglik", "log-lik.").decimals(2),
        if key == "sizes" {
            Column::new("bic", "BIC").decimals(2)
        } else {
            Column::new("starts", "starts")
        },
        Column::new("converged", "converged"),
        Column::new("collapsed", "collapsed"),
        Column::unlisted("iterations"),
    ];
    let mut table = Table { selectable: true, ..Table::new(key, heading, columns) };
    for (name, start, starts) in rows {
        let (scene, is_collapsed) = (fit.scene(start), is_collapsed(fit, start));
        let cells = [
            scene.now.loglik.into(),
            starts.map_or(scene.now.bic(model).into(), Value::from),
            (scene.stop == Some(Stop::Converged)).into(),
            is_collapsed.into(),
            scene.iterations.into(),
        ];
        table.add::<Value>(name, if is_collapsed { Ink::Alert } else { Ink::Plain }, cells);
    }
    table
}

fn summary<V: View>(
    fit: &Fit<V>,
    shown: usize,
    peaks: &[Vec<usize>],
    compares_sizes: bool,
) -> String {
    let (scene, starts) = (fit.scene(shown), fit.search.climbs.len());
    let which =
        if starts > 1 { format!("Start {} of {starts}", shown + 1) } else { "The fit".to_owned() };
    let to_come = fit.search.climbs[shown].gain_to_come();
    match scene.stop {
        _ if is_collapsed(fit, shown) => format!("{which} has collapsed: this is no true maximum."),
        None if to_come.is_finite() => {
            format!("{which} is climbing, with about {} left to gain.", brief(to_come))
        }
        None => format!("{which} is climbing."),
        Some(Stop::Converged) if !fit.is_done() => {
            format!("{which} has converged and leads; others still climb.")
        }
        Some(Stop::Converged) if compares_sizes => {
            format!("BIC is lowest for a mixture of size {}.", size(fit, shown))
        }
        Some(Stop::Converged) if starts == 1 => {
            format!("Converged after {} iterations.", count(scene.iterations))
        }
        Some(Stop::Converged) if peaks.len() == 1 => {
            format!("All {starts} starts reached the same peak.")
        }
        Some(Stop::Converged) => {
            format!("{} of {starts} starts reached the best peak found.", peaks[0].len())
        }
        Some(_) => format!("{which} was still climbing when the iterations ran out."),
    }
}

fn notes<V: View>(fit: &Fit<V>, shown: usize, report: &mut Report) {
    let climbs = &fit.search.climbs;
    let collapsed = (0..climbs.len()).filter(|&start| is_collapsed(fit, start)).count();
    if collapsed > 0 {
        let what = match climbs.len() {
            1 => "The fit collapsed, and is shown at the floor.".to_owned(),
            starts if starts == collapsed => {
                format!("All {starts} starts collapsed; the best is shown at the floor.")
            }
            starts => format!("{collapsed} of {starts} starts collapsed and cannot win."),
        };
        report.note("collapsed", format!("{what} {}", fit.view.collapse()));
    }
    if fit.is_done() && matches!(climbs[shown].stop, Some(Stop::OutOfIterations | Stop::SetAside)) {
        let (iterations, gain) = (count(climbs[shown].iterations), brief(climbs[shown].gain()));
        let message = format!(
            "Iteration {iterations} still gained {gain} of log-likelihood. Raise --max-iterations."
        );
        report.note("not-converged", message);
    }
    let aside =
        (0..climbs.len()).filter(|&start| fit.scene(start).stop == Some(Stop::SetAside)).count();
    if aside > 0 {
        let message = format!(
            "{aside} of {} starts were stopped early, too slow to overtake the leader.",
            climbs.len()
        );
        report.note("set-aside", message);
    }
}

/// Every start's log-likelihood by iteration, for the starts of one size.
pub fn climbs<V: View>(fit: &Fit<V>, chosen: usize) -> Figure {
    const DRAWN: usize = 30;
    let line = |start: usize| -> Vec<Point> {
        let scene = fit.scene(start);
        let earlier = fit.histories[start].iter().filter(|point| point.0 < scene.iterations as f64);
        earlier.copied().chain([(scene.iterations as f64, scene.now.loglik)]).collect()
    };
    let peers: Vec<usize> = (0..fit.histories.len())
        .filter(|&start| size(fit, start) == size(fit, chosen))
        .take(DRAWN)
        .collect();
    let own = line(chosen);
    // Some starts begin far below, and a collapse soars: the view holds the rest.
    let sound = peers
        .iter()
        .filter(|&&start| !is_collapsed(fit, start))
        .map(|&start| fit.scene(start).now.loglik);
    let levels = sound
        .chain(own.iter().skip(usize::from(own.len() > 1 && peers.len() > 1)).map(|point| point.1));
    let (low, high) = extent(levels);
    let margin = 0.1 * (high - low).max(1e-3);

    let last = peers.iter().map(|&start| fit.scene(start).iterations).fold(10, u64::max) as f64;
    let x = if last > 100.0 {
        Axis::log("iteration").between(1.0, last)
    } else {
        Axis::new("iteration", Scale::Whole).between(0.0, last)
    };
    let mut figure =
        Figure::new("Log-likelihood", x, Axis::linear("").between(low - margin, high + margin));
    for start in peers.into_iter().filter(|&start| start != chosen) {
        let (ink, name) = match is_collapsed(fit, start) {
            true => (Ink::Alert, "collapsed"),
            false => (Ink::Muted, "other starts"),
        };
        figure = figure.with(ink, Mark::Line(line(start))).named(name);
    }
    let latest = own[own.len() - 1];
    figure
        .with(Ink::Accent, Mark::Line(own))
        .with(Ink::Accent, Mark::Markers(vec![latest]))
        .named("this fit")
}

pub fn sizes_figure<V: View>(fit: &Fit<V>) -> Option<Figure> {
    let starts = best_by_size(fit);
    let point =
        |&start: &usize| (size(fit, start) as f64, fit.scene(start).now.bic(fit.view.model()));
    let points: Vec<Point> =
        starts.iter().filter(|&&start| !is_collapsed(fit, start)).map(point).collect();
    let best =
        points.iter().copied().min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| starts.len() > 1)?;
    let figure =
        Figure::new("BIC by size", Axis::new("components", Scale::Whole), Axis::linear(""))
            .with(Ink::Series(0), Mark::Line(points.clone()))
            .with(Ink::Series(0), Mark::Markers(points));
    Some(figure.with(Ink::Accent, Mark::Markers(vec![best])).named("lowest"))
}
