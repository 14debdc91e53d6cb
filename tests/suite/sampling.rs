//! The topic `sampling`, against closed forms. Simulated values are allowed 5 standard errors.

use crate::support::{refusal, report};

#[test]
fn the_normal_theory_holds_for_normal_samples() {
    // The variance of s² for χ²(9) is (μ₄ − σ⁴)/m = (540 + 864 − 324)/m; that of s is 1/72 of it.
    report("sampling --example chi-squared")
        .assert_near("mean", 9.0, 0.07)
        .assert_near("sd", 18_f64.sqrt(), 0.065)
        .assert_near("sd_mcse", (1080.0 / 72e5_f64).sqrt(), 0.001)
        .assert_near("correlation", 0.0, 0.016)
        .assert_near("ks_distance", 0.0, 0.008);
    report("sampling --example student").assert_near("ks_distance", 0.0, 0.008);
}

#[test]
fn it_fails_for_skewed_samples() {
    // cor(x̄, s²) = γ/√(κ − (n − 3)/(n − 1)), with skewness 2 and kurtosis 9.
    let run = report("sampling --example skewed-variance");
    assert!(run.assert_near("correlation", 0.697_486, 0.02).number("ks_distance") > 0.1);
}

#[test]
fn bias_and_mse_match_their_formulas() {
    // −1/n and (2n − 1)/n²; for the unbiased variance, 2/(n − 1).
    report("sampling --example biased")
        .assert_near("bias", -0.1, 0.007)
        .assert_near("mse", 0.19, 0.005)
        .assert_near("versus.mse", 2.0 / 9.0, 0.007);
}

#[test]
fn a_discrete_reference_is_compared_at_its_steps() {
    report("sampling --population 'bernoulli(0.3)' --stat 'sum(x)' --reference 'binomial(n, 0.3)'")
        .assert_near("ks_distance", 0.0, 0.008);
}

#[test]
fn undefined_statistics_and_heavy_tails_are_reported() {
    let run = report("sampling --population 'bernoulli(0.5)' --n 2 --stat '1 / sum(x)'");
    assert!(run.assert_near("undefined", 25_000.0, 700.0).has_note("undefined-trials"));
    assert!(report("sampling --example cauchy").has_note("heavy-tail"));
    assert!(refusal("sampling --stat x").contains("10 values"));
    assert!(refusal("sampling --population 'cauchy(0, 1)' --truth mu").contains("finite"));
}
