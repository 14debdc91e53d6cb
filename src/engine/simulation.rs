//! What every topic's simulation can do.

use super::trials::Divisible;
use crate::error::Result;
use crate::refuse;
use crate::report::{Report, Value};
use crate::task::Task;

/// A run of a topic, taken a step at a time.
///
/// Its numbers depend only on the settings, the seed and the step count: advancing by a and then by
/// b equals advancing by a + b, on any number of threads, and reporting changes nothing. Parallel
/// work runs on the current rayon pool.
pub trait Simulation: Send {
    /// The steps taken so far.
    fn steps(&self) -> u64;

    /// The steps that the whole run takes, or the best guess so far if it stops by itself.
    fn total(&self) -> u64;

    /// Takes up to `steps` more steps, and fewer if the run ends or `task` is cancelled. A cancelled
    /// simulation is left whole at some earlier step, and can report or go on with another task.
    fn advance(&mut self, steps: u64, task: &Task) -> Result<Status>;

    /// What there is to show now, which may be before the first step. If `task` is cancelled
    /// meanwhile, the caller discards the report.
    fn report(&mut self, request: &Request, task: &Task) -> Report;

    /// Writes a row for each step so far, for `--save`.
    fn save(&mut self, sink: &mut dyn RowSink, task: &Task) -> Result<()>;

    /// Steps go fastest in multiples of this.
    fn stride(&self) -> u64 {
        1
    }

    /// Goes on to a larger value of the topic's length setting, if that gives the same numbers as
    /// starting afresh. Returns whether it did.
    fn lengthen(&mut self, _length: u64) -> bool {
        false
    }

    /// The way to split it with `--shard`, if its steps are independent.
    fn divisible(&mut self) -> Option<&mut dyn Divisible> {
        None
    }

    /// Whether the explorer should animate the steps, rather than take them at full speed.
    fn is_paced(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    More,
    Done,
    /// Nothing to do until a file grows.
    Waiting,
}

/// What a simulation is built with, besides its settings.
#[derive(Clone, Debug)]
pub struct Context {
    pub seed: u64,
    /// The bytes that data, replicates and draws may take.
    pub memory: u64,
    /// Whether figures will be asked for. If not, the run spends nothing on them.
    pub figures: bool,
    pub task: Task,
}

impl Context {
    /// Refuses to hold more f64 values than the memory limit allows.
    pub fn hold(&self, values: f64, what: &str) -> Result<()> {
        let (needed, limit) = (values * 8.0 / 1e6, self.memory as f64 / 1e6);
        if needed > limit {
            refuse!("{what} would take {needed:.0} MB, past the --memory limit of {limit:.0} MB");
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub detail: Detail,
    /// The chosen row of a selectable table, by name.
    pub focus: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// For one frame of a running screen: what is costly may date from the last checkpoint.
    Live,
    /// Everything is up to date: on a pause, and at the end.
    #[default]
    Exact,
}

/// Where `--save` sends its rows.
pub trait RowSink {
    fn header(&mut self, columns: &[String]) -> Result<()>;
    fn row(&mut self, cells: &[Value]) -> Result<()>;
}
