//! Finite chains against closed forms.

use crate::support::{Folder, assert_refused, report};

#[test]
fn visits_settle_on_the_stationary_law_within_their_error() {
    let found = report("markov --matrix '[[0.9, 0.1], [1/2, 1/2]]' --draws 1e6");
    // With switching chances a and b, m·Var is ab(2 − a − b)/(a + b)³.
    let mcse = (0.07_f64 / 0.216 / 1e6).sqrt();
    found.assert_near("1.stationary", 5.0 / 6.0, 1e-15).assert_near("1.mcse", mcse, 1e-12);
    found.assert_near("1.visited", 5.0 / 6.0, 4.0 * mcse).assert_near("period", 1.0, 0.0);
    assert_eq!(found.get("irreducible"), true);
}

#[test]
fn the_correction_balances_the_target() {
    let proposal = "markov --matrix '0.2,0.7,0.1; 0.3,0.3,0.4; 0.8,0.1,0.1' --draws 1e6";
    assert_eq!(report(proposal).get("reversible"), false);
    let found = report(&format!("{proposal} --target 1,2,5"));
    assert_eq!(found.get("reversible"), true);
    found.assert_near("3.stationary", 0.625, 1e-15).assert_near("from 1.to_2", 0.6, 1e-15);
    found.assert_near("3.visited", 0.625, 4.0 * found.number("3.mcse"));
    // Σᵢⱼ min(wᵢQᵢⱼ, wⱼQⱼᵢ)/Σw.
    found.assert_near("acceptance", 3.7 / 8.0, 0.004);
}

#[test]
fn the_ehrenfest_urn_is_binomial_with_period_two() {
    let found = report("markov --example ehrenfest");
    found.assert_near("period", 2.0, 0.0).assert_near("3.stationary", 6.0 / 16.0, 1e-15);
}

#[test]
fn a_reducible_chain_has_a_stationary_law_only_with_one_closed_class() {
    let two = report("markov --example ruin");
    assert!(two.get("1.stationary").is_null() && two.has_note("not-unique"));
    let one = report("markov --matrix '0.5,0.5; 0,1'");
    assert!(one.get("irreducible") == false && one.has_note("transient"));
    one.assert_near("2.stationary", 1.0, 0.0);
    assert!(report("markov --matrix '0,1,0; 0,0,1; 1,0,0' --target 1,1,1").has_note("not-unique"));
}

#[test]
fn the_saved_walk_is_the_one_that_was_counted() {
    let folder = Folder::new();
    let found = folder.report("markov --example metropolis --draws 9000 --save walk.csv");
    let walk = folder.read("walk.csv");
    let visits = walk.lines().filter(|line| line.split(',').nth(1) == Some("3")).count();
    found.assert_near("3.visited", visits as f64 / 9000.0, 0.0);
}

#[test]
fn bad_chains_are_refused_by_cause() {
    let cases = [
        ("'0.9,0.2; 0.5,0.5'", "row 1 sums to 1.1"),
        ("'1,0; -0.5,1.5'", "row 2 has `-0.5`"),
        ("'0.5,0.5'", "square"),
        ("';'", "0 rows"),
        ("'1,0; 0,1' --target 1,2,3", "each of the 2 states"),
        ("'1,0; 0,1' --target 0,0", "positive weight"),
        ("'1,0; 0,1' --start 3", "from 1 to 2"),
    ];
    assert_refused("markov --matrix", &cases);
}
