//! A lesson's words over the live topic, and its question in place of the figures.

use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::pen::{BOLD, Pen, below, row};
use super::{bars, markdown};
use crate::report::Ink;
use crate::tui::App;
use crate::tui::app::presenter::Presenter;

/// The step's text. It keeps one height through the step, so that the figures do not jump.
pub fn words(app: &App, pen: &Pen, area: Rect) -> Option<Vec<Line<'static>>> {
    let presenter = app.presenting()?;
    let (step, room, is_tall) = (presenter.step(), area.width.min(140), area.height >= 36);
    let lines = |text: &str, room| {
        let mut lines = markdown::lines(text, pen, room);
        lines.retain(|line| is_tall || !line.spans.is_empty());
        lines
    };
    let introduction =
        if is_tall && presenter.index == 0 { &presenter.lesson.introduction } else { "" };
    let prose = format!("{introduction}\n\n{}", step.prose);
    // What follows the prose is set off by a sign down its left side.
    let signed = |text: &str, sign: &str, style: Style| {
        let mut lines = lines(text, room - 2);
        for line in &mut lines {
            line.spans.iter_mut().for_each(|span| span.style = span.style.patch(style));
            line.spans.insert(0, pen.styled(sign, pen.look.style(Ink::Accent).bold()));
        }
        lines
    };
    let question = step.prediction.as_deref().unwrap_or_default();
    let guess = presenter.guess.as_ref().map(|guess| format!(" Your guess: {guess}"));
    let question = signed(&(question.to_owned() + &guess.unwrap_or_default()), "? ", Style::new());
    let conclusion = signed(&step.conclusion, pen.look.pick("▌ ", "▌ ", "> "), BOLD);
    let prose = lines(&prose, room);
    let running = [&prose[..], &question].concat();
    // The conclusion often answers the question, so on a small screen it is the prose that goes.
    let is_shared =
        conclusion.is_empty() || running.len() + conclusion.len() <= usize::from(area.height / 5);
    let ended = [if is_shared { running.clone() } else { question }, conclusion].concat();
    let height = running.len().max(ended.len()).min(usize::from(area.height) * 2 / 5);
    let mut shown = match has_ended(app, presenter) {
        true => ended,
        false if app.is_asking() => prose,
        false => running,
    };
    if shown.len() > height {
        shown[height - 1] = pen.inked("… n shows the rest", Ink::Muted).into();
    }
    shown.resize(height, Line::default());
    Some(shown)
}

/// The conclusion speaks of the step as written, so it waits for that run and no other.
fn has_ended(app: &App, presenter: &Presenter) -> bool {
    let (step, tab) = (presenter.step(), &app.tab);
    let is_there = tab.is_done() || step.stop_after.is_some_and(|stop| tab.steps() >= stop);
    is_there && is_as_written(app, presenter) && !app.is_asking()
}

fn is_as_written(app: &App, presenter: &Presenter) -> bool {
    let (written, run) = (&presenter.step().run, &app.tab.run);
    written.settings == run.settings && written.seed == run.seed
}

pub fn draw(app: &App, pen: &mut Pen, area: Rect, words: Vec<Line>) {
    let Some(presenter) = app.presenting() else { return };
    let mut line = row(area, 0);
    let place = format!(" {}/{} ", presenter.index + 1, presenter.lesson.steps.len());
    let title = pen.styled(format!(" {}", presenter.step().title), BOLD);
    pen.take(&mut line, vec![pen.styled(place, pen.chosen()), title]);
    if !is_as_written(app, presenter) {
        pen.take(
            &mut line,
            pen.inked(format!(" (changed; seed {})", app.tab.run.seed), Ink::Accent),
        );
    }
    let rest =
        if app.is_asking() || line.width < 14 { line } else { bars::progress(&app.tab, pen, line) };
    let lesson = pen.inked(format!("  {}", presenter.lesson.title), Ink::Muted);
    if lesson.width() + 14 < rest.width.into() {
        pen.line(rest, lesson);
    }
    pen.lines(below(area, 1), words);
}

pub fn question(app: &App, pen: &mut Pen, area: Rect) {
    let Some(presenter) = app.presenting() else { return };
    let across = area.width.min(70);
    let room = across.saturating_sub(4);
    let mut lines =
        markdown::lines(presenter.step().prediction.as_deref().unwrap_or_default(), pen, room);
    lines
        .iter_mut()
        .flat_map(|line| &mut line.spans)
        .for_each(|span| span.style = span.style.bold());
    let frame = area
        .centered(Constraint::Length(across), Constraint::Length(lines.len().min(99) as u16 + 4));
    let inside = pen.frame(frame, "Predict", "pgdn runs it", Ink::Accent);
    pen.lines(inside.inner(Margin::new(0, 1)), lines);
}
