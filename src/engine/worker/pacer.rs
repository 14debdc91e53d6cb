//! How many steps are due by the clock. It decides when steps are shown, never what they are.

use std::time::Duration;

use super::Motion;
use crate::engine::Pace;

/// The seconds that a run takes at the automatic pace.
const RUN_TIME: f64 = 8.0;
/// Its steps per second at the start.
const FIRST_RATE: f64 = 4.0;

/// Steps per second at step n are `base` + `growth` × n.
#[derive(Clone, Copy, Debug)]
pub struct Speed {
    base: f64,
    growth: f64,
}

impl Speed {
    /// `None` is full speed.
    pub fn of(motion: &Motion, total: u64) -> Option<Self> {
        let (factor, total) = (libm::exp2(motion.doublings.into()), total as f64);
        let (base, growth) = match motion.pace {
            Pace::Full => return None,
            Pace::Rate(rate) => (rate.min(1e18), 0.0),
            Pace::Auto if total <= FIRST_RATE * RUN_TIME => ((total / RUN_TIME).max(2.0), 0.0),
            Pace::Auto => {
                // The fixed point of total = (base / growth) (exp(growth × time) − 1).
                let refine = |growth: f64, _| libm::log1p(total * growth / FIRST_RATE) / RUN_TIME;
                (FIRST_RATE, (0..12).fold(1.0, refine))
            }
        };
        Some(Self { base: base * factor, growth: growth * factor })
    }

    fn at(self, steps: f64) -> f64 {
        self.base + self.growth * steps
    }

    /// The steps gained in some time, from a given step.
    pub fn gain(self, steps: f64, time: Duration) -> f64 {
        let (seconds, exponent) = (time.as_secs_f64(), self.growth * time.as_secs_f64());
        let stretch = if exponent > 0.0 { libm::expm1(exponent.min(50.0)) / exponent } else { 1.0 };
        self.at(steps) * seconds * stretch
    }

    /// The time to gain a part of a step, up to a second.
    pub fn time_for(self, steps: f64, part: f64) -> Duration {
        Duration::from_secs_f64((part / self.at(steps)).clamp(0.0, 1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_run_starts_step_by_step_and_ends_in_about_eight_seconds() {
        let frame = Duration::from_millis(20);
        for total in [20, 100, 10_000, 1_000_000_000] {
            let speed = Speed::of(&Motion::default(), total).unwrap();
            let due = std::iter::successors(Some(0.0), |&due| Some(due + speed.gain(due, frame)));
            let due: Vec<f64> = due.take_while(|&due| due < total as f64).collect();
            assert!(due[25] < 5.0, "{total}: {} steps in half a second", due[25]);
            assert!((390..=410).contains(&due.len()), "{total}: {} frames", due.len());
        }
    }
}
