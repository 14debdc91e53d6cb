//! What holds for every topic in the registry, and for each of its examples.

use std::fmt::Write;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use buffon::engine::{Context, Detail, Example, Kind, Request, Run, Setting, Settings, Simulation};
use buffon::engine::{Status, Topic};
use buffon::export::{Outcome, json, text};
use buffon::plot::Look;
use buffon::task::Task;
use buffon::topics::TOPICS;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use crate::support::{Folder, report_of};

pub fn examples() -> impl Iterator<Item = (&'static Topic, &'static Example)> {
    TOPICS.iter().flat_map(|&topic| topic.examples.iter().map(move |example| (topic, example)))
}

pub fn start(run: &Run, figures: bool) -> Box<dyn Simulation> {
    let context = Context { seed: run.seed, memory: 1 << 30, figures, task: Task::default() };
    (run.topic.build)(&run.settings, &context).unwrap()
}

pub fn run_of(topic: &'static Topic, example: &Example) -> Run {
    Run { topic, settings: Settings::resolve(topic, Some(example), &[]).unwrap(), seed: 5 }
}

#[test]
fn every_example_runs_and_its_command_gives_the_same_report() {
    let folder = Folder::new();
    for (topic, example) in examples() {
        let first = folder.report(&format!("{} --example {}", topic.name, example.name));
        assert_eq!(first.0["status"], "done", "{}", first.0["command"]);
        let command = first.0["command"].as_str().unwrap();
        assert_eq!(folder.report(command.strip_prefix("buffon run ").unwrap()), first);
    }
}

#[test]
fn every_topic_runs_with_no_arguments_and_fits_an_ascii_terminal() {
    for topic in TOPICS {
        let folder = Folder::new();
        let output = folder.command(topic.name).env("LC_ALL", "C").env("COLUMNS", "60").output();
        let text = String::from_utf8(output.unwrap().stdout).unwrap();
        let (page, _) = text.rsplit_once("buffon run").unwrap();
        assert!(page.is_ascii() && page.lines().all(|line| line.len() <= 60), "{page}");
    }
}

#[test]
fn every_example_saves_a_table_and_a_stopped_run_reproduces() {
    let folder = Folder::new();
    for (topic, example) in examples() {
        let line = format!("{} --example {} --stop-after 40", topic.name, example.name);
        let stopped = folder.report(&format!("{line} --save rows.csv"));
        let command = stopped.0["command"].as_str().unwrap().replacen("buffon", "", 1);
        assert_eq!(
            report_of(&folder.command(&(command + " --format json")).output().unwrap()),
            stopped
        );
        let mut rows = csv::Reader::from_path(folder.path("rows.csv")).unwrap();
        assert!(!rows.headers().unwrap().is_empty(), "{line}");
        assert!(rows.records().all(|row| row.is_ok()), "{line}");
    }
}

#[test]
fn threads_slices_reports_and_figures_change_no_number() {
    let pools = [1, 2, 7].map(|n| rayon::ThreadPoolBuilder::new().num_threads(n).build().unwrap());
    let (mut random, task) = (Xoshiro256PlusPlus::seed_from_u64(1), Task::default());
    for (topic, example) in examples() {
        let run = run_of(topic, example);
        let mut finish = |figures: bool, is_sliced: bool| {
            let mut simulation = start(&run, figures);
            let stop =
                (20 * simulation.stride() + 7).max(2_500).min(200 * simulation.stride() + 2_300);
            let mut status = Status::More;
            while status == Status::More && simulation.steps() < stop {
                let left = stop - simulation.steps();
                let slice =
                    if is_sliced { random.random_range(0..=simulation.steps() + 2) } else { left };
                status = simulation.advance(slice.min(left), &task).unwrap();
                let detail = *[Detail::Live, Detail::Exact].choose(&mut random).unwrap();
                if is_sliced {
                    simulation.report(&Request { detail, focus: None }, &task);
                }
            }
            let report = simulation.report(&Request::default(), &task);
            json::report(&Outcome::new(
                run.clone(),
                report,
                simulation.steps(),
                status == Status::Done,
            ))
        };
        let plain = pools[0].install(|| finish(false, false));
        assert_eq!(pools[1].install(|| finish(true, true)), plain);
        assert_eq!(pools[2].install(|| finish(false, true)), plain);
    }
}

/// Values at and past the edges of what a setting takes.
fn extremes(setting: &Setting) -> Vec<String> {
    let words = |text: &str| text.split('|').map(str::to_owned).collect::<Vec<_>>();
    let numbers = "0|-1|1|5e-324|1e-300|0.9999999999999999|1e15|1e300|-1e300|inf";
    match setting.kind {
        Kind::Flag => words("true|false"),
        Kind::Count { min, max } => {
            [min, min + 1, max.min(1 << 32), max].map(|count| count.to_string()).into()
        }
        Kind::Number { .. } => words(numbers),
        Kind::Numbers { .. } => words(&format!("{numbers}|1,1|-inf,inf|1e308,-1e308|2:300")),
        Kind::Choice(choices) | Kind::Choices(choices) => words(&choices.join("|")),
        Kind::Expression => words(
            "0|0/0|1/0|x|1e308 * x|c()|1:1e7|mean(x) / 0|max(x)|normal(0, 0)|normal(1e308, 1e308)|\
             bernoulli(0)|poisson(1e15)|gamma(1e-300, 1)|x ~ t(1e-9)|x ~ normal(x, 1e300)",
        ),
        Kind::Text | Kind::Repeated => words("0|1|,|;|=|x=|x=1e308|x=nan|1,1;1,1|é|1e308,1e308"),
        Kind::Data | Kind::Files => words(
            "x = c(1)|x = c(7, 7, 7)|x = c(NA, NA)|x = c(1e308, -1e308, 0)|x = c(1, 2); y = c(0, 0)|.",
        ),
    }
}

/// Builds, steps and draws a run, cancelling it if it is slow. Returns how it went wrong.
fn fault(run: Run) -> Option<&'static str> {
    let (task, (sender, ended)) = (Task::default(), channel());
    let context = Context { seed: run.seed, memory: 20_000_000, figures: true, task: task.clone() };
    std::thread::spawn(move || {
        if let Ok(mut simulation) = (run.topic.build)(&run.settings, &context) {
            for steps in [0, 1, 30] {
                let status = simulation.advance(steps, &context.task);
                let report = simulation.report(&Request::default(), &context.task);
                text::report(&Outcome::new(run.clone(), report, 0, false), 40, Look::default());
                if status != Ok(Status::More) || context.task.is_cancelled() {
                    break;
                }
            }
        }
        sender.send(())
    });
    let result = ended.recv_timeout(Duration::from_millis(50)).or_else(|_| {
        task.cancel();
        ended.recv_timeout(Duration::from_secs(30))
    });
    result.err().map(|error| if error == RecvTimeoutError::Timeout { "hangs" } else { "panics" })
}

#[test]
fn extreme_settings_never_panic_or_hang() {
    let (mut random, mut faults) = (Xoshiro256PlusPlus::seed_from_u64(2), String::new());
    for &topic in TOPICS {
        let declared = (topic.settings)();
        let values: Vec<_> = (declared.iter())
            .flat_map(|setting| extremes(setting).into_iter().map(|value| (setting.name, value)))
            .collect();
        let pairs = (0..40).map(|_| values.sample(&mut random, 2).collect::<Vec<_>>());
        let cases: Vec<_> = values.iter().map(|value| vec![value]).chain(pairs).collect();
        for case in cases {
            let typed: Vec<_> = case.iter().map(|(name, value)| (*name, value.as_str())).collect();
            let over = |example| Settings::resolve(topic, Some(example), &typed).ok();
            let valid: Vec<_> = topic.examples.iter().filter_map(over).collect();
            let Some(settings) = valid.choose(&mut random).cloned() else { continue };
            let run = Run { topic, settings, seed: random.random() };
            if let Some(fault) = fault(run.clone()) {
                writeln!(faults, "{fault}: {}", run.command(&Default::default(), Some(31)))
                    .unwrap();
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
}
