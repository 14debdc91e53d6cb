//! One run split over many processes: the file that each writes, and the merge of those files.

mod file;
mod merge;

pub use file::Shard;
pub use merge::merge;

use crate::engine::trials::Divisible;
use crate::engine::{Run, Simulation};
use crate::error::Result;
use crate::refuse;

/// Refuses a run that cannot be split.
pub fn divisible<'a>(
    run: &Run,
    simulation: &'a mut dyn Simulation,
) -> Result<&'a mut dyn Divisible> {
    if run.settings.has("precision") {
        refuse!(
            "--shard cannot be used with --precision, which needs all the trials so far; give --draws"
        );
    }
    let Some(divisible) = simulation.divisible() else {
        refuse!(
            "{} cannot be split with --shard: its steps are not independent trials",
            run.topic.name
        );
    };
    Ok(divisible)
}
