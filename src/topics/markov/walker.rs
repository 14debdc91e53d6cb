//! The walk itself. Each step spends one uniform, and block i of them has its own stream.

use super::chain::Chain;
use crate::random::Stream;
use crate::random::stream::unit;

const BLOCK: usize = 4096;
/// The leading bits of a random word that usually settle a step.
const GUIDE_BITS: u32 = 10;

#[derive(Clone, Copy)]
struct Move {
    to: u8,
    is_rejected: bool,
}

pub struct Walker {
    pub steps: u64,
    pub rejections: u64,
    seed: u64,
    visits: Vec<u64>,
    /// For each state and each slice of (0, 1), the move if the whole slice agrees on it.
    guide: Vec<[Option<Move>; 1 << GUIDE_BITS]>,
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
            words: vec![0; BLOCK],
            path: Box::new([chain.start as u8; BLOCK]),
        }
    }

    /// Walks to a later step, or to the end of the block if that comes first.
    pub fn walk_towards(&mut self, step: u64, chain: &Chain) {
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
