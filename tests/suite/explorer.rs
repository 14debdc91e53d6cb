//! The explorer's state and drawing.

use buffon::lesson::Lesson;
use buffon::plot::Glyphs;
use buffon::plot::text::width;
use buffon::topics::TOPICS;
use buffon::tui::{Input, Start};
use crossterm::event::{MouseButton, MouseEventKind};

use crate::screen::Screen;
use crate::support::Folder;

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
fn the_chosen_row_is_part_of_a_step() {
    let (folder, mut screen) = (Folder::new(), Screen::new("diagnose", &[]));
    screen.press("↓").work().press("]z").shows("Trace of lp__");
    screen.press(&format!("a∅{}⏎", folder.path("l.md").display()));
    let lesson = Start::Lesson(Lesson::read(&folder.path("l.md")).unwrap().into());
    Screen::of("needle", &[], Glyphs::Braille, lesson).shows("Trace of lp__");
}

#[test]
fn only_a_file_has_settings_for_how_it_is_read() {
    let folder = Folder::new().with("a.csv", "x\n1\n2\n4\n");
    let file = folder.path("a.csv").display().to_string();
    for (data, is_file) in [(&*file, true), ("x = c(1, 2, 4)", false), ("aircondit", false)] {
        let mut screen = Screen::new("em", &[("data", data), ("components", "1")]);
        screen.size = (160, 48);
        assert_eq!(screen.text().contains("separator"), is_file, "{data}");
    }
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
