//! Bootstrap resamples: rows drawn with replacement within each stratum.
//!
//! A long stratum is cut into tiles. A binomial says how many draws fall in each, and they are then
//! made within it. The resample has the same law, its indices fit in 16 bits, and its reads stay in
//! the cache however many rows there are.

use std::ops::Range;
use std::sync::Arc;

use super::estimator::Estimator;
use super::evaluator::Batch;
use super::shortcut::{Terms, Weights};
use crate::random::Stream;

const TILE_ROWS: usize = 4096;

#[derive(Debug)]
struct Tile {
    rows: Range<usize>,
    stratum: Range<usize>,
}

#[derive(Debug)]
pub struct Picks {
    estimator: Arc<Estimator>,
    lanes: usize,
    tiles: Vec<Tile>,
    /// The tiles of each sample.
    spans: Vec<Range<usize>>,
    /// By tile and then by lane, counted from the tile's first row.
    picks: Vec<u16>,
    /// Where each such list starts, and the last ends.
    ends: Vec<usize>,
    is_tiled: bool,
    /// Seeds the shuffle that hides the tiles from a statistic that would notice their order.
    key: u64,
}

impl Picks {
    pub fn new(estimator: &Arc<Estimator>, lanes: usize) -> Self {
        let (mut tiles, mut spans, mut ends) = (Vec::new(), Vec::new(), vec![0]);
        for sample in &estimator.samples {
            let first = tiles.len();
            for stratum in sample.strata.iter() {
                let rows = |start| start..stratum.end.min(start + TILE_ROWS);
                let tile = |start| Tile { rows: rows(start), stratum: stratum.clone() };
                tiles.extend(stratum.clone().step_by(TILE_ROWS).map(tile));
            }
            spans.push(first..tiles.len());
        }
        for tile in &tiles {
            (0..lanes).for_each(|_| ends.push(ends[ends.len() - 1] + tile.rows.len()));
        }
        Self {
            estimator: Arc::clone(estimator),
            picks: vec![0; estimator.rows() * lanes],
            is_tiled: tiles.iter().any(|tile| tile.rows != tile.stratum),
            key: 0,
            lanes,
            tiles,
            spans,
            ends,
        }
    }

    pub fn lanes(&self) -> usize {
        self.lanes
    }

    pub fn draw(&mut self, stream: &mut Stream) {
        if self.is_tiled {
            self.share_out(stream);
            self.key = stream.word();
        }
        let mut list = 0;
        for alike in self.tiles.chunk_by(|a, b| a.rows.len() == b.rows.len()) {
            let next = list + alike.len() * self.lanes;
            let picks = &mut self.picks[self.ends[list]..self.ends[next]];
            stream.fill_small_indices(alike[0].rows.len() as u16, picks);
            list = next;
        }
    }

    /// Draws the length of each list.
    fn share_out(&mut self, stream: &mut Stream) {
        let (mut left, mut list) = (vec![0; self.lanes], 0);
        for Tile { rows, stratum } in &self.tiles {
            if rows.start == stratum.start {
                left.fill(stratum.len());
            }
            let chance = rows.len() as f64 / (stratum.end - rows.start) as f64;
            for left in &mut left {
                let is_last = rows.end == stratum.end;
                let draws = if is_last {
                    *left
                } else {
                    stream.binomial([*left as f64], [chance])[0] as usize
                };
                self.ends[list + 1] = self.ends[list] + draws;
                (*left, list) = (*left - draws, list + 1);
            }
        }
    }

    /// Each tile of a sample, with one lane's picks in it.
    fn lists(&self, sample: usize, lane: usize) -> impl Iterator<Item = (&Tile, &[u16])> {
        self.spans[sample].clone().map(move |tile| {
            let list = tile * self.lanes + lane;
            (&self.tiles[tile], &self.picks[self.ends[list]..self.ends[list + 1]])
        })
    }

    /// Sets how often one resample drew each row of a sample.
    pub fn count(&self, sample: usize, lane: usize, counts: &mut [u32]) {
        for (tile, picks) in self.lists(sample, lane) {
            let counts = &mut counts[tile.rows.clone()];
            counts.fill(0);
            picks.iter().for_each(|&pick| counts[usize::from(pick)] += 1);
        }
    }
}

impl Batch for Picks {
    fn rows(&self, sample: usize, lane: usize, rows: &mut Vec<u32>) {
        rows.clear();
        for (tile, picks) in self.lists(sample, lane) {
            rows.extend(picks.iter().map(|&pick| tile.rows.start as u32 + u32::from(pick)));
        }
        if self.is_tiled && !self.estimator.is_symmetric() {
            let mut stream = Stream::new(self.key, (sample * self.lanes + lane) as u64);
            for stratum in self.estimator.samples[sample].strata.iter() {
                stream.shuffle(&mut rows[stratum.clone()], 1);
            }
        }
    }

    fn add_terms(&self, sample: usize, terms: &Terms, sums: &mut [f64]) {
        for tile in self.spans[sample].clone() {
            let ends = &self.ends[tile * self.lanes..=(tile + 1) * self.lanes];
            terms.add_picked(self.tiles[tile].rows.start, &self.picks, ends, sums);
        }
    }

    fn weights<'a>(&self, sample: usize, lane: usize, counts: &'a mut [u32]) -> Weights<'a> {
        self.count(sample, lane, counts);
        Weights::Counts(counts)
    }
}
