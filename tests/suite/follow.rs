//! `diagnose --follow`, on files that the test writes between its steps.

use std::io::Write;

use buffon::engine::{Context, Request, Settings, Simulation, Status};
use buffon::report::Report;
use buffon::task::Task;

use crate::support::Folder;

const CHAINS: [&str; 2] = [
    include_str!("../../assets/data/chains/schools-1.csv"),
    include_str!("../../assets/data/chains/schools-2.csv"),
];

struct Watch {
    folder: Folder,
    simulation: Box<dyn Simulation>,
}

impl Watch {
    fn new(files: &[&str]) -> Self {
        let folder = Folder::new();
        let paths: Vec<String> =
            files.iter().map(|name| folder.path(name).display().to_string()).collect();
        let mut typed: Vec<(&str, &str)> =
            paths.iter().map(|path| ("files", path.as_str())).collect();
        typed.push(("follow", "true"));
        let topic = buffon::topics::named("diagnose").unwrap();
        let context = Context { seed: 1, memory: 1 << 30, figures: true, task: Task::default() };
        let simulation =
            (topic.build)(&Settings::resolve(topic, None, &typed).unwrap(), &context).unwrap();
        Self { folder, simulation }
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.folder.path(name), text).unwrap();
    }

    fn append(&self, name: &str, text: &str) {
        let file = std::fs::File::options().append(true).create(true).open(self.folder.path(name));
        file.unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn poll(&mut self) -> (Status, Report) {
        let task = Task::default();
        let mut statuses =
            std::iter::repeat_with(|| self.simulation.advance(u64::MAX, &task).unwrap());
        let status = statuses.find(|status| *status != Status::More).unwrap();
        (status, self.simulation.report(&Request::default(), &task))
    }

    fn number(&mut self, key: &str) -> f64 {
        self.poll().1.find(key).unwrap().number()
    }
}

/// A file as it stood after this many lines. Its draws start on line 204.
fn first_lines(text: &str, lines: usize) -> String {
    text.split_inclusive('\n').take(lines).collect()
}

#[test]
fn a_run_is_followed_from_before_its_files_exist_to_its_end() {
    let mut watch = Watch::new(&["a.csv", "b.csv"]);
    assert!(watch.poll().1.summary.contains("does not exist yet"));
    watch.write("a.csv", &first_lines(CHAINS[0], 58));
    assert!(watch.poll().1.summary.contains("warm-up (10 of 151)"));
    watch.write("a.csv", first_lines(CHAINS[0], 224).trim_end());
    let (status, report) = watch.poll();
    assert_eq!((status, watch.number("draws")), (Status::Waiting, 20.0));
    assert!(report.notes.iter().any(|note| note.code == "unfinished-row"));
    assert!(report.summary.starts_with("Provisional"));
    watch.write("a.csv", CHAINS[0]);
    for piece in CHAINS[1].as_bytes().chunks(997) {
        watch.append("b.csv", std::str::from_utf8(piece).unwrap());
        watch.poll();
    }
    let whole = watch.folder.report("diagnose a.csv b.csv");
    assert_eq!(
        (watch.poll().0, watch.number("max_rhat")),
        (Status::Done, whole.number("max_rhat"))
    );
}

#[test]
fn a_restart_drops_the_earlier_draws() {
    let mut watch = Watch::new(&["*.csv"]);
    assert!(watch.poll().1.summary.contains("no file matches"));
    // Shorter, then longer, then of another model.
    for (text, draws) in [
        (first_lines(CHAINS[0], 303), 100.0),
        (first_lines(CHAINS[0], 213), 10.0),
        (first_lines(CHAINS[1], 403), 200.0),
        (String::new(), 0.0),
        ("a,b\n1,2\n3,4\n".to_owned(), 2.0),
    ] {
        watch.write("a.csv", &text);
        assert_eq!(watch.number("draws"), draws);
    }
    assert_eq!(watch.number("a.mean"), 2.0);
}

#[test]
fn a_restart_of_the_same_length_refreshes_the_table() {
    let mut watch = Watch::new(&["a.csv"]);
    for (text, mean) in [("x\n1\n2\n", 1.5), ("x\n30\n40\n", 35.0)] {
        watch.write("a.csv", text);
        assert_eq!(watch.number("x.mean"), mean);
    }
}
