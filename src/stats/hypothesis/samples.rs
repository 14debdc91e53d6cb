//! The samples of many trials side by side, and the sums and sorts that tests are made of.

use std::cell::OnceCell;

use crate::math::network::Sorter;
use crate::math::sums::sum_of;
use crate::stats::order::sort;
use crate::task::Task;
use crate::vectorized;

/// The trials whose sums are kept in registers together.
const GROUP: usize = 16;

/// One sample for each of several trials. Observation i of trial t is at i × trials + t.
pub struct Batch<'a> {
    values: &'a [f64],
    pub(super) trials: usize,
    /// Added to every value, so that one draw can serve many effects.
    shift: f64,
    moments: OnceCell<(Vec<f64>, Vec<f64>)>,
}

/// What several tests of the same trials share.
pub struct Samples<'a> {
    pub x: Batch<'a>,
    /// Empty for one sample.
    pub y: Batch<'a>,
    /// Once it is cancelled, results mean nothing.
    pub(super) task: &'a Task,
    pooled: OnceCell<Vec<f64>>,
}

impl<'a> Batch<'a> {
    /// How many trials to put side by side, for this many values in each.
    pub fn width(values: usize) -> usize {
        if values > 2048 { 1 } else { (1 << (4096 / values.max(16)).ilog2()).max(GROUP) }
    }

    /// `trials` is 1 or comes from [`Self::width`].
    pub fn new(values: &'a [f64], trials: usize, shift: f64) -> Self {
        Self { values, trials, shift, moments: OnceCell::new() }
    }

    pub(super) fn size(&self) -> f64 {
        (self.values.len() / self.trials) as f64
    }

    /// Every value, in the batch's order.
    #[inline(always)]
    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.values.iter().map(|value| value + self.shift)
    }

    /// For each trial t, the sums over its values x of `terms(x, anchors[t])`.
    #[inline(always)]
    pub(super) fn sums<const K: usize>(
        &self,
        anchors: &[f64],
        terms: impl Fn(f64, f64) -> [f64; K],
    ) -> [Vec<f64>; K] {
        let mut totals = std::array::from_fn(|_| Vec::with_capacity(self.trials));
        if self.trials == 1 {
            for (k, total) in totals.iter_mut().enumerate() {
                total.push(sum_of(self.values, |x| terms(x + self.shift, anchors[0])[k]));
            }
        }
        for (group, anchors) in anchors.as_chunks::<GROUP>().0.iter().enumerate() {
            let mut sums = [[0.0; GROUP]; K];
            for row in
                self.values.as_chunks::<GROUP>().0[group..].iter().step_by(self.trials / GROUP)
            {
                for lane in 0..GROUP {
                    let terms = terms(row[lane] + self.shift, anchors[lane]);
                    for k in 0..K {
                        sums[k][lane] += terms[k];
                    }
                }
            }
            totals.iter_mut().zip(&sums).for_each(|(total, sums)| total.extend_from_slice(sums));
        }
        totals
    }

    /// Each trial's mean and variance. Sums are taken about its first value, so the variance of
    /// equal values is exactly 0 and a large offset costs no digits.
    pub(super) fn moments(&self) -> (&[f64], &[f64]) {
        let (means, variances) = self.moments.get_or_init(|| {
            let (share, unbiased) = (1.0 / self.size(), 1.0 / (self.size() - 1.0));
            vectorized!({
                let firsts: Vec<f64> = self.values().take(self.trials).collect();
                let [mut means, mut variances] =
                    self.sums(&firsts, |x, first| [x - first, (x - first) * (x - first)]);
                for ((sum, squares), first) in means.iter_mut().zip(&mut variances).zip(&firsts) {
                    *squares = (*squares - *sum * *sum * share) * unbiased;
                    *sum = first + *sum * share;
                }
                (means, variances)
            })
        });
        (means, variances)
    }

    /// Each trial's most extreme value, where `pick` chooses between two.
    #[inline(always)]
    pub(super) fn extremes(&self, pick: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        let mut extremes = self.values[..self.trials].to_vec();
        for row in self.values.chunks_exact(self.trials) {
            extremes.iter_mut().zip(row).for_each(|(best, &x)| *best = pick(*best, x));
        }
        extremes.iter().map(|best| best + self.shift).collect()
    }
}

impl<'a> Samples<'a> {
    pub fn new(x: Batch<'a>, y: Batch<'a>, task: &'a Task) -> Self {
        Self { x, y, task, pooled: OnceCell::new() }
    }

    /// x and y sorted together, with the values from x [`marked`].
    pub(super) fn pooled(&self) -> &[f64] {
        self.pooled.get_or_init(|| {
            let mut values = [self.x.values, self.y.values].concat();
            let (x, y) = values.split_at_mut(self.x.values.len());
            vectorized!(for (part, shift, is_x) in
                [(x, self.x.shift, true), (y, self.y.shift, false)]
            {
                for value in part {
                    *value = marked(*value + shift, is_x);
                }
            });
            self.sorted(values)
        })
    }

    /// Sorts each trial of values laid out as a batch's are.
    pub(super) fn sorted(&self, mut values: Vec<f64>) -> Vec<f64> {
        match self.x.trials {
            1 => sort_long(&mut values, self.task),
            trials => vectorized!(sort_side_by_side(&mut values, trials)),
        }
        values
    }
}

/// A value whose last bit carries a flag through a sort.
#[inline(always)]
pub(super) fn marked(value: f64, flag: bool) -> f64 {
    f64::from_bits(value.clamp(f64::MIN, f64::MAX).to_bits() & !1 | u64::from(flag))
}

/// The value and, as 0 or 1, the flag.
#[inline(always)]
pub(super) fn unmarked(value: f64) -> (f64, f64) {
    (f64::from_bits(value.to_bits() & !1), if value.to_bits() & 1 == 1 { 1.0 } else { 0.0 })
}

#[inline(always)]
fn sort_side_by_side(values: &mut [f64], trials: usize) {
    let (len, mut sorter) = (values.len() / trials, Sorter::default());
    let (values, groups) = (values.as_chunks_mut::<GROUP>().0, trials / GROUP);
    for group in 0..groups {
        let rows = sorter.sorted(
            len,
            #[inline(always)]
            |row| values[row * groups + group],
        );
        let places = values[group..].iter_mut().step_by(groups);
        places.zip(rows).for_each(|(place, row)| *place = *row);
    }
}

/// Sorts in parts, so that it can be cancelled.
fn sort_long(values: &mut [f64], task: &Task) {
    if values.len() <= 1 << 19 {
        sort(values);
    } else if !task.is_cancelled() {
        let (low, _, high) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
        sort_long(low, task);
        sort_long(high, task);
    }
}
