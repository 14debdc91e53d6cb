//! The threads that a run works on.

use std::fmt::Display;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| too_many(threads, error))
}

pub(super) fn too_many(threads: usize, error: impl Display) -> Error {
    Error::new(format!("cannot start {threads} threads ({error}); lower --threads"))
}
