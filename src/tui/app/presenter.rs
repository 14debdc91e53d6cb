//! A lesson being presented: which step it is at, and what that step does to its topic.

use std::path::Path;

use super::tab::Pane;
use super::{App, position_of};
use crate::error::{Error, Result};
use crate::lesson::{Lesson, Step};

pub struct Presenter {
    pub lesson: Lesson,
    pub index: usize,
    /// Whether the run waits for the room's prediction.
    is_asking: bool,
    pub guess: Option<String>,
    /// Whether the step's figure has yet to be found in a report.
    must_enlarge: bool,
    /// What is wrong with the file as it was last saved. The lesson before it stays.
    pub mistake: Option<Error>,
}

impl Presenter {
    pub fn step(&self) -> &Step {
        &self.lesson.steps[self.index]
    }
}

/// Whether two steps differ only in their words.
fn runs_alike(first: &Step, second: &Step) -> bool {
    let staging = |step: &Step| {
        let figure = step.figure.as_ref().map(|figure| figure.0.clone());
        (step.run.topic.name, step.run.seed, step.stop_after, step.pace, figure, step.row_name())
    };
    first.run.settings == second.run.settings && staging(first) == staging(second)
}

impl App {
    /// The lesson's file, to reload when it is saved.
    pub fn lesson_path(&self) -> Option<&Path> {
        self.presenter.as_ref()?.lesson.path.as_deref()
    }

    /// The presenter, unless the user has gone off to another topic.
    pub(in crate::tui) fn presenting(&self) -> Option<&Presenter> {
        self.presenter.as_ref().filter(|each| each.step().run.topic.name == self.tab.run.topic.name)
    }

    pub(in crate::tui) fn is_asking(&self) -> bool {
        self.presenting().is_some_and(|presenter| presenter.is_asking)
    }

    pub(super) fn present(&mut self, lesson: Lesson) {
        let presenter = Presenter {
            lesson,
            index: 0,
            is_asking: false,
            guess: None,
            must_enlarge: false,
            mistake: None,
        };
        self.presenter = Some(presenter);
        self.stage(true);
    }

    /// Going forward from a question runs the step, so that a remote alone gets through a lesson.
    pub(super) fn next_step(&mut self, by: isize) {
        if by > 0 && self.is_asking() {
            return self.answer(None);
        }
        let Some(presenter) = &mut self.presenter else { return };
        match presenter.index.checked_add_signed(by) {
            Some(index) if index < presenter.lesson.steps.len() => {
                (presenter.index, presenter.guess) = (index, None);
                self.stage(by > 0);
            }
            Some(_) => self.say("That was the last step. L lists the lessons."),
            None => self.stage(true),
        }
    }

    pub(super) fn as_written(&mut self) {
        self.stage(self.is_asking());
    }

    fn stage(&mut self, may_ask: bool) {
        let Some(presenter) = &mut self.presenter else { return };
        let step = presenter.step().clone();
        let is_asking = may_ask && step.prediction.is_some();
        (presenter.is_asking, presenter.must_enlarge) = (is_asking, step.figure.is_some());
        self.visit(position_of(step.run.topic));
        let tab = &mut self.tab;
        tab.load(step.run.clone());
        tab.focus = step.row_name();
        (tab.pane, tab.is_zoomed, tab.ghost) = (None, false, None);
        (tab.motion.pace, tab.motion.doublings) = (step.pace, 0);
        tab.motion.stop_at = if is_asking { Some(0) } else { step.stop_after };
    }

    /// Ends the question, if there is one, and lets the run go.
    pub(super) fn answer(&mut self, guess: Option<String>) {
        let is_asking = self.is_asking();
        if let Some(presenter) = self.presenter.as_mut().filter(|_| is_asking) {
            (presenter.is_asking, presenter.guess) =
                (false, guess.filter(|guess| !guess.is_empty()));
            self.tab.motion.stop_at = presenter.step().stop_after;
        }
    }

    pub(super) fn enlarge_as_written(&mut self) {
        let presenter = self.presenting().filter(|presenter| presenter.must_enlarge);
        let report = self.tab.current().map(|shown| &shown.snapshot.report);
        let figure = presenter
            .zip(report)
            .and_then(|(presenter, report)| presenter.step().figure_in(report));
        if let Some((figure, presenter)) = figure.zip(self.presenter.as_mut()) {
            self.tab.pane = self.tab.panes().iter().position(|pane| *pane == Pane::Figure(figure));
            (self.tab.is_zoomed, presenter.must_enlarge) = (true, false);
        }
    }

    /// Stays at the same step, and restarts it only if its run has changed.
    pub(super) fn reload(&mut self, lesson: Result<Lesson>) {
        let Some(presenter) = &mut self.presenter else { return };
        let lesson = match lesson {
            Ok(lesson) if lesson.path == presenter.lesson.path => lesson,
            other => return presenter.mistake = other.err(),
        };
        let old = presenter.step().clone();
        let same_title = |step: &Step| step.title == old.title;
        let stays = lesson.steps.get(presenter.index).is_some_and(same_title);
        let moved = lesson.steps.iter().position(same_title).filter(|_| !stays);
        presenter.index = moved.unwrap_or(presenter.index).min(lesson.steps.len() - 1);
        (presenter.lesson, presenter.mistake) = (lesson, None);
        if !runs_alike(&old, presenter.step()) || old.prediction != presenter.step().prediction {
            self.stage(true);
        }
    }
}
