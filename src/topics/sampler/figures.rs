//! The figures of simulated chains.

use super::Steps;
use super::landscape::{Landscape, Range};
use super::record::ACCEPTED;
use super::run::Plan;
use super::view::View;
use crate::engine::Request;
use crate::report::number::significant;
use crate::report::{Axis, Figure, Grid, Ink, Mark, Point};
use crate::stats::Bins;
use crate::task::Task;
use crate::topics::chains::figures::{Standard, traces};
use crate::topics::chains::{Draws, Overview};

/// The latest steps that the path shows.
const PATH: usize = 16;
/// The kept draws after which the traces are scaled to them, and no longer to warm-up.
const SETTLED: usize = 100;

pub struct Figures {
    landscape: Option<Landscape>,
}

pub fn step_name(steps: Steps) -> String {
    if let Steps::Fixed(step) = steps { significant(step, 6) } else { "tuned".to_owned() }
}

impl Figures {
    pub fn new(plan: &Plan) -> Self {
        let is_drawn = plan.figures && matches!(plan.is_whole[..], [_] | [false, false]);
        Self { landscape: plan.method.target().filter(|_| is_drawn).and_then(Landscape::new) }
    }

    pub fn of(
        &mut self,
        views: &[View],
        best: usize,
        overview: &mut Overview,
        request: &Request,
        task: &Task,
    ) -> Vec<Figure> {
        let (view, parameters) = (&views[best], views[best].plan.is_whole.len());
        // The worst row changes from frame to frame, so the figures stay on the first until one is chosen.
        let focus = overview.focus(view, request).filter(|_| request.focus.is_some()).unwrap_or(0);
        let Standard { mut histogram, ranks, autocorrelation, rhat, variances } =
            overview.figures(view, focus, request.detail, task);
        if let (Some(landscape), Some(range), (0, 1)) =
            (&mut self.landscape, histogram.x.range, (focus, parameters))
        {
            let drawing = landscape.drawing(&[range], view.plan.is_whole[0], task);
            histogram.x.range = Some(drawing.ranges[0]);
            histogram = histogram.with(Ink::Exact, drawing.mark).named("target");
        }
        let mut trace = if views.len() > 1 { by_step(views, focus) } else { traces(view, focus) };
        if view.is_warming_up() {
            trace.x.label = "warm-up".to_owned();
        } else if views.len() == 1 && view.start > 0 && view.length() >= SETTLED {
            trace.y.range = Some(Bins::covering(&sample(view, focus), &[]).range());
        }
        let mut figures = vec![trace, histogram, rhat, autocorrelation, ranks, variances];
        if parameters > 1 {
            let first = focus.min(parameters - 2);
            figures.insert(
                usize::from(parameters > 2 || views.len() > 1),
                self.path(view, [first, first + 1], task),
            );
        }
        figures
    }

    /// The first chain's latest steps in two parameters, over the target or else over all the draws.
    fn path(&mut self, view: &View, pair: [usize; 2], task: &Task) -> Figure {
        let (plan, recent) = (view.plan, view.recent(PATH));
        let [xs, ys] = pair.map(|parameter| sample(view, parameter));
        let point = |outputs: &[f64]| (outputs[pair[0]], outputs[pair[1]]);
        let visited: Vec<Point> = recent.iter().map(|outputs| point(outputs)).collect();
        let ranges = [&xs, &ys].map(|values| Bins::covering(values, &[]).range());
        let drawing =
            self.landscape.as_mut().map(|landscape| landscape.drawing(&ranges, false, task));
        let axis = |side: usize| {
            let (low, high) = drawing.as_ref().map_or(ranges[side], |drawing| drawing.ranges[side]);
            Axis::linear(&plan.names[pair[side]]).between(low, high)
        };
        let mut figure = Figure::new("Path of chain 1", axis(0), axis(1));
        figure = match drawing {
            Some(drawing) => figure.with(Ink::Muted, drawing.mark).named("target"),
            None => {
                figure.with(Ink::Muted, Mark::Density(density(&xs, &ys, ranges))).named("all draws")
            }
        };
        let line = match plan.method.proposal() {
            Some(proposal) => {
                let details = recent.iter().map(|outputs| &outputs[plan.kernel.state.len()..]);
                let rejected = details
                    .filter(|details| details[ACCEPTED] == 0.0)
                    .map(|details| point(&details[proposal.clone()]));
                figure =
                    figure.with(Ink::Alert, Mark::Markers(rejected.collect())).named("rejected");
                visited.clone()
            }
            // Each conditional moves along one axis.
            None => visited
                .windows(2)
                .flat_map(|step| [step[0], (step[1].0, step[0].1), step[1]])
                .collect(),
        };
        figure
            .with(Ink::Series(0), Mark::Line(line))
            .with(Ink::Accent, Mark::Markers(visited.last().copied().into_iter().collect()))
    }
}

/// Some thousands of draws, spread evenly over the chains.
fn sample(view: &View, parameter: usize) -> Vec<f64> {
    let stride = (view.length() * view.chains() / 20_000) | 1;
    view.of(parameter).iter().flat_map(|chain| chain.iter().step_by(stride)).copied().collect()
}

fn density(xs: &[f64], ys: &[f64], [x, y]: [Range; 2]) -> Grid {
    let side = (xs.len() / 8).isqrt().clamp(16, 48);
    let cell = |value: f64, (low, high): Range| {
        (low..high).contains(&value).then(|| ((value - low) / (high - low) * side as f64) as usize)
    };
    let mut values = vec![0.0; side * side];
    for (column, row) in xs.iter().zip(ys).filter_map(|(&a, &b)| cell(a, x).zip(cell(b, y))) {
        values[row.min(side - 1) * side + column.min(side - 1)] += 1.0;
    }
    Grid { x, y, columns: side, values }
}

/// The first chain of each step size, in a lane of its own.
fn by_step(views: &[View], parameter: usize) -> Figure {
    let firsts =
        View { chains: views.iter().map(|view| view.chains[0]).collect(), ..views[0].clone() };
    let mut figure = Figure { shares_plot: false, ..traces(&firsts, parameter) };
    for layer in figure.layers.iter_mut().filter(|layer| layer.label.is_some()) {
        layer.label =
            layer.lane.map(|lane| format!("step {}", step_name(views[0].plan.steps[lane])));
    }
    figure
}
