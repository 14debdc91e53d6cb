//! The loop that takes steps: four chains at once if the kernel has only single numbers, and otherwise
//! one chain with vectors along its data.

use std::ops::Range;

use super::Kernel;
use super::record::{Lanes, QUAD, Record};
use crate::expr::{Machine, Scalars};
use crate::random::Stream;
use crate::task::Task;
use crate::vectorized;

#[derive(Clone)]
pub struct Stepper {
    runner: Runner,
    /// The position and register of each input in use, of the state and of the fed values.
    inputs: [Vec<(usize, usize)>; 2],
}

#[derive(Clone)]
enum Runner {
    /// With the register of each output.
    Four(Scalars<QUAD>, Vec<u8>),
    /// A round is short, so its task is never cancelled.
    One(Machine, Task),
}

impl Stepper {
    pub fn new(kernel: &Kernel) -> Self {
        let inputs = [&kernel.state, &kernel.fed].map(|ids| {
            let in_use = |(position, &id)| Some((position, kernel.step.register_of(id)?));
            ids.iter().enumerate().filter_map(in_use).collect()
        });
        let runner = match Scalars::new(&kernel.step) {
            Some(scalars) => {
                let outputs =
                    (0..kernel.outputs).map(|output| scalars.output_register(output)).collect();
                Runner::Four(scalars, outputs)
            }
            None => Runner::One(Machine::new(&kernel.step, 1), Task::default()),
        };
        Self { runner, inputs }
    }

    /// The most chains that it moves at once.
    pub fn width(&self) -> usize {
        if let Runner::Four(..) = self.runner { QUAD } else { 1 }
    }

    /// Takes some steps of a round from `state`, reading `fed` and writing every output to `record`.
    pub fn run(
        &mut self,
        steps: Range<usize>,
        state: &mut [Lanes],
        fed: &Record,
        record: &mut Record,
        streams: &mut [Stream],
    ) {
        let Some(last) = steps.clone().last() else { return };
        let [of_state, of_fed] = &self.inputs;
        match &mut self.runner {
            Runner::Four(scalars, outputs) => vectorized!({
                of_state.iter().for_each(|&(position, register)| {
                    *scalars.register(register as u8) = state[position]
                });
                for step in steps {
                    let (fed, row) = (fed.at(step), record.at_mut(step));
                    for &(position, register) in of_fed.iter() {
                        *scalars.register(register as u8) = fed[position];
                    }
                    scalars.run(streams);
                    for (cell, &register) in row.iter_mut().zip(outputs.iter()) {
                        *cell = *scalars.register(register);
                    }
                    for &(position, register) in of_state.iter() {
                        *scalars.register(register as u8) = row[position];
                    }
                }
            }),
            Runner::One(machine, task) => {
                for step in steps {
                    for (inputs, values) in [(of_state, &*state), (of_fed, fed.at(step))] {
                        for &(position, register) in inputs {
                            machine.register(register)[0] = values[position][0];
                        }
                    }
                    machine.run(&mut streams[0], task);
                    let row = record.at_mut(step);
                    row.iter_mut()
                        .enumerate()
                        .for_each(|(output, cell)| cell[0] = machine.output(output)[0]);
                    state.copy_from_slice(&row[..state.len()]);
                }
            }
        }
        state.copy_from_slice(&record.at(last)[..state.len()]);
    }
}
