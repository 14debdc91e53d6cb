//! From trials to an estimate with its error, and when to stop.

use serde::{Deserialize, Serialize};

use super::Estimate;
use super::model::{CONTROL, PLAIN, VALUE};
use crate::expr::Outcomes;
use crate::math::sums::{count_of, sum};
use crate::stats::{Comoments, Extremes, Moments, Proportion, Z_95};
use crate::{merge_fields, vectorized};

/// With fewer hits than this, a standard error means little.
pub const ENOUGH_HITS: u64 = 10;
/// A run to a precision gives up waiting for them after this many draws.
const PATIENCE: u64 = 10_000_000_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    /// The trials whose value is not 0, which are counted for an event or to reach a precision.
    pub nonzero: Proportion,
    pub undefined: u64,
    /// The value as y, and any control as x. A plain event needs neither.
    pub pairs: Comoments,
    plain: Moments,
    pub extremes: Extremes,
}

merge_fields!(Tally: nonzero, undefined, pairs, plain, extremes);

impl Tally {
    pub fn of(
        estimate: &Estimate,
        outcomes: &Outcomes,
        trials: usize,
        examines_tail: bool,
    ) -> Self {
        let model = &estimate.model;
        let column = |output| &outcomes.column(output)[..trials];
        let values = column(VALUE);
        let mut tally = Self::default();
        let is_plain_event = model.is_plain_event();
        if model.has_control {
            tally.pairs = Comoments::of(column(CONTROL), values);
        } else if !is_plain_event {
            tally.pairs.y = Moments::of(values);
        }
        let total = if is_plain_event { sum(values) } else { tally.pairs.y.mean() };
        let hits = match estimate.precision {
            _ if is_plain_event && !total.is_nan() => total as u64,
            None if !model.is_event => 0,
            _ => vectorized!(count_of(values, |x| x.abs() > 0.0)),
        };
        tally.nonzero = Proportion { hits, trials: trials as u64 };
        if total.is_nan() || model.has_control && tally.pairs.x.mean().is_nan() {
            let controls = if model.has_control { column(CONTROL) } else { values };
            tally.undefined =
                values.iter().zip(controls).filter(|(y, x)| y.is_nan() || x.is_nan()).count()
                    as u64;
        }
        if model.is_reduced() {
            tally.plain = Moments::of(column(PLAIN));
        }
        if examines_tail && (!model.is_event || model.is_weighted) {
            tally.extremes = Extremes::of(values, estimate.centre);
        }
        tally
    }
}

#[derive(Clone, Copy)]
pub struct Answer {
    pub estimate: f64,
    pub mcse: f64,
    /// The 95% interval.
    pub lower: f64,
    pub upper: f64,
    /// The control's fitted coefficient, or 0.
    pub coefficient: f64,
}

impl Estimate {
    pub fn answer(&self, tally: &Tally) -> Answer {
        let Tally { nonzero, pairs, .. } = tally;
        let normal = |estimate: f64, mcse: f64, coefficient| Answer {
            estimate,
            mcse,
            lower: estimate - Z_95 * mcse,
            upper: estimate + Z_95 * mcse,
            coefficient,
        };
        if tally.undefined > 0 || nonzero.trials == 0 {
            return normal(f64::NAN, f64::NAN, f64::NAN);
        }
        if self.model.is_plain_event() {
            let (lower, upper) = nonzero.wilson();
            return Answer {
                lower,
                upper,
                ..normal(nonzero.rate(), nonzero.standard_error(), 0.0)
            };
        }
        match self.control_mean.filter(|_| pairs.x.variance() > 0.0 && nonzero.trials > 2) {
            // ȳ − b(c̄ − μ), with the residual variance of the regression of y on c.
            Some(known) => {
                let (m, slope) = (nonzero.trials as f64, pairs.slope());
                let residual = (pairs.y.variance() - slope * pairs.covariance()).max(0.0)
                    * (m - 1.0)
                    / (m - 2.0);
                normal(
                    pairs.y.mean() - slope * (pairs.x.mean() - known),
                    (residual / m).sqrt(),
                    slope,
                )
            }
            None => normal(pairs.y.mean(), pairs.y.standard_error(), 0.0),
        }
    }

    pub fn draws(&self, tally: &Tally) -> u64 {
        tally.nonzero.trials * self.model.copies as u64
    }

    /// How many plain draws each evaluation is worth: the ratio of the two variances.
    pub fn gain(&self, tally: &Tally) -> f64 {
        let Answer { estimate, mcse, .. } = self.answer(tally);
        let plain = if self.model.is_weighted {
            tally.plain.mean() - estimate * estimate
        } else {
            tally.plain.variance()
        };
        plain.max(0.0) / (mcse * mcse * self.draws(tally) as f64)
    }

    /// The hits or, for a plain event that nearly always happens, the misses.
    pub fn rarer_count(&self, tally: &Tally) -> u64 {
        let Proportion { hits, trials } = tally.nonzero;
        if self.model.is_plain_event() { hits.min(trials - hits) } else { hits }
    }

    pub fn half_width(&self, tally: &Tally) -> f64 {
        let answer = self.answer(tally);
        (answer.upper - answer.lower) / 2.0
    }

    /// Whether the precision is reached, or plainly never will be.
    pub fn should_stop(&self, tally: &Tally, precision: f64) -> bool {
        const LEAST_TRIALS: u64 = 100;
        let (half_width, draws) = (self.half_width(tally), self.draws(tally));
        let has_no_mean =
            || draws >= super::EXAMINED && tally.extremes.index().is_some_and(|index| index < 1.2);
        let is_trusted = self.rarer_count(tally) >= ENOUGH_HITS || draws >= PATIENCE;
        draws >= LEAST_TRIALS
            && (half_width <= precision && is_trusted || !half_width.is_finite() || has_no_mean())
    }

    /// The half-width falls as 1/√m.
    pub fn draws_needed(&self, tally: &Tally, precision: f64) -> u64 {
        let for_width = (self.half_width(tally) / precision).powi(2);
        let for_hits = ENOUGH_HITS as f64 / (self.rarer_count(tally) as f64).max(1.0);
        ((for_width.max(for_hits) * self.draws(tally) as f64) as u64).max(10_000)
    }
}
