//! A run split with `--shard` and joined with `buffon merge`.

use std::process::Output;

use serde_json::Value;

use crate::every_topic::{examples, run_of, start};
use crate::support::{Folder, refusal, refusal_of, report_of};

/// Writes shard `index` of a run to `INDEX.json`.
fn shard(folder: &Folder, line: &str, index: u64, count: u64) {
    let output = folder.run(&format!("{line} --shard {index}/{count}"));
    assert!(output.status.success(), "{line}: {output:?}");
    std::fs::write(folder.path(&format!("{index}.json")), output.stdout).unwrap();
}

fn merge(folder: &Folder, indices: impl IntoIterator<Item = u64>) -> Output {
    let files: Vec<_> = indices.into_iter().map(|index| format!("{index}.json")).collect();
    folder.command(&format!("merge {} --format json", files.join(" "))).output().unwrap()
}

/// Counts and text exactly, and other numbers to 12 digits. A difference of two numbers, such as a
/// bias, has the digits of those numbers.
fn agree(merged: &Value, whole: &Value) -> bool {
    match (merged, whole) {
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| agree(a, b))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b))
        }
        _ if merged.is_f64() && whole.is_f64() => {
            let (a, b) = (merged.as_f64().unwrap(), whole.as_f64().unwrap());
            (a - b).abs() <= 1e-12 * b.abs() + 1e-14
        }
        _ => merged == whole,
    }
}

#[track_caller]
fn assert_merges(folder: &Folder, line: &str, count: u64) {
    (1..=count).for_each(|index| shard(folder, line, index, count));
    let (merged, whole) = (report_of(&merge(folder, (1..=count).rev())), folder.report(line));
    assert!(agree(&merged.0, &whole.0), "{:#}\n{:#}", merged.0, whole.0);
}

#[test]
fn every_example_merges_to_the_unsplit_run_or_is_refused() {
    let folder = Folder::new();
    for (topic, example) in examples() {
        let (line, run) =
            (format!("{} --example {}", topic.name, example.name), run_of(topic, example));
        if start(&run, false).divisible().is_some() && !run.settings.has("precision") {
            assert_merges(&folder, &line, 3);
        } else {
            assert!(!TRIALS.contains(&topic.name) || run.settings.has("precision"), "{line}");
            assert!(refusal(&format!("{line} --shard 1/3")).contains("--shard"));
        }
    }
}

const TRIALS: [&str; 10] = [
    "needle",
    "estimate",
    "transform",
    "sampling",
    "coverage",
    "power",
    "bootstrap",
    "jackknife",
    "permute",
    "regression",
];

#[test]
fn a_power_study_in_8_shards_merges_to_the_unsplit_result() {
    let study = "power --test t,wilcoxon,sign --n 10,20 --effect 0:1:0.5 --draws 20_001 --seed 7";
    assert_merges(&Folder::new(), study, 8);
}

#[test]
fn a_run_long_enough_to_change_its_sampler_merges_too() {
    assert_merges(&Folder::new(), "estimate 'X ~ gamma(2.5, 1); X' --draws 2.2e6 --seed 4", 3);
}

#[test]
fn changed_data_are_refused() {
    let line = "bootstrap a.csv --stat 'median(x)' --resamples 5000";
    let folder = Folder::new().with("a.csv", "x\n1\n4\n2\n8\n5\n");
    assert_merges(&folder, line, 2);
    let folder = folder.with("a.csv", "x\n1\n4\n2\n9\n5\n");
    assert!(refusal_of(&merge(&folder, [1, 2])).contains("data have changed"));
    shard(&folder, line, 2, 2);
    assert!(refusal_of(&merge(&folder, [1, 2])).contains("data differ"));
}

#[test]
fn there_may_be_more_shards_than_blocks() {
    assert_merges(&Folder::new(), "needle --draws 9000", 5);
    assert_merges(&Folder::new(), "needle --draws 10", 2);
}

#[test]
fn undefined_and_infinite_tallies_survive() {
    for model in ["X ~ normal(0, 1); log(X)", "X ~ poisson(1); 1 / X"] {
        assert_merges(&Folder::new(), &format!("estimate '{model}' --draws 1e5"), 2);
    }
}

#[test]
fn the_merged_report_has_figures() {
    let folder = Folder::new();
    (1..=2).for_each(|index| shard(&folder, "needle", index, 2));
    let text = folder.command("merge 1.json 2.json").output().unwrap().stdout;
    assert!(String::from_utf8(text).unwrap().contains("Running π"));
}

#[test]
fn missing_and_repeated_shards_are_named() {
    let folder = Folder::new().with("4.json", "");
    [1, 3, 9].into_iter().for_each(|index| shard(&folder, "needle", index, 9));
    assert!(refusal_of(&merge(&folder, [1, 3, 4, 9])).contains("missing shards 2,4-8 of 9"));
    assert!(refusal_of(&merge(&folder, [1, 3, 1])).contains("shard 1/9 is repeated"));
}

#[test]
fn shards_of_different_runs_are_refused() {
    let folder = Folder::new();
    shard(&folder, "needle --draws 1e5", 1, 2);
    let others =
        [("--draws 2e5", 2, "`draws`"), ("--draws 1e5 --seed 2", 2, "seeds"), ("", 3, "numbers")];
    for (settings, count, cause) in others {
        shard(&folder, &format!("needle {settings}"), 2, count);
        assert!(refusal_of(&merge(&folder, [1, 2])).contains(cause), "{cause}");
    }
    shard(&folder, "needle --draws 100_000 --threads 1", 2, 2);
    assert!(merge(&folder, [1, 2]).status.success());
}

#[test]
fn a_shard_that_is_not_whole_is_refused() {
    let folder = Folder::new();
    shard(&folder, "needle", 1, 1);
    let whole = folder.read("1.json");
    let report = folder.report("needle").0.to_string();
    let cases = [
        (whole[..whole.len() / 2].to_owned(), "cut short"),
        (whole.replace("\"tallies\": \"", "\"tallies\": \"AAAA"), "damaged"),
        (whole.replace("\"format\": 1", "\"format\": 2"), "format 2"),
        (report, "is a report"),
    ];
    for (text, cause) in cases {
        assert!(refusal_of(&merge(&Folder::new().with("1.json", text), [1])).contains(cause));
    }
}

#[test]
fn shards_of_an_earlier_version_merge_only_with_each_other() {
    let folder = Folder::new();
    let age = |name: &str| {
        let aged = folder.read(name).replace(env!("CARGO_PKG_VERSION"), "0.0.0");
        std::fs::write(folder.path(name), aged).unwrap();
    };
    for index in 1..=2 {
        shard(&folder, "needle --draws 1e5", index, 2);
    }
    age("1.json");
    assert!(refusal_of(&merge(&folder, [1, 2])).contains("versions of buffon differ"));
    age("2.json");
    assert_eq!(report_of(&merge(&folder, [1, 2])), folder.report("needle --draws 1e5"));
}

#[test]
fn a_shard_needs_a_seed_and_a_fixed_length() {
    let output = Folder::new().command("run needle --shard 1/2").output().unwrap();
    assert!(refusal_of(&output).contains("--seed"));
    assert!(refusal("estimate --precision 0.01 --shard 1/2").contains("--precision"));
    for share in ["0/2", "3/2", "1", "1/0", "-1/2"] {
        assert!(refusal(&format!("needle --shard {share}")).contains("I/N"));
    }
}

/// A change that breaks this test has changed the format, the streams or needle's tally.
#[test]
fn a_shard_of_format_1_merges_with_a_new_one() {
    let fixture = include_str!("../fixtures/shards/needle-2-of-2.json");
    let folder = Folder::new().with("2.json", fixture.replace("0.1.0", env!("CARGO_PKG_VERSION")));
    shard(&folder, "needle --draws 1e5", 1, 2);
    assert_eq!(report_of(&merge(&folder, [1, 2])), folder.report("needle --draws 1e5"));
}

/// Each fixture is the only shard of a run by version 0.1.0. A change that breaks this test has changed a
/// tally's layout, the length of a block, or the streams.
#[test]
fn stored_shards_of_every_topic_merge_to_the_run_that_they_name() {
    for topic in &TRIALS[1..] {
        let path = format!("{}/tests/fixtures/shards/{topic}.json", env!("CARGO_MANIFEST_DIR"));
        let folder = Folder::new().with("1.json", std::fs::read(path).unwrap());
        let merged = report_of(&merge(&folder, [1])).0;
        let line = merged["command"].as_str().unwrap().trim_start_matches("buffon run ");
        let whole = folder.report(line).0;
        assert!(agree(&merged, &whole), "{merged:#}\n{whole:#}");
    }
}
