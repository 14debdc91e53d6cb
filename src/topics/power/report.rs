//! The numbers and words of a power study.

use super::figures::{self, Portrait};
use super::study::{Point, Study};
use super::trials::Decisions;
use crate::engine::trials::{Progress, Trials};
use crate::report::number::{brief, count, listed, percent, significant};
use crate::report::{Column, Entry, Ink, Report, Table, Value};
use crate::stats::Proportion;
use crate::stats::hypothesis::{Batch, Samples};

/// The power that a study is usually planned for.
const PLANNED: f64 = 0.8;

impl Study {
    pub fn is_curve(&self) -> bool {
        self.sizes.len() * self.asked > 1
    }

    /// The point that the figures look into: the middle size, at the middle one of the effects
    /// that are not 0, or of those above 0 if there are any.
    pub fn featured(&self) -> Point {
        let effects = &self.effects[..self.asked];
        let (below, above) =
            (effects.partition_point(|&e| e < 0.0), effects.partition_point(|&e| e <= 0.0));
        let effect = if above < self.asked { (above + self.asked - 1) / 2 } else { below / 2 };
        Point { size: (self.sizes.len() - 1) / 2, effect }
    }

    /// Each test at each point that was asked for.
    pub fn rows(&self) -> impl Iterator<Item = (Point, usize)> + Clone {
        self.points().flat_map(|point| (0..self.names.len()).map(move |test| (point, test)))
    }

    pub fn decisions(&self, tally: &[Decisions], point: Point, test: usize) -> Decisions {
        tally.get(self.cell(point, test)).copied().unwrap_or_default()
    }

    /// Such as "effect 0.5" or "n = 20, effect 0.5", naming what tells the point from the others.
    pub fn place(&self, point: Point) -> String {
        let effect = format!("effect {}", significant(self.effects[point.effect], 5));
        if self.sizes.len() > 1 {
            format!("n = {}, {effect}", self.sizes[point.size].n)
        } else {
            effect
        }
    }
}

pub fn report(
    study: &Study,
    progress: &Progress<Study>,
    portrait: &mut Option<Portrait>,
) -> Report {
    let focus = progress.request.focus.as_deref();
    let test = study.names.iter().position(|&name| Some(name) == focus).unwrap_or(0);
    let (point, tally) = (study.featured(), progress.tally);
    let mut report = Report { summary: summary(study, tally, test), ..Report::default() };
    if !study.is_curve() && study.names.len() == 1 {
        let (rejected, verdict) =
            (study.decisions(tally, point, 0).rejected, study.verdict(point, 0));
        let label =
            verdict.holds.map_or("rejected", |holds| if holds { "Type I" } else { "power" });
        let rate =
            Entry::new("rate", label, rejected.rate()).mcse("mcse", rejected.standard_error());
        report.add(
            rate.exact(Some(verdict.exact).filter(|exact| !exact.is_nan()))
                .trend(progress.trend(0)),
        );
    }
    report.add(Entry::unlisted("draws", progress.steps));
    report.add_table(table(study, tally));
    add_notes(study, tally, &mut report);
    if study.has_figures {
        report.account = account(study, progress, test).unwrap_or_default();
        report.figures = figures::all(study, progress, test, portrait);
    }
    report
}

fn table(study: &Study, tally: &[Decisions]) -> Table {
    let pairs = study.rows();
    let column = |key: &'static str, is_shown: bool| {
        if is_shown { Column::new(key, key) } else { Column::unlisted(key) }
    };
    let columns = vec![
        column("n", study.sizes.len() > 1),
        column("effect", study.asked > 1),
        Column::new("rate", "rate").mcse("mcse"),
        Column::unlisted("mcse"),
        Column {
            optional: true,
            ..column(
                "exact",
                pairs.clone().any(|(point, test)| !study.verdict(point, test).exact.is_nan()),
            )
        }
        .decimals(4),
        column("undefined", tally.iter().any(|cell| cell.undefined > 0)),
        Column::new("meaning", "meaning"),
    ];
    let mut table =
        Table { selectable: study.names.len() > 1, ..Table::new("tests", "test", columns) };
    for (point, test) in pairs {
        let (Decisions { rejected, undefined }, verdict) =
            (study.decisions(tally, point, test), study.verdict(point, test));
        let cells: [Value; 7] = [
            study.sizes[point.size].n.into(),
            study.effects[point.effect].into(),
            rejected.rate().into(),
            rejected.standard_error().into(),
            verdict.exact.into(),
            undefined.into(),
            verdict.name().into(),
        ];
        table.add(study.names[test], Ink::Series(test), cells);
    }
    table
}

/// Whether a rate is above α by more than chance allows, and by enough to matter.
fn exceeds_level(rejected: Proportion, alpha: f64) -> bool {
    let error = (alpha * (1.0 - alpha) / rejected.trials as f64).sqrt();
    rejected.hits >= 10 && rejected.rate() - alpha > (4.0 * error).max(0.1 * alpha)
}

fn summary(study: &Study, tally: &[Decisions], test: usize) -> String {
    let (point, name) = (study.featured(), study.names[test]);
    let rejected = |point, test| study.decisions(tally, point, test).rejected;
    if rejected(point, test).trials == 0 {
        let is_started = study.decisions(tally, point, test).undefined > 0;
        return if is_started {
            format!("{name} has been undefined on every sample.")
        } else {
            "No sample has been tested yet.".to_owned()
        };
    }
    let (rate, place, verdict) =
        (percent(rejected(point, test).rate()), study.place(point), study.verdict(point, test));
    let sizes = (0..study.sizes.len()).map(|size| Point { size, ..point });
    let enough =
        sizes.filter(|_| study.sizes.len() > 1).find(|&at| rejected(at, test).rate() >= PLANNED);
    match (verdict.holds, enough) {
        (Some(false), Some(at)) => {
            format!("{name} first has {} power at {}.", percent(PLANNED), study.place(at))
        }
        (Some(true), _) => {
            let is_above = exceeds_level(rejected(point, test), study.alpha);
            let relation = if is_above { "more than" } else { "against" };
            format!(
                "{name} rejects a true H₀ {rate} of the time, {relation} α = {}.",
                percent(study.alpha)
            )
        }
        (Some(false), None) => {
            let missed = percent(1.0 - rejected(point, test).rate());
            format!("At {place}, {name} has power {rate}, and misses {missed}.")
        }
        (None, _) => format!("At {place}, {name} rejects {rate} of the samples."),
    }
}

fn add_notes(study: &Study, tally: &[Decisions], report: &mut Report) {
    let tests = 0..study.names.len();
    for (test, name) in study.names.iter().enumerate() {
        let has_null = |point: &Point| {
            study.verdict(*point, test).holds != Some(false)
                && tests.clone().any(|any| study.verdict(*point, any).holds == Some(true))
        };
        let baselines =
            (0..study.sizes.len()).filter_map(|size| study.baseline(Point { size, effect: 0 }));
        let levels = baselines
            .filter(has_null)
            .map(|point| (point, study.decisions(tally, point, test).rejected));
        let excessive = levels.filter(|(_, rejected)| exceeds_level(*rejected, study.alpha));
        if let Some((point, rejected)) = excessive.max_by(|a, b| a.1.rate().total_cmp(&b.1.rate()))
        {
            let (rate, place, alpha) =
                (percent(rejected.rate()), study.place(point), percent(study.alpha));
            let message = format!(
                "{name} does not hold its level: it rejects {rate} at {place}, above α = {alpha}. Its power is not comparable."
            );
            report.note("level-not-held", message);
        }
        let undefined: u64 =
            study.points().map(|point| study.decisions(tally, point, test).undefined).sum();
        if undefined > 0 {
            let message = format!(
                "{name} was undefined in {} trials, as on a constant sample. Its rate is among the others.",
                count(undefined)
            );
            report.note("undefined-trials", message);
        }
    }
    if study.names.contains(&"count-five") {
        report.note("fixed-level", "count-five has no p-value, so --alpha does not change it.");
    }
}

/// The latest trial of one test, at the featured point.
fn account(study: &Study, progress: &Progress<Study>, test: usize) -> Option<Vec<String>> {
    let ((block, index), point) = (progress.latest?, study.featured());
    let stream = study.stream_of((progress.steps - 1) / study.block_len() as u64);
    let mut values = [Vec::new(), Vec::new()];
    study.replay(point, stream, index + 1, progress.task, |samples| {
        let lane =
            |batch: &Batch| batch.values().skip(index % study.lanes).step_by(study.lanes).collect();
        values = [lane(&samples.x), lane(&samples.y)];
    });
    progress.task.check().ok()?;
    let [x, y] = &values;
    let decision = match block.decision(study.cell(point, test), index) {
        0.0 => "do not reject",
        1.0 => "reject",
        _ => "the test is undefined",
    };
    let (trial, place) = (count(progress.steps), study.place(point));
    let opening = format!("Trial {trial}, at {place}: x = {}", listed(x, 5));
    let Some((design, rule)) = study.sizes[point.size].rules.get(test) else {
        return Some(vec![opening, format!("By the typed rule: {decision}.")]);
    };
    let samples = Samples::new(Batch::new(x, 1, 0.0), Batch::new(y, 1, 0.0), progress.task);
    let (outcome, test) = (rule.outcomes(&samples)[0], study.tests[test]);
    let (symbol, statistic) = (test.symbol, significant(outcome.statistic, 4));
    let reason = match outcome.p_value {
        _ if !rule.has_p_value() => format!("It takes {symbol} ≥ {} to reject", rule.critical.1),
        p if p.is_nan() => "There is no p-value".to_owned(),
        p => format!(
            "p = {} {} α = {}",
            brief(p),
            if decision == "reject" { '≤' } else { '>' },
            study.alpha
        ),
    };
    let working = format!("{symbol} = {} = {statistic}", (test.working)(design, &samples));
    Some(vec![opening, working, format!("{reason}: {decision}.")])
}
