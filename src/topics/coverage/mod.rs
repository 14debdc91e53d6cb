//! Whether confidence intervals hold their level, with several methods on the same samples.

mod report;
mod study;
mod trials;

use self::study::{Interval, Study};
use super::resampling::{INNER, LEVEL};
use crate::engine::trials::Independent;
use crate::engine::{Chapter, Context, Example, Kind, Setting, Settings, Simulation, Topic};
use crate::error::Result;
use crate::expr::MAX_SAMPLE;

pub static TOPIC: Topic = Topic {
    name: "coverage",
    chapter: Chapter::Infer,
    about: "See whether 95% intervals cover the truth 95% of the time",
    unit: "samples",
    idea: include_str!("../../../assets/ideas/coverage.md"),
    settings,
    examples: EXAMPLES,
    build,
};

const SKEWED: (&str, &str) = ("population", "chisq(2)");
const VARIANCE: (&str, &str) = ("stat", "var(x)");

const EXAMPLES: &[Example] = &[
    Example {
        name: "skewed",
        about: "The mean of skewed data: every interval misses mostly on one side",
        settings: &[SKEWED],
    },
    Example {
        name: "student",
        about: "Student's interval on normal data is exact",
        settings: &[("population", "normal(10, 2)"), ("intervals", "student"), ("draws", "1e5")],
    },
    Example {
        name: "variance",
        about: "The χ² interval for a variance is exact on normal data",
        settings: &[
            ("population", "normal(0, 2)"),
            VARIANCE,
            ("intervals", "chisq"),
            ("draws", "1e5"),
        ],
    },
    Example {
        name: "skewed-variance",
        about: "The same interval on χ²(2) data, where more data do not help it",
        settings: &[SKEWED, VARIANCE, ("intervals", "chisq,percentile,bca")],
    },
    Example {
        name: "bootstrap-t",
        about: "With ten skewed values, only the nested t interval comes close",
        settings: &[
            ("population", "exponential(1)"),
            ("n", "10"),
            ("intervals", "student,percentile,bca,t"),
            ("resamples", "199"),
            ("inner", "32"),
            ("draws", "1000"),
        ],
    },
    Example {
        name: "median",
        about: "For a median, the percentile interval works and the basic one does not",
        settings: &[("population", "exponential(1)"), ("stat", "median(x)"), ("draws", "2000")],
    },
    Example {
        name: "maximum",
        about: "A percentile interval for the top of a uniform never covers it",
        settings: &[
            ("population", "uniform(0, 1)"),
            ("stat", "max(x)"),
            ("truth", "1"),
            ("intervals", "percentile,basic"),
            ("draws", "2000"),
        ],
    },
];

fn settings() -> Vec<Setting> {
    let expression = |name, help| Setting::new(name, Kind::Expression, help);
    let intervals = "The intervals to compare; by default all that suit the statistic, except t";
    let resamples = Kind::Count { min: 2, max: 100_000_000 };
    vec![
        expression("population", "The law of the sample x").default("normal(0, 1)").subject(),
        Setting::new("n", Kind::Count { min: 2, max: MAX_SAMPLE as u64 }, "The sample's size")
            .default("20"),
        expression("stat", "A statistic of x").default("mean(x)").subject(),
        expression("truth", "What it estimates; known for a mean, variance, sd, median or iqr")
            .goes_with(&["population", "stat"]),
        LEVEL,
        Setting::new("intervals", Kind::Choices(&Interval::NAMES), intervals),
        Setting::draws("4000", "How many samples to draw"),
        Setting::new("resamples", resamples, "Resamples of each sample").default("999"),
        INNER,
    ]
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let study = Study::read(settings, context)?;
    Ok(Independent::holding(study.values_held, study, settings.count("draws")?, context))
}
