//! Each sampler and each recipe against the table of distributions.

use super::{is_near, simulate, simulate_from};
use crate::error::Result;
use crate::expr::{Formula, Program, parse};
use crate::math::simd::at_every_level;
use crate::random::Stream;
use crate::random::family::FAMILIES;
use crate::random::law::Law;

/// `#` marks a parameter that the tests also make vary.
const LAWS: &[&str] = &[
    "normal(#1, #2)",
    "uniform(#-1, #3)",
    "exponential(#2)",
    "gamma(#2.5, #2)",
    "gamma(#1, 1)",
    "gamma(#0.3, scale = #4)",
    "gamma(#1e4, 1)",
    "beta(#2, #5)",
    "beta(#0.05, #3)",
    "chisq(#3)",
    "t(#4)",
    "t(#0.7)",
    "f(#3, #9)",
    "cauchy(#1, #2)",
    "laplace(#1, #2)",
    "logistic(#1, #2)",
    "lognormal(#1, #0.5)",
    "weibull(#1.5, #2)",
    "rayleigh(#4)",
    "pareto(#2, #3)",
    "bernoulli(#0.3)",
    "binomial(#40, #0.3)",
    "binomial(#70, #0.9)",
    "binomial(#85, #0.52)",
    "binomial(#1e4, #0.4)",
    "binomial(#1e10, #1e-8)",
    "poisson(#0.2)",
    "poisson(#39)",
    "poisson(#40)",
    "poisson(#120)",
    "poisson(#5e7)",
    "poisson(#1e9)",
    "geometric(#0.2)",
    "geometric(#1e-4)",
    "negbinomial(#3, #0.4)",
    "negbinomial(#2, #0.04)",
    "categorical(c(#1, 0, #2, 5))",
    "mixture(#0.9, normal(0, #1), #0.1, normal(#3, 10))",
    "mixture(#1, normal(0, 1), 2, normal(5, 2), 3, exponential(#1), 4, exponential(3))",
];

fn law(text: &str) -> Result<Law> {
    Ok(super::compiler().fixed_law(text)?.1)
}

fn fixed(text: &str) -> String {
    text.replace('#', "")
}

/// The same law, with parameters that the compiler cannot know.
fn varying(text: &str) -> String {
    text.replace('#', "zero + ")
}

/// The share at or below each of some quantiles, tails included, is within 4.5 standard errors.
fn assert_follows(values: &[f64], law: &Law) {
    let n = values.len() as f64;
    for p in [2e-4, 0.002, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 0.998, 0.9998] {
        let x = law.quantile(p);
        let (found, wanted) =
            (values.iter().filter(|&&value| value <= x).count() as f64 / n, law.cdf(x));
        let limit = 4.5 * (wanted * (1.0 - wanted) / n).sqrt() + 1e-12;
        assert!((found - wanted).abs() <= limit, "{law}: {found} at or below {x}, not {wanted}");
    }
}

#[test]
fn every_family_is_tried() {
    assert!(
        FAMILIES
            .iter()
            .all(|family| LAWS.iter().any(|law| law.split('(').next() == Some(family.name)))
    );
}

#[test]
fn samplers_follow_their_laws() {
    for text in LAWS {
        let law = law(&fixed(text)).unwrap();
        for model in
            [format!("X ~ {}", fixed(text)), format!("zero = 0 * runif(1); X ~ {}", varying(text))]
        {
            assert_follows(&simulate(&model, 300_000).unwrap(), &law);
            at_every_level(|| simulate(&model, 1).unwrap());
        }
    }
}

#[test]
fn samplers_follow_their_laws_late_in_a_long_run() {
    for text in LAWS.iter().map(|text| fixed(text)) {
        let late = |trials| {
            simulate_from(Stream::of_block(1, 1000, 8192), &format!("X ~ {text}"), trials).unwrap()
        };
        assert_follows(&late(300_000), &law(&text).unwrap());
        at_every_level(|| late(1));
    }
}

#[test]
fn single_draws_follow_their_laws() {
    // A long sample makes the machine take one trial at a time.
    for text in
        ["normal(#1, 2)", "gamma(#0.3, 1)", "gamma(#4, 1)", "poisson(#3)", "binomial(#9, 0.8)"]
    {
        let model = format!("zero = 0 * sum(runif(401)); X ~ {}", varying(text));
        assert_follows(&simulate(&model, 50_000).unwrap(), &law(&fixed(text)).unwrap());
    }
}

#[test]
fn recipes_give_the_tables_densities_and_cdfs() {
    for text in LAWS {
        let law = law(&fixed(text)).unwrap();
        let call = |prefix, more| format!("{prefix}{}", varying(text).replacen('(', more, 1));
        let mut compiler = super::compiler();
        // A chain always takes the recipe, unless a fixed parameter is extreme.
        compiler.is_log_density = !["1e9", "1e10", "5e7"].iter().any(|huge| text.contains(huge));
        let variables = ["x", "zero"].map(|name| compiler.bind_input(name, 1)).to_vec();
        let value = compiler.scalar(&parse(&call("d", "(x, log = true, ")).unwrap()).unwrap();
        let mut log_density = Formula::new(&Program::new(&compiler.graph, &[value.id]), variables);
        let mut cdf = Formula::parse(&call("p", "(x, "), &["x", "zero"]).unwrap();
        let mut tabulated =
            Formula::parse(&format!("p{}", fixed(text).replacen('(', "(x, ", 1)), &["x"]).unwrap();
        let probabilities = [1e-6, 0.1, 0.5, 0.99];
        let quantiles = probabilities.map(|p| law.quantile(p));
        let mut found = [0.0; 4];
        let upper = format!("q{}", fixed(text).replacen('(', "(1 - p, lower.tail = false, ", 1));
        Formula::parse(&upper, &["p"]).unwrap().fill(&[&probabilities], &mut found);
        assert!(
            law.is_discrete()
                || found.iter().zip(quantiles).all(|(&x, wanted)| is_near(x, wanted, 1e-8)),
            "{law}: {found:?}"
        );
        for x in quantiles.into_iter().chain([-1.0, 0.0, 0.5, 1.0, 2.0]) {
            let (found, wanted) = (log_density.at(&[x, 0.0]), law.log_density(x));
            assert!(is_near(found, wanted, 1e-9), "{law} at {x}: {found}, not {wanted}");
            assert!(is_near(cdf.at(&[x, 0.0]), law.cdf(x), 1e-12), "{law} at {x}");
            assert!(is_near(tabulated.at(&[x]), law.cdf(x), 3e-14), "{law} at {x}");
        }
    }
}

#[test]
fn a_function_at_a_varying_point_ties_with_itself_at_a_fixed_one() {
    for text in LAWS {
        let inner = law(&fixed(text)).unwrap().quantile(0.63);
        for (prefix, x) in [('d', inner), ('p', inner), ('q', 0.63)] {
            let at = |x| format!("{prefix}{}", fixed(text).replacen('(', &format!("({x}, "), 1));
            let model = format!("x = {x:e}; X = x + 0 * runif(1); {} == {}", at("X"), at("x"));
            assert_eq!(simulate(&model, 1).unwrap()[0], 1.0, "{model}");
        }
    }
    let p_values = "X = 4 / 3 + 0 * runif(1); 2 * pt(X, 5) - 2 * pt(4 / 3, 5)";
    assert_eq!(simulate(p_values, 1).unwrap()[0], 0.0);
}

#[test]
fn a_random_parameter_out_of_range_makes_the_trial_undefined() {
    for law in [
        "normal(0, P)",
        "gamma(P, 1)",
        "poisson(P)",
        "bernoulli(P)",
        "binomial(3, P)",
        "uniform(0, P)",
        "categorical(P, 1)",
    ] {
        let model = format!("P ~ uniform(-1, 1); X ~ {law}; is.na(X) == (P < 0)");
        assert!(simulate(&model, 1).unwrap().iter().all(|&agrees| agrees == 1.0), "{law}");
    }
}

#[test]
fn sampling_without_replacement_is_hypergeometric() {
    let both_aces = simulate("all(sample(52, 2) <= 4)", 200_000).unwrap();
    assert_follows(&both_aces, &law("bernoulli(1 / 221)").unwrap());
}
