//! The probability of a typed event, or the mean of a typed quantity.

mod evaluation;
mod model;
mod report;
mod tally;

use std::cell::OnceCell;

use self::model::{Model, VALUE};
use self::tally::Tally;
use super::pilot;
use crate::engine::trials::{Independent, Progress, Trials};
use crate::engine::{
    Chapter, Context, Example, Kind, MAX_TRIALS, Setting, Settings, Simulation, Topic,
};
use crate::error::Result;
use crate::expr::{self, Outcomes};
use crate::merge_fields;
use crate::random::Stream;
use crate::report::{Report, Value};
use crate::stats::{Bins, Histogram, order};
use crate::task::Task;

pub static TOPIC: Topic = Topic {
    name: "estimate",
    chapter: Chapter::Simulate,
    about: "Estimate the probability of a typed event, or the mean of a typed quantity",
    unit: "draws",
    idea: include_str!("../../../assets/ideas/estimate.md"),
    settings,
    examples: EXAMPLES,
    build,
};

const RARE: (&str, &str) = ("model", "X ~ normal(0, 1); X > 4.5");
const INTEGRAL: (&str, &str) = ("model", "U ~ uniform(0, 1); exp(U)");

const EXAMPLES: &[Example] = &[
    Example {
        name: "root",
        about: "P(√|X| > 1) for a standard normal",
        settings: &[("model", "X ~ normal(0, 1); sqrt(abs(X)) > 1"), ("truth", "2 * pnorm(-1)")],
    },
    Example {
        name: "two-roots",
        about: "P(√|X₁| + √|X₂| > 2), which has no closed form",
        settings: &[
            ("model", "X1 ~ normal(0, 1); X2 ~ normal(0, 1); sqrt(abs(X1)) + sqrt(abs(X2)) > 2"),
            ("truth", "0.2409020965"),
        ],
    },
    Example {
        name: "poissons",
        about: "P(X₁ − X₂^1.5 > 0) for two Poisson counts",
        settings: &[
            ("model", "X1 ~ poisson(5); X2 ~ poisson(2); X1 - X2^1.5 > 0"),
            ("truth", "k = 0:60; sum(dpois(k, 2) * (1 - ppois(k^1.5, 5)))"),
        ],
    },
    Example {
        name: "birthday",
        about: "Do two of 23 people share a birthday?",
        settings: &[
            ("model", "days = sample(365, 23, replace = TRUE); min(diff(sort(days))) == 0"),
            ("truth", "1 - prod((343:365) / 365)"),
        ],
    },
    Example {
        name: "rare",
        about: "A tail that a million draws hardly reach",
        settings: &[RARE, ("truth", "pnorm(-4.5)")],
    },
    Example {
        name: "importance",
        about: "The same tail, drawn where it matters and weighted",
        settings: &[RARE, ("truth", "pnorm(-4.5)"), ("importance", "X ~ normal(4.5, 1)")],
    },
    Example {
        name: "antithetic",
        about: "∫ eᵘ du from pairs U and 1 − U, whose errors cancel",
        settings: &[INTEGRAL, ("truth", "exp(1) - 1"), ("antithetic", "true")],
    },
    Example {
        name: "control",
        about: "∫ eᵘ du, corrected by how far the mean of U strays from ½",
        settings: &[INTEGRAL, ("truth", "exp(1) - 1"), ("control", "U"), ("control-mean", "0.5")],
    },
    Example {
        name: "cauchy",
        about: "A mean that does not exist, and so never settles",
        settings: &[("model", "X ~ cauchy(0, 1); X")],
    },
];

fn settings() -> Vec<Setting> {
    let expression = |name, help| Setting::new(name, Kind::Expression, help);
    let positive = Kind::Number { above: 0.0, below: f64::INFINITY, step: 0.0 };
    vec![
        expression("model", "Draws, then an event or a quantity: 'X ~ normal(0, 1); X > 1'")
            .positional(),
        Setting::draws("1e6", "How many times to evaluate the model"),
        expression("truth", "The exact answer, to compare with").goes_with(&["model"]),
        Setting::new("precision", positive, "Run until the 95% half-width is at most this"),
        Setting::new("antithetic", Kind::Flag, "Pair each trial with its mirror image"),
        expression(
            "importance",
            "Draw a variable from another law, and weight: 'X ~ normal(4, 1)'",
        ),
        expression("control", "A quantity of known mean that moves with the model's value"),
        expression("control-mean", "The control's exact mean")
            .goes_with(&["control"])
            .only("with --control", |all| all.has("control")),
    ]
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let model = Model::compile(settings, context)?;
    let held = model.values_held();
    context.hold(held, "the samples being drawn").map_err(|error| error.of("model"))?;
    let precision = settings.number("precision").ok();
    let is_open_ended = precision.is_some() && settings.given("draws").is_empty();
    let total = if is_open_ended { MAX_TRIALS } else { settings.count("draws")? };
    let trials = (2_000_000 / model.detailed.cost()).clamp(1, 4096);
    let mut pilot =
        pilot::columns(&model.detailed, &[VALUE, model.shown_output(0)], trials, context)?;
    let estimate = Estimate {
        truth: settings.read_optional("truth", expr::constant)?,
        control_mean: model
            .has_control
            .then(|| settings.read("control-mean", expr::constant))
            .transpose()?,
        centre: order::quantile(&mut pilot[0], 0.5),
        bins: Bins::covering(&pilot[1], model.threshold.as_slice()),
        precision,
        model,
    };
    Ok(Independent::holding(held, estimate, total, context))
}

struct Estimate {
    model: Model,
    truth: Option<f64>,
    control_mean: Option<f64>,
    precision: Option<f64>,
    /// About the median of the values, from which the tail is measured.
    centre: f64,
    bins: Bins,
}

struct Block {
    outcomes: Outcomes,
    first: u64,
    /// The stream at the block's start, from which its details are made when they are asked for.
    start: Stream,
    details: OnceCell<Outcomes>,
}

/// The shown quantity in all trials, and in those where the event happened.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
struct Sketch {
    all: Histogram,
    hits: Histogram,
}

merge_fields!(Sketch: all, hits);

/// The first trials, from which the histogram is drawn and the tail is judged.
const EXAMINED: u64 = 1 << 18;

impl Estimate {
    fn details<'a>(&self, block: &'a Block) -> &'a Outcomes {
        block.details.get_or_init(|| {
            let mut details = Outcomes::new(&self.model.detailed);
            details.simulate(&mut block.start.clone(), &Task::default());
            details
        })
    }

    /// The named values of one evaluation, in the order of `Model::labels`.
    fn evaluation(&self, block: &Block, index: usize) -> impl Iterator<Item = f64> {
        let (trial, copy) = (index / self.model.copies, index % self.model.copies);
        let (details, first) = (self.details(block), self.model.shown_output(copy) + 1);
        (first..first + self.model.labels.len()).map(move |output| details.column(output)[trial])
    }
}

impl Trials for Estimate {
    type Block = Block;
    type Tally = Tally;
    type Sketch = Sketch;
    type Cache = ();

    fn block_len(&self) -> usize {
        self.model.program.block_len() * self.model.copies
    }

    fn new_block(&self) -> Block {
        Block {
            outcomes: Outcomes::new(&self.model.program),
            first: 0,
            start: Stream::new(0, 0),
            details: OnceCell::new(),
        }
    }

    fn simulate(&self, block: &mut Block, first: u64, stream: &mut Stream, task: &Task) {
        (block.first, block.start, block.details) = (first, stream.clone(), OnceCell::new());
        block.outcomes.simulate(stream, task);
    }

    /// An evaluation counts once its mirror image is there too.
    fn tally(&self, block: &Block, used: usize) -> Tally {
        Tally::of(self, &block.outcomes, used / self.model.copies, block.first < EXAMINED)
    }

    fn sketch(&self, block: &Block, used: usize) -> Sketch {
        let (details, first) = (self.details(block), self.model.shown_output(0));
        let shown = &details.column(first)[..used.div_ceil(self.model.copies)];
        let values = details.column(first + self.model.labels.len());
        let hits: Vec<f64> =
            shown.iter().zip(values).filter(|pair| *pair.1 == 1.0).map(|pair| *pair.0).collect();
        Sketch { all: self.bins.histogram(shown), hits: self.bins.histogram(&hits) }
    }

    fn sketched(&self) -> u64 {
        EXAMINED
    }

    fn track(&self, tally: &Tally) -> Vec<f64> {
        let answer = self.answer(tally);
        vec![answer.estimate, answer.lower, answer.upper, answer.mcse]
    }

    fn is_enough(&self, tally: &Tally) -> bool {
        self.precision.is_some_and(|precision| self.should_stop(tally, precision))
    }

    fn forecast(&self, tally: &Tally) -> Option<u64> {
        self.precision.map(|precision| self.draws_needed(tally, precision))
    }

    fn report(&self, progress: &Progress<Self>, (): &mut ()) -> Report {
        report::report(self, progress)
    }

    fn columns(&self) -> Vec<String> {
        self.model.labels.clone()
    }

    fn row(&self, block: &Block, index: usize, cells: &mut Vec<Value>) {
        cells.extend(self.evaluation(block, index).map(Value::Number));
    }
}
