//! Statistics as functions of slices.

pub mod diagnostics;
mod histogram;
pub mod hypothesis;
pub mod markov;
mod merge;
mod moments;
mod proportion;

pub use histogram::{Bins, Histogram};
pub use merge::{First, Merge};
pub use moments::{Comoments, Moments};
pub use proportion::{Proportion, Z_95};
