//! Poisson and binomial variates whose parameters differ from draw to draw.
//!
//! Small means are inverted several draws at a time, along the recursion pₖ = pₖ₋₁(a + b/k) that both
//! laws obey. Large means go to the library's rejection samplers. Parameters are valid or NaN.

use rand_distr::{Binomial, Distribution, Poisson};

use super::Stream;
use crate::math::elementary::{exp, ln_1p};
use crate::vectorized;

const SMALL_MEAN: f64 = 40.0;
/// Far past any count that a small mean gives. It ends a search that rounding left unfinished.
const MOST: u32 = 160;

/// For each lane, the least k whose CDF reaches the uniform.
#[inline(always)]
fn invert<const N: usize>(
    mut uniform: [f64; N],
    mut mass: [f64; N],
    a: [f64; N],
    b: [f64; N],
) -> [f64; N] {
    let mut count = [0.0; N];
    for k in 1..MOST {
        let (reciprocal, mut is_searching) = (1.0 / f64::from(k), false);
        for lane in 0..N {
            uniform[lane] -= mass[lane];
            mass[lane] *= b[lane].mul_add(reciprocal, a[lane]);
            let goes_on = (uniform[lane] > 0.0) & (mass[lane] > 1e-30);
            count[lane] += if goes_on { 1.0 } else { 0.0 };
            is_searching |= goes_on;
        }
        if !is_searching {
            break;
        }
    }
    count
}

impl Stream {
    #[inline(always)]
    fn uniforms<const N: usize>(&mut self) -> [f64; N] {
        std::array::from_fn(|_| self.uniform())
    }

    pub fn poisson<const N: usize>(&mut self, means: [f64; N]) -> [f64; N] {
        let uniforms = self.uniforms();
        let mut counts = vectorized!({
            let (mut masses, mut small) = ([0.0; N], [0.0; N]);
            for lane in 0..N {
                small[lane] = if means[lane] < SMALL_MEAN { means[lane] } else { 0.0 };
                masses[lane] = exp(-small[lane]);
            }
            invert(uniforms, masses, [0.0; N], small)
        });
        for (count, mean) in counts.iter_mut().zip(means) {
            if mean.is_nan() || mean >= SMALL_MEAN {
                *count = match Poisson::new(mean) {
                    Ok(law) if mean < 1e15 => law.sample(self),
                    _ => (mean + mean.sqrt() * self.normal()).round(),
                };
            }
        }
        counts
    }

    pub fn binomial<const N: usize>(&mut self, sizes: [f64; N], chances: [f64; N]) -> [f64; N] {
        let uniforms = self.uniforms();
        let rarer = chances.map(|chance| if chance > 0.5 { 1.0 - chance } else { chance });
        let mut counts = vectorized!({
            let (mut masses, mut a, mut b) = ([0.0; N], [0.0; N], [0.0; N]);
            for lane in 0..N {
                let chance = if sizes[lane] * rarer[lane] < SMALL_MEAN { rarer[lane] } else { 0.0 };
                masses[lane] = exp(sizes[lane] * ln_1p(-chance));
                a[lane] = -chance / (1.0 - chance);
                b[lane] = -(sizes[lane] + 1.0) * a[lane];
            }
            invert(uniforms, masses, a, b)
        });
        for (lane, count) in counts.iter_mut().enumerate() {
            let (size, chance, mean) = (sizes[lane], rarer[lane], sizes[lane] * rarer[lane]);
            if mean.is_nan() || mean >= SMALL_MEAN {
                *count = match Binomial::new(size as u64, chance) {
                    Ok(law) if size < 1e15 => law.sample(self) as f64,
                    _ if chance < 1e-7 => self.poisson([mean])[0],
                    _ => (mean + (mean * (1.0 - chance)).sqrt() * self.normal()).round(),
                };
            }
            *count = if chances[lane] > 0.5 { size - count.min(size) } else { *count };
        }
        counts
    }
}
