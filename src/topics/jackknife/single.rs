//! The ordinary jackknife. Its trials are the rows, sample after sample.

use std::ops::Range;

use super::Common;
use crate::engine::Checkpointed;
use crate::engine::trials::{Progress, Trials};
use crate::error::Result;
use crate::random::Stream;
use crate::report::number::{brief, count, significant};
use crate::report::{Axis, Column, Figure, Ink, Mark, Point, Report, Scale, Table, Value};
use crate::resample::{Evaluator, Influence, LeaveOneOut, Roughness};
use crate::stats::Replicates;
use crate::task::Task;
use crate::topics::resampling::{shortened, some_of, spaced};

/// The rows of greatest influence that the table names.
const LISTED: usize = 5;

pub struct Single {
    common: Common,
    /// For each sample that has a row to spare.
    jackknives: Vec<Option<LeaveOneOut>>,
    /// Each sample's first trial.
    starts: Vec<usize>,
}

pub struct Block {
    evaluators: Vec<Option<Evaluator>>,
    first: usize,
    values: Vec<f64>,
}

/// What the values so far say. A row is a trial's number and its value.
pub struct Findings {
    influence: Influence,
    /// The rows of greatest influence, greatest first.
    greatest: Vec<(usize, f64)>,
    /// Few enough rows to draw.
    shown: Vec<(usize, f64)>,
    /// The rows without which the statistic is undefined or infinite.
    faults: Vec<usize>,
}

impl Single {
    pub fn new(common: Common, task: &Task) -> Result<Self> {
        let (subject, samples) = (&common.subject, 0..common.subject.samples.len());
        let start =
            |next: &mut usize, sample| Some(std::mem::replace(next, *next + subject.len(sample)));
        Ok(Self {
            starts: samples.clone().scan(0, start).collect(),
            jackknives: samples
                .map(|sample| subject.leave_one_out(sample, task))
                .collect::<Result<_>>()?,
            common,
        })
    }

    /// The sample and the row of a trial.
    fn place(&self, trial: usize) -> (usize, usize) {
        let sample = self.starts.partition_point(|&start| start <= trial) - 1;
        (sample, trial - self.starts[sample])
    }

    fn name(&self, trial: usize) -> String {
        let (sample, row) = self.place(trial);
        self.common.subject.row_name(sample, row)
    }

    /// The other rows in a trial's stratum, and its influence (n − 1)(θ̂ − θᵢ).
    fn influence(&self, trial: usize, value: f64) -> (usize, f64) {
        let (sample, row) = self.place(trial);
        let strata = &self.common.subject.samples[sample].strata;
        let others = strata[strata.partition_point(|stratum| stratum.end <= row)].len() - 1;
        (others, others as f64 * (self.common.estimate.value - value))
    }

    /// The trials so far of each stratum that has a row to spare, with its size.
    fn strata(&self, done: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
        let samples = self.common.subject.samples.iter().zip(&self.starts);
        samples.flat_map(move |(sample, start)| {
            let trials = move |rows: &Range<usize>| {
                (start + rows.start).min(done)..(start + rows.end).min(done)
            };
            sample
                .strata
                .iter()
                .filter(|rows| rows.len() > 1)
                .map(move |rows| (trials(rows), rows.len()))
        })
    }

    fn find(&self, values: &[f64]) -> Findings {
        let mut influence = Influence::default();
        let add = |(trials, size)| influence.add(&values[trials], size, self.common.estimate);
        let ((greatest, faults), ()) =
            rayon::join(|| self.outstanding(values), || self.strata(values.len()).for_each(add));
        let row = |trial: usize| (trial, values[trial]);
        let greatest = greatest.into_iter().map(row).collect();
        Findings {
            influence,
            greatest,
            shown: spaced(values.len(), 500).map(row).collect(),
            faults,
        }
    }

    /// The trials of greatest influence, and those that are faults.
    fn outstanding(&self, values: &[f64]) -> (Vec<usize>, Vec<usize>) {
        let (mut greatest, mut faults) = (Vec::<(f64, usize)>::new(), Vec::new());
        for (trials, rows) in self.strata(values.len()) {
            for trial in trials {
                let size = (rows - 1) as f64 * (self.common.estimate.value - values[trial]).abs();
                if !size.is_finite() {
                    faults.push(trial);
                } else if greatest.get(LISTED - 1).is_none_or(|least| size > least.0) {
                    greatest
                        .insert(greatest.partition_point(|other| other.0 >= size), (size, trial));
                    greatest.truncate(LISTED);
                }
            }
        }
        (greatest.into_iter().map(|(_, trial)| trial).collect(), faults)
    }

    fn table(&self, findings: &Findings) -> Table {
        let columns =
            vec![Column::new("influence", "influence"), Column::new("without", "without it")];
        let mut table = Table::new("influential", "left out", columns);
        table.room = LISTED.min(self.common.estimator.rows());
        for &(trial, value) in &findings.greatest {
            table.add(self.name(trial), Ink::Plain, [self.influence(trial, value).1, value]);
        }
        table
    }

    fn account(&self, trial: usize, value: f64) -> Vec<String> {
        let (others, influence) = self.influence(trial, value);
        let [value, estimate] = [value, self.common.estimate.value].map(|x| significant(x, 5));
        let (others, statistic) = (count(others as u64), shortened(&self.common.subject.text));
        vec![
            format!("Without {}, {statistic} is {value}.", self.name(trial)),
            format!(
                "That row's influence is {others} × ({estimate} − {value}) = {}.",
                brief(influence)
            ),
        ]
    }

    fn influences(&self, findings: &Findings) -> Figure {
        let top =
            |&(trial, value): &(usize, f64)| ((trial + 1) as f64, self.influence(trial, value).1);
        let stems = |rows: &[(usize, f64)]| {
            Mark::Segments(rows.iter().map(top).map(|top| [(top.0, 0.0), top]).collect())
        };
        let (rows, named) = (self.common.estimator.rows() as f64, findings.greatest.first());
        let largest: Option<Point> = named.map(top).filter(|top| top.1 != 0.0);
        let x = Axis::new("row", Scale::Whole).between(0.0, rows + 1.0);
        let mut figure = Figure::new("Influence of each row", x, Axis::default())
            .with(Ink::Muted, Mark::Horizontal(0.0))
            .with(Ink::Series(0), stems(&findings.shown))
            .with(Ink::Series(0), stems(&findings.greatest));
        if rows <= 40.0 {
            figure = figure
                .with(Ink::Series(0), Mark::Markers(findings.shown.iter().map(top).collect()));
        }
        if let (Some(point), Some(&(trial, _))) = (largest, named) {
            figure = figure.with(Ink::Accent, stems(&findings.greatest[..1]));
            figure = figure
                .with(Ink::Accent, Mark::Markers(vec![point]))
                .named(format!("largest: {}", self.name(trial)));
        }
        figure
    }
}

impl Trials for Single {
    type Block = Block;
    type Tally = Replicates;
    type Sketch = ();
    type Cache = Checkpointed<Findings>;

    fn block_len(&self) -> usize {
        let lanes = self.jackknives.iter().flatten().map(LeaveOneOut::lanes).max().unwrap_or(1);
        if self.common.estimator.is_linear() { 8 * lanes } else { lanes }
    }

    fn new_block(&self) -> Block {
        let evaluators =
            self.jackknives.iter().map(|each| each.as_ref().map(LeaveOneOut::evaluator));
        Block { evaluators: evaluators.collect(), first: 0, values: vec![0.0; self.block_len()] }
    }

    fn simulate(&self, block: &mut Block, first: u64, _: &mut Stream, task: &Task) {
        block.first = first as usize;
        block.values.fill(self.common.estimate.value);
        for (sample, (jackknife, evaluator)) in
            self.jackknives.iter().zip(&mut block.evaluators).enumerate()
        {
            let (start, end) =
                (self.starts[sample], self.starts[sample] + self.common.subject.len(sample));
            let (from, to) = (start.max(block.first), end.min(block.first + block.values.len()));
            if let (Some(jackknife), Some(evaluator), true) = (jackknife, evaluator, from < to) {
                let out = &mut block.values[from - block.first..to - block.first];
                jackknife.fill(evaluator, from - start, out, task);
            }
        }
    }

    fn tally(&self, block: &Block, used: usize) -> Replicates {
        block.values[..used].into()
    }

    fn track(&self, _: &Replicates) -> Vec<f64> {
        Vec::new()
    }

    fn can_lengthen(&self, _: u64) -> bool {
        false
    }

    fn report(&self, progress: &Progress<Self>, cache: &mut Self::Cache) -> Report {
        let find = || self.find(&Vec::from(progress.tally.clone()));
        let findings = cache.get(progress.steps, progress.request.detail, progress.task, find);
        let Influence { variance, bias, .. } = findings.influence;
        let is_known = progress.steps > 1 && findings.faults.is_empty();
        let [se, bias] = if is_known { [variance.sqrt(), bias] } else { [f64::NAN; 2] };
        let mut report = self.common.report([se, bias], None, 1);
        report.add_table(self.table(findings));
        let done = some_of(progress.steps, progress.total);
        if let Some(&first) = findings.faults.first() {
            let (some, first) =
                (some_of(findings.faults.len() as u64, progress.total), self.name(first));
            let message = format!(
                "The statistic is undefined or infinite without {some} rows (first {first}), so the jackknife is undefined."
            );
            report.note("undefined-resamples", message);
        } else if is_known && progress.steps < progress.total {
            report.summary =
                format!("From {done} rows so far, the standard error is about {}.", brief(se));
        }
        if let Some((block, index)) = progress.latest {
            report.account = self.account(block.first + index, block.values[index]);
        }
        if let Some(bootstrap) = &self.common.bootstrap {
            let values: Vec<f64> = findings.shown.iter().map(|row| row.1).collect();
            report.figures =
                vec![self.influences(findings), self.common.comparison(bootstrap, &values, se)];
            if self.common.estimator.roughness() != Roughness::Smooth {
                report.figures.reverse();
            }
        }
        report
    }

    fn columns(&self) -> Vec<String> {
        ["left_out", "value", "influence", "pseudovalue"].map(String::from).to_vec()
    }

    fn row(&self, block: &Block, index: usize, cells: &mut Vec<Value>) {
        let (trial, value) = (block.first + index, block.values[index]);
        let (_, influence) = self.influence(trial, value);
        cells.push(self.name(trial).into());
        cells.extend([value, influence, self.common.estimate.value + influence].map(Value::Number));
    }
}
