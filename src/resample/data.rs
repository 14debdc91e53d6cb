//! The rows that resamples are taken from, prepared for a statistic's shortcut.

use std::sync::Arc;

use rayon::prelude::*;

use super::estimator::Estimator;
use super::shortcut::{Form, Ordinal, Part, Shortcut, Sorted, Term, Terms};
use crate::error::Result;
use crate::expr::Machine;
use crate::stats::kendall::Pairs;
use crate::stats::order::Position;
use crate::stats::selection;
use crate::task::Task;

/// For each sample, the values of each of its columns.
pub type Columns = Vec<Vec<Arc<[f64]>>>;

/// A sample here may have more rows than a resample takes from it.
#[derive(Debug)]
pub struct Data {
    pub estimator: Arc<Estimator>,
    pub columns: Columns,
    /// One for each sample, if there is a shortcut.
    pub(super) prepared: Vec<Prepared>,
    /// One for each ordinal leaf; empty unless it is Kendall's τ.
    pub(super) pairs: Vec<Pairs>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Prepared {
    pub terms: Terms,
    /// The terms of two rows at a time, if the bootstrap draws them so.
    pub pairs: Terms,
    /// For each variable, its median. It is a value of the data, so whole numbers stay whole.
    pub centres: Vec<f64>,
    /// For each variable; empty unless an order statistic needs it.
    pub sorted: Vec<Sorted>,
    scratch: Option<Scratch>,
}

#[derive(Clone, Debug)]
struct Scratch {
    machine: Machine,
    /// For each variable its values, and for a subset whether each row is kept.
    variables: Vec<(Values, Option<Vec<f64>>)>,
}

#[derive(Clone, Debug)]
enum Values {
    /// Of the column at this position, as it stands.
    Column(usize),
    Computed(Vec<f64>),
}

impl Values {
    fn of<'a>(&'a self, columns: &'a [Arc<[f64]>]) -> &'a [f64] {
        match self {
            Self::Column(column) => &columns[*column],
            Self::Computed(values) => values,
        }
    }

    fn computed(&mut self) -> Option<&mut Vec<f64>> {
        if let Self::Computed(values) = self { Some(values) } else { None }
    }
}

impl Data {
    pub fn new(estimator: &Arc<Estimator>, columns: Columns, task: &Task) -> Result<Self> {
        let mut data = Self::blank(estimator, columns);
        data.prepare(task)?;
        data.pack(task)?;
        data.prepared.iter_mut().for_each(|prepared| prepared.scratch = None);
        Ok(data)
    }

    /// Room for columns like these, which is of no use until it is refilled.
    pub fn blank(estimator: &Arc<Estimator>, columns: Columns) -> Self {
        let parts = estimator.shortcut.as_ref().map_or(0, |shortcut| shortcut.parts.len());
        let prepared = vec![Prepared::default(); parts];
        Self { estimator: Arc::clone(estimator), columns, prepared, pairs: Vec::new() }
    }

    /// Gives each column new values, by sample and position.
    pub fn refill(
        &mut self,
        fill: impl FnMut(usize, usize, &mut [f64]),
        task: &Task,
    ) -> Result<()> {
        self.overwrite(fill);
        self.prepare(task)?;
        self.pack(task)
    }

    pub(super) fn overwrite(&mut self, mut fill: impl FnMut(usize, usize, &mut [f64])) {
        for (sample, columns) in self.columns.iter_mut().enumerate() {
            for (column, values) in columns.iter_mut().enumerate() {
                fill(sample, column, Arc::make_mut(values));
            }
        }
    }

    pub fn rows(&self, sample: usize) -> usize {
        self.columns[sample][0].len()
    }

    /// Finds the variables, and sorts or centres them. That is all that the jackknife needs.
    pub(super) fn prepare(&mut self, task: &Task) -> Result<()> {
        let parts = self.estimator.shortcut.iter().flat_map(|shortcut| &shortcut.parts);
        let mut samples = self.prepared.iter_mut().zip(parts).zip(&self.columns);
        samples.try_for_each(|((prepared, part), columns)| prepared.fill(part, columns, task))
    }

    /// Lays out what resamples read at random.
    fn pack(&mut self, task: &Task) -> Result<()> {
        let Self { estimator, columns, prepared, pairs } = self;
        let Some(Shortcut { parts, ordinals, .. }) = &estimator.shortcut else { return Ok(()) };
        for (sample, (own, part)) in prepared.iter_mut().zip(parts).enumerate() {
            let (mut terms, columns) = (std::mem::take(&mut own.terms), &columns[sample]);
            let compute =
                |at: usize, first, out: &mut [f64]| own.term(columns, &part.terms[at], first, out);
            terms.fill(columns[0].len(), part.terms.len(), compute, task)?;
            if terms.rows() == estimator.samples[sample].len && estimator.draws_pairs(sample) {
                own.pairs.pair_up(&terms);
            }
            own.terms = terms;
        }
        *pairs = ordinals.iter().map(|ordinal| pairs_of(ordinal, prepared)).collect();
        Ok(())
    }
}

fn pairs_of(ordinal: &Ordinal, prepared: &mut [Prepared]) -> Pairs {
    if ordinal.form != Form::Kendall {
        return Pairs::default();
    }
    let [(sample, x), (_, y)] = ordinal.arguments;
    let sorted = &mut prepared[sample].sorted;
    sorted[y].place_rows();
    let defined = sorted[x]
        .entries
        .iter()
        .filter_map(|&(value, row)| Some((value, sorted[y].value(row)?, row)));
    let (x, y, rows): (Vec<f64>, Vec<f64>, Vec<u32>) = defined.collect();
    Pairs::new(&x, &y, rows.into_iter())
}

impl Prepared {
    /// One term in some rows from the `first`. After [`Data::new`] only the packed terms are left.
    pub fn term(&self, columns: &[Arc<[f64]>], term: &Term, first: usize, out: &mut [f64]) {
        let Some(Scratch { variables, .. }) = &self.scratch else { return out.fill(f64::NAN) };
        out.fill(1.0);
        for &factor in &term.factors {
            let (values, centre) = (variables[factor].0.of(columns), self.centres[factor]);
            out.iter_mut().zip(&values[first..]).for_each(|(product, x)| *product *= x - centre);
        }
        if let Some(kept) = &variables[term.subset].1 {
            for (product, &kept) in out.iter_mut().zip(&kept[first..]) {
                *product = if kept == 0.0 { 0.0 } else { *product };
            }
        }
    }

    fn fill(&mut self, part: &Part, columns: &[Arc<[f64]>], task: &Task) -> Result<()> {
        let rows = columns[0].len();
        let scratch = self.scratch.get_or_insert_with(|| Scratch::new(part, rows));
        scratch.evaluate(part, columns, task)?;
        let variables = &scratch.variables;

        self.sorted.resize_with(variables.len(), Sorted::default);
        self.centres.resize(variables.len(), 0.0);
        let each = (variables, &mut self.sorted, &mut self.centres).into_par_iter().enumerate();
        each.with_min_len((1usize << 16).div_ceil(rows)).try_for_each(
            |(at, (own, sorted, centre))| {
                let (values, kept) = (own.0.of(columns), own.1.as_deref());
                if part.ordered.contains(&at) {
                    sorted.fill(values, kept, task)?;
                }
                if part.terms.iter().any(|term| term.factors.contains(&at)) {
                    *centre = median(values, kept);
                }
                task.check()
            },
        )
    }
}

impl Scratch {
    fn new(part: &Part, rows: usize) -> Self {
        let room = || vec![0.0; rows];
        let values =
            |at| part.column_of(at).map_or_else(|| Values::Computed(room()), Values::Column);
        let variable = |at| (values(at), part.is_subset(at).then(room));
        Self {
            machine: Machine::new(&part.row_program, rows.min(1024)),
            variables: (0..part.variables.len()).map(variable).collect(),
        }
    }

    fn evaluate(&mut self, part: &Part, columns: &[Arc<[f64]>], task: &Task) -> Result<()> {
        if self.variables.iter().all(|each| matches!(each, (Values::Column(_), None))) {
            return Ok(());
        }
        let (rows, lanes) = (columns[0].len(), self.machine.lanes());
        for first in (0..rows).step_by(lanes) {
            task.check()?;
            let range = first..rows.min(first + lanes);
            for (&input, column) in part.inputs.iter().zip(columns) {
                if let Some(input) = self.machine.input(input).get_mut(..range.len()) {
                    input.copy_from_slice(&column[range.clone()]);
                }
            }
            self.machine.evaluate();
            let outputs = self
                .variables
                .iter_mut()
                .flat_map(|(values, kept)| [values.computed(), kept.as_mut()]);
            for (output, values) in outputs.enumerate() {
                if let Some(values) = values {
                    values[range.clone()]
                        .copy_from_slice(&self.machine.output(output)[..range.len()]);
                }
            }
        }
        Ok(())
    }
}

/// The middle of the finite values that are kept, or 0 if there are none. Of two middle values it is
/// the nearer to 0, since the other may be an outlier.
fn median(values: &[f64], kept: Option<&[f64]>) -> f64 {
    let nearer = |lower: f64, upper: f64| if lower.abs() < upper.abs() { lower } else { upper };
    let middles = |len: usize| [(len - 1) / 2, len / 2].map(|rank| Position::at(rank as f64, len));
    if kept.is_none()
        && values.len() >= selection::MANY
        && values.iter().fold(true, |all, x| all & (x.abs() <= f64::MAX))
        && let Some(found) = selection::select(&[values], &middles(values.len()))
    {
        return nearer(found[0], found[1]);
    }
    let is_used =
        |(row, x): &(usize, &f64)| x.is_finite() && kept.is_none_or(|kept| kept[*row] != 0.0);
    let mut buffer = Vec::with_capacity(values.len());
    buffer.extend(values.iter().enumerate().filter(is_used).map(|(_, x)| x));
    let len = buffer.len();
    if len == 0 {
        return 0.0;
    }
    let (under, &mut upper, _) = buffer.select_nth_unstable_by(len / 2, f64::total_cmp);
    let lower = under.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if len.is_multiple_of(2) { nearer(lower, upper) } else { upper }
}
