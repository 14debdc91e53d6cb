//! The walker, its visits, their distance from the stationary law, and the flows.

use std::f64::consts::{FRAC_PI_2, TAU};

use super::Markov;
use super::chain::Chain;
use super::walker::Walker;
use crate::report::number::significant;
use crate::report::{Axis, Bars, Figure, Ink, Mark, Point, Scale};
use crate::topics::figures::extent;

/// Above this many states, arrows and names would hide one another.
const FEW: usize = 12;

pub fn all(markov: &Markov) -> Vec<Figure> {
    let Markov { chain, walker, .. } = markov;
    let mut figures = Vec::new();
    figures.extend((chain.transitions.states() <= FEW).then(|| graph(chain, walker)));
    figures.push(visits(chain, walker));
    if let Some(stationary) = chain.stationary() {
        figures.extend([distances(markov), flows(chain, stationary)]);
    }
    figures.push(path(chain, walker));
    figures
}

/// The states on an ellipse, with an arrow for each possible move and the latest one set apart.
fn graph(chain: &Chain, walker: &Walker) -> Figure {
    const WIDE: f64 = 3.0;
    /// With more moves than this, their chances would hide the arrows.
    const LABELLED: usize = 12;
    let states = chain.transitions.states();
    let place = |state: usize| {
        let angle = FRAC_PI_2 + TAU * (0.5 - state as f64) / states as f64;
        (WIDE * libm::cos(angle), libm::sin(angle))
    };
    let moves = (0..states).flat_map(|from| (0..states).map(move |to| (from, to)));
    let possible = moves.filter(|&(from, to)| from != to && chain.transitions.0[from][to] > 0.0);
    let possible: Vec<_> = possible.collect();
    let arrows = possible.iter().map(|&(from, to)| arrow(place(from), place(to))).collect();
    let axis = |along: fn(Point) -> f64, margin: f64| {
        let (low, high) = extent((0..states).map(|state| along(place(state))));
        Axis::hidden().between(low - margin, high + margin)
    };
    let mut figure = Figure::new("The walker", axis(|at| at.0, 0.4), axis(|at| at.1, 0.2))
        .with(Ink::Muted, Mark::Arrows(arrows));
    for &(from, to) in possible.iter().filter(|_| possible.len() <= LABELLED) {
        // Each chance stands by the head of its arrow.
        let ([tail, head], chance) = (arrow(place(from), place(to)), chain.transitions.0[from][to]);
        let at = (0.28 * tail.0 + 0.72 * head.0, 0.28 * tail.1 + 0.72 * head.1);
        figure = figure.with(Ink::Series(0), Mark::Label(at, significant(chance, 2)));
    }
    if let Some((from, uniform)) = walker.latest() {
        let draw = chain.draw(from, uniform);
        if draw.proposed != from {
            let ink = if draw.is_accepted { Ink::Accent } else { Ink::Alert };
            figure = figure.with(ink, Mark::Arrows(vec![arrow(place(from), place(draw.proposed))]));
        }
    }
    (0..states).fold(figure, |figure, state| {
        let (ink, name) = if state == walker.state() {
            (Ink::Accent, format!("[● {}]", state + 1))
        } else {
            (Ink::Plain, format!("( {} )", state + 1))
        };
        figure.with(ink, Mark::Label(place(state), name))
    })
}

/// It stops short of both states.
fn arrow(from: Point, to: Point) -> [Point; 2] {
    let length = libm::hypot(to.0 - from.0, to.1 - from.1);
    let (dx, dy) = ((to.0 - from.0) / length, (to.1 - from.1) / length);
    let gap = (0.2 + 0.3 * dx.abs()).min(length / 4.0);
    [gap, length - gap].map(|along| (from.0 + along * dx, from.1 + along * dy))
}

fn state_axis(chain: &Chain) -> Axis {
    Axis::new("state", Scale::Whole).between(0.5, chain.transitions.states() as f64 + 0.5)
}

fn visits(chain: &Chain, walker: &Walker) -> Figure {
    let (visited, stationary) = (walker.visited(), chain.stationary().unwrap_or_default());
    let highest = |shares: &[f64]| shares.iter().copied().fold(0.0, f64::max);
    let top = (1.25 * highest(stationary)).max(highest(&visited)).clamp(0.01, 1.0);
    let bars = Bars { start: 0.5, width: 1.0, heights: visited, outside: [0, 0] };
    let figure =
        Figure::new("Share of visits", state_axis(chain), Axis::linear("").between(0.0, top))
            .with(Ink::Series(0), Mark::Bars(bars));
    if stationary.is_empty() {
        return figure;
    }
    let level =
        |(state, &share): (u32, &f64)| [-0.45, 0.45].map(|side| (f64::from(state) + side, share));
    figure
        .with(Ink::Exact, Mark::Segments((1..).zip(stationary).map(level).collect()))
        .named("stationary")
}

fn distances(markov: &Markov) -> Figure {
    let (steps, end) = (markov.walker.steps as f64, (markov.total as f64).max(10.0));
    let floor = libm::exp10(libm::log10(0.1 / end.sqrt()).floor());
    let mut visits = markov.visit_distances.clone();
    visits.push((steps, markov.distance()));
    let raised = |points: &[Point]| {
        let so_far = points.iter().filter(|point| point.0 <= steps);
        so_far.map(|&(step, distance)| (step, distance.max(floor))).collect()
    };
    let law = &markov.law_distances;
    let above_floor = law.iter().position(|point| point.1 < floor).map_or(law.len(), |at| at + 1);
    Figure::new(
        "Distance from π",
        Axis::log("step").between(1.0, end),
        Axis::log("").between(floor, 1.0),
    )
    .with(Ink::Exact, Mark::Line(raised(&law[..above_floor])))
    .named("exact law")
    .with(Ink::Series(0), Mark::Line(raised(&visits)))
    .named("visits")
}

/// Each pair of states is a point, which lies on the diagonal if its two flows balance.
fn flows(chain: &Chain, stationary: &[f64]) -> Figure {
    let mut flows: Vec<_> =
        chain.transitions.flows(stationary).filter(|(_, [a, b])| a + b > 0.0).collect();
    flows.sort_by(|(_, [a, b]), (_, [c, d])| (c + d).total_cmp(&(a + b)));
    flows.truncate(2000);
    let top = 1.2 * flows.iter().flat_map(|(_, both)| *both).reduce(f64::max).unwrap_or(1.0);
    let axis = |label| Axis::linear(label).between(0.0, top);
    let figure = Figure::new("Flows there and back", axis("πᵢPᵢⱼ"), axis("πⱼPⱼᵢ"))
        .with(Ink::Exact, Mark::Line(vec![(0.0, 0.0), (top, top)]))
        .named("balance");
    if flows.len() > FEW {
        return figure.with(
            Ink::Series(0),
            Mark::Dots(flows.iter().map(|(_, both)| (*both).into()).collect()),
        );
    }
    flows.into_iter().fold(figure, |figure, ([i, j], both)| {
        figure.with(Ink::Series(0), Mark::Label(both.into(), format!("{}-{}", i + 1, j + 1)))
    })
}

fn path(chain: &Chain, walker: &Walker) -> Figure {
    const SHOWN: u64 = 40;
    let first = walker.steps.saturating_sub(SHOWN);
    let stair = |step: u64| {
        [-0.5, 0.5].map(|side| {
            (step as f64 - walker.steps as f64 + side, walker.state_at(step) as f64 + 1.0)
        })
    };
    let x = Axis::new("steps from now", Scale::Whole).between(-(SHOWN as f64), 0.5);
    Figure::new("Latest states", x, state_axis(chain))
        .with(Ink::Series(0), Mark::Line((first..=walker.steps).flat_map(stair).collect()))
}
