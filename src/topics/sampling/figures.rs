//! The figures of a sampling distribution.

use super::trials::Sampling;
use crate::engine::trials::Progress;
use crate::math::special::normal_quantile;
use crate::random::law::Law;
use crate::report::{Axis, Bars, Figure, Ink, Mark, Point};
use crate::stats::order::{Position, sort};
use crate::stats::{Bins, Moments};
use crate::topics::figures::{Running, bars, law_over};

/// The points of the QQ plot.
const QUANTILES: usize = 200;

pub fn all(
    sampling: &Sampling,
    progress: &Progress<Sampling>,
    sample: &[f64],
    quantiles: &mut Vec<f64>,
) -> Vec<Figure> {
    let points = &progress.sketch.points.0;
    let mut figures = vec![histogram(sampling, progress), population(&sampling.population, sample)];
    if let [first, second] = &sampling.statistics[..] {
        let axis =
            |label: &str, bins: Bins| Axis::linear(label).between(bins.range().0, bins.range().1);
        let figure = Figure::new(
            "One against the other",
            axis(&second.text, second.bins),
            axis("stat", first.bins),
        );
        let dots = points.iter().take(1000).map(|&(stat, versus)| (versus, stat));
        figures.insert(1, figure.with(Ink::Series(0), Mark::Dots(dots.collect())));
    }
    figures.push(qq_plot(sampling, points, quantiles));
    let running = Running {
        history: progress.history,
        first: 0,
        total: progress.total,
        unit: "samples",
        exact: None,
    };
    figures.push(running.figure("Running mean"));
    figures
}

fn histogram(sampling: &Sampling, progress: &Progress<Sampling>) -> Figure {
    let statistic = &sampling.statistics[0];
    let bars = bars(&statistic.bins, &progress.sketch.histogram);
    let x = Axis::linear(&statistic.text).between(bars.range().0, bars.range().1);
    let mut figure = Figure::new("Sampling distribution", x, Axis::linear("density"))
        .with(Ink::Series(0), Mark::Bars(bars.clone()));
    if let Some((law, _)) = &sampling.reference {
        figure = figure
            .with(Ink::Exact, law_over(&bars, law.is_discrete(), |x| law.cdf(x)))
            .named(law.to_string());
    }
    if let Some(truth) = sampling.truth {
        figure = figure.with(Ink::Exact, Mark::Vertical(truth)).named("truth");
    }
    match progress.latest.filter(|_| progress.steps < progress.total) {
        Some((block, index)) => figure
            .with(Ink::Accent, Mark::Markers(vec![(block.outcomes.column(0)[index], 0.0)]))
            .named("latest"),
        None => figure,
    }
}

/// The population's density, over the latest sample.
fn population(law: &Law, sample: &[f64]) -> Figure {
    let spread: Vec<f64> = (0..100).map(|i| law.quantile((f64::from(i) + 0.5) / 100.0)).collect();
    let bins = Bins::covering(&spread, &[]);
    let shape = Bars {
        start: bins.start,
        width: bins.width,
        heights: vec![0.0; bins.count],
        outside: [0, 0],
    };
    let x = Axis::linear("x").between(bins.range().0, bins.range().1);
    let figure = Figure::new("Population and sample", x, Axis::linear("density"));
    let figure = if sample.len() > 100 || law.is_discrete() {
        figure.with(Ink::Accent, Mark::Bars(bars(&bins, &bins.histogram(sample))))
    } else {
        figure.with(Ink::Accent, Mark::Markers(sample.iter().map(|&x| (x, 0.0)).collect()))
    };
    figure
        .named("sample")
        .with(Ink::Exact, law_over(&shape, law.is_discrete(), |x| law.cdf(x)))
        .named("population")
}

/// Against the reference, or else the normal law with the same mean and standard deviation.
fn qq_plot(sampling: &Sampling, points: &[Point], quantiles: &mut Vec<f64>) -> Figure {
    let mut values: Vec<f64> = points.iter().map(|point| point.0).collect();
    sort(&mut values);
    let (count, moments) = (values.len().min(QUANTILES), Moments::of(&values));
    let shares = (0..count).map(|i| (i as f64 + 0.5) / count as f64);
    match &sampling.reference {
        Some(_) if quantiles.len() == count => {}
        Some((law, _)) => *quantiles = shares.clone().map(|p| law.quantile(p)).collect(),
        None => {
            *quantiles =
                shares.clone().map(|p| moments.mean() + moments.sd() * normal_quantile(p)).collect()
        }
    }
    let found = shares
        .map(|p| Position::at(p * values.len() as f64 - 0.5, values.len()).in_sorted(&values));
    let ends = quantiles.first().into_iter().chain(quantiles.last()).map(|&x| (x, x));
    let name = sampling.reference.as_ref().map_or("normal".to_owned(), |(law, _)| law.to_string());
    Figure::new("QQ plot", Axis::linear(name), Axis::linear("stat"))
        .with(Ink::Exact, Mark::Line(ends.collect()))
        .named("same law")
        .with(Ink::Series(0), Mark::Dots(quantiles.iter().copied().zip(found).collect()))
}
