//! Statistics of small samples, across trials: a tile of lanes at a time, held in vector registers.

use super::operand::{Operand, Scratch};
use super::reduce::{cube, fourth_power, greatest, least};
use super::transform::goal;
use crate::expr::operation::{Op, Statistic, Transform};
use crate::math::lanes::each;
use crate::math::network::Sorter;
use crate::stats::moments::{mean_about, origin};
use crate::stats::order::{Position, trimmed_count};
use crate::stats::ranks::ks_distance;
use crate::vectorized;

pub const TILE: usize = 16;

pub type Tile = [f64; TILE];

/// Ranks cost n² comparisons here, which up to this length is less than sorting.
const MAX_RANKED: usize = 150;
/// Likewise for Kendall's τ.
const MAX_PAIRED: usize = 250;

#[inline(always)]
pub fn pairs(a: Tile, b: Tile, combine: impl Fn(f64, f64) -> f64) -> Tile {
    each(
        #[inline(always)]
        |lane| combine(a[lane], b[lane]),
    )
}

/// The rows of an operand, within one tile of lanes.
#[derive(Clone, Copy)]
struct Column<'a> {
    tiles: &'a [Tile],
    stride: usize,
    rows: usize,
    /// The rows in use in each lane, if that varies.
    counts: Option<&'a Tile>,
}

impl<'a> Column<'a> {
    #[inline(always)]
    fn new(operand: &Operand<'a>, tile: usize) -> Self {
        Self {
            tiles: &operand.values.as_chunks().0[tile..],
            stride: operand.lanes / TILE,
            rows: operand.rows,
            counts: None,
        }
    }

    #[inline(always)]
    fn row(self, row: usize) -> Tile {
        self.tiles[row * self.stride]
    }

    /// Takes the rows in use into a total, one after another.
    #[inline(always)]
    fn scan(self, start: f64, step: impl Fn(Tile, usize) -> Tile) -> Tile {
        let mut total = [start; TILE];
        let Some(counts) = self.counts else {
            for row in 0..self.rows {
                total = step(total, row);
            }
            return total;
        };
        for row in 0..counts.iter().fold(0, |most, &count| most.max(count as usize)).min(self.rows)
        {
            let next = step(total, row);
            total =
                each(
                    |lane| {
                        if f64::from(row as u32) < counts[lane] { next[lane] } else { total[lane] }
                    },
                );
        }
        // Through memory, or the compiler breaks up the loop's vectors to suit what follows.
        std::hint::black_box(total)
    }

    #[inline(always)]
    fn fold(self, start: f64, combine: impl Fn(f64, f64) -> f64) -> Tile {
        self.scan(
            start,
            #[inline(always)]
            |total, row| pairs(total, self.row(row), &combine),
        )
    }

    /// Σ term(x, c), where c is each lane's own number.
    #[inline(always)]
    fn sum_with(self, numbers: Tile, term: impl Fn(f64, f64) -> f64) -> Tile {
        self.scan(
            0.0,
            #[inline(always)]
            |total, row| {
                pairs(total, pairs(self.row(row), numbers, &term), |total, term| total + term)
            },
        )
    }

    #[inline(always)]
    fn mean(self) -> Tile {
        let origins = pairs(self.row(0), self.row(0), |first, _| origin(first));
        let sums = self.sum_with(origins, |x, origin| x - origin);
        let Some(counts) = self.counts else {
            return pairs(
                origins,
                sums,
                #[inline(always)]
                |origin, sum| mean_about(origin, sum, self.rows as f64),
            );
        };
        each(|lane| {
            if counts[lane] == 0.0 {
                f64::NAN
            } else {
                mean_about(origins[lane], sums[lane], counts[lane])
            }
        })
    }

    /// Each lane in order, or all NaN if it has a NaN.
    #[inline(always)]
    fn sorted(self, sorter: &'a mut Sorter) -> Self {
        let lowest = self.fold(f64::INFINITY, least);
        let tiles = sorter.sorted(
            self.rows,
            #[inline(always)]
            |row| pairs(self.row(row), lowest, unless_nan),
        );
        Column { tiles, stride: 1, ..self }
    }
}

#[inline(always)]
fn unless_nan(value: f64, flag: f64) -> f64 {
    if flag.is_nan() { flag } else { value }
}

pub fn is_tiled(operand: &Operand) -> bool {
    operand.lanes.is_multiple_of(TILE) && operand.rows > 0
}

/// Returns whether the statistic and its arguments have a tiled form.
pub fn reduce(
    statistic: Statistic,
    args: &[Operand],
    out: &mut [f64],
    scratch: &mut Scratch,
) -> bool {
    let samples = match statistic {
        Statistic::SumOfLogs => return false,
        Statistic::Kendall if args[0].rows > MAX_PAIRED => return false,
        Statistic::Quantile | Statistic::TrimmedMean => &args[..1],
        _ => args,
    };
    let needs_all_rows = Op::Reduce(statistic).is_ordering();
    if !samples.iter().all(|x| is_tiled(x) && !(needs_all_rows && x.counts.is_some())) {
        return false;
    }
    let tiles = out.as_chunks_mut().0.iter_mut().enumerate();
    match args[0].counts {
        None => vectorized!(for (tile, out) in tiles {
            *out = of_tile(statistic, args, tile, None, scratch);
        }),
        Some(counts) => vectorized!(for ((tile, out), counts) in tiles.zip(counts.as_chunks().0) {
            *out = of_tile(statistic, args, tile, Some(counts), scratch);
        }),
    }
    true
}

#[inline(always)]
fn of_tile(
    statistic: Statistic,
    args: &[Operand],
    tile: usize,
    counts: Option<&Tile>,
    scratch: &mut Scratch,
) -> Tile {
    let column = |arg: usize| Column { counts, ..Column::new(&args[arg], tile) };
    let x = column(0);
    match statistic {
        Statistic::Product => x.fold(1.0, |product, x| product * x),
        Statistic::Mean => x.mean(),
        Statistic::Min => x.fold(f64::INFINITY, least),
        Statistic::Max => x.fold(f64::NEG_INFINITY, greatest),
        Statistic::Cubes => x.sum_with(column(1).row(0), |x, mean| cube(x - mean)),
        Statistic::FourthPowers => x.sum_with(column(1).row(0), |x, mean| fourth_power(x - mean)),
        Statistic::Comoment if std::ptr::eq(args[0].values, args[1].values) => {
            x.sum_with(column(2).row(0), |x, mean| (x - mean) * (x - mean))
        }
        Statistic::Comoment => {
            let (y, x_mean, y_mean) = (column(1), column(2).row(0), column(3).row(0));
            x.scan(
                0.0,
                #[inline(always)]
                |total, row| {
                    let (x, y) = (x.row(row), y.row(row));
                    each(|lane| total[lane] + (x[lane] - x_mean[lane]) * (y[lane] - y_mean[lane]))
                },
            )
        }
        Statistic::Quantile | Statistic::TrimmedMean => {
            let (sorted, share) = (x.sorted(&mut scratch.sorter), args[1].values[0]);
            if statistic == Statistic::Quantile {
                let at = Position::of_quantile(share, x.rows);
                return pairs(
                    sorted.row(at.below),
                    sorted.row(at.above),
                    #[inline(always)]
                    |a, b| at.between(a, b),
                );
            }
            let dropped = trimmed_count(share, x.rows);
            Column { tiles: &sorted.tiles[dropped..], rows: x.rows - 2 * dropped, ..sorted }.mean()
        }
        Statistic::Kendall => kendall(x, column(1)),
        Statistic::Ks => {
            for (side, sample) in [x, column(1)].into_iter().enumerate() {
                let rows = sample.sorted(&mut scratch.sorter).tiles;
                let lanes = (0..TILE).flat_map(|lane| rows.iter().map(move |row| row[lane]));
                scratch.buffers[side].clear();
                scratch.buffers[side].extend(lanes);
            }
            std::array::from_fn(|lane| {
                let [x, y] = [0, 1].map(|side| {
                    &scratch.buffers[side][lane * args[side].rows..][..args[side].rows]
                });
                if x[0].is_nan() || y[0].is_nan() { f64::NAN } else { ks_distance(x, y) }
            })
        }
        _ => x.fold(0.0, |sum, x| sum + x),
    }
}

/// τ-b = Σ sₓsᵧ / √(Σ sₓ² Σ sᵧ²), where s is the sign of the difference within each pair of rows.
#[inline(always)]
fn kendall(x: Column, y: Column) -> Tile {
    let sign = |a: f64, b: f64| (if a > b { 1.0 } else { 0.0 }) - if a < b { 1.0 } else { 0.0 };
    let (mut score, mut untied_x, mut untied_y) = ([0.0; TILE], [0.0; TILE], [0.0; TILE]);
    for later in 1..x.rows {
        for earlier in 0..later {
            let (sx, sy) = (
                pairs(x.row(later), x.row(earlier), sign),
                pairs(y.row(later), y.row(earlier), sign),
            );
            for lane in 0..TILE {
                score[lane] = sx[lane].mul_add(sy[lane], score[lane]);
                untied_x[lane] = sx[lane].mul_add(sx[lane], untied_x[lane]);
                untied_y[lane] = sy[lane].mul_add(sy[lane], untied_y[lane]);
            }
        }
    }
    let tau = pairs(score, pairs(untied_x, untied_y, |a, b| a * b), |score, untied| {
        score / untied.sqrt()
    });
    pairs(tau, pairs(x.fold(0.0, least), y.fold(0.0, least), least), unless_nan)
}

/// Returns whether the transform and its argument have a tiled form.
pub fn transform(
    transform: &Transform,
    x: &Operand,
    out: &mut [f64],
    scratch: &mut Scratch,
) -> bool {
    let (has_form, rows) = match *transform {
        Transform::Sort | Transform::Cumsum => (true, x.rows),
        Transform::Rank => (x.rows <= MAX_RANKED, x.rows),
        Transform::FirstRanks(rows) => (rows <= MAX_RANKED, rows),
        _ => (false, 0),
    };
    if !has_form || !is_tiled(x) || x.counts.is_some() {
        return false;
    }
    let (out, stride) = (out.as_chunks_mut::<TILE>().0, x.lanes / TILE);
    vectorized!(for tile in 0..stride {
        let column = Column::new(x, tile);
        let column =
            if *transform == Transform::Sort { column.sorted(&mut scratch.sorter) } else { column };
        let (lowest, mut value) = (column.fold(f64::INFINITY, least), [0.0; TILE]);
        for row in 0..rows {
            value = match transform {
                Transform::Cumsum => pairs(value, column.row(row), |sum, x| sum + x),
                Transform::Rank | Transform::FirstRanks(_) => {
                    let below = column.sum_with(column.row(row), |other, x| {
                        (if other < x { 0.5 } else { 0.0 }) + if other <= x { 0.5 } else { 0.0 }
                    });
                    pairs(below, lowest, |below, lowest| unless_nan(below + 0.5, lowest))
                }
                _ => column.row(row),
            };
            out[row * stride + tile] = value;
        }
    });
    true
}

/// As the general path's categories, for weights that differ from lane to lane.
pub fn categories(weights: &Operand, probabilities: &Operand, out: &mut [f64]) {
    let (out, stride) = (out.as_chunks_mut::<TILE>().0, weights.lanes / TILE);
    vectorized!(for tile in 0..stride {
        let weights = Column::new(weights, tile);
        let total =
            weights.fold(0.0, |sum, weight| if weight < 0.0 { f64::NAN } else { sum + weight });
        for row in 0..probabilities.rows {
            let goal = pairs(Column::new(probabilities, tile).row(row), total, goal);
            let (mut sum, mut position) = ([0.0; TILE], pairs([1.0; TILE], goal, unless_nan));
            for category in 0..weights.rows {
                sum = pairs(sum, weights.row(category), |sum, weight| sum + weight);
                position =
                    each(|lane| position[lane] + if sum[lane] < goal[lane] { 1.0 } else { 0.0 });
            }
            out[row * stride + tile] = position;
        }
    });
}
