//! The figures and tables: as many as fit at a readable size.

use ratatui::layout::{Constraint, Layout, Rect};

use super::pen::{Pen, row};
use super::{ghost, table};
use crate::plot::text::width;
use crate::plot::{self, Look, least_height};
use crate::report::{Report, Table};
use crate::tui::app::Target;
use crate::tui::app::tab::{Pane, Tab};

/// The columns below which a figure is cramped.
const LEAST_WIDTH: u16 = 40;
/// The columns for each row of a well-shaped figure.
const SHAPE: f64 = 3.6;

/// Panes side by side, by their places in the tab's list.
struct Shelf {
    panes: Vec<usize>,
    least: u16,
    /// The rows beyond which it has nothing more to show.
    most: u16,
}

/// Rows that are `lent` for a while to the lines below make the panes shorter, but not fewer.
pub fn draw(tab: &mut Tab, pen: &mut Pen, area: Rect, lent: u16) {
    let mut steady = std::mem::take(&mut tab.steady);
    if let Some(report) = tab.report() {
        let panes = tab.panes();
        let chosen = tab.pane.map(|pane| pane.min(panes.len().saturating_sub(1)));
        let places = match chosen {
            Some(chosen) if tab.is_zoomed && !panes.is_empty() => vec![(chosen, area)],
            _ => {
                let usual = Rect { height: area.height + lent.min(2), ..area };
                place(&arrange(report, &panes, chosen, usual, pen.look), area)
            }
        };
        for &(index, place) in &places {
            pen.targets.push((place, Target::Pane(index)));
            let is_chosen = chosen == Some(index);
            match panes[index] {
                Pane::Table(table) => {
                    table::draw(tab, &report.tables[table], pen, place, (index, is_chosen))
                }
                Pane::Figure(figure) => {
                    let figure = ghost::behind(&report.figures[figure], tab);
                    plot::draw(&figure, steady.view(&figure), place, pen.buffer, pen.look);
                    let title = (width(&pen.look.text(&figure.title)) as u16).min(place.width);
                    if is_chosen && !tab.is_zoomed {
                        pen.buffer.set_style(Rect { width: title, ..row(place, 0) }, pen.chosen());
                    }
                }
            }
        }
    }
    tab.steady = steady;
}

/// The first few panes. A chosen one that is not among them takes the last place.
fn arrange(
    report: &Report,
    panes: &[Pane],
    chosen: Option<usize>,
    area: Rect,
    look: Look,
) -> Vec<Shelf> {
    let gap = gap(area);
    let attempt = |count: usize| {
        let mut shown: Vec<usize> = (0..count).collect();
        shown[count - 1] = chosen.unwrap_or(0).max(count - 1);
        let figures =
            shown.iter().filter(|&&index| matches!(panes[index], Pane::Figure(_))).count();
        let misshape = |abreast: &usize| {
            let rows = figures.div_ceil(*abreast).max(1) as f64;
            let shape = f64::from(area.width) / *abreast as f64 / (f64::from(area.height) / rows);
            (100.0 * libm::log(shape / SHAPE).abs()) as u32
        };
        let mut widths: Vec<usize> = (1..=usize::from(area.width / LEAST_WIDTH).max(1)).collect();
        widths.sort_by_key(misshape);
        let fits = |shelves: &Vec<Shelf>| {
            count == 1
                || shelves.iter().map(|shelf| shelf.least + gap).sum::<u16>() <= area.height + gap
        };
        widths
            .into_iter()
            .map(|abreast| shelve(report, panes, &shown, (figures, abreast), area, look))
            .find(fits)
    };
    (1..=panes.len().min(12)).rev().find_map(attempt).unwrap_or_default()
}

/// The blank rows between shelves.
fn gap(area: Rect) -> u16 {
    u16::from(area.height >= 28)
}

fn place(shelves: &[Shelf], area: Rect) -> Vec<(usize, Rect)> {
    let gap = gap(area);
    let heights = heights(shelves, area.height - gap * shelves.len().saturating_sub(1) as u16);
    let rows =
        Layout::vertical(heights.into_iter().map(Constraint::Length)).spacing(gap).split(area);
    let places = shelves.iter().zip(rows.iter()).flat_map(|(shelf, &row)| {
        let columns =
            Layout::horizontal(shelf.panes.iter().map(|_| Constraint::Fill(1))).spacing(3);
        shelf.panes.iter().copied().zip(columns.split(row).to_vec())
    });
    places.collect()
}

/// A table has a shelf to itself. The first shelf of figures is the one that is not full.
fn shelve(
    report: &Report,
    panes: &[Pane],
    shown: &[usize],
    (figures, abreast): (usize, usize),
    area: Rect,
    look: Look,
) -> Vec<Shelf> {
    let (mut shelves, mut open, mut left) = (Vec::<Shelf>::new(), 0, figures);
    for &index in shown {
        match panes[index] {
            Pane::Table(table) => {
                let Table { rows, room, .. } = &*report.tables[table];
                let most = rows.len().max(*room).min(500) as u16 + 1;
                // A table that has to scroll anyway may as well be short.
                let least = if most <= 8 { most } else { 6 };
                shelves.push(Shelf { panes: vec![index], least, most });
            }
            Pane::Figure(figure) => {
                if left == figures || left.is_multiple_of(abreast) {
                    open = shelves.len();
                    shelves.push(Shelf { panes: Vec::new(), least: 0, most: u16::MAX });
                }
                // A large screen has room for better than the least, above all at the top.
                let columns = area.width / abreast as u16;
                let least = least_height(&report.figures[figure], columns, look);
                let spare = area.height.saturating_sub(20);
                let least =
                    if left == figures { least.max(10) + spare / 4 } else { least + spare / 7 };
                // One that was called up from further down is what the user wants to see.
                let least = if index >= shown.len() { least.max(12) } else { least };
                shelves[open].panes.push(index);
                shelves[open].least = shelves[open].least.max(least);
                left -= 1;
            }
        }
    }
    shelves
}

/// Each shelf gets its least, and the rest is dealt out a row at a time, the first getting more.
fn heights(shelves: &[Shelf], total: u16) -> Vec<u16> {
    let mut heights: Vec<u16> = shelves.iter().map(|shelf| shelf.least.min(total)).collect();
    for _ in total..heights.iter().sum() {
        // The last figure that can spare a row gives it.
        let can_spare =
            |&index: &usize| heights[index] > 6 && heights[index] != shelves[index].most;
        let index = (0..shelves.len()).rfind(can_spare).unwrap_or(0);
        heights[index] = heights[index].saturating_sub(1);
    }
    for _ in heights.iter().sum()..total {
        let growing = (0..shelves.len()).filter(|&index| heights[index] < shelves[index].most);
        let weight = |index: usize| match index {
            0 => 4,
            _ if shelves[index].most == u16::MAX => 5,
            _ => 8,
        };
        let claim = |&index: &usize| u32::from(heights[index]) * weight(index);
        if let Some(index) = growing.min_by_key(claim) {
            heights[index] += 1;
        }
    }
    heights
}
