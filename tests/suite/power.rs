//! The topic `power`. Simulated values are allowed 5 standard errors.

use crate::support::{Folder, assert_refused, report};

fn assert_rate(line: &str, test: &str, rate: f64) {
    let within = 5.0 * (rate * (1.0 - rate) / 1e5).sqrt();
    report(&format!("power {line} --draws 1e5")).assert_near(&format!("{test}.rate"), rate, within);
}

#[test]
fn t_tests_match_power_t_test() {
    // R, with strict = TRUE.
    for (line, test, power) in [
        ("--test t --effect 0.5", "t", 0.564_504_418_4),
        ("--population 'normal(500, 100)' --effect 50 --alternative greater", "t", 0.695_149_338_2),
        ("--population 'normal(450, 100)' --null 500 --alternative less", "t", 0.695_149_338_2),
        ("--test pooled --n 64 --effect 0.5", "pooled", 0.801_459_557_9),
    ] {
        assert_rate(line, test, power);
        let run = report(&format!("power {line}"));
        run.assert_near(&format!("{test}.exact"), power, 1e-9);
        assert_eq!(run.get(&format!("{test}.meaning")), "power");
    }
}

#[test]
fn other_rates_match_closed_forms() {
    // From pf, pchisq, pbinom and pnorm.
    assert_rate("--test f --population 'normal(0, 1 + effect)' --n 15 --effect 1", "f", 0.705_728);
    assert_rate("--test variance --population 'normal(3, 2)'", "variance", 0.05);
    assert_rate("--test sign --population 'cauchy(0, 1)'", "sign", 0.041_389);
    assert_rate(
        "--reject 'abs(mean(x)) * sqrt(n) > qnorm(0.975)' --n 25 --effect 0.4",
        "custom",
        0.516_005,
    );
    assert_rate("--reject 'min(x) > max(y)' --n 2 --n2 3", "custom", 0.1);
}

#[test]
fn long_samples_hold_their_level() {
    let run =
        report("power --test t,wilcoxon,sign,welch,mann-whitney,shapiro --n 2100 --draws 1000");
    for test in ["t", "wilcoxon", "sign", "welch", "mann-whitney", "shapiro"] {
        run.assert_near(&format!("{test}.rate"), 0.05, 0.035);
    }
}

#[test]
fn a_rate_is_named_only_where_the_truth_is_known() {
    let run = report("power --test t,wilcoxon,sign,shapiro --population 'chisq(1)'");
    let meanings =
        ["t", "wilcoxon", "sign", "shapiro"].map(|test| run.get(&format!("{test}.meaning")));
    assert_eq!(meanings, ["Type I error", "rejection rate", "Type I error", "power"]);
    assert_eq!(
        report("power --test t --effect -1 --alternative greater").get("t.meaning"),
        "Type I error"
    );
}

#[test]
fn a_symmetric_mixture_is_centred_even_where_its_cdf_is_flat() {
    let population = "mixture(0.5, normal(-5, 0.1), 0.5, normal(5, 0.1))";
    assert!(
        !report(&format!("power --test t,wilcoxon --population '{population}'"))
            .has_note("level-not-held")
    );
}

#[test]
fn a_test_that_loses_its_level_is_noted_even_away_from_the_null() {
    assert!(report("power --example unequal-spreads --effect 2").has_note("level-not-held"));
    assert!(!report("power --example heavy-tails").has_note("level-not-held"));
}

#[test]
fn two_constant_groups_are_counted_apart() {
    let run = report("power --test pooled --population 'bernoulli(0.5)' --n 2");
    assert!(run.assert_near("pooled.undefined", 2500.0, 220.0).has_note("undefined-trials"));
}

#[test]
fn saved_p_values_give_the_reported_decisions() {
    let folder = Folder::new();
    let run = folder.report("power --test welch --n 5 --effect 1 --draws 5000 --save trials.csv");
    let rows = folder.rows("trials.csv");
    assert!(rows.iter().all(|row| row[3] == f64::from(row[2] <= 0.05)));
    run.assert_near("welch.rate", rows.iter().map(|row| row[3]).sum::<f64>() / 5000.0, 0.0);
}

#[test]
fn impossible_settings_are_named() {
    let cases = [
        ("--test t --n 1", "--n must be at least 2"),
        ("--test welch --n2 1", "--n2 must be at least 2"),
        ("--test shapiro --n 5001", "at most 5,000"),
        ("--test t --n 2.5", "whole number"),
        ("--test t --n 1e8", "limit"),
        ("--test t --n 2:100 --effect 0:1:0.01", "limit of 1000"),
        ("--test t --population2 't(3)'", "two samples"),
        ("--population 'cauchy(0, 1)'", "no mean"),
        ("--test f --population 'normal(0, 1 + effect)' --effect -2", "at effect -2"),
        ("--reject 'mean(x)'", "condition"),
    ];
    assert_refused("power", &cases);
}
