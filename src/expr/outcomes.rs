//! A block of trials of a program whose outputs are single numbers.

use super::{Machine, Program};
use crate::random::Stream;
use crate::task::Task;

/// For each output, its value in each of `Program::block_len` trials.
#[derive(Debug)]
pub struct Outcomes {
    machine: Machine,
    columns: Vec<Vec<f64>>,
}

impl Outcomes {
    pub fn new(program: &Program) -> Self {
        let columns = vec![vec![0.0; program.block_len()]; program.0.outputs.len()];
        Self { machine: Machine::new(program, program.lanes()), columns }
    }

    pub fn simulate(&mut self, stream: &mut Stream, task: &Task) {
        let (lanes, len) = (self.machine.lanes(), self.columns.first().map_or(0, Vec::len));
        for first in (0..len).step_by(lanes) {
            self.machine.run(stream, task);
            for (output, column) in self.columns.iter_mut().enumerate() {
                column[first..first + lanes].copy_from_slice(&self.machine.output(output)[..lanes]);
            }
        }
    }

    pub fn column(&self, output: usize) -> &[f64] {
        &self.columns[output]
    }
}
