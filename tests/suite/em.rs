//! EM against scikit-learn, direct maximisation in R, and closed forms.

use buffon::math::special::normal_quantile;

use crate::support::{Folder, assert_refused, report};

/// The quantiles of a normal law at the middles of `count` equal shares.
fn quantiles(count: u32, mean: f64, sd: f64) -> impl Iterator<Item = f64> {
    (0..count).map(move |i| mean + sd * normal_quantile((f64::from(i) + 0.5) / f64::from(count)))
}

fn folder_with(values: impl Iterator<Item = f64>) -> Folder {
    Folder::new().with("a.csv", values.fold("x\n".to_owned(), |text, x| text + &format!("{x}\n")))
}

/// scikit-learn's GaussianMixture: the best of 16 starts at a tolerance of 1e-13.
#[test]
fn normal_mixtures_match_scikit_learn() {
    report("em faithful --column waiting")
        .assert_near("loglik", -1_034.001_749_832, 1e-7)
        .assert_near("bic", 2_096.032_509_995, 1e-6)
        .assert_near("1.weight", 0.360_886_1, 1e-5)
        .assert_near("2.sd", 5.867_733_6, 1e-4);
    report("em faithful").assert_near("loglik", -1_130.263_960_185, 1e-6);
    for seed in 1..6 {
        report(&format!("em galaxies --components 3 --seed {seed}")).assert_near(
            "loglik",
            -769.615_160_84,
            1e-6,
        );
    }
}

#[test]
fn sizes_are_compared_by_bic() {
    let found = report("em faithful --column waiting --components 1:3");
    // R: BIC(lm(waiting ~ 1, faithful)).
    found.assert_near("components", 2.0, 0.0).assert_near("1.bic", 2_201.789_205, 1e-5);
    found.assert_near("bic", 2_096.032_51, 1e-5);
}

/// R's `optim` on the log-likelihood.
#[test]
fn poisson_and_exponential_mixtures_match_direct_maximisation() {
    report("em coal --model poisson")
        .assert_near("loglik", -193.492_624_928_7, 1e-7)
        .assert_near("2.mean", 2.697_363, 1e-4);
    report("em aircondit --model exponential")
        .assert_near("loglik", -67.049_058_93, 1e-7)
        .assert_near("2.mean", 133.6712, 1e-2);
}

/// R's `optim` and its numerical Hessian, except for the closed forms d/T and √d/T of censoring.
#[test]
fn standard_errors_come_from_the_observed_information() {
    report("em --example censored").assert_near("rate.estimate", 30.0 / 541.0, 1e-7).assert_near(
        "rate.se",
        30f64.sqrt() / 541.0,
        1e-7,
    );
    report("em --example linkage")
        .assert_near("theta.estimate", 0.626_821_5, 1e-6)
        .assert_near("theta.se", 0.051_467, 1e-6);
    report("em --example abo")
        .assert_near("loglik", -9.855_247_4, 1e-7)
        .assert_near("a.se", 0.011_226_93, 1e-7)
        .assert_near("o.se", 0.012_018_96, 1e-7);
    report("em airquality --model missing --column ozone,solar_r,wind")
        .assert_near("loglik", -1_809.274_231_8, 1e-6)
        .assert_near("ozone.mean", 41.743_53, 1e-4)
        .assert_near("ozone.se", 2.846_971, 1e-4)
        .assert_near("solar_r.sd_se", 5.248_398, 1e-3)
        .assert_near("wind.cor_ozone", -0.584_668, 1e-5);
    assert!(report("em --model linkage --counts 10,20,20,0").has_note("boundary"));
}

#[test]
fn a_creeping_fit_is_not_stopped_early() {
    let folder = folder_with(quantiles(80, 0.0, 1.0).chain(quantiles(20, 2.0, 1.0)));
    folder
        .report("em a.csv --init-means=-0.5,1.3 --init-sds 1")
        .assert_near("1.weight", 0.8296, 1e-3);
    let stopped = folder.report("em a.csv --max-iterations 2");
    assert!(stopped.get("converged") == false && stopped.has_note("not-converged"));
}

#[test]
fn a_collapse_is_noted_and_its_floor_scales_with_the_data() {
    let floor = |unit: f64| {
        let found = folder_with([1.0, 2.0, 3.0, 4.0, 9.0, 9.0, 9.0].map(|x| x * unit).into_iter())
            .report("em a.csv");
        assert!(found.has_note("collapsed"));
        found.number("2.sd") / unit
    };
    assert!((floor(1e-9) / floor(1e9) - 1.0).abs() < 1e-9);
}

#[test]
fn far_groups_and_outliers_lose_no_accuracy() {
    let two = |gap| quantiles(50, 0.0, 1.0).chain(quantiles(50, gap, 1.0));
    let sd = (quantiles(50, 0.0, 1.0).map(|x| x * x).sum::<f64>() / 50.0).sqrt();
    folder_with(two(1e9))
        .report("em a.csv")
        .assert_near("1.sd", sd, 1e-9)
        .assert_near("2.sd", sd, 1e-6);
    let outlier =
        folder_with(two(40.0).chain([1e60])).report("em a.csv --init-means 0,40,1e60 --init-sds 1");
    outlier.assert_near("2.sd", sd, 1e-9).assert_near("3.weight", 1.0 / 101.0, 1e-15);
    assert!(
        folder_with(two(4.0).chain([1e9]))
            .report("em a.csv --init-means 0,4 --init-sds 1")
            .number("loglik")
            .is_finite()
    );
}

#[test]
fn a_large_file_keeps_a_small_far_group_on_any_number_of_threads() {
    let folder = folder_with(
        quantiles(30_000, 0.0, 1.0)
            .chain(quantiles(30_000, 6.0, 1.0))
            .chain(quantiles(10, 90.0, 1.0)),
    );
    let [one, five] = [1, 5]
        .map(|threads| folder.report(&format!("em a.csv --components 3 --threads {threads}")));
    one.assert_near("3.mean", 90.0, 1e-9).assert_near("2.mean", 6.0, 1e-3);
    assert!(one.has_note("pilot") && one.0["tables"] == five.0["tables"]);
}

/// The first iterates of Dempster, Laird and Rubin (1977), table 1.
#[test]
fn only_the_m_step_moves_the_parameters() {
    for (steps, theta) in [(1, 0.5), (2, 0.608_247_423), (3, 0.608_247_423), (4, 0.624_321_051)] {
        report(&format!("em --model linkage --counts 125,18,20,34 --stop-after {steps}"))
            .assert_near("theta.estimate", theta, 1e-9);
    }
}

#[test]
fn saved_responsibilities_average_to_the_weights() {
    let folder = Folder::new();
    let found = folder.report("em faithful --column waiting --save shares.csv");
    let saved = folder.read("shares.csv");
    assert!(saved.starts_with("line,waiting,responsibility_1,responsibility_2,component\n2,79"));
    let share = |line: &str| line.split(',').nth(2).unwrap().parse::<f64>().unwrap();
    found.assert_near("1.weight", saved.lines().skip(1).map(share).sum::<f64>() / 272.0, 1e-6);
}

#[test]
fn the_examples_show_what_they_say() {
    assert!(report("em --example collapse").has_note("collapsed"));
    assert!(report("em --example creep").number("iterations") > 2000.0);
    let peaks = report("em --example two-peaks");
    assert!(peaks.number("peak 1.loglik") > peaks.number("peak 2.loglik") + 0.1);
}

#[test]
fn bad_input_is_refused_by_cause() {
    let cases = [
        ("aircondit --components 13", "13 components are too many"),
        ("faithful --components 1.5", "from 1 to the limit"),
        ("'x = c(7, 7, 7, 7)'", "constant"),
        ("'x = c(1, -2, 3)' --model poisson", "-2 on row 2"),
        ("faithful --column eruptions --model poisson", "fractional"),
        ("faithful --model poisson", "choose one of eruptions, waiting"),
        ("'x = c(1, 5, 2, 8); y = c(2, 10, 4, 16)'", "collinear"),
        ("faithful --init-means 50,80", "--column"),
        ("galaxies --init-means 1,2 --components 3", "--components is 3"),
        ("galaxies --init-sds 1,2", "needs --init-means"),
        ("gehan --model censored", "--status"),
        ("'t = c(4, 2); s = c(1, 2)' --model censored --status s", "1 if observed"),
        ("--model abo --counts 1,2,3", "four counts"),
        ("--model linkage --counts 1,2,3,-4", "negative"),
    ];
    assert_refused("em", &cases);
}
