//! Components over the data, and their responsibilities. Everything here has a bounded size.

use std::sync::Arc;

use super::ellipse::{ellipse, frame, thinned};
use super::fit::Scene;
use crate::math::special::{ln_poisson_mass, normal_density};
use crate::report::{Axis, Bars, Figure, Ink, Mark, Point};
use crate::stats::Bins;
use crate::stats::em::{Component, Family, Mixture};
use crate::topics::figures::bars;

pub struct Picture {
    names: Vec<String>,
    /// Of the first column.
    bars: Bars,
    sample: Vec<Vec<f64>>,
}

/// The component with the largest share.
pub fn likeliest(shares: &[f64]) -> usize {
    (0..shares.len()).rev().max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or(0)
}

/// Weight × density in the first column.
fn density(family: Family, component: &Component, x: f64) -> f64 {
    let (mean, sd) = (component.mean[0], component.covariance.sd(0));
    component.weight
        * match family {
            Family::Normal => normal_density((x - mean) / sd) / sd,
            _ if x < 0.0 => f64::NAN,
            Family::Poisson => libm::exp(ln_poisson_mass(x, mean)),
            Family::Exponential => libm::exp(-x / mean) / mean,
        }
}

impl Picture {
    pub fn new(family: Family, columns: &[Arc<[f64]>], names: &[String]) -> Self {
        let mut bins =
            Bins::covering(&columns[0], if family == Family::Exponential { &[0.0] } else { &[] });
        // A bar for each whole number suits counts, and is too ragged for rounded measurements.
        bins.is_whole &= family == Family::Poisson;
        Self {
            names: names.to_vec(),
            bars: bars(&bins, &bins.histogram(&columns[0])),
            sample: thinned(columns),
        }
    }

    pub fn figures(&self, mixture: &Mixture, scene: &Scene<Mixture>) -> Vec<Figure> {
        let histogram = self.histogram(mixture.family, &scene.now.parameters);
        if self.names.len() == 1 {
            return vec![
                histogram,
                self.responsibility_curves(mixture, &scene.expected.parameters),
            ];
        }
        let columns: Vec<&[f64]> = self.sample.iter().map(Vec::as_slice).collect();
        let shares = mixture.responsibilities(&scene.expected.parameters, &columns);
        let dots = |j| {
            Mark::Dots(columns[0].iter().zip(&shares).map(|(&x, shares)| (x, shares[j])).collect())
        };
        let responsibilities = (0..scene.now.parameters.len().min(4))
            .fold(self.responsibility_frame(), |figure, j| {
                figure.with(Ink::Series(j), dots(j)).named((j + 1).to_string())
            });
        vec![self.scatter(&scene.now.parameters, &shares), responsibilities, histogram]
    }

    /// Where the curves are evaluated: across the bars, and around each mean so that a spike shows.
    fn grid(&self, family: Family, components: &[Component]) -> Vec<f64> {
        let (low, high) = self.bars.range();
        let across = (0..=200).map(|i| low + (high - low) * f64::from(i) / 200.0);
        let around = |component: &Component| {
            [-3.0, -1.5, 0.0, 1.5, 3.0].map(|z| component.mean[0] + z * component.covariance.sd(0))
        };
        let mut grid: Vec<f64> = across
            .chain(components.iter().flat_map(around).filter(|x| (low..high).contains(x)))
            .collect();
        for x in &mut grid {
            *x = if family == Family::Poisson { x.round() } else { *x };
            *x = if family == Family::Normal { *x } else { x.max(0.0) };
        }
        grid.sort_by(f64::total_cmp);
        grid.dedup();
        grid
    }

    fn x_axis(&self) -> Axis {
        let (low, high) = self.bars.range();
        Axis::linear(&self.names[0]).between(low, high)
    }

    fn histogram(&self, family: Family, components: &[Component]) -> Figure {
        let top = 1.2 * self.bars.heights.iter().copied().fold(0.0, f64::max);
        let grid = self.grid(family, components);
        let curve = |components: &[Component]| {
            let height =
                |x| components.iter().map(|component| density(family, component, x)).sum::<f64>();
            let heights: Vec<f64> = grid.iter().map(|&x| height(x).min(top)).collect();
            // Far tails are left out, or they would all overprint along the axis.
            let point = |(i, &x): (usize, &f64)| {
                let near = &heights[i.saturating_sub(1)..heights.len().min(i + 2)];
                (x, if near.iter().any(|&y| y > top / 500.0) { heights[i] } else { f64::NAN })
            };
            Mark::Line(grid.iter().enumerate().map(point).collect())
        };
        let mut figure =
            Figure::new("Components", self.x_axis(), Axis::linear("density").between(0.0, top))
                .with(Ink::Muted, Mark::Bars(self.bars.clone()))
                .named("data");
        if components.len() > 1 {
            figure = figure.with(Ink::Plain, curve(components)).named("sum");
        }
        for j in 0..components.len() {
            figure =
                figure.with(Ink::Series(j), curve(&components[j..=j])).named((j + 1).to_string());
        }
        figure
    }

    fn responsibility_frame(&self) -> Figure {
        Figure::new("Responsibilities", self.x_axis(), Axis::linear("").between(0.0, 1.0))
    }

    fn responsibility_curves(&self, mixture: &Mixture, components: &[Component]) -> Figure {
        let grid = self.grid(mixture.family, components);
        let shares = mixture.responsibilities(components, &[&grid]);
        let curve =
            |j| Mark::Line(grid.iter().zip(&shares).map(|(&x, shares)| (x, shares[j])).collect());
        (0..components.len()).fold(self.responsibility_frame(), |figure, j| {
            figure.with(Ink::Series(j), curve(j)).named((j + 1).to_string())
        })
    }

    /// The first two columns, each row in the ink of its likeliest component.
    fn scatter(&self, components: &[Component], shares: &[Vec<f64>]) -> Figure {
        let mut dots: Vec<Vec<Point>> = vec![Vec::new(); components.len()];
        for (row, shares) in shares.iter().enumerate() {
            dots[likeliest(shares)].push((self.sample[0][row], self.sample[1][row]));
        }
        let mut figure = frame(
            "95% ellipses",
            [&self.names[0], &self.names[1]],
            [&self.sample[0], &self.sample[1]],
        );
        for (j, (component, dots)) in components.iter().zip(dots).enumerate() {
            let centre = (component.mean[0], component.mean[1]);
            figure = figure
                .with(Ink::Series(j), Mark::Dots(dots))
                .with(Ink::Series(j), ellipse(centre, &component.covariance, [0, 1]))
                .with(Ink::Plain, Mark::Label(centre, (j + 1).to_string()));
        }
        figure
    }
}
