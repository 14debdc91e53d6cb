//! The report on simulated chains: all that `diagnose` gives, and what only the sampler knows.

use super::Steps;
use super::figures::{self, Figures};
use super::group::Chain;
use super::run::Plan;
use super::view::View;
use crate::engine::{Request, Settings};
use crate::error::Result;
use crate::report::number::{brief, count, percent, significant};
use crate::report::{Column, Entry, Ink, Note, Report, Table};
use crate::task::Task;
use crate::topics::chains::Overview;

pub struct Reporter {
    /// One for each step size.
    overviews: Vec<Overview>,
    figures: Figures,
    was_warming_up: bool,
    /// The acceptance rates of earlier reports, by iteration.
    rates: Vec<(u64, f64)>,
}

impl Reporter {
    pub fn new(plan: &Plan, settings: &Settings) -> Result<Self> {
        let overviews =
            plan.steps.iter().map(|_| Overview::new(settings)).collect::<Result<_>>()?;
        Ok(Self { overviews, figures: Figures::new(plan), was_warming_up: true, rates: Vec::new() })
    }

    /// `views` has the chains of each step size. The one with the most effective draws is reported on.
    pub fn report(&mut self, views: &[View], request: &Request, task: &Task) -> Report {
        if std::mem::replace(&mut self.was_warming_up, views[0].is_warming_up())
            != views[0].is_warming_up()
        {
            self.overviews.iter_mut().for_each(Overview::reset);
        }
        let pairs = self.overviews.iter_mut().zip(views);
        let mut reports: Vec<Report> =
            pairs.map(|(overview, view)| overview.report(view, request.detail, task)).collect();
        let worth = |index: usize| number(&reports[index], "min_ess_bulk").max(0.0);
        let best =
            (0..views.len()).rev().max_by(|&a, &b| worth(a).total_cmp(&worth(b))).unwrap_or(0);
        let comparison = (views.len() > 1).then(|| comparison(views, &reports));
        let (mut report, view) = (reports.swap_remove(best), &views[best]);
        let plan = view.plan;

        if plan.method.rejects() {
            self.add_acceptance(view, &mut report);
            if views.len() == 1 {
                advise_on_step(view, &mut report);
            }
        }
        if let Some(table) = comparison {
            let step = figures::step_name(plan.steps[best]);
            report.summary =
                format!("Step {step} mixes best, and the other results are those of its chains.");
            report.tables.insert(0, table.into());
        }
        add_notes(view, &mut report);
        if let Some(outputs) = view.groups[0].outputs(view.iteration) {
            let (state, details) = outputs.split_at(plan.kernel.state.len());
            report.account =
                plan.method.account(&plan.names[..plan.is_whole.len()], state, details);
            if let Some(line) = report.account.first_mut() {
                *line = format!("Chain 1, iteration {}: {line}", count(view.iteration));
            }
        }
        if plan.figures {
            report.figures = self.figures.of(views, best, &mut self.overviews[best], request, task);
        }
        report
    }

    fn add_acceptance(&mut self, view: &View, report: &mut Report) {
        let (plan, rate) = (view.plan, view.acceptance().rate());
        if self.rates.last().is_none_or(|last| view.iteration > last.0 + last.0 / 8) {
            self.rates.push((view.iteration, rate));
        }
        // Acceptances are only weakly correlated, so the binomial error is about right.
        let (error, trend) =
            (view.acceptance().standard_error(), self.rates.iter().map(|each| each.1));
        report.results.insert(
            0,
            Entry::new("acceptance", "accepted", rate).mcse("acceptance_mcse", error).trend(trend),
        );
        report.results.insert(
            1,
            Entry::new("rejection", "rejected", 1.0 - rate).mcse("rejection_mcse", error),
        );
        if plan.kernel.increments == 1 {
            let step = view.chains.iter().map(|chain| chain.walk.step(0)).sum::<f64>()
                / view.chains.len() as f64;
            report.add(if plan.steps == [Steps::Tuned] {
                Entry::new("step", "step", step)
            } else {
                Entry::unlisted("step", step)
            });
        }
    }
}

/// Says which way to move a random walk's step, and says it first if the chains are in trouble.
fn advise_on_step(view: &View, report: &mut Report) {
    let (plan, acceptance) = (view.plan, view.acceptance());
    let (low, high) = if plan.kernel.increments == 1 { (0.2, 0.6) } else { (0.15, 0.5) };
    let is_judged = plan.kernel.increments > 0 && !view.is_warming_up() && acceptance.trials >= 200;
    if !is_judged || (low..=high).contains(&acceptance.rate()) {
        return;
    }
    let (size, way) =
        if acceptance.rate() < low { ("large", "smaller") } else { ("small", "larger") };
    let remedy = match plan.steps[0] {
        Steps::Tuned => "Give a longer --warmup to tune it in, or a --step".to_owned(),
        Steps::Fixed(_) => format!("Make --step {way}"),
    };
    let advice = format!(
        "The step is too {size}: {} of proposals are accepted.",
        percent(acceptance.rate())
    );
    let usual =
        format!("A random walk here does best accepting {} to {}", percent(low), percent(high));
    if report.notes.iter().any(|note| matches!(note.code, "not-converged" | "low-ess")) {
        report.summary = format!("{advice} {}", report.summary);
    }
    report.note("step-size", format!("{advice} {usual}. {remedy}."));
}

fn number(report: &Report, key: &str) -> f64 {
    report.find(key).map_or(f64::NAN, |value| value.number())
}

fn comparison(views: &[View], reports: &[Report]) -> Table {
    let columns = vec![
        Column::new("acceptance", "accepted").decimals(2),
        Column::new("min_ess_bulk", "ESS").decimals(0),
        Column::new("max_rhat", "R-hat").decimals(3),
        Column::new("rejection", "rejected").decimals(2),
    ];
    let mut table = Table::new("steps", "step", columns);
    for (index, (view, report)) in views.iter().zip(reports).enumerate() {
        let rate = view.acceptance().rate();
        let cells = [rate, number(report, "min_ess_bulk"), number(report, "max_rhat"), 1.0 - rate];
        table.add(figures::step_name(view.plan.steps[index]), Ink::Series(index), cells);
    }
    table
}

fn add_notes(view: &View, report: &mut Report) {
    let plan = view.plan;
    if view.is_warming_up() {
        let rhat = number(report, "max_rhat");
        let so_far = if rhat.is_nan() {
            String::new()
        } else {
            format!("; R-hat so far is {}", significant(rhat, 3))
        };
        report.summary = format!("Warming up: these draws will be discarded{so_far}.");
        report.notes.retain(|note| note.code == "not-converged");
        report.note(
            "warming-up",
            "The chains are still in warm-up, and these numbers are of its draws.",
        );
    }
    let has_huge_step = |chain: &&Chain| {
        (0..plan.kernel.increments).any(|parameter| chain.walk.step(parameter) > 1e12)
    };
    if plan.steps == [Steps::Tuned]
        && number(report, "max_rhat") > 1.5
        && view.chains.iter().any(has_huge_step)
    {
        report.summary =
            "The chains are running away: the target may not be integrable.".to_owned();
        let remedy = "Check its sign, and state any bounds, as in `x ~ uniform(0, 1); …`.";
        report
            .notes
            .insert(0, Note { code: "runaway", message: format!("{} {remedy}", report.summary) });
    }
    if plan.is_thinned_to_fit {
        let every = brief(plan.thin as f64);
        report.note(
            "thinned",
            format!("One iteration in {every} is kept, so that the draws fit in --memory."),
        );
        report.chosen.push(("thin", plan.thin.to_string()));
    }
    report.notes.extend(plan.notes.iter().cloned());
}
