//! Permutation tests against enumerations in R.

use crate::support::{assert_refused, report};

const SAMPLES: &str = "permute 'x = c(1.1, 2.2, 3.3, 4.4, 9.1); y = c(0.5, 1.5, 1.7, 2.5, 2.9, 0.1, 3.5)' --scheme pool";

/// The listed p-value is exact, and one from fewer draws than arrangements is within its error.
#[track_caller]
fn assert_p(line: &str, arrangements: u32, wanted: f64) {
    let listed = report(line);
    listed.assert_near("p_value", wanted, 1e-11).assert_near(
        "permutations",
        arrangements.into(),
        0.0,
    );
    let drawn = report(&format!("{line} --resamples {}", arrangements - 1));
    drawn.assert_near("p_value", wanted, 4.5 * drawn.number("mcse"));
    assert!(listed.get("exact") == true && drawn.get("exact") == false);
}

/// R: combn(12, 5), and ks.test.
#[test]
fn pooled_statistics_of_every_kind_are_exact() {
    for (stat, extreme) in [("median(x) - median(y)", 80), ("var(x) / var(y)", 163)] {
        let line = format!("{SAMPLES} --stat '{stat}' --alternative greater");
        assert_p(&line, 792, f64::from(extreme) / 792.0);
    }
    assert_p(SAMPLES, 792, 94.0 / 792.0);
    assert_p(&format!("{SAMPLES} --stat 'ks(x, y)'"), 792, 0.434_343_434_343);
}

/// R: cor.test(exact = TRUE).
#[test]
fn shuffles_give_the_exact_rank_tests() {
    let pairs = "permute 'x = c(1, 2, 3, 4, 5, 6, 7); y = c(2, 1, 4, 3, 7, 5, 6)' --scheme shuffle";
    for (method, p) in [("spearman", 0.034_126_984_127), ("kendall", 0.069_047_619_047_6)] {
        assert_p(&format!("{pairs} --stat 'cor(x, y, method = \"{method}\")'"), 5040, p);
    }
}

#[test]
fn shuffling_two_labels_is_pooling() {
    let data = "v = c(1.1, 2.2, 3.3, 4.4, 9.1, 0.5, 1.5, 1.7, 2.5, 2.9, 0.1, 3.5); \
                g = c(1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2)";
    let stat = "--stat 'mean(v[g == 1]) - mean(v[g == 2])' --scheme shuffle";
    assert_p(&format!("permute '{data}' {stat}"), 792, 94.0 / 792.0);
    assert_p(&format!("permute '{data}' --group g"), 792, 94.0 / 792.0);
}

/// Only the 3! orders of whole groups part them as widely as the data do.
#[test]
fn three_samples_can_be_pooled() {
    let line = "permute 'a = c(1, 2); b = c(5, 6); d = c(9, 10)' --scheme pool";
    assert_p(&format!("{line} --stat 'mean(a)^2 + mean(b)^2 + mean(d)^2'"), 720, 6.0 / 90.0);
}

/// One of the ten differences is 0 and the rest are positive.
#[test]
fn swapping_pairs_is_flipping_their_signs() {
    let pairs = report("permute --example paired");
    assert!(!pairs.assert_near("p_value", 4.0 / 1024.0, 0.0).has_note("sign-flips"));
    let differences = "permute 'd = c(1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4)' --scheme swap";
    assert!(report(differences).assert_near("p_value", 4.0 / 1024.0, 0.0).has_note("sign-flips"));
}

/// Of the 780 pairs from 1 to 40, 400 sum to 41 or more.
#[test]
fn a_small_group_in_a_large_pool() {
    let middle: Vec<String> = (2..40).map(|value| value.to_string()).collect();
    let line = format!("permute 'x = c(1, 40); y = c({})' --scheme pool", middle.join(", "));
    assert_p(&format!("{line} --alternative greater"), 780, 400.0 / 780.0);
}

#[test]
fn rounding_breaks_no_tie_and_makes_none() {
    let p = |data: &str, stat: &str| {
        let line = format!("permute '{data}' --stat '{stat}' --scheme pool --alternative greater");
        report(&line).number("p_value")
    };
    for stat in ["mean(x) - mean(y)", "median(x) - median(y)", "sum(x) / sum(y)"] {
        assert_eq!(p("x = c(1000.1, 1000.2); y = c(1000.3, 1000.0)", stat), 4.0 / 6.0);
        assert_eq!(
            p("x = c(1000000000.003, 1000000000.002); y = c(1e9, 1000000000.001)", stat),
            1.0 / 6.0
        );
        assert_eq!(p("x = c(3e-20, 4e-20); y = c(1e-20, 2e-20)", stat), 1.0 / 6.0);
    }
}

#[test]
fn a_drawn_p_value_is_never_zero() {
    let found = report("permute faithful --scheme shuffle --alternative greater --resamples 999");
    assert!(found.assert_near("p_value", 0.001, 1e-15).has_note("few-hits"));
}

/// One of the six deals puts both zeros in x and both ones in y, and one the reverse: 0/0.
#[test]
fn undefined_permutations_are_counted() {
    let found = report("permute 'x = c(0, 1); y = c(1, 0)' --scheme pool --stat 'sd(x) / sd(y)'");
    assert!(found.assert_near("undefined", 2.0, 0.0).has_note("undefined-resamples"));
}

#[test]
fn an_unclear_test_is_refused() {
    let cases = [
        ("permute sleep", "--scheme is needed"),
        ("permute chickwts --value weight --group feed", "--levels"),
        ("permute sleep --scheme shuffle --stat 'mean(drug1) - mean(drug2)'", "cannot change"),
        ("permute sleep --scheme pool --stat 'mean(drug1)'", "two columns"),
        ("permute mtcars --scheme swap --stat 'mean(mpg + hp + wt)'", "two columns"),
        ("permute mtcars --shuffle hp --stat 'cor(mpg, wt)'", "does not use"),
    ];
    assert_refused("", &cases);
}
