//! Named chains of draws, however they are stored.

use crate::engine::RowSink;
use crate::error::Result;
use crate::report::Value;
use crate::task::Task;

pub trait Draws: Sync {
    /// The parameters and any tracked quantities.
    fn names(&self) -> &[String];

    fn chains(&self) -> usize;

    /// The draws of one parameter in one chain, after warm-up. All have the same length.
    fn kept(&self, parameter: usize, chain: usize) -> &[f64];

    /// The warm-up draws, if they are to be shown before the kept ones.
    fn warmup(&self, _parameter: usize, _chain: usize) -> &[f64] {
        &[]
    }

    /// What a position along a chain counts.
    fn unit(&self) -> &'static str {
        "iteration"
    }

    /// The kept draws in each chain.
    fn length(&self) -> usize {
        if self.names().is_empty() || self.chains() == 0 { 0 } else { self.kept(0, 0).len() }
    }

    /// The kept draws of one parameter, by chain.
    fn of(&self, parameter: usize) -> Vec<&[f64]> {
        (0..self.chains()).map(|chain| self.kept(parameter, chain)).collect()
    }
}

/// Writes the kept draws as R's posterior and `diagnose` read them: `.chain`, `.iteration`, and
/// then the parameters.
pub fn save(draws: &dyn Draws, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
    sink.header(&[&[".chain", ".iteration"].map(String::from), draws.names()].concat())?;
    let mut cells: Vec<Value> = Vec::new();
    for chain in 0..draws.chains() {
        let columns: Vec<&[f64]> = (0..draws.names().len()).map(|p| draws.kept(p, chain)).collect();
        for iteration in 0..draws.length() {
            task.check()?;
            cells.clear();
            cells.extend([Value::from(chain + 1), Value::from(iteration + 1)]);
            cells.extend(columns.iter().map(|column| Value::from(column[iteration])));
            sink.row(&cells)?;
        }
    }
    Ok(())
}
