//! Lists to pick from: examples, lessons and a setting's choices.

use super::leftovers::example_of;
use super::{App, Dialog};
use crate::engine::{Kind, Run, Setting, Settings};
use crate::lesson::Lesson;
use crate::plot::text::sentence;

pub struct List {
    pub title: &'static str,
    /// Names, with a line on each.
    pub items: Vec<(String, String)>,
    pub cursor: usize,
    /// Where several can be chosen, those that are.
    pub ticked: Option<Vec<usize>>,
    of: Items,
}

enum Items {
    Examples,
    Choices(&'static str),
    Lessons(Vec<Lesson>),
}

impl App {
    pub(super) fn list_examples(&mut self) {
        let examples = self.tab.run.topic.examples.iter();
        let items = examples.map(|example| (example.name.into(), example.about.into())).collect();
        let (title, cursor) = ("Examples", example_of(&self.tab.run).unwrap_or(0));
        self.dialog =
            Some(Dialog::List(List { title, items, cursor, ticked: None, of: Items::Examples }));
    }

    pub(super) fn list_lessons(&mut self) {
        let lessons = Lesson::built_in().unwrap_or_default();
        let mut items: Vec<_> =
            lessons.iter().map(|each| (each.name.clone(), each.title.clone())).collect();
        let name = self.presenter.as_ref().map(|presenter| &presenter.lesson.name);
        let cursor = items.iter().position(|item| Some(&item.0) == name).unwrap_or(0);
        items.extend(name.map(|_| ("none".into(), "Leave the lesson, and explore".into())));
        let (title, of) = ("Lessons", Items::Lessons(lessons));
        self.dialog = Some(Dialog::List(List { title, items, cursor, ticked: None, of }));
    }

    pub(super) fn list_choices(&mut self, setting: &Setting, choices: &[&str]) {
        let given = self.tab.run.settings.list(setting.name).unwrap_or_default();
        let ticked: Vec<_> = given
            .iter()
            .filter_map(|each| choices.iter().position(|choice| choice == each))
            .collect();
        let items = choices.iter().map(|&choice| (choice.to_owned(), String::new())).collect();
        let cursor = ticked.first().copied().unwrap_or(0);
        let ticked = matches!(setting.kind, Kind::Choices(_)).then_some(ticked);
        let (title, of) = (setting.name, Items::Choices(setting.name));
        self.dialog = Some(Dialog::List(List { title, items, cursor, ticked, of }));
    }

    pub(super) fn toggle(&mut self) {
        if let Some(Dialog::List(List { ticked: Some(ticked), cursor, .. })) = &mut self.dialog {
            match ticked.iter().position(|item| item == cursor) {
                Some(position) => drop(ticked.remove(position)),
                None => ticked.push(*cursor),
            }
        }
    }

    pub(super) fn take(&mut self, List { items, cursor, ticked, of, .. }: List) {
        match of {
            Items::Examples => {
                let Run { topic, seed, .. } = self.tab.run;
                let example = topic.examples.get(cursor);
                match Settings::resolve(topic, example, &[]) {
                    Ok(settings) => self.tab.load(Run { topic, settings, seed }),
                    Err(error) => return self.complain(error.message),
                }
                example.into_iter().for_each(|example| self.say(sentence(example.about)));
            }
            Items::Choices(name) => {
                let chosen = ticked.filter(|ticked| !ticked.is_empty()).unwrap_or(vec![cursor]);
                let names: Vec<_> = chosen.iter().map(|&item| items[item].0.as_str()).collect();
                self.set_or_complain(name, &[names.join(",")]);
            }
            Items::Lessons(lessons) => match lessons.into_iter().nth(cursor) {
                Some(lesson) => self.present(lesson),
                None => self.presenter = None,
            },
        }
    }
}
