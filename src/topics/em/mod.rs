//! Expectation-maximisation, one iteration at a time.
//!
//! `stats::em` holds the mathematics. Here `fit` steps through any model, and each model's file
//! reads its settings and says how it is shown.

mod abo;
mod censored;
mod columns;
mod ellipse;
mod fit;
mod linkage;
mod missing;
mod mixture;
mod picture;
mod scalar;
mod standings;
mod starts;

use super::input::{DATA, READING};
use crate::engine::{Chapter, Context, Example, Kind, Setting, Settings, Simulation, Topic};
use crate::error::Result;
use crate::stats::em::Family;

pub static TOPIC: Topic = Topic {
    name: "em",
    chapter: Chapter::Fit,
    about: "Fit mixtures and incomplete data by expectation-maximisation, one step at a time",
    unit: "E and M steps",
    idea: include_str!("../../../assets/ideas/em.md"),
    settings,
    examples: &[
        Example {
            name: "geyser",
            about: "Old Faithful's waits fall into two groups",
            settings: &[("data", "faithful"), ("column", "waiting")],
        },
        Example {
            name: "ellipses",
            about: "The same groups in two columns at once",
            settings: &[("data", "faithful"), ("column", "eruptions,waiting")],
        },
        Example {
            name: "two-peaks",
            about: "Starts end on different local maxima for the velocities of galaxies",
            settings: &[("data", "galaxies"), ("components", "2")],
        },
        Example {
            name: "creep",
            about: "Components that overlap take thousands of iterations to settle",
            settings: &[
                ("data", "faithful"),
                ("column", "waiting"),
                ("components", "3"),
                ("init-means", "50,65,80"),
            ],
        },
        Example {
            name: "collapse",
            about: "Components shrink onto single values, where the likelihood has no bound",
            settings: &[("data", "aircondit"), ("components", "3"), ("init-means", "50,200,400")],
        },
        Example {
            name: "sizes",
            about: "BIC chooses how many groups of galaxies there are",
            settings: &[("data", "galaxies"), ("components", "1:6")],
        },
        Example {
            name: "disasters",
            about: "Yearly coal-mining disasters as two Poisson laws",
            settings: &[("data", "coal"), ("model", "poisson"), ("column", "disasters")],
        },
        Example {
            name: "failures",
            about: "Hours between failures as two exponential laws",
            settings: &[("data", "aircondit"), ("model", "exponential")],
        },
        Example {
            name: "linkage",
            about: "The lower bound touches the likelihood, so each step must climb",
            settings: &[("model", "linkage"), ("counts", "125,18,20,34"), ("init", "0.1")],
        },
        Example {
            name: "abo",
            about: "Allele frequencies from blood types, by counting genes",
            settings: &[("model", "abo"), ("counts", "444,132,63,361")],
        },
        Example {
            name: "censored",
            about: "Remissions that had not ended when the trial did",
            settings: &[
                ("data", "gehan"),
                ("model", "censored"),
                ("column", "time"),
                ("status", "relapsed"),
            ],
        },
        Example {
            name: "missing",
            about: "Temperature fills the gaps in the ozone readings",
            settings: &[("data", "airquality"), ("model", "missing"), ("column", "temp,ozone")],
        },
    ],
    build,
};

const MODELS: &[&str] =
    &["normal", "poisson", "exponential", "censored", "missing", "linkage", "abo"];

fn is_model(settings: &Settings, models: &[&str]) -> bool {
    settings.get("model").is_some_and(|model| models.contains(&model))
}

fn settings() -> Vec<Setting> {
    let with_data = |setting: Setting| {
        setting.only("to models other than linkage and abo", |settings| {
            !is_model(settings, &["linkage", "abo"])
        })
    };
    let of_mixture =
        |setting: Setting| setting.only("to mixtures", |settings| is_model(settings, &MODELS[..3]));
    let (numbers, most) = (Kind::Numbers { step: 1.0 }, |max| Kind::Count { min: 1, max });
    let tolerance = Kind::Number { above: f64::NEG_INFINITY, below: f64::INFINITY, step: 0.0 };
    let mut settings = vec![
        with_data(DATA.positional()),
        Setting::new("model", Kind::Choice(MODELS), "What is hidden").default("normal"),
        with_data(Setting::new(
            "column",
            Kind::Text,
            "The columns to fit. Default: the numeric ones",
        )),
        Setting::new(
            "status",
            Kind::Text,
            "The column that is 1 if a time was observed and 0 if censored",
        )
        .only("with --model censored", |settings| is_model(settings, &["censored"])),
        Setting::new("counts", numbers, "The four counts; for abo, of the types A, B, AB and O")
            .subject()
            .only("with --model linkage or abo", |settings| {
                is_model(settings, &["linkage", "abo"])
            }),
        of_mixture(Setting::new(
            "components",
            numbers,
            "How many components, or sizes to compare by BIC, as in 1:6",
        ))
        .default("2"),
        of_mixture(Setting::new("starts", most(1000), "How many starts to try for each size"))
            .default("20"),
        of_mixture(Setting::new(
            "init-means",
            Kind::Text,
            "Means for a single start: 50,80, or '2,50; 4,80' in two columns",
        )),
        Setting::new(
            "init-sds",
            Kind::Text,
            "Standard deviations for --init-means. Default: the data's own",
        )
        .only("with --model normal", |settings| is_model(settings, &["normal"])),
        Setting::new("init", Kind::Numbers { step: 0.05 }, "The first θ, rate, or frequencies a,b")
            .only("with --model linkage, censored or abo", |settings| {
                is_model(settings, &["linkage", "censored", "abo"])
            }),
        Setting::new(
            "tolerance",
            tolerance,
            "Stop when this much log-likelihood is left to gain; 0 never stops early",
        )
        .default("1e-10")
        .advanced(),
        Setting::new("max-iterations", most(1_000_000_000), "The most iterations of each start")
            .default("10000")
            .advanced(),
    ];
    settings.extend(READING.iter().copied().map(with_data));
    settings
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    match settings.text("model")? {
        "poisson" => mixture::build(Family::Poisson, settings, context),
        "exponential" => mixture::build(Family::Exponential, settings, context),
        "censored" => censored::build(settings, context),
        "missing" => missing::build(settings, context),
        "linkage" => linkage::build(settings, context),
        "abo" => abo::build(settings, context),
        _ => mixture::build(Family::Normal, settings, context),
    }
}
