//! A line of text being typed, with its history and completions.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tui_input::{Input, InputRequest};

use super::keys::Key;
use crate::data::Preview;
use crate::engine::{Kind, Setting, quoted};
use crate::error::{Error, Result};
use crate::tui::browse::Entry;

/// Past the limit of an expression, so that the parser is the one to name it.
const MAX_LETTERS: usize = 20_000;
/// Between the values of a setting that may be given several times.
const BETWEEN: &str = " | ";

#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    Setting(Setting),
    Filter,
    Export,
    Append,
    Prediction,
}

pub struct Editor {
    pub purpose: Purpose,
    pub input: Input,
    pub error: Option<Error>,
    /// Earlier texts, the latest first, after the one being typed.
    history: Vec<String>,
    recalled: usize,
    /// The names that an expression may use, apart from columns.
    names: Vec<String>,
    pub preview: Result<Vec<Preview>>,
    pub entries: Vec<Entry>,
    pub entry: Option<usize>,
}

/// A setting's values as one line.
pub fn joined(setting: &Setting, values: &[String]) -> String {
    match setting.kind {
        Kind::Files => values.iter().map(|path| quoted(path)).collect::<Vec<_>>().join(" "),
        _ => values.join(BETWEEN),
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.')
}

impl Editor {
    pub fn new(purpose: Purpose, text: String, earlier: &[String], names: Vec<String>) -> Self {
        let earlier = earlier.iter().rev().filter(|each| **each != text).cloned();
        Self {
            purpose,
            history: std::iter::once(text.clone()).chain(earlier).collect(),
            input: Input::new(text),
            error: None,
            recalled: 0,
            names,
            preview: Ok(Vec::new()),
            entries: Vec::new(),
            entry: None,
        }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    fn kind(&self) -> Option<Kind> {
        if let Purpose::Setting(setting) = self.purpose { Some(setting.kind) } else { None }
    }

    /// Whether this is the open dialog.
    pub fn is_browsing(&self) -> bool {
        matches!(&self.purpose, Purpose::Setting(setting) if setting.names_files())
    }

    /// The text as a setting's values.
    pub fn values(&self) -> Vec<String> {
        let whole = || vec![self.text().trim().to_owned()];
        match self.kind() {
            // A backslash in a Windows path is no escape.
            Some(Kind::Files) if cfg!(windows) => {
                shlex::split(&self.text().replace('\\', "/")).unwrap_or_else(whole)
            }
            Some(Kind::Files) => shlex::split(self.text()).unwrap_or_else(whole),
            Some(Kind::Repeated) => {
                self.text().split('|').map(|each| each.trim().to_owned()).collect()
            }
            _ => whole(),
        }
    }

    /// Returns whether the key was one for editing.
    pub fn press(&mut self, event: KeyEvent) -> bool {
        use InputRequest::*;
        let by_word = event.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        let request = match Key::of(event) {
            Key::Code(KeyCode::Char(letter)) => return self.insert(&letter.to_string()),
            Key::Code(KeyCode::Backspace) | Key::Control('h') => DeletePrevChar,
            Key::Code(KeyCode::Delete) | Key::Control('d') => DeleteNextChar,
            Key::Code(KeyCode::Left) if by_word => GoToPrevWord,
            Key::Code(KeyCode::Right) if by_word => GoToNextWord,
            Key::Code(KeyCode::Left) | Key::Control('b') => GoToPrevChar,
            Key::Code(KeyCode::Right) | Key::Control('f') => GoToNextChar,
            Key::Code(KeyCode::Home) | Key::Control('a') => GoToStart,
            Key::Code(KeyCode::End) | Key::Control('e') => GoToEnd,
            Key::Control('w') => DeletePrevWord,
            Key::Control('u') => DeleteLine,
            Key::Control('k') => DeleteTillEnd,
            _ => return false,
        };
        if self.input.handle(request).is_some_and(|change| change.value) {
            (self.error, self.entry) = (None, None);
        }
        true
    }

    /// Pasted lines become statements.
    pub fn insert(&mut self, text: &str) -> bool {
        let lines: Vec<_> = text.split(['\r', '\n']).filter(|line| !line.is_empty()).collect();
        let (before, after) = self.text().split_at(self.caret());
        let mut start = format!("{before}{}", lines.join("; ").replace(char::is_control, " "));
        let cursor = start.chars().count();
        start.push_str(after);
        if start.chars().count() <= MAX_LETTERS {
            self.input = Input::new(start).with_cursor(cursor);
            (self.error, self.entry) = (None, None);
        } else {
            self.error =
                Some(Error::new(format!("that is past the limit of {MAX_LETTERS} characters")));
        }
        true
    }

    /// The cursor, in bytes.
    pub fn caret(&self) -> usize {
        self.text().char_indices().nth(self.input.cursor()).map_or(self.text().len(), |each| each.0)
    }

    /// Through the listed paths, or else back through the history.
    pub fn step(&mut self, by: isize) {
        if self.is_browsing() {
            let next = self.entry.map_or(0, |entry| entry + 1).saturating_add_signed(by);
            self.entry = next.min(self.entries.len()).checked_sub(1);
        } else {
            self.history[self.recalled] = self.text().to_owned();
            self.recalled = self.recalled.saturating_add_signed(-by).min(self.history.len() - 1);
            (self.input, self.error) = (Input::new(self.history[self.recalled].clone()), None);
        }
    }

    /// The path being typed, which is the last of several.
    pub fn path(&self) -> String {
        let is_finished = self.kind() == Some(Kind::Files) && self.text().ends_with(' ');
        self.values().pop().filter(|_| !is_finished).unwrap_or_default()
    }

    pub fn set_path(&mut self, path: &str) {
        let Purpose::Setting(setting) = self.purpose else { return };
        let mut paths = self.values();
        paths.pop_if(|last| *last == self.path());
        paths.push(path.to_owned());
        (self.input, self.entry) = (Input::new(joined(&setting, &paths)), None);
    }

    /// The start of a name before the cursor.
    fn word(&self) -> &str {
        let before = &self.text()[..self.caret()];
        &before[before.trim_end_matches(is_in_name).len()..]
    }

    /// What the word before the cursor could become: columns first, and only they for no word.
    pub fn completions(&self) -> Vec<String> {
        if !matches!(self.kind(), Some(Kind::Expression | Kind::Text | Kind::Repeated)) {
            return Vec::new();
        }
        let word = self.word().to_lowercase();
        let columns = self.preview.iter().flatten().map(|column| &column.name);
        let names = columns.chain(self.names.iter().filter(|_| !word.is_empty()));
        let mut found: Vec<String> = Vec::new();
        for name in names.filter(|name| name.to_lowercase().starts_with(&word)).take(200) {
            let is_bare = self.kind() != Some(Kind::Expression) || name.chars().all(is_in_name);
            let name = if is_bare { name.clone() } else { format!("`{name}`") };
            found.extend(Some(name).filter(|name| !found.contains(name)));
        }
        found
    }

    /// Takes the chosen path, or as much as all the candidates share.
    pub fn complete(&mut self) {
        if self.is_browsing() {
            let chosen = self.entry.map_or(&self.entries[..], |entry| &self.entries[entry..=entry]);
            let shared = common_start(chosen.iter().map(|entry| entry.path.as_str())).to_owned();
            if shared.len() >= self.path().len() && !shared.is_empty() {
                self.set_path(&shared);
            }
            return;
        }
        let completions = self.completions();
        let shared = common_start(completions.iter().map(String::as_str));
        if shared.len() >= self.word().len() {
            for _ in 0..self.word().chars().count() {
                self.input.handle(InputRequest::DeletePrevChar);
            }
            self.insert(shared);
        }
    }
}

fn common_start<'a>(texts: impl Iterator<Item = &'a str>) -> &'a str {
    let shared = |first: &'a str, second: &'a str| {
        let same = first.chars().zip(second.chars()).take_while(|pair| pair.0 == pair.1);
        &first[..same.map(|pair| pair.0.len_utf8()).sum()]
    };
    texts.reduce(shared).unwrap_or_default()
}
