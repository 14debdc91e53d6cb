//! What the reader has to say about the files: everything that it left out, and why.

use super::Chains;
use super::file::{ChainFile, State};

impl Chains {
    /// A code and a sentence for each.
    pub fn remarks(&self) -> Vec<(&'static str, String)> {
        let mut remarks = Vec::new();
        let names = |test: &dyn Fn(&ChainFile) -> bool| {
            let names: Vec<&str> = self
                .files
                .iter()
                .filter(|file| test(file))
                .map(|file| file.name.as_str())
                .collect();
            (!names.is_empty()).then(|| names.join(", "))
        };
        if let Some(names) = names(&ChainFile::is_cut) {
            let sentence =
                format!("The last line of {names} is unfinished, so it is not a draw yet.");
            remarks.push(("unfinished-row", sentence));
        }
        remarks.extend(self.unequal_lengths().map(|sentence| ("unequal-lengths", sentence)));
        let is_short = |file: &ChainFile| {
            file.state == State::Ended && file.planned().is_some_and(|draws| file.rows() < draws)
        };
        if let Some(names) = names(&is_short) {
            let sentence =
                format!("Stan has not finished writing {names}. Use --follow to watch a run.");
            remarks.push(("unfinished-run", sentence));
        }
        if let Some(names) = names(&|file| file.restarts > 0) {
            remarks.push((
                "restarted",
                format!("Earlier draws were dropped when {names} started afresh."),
            ));
        }
        if let Some(typo) = self.files.iter().find_map(|file| file.contents.typo.as_ref()) {
            remarks.push(("not-a-number", format!("Counted as missing, in {typo}.")));
        }
        let formats = self.files.iter().filter_map(|file| file.contents.format.as_ref());
        let left_out = formats.flat_map(|format| &format.remarks).take(3);
        remarks.extend(left_out.map(|remark| ("left-out", format!("Left out: {remark}."))));
        remarks
    }

    fn unequal_lengths(&self) -> Option<String> {
        let parameters = if self.lineup.rows.is_some() { self.names().len() } else { 1 };
        let longest =
            |chain| (0..parameters).map(|parameter| self.draws(parameter, chain).1.len()).max();
        let (shortest, longest) = (self.length(), (0..self.chains()).filter_map(longest).max()?);
        (longest > shortest && !self.is_reading()).then(|| {
            format!("The chains have from {shortest} to {longest} draws. All are cut to the first {shortest}.")
        })
    }

    /// What a followed run is waiting for, if a file gives no draws yet.
    pub fn awaited(&self) -> Option<String> {
        let gives = |at: usize| {
            self.lineup.members.iter().any(|member| member.file == at && self.available(member) > 0)
        };
        let mut idle = self
            .files
            .iter()
            .enumerate()
            .filter(|(at, file)| file.contents.index.is_none() && !gives(*at));
        let Some((_, file)) = idle.next() else {
            return self.files.is_empty().then(|| "no file matches the pattern yet".to_owned());
        };
        let warmup = file
            .contents
            .format
            .as_ref()
            .and_then(|format| format.stan)
            .map(|config| config.warmup);
        let state = match warmup {
            _ if file.source().stamp().1.is_none() => "does not exist yet".to_owned(),
            Some(0) => "is in warm-up".to_owned(),
            Some(rows) => format!(
                "is in warm-up ({} of {rows})",
                (file.contents.skipped + file.rows()).min(rows)
            ),
            None => "has no draws yet".to_owned(),
        };
        Some(match idle.count() {
            0 => format!("{} {state}", file.name),
            more => format!("{} {state}, with {more} more to come", file.name),
        })
    }
}
