//! Pages to read: the keys, the idea, all the numbers, and the command.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::pen::{BOLD, Pen};
use super::{editor, markdown, results, table};
use crate::plot::text::pad;
use crate::report::{Ink, Report};
use crate::tui::App;
use crate::tui::app::Subject;
use crate::tui::app::keys::{BINDINGS, Binding};

/// A page's title and lines.
pub fn of(subject: &Subject, app: &App, pen: &Pen, room: u16) -> (String, Vec<Line<'static>>) {
    match subject {
        Subject::Keys => ("Keys".to_owned(), keys(pen, room)),
        Subject::Idea => {
            let idea = app.tab.run.topic.idea;
            let (title, rest) = idea
                .strip_prefix("# ")
                .and_then(|all| all.split_once('\n'))
                .unwrap_or(("Idea", idea));
            (title.trim().to_owned(), markdown::lines(rest, pen, room))
        }
        Subject::Details => ("Numbers and notes".to_owned(), details(app, pen, room)),
        Subject::Command(command) => {
            let mut lines = editor::folded(command, pen, room, |_| BOLD);
            lines.push(Line::default());
            let text = "It reproduces this screen. It is now on the clipboard, if the terminal allows that.";
            lines.extend(pen.wrapped(text, room, Style::new()));
            ("Command".to_owned(), lines)
        }
    }
}

/// In two columns if they fit.
fn keys(pen: &Pen, room: u16) -> Vec<Line<'static>> {
    const COLUMN: usize = 37;
    let entry = |binding: &Binding| {
        let key =
            pen.styled(pad(&binding.label(pen.look), 7), pen.look.style(Ink::Series(0)).bold());
        [key, Span::raw(pad(binding.help, COLUMN - 7))]
    };
    let entries: Vec<_> =
        BINDINGS.iter().filter(|binding| !binding.help.is_empty()).map(entry).collect();
    let rows = entries.len().div_ceil((usize::from(room) / COLUMN).clamp(1, 2));
    let line = |row| entries.iter().skip(row).step_by(rows).flatten().cloned().collect();
    (0..rows).map(line).collect()
}

fn details(app: &App, pen: &Pen, room: u16) -> Vec<Line<'static>> {
    const ROWS: usize = 200;
    let Some(report) = app.tab.report() else { return Vec::new() };
    let plain = |text: &String| pen.wrapped(text, room, Style::new());
    let mut parts = vec![
        pen.wrapped(&report.summary, room, BOLD),
        notes(report, pen, room),
        results::lines(&app.tab, pen, room.min(50)),
    ];
    for table in &report.tables {
        let rows = app.tab.rows(table).0;
        let mut lines = table::lines(table, &rows[..rows.len().min(ROWS)], pen, room);
        lines.extend(
            (rows.len() > ROWS).then(|| format!("and {} more rows", rows.len() - ROWS).into()),
        );
        parts.push(lines);
    }
    parts.push(report.account.iter().flat_map(plain).collect());
    if let Some(step) = app.presenting().map(|presenter| presenter.step()) {
        parts.push(markdown::lines(&format!("{}\n\n{}", step.prose, step.conclusion), pen, room));
    }
    parts.retain(|part| !part.is_empty());
    parts.join(&Line::default())
}

pub fn notes(report: &Report, pen: &Pen, room: u16) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for note in &report.notes {
        for (index, text) in
            pen.look.wrap(&note.message, room.saturating_sub(2).into()).into_iter().enumerate()
        {
            let sign = pen
                .styled(if index == 0 { "! " } else { "  " }, pen.look.style(Ink::Accent).bold());
            lines.push(vec![sign, Span::raw(text)].into());
        }
    }
    lines
}
