//! A typed statistic, and the samples of a table that it is computed from.

use std::ops::Range;
use std::sync::Arc;

use crate::data::Table;
use crate::engine::Context;
use crate::error::{Error, Result};
use crate::expr::{Compiler, Source};
use crate::report::Note;
use crate::resample::{Columns, Estimate, Estimator, Gauge, LeaveOneOut, Sample};
use crate::task::Task;
use crate::topics::input::Meaning;

/// How the columns of a table make samples.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// One sample, whose rows stay whole.
    Rows,
    /// A sample for each column.
    Apart,
    /// The two of `--group`.
    Groups,
}

pub struct Subject {
    /// The statistic as typed, or the default.
    pub text: String,
    pub layout: Layout,
    pub samples: Vec<Members>,
    pub columns: Columns,
    pub notes: Vec<Note>,
    pub(super) source: Source,
    /// Each name in the statistic, with its sample and its column there.
    pub(super) bindings: Vec<(String, usize, usize)>,
    pub(super) table: Arc<Table>,
    pub(super) memory: u64,
}

/// What is known of a sample besides its values.
pub struct Members {
    /// The name and meaning of each column.
    pub columns: Vec<(String, Meaning)>,
    pub strata: Arc<[Range<usize>]>,
    /// The table's row for each of its own, where they differ.
    pub(super) rows: Option<Vec<usize>>,
}

impl Subject {
    pub fn len(&self, sample: usize) -> usize {
        self.columns[sample][0].len()
    }

    /// The statistic for the samples as they are, and its value on them, which may be infinite.
    /// Each thread is to hold `copies` of the prepared data, and one more is shared.
    pub fn estimator(
        &self,
        copies: usize,
        context: &Context,
    ) -> Result<(Arc<Estimator>, Estimate)> {
        let estimator = self.compile(0, 0)?;
        let [shared, own] = estimator.values_held(estimator.rows());
        let held =
            |threads: usize| 2.0 * shared + (threads + 1) as f64 * (own + copies as f64 * shared);
        let hold = |threads| context.hold(held(threads), "the data being resampled");
        hold(rayon::current_num_threads()).map_err(|error| {
            let remedy = if hold(1).is_ok() { "; raise it, or lower --threads" } else { "" };
            Error::new(error.message + remedy).of("data")
        })?;
        let is_moved =
            |sample: &Members| sample.rows.as_ref().is_some_and(|rows| !rows.is_sorted());
        if !estimator.is_symmetric() && self.samples.iter().any(is_moved) {
            let message = "this statistic depends on the order of the rows, so --strata needs each stratum's rows together in the file";
            return Err(Error::new(message).of("strata"));
        }
        let estimate = Gauge::new(&estimator).estimate(&self.columns, &context.task);
        context.task.check()?;
        if estimate.value.is_nan() {
            let causes = "as with 0/0, the log of a negative number, a constant column in cor, or too few rows";
            return Err(self
                .refusal(format!("the statistic is undefined on the data themselves, {causes}")));
        }
        Ok((estimator, estimate))
    }

    /// As [`Self::estimator`], for a value that has to be finite.
    pub fn finite_estimator(
        &self,
        copies: usize,
        context: &Context,
    ) -> Result<(Arc<Estimator>, Estimate)> {
        let (estimator, estimate) = self.estimator(copies, context)?;
        if estimate.value.is_infinite() {
            return Err(self.refusal("the statistic is infinite on the data themselves, as with a division by 0 or the log of 0"));
        }
        Ok((estimator, estimate))
    }

    /// An error that points at the statistic.
    pub fn refusal(&self, message: impl Into<String>) -> Error {
        of_stat(self.source.last.right_side().place.error(message))
    }

    /// The statistic for when one sample has lost some rows.
    pub fn compile(&self, shortened: usize, lost: usize) -> Result<Arc<Estimator>> {
        let mut compiler = Compiler::new(self.memory);
        let sample = |(index, members): (usize, &Members)| {
            let len = self.len(index) - if index == shortened { lost } else { 0 };
            let inputs = members.columns.iter().map(|_| compiler.graph.input(len)).collect();
            let whole = Sample::new(inputs, len);
            if lost > 0 { whole } else { Sample { strata: Arc::clone(&members.strata), ..whole } }
        };
        let samples: Vec<Sample> = self.samples.iter().enumerate().map(sample).collect();
        for (name, sample, column) in &self.bindings {
            let meaning = &self.samples[*sample].columns[*column].1;
            meaning.bind(&mut compiler, name, samples[*sample].inputs[*column]);
        }
        let output = compiler.scalar(&self.source).map_err(|mut error| {
            if lost > 0 {
                error.message = format!("with rows left out, {}", error.message);
            }
            of_stat(error)
        })?;
        Ok(Arc::new(Estimator::new(compiler.graph, output.id, samples)))
    }

    /// `None` for a sample of one row.
    pub fn leave_one_out(&self, sample: usize, task: &Task) -> Result<Option<LeaveOneOut>> {
        let new =
            || LeaveOneOut::new(&self.compile(sample, 1)?, self.columns.clone(), sample, task);
        (self.len(sample) > 1).then(new).transpose()
    }

    /// What people call a row of a sample: its own name, "line 4", or "x[3]".
    pub fn row_name(&self, sample: usize, row: usize) -> String {
        let members = &self.samples[sample];
        if self.layout == Layout::Apart {
            return format!("{}[{}]", members.columns[0].0, row + 1);
        }
        let row = members.rows.as_ref().map_or(row, |rows| rows[row]);
        self.table.row_name(row).unwrap_or_else(|| self.table.place(row))
    }

    /// The position in the only sample of the column that a user names.
    pub fn column_named(&self, name: &str) -> Result<usize> {
        let own = &self.table.column(name)?.name;
        let at = self.samples[0].columns.iter().position(|column| column.0 == *own);
        at.ok_or_else(|| Error::new(format!("the statistic does not use `{own}`")))
    }

    /// What is kept together, in a few words.
    pub fn design(&self) -> String {
        let strata: usize = self.samples.iter().map(|sample| sample.strata.len()).sum();
        match self.layout {
            _ if strata > self.samples.len() => format!("in {strata} strata"),
            Layout::Rows => "whole rows".to_owned(),
            Layout::Apart => "each column".to_owned(),
            Layout::Groups => "each group".to_owned(),
        }
    }

    /// A note on strata or samples that have one row, and so cannot vary.
    pub fn lone_rows(&self) -> Option<Note> {
        let strata = self.samples.iter().flat_map(|sample| sample.strata.iter());
        let lone = strata.clone().filter(|stratum| stratum.len() == 1).count();
        let message = format!(
            "There is only one row in {} strata or samples. Such a row adds no variation, so the standard error is too small.",
            super::some_of(lone as u64, strata.count() as u64)
        );
        (lone > 0).then_some(Note { code: "lone-rows", message })
    }
}

pub(super) fn of_stat(error: Error) -> Error {
    error.of("stat")
}
