//! Costly parts of a report, refreshed at geometric checkpoints.

use super::Detail;
use crate::task::Task;

/// A value computed from all the steps so far, such as one that sorts them.
///
/// While the screen runs it is recomputed only when the steps have grown by a fifth, so that all the
/// refreshes of a run together cost about six times the last one.
#[derive(Debug)]
pub struct Checkpointed<T>(Option<(u64, T)>);

impl<T> Default for Checkpointed<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Checkpointed<T> {
    /// Up to this many steps, every frame is exact.
    const CHEAP: u64 = 2_000;

    /// A value computed under a cancelled task is returned, but never counts as up to date.
    pub fn get(
        &mut self,
        steps: u64,
        detail: Detail,
        task: &Task,
        compute: impl FnOnce() -> T,
    ) -> &T {
        let may_lag = detail == Detail::Live && steps > Self::CHEAP;
        let is_recent = |at: u64| at == steps || may_lag && at < steps && steps - at < at / 5;
        self.0.take_if(|(at, _)| !is_recent(*at));
        let refresh = || {
            let value = compute();
            (if task.is_cancelled() { u64::MAX } else { steps }, value)
        };
        &self.0.get_or_insert_with(refresh).1
    }
}
