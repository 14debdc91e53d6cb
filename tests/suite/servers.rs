//! Manners on a shared machine: signals, pipes, full disks, links and limits.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Folder, Report, refusal_of};

const DATA: &str = "chain,x\n1,0.3\n1,0.1\n1,0.7\n1,0.2\n2,0.5\n2,0.9\n2,0.4\n2,0.6\n";

/// Runs a line of shell in which `buffon` is the binary.
fn shell(folder: &Folder, line: &str) -> Output {
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("buffon() {{ \"$0\" \"$@\"; }}; {line}"));
    command.arg(env!("CARGO_BIN_EXE_buffon")).current_dir(folder.path("")).output().unwrap()
}

fn files(folder: &Folder) -> usize {
    fs::read_dir(folder.path("")).unwrap().count()
}

/// Signals a command after longer and longer waits, until it got far enough to say something.
fn signalled(folder: &Folder, words: &str, signal: Signal) -> Output {
    let attempt = |wait| {
        let mut command = folder.command(words);
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(wait));
        kill_process(Pid::from_child(&child), signal).unwrap();
        child.wait_with_output().unwrap()
    };
    let mut outputs = [100, 500, 2_000, 10_000].into_iter().map(attempt);
    outputs.find(|output| output.stdout.len() + output.stderr.len() > 0).unwrap()
}

#[test]
fn a_signal_prints_a_partial_result_that_reproduces() {
    for signal in [Signal::INT, Signal::TERM] {
        let folder = Folder::new();
        let output =
            signalled(&folder, "run needle --draws 1e14 --format json --save a.csv", signal);
        assert_eq!((output.status.code(), files(&folder)), (Some(130), 0));
        let partial = Report(serde_json::from_slice(&output.stdout).unwrap());
        assert_eq!(partial.0["status"], "partial");
        let command = partial.0["command"].as_str().unwrap();
        assert_eq!(folder.report(command.strip_prefix("buffon run ").unwrap()), partial);
    }
}

#[test]
fn an_interrupted_shard_prints_nothing() {
    let words = "run needle --draws 1e14 --seed 1 --shard 1/2";
    let output = signalled(&Folder::new(), words, Signal::TERM);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(130), 0));
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    for words in ["run needle", "run needle --format json", "man", "completions bash", "--help"] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = Folder::new().command(words).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn a_full_disk_is_named_and_leaves_the_old_file() {
    let folder = Folder::new().with("rows.csv", "old");
    let output = shell(&folder, "ulimit -f 20; buffon run needle --draws 1e5 --save rows.csv");
    assert!(refusal_of(&output).contains("cannot write `rows.csv`"));
    assert_eq!((folder.read("rows.csv"), files(&folder)), ("old".to_owned(), 1));
    if let Ok(full) = File::options().write(true).open("/dev/full") {
        let output = folder.command("run needle").stdout(full).output().unwrap();
        assert!(refusal_of(&output).contains("no space left"));
    }
}

#[test]
fn an_input_is_never_overwritten_under_any_name() {
    let folder = Folder::new().with("data.csv", DATA);
    symlink("data.csv", folder.path("soft.csv")).unwrap();
    fs::hard_link(folder.path("data.csv"), folder.path("hard.csv")).unwrap();
    let lines = [
        "data.csv --save ./data.csv",
        "data.csv --save soft.csv",
        "soft.csv --save data.csv",
        "data.csv --save hard.csv",
        "- --save data.csv < data.csv",
        "'d*a.csv' --save data.csv",
    ];
    for line in lines {
        assert!(
            refusal_of(&shell(&folder, &format!("buffon run diagnose {line}"))).contains("input")
        );
    }
    assert_eq!(folder.read("data.csv"), DATA);
}

#[test]
fn saving_keeps_a_link_and_the_permissions() {
    let folder = Folder::new().with("rows.csv", "old");
    fs::set_permissions(folder.path("rows.csv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("rows.csv", folder.path("link.csv")).unwrap();
    folder.report("needle --draws 3 --save link.csv");
    assert_eq!(folder.read("rows.csv").lines().count(), 4);
    assert_eq!(fs::metadata(folder.path("rows.csv")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_shell_reproduces_a_command_with_any_characters_in_it() {
    for name in ["it's $(a) `b` \\ !.csv", "--draws.csv", "-a.csv", "\u{1b}[2J\r\u{9b}.csv"] {
        let folder = Folder::new().with(name, DATA);
        let first =
            folder.command("run diagnose --format json --").arg(name).output().unwrap().stdout;
        let report: serde_json::Value = serde_json::from_slice(&first).unwrap();
        let command = report["command"].as_str().unwrap();
        assert!(!command.contains(char::is_control));
        assert_eq!(
            shell(&folder, &command.replace("diagnose", "diagnose --format json")).stdout,
            first
        );
    }
}

/// The draws would fit as numbers, but a pipe's text is held too.
#[test]
fn piped_chains_that_pass_the_memory_limit_are_refused_and_not_cut() {
    let row = |draw: usize| format!("{:.100}\n", (draw % 7) as f64);
    let folder = Folder::new().with("a.csv", (0..30_000).map(row).collect::<String>());
    let line = "buffon run diagnose --memory 2500k --threads 1 --format json";
    assert!(shell(&folder, &format!("{line} a.csv")).status.success());
    let longer = format!("cat a.csv a.csv | {line} -");
    assert!(refusal_of(&shell(&folder, &longer)).contains("standard input needs more"));
}

/// Sixteen of any of these samples would pass the cap.
#[cfg(target_os = "linux")]
#[test]
fn fewer_threads_work_at_once_where_memory_is_short() {
    let folder = Folder::new();
    for line in [
        "estimate 'X ~ uniform(0, 1)[1e7]; mean(X)'",
        "sampling --population 'uniform(0, 1)' --n 1e7",
        "power --test t --population 'uniform(0, 1)' --n 1e7",
        "coverage --population 'uniform(0, 1)' --n 1e7 --intervals student",
    ] {
        let capped = format!("ulimit -d 1000000; buffon run {line} --draws 16 --threads 16");
        let output = shell(&folder, &format!("{capped} --format json"));
        assert!(output.status.success(), "{line}: {output:?}");
    }
    let line = "estimate 'X ~ uniform(0, 1)[1e5]; mean(X)' --draws 99";
    assert_eq!(folder.report(&format!("{line} --threads 4 --memory 10M")), folder.report(line));
}

/// macOS does not let these limits be lowered so far.
#[cfg(target_os = "linux")]
#[test]
fn each_limit_is_refused_under_a_memory_cap_of_1_gb() {
    let folder = Folder::new();
    File::create(folder.path("huge.csv")).unwrap().set_len(600_000_000).unwrap();
    let folder = folder.with("long.csv", "x\n".to_owned() + &"1\n2\n".repeat(500_000));
    let cases = [
        // The values alone would fit, but not the copies that reading and diagnosing take.
        ("jackknife long.csv --stat 'mean(x)' --memory 12M".to_owned(), "--memory"),
        ("diagnose long.csv --memory 12M".to_owned(), "--memory"),
        (format!("estimate '{}1'", "1 + ".repeat(2_600)), "10,000"),
        (format!("estimate '{}1{}'", "(".repeat(201), ")".repeat(201)), "200"),
        ("estimate 'X ~ normal(0, 1)[10000001]; max(X)'".to_owned(), "limit"),
        ("needle --draws 2e15".to_owned(), "limit"),
        ("bootstrap law --stat 'mean(gpa)' --resamples 1e8".to_owned(), "--memory"),
        ("bootstrap huge.csv --stat 'mean(x)'".to_owned(), "--memory"),
    ];
    for cap in ["-v", "-d"] {
        let run = |line: &str| shell(&folder, &format!("ulimit {cap} 1000000; buffon run {line}"));
        for (line, limit) in &cases {
            assert!(refusal_of(&run(line)).contains(limit), "{line}");
        }
        let thinned = crate::support::report_of(&run(
            "mcmc '-x^2' --init x=0 --draws 1e9 --stop-after 9 --format json",
        ));
        assert!(thinned.0["command"].as_str().unwrap().contains("--thin"));
    }
}
