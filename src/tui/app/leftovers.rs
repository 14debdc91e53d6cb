//! Settings that came from an example, and must not outlive the model or file they were written for.

use crate::engine::{Example, Kind, Run, Setting, Settings};
use crate::topics::input::READING;

/// The names of the settings that the user did not choose.
#[derive(Clone, Debug, Default)]
pub struct Inherited {
    names: Vec<&'static str>,
    /// As they were at the last run that worked.
    committed: Vec<&'static str>,
}

/// Whether a run has all of an example's settings, or only its subjects.
fn follows(run: &Run, example: &Example, only_subjects: bool) -> bool {
    example.settings.iter().all(|&(name, value)| {
        let is_subject = run.settings.setting(name).is_ok_and(|setting| setting.is_subject);
        only_subjects && !is_subject || run.settings.given(name).iter().any(|given| given == value)
    })
}

/// The example that a run is, if the user has only added to it.
pub fn example_of(run: &Run) -> Option<usize> {
    let examples = run.topic.examples.iter().enumerate().rev();
    let followed = examples.filter(|(_, example)| follows(run, example, false));
    followed.max_by_key(|(_, example)| example.settings.len()).map(|(index, _)| index)
}

impl Inherited {
    fn new(names: Vec<&'static str>) -> Self {
        Self { committed: names.clone(), names }
    }

    /// For a run from the command line: whatever it shares with an example of the same subject.
    pub fn of(run: &Run) -> Self {
        let examples = run.topic.examples.iter().filter(|example| follows(run, example, true));
        let is_shared =
            |pair: &&(&str, &str)| run.settings.given(pair.0).iter().any(|each| each == pair.1);
        let pairs = examples.flat_map(|example| example.settings).filter(is_shared);
        Self::new(pairs.map(|pair| pair.0).collect())
    }

    pub fn all(run: &Run) -> Self {
        let given =
            run.settings.applicable().filter(|each| !run.settings.given(each.name).is_empty());
        Self::new(given.map(|setting| setting.name).collect())
    }

    pub fn commit(&mut self) {
        self.committed.clone_from(&self.names);
    }

    pub fn undo(&mut self) {
        self.names.clone_from(&self.committed);
    }

    /// After the user has changed a setting, clears what that makes stale, and returns its names.
    pub fn clear_stale(
        &mut self,
        name: &str,
        before: &Settings,
        after: &mut Settings,
    ) -> Vec<&'static str> {
        self.names.retain(|each| *each != name);
        let Ok(&changed) = before.setting(name) else { return Vec::new() };
        let is_stale = |other: &&Setting| {
            let is_reading = READING.iter().any(|each| each.name == other.name);
            let is_inherited = self.names.contains(&other.name);
            !before.given(other.name).is_empty()
                && other.name != name
                && (other.goes_with.contains(&name)
                    || changed.names_files() && is_reading
                    || is_inherited && is_left_over(other, &changed))
        };
        let stale: Vec<_> = before.applicable().filter(is_stale).map(|other| other.name).collect();
        for name in &stale {
            after.set(name, []).ok();
        }
        self.names.retain(|name| !stale.contains(name));
        stale
    }
}

/// Whether an example's value loses its meaning with the model or the file that has changed.
fn is_left_over(setting: &Setting, changed: &Setting) -> bool {
    // A model and the data given beside it each name what the other lacks, so neither can mislead.
    let is_half = setting.is_positional || matches!(setting.kind, Kind::Data | Kind::Repeated);
    match changed.kind {
        _ if setting.is_length || is_half => false,
        Kind::Data | Kind::Files => true,
        _ => changed.is_positional && !matches!(setting.kind, Kind::Count { .. }),
    }
}
