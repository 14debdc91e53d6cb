//! Which separator splits a text into a table, judged from its first rows.

use super::header::{Shape, Top};
use super::options::{Decimal, Header, ReadOptions, Separator};
use super::records::{Records, Row, split_after_line};
use crate::error::Result;
use crate::refuse;

/// The layout is decided from this many rows, or from the rows in this many bytes.
pub(super) const SAMPLE_ROWS: usize = 120;
const SAMPLE_BYTES: usize = 1 << 16;

/// The separator given or declared by Excel's `sep=` line, or else the one that fits best.
pub(super) fn choose(text: &str, options: &ReadOptions) -> (Separator, Top) {
    let (first, rest) = split_after_line(text, 1);
    let first = first.trim_end_matches('\n').trim_matches('"').to_ascii_lowercase();
    let declared = first.strip_prefix("sep=").and_then(|mark| mark.get(..1)?.parse().ok());
    let (text, lines_above) = if declared.is_some() { (rest, 1) } else { (text, 0) };
    let skipped = if let Some(Header::Line(line)) = options.header { line - 1 } else { 0 };
    let text = split_after_line(text, skipped.saturating_sub(lines_above)).1;
    let sample = sample(text);
    let top = |separator| {
        let rows = Records::new(sample, separator, lines_above.max(skipped)).rows();
        let mut top = Top::of(rows.collect(), options.header);
        top.data.truncate(SAMPLE_ROWS);
        (separator, top)
    };
    if let Some(separator) = options.separator.or(declared) {
        return top(separator);
    }
    // Among equals the last wins.
    let candidates = [Separator::Gaps, Separator::Spaces]
        .into_iter()
        .chain(b",|;\t".map(Separator::Byte))
        .filter(|separator| match separator {
            Separator::Byte(byte) => sample.as_bytes().contains(byte),
            _ => sample.contains(' '),
        });
    let ranked = candidates.chain([Separator::None]).map(top);
    let best = ranked.max_by_key(|(separator, top)| fit(*separator, top, options.decimal));
    best.unwrap_or_else(|| top(Separator::None))
}

/// The first lines, not counting comments and empty ones.
fn sample(text: &str) -> &str {
    let (mut rows, mut bytes, mut end) = (0, 0, 0);
    for line in text.split_inclusive('\n').take(100 * SAMPLE_ROWS) {
        if rows >= SAMPLE_ROWS || (bytes >= SAMPLE_BYTES && rows >= 6) {
            break;
        }
        end += line.len();
        if !line.starts_with(['#', '\n']) {
            (rows, bytes) = (rows + 1, bytes + line.len());
        }
    }
    &text[..end]
}

/// How well a separator fits. The fields are in order of weight.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// The header and the data split alike, at a mark and not at blanks, which words may hold.
    alike_at_marks: bool,
    alike_with_numbers: bool,
    /// How many digits of the data belong to numbers.
    digits: usize,
    alike: bool,
    /// Under a single name, `1,5` is one number.
    named_column: bool,
    split: bool,
    /// Every row has as many fields as the first.
    even: bool,
}

fn fit(separator: Separator, top: &Top, decimal: Option<Decimal>) -> Fit {
    let width = Shape::of(&top.data).width;
    let marked = matches!(separator, Separator::Byte(_));
    let names = top.header.as_ref().map_or(0, |row| row.fields);
    let first = top.data.first().map_or(0, |row| row.fields);
    let cells = top.data.iter().flat_map(|row| row.cells.iter().zip(&row.kinds));
    let numbers = cells.filter(|(_, kind)| kind.is_number());
    let digits = numbers.map(|(cell, _)| cell.matches(char::is_numeric).count()).sum();
    let alike = names > 1 && first > 1 && width <= names + 1;
    let alike = alike && (marked || (width >= names && digits > 0));
    let one_name = names == 1 || decimal == Some(Decimal::Comma);
    Fit {
        alike_at_marks: alike && marked && digits > 0,
        alike_with_numbers: alike && digits > 0,
        digits,
        alike,
        named_column: separator == Separator::None && one_name,
        split: first > 1,
        even: top.data.iter().all(|row| row.fields == first),
    }
}

/// Refuses lines such as `1,05` and `4` with no header: one column or two?
pub(super) fn check_commas(name: &str, separator: Separator, top: &Top) -> Result<()> {
    let whole = |cell: &String| cell.trim_start_matches('-').bytes().all(|b| b.is_ascii_digit());
    let pairs = top.data.iter().all(|row| row.fields <= 2 && row.cells.iter().all(whole));
    let odd = |row: &Row| {
        row.fields == 1 || row.cells.get(1).is_some_and(|c| c.len() > 1 && c.starts_with('0'))
    };
    if separator == Separator::Byte(b',')
        && top.header.is_none()
        && pairs
        && top.data.iter().any(odd)
    {
        refuse!(
            "the commas in {name} may separate two columns or mark decimals; \
             say which with --separator comma or --decimal comma"
        );
    }
    Ok(())
}
