//! Permutation tests of any statistic, exact when the arrangements are few.

mod figures;
mod report;
mod scheme;
mod trials;

use self::scheme::Scheme;
use self::trials::{Alternative, Test};
use super::resampling::settings_around;
use crate::engine::trials::Independent;
use crate::engine::{
    Chapter, Context, Example, Kind, MAX_TRIALS, Setting, Settings, Simulation, Topic,
};
use crate::error::Result;

pub static TOPIC: Topic = Topic {
    name: "permute",
    chapter: Chapter::Resample,
    about: "Test a hypothesis by rearranging your data in the ways that it makes equally likely",
    unit: "permutations",
    idea: include_str!("../../../assets/ideas/permute.md"),
    settings,
    examples: EXAMPLES,
    build,
};

const CHICKS: [(&str, &str); 4] =
    [("data", "chickwts"), ("value", "weight"), ("group", "feed"), ("levels", "soybean,linseed")];

const EXAMPLES: &[Example] = &[
    Example {
        name: "feeds",
        about: "Do chicks on soybean outweigh those on linseed?",
        settings: &[CHICKS[0], CHICKS[1], CHICKS[2], CHICKS[3], ("stat", "mean(x) - mean(y)")],
    },
    Example {
        name: "ks",
        about: "Do the two feeds differ in any way? The Kolmogorov–Smirnov distance",
        settings: &[CHICKS[0], CHICKS[1], CHICKS[2], CHICKS[3], ("stat", "ks(x, y)")],
    },
    Example {
        name: "paired",
        about: "Two drugs in the same 10 patients: all 1,024 swaps",
        settings: &[("data", "sleep"), ("stat", "mean(drug2 - drug1)"), ("scheme", "swap")],
    },
    Example {
        name: "slope",
        about: "Is the slope of mileage on quarter-mile time 0?",
        settings: &[
            ("data", "mtcars"),
            ("stat", "slope(qsec, mpg)"),
            ("scheme", "shuffle"),
            ("alternative", "absolute"),
        ],
    },
    Example {
        name: "tiny",
        about: "Three against three: 20 arrangements, so p cannot be under 0.05",
        settings: &[
            ("data", "treated = c(12, 15, 19); control = c(4, 7, 11)"),
            ("scheme", "pool"),
            ("alternative", "greater"),
        ],
    },
];

fn settings() -> Vec<Setting> {
    let schemes =
        "Pool separate samples, shuffle one column against the rest, or swap within pairs";
    let alternatives = "Which values count as extreme; by default both tails, or large distances";
    let resamples = "How many permutations to draw; if there are no more, all are listed";
    settings_around(&[
        Setting::new("scheme", Kind::Choice(&Scheme::NAMES), schemes),
        Setting::new("shuffle", Kind::Text, "The column to shuffle; by default the last one named")
            .only("with --scheme shuffle", |all| {
                all.get("scheme").is_none_or(|name| name == "shuffle")
            }),
        Setting::new("alternative", Kind::Choice(&Alternative::NAMES), alternatives),
        Setting::new("resamples", Kind::Count { min: 1, max: MAX_TRIALS }, resamples)
            .default("10000")
            .length(),
    ])
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let resamples = settings.count("resamples")?;
    let test = Test::new(settings, resamples, context)?;
    let total = test.listed.unwrap_or(resamples);
    Ok(Independent::boxed(test, total, context))
}
