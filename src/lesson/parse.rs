//! From Markdown to a lesson.

use std::path::Path;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use super::{Claim, FORMAT, Lesson, Step, command};
use crate::engine::parse_count;
use crate::error::{Error, Result, suggestion};
use crate::refuse;

const KEYS: [&str; 5] = ["figure", "pace", "predict", "claim", "row"];
/// Those that count anywhere in a step. Prose may well have an item that starts with "row:".
const ROAMING: &[&str] = KEYS.split_at(4).0;

/// A paragraph, a heading, a code block, an item of a list or the like.
struct Block<'a> {
    role: Role,
    source: &'a str,
    /// Its text without Markdown's marks.
    text: String,
    line: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    FrontMatter,
    Title,
    Heading,
    Code,
    Item,
    Comment,
    Prose,
}

/// An error and its line.
type Mistake = (usize, Error);

/// The lesson may have no steps.
pub fn lesson(name: &str, path: Option<&Path>, text: &str) -> Result<Lesson> {
    let mut lesson = Lesson {
        name: name.to_owned(),
        path: path.map(Path::to_owned),
        title: name.to_owned(),
        introduction: String::new(),
        steps: Vec::new(),
    };
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let text = text.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), " ");
    let blocks = blocks(&text);
    let folder = path.and_then(Path::parent).unwrap_or(Path::new(""));
    for section in blocks.chunk_by(|_, next| next.role != Role::Heading) {
        let read = match section.split_first() {
            Some((heading, body)) if heading.role == Role::Heading => {
                step(heading, body, folder).map(|step| lesson.steps.push(step))
            }
            _ => section.iter().try_for_each(|block| {
                preamble(&mut lesson, block).map_err(|error| (block.line, error))
            }),
        };
        read.map_err(|(line, error)| lesson.blame(line, error))?;
    }
    Ok(lesson)
}

fn blocks(text: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut depth) = (Vec::<Block>::new(), 0);
    let ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    // Later on, two rules with prose between them would pass for front matter.
    let has_front_matter = text.trim_start().starts_with("---");
    let mut options = Options::empty();
    options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, has_front_matter);
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::List(_)) | Event::End(pulldown_cmark::TagEnd::List(_)) => {}
            Event::Start(tag) => {
                if depth == 0 {
                    let line = 1 + ends.partition_point(|&end| end < span.start);
                    let (role, source) = (role(&tag), text[span].trim_end());
                    blocks.push(Block { role, source, text: String::new(), line });
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            Event::Text(piece) | Event::Code(piece) => {
                blocks.last_mut().into_iter().for_each(|block| block.text += &piece);
            }
            _ => {}
        }
    }
    blocks.retain(|block| block.role != Role::Comment);
    blocks
}

fn role(tag: &Tag) -> Role {
    match tag {
        Tag::MetadataBlock(_) => Role::FrontMatter,
        Tag::Heading { level: HeadingLevel::H1, .. } => Role::Title,
        Tag::Heading { level: HeadingLevel::H2, .. } => Role::Heading,
        Tag::CodeBlock(_) => Role::Code,
        Tag::Item => Role::Item,
        Tag::HtmlBlock => Role::Comment,
        _ => Role::Prose,
    }
}

fn preamble(lesson: &mut Lesson, block: &Block) -> Result<()> {
    match block.role {
        Role::FrontMatter => {
            let format = block.text.lines().find_map(|line| line.strip_prefix("buffon-lesson:"));
            if let Some(format) = format.filter(|format| parse_count(format) != Some(FORMAT)) {
                let format = format.trim();
                refuse!("the lesson is in format {format}, and this buffon reads format {FORMAT}");
            }
        }
        Role::Title => lesson.title.clone_from(&block.text),
        _ if block.command().is_some() => refuse!("a command needs a `## heading` above it"),
        _ => block.add_to(&mut lesson.introduction),
    }
    Ok(())
}

fn step(heading: &Block, body: &[Block], folder: &Path) -> Result<Step, Mistake> {
    let mut commands = body.iter().filter_map(|block| Some((block.line, block.command()?)));
    let Some((start, (line, text))) = commands.next() else {
        let message = "this step has no command; put one that starts with `buffon` in a code block";
        return Err((heading.line, Error::new(message)));
    };
    if let Some((_, (line, _))) = commands.next() {
        return Err((
            line,
            Error::new("a step has one command; put a `## heading` above this one"),
        ));
    }
    let typed = command::read(text, folder).map_err(|error| (line, error))?;
    let mut step = Step {
        title: heading.text.clone(),
        prose: String::new(),
        conclusion: String::new(),
        run: typed.run,
        stop_after: typed.stop_after,
        pace: typed.pace,
        line,
        figure: None,
        row: None,
        prediction: None,
        claims: Vec::new(),
    };
    // The list right under the command holds nothing but directives.
    let mut is_under_command = false;
    for block in body {
        is_under_command = block.line == start || is_under_command && block.role == Role::Item;
        match block.directive() {
            _ if block.line == start => {}
            Some((key, value)) if is_under_command || ROAMING.contains(&key.as_str()) => {
                direct(&mut step, &key, &value, block.line).map_err(|error| (block.line, error))?;
            }
            _ if block.line < start => block.add_to(&mut step.prose),
            _ if block.is_stray_directive() => {
                let message = "write each of figure, pace, predict and claim as `- claim: …`";
                return Err((block.line, Error::new(message)));
            }
            _ => block.add_to(&mut step.conclusion),
        }
    }
    Ok(step)
}

fn direct(step: &mut Step, key: &str, value: &str, line: usize) -> Result<()> {
    let bare = value.trim_matches('`');
    match key {
        _ if value.is_empty() => refuse!("nothing follows `{key}:`"),
        "figure" => step.figure = Some((bare.to_owned(), line)),
        "row" => step.row = Some((bare.to_owned(), line)),
        "pace" => step.pace = bare.parse().map_err(Error::new)?,
        "predict" => step.prediction = Some(value.to_owned()),
        "claim" => step.claims.push(Claim::parse(bare, line)?),
        _ => refuse!("`{key}` is not one of {}{}", KEYS.join(", "), suggestion(key, KEYS)),
    }
    Ok(())
}

impl Block<'_> {
    /// The command's own line, and what follows `buffon`.
    fn command(&self) -> Option<(usize, &str)> {
        let text = command::within(&self.text).filter(|_| self.role == Role::Code)?;
        Some((self.line + usize::from(self.source.starts_with(['`', '~'])), text))
    }

    /// The two sides of an item `- key: value`.
    fn directive(&self) -> Option<(String, String)> {
        let (_, item) = self.source.trim_start().split_once(char::is_whitespace)?;
        let (key, value) = item.split_once([':', '：']).filter(|_| self.role == Role::Item)?;
        let value: Vec<_> = value.split_whitespace().collect();
        Some((key.trim().to_lowercase(), value.join(" ")))
    }

    /// A claim that passed for prose would never be tested.
    fn is_stray_directive(&self) -> bool {
        let keys = self.source.lines().filter_map(|line| line.split_once(':'));
        self.role == Role::Prose && keys.into_iter().any(|(key, _)| ROAMING.contains(&key))
    }

    fn add_to(&self, markdown: &mut String) {
        if !markdown.is_empty() {
            *markdown += if self.role == Role::Item { "\n" } else { "\n\n" };
        }
        if self.role == Role::Code && !self.source.starts_with(['`', '~']) {
            *markdown += "    ";
        }
        *markdown += self.source;
    }
}
