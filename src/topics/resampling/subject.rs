//! A typed statistic, and the samples of a table that it is computed from.

use std::ops::Range;
use std::sync::Arc;

use super::groups::{self, Groups, numeric_columns};
use crate::data::{Column, Table};
use crate::engine::{Context, Settings};
use crate::error::{Error, Result};
use crate::expr::{self, Compiler, Source};
use crate::refuse;
use crate::report::Note;
use crate::resample::{Columns, Estimate, Estimator, Gauge, LeaveOneOut, Sample};
use crate::topics::input::{Input, Meaning, coded, columns_named};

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
    source: Source,
    /// Each name in the statistic, with its sample and its column there.
    bindings: Vec<(String, usize, usize)>,
    table: Arc<Table>,
    memory: u64,
}

/// What is known of a sample besides its values.
pub struct Members {
    /// The name and meaning of each column.
    pub columns: Vec<(String, Meaning)>,
    pub strata: Arc<[Range<usize>]>,
    /// The table's row for each of its own, where they differ.
    rows: Option<Vec<usize>>,
}

/// Gives the statistic when none is typed, from the names of the numeric columns.
type Fallback<'a> = &'a dyn Fn(&[String]) -> Option<String>;

impl Subject {
    /// For `bootstrap` and `jackknife`, which take the mean of a lone column or compare two means.
    pub fn for_estimation(settings: &Settings, context: &Context) -> Result<Self> {
        let is_apart = settings.flag("independent");
        let fallback = |names: &[String]| match names {
            [only] => Some(format!("mean({only})")),
            [x, y] if is_apart => Some(format!("mean({x}) - mean({y})")),
            _ => None,
        };
        let layout = if is_apart { Layout::Apart } else { Layout::Rows };
        let remedy = "if they are separate samples, add --independent";
        let subject = Self::load(settings, context, layout, &fallback, remedy)?;
        let mut strata = subject.samples.iter().flat_map(|sample| sample.strata.iter());
        if strata.all(|stratum| stratum.len() < 2) {
            let (what, setting) = match settings.has("strata") {
                true => ("each stratum has", "strata"),
                false => ("the data have", "data"),
            };
            return Err(
                Error::new(format!("{what} only one row; at least 2 are needed")).of(setting)
            );
        }
        Ok(subject)
    }

    /// `layout` holds unless there is a `--group`. `remedy` ends the refusal of unequal columns.
    pub fn load(
        settings: &Settings,
        context: &Context,
        layout: Layout,
        fallback: Fallback,
        remedy: &str,
    ) -> Result<Self> {
        let mut input = Input::load(settings, context)?;
        let layout = if settings.has("group") { Layout::Groups } else { layout };
        let strata = settings.read_optional("strata", |name| input.table.position(name))?;
        let text = statistic(settings, &input.table, strata.as_slice(), fallback)?;
        let source = expr::parse(&text).map_err(of_stat)?;
        let mut subject = Self {
            samples: Vec::new(),
            columns: Vec::new(),
            notes: Vec::new(),
            bindings: Vec::new(),
            table: Arc::clone(&input.table),
            memory: context.memory,
            text,
            layout,
            source,
        };
        if layout == Layout::Groups {
            subject.add_groups(&mut input, settings, strata)?;
        } else {
            subject.add_columns(&mut input, settings, strata, remedy)?;
        }
        Ok(Self { table: input.table, notes: input.notes, ..subject })
    }

    fn add_groups(
        &mut self,
        input: &mut Input,
        settings: &Settings,
        strata: Option<usize>,
    ) -> Result<()> {
        let Groups { value, members } = Groups::split(input, settings, strata.as_slice())?;
        let named = groups::NAMES.map(|name| Column::numeric(name, Arc::default()));
        let named = self.named_in(&Table::new("the data split by --group", named.into()))?;
        self.bindings = named.into_iter().map(|(name, sample)| (name, sample, 0)).collect();
        for (name, (level, rows)) in groups::NAMES.into_iter().zip(members) {
            input.table.columns[value].numbers().map_err(|error| error.of("value"))?;
            let members = self.add(&input.table, &[value], Some(rows), strata)?;
            members.columns[0].0 = format!("{name}: {level}");
        }
        Ok(())
    }

    fn add_columns(
        &mut self,
        input: &mut Input,
        settings: &Settings,
        strata: Option<usize>,
        remedy: &str,
    ) -> Result<()> {
        let value = settings.read_optional("value", |name| input.table.position(name))?;
        let named = match value {
            None => self.named_in(&input.table)?,
            Some(value) => {
                let x = Table::new("--value", vec![Column::numeric("x", Arc::default())]);
                self.named_in(&x)?.into_iter().map(|(name, _)| (name, value)).collect()
            }
        };
        let mut used = Vec::new();
        for (name, position) in named {
            let at = used.iter().position(|&known| known == position).unwrap_or(used.len());
            used.extend((at == used.len()).then_some(position));
            self.bindings.push(if self.layout == Layout::Rows {
                (name, 0, at)
            } else {
                (name, at, 0)
            });
        }
        if self.layout == Layout::Rows {
            input.check_lengths(&used, remedy)?;
            input.drop_missing(&[&used, strata.as_slice()].concat())?;
            return self.add(&input.table, &used, None, strata).map(drop);
        }
        if strata.is_some() {
            refuse!("--strata needs whole rows, which --independent takes apart");
        }
        input.drop_missing_apart(&used)?;
        used.chunks(1).try_for_each(|column| self.add(&input.table, column, None, None).map(drop))
    }

    fn named_in(&self, table: &Table) -> Result<Vec<(String, usize)>> {
        let named = columns_named(table, &self.source).map_err(of_stat)?;
        if named.is_empty() {
            let name = table.names().next().map(typed).unwrap_or_default();
            let message = format!("the statistic uses no column; name one, as in mean({name})");
            return Err(of_stat(self.source.last.right_side().place.error(message)));
        }
        Ok(named)
    }

    /// Adds a sample of some columns, with the rows of each stratum together.
    fn add(
        &mut self,
        table: &Table,
        used: &[usize],
        mut rows: Option<Vec<usize>>,
        strata: Option<usize>,
    ) -> Result<&mut Members> {
        let len = rows.as_ref().map_or(table.columns[used[0]].len(), Vec::len);
        let mut sizes = vec![len];
        if let Some(codes) = strata.map(|strata| table.columns[strata].factor().codes) {
            let rows = rows.get_or_insert_with(|| (0..len).collect());
            rows.sort_by_key(|&row| codes[row]);
            sizes = rows.chunk_by(|&a, &b| codes[a] == codes[b]).map(<[usize]>::len).collect();
        }
        let (mut values, mut columns) = (Vec::new(), Vec::new());
        for column in used.iter().map(|&at| &table.columns[at]) {
            let (all, meaning) = coded(column).map_err(|error| error.of("data"))?;
            values.push(
                rows.as_ref()
                    .map_or(all.clone(), |rows| rows.iter().map(|&row| all[row]).collect()),
            );
            columns.push((column.name.clone(), meaning));
        }
        if len == 0 {
            refuse!("column `{}` has no values", columns[0].0);
        }
        let run = |end: &mut usize, size| Some(std::mem::replace(end, *end + size)..*end);
        self.columns.push(values);
        Ok(self.samples.push_mut(Members {
            columns,
            strata: sizes.iter().scan(0, run).collect(),
            rows,
        }))
    }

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
        let threads = (rayon::current_num_threads() + 1) as f64;
        let held = 2.0 * shared + threads * (own + copies as f64 * shared);
        context.hold(held, "the data being resampled").map_err(|error| error.of("data"))?;
        let is_moved =
            |sample: &Members| sample.rows.as_ref().is_some_and(|rows| !rows.is_sorted());
        if !estimator.is_symmetric() && self.samples.iter().any(is_moved) {
            let message = "this statistic depends on the order of the rows, so --strata needs each stratum's rows together in the file";
            return Err(Error::new(message).of("strata"));
        }
        let estimate = Gauge::new(&estimator).estimate(&self.columns);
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
    pub fn leave_one_out(&self, sample: usize) -> Result<Option<LeaveOneOut>> {
        let new = || Ok(LeaveOneOut::new(&self.compile(sample, 1)?, self.columns.clone(), sample));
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

fn of_stat(error: Error) -> Error {
    error.of("stat")
}

/// A column's name as an expression has it.
fn typed(name: &str) -> String {
    let parsed = expr::parse(name).ok();
    let is_plain = parsed.is_some_and(|source| source.last.right_side().as_name() == Some(name));
    if is_plain { name.to_owned() } else { format!("`{name}`") }
}

/// The text of `--stat`, or the default for this table.
fn statistic(
    settings: &Settings,
    table: &Table,
    except: &[usize],
    fallback: Fallback,
) -> Result<String> {
    if let Some(text) = settings.get("stat") {
        return Ok(text.to_owned());
    }
    if settings.has("group") {
        return Ok("mean(x) - mean(y)".to_owned());
    }
    let numeric =
        numeric_columns(table, except).into_iter().map(|at| typed(&table.columns[at].name));
    let names: Vec<String> =
        if settings.has("value") { vec!["x".to_owned()] } else { numeric.collect() };
    fallback(&names).ok_or_else(|| {
        let (name, example) = (&table.name, names.first().map_or("x", String::as_str));
        let columns: Vec<&str> = table.names().take(12).collect();
        let columns = columns.join(", ");
        of_stat(Error::new(format!(
            "--stat is needed, such as 'mean({example})'; {name} has {columns}"
        )))
    })
}
