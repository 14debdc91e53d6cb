//! Statistics as functions of slices.

pub mod buckets;
pub mod diagnostics;
pub mod em;
mod fences;
pub mod fresh;
mod histogram;
pub mod hypothesis;
pub mod intervals;
pub mod kendall;
pub mod markov;
mod merge;
pub mod moments;
pub mod order;
mod proportion;
pub mod ranks;
pub mod regression;
mod replicates;
pub mod selection;
mod tail;

pub use fences::Fences;
pub use histogram::{Bins, Histogram};
pub use merge::{First, Merge};
pub use moments::{Comoments, Moments};
pub use proportion::{Proportion, Z_95};
pub use replicates::Replicates;
pub use tail::Extremes;
