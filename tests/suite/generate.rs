//! The topics `generator` and `transform`. Simulated values are allowed 5 standard errors.

use crate::support::{Folder, assert_refused, refusal, report};

#[test]
fn generators_give_their_published_check_values() {
    // The C++ standard gives the 10,000th value of each.
    for (generator, last) in [
        ("--kind mt19937 --seed 5489", 4_123_659_995_u64),
        ("--kind mcg --a 16807 --m '2^31 - 1'", 1_043_618_065),
        ("--a 48271 --m 2147483647", 399_268_537),
    ] {
        assert_eq!(report(&format!("generator {generator} --draws 1e4")).get("last"), last);
    }
}

#[test]
fn the_tests_of_a_generator_match_scipy() {
    // scipy.stats.chisquare, on the cells of RandomState(1)'s first 30,000 integers.
    report("generator --kind mt19937 --draws 3e4")
        .assert_near("uniformity_p", 0.79083511365, 1e-9)
        .assert_near("pairs_p", 0.44377659540, 1e-9)
        .assert_near("triples_p", 0.63143161171, 1e-9);
    report("generator --example randu").assert_near("triples_p", 0.0, 1e-9);
}

#[test]
fn a_small_generator_can_be_checked_by_hand() {
    let folder = Folder::new();
    let run = folder.report("generator --a 5 --c 3 --m 16 --seed 7 --draws 2 --save x.csv");
    assert_eq!(folder.read("x.csv"), "draw,x,u\n1,6,0.375\n2,1,0.0625\n");
    assert!(run.get("period") == 16 && run.get("pairs_p").is_null() && run.has_note("few-draws"));
    assert_eq!(report("generator --kind mcg --a 3 --m 7 --seed 14").get("period"), 1);
    assert!(refusal("generator --m 2^65").contains("2 to 2^64"));
}

#[test]
fn draws_have_the_moments_of_their_law() {
    // Closed forms.
    let laws = [
        ("--quantile '-log(u) / 2'", 0.5, 0.5),
        ("--quantile 'ceiling(6 * u)'", 3.5, 1.707_825),
        ("--cdf '1 - exp(-x^2 / 32)' --support 0,inf", 5.013_257, 2.620_546),
        ("--cdf 'exp(x) / (1 + exp(x))'", 0.0, 1.813_799),
        ("--cdf 'ppois(x, 3)'", 3.0, 1.732_051),
        ("--cdf '1 - exp(-x) / 2' --support 0,inf", 0.5, 0.866_025),
        ("--density 'x^2 * exp(-x)' --support 0,inf", 3.0, 1.732_051),
        ("--density '1 / sqrt(x * (1 - x))' --support 0,1", 0.5, 0.353_553),
        ("--density 'dnorm(x, 5000, 1)'", 5000.0, 1.0),
        ("--density 'dexp(x, 1e9)'", 1e-9, 1e-9),
        ("--density 'abs(x) > 1' --support -2,2", 0.0, 1.527_525),
        ("--pmf 0.4,0.2,0,0.3,0.1 --values 5,1,9,2,0", 2.8, 1.886_796),
        (
            "--density 'exp(-x^2 / 2)' --support 0,inf --envelope 'laplace(0, 1)'",
            0.797_885,
            0.602_81,
        ),
    ];
    for (law, mean, sd) in laws {
        let run = report(&format!("transform {law} --draws 25e4"));
        run.assert_near("mean", mean, 0.01 * sd).assert_near("sd", sd, 0.02 * sd);
        assert!(run.number("ks_distance") < 0.005 && !run.has_note("heavy-tail"), "{law}");
    }
    assert!(report("transform --density '1 / (1 + x^2)'").has_note("heavy-tail"));
}

#[test]
fn accept_reject_finds_the_least_bound() {
    // √(2π/e), at x = ±1.
    report("transform --example normal-from-cauchy")
        .assert_near("bound", 1.520_346_9, 1e-6)
        .assert_near("acceptance", 0.657_745, 0.006);
}

#[test]
fn what_is_no_law_is_refused() {
    let cases = [
        ("--cdf 'sin(x)' --support 0,3", "decreases"),
        ("--cdf x --support 0,0.5", "from 0 to 1"),
        ("--quantile 'u * (1 - u)'", "monotone"),
        ("--quantile 'log(u - 0.2)'", "undefined"),
        ("--density x --support -1,1", "negative"),
        ("--density '1 / x' --support 0,1", "no finite integral"),
        ("--density 'x / (1 + x^2)' --support 0,inf", "no finite integral"),
        ("--density '1 / abs(x - 0.3)' --support 0,1", "no finite integral"),
        ("--density 0 --support 0,1", "came to 0"),
        ("--pmf 0.5,0.6", "sum to 1"),
        ("--pmf 0.5,0.5 --values 1", "--values has 1"),
        ("--cdf x --density 1", "clear one"),
        ("--density 1 --support 1,0", "lesser first"),
        ("--density 'dcauchy(x)' --envelope 'normal(0, 5)'", "no bound"),
        ("--density 'dgamma(x, 2)' --envelope 'exponential(1)'", "no bound"),
        ("--density 1 --support 0,2 --envelope 'uniform(0, 1)'", "no bound"),
        ("--density 'x^-0.1' --support 0,1 --envelope 'uniform(0, 1)'", "no bound"),
    ];
    assert_refused("transform", &cases);
}
