//! What `mcmc`, `gibbs` and `diagnose` share: named chains of draws, and the report on them.

mod draws;
pub mod figures;
mod overview;
mod sweep;
mod verdict;

pub use draws::{Draws, save};
pub use overview::{Overview, QUANTILES};
pub use verdict::check_rhat;
