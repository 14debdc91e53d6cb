//! Everything that determines a run's numbers, and the command that reproduces them.

use std::borrow::Cow;

use super::{Kind, Settings, Topic};
use crate::report::Report;

#[derive(Clone, Debug)]
pub struct Run {
    pub topic: &'static Topic,
    pub settings: Settings,
    pub seed: u64,
}

impl Run {
    /// A seed short enough to read out in a lecture.
    pub fn fresh_seed() -> u64 {
        rand::random_range(1000..10_000)
    }

    /// The new value of the length setting, if raising it is all that changed since `earlier`.
    pub fn lengthens(&self, earlier: &Self) -> Option<u64> {
        let name = self.settings.applicable().find(|setting| setting.is_length)?.name;
        let mut expected = earlier.settings.clone();
        expected.set(name, self.settings.given(name).iter().map(String::as_str)).ok()?;
        let is_same = self.topic.name == earlier.topic.name && self.seed == earlier.seed;
        let length = self.settings.count(name).ok()?;
        (is_same && expected == self.settings && length > earlier.settings.count(name).ok()?)
            .then_some(length)
    }

    /// The settings, with those that the run chose by the machine written in.
    pub fn stated(&self, report: &Report) -> Settings {
        let mut settings = self.settings.clone();
        for (name, value) in &report.chosen {
            settings.set(name, [value.as_str()]).ok();
        }
        settings
    }

    /// The shell command that gives `report` again, stopping at a step if the run is unfinished.
    pub fn command(&self, report: &Report, stop_after: Option<u64>) -> String {
        let words = self.words(report, stop_after);
        let words: Vec<_> = words.iter().map(|word| quoted(word)).collect();
        format!("buffon run {}", words.join(" "))
    }

    /// The words of that command from the topic on, unquoted.
    pub fn words(&self, report: &Report, stop_after: Option<u64>) -> Vec<String> {
        let mut more = vec!["--seed".to_owned(), self.seed.to_string()];
        if let Some(step) = stop_after {
            more.extend(["--stop-after".to_owned(), step.to_string()]);
        }
        Self::words_of(self.topic, &self.stated(report), more)
    }

    /// A topic's name and its given settings as words, with `more` flags after them.
    pub fn words_of(topic: &Topic, settings: &Settings, more: Vec<String>) -> Vec<String> {
        let (mut positionals, mut flags) = (Vec::new(), Vec::new());
        for setting in settings.applicable() {
            for value in settings.given(setting.name) {
                match setting.kind {
                    _ if setting.is_positional => positionals.push(value.clone()),
                    Kind::Flag if value == "true" => flags.push(setting.flag()),
                    kind if kind == Kind::Flag || Self::is_like_a_flag(value) => {
                        flags.push(format!("{}={value}", setting.flag()));
                    }
                    _ => flags.extend([setting.flag(), value.clone()]),
                }
            }
        }
        flags.extend(more);
        let topic = vec![topic.name.to_owned()];
        if positionals.iter().any(|word| Self::is_like_a_flag(word)) {
            return [topic, flags, vec!["--".to_owned()], positionals].concat();
        }
        [topic, positionals, flags].concat()
    }

    /// Whether the command line takes a word for a flag. Any other word is a value, such as `-x^2`.
    pub fn is_like_a_flag(word: &str) -> bool {
        word.starts_with("--") || matches!(word, "-h" | "-V")
    }
}

/// One word for a POSIX shell. Plain single quotes read better in a handout than a library's mix of
/// quoting styles. A character that would act on a terminal is left for `printf` to make.
pub fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "+,-./:=@_".contains(letter);
    if word.chars().all(is_plain) {
        return word.into();
    }
    let spelled = word.chars().map(|letter| match letter {
        '\'' => r"'\''".to_owned(),
        _ if letter.is_control() && !matches!(letter, '\n' | '\t') => {
            let bytes = letter.to_string().into_bytes();
            let octal: Vec<_> = bytes.iter().map(|byte| format!(r"\{byte:03o}")).collect();
            format!("'\"$(printf '{}')\"'", octal.concat())
        }
        _ => letter.to_string(),
    });
    format!("'{}'", spelled.collect::<String>()).into()
}
