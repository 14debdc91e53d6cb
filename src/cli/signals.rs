//! Ctrl-C, and the SIGTERM that a scheduler sends at the time limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::Exit;
use crate::error::{Error, Result};
use crate::task::Task;

#[derive(Debug, Default)]
pub struct Signals {
    /// What a signal cancels.
    pub task: Task,
    /// Whether a signal ends the process instead.
    is_fatal: Arc<AtomicBool>,
}

impl Signals {
    /// Until `defer`, a signal ends the process at once: there is nothing to print yet, and a read
    /// of standard input may be blocked.
    pub fn watch(&self) -> Result<()> {
        self.is_fatal.store(true, SeqCst);
        let register = |signal| {
            let status = Exit::Interrupted as i32;
            flag::register_conditional_shutdown(signal, status, Arc::clone(&self.is_fatal))?;
            flag::register(signal, self.task.flag()).map(drop)
        };
        // Caught, this signal makes a write past `ulimit -f` fail like one to a full disk.
        #[cfg(unix)]
        flag::register(signal_hook::consts::SIGXFSZ, Arc::default()).ok();
        let failure = |error| Error::new(format!("cannot watch for signals: {error}"));
        [SIGINT, SIGTERM].into_iter().try_for_each(register).map_err(failure)
    }

    /// From now on a signal only cancels the task.
    pub fn defer(&self) {
        self.is_fatal.store(false, SeqCst);
    }

    /// Lets one more signal end the process. That starts after a moment, because `timeout` and
    /// others send theirs twice.
    pub fn stop_deferring(&self) {
        let is_fatal = Arc::clone(&self.is_fatal);
        let arm = move || {
            std::thread::sleep(Duration::from_millis(300));
            is_fatal.store(true, SeqCst);
        };
        std::thread::Builder::new().spawn(arm).ok();
    }
}
