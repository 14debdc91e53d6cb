//! Leaves that take a walk through all the sorted rows: rank correlations, `ks` and `mad`.
//! They spare each resample its sort.

use super::counted::Counted;
use crate::expr::{Binary, Graph, Id, Op, Statistic, Transform, Unary};
use crate::math::lanes::{add, add_product, each};
use crate::stats::kendall::Pairs;
use crate::stats::order::Position;
use crate::vectorized;

#[derive(Debug)]
pub struct Ordinal {
    pub leaf: Id,
    pub form: Form,
    /// The sample and the variable of each argument.
    pub arguments: [(usize, usize); 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// The comoment of two variables' ranks.
    RankComoment,
    Kendall,
    Ks,
    /// A quantile of the distances from another quantile, by their probabilities.
    Deviation {
        centre: f64,
        share: f64,
    },
}

#[derive(Debug, Default)]
pub struct Scratch {
    by_row: Vec<i32>,
    values: Vec<f64>,
}

impl Form {
    /// The form of a node, if it has one, and the nodes that it orders.
    pub fn of(graph: &Graph, id: Id) -> Option<(Self, [Id; 2])> {
        let arguments_of = |id: Id, op: Op| (graph[id].op == op).then(|| &graph[id].args[..]);
        let ranked = |id| Some(arguments_of(id, Op::Transform(Transform::Rank))?[0]);
        let Op::Reduce(statistic) = graph[id].op else { return None };
        Some(match (statistic, &graph[id].args[..]) {
            (Statistic::Comoment, &[x, y, ..]) => (Self::RankComoment, [ranked(x)?, ranked(y)?]),
            (Statistic::Kendall, &[x, y]) => (Self::Kendall, [x, y]),
            (Statistic::Ks, &[x, y]) => (Self::Ks, [x, y]),
            // Short samples sort faster side by side.
            (Statistic::Quantile, &[distances, share]) if graph[distances].len > 24 => {
                let differences = arguments_of(distances, Op::Unary(Unary::Abs))?[0];
                let &[x, centre] = arguments_of(differences, Op::Binary(Binary::Subtract))? else {
                    return None;
                };
                let centre = arguments_of(centre, Op::Reduce(Statistic::Quantile))
                    .filter(|args| args[0] == x)?[1];
                (
                    Self::Deviation {
                        centre: graph.as_number(centre)?,
                        share: graph.as_number(share)?,
                    },
                    [x, x],
                )
            }
            _ => return None,
        })
    }

    /// `pairs` matters only to Kendall's τ.
    pub fn evaluate<const N: usize>(
        self,
        [x, y]: [Counted<N>; 2],
        pairs: &Pairs,
        scratch: &mut Scratch,
    ) -> [f64; N] {
        let mut values = match self {
            Self::RankComoment => vectorized!(rank_comoment(x, y, &mut scratch.by_row)),
            Self::Kendall => vectorized!(pairs.kendall(
                #[inline(always)]
                |row| x.weight(row),
                &mut scratch.by_row
            )),
            Self::Ks => vectorized!(ks(x, y)),
            Self::Deviation { centre, share } => {
                let mut values = [f64::NAN; N];
                vectorized!(for lane in (0..N).filter(|&lane| x.sizes[lane] > 0) {
                    let sorted = expand(x, lane, &mut scratch.values);
                    values[lane] = deviation(sorted.len(), |rank| sorted[rank], centre, share);
                });
                values
            }
        };
        x.mark_undefined(&mut values);
        y.mark_undefined(&mut values);
        values
    }
}

/// Visits each run of tied entries with its weight, and twice its mean rank less that of all.
#[inline(always)]
fn each_tie<const N: usize>(
    x: Counted<N>,
    mut visit: impl FnMut(&[(f64, u32)], [i32; N], [i32; N]),
) {
    let mut lead: [i32; N] = each(|lane| -x.sizes[lane]);
    for tied in x.sorted.ties() {
        let weight = x.weight_of(tied);
        add(&mut lead, weight);
        visit(tied, weight, lead);
        add(&mut lead, weight);
    }
}

#[inline(always)]
fn rank_comoment<const N: usize>(x: Counted<N>, y: Counted<N>, x_ranks: &mut Vec<i32>) -> [f64; N] {
    let mut total = [0.0; N];
    if std::ptr::eq(x.sorted, y.sorted) {
        each_tie(
            x,
            #[inline(always)]
            |_, weight, rank| {
                total = each(|lane| {
                    total[lane]
                        + f64::from(weight[lane]) * (f64::from(rank[lane]) * f64::from(rank[lane]))
                });
            },
        );
    } else {
        x_ranks.resize(x.counts.len() * N, 0);
        let x_ranks = x_ranks.as_chunks_mut().0;
        each_tie(
            x,
            #[inline(always)]
            |tied, _, rank| {
                for entry in tied {
                    x_ranks[entry.1 as usize] = rank;
                }
            },
        );
        each_tie(
            y,
            #[inline(always)]
            |tied, _, rank| {
                for &(_, row) in tied {
                    let (weight, other) = (y.weight(row), x_ranks[row as usize]);
                    add_product(
                        &mut total,
                        each(|lane| weight[lane].wrapping_mul(other[lane])),
                        rank,
                    );
                }
            },
        );
    }
    std::hint::black_box(total).map(|total| total / 4.0)
}

/// The widest gap between the two CDFs, which counts only between different values.
#[inline(always)]
fn ks<const N: usize>(x: Counted<N>, y: Counted<N>) -> [f64; N] {
    let (m, n): ([f64; N], [f64; N]) =
        (each(|lane| x.sizes[lane].into()), each(|lane| y.sizes[lane].into()));
    let (mut xs, mut ys) = (&x.sorted.entries[..], &y.sorted.entries[..]);
    let (mut i, mut j, mut widest) = ([0; N], [0; N], [0.0; N]);
    while let (Some(a), Some(b)) = (xs.first(), ys.first()) {
        let next = a.0.min(b.0);
        while let Some(entry) = xs.first().filter(|entry| entry.0 == next) {
            add(&mut i, x.weight(entry.1));
            xs = &xs[1..];
        }
        while let Some(entry) = ys.first().filter(|entry| entry.0 == next) {
            add(&mut j, y.weight(entry.1));
            ys = &ys[1..];
        }
        widest = each(|lane| {
            let gap = (f64::from(i[lane]) * n[lane] - f64::from(j[lane]) * m[lane]).abs();
            if gap > widest[lane] { gap } else { widest[lane] }
        });
    }
    each(|lane| widest[lane] / (m[lane] * n[lane]))
}

/// The values of one resample, in order.
fn expand<'a, const N: usize>(x: Counted<N>, lane: usize, values: &'a mut Vec<f64>) -> &'a [f64] {
    /// Each value is written this often whatever its count, which is seldom more.
    const COPIES: usize = 4;
    let (size, mut len) = (x.sizes[lane] as usize, 0);
    values.resize(values.len().max(size + COPIES), 0.0);
    for &(value, row) in &x.sorted.entries {
        let count = usize::from(x.counts[row as usize][lane]);
        values[len..len + COPIES].fill(value);
        if count > COPIES {
            values[len..len + count].fill(value);
        }
        len += count;
    }
    &values[..size]
}

/// The values nearest to the centre are neighbours in order, so each rank's distance is the least
/// reach of any window of that many.
#[inline(always)]
pub(super) fn deviation(n: usize, sorted: impl Fn(usize) -> f64, centre: f64, share: f64) -> f64 {
    let at = Position::of_quantile(centre, n);
    let centre = at.between(sorted(at.below), sorted(at.above));
    if !centre.is_finite() {
        return f64::NAN;
    }
    let distance = |rank: usize| {
        let (mut first, mut count) = (0, n - rank);
        while count > 1 {
            let middle = first + count / 2;
            let leans_down = centre - sorted(middle) > sorted(middle + rank) - centre;
            (first, count) =
                (std::hint::select_unpredictable(leans_down, middle, first), count - count / 2);
        }
        let reach = |first: usize| {
            (centre - sorted(first)).abs().max((sorted(first + rank) - centre).abs())
        };
        reach(first).min(reach((first + 1).min(n - 1 - rank)))
    };
    let at = Position::of_quantile(share, n);
    at.between(distance(at.below), distance(at.above))
}
