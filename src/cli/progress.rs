//! Advancing a simulation, with a progress bar on standard error if that is a terminal.

use std::io::{self, IsTerminal};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvTimeoutError::Timeout, Sender};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::engine::{Simulation, Status};
use crate::error::Result;
use crate::report::number::count;
use crate::task::Task;

/// Work that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);
/// How often files that are still growing are looked at.
const POLL: Duration = Duration::from_millis(250);
/// Fine enough for the first moments of a long run to give the time left.
const LENGTH: u64 = 1 << 40;

/// Shows a task's progress until it is dropped.
pub struct Progress {
    task: Task,
    shown: Option<(ProgressBar, Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub fn new(task: &Task, doing: &'static str) -> Self {
        task.set_progress(0.0);
        let is_watched = io::stderr().is_terminal();
        let shown = is_watched.then(|| show(task.clone(), doing).ok()).flatten();
        Self { task: task.clone(), shown }
    }

    /// Advances to the end of the run, to step `stop` or until cancelled. Returns whether the run is
    /// done.
    pub fn advance(&self, simulation: &mut dyn Simulation, stop: u64, unit: &str) -> Result<bool> {
        let mut slice = if self.shown.is_some() { simulation.stride() } else { u64::MAX };
        let first = simulation.steps();
        loop {
            let started = Instant::now();
            let left = stop.saturating_sub(simulation.steps());
            let status = match simulation.advance(slice.min(left), &self.task) {
                Err(_) if self.task.is_cancelled() => Status::More,
                status => status?,
            };
            if status == Status::Done || self.task.is_cancelled() || simulation.steps() >= stop {
                return Ok(status == Status::Done);
            }
            if let Some((bar, ..)) = &self.shown {
                let (steps, total) = (
                    simulation.steps().saturating_sub(first),
                    simulation.total().min(stop).saturating_sub(first),
                );
                let waiting = if status == Status::Waiting { ", waiting for more" } else { "" };
                bar.set_message(format!("{} of {} {unit}{waiting}", count(steps), count(total)));
                self.task.set_progress(steps as f64 / total as f64);
            }
            if status == Status::Waiting {
                thread::sleep(POLL);
            } else if started.elapsed() < TICK {
                slice = slice.saturating_mul(2);
            }
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((bar, finished, painter)) = self.shown.take() {
            drop((bar, finished));
            painter.join().ok();
        }
    }
}

/// Paints a bar from another thread, until the sender is dropped.
fn show(task: Task, doing: &'static str) -> io::Result<(ProgressBar, Sender<()>, JoinHandle<()>)> {
    let style = ProgressStyle::with_template("{msg} [{wide_bar}] {percent}%, {eta} left ");
    let bar = ProgressBar::with_draw_target(Some(LENGTH), ProgressDrawTarget::hidden())
        .with_style(style.map_err(io::Error::other)?.progress_chars("=> "))
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear);
    let (finished, ending) = crossbeam_channel::bounded(0);
    let painted = bar.clone();
    let painter = thread::Builder::new().spawn(move || {
        if ending.recv_timeout(DELAY) == Err(Timeout) {
            painted.set_draw_target(ProgressDrawTarget::stderr());
            while ending.recv_timeout(TICK) == Err(Timeout) {
                painted.set_position((task.progress() * LENGTH as f64) as u64);
            }
        }
    })?;
    Ok((bar, finished, painter))
}
