//! Bootstrap resamples: rows drawn with replacement within each stratum.
//!
//! A long stratum is cut into tiles. A binomial says how many draws fall in each, and they are then
//! made within it. The resample has the same law, its indices fit in 16 bits, and its reads stay in
//! the cache however many rows there are. A short sample is drawn two rows at a time.

use std::ops::Range;
use std::sync::Arc;

use super::data::Data;
use super::estimator::Estimator;
use super::evaluator::Batch;
use super::shortcut::Counts;
use crate::random::Stream;

const TILE_ROWS: usize = 4096;

#[derive(Debug)]
struct Tile {
    rows: Range<usize>,
    stratum: Range<usize>,
    /// Whether a pick under n² stands for two of its n rows, and a larger one for a last row alone.
    is_paired: bool,
}

impl Tile {
    /// How many different picks can be drawn.
    fn bound(&self) -> usize {
        self.rows.len().pow(1 + u32::from(self.is_paired))
    }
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
        for (index, sample) in estimator.samples.iter().enumerate() {
            let (first, is_paired) = (tiles.len(), estimator.draws_pairs(index));
            for stratum in sample.strata.iter() {
                let rows = |start| start..stratum.end.min(start + TILE_ROWS);
                let tile = |start| Tile { rows: rows(start), stratum: stratum.clone(), is_paired };
                tiles.extend(stratum.clone().step_by(TILE_ROWS).map(tile));
            }
            spans.push(first..tiles.len());
        }
        for tile in &tiles {
            let len = tile.rows.len().div_ceil(1 + usize::from(tile.is_paired));
            (0..lanes).for_each(|_| ends.push(ends[ends.len() - 1] + len));
        }
        Self {
            estimator: Arc::clone(estimator),
            picks: vec![0; ends[ends.len() - 1]],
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
        for alike in
            self.tiles.chunk_by(|a, b| a.bound() == b.bound() && !a.is_paired && !b.is_paired)
        {
            let next = list + alike.len() * self.lanes;
            let picks = &mut self.picks[self.ends[list]..self.ends[next]];
            let (n, bound) = (alike[0].rows.len(), alike[0].bound() as u16);
            stream.fill_small_indices(bound, picks);
            if alike[0].is_paired && n % 2 == 1 {
                picks[n / 2..]
                    .iter_mut()
                    .step_by(n.div_ceil(2))
                    .for_each(|last| *last = bound + *last % n as u16);
            }
            list = next;
        }
    }

    /// Draws the length of each list.
    fn share_out(&mut self, stream: &mut Stream) {
        let (mut left, mut list) = (vec![0; self.lanes], 0);
        for Tile { rows, stratum, is_paired } in &self.tiles {
            if rows.start == stratum.start {
                left.fill(stratum.len().div_ceil(1 + usize::from(*is_paired)));
            }
            let chance = rows.len() as f64 / (stratum.end - rows.start) as f64;
            for left in &mut left {
                let is_last = rows.end == stratum.end;
                let draws =
                    if is_last { *left } else { stream.binomial(*left as f64, chance) as usize };
                self.ends[list + 1] = self.ends[list] + draws;
                (*left, list) = (*left - draws, list + 1);
            }
        }
    }

    /// One lane's picks in one tile.
    fn list(&self, tile: usize, lane: usize) -> &[u16] {
        let list = tile * self.lanes + lane;
        &self.picks[self.ends[list]..self.ends[list + 1]]
    }
}

impl Batch for Picks {
    fn rows(&self, sample: usize, lane: usize, rows: &mut Vec<u32>) {
        rows.clear();
        for at in self.spans[sample].clone() {
            let (tile, picks) = (&self.tiles[at], self.list(at, lane));
            if tile.is_paired {
                let n = tile.rows.len() as u16;
                let both = picks.iter().flat_map(|pick| [pick / n, pick % n]);
                rows.extend(both.filter(|&row| row < n).map(u32::from));
            } else {
                rows.extend(picks.iter().map(|&pick| tile.rows.start as u32 + u32::from(pick)));
            }
        }
        if self.is_tiled && !self.estimator.is_symmetric() {
            let mut stream = Stream::new(self.key, (sample * self.lanes + lane) as u64);
            for stratum in self.estimator.samples[sample].strata.iter() {
                stream.shuffle(&mut rows[stratum.clone()], 1);
            }
        }
    }

    fn add_terms(&self, sample: usize, data: &Data, sums: &mut [f64]) {
        for at in self.spans[sample].clone() {
            let (tile, prepared) = (&self.tiles[at], &data.prepared[sample]);
            let terms = if tile.is_paired { &prepared.pairs } else { &prepared.terms };
            if terms.rows() > 16 * TILE_ROWS {
                terms.fetch(tile.rows.clone());
            }
            let ends = &self.ends[at * self.lanes..=(at + 1) * self.lanes];
            terms.add_picked(tile.rows.start, &self.picks, ends, sums);
        }
    }

    /// A sample that is counted is never drawn in pairs.
    fn count<const N: usize>(&self, sample: usize, lanes: Range<usize>, counts: &mut [Counts<N>]) {
        for at in self.spans[sample].clone() {
            let counts = &mut counts[self.tiles[at].rows.clone()];
            counts.fill([0; N]);
            for (lane, list) in (0..N).zip(lanes.clone()) {
                let mut add = |row: &u16| {
                    let count = &mut counts[usize::from(*row)][lane];
                    *count = count.wrapping_add(1);
                };
                let (fours, rest) = self.list(at, list).as_chunks::<4>();
                fours.iter().for_each(|four| four.iter().for_each(&mut add));
                rest.iter().for_each(add);
            }
        }
    }
}
