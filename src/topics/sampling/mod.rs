//! The sampling distribution of any statistic.

mod figures;
mod report;
mod trials;

use self::trials::Sampling;
use crate::engine::trials::Independent;
use crate::engine::{Chapter, Example, Kind, Setting, Topic};
use crate::expr::MAX_SAMPLE;

pub static TOPIC: Topic = Topic {
    name: "sampling",
    chapter: Chapter::Infer,
    about: "Draw many samples, and see how a statistic varies from one to the next",
    unit: "samples",
    idea: include_str!("../../../assets/ideas/sampling.md"),
    settings,
    examples: EXAMPLES,
    build: |settings, context| {
        let sampling = Sampling::read(settings, context)?;
        Ok(Independent::holding(
            sampling.values_held(),
            sampling,
            settings.count("draws")?,
            context,
        ))
    },
};

fn settings() -> Vec<Setting> {
    let expression = |name, help| Setting::new(name, Kind::Expression, help).subject();
    let size = Kind::Count { min: 1, max: MAX_SAMPLE as u64 };
    vec![
        expression("population", "The law of the sample x").default("normal(0, 1)"),
        Setting::new("n", size, "The sample's size").default("10"),
        expression("stat", "A statistic of x; it may use n, and the population's mu and sigma")
            .default("mean(x)"),
        expression("reference", "A law to compare the statistic with, such as t(n - 1)")
            .goes_with(&["stat"]),
        expression("versus", "A second statistic of the same samples"),
        expression("truth", "What the statistics estimate, for their bias and MSE")
            .goes_with(&["population", "stat"]),
        Setting::draws("1e5", "How many samples to draw"),
    ]
}

const SCALED_VARIANCE: (&str, &str) = ("stat", "(n - 1) * var(x) / sigma^2");
const T_RATIO: (&str, &str) = ("stat", "sqrt(n) * (mean(x) - mu) / sd(x)");
const NORMAL: (&str, &str) = ("population", "normal(10, 2)");
const SKEWED: (&str, &str) = ("population", "exponential(1)");

const EXAMPLES: &[Example] = &[
    Example {
        name: "chi-squared",
        about: "For normal samples (n−1)s²/σ² is χ²(n−1), and independent of the mean",
        settings: &[NORMAL, SCALED_VARIANCE, ("reference", "chisq(n - 1)"), ("versus", "mean(x)")],
    },
    Example {
        name: "student",
        about: "For normal samples √n(x̄−μ)/s is t(n−1)",
        settings: &[NORMAL, ("n", "6"), T_RATIO, ("reference", "t(n - 1)")],
    },
    Example {
        name: "skewed-variance",
        about: "For skewed samples the variance is not χ², and it moves with the mean",
        settings: &[SKEWED, SCALED_VARIANCE, ("reference", "chisq(n - 1)"), ("versus", "mean(x)")],
    },
    Example {
        name: "skewed-t",
        about: "For samples skewed to the right, the t ratio is skewed to the left",
        settings: &[SKEWED, T_RATIO, ("reference", "t(n - 1)")],
    },
    Example {
        name: "central-limit",
        about: "Raise n, and the mean of skewed samples turns normal",
        settings: &[
            SKEWED,
            ("n", "2"),
            ("reference", "normal(mu, sigma / sqrt(n))"),
            ("truth", "mu"),
        ],
    },
    Example {
        name: "trimmed",
        about: "With a tenth of the values wild, trimming cuts the mean's MSE fivefold",
        settings: &[
            ("population", "mixture(0.9, normal(0, 1), 0.1, normal(0, 10))"),
            ("n", "20"),
            ("stat", "mean(x, trim = 0.1)"),
            ("versus", "mean(x)"),
            ("truth", "0"),
        ],
    },
    Example {
        name: "biased",
        about: "Dividing by n biases the variance, yet lowers its MSE",
        settings: &[("stat", "mean((x - mean(x))^2)"), ("versus", "var(x)"), ("truth", "sigma^2")],
    },
    Example {
        name: "cauchy",
        about: "The mean of Cauchy values is no better than one of them, whatever n is",
        settings: &[("population", "cauchy(0, 1)"), ("n", "100"), ("reference", "cauchy(0, 1)")],
    },
];
