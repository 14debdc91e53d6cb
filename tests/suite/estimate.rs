//! `needle` and `estimate` against closed forms. Tolerances are 4.5 standard errors.

use std::f64::consts::{E, PI};

use crate::support::{Folder, assert_refused, report};

/// The standard error of a probability from a million draws.
fn error_of(p: f64) -> f64 {
    (p * (1.0 - p) / 1e6).sqrt()
}

#[test]
fn needles_cross_as_often_as_quadrature_says() {
    for (length, exact) in [(0.8, 1.6 / PI), (2.5, 0.870_890_522_160_045)] {
        let found = report(&format!("needle --length {length} --spacing 1"));
        found.assert_near("exact", exact, 1e-12).assert_near(
            "probability",
            exact,
            4.5 * error_of(exact),
        );
        found.assert_near("pi", PI, 4.5 * PI * error_of(exact) / exact);
        assert!(
            found.number("pi_lower") < found.number("pi")
                && found.number("pi") < found.number("pi_upper")
        );
    }
}

#[test]
fn with_no_crossing_pi_is_undefined() {
    let found = report("needle --length 1e-9 --draws 10");
    assert!(found.get("pi").is_null() && found.has_note("no-hits"));
}

#[test]
fn events_have_their_exact_probabilities() {
    for (model, p) in [
        ("X ~ normal(0, 1); sqrt(abs(X)) > 1", 0.317_310_507_862_9),
        ("L ~ gamma(3, 2); N ~ poisson(L); N == 0", 8.0 / 27.0),
        ("X ~ uniform(0, 1)[20]; max(X) > 0.9", 1.0 - 0.9f64.powi(20)),
        ("X ~ uniform(0, 1)[5]; median(X) < 0.2", 0.05792),
        ("X ~ uniform(0, 1)[40]; N ~ poisson(2); all(X[1:N] < 0.5)", 1.0 / E),
        ("sum(sample(6, 2, replace = TRUE)) == 7", 1.0 / 6.0),
    ] {
        let found = report(&format!("estimate '{model}'"));
        found.assert_near("estimate", p, 4.5 * error_of(p)).assert_near(
            "mcse",
            error_of(p),
            0.02 * error_of(p),
        );
    }
}

#[test]
fn values_near_a_billion_keep_their_variance() {
    report("estimate 'X ~ normal(1e9, 1); X'")
        .assert_near("estimate", 1e9, 0.0045)
        .assert_near("mcse", 0.001, 4e-6);
}

#[test]
fn variance_reduction_gains_what_theory_says() {
    let variance = (E * E - 1.0) / 2.0 - (E - 1.0).powi(2);
    let (mirrored, controlled) =
        (variance + E - (E - 1.0).powi(2), variance - 3.0 * (3.0 - E).powi(2));
    for (flags, reduced) in
        [("--antithetic", mirrored), ("--control U --control-mean 1/2", controlled)]
    {
        let (found, error) = (
            report(&format!("estimate 'U ~ uniform(0, 1); exp(U)' {flags}")),
            (reduced / 1e6).sqrt(),
        );
        found.assert_near("estimate", E - 1.0, 4.5 * error).assert_near(
            "mcse",
            error,
            0.01 * error,
        );
        found
            .assert_near("gain", variance / reduced, 0.02 * variance / reduced)
            .assert_near("draws", 1e6, 0.0);
    }
}

#[test]
fn the_mirror_image_of_a_symmetric_count_cancels_it() {
    report("estimate 'X ~ binomial(10, 0.5); X' --antithetic").assert_near("estimate", 5.0, 0.0);
    let skewed = report("estimate 'X ~ poisson(70); X' --antithetic");
    skewed.assert_near("estimate", 70.0, 4.5 * skewed.number("mcse"));
}

#[test]
fn the_methods_combine_without_bias() {
    // P(X > 12) for gamma(2, 1) is 13 exp(−12).
    let line = "estimate 'X ~ gamma(2, 1); X > 12' --importance 'X ~ gamma(13, 1)' --antithetic --draws 2e4";
    let found = report(&format!("{line} --control 'X > 11' --control-mean '12 * exp(-11)'"));
    found.assert_near("estimate", 13.0 * (-12f64).exp(), 4.5 * found.number("mcse"));
    assert!(found.number("gain") > 1000.0);
}

#[test]
fn a_precision_is_reached_but_never_on_a_handful_of_hits() {
    let found = report("estimate 'X ~ normal(0, 1); X > 0' --precision 0.001");
    // 1.96²/(4 × 0.001²), up to the end of a block.
    found.assert_near("draws", 960_400.0 + 4096.0, 4200.0);
    assert!(report("estimate 'X ~ normal(0, 1); X > 4' --precision 0.1").number("hits") >= 10.0);
    assert!(
        report("estimate 'X ~ cauchy(0, 1); X' --precision 0.001")
            .has_note("precision-not-reached")
    );
}

#[test]
fn notes_say_when_not_to_trust_the_estimate() {
    let none = report("estimate 'X ~ normal(0, 1); X > 7' --draws 1e5");
    assert!(none.assert_near("upper", 3.841_31e-5, 1e-10).has_note("few-hits"));
    let undefined = report("estimate 'X ~ normal(0, 1); log(X) > 0' --draws 1e4");
    assert!(undefined.get("estimate").is_null() && undefined.has_note("undefined-trials"));
    for (law, is_heavy) in [
        ("cauchy(0, 1)", true),
        ("pareto(1, 1.7)", true),
        ("t(4)", false),
        ("lognormal(0, 1)", false),
        ("poisson(0.001)", false),
    ] {
        assert_eq!(
            report(&format!("estimate 'X ~ {law}; X'")).has_note("heavy-tail"),
            is_heavy,
            "{law}"
        );
    }
}

#[test]
fn saved_draws_give_the_estimate() {
    let folder = Folder::new();
    let found = folder.report("estimate 'X ~ normal(0, 1); X > 1' --draws 5000 --save draws.csv");
    let saved = folder.read("draws.csv");
    let rows = folder.rows("draws.csv");
    assert!(
        saved.starts_with("trial,X,value\n")
            && rows.iter().all(|row| (row[1] > 1.0) == (row[2] == 1.0))
    );
    found.assert_near("estimate", rows.iter().map(|row| row[2]).sum::<f64>() / 5000.0, 0.0);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let cases = [
        ("'X ~ normal(0, 1); X' --control X", "--control-mean is needed"),
        ("'X ~ normal(0, 1); X' --importance 'Y ~ normal(1, 1)'", "draws no `Y`"),
        ("'X ~ poisson(1); X' --importance 'X ~ normal(1, 1)'", "discrete"),
        ("'X ~ normal(0, 1)[1e7]; max(X)' --memory 1e8", "--memory"),
    ];
    assert_refused("estimate", &cases);
}
