//! The adapter that makes a simulation of independent trials.
//!
//! Trials come in blocks. Block i has its own stream, keyed by the seed and i, and tallies merge in
//! block order. A block's trials do not depend on how much of it is used, so stepping only moves a
//! cursor through it.

mod blocks;
mod independent;
mod shares;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub use self::blocks::next_checkpoint;
pub use self::independent::Independent;
pub use self::shares::{Divisible, Share};
use super::Request;
use crate::random::Stream;
use crate::report::{Report, Value};
use crate::stats::Merge;
use crate::task::Task;

/// A topic of independent trials says only how a block is simulated, tallied and shown.
pub trait Trials: Send + Sync + 'static {
    /// The outcomes of a block, with the scratch space that making them needs. It is reused.
    type Block: Send;
    /// What the numbers come from.
    type Tally: Tally;
    /// What only the figures need. It covers the first [`Self::sketched`] trials.
    type Sketch: Tally;
    /// What one report keeps for the next, such as a `Checkpointed` value.
    type Cache: Default + Send;

    /// Trials in a block: as many as take 5 to 100 µs, down to 1. It never depends on the draws.
    fn block_len(&self) -> usize;

    fn new_block(&self) -> Self::Block;

    /// Fills a block with the trials numbered from `first`, which starts at 0. A long block checks
    /// `task` and may return unfinished; it is then discarded.
    fn simulate(&self, block: &mut Self::Block, first: u64, stream: &mut Stream, task: &Task);

    /// Tallies the first `used` trials of a block.
    fn tally(&self, block: &Self::Block, used: usize) -> Self::Tally;

    /// Sketches the first `used` trials of a block.
    fn sketch(&self, _block: &Self::Block, _used: usize) -> Self::Sketch {
        Self::Sketch::default()
    }

    fn sketched(&self) -> u64 {
        1 << 20
    }

    /// The running values to remember at each checkpoint, for sparklines and convergence plots.
    fn track(&self, tally: &Self::Tally) -> Vec<f64>;

    /// Whether to stop early. It is asked at block ends.
    fn is_enough(&self, _tally: &Self::Tally) -> bool {
        false
    }

    /// A guess at how many trials will be enough.
    fn forecast(&self, _tally: &Self::Tally) -> Option<u64> {
        None
    }

    /// Whether more trials could follow the planned ones. Not so for an enumeration.
    fn can_lengthen(&self, _total: u64) -> bool {
        true
    }

    fn report(&self, progress: &Progress<Self>, cache: &mut Self::Cache) -> Report;

    /// The columns of `--save`, after the trial's number.
    fn columns(&self) -> Vec<String>;

    /// Appends the cells of trial `index` of a block.
    fn row(&self, block: &Self::Block, index: usize, cells: &mut Vec<Value>);
}

/// A summary of trials that merges with a later one, and serialises for shards. The default is the
/// summary of no trials.
pub trait Tally: Merge + Clone + Default + Send + Serialize + DeserializeOwned {}

impl<T: Merge + Clone + Default + Send + Serialize + DeserializeOwned> Tally for T {}

/// All that a report is made from.
pub struct Progress<'a, T: Trials + ?Sized> {
    pub steps: u64,
    pub total: u64,
    pub tally: &'a T::Tally,
    pub sketch: &'a T::Sketch,
    /// The tracked values at geometric checkpoints, ending with the present. Empty without figures.
    pub history: &'a [Checkpoint],
    /// The block of the latest trial, and that trial's index in it. `None` before the first trial
    /// and when no figures are wanted.
    pub latest: Option<(&'a T::Block, usize)>,
    pub request: &'a Request,
    pub task: &'a Task,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub steps: u64,
    pub values: Vec<f64>,
}

impl<T: Trials> Progress<'_, T> {
    /// One tracked value against the number of trials.
    pub fn series(&self, value: usize) -> impl Iterator<Item = (f64, f64)> {
        self.history
            .iter()
            .map(move |checkpoint| (checkpoint.steps as f64, checkpoint.values[value]))
    }

    /// One tracked value over the last two decades of trials, for a sparkline.
    pub fn trend(&self, value: usize) -> impl Iterator<Item = f64> {
        let from = self.steps as f64 / 100.0;
        self.series(value).filter(move |point| point.0 >= from).map(|point| point.1)
    }
}
