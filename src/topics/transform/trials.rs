//! Reads which transform is wanted, and draws by it.

use serde::{Deserialize, Serialize};

use super::envelope::{Envelope, Proposals};
use super::tabulate;
use super::target::Target;
use crate::engine::trials::{Progress, Trials};
use crate::engine::{Context, Settings};
use crate::error::{Error, Result};
use crate::expr::{self, Formula};
use crate::random::Stream;
use crate::report::{Report, Value};
use crate::stats::{Bins, Fences, Histogram, Moments, Z_95};
use crate::task::Task;
use crate::{merge_fields, refuse};

pub struct Transform {
    pub method: Method,
    pub target: Target,
    /// The target's mean and standard deviation, if it seems to have both.
    pub moments: Option<(f64, f64)>,
    pub is_discrete: bool,
    pub fences: Fences,
    pub bins: Bins,
    /// A note's code and message on how the law was read.
    pub remark: Option<(&'static str, String)>,
}

pub enum Method {
    Quantile {
        formula: Box<Formula>,
        text: String,
        is_falling: bool,
    },
    /// The quantile function of the target's table.
    Table,
    AcceptReject(Envelope),
}

pub struct Block {
    pub uniforms: Vec<f64>,
    pub draws: Vec<f64>,
    formula: Option<Box<Formula>>,
    pub proposals: Option<Proposals>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub draws: Moments,
    /// Of the squared distances from the target's mean.
    pub squares: Moments,
    pub fenced: Vec<u64>,
    pub proposals: u64,
}

merge_fields!(Tally: draws, squares, fenced, proposals);

impl Transform {
    pub fn read(settings: &Settings, context: &Context) -> Result<Self> {
        let given: Vec<_> = ["quantile", "cdf", "density", "pmf"]
            .into_iter()
            .filter(|name| settings.has(name))
            .collect();
        let name = match given[..] {
            [name] => name,
            [] => refuse!("give the law as one of --quantile, --cdf, --density and --pmf"),
            [first, second, ..] => {
                return Err(Error::new(format!(
                    "--{first} and --{second} each give the law; clear one"
                ))
                .of(second));
            }
        };
        let support = settings.read_optional("support", support)?.unwrap_or_default();
        let (target, method) =
            settings.read(name, |text| method(name, text, support, settings, context))?;
        let atom = target.atom(support.0);
        let is_discrete = target.is_discrete();
        let remark = match method {
            Method::Quantile { is_falling: true, .. } => {
                Some(("decreasing", "The formula falls as u rises, so it is the quantile function at 1 − u. That gives the same law.".to_owned()))
            }
            _ if name == "cdf" && atom > 0.0 && !is_discrete => {
                Some(("atom", format!("The CDF starts above 0, so {} itself has probability {atom:.4}.", support.0)))
            }
            _ => None,
        };
        let spread: Vec<f64> =
            (0..2048).map(|i| target.quantile((f64::from(i) + 0.5) / 2048.0)).collect();
        Ok(Self {
            moments: target.moments(),
            fences: Fences::new(|p| target.quantile(p), |x| target.cdf(x)),
            bins: Bins::covering(&spread, &[]),
            method,
            target,
            is_discrete,
            remark,
        })
    }
}

fn method(
    name: &str,
    text: &str,
    support: (f64, f64),
    settings: &Settings,
    context: &Context,
) -> Result<(Target, Method)> {
    if name == "pmf" {
        let probabilities = settings.numbers("pmf")?;
        let ranks = (1..=probabilities.len()).map(|rank| rank as f64);
        let values = settings.numbers("values").unwrap_or_else(|_| ranks.collect());
        return Ok((tabulate::table(&probabilities, &values)?, Method::Table));
    }
    let mut formula =
        Box::new(Formula::parse(text, &[if name == "quantile" { "u" } else { "x" }])?);
    Ok(match name {
        "quantile" => {
            let (target, is_falling) = tabulate::quantile(&mut formula)?;
            (target, Method::Quantile { formula, text: text.trim().to_owned(), is_falling })
        }
        "cdf" => (tabulate::cdf(&mut formula, support, &context.task)?, Method::Table),
        _ => {
            let density = tabulate::density(&mut formula, support, &context.task)?;
            let envelope = |law| Envelope::new(law, text, &density, support, context.memory);
            let method = settings
                .read_optional("envelope", envelope)?
                .map_or(Method::Table, Method::AcceptReject);
            (density.target, method)
        }
    })
}

/// Two ends, each an expression such as `pi / 2` or `-inf`.
fn support(text: &str) -> Result<(f64, f64)> {
    let ends = text.split_once(',').map(|(low, high)| (expr::constant(low), expr::constant(high)));
    match ends {
        Some((Ok(low), Ok(high))) if low < high => Ok((low, high)),
        _ => refuse!(
            "--support must be two numbers, the lesser first, such as 0,inf; it is `{text}`"
        ),
    }
}

impl Block {
    /// The proposals made up to and including a draw. Inversion makes one for each.
    pub fn proposed(&self, index: usize) -> usize {
        self.proposals.as_ref().map_or(index, |proposals| proposals.kept[index]) + 1
    }

    /// The proposals that one draw took.
    pub fn tries(&self, index: usize) -> usize {
        self.proposed(index) - index.checked_sub(1).map_or(0, |before| self.proposed(before))
    }
}

impl Trials for Transform {
    type Block = Block;
    type Tally = Tally;
    type Sketch = Histogram;
    type Cache = ();

    fn block_len(&self) -> usize {
        match &self.method {
            Method::AcceptReject(envelope) => {
                1 << (16_384 / envelope.bound.ceil() as usize).max(1).ilog2()
            }
            _ => 8192,
        }
    }

    fn new_block(&self) -> Block {
        let zeros = vec![0.0; self.block_len()];
        let (formula, proposals) = match &self.method {
            Method::Quantile { formula, .. } => (Some(formula.clone()), None),
            Method::Table => (None, None),
            Method::AcceptReject(envelope) => (None, Some(envelope.proposals())),
        };
        Block { uniforms: zeros.clone(), draws: zeros, formula, proposals }
    }

    fn simulate(&self, block: &mut Block, _: u64, stream: &mut Stream, task: &Task) {
        let Block { uniforms, draws, formula, proposals } = block;
        if let (Method::AcceptReject(envelope), Some(proposals)) = (&self.method, proposals) {
            return envelope.fill(proposals, draws, stream, task);
        }
        stream.fill_uniform(uniforms);
        match formula {
            Some(formula) => formula.fill(&[uniforms], draws),
            None => draws.iter_mut().zip(uniforms).for_each(|(x, u)| *x = self.target.quantile(*u)),
        }
    }

    fn tally(&self, block: &Block, used: usize) -> Tally {
        let (draws, mean) =
            (&block.draws[..used], self.moments.map_or(f64::NAN, |moments| moments.0));
        Tally {
            draws: Moments::of(draws),
            squares: Moments::of(
                &draws.iter().map(|x| (x - mean) * (x - mean)).collect::<Vec<_>>(),
            ),
            fenced: self.fences.count(draws),
            proposals: used.checked_sub(1).map_or(0, |last| block.proposed(last)) as u64,
        }
    }

    fn sketch(&self, block: &Block, used: usize) -> Histogram {
        self.bins.histogram(&block.draws[..used])
    }

    /// The mean with its interval, the standard deviation, and the share of proposals kept.
    fn track(&self, Tally { draws, proposals, .. }: &Tally) -> Vec<f64> {
        let (mean, margin) = (draws.mean(), Z_95 * draws.standard_error());
        vec![mean, mean - margin, mean + margin, draws.sd(), draws.count as f64 / *proposals as f64]
    }

    fn report(&self, progress: &Progress<Self>, (): &mut ()) -> Report {
        super::report::report(self, progress)
    }

    fn columns(&self) -> Vec<String> {
        let is_inverse = !matches!(self.method, Method::AcceptReject(_));
        vec![if is_inverse { "u" } else { "proposals" }.to_owned(), "x".to_owned()]
    }

    fn row(&self, block: &Block, index: usize, cells: &mut Vec<Value>) {
        let cause = if block.proposals.is_some() {
            block.tries(index).into()
        } else {
            block.uniforms[index].into()
        };
        cells.extend([cause, block.draws[index].into()]);
    }
}
