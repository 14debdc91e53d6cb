//! Every example and every lesson step fits the screen, figure by figure.

use buffon::engine::Status;
use buffon::lesson::Lesson;
use buffon::plot::Glyphs;
use buffon::topics::TOPICS;
use buffon::tui::Start;

use crate::screen::Screen;

/// The lines that end in a sign that text was cut. A note may be, since it says where the rest is.
fn cut_lines(text: &str) -> Vec<&str> {
    let is_cut = |line: &&str| {
        let pairs = line.chars().zip(line.chars().skip(1));
        let mut signs = pairs.filter(|(_, sign)| matches!(sign, '…' | '~'));
        signs.any(|(before, _)| before != ' ') || line.contains("shows the rest")
    };
    text.lines().filter(|line| !line.starts_with(" ! ")).filter(is_cut).collect()
}

/// Finishes the run once, and looks at each of its panes on each of the screens.
fn clipped(screens: &mut [Screen; 2]) -> Vec<String> {
    screens[0].reach = u64::MAX;
    let snapshot = screens[0].press("f").progress().unwrap();
    assert_eq!(snapshot.status, Status::Done);
    let (panes, mut found) =
        (snapshot.report.figures.len() + snapshot.report.tables.len(), Vec::new());
    for screen in screens {
        screen.press("f").receive(Ok(snapshot.clone()));
        for size in [(80, 24), (160, 48)] {
            screen.size = size;
            for _ in 0..panes {
                found.extend(cut_lines(&screen.text()).into_iter().map(String::from));
                screen.press("]");
            }
        }
    }
    found
}

fn screens(topic: &str, start: &Start) -> [Screen; 2] {
    [Glyphs::Braille, Glyphs::Ascii].map(|glyphs| Screen::of(topic, &[], glyphs, start.clone()))
}

#[test]
fn no_example_is_clipped() {
    let mut found = Vec::new();
    for topic in TOPICS {
        let mut screens = screens(topic.name, &Start::Run { stop_after: None });
        for example in topic.examples {
            let lines = clipped(&mut screens);
            found.extend(lines.into_iter().map(|line| format!("{}: {line}", example.name)));
            screens.iter_mut().for_each(|screen| _ = screen.press("e↓⏎"));
        }
    }
    found.dedup();
    // Its model is longer than a third of the small screen's column, and Enter shows it whole.
    found.retain(|line| !line.starts_with("change-point:   "));
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn no_lesson_is_clipped() {
    for lesson in Lesson::built_in().unwrap() {
        let mut screens = screens("needle", &Start::Lesson(lesson.clone().into()));
        for step in &lesson.steps {
            for screen in &mut screens {
                screen.size = (80, 24);
                assert_eq!(cut_lines(&screen.text()), [""; 0]);
            }
            assert_eq!(clipped(&mut screens), [""; 0], "{}: {}", lesson.name, step.title);
            screens.iter_mut().for_each(|screen| _ = screen.press("⇟"));
        }
    }
}
