//! Regression against R's lm, predict and glmnet, and against the bootstrap's closed forms.

use crate::support::{Folder, Report, assert_refused, report};

#[track_caller]
fn assert_digits(found: &Report, wanted: &[(&str, f64)]) {
    for &(key, value) in wanted {
        found.assert_near(key, value, 1e-8 * value.abs());
    }
}

/// Within four of the Monte Carlo errors that the report states.
#[track_caller]
fn assert_simulated(found: &Report, key: &str, wanted: f64) {
    let mcse = found.number(&format!("{key}_mcse"));
    assert!(mcse < 0.02 * wanted.abs(), "{key} ± {mcse}");
    found.assert_near(key, wanted, 4.0 * mcse);
}

/// lm(dist ~ speed + I(speed^2) + I(speed^3)), with predict and hatvalues.
#[test]
fn a_polynomial_is_reported_in_raw_powers() {
    assert_digits(
        &report("regression cars --degree 3 --at 21 --level 0.9 --folds 50 --resamples 2"),
        &[
            ("intercept.estimate", -19.505_049_104_9),
            ("speed.se", 6.801_134_796_47),
            ("speed^2.estimate", -0.349_657_813_571),
            ("speed^3.p_value", 0.368_918_577_302),
            ("prediction.lower", 37.803_724_525_5),
            ("loocv", 246.828_775_418),
            ("cv", 246.828_775_418),
        ],
    );
}

/// lm(log(mpg) ~ log(wt) + hp) and lm(weight ~ feed).
#[test]
fn predictors_may_be_expressions_or_text() {
    assert_digits(
        &report(
            "regression mtcars --x 'log(wt), pmax(hp, 0)' --y 'log(mpg)' --at 3,150 --resamples 2",
        ),
        &[
            ("log(wt).estimate", -0.626_261_066_86),
            ("pmax(hp, 0).se", 0.000_384_616_523_772),
            ("mean.upper", 3.007_171_489_4),
            ("r_squared", 0.872_745_982_098),
        ],
    );
    assert_digits(
        &report("regression chickwts --x feed --resamples 2"),
        &[("intercept.estimate", 323.583_333_333), ("feed=soybean.se", 21.577_988_177_8)],
    );
}

#[test]
fn values_near_a_billion_are_fitted_as_well_as_values_near_zero() {
    let fit = |origin: f64| {
        let rows = (0..20)
            .map(|i| format!("{},{}\n", origin + f64::from(i), origin + f64::from(i * i % 7)));
        let folder = Folder::new().with("a.csv", format!("x,y\n{}", rows.collect::<String>()));
        folder.report("regression a.csv --degree 4 --resamples 200")
    };
    let near = fit(0.0);
    assert_digits(
        &fit(1e9),
        &["x^4.estimate", "x^4.boot_se", "mean.se", "loocv"].map(|key| (key, near.number(key))),
    );
}

/// With r the adjusted residuals, the residual scheme's covariance is var(r)(XᵀX)⁻¹ and the wild
/// scheme's is the HC2 sandwich. Both were computed in R.
#[test]
fn the_fixed_design_schemes_match_their_closed_forms() {
    let residual = report("regression cars --scheme residual --resamples 1e5");
    assert_simulated(&residual, "speed.boot_se", 0.415_456_05);
    assert_simulated(&residual, "prediction.boot_se", 15.530_500_6);
    assert_simulated(
        &report("regression cars --scheme wild --resamples 1e5"),
        "intercept.boot_se",
        5.732_346_9,
    );
}

#[test]
fn rank_deficient_resamples_are_counted_and_saved() {
    // A line needs two distinct x. The chance of drawing only the first four rows or only the last:
    let (folder, chance) = (Folder::new(), 0.8f64.powi(5) + 0.2f64.powi(5));
    let found =
        folder.report("regression 'x = c(1, 1, 1, 1, 2); y = c(3, 1, 4, 1, 5)' --save all.csv");
    found.assert_near("undefined", 1e4 * chance, 4.0 * (1e4 * chance * (1.0 - chance)).sqrt());
    assert!(
        found.has_note("rank-deficient")
            && found.get("loocv").is_null()
            && found.has_note("undefined-cv")
    );
    assert_eq!(folder.read("all.csv").lines().count(), 10_001);
    // Resamples without the far row are ill-conditioned, but have a fit.
    let far =
        report("regression 'x = c(1:19, 1e4); y = c(1:9, 1:10, 9)' --degree 2 --resamples 500");
    far.assert_near("undefined", 0.0, 0.0);
}

/// glmnet with thresh = 1e-22.
#[test]
fn the_lasso_matches_glmnet() {
    let near =
        |found: &Report, key, wanted: f64| _ = found.assert_near(key, wanted, 1e-6 * wanted.abs());
    let all = report("regression mtcars --y mpg --lasso 0.3 --folds 32 --resamples 2");
    for (key, wanted) in [
        ("intercept.estimate", 32.181_565_17),
        ("vs.estimate", 0.021_825_161),
        ("disp.estimate", 0.0),
        ("loocv", 8.948_273_21),
        ("cv", 8.948_273_21),
    ] {
        near(&all, key, wanted);
    }
    let first_rows: Vec<_> = include_str!("../../assets/data/mtcars.csv").lines().take(9).collect();
    let wide = Folder::new()
        .with("a.csv", first_rows.join("\n"))
        .report("regression a.csv --y mpg --lasso 0.05 --resamples 200");
    near(&wide, "drat.estimate", 5.213_065_39);
    near(&wide, "undefined", 0.0);
    near(
        &report("regression cars --degree 4 --lasso 0.01 --resamples 2"),
        "speed^3.estimate",
        -0.006_506_294_6,
    );
}

/// 2,000 thresholded residual resamples refitted by glmnet; the tolerances are four of their errors.
#[test]
fn the_lasso_s_bootstrap_matches_a_plain_one() {
    report("regression --example lasso")
        .assert_near("threshold", 0.568_004_8, 1e-6)
        .assert_near("hp.selected", 0.8225, 0.04)
        .assert_near("qsec.selected", 0.043, 0.02)
        .assert_near("wt.boot_se", 0.824, 0.06)
        .assert_near("wt.boot_lower", -5.97, 0.2);
}

#[test]
fn bad_input_is_refused_by_cause() {
    let cases = [
        ("mtcars", "--y is needed"),
        ("cars --x sped", "did you mean `speed`"),
        ("cars --x 'speed, 2 * speed'", "collinear"),
        ("mtcars --x am --y mpg --degree 2", "too few distinct values"),
        ("'x = c(1, 2, 4); y = c(2, 1, 7)' --degree 2", "more than 3 rows"),
        ("cars --x 'log(speed - 4)'", "on line 2"),
        ("cars --x 'mean(speed)'", "one value for each row"),
        ("cars --x 'speed - mean(speed)' --at 3", "whole column"),
        ("mtcars --x wt,hp --y mpg --at 3", "each of: wt, hp"),
        ("cars --folds 51", "too many"),
        ("cars --lasso -1", "negative"),
        ("cars --lasso 1 --scheme pairs", "fails for the lasso"),
        ("cars --resamples 1e14", "--memory"),
    ];
    assert_refused("regression", &cases);
}

#[test]
fn the_point_of_prediction_is_in_the_columns_own_units() {
    let fit = |line: &str| report(&format!("regression {line} --resamples 2")).number("mean.fit");
    let data = "'x = 1:6; y = c(2, 5, 4, 9, 7, 12); g = rep(c(\"a\", \"b\"), 3); b = rep(0:1, 3)'";
    let with = |group| fit(&format!("{data} --x 'log(x), {group}' --at 5,1"));
    assert!((with("g") - with("b")).abs() < 1e-12);
    assert!((fit("cars --x 'speed, speed^2' --y dist") - fit("cars --degree 2")).abs() < 1e-9);
}
