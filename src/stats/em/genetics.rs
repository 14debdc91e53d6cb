//! Multinomial counts whose cells hide finer ones: genetic linkage and ABO blood types.

use nalgebra::{Matrix2, Vector2};

use super::{Model, Scalar, x_ln_y};
use crate::math::special::ln_gamma;
use crate::task::Task;

/// With the multinomial coefficient, as R's `dmultinom` has it.
fn multinomial_loglik(counts: [f64; 4], chances: [f64; 4]) -> f64 {
    let cell = |(count, chance): (f64, f64)| x_ln_y(count, chance) - ln_gamma(count + 1.0);
    ln_gamma(counts.iter().sum::<f64>() + 1.0)
        + counts.into_iter().zip(chances).map(cell).sum::<f64>()
}

/// a/b, with 0/0 = 0.
fn ratio(a: f64, b: f64) -> f64 {
    if a == 0.0 { 0.0 } else { a / b }
}

/// Counts with the chances ½ + θ/4, (1 − θ)/4, (1 − θ)/4 and θ/4. The statistic is the part of the
/// first count that belongs to its θ/4.
pub struct Linkage(pub [f64; 4]);

impl Linkage {
    /// The complete counts with chances proportional to θ, and to 1 − θ.
    pub fn sides(&self, hidden: f64) -> (f64, f64) {
        (hidden + self.0[3], self.0[1] + self.0[2])
    }
}

impl Model for Linkage {
    type Parameters = f64;
    type Statistics = f64;

    fn expect(&self, &theta: &f64, _: &Task) -> (f64, f64) {
        (self.0[0] * theta / (2.0 + theta), self.loglik(theta))
    }

    fn maximise(&self, _: &f64, &hidden: &f64) -> f64 {
        let (with, against) = self.sides(hidden);
        ratio(with, with + against)
    }

    fn observations(&self) -> f64 {
        self.0.iter().sum()
    }

    fn free_parameters(&self, _: &f64) -> usize {
        1
    }
}

impl Scalar for Linkage {
    fn loglik(&self, theta: f64) -> f64 {
        multinomial_loglik(self.0, [2.0 + theta, 1.0 - theta, 1.0 - theta, theta].map(|x| x / 4.0))
    }

    fn q(&self, theta: f64, hidden: f64) -> f64 {
        let (with, against) = self.sides(hidden);
        x_ln_y(with, theta) + x_ln_y(against, 1.0 - theta)
    }

    fn information(&self, theta: f64) -> f64 {
        let cells = self.0.into_iter().zip([2.0 + theta, 1.0 - theta, 1.0 - theta, theta]);
        cells.map(|(count, chance)| ratio(count, chance * chance)).sum()
    }
}

/// Counts of the blood types A, B, AB and O, under Hardy-Weinberg equilibrium. The parameters are
/// the frequencies of the alleles a, b and o, and the statistics the counts of the genotypes AA and BB.
pub struct Abo(pub [f64; 4]);

impl Abo {
    pub fn loglik(&self, [a, b, o]: [f64; 3]) -> f64 {
        multinomial_loglik(self.0, [a * (a + 2.0 * o), b * (b + 2.0 * o), 2.0 * a * b, o * o])
    }

    /// The counts of the alleles a, b and o.
    pub fn alleles(&self, [aa, bb]: [f64; 2]) -> [f64; 3] {
        let [a, b, ab, o] = self.0;
        [a + aa + ab, b + bb + ab, (a - aa) + (b - bb) + 2.0 * o]
    }

    /// From the observed information in a and b, with o = 1 − a − b.
    pub fn standard_errors(&self, [a, b, o]: [f64; 3]) -> [f64; 3] {
        let [type_a, type_b, type_ab, type_o] = self.0;
        // The log-likelihood is a sum of count × ln(linear form); each has this gradient in (a, b).
        let terms = [
            (type_a + type_ab, a, (1.0, 0.0)),
            (type_b + type_ab, b, (0.0, 1.0)),
            (type_a, a + 2.0 * o, (-1.0, -2.0)),
            (type_b, b + 2.0 * o, (-2.0, -1.0)),
            (2.0 * type_o, o, (-1.0, -1.0)),
        ];
        let term = |(count, form, (da, db)): (f64, f64, (f64, f64))| {
            Vector2::new(da, db) * Vector2::new(da, db).transpose() * ratio(count, form * form)
        };
        let covariance = terms.into_iter().map(term).sum::<Matrix2<f64>>().try_inverse();
        covariance.map_or([f64::NAN; 3], |v| [v[(0, 0)], v[(1, 1)], v.sum()].map(f64::sqrt))
    }
}

impl Model for Abo {
    type Parameters = [f64; 3];
    type Statistics = [f64; 2];

    fn expect(&self, &[a, b, o]: &[f64; 3], _: &Task) -> ([f64; 2], f64) {
        let pure = [self.0[0] * ratio(a, a + 2.0 * o), self.0[1] * ratio(b, b + 2.0 * o)];
        (pure, self.loglik([a, b, o]))
    }

    fn maximise(&self, _: &[f64; 3], &pure: &[f64; 2]) -> [f64; 3] {
        self.alleles(pure).map(|count| count / (2.0 * self.observations()))
    }

    fn observations(&self) -> f64 {
        self.0.iter().sum()
    }

    fn free_parameters(&self, _: &[f64; 3]) -> usize {
        2
    }
}
