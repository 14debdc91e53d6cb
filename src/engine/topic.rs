//! The one description of a topic, from which every front end works.

use super::{Context, Setting, Settings, Simulation};
use crate::error::{Result, suggestion};
use crate::refuse;

#[derive(Debug)]
pub struct Topic {
    pub name: &'static str,
    pub chapter: Chapter,
    /// One line, for help.
    pub about: &'static str,
    /// What its steps are called, in the plural.
    pub unit: &'static str,
    /// The idea page, in Markdown.
    pub idea: &'static str,
    /// In the order of the settings pane.
    pub settings: fn() -> Vec<Setting>,
    /// The first runs when the user gives no subject of their own.
    pub examples: &'static [Example],
    /// Checks the settings and reads the files. It may take long, and checks `Context::task`.
    pub build: fn(&Settings, &Context) -> Result<Box<dyn Simulation>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chapter {
    Simulate,
    Infer,
    Resample,
    Chains,
    Fit,
}

impl Chapter {
    pub const ALL: [Self; 5] =
        [Self::Simulate, Self::Infer, Self::Resample, Self::Chains, Self::Fit];
}

#[derive(Debug)]
pub struct Example {
    pub name: &'static str,
    /// One line on what to see in it.
    pub about: &'static str,
    /// Settings by name, as they would be typed. A flag's value is "true".
    pub settings: &'static [(&'static str, &'static str)],
}

impl Topic {
    pub fn example(&self, name: &str) -> Result<&'static Example> {
        let names: Vec<_> = self.examples.iter().map(|example| example.name).collect();
        let Some(example) = self.examples.iter().find(|example| example.name == name) else {
            let (topic, hint) = (self.name, suggestion(name, &names));
            refuse!("{topic} has no example `{name}` (it has {}){hint}", names.join(", "));
        };
        Ok(example)
    }
}
