//! The registry of topics. A new topic is one module and one line here.

mod bootstrap;
pub mod chains;
mod coverage;
mod diagnose;
mod em;
mod estimate;
pub mod figures;
mod generator;
mod gibbs;
pub mod input;
mod jackknife;
mod markov;
mod mcmc;
mod needle;
mod permute;
mod pilot;
mod population;
mod power;
mod regression;
mod resampling;
mod sampler;
mod sampling;
mod transform;

use crate::engine::Topic;
use crate::error::{Result, suggestion};
use crate::refuse;

/// In the order of the tabs.
#[rustfmt::skip]
pub static TOPICS: &[&Topic] = &[
    &needle::TOPIC,
    &estimate::TOPIC,
    &generator::TOPIC,
    &transform::TOPIC,
    &sampling::TOPIC,
    &coverage::TOPIC,
    &power::TOPIC,
    &bootstrap::TOPIC,
    &jackknife::TOPIC,
    &permute::TOPIC,
    &regression::TOPIC,
    &markov::TOPIC,
    &mcmc::TOPIC,
    &gibbs::TOPIC,
    &diagnose::TOPIC,
    &em::TOPIC,
];

pub fn named(name: &str) -> Result<&'static Topic> {
    let Some(topic) = TOPICS.iter().find(|topic| topic.name == name) else {
        refuse!(
            "there is no topic `{name}`{}",
            suggestion(name, TOPICS.iter().map(|topic| topic.name))
        );
    };
    Ok(topic)
}
