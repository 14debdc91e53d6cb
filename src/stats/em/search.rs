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

    /// Stops the starts that would still trail the leader if they kept their pace to the last
    /// iteration, or one of their own size if they kept it for a while.
    fn set_aside(&mut self, model: &M) {
        const GRACE: u64 = 10;
        const A_WHILE: f64 = 100.0;
        if self.iterations < GRACE {
            return;
        }
        let left = self.stopping.max_iterations.saturating_sub(self.iterations) as f64;
        let mut ahead: Vec<(usize, f64)> = Vec::new();
        for start in self.peaks(model).concat() {
            let climb = &mut self.climbs[start];
            let (size, bic) =
                (model.free_parameters(&climb.current.parameters), climb.current.bic(model));
            let beats = |&(other_size, other_bic): &(usize, f64)| {
                let iterations = if other_size == size { left.min(A_WHILE) } else { left };
                other_bic < bic - 2.0 * climb.gain() * iterations
            };
            if climb.stop.is_none() && ahead.iter().any(beats) {
                climb.stop = Some(Stop::SetAside);
            }
            ahead.extend((!climb.is_collapsed(model)).then_some((size, bic)));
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
