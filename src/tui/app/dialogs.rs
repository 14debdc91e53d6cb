//! What opens over the topic: pages to read, lists to pick from, and the editor.

use std::path::is_separator;

use super::editor::{Editor, Purpose, joined};
use super::keys::Action;
use super::tab::{Pane, looks_typed};
use super::{App, Errand, List, Listing};
use crate::engine::{Kind, Run, Setting, Settings};
use crate::error::Result;
use crate::tui::view::ghost;

pub enum Dialog {
    Page(Page),
    List(List),
    Editor(Box<Editor>),
}

pub struct Page {
    pub subject: Subject,
    /// The first line shown. Drawing keeps it within the page.
    pub top: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    Keys,
    Idea,
    Details,
    Command(String),
}

impl Purpose {
    /// The name under which its history is kept.
    fn name(self) -> &'static str {
        match self {
            Self::Setting(setting) => setting.name,
            Self::Filter => "/",
            Self::Export => "x",
            Self::Append => "a lesson",
            Self::Prediction => "a guess",
        }
    }
}

impl App {
    /// The key that opened a page closes it.
    pub(super) fn turn_to(&mut self, subject: Subject) {
        let is_open = matches!(&self.dialog, Some(Dialog::Page(page)) if page.subject == subject);
        self.dialog = (!is_open).then_some(Dialog::Page(Page { subject, top: 0 }));
    }

    pub(super) fn edit_setting(&mut self) {
        let Some(field) = self.tab.field() else { return };
        match field.kind {
            Kind::Flag => self.act(Action::Adjust(1)),
            Kind::Choice(choices) | Kind::Choices(choices) => self.list_choices(&field, choices),
            _ => self.ask(Purpose::Setting(field)),
        }
    }

    pub(super) fn ask(&mut self, purpose: Purpose) {
        let (Run { topic, settings, seed }, earlier) =
            (&self.tab.run, self.history.get(purpose.name()));
        let earlier = earlier.map_or(&[][..], Vec::as_slice);
        let text = match purpose {
            Purpose::Setting(setting) => starting_text(&setting, settings),
            Purpose::Filter => self.tab.filter.clone(),
            Purpose::Export if earlier.is_empty() => format!("{}-{seed}.svg", topic.name),
            Purpose::Export => format!("{}-{seed}-{}.svg", topic.name, earlier.len() + 1),
            Purpose::Append => (earlier.last().cloned())
                .or_else(|| self.lesson_path().map(|path| path.display().to_string()))
                .unwrap_or_else(|| "lesson.md".to_owned()),
            Purpose::Prediction => String::new(),
        };
        let mut editor = Editor::new(purpose, text, earlier, names_in(settings));
        if let Purpose::Setting(setting) = purpose {
            editor.error =
                self.tab.error.clone().filter(|error| error.setting == Some(setting.name));
            if let Some(source) = settings.get("data").filter(|_| !setting.names_files()) {
                self.send(Errand::Browse {
                    typed: None,
                    source: source.into(),
                    settings: settings.clone(),
                });
            }
        }
        self.dialog = Some(Dialog::Editor(Box::new(editor)));
        self.edit(|_| true);
    }

    /// Changes the editor if it is open, and follows up what it now says.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Editor) -> bool) -> bool {
        let Some(Dialog::Editor(editor)) = &mut self.dialog else { return false };
        if !change(editor) {
            return false;
        }
        if editor.is_browsing() {
            let chosen = editor.entry.map(|entry| editor.entries[entry].path.clone());
            let typed = chosen.is_none().then(|| editor.path());
            let (source, settings) =
                (chosen.unwrap_or_else(|| editor.path()), self.tab.run.settings.clone());
            self.send(Errand::Browse { typed, source, settings });
        } else if matches!(editor.purpose, Purpose::Filter) {
            self.tab.filter = editor.text().trim().to_owned();
            self.tab.move_row(0);
        }
        true
    }

    pub(super) fn browsed(&mut self, Listing { entries, preview }: Listing) {
        let Some(Dialog::Editor(editor)) = &mut self.dialog else { return };
        editor.preview = preview;
        if let Some((entries, _)) = entries.filter(|(_, typed)| *typed == editor.path()) {
            (editor.entries, editor.entry) = (entries, None);
        }
    }

    pub(super) fn move_in_dialog(&mut self, by: isize) {
        match &mut self.dialog {
            Some(Dialog::Page(page)) => page.top = page.top.saturating_add_signed(by),
            Some(Dialog::List(list)) => {
                list.cursor =
                    list.cursor.saturating_add_signed(by).min(list.items.len().saturating_sub(1));
            }
            _ => {
                self.edit(|editor| {
                    editor.step(by);
                    true
                });
            }
        }
    }

    /// A click on an item of a list, or on a path.
    pub(super) fn pick(&mut self, item: usize) {
        match &mut self.dialog {
            Some(Dialog::List(list)) if item < list.items.len() => {
                list.cursor = item;
                if list.ticked.is_some() { self.toggle() } else { self.confirm() }
            }
            Some(Dialog::Editor(editor)) if editor.entry == Some(item) => self.confirm(),
            Some(Dialog::Editor(editor)) if item < editor.entries.len() => {
                editor.entry = Some(item);
                self.edit(|_| true);
            }
            _ => {}
        }
    }

    pub(super) fn confirm(&mut self) {
        match self.dialog.take() {
            Some(Dialog::List(list)) => self.take(list),
            Some(Dialog::Editor(editor)) => self.apply(editor),
            Some(Dialog::Page(_)) => {}
            None => self.edit_setting(),
        }
    }

    /// The editor stays open on a folder and on a bad value.
    fn apply(&mut self, mut editor: Box<Editor>) {
        if let Some(path) = editor.entry.map(|entry| editor.entries[entry].path.clone()) {
            editor.set_path(&path);
        }
        let (text, values) = (editor.text().trim().to_owned(), editor.values());
        let stays = match editor.purpose {
            Purpose::Setting(_)
                if editor.is_browsing() && editor.path().ends_with(is_separator) =>
            {
                true
            }
            Purpose::Setting(_) if editor.is_browsing() && text.is_empty() => false,
            Purpose::Setting(setting) if setting.kind == Kind::Files => {
                self.send(Errand::Expand { setting: setting.name, patterns: values });
                false
            }
            Purpose::Setting(setting) => {
                editor.error = self.set(setting.name, &values).err();
                editor.error.is_some()
            }
            Purpose::Filter => false,
            Purpose::Prediction => {
                self.answer(Some(text));
                false
            }
            Purpose::Export | Purpose::Append => {
                self.write(editor.purpose, text);
                false
            }
        };
        if stays {
            self.dialog = Some(Dialog::Editor(editor));
            self.edit(|_| true);
        }
    }

    fn write(&mut self, purpose: Purpose, path: String) {
        let Some(shown) = &self.tab.shown else {
            return self.complain("There is nothing to write yet.");
        };
        let outcome = shown.outcome();
        let figure = match self.tab.chosen() {
            Some(Pane::Figure(index)) if self.tab.is_zoomed => Some(index),
            _ => None,
        };
        self.remember(purpose.name(), path.clone());
        self.say(format!("Writing {path}…"));
        self.send(if matches!(purpose, Purpose::Append) {
            let (row, pace) = (self.tab.focus.clone(), self.tab.motion.pace);
            Errand::Append { path, outcome, figure, row, pace }
        } else {
            let all = outcome.report.figures.iter().enumerate();
            let wanted = all.filter(|(index, _)| figure.is_none_or(|chosen| chosen == *index));
            let figures =
                wanted.map(|(_, each)| ghost::behind(each, &self.tab).into_owned()).collect();
            Errand::Export { path, outcome, figures }
        });
    }

    pub(super) fn written(&mut self, outcome: Result<String>) {
        match outcome {
            Ok(message) => self.say(message),
            Err(error) => self.complain(format!("Not written: {}.", error.message)),
        }
    }

    pub(super) fn remember(&mut self, name: &'static str, text: String) {
        const KEPT: usize = 100;
        let earlier = self.history.entry(name).or_default();
        earlier.retain(|each| *each != text);
        earlier.extend(Some(text).filter(|text| !text.is_empty()));
        earlier.drain(..earlier.len().saturating_sub(KEPT));
    }
}

/// The open dialog starts in the folder of the present file.
fn starting_text(setting: &Setting, settings: &Settings) -> String {
    let value = settings.get(setting.name).unwrap_or_default();
    match settings.given(setting.name) {
        _ if setting.names_files() && !looks_typed(value) => {
            let folder = value.rfind(is_separator).map(|end| value[..=end].to_owned());
            joined(setting, folder.as_slice())
        }
        [] => value.to_owned(),
        given => joined(setting, given),
    }
}

/// The names of the language, and those that the run's other settings use.
fn names_in(settings: &Settings) -> Vec<String> {
    let written =
        settings.applicable().filter(|each| matches!(each.kind, Kind::Expression | Kind::Repeated));
    let texts = written.flat_map(|setting| settings.given(setting.name));
    let words = texts
        .flat_map(|text| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    let words = words.filter(|word| word.starts_with(char::is_alphabetic)).map(str::to_owned);
    crate::expr::built_in_names().into_iter().chain(words).collect()
}
