//! The shortcuts against the general path, on the same rows.

use std::collections::HashMap;
use std::sync::Arc;

use super::*;
use crate::expr::{self, Compiler};
use crate::math::simd::at_every_level;
use crate::random::Stream;
use crate::task::Task;

/// Statistics of x, y and a code g, which all have shortcuts.
const STATISTICS: &[&str] = &[
    "mean(x)",
    "sum(x * y) / sum(x^2)",
    "var(x)",
    "cor(x, y)",
    "skewness(x) + kurtosis(y)",
    "mean(x > 1) + sd(log(abs(y)))",
    "mean(x[g == 0]) - mean(x[g == 1])",
    "var(log(y[y > 0])) * length(x[g == 1])",
    "mean((x[g > 0])[y[g > 0] > 0])",
    "median(x)",
    "iqr(y) + max(x) - min(x[g == 2])",
    "quantile(sqrt(y), 0.3)",
    "mean(x, trim = 0.2) + mean(y[g < 2], trim = 0.01)",
    "e = eigenvalues(x, y, g, x * y); e[1] / sum(e)",
    "mean(1 / g, trim = 0.4) + mean(log(y), trim = 0.1)",
    "mad(x) + median(y)",
    "quantile(abs(1 / g - quantile(1 / g, 0.2)), 0.55) + mad(sqrt(y[g == 1]))",
    "cor(x, y, method = 'spearman') + mean(x)",
    "cor(x[g < 2], log(y)[g < 2], method = 'spearman')",
    "cor(x, g, method = 'kendall')",
    "cor(sqrt(y + 1)[g > 0], x[g > 0], method = 'kendall')",
    "ks(x, g) + ks(y[g == 0], y[g == 1])",
    "ks(log(y + 1), x)",
];

/// Of samples with the given columns and lengths.
fn estimator(text: &str, samples: &[(&[&str], usize)]) -> Arc<Estimator> {
    let mut compiler = Compiler::new(1 << 30);
    let sample = |&(names, len): &(&[&str], usize)| {
        Sample::new(names.iter().map(|name| compiler.bind_input(name, len)).collect(), len)
    };
    let samples = samples.iter().map(sample).collect();
    let output = compiler.scalar(&expr::parse(text).unwrap()).unwrap().id;
    Arc::new(Estimator::new(compiler.graph, output, samples))
}

fn prepared(estimator: &Arc<Estimator>, columns: Columns) -> Data {
    Data::new(estimator, columns, &Task::default()).unwrap()
}

fn of_rows(text: &str, len: usize) -> Arc<Estimator> {
    estimator(text, &[(&["x", "y", "g"], len)])
}

/// x has ties and an offset or an outlier, y is mostly positive, and g is 0, 1 or 2.
fn table(rows: usize, seed: u64) -> Columns {
    let mut stream = Stream::new(seed, rows as u64);
    let mut x: Vec<f64> = (0..rows).map(|_| (stream.normal() * 8.0).round() / 10.0).collect();
    match seed % 3 {
        1 => x[rows / 2] = 1e9,
        2 => x.iter_mut().for_each(|x| *x += 1e6),
        _ => {}
    }
    let y = (0..rows).map(|_| stream.normal() + 1.5).collect();
    vec![vec![x.into(), y, (0..rows).map(|_| stream.below(3) as f64).collect()]]
}

#[track_caller]
fn assert_agree(quick: &[f64], general: &[f64], context: &str) {
    for (&a, &b) in quick.iter().zip(general) {
        let is_near = (a - b).abs() <= 1e-7 * b.abs() + 1e-9;
        assert!(a == b || is_near || a.is_nan() && b.is_nan(), "{context}: {a} against {b}");
    }
}

fn both_paths(data: &Data, batch: &impl Batch, lanes: usize) -> [Vec<f64>; 2] {
    assert!(data.estimator.shortcut.is_some() || data.rows(0) < 30);
    [Evaluator::new(&data.estimator, lanes), Evaluator::general(lanes)].map(|mut evaluator| {
        at_every_level(|| {
            let mut values = vec![0.0; lanes];
            evaluator.evaluate(data, batch, &mut values, &Task::default());
            values
        })
    })
}

fn cases(sizes: &[usize]) -> impl Iterator<Item = (&'static str, usize, u64)> {
    let seeded = sizes.iter().flat_map(|&rows| (0..3).map(move |seed| (rows, seed)));
    seeded.flat_map(|(rows, seed)| STATISTICS.iter().map(move |&text| (text, rows, seed)))
}

#[test]
fn bootstrap_shortcuts_equal_the_general_path() {
    for (text, rows, seed) in cases(&[3, 7, 40, 9000]) {
        let data = prepared(&of_rows(text, rows), table(rows, seed));
        let lanes = if rows > 100 { 2 + 6 * (seed as usize % 2) } else { 128 };
        let mut picks = Picks::new(&data.estimator, lanes);
        picks.draw(&mut Stream::new(seed, 0));
        let [quick, general] = both_paths(&data, &picks, lanes);
        assert_agree(&quick, &general, &format!("{text}, {rows}, {seed}"));
    }
}

#[test]
fn dealt_shortcuts_equal_the_general_path() {
    for ((text, rows, seed), deleted) in cases(&[9, 70]).flat_map(|case| [(case, 2), (case, 6)]) {
        let data = prepared(&of_rows(text, rows - deleted), table(rows, seed));
        let mut deals = Deals::new(&data, rows, Some(deleted), vec![[Some(0), None]]);
        deals.fill(None, &mut Stream::new(seed, 0));
        let [quick, general] = both_paths(&data, &deals, deals.lanes());
        assert_agree(&quick, &general, &format!("{text}, {rows} less {deleted}, {seed}"));
    }
}

#[test]
fn swapped_shortcuts_equal_the_general_path() {
    for (text, rows, seed) in cases(&[70]) {
        let data = prepared(&of_rows(text, rows), table(2 * rows, seed));
        let mut deals = Deals::new(&data, rows, None, vec![[Some(0), Some(rows)]]);
        deals.fill(None, &mut Stream::new(seed, 0));
        let [quick, general] = both_paths(&data, &deals, deals.lanes());
        assert_agree(&quick, &general, &format!("{text}, {seed}"));
    }
}

/// Only the jackknife has a shortcut for these.
const CENTRAL: &[&str] = &[
    "mean((x - mean(x))^2)",
    "sum((x - mean(x)) * (y - mean(y))) / sum((y - mean(y))^2)",
    "mean(((y - mean(y)) / sd(y))^3) + median(x)",
    "z = (log(y + 2) - mean(log(y + 2))) / sqrt(mean((y - mean(y))^2)); sum(3 * z^4)",
];

/// Compares the jackknife of one sample with the statistic on what is left.
fn assert_leaves_out(short: &Arc<Estimator>, columns: &Columns, sample: usize, context: &str) {
    assert!(short.for_jackknife().is_some() || short.rows() < 30, "{context}");
    let task = Task::default();
    let quick =
        LeaveOneOut::new(short, columns.clone(), sample, &task).unwrap().all(&task).unwrap();
    let mut gauge = Gauge::new(short);
    let without = |row: usize| {
        let mut rest = columns.clone();
        for column in &mut rest[sample] {
            *column = [&column[..row], &column[row + 1..]].concat().into();
        }
        gauge.estimate(&rest, &task).value
    };
    assert_agree(&quick, &Vec::from_iter((0..quick.len()).map(without)), context);
}

#[test]
fn the_quick_jackknife_equals_leaving_each_row_out() {
    let central = CENTRAL
        .iter()
        .flat_map(|&text| (0..9).map(move |seed| (text, 3 + seed * seed, seed as u64)));
    for (text, rows, seed) in cases(&[3, 4, 5, 6, 11, 27, 300]).chain(central) {
        let context = format!("{text}, {rows}, {seed}");
        assert_leaves_out(&of_rows(text, rows - 1), &table(rows, seed), 0, &context);
    }
}

#[test]
fn the_quick_jackknife_leaves_other_samples_whole() {
    let text = "ks(x, w) + cor(x, y, method = 'kendall') + cor(y, g, method = 'spearman') + mad(w)";
    for (seed, (m, n)) in (0..).zip([(4, 26), (40, 90), (200, 30), (64, 64)]) {
        let other = table(n, seed + 3).remove(0).remove(0);
        let columns = vec![table(m, seed).remove(0), vec![other]];
        for sample in 0..2 {
            let samples = [(&["x", "y", "g"][..], m + sample - 1), (&["w"][..], n - sample)];
            assert_leaves_out(&estimator(text, &samples), &columns, sample, &format!("{m}, {n}"));
        }
    }
}

/// From 65,537 rows on, columns are sorted by buckets and their medians found by brackets.
#[test]
fn long_columns_are_prepared_as_short_ones_are() {
    const ROWS: usize = 270_001;
    let text = "median(x) + quantile(log(y)[y > 0], 0.1) + mean(1 / g, trim = 0.4) + cor(x, y, method = 'spearman')";
    let (short, task) = (of_rows(text, ROWS - 1), Task::default());
    for seed in 0..3 {
        let columns = table(ROWS, seed);
        let quick =
            LeaveOneOut::new(&short, columns.clone(), 0, &task).unwrap().all(&task).unwrap();
        let rest = vec![columns[0].iter().map(|column| column[1..].into()).collect()];
        let general = Gauge::new(&short).estimate(&rest, &task).value;
        assert!(
            (quick[0] - general).abs() <= 1e-13 * general.abs(),
            "{} against {general}",
            quick[0]
        );
    }
}

#[test]
fn cancelled_data_are_not_handed_out() {
    let task = Task::default();
    task.cancel();
    assert!(Data::new(&of_rows("median(x)", 40), table(40, 0), &task).is_err());
    assert!(LeaveOneOut::new(&of_rows("ks(x, y)", 39), table(40, 0), 0, &task).is_err());
}

fn replicates(text: &str, x: &[f64], count: usize) -> Vec<f64> {
    let data = prepared(&estimator(text, &[(&["x"], x.len())]), vec![vec![x.into()]]);
    let (mut values, mut stream) = (vec![0.0; count], Stream::new(1, 0));
    Resampler::new(&data.estimator, count).fill(&data, &mut stream, &mut values, &Task::default());
    values
}

#[test]
fn a_constant_resample_has_a_variance_of_exactly_zero() {
    let variances = at_every_level(|| replicates("var(x)", &[0.1, 0.7, 1e9 + 0.3], 900));
    assert!(variances.iter().all(|&variance| variance == 0.0 || variance > 0.1));
    let zeros = variances.iter().filter(|&&variance| variance == 0.0).count() as f64;
    assert!((zeros - 100.0).abs() < 4.5 * (900.0_f64 * 8.0 / 81.0).sqrt());
}

/// On rising values, a resample whose tiles showed would have its first half far under its second.
#[test]
fn tiles_leave_no_trace_in_a_long_resample() {
    const N: usize = 10_000;
    let rising: Vec<f64> = (0..N).map(|row| row as f64).collect();
    let sd = N as f64 / 12f64.sqrt();
    for (text, mean, se) in [
        ("mean(x)", (N - 1) as f64 / 2.0, sd / 100.0),
        ("mean(x[1:5000]) - mean(x[5001:10000])", 0.0, sd / 50.0),
    ] {
        let found = crate::stats::Moments::of(&replicates(text, &rising, 800));
        assert!((found.mean() - mean).abs() < 4.5 * se / 800f64.sqrt(), "{text}");
        assert!((found.sd() / se - 1.0).abs() < 4.5 / 1600f64.sqrt(), "{text}");
    }
}

/// Short samples are drawn in pairs, with a last row alone if n is odd.
#[test]
fn short_samples_have_the_ideal_standard_error() {
    for n in [2, 3, 15, 32, 33] {
        let rising: Vec<f64> = (0..n).map(f64::from).collect();
        let (n, found) =
            (f64::from(n), crate::stats::Moments::of(&replicates("mean(x)", &rising, 20_000)));
        let se = ((n * n - 1.0) / 12.0 / n).sqrt();
        assert!((found.mean() - (n - 1.0) / 2.0).abs() < 4.5 * found.standard_error(), "{n}");
        assert!((found.sd() / se - 1.0).abs() < 4.5 / 200.0, "{n}");
    }
}

#[test]
fn every_deal_is_equally_likely() {
    for (rows, ones) in [(6, 3), (9, 2), (9, 6), (66, 1), (40, 2), (130, 129)] {
        let data = prepared(&of_rows("mean(x)", ones), table(rows, 0));
        let mut deals = Deals::new(&data, rows, Some(ones), vec![[None, Some(0)]]);
        let (mut stream, mut seen) = (Stream::new(4, 0), HashMap::<Vec<u32>, f64>::new());
        for _ in 0..40 {
            deals.fill(None, &mut stream);
            for lane in 0..deals.lanes() {
                let mut taken = Vec::new();
                deals.rows(0, lane, &mut taken);
                *seen.entry(taken).or_default() += 1.0;
            }
        }
        assert_eq!(deals.count(1000), Some(seen.len() as u64));
        let (expected, df) =
            ((40 * deals.lanes()) as f64 / seen.len() as f64, seen.len() as f64 - 1.0);
        let pearson: f64 = seen.values().map(|count| (count - expected).powi(2) / expected).sum();
        assert!(pearson < df + 4.5 * (2.0 * df).sqrt(), "{ones} of {rows}: {pearson} on {df}");
    }
}

#[test]
fn the_graph_tells_what_kind_of_statistic_it_is() {
    let of = |text| estimator(text, &[(&["x"], 9), (&["y"], 9)]);
    for text in ["mad(x)", "ks(x, y)", "mean(sort(x)[2:8])", "mean(x) - mean(c(x, y))"] {
        assert!(of(text).is_symmetric() && !of(text).is_linear(), "{text}");
    }
    for text in ["x[1]", "cor(x, y)", "mean(diff(x))", "sum(x * (1:9))"] {
        assert!(!of(text).is_symmetric() && !of(text).is_linear(), "{text}");
    }
    for text in
        ["ks(x, y)", "(mean(x) - mean(y))^2", "max(abs(x[1]), y[1]^2)", "abs(mean(x)) / sd(x)"]
    {
        assert!(of(text).is_distance(), "{text}");
    }
    for text in ["mean(x)^3", "var(x) / var(y)", "sum(x^2) / sum(y^2)", "-abs(mean(x))"] {
        assert!(!of(text).is_distance(), "{text}");
    }
    let roughness = ["max(c(sd(x), sd(y)))", "mad(x)", "sort(x)[5]", "quantile(y, 1)"];
    let (smooth, rough) = (Roughness::Smooth, Roughness::Quantile);
    assert_eq!(
        roughness.map(|text| of(text).roughness()),
        [smooth, rough, rough, Roughness::Extreme]
    );
}
