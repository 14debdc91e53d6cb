//! Convergence diagnostics of Markov chains: Gelman and Rubin (1992), and Vehtari, Gelman, Simpson,
//! Carpenter and Bürkner (2021), as R's posterior 1.4 computes them. No library has them all, or
//! fast enough to refresh while chains run.
//!
//! Every function takes the chains of one quantity, and cuts them to the shortest.

mod autocovariance;
mod ess;
mod fourier;
mod ranks;
mod rhat;
mod sort;
mod summary;

use rayon::prelude::*;

use crate::stats::Moments;

pub use autocovariance::autocorrelation;
pub use ranks::rank_histograms;
pub use rhat::{Variances, variances_by_iteration};
pub use summary::{MIN_DRAWS, Summarizer, Summary, Trouble};

/// Long loops look at their task after this many draws.
const CHUNK: usize = 1 << 16;

/// How many chains of this length are worth handing to another thread.
fn worth_a_thread(length: usize) -> usize {
    CHUNK.div_ceil(length.max(1))
}

fn moments_of(chains: &[&[f64]]) -> Vec<Moments> {
    chains
        .par_iter()
        .with_min_len(worth_a_thread(shortest(chains)))
        .map(|chain| Moments::of(chain))
        .collect()
}

fn shortest(chains: &[&[f64]]) -> usize {
    chains.iter().map(|chain| chain.len()).min().unwrap_or(0)
}

fn equal_lengths<'a>(chains: &[&'a [f64]]) -> Vec<&'a [f64]> {
    let length = shortest(chains);
    chains.iter().map(|chain| &chain[..length]).collect()
}

/// The first and second half of each chain. An odd chain loses its middle draw.
fn halves<'a>(chains: &[&'a [f64]]) -> Vec<&'a [f64]> {
    let split = |chain: &&'a [f64]| [&chain[..chain.len() / 2], &chain[chain.len().div_ceil(2)..]];
    chains.iter().flat_map(split).collect()
}
