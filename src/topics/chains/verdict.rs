//! What the diagnostics of all the parameters come to: an order, notes, and one sentence.

use crate::report::Report;
use crate::report::number::{count, fixed};
use crate::stats::diagnostics::{MIN_DRAWS, Summary, Trouble};

/// The limits that Vehtari et al. (2021) advise.
pub(super) const MAX_RHAT: f64 = 1.01;
const MIN_ESS_PER_CHAIN: f64 = 100.0;

/// A parameter's name and diagnostics.
pub(super) type Named<'a> = (&'a str, &'a Summary);

pub(super) struct Verdict<'a> {
    /// The parameters that count, worst first.
    pub judged: Vec<Named<'a>>,
    /// Those with one value in all chains, provided that another moves.
    pub constant: Vec<Named<'a>>,
    /// The sampler's own columns.
    pub sampler: Vec<Named<'a>>,
    chains: usize,
}

impl<'a> Verdict<'a> {
    pub fn of(names: &'a [String], summaries: &'a [Summary], chains: usize) -> Self {
        let all = names.iter().map(String::as_str).zip(summaries);
        let (sampler, own): (Vec<_>, Vec<_>) =
            all.partition(|(name, _)| name.ends_with("__") && *name != "lp__");
        let (mut constant, mut judged): (Vec<_>, Vec<_>) =
            own.into_iter().partition(|(_, summary)| summary.trouble == Some(Trouble::Constant));
        if judged.iter().all(|(_, summary)| summary.trouble == Some(Trouble::NotFinite)) {
            judged.append(&mut constant);
        }
        judged.sort_by(|a, b| badness(b.1).total_cmp(&badness(a.1)));
        Self { judged, constant, sampler, chains }
    }

    fn those(&self, test: impl Fn(&Summary) -> bool) -> Vec<Named<'a>> {
        self.judged.iter().filter(|(_, summary)| test(summary)).copied().collect()
    }

    /// The extreme of a diagnostic where it is defined, and NaN while a chain is stuck.
    fn extreme(&self, of: fn(&Summary) -> f64, pick: fn(f64, f64) -> f64) -> f64 {
        if self.judged.iter().any(|(_, summary)| is_stuck(summary)) {
            return f64::NAN;
        }
        self.judged.iter().map(|(_, summary)| of(summary)).fold(f64::NAN, pick)
    }

    pub fn max_rhat(&self) -> f64 {
        self.extreme(|summary| summary.rhat, f64::max)
    }

    pub fn min_ess_bulk(&self) -> f64 {
        self.extreme(|summary| summary.ess_bulk, f64::min)
    }

    /// Adds the notes, the gravest first, and makes the gravest finding the summary.
    pub fn explain(&self, report: &mut Report) {
        let findings = [
            ("not-converged", self.stuck().or_else(|| self.disagreeing())),
            ("few-draws", self.too_short()),
            ("not-finite", self.not_finite()),
            ("low-ess", self.low_ess()),
        ];
        for (code, finding) in findings {
            let Some(Finding { summary, note }) = finding else { continue };
            report.note(code, note);
            if report.summary.is_empty() {
                report.summary = summary;
            }
        }
        if let Some(note) = self.undefined() {
            report.note("undefined", note);
        }
        if report.summary.is_empty() {
            report.summary = match self.max_rhat().is_nan() {
                true => "There is no R-hat to judge by yet.".to_owned(),
                false => format!("{} agree: no R-hat exceeds {MAX_RHAT}.", self.subject()),
            };
        }
        if self.chains == 1 && !self.judged.is_empty() {
            let message = "With one chain, R-hat compares its two halves, and the classic R-hat \
                           is undefined. A single chain cannot show a mode that it never found.";
            report.note("one-chain", message);
        }
        if !self.constant.is_empty() {
            let names = listed(&self.constant);
            report.note(
                "constant",
                format!("Left out of the verdict, with one value throughout: {names}."),
            );
        }
    }

    fn subject(&self) -> &'static str {
        if self.chains == 1 { "The chain's halves" } else { "The chains" }
    }

    fn stuck(&self) -> Option<Finding> {
        let stuck = self.those(is_stuck);
        let names = listed(&stuck);
        let summary = match stuck.first()?.1.trouble {
            Some(Trouble::Stuck(chain)) => {
                format!("Chain {} is stuck: it never moves in {names}.", chain + 1)
            }
            _ => format!("Every chain is stuck: none moves in {names}."),
        };
        let note = format!(
            "A stuck chain leaves R-hat and ESS undefined for {names}. Check the start and the step size."
        );
        Some(Finding { summary, note })
    }

    fn disagreeing(&self) -> Option<Finding> {
        let high = self.those(|summary| summary.rhat > MAX_RHAT);
        let (name, worst) = high.first()?;
        let (subject, rhat, names) = (self.subject(), fixed(worst.rhat, 3), listed(&high));
        Some(Finding {
            summary: format!("{subject} disagree: R-hat is {rhat} for {name}."),
            note: format!(
                "R-hat exceeds {MAX_RHAT} for {names}. Run for longer, or change the sampler or the parameterisation."
            ),
        })
    }

    fn too_short(&self) -> Option<Finding> {
        self.those(|summary| summary.trouble == Some(Trouble::TooShort)).first()?;
        Some(Finding {
            summary: "There are too few draws to judge yet.".to_owned(),
            note: format!("R-hat, ESS and MCSE need {MIN_DRAWS} draws from each chain."),
        })
    }

    fn not_finite(&self) -> Option<Finding> {
        let gapped = self.those(|summary| summary.trouble == Some(Trouble::NotFinite));
        let names = (!gapped.is_empty()).then(|| listed(&gapped))?;
        Some(Finding {
            summary: format!("Some draws of {names} are missing or infinite."),
            note: format!(
                "A missing or infinite draw leaves the diagnostics of {names} undefined. The other parameters keep every draw."
            ),
        })
    }

    fn low_ess(&self) -> Option<Finding> {
        let wanted = MIN_ESS_PER_CHAIN * self.chains as f64;
        let ess = |summary: &Summary| summary.ess_bulk.min(summary.ess_tail);
        let low = self.those(|summary| ess(summary) < wanted);
        let (name, worst) = low.iter().min_by(|a, b| ess(a.1).total_cmp(&ess(b.1)))?;
        let (least, names) = (fixed(ess(worst), 0), listed(&low));
        let part = if worst.ess_tail < worst.ess_bulk { "the tails of " } else { "" };
        Some(Finding {
            summary: format!(
                "More draws are needed: for {part}{name} they are worth {least} independent ones."
            ),
            note: format!(
                "The bulk or tail ESS is under {wanted} ({MIN_ESS_PER_CHAIN} a chain) for {names}. Take more draws."
            ),
        })
    }

    fn undefined(&self) -> Option<String> {
        let tied =
            self.those(|s| s.trouble.is_none() && (s.rhat + s.ess_tail + s.mcse_mean).is_nan());
        let names = (!tied.is_empty()).then(|| listed(&tied))?;
        Some(format!(
            "Some diagnostics of {names} are undefined. That happens when many draws tie, so that \
             none lies above the 95% quantile or all lie equally far from the median."
        ))
    }
}

/// One trouble, as the sentence that sums up a run and as a note with the remedy.
struct Finding {
    summary: String,
    note: String,
}

fn is_stuck(summary: &Summary) -> bool {
    matches!(summary.trouble, Some(Trouble::Stuck(_) | Trouble::Constant))
}

/// R-hat, or worse than any R-hat where there is none. Chains that are merely short are not bad.
fn badness(summary: &Summary) -> f64 {
    match summary.rhat {
        _ if is_stuck(summary) => f64::INFINITY,
        _ if summary.trouble == Some(Trouble::TooShort) => 0.0,
        rhat if rhat.is_nan() => f64::MAX,
        rhat => rhat,
    }
}

/// Whether a row is marked as at fault.
pub(super) fn is_at_fault(summary: &Summary) -> bool {
    badness(summary) > MAX_RHAT
}

/// "a, b, c and 12 more".
fn listed(rows: &[Named]) -> String {
    const SHOWN: usize = 3;
    let names: Vec<&str> = rows.iter().take(SHOWN).map(|(name, _)| *name).collect();
    match rows.len() - names.len() {
        0 => names.join(", "),
        more => format!("{} and {} more", names.join(", "), count(more as u64)),
    }
}

/// Fails the report's check if the R-hat of its worst parameter exceeds `limit` or is undefined.
pub fn check_rhat(report: &mut Report, limit: f64) {
    let worst = report.tables.first().and_then(|table| {
        let name = &table.rows.first()?.name;
        Some((name, table.cell(name, "rhat")?.number()))
    });
    report.failed_check = match worst {
        Some((_, rhat)) if rhat <= limit => None,
        Some((name, rhat)) => {
            Some(format!("R-hat is {} for {name}, and --max-rhat is {limit}", fixed(rhat, 4)))
        }
        None => Some("there is no R-hat to check against --max-rhat".to_owned()),
    };
}
