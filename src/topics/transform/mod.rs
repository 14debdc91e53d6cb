//! From uniforms to any law: the inverse transform, and accept-reject.

mod envelope;
mod figures;
mod mesh;
mod report;
mod tabulate;
mod target;
mod trials;

use self::trials::Transform;
use crate::engine::trials::Independent;
use crate::engine::{Chapter, Example, Kind, Setting, Topic};

pub static TOPIC: Topic = Topic {
    name: "transform",
    chapter: Chapter::Simulate,
    about: "Turn uniforms into draws from any law, by inverting its CDF or by accept-reject",
    unit: "draws",
    idea: include_str!("../../../assets/ideas/transform.md"),
    settings,
    examples: EXAMPLES,
    build: |settings, context| {
        Ok(Independent::boxed(
            Transform::read(settings, context)?,
            settings.count("draws")?,
            context,
        ))
    },
};

fn settings() -> Vec<Setting> {
    const LAWS: &[&str] = &["quantile", "cdf", "density", "pmf"];
    let expression =
        |name, help| Setting::new(name, Kind::Expression, help).subject().goes_with(LAWS);
    let numbers = Kind::Numbers { step: 1.0 };
    vec![
        expression("quantile", "The quantile function, in u"),
        expression("cdf", "The CDF, in x"),
        expression("density", "The density, in x, up to a constant"),
        Setting::new("pmf", numbers, "The probabilities of a table, such as 0.5,0.3,0.2")
            .subject()
            .goes_with(LAWS),
        Setting::new("values", numbers, "The table's values; by default 1, 2, 3…")
            .only("with --pmf", |settings| settings.has("pmf")),
        Setting::new("support", Kind::Text, "The least and greatest x, such as 0,inf")
            .default("-inf,inf")
            .goes_with(LAWS)
            .only("with --cdf or --density", |settings| {
                settings.has("cdf") || settings.has("density")
            }),
        Setting::new("envelope", Kind::Expression, "A law to propose from, for accept-reject")
            .only("with --density", |settings| settings.has("density")),
        Setting::draws("1e5", "How many values to draw"),
    ]
}

const EXAMPLES: &[Example] = &[
    Example {
        name: "rayleigh",
        about: "A CDF, inverted numerically: where it is steep, draws land often",
        settings: &[("cdf", "1 - exp(-x^2 / 32)"), ("support", "0,inf")],
    },
    Example {
        name: "exponential",
        about: "A quantile function found by hand, for the exponential with rate 2",
        settings: &[("quantile", "-log(1 - u) / 2")],
    },
    Example {
        name: "triangle",
        about: "A CDF in two pieces",
        settings: &[("cdf", "ifelse(x < 1, x^2 / 2, 1 - (2 - x)^2 / 2)"), ("support", "0,2")],
    },
    Example {
        name: "two-humps",
        about: "A density known only up to a constant",
        settings: &[("density", "exp(-(x^2 - 2)^2 / 2 + x / 4)")],
    },
    Example {
        name: "table",
        about: "A discrete law: each value owns a stretch of (0, 1)",
        settings: &[("pmf", "0.1,0.2,0.3,0.4"), ("values", "0,1,2,5")],
    },
    Example {
        name: "accept-reject",
        about: "Beta(2, 2) under a flat envelope: two proposals in three are kept",
        settings: &[("density", "x * (1 - x)"), ("support", "0,1"), ("envelope", "uniform(0, 1)")],
    },
    Example {
        name: "normal-from-cauchy",
        about: "The envelope needs the heavier tails: swap the two and there is no bound",
        settings: &[("density", "exp(-x^2 / 2)"), ("envelope", "cauchy(0, 1)")],
    },
];
