//! How each family is drawn and how its log density is computed when parameters vary, as formulas in
//! the language. As graph nodes they vectorise, and what is constant in them folds away.
//!
//! Parameters have the names of the family's table, and are valid or NaN. In a log density the terms
//! of the parameters come first, so that they combine before they meet a vector of data.

use crate::expr::operation::LawFunction;
use crate::random::family::{Family, Tail};

pub struct Recipe {
    family: &'static str,
    pub draw: &'static str,
    /// Where x lies outside the support.
    pub outside: &'static str,
    /// Inside the support.
    pub log_density: &'static str,
}

const fn recipe(
    family: &'static str,
    draw: &'static str,
    outside: &'static str,
    log_density: &'static str,
) -> Recipe {
    Recipe { family, draw, outside, log_density }
}

const NOT_A_COUNT: &str = "x < 0 | x != floor(x)";

#[rustfmt::skip]
const RECIPES: &[Recipe] = &[
    recipe("normal", "mean + sd * .normal()", "false",
        "-ln(sd * sqrt(2 * pi)) - (x - mean)^2 * (0.5 / sd^2)"),
    recipe("uniform", "min + ifelse(min < max, max - min, NaN) * .uniform()", "x < min | x > max",
        "-ln(max - min) + 0 * x"),
    recipe("exponential", "ln(.uniform()) * (-1 / rate)", "x < 0",
        "ln(rate) - rate * x"),
    recipe("gamma", ".gamma(shape) * (1 / rate)", "x < 0",
        "shape * ln(rate) - lgamma(shape) + .weigh(shape - 1, ln(x)) - rate * x"),
    // Gamma variates of a tiny shape underflow, so their ratio is taken in logarithms.
    recipe("beta", "g = .gamma(a); ratio = .gamma(b + 1) / .gamma(a + 1)
        ifelse(.known(pmin(a, b) > 0.1), g / (g + .gamma(b)),
            1 / (1 + ratio * exp(ln(.uniform()) / b - ln(.uniform()) / a)))", "x < 0 | x > 1",
        "-lbeta(a, b) + .weigh(a - 1, ln(x)) + .weigh(b - 1, log1p(-x))"),
    recipe("chisq", "2 * .gamma(df / 2)", "x < 0",
        "k = df / 2; -k * ln(2) - lgamma(k) + .weigh(k - 1, ln(x)) - x / 2"),
    recipe("t", ".normal() * sqrt(df / 2 / .gamma(df / 2))", "false",
        "-lbeta(df / 2, 0.5) - ln(df) / 2 - (df + 1) / 2 * ln(1 + x^2 * (1 / df))"),
    recipe("f", "df2 / df1 * .gamma(df1 / 2) / .gamma(df2 / 2)", "x < 0",
        "a = df1 / 2; b = df2 / 2
        a * ln(a / b) - lbeta(a, b) + .weigh(a - 1, ln(x)) - (a + b) * log1p(a / b * x)"),
    recipe("cauchy", "angle = pi * .uniform(); location - scale * cos(angle) / sin(angle)", "false",
        "-ln(pi * scale) - ln(1 + ((x - location) * (1 / scale))^2)"),
    recipe("laplace", "u = 2 * .uniform() - 1; location - scale * sign(u) * ln(1 - abs(u))", "false",
        "-ln(2 * scale) - abs(x - location) * (1 / scale)"),
    recipe("logistic", "u = .uniform(); location + scale * ln(u / (1 - u))", "false",
        "z = abs(x - location) * (1 / scale); -ln(scale) - z - 2 * ln(1 + exp(-z))"),
    recipe("lognormal", "exp(meanlog + sdlog * .normal())", "x <= 0",
        "-ln(sdlog * sqrt(2 * pi)) - ln(x) - (ln(x) - meanlog)^2 * (0.5 / sdlog^2)"),
    recipe("weibull", "scale * exp(ln(-ln(.uniform())) * (1 / shape))", "x < 0",
        "z = ln(x) - ln(scale); ln(shape / scale) + .weigh(shape - 1, z) - exp(shape * z)"),
    recipe("rayleigh", "sigma * sqrt(-2 * ln(.uniform()))", "x < 0",
        "-2 * ln(sigma) + ln(x) - x^2 * (0.5 / sigma^2)"),
    recipe("pareto", "scale * exp(ln(.uniform()) * (-1 / shape))", "x < scale",
        "ln(shape) + shape * ln(scale) - (shape + 1) * ln(x)"),
    recipe("bernoulli", ".uniform() < p", "x != 0 & x != 1",
        "ln((1 - x) + (2 * x - 1) * p)"),
    recipe("binomial", ".binomial(size, p)", "x < 0 | x != floor(x) | x > size",
        "lchoose(size, x) + .weigh(x, ln(p)) + .weigh(size - x, log1p(-p))"),
    recipe("poisson", ".poisson(mean)", NOT_A_COUNT,
        ".weigh(x, ln(mean)) - mean - lgamma(x + 1)"),
    recipe("geometric", "floor(ln(.uniform()) / log1p(-ifelse(p > 0, p, NaN)))", NOT_A_COUNT,
        "ln(p) + .weigh(x, log1p(-p))"),
    recipe("negbinomial", ".poisson(.gamma(size) * ((1 - p) / ifelse(p > 0, p, NaN)))", NOT_A_COUNT,
        "size * ln(p) - lgamma(size) + lgamma(x + size) - lgamma(x + 1) + .weigh(x, log1p(-p))"),
];

/// The CDF and the quantile function at x, for the laws that link functions use. `side` is 1 for the lower
/// tail and −1 for the upper.
#[rustfmt::skip]
const LINKS: &[(&str, &str, &str)] = &[
    ("normal", ".pnorm(side * (x - mean) / sd)", "mean + side * sd * .qnorm(x)"),
    ("logistic", "1 / (1 + exp(side * (location - x) / scale))", "location + side * scale * ln(x / (1 - x))"),
];

pub fn link(family: &Family, function: LawFunction) -> Option<(&'static str, Tail)> {
    let (_, cdf, quantile) = LINKS.iter().find(|link| link.0 == family.name)?;
    match function {
        LawFunction::Cdf(tail) => Some((cdf, tail)),
        LawFunction::Quantile(tail) => Some((quantile, tail)),
        LawFunction::LogDensity => None,
    }
}

impl Recipe {
    pub fn of(family: &Family) -> Option<&'static Self> {
        RECIPES.iter().find(|recipe| recipe.family == family.name)
    }

    pub fn has_log_gamma(&self) -> bool {
        ["lgamma", "lbeta", "lchoose"].iter().any(|function| self.log_density.contains(function))
    }

    /// Whether the draw is a monotone function of one uniform or normal, and so has a mirror image.
    pub fn is_monotone(&self) -> bool {
        ![".gamma", ".poisson", ".binomial"].iter().any(|variate| self.draw.contains(variate))
    }
}
