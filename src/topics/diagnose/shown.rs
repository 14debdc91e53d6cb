//! The draws that `diagnose` shows, and what it says of them beyond the shared report.

use crate::data::Chains;
use crate::report::number::{brief, count, fixed, listed, percent};
use crate::report::{Entry, Figure, Ink, Mark, Report};
use crate::stats::diagnostics::{MIN_DRAWS, Variances};
use crate::topics::chains::{Draws, figures};

/// The first `length` kept draws of each chain.
pub struct Shown {
    pub chains: Chains,
    pub length: usize,
}

impl Draws for Shown {
    fn names(&self) -> &[String] {
        if self.chains() == 0 { &[] } else { self.chains.names() }
    }

    fn chains(&self) -> usize {
        self.chains.chains()
    }

    fn kept(&self, parameter: usize, chain: usize) -> &[f64] {
        &self.chains.draws(parameter, chain).1[..self.length]
    }

    /// Its wild first draws would flatten the traces, so it is shown only while there is no more.
    fn warmup(&self, parameter: usize, chain: usize) -> &[f64] {
        if self.length == 0 { self.chains.draws(parameter, chain).0 } else { &[] }
    }
}

impl Shown {
    /// The chain and iteration, from 0, of each draw where a column of the sampler passes a test.
    pub fn flagged(&self, column: &str, test: impl Fn(f64) -> bool) -> Option<Vec<(usize, usize)>> {
        let chains = self.of(self.names().iter().position(|name| name == column)?);
        let places =
            (0..chains.len()).flat_map(|chain| (0..self.length).map(move |at| (chain, at)));
        Some(places.filter(|&(chain, at)| test(chains[chain][at])).collect())
    }

    /// "15 of 1,204 draws (1.25%)".
    fn share(&self, some: usize) -> String {
        let all = self.chains() * self.length;
        format!(
            "{} of {} draws ({})",
            count(some as u64),
            count(all as u64),
            percent(some as f64 / all as f64)
        )
    }

    /// Stan's warnings: divergences, and trajectories cut short.
    pub fn add_warnings(&self, report: &mut Report, divergent: Option<usize>) {
        report.add(match divergent {
            Some(divergent) => Entry::new("divergences", "divergent", divergent),
            None => Entry::unlisted("divergences", 0_u64),
        });
        if let Some(divergent @ 1..) = divergent {
            let sentence = format!("Divergences: {}.", count(divergent as u64));
            let remedy = "The sampler cannot enter some region, so estimates may be biased. \
                          Raise adapt_delta, or reparameterise.";
            report.note("divergences", format!("{} diverged. {remedy}", self.share(divergent)));
            report.summary = match report.notes.iter().any(|note| note.code == "not-converged") {
                true => format!("{} {sentence}", report.summary),
                false => format!("{sentence} {}", report.summary),
            };
        }
        let Some(limit) = self.chains.max_depth() else { return };
        let deep = self.flagged("treedepth__", |depth| depth >= limit as f64).unwrap_or_default();
        if !deep.is_empty() {
            let share = self.share(deep.len());
            report.note("max-treedepth", format!("{share} hit the tree depth of {limit}. That slows the sampler, but does not bias it."));
        }
    }

    /// The latest draws of a parameter, and its split R-hat worked out.
    pub fn account(&self, parameter: usize) -> Vec<String> {
        let (name, chains, n) = (&self.names()[parameter], self.of(parameter), self.length);
        let latest: Vec<f64> = chains.iter().filter_map(|chain| chain.last().copied()).collect();
        let mut lines =
            vec![format!("Draw {} of {name}, by chain: {}.", count(n as u64), listed(&latest, 6))];
        if n >= MIN_DRAWS {
            let split = Variances::of_split(&chains);
            let (within, between, half) = (brief(split.within), brief(split.between), split.draws);
            let rhat = fixed(split.rhat(), 3);
            lines.push(format!("Half-chains of {half}: variance within W = {within}, of their means B/n = {between}."));
            lines.push(format!(
                "Split R-hat = √(({}/{half} × {within} + {between}) / {within}) = {rhat}.",
                half - 1
            ));
        }
        lines
    }

    /// The traces, with a mark on each divergence.
    pub fn traces(&self, parameter: usize, divergent: &[(usize, usize)]) -> Figure {
        const MARKS: usize = 100;
        let mut figure = figures::traces(self, parameter);
        for own in
            divergent.chunk_by(|a, b| a.0 == b.0).filter(|own| own[0].0 < figures::MAX_CHAINS)
        {
            let point =
                |&(chain, at): &(usize, usize)| (at as f64 + 1.0, self.kept(parameter, chain)[at]);
            let points = own.iter().step_by(own.len().div_ceil(MARKS)).map(point).collect();
            figure =
                figure.with(Ink::Alert, Mark::Markers(points)).in_lane(own[0].0).named("divergent");
        }
        figure
    }
}
