//! Prime factors of 64-bit numbers, by Miller and Rabin's test and Pollard's rho.
//!
//! By hand because the libraries that do it well bring big integers with them.

/// Miller and Rabin's test makes no mistake below 2⁶⁴ with these bases.
const SMALL_PRIMES: [u128; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];

/// The prime factors of an n from 1 to 2⁶⁴, rising, with repeats.
pub fn factors(n: u128) -> Vec<u128> {
    let (mut found, mut open) = (Vec::new(), vec![n]);
    while let Some(n) = open.pop().filter(|&n| n > 1) {
        match divisor(n) {
            Some(divisor) => open.extend([divisor, n / divisor]),
            None => found.push(n),
        }
    }
    found.sort_unstable();
    found
}

pub fn gcd(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// A divisor other than 1 and n.
fn divisor(n: u128) -> Option<u128> {
    if let Some(prime) = SMALL_PRIMES.into_iter().find(|&prime| n.is_multiple_of(prime)) {
        return (prime < n).then_some(prime);
    }
    let rho = |increment| {
        let step = |x: u128| (x * x + increment) % n;
        let (mut slow, mut fast) = (2_u128, step(2));
        while gcd(n, slow.abs_diff(fast)) == 1 {
            (slow, fast) = (step(slow), step(step(fast)));
        }
        Some(gcd(n, slow.abs_diff(fast))).filter(|&divisor| divisor < n)
    };
    SMALL_PRIMES.iter().any(|&base| proves_composite(base, n)).then(|| (1..).find_map(rho))?
}

fn proves_composite(base: u128, n: u128) -> bool {
    let twos = (n - 1).trailing_zeros();
    let power = (twos..64).rev().fold(1, |power, bit| {
        power * power % n * if (n - 1) >> bit & 1 == 1 { base } else { 1 } % n
    });
    let squares = std::iter::successors(Some(power), |x| Some(x * x % n));
    power != 1 && squares.take(twos as usize).all(|x| x != n - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_match_published_ones() {
        assert!(factors(1).is_empty());
        assert_eq!(factors(41 * 41), [41, 41]);
        assert_eq!(factors(1 << 64), [2; 64]);
        assert_eq!(factors((1 << 61) - 1), [(1 << 61) - 1]);
        assert_eq!(factors((1 << 64) - 1), [3, 5, 17, 257, 641, 65_537, 6_700_417]);
        assert_eq!(factors(3_825_123_056_546_413_051), [149_491, 747_451, 34_233_211]);
        assert_eq!(factors(4_294_967_279 * 4_294_967_291), [4_294_967_279, 4_294_967_291]);
    }
}
