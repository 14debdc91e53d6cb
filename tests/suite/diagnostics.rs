//! Chain diagnostics against R's posterior 1.4.

use buffon::stats::diagnostics::{
    Summarizer, Summary, Trouble, rank_histograms, variances_by_iteration,
};
use buffon::task::Task;

/// Chain c starts at c/4 and moves by `step(x, u)`, with u from Park and Miller's generator
/// (a = 48271, seed 1), which is one line in R too.
fn chains(count: usize, length: usize, step: fn(f64, f64) -> f64) -> Vec<Vec<f64>> {
    let mut state = 1_u64;
    let mut chain = |number: usize| {
        let mut x = number as f64 / 4.0;
        let draw = |_| {
            state = state * 48_271 % 2_147_483_647;
            x = step(x, state as f64 / 2_147_483_647.0);
            x
        };
        (0..length).map(draw).collect()
    };
    (1..=count).map(&mut chain).collect()
}

fn slices(chains: &[Vec<f64>]) -> Vec<&[f64]> {
    chains.iter().map(Vec::as_slice).collect()
}

fn summary(chains: &[Vec<f64>]) -> Summary {
    Summarizer::new(chains.len(), chains.first().map_or(0, Vec::len), 1, &[0.05])
        .summarize(&slices(chains), &Task::default())
        .unwrap()
}

fn numbers(s: &Summary) -> [f64; 9] {
    let (q5, mcse) = (s.quantiles[0], s.mcse_mean);
    [s.mean, s.sd, q5, mcse, s.ess_bulk, s.ess_tail, s.rhat, s.rhat_split, s.rhat_classic]
}

/// R: mean, sd, quantile(x, 0.05), mcse_mean, ess_bulk, ess_tail, rhat, rhat_basic, and
/// rhat_basic(split = FALSE).
#[test]
fn equal_posterior_to_seven_digits() {
    for (chains, wanted) in [
        (
            chains(4, 1000, |_, u| u),
            "0.5057775 0.2898412 0.046472479 0.0044277393 4188.1073 4097.5618 1.0006513 1.0006366 1.0004319",
        ),
        (
            chains(3, 101, |x, u| 0.5 * x + u),
            "1.0002563 0.34184564 0.45921122 0.034307717 95.790809 187.85848 1.0082992 1.007298 0.99654307",
        ),
        (
            chains(1, 400, |x, u| 0.9 * x + u),
            "4.8683528 0.83206536 3.6382866 0.14956428 29.43005 42.476561 1.0607618 0.99792697 NaN",
        ),
        (
            chains(5, 3000, |x, u| x + (u - 0.5)),
            "4.4550055 11.672482 -9.8001365 4.6175716 6.6048399 15.835313 2.0785848 2.2026386 2.0975102",
        ),
        (
            chains(4, 20001, |x, u| if u < 0.6 { x } else { 0.8 * x + u }),
            "3.9971917 0.2014754 3.6818866 0.0034332988 3455.9784 6687.9533 1.0021095 1.0022473 1.0000445",
        ),
        (
            chains(4, 500, |x, u| (0.5 * x + 8.0 * u).floor()),
            "6.982 2.6773607 3 0.1003649 700.91629 1075.9856 1.0033146 1.0030917 0.99998935",
        ),
        (
            chains(2, 600, |_, u| 1.0 / (u - 0.5)),
            "2.2280043 61.602616 -16.925413 1.780535 1130.4204 1121.4177 1.0008047 1.0005291 1.0016014",
        ),
        (
            chains(4, 1000, |x, u| u - 0.9 * x),
            "0.26587877 0.65948845 -0.81531014 0.0054941654 14408.24 1521.1238 1.00137 0.9990809 0.99955328",
        ),
        (
            chains(2, 7, |_, u| u),
            "0.47834294 0.31566359 0.055278959 0.12886912 6 6 1.0698081 1.0263015 0.92777377",
        ),
    ] {
        let found = numbers(&summary(&chains));
        for (found, wanted) in found.iter().zip(wanted.split(' ')) {
            let wanted: f64 = wanted.parse().unwrap();
            let close = (found - wanted).abs() <= 1e-7 * wanted.abs();
            assert!(close || found.is_nan() && wanted.is_nan(), "{found} is not {wanted}");
        }
        let shared = Summarizer::new(chains.len(), chains[0].len(), 100, &[0.05]);
        let from_table = numbers(&shared.summarize(&slices(&chains), &Task::default()).unwrap());
        assert_eq!(from_table.map(f64::to_bits), found.map(f64::to_bits));
    }
}

#[test]
fn a_stuck_chain_has_no_rhat_or_ess() {
    let mut draws = chains(4, 100, |_, u| u);
    draws[2].fill(0.1);
    let all_stuck = chains(4, 100, |_, _| 0.1);
    for (draws, trouble) in [(draws, Trouble::Stuck(2)), (all_stuck, Trouble::Constant)] {
        let summary = summary(&draws);
        assert_eq!(summary.trouble, Some(trouble));
        assert!(summary.mean.is_finite() && numbers(&summary)[3..].iter().all(|x| x.is_nan()));
    }
}

#[test]
fn missing_a_rare_event_is_not_being_stuck() {
    let mut hits = chains(4, 200, |_, u| f64::from(u < 0.02));
    hits[0].fill(0.0);
    assert!(summary(&hits).mcse_mean > 0.0);
}

#[test]
fn alternating_draws_have_a_capped_ess() {
    let ess = summary(&chains(4, 1000, |x, u| u - 0.9 * x)).ess_bulk;
    assert!((ess / (4000.0 * 4000_f64.log10()) - 1.0).abs() < 1e-12);
}

#[test]
fn few_or_bad_draws_give_a_reason() {
    for length in 0..6 {
        assert_eq!(summary(&chains(2, length, |_, u| u)).trouble, Some(Trouble::TooShort));
    }
    assert_eq!(summary(&[]).trouble, Some(Trouble::TooShort));
    for bad in [f64::NAN, f64::INFINITY] {
        let mut draws = chains(2, 51, |_, u| u);
        draws[1][25] = bad;
        assert_eq!(summary(&draws).trouble, Some(Trouble::NotFinite));
    }
}

#[test]
fn a_large_offset_costs_no_accuracy() {
    let near = summary(&chains(4, 500, |_, u| (9.0 * u).floor()));
    let far = summary(&chains(4, 500, |_, u| (9.0 * u).floor() + 1e9));
    for index in [1, 3, 4, 6, 7, 8] {
        assert!((numbers(&far)[index] / numbers(&near)[index] - 1.0).abs() < 1e-6, "{index}");
    }
}

#[test]
fn rank_histograms_part_chains_that_never_meet() {
    let found =
        rank_histograms(&[&[1.0, 2.0, 3.0, 4.0], &[8.0, 7.0, 6.0, 5.0]], 2, &Task::default());
    assert_eq!(found.unwrap(), [[1.0, 0.0], [0.0, 1.0]]);
}

#[test]
fn the_history_of_rhat_ends_at_the_split_rhat() {
    let draws = chains(3, 1200, |x, u| 0.9 * x + u);
    let last = *variances_by_iteration(&slices(&draws)).last().unwrap();
    assert!((last.rhat() - summary(&draws).rhat_split).abs() < 1e-12);
}

#[test]
fn cancelling_stops_a_summary() {
    let task = Task::default();
    task.cancel();
    assert!(
        Summarizer::new(2, 100, 1, &[])
            .summarize(&slices(&chains(2, 100, |_, u| u)), &task)
            .is_err()
    );
}
