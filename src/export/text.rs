//! The report as people read it. The numbers come after the figures, so that they are what is left
//! on the screen.

use crossterm::style::{ContentStyle, Stylize};
use ratatui::backend::IntoCrossterm;

use super::{Outcome, printable};
use crate::plot::text::{pad, pad_left, width};
use crate::plot::{self, Colors, Look};
use crate::report::{Column, Entry, Figure, Ink, Table, Value, number};

/// Prose and figures are no wider than this, however wide the terminal.
const MEASURE: usize = 100;
const MAX_ROWS: usize = 50;

pub fn report(outcome: &Outcome, columns: usize, look: Look) -> String {
    let (page, report) = (Page { columns: columns.max(20), look }, &outcome.report);
    let mut parts = vec![page.heading(outcome)];
    parts.extend(report.figures.iter().map(|figure| page.figure(figure)));
    parts.push(page.results(&report.results));
    for (index, table) in report.tables.iter().enumerate() {
        parts.extend(page.table(table, if index == 0 { "csv" } else { "json" }));
    }
    parts.push(page.prose(&report.summary).iter().map(|line| page.bold(line)).collect());
    parts.push(report.notes.iter().flat_map(|note| page.note(&note.message)).collect());
    // The command is neither wrapped nor respelled, so that it can be pasted.
    parts.push(vec![page.inked(&printable(&outcome.command().replace('\t', " ")), Ink::Muted)]);
    let parts: Vec<_> =
        parts.iter().filter(|part| !part.is_empty()).map(|part| part.join("\n")).collect();
    parts.join("\n\n") + "\n"
}

struct Page {
    columns: usize,
    look: Look,
}

impl Page {
    fn heading(&self, outcome: &Outcome) -> Vec<String> {
        let topic = outcome.run.topic;
        let mark = if outcome.is_done { "" } else { " (partial result)" };
        let heading = format!("{}{mark}: {}", topic.name, topic.about);
        self.prose(&heading).iter().map(|line| self.bold(line)).collect()
    }

    fn figure(&self, figure: &Figure) -> Vec<String> {
        let columns = self.columns.min(MEASURE) as u16;
        plot::lines(
            figure,
            columns,
            plot::least_height(figure, columns, self.look) + columns / 16,
            self.look,
        )
    }

    fn results(&self, results: &[Entry]) -> Vec<String> {
        let listed: Vec<_> = results.iter().filter(|entry| entry.label.is_some()).collect();
        let labels = listed.iter().flat_map(|entry| &entry.label);
        let labels: Vec<_> = labels.map(|label| self.look.fit(label, self.columns / 3)).collect();
        let values: Vec<_> = listed.iter().map(|entry| self.look.text(&entry.text())).collect();
        let (label_room, indent) = (widest(&labels), " ".repeat(widest(&labels) + 4));
        let compared = listed.iter().zip(&values).filter(|(entry, _)| entry.exact.is_some());
        let value_room = compared.map(|(_, value)| width(value)).max().unwrap_or(0);
        let lines = listed.iter().zip(&labels).zip(&values).flat_map(|((entry, label), value)| {
            let exact = entry.exact.map(|exact| format!("exact {}", number::significant(exact, 7)));
            let text = format!("{}   {}", pad(value, value_room), exact.unwrap_or_default());
            let lines = self.look.wrap(&text, self.columns.saturating_sub(indent.len()));
            hang(&format!("  {}  ", pad(label, label_room)), &indent, lines)
        });
        lines.collect()
    }

    /// Columns that do not fit go on in another part, as in R.
    fn table(&self, table: &Table, whole_format: &str) -> Vec<Vec<String>> {
        let rows = &table.rows[..table.rows.len().min(MAX_ROWS)];
        if rows.is_empty() {
            return Vec::new();
        }
        let names = [&table.heading].into_iter().chain(rows.iter().map(|row| &row.name));
        let names: Vec<_> = names.map(|name| self.look.fit(name, self.columns * 2 / 5)).collect();
        let stub: Vec<_> =
            names.iter().map(|name| format!("  {}", pad(name, widest(&names)))).collect();
        let room = self.columns.saturating_sub(widest(&stub) + 2);
        let mut parts = vec![stub.clone()];
        for cells in table.columns.iter().filter_map(|column| self.column(table, column, room)) {
            if parts.last().is_some_and(|part| widest(part) + 2 + widest(&cells) > self.columns) {
                parts.push(stub.clone());
            }
            let lines = parts.last_mut().into_iter().flatten();
            lines.zip(cells).for_each(|(line, cell)| *line += &format!("  {cell}"));
        }
        for part in &mut parts {
            part[0] = self.bold(part[0].trim_end());
            for (line, row) in part[1..].iter_mut().zip(rows) {
                *line = self.inked(line.trim_end(), row.ink);
            }
        }
        if let Some(part) = parts.last_mut().filter(|_| table.rows.len() > rows.len()) {
            let more = number::count((table.rows.len() - rows.len()) as u64);
            part.extend(
                self.prose(&format!("  … and {more} more; --format {whole_format} has every row")),
            );
        }
        parts
    }

    /// A column's label and cells, all of one width, with numbers aligned on their decimal points.
    fn column(&self, table: &Table, column: &Column, room: usize) -> Option<Vec<String>> {
        let rows = table.rows.iter().take(MAX_ROWS);
        let cells: Vec<_> = rows.map(|row| self.look.text(&table.text(row, column))).collect();
        let first = table.cell(&table.rows.first()?.name, &column.key);
        let is_text = matches!(first, Some(Value::Text(_) | Value::Flag(_)));
        let whole = |cell: &str| width(cell.split(['.', ' ']).next().unwrap_or(cell));
        let point = cells.iter().map(|cell| whole(cell)).max().unwrap_or(0);
        let indent = |cell: &str| " ".repeat(if is_text { 0 } else { point - whole(cell) });
        let cells: Vec<_> =
            cells.iter().map(|cell| self.look.fit(&(indent(cell) + cell), room)).collect();
        let label = self.look.fit(column.label.as_ref()?, room);
        let (inner, outer) = (widest(&cells), widest(&cells).max(width(&label)));
        let align = if is_text { pad } else { pad_left };
        let cells = cells.iter().map(|cell| align(&pad(cell, inner), outer));
        Some([align(&label, outer)].into_iter().chain(cells).collect())
    }

    fn note(&self, message: &str) -> Vec<String> {
        let lines = self.look.wrap(message, self.columns.min(MEASURE) - 6);
        hang(&self.inked("Note: ", Ink::Accent), "      ", lines)
    }

    fn prose(&self, text: &str) -> Vec<String> {
        self.look.wrap(text, self.columns.min(MEASURE))
    }

    fn bold(&self, text: &str) -> String {
        if self.look.colors == Colors::None { text.to_owned() } else { text.bold().to_string() }
    }

    fn inked(&self, text: &str, ink: Ink) -> String {
        let color = self.look.color(ink);
        let foreground_color = (color != Default::default()).then(|| color.into_crossterm());
        ContentStyle { foreground_color, ..ContentStyle::new() }.apply(text).to_string()
    }
}

fn widest(lines: &[String]) -> usize {
    lines.iter().map(|line| width(line)).max().unwrap_or(0)
}

/// Lines after a lead, with the later ones indented.
fn hang(lead: &str, indent: &str, lines: Vec<String>) -> Vec<String> {
    let leads = [lead].into_iter().chain(std::iter::repeat(indent));
    leads.zip(lines).map(|(lead, line)| format!("{lead}{line}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(rows: usize, columns: usize) -> Vec<String> {
        let mut table =
            Table::new("t", "name", ["mean", "sd"].map(|key| Column::new(key, key)).into());
        table.add("身高", Ink::Plain, [-12.5, 1000.0]);
        (1..rows).for_each(|_| table.add("x", Ink::Alert, [0.125, 2.0]));
        Page { columns, look: Look::default() }.table(&table, "csv").concat()
    }

    #[test]
    fn numbers_line_up_on_their_points() {
        let wanted = ["  name     mean    sd", "  身高  -12.5    1000", "  x       0.125     2"];
        assert_eq!(table(2, 80), wanted);
    }

    #[test]
    fn columns_that_do_not_fit_go_on_below() {
        assert_eq!(
            table(1, 18),
            ["  name   mean", "  身高  -12.5", "  name    sd", "  身高  1000"]
        );
    }

    #[test]
    fn a_long_table_is_cut_with_a_pointer() {
        let lines = table(20_000, 80);
        assert_eq!(lines[MAX_ROWS + 1..], ["  … and 19,950 more; --format csv has every row"]);
    }
}
