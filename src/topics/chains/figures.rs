//! The figures of one parameter's chains.

use super::Draws;
use super::verdict::MAX_RHAT;
use crate::report::{Axis, Bars, Figure, Ink, Mark, Scale, Span};
use crate::stats::Bins;
use crate::stats::diagnostics::{self, Variances};
use crate::task::Task;
use crate::topics::figures::{bars, extent};

/// Figures that draw each chain by itself show only the first of very many.
pub const MAX_CHAINS: usize = 8;

/// Every figure but the traces, which are cheap enough for each frame.
#[derive(Clone, Debug)]
pub struct Standard {
    /// Its x axis has a range, for a curve to be drawn over it.
    pub histogram: Figure,
    pub ranks: Figure,
    pub autocorrelation: Figure,
    pub rhat: Figure,
    pub variances: Figure,
}

pub fn standard(draws: &dyn Draws, parameter: usize, task: &Task) -> Standard {
    let (name, chains) = (&draws.names()[parameter], &draws.of(parameter));
    let along = || Axis::new(draws.unit(), Scale::Whole);
    let history = diagnostics::variances_by_iteration(chains);
    Standard {
        histogram: histogram(name, chains),
        ranks: ranks(name, chains, task),
        autocorrelation: autocorrelation(chains, task),
        rhat: rhat(&history, along()),
        variances: variances(
            &history,
            along(),
            if chains.len() == 1 { "halves" } else { "chains" },
        ),
    }
}

/// Each chain against the iteration, in its own lane, after any warm-up. The kept draws count
/// from 1, so warm-up lies below 0.
pub fn traces(draws: &dyn Draws, parameter: usize) -> Figure {
    let title = format!("Trace of {}", draws.names()[parameter]);
    let mut figure = Figure::new(title, Axis::new(draws.unit(), Scale::Whole), Axis::default());
    figure.shares_plot = start_apart(draws, parameter);
    let mut warmed = false;
    for chain in 0..draws.chains().min(MAX_CHAINS) {
        let (warmup, kept) = (draws.warmup(parameter, chain), draws.kept(parameter, chain));
        let length = warmup.len() + kept.len();
        if !warmup.is_empty() {
            warmed = true;
            // Until there are kept draws, warm-up is all there is to see.
            let (ink, first) = match kept {
                [] => (Ink::Series(chain), 1.0),
                _ => (Ink::Muted, 1.0 - warmup.len() as f64),
            };
            figure = figure.with(ink, trace(warmup, first, length)).in_lane(chain);
        }
        figure = figure.with(Ink::Series(chain), trace(kept, 1.0, length)).in_lane(chain);
        if draws.chains() > 1 {
            figure = figure.named(format!("chain {}", chain + 1));
        }
    }
    if warmed {
        figure.x.label = if draws.length() == 0 {
            "warm-up".to_owned()
        } else {
            format!("{}, after warm-up", draws.unit())
        };
    }
    figure
}

/// Whether the chains start further apart than their first steps are long. One plot then shows
/// whether they meet, which lanes would hide, unless they are long and each has been nearly everywhere.
fn start_apart(draws: &dyn Draws, parameter: usize) -> bool {
    const LOOKED_AT: usize = 200;
    const LONG: usize = 1000;
    let opening = |chain| match draws.kept(parameter, chain) {
        [] => draws.warmup(parameter, chain),
        kept => kept,
    };
    let openings = (0..draws.chains().min(MAX_CHAINS)).map(opening);
    let starts = openings.clone().filter_map(|chain| chain.first().copied());
    let (low, high) = extent(starts);
    let reach =
        |chain: &[f64]| extent(chain.iter().copied().step_by(chain.len().div_ceil(LONG).max(1)));
    let reaches: Vec<_> = openings.clone().map(reach).collect();
    let (least, most) = extent(reaches.iter().flat_map(|&(from, to)| [from, to]));
    if draws.length() > LONG && reaches.iter().all(|(from, to)| 2.0 * (to - from) > most - least) {
        return false;
    }
    let mut steps = openings.flat_map(|chain| chain.windows(2).take(LOOKED_AT));
    steps.all(|step| 2.0 * (step[1] - step[0]).abs() < high - low)
}

/// Draws from iteration `first` on, in a figure that spans `length` iterations.
fn trace(draws: &[f64], first: f64, length: usize) -> Mark {
    const SPANS: usize = 500;
    // A power of two, so that the spans hold still as the chain grows.
    let width = length.div_ceil(SPANS).next_power_of_two();
    if width == 1 {
        return Mark::Line(
            draws.iter().enumerate().map(|(index, &y)| (first + index as f64, y)).collect(),
        );
    }
    let span = |(index, draws): (usize, &[f64])| {
        const LOOKED_AT: usize = 2048;
        let seen = draws.iter().take(LOOKED_AT);
        let (low, high) =
            seen.fold((f64::NAN, f64::NAN), |(low, high), &y| (y.min(low), y.max(high)));
        Span { x: first + (index * width + draws.len() / 2) as f64, low, high }
    };
    Mark::Trace(draws.chunks(width).enumerate().map(span).collect())
}

/// Each chain thinned evenly, to about `wanted` draws in all.
fn thinned(chains: &[&[f64]], wanted: usize) -> Vec<Vec<f64>> {
    // An odd step sees both sides of a chain that alternates.
    let thin = |chain: &&[f64]| {
        chain.iter().step_by((chain.len() * chains.len() / wanted) | 1).copied().collect()
    };
    chains.iter().map(thin).collect()
}

/// The draws of all chains together.
fn histogram(name: &str, chains: &[&[f64]]) -> Figure {
    let draws = thinned(chains, 200_000).concat();
    let bins = Bins::covering(&draws, &[]);
    let (low, high) = bins.range();
    Figure::new(
        format!("Draws of {name}"),
        Axis::linear(name).between(low, high),
        Axis::linear("density"),
    )
    .with(Ink::Series(0), Mark::Bars(bars(&bins, &bins.histogram(&draws))))
}

/// Where each chain's draws rank among all the draws. Chains that agree are flat. A single chain
/// is compared with itself, half against half.
fn ranks(name: &str, chains: &[&[f64]], task: &Task) -> Figure {
    const BINS: usize = 20;
    let thinned = thinned(chains, 50_000);
    let (chains, unit): (Vec<&[f64]>, _) = match &thinned[..] {
        [only] => (only.chunks_exact((only.len() / 2).max(1)).take(2).collect(), "half"),
        all => (all.iter().map(Vec::as_slice).collect(), "chain"),
    };
    let shares = diagnostics::rank_histograms(&chains, BINS, task).unwrap_or_default();
    let x = Axis::linear("rank, %").between(0.0, 100.0);
    let mut figure = Figure::new(format!("Ranks of {name}"), x, Axis::hidden());
    for (chain, heights) in shares.into_iter().take(MAX_CHAINS).enumerate() {
        let bars = Bars { start: 0.0, width: 100.0 / BINS as f64, heights, outside: [0, 0] };
        figure = figure.with(Ink::Series(chain), Mark::Bars(bars)).in_lane(chain);
        figure = figure.named(format!("{unit} {}", chain + 1));
    }
    figure
}

/// The chains' mean autocorrelation, out to where it has died away.
fn autocorrelation(chains: &[&[f64]], task: &Task) -> Figure {
    let recent: Vec<&[f64]> =
        chains.iter().map(|chain| &chain[chain.len().saturating_sub(50_000)..]).collect();
    let max_lag = recent.first().map_or(0, |chain| chain.len() / 2).min(200);
    let mut heights = diagnostics::autocorrelation(&recent, max_lag, task).unwrap_or_default();
    let died = heights.iter().position(|rho| rho.abs() < 0.05).unwrap_or(max_lag);
    let shown = [20, 50, 100].into_iter().find(|&shown| 2 * shown >= 3 * died).unwrap_or(200);
    heights.truncate(shown + 1);
    let lowest = heights.iter().copied().fold(0.0, f64::min);
    let x = Axis::new("lag", Scale::Whole).between(-0.5, shown as f64 + 0.5);
    let y = Axis::default()
        .between(if lowest < -0.1 { (2.0 * lowest).floor() / 2.0 } else { 0.0 }, 1.0);
    Figure::new("Autocorrelation", x, y).with(
        Ink::Series(0),
        Mark::Bars(Bars { start: -0.5, width: 1.0, heights, outside: [0, 0] }),
    )
}

fn by_iteration(history: &[Variances], of: impl Fn(&Variances) -> f64) -> Mark {
    Mark::Line(history.iter().map(|at| (2.0 * at.draws as f64, of(at))).collect())
}

/// The largest value after the first tenth of the history, which is too noisy to set a scale by.
fn settled_maximum(history: &[Variances], of: impl Fn(&Variances) -> f64) -> f64 {
    history[history.len() / 10..].iter().map(of).filter(|y| y.is_finite()).fold(0.0, f64::max)
}

/// The split R-hat of the draws up to each iteration.
fn rhat(history: &[Variances], x: Axis) -> Figure {
    let excess = (settled_maximum(history, Variances::rhat) - 1.0).max(0.02);
    let y = Axis::default().between(1.0 - 0.1 * excess, 1.0 + 1.1 * excess);
    Figure::new("Split R-hat", x, y)
        .with(Ink::Exact, Mark::Horizontal(MAX_RHAT))
        .named(format!("limit {MAX_RHAT}"))
        .with(Ink::Series(0), by_iteration(history, Variances::rhat))
}

/// The two variances whose ratio is R-hat squared. They meet as the chains mix.
fn variances(history: &[Variances], x: Axis, units: &str) -> Figure {
    let top = 1.1 * settled_maximum(history, |at| at.pooled().max(at.within));
    let y = Axis { range: (top > 0.0).then_some((0.0, top)), ..Axis::default() };
    Figure::new("Variance", x, y)
        .with(Ink::Series(0), by_iteration(history, |at| at.within))
        .named(format!("within {units}"))
        .with(Ink::Accent, by_iteration(history, |at| at.between))
        .named(format!("between {units}"))
}
