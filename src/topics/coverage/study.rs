//! What a coverage run compares: a population, a statistic, its truth and some intervals.

use std::sync::Arc;

use crate::engine::{Context, Settings};
use crate::error::{Error, Result};
use crate::expr::{self, Compiler, Id, Program, Source};
use crate::math::special::{Tails, gamma_quantile, t_quantile};
use crate::random::law::Law;
use crate::refuse;
use crate::report::Ink;
use crate::resample::{Estimator, Sample};
use crate::stats::Moments;
use crate::stats::intervals::Method;
use crate::topics::population::Population;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interval {
    Student,
    ChiSquare,
    Bootstrap(Method),
}

impl Interval {
    pub const NAMES: [&str; 7] = {
        let [normal, percentile, basic, t, bca] = Method::NAMES;
        ["student", "chisq", normal, percentile, basic, t, bca]
    };

    fn named(name: &str) -> Self {
        let classical = if name == "student" { Self::Student } else { Self::ChiSquare };
        Method::named(name).map_or(classical, Self::Bootstrap)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Student => Self::NAMES[0],
            Self::ChiSquare => Self::NAMES[1],
            Self::Bootstrap(method) => method.name(),
        }
    }

    /// A bootstrap interval keeps the ink that it has in `bootstrap`.
    pub fn ink(self) -> Ink {
        if let Self::Bootstrap(method) = self {
            Ink::Series(method as usize)
        } else {
            Ink::Series(5)
        }
    }
}

/// A statistic whose truth the population gives, and the classical interval for it.
type Known = (&'static str, fn(&Law) -> f64, Option<Interval>);

const KNOWN: [Known; 5] = [
    ("mean(x)", Law::mean, Some(Interval::Student)),
    ("var(x)", Law::variance, Some(Interval::ChiSquare)),
    ("sd(x)", |law| law.variance().sqrt(), Some(Interval::ChiSquare)),
    ("median(x)", Law::median, None),
    ("iqr(x)", |law| law.quantile(0.75) - law.quantile(0.25), None),
];

/// Student's interval or the χ² one.
#[derive(Clone, Copy)]
pub struct Classical {
    /// Of the standard error for Student's, and of the variance for χ².
    factors: [f64; 2],
    statistic: &'static str,
}

impl Classical {
    fn new(statistic: &'static str, n: usize, level: f64) -> Self {
        let (tail, df) = (Tails::from_lower((1.0 - level) / 2.0), (n - 1) as f64);
        let factors = match statistic {
            "mean(x)" => [1.0, -1.0].map(|side| side * t_quantile(tail.lower, df)),
            _ => [tail.swapped(), tail].map(|tail| df / (2.0 * gamma_quantile(df / 2.0, tail))),
        };
        Self { factors, statistic }
    }

    /// The estimate and the interval's ends.
    pub fn of(&self, sample: &[f64]) -> (f64, [f64; 2]) {
        let moments = Moments::of(sample);
        let (mean, variance) = (moments.mean(), moments.variance());
        match self.statistic {
            "mean(x)" => (mean, self.factors.map(|t| mean + t * moments.standard_error())),
            "var(x)" => (variance, self.factors.map(|factor| factor * variance)),
            _ => (variance.sqrt(), self.factors.map(|factor| (factor * variance).sqrt())),
        }
    }
}

pub struct Study {
    pub text: String,
    pub n: usize,
    pub truth: f64,
    pub level: f64,
    pub intervals: Vec<Interval>,
    pub classical: Option<Classical>,
    /// The bootstrap ones among the intervals, in their order.
    pub methods: Vec<Method>,
    pub resamples: usize,
    /// The resamples of each resample, if the t interval is wanted.
    pub inner: Option<usize>,
    pub estimator: Arc<Estimator>,
    /// The statistic of one value fewer, if BCa is wanted.
    pub jackknife: Option<Arc<Estimator>>,
    /// Draws the samples of a block, end to end.
    pub draws: Program,
    pub block_len: usize,
    /// The values that a block holds.
    pub values_held: f64,
}

impl Study {
    pub fn read(settings: &Settings, context: &Context) -> Result<Self> {
        let Population { law, nodes, n, mut compiler, truth } =
            Population::read(settings, context)?;
        let source = settings.read("stat", expr::parse)?;
        let (estimator, known) = compile(&compiler, &source, n)?;
        let truth = truth.map_or_else(|| known_truth(known, &law), Ok)?;
        let intervals = intervals(settings, known.and_then(|known| known.2))?;
        let method = |each: &Interval| {
            if let Interval::Bootstrap(method) = each { Some(*method) } else { None }
        };
        let methods: Vec<Method> = intervals.iter().filter_map(method).collect();

        let (level, resamples) = (settings.number("level")?, settings.count("resamples")? as usize);
        let inner = methods.contains(&Method::T).then_some(settings.count("inner")? as usize);
        let each = estimator.cost().saturating_mul(1 + inner.unwrap_or(0));
        let cost = if methods.is_empty() { 4 * n } else { each.saturating_mul(resamples) };
        let block_len = (65_536 / cost).clamp(4.min(1 + 1_000_000 / cost), 1024);
        let samples = compiler.draw(&nodes, n * block_len)?;
        let draws = Program::new(&compiler.graph, &[samples]);
        let [prepared, own] = estimator.values_held(n);
        let resampling =
            if methods.is_empty() { 0.0 } else { 4.0 * (prepared + own + resamples as f64) };
        let values_held = draws.values_held() as f64 + resampling;
        context
            .hold(values_held, "the samples and their replicates")
            .map_err(|error| error.of("n"))?;

        let jackknife = methods.contains(&Method::Bca).then(|| compile(&compiler, &source, n - 1));
        let is_classical = |_: &Known| methods.len() < intervals.len();
        Ok(Self {
            text: settings.text("stat")?.to_owned(),
            classical: known.filter(is_classical).map(|known| Classical::new(known.0, n, level)),
            jackknife: jackknife.transpose()?.map(|compiled| compiled.0),
            n,
            truth,
            level,
            intervals,
            methods,
            resamples,
            inner,
            estimator,
            draws,
            block_len,
            values_held,
        })
    }
}

/// The statistic of a sample of `len` values, and which of the known ones it is.
fn compile(
    base: &Compiler,
    source: &Source,
    len: usize,
) -> Result<(Arc<Estimator>, Option<Known>)> {
    let mut compiler = base.clone();
    compiler.bind_number("n", len as f64);
    let x = compiler.bind_input("x", len);
    let mut plain = compiler.clone();
    let output = compiler.scalar(source).map_err(|error| error.of("stat"))?.id;
    if !compiler.graph.needed_by(&[output], &[])[x.index()] {
        let message = "the statistic does not use the sample x; write one such as mean(x)";
        return Err(source.last.right_side().place.error(message).of("stat"));
    }
    // Equal terms are one node, so `mean( x )` and `quantile(x, 0.5)` are recognised too.
    plain.graph = compiler.graph.clone();
    let mut node_of =
        |text| -> Option<Id> { Some(plain.scalar(&expr::parse(text).ok()?).ok()?.id) };
    let known = KNOWN.into_iter().find(|known| node_of(known.0) == Some(output));
    Ok((Arc::new(Estimator::new(compiler.graph, output, vec![Sample::new(vec![x], len)])), known))
}

fn known_truth(known: Option<Known>, law: &Law) -> Result<f64> {
    let message = match known.map(|known| known.1(law)) {
        Some(truth) if truth.is_finite() => return Ok(truth),
        Some(_) => {
            "this population has no finite value for the statistic to estimate; give one with --truth"
        }
        None => "--truth is needed: the value that the statistic estimates in this population",
    };
    Err(Error::new(message).of("truth"))
}

fn intervals(settings: &Settings, classical: Option<Interval>) -> Result<Vec<Interval>> {
    let Ok(names) = settings.list("intervals") else {
        let bootstrap = Method::ALL.into_iter().filter(|&method| method != Method::T);
        return Ok(classical.into_iter().chain(bootstrap.map(Interval::Bootstrap)).collect());
    };
    let checked = |name| match Interval::named(name) {
        interval if matches!(interval, Interval::Bootstrap(_)) || Some(interval) == classical => {
            Ok(interval)
        }
        Interval::Student => refuse!("the student interval is for --stat 'mean(x)' only"),
        _ => refuse!("the chisq interval is for --stat 'var(x)' or 'sd(x)' only"),
    };
    names.into_iter().map(checked).collect::<Result<_>>().map_err(|error| error.of("intervals"))
}
