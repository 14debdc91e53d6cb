//! Congruential generators, with their periods and their lattices.

use crate::math::primes::{factors, gcd};

/// The map x → (ax + c) mod m, for an m from 2 to 2⁶⁴.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Congruence {
    pub a: u64,
    pub c: u64,
    pub m: u128,
}

impl Congruence {
    #[inline]
    pub fn apply(&self, x: u64) -> u64 {
        let sum = u128::from(self.a) * u128::from(x) + u128::from(self.c);
        (if self.m.is_power_of_two() { sum & (self.m - 1) } else { sum % self.m }) as u64
    }

    /// The map applied so many times, by repeated squaring.
    pub fn repeated(&self, times: u128) -> Self {
        let then = |first: Self, second: Self| Self {
            a: Self { c: 0, ..second }.apply(first.a),
            c: second.apply(first.c),
            m: self.m,
        };
        (0..u128::BITS - times.leading_zeros()).rev().fold(
            Self { a: 1, c: 0, m: self.m },
            |map, bit| {
                let twice = then(map, map);
                if times >> bit & 1 == 1 { then(twice, *self) } else { twice }
            },
        )
    }

    /// The length of the cycle that `seed` falls into.
    ///
    /// It is the least common multiple of the lengths modulo each prime power q = pᵉ of m. If p
    /// divides a, the sequence settles on one value modulo q. Otherwise its length divides q(p − 1).
    pub fn period(&self, seed: u64) -> u128 {
        let primes = factors(self.m);
        let moving = primes.chunk_by(|a, b| a == b).filter(|run| u128::from(self.a) % run[0] != 0);
        let lengths = moving.map(|run| {
            let (p, q) = (run[0], run.iter().product());
            let map = Self { m: q, ..*self };
            let returns =
                |steps| u128::from(map.repeated(steps).apply(seed)) == u128::from(seed) % q;
            let shorten =
                |length, prime| if returns(length / prime) { length / prime } else { length };
            factors(p - 1).into_iter().chain(run.iter().copied()).fold(q * (p - 1), shorten)
        });
        lengths.fold(1, |period, length| period / gcd(period, length) * length)
    }

    /// The normal h of the most widely spaced planes that hold all triples (Knuth's spectral test):
    /// the shortest whole vector with h₁ + h₂a + h₃a² ≡ 0 (mod m), by reducing a basis of them.
    pub fn planes(&self) -> [i128; 3] {
        let dot =
            |u: [i128; 3], v: [i128; 3]| (0..3).map(|i| u[i] as f64 * v[i] as f64).sum::<f64>();
        let less = |u: [i128; 3], times: i128, v: [i128; 3]| [0, 1, 2].map(|i| u[i] - times * v[i]);
        let minus_power = |times| -i128::from(self.repeated(times).a);
        let mut basis = [[self.m as i128, 0, 0], [minus_power(1), 1, 0], [minus_power(2), 0, 1]];
        for i in (0..3).cycle().take(600) {
            let (u, v) = (basis[(i + 1) % 3], basis[(i + 2) % 3]);
            for other in [u, v, less(u, 1, v), less(u, -1, v)] {
                let times = (dot(basis[i], other) / dot(other, other)).round();
                basis[i] = less(basis[i], times as i128, other);
            }
        }
        basis.sort_by(|&u, &v| dot(u, u).total_cmp(&dot(v, v)));
        basis[0].map(|part| if basis[0] < [0; 3] { -part } else { part })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_period_is_the_length_found_by_walking() {
        for m in 2..=40 {
            for (a, c, seed) in (0..m * m * 3).map(|i| (i % m, i / m % m, i / m / m * 5)) {
                let map = Congruence { a, c, m: m.into() };
                let start = (0..m).fold(seed, |x, _| map.apply(x));
                let walk = std::iter::successors(Some(map.apply(start)), |&x| Some(map.apply(x)));
                let walked = 1 + walk.take_while(|&x| x != start).count();
                assert_eq!(map.period(seed), walked as u128, "{map:?} from {seed}");
            }
        }
    }

    #[test]
    fn famous_generators_have_their_published_structure() {
        let randu = Congruence { a: 65_539, c: 0, m: 1 << 31 };
        assert_eq!((randu.period(1), randu.planes()), (1 << 29, [9, -6, 1]));
        // Knuth, section 3.3.4, table 1.
        let squared_length = |map: Congruence| map.planes().iter().map(|h| h * h).sum::<i128>();
        assert_eq!(squared_length(Congruence { a: 16_807, c: 0, m: (1 << 31) - 1 }), 408_197);
        let mmix = Congruence { a: 6_364_136_223_846_793_005, c: 1, m: 1 << 64 };
        assert_eq!((mmix.period(0), squared_length(mmix)), (1 << 64, 6_398_304_806_574));
    }
}
