//! The tests that use buffon from outside: one binary, with a module for each subject.

mod clipping;
mod command_line;
mod data;
mod diagnose;
mod diagnostics;
mod distributions;
mod em;
mod estimate;
mod every_topic;
mod explorer;
mod follow;
mod generate;
mod hypothesis;
mod lessons;
mod markov;
mod mcmc;
mod permute;
mod plot;
mod power;
mod regression;
mod resample;
mod sampling;
mod screen;
#[cfg(unix)]
mod servers;
mod shards;
mod support;
mod terminal;
mod worker;
