//! Columns as names in an expression.

use std::sync::Arc;

use crate::data::{Column, Factor, Kind, Table};
use crate::error::Result;
use crate::expr::{self, Compiler, Id, Name, Source};

/// The names in an expression that are not built in, each as typed and with its column's position.
pub fn columns_named(table: &Table, source: &Source) -> Result<Vec<(String, usize)>> {
    let names = source.free_names().into_iter();
    let is_column = |name: &Name| table.has(&name.text) || !expr::is_constant(&name.text);
    let find = |Name { text, place }| {
        Ok((text.clone(), table.position(&text).map_err(|error| place.blame(error))?))
    };
    names.filter(is_column).map(find).collect()
}

/// Binds a name to a column's numbers, truth values or words.
pub fn bind(compiler: &mut Compiler, name: &str, column: &Column) -> Result<()> {
    let (values, meaning) = coded(column)?;
    let values = compiler.graph.vector(values);
    meaning.bind(compiler, name, values);
    Ok(())
}

/// An expression's value in each row of the columns that it names, and whether those are truth
/// values. `None` unless it has one value for each row.
pub fn by_row(
    source: &Source,
    named: &[(String, usize)],
    columns: &[Column],
    memory: u64,
) -> Result<Option<(Arc<[f64]>, bool)>> {
    let mut compiler = Compiler::new(memory);
    for (name, index) in named {
        bind(&mut compiler, name, &columns[*index])?;
    }
    let term = compiler.term(source)?;
    let rows = named.first().map(|(_, index)| columns[*index].len());
    let values = compiler.graph.values(term.id).filter(|values| Some(values.len()) == rows);
    Ok(values.map(|values| (Arc::clone(values), term.is_logical)))
}

/// What the numbers of a column stand for in an expression.
#[derive(Clone, Debug)]
pub enum Meaning {
    Numbers,
    Truths,
    /// Codes from 0 into these levels.
    Words(Arc<[String]>),
}

impl Meaning {
    pub fn bind(&self, compiler: &mut Compiler, name: &str, id: Id) {
        match self {
            Self::Numbers => compiler.bind(name, id),
            Self::Truths => compiler.bind_logical(name, id),
            Self::Words(levels) => compiler.bind_text(name, id, Arc::clone(levels)),
        }
    }
}

/// Any column as numbers, with NaN where it is missing.
pub fn coded(column: &Column) -> Result<(Arc<[f64]>, Meaning)> {
    if column.kind() != Kind::Text {
        let meaning = if column.is_logical() { Meaning::Truths } else { Meaning::Numbers };
        return Ok((column.numbers()?, meaning));
    }
    let Factor { codes, levels } = column.factor();
    let number = |&code: &u32| if code == Factor::MISSING { f64::NAN } else { code.into() };
    Ok((codes.iter().map(number).collect(), Meaning::Words(levels)))
}
