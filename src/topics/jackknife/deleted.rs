//! The delete-d jackknife (Shao and Wu 1989), over every subset or over random ones.

use super::Common;
use crate::engine::trials::{Progress, Trials};
use crate::error::{Error, Result};
use crate::random::Stream;
use crate::report::number::{brief, count, significant};
use crate::report::{Entry, Report, Value};
use crate::resample::{Data, Deals, Evaluator, Tally};
use crate::stats::{First, Z_95};
use crate::task::Task;
use crate::topics::figures::Running;
use crate::topics::resampling::{shortened, some_of};

pub struct Deleted {
    common: Common,
    data: Data,
    deals: Deals,
    deleted: usize,
    /// The subsets to leave out.
    pub total: u64,
    is_exact: bool,
}

pub struct Block {
    deals: Deals,
    evaluator: Evaluator,
    values: Vec<f64>,
}

/// The values that the figure shows.
const SHOWN: usize = 400;

impl Deleted {
    pub fn new(common: Common, deleted: usize, most: u64, task: &Task) -> Result<Self> {
        let (subject, n) = (&common.subject, common.estimator.rows());
        let refusal = |message: String| Err(Error::new(message).of("delete"));
        if subject.samples.len() > 1 || subject.samples[0].strata.len() > 1 {
            return refusal(
                "--delete above 1 takes one sample of whole rows, with no groups or strata".into(),
            );
        }
        if deleted >= n {
            return refusal(format!("--delete must leave a row, so it can be at most {}", n - 1));
        }
        let data = Data::new(&subject.compile(0, deleted)?, subject.columns.clone(), task)?;
        let deals = Deals::new(&data, n, Some(deleted), vec![[Some(0), None]]);
        let all = deals.count(most);
        Ok(Self {
            common,
            data,
            deals,
            deleted,
            total: all.unwrap_or(most),
            is_exact: all.is_some(),
        })
    }

    /// (n − d)/d.
    fn factor(&self) -> f64 {
        self.data.estimator.rows() as f64 / self.deleted as f64
    }

    /// The standard error and the bias, then their Monte Carlo errors.
    fn findings(&self, tally: &Tally) -> [[f64; 2]; 2] {
        let (estimate, factor, count) =
            (self.common.estimate.value, self.factor(), tally.moments.count as f64);
        let inflation = (factor * if self.is_exact { (count - 1.0) / count } else { 1.0 }).sqrt();
        [
            [inflation * tally.se(), factor * tally.bias(estimate)],
            [inflation * tally.se_mcse(estimate), factor * tally.bias_mcse()],
        ]
    }

    fn account(&self, value: f64, number: u64) -> Vec<String> {
        let (estimate, d) = (self.common.estimate.value, count(self.deleted as u64));
        let (name, gap) = (shortened(&self.common.subject.text), brief(value - estimate));
        let kept = count(self.data.estimator.rows() as u64);
        vec![
            format!(
                "Deletion {} left out {d} rows, and {name} is {}.",
                count(number),
                significant(value, 5)
            ),
            format!(
                "That is {gap} from the estimate. Gaps are scaled by √({kept}/{d}) = {}.",
                brief(self.factor().sqrt())
            ),
        ]
    }
}

impl Trials for Deleted {
    type Block = Block;
    type Tally = Tally;
    type Sketch = First<f64, SHOWN>;
    type Cache = ();

    fn block_len(&self) -> usize {
        self.deals.lanes()
    }

    fn new_block(&self) -> Block {
        let evaluator = Evaluator::new(&self.data.estimator, self.block_len());
        Block { deals: self.deals.clone(), evaluator, values: vec![0.0; self.block_len()] }
    }

    fn simulate(&self, block: &mut Block, first: u64, stream: &mut Stream, task: &Task) {
        block.deals.fill(self.is_exact.then_some(first), stream);
        block.evaluator.evaluate(&self.data, &block.deals, &mut block.values, task);
    }

    fn tally(&self, block: &Block, used: usize) -> Tally {
        Tally::of(&block.values[..used], self.common.estimate).0
    }

    fn sketch(&self, block: &Block, used: usize) -> Self::Sketch {
        block.values[..used].iter().copied().collect()
    }

    fn sketched(&self) -> u64 {
        SHOWN as u64
    }

    fn track(&self, tally: &Tally) -> Vec<f64> {
        let [[se, _], [error, _]] = self.findings(tally);
        let reach = if self.is_exact { 0.0 } else { Z_95 * error };
        vec![se, se - reach, se + reach]
    }

    fn report(&self, progress: &Progress<Self>, (): &mut ()) -> Report {
        let (tally, [found, errors]) = (progress.tally, self.findings(progress.tally));
        let mut report =
            self.common.report(found, (!self.is_exact).then_some(errors), self.deleted);
        report.add(Entry::new("subsets", "subsets", progress.steps));
        report.add(Entry::new(
            "exact",
            "all listed",
            self.is_exact && progress.steps == self.total,
        ));
        if tally.undefined + tally.infinite > 0 {
            let [undefined, infinite] =
                [tally.undefined, tally.infinite].map(|some| some_of(some, progress.steps));
            let message = format!(
                "The statistic is undefined on {undefined} subsets, which the results leave out, and infinite on {infinite}."
            );
            report.note("undefined-resamples", message);
        }
        if let Some((block, index)) = progress.latest {
            report.account = self.account(block.values[index], progress.steps);
        }
        if let Some(bootstrap) = &self.common.bootstrap {
            let (history, total) = (progress.history, progress.total);
            let running = Running { history, first: 0, total, unit: "deletions", exact: None };
            let comparison = self.common.comparison(bootstrap, &progress.sketch.0, found[0]);
            report.figures = vec![comparison, running.figure("Standard error")];
        }
        report
    }

    fn columns(&self) -> Vec<String> {
        vec!["value".to_owned()]
    }

    fn row(&self, block: &Block, index: usize, cells: &mut Vec<Value>) {
        cells.push(block.values[index].into());
    }
}
