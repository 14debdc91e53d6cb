//! Several starts that advance together.

use rayon::prelude::*;

use super::{Climb, Iterate, Model, Stop, Stopping};
use crate::error::Result;
use crate::task::Task;

/// Starts whose BICs are this close have reached the same peak.
const SAME_PEAK: f64 = 1e-4;

pub struct Search<M: Model> {
    pub climbs: Vec<Climb<M>>,
    pub iterations: u64,
    pub stopping: Stopping,
}

impl<M: Model> Search<M> {
    /// There is at least one start.
    pub fn new(
        model: &M,
        starts: Vec<M::Parameters>,
        stopping: Stopping,
        task: &Task,
    ) -> Result<Self> {
        let climb = |start| Climb::new(Iterate::at(model, start, task));
        let climbs = starts.into_par_iter().map(climb).collect();
        task.check()?;
        Ok(Self { climbs, iterations: 0, stopping })
    }

    pub fn is_done(&self) -> bool {
        self.climbs.iter().all(|climb| climb.stop.is_some())
    }

    /// Takes one iteration of each start that has not stopped, or of none if cancelled.
    pub fn iterate(&mut self, model: &M, task: &Task) -> Result<()> {
        /// The nanoseconds of work that are worth handing to another thread.
        const GRAIN: usize = 20_000;
        let moving: Vec<_> = self.climbs.iter_mut().filter(|climb| climb.stop.is_none()).collect();
        let cost = moving.last().map_or(1, |climb| model.cost(&climb.current.parameters));
        let next: Vec<_> = (moving.par_iter().with_min_len(GRAIN.div_ceil(cost)))
            .map(|climb| climb.current.next(model, task))
            .collect();
        task.check()?;
        for (climb, next) in moving.into_iter().zip(next) {
            climb.take(next, model, self.stopping);
        }
        self.iterations += 1;
        if model.is_large() {
            self.set_aside(model);
        }
        Ok(())
    }

    /// Stops the starts that would still trail if they kept their pace to the last iteration.
    fn set_aside(&mut self, model: &M) {
        const GRACE: u64 = 10;
        let leader = self.leader(model);
        if self.iterations < GRACE || self.climbs[leader].is_collapsed(model) {
            return;
        }
        let best = self.climbs[leader].current.bic(model);
        let left = self.stopping.max_iterations.saturating_sub(self.iterations) as f64;
        for (index, climb) in self.climbs.iter_mut().enumerate() {
            let is_hopeless = climb.current.bic(model) - 2.0 * climb.gain() * left > best;
            if index != leader && climb.stop.is_none() && is_hopeless {
                climb.stop = Some(Stop::SetAside);
            }
        }
    }

    /// The starts grouped by the peak that they stand on: by rising BIC, with the collapsed last.
    /// The first of each group has converged, if any has.
    pub fn peaks(&self, model: &M) -> Vec<Vec<usize>> {
        let standing = |climb: &Climb<M>| {
            // `min` turns NaN into infinity.
            (climb.is_collapsed(model), climb.current.bic(model).min(f64::INFINITY))
        };
        let mut order: Vec<_> = self.climbs.iter().map(standing).zip(0..).collect();
        order.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let group = |starts: &[((bool, f64), usize)]| {
            let mut starts: Vec<usize> = starts.iter().map(|start| start.1).collect();
            starts.sort_by_key(|&start| (self.climbs[start].stop != Some(Stop::Converged), start));
            starts
        };
        order.chunk_by(|(a, _), (b, _)| a.0 == b.0 && b.1 - a.1 < SAME_PEAK).map(group).collect()
    }

    /// The start with the lowest BIC among those that have not collapsed, or else among all.
    pub fn leader(&self, model: &M) -> usize {
        self.peaks(model)[0][0]
    }
}
