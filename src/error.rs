//! Bad input, as a message that names the cause.
//!
//! A message is one or two plain sentences that start in lower case and have no final stop. It says
//! what is wrong and, where there is one, the remedy.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub message: String,
    /// The setting at fault, so that the explorer can show the message under its field.
    pub setting: Option<&'static str>,
    /// The typed text at fault, and the bytes of it to put a caret under.
    pub place: Option<(String, Range<usize>)>,
}

/// Returns an [`Error`] with a formatted message.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::error::Error::new(format!($($message)*))) };
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), setting: None, place: None }
    }

    /// Points at part of a typed text, unless the error already points somewhere.
    pub fn at(mut self, source: &str, span: Range<usize>) -> Self {
        self.place.get_or_insert_with(|| (source.to_owned(), span));
        self
    }

    /// Blames a setting, unless the error already blames one.
    pub fn of(mut self, setting: &'static str) -> Self {
        self.setting.get_or_insert(setting);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut group =
            annotate_snippets::Group::with_title(Level::ERROR.primary_title(&self.message));
        if let Some((source, span)) = &self.place {
            let caret = AnnotationKind::Primary.span(span.clone());
            group = group.element(Snippet::source(source).annotation(caret));
        }
        out.write_str(&Renderer::plain().term_width(100).render(&[group]))
    }
}

impl std::error::Error for Error {}

/// The first `most` items with commas between, and "…" if there are more.
pub fn listing<S: ToString>(items: impl IntoIterator<Item = S>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    shown.extend(items.next().map(|_| "…".to_owned()));
    shown.join(", ")
}

/// "; did you mean `normal`?" for the candidate nearest to a mistyped name, or "" if none is near.
pub fn suggestion<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> String {
    let typed = typed.to_lowercase();
    let allowed = (typed.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .map(|name| (strsim::damerau_levenshtein(&typed, &name.as_ref().to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map_or_else(String::new, |(_, name)| format!("; did you mean `{}`?", name.as_ref()))
}
