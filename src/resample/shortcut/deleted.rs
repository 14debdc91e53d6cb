//! Each ordinal leaf without each row in turn, in n log n for all the rows together.

use rayon::prelude::*;

use super::ordinal::deviation;
use super::{Form, Sorted};
use crate::error::Result;
use crate::task::Task;

/// The row that each of a leaf's two variables loses, if it loses one.
type Gone = [Option<usize>; 2];

impl Form {
    /// The leaf without each of `rows` rows. A variable of another sample is not shortened.
    pub fn without_each(
        self,
        [x, y]: [&Sorted; 2],
        is_shortened: [bool; 2],
        rows: usize,
        task: &Task,
    ) -> Result<Vec<f64>> {
        let each = |value: &(dyn Fn(Gone) -> f64 + Sync)| {
            let without = |row| {
                let gone = is_shortened.map(|is_shortened| is_shortened.then_some(row));
                let is_defined = x.is_defined_without(gone[0]) && y.is_defined_without(gone[1]);
                if is_defined && !task.is_cancelled() { value(gone) } else { f64::NAN }
            };
            let values = (0..rows).into_par_iter().with_min_len(4096).map(without).collect();
            task.check().map(|()| values)
        };
        match self {
            Self::RankComoment => each(&rank_comoment(x, y, task)),
            Self::Kendall => each(&kendall(x, y, task)),
            Self::Ks => each(&ks(x, y)),
            Self::Deviation { centre, share } => each(&|[gone, _]| {
                let (n, index) = x.indices_without(gone);
                let value = |rank| x.entries[index(rank)].0;
                if n == 0 { f64::NAN } else { deviation(n, value, centre, share) }
            }),
        }
    }
}

/// By row, the weight of the rows with a lower value and of those with a higher. Rows that `other`
/// lacks weigh nothing, and have neither.
fn sides(x: &Sorted, other: &Sorted, weight: impl Fn(usize) -> i64) -> Vec<[i64; 2]> {
    let total = |entries| shared(entries, other).map(&weight).sum::<i64>();
    let (mut sides, mut lower, mut higher) = (vec![[0; 2]; x.rows], 0, total(&x.entries));
    for tied in x.ties() {
        let own = total(tied);
        shared(tied, other).for_each(|row| sides[row] = [lower, higher - own]);
        (lower, higher) = (lower + own, higher - own);
    }
    sides
}

/// The rows of some entries that another variable has too.
fn shared(entries: &[(f64, u32)], other: &Sorted) -> impl Iterator<Item = usize> {
    entries.iter().filter(|entry| other.value(entry.1).is_some()).map(|entry| entry.1 as usize)
}

fn lead([lower, higher]: [i64; 2]) -> i64 {
    lower - higher
}

/// By row, how many others differ from it.
fn untied(sides: &[[i64; 2]]) -> Vec<i64> {
    sides.iter().map(|[lower, higher]| lower + higher).collect()
}

/// By row i, Kᵢ = Σⱼ sgn(xᵢ − xⱼ) sgn(yᵢ − yⱼ), given the [`sides`] of y. Meaningless if `task` is cancelled.
fn concordances(x: &Sorted, y: &Sorted, of_y: &[[i64; 2]], task: &Task) -> Vec<i64> {
    if std::ptr::eq(x, y) {
        return untied(of_y);
    }
    let (rising, falling) = (x.ties(), x.ties().rev());
    let (over_lower, over_higher) =
        rayon::join(|| leads(rising, y, of_y, task), || leads(falling, y, of_y, task));
    over_lower.iter().zip(over_higher).map(|(lower, higher)| lower - higher).collect()
}

/// By row i, Σ sgn(yᵢ − yⱼ) over the rows of earlier ties. A Fenwick tree counts them by their y.
fn leads<'a>(
    ties: impl Iterator<Item = &'a [(f64, u32)]>,
    y: &Sorted,
    of_y: &[[i64; 2]],
    task: &Task,
) -> Vec<i64> {
    let (mut tree, mut leads) = (vec![0_u32; y.entries.len() + 1], vec![0; of_y.len()]);
    let mut counted = 0;
    for tied in ties.take_while(|_| !task.is_cancelled()) {
        let under = |place: usize| {
            let nodes = std::iter::successors(Some(place), |&at| (at > 0).then(|| at & (at - 1)));
            nodes.map(|at| i64::from(tree[at])).sum::<i64>()
        };
        for row in shared(tied, y) {
            let place = of_y[row][0] as usize;
            leads[row] = under(place) - (counted - under(place + 1));
        }
        for row in shared(tied, y) {
            let mut at = of_y[row][0] as usize + 1;
            while let Some(node) = tree.get_mut(at) {
                (*node, at) = (*node + 1, at + (at & at.wrapping_neg()));
            }
            counted += 1;
        }
    }
    leads
}

/// τ-b = ΣKᵢ / √(Σ untied in x · Σ untied in y), and a row takes its own terms out of each sum twice.
fn kendall(x: &Sorted, y: &Sorted, task: &Task) -> impl Fn(Gone) -> f64 {
    let (of_x, of_y) = rayon::join(|| sides(x, y, |_| 1), || sides(y, x, |_| 1));
    let terms = [concordances(x, y, &of_y, task), untied(&of_x), untied(&of_y)];
    let totals = terms.each_ref().map(|terms| terms.iter().sum::<i64>());
    move |[gone, _]| {
        let sum = |of: usize| (totals[of] - gone.map_or(0, |row| 2 * terms[of][row])) as f64;
        sum(0) / (sum(1) * sum(2)).sqrt()
    }
}

/// ΣRⱼQⱼ/4, where Rⱼ = Σₖ sgn(xⱼ − xₖ) is twice a centred rank and Qⱼ is y's. Without row i, the sum
/// gains Kᵢ − RᵢQᵢ + Σⱼ sgn(xᵢ − xⱼ) Qⱼ + Σⱼ sgn(yᵢ − yⱼ) Rⱼ.
fn rank_comoment(x: &Sorted, y: &Sorted, task: &Task) -> impl Fn(Gone) -> f64 {
    let (of_x, of_y) = rayon::join(|| sides(x, y, |_| 1), || sides(y, x, |_| 1));
    let (r, q) = (|row: usize| lead(of_x[row]), |row: usize| lead(of_y[row]));
    let (mut gains, (of_q, of_r)) =
        rayon::join(|| concordances(x, y, &of_y, task), || (sides(x, y, q), sides(y, x, r)));
    let mut total = 0;
    for (row, gain) in gains.iter_mut().enumerate() {
        *gain += lead(of_q[row]) + lead(of_r[row]) - r(row) * q(row);
        total += i128::from(r(row) * q(row));
    }
    move |[gone, _]| (total + i128::from(gone.map_or(0, |row| gains[row]))) as f64 / 4.0
}

/// A row moves a CDF of m values by at most 1/m, so only the steps whose gap is near the widest can
/// become the widest. They are few, unless the two samples all but coincide.
fn ks(x: &Sorted, y: &Sorted) -> impl Fn(Gone) -> f64 {
    let gap = |[i, j]: [usize; 2], [m, n]: [usize; 2]| (i * n).abs_diff(j * m);
    let (sizes, mut reached, mut steps) = ([x.entries.len(), y.entries.len()], [0; 2], Vec::new());
    while reached != sizes {
        let rests = [&x.entries[reached[0]..], &y.entries[reached[1]..]];
        let next = rests
            .iter()
            .flat_map(|rest| rest.first())
            .fold(f64::INFINITY, |least, entry| least.min(entry.0));
        for (count, rest) in reached.iter_mut().zip(rests) {
            *count += rest.iter().take_while(|entry| entry.0 == next).count();
        }
        steps.push(reached);
    }
    let widest = steps.iter().map(|&step| gap(step, sizes)).max().unwrap_or(0);
    steps.retain(|&step| gap(step, sizes) + 2 * (sizes[0] + sizes[1]) >= widest);
    move |gone| {
        let places = [x.place(gone[0]), y.place(gone[1])];
        let less =
            |counts: [usize; 2]| [0, 1].map(|of| counts[of] - usize::from(places[of] < counts[of]));
        let [m, n] = less(sizes);
        steps.iter().map(|&step| gap(less(step), [m, n])).max().unwrap_or(0) as f64 / (m * n) as f64
    }
}
