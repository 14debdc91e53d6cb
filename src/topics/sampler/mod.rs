//! The adapter that makes a simulation of Markov chains, for `mcmc` and `gibbs`.
//!
//! A topic compiles one transition, from a state to the next, as a [`Kernel`]. Each chain has its own
//! stream, and all advance in step. They are simulated in whole rounds of fixed length, and stepping
//! only moves a cursor through the last round.

mod figures;
mod group;
mod kernel;
mod landscape;
mod lookahead;
mod model;
mod record;
mod report;
mod run;
mod starts;
mod stepper;
mod tuning;
mod view;

pub use self::kernel::{Kernel, Steps, Transition};
pub use self::model::{Model, Parameter};
pub use self::run::{Method, Sampler};
pub use self::starts::scatter;
use super::chains::QUANTILES;
use super::input;
use crate::engine::{Kind, MAX_TRIALS, Setting};

/// A topic's settings: its model, then where to start, then its `own`, then those of every chain.
pub fn settings(model: Setting, own: &[Setting]) -> Vec<Setting> {
    let count = |name, min, max, help| Setting::new(name, Kind::Count { min, max }, help);
    let first = [
        model.positional(),
        Setting::new(
            "init",
            Kind::Repeated,
            "The parameters and their start, as a=0,b=1; repeat it to start each chain",
        ),
    ];
    let shared = [
        count("chains", 1, 1000, "How many chains to run").default("4"),
        count("warmup", 0, MAX_TRIALS, "Iterations to discard from the start of each chain")
            .default("1000"),
        Setting::draws("5000", "Iterations of each chain, after warm-up"),
        Setting::new(
            "track",
            Kind::Expression,
            "More quantities to estimate: 'tail = x > 2; square = x^2'",
        ),
        input::DATA.subject(),
        count("thin", 1, MAX_TRIALS, "Keep one iteration in this many").default("1").advanced(),
        QUANTILES,
    ];
    let reading =
        input::READING.iter().map(|setting| setting.only("with --data", |all| all.has("data")));
    [&first, own, &shared].concat().into_iter().chain(reading).collect()
}
