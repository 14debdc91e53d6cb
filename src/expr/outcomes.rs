//! A block of trials of a program whose outputs are single numbers.

use super::{Machine, Program};
use crate::random::Stream;
use crate::task::Task;

/// For each output, its value in each of `Program::block_len` trials.
#[derive(Debug)]
pub struct Outcomes {
    machine: Machine,
    runs: usize,
}

impl Outcomes {
    pub fn new(program: &Program) -> Self {
        let runs = program.block_len() / program.lanes();
        Self { machine: Machine::keeping(program, program.lanes(), runs), runs }
    }

    pub fn simulate(&mut self, stream: &mut Stream, task: &Task) {
        for run in 0..self.runs {
            self.machine.choose_run(run);
            self.machine.run(stream, task);
        }
    }

    pub fn column(&self, output: usize) -> &[f64] {
        self.machine.output(output)
    }
}
