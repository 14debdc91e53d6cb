//! The three ways to rearrange data, and the quickest means of doing each.

use std::sync::Arc;

use crate::engine::{Context, Settings};
use crate::error::{Error, Result};
use crate::random::Stream;
use crate::report::Note;
use crate::resample::{
    Arrangements, Batch, Data, Deals, Estimator, Evaluator, Shuffler, Shuffling, Sides,
};
use crate::task::Task;
use crate::topics::input::Meaning;
use crate::topics::resampling::{Layout, Subject};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheme {
    Pool,
    /// The column at this position.
    Shuffle(usize),
    Swap,
}

impl Scheme {
    pub const NAMES: [&str; 3] = ["pool", "shuffle", "swap"];

    /// The scheme, and the data read as it needs them.
    pub fn read(settings: &Settings, context: &Context) -> Result<(Self, Subject)> {
        let refusal = |message: &str| Err(Error::new(message).of("scheme"));
        let name = match (settings.get("scheme"), settings.has("group")) {
            (Some("swap"), true) => {
                return refusal("swap needs each pair in one row, as two columns, and not --group");
            }
            // Shuffling the labels of two groups deals their values out again.
            (_, true) => "pool",
            (Some(name), _) => name,
            (None, _) if settings.has("shuffle") => "shuffle",
            (None, _) => {
                return refusal(
                    "--scheme is needed, and changes the answer: pool for separate samples, swap for pairs, or shuffle to test whether columns are related",
                );
            }
        };
        let fallback = |names: &[String]| match (name, names) {
            ("pool", [x, y]) => Some(format!("mean({x}) - mean({y})")),
            ("shuffle", [x, y]) => Some(format!("cor({x}, {y})")),
            ("swap", [x, y]) => Some(format!("mean({x} - {y})")),
            ("swap", [x]) => Some(format!("mean({x})")),
            _ => None,
        };
        let layout = if name == "pool" { Layout::Apart } else { Layout::Rows };
        let remedy = "if they are separate samples, use --scheme pool";
        let mut subject = Subject::load(settings, context, layout, &fallback, remedy)?;
        let columns: Vec<_> = subject.samples.iter().flat_map(|sample| &sample.columns).collect();
        let word = columns.iter().find(|column| matches!(column.1, Meaning::Words(_)));
        let fault = match (name, columns.len(), word) {
            ("shuffle", all, _) => {
                let chosen =
                    settings.read_optional("shuffle", |name| subject.column_named(name))?;
                return Ok((Self::Shuffle(chosen.unwrap_or(all - 1)), subject));
            }
            (_, _, Some((word, _))) => {
                format!("{name} moves numbers, and `{word}` is text; try --scheme shuffle")
            }
            ("pool", 2.., _) => return Ok((Self::Pool, subject)),
            ("pool", ..) => {
                "pool needs a statistic of two columns, or --value and --group".to_owned()
            }
            (_, 1, _) => {
                let message = format!(
                    "The statistic uses only `{}`, so swap flips its signs, which tests that it is symmetric about 0. To swap pairs, name both columns.",
                    columns[0].0
                );
                subject.notes.push(Note { code: "sign-flips", message });
                return Ok((Self::Swap, subject));
            }
            (_, 2, _) => return Ok((Self::Swap, subject)),
            _ => {
                "swap needs a statistic of two columns, or of one column of differences".to_owned()
            }
        };
        Err(subject.refusal(fault))
    }
}

/// The rearrangements of one test.
pub enum Permutations {
    /// Each row goes one of two ways. `origins` turns the rows that are dealt into the subject's.
    Dealt { data: Data, deals: Deals, origins: Vec<u32> },
    /// `ties` lists the rows with each value, if the values are few enough to enumerate.
    Shuffled { shuffling: Shuffling, ties: Option<Vec<Vec<u32>>> },
}

/// One thread's means of making them.
pub enum Maker {
    Dealt(Deals, Box<Evaluator>),
    /// With the stream at the block's start.
    Shuffled(Shuffler, Box<Stream>),
}

impl Permutations {
    pub fn new(
        scheme: Scheme,
        subject: &Subject,
        estimator: &Arc<Estimator>,
        task: &Task,
    ) -> Result<Self> {
        let (columns, n) = (&subject.columns[0], subject.len(0));
        let joined = |a: &[f64], b: &[f64]| -> Arc<[f64]> { a.iter().chain(b).copied().collect() };
        let either_way = |columns, ones, origins| {
            let data = Data::new(estimator, vec![columns], task)?;
            let deals = Deals::new(&data, n, ones, vec![[Some(0), Some(n)]]);
            Ok(Self::Dealt { deals, data, origins })
        };
        match (scheme, columns.as_slice()) {
            (Scheme::Pool, _) => Self::of_pool(subject, estimator, task),
            (Scheme::Swap, [x, y]) => {
                either_way(vec![joined(x, y), joined(y, x)], None, Vec::new())
            }
            (Scheme::Swap, _) => {
                let negated: Vec<f64> = columns[0].iter().map(|x| -x).collect();
                either_way(vec![joined(&columns[0], &negated)], None, Vec::new())
            }
            (Scheme::Shuffle(at), _) => {
                let Some(shuffling) = Shuffling::of_column(estimator, &subject.columns, at) else {
                    let name = &subject.samples[0].columns[at].0;
                    return Err(subject.refusal(format!(
                        "shuffling `{name}` cannot change this statistic; relate two columns, as with cor(x, y), or use another --scheme"
                    )));
                };
                let ties = ties(&columns[at]);
                let Some([low, high]) = ties.as_deref().filter(|_| estimator.is_linear()) else {
                    return Ok(Self::Shuffled { shuffling, ties });
                };
                // A column of two values is shuffled by dealing out the rows that get the second.
                let origins: Vec<u32> =
                    [low[0], high[0]].iter().flat_map(|&row| vec![row; n]).collect();
                let mut doubled: Vec<_> =
                    columns.iter().map(|column| joined(column, column)).collect();
                doubled[at] = origins.iter().map(|&row| columns[at][row as usize]).collect();
                either_way(doubled, Some(high.len()), origins)
            }
        }
    }

    fn of_pool(subject: &Subject, estimator: &Arc<Estimator>, task: &Task) -> Result<Self> {
        let pooled: Vec<f64> =
            subject.columns.iter().flat_map(|own| own[0].iter().copied()).collect();
        if subject.samples.len() > 2 || !estimator.is_symmetric() {
            return Ok(Self::Shuffled {
                ties: ties(&pooled),
                shuffling: Shuffling::of_pool(estimator, pooled.into()),
            });
        }
        // Samples dealt from a sorted pool come sorted, which saves `ks` most of its work.
        let mut origins = Vec::from_iter(0..pooled.len() as u32);
        if !estimator.is_linear() {
            origins.sort_by(|&a, &b| pooled[a as usize].total_cmp(&pooled[b as usize]));
        }
        let pooled: Arc<[f64]> = origins.iter().map(|&row| pooled[row as usize]).collect();
        let data = Data::new(estimator, vec![vec![pooled]; 2], task)?;
        let sides: Vec<Sides> = vec![[None, Some(0)], [Some(0), None]];
        let deals = Deals::new(&data, origins.len(), Some(subject.len(0)), sides);
        Ok(Self::Dealt { deals, data, origins })
    }

    /// How many different ones there are, unless that exceeds `limit`.
    pub fn count(&self, limit: u64) -> Option<u64> {
        match self {
            Self::Dealt { deals, .. } => deals.count(limit),
            Self::Shuffled { ties, .. } => {
                Arrangements(ties.as_ref()?.iter().map(Vec::len).collect()).count(limit)
            }
        }
    }

    pub fn block_len(&self) -> usize {
        match self {
            Self::Dealt { deals, .. } => deals.lanes(),
            Self::Shuffled { shuffling, .. } => shuffling.block_len(),
        }
    }

    pub fn maker(&self) -> Maker {
        match self {
            Self::Dealt { data, deals, .. } => Maker::Dealt(
                deals.clone(),
                Box::new(Evaluator::new(&data.estimator, deals.lanes())),
            ),
            Self::Shuffled { shuffling, .. } => {
                Maker::Shuffled(Shuffler::new(shuffling), Box::new(Stream::new(0, 0)))
            }
        }
    }

    /// Fills a block with the statistic under random permutations, or those numbered from `first`.
    pub fn fill(
        &self,
        maker: &mut Maker,
        first: Option<u64>,
        stream: &mut Stream,
        out: &mut [f64],
        task: &Task,
    ) {
        match (self, maker) {
            (Self::Dealt { data, .. }, Maker::Dealt(deals, evaluator)) => {
                deals.fill(first, stream);
                evaluator.evaluate(data, deals, out, task);
            }
            (Self::Shuffled { shuffling, ties }, Maker::Shuffled(shuffler, start)) => {
                **start = stream.clone();
                shuffler.fill(shuffling, ties.as_deref().zip(first), stream, out, task);
            }
            _ => {}
        }
    }

    /// Where each value came from in one permutation of a block: its place among the pooled samples,
    /// its row in the shuffled column, or for a swap the row itself, plus n if it was swapped.
    pub fn sources(&self, maker: &Maker, first: Option<u64>, index: usize) -> Vec<u32> {
        match (self, maker) {
            (Self::Dealt { data, origins, .. }, Maker::Dealt(deals, _)) => {
                let (mut sources, mut rows) = (Vec::new(), Vec::new());
                for sample in 0..data.columns.len() {
                    deals.rows(sample, index, &mut rows);
                    sources
                        .extend(rows.iter().map(|&row| *origins.get(row as usize).unwrap_or(&row)));
                }
                sources
            }
            (Self::Shuffled { shuffling, ties }, Maker::Shuffled(_, start)) => {
                shuffling.replay(ties.as_deref().zip(first), &mut start.clone(), index)
            }
            _ => Vec::new(),
        }
    }
}

/// The rows with each value, unless the values are so many that their orders outnumber any run.
fn ties(values: &[f64]) -> Option<Vec<Vec<u32>>> {
    const MOST: usize = 18;
    let mut ties: Vec<Vec<u32>> = Vec::new();
    for (row, value) in (0..).zip(values) {
        match ties.iter().position(|rows| values[rows[0] as usize] == *value) {
            Some(known) => ties[known].push(row),
            None if ties.len() < MOST => ties.push(vec![row]),
            None => return None,
        }
    }
    Some(ties)
}
