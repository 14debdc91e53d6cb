//! R-hat: how much wider the chains are together than each is alone.

use super::{equal_lengths, halves, moments_of, shortest};
use crate::stats::{Merge, Moments};

/// The two variances that R-hat compares, for chains of `draws` draws each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variances {
    pub draws: usize,
    /// W, the mean of the chains' variances.
    pub within: f64,
    /// B/n, the variance of the chains' means. NaN for a single chain.
    pub between: f64,
}

impl Variances {
    pub fn of(chains: &[Moments]) -> Self {
        let means: Vec<f64> = chains.iter().map(Moments::mean).collect();
        Self {
            draws: chains.first().map_or(0, |chain| chain.count as usize),
            within: chains.iter().map(Moments::variance).sum::<f64>() / chains.len() as f64,
            between: Moments::of(&means).variance(),
        }
    }

    /// Of the chains split in two.
    pub fn of_split(chains: &[&[f64]]) -> Self {
        Self::of(&moments_of(&halves(&equal_lengths(chains))))
    }

    /// (n − 1)/n · W + B/n, which overestimates the target's variance until the chains have mixed.
    pub fn pooled(&self) -> f64 {
        (self.draws as f64 - 1.0) / self.draws as f64 * self.within + self.between
    }

    pub fn rhat(&self) -> f64 {
        (self.pooled() / self.within).sqrt()
    }
}

/// The variances of the split chains as they stood at about 60 evenly spaced iterations. Each
/// stands for twice its `draws` iterations.
pub fn variances_by_iteration(chains: &[&[f64]]) -> Vec<Variances> {
    const SEGMENTS: usize = 120;
    let length = shortest(chains);
    let segment = (length / SEGMENTS).max(1);
    let segments =
        |chain: &&[f64]| chain[..length].chunks_exact(segment).map(Moments::of).collect();
    let segments: Vec<Vec<Moments>> = chains.iter().map(segments).collect();
    let at = |half: usize| {
        let halves = segments.iter().flat_map(|chain| chain[..2 * half].chunks(half).map(merged));
        Variances::of(&halves.collect::<Vec<_>>())
    };
    (1..=length / segment / 2).map(at).filter(|variances| variances.draws > 1).collect()
}

pub(super) fn merged(parts: &[Moments]) -> Moments {
    let mut whole = Moments::default();
    parts.iter().for_each(|part| whole.merge(part));
    whole
}
