//! Kendall's τ-b in n log n, by counting discordant pairs in a Fenwick tree.
//!
//! The walk through the tree depends only on the data's order, so several weightings of the same rows,
//! such as resamples, share it.

use super::ranks::rank;
use crate::math::lanes::{add, add_product};

/// Paired values reduced to their ranks, by rising x and then y.
#[derive(Clone, Debug, Default)]
pub struct Pairs(Vec<Pair>);

/// Ranks are rounded down, which still tells ties from the rest.
#[derive(Clone, Copy, Debug)]
struct Pair {
    x: u32,
    y: u32,
    row: u32,
}

/// Of values with no NaN.
pub fn kendall(x: &[f64], y: &[f64]) -> f64 {
    Pairs::new(x, y, 0..).kendall(|_| [1], &mut Vec::new())[0]
}

impl Pairs {
    /// Of values with no NaN. `rows` numbers them.
    pub fn new(x: &[f64], y: &[f64], rows: impl Iterator<Item = u32>) -> Self {
        let [x, y] = [x, y].map(|values| {
            let mut ranks = vec![0.0; values.len()];
            rank(values, &mut ranks);
            ranks
        });
        let pair = |((x, y), row)| Pair { x: x as u32, y: y as u32, row };
        let mut pairs: Vec<Pair> = x.into_iter().zip(y).zip(rows).map(pair).collect();
        pairs.sort_unstable_by_key(|pair| u64::from(pair.x) << 32 | u64::from(pair.y));
        Self(pairs)
    }

    /// τ-b in each lane, where `weights` says how often a row is held. `tree` is scratch space. It
    /// vectorises inside `vectorized!`.
    #[inline(always)]
    pub fn kendall<const N: usize>(
        &self,
        weights: impl Fn(u32) -> [i32; N],
        tree: &mut Vec<i32>,
    ) -> [f64; N] {
        // Places run down from the greatest y, so that the weight before a place is discordant with it.
        let places = self.0.len() + 1;
        tree.clear();
        tree.resize(places * N, 0);
        let tree = tree.as_chunks_mut::<N>().0;
        // A tie of weight t holds t² ordered pairs.
        let [mut discordant, mut tied_x, mut tied_y, mut tied_both] = [[0.0; N]; 4];
        let mut all = [0; N];
        for same_x in self.0.chunk_by(|a, b| a.x == b.x) {
            let mut of_x = [0; N];
            for same in same_x.chunk_by(|a, b| a.y == b.y) {
                let (mut weight, mut greater) = ([0; N], [0; N]);
                for pair in same {
                    add(&mut weight, weights(pair.row));
                }
                let mut place = places - same[0].y as usize;
                let mut before = place - 1;
                while before > 0 {
                    add(&mut greater, tree[before]);
                    before &= before - 1;
                }
                while let Some(node) = tree.get_mut(place) {
                    add(node, weight);
                    place += place & place.wrapping_neg();
                }
                add_product(&mut discordant, weight, greater);
                add_product(&mut tied_both, weight, weight);
                add(&mut of_x, weight);
            }
            add_product(&mut tied_x, of_x, of_x);
            add(&mut all, of_x);
        }
        // A node less its children is the weight at one value of y.
        for place in 1..places {
            let mut children = [0; N];
            for level in 0..place.trailing_zeros() {
                add(&mut children, tree[place - (1 << level)]);
            }
            for lane in 0..N {
                children[lane] -= tree[place][lane];
            }
            add_product(&mut tied_y, children, children);
        }
        std::array::from_fn(|lane| {
            let all = f64::from(all[lane]) * f64::from(all[lane]);
            let (untied_x, untied_y) = (all - tied_x[lane], all - tied_y[lane]);
            let score = untied_x - tied_y[lane] + tied_both[lane] - 4.0 * discordant[lane];
            score / (untied_x * untied_y).sqrt()
        })
    }
}
