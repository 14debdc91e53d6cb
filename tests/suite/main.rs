//! The tests that use buffon from outside: one binary, with a module for each subject.
mod data;

mod distributions;
mod diagnostics;
