//! The walk itself. Each step spends one uniform, and block i of them has its own stream.

use std::sync::Arc;

use rayon::prelude::*;

use super::chain::Chain;
use crate::random::Stream;
use crate::random::stream::unit;
use crate::stats::Merge;

const BLOCK: usize = 4096;
/// A thread's part of the walk is at least this many times its lead-in.
const LEADS_IN_A_PART: u64 = 16;
/// Past this lead-in, in blocks, the walk stays on one thread.
const LONGEST_LEAD: u64 = 32;
/// The leading bits of a random word that usually settle a step.
const GUIDE_BITS: u32 = 10;

#[derive(Clone, Copy)]
struct Move {
    to: u8,
    is_rejected: bool,
}

#[derive(Clone)]
pub struct Walker {
    pub steps: u64,
    pub rejections: u64,
    seed: u64,
    visits: Vec<u64>,
    /// For each state and each slice of (0, 1), the move if the whole slice agrees on it.
    guide: Arc<[[Option<Move>; 1 << GUIDE_BITS]]>,
    /// The blocks that two walks are given to meet.
    lead: u64,
    words: Vec<u64>,
    /// A ring of the latest states, by step.
    path: Box<[u8; BLOCK]>,
}

impl Move {
    fn of(chain: &Chain, from: usize, word: u64) -> Self {
        let draw = chain.draw(from, unit(word));
        Self {
            to: if draw.is_accepted { draw.proposed } else { from } as u8,
            is_rejected: !draw.is_accepted,
        }
    }

    fn of_slice(chain: &Chain, from: usize, slice: usize) -> Option<Self> {
        let first = (slice as u64) << (64 - GUIDE_BITS);
        let [low, high] = [first, first | u64::MAX >> GUIDE_BITS]
            .map(|word| chain.draw(from, unit(word)))
            .map(|draw| (draw.proposed, draw.is_accepted));
        (low == high).then(|| Self::of(chain, from, first))
    }
}

impl Walker {
    pub fn new(chain: &Chain, seed: u64) -> Self {
        let states = chain.transitions.states();
        let guide = |from| std::array::from_fn(|slice| Move::of_slice(chain, from, slice));
        Self {
            steps: 0,
            rejections: 0,
            seed,
            visits: vec![0; states],
            guide: (0..states).map(guide).collect(),
            lead: 1,
            words: vec![0; BLOCK],
            path: Box::new([chain.start as u8; BLOCK]),
        }
    }

    /// Walks towards a later step, for some milliseconds at most.
    pub fn walk_towards(&mut self, step: u64, chain: &Chain) {
        let threads = rayon::current_num_threads() as u64;
        let blocks = ((step - self.steps) / BLOCK as u64).min(2048 * threads);
        let parts = (blocks / (LEADS_IN_A_PART * self.lead)).min(8 * threads);
        let is_shared = parts.min(threads) > 1 && self.lead <= LONGEST_LEAD;
        if is_shared && self.steps.is_multiple_of(BLOCK as u64) {
            self.walk_in_parts(blocks, parts, chain);
        } else {
            self.walk_in_block(step, chain);
        }
    }

    /// Two walks that spend the same uniforms stay together once they meet. So each later part sets
    /// out a little early from a guess, and stands if it arrives where the part before it ended.
    fn walk_in_parts(&mut self, blocks: u64, parts: u64, chain: &Chain) {
        let (first, lead) = (self.steps, self.lead * BLOCK as u64);
        let start = |part: u64| first + blocks * part / parts * BLOCK as u64;
        let walk = |part: u64| {
            let mut walker = self.guess_at(first.max(start(part).saturating_sub(lead)), chain);
            walker.walk_to(start(part), chain);
            let arrival = walker.state();
            walker.visits.fill(0);
            walker.rejections = 0;
            walker.walk_to(start(part + 1), chain);
            (arrival, walker)
        };
        let walks: Vec<_> = (0..parts).into_par_iter().map(walk).collect();
        for (arrival, mut later) in walks {
            if arrival != self.state() {
                self.lead *= 2;
                return;
            }
            later.visits.merge(&self.visits);
            later.rejections += self.rejections;
            *self = later;
        }
    }

    /// A copy at the start of a later block, in a recent state of the right phase of any period.
    fn guess_at(&self, step: u64, chain: &Chain) -> Self {
        let class = chain.classes.iter().find(|class| class.states.contains(&self.state()));
        let period = class.map_or(1, |class| class.period);
        let back = (period - (step - self.steps) % period) % period;
        let mut walker = Self { steps: step, ..self.clone() };
        walker.path[0] = self.state_at(BLOCK as u64 - back) as u8;
        walker
    }

    fn walk_to(&mut self, step: u64, chain: &Chain) {
        while self.steps < step {
            self.walk_in_block(step, chain);
        }
    }

    /// Walks to a later step, or to the end of the block if that comes first.
    fn walk_in_block(&mut self, step: u64, chain: &Chain) {
        let first = (self.steps % BLOCK as u64) as usize;
        if first == 0 {
            Stream::new(self.seed, self.steps / BLOCK as u64).fill_words(&mut self.words);
        }
        let count = (step - self.steps).min((BLOCK - first) as u64);
        let (mut state, mut rejections) = (self.state(), 0);
        for (index, &word) in (first..).zip(&self.words[first..][..count as usize]) {
            let guided = self.guide[state][(word >> (64 - GUIDE_BITS)) as usize];
            let Move { to, is_rejected } = guided.unwrap_or_else(|| Move::of(chain, state, word));
            state = usize::from(to);
            rejections += u64::from(is_rejected);
            self.visits[state] += 1;
            self.path[(index + 1) % BLOCK] = to;
        }
        self.steps += count;
        self.rejections += rejections;
    }

    pub fn state(&self) -> usize {
        self.state_at(self.steps)
    }

    /// The state after one of the last few thousand steps.
    pub fn state_at(&self, step: u64) -> usize {
        usize::from(self.path[(step % BLOCK as u64) as usize])
    }

    /// The state before the latest step, and that step's uniform.
    pub fn latest(&self) -> Option<(usize, f64)> {
        let before = self.steps.checked_sub(1)?;
        Some((self.state_at(before), unit(self.words[(before % BLOCK as u64) as usize])))
    }

    /// The share of the steps that ended in each state.
    pub fn visited(&self) -> Vec<f64> {
        self.visits.iter().map(|&visits| visits as f64 / self.steps as f64).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Settings, thread_pool};

    #[test]
    fn a_walk_in_parts_is_the_walk_in_order() {
        for (matrix, target, meets) in [
            ("0.2,0.7,0.1; 0.3,0.3,0.4; 0.8,0.1,0.1", Some("1,2,5"), true),
            ("0,1,0; 0,0,1; 1,0,0", None, true),
            ("1,0,0; 1/2,0,1/2; 0,0,1", None, true),
            ("0.99999,0.00001; 0.00001,0.99999", None, false),
        ] {
            let mut settings =
                Settings::resolve(&super::super::TOPIC, None, &[("matrix", matrix)]).unwrap();
            settings.set("target", target).unwrap();
            let (chain, end) = (Chain::read(&settings).unwrap(), 300 * BLOCK as u64 + 7);
            let [mut whole, mut parted] = [0; 2].map(|_| Walker::new(&chain, 3));
            whole.walk_to(end, &chain);
            for end in [BLOCK as u64 + 1, end] {
                let pool = thread_pool(3).unwrap();
                while parted.steps < end {
                    pool.install(|| parted.walk_towards(end, &chain));
                }
            }
            let seen = |walker: &Walker| {
                (walker.visits.clone(), walker.rejections, walker.path.clone(), walker.latest())
            };
            assert_eq!(seen(&parted), seen(&whole), "{matrix}");
            assert_eq!(parted.lead == 1, meets, "{matrix}");
        }
    }
}
