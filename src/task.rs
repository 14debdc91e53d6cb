//! The handle through which long work is cancelled and reports its progress.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};

/// Clones share one state. Long work checks it at least every few tens of milliseconds.
#[derive(Clone, Debug, Default)]
pub struct Task {
    cancelled: Arc<AtomicBool>,
    progress: Arc<AtomicU64>,
}

impl Task {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Fails once cancelled. Whoever cancelled discards the error.
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::new("interrupted")) } else { Ok(()) }
    }

    /// The flag that `cancel` sets, for a signal handler.
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.cancelled)
    }

    /// Records the share done, from 0 to 1, of work that has no steps, such as reading a file.
    pub fn set_progress(&self, share: f64) {
        self.progress.store(share.to_bits(), Relaxed);
    }

    pub fn progress(&self) -> f64 {
        f64::from_bits(self.progress.load(Relaxed))
    }
}
