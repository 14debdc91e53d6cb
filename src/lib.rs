//! A terminal explorer for simulation-based statistics. docs/architecture.md maps the modules.

pub mod cli;
pub mod data;
pub mod engine;
pub mod error;
pub mod export;
pub mod expr;
pub mod flags;
pub mod lesson;
pub mod math;
pub mod plot;
pub mod random;
pub mod report;
pub mod resample;
pub mod shard;
pub mod stats;
pub mod task;
pub mod topics;
pub mod tui;
