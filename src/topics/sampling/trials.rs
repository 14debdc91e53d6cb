//! Draws samples and tallies their statistics.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::engine::trials::{Progress, Trials};
use crate::engine::{Context, Settings};
use crate::error::Result;
use crate::expr::{self, Machine, Outcomes, Program};
use crate::math::sums::count_of;
use crate::random::Stream;
use crate::random::law::Law;
use crate::report::{Report, Value};
use crate::stats::order::quantile;
use crate::stats::{Bins, Comoments, Extremes, Fences, First, Histogram, Moments, Z_95};
use crate::task::Task;
use crate::topics::pilot;
use crate::topics::population::Population;
use crate::{merge_fields, vectorized};

/// The trials whose tails are examined.
const EXAMINED: u64 = 100_000;

pub struct Sampling {
    pub population: Law,
    /// The statistic, and then the one that it is set against.
    pub statistics: Vec<Statistic>,
    pub truth: Option<f64>,
    pub reference: Option<(Law, Fences)>,
    pub has_figures: bool,
    program: Program,
    /// The same draws, with the sample as a last output.
    with_sample: Program,
}

pub struct Statistic {
    pub text: String,
    pub bins: Bins,
    /// A pilot run's median.
    centre: f64,
}

pub struct Block {
    pub outcomes: Outcomes,
    first: u64,
    start: Stream,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub statistics: Vec<Summary>,
    /// Of the trials where both statistics are finite.
    pub pairs: Comoments,
    /// The first statistic, between the reference's fences.
    pub fenced: Vec<u64>,
}

/// One statistic, over the trials where it is finite.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub values: Moments,
    /// Of the squared distances from the truth.
    pub errors: Moments,
    /// With the squared distances from the centre, for the error of the standard deviation.
    squares: Comoments,
    pub extremes: Extremes,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sketch {
    pub histogram: Histogram,
    /// The statistic, with the second or else itself.
    pub points: First<(f64, f64), { Sketch::POINTS }>,
}

impl Sketch {
    const POINTS: usize = 2000;
}

merge_fields!(Tally: statistics, pairs, fenced);
merge_fields!(Summary: values, errors, squares, extremes);
merge_fields!(Sketch: histogram, points);

impl Summary {
    /// The standard error of the standard deviation, by the delta method.
    pub fn sd_error(&self, statistic: &Statistic) -> f64 {
        let (offset, Comoments { x, y, .. }) =
            (self.values.mean() - statistic.centre, self.squares);
        let variance =
            y.variance() + 4.0 * offset * (offset * x.variance() - self.squares.covariance());
        if x.sd() == 0.0 { 0.0 } else { (variance.abs() / x.count as f64).sqrt() / (2.0 * x.sd()) }
    }
}

impl Sampling {
    pub fn read(settings: &Settings, context: &Context) -> Result<Self> {
        let Population { law: population, nodes, n, mut compiler, truth } =
            Population::read(settings, context)?;
        let reference =
            settings.read_optional("reference", |text| Ok(compiler.fixed_law(text)?.1))?;
        let sample = compiler.draw(&nodes, n)?;
        compiler.may_draw = true;
        let (mut texts, mut outputs) = (Vec::new(), Vec::new());
        for name in ["stat", "versus"].into_iter().filter(|name| settings.has(name)) {
            compiler.bind("x", sample);
            outputs.push(settings.read(name, |text| compiler.scalar(&expr::parse(text)?))?.id);
            texts.push(settings.text(name)?.trim().to_owned());
        }
        let program = Program::new(&compiler.graph, &outputs);
        context.hold(program.values_held() as f64, "a sample").map_err(|error| error.of("n"))?;
        let mut landmarks = Vec::from_iter(truth);
        landmarks.extend(reference.iter().flat_map(|law| [0.02, 0.98].map(|p| law.quantile(p))));
        outputs.push(sample);
        Ok(Self {
            statistics: statistics(&program, texts, &landmarks, context)?,
            reference: reference.map(|law| {
                let fences = Fences::new(|p| law.quantile(p), |x| law.cdf(x));
                (law, fences)
            }),
            with_sample: Program::new(&compiler.graph, &outputs),
            has_figures: context.figures,
            population,
            truth,
            program,
        })
    }

    /// The values that a block holds.
    pub fn values_held(&self) -> f64 {
        self.program.values_held() as f64
    }

    /// The sample behind one trial of a block, drawn again.
    pub fn sample(&self, block: &Block, index: usize, task: &Task) -> Vec<f64> {
        let (lanes, mut stream) = (self.program.lanes(), block.start.clone());
        let mut machine = Machine::new(&self.with_sample, lanes);
        (0..=index / lanes).for_each(|_| machine.run(&mut stream, task));
        machine.output(self.statistics.len())[index % lanes..]
            .iter()
            .step_by(lanes)
            .copied()
            .collect()
    }

    fn summary(&self, values: &[f64], centre: f64, is_examined: bool) -> Summary {
        let squares =
            |about: f64| values.iter().map(|x| (x - about) * (x - about)).collect::<Vec<_>>();
        let with_squares = Comoments::of(values, &squares(centre));
        Summary {
            values: with_squares.x,
            errors: self.truth.map(|truth| Moments::of(&squares(truth))).unwrap_or_default(),
            squares: with_squares,
            extremes: if is_examined { Extremes::of(values, centre) } else { Extremes::default() },
        }
    }
}

/// Places each statistic's bins and centre by a short run of its own.
fn statistics(
    program: &Program,
    texts: Vec<String>,
    landmarks: &[f64],
    context: &Context,
) -> Result<Vec<Statistic>> {
    let trials = (4_000_000 / program.cost()).clamp(4, 4096);
    let columns = pilot::columns(program, &[0, 1][..texts.len()], trials, context)?;
    let statistic = |(output, (text, mut values)): (usize, (String, Vec<f64>))| {
        values.retain(|value| value.is_finite());
        let mut landmarks = if output == 0 { landmarks.to_vec() } else { Vec::new() };
        let moments = Moments::of(&values);
        if trials < 500 {
            landmarks.extend([-4.0, 4.0].map(|z| moments.mean() + z * moments.sd()));
        }
        let centre = if values.is_empty() { 0.0 } else { quantile(&mut values, 0.5) };
        Statistic { text, bins: Bins::covering(&values, &landmarks), centre }
    };
    Ok(texts.into_iter().zip(columns).enumerate().map(statistic).collect())
}

fn finite(values: &[f64]) -> Cow<'_, [f64]> {
    if vectorized!(count_of(values, f64::is_finite)) == values.len() as u64 {
        values.into()
    } else {
        values.iter().copied().filter(|value| value.is_finite()).collect()
    }
}

/// The trials where both are finite.
fn finite_pairs<'a>(x: &'a [f64], y: &'a [f64]) -> impl Iterator<Item = (f64, f64)> + 'a {
    x.iter().copied().zip(y.iter().copied()).filter(|(x, y)| x.is_finite() && y.is_finite())
}

impl Trials for Sampling {
    type Block = Block;
    type Tally = Tally;
    type Sketch = Sketch;
    /// The reference's quantiles for the QQ plot.
    type Cache = Vec<f64>;

    fn block_len(&self) -> usize {
        self.program.block_len()
    }

    fn new_block(&self) -> Block {
        Block { outcomes: Outcomes::new(&self.program), first: 0, start: Stream::new(0, 0) }
    }

    fn simulate(&self, block: &mut Block, first: u64, stream: &mut Stream, task: &Task) {
        (block.first, block.start) = (first, stream.clone());
        block.outcomes.simulate(stream, task);
    }

    fn tally(&self, block: &Block, used: usize) -> Tally {
        let (column, mut tally) =
            (|output| &block.outcomes.column(output)[..used], Tally::default());
        for (output, statistic) in self.statistics.iter().enumerate() {
            let values = finite(column(output));
            tally.statistics.push(self.summary(&values, statistic.centre, block.first < EXAMINED));
            if let (0, Some((_, fences))) = (output, &self.reference) {
                tally.fenced = fences.count(&values);
            }
        }
        if let [first, second] = &tally.statistics[..] {
            tally.pairs = if first.values.count.min(second.values.count) == used as u64 {
                Comoments::of(column(0), column(1))
            } else {
                let (x, y): (Vec<_>, Vec<_>) = finite_pairs(column(0), column(1)).unzip();
                Comoments::of(&x, &y)
            };
        }
        tally
    }

    fn sketch(&self, block: &Block, used: usize) -> Sketch {
        let [x, y] =
            [0, self.statistics.len() - 1].map(|output| &block.outcomes.column(output)[..used]);
        let wanted = (Sketch::POINTS as u64).saturating_sub(block.first) as usize;
        Sketch {
            histogram: self.statistics[0].bins.histogram(&finite(x)),
            points: finite_pairs(x, y).take(wanted).collect(),
        }
    }

    /// The first statistic's mean, with its interval, and its standard deviation.
    fn track(&self, tally: &Tally) -> Vec<f64> {
        let values = tally.statistics.first().map(|summary| summary.values).unwrap_or_default();
        let (mean, margin) = (values.mean(), Z_95 * values.standard_error());
        vec![mean, mean - margin, mean + margin, values.sd()]
    }

    fn report(&self, progress: &Progress<Self>, quantiles: &mut Vec<f64>) -> Report {
        super::report::report(self, progress, quantiles)
    }

    fn columns(&self) -> Vec<String> {
        ["stat", "versus"][..self.statistics.len()].iter().map(|&name| name.to_owned()).collect()
    }

    fn row(&self, block: &Block, index: usize, cells: &mut Vec<Value>) {
        cells.extend(
            (0..self.statistics.len())
                .map(|output| Value::from(block.outcomes.column(output)[index])),
        );
    }
}
