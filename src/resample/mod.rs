//! A typed statistic, evaluated on many rearrangements of its data.
//!
//! ```text
//! Graph ─► Estimator ─► Data ─┐
//!                             ├─► Evaluator ─► a value for each lane
//! Picks, Deals or LeftOut ────┘
//! ```
//!
//! A [`Batch`] says which rows each of its lanes holds. The general path gathers those rows and runs
//! the statistic on them. Where rows meet only in sums and order statistics, a shortcut gives the same
//! values from terms computed once, and hands back to the general path any lane whose sums cancel.
//!
//! It is written by hand because no library resamples a statistic that it is given as an expression.

mod arrangements;
mod bootstrap;
mod central;
mod data;
mod deals;
mod estimator;
mod evaluator;
mod influence;
mod jackknife;
mod picks;
mod rounding;
mod shape;
mod shortcut;
mod shuffles;

pub use arrangements::Arrangements;
pub use bootstrap::{Nested, Resampler, Tally};
pub use data::{Columns, Data};
pub use deals::{Deals, Sides};
pub use estimator::{Estimate, Estimator, Gauge, Sample};
pub use evaluator::{Batch, Evaluator};
pub use influence::Influence;
pub use jackknife::LeaveOneOut;
pub use picks::Picks;
pub use shape::Roughness;
pub use shuffles::{Shuffler, Shuffling};

#[cfg(test)]
mod tests;
