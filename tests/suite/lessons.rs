//! Lesson files: reading, checking and appending.

use std::path::Path;

use buffon::engine::Pace;
use buffon::lesson::{Lesson, Screen, append};
use buffon::report::Report;
use buffon::task::Task;

use crate::support::{Folder, refusal_of};

const FIXTURE: &str = include_str!("../fixtures/lesson-format-1.md");

fn mistake(step: &str) -> String {
    Lesson::parse("a.md", None, &format!("# Title\n\n## Step\n{step}")).unwrap_err().message
}

fn append_to(path: &Path) -> buffon::error::Result<usize> {
    let run = &Lesson::parse("fixture", None, FIXTURE)?.steps[0].run;
    let report = &Report { summary: "# 2 * 3\n## of <b>".to_owned(), ..Report::default() };
    append(
        path,
        &Screen { run, report, stop_after: Some(7), figure: None, row: None, pace: Pace::Full },
    )
}

#[test]
fn every_built_in_claim_holds() {
    for lesson in Lesson::built_in().unwrap() {
        assert!(lesson.steps.iter().any(|step| !step.claims.is_empty()), "{}", lesson.name);
        for step in &lesson.steps {
            let verdicts = step.check(1 << 30, &Task::default());
            for verdict in verdicts.map_err(|(line, error)| lesson.blame(line, error)).unwrap() {
                assert!(verdict.holds, "{}: {verdict:?}", lesson.name);
            }
        }
    }
}

#[test]
fn format_1_is_read_however_it_is_saved() {
    let windows = format!("\u{feff}{}", FIXTURE.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [FIXTURE.as_bytes(), windows.as_bytes(), &utf16] {
        let lesson = Lesson::read(&Folder::new().with("a.md", bytes).path("a.md")).unwrap();
        let [full, least] = &lesson.steps[..] else { panic!("{lesson:?}") };
        assert_eq!((&*lesson.title, &*full.title), ("蒲丰投针", "Every part"));
        let prose = "Some *prose*:\n- an item: not a directive\n\n```r\nmean(runif(10))\n```";
        assert_eq!((&*full.prose, &*full.conclusion), (prose, "The conclusion."));
        assert_eq!((full.run.seed, full.stop_after, full.line), (3, Some(5000), 21));
        assert_eq!(full.prediction.as_deref(), Some("How many cross?"));
        assert_eq!((full.pace, least.pace, least.run.seed), (Pace::Rate(2.5), Pace::Full, 1));
        let verdicts = full.check(1 << 30, &Task::default()).unwrap();
        assert_eq!(verdicts.iter().filter(|verdict| verdict.holds).count(), 2);
    }
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    let cases = [
        ("buffon needle", "line 3: this step has no command"),
        ("```\nbuffon nedle\n```", "line 5: there is no topic `nedle`; did you mean"),
        ("```\nbuffon needle --draws 0\n```", "line 5: --draws"),
        ("```\nbuffon needle --length '1\n```", "line 5: the command has a quotation mark"),
        ("```\nbuffon needle --save a.csv\n```", "line 5: unexpected argument '--save'"),
        ("```\nbuffon needle; touch a\n```", "line 5: there is no topic `needle;`"),
        ("```\nbuffon needle\n```\n- clam: pi > 3", "line 7: `clam` is not one of"),
        ("```\nbuffon needle\n```\nclaim: pi > 3", "line 7: write each"),
        ("```\nbuffon needle\n```\n\n- pace: 0", "line 8: a pace is"),
        ("```\nbuffon needle\n```\n```\nbuffon needle\n```", "line 8: a step has one command"),
    ];
    for (step, wanted) in cases {
        assert!(mistake(step).starts_with(&format!("a.md, {wanted}")), "{}", mistake(step));
    }
    let newer = Lesson::parse("a.md", None, &FIXTURE.replace("lesson: 1", "lesson: 2"));
    assert!(newer.unwrap_err().message.contains("format 2"));
}

#[test]
fn a_check_exits_3_for_a_false_claim_and_2_for_a_mistake() {
    let check = |text: &str| {
        Folder::new().with("a.md", text).command("lesson a.md --check").output().unwrap()
    };
    assert_eq!(check(FIXTURE).status.code(), Some(0));
    let failed = check(&FIXTURE.replace("draws = 5000", "draws = 4"));
    assert_eq!(failed.status.code(), Some(3));
    let text = String::from_utf8(failed.stdout).unwrap();
    assert!(text.contains("line 27: FAILS: draws = 4 (draws is 5,000)"), "{text}");
    assert!(refusal_of(&check(&FIXTURE.replace("draws =", "drams ="))).contains("mean `draws`"));
    assert!(refusal_of(&check(&FIXTURE.replace("running", "9"))).contains("line 25"));
}

#[test]
fn appending_keeps_every_byte_and_gives_the_same_run() {
    let before = FIXTURE.trim_end().replace('\n', "\r\n");
    let folder = Folder::new().with("old.md", &before);
    assert_eq!(append_to(&folder.path("old.md")), Ok(3));
    assert!(folder.read("old.md").starts_with(&before));
    let steps = Lesson::read(&folder.path("old.md")).unwrap().steps;
    assert_eq!(steps[2].run.settings, steps[0].run.settings);
    assert_eq!((steps[2].run.seed, steps[2].stop_after, steps[2].pace), (3, Some(7), Pace::Full));
    assert_eq!([1, 2].map(|_| append_to(&folder.path("new.md"))), [Ok(1), Ok(2)]);
}

#[test]
fn appending_leaves_other_files_alone() {
    let files: [(_, &[u8]); 4] = [
        ("data.csv", b"# comment\nx,y\n1,2\n"),
        ("latin.md", b"# caf\xe9\n"),
        ("open.md", b"# Title\n<!-- never closed\n"),
        ("wrong.md", b"## No command\n"),
    ];
    for (name, bytes) in files {
        let folder = Folder::new().with(name, bytes);
        assert!(append_to(&folder.path(name)).is_err(), "{name}");
        assert_eq!(std::fs::read(folder.path(name)).unwrap(), bytes);
    }
}

#[test]
fn paths_start_from_the_lesson_and_stay_right_when_appended_elsewhere() {
    let text = "## Mine\n```\nbuffon diagnose draws.csv\n```\n- claim: draws = 4\n\
        ## Bundled\n```\nbuffon diagnose schools\n```";
    let folder = Folder::new().with("a.md", text).with("draws.csv", "x\n1\n5\n2\n3\n");
    std::fs::create_dir(folder.path("next")).unwrap();
    for step in Lesson::read(&folder.path("a.md")).unwrap().steps {
        assert!(step.check(1 << 30, &Task::default()).unwrap().iter().all(|each| each.holds));
        let (run, report) = (&step.run, &Report::default());
        let screen =
            Screen { run, report, stop_after: None, figure: None, row: None, pace: Pace::Auto };
        append(&folder.path("next/b.md"), &screen).unwrap();
    }
    let appended = folder.read("next/b.md");
    assert!(appended.contains("diagnose ../draws.csv ") && appended.contains("diagnose schools "));
}

#[test]
fn with_no_terminal_a_lesson_is_a_handout() {
    let output = Folder::new().with("a.md", FIXTURE).command("lesson a.md").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.contains("How many cross?\n\n```sh\nbuffon run needle --length 1 --draws 1e4"));
}
