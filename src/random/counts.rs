//! Poisson and binomial variates whose parameters differ from draw to draw. Parameters are valid or NaN.
//!
//! Small means are inverted, along the recursion pₖ = pₖ₋₁(a + b/k) that both laws obey. Blocks of large
//! means use Hörmann's (1993) transformed rejection, written by hand because the library's samplers take
//! ten times as long to set up for each draw.

use rand_distr::Distribution;

use super::Stream;
use crate::math::elementary::{exp, ln_1p, ln_positive};
use crate::math::special::LN_SQRT_2PI;
use crate::vectorized;

const SMALL_MEAN: f64 = 40.0;
/// Beyond this, rounding would show in the test of a proposal.
const HUGE_MEAN: f64 = 1e8;
/// Far past any count that a small mean gives. It ends a search that rounding left unfinished.
const MOST: u32 = 160;
/// The draws that are inverted side by side, and those that are prepared together.
const GROUP: usize = 16;
const PART: usize = 256;

trait CountLaw: Copy {
    fn new(first: f64, second: f64) -> Self;
    fn mean(self) -> f64;
    /// p₀, a and b. Unless the mean is small, those of a law that is always 0.
    fn recursion(self) -> [f64; 3];
    fn hat(self) -> Hat;
    /// ln pₖ on the hat's scale, for k ≥ 0.
    fn ln_height(self, k: f64) -> f64;
    fn by_library(self, stream: &mut Stream) -> f64;
}

/// With u uniform on (−½, ½) and s = ½ − |u|, the proposal is ⌊(2a/s + b)u + centre⌋. It is accepted with
/// probability height × (a/s² + b)/scale.
struct Hat {
    a: f64,
    b: f64,
    centre: f64,
    scale: f64,
    most: f64,
}

/// ln(√(2πμ) e^−μ μᵏ/k!), by Stirling's series at k + 1, so that no large terms cancel.
#[inline(always)]
fn ln_scaled_poisson(k: f64, mean: f64) -> f64 {
    let x = k + 1.0;
    let r = 1.0 / x;
    let series = r * (1.0 / 12.0 - r * r * (1.0 / 360.0 - r * r * (1.0 / 1260.0)));
    (x - 0.5).mul_add(ln_positive(mean * r), x - mean) - series
}

#[derive(Clone, Copy)]
struct Poisson(f64);

impl CountLaw for Poisson {
    #[inline(always)]
    fn new(mean: f64, _: f64) -> Self {
        Self(mean)
    }

    #[inline(always)]
    fn mean(self) -> f64 {
        self.0
    }

    #[inline(always)]
    fn recursion(self) -> [f64; 3] {
        let mean = if self.0 < SMALL_MEAN { self.0 } else { 0.0 };
        [exp(-mean), 0.0, mean]
    }

    /// PTRS. As published its hat dips up to 0.4% under the masses, so it is raised by 1%.
    #[inline(always)]
    fn hat(self) -> Hat {
        let sd = self.0.sqrt();
        let b = 0.931 + 2.53 * sd;
        let scale = 1.01 * (1.1239 + 1.1328 / (b - 3.4)) * sd;
        Hat { a: 0.02483 * b - 0.059, b, centre: self.0 + 0.43, scale, most: f64::MAX }
    }

    #[inline(always)]
    fn ln_height(self, k: f64) -> f64 {
        ln_scaled_poisson(k, self.0) - LN_SQRT_2PI
    }

    fn by_library(self, stream: &mut Stream) -> f64 {
        match rand_distr::Poisson::new(self.0) {
            Ok(law) if self.0 < 1e15 => law.sample(stream),
            _ => (self.0 + self.0.sqrt() * stream.normal()).round(),
        }
    }
}

/// Of the rarer outcome, whose chance is at most ½.
#[derive(Clone, Copy)]
struct Binomial {
    size: f64,
    chance: f64,
}

impl Binomial {
    /// The successes, from the count of the rarer outcome.
    #[inline(always)]
    fn successes(rarer: f64, size: f64, chance: f64) -> f64 {
        if chance > 0.5 { size - rarer.min(size) } else { rarer }
    }
}

impl CountLaw for Binomial {
    #[inline(always)]
    fn new(size: f64, chance: f64) -> Self {
        Self { size, chance: if chance > 0.5 { 1.0 - chance } else { chance } }
    }

    #[inline(always)]
    fn mean(self) -> f64 {
        self.size * self.chance
    }

    #[inline(always)]
    fn recursion(self) -> [f64; 3] {
        let chance = if self.mean() < SMALL_MEAN { self.chance } else { 0.0 };
        let a = -chance / (1.0 - chance);
        [exp(self.size * ln_1p(-chance)), a, -(self.size + 1.0) * a]
    }

    /// BTRS.
    #[inline(always)]
    fn hat(self) -> Hat {
        let sd = (self.mean() * (1.0 - self.chance)).sqrt();
        let b = 1.15 + 2.53 * sd;
        let (a, scale) = (0.0248 * b + 0.01 * self.chance - 0.0873, (2.83 + 5.1 / b) * sd);
        Hat { a, b, centre: self.mean() + 0.5, scale, most: self.size }
    }

    /// Over the mass at the mode. Successes and failures are two Poisson counts with a given sum.
    #[inline(always)]
    fn ln_height(self, k: f64) -> f64 {
        let (mean, mode) = (self.mean(), ((self.size + 1.0) * self.chance).floor());
        let failures = self.size - mean;
        (ln_scaled_poisson(k, mean) + ln_scaled_poisson(self.size - k, failures))
            - (ln_scaled_poisson(mode, mean) + ln_scaled_poisson(self.size - mode, failures))
    }

    fn by_library(self, stream: &mut Stream) -> f64 {
        let Self { size, chance } = self;
        match rand_distr::Binomial::new(size as u64, chance) {
            Ok(law) if size < 1e15 => law.sample(stream) as f64,
            _ if chance < 1e-7 => stream.poisson(self.mean()),
            _ => (self.mean() + (self.mean() * (1.0 - chance)).sqrt() * stream.normal()).round(),
        }
    }
}

/// For each lane with a small mean, the least k whose CDF reaches the uniform.
#[inline(always)]
fn invert<L: CountLaw, const N: usize>(
    parameters: [&[f64; N]; 2],
    mut uniform: [f64; N],
) -> [f64; N] {
    let [mut count, mut mass, mut a, mut b] = [[0.0; N]; 4];
    for lane in 0..N {
        [mass[lane], a[lane], b[lane]] =
            L::new(parameters[0][lane], parameters[1][lane]).recursion();
    }
    for k in 1..MOST {
        let (reciprocal, mut searching) = (1.0 / f64::from(k), 0);
        for lane in 0..N {
            uniform[lane] -= mass[lane];
            mass[lane] *= b[lane].mul_add(reciprocal, a[lane]);
            let step: f64 = if (uniform[lane] > 0.0) & (mass[lane] > 1e-30) { 1.0 } else { 0.0 };
            count[lane] += step;
            searching |= step.to_bits();
        }
        if searching == 0 {
            break;
        }
    }
    count
}

/// The proposal that two uniforms give, or −1 if it is rejected.
#[inline(always)]
fn attempt(law: impl CountLaw, u: f64, v: f64) -> f64 {
    let Hat { a, b, centre, scale, most } = law.hat();
    let inverse = 1.0 / (0.5 - (u - 0.5).abs());
    let k = ((2.0 * a * inverse + b) * (u - 0.5) + centre).floor();
    let is_under = ln_positive(v * scale / (a * inverse * inverse + b)) <= law.ln_height(k);
    if is_under & (k >= 0.0) & (k <= most) { k } else { -1.0 }
}

impl Stream {
    pub fn poisson(&mut self, mean: f64) -> f64 {
        self.count::<Poisson>(mean, 0.0)
    }

    pub fn binomial(&mut self, size: f64, chance: f64) -> f64 {
        Binomial::successes(self.count::<Binomial>(size, chance), size, chance)
    }

    /// With one mean for all or a mean each.
    pub fn fill_poisson(&mut self, means: &[f64], out: &mut [f64]) {
        self.fill_counts::<Poisson>([means, &[0.0]], out, |count, _, _| count);
    }

    /// Each parameter is one for all or one each.
    pub fn fill_binomial(&mut self, sizes: &[f64], chances: &[f64], out: &mut [f64]) {
        self.fill_counts::<Binomial>([sizes, chances], out, Binomial::successes);
    }

    fn count<L: CountLaw>(&mut self, first: f64, second: f64) -> f64 {
        let (law, uniform) = (L::new(first, second), self.uniform());
        if law.mean() < SMALL_MEAN {
            vectorized!(invert::<L, 1>([&[first], &[second]], [uniform]))[0]
        } else {
            law.by_library(self)
        }
    }

    fn fill_counts<L: CountLaw>(
        &mut self,
        parameters: [&[f64]; 2],
        out: &mut [f64],
        finish: impl Fn(f64, f64, f64) -> f64,
    ) {
        for (index, out) in out.chunks_mut(PART).enumerate() {
            let [mut first, mut second, mut counts] = [[0.0; PART]; 3];
            for (own, all) in [&mut first, &mut second].into_iter().zip(parameters) {
                match *all {
                    [one] => own[..out.len()].fill(one),
                    _ => own[..out.len()].copy_from_slice(&all[index * PART..][..out.len()]),
                }
            }
            let parameters = [&first, &second];
            let small = self.fill_small::<L>(parameters, &mut counts, out.len());
            if !small {
                self.fill_large::<L>(parameters, &mut counts[..out.len()]);
            }
            vectorized!(for (at, value) in out.iter_mut().enumerate().take(PART) {
                *value = finish(counts[at], first[at], second[at]);
            });
        }
    }

    /// Sets those of the first `len` counts whose means are small. Returns whether all are.
    fn fill_small<L: CountLaw>(
        &mut self,
        [first, second]: [&[f64; PART]; 2],
        counts: &mut [f64; PART],
        len: usize,
    ) -> bool {
        let small = vectorized!({
            let mut small = 0;
            for at in 0..len.min(PART) {
                small += usize::from(L::new(first[at], second[at]).mean() < SMALL_MEAN);
            }
            small
        });
        if small > 0 {
            let counts = &mut counts[..len.next_multiple_of(GROUP)];
            counts.fill_with(|| self.uniform());
            let groups = first.as_chunks().0.iter().zip(second.as_chunks().0);
            vectorized!(for (counts, (first, second)) in
                counts.as_chunks_mut().0.iter_mut().zip(groups)
            {
                *counts = invert::<L, GROUP>([first, second], *counts);
            });
        }
        small == len
    }

    /// Sets the other counts. Each round makes one attempt for every count that is still wanted.
    fn fill_large<L: CountLaw>(&mut self, parameters: [&[f64; PART]; 2], counts: &mut [f64]) {
        let ([mut first, mut second], mut places, mut len) =
            (parameters.map(|all| *all), [0; PART], 0);
        for (place, count) in counts.iter_mut().enumerate() {
            let law = L::new(first[place], second[place]);
            (places[len], first[len], second[len]) = (place, first[place], second[place]);
            if law.mean() < HUGE_MEAN && first[place] < HUGE_MEAN {
                len += usize::from(law.mean() >= SMALL_MEAN);
            } else if law.mean().is_nan() || law.mean() >= SMALL_MEAN {
                *count = law.by_library(self);
            }
        }
        let [mut u, mut v] = [[0.0; PART]; 2];
        while len > 0 {
            let padded = len.next_multiple_of(4).min(PART);
            self.fill_uniform(&mut u[..padded]);
            self.fill_uniform(&mut v[..padded]);
            vectorized!(for at in 0..padded {
                u[at] = attempt(L::new(first[at], second[at]), u[at], v[at]);
            });
            for at in 0..std::mem::take(&mut len) {
                counts[places[at]] = u[at];
                (places[len], first[len], second[len]) = (places[at], first[at], second[at]);
                len += usize::from(u[at] < 0.0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::special::{ln_binomial_mass, ln_poisson_mass};

    /// Rejection is exact if the heights are in proportion to the masses and never pass the hat.
    fn assert_exact(law: impl CountLaw, ln_mass: impl Fn(f64) -> f64) {
        let Hat { a, b, centre, scale, most } = law.hat();
        let offset = law.ln_height(centre.floor()) - ln_mass(centre.floor());
        for step in 1..20_000 {
            let u = f64::from(step) / 20_000.0 - 0.5;
            let s = 0.5 - u.abs();
            let k = ((2.0 * a / s + b) * u + centre).floor();
            if (0.0..=most).contains(&k) && ln_mass(k) > -25.0 {
                assert!((law.ln_height(k) - ln_mass(k) - offset).abs() < 1e-7, "at {k}");
                assert!(law.ln_height(k) + libm::log((a / s / s + b) / scale) <= 0.0, "at {k}");
            }
        }
    }

    #[test]
    fn the_hats_cover_the_exact_masses() {
        for mean in [SMALL_MEAN, 40.74, 41.7, 100.2, 5e3, HUGE_MEAN / 2.0] {
            assert_exact(Poisson(mean), |k| ln_poisson_mass(k, mean));
            for chance in [0.5, 0.31, 0.002].into_iter().filter(|chance| mean / chance <= HUGE_MEAN)
            {
                let size = (mean / chance).ceil();
                assert_exact(Binomial { size, chance }, |k| ln_binomial_mass(k, size - k, chance));
            }
        }
    }
}
