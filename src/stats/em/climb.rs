//! The iterations from one start, and when they stop.

use super::Model;
use crate::task::Task;

/// Parameters with their E step.
pub struct Iterate<M: Model + ?Sized> {
    pub parameters: M::Parameters,
    pub expected: M::Statistics,
    pub loglik: f64,
}

impl<M: Model> Iterate<M> {
    pub fn at(model: &M, parameters: M::Parameters, task: &Task) -> Self {
        let (expected, loglik) = model.expect(&parameters, task);
        Self { parameters, expected, loglik }
    }

    pub fn next(&self, model: &M, task: &Task) -> Self {
        Self::at(model, model.maximise(&self.parameters, &self.expected), task)
    }

    /// −2ℓ + p ln n.
    pub fn bic(&self, model: &M) -> f64 {
        let free = model.free_parameters(&self.parameters) as f64;
        -2.0 * self.loglik + free * libm::log(model.observations())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Stopping {
    /// The gain in log-likelihood that may be left. 0 never stops early.
    pub tolerance: f64,
    pub max_iterations: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Converged,
    OutOfIterations,
    /// It could not overtake the leader.
    SetAside,
    /// The next iterate had no finite likelihood.
    Failed,
}

pub struct Climb<M: Model> {
    pub current: Iterate<M>,
    pub previous: Option<Iterate<M>>,
    pub iterations: u64,
    pub stop: Option<Stop>,
    /// In the latest iteration, and the one before.
    gains: [f64; 2],
    /// The latest iterations in a row that left less than the tolerance to gain.
    settled: u64,
}

impl<M: Model> Climb<M> {
    pub fn new(current: Iterate<M>) -> Self {
        let stop = (!current.loglik.is_finite()).then_some(Stop::Failed);
        Self { current, previous: None, iterations: 0, stop, gains: [f64::NAN; 2], settled: 0 }
    }

    pub fn take(&mut self, next: Iterate<M>, model: &M, stopping: Stopping) {
        if !next.loglik.is_finite() {
            self.stop = Some(Stop::Failed);
            return;
        }
        self.gains = [next.loglik - self.current.loglik, self.gains[0]];
        self.previous = Some(std::mem::replace(&mut self.current, next));
        self.iterations += 1;

        let rounding = f64::EPSILON * (self.current.loglik.abs() + model.observations());
        let is_settled =
            self.gain() <= rounding || self.gain() + self.gain_to_come() <= stopping.tolerance;
        self.settled = if is_settled { self.settled + 1 } else { 0 };
        let is_last = self.iterations >= stopping.max_iterations;
        // One small gain after a large one says little about the rate, so two are needed.
        if self.settled >= 2 && stopping.tolerance > 0.0 || is_settled && is_last {
            self.stop = Some(Stop::Converged);
        } else if is_last {
            self.stop = Some(Stop::OutOfIterations);
        }
    }

    pub fn gain(&self) -> f64 {
        self.gains[0]
    }

    /// Aitken's estimate: the rest of the geometric series that the last two gains begin.
    pub fn gain_to_come(&self) -> f64 {
        match self.rate() {
            Some(rate) => self.gain() * rate / (1.0 - rate),
            None if self.gain() <= 0.0 => 0.0,
            None => f64::INFINITY,
        }
    }

    /// A guess at the iterations that it will have taken when it stops.
    pub fn forecast(&self, stopping: Stopping) -> u64 {
        if self.stop.is_some() {
            return self.iterations;
        }
        let needed = |rate| libm::log(stopping.tolerance / self.gain_to_come()) / libm::log(rate);
        let more = self.rate().map_or(self.iterations.max(20), |rate| needed(rate) as u64);
        let most = if stopping.tolerance > 0.0 { 4 * self.iterations + 40 } else { u64::MAX };
        self.iterations.saturating_add(more.clamp(1, most)).min(stopping.max_iterations)
    }

    /// The ratio of the last two gains, if they shrink.
    fn rate(&self) -> Option<f64> {
        let [latest, before] = self.gains;
        (0.0 < latest && latest < before).then(|| latest / before)
    }

    pub fn is_collapsed(&self, model: &M) -> bool {
        self.stop == Some(Stop::Failed) || model.is_collapsed(&self.current.parameters)
    }
}
