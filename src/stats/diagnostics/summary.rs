//! All the diagnostics of one quantity.

use super::ess::ess;
use super::ranks::{Scores, folded_rhat, normal_scores};
use super::rhat::{Variances, merged};
use super::sort::Sorted;
use super::{equal_lengths, halves, moments_of, shortest};
use crate::error::Result;
use crate::math::sums::count_of;
use crate::stats::Moments;
use crate::task::Task;
use crate::{refuse, vectorized};

/// A split chain needs three draws for its autocorrelation.
pub const MIN_DRAWS: usize = 6;

/// What is undefined is NaN.
#[derive(Clone, Debug)]
pub struct Summary {
    pub mean: f64,
    pub sd: f64,
    /// At the probabilities asked for, by R's type 7.
    pub quantiles: Vec<f64>,
    /// sd/√ESS, with the ESS of the draws themselves.
    pub mcse_mean: f64,
    /// The ESS of the normal scores of the split chains.
    pub ess_bulk: f64,
    /// The lesser ESS of the indicators of lying below the 5% and the 95% quantile.
    pub ess_tail: f64,
    /// The greater split R-hat of the normal scores of x and of |x − median|.
    pub rhat: f64,
    /// Gelman and Rubin's R-hat of the chains split in two; posterior's `rhat_basic`.
    pub rhat_split: f64,
    /// Gelman and Rubin's R-hat of the whole chains.
    pub rhat_classic: f64,
    /// Why the MCSE, ESS and R-hat are all undefined, if they are.
    pub trouble: Option<Trouble>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// The chains have fewer than [`MIN_DRAWS`] draws each.
    TooShort,
    /// A draw is missing or infinite. The mean, sd and quantiles are undefined too.
    NotFinite,
    /// Every draw of every chain is the same.
    Constant,
    /// This chain, counted from 0, never moves.
    Stuck(usize),
}

/// Summarises quantities with the same number of draws, which share a table of normal scores.
pub struct Summarizer {
    probabilities: Vec<f64>,
    scores: Scores,
    draws: usize,
}

impl Summarizer {
    /// For about `quantities` quantities, each with `chains` chains of `draws` draws.
    pub fn new(chains: usize, draws: usize, quantities: usize, probabilities: &[f64]) -> Self {
        let ranked = chains * (draws / 2 * 2);
        let scores = Scores::new(ranked, quantities);
        Self { probabilities: probabilities.to_vec(), scores, draws: chains * draws }
    }

    /// Fails if cancelled, or if the chains are not of the size given to [`Self::new`].
    pub fn summarize(&self, chains: &[&[f64]], task: &Task) -> Result<Summary> {
        let chains = equal_lengths(chains);
        if chains.len() * shortest(&chains) != self.draws || self.draws >= u32::MAX as usize {
            refuse!("diagnostics need chains of one length, with under 4 billion draws in all");
        }
        let moments = moments_of(&chains);
        let (all, trouble) = (merged(&moments), trouble(&chains, &moments));
        let mut summary = Summary::undefined(self.probabilities.len(), trouble);
        if self.draws == 0 || trouble == Some(Trouble::NotFinite) {
            return Ok(summary);
        }
        (summary.mean, summary.sd) = (all.mean(), all.sd());
        let halves = halves(&chains);
        let (sorted, unranked) = rayon::join(
            || Sorted::new(&chains, task),
            || trouble.is_none().then(|| ess_and_rhat(&halves, task)).transpose(),
        );
        let sorted = sorted?;
        summary.quantiles = self.probabilities.iter().map(|&p| sorted.quantile(p)).collect();
        if let Some((ess, rhat)) = unranked? {
            (summary.mcse_mean, summary.rhat_split) = (all.sd() / ess.sqrt(), rhat);
            summary.rhat_classic = Variances::of(&moments).rhat();
            self.add_ranked(&mut summary, &halves, &sorted, task)?;
        }
        Ok(summary)
    }

    fn add_ranked(
        &self,
        summary: &mut Summary,
        halves: &[&[f64]],
        sorted: &Sorted,
        task: &Task,
    ) -> Result<()> {
        let bulk = || {
            let scores = normal_scores(sorted, &self.scores, task)?;
            ess_and_rhat(&scores.chunks(sorted.half).collect::<Vec<_>>(), task)
        };
        let tail = |probability| {
            let quantile = sorted.quantile(probability);
            ess(halves, move |x| if x <= quantile { 1.0 } else { 0.0 }, task)
        };
        let tails = || rayon::join(|| tail(0.05), || tail(0.95));
        let (bulk, (folded, (lower, upper))) =
            rayon::join(bulk, || rayon::join(|| folded_rhat(sorted, &self.scores, task), tails));
        let ((ess_bulk, rhat), folded, lower, upper) = (bulk?, folded?, lower?, upper?);
        summary.ess_bulk = ess_bulk;
        // As in R, the greater or lesser of two is undefined if either is.
        summary.rhat = if rhat.is_nan() || rhat > folded { rhat } else { folded };
        summary.ess_tail = if lower.is_nan() || lower < upper { lower } else { upper };
        Ok(())
    }
}

impl Summary {
    fn undefined(quantiles: usize, trouble: Option<Trouble>) -> Self {
        Self {
            mean: f64::NAN,
            sd: f64::NAN,
            quantiles: vec![f64::NAN; quantiles],
            mcse_mean: f64::NAN,
            ess_bulk: f64::NAN,
            ess_tail: f64::NAN,
            rhat: f64::NAN,
            rhat_split: f64::NAN,
            rhat_classic: f64::NAN,
            trouble,
        }
    }
}

fn ess_and_rhat(halves: &[&[f64]], task: &Task) -> Result<(f64, f64)> {
    Ok((ess(halves, |x| x, task)?, Variances::of(&moments_of(halves)).rhat()))
}

fn trouble(chains: &[&[f64]], moments: &[Moments]) -> Option<Trouble> {
    let has_gap = |(chain, moments): (&&[f64], &Moments)| {
        !moments.variance().is_finite() && chain.iter().any(|draw| !draw.is_finite())
    };
    if chains.iter().zip(moments).any(has_gap) {
        return Some(Trouble::NotFinite);
    }
    if shortest(chains) < MIN_DRAWS {
        return Some(Trouble::TooShort);
    }
    // Rounding alone moves the diagonal of a correlation matrix.
    let stays = |chain: &[f64], at: f64| {
        chain.iter().all(|draw| (draw - at).abs() <= 4.0 * f64::EPSILON * at.abs())
    };
    if chains.iter().all(|chain| stays(chain, chains[0][0])) {
        return Some(Trouble::Constant);
    }
    // A chain that has missed a rare event is not stuck: the others hold its value nearly always.
    let is_usual = |value: f64| {
        let share = |chain: &&[f64]| {
            vectorized!(count_of(chain, |x| x == value)) as f64 / chain.len() as f64
        };
        value.fract() == 0.0 && chains.iter().all(|chain| share(chain) >= 0.8)
    };
    chains
        .iter()
        .position(|chain| stays(chain, chain[0]) && !is_usual(chain[0]))
        .map(Trouble::Stuck)
}
