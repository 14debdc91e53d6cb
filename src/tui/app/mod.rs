//! The explorer's state, and the pure function from an input to new state and commands.

mod actions;
pub mod adjust;
mod dialogs;
pub mod editor;
pub mod keys;
pub mod leftovers;
mod lists;
mod mouse;
pub mod presenter;
pub mod tab;

use std::collections::HashMap;

use crossterm::event::{Event, KeyEvent, KeyEventKind};
use ratatui::layout::Rect;

pub use self::dialogs::{Dialog, Subject};
use self::keys::{Key, Scope};
pub use self::lists::List;
pub use self::mouse::Target;
use self::presenter::Presenter;
use self::tab::Tab;
use super::browse::Listing;
use super::errands::Errand;
use crate::engine::worker::{Order, Update};
use crate::engine::{Pace, Run, Settings, Topic};
use crate::error::Result;
use crate::lesson::Lesson;
use crate::plot::Look;
use crate::topics::TOPICS;

/// What the explorer opens on.
#[derive(Clone, Debug)]
pub enum Start {
    /// The run, paused at a step if one is given.
    Run {
        stop_after: Option<u64>,
    },
    Lesson(Box<Lesson>),
    /// The list of lessons.
    Lessons,
}

#[derive(Debug)]
pub enum Input {
    Terminal(Event),
    Update(Box<Update>),
    /// A new run has not reported yet, and has this share of its files read.
    Waiting(f64),
    Seed(u64),
    Browsed(Listing),
    Expanded(&'static str, Vec<String>),
    /// What became of an export or of a step added to a lesson.
    Written(Result<String>),
    Reloaded(Result<Box<Lesson>>),
}

#[derive(Debug)]
pub enum Command {
    Quit,
    Suspend,
    Repaint,
    DrawSeed,
    Copy(String),
    Errand(Box<Errand>),
}

pub struct App {
    pub(super) look: Look,
    /// The topics that have been visited and left, by their places in [`TOPICS`].
    tabs: HashMap<usize, Tab>,
    pub(super) tab: Tab,
    pub(super) topic: usize,
    pace: Pace,
    pub(super) dialog: Option<Dialog>,
    pub(super) presenter: Option<Presenter>,
    /// A remark that stays until the next key, and whether it is of a failure.
    pub(super) message: Option<(String, bool)>,
    /// Earlier texts of the editor, by what they were for.
    history: HashMap<&'static str, Vec<String>>,
    /// Where things were in the last frame, the topmost last.
    pub(super) targets: Vec<(Rect, Target)>,
    commands: Vec<Command>,
}

fn position_of(topic: &Topic) -> usize {
    TOPICS.iter().position(|each| each.name == topic.name).unwrap_or(0)
}

impl App {
    pub fn new(run: Run, pace: Pace, look: Look, start: Start) -> Self {
        let mut app = Self {
            look,
            tabs: HashMap::new(),
            topic: position_of(run.topic),
            tab: Tab::new(run, pace),
            pace,
            dialog: None,
            presenter: None,
            message: None,
            history: HashMap::new(),
            targets: Vec::new(),
            commands: Vec::new(),
        };
        match start {
            Start::Run { stop_after } => stop_after.into_iter().for_each(|step| app.tab.hold(step)),
            Start::Lesson(lesson) => app.present(*lesson),
            Start::Lessons => app.list_lessons(),
        }
        app
    }

    /// What the worker should be doing now.
    pub fn order(&self) -> Order {
        self.tab.order()
    }

    /// Whether the present settings have brought neither a report nor an error yet.
    pub fn is_waiting(&self) -> bool {
        self.tab.current().is_none() && self.tab.error.is_none()
    }

    pub fn handle(&mut self, input: Input) -> Vec<Command> {
        match input {
            Input::Terminal(Event::Key(key)) if key.kind != KeyEventKind::Release => {
                self.press(key)
            }
            Input::Terminal(Event::Mouse(mouse)) => self.point(mouse),
            Input::Terminal(Event::Paste(text)) => drop(self.edit(|editor| editor.insert(&text))),
            Input::Terminal(_) => {}
            Input::Update(update) => self.receive(*update),
            Input::Waiting(share) => self.tab.wait = self.is_waiting().then_some(share),
            Input::Seed(seed) => self.tab.change(Run { seed, ..self.tab.run.clone() }),
            Input::Browsed(listing) => self.browsed(listing),
            Input::Expanded(name, paths) => self.set_or_complain(name, &paths),
            Input::Written(outcome) => self.written(outcome),
            Input::Reloaded(lesson) => self.reload(lesson.map(|lesson| *lesson)),
        }
        std::mem::take(&mut self.commands)
    }

    /// The scopes of keys in force, the first before the rest.
    pub(super) fn scopes(&self) -> Vec<Scope> {
        let scopes = match &self.dialog {
            Some(Dialog::Editor(_)) => vec![Some(Scope::Editor)],
            Some(Dialog::List(list)) => {
                vec![list.ticked.as_ref().map(|_| Scope::Checklist), Some(Scope::List)]
            }
            Some(Dialog::Page(_)) => vec![Some(Scope::Page)],
            None => vec![
                self.is_asking().then_some(Scope::Question),
                self.presenter.as_ref().map(|_| Scope::Lesson),
                self.tab.chosen_table().map(|_| Scope::Table),
                Some(Scope::Topic),
            ],
        };
        scopes.into_iter().flatten().chain([Scope::Always]).collect()
    }

    fn press(&mut self, key: KeyEvent) {
        self.message = None;
        if !self.edit(|editor| editor.press(key))
            && let Some(action) = Key::of(key).action(&self.scopes())
        {
            self.act(action);
        }
    }

    fn receive(&mut self, update: Update) {
        let topic = position_of(update.run.topic);
        if let Some(hidden) = self.tabs.get_mut(&topic) {
            return hidden.receive(update);
        }
        let had_error = self.tab.error.is_some();
        self.tab.receive(update);
        self.enlarge_as_written();
        let is_missing = |name| !self.tab.run.settings.has(name) && self.tab.cursor == name;
        let blamed = self.tab.error.as_ref().and_then(|error| error.setting);
        if !had_error && self.dialog.is_none() && blamed.is_some_and(is_missing) {
            self.edit_setting();
        }
    }

    /// A topic starts on its first example, with the seed of the one before.
    fn visit(&mut self, topic: usize) {
        let first = || {
            let settings = Settings::resolve(TOPICS[topic], None, &[]).ok()?;
            Some(Tab::new(
                Run { topic: TOPICS[topic], settings, seed: self.tab.run.seed },
                self.pace,
            ))
        };
        if topic != self.topic
            && let Some(tab) = self.tabs.remove(&topic).or_else(first)
        {
            let left = std::mem::replace(&mut self.topic, topic);
            self.tabs.insert(left, std::mem::replace(&mut self.tab, tab));
        }
    }

    fn say(&mut self, message: impl Into<String>) {
        self.message = Some((message.into(), false));
    }

    fn complain(&mut self, message: impl Into<String>) {
        self.message = Some((message.into(), true));
    }

    fn send(&mut self, errand: Errand) {
        self.commands.push(Command::Errand(Box::new(errand)));
    }
}
