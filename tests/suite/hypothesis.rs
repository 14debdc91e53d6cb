//! The hypothesis tests: p-values against R's, and quick decisions against p-values.

use buffon::random::Stream;
use buffon::stats::hypothesis::Alternative::{Greater, Less, TwoSided};
use buffon::stats::hypothesis::{Batch, Design, Outcome, Samples, TESTS, Test};
use buffon::task::Task;

/// A skewed sample that R can make exactly, rounded to a step to give ties.
fn sample(n: usize, key: usize, step: f64) -> Vec<f64> {
    let value = |i: usize| {
        let u = ((i * i * key + 7 * i) % 1009) as f64 / 1009.0;
        let value = 3.0 * u * u - 0.7 + i as f64 / 4096.0;
        if step > 0.0 { (value / step + 0.5).floor() * step } else { value }
    };
    (1..=n).map(value).collect()
}

fn outcome(test: &Test, design: &Design, x: &[f64], y: &[f64]) -> Outcome {
    let task = Task::default();
    let samples = Samples::new(Batch::new(x, 1, 0.0), Batch::new(y, 1, 0.0), &task);
    test.rule(design).outcomes(&samples)[0]
}

#[test]
fn p_values_match_r() {
    for line in include_str!("../reference/hypothesis.csv").lines().skip(2) {
        let (name, numbers) = line.split_once(',').unwrap();
        let numbers: Vec<f64> = numbers.split(',').map(|n| n.parse().unwrap()).collect();
        let (n, n2, step) = (numbers[0] as usize, numbers[1] as usize, numbers[2]);
        let y: Vec<f64> = sample(n2, 101, step).iter().map(|y| 0.75 * y).collect();
        for (alternative, &p) in [TwoSided, Less, Greater].into_iter().zip(&numbers[4..]) {
            let design = Design { n, n2, null: 0.5, alternative, alpha: 0.05 };
            let found = outcome(Test::named(name).unwrap(), &design, &sample(n, 37, step), &y);
            // R sums Kolmogorov's series only to 10⁻⁶, and its first term alone below 1.
            let tolerance = if name == "ks" && n * n2 >= 10_000 { 1e-4 } else { 1e-7 };
            let is_close = (found.p_value - p).abs() <= tolerance * p + 1e-14;
            assert!(is_close || p.is_nan() && found.p_value.is_nan(), "{line}: {found:?}");
            let gap = (found.statistic - numbers[3]).abs();
            assert!(alternative != TwoSided || gap <= 1e-9 * numbers[3].abs(), "{line}: {found:?}");
        }
    }
}

#[test]
fn trials_side_by_side_decide_as_their_own_p_values_do() {
    let (task, mut stream) = (Task::default(), Stream::new(1, 0));
    let designs = [(3, 4, 0.3), (6, 6, 1.0 / 32.0), (13, 29, 0.1), (64, 50, 0.6), (150, 90, 0.05)];
    for ((n, n2, alpha), levels) in designs.into_iter().flat_map(|d| [(d, 5), (d, 1 << 40)]) {
        let trials = Batch::width(n + n2);
        let mut draw = |count| -> Vec<f64> {
            (0..count).map(|_| stream.below(levels) as f64 / (levels - 1) as f64).collect()
        };
        let (x, y) = (draw(n * trials), draw(n2 * trials));
        let samples =
            Samples::new(Batch::new(&x, trials, 0.25), Batch::new(&y, trials, 0.0), &task);
        for (test, alternative) in
            TESTS.iter().flat_map(|t| [TwoSided, Less, Greater].map(|a| (t, a)))
        {
            let null = if test.name == "variance" { 0.1 } else { 0.75 };
            let rule = test.rule(&Design { n, n2, null, alternative, alpha });
            let mut decisions = vec![0.0; trials];
            rule.decide(&samples, &mut decisions);
            for (trial, decision) in decisions.into_iter().enumerate() {
                let [x, y] = [&x, &y]
                    .map(|all| all[trial..].iter().step_by(trials).copied().collect::<Vec<_>>());
                let alone = Samples::new(Batch::new(&x, 1, 0.25), Batch::new(&y, 1, 0.0), &task);
                let Outcome { statistic, p_value } = rule.outcomes(&alone)[0];
                let rejects =
                    if rule.has_p_value() { p_value <= alpha + 1e-13 } else { statistic > 5.0 };
                let found = (decision == 1.0, decision.is_nan());
                assert_eq!(found, (rejects, statistic.is_nan()), "{} {x:?} {y:?}", test.name);
            }
        }
    }
}

#[test]
fn constant_samples_leave_tests_undefined() {
    let design = Design { n: 4, n2: 4, null: 0.1, alternative: TwoSided, alpha: 0.05 };
    let undefined = |y: f64| -> Vec<_> {
        let is_undefined =
            |test: &&Test| outcome(test, &design, &[0.1; 4], &[y; 4]).statistic.is_nan();
        TESTS.iter().filter(is_undefined).map(|test| test.name).collect()
    };
    assert_eq!(
        undefined(0.3),
        ["t", "wilcoxon", "sign", "pooled", "welch", "f", "shapiro", "skewness"]
    );
    assert!(undefined(0.1).contains(&"mann-whitney"));
}

#[test]
fn a_large_offset_changes_no_statistic() {
    let (x, y) = (sample(12, 37, 0.25), sample(9, 101, 0.25));
    let far = |values: &[f64]| values.iter().map(|value| value + 1e9).collect::<Vec<_>>();
    for test in &TESTS {
        let design = Design { n: 12, n2: 9, null: 0.5, alternative: TwoSided, alpha: 0.05 };
        let moved =
            Design { null: if test.name == "variance" { 0.5 } else { 1e9 + 0.5 }, ..design };
        let (near, far) =
            (outcome(test, &design, &x, &y), outcome(test, &moved, &far(&x), &far(&y)));
        assert!((near.statistic - far.statistic).abs() < 1e-5, "{}", test.name);
    }
}
