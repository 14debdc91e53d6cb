//! The values of a topic's settings, kept as they were typed.

use std::collections::BTreeMap;

use super::{Example, Setting, Topic, parse_count, parse_number, parse_numbers};
use crate::error::{Error, Result, suggestion};
use crate::refuse;

/// Every value here has passed its setting's check. A setting that does not apply has no value.
#[derive(Clone, Debug)]
pub struct Settings {
    declared: Vec<Setting>,
    given: BTreeMap<&'static str, Vec<String>>,
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        self.given == other.given
    }
}

impl Settings {
    /// What the user typed, over the example that they named. With no example named and no subject
    /// typed, it goes over the topic's first example.
    pub fn resolve(
        topic: &Topic,
        example: Option<&Example>,
        typed: &[(&str, &str)],
    ) -> Result<Self> {
        let mut settings = Self { declared: (topic.settings)(), given: BTreeMap::new() };
        let is_subject = |name| settings.setting(name).is_ok_and(|setting| setting.is_subject);
        let has_subject = typed.iter().any(|(name, _)| is_subject(name));
        let base = example.or(topic.examples.first().filter(|_| !has_subject));
        for pairs in [base.map_or(&[][..], |example| example.settings), typed] {
            for (name, _) in pairs {
                let values = pairs.iter().filter(|pair| pair.0 == *name).map(|pair| pair.1);
                settings.set(name, values)?;
            }
        }
        for (name, _) in typed {
            let setting = settings.setting(name)?;
            if let Some((words, _)) = setting.condition.filter(|_| !settings.applies(setting)) {
                return Err(
                    Error::new(format!("{} applies only {words}", setting.flag())).of(setting.name)
                );
            }
        }
        Ok(settings)
    }

    /// Replaces a setting's values. With none, or only blank ones, it returns to its default. A
    /// setting that takes one value keeps the last.
    pub fn set<'a>(&mut self, name: &str, values: impl IntoIterator<Item = &'a str>) -> Result<()> {
        let setting = *self.setting(name)?;
        let mut values: Vec<_> =
            values.into_iter().filter(|text| !text.trim().is_empty()).map(str::to_owned).collect();
        values.iter().try_for_each(|text| setting.check(text))?;
        if !setting.takes_several() {
            values.drain(..values.len().saturating_sub(1));
        }
        if values.is_empty() {
            self.given.remove(setting.name);
        } else {
            self.given.insert(setting.name, values);
        }
        Ok(())
    }

    pub fn setting(&self, name: &str) -> Result<&Setting> {
        let Some(setting) = self.declared.iter().find(|setting| setting.name == name) else {
            let hint = suggestion(name, self.declared.iter().map(|setting| setting.name));
            refuse!("there is no setting `{name}`{hint}");
        };
        Ok(setting)
    }

    /// The settings that apply now, in their declared order.
    pub fn applicable(&self) -> impl Iterator<Item = &Setting> {
        self.declared.iter().filter(|setting| self.applies(setting))
    }

    fn applies(&self, setting: &Setting) -> bool {
        setting.condition.is_none_or(|(_, applies)| applies(self))
    }

    /// The values given by the user or an example, without the default.
    pub fn given(&self, name: &str) -> &[String] {
        let applies = self.setting(name).is_ok_and(|setting| self.applies(setting));
        self.given.get(name).filter(|_| applies).map_or(&[], Vec::as_slice)
    }

    /// The values that name tables and files to read.
    pub fn sources(&self) -> impl Iterator<Item = &String> {
        let files = self.applicable().filter(|setting| setting.names_files());
        files.flat_map(|setting| self.given(setting.name))
    }

    /// The value given, or else the default.
    pub fn get(&self, name: &str) -> Option<&str> {
        let setting = self.setting(name).ok().filter(|setting| self.applies(setting))?;
        self.given(name).first().map(String::as_str).or(setting.default)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name) == Some("true")
    }

    /// Asks for a setting that has no value. So do the readers below; for an optional setting, use
    /// them with `.ok()`.
    pub fn text(&self, name: &str) -> Result<&str> {
        self.parsed(name, Some)
    }

    pub fn count(&self, name: &str) -> Result<u64> {
        self.parsed(name, parse_count)
    }

    pub fn number(&self, name: &str) -> Result<f64> {
        self.parsed(name, parse_number)
    }

    pub fn numbers(&self, name: &str) -> Result<Vec<f64>> {
        self.parsed(name, |text| parse_numbers(text).ok())
    }

    /// The items of a list with commas between, each once.
    pub fn list(&self, name: &str) -> Result<Vec<&str>> {
        let mut items = Vec::new();
        for item in self.text(name)?.split(',').map(str::trim) {
            if !items.contains(&item) {
                items.push(item);
            }
        }
        Ok(items)
    }

    /// Reads a setting's text with `read`, and blames the setting for any error.
    pub fn read<'a, T>(
        &'a self,
        name: &'static str,
        read: impl FnOnce(&'a str) -> Result<T>,
    ) -> Result<T> {
        read(self.text(name)?).map_err(|error| error.of(name))
    }

    /// As [`Self::read`], for a setting that may have no value.
    pub fn read_optional<'a, T>(
        &'a self,
        name: &'static str,
        read: impl FnOnce(&'a str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.has(name).then(|| self.read(name, read)).transpose()
    }

    fn parsed<'a, T>(&'a self, name: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Result<T> {
        let setting = self.setting(name)?;
        let missing = || Error::new(format!("{} is needed. {}", setting.flag(), setting.help));
        self.get(name).and_then(parse).ok_or_else(|| missing().of(setting.name))
    }
}
