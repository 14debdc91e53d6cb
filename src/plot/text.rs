//! Text made fit for a terminal: no control characters, ASCII where that is all there is, and cut
//! by display width.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Glyphs, Look};

/// Mathematics and the explorer's own symbols, which a general transliteration spells badly.
#[rustfmt::skip]
const SPELLINGS: &[(&str, &str)] = &[
    ("α", "alpha"), ("β", "beta"), ("γ", "gamma"), ("δ", "delta"), ("ε", "eps"), ("η", "eta"),
    ("θ", "theta"), ("κ", "kappa"), ("λ", "lambda"), ("μµ", "mu"), ("ν", "nu"), ("ξ", "xi"),
    ("π", "pi"), ("ρ", "rho"), ("σ", "sigma"), ("τ", "tau"), ("φϕ", "phi"), ("χ", "chi"),
    ("ψ", "psi"), ("ω", "omega"), ("Γ", "Gamma"), ("Δ", "Delta"), ("Φ", "Phi"), ("Σ∑", "Sum"),
    ("Π∏", "Prod"), ("∫", "Int"), ("√", "sqrt "), ("∞", "inf"), ("∂", "d"), ("∇", "grad "),
    ("±", "+/-"), ("×", "x"), ("·⋅•●", "*"), ("−–─╌", "-"), ("≤", "<="), ("≥", ">="), ("≠", "!="),
    ("≈", "~="), ("∼", "~"), ("∝", "oc"), ("∈", "in"), ("∣│┤", "|"), ("‖", "||"), ("°", " deg"),
    ("ℓ", "l"), ("ᵀ", "^T"), ("\u{302}", "_hat"), ("\u{304}\u{305}", "_bar"), ("\u{303}", "_tilde"),
    ("ŷ", "y_hat"), ("ȳ", "y_bar"), ("â", "a_hat"), ("→", "->"), ("←", "<-"), ("⇒", "=>"),
    ("↑▴", "^"), ("↓▾", "v"), ("▸", ">"), ("◂", "<"), ("━", "="), ("└┬├┼╭╮╰╯", "+"), ("…", ".."),
    ("⏎", "Enter"), ("✓", "ok"), ("✗", "x"), ("█", "#"), ("∓", "-/+"), ("⌊", "floor("), ("⌋", ")"),
];
/// What the Linux console's font lacks.
#[rustfmt::skip]
const CONSOLE: &[(&str, &str)] = &[
    ("▸", ">"), ("◂", "<"), ("▴", "^"), ("▾", "v"), ("━", "═"), ("╌", "-"), ("⏎", "Enter"),
    ("╭", "┌"), ("╮", "┐"), ("╰", "└"), ("╯", "┘"), ("✓", "ok"), ("✗", "x"), ("−", "-"),
];
/// Runs of raised and of lowered characters, each written after one sign.
const SCRIPTS: [(char, &str); 2] =
    [('^', "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵏᵗʲᵐᵘˣ"), ('_', "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ₙₖₘₛₜₓᵢⱼ")];

impl Look {
    /// One line that this terminal can show, and that cannot command it.
    pub fn text(self, text: &str) -> String {
        let table = self.pick(&[][..], CONSOLE, SPELLINGS);
        let (mut shown, mut script) = (String::with_capacity(text.len()), None);
        let mut letters = text.chars().map(printable).peekable();
        while let Some(letter) = letters.next() {
            if letter.is_ascii() || self.glyphs == Glyphs::Braille {
                shown.push(letter);
                script = None;
                continue;
            }
            let sign = SCRIPTS.iter().find(|each| each.1.contains(letter)).map(|each| each.0);
            match table.iter().find(|each| each.0.contains(letter)) {
                Some((_, spelling)) => {
                    // A name is set apart from its neighbours, so that πa is not one word.
                    let is_name = spelling.len() > 1 && spelling.starts_with(char::is_alphabetic);
                    let is_letter = |other: Option<char>| {
                        is_name && other.is_some_and(|other| other.is_ascii_alphabetic())
                    };
                    shown.extend(is_letter(shown.chars().last()).then_some(' '));
                    shown.push_str(spelling);
                    shown.extend(
                        is_letter(letters.peek().copied().filter(|_| !spelling.ends_with(' ')))
                            .then_some(' '),
                    );
                }
                None if self.glyphs == Glyphs::Blocks => shown.push(letter),
                None => {
                    shown.extend(sign.filter(|_| sign != script));
                    let spelling = deunicode::deunicode_char(letter).unwrap_or("?");
                    shown.extend(spelling.chars().filter(|each| !each.is_control()));
                }
            }
            script = sign;
        }
        shown
    }

    /// As [`Self::text`], and cut to a width with a sign that there was more.
    pub fn fit(self, text: &str, room: usize) -> String {
        let text = self.text(text);
        if width(&text) <= room {
            return text;
        }
        let sign = self.pick("…", "~", "~");
        if room == 0 { String::new() } else { format!("{}{sign}", prefix(&text, room - 1)) }
    }

    /// As [`Self::text`], broken into lines. Chinese breaks between characters.
    pub fn wrap(self, text: &str, room: usize) -> Vec<String> {
        let wrap = |line| {
            let line = self.text(line);
            textwrap::wrap(&line, room.max(2)).into_iter().map(String::from).collect::<Vec<_>>()
        };
        text.lines().flat_map(wrap).collect()
    }

    /// As [`Self::wrap`], and cut to some lines with a sign that there was more.
    pub fn wrap_within(self, text: &str, room: usize, most: usize) -> Vec<String> {
        let mut lines = self.wrap(text, room);
        if lines.len() > most && most > 0 {
            lines[most - 1] = self.fit(&lines[most - 1..].join(" "), room);
        }
        lines.truncate(most);
        lines
    }
}

/// Controls, and the marks that reorder text, become visible or blank.
fn printable(letter: char) -> char {
    match letter {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '?',
        _ if letter.is_control() => '?',
        _ => letter,
    }
}

/// With a full stop, unless it is a question.
pub fn sentence(text: &str) -> String {
    format!("{text}{}", if text.ends_with('?') { "" } else { "." })
}

/// In terminal columns.
pub fn width(text: &str) -> usize {
    text.width()
}

/// The width, for a layout.
pub(super) fn columns(text: &str) -> u16 {
    width(text).min(10_000) as u16
}

/// The longest start of a text that fits in a width.
pub fn prefix(text: &str, room: usize) -> &str {
    let mut used = 0;
    let end = text.char_indices().find(|(_, letter)| {
        used += letter.width().unwrap_or(0);
        used > room
    });
    &text[..end.map_or(text.len(), |(index, _)| index)]
}

/// Spaces after a text, up to a width.
pub fn pad(text: &str, room: usize) -> String {
    format!("{text}{}", " ".repeat(room.saturating_sub(width(text))))
}

/// Spaces before a text, up to a width.
pub fn pad_left(text: &str, room: usize) -> String {
    format!("{}{text}", " ".repeat(room.saturating_sub(width(text))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mathematics_is_spelled_in_ascii() {
        let look = Look { glyphs: Glyphs::Ascii, ..Look::default() };
        assert_eq!(look.text("θ̂ ± σ² ≤ 10⁻¹², xᵢⱼ"), "theta_hat +/- sigma^2 <= 10^-12, x_ij");
        assert_eq!(look.text("πa dθ √n"), "pi a d theta sqrt n");
        assert!(look.text("身高 naïve 🎲").is_ascii());
    }

    #[test]
    fn controls_never_pass() {
        assert_eq!(Look::default().text("a\x1b[2J\u{9b}\u{202e}b\nc"), "a?[2J??b c");
    }

    #[test]
    fn wide_characters_are_cut_and_wrapped_by_width() {
        assert_eq!(Look::default().fit("身高体重", 6), "身高…");
        assert_eq!(Look::default().wrap("身高体重年龄", 5), ["身高", "体重", "年龄"]);
    }
}
