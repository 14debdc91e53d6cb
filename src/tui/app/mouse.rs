//! What clicks and the wheel do.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::keys::Action;
use super::{App, Dialog};

/// What lies under the mouse.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Action(Action),
    Setting(&'static str),
    /// One of the arrows around the chosen setting's value.
    Arrow(&'static str, isize),
    /// The settings as a whole.
    Settings,
    Pane(usize),
    /// A row of the table in a pane.
    Row(usize, usize),
    Item(usize),
    Dialog,
}

impl App {
    pub(super) fn point(&mut self, mouse: MouseEvent) {
        let position = Position { x: mouse.column, y: mouse.row };
        let target = self.targets.iter().rev().find(|(area, _)| area.contains(position));
        let target = target.map(|(_, target)| target.clone());
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => self.click(target),
            MouseEventKind::ScrollUp => self.wheel(target, -1),
            MouseEventKind::ScrollDown => self.wheel(target, 1),
            _ => {}
        }
    }

    /// A click chooses, and a second click acts.
    fn click(&mut self, target: Option<Target>) {
        self.message = None;
        match target {
            Some(Target::Action(action)) => self.act(action),
            Some(Target::Item(item)) => self.pick(item),
            Some(Target::Dialog) => {}
            _ if self.dialog.is_some() => self.close(),
            Some(Target::Arrow(_, direction)) => self.adjust(direction),
            Some(Target::Setting(name))
                if self.tab.cursor == name && self.tab.chosen_table().is_none() =>
            {
                self.edit_setting();
            }
            Some(Target::Setting(name)) => self.choose_setting(name),
            Some(Target::Pane(pane)) if self.tab.pane == Some(pane) => self.act(Action::Zoom),
            Some(Target::Pane(pane)) => self.tab.pane = Some(pane),
            Some(Target::Row(pane, row)) => {
                self.tab.pane = Some(pane);
                self.tab.choose_row(row);
            }
            Some(Target::Settings) | None => {}
        }
    }

    fn wheel(&mut self, target: Option<Target>, by: isize) {
        match target {
            _ if matches!(self.dialog, Some(Dialog::Page(_))) => self.move_by(3 * by),
            _ if self.dialog.is_some() => self.move_by(by),
            Some(Target::Setting(name) | Target::Arrow(name, _)) => {
                self.choose_setting(name);
                self.adjust(-by);
            }
            Some(Target::Settings) => self.move_setting(by),
            Some(Target::Row(pane, _)) => {
                self.tab.pane = Some(pane);
                self.tab.move_row(by);
            }
            Some(Target::Pane(_)) => self.next_pane(by),
            Some(Target::Action(Action::Topic(_) | Action::Chapter(_))) => {
                self.act(Action::NextTopic(by))
            }
            _ => {}
        }
    }
}
