//! Type I error and power, by simulation.

mod figures;
mod read;
mod report;
mod study;
mod trials;
mod truth;

use self::study::Study;
use crate::engine::trials::Independent;
use crate::engine::{Chapter, Example, Kind, Setting, Topic};
use crate::expr::MAX_SAMPLE;
use crate::stats::hypothesis::NAMES;

pub static TOPIC: Topic = Topic {
    name: "power",
    chapter: Chapter::Infer,
    about: "Find how often a test rejects: its Type I error, and its power against an effect",
    unit: "trials",
    idea: include_str!("../../../assets/ideas/power.md"),
    settings,
    examples: EXAMPLES,
    build: |settings, context| {
        let study = Study::read(settings, context)?;
        Ok(Independent::holding(study.values_held(), study, settings.count("draws")?, context))
    },
};

fn settings() -> Vec<Setting> {
    let expression = |name, help| Setting::new(name, Kind::Expression, help).subject();
    let alpha = Kind::Number { above: 0.0, below: 1.0, step: 0.01 };
    let null = Kind::Number { above: f64::NEG_INFINITY, below: f64::INFINITY, step: 0.1 };
    let alternatives = Kind::Choice(&["two-sided", "less", "greater"]);
    let size = Kind::Count { min: 1, max: MAX_SAMPLE as u64 };
    vec![
        Setting::new("test", Kind::Choices(&NAMES), "The tests to compare; t if none is given")
            .subject(),
        expression("population", "The law of sample x, which may use `effect`")
            .default("normal(0, 1)"),
        Setting::new(
            "n",
            Kind::Numbers { step: 1.0 },
            "The size of x: one, a list, or from:to:step",
        )
        .default("20"),
        Setting::new(
            "effect",
            Kind::Numbers { step: 0.1 },
            "Added to x, unless a population uses it: one, a list, or from:to:step",
        )
        .default("0"),
        Setting::new("alpha", alpha, "A test rejects when p is at most this").default("0.05"),
        Setting::new("alternative", alternatives, "The side on which x is expected")
            .default("two-sided"),
        Setting::draws("1e4", "How many samples to test at each point"),
        expression("population2", "The law of sample y; by default that of x at effect 0"),
        Setting::new("n2", size, "The size of y; by default that of x").advanced(),
        Setting::new("null", null, "The null value; by default the population's own at effect 0")
            .goes_with(&["population", "test"])
            .advanced(),
        expression("reject", "Your own test: a condition on x, y, n, n2 and alpha").advanced(),
    ]
}

const EXAMPLES: &[Example] = &[
    Example {
        name: "curve",
        about: "The two-sided t test: α at no effect, and more power the larger the effect",
        settings: &[("test", "t"), ("effect", "-1:1:0.2")],
    },
    Example {
        name: "one-sided",
        about: "The power curve of the one-sided t test at n = 20, μ₀ = 500, σ = 100",
        settings: &[
            ("test", "t"),
            ("population", "normal(500, 100)"),
            ("effect", "0:100:10"),
            ("alternative", "greater"),
        ],
    },
    Example {
        name: "two-errors",
        about: "One effect: move it, n or α, and watch the two errors trade",
        settings: &[("test", "t"), ("effect", "0.5"), ("alternative", "greater"), ("draws", "1e5")],
    },
    Example {
        name: "skewed",
        about: "On χ²(1) data the t test rejects a true null twice as often as it claims",
        settings: &[("test", "t"), ("population", "chisq(1)"), ("draws", "1e5")],
    },
    Example {
        name: "sample-size",
        about: "How many in each group give 80% power against half a standard deviation?",
        settings: &[("test", "pooled"), ("n", "10:100:10"), ("effect", "0.5")],
    },
    Example {
        name: "heavy-tails",
        about: "With heavy tails, ranks and even signs beat the t test",
        settings: &[("test", "t,wilcoxon,sign"), ("population", "t(3)"), ("effect", "0:1.5:0.15")],
    },
    Example {
        name: "unequal-spreads",
        about: "The pooled t test fails when the smaller sample is the more spread",
        settings: &[
            ("test", "pooled,welch,mann-whitney"),
            ("population", "normal(0, 3)"),
            ("n", "10"),
            ("population2", "normal(0, 1)"),
            ("n2", "30"),
            ("effect", "0:4:0.5"),
        ],
    },
    Example {
        name: "contamination",
        about: "Skewness against Shapiro-Wilk, as more of a normal sample is contaminated",
        settings: &[
            ("test", "shapiro,skewness"),
            ("population", "mixture(1 - effect, normal(0, 1), effect, normal(0, 10))"),
            ("n", "30"),
            ("effect", "0:0.15:0.05,0.2:1:0.1"),
            ("alpha", "0.1"),
        ],
    },
    Example {
        name: "count-five",
        about: "Count Five against F for unequal variances, at Count Five's own level",
        settings: &[
            ("test", "f,count-five"),
            ("population", "normal(0, 1 + effect)"),
            ("effect", "0:1.5:0.25"),
            ("alpha", "0.055"),
        ],
    },
    Example {
        name: "own-rule",
        about: "A typed rule: the z test, which knows σ, beside the t test, which does not",
        settings: &[
            ("test", "t"),
            ("reject", "abs(mean(x)) * sqrt(n) > qnorm(1 - alpha / 2)"),
            ("n", "5"),
            ("effect", "0:2.5:0.25"),
        ],
    },
];
