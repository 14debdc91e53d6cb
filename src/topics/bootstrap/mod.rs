//! The bootstrap: a standard error, a bias and five intervals for any statistic of a table.

mod acceleration;
mod figures;
mod report;
mod trials;

use self::trials::Bootstrap;
use super::resampling::{DESIGN, INNER, LEVEL, settings_around};
use crate::engine::trials::Independent;
use crate::engine::{
    Chapter, Context, Example, Kind, MAX_TRIALS, Setting, Settings, Simulation, Topic,
};
use crate::error::Result;
use crate::stats::intervals::Method;

pub static TOPIC: Topic = Topic {
    name: "bootstrap",
    chapter: Chapter::Resample,
    about: "Resample your data for a standard error, a bias and five confidence intervals",
    unit: "resamples",
    idea: include_str!("../../../assets/ideas/bootstrap.md"),
    settings,
    examples: EXAMPLES,
    build,
};

const EXAMPLES: &[Example] = &[
    Example {
        name: "law",
        about: "A correlation from 15 law schools: skewed, so the intervals disagree",
        settings: &[("data", "law"), ("stat", "cor(lsat, gpa)")],
    },
    Example {
        name: "ratio",
        about: "Is the new patch equivalent? A ratio of means from 8 subjects",
        settings: &[("data", "patch"), ("stat", "mean(y) / mean(z)")],
    },
    Example {
        name: "rate",
        about: "A failure rate from 12 waits, which the bootstrap shows to be biased",
        settings: &[("data", "aircondit"), ("stat", "1 / mean(hours)")],
    },
    Example {
        name: "median",
        about: "A median takes few values, so its replicates are lumpy",
        settings: &[
            ("data", "faithful"),
            ("stat", "median(eruptions)"),
            ("intervals", "normal,percentile,basic,bca"),
        ],
    },
    Example {
        name: "groups",
        about: "Two feeds compared, with each group resampled by itself",
        settings: &[
            ("data", "chickwts"),
            ("value", "weight"),
            ("group", "feed"),
            ("levels", "soybean,linseed"),
            ("stat", "mean(x) - mean(y)"),
        ],
    },
    Example {
        name: "eigenvalue",
        about: "The share of the variance of five marks on their first component",
        settings: &[
            ("data", "scor"),
            ("stat", "e = eigenvalues(mec, vec, alg, ana, sta); e[1] / sum(e)"),
            ("intervals", "normal,percentile,basic,bca"),
        ],
    },
    Example {
        name: "maximum",
        about: "Where it fails: no resample can pass the largest value",
        settings: &[("data", "cars"), ("stat", "max(dist)"), ("intervals", "percentile,basic")],
    },
];

fn settings() -> Vec<Setting> {
    let resamples = Kind::Count { min: 2, max: MAX_TRIALS };
    let intervals = "The intervals to give; by default all, or all but t if that would be slow";
    let own = [
        Setting::new("resamples", resamples, "How many resamples to draw")
            .default("10000")
            .length(),
        LEVEL,
        Setting::new("intervals", Kind::Choices(&Method::NAMES), intervals),
        INNER,
    ];
    settings_around(&[&own[..], &DESIGN].concat())
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let resamples = settings.count("resamples")?;
    Ok(Independent::boxed(Bootstrap::new(settings, resamples, context)?, resamples, context))
}
