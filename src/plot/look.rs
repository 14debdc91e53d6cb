//! What a terminal can show, and the colour and symbol of each ink.

use std::env;

use ratatui::style::{Color, Style};

use crate::report::Ink;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    pub glyphs: Glyphs,
    pub colors: Colors,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Glyphs {
    #[default]
    Braille,
    /// The half blocks and lines that the Linux console has.
    Blocks,
    Ascii,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colors {
    #[default]
    None,
    Indexed,
    True,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

impl Glyphs {
    pub const NAMES: [&str; 3] = ["braille", "blocks", "ascii"];

    pub fn named(name: &str) -> Option<Self> {
        let position = Self::NAMES.iter().position(|each| *each == name)?;
        Some([Self::Braille, Self::Blocks, Self::Ascii][position])
    }

    /// From the locale and `TERM`.
    pub fn detect() -> Self {
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
        let is_utf8 = |name: String| name.to_lowercase().replace('-', "").contains("utf8");
        match variable("TERM").as_deref() {
            _ if !locale.map_or(cfg!(windows), is_utf8) => Self::Ascii,
            Some("linux") => Self::Blocks,
            _ => Self::Braille,
        }
    }
}

impl Colors {
    /// From `NO_COLOR`, `TERM` and `COLORTERM`, for output that goes to a terminal.
    pub fn detect() -> Self {
        if variable("NO_COLOR").is_some() || variable("TERM").as_deref() == Some("dumb") {
            Self::None
        } else if matches!(variable("COLORTERM").as_deref(), Some("truecolor" | "24bit")) {
            Self::True
        } else {
            Self::Indexed
        }
    }
}

/// Okabe and Ito's hues, at a lightness that shows on both black and white: RGB, and the nearest of
/// the 256 colours.
const SERIES: [(u32, u8); 8] = [
    (0x2b_87d9, 32),
    (0x10_a37a, 36),
    (0xd0_64ab, 169),
    (0xa8_9a10, 142),
    (0x8a_70f0, 99),
    (0x3f_aecb, 38),
    (0xb0_6a30, 130),
    (0x6f_8f8f, 66),
];

/// `None` is the foreground, which stands out most on any background and over any bar.
pub(super) fn hue(ink: Ink) -> Option<(u32, u8)> {
    match ink {
        Ink::Plain | Ink::Exact => None,
        Ink::Series(index) => Some(SERIES[index % SERIES.len()]),
        Ink::Accent => Some((0xe0_8000, 172)),
        Ink::Alert => Some((0xe5_3e4e, 197)),
        Ink::Muted => Some((0x80_8080, 244)),
    }
}

impl Look {
    pub fn color(self, ink: Ink) -> Color {
        match (self.colors, hue(ink)) {
            (Colors::Indexed, Some((_, index))) => Color::Indexed(index),
            (Colors::True, Some((rgb, _))) => Color::from_u32(rgb),
            _ => Color::Reset,
        }
    }

    /// Whether a cell can have a background, and so show a line and a fill together.
    pub(super) fn has_grounds(self) -> bool {
        self.colors != Colors::None && self.glyphs != Glyphs::Ascii
    }

    pub fn style(self, ink: Ink) -> Style {
        Style::new().fg(self.color(ink))
    }

    /// The one of three symbols that these glyphs allow.
    pub fn pick<T>(self, braille: T, blocks: T, ascii: T) -> T {
        match self.glyphs {
            Glyphs::Braille => braille,
            Glyphs::Blocks => blocks,
            Glyphs::Ascii => ascii,
        }
    }

    /// The symbol that tells an ink from the others without colour.
    pub fn marker(self, ink: Ink) -> char {
        let position = match ink {
            Ink::Series(index) => index % 8,
            Ink::Plain => 8,
            Ink::Exact => 9,
            Ink::Accent => 10,
            Ink::Alert => 11,
            Ink::Muted => 12,
        };
        let symbols = self.pick("●▲■▼□△◇▽•○◆×·", "o^■vsand•*♦x·", "o^#v$&%z+*@x.");
        symbols.chars().nth(position).unwrap_or('*')
    }
}
