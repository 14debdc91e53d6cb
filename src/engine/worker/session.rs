//! One topic's simulation in the worker: when it advances, by how much, and when it reports.

use std::time::{Duration, Instant};

use super::pacer::Speed;
use super::{Motion, Order, Snapshot};
use crate::engine::{Detail, Request, Run, Simulation, Status};
use crate::error::Result;
use crate::task::Task;

/// The work between two looks at the channel.
const SLICE: Duration = Duration::from_millis(5);
/// How long a new run may catch up before its first picture.
const GRACE: Duration = Duration::from_millis(20);
/// Between two looks at a file that may grow.
const POLL: Duration = Duration::from_millis(120);
/// How long such a file must rest before an exact report is worth its cost.
const LULL: Duration = Duration::from_millis(600);

pub enum Next {
    Send(Result<Snapshot>),
    /// Nothing to do for this long, unless a message comes.
    Rest(Duration),
}

pub struct Session {
    job: u64,
    run: Run,
    /// `None` once an error has been sent.
    state: Option<Result<Live>>,
}

struct Live {
    simulation: Box<dyn Simulation>,
    status: Status,
    /// The steps that should have been taken by `clock`.
    due: f64,
    clock: Instant,
    /// The steps that take about a slice.
    chunk: u64,
    advanced: Instant,
    changed: Instant,
    /// What the last report was asked for, unless something has changed since.
    reported: Option<Request>,
    /// No live report is made before this.
    next_report: Instant,
}

impl Session {
    pub fn new(order: &Order, built: Result<Box<dyn Simulation>>) -> Self {
        let now = Instant::now();
        let live = built.map(|simulation| Live {
            simulation,
            status: Status::More,
            // The first step is due at once.
            due: 1.0,
            clock: now,
            chunk: 1,
            advanced: now,
            changed: now,
            reported: None,
            next_report: now + GRACE,
        });
        Self { job: order.job, run: order.run.clone(), state: Some(live) }
    }

    /// Whether this is the order's run, or can go on to become it.
    pub fn serves(&mut self, order: &Order) -> bool {
        if self.job != order.job
            && let Some(Ok(live)) = &mut self.state
            && let Some(length) = order.run.lengthens(&self.run)
            && order.may_continue
            && live.simulation.lengthen(length)
        {
            (live.status, live.reported, live.clock) = (Status::More, None, Instant::now());
            (self.job, self.run) = (order.job, order.run.clone());
        }
        self.job == order.job
    }

    pub fn turn(&mut self, order: &Order, is_wanted: bool, task: &Task) -> Next {
        let next = match &mut self.state {
            Some(Ok(live)) => live.turn(order, is_wanted, task),
            Some(Err(_)) if is_wanted => {
                let error = self.state.take().and_then(Result::err);
                return error.map_or(Next::Rest(Duration::MAX), |error| Next::Send(Err(error)));
            }
            _ => return Next::Rest(Duration::MAX),
        };
        next.unwrap_or_else(|error| {
            self.state = Some(Err(error));
            Next::Rest(Duration::ZERO)
        })
    }
}

impl Live {
    fn turn(&mut self, order: &Order, is_wanted: bool, task: &Task) -> Result<Next> {
        let (steps, now) = (self.simulation.steps(), Instant::now());
        let is_held = order.motion.stop_at.is_some_and(|stop| steps >= stop);
        let is_still = is_held || self.status == Status::Done;
        let (target, mut rest) = self.target(&order.motion, is_still, now);
        let is_quiet = self.status == Status::Waiting && now >= self.changed + LULL;
        let detail = if is_still || is_quiet { Detail::Exact } else { Detail::Live };
        let is_current = self.reported.as_ref().is_some_and(|last| {
            last.focus == order.focus && (last.detail == detail || last.detail == Detail::Exact)
        });
        if is_wanted && !is_current {
            if target <= steps || now >= self.next_report {
                return Ok(self.report(Request { detail, focus: order.focus.clone() }, task));
            }
            rest = rest.min(self.next_report - now);
        }
        if target <= steps {
            return Ok(Next::Rest(rest));
        }
        self.advance(target, task).map(|()| Next::Rest(Duration::ZERO))
    }

    /// The step to reach now, and if it has been reached, the time until the next is due.
    fn target(&mut self, motion: &Motion, is_still: bool, now: Instant) -> (u64, Duration) {
        // Time spent paused, hidden or far behind is not made up for.
        let elapsed = (now - std::mem::replace(&mut self.clock, now)).min(50 * SLICE);
        let (steps, stop) = (self.simulation.steps(), motion.stop_at.unwrap_or(u64::MAX));
        if is_still {
            self.due = steps as f64;
            return (steps, Duration::MAX);
        }
        if self.status == Status::Waiting && now < self.advanced + POLL {
            return (steps, self.advanced + POLL - now);
        }
        let speed = Speed::of(motion, self.simulation.total());
        let Some(speed) = speed.filter(|_| self.simulation.is_paced()) else {
            return (stop, Duration::ZERO);
        };
        let ceiling = steps as f64 + 1.0 + speed.gain(steps as f64, 50 * SLICE);
        self.due = (self.due + speed.gain(self.due, elapsed)).clamp(steps as f64, ceiling);
        if steps < motion.rush_to {
            return (motion.rush_to.min(stop), Duration::ZERO);
        }
        // Having caught up, it lets steps gather rather than chase the clock.
        let gathered = (self.advanced + 3 * SLICE).saturating_duration_since(now);
        let is_behind = self.due - steps as f64 >= self.chunk as f64 && self.chunk > 1;
        if steps > 0 && !gathered.is_zero() && !is_behind {
            return (steps, gathered);
        }
        let rest = speed.time_for(self.due, steps as f64 + 1.0 - self.due).min(40 * SLICE);
        (self.aligned(self.due as u64).min(stop), rest)
    }

    /// A step far enough ahead moves back to a multiple of the stride, where steps go fastest.
    fn aligned(&self, target: u64) -> u64 {
        let stride = self.simulation.stride().max(1);
        let is_far = target.saturating_sub(self.simulation.steps()) >= stride;
        if is_far { target - target % stride } else { target }
    }

    fn advance(&mut self, target: u64, task: &Task) -> Result<()> {
        let before = (self.simulation.steps(), self.simulation.total(), self.status);
        let count = self.aligned(before.0.saturating_add(self.chunk)).min(target) - before.0;
        let started = Instant::now();
        match self.simulation.advance(count, task) {
            Ok(status) => self.status = status,
            Err(error) if !task.is_cancelled() => return Err(error),
            Err(_) => {}
        }
        self.advanced = Instant::now();
        if before != (self.simulation.steps(), self.simulation.total(), self.status)
            || self.status == Status::More
        {
            (self.reported, self.changed) = (None, self.advanced);
        }
        // A stride for each thread keeps them all busy, unless even that is too slow to watch.
        let (took, stride) = (self.advanced - started, self.simulation.stride().max(1));
        let threads = if took < 40 * SLICE { rayon::current_num_threads() as u64 } else { 1 };
        let taken = self.simulation.steps().saturating_sub(before.0);
        let fitting = (taken as f64 * SLICE.div_duration_f64(took).min(8.0)) as u64;
        let chunk = if took < SLICE { fitting.max(self.chunk) } else { fitting };
        self.chunk = chunk.max(stride.saturating_mul(threads));
        Ok(())
    }

    fn report(&mut self, request: Request, task: &Task) -> Next {
        let started = Instant::now();
        let report = self.simulation.report(&request, task);
        if task.is_cancelled() {
            return Next::Rest(Duration::ZERO);
        }
        // Reports take at most a fifth of the time from a run that has steps to take.
        self.next_report = Instant::now() + 4 * started.elapsed();
        self.reported = Some(request);
        let (steps, total) = (self.simulation.steps(), self.simulation.total());
        Next::Send(Ok(Snapshot { report, steps, total, status: self.status }))
    }
}
