//! The generators on show, each with its own raw integers.

use std::sync::LazyLock;

use crate::engine::{Settings, parse_count};
use crate::error::{Error, Result};
use crate::random::congruential::Congruence;
use crate::random::twister::Twister;
use crate::random::xoshiro::{Leap, Xoshiro};
use crate::report::Value;
use crate::{refuse, vectorized};

/// The numbers drawn at once, few enough to stay in the cache.
pub const CHUNK: u64 = 3072;
/// A thread's part of the sequence. It is a multiple of 6, so that it cuts no pair or triple.
pub const PART: u64 = 128 * CHUNK;

#[derive(Clone, Copy)]
pub enum Design {
    Congruential(Congruence),
    Twister,
    Xoshiro,
}

#[derive(Clone)]
pub enum Source {
    Congruential(Congruence, u64),
    Twister(Box<Twister>),
    Xoshiro(Xoshiro),
}

impl Design {
    pub fn read(settings: &Settings, seed: u64) -> Result<Self> {
        Ok(match settings.text("kind")? {
            "mt19937" if seed > u32::MAX.into() => {
                refuse!("the --seed of mt19937 must be from 0 to {}; it is {seed}", u32::MAX)
            }
            "mt19937" => Self::Twister,
            "xoshiro" => Self::Xoshiro,
            _ => Self::Congruential(Congruence {
                a: settings.count("a")?,
                c: settings.count("c").unwrap_or(0),
                m: settings.read("m", modulus)?,
            }),
        })
    }

    pub fn start(self, seed: u64) -> Source {
        match self {
            Self::Congruential(map) => Source::Congruential(map, seed),
            Self::Twister => Source::Twister(Box::new(Twister::new(seed as u32))),
            Self::Xoshiro => Source::Xoshiro(Xoshiro::new(seed)),
        }
    }

    /// One more than the largest raw integer.
    pub fn range(self) -> u128 {
        match self {
            Self::Congruential(map) => map.m,
            Self::Twister => 1 << 32,
            Self::Xoshiro => 1 << 64,
        }
    }

    /// From a raw integer to a number in [0, 1).
    pub fn scaling(self) -> impl Fn(u64) -> f64 + Copy {
        let range = self.range() as f64;
        move |raw| (raw as f64 / range).min(1f64.next_down())
    }

    /// ⌊256u⌋ of each raw integer.
    pub fn leading_bytes(self, raws: &[u64], bytes: &mut [u8]) {
        let (range, scale) = (self.range(), self.scaling());
        vectorized!(match range.ilog2().checked_sub(8).filter(|_| range.is_power_of_two()) {
            Some(shift) => {
                for (byte, &raw) in bytes.iter_mut().zip(raws) {
                    *byte = (raw >> shift) as u8;
                }
            }
            None => {
                for (byte, &raw) in bytes.iter_mut().zip(raws) {
                    *byte = (256.0 * scale(raw)) as u8;
                }
            }
        });
    }

    pub fn period(self, seed: u64) -> Value {
        match self {
            Self::Congruential(map) => {
                let period = map.period(seed);
                u64::try_from(period).map_or(Value::Number(period as f64), Value::Count)
            }
            Self::Twister => "2^19937 - 1".into(),
            Self::Xoshiro => "2^256 - 1".into(),
        }
    }

    /// How a raw integer is made from the one before.
    pub fn rule(self, before: &str) -> String {
        match self {
            Self::Congruential(Congruence { a, c: 0, m }) => format!("{a} × {before} mod {m}"),
            Self::Congruential(Congruence { a, c, m }) => format!("({a} × {before} + {c}) mod {m}"),
            Self::Twister => "next of 624 twisted words, tempered".to_owned(),
            Self::Xoshiro => "rotate(s₀ + s₃, 23) + s₀".to_owned(),
        }
    }
}

impl Source {
    pub fn fill(&mut self, raws: &mut [u64]) {
        /// Leaping this far lets the processor work on several remainders at once.
        const LEAP: usize = 8;
        match self {
            Self::Congruential(map, state) => {
                let leap = map.repeated(LEAP as u128);
                for i in 0..raws.len() {
                    raws[i] = if i < LEAP { map.apply(*state) } else { leap.apply(raws[i - LEAP]) };
                    *state = raws[i];
                }
            }
            Self::Twister(twister) => twister.fill(raws),
            Self::Xoshiro(xoshiro) => xoshiro.fill(raws),
        }
    }

    /// The generator after a part, if it can leap there.
    pub fn after_part(&self) -> Option<Self> {
        static LEAP: LazyLock<Leap> = LazyLock::new(|| Leap::new(PART));
        match *self {
            Self::Congruential(map, state) => {
                Some(Self::Congruential(map, map.repeated(PART.into()).apply(state)))
            }
            Self::Twister(_) => None,
            Self::Xoshiro(xoshiro) => Some(Self::Xoshiro(xoshiro.after(&LEAP))),
        }
    }
}

/// A whole number, or a power with an offset such as `2^31 - 1`.
fn modulus(text: &str) -> Result<u128> {
    let text = text.replace(' ', "").replace("**", "^").replace('−', "-");
    let whole = |text: &str| text.parse().ok().or_else(|| parse_count(text).map(i128::from));
    let power = || {
        let (base, rest) = text.split_once('^')?;
        let (exponent, offset) = rest.find(['+', '-']).map_or((rest, "0"), |at| rest.split_at(at));
        whole(base)?.checked_pow(exponent.parse().ok()?)?.checked_add(whole(offset)?)
    };
    let m = whole(&text).or_else(power).filter(|m| (2..=1 << 64).contains(m));
    let message =
        format!("--m must be a whole number from 2 to 2^64, such as 2^31 - 1, not `{text}`");
    m.map(i128::unsigned_abs).ok_or_else(|| Error::new(message))
}
