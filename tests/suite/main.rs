//! The tests that use buffon from outside: one binary, with a module for each subject.
mod data;

mod command_line;
mod diagnose;
mod diagnostics;
mod distributions;
mod every_topic;
mod follow;
mod generate;
mod hypothesis;
mod lessons;
mod markov;
mod plot;
#[cfg(unix)]
mod servers;
mod shards;
mod power;
mod sampling;
mod support;
