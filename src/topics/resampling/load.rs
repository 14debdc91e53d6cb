//! From settings and a table to a [`Subject`].

use std::sync::Arc;

use super::groups::{self, Groups};
use super::subject::{Layout, Members, Subject, of_stat};
use crate::data::{Column, Table};
use crate::engine::{Context, Settings};
use crate::error::{Error, Result, listing};
use crate::topics::input::{Input, Meaning, coded, columns_named};
use crate::{expr, refuse};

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
            // A short column of a file is a sample of its own, unless the statistic pairs it with the others.
            if let Err(unequal) = input.check_lengths(&used, remedy)
                && (input.table.is_typed() || self.fits_as_it_is(&input.table))
            {
                return Err(unequal);
            }
            input.drop_missing(&[&used, strata.as_slice()].concat())?;
            return self.add(&input.table, &used, None, strata).map(drop);
        }
        if strata.is_some() {
            refuse!("--strata needs whole rows, which --independent takes apart");
        }
        input.drop_missing_apart(&used)?;
        used.chunks(1).try_for_each(|column| self.add(&input.table, column, None, None).map(drop))
    }

    /// Whether the statistic compiles with each column at its own length.
    fn fits_as_it_is(&self, table: &Table) -> bool {
        let mut compiler = expr::Compiler::new(1 << 28);
        for (name, index) in self.named_in(table).unwrap_or_default() {
            let input = compiler.graph.input(table.columns[index].len());
            coded(&table.columns[index]).map_or(Meaning::Numbers, |coded| coded.1).bind(
                &mut compiler,
                &name,
                input,
            );
        }
        compiler.term(&self.source).is_ok()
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
        table.numeric_columns(except).into_iter().map(|at| typed(&table.columns[at].name));
    let names: Vec<String> =
        if settings.has("value") { vec!["x".to_owned()] } else { numeric.collect() };
    fallback(&names).ok_or_else(|| {
        let (name, example) = (&table.name, names.first().map_or("x", String::as_str));
        let columns = listing(table.names(), 12);
        of_stat(Error::new(format!(
            "--stat is needed, such as 'mean({example})'; {name} has {columns}"
        )))
    })
}
