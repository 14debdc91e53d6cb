//! What each action does.

use super::adjust::{adjusted, is_adjustable};
use super::editor::Purpose;
use super::keys::Action;
use super::tab::Pane;
use super::{App, Command, Dialog, Subject};
use crate::engine::{Chapter, Pace, Setting};
use crate::error::Result;
use crate::topics::TOPICS;

/// A position moved round a ring.
fn around(position: usize, by: isize, count: usize) -> usize {
    (position as isize + by.signum()).rem_euclid(count.max(1) as isize) as usize
}

impl App {
    pub(super) fn act(&mut self, action: Action) {
        match action {
            Action::Quit => self.commands.push(Command::Quit),
            Action::Suspend => self.commands.push(Command::Suspend),
            Action::Repaint => self.commands.push(Command::Repaint),
            Action::Reseed => self.commands.push(Command::DrawSeed),
            Action::Close => self.close(),
            Action::NextTopic(by) => self.visit(around(self.topic, by, TOPICS.len())),
            Action::Topic(topic) => self.visit(topic),
            Action::Chapter(chapter) => self.visit_chapter(Chapter::ALL[chapter]),
            Action::Move(by) => self.move_by(by),
            Action::Adjust(direction) => self.adjust(direction),
            Action::Confirm => self.confirm(),
            Action::Reset => {
                self.tab.field().into_iter().for_each(|field| self.set_or_complain(field.name, &[]))
            }
            Action::Pause => self.pause(),
            Action::Step => self.step(),
            Action::Speed(by) => self.change_speed(by),
            Action::Finish => {
                self.answer(None);
                (self.tab.motion.rush_to, self.tab.motion.stop_at) = (u64::MAX, None);
            }
            Action::Pin => self.pin(),
            Action::Examples => self.list_examples(),
            Action::Lessons => self.list_lessons(),
            Action::Open => self.open(),
            Action::NextPane(by) => self.next_pane(by),
            Action::Zoom => {
                self.tab.is_zoomed = !self.tab.is_zoomed;
                self.tab.pane = self.tab.pane.or(Some(0));
            }
            Action::Filter => self.filter(),
            Action::Idea => self.turn_to(Subject::Idea),
            Action::Details => self.turn_to(Subject::Details),
            Action::Help => self.turn_to(Subject::Keys),
            Action::Copy => self.copy(),
            Action::Export => self.ask(Purpose::Export),
            Action::Append => self.ask(Purpose::Append),
            Action::Predict => self.ask(Purpose::Prediction),
            Action::NextStep(by) => self.next_step(by),
            Action::AsWritten => self.as_written(),
            Action::Toggle => self.toggle(),
            Action::Complete => {
                self.edit(|editor| {
                    editor.complete();
                    true
                });
            }
        }
    }

    /// Undoes the latest thing that is open or chosen.
    pub(super) fn close(&mut self) {
        let tab = &mut self.tab;
        match self.dialog.take() {
            Some(Dialog::Editor(editor)) if matches!(editor.purpose, Purpose::Filter) => {
                tab.filter.clear()
            }
            Some(_) => {}
            None if tab.error.is_some() => tab.revert(),
            None if !tab.filter.is_empty() => tab.filter.clear(),
            None if tab.is_zoomed => tab.is_zoomed = false,
            None => tab.pane = None,
        }
    }

    /// The chapter's first topic, or its next if one of them is on screen.
    fn visit_chapter(&mut self, chapter: Chapter) {
        let topics: Vec<_> =
            (0..TOPICS.len()).filter(|&each| TOPICS[each].chapter == chapter).collect();
        let next = topics.iter().position(|&each| each == self.topic).map_or(0, |at| at + 1);
        if let Some(&topic) = topics.get(next).or(topics.first()) {
            self.visit(topic);
        }
    }

    pub(super) fn move_by(&mut self, by: isize) {
        if self.dialog.is_some() {
            self.move_in_dialog(by);
        } else if self.tab.chosen_table().is_some() {
            self.tab.move_row(by);
        } else {
            self.move_setting(by);
        }
    }

    pub(super) fn move_setting(&mut self, by: isize) {
        let fields = self.tab.fields();
        let position = fields.iter().position(|field| field.name == self.tab.cursor).unwrap_or(0);
        if let Some(field) = fields.get(around(position, by, fields.len())) {
            self.choose_setting(field.name);
        }
    }

    pub(super) fn choose_setting(&mut self, name: &'static str) {
        self.tab.cursor = name;
        if self.tab.chosen_table().is_some() && !self.tab.is_zoomed {
            self.tab.pane = None;
        }
        if let Some(field) = self.tab.field() {
            self.say(format!("{name}: {}", field.help));
        }
    }

    pub(super) fn adjust(&mut self, direction: isize) {
        let Some(field) = self.tab.field() else { return };
        let chosen = self
            .tab
            .report()
            .and_then(|report| report.chosen.iter().find(|each| each.0 == field.name));
        let value = self.tab.run.settings.get(field.name).or(chosen.map(|each| each.1.as_str()));
        if let Some(value) = adjusted(&field, value, direction) {
            self.message = self.tab.is_zoomed.then(|| (format!("{} = {value}", field.name), false));
            self.set_or_complain(field.name, &[value]);
        } else if !is_adjustable(&field) {
            self.say(format!("Press ⏎ to edit {}, or ↑↓ to choose another setting.", field.name));
        }
    }

    pub(super) fn set(&mut self, name: &'static str, values: &[String]) -> Result<()> {
        let before = self.tab.run.settings.clone();
        let cleared = self.tab.set(name, values)?;
        for name in cleared.iter().chain([&name]) {
            if let Ok(setting) = before.setting(name) {
                self.remember(name, super::editor::joined(setting, before.given(name)));
            }
        }
        if !cleared.is_empty() {
            self.say(format!("Cleared {}, which went with the old {name}.", cleared.join(", ")));
        }
        Ok(())
    }

    pub(super) fn set_or_complain(&mut self, name: &'static str, values: &[String]) {
        if let Err(error) = self.set(name, values) {
            self.complain(error.message);
        }
    }

    fn pause(&mut self) {
        if self.is_asking() {
            self.answer(None);
        } else if self.tab.is_done() {
            self.tab.restart();
        } else if self.tab.is_paused() {
            self.tab.motion.stop_at = None;
        } else {
            self.tab.hold(0);
        }
    }

    fn step(&mut self) {
        let held = self.tab.motion.stop_at.filter(|_| self.tab.is_paused());
        if self.tab.is_done() {
            self.tab.restart();
        }
        self.answer(None);
        self.tab.hold(self.tab.steps().max(held.unwrap_or(0)).saturating_add(1));
    }

    fn change_speed(&mut self, by: i32) {
        let is_paused = self.tab.is_paused();
        let motion = &mut self.tab.motion;
        match motion.pace {
            Pace::Full if by < 0 => motion.pace = Pace::Auto,
            Pace::Full => {}
            _ => motion.doublings = (motion.doublings + by).clamp(-8, 20),
        }
        if by < 0 && !is_paused {
            motion.rush_to = 0;
        }
    }

    /// Pins the run on screen, or lets go of it if it is the one pinned.
    fn pin(&mut self) {
        let tab = &mut self.tab;
        let is_pinned = tab.ghost.as_ref().zip(tab.shown.as_ref()).is_some_and(|(ghost, shown)| {
            ghost.run.settings == shown.run.settings && ghost.run.seed == shown.run.seed
        });
        tab.ghost = tab.shown.clone().filter(|_| !is_pinned);
        if tab.ghost.is_some() {
            self.say("Pinned. Change a setting or the seed to compare; p again lets go.");
        }
    }

    fn open(&mut self) {
        if let Some(source) = self.tab.fields().into_iter().find(Setting::names_files) {
            self.tab.cursor = source.name;
            return self.edit_setting();
        }
        let readers =
            TOPICS.iter().filter(|topic| (topic.settings)().iter().any(Setting::names_files));
        let names: Vec<_> = readers.map(|topic| topic.name).collect();
        self.say(format!("Files open in {}.", names.join(", ")));
    }

    pub(super) fn next_pane(&mut self, by: isize) {
        let count = self.tab.panes().len();
        self.tab.pane = Some(around(self.tab.pane.unwrap_or(0), by, count));
    }

    fn filter(&mut self) {
        let first = self.tab.panes().iter().position(|pane| matches!(pane, Pane::Table(_)));
        if self.tab.chosen_table().is_none() {
            self.tab.pane = first.or(self.tab.pane);
        }
        if first.is_some() {
            self.ask(Purpose::Filter);
        }
    }

    fn copy(&mut self) {
        let Some(shown) = &self.tab.shown else { return };
        let command = shown.outcome().command();
        if self.dialog.take().is_none() {
            self.commands.push(Command::Copy(command.clone()));
            self.turn_to(Subject::Command(command));
        }
    }
}
