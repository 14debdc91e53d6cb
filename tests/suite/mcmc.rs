//! `mcmc` and `gibbs` against exact posteriors. Tolerances are 4.5 of the run's own standard errors,
//! which the tests of the diagnostics check against R.

use crate::support::{Folder, Report, assert_refused, report};

#[track_caller]
fn assert_means(found: &Report, means: &[(&str, f64)]) {
    for (row, mean) in means {
        found.assert_near(
            &format!("{row}.mean"),
            *mean,
            4.5 * found.number(&format!("{row}.mcse_mean")),
        );
        assert!(found.number(&format!("{row}.ess_bulk")) > 400.0, "{row} has hardly moved");
    }
}

#[test]
fn every_sampler_finds_the_moments_of_a_gamma() {
    for sampler in [
        "--step 3",
        "",
        "--sampler metropolis --proposal 'x ~ uniform(x - 4, x + 4)'",
        "--sampler hastings --proposal 'x ~ lognormal(log(x), 1)'",
        "--sampler hastings --proposal 'x ~ chisq(x + 1)'",
        "--sampler independence --proposal 'x ~ exponential(0.3)'",
    ] {
        let found = report(&format!(
            "mcmc '2 * log(x) - x' --init x=1 --draws 2e4 --track 'square = x^2' {sampler}"
        ));
        assert_means(&found, &[("x", 3.0), ("square", 12.0)]);
    }
}

#[test]
fn a_random_walk_on_a_normal_accepts_as_theory_says() {
    // (2/π) arctan(2/step), for 80,000 nearly independent proposals.
    let found = report("mcmc 'x ~ normal(0, 1)' --init x=0 --step 2 --draws 2e4");
    found.assert_near("acceptance", 0.5, 0.009).assert_near("rejection", 0.5, 0.009);
}

#[test]
fn data_gives_the_conjugate_posterior() {
    // 191 disasters in 112 years.
    let found =
        report("mcmc 'rate ~ gamma(1, 1); disasters ~ poisson(rate)' --data coal --init rate=1");
    assert_means(&found, &[("rate", 192.0 / 113.0)]);
    let product = report("mcmc 'prod(dnorm(waiting, m, 1))' --density --data faithful --init m=60");
    assert_means(&product, &[("m", 19_284.0 / 272.0)]);
}

#[test]
fn warm_up_learns_scales_and_correlations() {
    assert_means(
        &report("mcmc 'a ~ normal(1, 0.001); b ~ normal(5, 1000)' --init a=0,b=0"),
        &[("a", 1.0), ("b", 5.0)],
    );
    assert_means(
        &report("mcmc 'a ~ normal(2, 10); b ~ normal(a, 0.05)' --init a=0,b=0"),
        &[("b", 2.0)],
    );
    assert_means(
        &report("mcmc 'v ~ normal(1:3, c(1, 10, 100))' --init 'v=c(0, 0, 0)'"),
        &[("v[1]", 1.0), ("v[3]", 3.0)],
    );
}

#[test]
fn a_count_takes_whole_steps() {
    let found = report("mcmc 'dpois(k, 30, log = true)' --init k=3 --track 'fraction = k %% 1'");
    assert_means(found.assert_near("fraction.mean", 0.0, 0.0), &[("k", 30.0)]);
}

#[test]
fn an_undefined_ratio_is_rejected() {
    // The log density is NaN below 0.
    let found = report("mcmc '0 * sqrt(x) - x' --init x=0.1 --step 3 --quantiles 0");
    assert!(found.number("x.q0") > 0.0);
    assert_means(&found, &[("x", 1.0)]);
}

#[test]
fn chains_that_do_not_mix_never_look_converged() {
    let stuck = report("mcmc 'x ~ normal(0.1, 1e-9)' --init x=0.1 --step 1000 --draws 500");
    assert!(
        stuck.get("max_rhat").is_null()
            && stuck.has_note("not-converged")
            && stuck.has_note("step-size")
    );
    assert!(report("mcmc 'x^2 * (1 - x)^5' --density --init x=0.5").has_note("runaway"));
    assert!(report("mcmc --example two-modes --chains 2").has_note("not-converged"));
}

#[test]
fn each_compared_step_runs_as_it_would_alone() {
    let line = "mcmc 'x ~ normal(0, 1)' --init x=0 --draws 2000 --step";
    let (several, alone) = (report(&format!("{line} 0.1,2.5,50")), report(&format!("{line} 2.5")));
    assert_eq!(several.0["results"], alone.0["results"]);
    assert!(several.number("0.1.acceptance") > 0.9 && several.number("50.acceptance") < 0.05);
}

#[test]
fn thinning_to_fit_memory_is_written_into_the_command() {
    let found = report("mcmc 'x ~ normal(0, 1)' --init x=0 --draws 1e5 --memory 1e7");
    let command = found.0["command"].as_str().unwrap().strip_prefix("buffon run ").unwrap();
    assert!(found.has_note("thinned") && command.contains("--thin"));
    assert_eq!(report(command).0["tables"], found.0["tables"]);
}

#[test]
fn diagnose_reads_saved_chains() {
    let folder = Folder::new();
    let found =
        folder.report("gibbs --example beta-binomial --draws 900 --thin 3 --save chains.csv");
    assert_eq!(
        folder.report("diagnose chains.csv").0["tables"],
        found.assert_near("draws", 1200.0, 0.0).0["tables"]
    );
}

#[test]
fn gibbs_finds_exact_moments() {
    let normal = report("gibbs --example normal");
    assert_means(&normal, &[("x", 0.0), ("xy", 0.8)]);
    // The ESS is m(1 − ρ²)/(1 + ρ²), and is estimated to about 5%.
    normal.assert_near("x.ess_bulk", 20_000.0 * 0.36 / 1.64, 900.0);
    assert_means(&report("gibbs --example beta-binomial"), &[("x", 16.0 / 3.0), ("p", 1.0 / 3.0)]);
    // By summing the exact posterior over the 112 years.
    assert_means(
        &report("gibbs --example change-point"),
        &[("k", 40.071_01), ("change", 1_890.071_01)],
    );
}

#[test]
fn gibbs_draws_vectors() {
    // With a flat prior on m, its posterior mean is ȳ, and each θ's is halfway from y to it.
    let model = "m ~ normal(mean(theta), sqrt(1 / 3)); theta ~ normal((y + m) / 2, sqrt(1 / 2))";
    let found = report(&format!("gibbs '{model}' --data 'y = c(0, 2, 10)' --init theta=0"));
    assert_means(&found, &[("m", 4.0), ("theta[1]", 2.0), ("theta[3]", 7.0)]);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let cases = [
        ("mcmc 'log(x) - x' --init x=-1", "cannot start at x = -1"),
        ("mcmc '-a^2 - b^2'", "--init a=1,b=1"),
        ("mcmc '-x^2' --init x=0,y=0", "does not depend on `y`"),
        ("mcmc 'dbeta(x, 3, 6)' --init x=0.5", "--density"),
        ("mcmc 'x * exp(-x)' --init x=1", "--density"),
        (
            "mcmc '-x^2' --init x=1 --sampler metropolis --proposal 'x ~ normal(x + 0.01, 1)'",
            "symmetric",
        ),
        ("mcmc '-x^2' --init x=1 --sampler independence --proposal 'x ~ normal(x, 1)'", "ignore"),
        ("mcmc '-x^2' --init x=1 --proposal 'x ~ normal(x, 1)'", "applies only with --sampler"),
        ("mcmc 'disaster ~ poisson(r)' --init r=1 --data coal", "did you mean `disasters`?"),
        ("gibbs 'x ~ normal(y, 1); y ~ normal(x / 2, 1)' --init x=0", "a start for `y`"),
        ("gibbs 'x ~ normal(0, s); s ~ gamma(1, 1 + x^2)' --init s=-1", "conditional of `x`"),
    ];
    assert_refused("", &cases);
}

#[test]
fn the_axis_of_a_thinned_chain_does_not_claim_to_count_iterations() {
    let folder = Folder::new();
    for (thin, unit) in [(1, "iteration"), (10, "kept draw")] {
        folder.report(&format!("mcmc '-x^2' --init x=0 --thin {thin} --plot a.svg"));
        let picture = std::fs::read_to_string(folder.path("a.svg")).unwrap();
        assert!(picture.contains(&format!("{unit}, after warm-up")), "{thin}");
    }
}

/// Threads decide which chains share a vector, and these functions have special cases.
#[test]
fn a_chain_moves_alike_whichever_others_share_its_vector() {
    let line = "mcmc 'k ~ poisson(3); x ~ gamma(1 + k^2, 1); -abs(x)^(k / 3) - lgamma(x - 2)^2' \
                --init k=2,x=3 --chains 5 --draws 2000";
    let results = |threads| report(&format!("{line} --threads {threads}")).0["tables"].clone();
    assert!([2, 3, 5].into_iter().all(|threads| results(threads) == results(1)));
}
