//! Where a mixture's iterations begin.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::mixture::by_mean;
use super::{Component, Family, Iterate, Mixture, Model, Search, Stopping};
use crate::error::Result;
use crate::random::Stream;
use crate::task::Task;

impl Mixture {
    /// Equal weights, with each component's means and variances.
    pub fn start_at(&self, components: Vec<(DVector<f64>, DVector<f64>)>) -> Vec<Component> {
        let weight = 1.0 / components.len() as f64;
        let component =
            |(mean, variances)| self.component(weight, mean, DMatrix::from_diagonal(&variances));
        by_mean(components.into_iter().map(component))
    }

    /// `count` starts for each size. On many rows they first climb on a sample, and only the best
    /// few are returned, from where they have reached.
    pub fn starts(
        &self,
        sizes: &[usize],
        count: usize,
        seed: u64,
        task: &Task,
    ) -> Result<Vec<Vec<Component>>> {
        const SAMPLE: usize = 8192;
        let pilot = self.is_large().then(|| {
            let rows = self.rows.sample(SAMPLE, &mut Stream::aside(seed, 0));
            Self::with_floors(self.family, rows, self.floors.clone(), task)
        });
        let mut starts = Vec::new();
        for &size in sizes {
            let start = |number: usize| {
                let mut stream = Stream::new(seed, (size << 16 | number) as u64);
                task.check()
                    .map(|()| pilot.as_ref().unwrap_or(self).start(size, number, &mut stream))
            };
            let count = if size == 1 { 1 } else { count };
            let fresh = (0..count).into_par_iter().map(start).collect::<Result<_>>()?;
            starts.extend(match &pilot {
                Some(pilot) => pilot.finalists(fresh, task)?,
                None => fresh,
            });
        }
        Ok(starts)
    }

    /// The highest peaks after a short climb, as far as the sample cannot tell them apart.
    fn finalists(&self, starts: Vec<Vec<Component>>, task: &Task) -> Result<Vec<Vec<Component>>> {
        const MOST: usize = 3;
        // The log-likelihood that one sampled row's worth of evidence amounts to.
        let unit = self.observations() / self.rows.held() as f64;
        let stopping = Stopping { tolerance: 1e-4 * unit, max_iterations: 200 };
        let mut search = Search::new(self, starts, stopping, task)?;
        while !search.is_done() {
            search.iterate(self, task)?;
        }
        let mut chosen: Vec<&Iterate<Self>> = Vec::new();
        for peak in search.peaks(self) {
            let next = &search.climbs[peak[0]].current;
            let is_new = |last: &&Iterate<Self>| (last.loglik - next.loglik).abs() > 0.5 * unit;
            let is_near = |best: &&Iterate<Self>| best.loglik - next.loglik < 20.0 * unit;
            if chosen.len() < MOST
                && chosen.last().is_none_or(is_new)
                && chosen.first().is_none_or(is_near)
            {
                chosen.push(next);
            }
        }
        Ok(chosen.iter().map(|iterate| iterate.parameters.clone()).collect())
    }

    /// Start 0 is the textbook's: means at evenly spaced quantiles, each as wide as all the data.
    /// The rest take random rows as means, and the shares and spread of the rows nearest to them.
    /// Two in three favour rows far from those already taken (Arthur and Vassilvitskii 2007).
    fn start(&self, size: usize, number: usize, stream: &mut Stream) -> Vec<Component> {
        let variances = self.overall.scatter().diagonal();
        let quantiles = (number == 0).then(|| self.quantile_rows(size));
        let mut cells = Cells::new(self, &variances);
        for index in 0..size {
            let chosen = quantiles
                .as_ref()
                .map(|rows| rows[index])
                .filter(|&row| cells.nearest[row].1 > 0.0);
            cells.add(chosen.unwrap_or_else(|| cells.draw(number % 3 != 2, stream)));
        }
        let means = cells.seeds.iter().map(|&row| self.mean_at(row));
        if number == 0 {
            return self.start_at(means.map(|mean| (mean, variances.clone())).collect());
        }
        let (shares, spread) = cells.shares_and_spread();
        let scatter = DMatrix::from_diagonal(&spread);
        by_mean(means.zip(shares).map(|(mean, share)| self.component(share, mean, scatter.clone())))
    }

    /// A row as a mean. A Poisson or exponential mean could never leave 0, so it starts above it.
    fn mean_at(&self, row: usize) -> DVector<f64> {
        let lift = if self.family == Family::Normal { 0.0 } else { 500.0 * self.floors[0] };
        DVector::from_iterator(self.floors.len(), self.rows.row(row).map(|value| value + lift))
    }

    /// The rows at the middles of `size` equal shares of the first column.
    fn quantile_rows(&self, size: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.rows.held()).collect();
        order.sort_by(|&a, &b| self.rows.columns[0][a].total_cmp(&self.rows.columns[0][b]));
        let weights: Vec<f64> = order.iter().map(|&row| self.rows.weight(row)).collect();
        (0..size).map(|j| order[position(&weights, (j as f64 + 0.5) / size as f64)]).collect()
    }
}

/// The rows grouped by the nearest of some seed rows, in standardised distance.
struct Cells<'a> {
    mixture: &'a Mixture,
    variances: &'a DVector<f64>,
    seeds: Vec<usize>,
    /// For each row, its seed's position and squared distance.
    nearest: Vec<(usize, f64)>,
}

impl<'a> Cells<'a> {
    fn new(mixture: &'a Mixture, variances: &'a DVector<f64>) -> Self {
        Self {
            mixture,
            variances,
            seeds: Vec::new(),
            nearest: vec![(0, f64::INFINITY); mixture.rows.held()],
        }
    }

    /// A row that is not yet a seed.
    fn draw(&self, favours_far: bool, stream: &mut Stream) -> usize {
        let chance = |(row, &(_, distance)): (usize, &(usize, f64))| {
            let favour = if favours_far && distance.is_finite() {
                distance
            } else {
                f64::from(distance > 0.0)
            };
            self.mixture.rows.weight(row) * favour
        };
        position(&self.nearest.iter().enumerate().map(chance).collect::<Vec<_>>(), stream.uniform())
    }

    fn add(&mut self, seed: usize) {
        let rows = &self.mixture.rows;
        for (row, nearest) in self.nearest.iter_mut().enumerate() {
            let gaps = rows.row(row).zip(rows.row(seed)).zip(self.variances);
            let distance =
                gaps.map(|((x, centre), variance)| (x - centre) * (x - centre) / variance).sum();
            if distance < nearest.1 {
                *nearest = (self.seeds.len(), distance);
            }
        }
        self.seeds.push(seed);
    }

    /// Each cell's share of the rows, and each column's mean squared distance from the seeds.
    fn shares_and_spread(&self) -> (Vec<f64>, DVector<f64>) {
        let rows = &self.mixture.rows;
        let (mut shares, mut spread) =
            (vec![0.0; self.seeds.len()], DVector::zeros(self.variances.len()));
        for (row, &(cell, _)) in self.nearest.iter().enumerate() {
            let share = rows.weight(row) / self.mixture.observations();
            shares[cell] += share;
            for ((spread, x), centre) in
                spread.iter_mut().zip(rows.row(row)).zip(rows.row(self.seeds[cell]))
            {
                *spread += share * (x - centre) * (x - centre);
            }
        }
        (shares, spread)
    }
}

/// Where the running sum of the weights passes a share of their total.
fn position(weights: &[f64], share: f64) -> usize {
    let mut left = share * weights.iter().sum::<f64>();
    let passes = |weight: &f64| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(passes).unwrap_or(weights.len() - 1)
}
