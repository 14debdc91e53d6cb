//! The bootstrap, the jackknife and coverage, against R, SciPy and closed forms.

use std::fmt::Write;

use crate::support::{Folder, assert_refused, report};

const AM: &str = "mtcars --stat 'mean(mpg[am == 1]) - mean(mpg[am == 0])' --strata am";

/// A file with a column x of 1, 2, …, n.
fn counting(n: u32) -> Folder {
    let mut text = "x\n".to_owned();
    (1..=n).for_each(|x| writeln!(text, "{x}").unwrap());
    Folder::new().with("a.csv", text)
}

/// R's boot.ci with 100,000 resamples and jackknife influence values.
#[test]
fn intervals_are_those_of_r() {
    let found = report("bootstrap aircondit --intervals percentile,basic,bca --resamples 1e5");
    found.assert_near("acceleration", 0.093_798_073_883_9, 1e-12);
    for (end, wanted) in [
        ("basic.lower", 25.3),
        ("basic.upper", 169.5),
        ("percentile.lower", 46.7),
        ("percentile.upper", 190.8),
        ("bca.lower", 57.0),
        ("bca.upper", 225.0),
    ] {
        found.assert_near(end, wanted, 0.05 + 5.0 * found.number(&format!("{end}_mcse")));
    }
}

/// R's boot.ci, studentized, on the same column.
#[test]
fn the_nested_interval_is_that_of_r() {
    let found = report("bootstrap cars --stat 'mean(dist)' --intervals t --resamples 5000");
    found.assert_near("t.lower", 36.18, 0.6).assert_near("t.upper", 51.0, 0.8);
}

#[test]
fn monte_carlo_errors_match_the_spread_between_seeds() {
    const SEEDS: u32 = 30;
    let line = "bootstrap law --stat 'cor(lsat, gpa)' --intervals normal,percentile,bca";
    let runs: Vec<_> = (0..SEEDS).map(|seed| report(&format!("{line} --seed {seed}"))).collect();
    for key in ["se", "bias", "normal.lower", "percentile.lower", "bca.lower", "bca.upper"] {
        let all = |key: &str| {
            buffon::stats::Moments::of(&runs.iter().map(|run| run.number(key)).collect::<Vec<_>>())
        };
        let ratio = all(key).sd() / all(&format!("{key}_mcse")).mean();
        assert!((ratio - 1.0).abs() < 4.0 / f64::from(2 * SEEDS).sqrt(), "{key}: {ratio}");
    }
}

/// Within strata the ideal bootstrap gives √Σ(n − 1)s²/n², and the jackknife √Σs²/n.
#[test]
fn strata_and_groups_keep_their_sizes() {
    for data in [AM, "mtcars --value mpg --group am --levels 1.0,0"] {
        let found = report(&format!("bootstrap {data} --intervals bca --resamples 1e5"));
        found.assert_near("estimate", 7.244_939_271_26, 1e-10);
        found.assert_near("se", 1.852_831_243_89, 4.5 * found.number("se_mcse"));
        found.assert_near("acceleration", 0.001_853_829_454_69, 1e-12);
        report(&format!("jackknife {data}")).assert_near("se", 1.923_202_133_86, 1e-10);
    }
    let lone = report("bootstrap 'x = c(1, 2, 9); g = c(1, 1, 2)' --strata g");
    assert!(lone.has_note("lone-rows"));
    lone.assert_near("percentile.lower", 11.0 / 3.0, 1e-12);
}

#[test]
fn constant_data_have_no_spread_and_no_bca() {
    let found = report("bootstrap 'x = c(7.1, 7.1, 7.1, 7.1)'");
    found.assert_near("se", 0.0, 0.0).assert_near("bias", 0.0, 0.0);
    found.assert_near("percentile.lower", 7.1, 0.0).assert_near("percentile.upper", 7.1, 0.0);
    assert!(found.get("bca.lower").is_null() && found.has_note("degenerate"));
}

#[test]
fn a_flat_jackknife_gives_no_acceleration() {
    let found = report("bootstrap 'x = c(1, 4, 4, 4, 9)' --stat 'median(x)' --intervals bca");
    found.assert_near("acceleration", 0.0, 0.0).assert_near("bca.upper", 9.0, 0.0);
    assert!(found.has_note("flat-jackknife"));
}

#[test]
fn bca_works_with_fewer_resamples_than_rows() {
    let found = counting(300).report("bootstrap a.csv --intervals bca --resamples 199");
    found.assert_near("bca.lower", 150.5 - 1.96 * 5.0, 5.0);
}

/// The variance of 1, …, n is n(n + 1)/12.
#[test]
fn half_a_million_rows_take_linear_time_and_memory() {
    let (folder, se) = (counting(500_000), (500_001.0_f64 / 12.0).sqrt());
    folder.report("jackknife a.csv").assert_near("se", se, 1e-6).assert_near("bias", 0.0, 0.0);
    let line = "bootstrap a.csv --intervals bca --resamples 64 --threads 1 --memory 100MB";
    folder.report(line).assert_near("acceleration", 0.0, 1e-9).assert_near("se", se, 0.4 * se);
}

/// The first statistic has a shortcut and an exact jackknife; the same through `sort` has neither.
#[test]
fn a_slow_jackknife_is_grouped() {
    let (folder, line) = (counting(12_000), "bootstrap a.csv --intervals bca --resamples 20");
    let exact = folder.report(&format!("{line} --stat 'mean((x / 1e4)^40)'"));
    let grouped = folder.report(&format!("{line} --stat 'mean(sort(x / 1e4)^40)'"));
    assert!(grouped.has_note("grouped-jackknife") && !exact.has_note("grouped-jackknife"));
    grouped.assert_near("acceleration", exact.number("acceleration"), 0.003);
}

#[test]
fn bca_leaves_out_each_row_for_ranks_but_groups_for_ks() {
    let (folder, line) = (counting(30_000), "bootstrap a.csv --intervals bca --resamples 20");
    let is_grouped =
        |stat| folder.report(&format!("{line} --stat '{stat}'")).has_note("grouped-jackknife");
    assert!(is_grouped("ks(x, x + 900 * sin(x))"));
    assert!(!is_grouped("cor(x, sin(x), method = \"kendall\")"));
}

#[test]
fn constant_resamples_leave_the_t_interval_unbounded() {
    let found = report("bootstrap 'x = c(1, 1, 1, 1, 6)' --intervals t --resamples 2000");
    assert!(found.has_note("zero-se") && found.get("t.upper").is_null());
    assert!(found.number("t.lower").is_finite());
}

/// Three of the 27 resamples of three rows are constant.
#[test]
fn undefined_resamples_are_counted() {
    let found = report("bootstrap 'x = c(0.1, 0.2, 0.7); y = c(2, 1, 4)' --stat 'cor(x, y)'");
    found.assert_near("undefined", 10_000.0 / 9.0, 140.0);
    assert!(found.has_note("undefined-resamples") && found.number("se") > 0.0);
}

#[test]
fn a_large_offset_changes_no_variance() {
    let run = |data| report(&format!("bootstrap 'x = c({data})' --stat 'var(x)' --intervals bca"));
    let (near, far) =
        (run("0, 1, 2, 3, 7"), run("1e9, 1000000001, 1000000002, 1000000003, 1000000007"));
    for key in ["estimate", "se", "bias", "z0", "bca.upper"] {
        far.assert_near(key, near.number(key), 1e-6);
    }
}

/// R, from the definitions.
#[test]
fn the_jackknife_is_its_definition() {
    let law = report("jackknife law --stat 'cor(lsat, gpa)'");
    law.assert_near("se", 0.142_518_618_602_3, 1e-12).assert_near(
        "bias",
        -0.006_473_623_045_9,
        1e-12,
    );
    assert!(law.0["tables"]["influential"][0]["name"] == "line 2" && !law.has_note("not-smooth"));
    let mad = report("jackknife mtcars --stat 'mad(mpg)'");
    assert!(mad.assert_near("se", 0.412_738_372_217, 1e-11).has_note("not-smooth"));
    report("jackknife --example variance").assert_near("corrected", 664.060_816_326_5, 1e-8);
}

/// R, over all 3,003 subsets.
#[test]
fn the_delete_d_jackknife_lists_or_draws_its_subsets() {
    let line = "jackknife law --stat 'median(lsat)' --delete 5";
    let listed = report(line);
    listed.assert_near("se", 16.016_619_699_2, 1e-9).assert_near("bias", 14.517_482_517_5, 1e-9);
    assert!(listed.get("exact") == true && !listed.has_note("not-smooth"));
    let drawn = report(&format!("{line} --resamples 3000"));
    drawn.assert_near("se", 16.016_619_699_2, 4.5 * drawn.number("se_mcse"));
}

#[test]
fn bad_input_is_refused_with_its_remedy() {
    let cases = [
        ("bootstrap law", "--stat is needed"),
        ("bootstrap law --stat 3", "uses no column"),
        ("bootstrap law --stat gpa", "15 values"),
        ("bootstrap law --stat 'log(-mean(gpa))'", "undefined on the data"),
        ("bootstrap law --stat 'mean(gpa)' --resamples 1e14", "--memory"),
        ("bootstrap 'x = c(4)'", "at least 2"),
        ("bootstrap 'x = c(1, 2, 3); y = c(1, 2)' --stat 'mean(x) - mean(y)'", "--independent"),
        ("bootstrap chickwts --group feed --levels soybean,linsed", "did you mean `linseed`"),
        ("bootstrap mtcars --stat 'mean(diff(mpg))' --strata cyl", "order of the rows"),
        ("jackknife aircondit --delete 12", "at most 11"),
        ("coverage --stat 'mad(x)'", "--truth"),
        ("coverage --stat 'median(x)' --intervals student", "mean(x)"),
    ];
    assert_refused("", &cases);
}

#[test]
fn classical_intervals_are_exact_on_normal_data() {
    for (stat, interval) in [("mean(x)", "student"), ("var(x)", "chisq"), ("sd(x)", "chisq")] {
        let line = "coverage --population 'normal(3, 2)' --n 4 --level 0.9 --draws 1e5";
        let found = report(&format!("{line} --stat '{stat}' --intervals {interval}"));
        found.assert_near(&format!("{interval}.coverage"), 0.9, 0.0043);
        found.assert_near(&format!("{interval}.too_low"), 0.05, 0.0031);
    }
}

/// scipy.stats.bootstrap on 20,000 samples, and a NumPy simulation for Student's.
#[test]
fn bootstrap_intervals_cover_skewed_data_as_scipy_finds() {
    let found = report("coverage --population 'chisq(2)' --draws 8000");
    for (row, wanted) in
        [("student", 0.9189), ("percentile", 0.9043), ("basic", 0.8886), ("bca", 0.9124)]
    {
        found.assert_near(&format!("{row}.coverage"), wanted, 0.016);
    }
}

/// All five values are 0 with chance 0.8⁵, and all are 1 with chance 0.2⁵.
#[test]
fn undefined_intervals_are_counted_apart() {
    let found = report("coverage --population 'bernoulli(0.2)' --n 5 --resamples 99 --draws 2000");
    found.assert_near("bca.undefined", 656.0, 95.0).assert_near("percentile.undefined", 0.0, 0.0);
    assert!(found.has_note("undefined-trials"));
}

#[test]
fn a_cdf_of_the_data_ties_with_its_value_at_a_typed_number() {
    let se =
        |stat: &str| report(&format!("jackknife 'x = c(1, 4, 4, 7)' --stat '{stat}'")).number("se");
    assert_eq!(se("mean(pt(x / 3, 5) >= pt(4 / 3, 5))"), se("mean(x >= 4)"));
}

#[test]
fn equal_replicates_are_quoted_even_if_they_are_not_the_estimate() {
    let found = report("bootstrap 'x = 1:30' --stat '7 + min(diff(sort(x)))' --resamples 20");
    found.assert_near("estimate", 8.0, 0.0);
    assert_eq!(found.0["summary"], "Every resample so far gives 7.");
}
