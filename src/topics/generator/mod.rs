//! Where random numbers come from: small generators, their periods and their tests.

mod cells;
mod figures;
mod sequence;
mod source;
mod stretch;

use crate::engine::{Chapter, Example, Kind, Setting, Settings, Topic};

pub static TOPIC: Topic = Topic {
    name: "generator",
    chapter: Chapter::Simulate,
    about: "See where random numbers come from, and how a bad generator gives itself away",
    unit: "numbers",
    idea: include_str!("../../../assets/ideas/generator.md"),
    settings,
    examples: &[
        Example {
            name: "randu",
            about: "IBM's RANDU looks fine, until its triples fall on 15 planes",
            settings: &[("kind", "mcg"), ("a", "65539"), ("m", "2^31")],
        },
        Example {
            name: "by-hand",
            about: "Small enough to check by hand: all 16 values, then the same again",
            settings: &[("kind", "lcg"), ("a", "5"), ("c", "3"), ("m", "16"), ("draws", "48")],
        },
        Example {
            name: "lattice",
            about: "A full period, yet the pairs lie on a few lines",
            settings: &[("a", "5"), ("c", "1"), ("m", "1024"), ("draws", "1024")],
        },
        Example {
            name: "minimal",
            about: "Park and Miller's minimal standard of 1988",
            settings: &[("kind", "mcg"), ("a", "16807"), ("m", "2^31 - 1")],
        },
        Example {
            name: "twister",
            about: "The Mersenne Twister, the default in R and Python",
            settings: &[("kind", "mt19937")],
        },
        Example {
            name: "xoshiro",
            about: "xoshiro256++, which every other topic here uses",
            settings: &[("kind", "xoshiro")],
        },
    ],
    build: sequence::build,
};

fn settings() -> Vec<Setting> {
    let kinds = Kind::Choice(&["lcg", "mcg", "mt19937", "xoshiro"]);
    let word = Kind::Count { min: 0, max: u64::MAX };
    let congruential = |setting: Setting| {
        let applies = |settings: &Settings| matches!(settings.get("kind"), Some("lcg" | "mcg"));
        setting.subject().only("to --kind lcg or mcg", applies)
    };
    let angle = Kind::Number { above: f64::NEG_INFINITY, below: f64::INFINITY, step: 3.0 };
    vec![
        Setting::new("kind", kinds, "The generator").default("lcg").subject(),
        congruential(Setting::new("a", word, "The multiplier").default("16807")),
        Setting::new("c", word, "The increment")
            .default("0")
            .subject()
            .only("to --kind lcg", |settings| settings.get("kind") == Some("lcg")),
        congruential(Setting::new("m", Kind::Text, "The modulus, up to 2^64").default("2^31 - 1")),
        Setting::draws("3e5", "How many numbers to draw"),
        Setting::new("angle", angle, "Degrees to turn the cube from its edge-on view").default("0"),
    ]
}
