//! The one table of keys. Handling, the help page and the bottom line all come from it.

use crossterm::event::KeyCode::{self, *};
use crossterm::event::{KeyEvent, KeyModifiers};

use crate::plot::Look;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Quit,
    Suspend,
    Repaint,
    Close,
    NextTopic(isize),
    Topic(usize),
    Chapter(usize),
    /// Through settings, rows, items or lines, whichever has the keys.
    Move(isize),
    Adjust(isize),
    Confirm,
    Reset,
    Pause,
    Step,
    Speed(i32),
    Finish,
    Reseed,
    Pin,
    Examples,
    Open,
    NextPane(isize),
    Zoom,
    Filter,
    Idea,
    Details,
    Copy,
    Export,
    Append,
    Help,
    Lessons,
    NextStep(isize),
    AsWritten,
    Predict,
    Toggle,
    Complete,
}

/// When a key applies. The first scope in force that has a key wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Editor,
    /// A list in which several items can be chosen.
    Checklist,
    List,
    Page,
    /// A lesson's step that waits for a prediction.
    Question,
    Lesson,
    /// The chosen pane is a table.
    Table,
    Topic,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Code(KeyCode),
    Control(char),
}

pub struct Binding {
    pub scope: Scope,
    shown: &'static str,
    /// For the help page, which leaves out those that have none.
    pub help: &'static str,
    /// For the bottom line, with how soon it gives way there: 0 never does.
    pub hint: Option<(&'static str, u8)>,
    pub keys: &'static [(Key, Action)],
}

const PAGE: isize = 10;
const END: isize = isize::MAX;

macro_rules! bindings {
    ($($scope:ident $shown:literal $help:literal $(($hint:literal $rank:literal))?
        {$($key:expr => $action:expr),*})*) => {{
        use Action::*;
        &[$(Binding {
            scope: Scope::$scope,
            shown: $shown,
            help: $help,
            hint: bindings!(@hint $($hint $rank)?),
            keys: &[$(($key, $action)),*],
        }),*]
    }};
    (@hint) => { None };
    (@hint $hint:literal $rank:literal) => { Some(($hint, $rank)) };
}

const fn key(code: KeyCode) -> Key {
    Key::Code(code)
}

const fn letter(letter: char) -> Key {
    Key::Code(Char(letter))
}

#[rustfmt::skip]
pub static BINDINGS: &[Binding] = bindings! {
    Editor "⏎" "" ("apply" 0) { key(Enter) => Confirm }
    Editor "tab" "" ("complete" 1) { key(Tab) => Complete }
    Editor "↑↓" "" ("choose" 1) { key(Up) => Move(-1), key(Down) => Move(1) }
    Editor "esc" "" ("cancel" 0) { key(Esc) => Close }
    Checklist "space" "" ("tick" 0) { letter(' ') => Toggle }
    List "↑↓" "" ("choose" 0) {
        key(Up) => Move(-1), key(Down) => Move(1), letter('k') => Move(-1), letter('j') => Move(1),
        key(PageUp) => Move(-1), key(PageDown) => Move(1),
        key(Home) => Move(-END), key(KeyCode::End) => Move(END) }
    List "⏎" "" ("take it" 0) { key(Enter) => Confirm }
    List "esc" "" ("close" 0) { key(Esc) => Close, letter('e') => Close }
    Page "↑↓" "" ("scroll" 0) {
        key(Up) => Move(-1), key(Down) => Move(1), letter('k') => Move(-1), letter('j') => Move(1),
        key(PageUp) => Move(-PAGE), key(PageDown) => Move(PAGE), letter(' ') => Move(PAGE),
        key(Home) => Move(-END), key(KeyCode::End) => Move(END) }
    Page "esc" "" ("close" 0) {
        key(Esc) => Close, key(Enter) => Close,
        letter('?') => Help, letter('i') => Idea, letter('n') => Details, letter('y') => Copy }

    Topic "tab" "Next topic (shift: previous)" ("topic" 3) {
        key(Tab) => NextTopic(1), key(BackTab) => NextTopic(-1) }
    Topic "1-5" "A chapter" {
        letter('1') => Chapter(0), letter('2') => Chapter(1), letter('3') => Chapter(2),
        letter('4') => Chapter(3), letter('5') => Chapter(4) }
    Topic "↑↓" "Choose a setting (or k j)" {
        key(Up) => Move(-1), key(Down) => Move(1), letter('k') => Move(-1), letter('j') => Move(1) }
    Topic "←→" "Adjust it (or h l)" ("adjust" 2) {
        key(Left) => Adjust(-1), key(Right) => Adjust(1),
        letter('h') => Adjust(-1), letter('l') => Adjust(1) }
    Topic "⏎" "Edit it" ("edit" 2) { key(Enter) => Confirm }
    Topic "del" "Return it to its default" { key(Delete) => Reset }
    Topic "space" "Pause, go on or play again" ("pause" 2) { letter(' ') => Pause }
    Topic "." "One step, spelled out" ("step" 5) { letter('.') => Step }
    Topic "+ -" "Faster, slower" ("pace" 8) {
        letter('+') => Speed(1), letter('=') => Speed(1), letter('-') => Speed(-1) }
    Topic "f" "Finish at full speed" ("finish" 8) { letter('f') => Finish }
    Topic "r" "A new seed" ("seed" 7) { letter('r') => Reseed }
    Topic "p" "Pin this run, to compare" ("pin" 9) { letter('p') => Pin }
    Topic "e" "Examples" ("examples" 3) { letter('e') => Examples }
    Topic "o" "Open a data file" { letter('o') => Open }
    Topic "[ ]" "Choose a figure or table" { letter('[') => NextPane(-1) }
    Topic "]" "" ("plots" 4) { letter(']') => NextPane(1) }
    Topic "z" "Fill the screen with it" ("zoom" 7) { letter('z') => Zoom }
    Topic "/" "Filter the table's rows" { letter('/') => Filter }
    Topic "n" "All the numbers and notes" { letter('n') => Details }
    Topic "i" "The idea behind the method" ("idea" 5) { letter('i') => Idea }
    Topic "y" "Copy this screen's command" { letter('y') => Copy }
    Topic "x" "Export SVG, PNG, JSON, CSV" { letter('x') => Export }
    Topic "L" "Lessons" { letter('L') => Lessons }
    Topic "a" "Add this screen to a lesson" { letter('a') => Append }
    Topic "esc" "Close, or undo a bad value" { key(Esc) => Close }
    Topic "mouse" "Click; the wheel adjusts" {}
    Topic "?" "This help" ("keys" 0) { letter('?') => Help }

    Table "↑↓" "A row of the chosen table" ("row" 1) {
        key(PageUp) => Move(-PAGE), key(PageDown) => Move(PAGE),
        key(Home) => Move(-END), key(KeyCode::End) => Move(END) }
    Table "/" "" ("filter" 1) { letter('/') => Filter }
    Table "esc" "" ("settings" 1) { key(Esc) => Close }
    Question "g" "Lesson: type a guess" ("guess" 1) { letter('g') => Predict }
    Lesson "pgdn" "Lesson: the next step" ("next" 1) { key(PageDown) => NextStep(1) }
    Lesson "pgup" "Lesson: the step before" ("back" 1) { key(PageUp) => NextStep(-1) }
    Lesson "w" "Lesson: the step as written" ("as written" 1) {
        letter('w') => AsWritten, key(Backspace) => AsWritten }
    Always "ctrl-z" "Suspend" { Key::Control('z') => Suspend, Key::Control('l') => Repaint }
    Always "q" "Quit (or ctrl-c)" ("quit" 0) { letter('q') => Quit, Key::Control('c') => Quit }
};

impl Binding {
    /// Its keys as this terminal can show them.
    pub fn label(&self, look: Look) -> String {
        look.text(&self.shown.replace("←→", look.pick("←→", "←→", "<>")))
    }
}

impl Key {
    /// Windows reports AltGr as Control with Alt, and that is how some keyboards type `[` or `~`.
    pub fn of(event: KeyEvent) -> Self {
        let has = |modifier| event.modifiers.contains(modifier);
        match event.code {
            Char(letter) if has(KeyModifiers::CONTROL) && !has(KeyModifiers::ALT) => {
                Self::Control(letter)
            }
            Tab if has(KeyModifiers::SHIFT) => Self::Code(BackTab),
            code => Self::Code(code),
        }
    }

    pub fn action(self, scopes: &[Scope]) -> Option<Action> {
        let keys = in_force(scopes).flat_map(|binding| binding.keys);
        keys.into_iter().find(|(key, _)| *key == self).map(|(_, action)| *action)
    }
}

pub fn in_force(scopes: &[Scope]) -> impl Iterator<Item = &'static Binding> {
    scopes.iter().flat_map(|&scope| BINDINGS.iter().filter(move |binding| binding.scope == scope))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_means_two_things_in_one_scope() {
        for binding in BINDINGS {
            for (key, action) in binding.keys {
                assert_eq!(key.action(&[binding.scope]), Some(*action), "{key:?}");
            }
        }
    }
}
