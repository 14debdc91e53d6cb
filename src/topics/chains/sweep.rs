//! The diagnostics of every parameter, refreshed a slice at a time.
//!
//! A sweep over twenty thousand parameters takes seconds, so it can be left and taken up again.
//! Until it ends, the rows that it has not reached keep their earlier values.

use rayon::prelude::*;

use super::Draws;
use crate::error::Result;
use crate::stats::diagnostics::{Summarizer, Summary};
use crate::task::Task;

#[derive(Default)]
pub(super) struct Sweep {
    /// By parameter. During the first sweep, only as far as it has come.
    pub summaries: Vec<Summary>,
    /// The draws from each chain that the latest sweep uses.
    pub length: usize,
    /// The sweep under way, and the parameter that it has reached.
    ongoing: Option<(Summarizer, usize)>,
}

impl Sweep {
    /// Whether every summary is of all the draws.
    pub fn is_current(&self, draws: &dyn Draws) -> bool {
        let whole = self.ongoing.is_none() && self.summaries.len() == draws.names().len();
        whole && self.length == draws.length()
    }

    /// Whether a running screen should go on with a sweep, or start one. The costlier a sweep, the
    /// more the chains must have grown since the last.
    pub fn is_due(&self, draws: &dyn Draws) -> bool {
        let growth = match draws.length() * draws.chains() * draws.names().len() {
            0..50_000 => 1.0,
            50_000..2_000_000 => 1.2,
            2_000_000..10_000_000 => 2.0,
            _ => 8.0,
        };
        let grown = draws.length() as f64 >= growth * self.length as f64;
        self.ongoing.is_some() || (grown && !self.is_current(draws))
    }

    /// Forgets a sweep of fewer draws than there are now.
    pub fn abandon_if_behind(&mut self, draws: &dyn Draws) {
        if self.length != draws.length() {
            self.ongoing = None;
        }
    }

    /// Summarises the next parameters, about `budget` draws of them and at least one for each
    /// thread. Returns whether that ended the sweep.
    pub fn advance(
        &mut self,
        draws: &dyn Draws,
        probabilities: &[f64],
        budget: usize,
        task: &Task,
    ) -> Result<bool> {
        const OVERHEAD: usize = 100;
        self.ongoing.take_if(|_| self.length > draws.length());
        let (parameters, chains) = (draws.names().len(), draws.chains());
        let (summarizer, next) = self.ongoing.get_or_insert_with(|| {
            self.length = draws.length();
            (Summarizer::new(chains, self.length, parameters, probabilities), 0)
        });
        let count = (budget / (chains * self.length + OVERHEAD)).max(rayon::current_num_threads());
        let slice = *next..parameters.min(next.saturating_add(count));
        let summarize = |parameter| {
            let chains: Vec<&[f64]> =
                draws.of(parameter).iter().map(|chain| &chain[..self.length]).collect();
            summarizer.summarize(&chains, task)
        };
        let fresh: Vec<Summary> =
            slice.clone().into_par_iter().map(summarize).collect::<Result<_>>()?;
        self.summaries.splice(slice.start..slice.end.min(self.summaries.len()), fresh);
        *next = slice.end;
        Ok(self.ongoing.take_if(|(_, next)| *next == parameters).is_some())
    }
}
