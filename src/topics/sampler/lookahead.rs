//! Three steps of a random walk from one evaluation of its target (pre-fetching; Brockwell 2006).
//!
//! Each step waits for the one before, and uses one lane of a vector. But three steps can reach only
//! eight points, and the target takes little longer at eight than at one. Point m is the state plus the
//! increments of the steps whose bits are set in m. The chain is the kernel's own, to the bit.

use fearless_simd::{Simd, f64x8, prelude::*};

use super::Kernel;
use super::record::{ACCEPTED, Lanes, Record};
use crate::expr::Scalars;
use crate::math::lanes::each;
use crate::vectorized;

const DEPTH: usize = 3;
const POINTS: usize = 1 << DEPTH;
/// More chains go as fast by taking a step each in one vector.
const CHAINS: usize = 2;

pub struct Lookahead {
    target: Scalars<{ CHAINS * POINTS }>,
    /// The register of each parameter.
    registers: Vec<u8>,
}

impl Lookahead {
    /// `None` unless a few chains take a random walk whose target has only single numbers.
    pub fn new(kernel: &Kernel, chains: usize) -> Option<Self> {
        let (target, registers) = kernel.walk.as_ref().filter(|_| chains <= CHAINS)?;
        // Such a cost is that of a law's function, which takes one lane at a time.
        (target.cost() < 100).then_some(())?;
        let registers = registers.iter().map(|&register| register as u8).collect();
        Some(Self { target: Scalars::new(target)?, registers })
    }

    /// Takes all but two at most of the first `steps` of a round, and gives how many. It records only
    /// the parameters and whether each step accepted.
    pub fn run(
        &mut self,
        steps: usize,
        state: &mut [Lanes],
        fed: &Record,
        record: &mut Record,
    ) -> usize {
        let Some((density, parameters)) = state.split_last_mut() else { return 0 };
        let Self { target, registers } = self;
        let (size, output, steps) =
            (parameters.len(), target.output_register(0), steps - steps % DEPTH);
        vectorized!(simd => for (fed, mut rows) in fed.in_threes(steps).zip(record.in_threes_mut()) {
            for (at, (start, &register)) in parameters.iter().zip(&*registers).enumerate() {
                let (trees, _) = target.register(register).as_chunks_mut();
                for chain in 0..CHAINS {
                    trees[chain] = *points(simd, start[chain], each(|step| fed[step][at][chain]));
                }
            }
            target.run(&mut []);
            let ((densities, _), mut paths) = (target.register(output).as_chunks(), [0; CHAINS]);
            for (chain, end) in paths.iter_mut().enumerate() {
                *end = path(simd, &densities[chain], each(|step| fed[step][size][chain]));
                density[chain] = densities[chain][*end % POINTS];
                for (step, row) in rows.iter_mut().enumerate() {
                    row[size + 1 + ACCEPTED][chain] = [0.0, 1.0][*end >> step & 1];
                }
            }
            for (at, (now, &register)) in parameters.iter_mut().zip(&*registers).enumerate() {
                let (trees, _) = target.register(register).as_chunks::<POINTS>();
                for chain in 0..CHAINS {
                    now[chain] = trees[chain][paths[chain] % POINTS];
                    for (step, row) in rows.iter_mut().enumerate() {
                        row[at][chain] = trees[chain][paths[chain] % (2 << step)];
                    }
                }
            }
        });
        steps
    }
}

/// One parameter at each point.
#[inline(always)]
fn points<S: Simd>(simd: S, start: f64, increments: [f64; DEPTH]) -> f64x8<S> {
    let mut points = f64x8::splat(simd, start);
    for (step, increment) in increments.into_iter().enumerate() {
        let bits: [f64; POINTS] = each(|m| (m >> step & 1) as f64);
        points = f64x8::simd_from(simd, bits).simd_eq(1.0).select(points + increment, points);
    }
    points
}

/// The point at which a chain ends, given the log density at each. Point m is proposed by the step of
/// its highest bit, from the point without that bit.
#[inline(always)]
fn path<S: Simd>(simd: S, densities: &[f64; POINTS], log_u: [f64; DEPTH]) -> usize {
    let step = |m: usize| (m | 1).ilog2() as usize;
    let before: [f64; POINTS] = each(|m| densities[m & !(1 << step(m))]);
    let log_u: [f64; POINTS] = each(|m| log_u[step(m)]);
    let log_ratios = f64x8::simd_from(simd, *densities) - f64x8::simd_from(simd, before);
    let accepted = f64x8::simd_from(simd, log_u).simd_lt(log_ratios).to_bitmask() as usize;
    (0..DEPTH).fold(0, |m, step| m | (accepted >> (m | 1 << step) & 1) << step)
}

#[cfg(test)]
mod tests {
    use crate::engine::{Context, Request, RowSink, Settings};
    use crate::error::Result;
    use crate::math::simd::at_every_level;
    use crate::report::Value;
    use crate::task::Task;
    use crate::topics::mcmc::TOPIC;

    impl RowSink for Vec<f64> {
        fn header(&mut self, _: &[String]) -> Result<()> {
            Ok(())
        }

        fn row(&mut self, cells: &[Value]) -> Result<()> {
            self.extend(cells.iter().map(Value::number));
            Ok(())
        }
    }

    /// The draws and the results, and the account of the last step.
    fn run(typed: &[(&str, &str)], slice: u64) -> (Vec<f64>, Vec<String>) {
        let (task, mut numbers) = (Task::default(), Vec::new());
        let context = Context { seed: 3, memory: 1 << 30, figures: false, task: task.clone() };
        let settings = Settings::resolve(&TOPIC, None, typed).unwrap();
        let mut chains = (TOPIC.build)(&settings, &context).unwrap();
        while chains.steps() < chains.total() {
            chains.advance(slice, &task).unwrap();
        }
        chains.save(&mut numbers, &task).unwrap();
        let report = chains.report(&Request::default(), &task);
        numbers.extend(report.results.iter().map(|entry| entry.value.number()));
        numbers.retain(|number| !number.is_nan());
        (numbers, report.account)
    }

    /// In slices shorter than two rounds, no step is taken by looking ahead.
    #[test]
    fn the_chains_are_those_of_single_steps() {
        let models = [
            ("-2.5 * log(1 + x^2 / 4)", "x=25", "2"),
            ("log(x) + sqrt(1 - x) + ifelse(x < 0.1, -inf, 0)", "x=0.5", "0.7"),
            ("k ~ poisson(3); x ~ gamma(1 + k^2, 1); y ~ t(x)", "k=2,x=3,y=0", ""),
        ];
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        for (target, init, step) in models {
            for (chains, warmup, thin) in [("1", "0", "1"), ("2", "1001", "1"), ("2", "770", "7")] {
                let names = ["target", "init", "step", "chains", "warmup", "thin"];
                let typed = Vec::from_iter(
                    names.into_iter().zip([target, init, step, chains, warmup, thin]),
                );
                let wanted = run(&typed, 20);
                one_thread.install(|| {
                    at_every_level(|| {
                        assert!(run(&typed, u64::MAX) == wanted, "{typed:?}");
                        Vec::new()
                    })
                });
            }
        }
    }
}
