//! The resamples, as independent trials.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::figures::{self, Slice};
use super::model::Model;
use super::tables::{self, Spread};
use crate::engine::Checkpointed;
use crate::engine::trials::{Progress, Trials};
use crate::random::Stream;
use crate::report::number::{brief, count, significant};
use crate::report::{Report, Value};
use crate::stats::regression::{GROUP, Lanes, Scheme, Scratch, add_weighted};
use crate::stats::{First, Moments, Replicates};
use crate::task::Task;
use crate::{merge_fields, vectorized};

/// The resamples that the bands are drawn from.
const SKETCHED: usize = 2000;

pub struct Block {
    scratch: Scratch,
    /// For each of `Model::names`, its replicates. NaN where a resample has no fit.
    outputs: Vec<Vec<Lanes>>,
    /// For each group, what the figures and the account need. Empty without figures.
    groups: Vec<Group>,
}

#[derive(Clone)]
struct Group {
    coefficients: Vec<Lanes>,
    noise: Lanes,
    first_rows: [Lanes; 4],
}

/// One resample's coefficients on the basis, and the error of its new observation.
#[derive(Clone, Serialize, Deserialize)]
pub struct Refit {
    pub coefficients: Vec<f64>,
    pub noise: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    /// For each of `Model::names`, over the resamples that have a fit.
    pub replicates: Vec<Replicates>,
    pub moments: Vec<Moments>,
    pub unfitted: u64,
}

merge_fields!(Tally: replicates, moments, unfitted);

#[derive(Default)]
pub struct Cache {
    spreads: Checkpointed<Vec<Spread>>,
    slice: Option<Slice>,
}

impl Block {
    fn value(&self, output: usize, trial: usize) -> f64 {
        self.outputs[output].as_flattened()[trial]
    }

    fn refit(&self, trial: usize) -> Option<Refit> {
        let (group, lane) = (self.groups.get(trial / GROUP)?, trial % GROUP);
        let coefficients = group.coefficients.iter().map(|lanes| lanes[lane]).collect();
        (!self.value(0, trial).is_nan()).then_some(Refit { coefficients, noise: group.noise[lane] })
    }
}

impl Model {
    fn account(&self, block: &Block, trial: usize, number: u64) -> Vec<String> {
        let Some(group) = block.groups.get(trial / GROUP) else { return Vec::new() };
        let first = group
            .first_rows
            .iter()
            .take(self.bootstrap.fit.rows())
            .map(|lanes| brief(lanes[trial % GROUP]));
        let (first, number) = (first.collect::<Vec<_>>().join(", "), count(number));
        let drawn = match self.bootstrap.scheme {
            Scheme::Pairs => {
                format!("Resample {number} drew rows 1, 2, 3, 4… this often: {first}…")
            }
            Scheme::Residual => {
                format!("Resample {number} added the drawn residuals {first}… to the fit.")
            }
            Scheme::Wild => format!("Resample {number} gave the residuals random signs: {first}…"),
        };
        let Some(refit) = block.refit(trial) else {
            return vec![
                drawn,
                "It does not determine all the coefficients, so it is counted apart.".to_owned(),
            ];
        };
        let (names, mean) = (self.names(), self.forms.len() - 1);
        let term = |j: usize| {
            let value = block.value(j, trial);
            format!(" {} {} {}", if value < 0.0 { '−' } else { '+' }, brief(value.abs()), names[j])
        };
        let (terms, more): (String, _) =
            ((1..mean.min(4)).map(term).collect(), if mean > 4 { " …" } else { "" });
        let centre = self.pivoted(&self.forms[mean])(block.value(mean, trial));
        let [centre, noise, new] =
            [centre, refit.noise, centre + refit.noise].map(|value| significant(value, 4));
        vec![
            drawn,
            format!("Refitted: {}{terms}{more}", brief(block.value(0, trial))),
            format!(
                "Its mean {centre} and a drawn residual {noise} make the new observation {new}."
            ),
        ]
    }
}

impl Trials for Model {
    type Block = Block;
    type Tally = Tally;
    type Sketch = First<Refit, SKETCHED>;
    type Cache = Cache;

    fn block_len(&self) -> usize {
        GROUP * (100_000 / GROUP / self.bootstrap.cost()).clamp(1, 32)
    }

    fn new_block(&self) -> Block {
        let outputs = vec![vec![[0.0; GROUP]; self.block_len() / GROUP]; self.forms.len() + 1];
        Block { scratch: self.bootstrap.scratch(), outputs, groups: Vec::new() }
    }

    fn simulate(&self, block: &mut Block, _: u64, stream: &mut Stream, task: &Task) {
        let (Block { scratch, outputs, groups }, mean) = (block, self.forms.len() - 1);
        let pivoted = self.pivoted(&self.forms[mean]);
        groups.clear();
        for group in 0..outputs[0].len() {
            self.bootstrap.draw(scratch, stream, task);
            vectorized!(for (output, form) in outputs.iter_mut().zip(&self.forms) {
                output[group] = [0.0; GROUP];
                add_weighted(&mut output[group], &scratch.coefficients, form.iter().copied());
            });
            outputs[mean + 1][group] = std::array::from_fn(|lane| {
                pivoted(outputs[mean][group][lane]) + scratch.noise[lane]
            });
            if self.has_figures() {
                let Scratch { coefficients, noise, first_rows, .. } = &*scratch;
                groups.push(Group {
                    coefficients: coefficients.clone(),
                    noise: *noise,
                    first_rows: *first_rows,
                });
            }
        }
    }

    fn tally(&self, block: &Block, used: usize) -> Tally {
        let intercepts = &block.outputs[0].as_flattened()[..used];
        let mut tally = Tally {
            unfitted: intercepts.iter().filter(|value| value.is_nan()).count() as u64,
            ..Tally::default()
        };
        for output in &block.outputs {
            let mut values = Cow::from(&output.as_flattened()[..used]);
            if tally.unfitted > 0 {
                values.to_mut().retain(|value| !value.is_nan());
            }
            tally.moments.push(Moments::of(&values));
            tally.replicates.push(values[..].into());
        }
        tally
    }

    fn sketch(&self, block: &Block, used: usize) -> Self::Sketch {
        (0..used).filter_map(|trial| block.refit(trial)).collect()
    }

    fn sketched(&self) -> u64 {
        SKETCHED as u64
    }

    fn track(&self, _: &Tally) -> Vec<f64> {
        Vec::new()
    }

    fn can_lengthen(&self, total: u64) -> bool {
        self.hold(total).is_ok()
    }

    fn report(&self, progress: &Progress<Self>, cache: &mut Cache) -> Report {
        let Progress { steps, tally, request, task, .. } = *progress;
        let spreads =
            cache.spreads.get(steps, request.detail, task, || tables::spreads(self, tally, task));
        let mut report = tables::report(self, spreads, steps, tally.unfitted);
        if let Some((block, trial)) = progress.latest {
            report.account = self.account(block, trial, steps);
        }
        if self.has_figures() {
            let latest = progress.latest.and_then(|(block, trial)| block.refit(trial));
            report.figures =
                figures::all(self, progress, spreads, latest.as_ref(), &mut cache.slice);
        }
        report
    }

    fn columns(&self) -> Vec<String> {
        self.names()
    }

    fn row(&self, block: &Block, trial: usize, cells: &mut Vec<Value>) {
        cells
            .extend((0..block.outputs.len()).map(|output| Value::from(block.value(output, trial))));
    }
}
