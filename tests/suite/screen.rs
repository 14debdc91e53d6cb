//! An explorer to test, with no terminal and no clock.

use buffon::engine::worker::{Snapshot, Update};
use buffon::engine::{Context, Pace, Request, Run, Settings, Status};
use buffon::error::Result;
use buffon::plot::text::width;
use buffon::plot::{Glyphs, Look};
use buffon::task::Task;
use buffon::topics;
use buffon::tui::{App, Command, Errand, Input, Start};
use crossterm::event::{Event, KeyCode, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;

const MEMORY: u64 = 1 << 28;

/// An explorer whose worker answers at once, having taken the steps that are due at full speed.
pub struct Screen {
    pub app: App,
    pub size: (u16, u16),
    /// The most steps that the worker takes.
    pub reach: u64,
    pub may_write: bool,
    pub copied: String,
}

impl Screen {
    pub fn of(topic: &str, typed: &[(&str, &str)], glyphs: Glyphs, start: Start) -> Self {
        let topic = topics::named(topic).unwrap();
        let run = Run { topic, settings: Settings::resolve(topic, None, typed).unwrap(), seed: 1 };
        let app = App::new(run, Pace::Auto, Look { glyphs, ..Look::default() }, start);
        let mut screen =
            Self { app, size: (80, 24), reach: 500, may_write: true, copied: String::new() };
        screen.work();
        screen
    }

    pub fn new(topic: &str, typed: &[(&str, &str)]) -> Self {
        Self::of(topic, typed, Glyphs::Braille, Start::Run { stop_after: None })
    }

    pub fn work(&mut self) -> &mut Self {
        let progress = self.progress();
        self.receive(progress)
    }

    pub fn progress(&self) -> Result<Snapshot> {
        let (order, task) = (self.app.order(), Task::default());
        let context =
            Context { seed: order.run.seed, memory: MEMORY, figures: true, task: task.clone() };
        let mut simulation = (order.run.topic.build)(&order.run.settings, &context)?;
        let (steps, mut status) =
            (order.motion.stop_at.unwrap_or(u64::MAX).min(self.reach), Status::More);
        while status == Status::More && simulation.steps() < steps {
            status = simulation.advance(steps - simulation.steps(), &task)?;
        }
        let report =
            simulation.report(&Request { focus: order.focus, ..Request::default() }, &task);
        Ok(Snapshot { report, steps: simulation.steps(), total: simulation.total(), status })
    }

    pub fn receive(&mut self, progress: Result<Snapshot>) -> &mut Self {
        let order = self.app.order();
        self.give(Input::Update(Box::new(Update { job: order.job, run: order.run, progress })));
        self
    }

    pub fn give(&mut self, input: Input) {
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
    pub fn press(&mut self, keys: &str) -> &mut Self {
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

    pub fn point(&mut self, kind: MouseEventKind, (column, row): (u16, u16)) -> &mut Self {
        let event = MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE };
        self.give(Input::Terminal(Event::Mouse(event)));
        self
    }

    /// Where a text starts on the screen.
    pub fn place(&mut self, wanted: &str) -> (u16, u16) {
        let text = self.text();
        let mut lines = (0..).zip(text.lines());
        lines.find_map(|(row, line)| Some((width(line.split_once(wanted)?.0) as u16, row))).unwrap()
    }

    pub fn text(&mut self) -> String {
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.0, self.size.1));
        self.app.draw(&mut buffer);
        let line = |cells: &[Cell]| {
            let is_covered = |index: usize| index > 0 && width(cells[index - 1].symbol()) == 2;
            let shown = (0..cells.len()).filter(|&index| !is_covered(index));
            shown.map(|index| cells[index].symbol()).collect::<String>().trim_end().to_owned()
                + "\n"
        };
        buffer.content.chunks(self.size.0.into()).map(line).collect()
    }

    #[track_caller]
    pub fn shows(&mut self, wanted: &str) -> &mut Self {
        let text = self.text();
        assert!(text.contains(wanted), "no `{wanted}` in\n{text}");
        self
    }

    pub fn setting(&self, name: &str) -> Option<String> {
        self.app.order().run.settings.get(name).map(str::to_owned)
    }
}
