//! The resamples of a bootstrap run, as independent trials.

use serde::{Deserialize, Serialize};

use super::acceleration::acceleration;
use super::figures::Shown;
use super::report::{self, Ends};
use crate::engine::trials::{Progress, Trials};
use crate::engine::{Checkpointed, Context, Settings};
use crate::error::{Error, Result};
use crate::merge_fields;
use crate::random::Stream;
use crate::report::{Note, Report, Value};
use crate::resample::{self, Batch, Data, Estimate, Nested, Picks, Resampler};
use crate::stats::intervals::Method;
use crate::stats::{Histogram, Replicates, Z_95};
use crate::task::Task;
use crate::topics::resampling::Subject;

/// Past this many nested draws, the t interval waits to be asked for.
const NESTED_DRAWS: f64 = 1e9;

pub struct Bootstrap {
    pub subject: Subject,
    pub data: Data,
    pub estimate: Estimate,
    pub level: f64,
    pub methods: Vec<Method>,
    /// The resamples of each resample, if the t interval is wanted.
    pub inner: Option<usize>,
    /// NaN unless BCa is wanted.
    pub acceleration: f64,
    pub jackknife_note: Option<Note>,
    /// Whether the t interval was left out because it would be slow.
    pub skips_t: bool,
    /// `None` without figures.
    pub shown: Option<Shown>,
    /// The most resamples that a run with these intervals can have.
    longest: f64,
}

pub struct Block {
    resampler: Resampler,
    nested: Option<Nested>,
    pub replicates: Vec<f64>,
    /// Each replicate's own standard error, if nested.
    pub errors: Vec<f64>,
    /// The stream at the block's start, from which a resample is drawn again to be shown.
    start: Stream,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub summary: resample::Tally,
    /// Those that are defined.
    pub replicates: Replicates,
    pub studentized: Replicates,
    /// The resamples whose own standard error is 0.
    pub flat: u64,
}

merge_fields!(Tally: summary, replicates, studentized, flat);

#[derive(Default)]
pub struct Cache {
    pub intervals: Checkpointed<Vec<Ends>>,
    picks: Option<Picks>,
}

impl Bootstrap {
    pub fn new(settings: &Settings, resamples: u64, context: &Context) -> Result<Self> {
        let subject = Subject::for_estimation(settings, context)?;
        let (inner, asked) = (settings.count("inner")?, settings.list("intervals").ok());
        let rows: usize = (0..subject.samples.len()).map(|sample| subject.len(sample)).sum();
        let most_with_t = NESTED_DRAWS / (rows as f64 * inner as f64);
        let skips_t = asked.is_none() && resamples as f64 > most_with_t;
        let methods: Vec<Method> = match &asked {
            Some(names) => names.iter().filter_map(|name| Method::named(name)).collect(),
            None => Method::ALL.into_iter().filter(|&each| each != Method::T || !skips_t).collect(),
        };
        let has_t = methods.contains(&Method::T);
        let (estimator, estimate) = subject.finite_estimator(usize::from(has_t), context)?;

        // Selecting quantiles may copy the replicates once.
        let kept = 2.0 * (1.0 + f64::from(has_t));
        let blame = |error: Error| error.of("resamples");
        context.hold(kept * resamples as f64, "the replicates").map_err(blame)?;
        let fitting = context.memory as f64 / (8.0 * kept);
        let longest = if has_t && asked.is_none() { fitting.min(most_with_t) } else { fitting };

        let (acceleration, jackknife_note) = match methods.contains(&Method::Bca) {
            true => acceleration(&subject, &estimator, estimate, &context.task)?,
            false => (f64::NAN, None),
        };
        let data = Data::new(&estimator, subject.columns.clone(), &context.task)?;
        let shown = context.figures.then(|| Shown::new(&subject, &data, estimate, context));
        context.task.check()?;
        Ok(Self {
            level: settings.number("level")?,
            inner: has_t.then_some(inner as usize),
            subject,
            data,
            estimate,
            methods,
            acceleration,
            jackknife_note,
            skips_t,
            shown,
            longest,
        })
    }

    fn resampler(&self) -> Resampler {
        Resampler::new(&self.data.estimator, self.block_len())
    }

    /// How often a resample of a block drew each row of each sample.
    pub fn counts(&self, block: &Block, index: usize, cache: &mut Cache) -> Vec<Vec<u32>> {
        let picks = cache.picks.get_or_insert_with(|| self.resampler().picks);
        let (mut stream, lanes) = (block.start.clone(), picks.lanes());
        (0..=index / lanes).for_each(|_| picks.draw(&mut stream));
        let count = |sample| {
            let (mut counts, mut rows) = (vec![0; self.subject.len(sample)], Vec::new());
            picks.rows(sample, index % lanes, &mut rows);
            rows.into_iter().for_each(|row| counts[row as usize] += 1);
            counts
        };
        (0..self.subject.samples.len()).map(count).collect()
    }

    pub fn studentized(&self, block: &Block, index: usize) -> f64 {
        Nested::studentize(self.estimate, block.replicates[index], block.errors[index])
    }
}

impl Trials for Bootstrap {
    type Block = Block;
    type Tally = Tally;
    type Sketch = Histogram;
    type Cache = Cache;

    fn block_len(&self) -> usize {
        let estimator = &self.data.estimator;
        let cost = estimator.cost().saturating_mul(1 + self.inner.unwrap_or(0));
        let fewest = if self.inner.is_some() { 1 } else { Resampler::lanes(estimator) };
        1 << (200_000 / cost).clamp(fewest, 4096).ilog2()
    }

    fn new_block(&self) -> Block {
        Block {
            resampler: self.resampler(),
            nested: self.inner.map(|inner| Nested::new(&self.data, inner)),
            replicates: vec![0.0; self.block_len()],
            errors: vec![0.0; self.inner.map_or(0, |_| self.block_len())],
            start: Stream::new(0, 0),
        }
    }

    fn simulate(&self, block: &mut Block, _: u64, stream: &mut Stream, task: &Task) {
        let Block { resampler, nested, replicates, errors, start } = block;
        *start = stream.clone();
        match nested {
            Some(nested) => nested.fill(resampler, &self.data, stream, [replicates, errors], task),
            None => resampler.fill(&self.data, stream, replicates, task),
        }
    }

    fn tally(&self, block: &Block, used: usize) -> Tally {
        let (summary, defined) = resample::Tally::of(&block.replicates[..used], self.estimate);
        let mut tally = Tally { summary, replicates: (*defined).into(), ..Tally::default() };
        if let Some(errors) = block.errors.get(..used) {
            let studentized: Vec<f64> = (0..used).map(|at| self.studentized(block, at)).collect();
            tally.studentized = (*resample::Tally::defined(&studentized)).into();
            tally.flat = errors.iter().filter(|&&se| se <= self.estimate.tolerance).count() as u64;
        }
        tally
    }

    fn sketch(&self, block: &Block, used: usize) -> Histogram {
        let histogram = |shown: &Shown| shown.bins.histogram(&block.replicates[..used]);
        self.shown.as_ref().map(histogram).unwrap_or_default()
    }

    /// The standard error and its band, then the bias and its band.
    fn track(&self, Tally { summary, .. }: &Tally) -> Vec<f64> {
        let banded = |value: f64, mcse: f64| [value, value - Z_95 * mcse, value + Z_95 * mcse];
        let se = banded(summary.se(), summary.se_mcse(self.estimate.value));
        [se, banded(summary.bias(self.estimate.value), summary.bias_mcse())].concat()
    }

    fn can_lengthen(&self, total: u64) -> bool {
        total as f64 <= self.longest
    }

    fn report(&self, progress: &Progress<Self>, cache: &mut Cache) -> Report {
        report::report(self, progress, cache)
    }

    fn columns(&self) -> Vec<String> {
        let names =
            if self.inner.is_some() { &["replicate", "se", "t"][..] } else { &["replicate"] };
        names.iter().map(|&name| name.to_owned()).collect()
    }

    fn row(&self, block: &Block, index: usize, cells: &mut Vec<Value>) {
        cells.push(block.replicates[index].into());
        if let Some(&error) = block.errors.get(index) {
            cells.extend([error, self.studentized(block, index)].map(Value::Number));
        }
    }
}
