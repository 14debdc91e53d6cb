//! The examples of `mcmc`.

use crate::engine::Example;

const T4: [(&str, &str); 2] = [("target", "dt(x, 4, log = true)"), ("init", "x=25")];

/// The posterior of the share of long eruptions, with the two groups' laws taken as known.
const WEIGHT: [(&str, &str); 4] = [
    (
        "target",
        "p ~ uniform(0, 1); eruptions ~ mixture(p, normal(4.3, 0.44), 1 - p, normal(2, 0.24))",
    ),
    ("data", "faithful"),
    ("init", "p=0.5"),
    ("sampler", "independence"),
];

pub const EXAMPLES: &[Example] = &[
    Example {
        name: "t",
        about: "Four chains from far out find a t(4) target, and meet",
        settings: &[T4[0], T4[1], ("step", "2"), ("warmup", "300")],
    },
    Example {
        name: "steps",
        about: "The same target with four steps, from far too small to far too large",
        settings: &[T4[0], T4[1], ("step", "0.05,0.5,2,16"), ("warmup", "0"), ("draws", "2000")],
    },
    Example {
        name: "rayleigh",
        about: "Rayleigh(4) from a skewed χ²(x) proposal, which needs Hastings's correction",
        settings: &[
            ("target", "x ~ rayleigh(4)"),
            ("init", "x=1"),
            ("sampler", "hastings"),
            ("proposal", "x ~ chisq(x)"),
        ],
    },
    Example {
        name: "good-proposal",
        about: "A mixture's weight, from an independence proposal that covers the posterior",
        settings: &[WEIGHT[0], WEIGHT[1], WEIGHT[2], WEIGHT[3], ("proposal", "p ~ beta(5, 3)")],
    },
    Example {
        name: "bad-proposal",
        about: "The same weight, from a proposal that seldom reaches it",
        settings: &[WEIGHT[0], WEIGHT[1], WEIGHT[2], WEIGHT[3], ("proposal", "p ~ beta(2, 10)")],
    },
    Example {
        name: "two-modes",
        about: "One chain looks settled and has missed half the target; add chains",
        settings: &[
            ("target", "x ~ mixture(0.5, normal(-8, 1), 0.5, normal(8, 1))"),
            ("init", "x=-8"),
            ("init", "x=8"),
            ("step", "2"),
            ("chains", "1"),
        ],
    },
    Example {
        name: "banana",
        about: "A curved target that no one step suits",
        settings: &[
            ("target", "x ~ normal(0, 1); y ~ normal(x^2, 0.5)"),
            ("init", "x=0,y=0"),
            ("draws", "20000"),
        ],
    },
    Example {
        name: "logistic",
        about: "A logistic regression: do lighter cars have manual gears?",
        settings: &[
            (
                "target",
                "a ~ normal(0, 20); b ~ normal(0, 10); am ~ bernoulli(1 / (1 + exp(-a - b * wt)))",
            ),
            ("data", "mtcars"),
            ("init", "a=0,b=0"),
            ("track", "even = -a / b"),
        ],
    },
];
