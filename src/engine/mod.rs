//! What all topics share: how one is described, and how its simulation is run.
//!
//! Three rules hold. A topic is described once, as a [`Topic`]. Its numbers depend only on the
//! settings, the seed and the step count (see [`Simulation`]). And the screen never waits for it.

mod checkpoint;
mod pace;
mod run;
mod setting;
mod settings;
mod simulation;
mod threads;
mod topic;
pub mod trials;
pub mod worker;

pub use checkpoint::Checkpointed;
pub use pace::Pace;
pub use run::{Run, quoted};
pub use setting::{Kind, MAX_TRIALS, Setting, parse_count, parse_number, parse_numbers};
pub use settings::Settings;
pub use simulation::{Context, Detail, Request, RowSink, Simulation, Status};
pub use threads::thread_pool;
pub use topic::{Chapter, Example, Topic};
