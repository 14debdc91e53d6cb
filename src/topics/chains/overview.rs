//! The results, tables, notes and verdict that every topic with chains reports.

use super::Draws;
use super::figures::{self, Standard};
use super::sweep::Sweep;
use super::verdict::{Named, Verdict, is_at_fault};
use crate::engine::{Checkpointed, Detail, Kind, Request, Setting, Settings, parse_numbers};
use crate::error::Result;
use crate::refuse;
use crate::report::number::significant;
use crate::report::{Column, Entry, Ink, Report, Table};
use crate::stats::diagnostics::MIN_DRAWS;
use crate::task::Task;

pub const QUANTILES: Setting =
    Setting::new("quantiles", Kind::Text, "More quantiles for the table: 0.1,0.9 adds q10 and q90")
        .advanced();

const USUAL_QUANTILES: [f64; 3] = [0.05, 0.5, 0.95];

/// About 20 ms of diagnostics, in draws.
const SLICE: usize = 1 << 19;

/// The diagnostics of growing chains. If earlier draws change, [`Overview::reset`] it.
#[derive(Default)]
pub struct Overview {
    probabilities: Vec<f64>,
    sweep: Sweep,
    /// The report on the sweep as it stands, since twenty thousand rows take a while to lay out.
    latest: Option<Report>,
    /// The length, largest R-hat and least ESS at the end of earlier sweeps.
    history: Vec<(usize, f64, f64)>,
    /// The figures of one parameter.
    figures: (usize, Checkpointed<Standard>),
}

impl Overview {
    /// For a topic that lists [`QUANTILES`] among its settings.
    pub fn new(settings: &Settings) -> Result<Self> {
        let mut probabilities = USUAL_QUANTILES.to_vec();
        settings.read_optional("quantiles", |text| {
            for probability in parse_numbers(text)? {
                if !(0.0..=1.0).contains(&probability) {
                    refuse!("--quantiles takes probabilities from 0 to 1, not {probability}");
                }
                if !probabilities
                    .iter()
                    .any(|&known| quantile_key(known) == quantile_key(probability))
                {
                    probabilities.push(probability);
                }
            }
            Ok(())
        })?;
        Ok(Self { probabilities, ..Self::default() })
    }

    pub fn reset(&mut self) {
        *self = Self { probabilities: std::mem::take(&mut self.probabilities), ..Self::default() };
    }

    /// Whether the table is of all the draws so far.
    pub fn is_current(&self, draws: &dyn Draws) -> bool {
        self.sweep.is_current(draws)
    }

    /// Does about 20 ms of the work of bringing the table up to date.
    pub fn catch_up(&mut self, draws: &dyn Draws, task: &Task) -> Result<()> {
        self.advance(draws, SLICE, task)
    }

    /// Drops work on fewer draws than there are now, once no more will come.
    pub fn skip_ahead(&mut self, draws: &dyn Draws) {
        self.sweep.abandon_if_behind(draws);
    }

    fn advance(&mut self, draws: &dyn Draws, budget: usize, task: &Task) -> Result<()> {
        if self.is_current(draws) {
            return Ok(());
        }
        self.latest = None;
        let ended = self.sweep.advance(draws, &self.probabilities, budget, task)?;
        let length = self.sweep.length;
        if ended
            && length >= MIN_DRAWS
            && self.history.last().is_none_or(|(before, ..)| length > before + before / 8)
        {
            let verdict = Verdict::of(draws.names(), &self.sweep.summaries, draws.chains());
            self.history.push((length, verdict.max_rhat(), verdict.min_ess_bulk()));
        }
        Ok(())
    }

    /// The results `max_rhat`, `min_ess_bulk`, `chains` and `draws`, the table of parameters, the
    /// notes and the summary. The topic adds its figures and its account.
    pub fn report(&mut self, draws: &dyn Draws, detail: Detail, task: &Task) -> Report {
        // The caller discards the report of a cancelled task.
        if detail == Detail::Exact {
            self.skip_ahead(draws);
            self.advance(draws, usize::MAX, task).ok();
        } else if self.sweep.is_due(draws) {
            self.catch_up(draws, task).ok();
        }
        let mut report = self.latest.take().unwrap_or_else(|| self.lay_out(draws));
        self.latest = Some(report.clone());
        report.add(Entry::new("chains", "chains", draws.chains()));
        report.add(Entry::new("draws", "draws", draws.chains() * draws.length()));
        report
    }

    fn lay_out(&self, draws: &dyn Draws) -> Report {
        let verdict = Verdict::of(draws.names(), &self.sweep.summaries, draws.chains());
        let mut report = Report::default();
        let (rhats, sizes): (Vec<f64>, Vec<f64>) = self
            .history
            .iter()
            .filter(|_| self.history.len() > 2)
            .map(|each| (each.1, each.2))
            .unzip();
        report
            .add(Entry::new("max_rhat", "max R-hat", verdict.max_rhat()).decimals(3).trend(rhats));
        report.add(
            Entry::new("min_ess_bulk", "min ESS", verdict.min_ess_bulk()).decimals(0).trend(sizes),
        );
        let mut parameters = self.table("parameters", "parameter", &verdict.judged, true);
        // One chain has no classic R-hat, and a note says so.
        for column in parameters.columns.iter_mut().filter(|each| each.key == "rhat_classic") {
            column.label.take_if(|_| draws.chains() == 1);
        }
        report.add_table(parameters);
        for (key, rows) in [("constant", &verdict.constant), ("sampler", &verdict.sampler)] {
            if !rows.is_empty() {
                report.add_table(self.table(key, key, rows, false));
            }
        }
        verdict.explain(&mut report);
        report
    }

    /// Rows that are not judged show only where their draws lie.
    fn table(&self, key: &'static str, heading: &str, rows: &[Named], judged: bool) -> Table {
        let diagnostic = |key, label, decimals| match judged {
            true => Column::new(key, label).decimals(decimals),
            false => Column::unlisted(key),
        };
        let mut columns = vec![
            Column::new("mean", "mean").mcse("mcse_mean"),
            diagnostic("rhat", "R-hat", 3),
            diagnostic("ess_bulk", "ESS", 0),
            Column::new("sd", "sd").rounded_by("mcse_mean"),
        ];
        let quantile =
            |&p: &f64| Column::new(quantile_key(p), quantile_key(p)).rounded_by("mcse_mean");
        columns.extend(self.probabilities.iter().map(quantile));
        columns.extend([
            diagnostic("ess_tail", "tail ESS", 0),
            diagnostic("rhat_split", "split", 3),
            diagnostic("rhat_classic", "classic", 3),
            Column::unlisted("mcse_mean"),
        ]);
        let mut table = Table { selectable: judged, ..Table::new(key, heading, columns) };
        for (name, row) in rows {
            let first = [row.mean, row.rhat, row.ess_bulk, row.sd];
            let last = [row.ess_tail, row.rhat_split, row.rhat_classic, row.mcse_mean];
            let ink = if judged && is_at_fault(row) { Ink::Alert } else { Ink::Plain };
            table.add(*name, ink, first.iter().chain(&row.quantiles).chain(&last).copied());
        }
        table
    }

    /// The parameter that the figures show: the chosen row, or else the first of the last report.
    pub fn focus(&self, draws: &dyn Draws, request: &Request) -> Option<usize> {
        let position = |name: &String| draws.names().iter().position(|each| each == name);
        let worst = || Some(&self.latest.as_ref()?.tables.first()?.rows.first()?.name);
        let chosen = request.focus.as_ref().and_then(position).or_else(|| position(worst()?));
        chosen.or((!draws.names().is_empty()).then_some(0))
    }

    /// The figures of one parameter, other than its traces, as of a recent checkpoint.
    pub fn figures(
        &mut self,
        draws: &dyn Draws,
        parameter: usize,
        detail: Detail,
        task: &Task,
    ) -> Standard {
        if self.figures.0 != parameter {
            self.figures = (parameter, Checkpointed::default());
        }
        let compute = || figures::standard(draws, parameter, task);
        self.figures.1.get(draws.length() as u64, detail, task, compute).clone()
    }
}

/// `q5` for 0.05, and `q2.5` for 0.025.
fn quantile_key(probability: f64) -> String {
    format!("q{}", significant(100.0 * probability, 9))
}
