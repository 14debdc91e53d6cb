//! The permutations of a test as independent trials, and the p-value that they give.

use serde::{Deserialize, Serialize};

use super::report;
use super::scheme::{Maker, Permutations, Scheme};
use crate::engine::trials::{Progress, Trials};
use crate::engine::{Context, Settings};
use crate::error::Result;
use crate::math::sums::count_of;
use crate::random::Stream;
use crate::report::{Report, Value};
use crate::resample::Estimate;
use crate::stats::{Bins, Histogram, Proportion};
use crate::task::Task;
use crate::topics::resampling::{Subject, pilot_bins, pilot_len};
use crate::{merge_fields, vectorized};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alternative {
    /// Twice the smaller tail.
    TwoSided,
    Less,
    Greater,
    /// |T| ≥ |t|.
    Absolute,
}

impl Alternative {
    const ALL: [Self; 4] = [Self::TwoSided, Self::Less, Self::Greater, Self::Absolute];
    pub const NAMES: [&str; 4] = ["two-sided", "less", "greater", "absolute"];
}

pub struct Test {
    pub subject: Subject,
    pub scheme: Scheme,
    pub observed: Estimate,
    pub alternative: Alternative,
    /// How many arrangements there are, if all are listed.
    pub listed: Option<u64>,
    /// `None` without figures.
    pub bins: Option<Bins>,
    permutations: Permutations,
}

pub struct Block {
    maker: Maker,
    /// The number of its first arrangement, if they are listed.
    first: Option<u64>,
    pub values: Vec<f64>,
}

/// Ties with the observed value count in each tail.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub defined: u64,
    pub at_most: u64,
    pub at_least: u64,
    /// At least as far from 0.
    pub as_far: u64,
}

merge_fields!(Tally: defined, at_most, at_least, as_far);

/// The tail that gives the p-value.
pub struct Tail {
    /// Never `TwoSided`.
    pub side: Alternative,
    pub extreme: Proportion,
    /// 2 for a two-sided test, and otherwise 1.
    pub factor: f64,
}

impl Test {
    pub fn new(settings: &Settings, resamples: u64, context: &Context) -> Result<Self> {
        let (scheme, subject) = Scheme::read(settings, context)?;
        let (estimator, observed) = subject.estimator(1, context)?;
        let permutations = Permutations::new(scheme, &subject, &estimator, &context.task)?;
        let named = |name| {
            Alternative::ALL.into_iter().find(|&each| Alternative::NAMES[each as usize] == name)
        };
        let usual =
            if estimator.is_distance() { Alternative::Greater } else { Alternative::TwoSided };
        let pilot = || {
            let (mut maker, mut stream) = (permutations.maker(), Stream::aside(context.seed, 0));
            let len = permutations.block_len();
            let mut values = vec![0.0; pilot_len(estimator.cost()).next_multiple_of(len)];
            for block in values.chunks_mut(len) {
                permutations.fill(&mut maker, None, &mut stream, block, &context.task);
            }
            pilot_bins(&values, observed.value)
        };
        let bins = context.figures.then(pilot);
        context.task.check()?;
        Ok(Self {
            alternative: settings.get("alternative").and_then(named).unwrap_or(usual),
            listed: permutations.count(resamples),
            subject,
            scheme,
            observed,
            bins,
            permutations,
        })
    }

    pub fn count(&self, values: &[f64]) -> Tally {
        let Estimate { value, tolerance } = self.observed;
        vectorized!(Tally {
            defined: count_of(values, |x| !x.is_nan()),
            at_most: count_of(values, |x| x <= value + tolerance),
            at_least: count_of(values, |x| x >= value - tolerance),
            as_far: count_of(values, |x| x.abs() >= value.abs() - tolerance),
        })
    }

    /// Random permutations are joined by the observed one, so that a p-value is never 0.
    pub fn tail(&self, tally: &Tally) -> Tail {
        let (side, factor) = match self.alternative {
            Alternative::TwoSided if tally.at_most < tally.at_least => (Alternative::Less, 2.0),
            Alternative::TwoSided => (Alternative::Greater, 2.0),
            side => (side, 1.0),
        };
        let observed = u64::from(self.listed.is_none());
        let extreme =
            Proportion { hits: observed + tally.on(side), trials: observed + tally.defined };
        Tail { side, extreme, factor }
    }

    /// As [`Permutations::sources`].
    pub fn sources(&self, block: &Block, index: usize) -> Vec<u32> {
        self.permutations.sources(&block.maker, block.first, index)
    }
}

impl Tally {
    pub fn on(&self, side: Alternative) -> u64 {
        match side {
            Alternative::Less => self.at_most,
            Alternative::Absolute => self.as_far,
            _ => self.at_least,
        }
    }
}

impl Tail {
    pub fn scaled(&self, share: f64) -> f64 {
        (self.factor * share).clamp(0.0, 1.0)
    }

    pub fn p_value(&self) -> f64 {
        self.scaled(self.extreme.rate())
    }
}

impl Trials for Test {
    type Block = Block;
    type Tally = Tally;
    type Sketch = Histogram;
    type Cache = ();

    fn block_len(&self) -> usize {
        self.permutations.block_len()
    }

    fn new_block(&self) -> Block {
        Block { maker: self.permutations.maker(), first: None, values: vec![0.0; self.block_len()] }
    }

    fn simulate(&self, block: &mut Block, first: u64, stream: &mut Stream, task: &Task) {
        block.first = self.listed.map(|_| first);
        self.permutations.fill(&mut block.maker, block.first, stream, &mut block.values, task);
    }

    fn tally(&self, block: &Block, used: usize) -> Tally {
        self.count(&block.values[..used])
    }

    fn sketch(&self, block: &Block, used: usize) -> Histogram {
        self.bins.map(|bins| bins.histogram(&block.values[..used])).unwrap_or_default()
    }

    /// A list is in no random order, so all of it is sketched.
    fn sketched(&self) -> u64 {
        self.listed.unwrap_or(1 << 20)
    }

    /// The p-value and its band. While arrangements are listed, the bounds that it must end within.
    fn track(&self, tally: &Tally) -> Vec<f64> {
        let tail = self.tail(tally);
        let Some(all) = self.listed else {
            let (lower, upper) = tail.extreme.wilson();
            return vec![tail.p_value(), tail.scaled(lower), tail.scaled(upper)];
        };
        let least = tail.scaled(tail.extreme.hits as f64 / all as f64);
        vec![
            least,
            least,
            tail.scaled((tail.extreme.hits + all - tally.defined) as f64 / all as f64),
        ]
    }

    fn can_lengthen(&self, total: u64) -> bool {
        self.permutations.count(total).is_none()
    }

    fn report(&self, progress: &Progress<Self>, (): &mut ()) -> Report {
        report::report(self, progress)
    }

    fn columns(&self) -> Vec<String> {
        vec!["statistic".to_owned()]
    }

    fn row(&self, block: &Block, index: usize, cells: &mut Vec<Value>) {
        cells.push(block.values[index].into());
    }
}
