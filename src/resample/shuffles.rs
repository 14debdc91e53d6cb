//! Permutations that reorder values outright, where a mask cannot describe them.
//!
//! What no permutation changes, such as a mean or a sum of squares, is computed once. So are the
//! ranks or logarithms of the shuffled column, which are then shuffled in its place.

use std::sync::Arc;

use super::arrangements::Arrangements;
use super::data::Columns;
use super::estimator::{Estimator, broadcast, load};
use super::shape::{Order, orders};
use crate::expr::{Id, Machine, Program};
use crate::random::Stream;
use crate::task::Task;

/// A statistic, cut down to what has to be computed for each permutation.
#[derive(Debug)]
pub struct Shuffling {
    program: Program,
    /// The inputs that the shuffled values fill, one after the other, with their lengths.
    targets: Vec<(Id, usize)>,
    values: Arc<[f64]>,
    /// The other inputs.
    fixed: Vec<(Id, Arc<[f64]>)>,
}

impl Shuffling {
    /// Of the values of all samples, which have one column each, among themselves.
    pub fn of_pool(estimator: &Estimator, pooled: Arc<[f64]>) -> Self {
        let targets =
            estimator.samples.iter().map(|sample| (sample.inputs[0], sample.len)).collect();
        Self { program: estimator.program.clone(), targets, values: pooled, fixed: Vec::new() }
    }

    /// Of one column of the only sample. `None` if its order makes no difference.
    pub fn of_column(estimator: &Estimator, columns: &Columns, column: usize) -> Option<Self> {
        let Estimator { graph, output, samples, .. } = estimator;
        let shuffled = samples[0].inputs[column];
        let orders = orders(graph, |id| (id == shuffled).then_some(0));
        if orders[output.index()] == Order::Ignored {
            return None;
        }
        let is_settled = |id: &Id| graph[*id].count.is_none() && graph.values(*id).is_none();
        let those = |order| {
            graph.ids().filter(is_settled).filter(|id| orders[id.index()] == order).collect()
        };
        let (ignored, following): (Vec<Id>, Vec<Id>) =
            (those(Order::Ignored), those(Order::Followed(0)));
        let reached = |cut: &[Id], among: &[Id]| -> Vec<Id> {
            let needed = graph.needed_by(&[*output], cut);
            among.iter().copied().filter(|id| needed[id.index()]).collect()
        };
        let last = reached(&[ignored.as_slice(), &following].concat(), &following);
        let target = if let [only] = *last { only } else { shuffled };
        let mut cut = reached(&[ignored.as_slice(), &[target]].concat(), &ignored);
        cut.push(target);

        let mut once = Machine::new(&Program::new(graph, &cut), 1);
        load(&mut once, samples, columns);
        once.evaluate();
        let mut fixed: Vec<(Id, Arc<[f64]>)> =
            cut.iter().enumerate().map(|(at, &id)| (id, once.output(at).into())).collect();
        let (_, values) = fixed.pop()?;
        let (program, targets) =
            (Program::cut(graph, &cut, &[*output]), vec![(target, values.len())]);
        Some(Self { program, targets, values, fixed })
    }

    /// The permutations in a block, a multiple of the lanes.
    pub fn block_len(&self) -> usize {
        let cost = self.program.cost() + self.values.len();
        (1 << (65_536 / cost).clamp(1, 4096).ilog2()).max(self.program.lanes())
    }

    /// The rows of the values, in the order that a permutation of a block puts them. The arguments
    /// are those that the block was filled with.
    pub fn replay(
        &self,
        listed: Option<(&[Vec<u32>], u64)>,
        stream: &mut Stream,
        index: usize,
    ) -> Vec<u32> {
        let (lanes, mut rows) = (self.program.lanes(), Vec::new());
        let mut deck = Deck::new(&Vec::from_iter(0..self.values.len() as u32), lanes);
        for batch in 0..=index / lanes {
            deck.advance(
                listed.map(|(ties, first)| (ties, first + (batch * lanes) as u64)),
                stream,
                |row| row,
            );
        }
        rows.extend(deck.values[index % lanes..].iter().step_by(lanes));
        rows
    }
}

/// A copy of some values for each lane, as rows of lanes.
#[derive(Debug)]
struct Deck<T> {
    values: Vec<T>,
    lanes: usize,
}

impl<T: Copy> Deck<T> {
    fn new(values: &[T], lanes: usize) -> Self {
        let mut deck = Self { values: Vec::new(), lanes };
        deck.reset(values);
        deck
    }

    fn reset(&mut self, values: &[T]) {
        self.values.clear();
        values.iter().for_each(|&value| self.values.extend(std::iter::repeat_n(value, self.lanes)));
    }

    /// Shuffles each lane again, or moves to the arrangements from a given number. Those are of
    /// lists of tied rows, whose values `value` gives.
    fn advance(
        &mut self,
        listed: Option<(&[Vec<u32>], u64)>,
        stream: &mut Stream,
        value: impl Fn(u32) -> T,
    ) {
        let Some((ties, first)) = listed else {
            return stream.shuffle(&mut self.values, self.lanes);
        };
        Arrangements(ties.iter().map(Vec::len).collect()).visit(
            first,
            self.lanes,
            |lane, labels| {
                for (slot, &label) in self.values[lane..].iter_mut().step_by(self.lanes).zip(labels)
                {
                    *slot = value(ties[label][0]);
                }
            },
        );
    }
}

/// One thread's means of evaluating a [`Shuffling`].
#[derive(Debug)]
pub struct Shuffler {
    machine: Machine,
    deck: Deck<f64>,
}

impl Shuffler {
    pub fn new(shuffling: &Shuffling) -> Self {
        let mut machine = Machine::new(&shuffling.program, shuffling.program.lanes());
        shuffling.fixed.iter().for_each(|(id, values)| broadcast(&mut machine, *id, values));
        Self { deck: Deck::new(&shuffling.values, machine.lanes()), machine }
    }

    /// Fills a block with the statistic under random permutations, or under the distinct
    /// arrangements of some lists of tied rows, from a given number.
    pub fn fill(
        &mut self,
        shuffling: &Shuffling,
        listed: Option<(&[Vec<u32>], u64)>,
        stream: &mut Stream,
        out: &mut [f64],
        task: &Task,
    ) {
        let lanes = self.machine.lanes();
        self.deck.reset(&shuffling.values);
        for (done, part) in (0..).step_by(lanes).zip(out.chunks_mut(lanes)) {
            let listed = listed.map(|(ties, first)| (ties, first + done));
            self.deck.advance(listed, stream, |row| shuffling.values[row as usize]);
            let mut rest = self.deck.values.as_slice();
            for &(target, len) in &shuffling.targets {
                let (own, input) = (&rest[..len * lanes], self.machine.input(target));
                input.copy_from_slice(&own[..input.len()]);
                rest = &rest[own.len()..];
            }
            self.machine.evaluate_unless_cancelled(task);
            part.copy_from_slice(&self.machine.output(0)[..part.len()]);
        }
    }
}
