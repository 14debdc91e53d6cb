//! Markdown as wrapped, styled lines, for idea pages and lessons.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthChar;

use super::pen::Pen;
use crate::report::Ink;

struct Writer<'a> {
    pen: &'a Pen<'a>,
    room: usize,
    lines: Vec<Line<'static>>,
    /// The paragraph so far, and the style of each of its bytes.
    text: String,
    styles: Vec<Style>,
    /// The styles in force, the innermost last.
    open: Vec<Style>,
    /// The next number of each list that is open, or `None` for bullets.
    lists: Vec<Option<u64>>,
    bullet: String,
    is_code: bool,
}

pub fn lines(markdown: &str, pen: &Pen, room: u16) -> Vec<Line<'static>> {
    let mut writer = Writer {
        pen,
        room: room.into(),
        lines: Vec::new(),
        text: String::new(),
        styles: Vec::new(),
        open: Vec::new(),
        lists: Vec::new(),
        bullet: String::new(),
        is_code: false,
    };
    Parser::new(markdown).for_each(|event| writer.take(event));
    writer.flush();
    writer.lines.pop_if(|line| line.spans.is_empty());
    writer.lines
}

impl Writer<'_> {
    fn take(&mut self, event: Event) {
        let (style, look) = (self.open.last().copied().unwrap_or_default(), self.pen.look);
        match event {
            Event::Start(Tag::Heading { .. }) => self.open.push(look.style(Ink::Series(0)).bold()),
            Event::Start(Tag::Strong) => self.open.push(style.bold()),
            Event::Start(Tag::Emphasis) => self.open.push(style.italic()),
            Event::End(TagEnd::Strong | TagEnd::Emphasis) => drop(self.open.pop()),
            Event::End(TagEnd::Heading(_)) => {
                self.open.pop();
                self.flush();
            }
            Event::Start(Tag::List(first)) => {
                self.flush();
                self.lists.push(first);
            }
            Event::Start(Tag::Item) => {
                let number = self.lists.last_mut().and_then(|next| next.replace((*next)? + 1));
                self.bullet =
                    number.map_or_else(|| look.text("• "), |number| format!("{number}. "));
            }
            Event::End(TagEnd::Item) | Event::HardBreak => self.flush(),
            Event::Start(Tag::CodeBlock(_)) => {
                self.flush();
                self.is_code = true;
            }
            Event::End(end @ (TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::List(_))) => {
                self.is_code = false;
                self.flush();
                self.lists.pop_if(|_| matches!(end, TagEnd::List(_)));
                if self.lines.last().is_some_and(|line| !line.spans.is_empty()) {
                    self.lines.push(Line::default());
                }
            }
            Event::Text(code) if self.is_code => code.lines().for_each(|line| {
                self.push(line, Style::new().bold());
                self.flush();
            }),
            Event::Text(text) | Event::InlineHtml(text) if !text.starts_with("<!--") => {
                self.push(&text, style)
            }
            Event::Code(code) => self.push(&code, look.style(Ink::Series(1)).bold()),
            // Chinese has no spaces, so a line's end in the file is not one.
            Event::SoftBreak if self.text.chars().last().and_then(char::width) != Some(2) => {
                self.push(" ", style)
            }
            _ => {}
        }
    }

    fn push(&mut self, text: &str, style: Style) {
        self.text += &self.pen.look.text(text);
        self.styles.resize(self.text.len(), style);
    }

    fn flush(&mut self) {
        let (text, styles) = (std::mem::take(&mut self.text), std::mem::take(&mut self.styles));
        if text.is_empty() && !self.is_code {
            return;
        }
        let indent =
            (2 * self.lists.len()).max(self.bullet.chars().count()) + 2 * usize::from(self.is_code);
        let mut start = 0;
        for piece in self.pen.look.wrap(&format!("{text}\n"), self.room.saturating_sub(indent)) {
            start += text[start..].find(&piece).unwrap_or(0);
            let bullet = std::mem::take(&mut self.bullet);
            let mut spans = vec![Span::raw(format!("{bullet:>indent$}"))];
            for run in styles[start..start + piece.len()].chunk_by(Style::eq) {
                spans.push(Span::styled(text[start..start + run.len()].to_owned(), run[0]));
                start += run.len();
            }
            self.lines.push(spans.into());
        }
    }
}
