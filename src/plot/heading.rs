//! A figure's heading: its title, the name of its y axis, and its legend, all above the data.

use super::Look;
use super::text::columns;
use crate::report::{Figure, Layer};

/// A legend entry, with its place from the figure's top left corner.
pub struct Key<'a> {
    pub column: u16,
    pub row: u16,
    pub layer: &'a Layer,
    pub label: String,
}

pub struct Heading<'a> {
    pub title: String,
    /// The name of the y axis, with its column and row.
    pub name: (String, u16, u16),
    pub keys: Vec<Key<'a>>,
    pub rows: u16,
}

/// The columns before a key's label.
pub const SWATCH: u16 = 3;
const GAP: u16 = 2;

impl<'a> Heading<'a> {
    /// Everything goes on the title's row if it fits, and otherwise on up to `most` rows.
    pub fn new(figure: &'a Figure, labelled: &[&'a Layer], size: (u16, u16), look: Look) -> Self {
        let (room, most) = size;
        let title = look.fit(&figure.title, room.into());
        let is_named = !figure.y.label.is_empty() && figure.y.label != figure.title;
        let name = if is_named { format!("↑ {}", figure.y.label) } else { String::new() };
        let name = look.fit(&name, room.into());
        let mut keys: Vec<Key> = Vec::new();
        for layer in labelled {
            let label = layer.label.as_deref().unwrap_or_default();
            let label = look.fit(label, room.saturating_sub(SWATCH).into());
            if keys.iter().all(|key| key.label != label) {
                keys.push(Key { column: 0, row: 0, layer, label });
            }
        }
        keys.truncate(40);
        let extent = |key: &Key| SWATCH + columns(&key.label);
        let legend: u16 = keys.iter().map(|key| extent(key) + GAP).sum();
        let after_title = columns(&title) + GAP;
        let after_name = after_title + columns(&name);
        let is_one_row = after_name + legend <= room + if name.is_empty() { GAP } else { 0 };
        let is_name_beside = after_name <= room && most < 4;
        let name = if is_name_beside { (name, after_title, 0) } else { (name, 0, 1) };

        let below = if name.2 == 1 && is_named { columns(&name.0) + GAP } else { 0 };
        let is_legend_beside = is_one_row || !is_name_beside && after_title + legend <= room + GAP;
        let (mut column, mut row) = if is_legend_beside { (0, 0) } else { (below, 1) };
        for key in &mut keys {
            if column + extent(key) > room {
                (column, row) = (0, row + 1);
            }
            (key.column, key.row) = (column, row);
            column += extent(key) + GAP;
        }
        for line in keys.chunk_by_mut(|first, second| first.row == second.row) {
            let end = line.last().map_or(room, |last| last.column + extent(last));
            line.iter_mut().for_each(|key| key.column += room.saturating_sub(end));
        }
        keys.retain(|key| key.row < most);
        let last = keys.last().map_or(0, |key| key.row).max(if is_named { name.2 } else { 0 });
        Self { title, name, keys, rows: last + 1 }
    }
}
