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

    /// The shell command that gives `report` again, stopping at a step if the run is unfinished.
    pub fn command(&self, report: &Report, stop_after: Option<u64>) -> String {
        let mut settings = self.settings.clone();
        for (name, value) in &report.chosen {
            settings.set(name, [value.as_str()]).ok();
        }
        let mut words = vec!["buffon run".to_owned(), self.topic.name.to_owned()];
        for setting in settings.applicable() {
            for value in settings.given(setting.name) {
                words.push(match setting.kind {
                    Kind::Flag if value == "true" => setting.flag(),
                    Kind::Flag => continue,
                    _ if setting.is_positional => quoted(value).into_owned(),
                    _ => format!("{} {}", setting.flag(), quoted(value)),
                });
            }
        }
        words.push(format!("--seed {}", self.seed));
        words.extend(stop_after.map(|step| format!("--stop-after {step}")));
        words.join(" ")
    }
}

/// One word for a POSIX shell. Plain single quotes read better in a handout than a library's mix of
/// quoting styles.
fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "+,-./:=@_".contains(letter);
    if word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}
