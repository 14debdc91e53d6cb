//! The rows above and below the topic: tabs, progress and the keys.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::pen::{BOLD, Pen, row};
use crate::engine::{Chapter, Pace, Status};
use crate::plot::text::width;
use crate::report::{Ink, number};
use crate::topics::TOPICS;
use crate::tui::App;
use crate::tui::app::Target;
use crate::tui::app::keys::{Action, Binding, Scope, in_force};
use crate::tui::app::tab::Tab;

pub fn tabs(app: &App, pen: &mut Pen, area: Rect) {
    let (mut first, mut second, current) = (row(area, 0), row(area, 1), app.tab.run.topic.chapter);
    for (index, chapter) in Chapter::ALL.into_iter().enumerate() {
        let name = if chapter == current || area.width >= 66 {
            format!("{chapter:?} ")
        } else {
            String::new()
        };
        let style = if chapter == current { BOLD.reversed() } else { Style::new() };
        let used = pen.take(&mut first, pen.styled(format!(" {} {name}", index + 1), style));
        pen.targets.push((used, Target::Action(Action::Chapter(index))));
    }
    let seed = format!("seed {}", app.tab.run.seed);
    let rest = pen.right(first, vec![Span::raw(seed)]);
    let used = Rect { x: rest.right(), width: first.width - rest.width, ..first };
    pen.targets.push((used, Target::Action(Action::Reseed)));
    for (index, topic) in TOPICS.iter().enumerate().filter(|(_, topic)| topic.chapter == current) {
        let style = if index == app.topic { pen.chosen() } else { Style::new() };
        let used = pen.take(&mut second, pen.styled(format!(" {} ", topic.name), style));
        pen.targets.push((used, Target::Action(Action::Topic(index))));
    }
    progress(&app.tab, pen, second);
}

/// How far the run is and what it is doing, at the right of a row. Returns what is left of the row.
pub fn progress(tab: &Tab, pen: &mut Pen, area: Rect) -> Rect {
    let (state, ink) = state(tab);
    let mut spans = vec![pen.styled(format!(" {state}"), pen.look.style(ink).bold())];
    if let Some(shown) = tab.shown.as_ref().filter(|_| tab.error.is_none() && tab.wait.is_none()) {
        let (steps, total) = (shown.snapshot.steps, shown.snapshot.total.max(1));
        let [done, all, unit] =
            [number::count(steps), number::count(total), tab.run.topic.unit.into()];
        let room = usize::from(area.width).saturating_sub(spans[0].width() + 1);
        let length =
            (room.saturating_sub(2 * all.len() + 5 + unit.len())).min(usize::from(area.width) / 5);
        let counts = [format!("{done} / {all} {unit}"), format!("{done} / {all}"), done.clone()];
        let counts =
            if shown.is_done() { [format!("{done} {unit}"), done, String::new()] } else { counts };
        let fits = |text: &String| {
            width(text) + all.len() - number::count(steps).len().min(all.len()) <= room
        };
        spans.extend(counts.into_iter().find(fits).map(|text| Span::raw(format!(" {text}"))));
        if length >= 5 && !shown.is_done() {
            let filled =
                ((steps as f64 / total as f64).min(1.0) * (length - 1) as f64).round() as usize;
            spans.push(pen.inked(format!(" {}", "━".repeat(filled)), Ink::Series(0)));
            spans.push(pen.inked("╌".repeat(length - 1 - filled), Ink::Muted));
        }
    }
    pen.right(area, spans)
}

fn state(tab: &Tab) -> (String, Ink) {
    let (motion, stale) = (tab.motion, if tab.shown.is_some() { "stale: " } else { "" });
    let factor = libm::exp2(motion.doublings.into());
    let text = match (tab.wait, motion.pace) {
        _ if tab.error.is_some() && tab.shown.is_some() => {
            return ("stale: the last good run".into(), Ink::Alert);
        }
        _ if tab.error.is_some() => return ("stopped".into(), Ink::Alert),
        (Some(share), _) if share > 0.0 => format!("{stale}reading {:.0}%", 100.0 * share),
        (Some(_), _) => format!("{stale}working…"),
        _ if tab.is_done() => return ("done".into(), Ink::Series(1)),
        _ if tab.is_paused() => "paused".into(),
        _ if tab.current().is_some_and(|shown| shown.snapshot.status == Status::Waiting) => {
            "following".into()
        }
        (_, Pace::Rate(rate)) => format!("{}/s", number::brief(rate * factor)),
        (_, Pace::Auto) if motion.doublings > 0 => format!("×{factor}"),
        (_, Pace::Auto) if motion.doublings < 0 => format!("×1/{}", 1.0 / factor),
        _ => String::new(),
    };
    (text, Ink::Accent)
}

/// As many of the keys in force as fit, the most useful kept longest.
pub fn keys(app: &App, pen: &mut Pen, mut area: Rect) {
    let scopes = app.scopes();
    let is_hinted =
        |binding: &&Binding| !(scopes[0] == Scope::Editor && binding.scope == Scope::Always);
    let hint = |binding: &'static Binding| {
        let (word, rank) = binding.hint?;
        let action = binding.keys.first()?.1;
        let word = match action {
            Action::Pause if app.is_asking() || app.tab.is_paused() => "run",
            Action::Pause if app.tab.is_done() => "again",
            Action::NextStep(1) if app.is_asking() => "run",
            _ => word,
        };
        let rank = if action == Action::Step && app.tab.is_paused() { 2 } else { rank };
        Some((binding.label(pen.look), word, rank, action))
    };
    let mut hints: Vec<_> = in_force(&scopes).filter(is_hinted).filter_map(hint).collect();
    while hints.iter().map(|hint| width(&hint.0) + hint.1.len() + 3).sum::<usize>()
        > usize::from(area.width) + 2
    {
        let Some(last) = (0..hints.len()).max_by_key(|&index| hints[index].2) else { break };
        hints.remove(last);
    }
    for (key, word, _, action) in hints {
        let spans = vec![
            pen.styled(key, pen.look.style(Ink::Series(0)).bold()),
            Span::raw(format!(" {word}")),
        ];
        let used = pen.take(&mut area, spans);
        pen.targets.push((used, Target::Action(action)));
        let gap = area.width.min(2);
        (area.x, area.width) = (area.x + gap, area.width - gap);
    }
}
