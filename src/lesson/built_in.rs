//! The lessons embedded in the program. A new one is a file in assets/lessons and a line here.

macro_rules! lessons {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../assets/lessons/", $name, ".md")))),*]
    };
}

/// Names and texts, in teaching order.
#[rustfmt::skip]
pub static BUILT_IN: &[(&str, &str)] = lessons![
    "needle",
    "rare-events",
    "random-numbers",
    "normal-theory",
    "coverage",
    "power",
    "bootstrap",
    "permutation",
    "regression",
    "mcmc",
    "convergence",
    "em",
];
