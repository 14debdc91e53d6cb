//! Tables of named rows.

use super::{Ink, Value, number};

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Its key in the JSON report.
    pub key: &'static str,
    /// The heading over the rows' names, such as "interval".
    pub heading: String,
    /// The most important first: a narrow screen leaves out the last ones.
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// The rows that it will come to have. A screen keeps room for them, so that no figure shrinks.
    pub room: usize,
    /// Whether choosing a row changes the figures, through `Request::focus`.
    pub selectable: bool,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub key: String,
    /// `None` keeps the column for JSON and CSV only.
    pub label: Option<String>,
    /// The key of the column that holds this one's Monte Carlo standard error.
    pub mcse: Option<String>,
    /// Whether that error only sets the rounding, and is not shown.
    pub hides_mcse: bool,
    /// Fixed decimal places, where significant digits would mislead (R-hat, ESS).
    pub decimals: Option<usize>,
    /// Whether NaN means "not known", which is left blank, rather than "undefined".
    pub optional: bool,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub name: String,
    /// One for each column.
    pub cells: Vec<Value>,
    /// The ink of this row's method or chain in the figures, or `Alert` for a row at fault.
    pub ink: Ink,
}

impl Column {
    pub fn new(key: impl Into<String>, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..Self::unlisted(key) }
    }

    pub fn unlisted(key: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            label: None,
            mcse: None,
            hides_mcse: false,
            decimals: None,
            optional: false,
        }
    }

    pub fn mcse(self, key: impl Into<String>) -> Self {
        Self { mcse: Some(key.into()), ..self }
    }

    /// Rounds it to the digits that the error in another column supports.
    pub fn rounded_by(self, key: impl Into<String>) -> Self {
        Self { hides_mcse: true, ..self.mcse(key) }
    }

    pub fn decimals(self, decimals: usize) -> Self {
        Self { decimals: Some(decimals), ..self }
    }
}

impl Table {
    pub fn new(key: &'static str, heading: impl Into<String>, columns: Vec<Column>) -> Self {
        Self { key, heading: heading.into(), columns, ..Self::default() }
    }

    pub fn add<V: Into<Value>>(
        &mut self,
        name: impl Into<String>,
        ink: Ink,
        cells: impl IntoIterator<Item = V>,
    ) {
        let cells = cells.into_iter().map(Into::into).collect();
        self.rows.push(Row { name: name.into(), cells, ink });
    }

    pub fn cell(&self, row: &str, column: &str) -> Option<&Value> {
        self.cell_of(self.rows.iter().find(|each| each.name == row)?, column)
    }

    /// A cell as people read it: with its error, and rounded to the digits that the error supports.
    pub fn text(&self, row: &Row, column: &Column) -> String {
        let mcse = column.mcse.as_ref().and_then(|key| self.cell_of(row, key));
        match (self.cell_of(row, &column.key), column.decimals) {
            (Some(Value::Number(value)), _) if column.optional && value.is_nan() => String::new(),
            (Some(Value::Number(value)), Some(decimals)) => number::fixed(*value, decimals),
            (Some(Value::Number(value)), _) if column.hides_mcse => {
                // A heavy tail makes the error huge, so two digits are always kept.
                let error = mcse.map(Value::number).filter(|error| !error.is_nan());
                number::rounded(
                    *value,
                    error.map_or(f64::NAN, |error| error.min(0.3 * value.abs())),
                )
            }
            (Some(value), _) => number::value(value, mcse.map(Value::number)),
            (None, _) => String::new(),
        }
    }

    fn cell_of<'a>(&self, row: &'a Row, column: &str) -> Option<&'a Value> {
        row.cells.get(self.columns.iter().position(|each| each.key == column)?)
    }
}
