//! Polynomial and multiple regression, with bootstrap bands beside the classical ones.
//!
//! `stats::regression` holds the mathematics. Here `variables` reads x and y, `point` finds
//! where to predict, `model` fits, `trials` resamples, and `tables` and `figures` show the result.

mod figures;
mod model;
mod point;
mod tables;
mod trials;
mod variables;

use self::model::Model;
use super::input::{DATA, READING};
use super::resampling::LEVEL;
use crate::engine::trials::Independent;
use crate::engine::{
    Chapter, Context, Example, Kind, MAX_TRIALS, Setting, Settings, Simulation, Topic,
};
use crate::error::Result;

pub static TOPIC: Topic = Topic {
    name: "regression",
    chapter: Chapter::Resample,
    about: "Fit a line, a polynomial or the lasso, and bootstrap its coefficients and predictions",
    unit: "resamples",
    idea: include_str!("../../../assets/ideas/regression.md"),
    settings,
    examples: &[
        Example {
            name: "braking",
            about: "The mean stopping distance is known far better than the next car's",
            settings: &[("data", "cars"), ("x", "speed"), ("y", "dist")],
        },
        Example {
            name: "overfit",
            about: "Degree 5 fits the data better and predicts worse",
            settings: &[
                ("data", "cars"),
                ("x", "speed"),
                ("y", "dist"),
                ("degree", "5"),
                ("at", "18"),
                ("folds", "10"),
            ],
        },
        Example {
            name: "wild",
            about: "The spread grows with speed, which the wild bootstrap keeps",
            settings: &[
                ("data", "cars"),
                ("x", "speed"),
                ("y", "dist"),
                ("scheme", "wild"),
                ("at", "5"),
            ],
        },
        Example {
            name: "logs",
            about: "On log scales the slope is a power, and the residuals can be pooled",
            settings: &[
                ("data", "cars"),
                ("x", "log(speed)"),
                ("y", "log(dist)"),
                ("scheme", "residual"),
                ("at", "21"),
            ],
        },
        Example {
            name: "multiple",
            about: "Fuel economy from weight and power together",
            settings: &[("data", "mtcars"), ("x", "wt,hp"), ("y", "mpg"), ("at", "3,150")],
        },
        Example {
            name: "lasso",
            about: "Which columns the lasso keeps changes from one resample to the next",
            settings: &[
                ("data", "mtcars"),
                ("x", "wt,hp,disp,qsec"),
                ("y", "mpg"),
                ("lasso", "1"),
                ("folds", "8"),
            ],
        },
    ],
    build,
};

fn settings() -> Vec<Setting> {
    let size = Kind::Number { above: f64::NEG_INFINITY, below: f64::INFINITY, step: 0.0 };
    let own = [
        DATA.positional(),
        Setting::new(
            "x",
            Kind::Expression,
            "The predictors: columns or expressions, with commas between",
        ),
        Setting::new("y", Kind::Expression, "The response: a column or an expression"),
        Setting::new(
            "degree",
            Kind::Count { min: 1, max: 20 },
            "The highest power of each predictor",
        )
        .default("1"),
        Setting::new(
            "at",
            Kind::Numbers { step: 1.0 },
            "Where to predict: a value for each column in --x. Default: the means",
        )
        .goes_with(&["x"]),
        Setting::new(
            "scheme",
            Kind::Choice(&["pairs", "residual", "wild"]),
            "What is resampled. Default: pairs, or residual for the lasso",
        ),
        Setting::new(
            "resamples",
            Kind::Count { min: 2, max: MAX_TRIALS },
            "How many resamples to draw",
        )
        .default("10000")
        .length(),
        LEVEL,
        Setting::new(
            "folds",
            Kind::Count { min: 2, max: 1_000_000 },
            "Also cross-validate in this many random folds",
        ),
        Setting::new("lasso", size, "The lasso's penalty λ, on glmnet's scale"),
        Setting::new(
            "threshold",
            size,
            "The bootstrap takes standardised coefficients under this as 0",
        )
        .only("with --lasso", |settings| settings.has("lasso"))
        .advanced(),
    ];
    [&own, READING].concat()
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let (model, resamples) = (Model::new(settings, context)?, settings.count("resamples")?);
    model.hold(resamples).map_err(|error| error.of("resamples"))?;
    Ok(Independent::boxed(model, resamples, context))
}
