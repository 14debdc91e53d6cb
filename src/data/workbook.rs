//! One sheet of a spreadsheet, as tab-separated text whose lines are the sheet's rows.

use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetVisible};

use super::cell::printable;
use super::options::{ReadOptions, check_memory};
use crate::error::{Error, Result};
use crate::refuse;
use crate::task::Task;

/// xlsx and ods are zip archives, and xls is a compound file.
pub(super) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

pub(super) fn sheet_as_text(
    name: &str,
    bytes: &[u8],
    options: &ReadOptions,
    task: &Task,
) -> Result<String> {
    let sheet = choose_sheet(name, bytes, options.sheet.as_deref())?;
    check_memory(name, (sheet.width() * sheet.height() * 8) as u64, options.memory)?;
    let mut text = "\n".repeat(sheet.start().map_or(0, |(row, _)| row as usize));
    for row in sheet.rows() {
        task.check()?;
        text += &row.iter().map(cell_text).collect::<Vec<_>>().join("\t");
        text.push('\n');
    }
    Ok(text)
}

/// The sheet asked for, or else the only visible one that holds numbers.
fn choose_sheet(name: &str, bytes: &[u8], wanted: Option<&str>) -> Result<Range<Data>> {
    let failed = |error| Error::new(format!("cannot read {name} as a spreadsheet: {error}"));
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(failed)?;
    let names = book.sheet_names();
    let listed = printable(&names.join(", "));
    if let Some(wanted) = wanted {
        let by_position = wanted.parse::<usize>().ok().and_then(|n| names.get(n.checked_sub(1)?));
        let by_name = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
        let Some(sheet) = by_name.or(by_position) else {
            refuse!("{name} has no sheet `{wanted}`; its sheets are {listed}");
        };
        return book.worksheet_range(sheet).map_err(failed);
    }
    let mut sheets = Vec::new();
    for sheet in book.sheets_metadata().to_vec() {
        if sheet.visible == SheetVisible::Visible {
            sheets.push(book.worksheet_range(&sheet.name).map_err(failed)?);
        }
    }
    sheets.retain(|sheet| !sheet.is_empty());
    let has_numbers = |sheet: &Range<Data>| {
        sheet.used_cells().any(|(_, _, cell)| matches!(cell, Data::Float(_) | Data::Int(_)))
    };
    if sheets.iter().any(has_numbers) {
        sheets.retain(has_numbers);
    }
    if sheets.len() > 1 {
        refuse!("{name} has several sheets ({listed}); choose one with --sheet");
    }
    Ok(sheets.pop().unwrap_or_default())
}

fn cell_text(cell: &Data) -> String {
    match cell {
        Data::String(text) => format!("\"{}\"", printable(text).replace('"', "\"\"")),
        // The zero keeps 1.234 from passing for a thousand and more among decimal commas.
        Data::Float(value) if value.fract() != 0.0 && (value * 1e3).round() / 1e3 == *value => {
            format!("{value:.4}")
        }
        Data::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let moment = format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}");
            moment.trim_end_matches(" 00:00:00").to_owned()
        }
        other => other.to_string(),
    }
}
