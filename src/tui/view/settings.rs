//! The settings pane.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::pen::{BOLD, Pen, below, row};
use crate::engine::{Kind, Setting, parse_count};
use crate::plot::text::{pad, width};
use crate::report::{Ink, number};
use crate::tui::app::Target;
use crate::tui::app::adjust::is_adjustable;
use crate::tui::app::editor::joined;
use crate::tui::app::leftovers::example_of;
use crate::tui::app::tab::{Tab, looks_typed};

struct Field {
    setting: Setting,
    /// The value, on the name's row.
    beside: String,
    /// A long value, on rows of its own.
    under: Vec<String>,
    is_set: bool,
}

/// A value as people read it, or `None` if there is none.
fn value(tab: &Tab, setting: &Setting) -> Option<String> {
    let settings = &tab.run.settings;
    let given = settings.given(setting.name);
    let file_name =
        |path: &String| path.rsplit(std::path::is_separator).next().unwrap_or(path).to_owned();
    Some(match (setting.kind, settings.get(setting.name)) {
        (Kind::Flag, value) => if value == Some("true") { "yes" } else { "no" }.to_owned(),
        (_, None) => return None,
        (Kind::Count { .. }, Some(text)) => number::count(parse_count(text)?),
        (Kind::Choices(_), Some(text)) => {
            text.split(',').map(str::trim).collect::<Vec<_>>().join(" ")
        }
        (_, Some(text)) if given.is_empty() => text.to_owned(),
        (_, Some(text)) if setting.names_files() && !looks_typed(text) => {
            given.iter().map(file_name).collect::<Vec<_>>().join(" ")
        }
        _ => joined(setting, given),
    })
}

fn field(tab: &Tab, setting: Setting, pen: &Pen, area: Rect) -> Field {
    let (value, room) = (value(tab, &setting), usize::from(area.width));
    let (is_set, text) = (value.is_some(), pen.look.text(&value.unwrap_or_else(|| "–".into())));
    let arrow = usize::from(is_adjustable(&setting));
    if setting.name.len() + width(&text) + 3 + arrow <= room {
        return Field { setting, beside: text, under: Vec::new(), is_set };
    }
    // Statements start their own lines if there is height for that.
    let most = usize::from(area.height / if setting.is_subject { 3 } else { 6 }).max(1);
    let room = room.saturating_sub(2);
    let apart = pen.look.wrap(&text.replace("; ", ";\n"), room);
    let under = if apart.len() <= most { apart } else { pen.look.wrap_within(&text, room, most) };
    Field { setting, beside: String::new(), under, is_set }
}

/// Draws in at most `room` rows. Returns the rows used, and the row under the chosen setting.
pub fn draw(tab: &Tab, pen: &mut Pen, area: Rect, room: u16, has_keys: bool) -> (u16, u16) {
    let (settings, cursor) = (tab.fields(), tab.field().map(|setting| setting.name));
    let names =
        settings.iter().map(|setting| setting.name.len()).filter(|&length| length <= 11).max();
    let names = names.unwrap_or(0);
    let fields: Vec<_> =
        settings.into_iter().map(|setting| field(tab, setting, pen, area)).collect();
    let chosen = fields.iter().position(|field| Some(field.setting.name) == cursor).unwrap_or(0);
    let height = |fields: &[Field]| fields.iter().map(|field| field.under.len() + 1).sum::<usize>();
    // One row is the heading's, and one is left blank or says that there is more.
    let rows = usize::from(room.saturating_sub(2)).max(1);
    // The model stays in sight while the rest scroll, if that leaves them a few rows.
    let pinned = usize::from(
        chosen > 0
            && fields[0].setting.is_subject
            && height(&fields[..1]) + height(&fields[chosen..=chosen]) + 2 <= rows,
    );
    let fits =
        |first: usize, end: usize| height(&fields[..pinned]) + height(&fields[first..end]) <= rows;
    let first = (pinned..chosen).find(|&first| fits(first, chosen + 1)).unwrap_or(chosen);
    let end = (chosen + 1..=fields.len())
        .take_while(|&end| fits(first, end))
        .last()
        .unwrap_or(fields.len().min(chosen + 1));
    let used = height(&fields).min(rows) as u16 + 2;

    pen.targets.push((Rect { height: used.min(area.height), ..area }, Target::Settings));
    let example = example_of(&tab.run).map_or("", |index| tab.run.topic.examples[index].name);
    pen.heading(
        area,
        "Settings",
        if example.len() + 11 <= area.width.into() { example } else { "" },
    );
    let (mut rest, mut anchor) = (below(area, 1), area.y + 1);
    for index in (0..pinned).chain(first..end) {
        let field = &fields[index];
        draw_field(field, pen, rest, names, has_keys && index == chosen);
        rest = below(rest, field.under.len() as u16 + 1);
        anchor = if index == chosen { rest.y } else { anchor };
    }
    let hidden =
        [("▴", first - pinned), ("▾", fields.len() - end)].into_iter().filter(|each| each.1 > 0);
    let hidden: Vec<_> = hidden.map(|(sign, count)| format!("{sign} {count} more")).collect();
    pen.right(row(area, usize::from(used) - 1), vec![pen.inked(hidden.join("  "), Ink::Muted)]);
    (used, anchor)
}

fn draw_field(field: &Field, pen: &mut Pen, area: Rect, names: usize, is_chosen: bool) {
    let (name, mut line) = (field.setting.name, row(area, 0));
    // A long value starts early rather than take a row of its own.
    let spare = usize::from(area.width).saturating_sub(width(&field.beside) + 3);
    let names = names.min(spare.saturating_sub(is_adjustable(&field.setting).into()));
    let height = area.height.min(field.under.len() as u16 + 1);
    pen.targets.push((Rect { height, ..area }, Target::Setting(name)));
    let quiet = if field.is_set { Style::new() } else { pen.look.style(Ink::Muted) };
    let style = if is_chosen { pen.look.style(Ink::Series(0)).bold() } else { quiet };
    let pointer = pen.styled(if is_chosen { "▸" } else { " " }, style);
    pen.take(&mut line, vec![pointer, pen.styled(pad(name, names), style), Span::raw(" ")]);
    let has_arrows = is_chosen && is_adjustable(&field.setting);
    let value = pen.styled(&field.beside, if is_chosen { BOLD } else { quiet });
    let left = pen.take(&mut line, pen.styled(if has_arrows { "◂" } else { " " }, style));
    pen.take(&mut line, value);
    if has_arrows {
        let right = pen.take(&mut line, pen.styled("▸", style));
        pen.targets.extend([(left, Target::Arrow(name, -1)), (right, Target::Arrow(name, 1))]);
    }
    for (index, text) in field.under.iter().enumerate() {
        let style = if is_chosen { BOLD } else { Style::new() };
        pen.line(row(area, index + 1), pen.styled(format!("  {text}"), style));
    }
}
