//! BCa's acceleration, from the jackknife.

use std::sync::Arc;

use crate::error::Result;
use crate::report::Note;
use crate::report::number::count;
use crate::resample::{Data, Estimate, Estimator, Influence};
use crate::task::Task;
use crate::topics::resampling::Subject;

/// The groups that stand in for the rows, when leaving out each row would take over a second.
const GROUPS: usize = 1000;

/// NaN where the jackknife is undefined. A note says so, and when it is flat or grouped.
pub fn acceleration(
    subject: &Subject,
    estimator: &Arc<Estimator>,
    estimate: Estimate,
    task: &Task,
) -> Result<(f64, Option<Note>)> {
    let is_slow = estimator.rows().saturating_mul(estimator.cost()) > 1 << 30
        && !estimator.has_quick_jackknife();
    let size = |sample| if is_slow { (subject.len(sample) / GROUPS).max(1) } else { 1 };
    let mut influence = Influence::default();
    let added = (0..subject.samples.len())
        .try_for_each(|sample| add(&mut influence, subject, sample, size(sample), estimate, task));
    task.check()?;
    let value = if added.is_ok() { influence.acceleration() } else { f64::NAN };
    let largest = (0..subject.samples.len()).map(size).max().unwrap_or(1);
    let (code, message) = if value.is_nan() {
        let cause = "the statistic is undefined or infinite with some row left out";
        ("undefined-jackknife", format!("BCa is undefined: it needs the jackknife, and {cause}."))
    } else if influence.is_flat() {
        let message =
            "Leaving out a row never changes the statistic, so BCa takes an acceleration of 0.";
        ("flat-jackknife", message.to_owned())
    } else if largest > 1 {
        let message = format!(
            "Leaving out each row in turn would be slow for this statistic, so BCa's acceleration comes from leaving out random groups of {} rows.",
            count(largest as u64)
        );
        ("grouped-jackknife", message)
    } else {
        return Ok((value, None));
    };
    Ok((value, Some(Note { code, message })))
}

fn add(
    influence: &mut Influence,
    subject: &Subject,
    sample: usize,
    size: usize,
    estimate: Estimate,
    task: &Task,
) -> Result<()> {
    let strata = &subject.samples[sample].strata;
    if size > 1 {
        let data = Data::new(&subject.compile(sample, size)?, subject.columns.clone(), task)?;
        return influence.add_grouped(&data, sample, strata, estimate, task);
    }
    if let Some(jackknife) = subject.leave_one_out(sample, task)? {
        let values = jackknife.all(task)?;
        strata.iter().for_each(|rows| influence.add(&values[rows.clone()], rows.len(), estimate));
    }
    Ok(())
}
