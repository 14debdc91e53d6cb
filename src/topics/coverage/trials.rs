//! One trial of a coverage run: a sample, its intervals, and where the truth falls.

use serde::{Deserialize, Serialize};

use super::report;
use super::study::{Interval, Study};
use crate::engine::trials::{Progress, Trials};
use crate::expr::Machine;
use crate::merge_fields;
use crate::random::Stream;
use crate::report::{Report, Value};
use crate::resample::{
    self, Data, Estimate, Evaluator, Gauge, Influence, LeaveOneOut, Nested, Resampler,
};
use crate::stats::{Merge, Moments, Proportion, order};
use crate::task::Task;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Covers,
    /// Wholly below the truth.
    TooLow,
    TooHigh,
    Undefined,
}

/// One interval of one sample.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub estimate: f64,
    pub ends: [f64; 2],
    pub verdict: Verdict,
}

/// How one method has fared.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Score {
    /// Among the intervals that are defined.
    pub covered: Proportion,
    pub too_low: u64,
    pub too_high: u64,
    pub unbounded: u64,
    pub width: Moments,
}

merge_fields!(Score: covered, too_low, too_high, unbounded, width);

/// The outcomes of the latest samples.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Latest(pub Vec<Vec<Outcome>>);

impl Latest {
    pub const KEPT: usize = 50;
}

impl Merge for Latest {
    fn merge(&mut self, later: &Self) {
        self.0.extend_from_slice(&later.0);
        self.0.drain(..self.0.len().saturating_sub(Self::KEPT));
    }
}

pub struct Block {
    pub draws: Machine,
    bootstrap: Option<Bootstrap>,
    /// Sample after sample, one for each interval.
    outcomes: Vec<Outcome>,
}

/// The working space of the bootstrap intervals of one sample.
struct Bootstrap {
    data: Data,
    gauge: Gauge,
    resampler: Resampler,
    nested: Option<Nested>,
    jackknife: Option<(Evaluator, LeaveOneOut)>,
    replicates: Vec<f64>,
    errors: Vec<f64>,
    left_out: Vec<f64>,
}

impl Bootstrap {
    fn new(study: &Study) -> Self {
        let blank = || vec![vec![vec![0.0; study.n].into()]];
        let data = Data::blank(&study.estimator, blank());
        let jackknife = study.jackknife.as_ref().map(|short| LeaveOneOut::blank(short, blank(), 0));
        Self {
            gauge: Gauge::new(&study.estimator),
            resampler: Resampler::new(&study.estimator, study.resamples),
            nested: study.inner.map(|inner| Nested::new(&data, inner)),
            jackknife: jackknife.map(|jackknife| (jackknife.evaluator(), jackknife)),
            replicates: vec![0.0; study.resamples],
            errors: vec![0.0; study.inner.map_or(0, |_| study.resamples)],
            left_out: vec![0.0; study.n],
            data,
        }
    }

    fn acceleration(&mut self, sample: &[f64], estimate: Estimate, task: &Task) -> f64 {
        let Some((evaluator, jackknife)) = &mut self.jackknife else { return f64::NAN };
        if jackknife.refill(|_, _, values| values.copy_from_slice(sample), task).is_err() {
            return f64::NAN;
        }
        jackknife.fill(evaluator, 0, &mut self.left_out, task);
        let mut influence = Influence::default();
        influence.add(&self.left_out, sample.len(), estimate);
        influence.acceleration()
    }

    /// The estimate, and the ends by each method.
    fn of(
        &mut self,
        study: &Study,
        sample: &[f64],
        stream: &mut Stream,
        task: &Task,
    ) -> (Estimate, Vec<[[f64; 1]; 2]>) {
        // Once cancelled, nothing is resampled.
        self.data.refill(|_, _, values| values.copy_from_slice(sample), task).ok();
        let estimate = self.gauge.estimate(&self.data.columns, task);
        let acceleration = self.acceleration(sample, estimate, task);
        let Self { data, resampler, nested, replicates, errors, .. } = self;
        match nested {
            Some(nested) => nested.fill(resampler, data, stream, [replicates, errors], task),
            None => resampler.fill(data, stream, replicates, task),
        }
        let (tally, defined) = resample::Tally::of(replicates, estimate);
        let quantiles = |is_t: bool, probabilities: &[f64]| {
            let t = replicates
                .iter()
                .zip(&*errors)
                .map(|(&x, &se)| Nested::studentize(estimate, x, se));
            let mut values =
                if is_t { t.filter(|t| !t.is_nan()).collect() } else { defined.to_vec() };
            order::replicate_quantiles(&mut values, probabilities)
        };
        let known = tally.intervals(estimate.value, study.level, acceleration);
        (estimate, known.ends(&study.methods, |_, cut| [cut.probability], quantiles))
    }
}

impl Study {
    /// An end that ties with the truth covers it.
    fn judge(&self, estimate: Estimate, ends: [f64; 2]) -> Outcome {
        let verdict = match ends {
            _ if !estimate.value.is_finite() || ends.iter().any(|end| end.is_nan()) => {
                Verdict::Undefined
            }
            [_, upper] if upper < self.truth - estimate.tolerance => Verdict::TooLow,
            [lower, _] if lower > self.truth + estimate.tolerance => Verdict::TooHigh,
            _ => Verdict::Covers,
        };
        Outcome { estimate: estimate.value, ends, verdict }
    }

    fn outcomes<'a>(&self, block: &'a Block, used: usize) -> std::slice::Chunks<'a, Outcome> {
        block.outcomes[..used * self.intervals.len()].chunks(self.intervals.len())
    }
}

impl Trials for Study {
    type Block = Block;
    type Tally = Vec<Score>;
    type Sketch = Latest;
    type Cache = ();

    fn block_len(&self) -> usize {
        self.block_len
    }

    fn new_block(&self) -> Block {
        let bootstrap = (!self.methods.is_empty()).then(|| Bootstrap::new(self));
        Block { draws: Machine::new(&self.draws, 1), bootstrap, outcomes: Vec::new() }
    }

    fn simulate(&self, block: &mut Block, _: u64, stream: &mut Stream, task: &Task) {
        block.draws.run(stream, task);
        block.outcomes.clear();
        for sample in block.draws.output(0).chunks(self.n).take_while(|_| !task.is_cancelled()) {
            let resampled =
                block.bootstrap.as_mut().map(|each| each.of(self, sample, stream, task));
            let (estimate, ends) = resampled.unwrap_or_default();
            let mut ends = ends.into_iter();
            for interval in &self.intervals {
                block.outcomes.extend(match interval {
                    Interval::Bootstrap(_) => {
                        ends.next().map(|[[lower], [upper]]| self.judge(estimate, [lower, upper]))
                    }
                    _ => self.classical.map(|classical| {
                        let (value, ends) = classical.of(sample);
                        self.judge(Estimate { value, tolerance: 0.0 }, ends)
                    }),
                });
            }
        }
    }

    fn tally(&self, block: &Block, used: usize) -> Vec<Score> {
        let score = |interval: usize| {
            let own = || self.outcomes(block, used).map(|outcomes| &outcomes[interval]);
            let count = |verdict| own().filter(|outcome| outcome.verdict == verdict).count() as u64;
            let defined = own().filter(|outcome| outcome.verdict != Verdict::Undefined);
            let widths: Vec<f64> =
                defined.map(|outcome| outcome.ends[1] - outcome.ends[0]).collect();
            Score {
                covered: Proportion { hits: count(Verdict::Covers), trials: widths.len() as u64 },
                too_low: count(Verdict::TooLow),
                too_high: count(Verdict::TooHigh),
                unbounded: widths.iter().filter(|width| !width.is_finite()).count() as u64,
                width: Moments::of(&widths),
            }
        };
        (0..self.intervals.len()).map(score).collect()
    }

    fn sketch(&self, block: &Block, used: usize) -> Latest {
        let latest = self.outcomes(block, used).skip(used.saturating_sub(Latest::KEPT));
        Latest(latest.map(<[Outcome]>::to_vec).collect())
    }

    fn sketched(&self) -> u64 {
        u64::MAX
    }

    fn track(&self, scores: &Vec<Score>) -> Vec<f64> {
        scores.iter().map(|score| score.covered.rate()).collect()
    }

    fn report(&self, progress: &Progress<Self>, (): &mut ()) -> Report {
        report::report(self, progress)
    }

    fn columns(&self) -> Vec<String> {
        let of = |interval: &Interval| {
            ["lower", "upper", "covers"].map(|part| format!("{}_{part}", interval.name()))
        };
        std::iter::once("estimate".to_owned()).chain(self.intervals.iter().flat_map(of)).collect()
    }

    fn row(&self, block: &Block, index: usize, cells: &mut Vec<Value>) {
        let outcomes = &block.outcomes[index * self.intervals.len()..][..self.intervals.len()];
        cells.push(outcomes[0].estimate.into());
        for &Outcome { ends: [lower, upper], verdict, .. } in outcomes {
            let covers = match verdict {
                Verdict::Undefined => Value::Number(f64::NAN),
                _ => Value::Count((verdict == Verdict::Covers).into()),
            };
            cells.extend([lower.into(), upper.into(), covers]);
        }
    }
}
