//! The explorer's state and drawing, with no terminal and no clock.

use buffon::engine::worker::{Snapshot, Update};
use buffon::engine::{Context, Pace, Request, Run, Settings, Status};
use buffon::lesson::Lesson;
use buffon::plot::text::width;
use buffon::plot::{Glyphs, Look};
use buffon::task::Task;
use buffon::topics::{self, TOPICS};
use buffon::tui::{App, Command, Errand, Input, Start};
use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::support::Folder;

const MEMORY: u64 = 1 << 28;

/// An explorer whose worker answers at once, having taken the steps that are due at full speed.
struct Screen {
    app: App,
    size: (u16, u16),
    /// The most steps that the worker takes.
    reach: u64,
    may_write: bool,
    copied: String,
}

impl Screen {
    fn of(topic: &str, typed: &[(&str, &str)], glyphs: Glyphs, start: Start) -> Self {
        let topic = topics::named(topic).unwrap();
        let run = Run { topic, settings: Settings::resolve(topic, None, typed).unwrap(), seed: 1 };
        let app = App::new(run, Pace::Auto, Look { glyphs, ..Look::default() }, start);
        let mut screen =
            Self { app, size: (80, 24), reach: 500, may_write: true, copied: String::new() };
        screen.work();
        screen
    }

    fn new(topic: &str, typed: &[(&str, &str)]) -> Self {
        Self::of(topic, typed, Glyphs::Braille, Start::Run { stop_after: None })
    }

    fn work(&mut self) -> &mut Self {
        let (order, task) = (self.app.order(), Task::default());
        let context =
            Context { seed: order.run.seed, memory: MEMORY, figures: true, task: task.clone() };
        let progress =
            (order.run.topic.build)(&order.run.settings, &context).and_then(|mut simulation| {
                let steps = order.motion.stop_at.unwrap_or(u64::MAX).min(self.reach);
                let status =
                    if steps > 0 { simulation.advance(steps, &task)? } else { Status::More };
                let report =
                    simulation.report(&Request { focus: order.focus, ..Request::default() }, &task);
                Ok(Snapshot {
                    report,
                    steps: simulation.steps(),
                    total: simulation.total(),
                    status,
                })
            });
        self.give(Input::Update(Box::new(Update { job: order.job, run: order.run, progress })));
        self
    }

    fn give(&mut self, input: Input) {
        for command in self.app.handle(input) {
            match command {
                Command::Errand(errand)
                    if self.may_write || matches!(*errand, Errand::Browse { .. }) =>
                {
                    self.give(errand.run(MEMORY));
                }
                Command::DrawSeed => self.give(Input::Seed(2)),
                Command::Copy(text) => self.copied = text,
                _ => {}
            }
        }
    }

    /// Letters are themselves; arrows, ⏎, ⇥, ⌫, ⎋, ⇞ and ⇟ are those keys; ∅ clears the line.
    fn press(&mut self, keys: &str) -> &mut Self {
        use KeyCode::*;
        let named =
            [Up, Down, Left, Right, Enter, Tab, Backspace, Esc, PageUp, PageDown, End, Delete];
        for key in keys.chars() {
            let code =
                "↑↓←→⏎⇥⌫⎋⇞⇟⇲⌦".chars().position(|each| each == key).map(|index| named[index]);
            let event = match key {
                '∅' => crossterm::event::KeyEvent::new(Char('u'), KeyModifiers::CONTROL),
                _ => code.unwrap_or(Char(key)).into(),
            };
            self.give(Input::Terminal(Event::Key(event)));
        }
        self
    }

    fn point(&mut self, kind: MouseEventKind, (column, row): (u16, u16)) -> &mut Self {
        let event = MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE };
        self.give(Input::Terminal(Event::Mouse(event)));
        self
    }

    /// Where a text starts on the screen.
    fn place(&mut self, wanted: &str) -> (u16, u16) {
        let text = self.text();
        let mut lines = (0..).zip(text.lines());
        lines.find_map(|(row, line)| Some((width(line.split_once(wanted)?.0) as u16, row))).unwrap()
    }

    fn text(&mut self) -> String {
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.0, self.size.1));
        self.app.draw(&mut buffer);
        let line = |cells: &[ratatui::buffer::Cell]| {
            let is_covered = |index: usize| index > 0 && width(cells[index - 1].symbol()) == 2;
            let shown = (0..cells.len()).filter(|&index| !is_covered(index));
            shown.map(|index| cells[index].symbol()).collect::<String>().trim_end().to_owned()
                + "\n"
        };
        buffer.content.chunks(self.size.0.into()).map(line).collect()
    }

    #[track_caller]
    fn shows(&mut self, wanted: &str) -> &mut Self {
        let text = self.text();
        assert!(text.contains(wanted), "no `{wanted}` in\n{text}");
        self
    }

    fn setting(&self, name: &str) -> Option<String> {
        self.app.order().run.settings.get(name).map(str::to_owned)
    }
}

#[test]
fn the_first_screen_keeps_its_look() {
    let start = || Start::Run { stop_after: Some(40) };
    let [mut plain, mut ascii] =
        [Glyphs::Braille, Glyphs::Ascii].map(|glyphs| Screen::of("needle", &[], glyphs, start()));
    insta::assert_snapshot!([plain.text(), ascii.text(), plain.press("?").text()].join("\n"));
}

#[test]
fn a_bad_expression_gets_a_caret_and_the_last_run_stays() {
    let mut screen = Screen::new("estimate", &[("model", "X ~ normal(0, 1); X > 1")]);
    screen.press("↑⏎∅X ~ norml(0, 1); X⏎").work().shows("did you mean `normal`").shows("P(event)");
    let (column, row) = screen.place("^^^^^");
    assert!(screen.text().lines().nth(usize::from(row) - 1).unwrap().contains("│ X ~ norml"));
    assert_eq!(column, 7);
    screen.press("⎋").work();
    assert_eq!(screen.setting("model").unwrap(), "X ~ normal(0, 1); X > 1");
}

#[test]
fn the_editor_completes_names_and_recalls_earlier_values() {
    let mut screen = Screen::new("estimate", &[("model", "1")]);
    screen.press("↑⏎∅X ~ expone⇥(1); X⏎");
    assert_eq!(screen.setting("model").unwrap(), "X ~ exponential(1); X");
    screen.press("⏎↑⏎");
    assert_eq!(screen.setting("model").unwrap(), "1");
}

#[test]
fn an_examples_exact_answer_does_not_outlive_its_model() {
    let mut screen = Screen::new("estimate", &[]);
    assert!(screen.setting("truth").is_some());
    screen.press("↑⏎⌫2⏎").work().shows("Cleared truth");
    assert_eq!(screen.setting("truth"), None);
}

#[test]
fn opening_a_file_drops_the_examples_statistic_and_asks_for_one() {
    let folder = Folder::new().with("mine.csv", "lsat,gpa,身高\n1,2,3\n4,6,5\n7,7,9\n");
    let mut screen = Screen::new("bootstrap", &[]);
    screen.press(&format!("o{}⇥", folder.path("mi").display())).shows("身高 number 3, 5, 9");
    screen.press("⏎").work().shows("is needed").press("mean(身⇥)⏎").work().shows("5.6667");
}

#[test]
fn a_truth_goes_with_its_population_even_if_the_user_typed_it() {
    let mut screen = Screen::new("coverage", &[("population", "uniform(0, 2)"), ("truth", "1")]);
    screen.press("↑⏎⌫⌫4)⏎").shows("Cleared truth");
    assert_eq!(screen.setting("population").unwrap(), "uniform(0, 4)");
}

#[test]
fn the_copied_command_gives_a_paused_screen_again() {
    let mut screen =
        Screen::of("needle", &[], Glyphs::Braille, Start::Run { stop_after: Some(40) });
    screen.press("→...").work().press("y").shows("--stop-after 43");
    let report = crate::support::report(screen.copied.strip_prefix("buffon run ").unwrap());
    assert_eq!((report.number("draws"), &report.0["settings"]["length"]), (43.0, &0.9.into()));
    screen.press("⎋").shows(&format!("crossed  {}", report.get("hits")));
}

#[test]
fn raising_the_draws_continues_and_any_other_change_catches_up() {
    let mut screen = Screen::new("needle", &[("draws", "100")]);
    let order = screen.press("↑→").app.order();
    assert!(order.may_continue && order.motion.rush_to == 100);
    let order = screen.work().press("↑→").app.order();
    assert!(!order.may_continue && order.motion.rush_to == u64::MAX);
}

#[test]
fn a_pinned_run_stays_beside_the_next() {
    let mut screen = Screen::new("needle", &[]);
    screen.size = (120, 36);
    screen.press("p→").work().shows("length 0.8").shows(" pinned");
    assert!(!screen.press("pp").text().contains("pinned"));
}

#[test]
fn clicks_choose_and_the_wheel_adjusts() {
    let mut screen = Screen::new("needle", &[]);
    let [spacing, estimate] = ["spacing", "estimate"].map(|text| screen.place(text));
    screen.point(MouseEventKind::ScrollUp, spacing);
    assert_eq!(screen.setting("spacing").unwrap(), "1.1");
    screen.point(MouseEventKind::Down(MouseButton::Left), estimate);
    assert_eq!(screen.app.order().run.topic.name, "estimate");
}

#[test]
fn a_long_table_scrolls_and_filters() {
    let row =
        |cell: &dyn Fn(usize) -> String| (0..3000).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let draws = (0..12).map(|draw| row(&|column| ((draw * draw + column) % 17).to_string()));
    let folder = Folder::new()
        .with("a.csv", row(&|column| format!("b{column}")) + &draws.collect::<String>());
    let mut screen = Screen::new("diagnose", &[("files", folder.path("a.csv").to_str().unwrap())]);
    screen.shows("of 3,000").press("⇲").shows("3000 of 3,000");
    screen.press("/B2718⏎").work().shows("Trace of b2718");
}

#[test]
fn an_export_never_replaces_a_file() {
    let folder = Folder::new().with("old.svg", "mine");
    let mut screen = Screen::new("needle", &[]);
    for name in ["old.svg", "new.svg"] {
        screen.press(&format!("x∅{}⏎", folder.path(name).display()));
    }
    assert_eq!(folder.read("old.svg"), "mine");
    assert!(folder.read("new.svg").contains("--stop-after 500"));
}

const LESSON: &str = "---\nbuffon-lesson: 1\n---\n# 蒲丰投针\n## 第一步\n\
    把针随机地抛在画有平行线的地板上，数一数有多少根针与直线相交。这个比例与圆周率有关，\n\
    所以可以用它来估计圆周率。\n\n```sh\nbuffon needle --draws 10 --seed 3\n```\n\
    - predict: 会有几根？\n- figure: The floor\n\n大约六根。\n\n\
    ## Second\n\n```sh\nbuffon estimate --seed 4\n```\n";

#[test]
fn a_lesson_asks_runs_and_returns_to_the_step_as_written() {
    let lesson = |text: &str| Lesson::parse("l.md", None, text).map(Box::new);
    let mut screen =
        Screen::of("needle", &[], Glyphs::Braille, Start::Lesson(lesson(LESSON).unwrap()));
    let asking = screen.text();
    let answered = screen.press("g五⏎").work().text();
    insta::assert_snapshot!([asking, answered].join("\n"));
    assert!(!screen.press("→").work().shows("changed").text().contains("大约六根"));
    screen.press("w").work().shows("大约六根").press("⇟").work().shows("2/2  Second");
    screen.give(Input::Reloaded(lesson(&LESSON.replace("--seed 4", "--sed 4"))));
    screen
        .shows("l.md, line")
        .give(Input::Reloaded(lesson(&LESSON.replace("--seed 4", "--seed 5"))));
    assert_eq!(screen.app.order().run.seed, 5);
    screen.press("⇞").shows("1/2");
}

#[test]
fn a_screen_added_to_a_lesson_is_its_next_step() {
    let folder = Folder::new().with("l.md", LESSON);
    Screen::new("needle", &[])
        .press(&format!("a∅{}⏎", folder.path("l.md").display()))
        .shows("Added step 3");
    assert_eq!(Lesson::read(&folder.path("l.md")).unwrap().steps[2].stop_after, Some(500));
}

#[test]
fn random_keys_clicks_and_sizes_never_break_any_tab() {
    use rand::{RngExt, SeedableRng};
    let keys: Vec<char> = "↑↓↓←→→⏎⏎⇥⌫⎋⎋⎋⇞⇟⇲⌦∅ .+-frpeo[]]z/niyxLagw?身(1".chars().collect();
    let pointers = [MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollDown];
    for (seed, topic) in (0..).zip(TOPICS) {
        let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(seed);
        let glyphs = [Glyphs::Ascii, Glyphs::Braille, Glyphs::Blocks][seed as usize % 3];
        let mut screen = Screen::of(topic.name, &[], glyphs, Start::Run { stop_after: Some(3) });
        (screen.reach, screen.may_write) = (3, false);
        for _ in 0..250 {
            let place =
                (random.random_range(0..screen.size.0), random.random_range(0..screen.size.1));
            match random.random_range(0..20) {
                0 => screen.size = (random.random_range(1..140), random.random_range(1..45)),
                1 => screen.size = (random.random_range(50..60), random.random_range(14..20)),
                2 => _ = screen.work(),
                pointer @ 3..5 => _ = screen.point(pointers[pointer - 3], place),
                _ => _ = screen.press(&keys[random.random_range(0..keys.len())].to_string()),
            }
            let text = screen.text();
            assert!(text.is_ascii() || glyphs != Glyphs::Ascii, "{text}");
            assert!(text.lines().all(|line| width(line) <= screen.size.0.into()), "{text}");
            assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text}");
        }
    }
}
