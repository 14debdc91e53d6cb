//! The data with resampled curves and bands, the replicates, and the cross-validated errors.

use super::model::{Method, Model, Penalised};
use super::tables::Spread;
use super::trials::Refit;
use crate::engine::trials::Progress;
use crate::math::sums::dot;
use crate::report::{Axis, Figure, Ink, Interval, Mark, Point, Scale, Span};
use crate::stats::Bins;
use crate::stats::order::replicate_quantiles;
use crate::stats::regression::Degree;
use crate::topics::figures::{bars, extent};
use crate::topics::resampling::{points, spaced};

const DOTS: usize = 1000;

/// The model along one predictor, with the others held at the point of prediction.
pub struct Slice {
    predictor: usize,
    /// Values of the predictor, each with the form of the mean there.
    grid: Vec<(f64, Vec<f64>)>,
    /// The data, moved to where the other predictors are held.
    dots: Vec<Point>,
    frame: Figure,
}

impl Slice {
    fn new(model: &Model, predictor: usize) -> Self {
        let (variables, fit) = (&model.variables, &model.bootstrap.fit);
        let form = |x: f64| {
            let mut point = variables.at.clone();
            point[predictor] = x;
            fit.basis.mean_at(&point)
        };
        let xs = &variables.predictors[predictor];
        let (low, high) = extent(xs.iter().copied().chain([variables.at[predictor]]));
        let grid: Vec<_> = (0..=48)
            .map(|i| low + (high - low) * f64::from(i) / 48.0)
            .map(|x| (x, form(x)))
            .collect();
        let dot = |row: usize| (xs[row], fit.estimate(&form(xs[row])) + fit.residuals[row]);
        let dots: Vec<Point> = spaced(fit.rows(), DOTS).map(dot).collect();
        let at_point = model.classical(&model.forms[model.forms.len() - 1], true).1;
        let (bottom, top) = extent(dots.iter().map(|dot| dot.1).chain(at_point));
        let y = Axis::linear(&variables.response_name)
            .between(bottom - 0.15 * (top - bottom), top + 0.1 * (top - bottom));
        let x = Axis::linear(&variables.names[predictor])
            .between(low - 0.01 * (high - low), high + 0.01 * (high - low));
        Self { predictor, grid, dots, frame: Figure::new("", x, y) }
    }

    fn curve(&self, coefficients: &[f64]) -> Mark {
        Mark::Line(self.grid.iter().map(|(x, form)| (*x, dot(form, coefficients))).collect())
    }

    fn titled(&self, title: &str, model: &Model) -> Figure {
        let held = if model.variables.names.len() > 1 { ", others held" } else { "" };
        Figure { title: format!("{title}{held}"), ..self.frame.clone() }
    }

    fn data(&self) -> Mark {
        points(self.dots.clone(), self.dots.len())
    }

    /// The first few refits, the latest, and the mean of all.
    fn curves(&self, model: &Model, refits: &[Refit], latest: Option<&Refit>) -> Figure {
        let mut figure = self.titled("Refits", model);
        for refit in refits.iter().take(30) {
            figure = figure.with(Ink::Muted, self.curve(&refit.coefficients)).spare();
        }
        let average = |j: usize| {
            refits.iter().map(|refit| refit.coefficients[j]).sum::<f64>() / refits.len() as f64
        };
        let mean: Vec<f64> = (0..model.bootstrap.truth.len()).map(average).collect();
        figure
            .with(Ink::Exact, self.curve(&mean))
            .named("their mean")
            .with(
                Ink::Accent,
                latest.map_or(Mark::Line(Vec::new()), |refit| self.curve(&refit.coefficients)),
            )
            .named("latest")
            .with(Ink::Series(0), self.data())
    }

    /// The band for a new y, and within it that for the mean. `ends` takes a form and which it is.
    fn bands(&self, title: &str, model: &Model, ends: impl Fn(&[f64], bool) -> [f64; 2]) -> Figure {
        let band = |is_new: bool| {
            let span = |(x, form): &(f64, Vec<f64>)| {
                let [low, high] = ends(form, is_new);
                Span { x: *x, low, high }
            };
            Mark::Band(self.grid.iter().map(span).collect())
        };
        (self.titled(title, model))
            .with(Ink::Series(1), band(true))
            .named("new y")
            .with(Ink::Series(0), band(false))
            .named("mean")
            .with(Ink::Accent, Mark::Vertical(model.variables.at[self.predictor]))
            .named("at")
            .with(Ink::Plain, self.data())
    }
}

/// The bootstrap's interval for the mean or a new y.
fn resampled_ends(model: &Model, refits: &[Refit], form: &[f64], is_new: bool) -> [f64; 2] {
    let (tail, pivoted) = ((1.0 - model.level) / 2.0, model.pivoted(form));
    let value =
        |refit: &Refit| pivoted(dot(form, &refit.coefficients)) + f64::from(is_new) * refit.noise;
    let mut values: Vec<_> = refits.iter().map(value).collect();
    let ends = replicate_quantiles(&mut values, &[tail, 1.0 - tail]);
    [ends[0], ends[1]]
}

/// The figures follow the coefficient in focus, or else the first slope.
pub fn all(
    model: &Model,
    progress: &Progress<Model>,
    spreads: &[Spread],
    latest: Option<&Refit>,
    cached: &mut Option<Slice>,
) -> Vec<Figure> {
    let (names, terms) = (model.names(), &model.bootstrap.fit.basis.terms);
    let chosen = names[..terms.len()]
        .iter()
        .position(|name| Some(name) == progress.request.focus.as_ref())
        .unwrap_or(1);
    cached.take_if(|slice| slice.predictor != terms[chosen].predictor);
    let slice = cached.get_or_insert_with(|| Slice::new(model, terms[chosen].predictor));
    let refits = &progress.sketch.0;
    let bands =
        slice.bands("Bands", model, |form, is_new| resampled_ends(model, refits, form, is_new));
    let mut figures = vec![slice.curves(model, refits, latest), bands];
    match &model.method {
        Method::LeastSquares(degrees) => figures.push(by_degree(model, degrees)),
        Method::Lasso(penalised) => {
            figures.insert(0, path(penalised, &names[1..]));
            figures.extend(by_penalty(penalised));
        }
    }
    figures.extend([
        replicates(model, progress, &names[chosen], chosen, &spreads[chosen]),
        residuals(model),
    ]);
    if matches!(model.method, Method::LeastSquares(_)) {
        figures.push(
            slice.bands("Classical bands", model, |form, is_new| model.classical(form, is_new).1),
        );
    }
    figures
}

fn replicates(
    model: &Model,
    progress: &Progress<Model>,
    name: &str,
    output: usize,
    spread: &Spread,
) -> Figure {
    let values: Vec<f64> = progress
        .tally
        .replicates
        .get(output)
        .into_iter()
        .flat_map(|all| all.iter())
        .take(1 << 16)
        .collect();
    let (form, [[lower, _], [upper, _]]) = (&model.forms[output], spread.ends);
    let (estimate, (se, [low, high])) =
        (model.bootstrap.fit.estimate(form), model.classical(form, false));
    let bins = Bins::covering(
        &values,
        &[estimate, estimate - 4.0 * se, estimate + 4.0 * se, lower, upper],
    );
    let mut intervals =
        vec![Interval { name: "bootstrap".to_owned(), ink: Ink::Series(0), ends: (lower, upper) }];
    intervals.extend((!se.is_nan()).then(|| Interval {
        name: "classical".to_owned(),
        ink: Ink::Exact,
        ends: (low, high),
    }));
    let (start, end) = bins.range();
    Figure::new("Replicates", Axis::linear(name).between(start, end), Axis::hidden())
        .with(Ink::Series(0), Mark::Bars(bars(&bins, &bins.histogram(&values))))
        .with(Ink::Exact, Mark::Vertical(estimate))
        .named("estimate")
        .with(Ink::Plain, Mark::Intervals(intervals))
}

fn residuals(model: &Model) -> Figure {
    let (response, residuals) = (&model.variables.response, &model.bootstrap.fit.residuals);
    let dots: Vec<Point> = spaced(response.len(), DOTS)
        .map(|row| (response[row] - residuals[row], residuals[row]))
        .collect();
    Figure::new("Residuals", Axis::linear("fitted"), Axis::linear(""))
        .with(Ink::Muted, Mark::Horizontal(0.0))
        .with(Ink::Plain, points(dots, response.len()))
}

fn by_degree(model: &Model, degrees: &[Degree]) -> Figure {
    let line = |error: fn(&Degree) -> f64| {
        Mark::Line((1..).map(f64::from).zip(degrees.iter().map(error)).collect())
    };
    let own = degrees[model.degree - 1].leave_one_out;
    // High degrees can be worse by orders of magnitude, and would flatten the rest.
    let errors = degrees.iter().flat_map(|degree| {
        [degree.training, degree.leave_one_out, degree.folded.unwrap_or(f64::NAN)]
    });
    let (low, high) = extent(errors.filter(|&error| error <= 2.0 * own.max(degrees[0].training)));
    let y = Axis::linear("").between(low - 0.1 * (high - low), high + 0.1 * (high - low));
    let mut figure = Figure::new("Squared error", Axis::new("degree", Scale::Whole), y)
        .with(Ink::Muted, line(|degree| degree.training))
        .named("training")
        .with(Ink::Series(0), line(|degree| degree.leave_one_out))
        .named("leave-one-out");
    if let Some(folds) = model.folds {
        figure = figure
            .with(Ink::Series(1), line(|degree| degree.folded.unwrap_or(f64::NAN)))
            .named(format!("{folds}-fold"));
    }
    figure.with(Ink::Accent, Mark::Markers(vec![(model.degree as f64, own)])).named("this fit")
}

fn path(penalised: &Penalised, names: &[String]) -> Figure {
    const NAMED: usize = 8;
    let line = |j: usize| {
        Mark::Line(
            penalised
                .penalties
                .iter()
                .zip(&penalised.path)
                .map(|(&penalty, slopes)| (penalty, slopes[j]))
                .collect(),
        )
    };
    let figure = Figure::new("Standardised slopes", Axis::log("λ"), Axis::linear(""))
        .with(Ink::Muted, Mark::Vertical(penalised.penalty))
        .named("this λ");
    let slopes = penalised.path.first().map_or(0, Vec::len);
    (0..slopes).zip(names).fold(figure, |figure, (j, name)| {
        let figure = figure.with(Ink::Series(j), line(j));
        if slopes <= NAMED { figure.named(name) } else { figure }
    })
}

fn by_penalty(penalised: &Penalised) -> Option<Figure> {
    let errors: Vec<Point> =
        penalised.penalties.iter().copied().zip(penalised.folded.iter().copied()).collect();
    let own = *errors.iter().find(|point| point.0 == penalised.penalty)?;
    let figure = Figure::new("Cross-validated error", Axis::log("λ"), Axis::linear(""));
    let figure = figure.with(Ink::Series(0), Mark::Line(errors));
    Some(figure.with(Ink::Accent, Mark::Markers(vec![own])).named("this λ"))
}
