//! The figures of a transform.

use super::envelope::Envelope;
use super::trials::{Method, Transform};
use crate::engine::trials::Progress;
use crate::report::{Axis, Figure, Ink, Mark, Point};
use crate::topics::figures::{Running, bars, law_over};

pub fn all(transform: &Transform, progress: &Progress<Transform>) -> Vec<Figure> {
    let bars = bars(&transform.bins, progress.sketch);
    let range = bars.range();
    let x = Axis::linear("x").between(range.0, range.1);
    let target = law_over(&bars, transform.is_discrete, |x| transform.target.cdf(x));
    let method = match &transform.method {
        Method::AcceptReject(envelope) => proposals(envelope, transform, progress, range),
        _ => inversion(transform, progress, range),
    };
    let histogram = Figure::new("Draws and target", x, Axis::linear("density"))
        .with(Ink::Series(0), Mark::Bars(bars))
        .with(Ink::Exact, target)
        .named("target");
    let running = Running {
        history: progress.history,
        first: 0,
        total: progress.total,
        unit: "draws",
        exact: transform.moments.map(|moments| moments.0),
    };
    vec![method, histogram, running.figure("Running mean")]
}

/// The latest uniforms, carried across to the CDF and down to x.
fn inversion(transform: &Transform, progress: &Progress<Transform>, range: (f64, f64)) -> Figure {
    const LANDED: usize = 30;
    let is_falling = matches!(transform.method, Method::Quantile { is_falling: true, .. });
    let y = Axis::linear(if is_falling { "1 − u" } else { "u" }).between(0.0, 1.0);
    let figure = Figure::new("From u to x", Axis::linear("x").between(range.0, range.1), y)
        .with(Ink::Exact, Mark::curve(range, |x| transform.target.cdf(x)))
        .named("CDF");
    let Some((block, last)) = progress.latest else { return figure };
    let (x, u) = (block.draws[last], block.uniforms[last]);
    let u = if is_falling { 1.0 - u } else { u };
    let landed =
        block.draws[last.saturating_sub(LANDED)..last].iter().map(|&x| [(x, 0.0), (x, 0.05)]);
    figure
        .with(Ink::Series(0), Mark::Segments(landed.collect()))
        .named("earlier")
        .with(Ink::Accent, Mark::Segments(vec![[(range.0, u), (x, u)], [(x, u), (x, 0.0)]]))
        .named("latest")
}

/// The latest proposals, each at a uniform height under the envelope.
fn proposals(
    envelope: &Envelope,
    transform: &Transform,
    progress: &Progress<Transform>,
    range: (f64, f64),
) -> Figure {
    const SHOWN: usize = 600;
    let roof = |x| envelope.bound * envelope.law.density(x);
    let (mut kept, mut rejected) = (Vec::<Point>::new(), Vec::new());
    if let Some((block, index)) = progress.latest
        && let Some(proposals) = &block.proposals
    {
        for i in block.proposed(index).saturating_sub(SHOWN)..block.proposed(index) {
            let (y, u) = (proposals.values[i], proposals.uniforms[i]);
            if u <= proposals.chances[i] { &mut kept } else { &mut rejected }
                .push((y, u * roof(y)));
        }
    }
    let (cdf, step) = (|x| transform.target.cdf(x), (range.1 - range.0) / 480.0);
    let mark = if kept.len() + rejected.len() < 40 { Mark::Markers } else { Mark::Dots };
    let latest = Vec::from_iter(kept.last().copied());
    Figure::new(
        "Accept or reject",
        Axis::linear("y").between(range.0, range.1),
        Axis::linear("u M g(y)"),
    )
    .with(Ink::Alert, mark(rejected))
    .named("rejected")
    .with(Ink::Series(0), mark(kept))
    .named("kept")
    .with(Ink::Series(1), Mark::curve(range, roof))
    .named("M g")
    .with(Ink::Exact, Mark::curve(range, |x| (cdf(x + step) - cdf(x - step)) / (2.0 * step)))
    .named("f")
    .with(Ink::Accent, Mark::Markers(latest))
}
