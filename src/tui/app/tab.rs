//! One topic's state: its run, what the worker last sent, and what the user has chosen in it.

use super::leftovers::Inherited;
use crate::data::BUNDLED;
use crate::engine::worker::{Motion, Order, Snapshot, Update};
use crate::engine::{Kind, Pace, Run, Setting, Status};
use crate::error::{Error, Result};
use crate::export::Outcome;
use crate::plot::Steady;
use crate::report::{Report, Row, Table};
use crate::topics::input::FORMAT;

pub struct Tab {
    pub run: Run,
    pub inherited: Inherited,
    job: u64,
    may_continue: bool,
    pub motion: Motion,
    /// The last good report. It stays while a new run starts or fails.
    pub shown: Option<Shown>,
    pub error: Option<Error>,
    /// Set when the new run has kept the screen waiting, to the share of it that is ready.
    pub wait: Option<f64>,
    pub ghost: Option<Shown>,
    /// The chosen setting.
    pub cursor: &'static str,
    /// The chosen figure or table, as an index into [`Self::panes`].
    pub pane: Option<usize>,
    pub is_zoomed: bool,
    /// The chosen row by name, since rows change places as a run goes on.
    pub focus: Option<String>,
    /// Where that row was, which tells it from others of the same name.
    row: usize,
    pub filter: String,
    pub steady: Steady,
}

#[derive(Clone)]
pub struct Shown {
    job: u64,
    pub run: Run,
    pub snapshot: Snapshot,
}

/// A figure or a table of the report, by index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Figure(usize),
    Table(usize),
}

impl Shown {
    pub fn is_done(&self) -> bool {
        self.snapshot.status == Status::Done
    }

    pub fn outcome(&self) -> Outcome {
        let Snapshot { report, steps, .. } = &self.snapshot;
        Outcome::new(self.run.clone(), report.clone(), *steps, self.is_done())
    }
}

impl Tab {
    pub fn new(run: Run, pace: Pace) -> Self {
        let mut tab = Self {
            inherited: Inherited::of(&run),
            run,
            job: 0,
            may_continue: false,
            motion: Motion { pace, ..Motion::default() },
            shown: None,
            error: None,
            wait: None,
            ghost: None,
            cursor: "",
            pane: None,
            is_zoomed: false,
            focus: None,
            row: 0,
            filter: String::new(),
            steady: Steady::default(),
        };
        // The arrow keys should do something from the start.
        let first = tab.fields().into_iter().find(|setting| {
            matches!(setting.kind, Kind::Count { .. } | Kind::Number { .. } | Kind::Numbers { .. })
                && tab.run.settings.has(setting.name)
        });
        tab.cursor = first.map_or("", |setting| setting.name);
        tab.pane = tab.leads_with_table().then_some(0);
        tab
    }

    pub fn order(&self) -> Order {
        let (job, may_continue, motion) = (self.job, self.may_continue, self.motion);
        Order { job, run: self.run.clone(), may_continue, motion, focus: self.focus.clone() }
    }

    /// The settings that apply, the advanced ones last. How to read a file waits for a file.
    pub fn fields(&self) -> Vec<Setting> {
        let (settings, has_file) = (&self.run.settings, self.has_file());
        let is_idle =
            |name| !has_file && !settings.has(name) && FORMAT.iter().any(|each| each.name == name);
        let mut fields: Vec<_> =
            settings.applicable().filter(|each| !is_idle(each.name)).copied().collect();
        fields.sort_by_key(|setting| setting.is_advanced);
        fields
    }

    /// Whether any source is neither typed values nor bundled.
    fn has_file(&self) -> bool {
        let Run { topic, settings, .. } = &self.run;
        let is_bundled = |source: &str| {
            let mut given = topic.examples.iter().flat_map(|example| example.settings);
            BUNDLED.iter().any(|set| set.name == source) || given.any(|pair| pair.1 == source)
        };
        let sources = settings.applicable().filter(|setting| setting.names_files());
        let mut sources = sources.flat_map(|setting| settings.given(setting.name));
        sources.any(|source| !looks_typed(source) && !is_bundled(source))
    }

    pub fn field(&self) -> Option<Setting> {
        let fields = self.fields();
        fields.iter().find(|setting| setting.name == self.cursor).or(fields.first()).copied()
    }

    pub fn report(&self) -> Option<&Report> {
        self.shown.as_ref().map(|shown| &shown.snapshot.report)
    }

    /// The report of the present settings, if it has come.
    pub fn current(&self) -> Option<&Shown> {
        self.shown.as_ref().filter(|shown| shown.job == self.job)
    }

    pub fn is_done(&self) -> bool {
        self.current().is_some_and(Shown::is_done)
    }

    pub fn steps(&self) -> u64 {
        self.current().map_or(0, |shown| shown.snapshot.steps)
    }

    pub fn is_paused(&self) -> bool {
        let reach = self.steps().max(self.motion.rush_to);
        self.motion.stop_at.is_some_and(|stop| stop <= reach) && !self.is_done()
    }

    /// Holds the run at a step, or where it is if it has passed that.
    pub fn hold(&mut self, step: u64) {
        (self.motion.rush_to, self.motion.stop_at) = (step, Some(step));
    }

    /// Starts the run again from its first step.
    pub fn restart(&mut self) {
        (self.job, self.may_continue, self.error, self.wait) = (self.job + 1, false, None, None);
        (self.motion.rush_to, self.motion.stop_at) = (0, None);
    }

    /// Starts another example or a lesson's step.
    pub fn load(&mut self, run: Run) {
        (self.inherited, self.run) = (Inherited::all(&run), run);
        (self.focus, self.filter, self.steady) = (None, String::new(), Steady::default());
        self.restart();
    }

    /// Changes the run, and catches up with where the picture was.
    pub fn change(&mut self, run: Run) {
        let (motion, is_paused) = (self.motion, self.is_paused());
        let is_longer = self.current().is_some() && run.lengthens(&self.run).is_some();
        let reach = match self.is_done() {
            _ if is_longer => self.steps(),
            true => u64::MAX,
            false => self.steps().max(motion.rush_to),
        };
        self.run = run;
        self.restart();
        self.may_continue = is_longer;
        self.motion.rush_to = reach;
        self.motion.stop_at =
            if is_paused { Some(reach) } else { motion.stop_at.filter(|&stop| stop > reach) };
    }

    /// Sets a value, and returns the names of the settings that went stale with it.
    pub fn set(&mut self, name: &'static str, values: &[String]) -> Result<Vec<&'static str>> {
        let mut run = self.run.clone();
        run.settings.set(name, values.iter().map(String::as_str))?;
        let mut cleared = Vec::new();
        if run.settings != self.run.settings {
            cleared = self.inherited.clear_stale(name, &self.run.settings, &mut run.settings);
        } else if self.error.is_none()
            && run.settings.setting(name).is_ok_and(|each| !each.names_files())
        {
            // Only a file is read again when it is named again.
            return Ok(cleared);
        }
        self.change(run);
        Ok(cleared)
    }

    /// Returns to the last run that worked.
    pub fn revert(&mut self) {
        if let Some(run) = self.shown.as_ref().map(|shown| shown.run.clone()) {
            self.inherited.undo();
            self.change(run);
        }
    }

    /// An overtaken run's picture is still nearer the truth than an older one; its error is not news.
    pub fn receive(&mut self, Update { job, run, progress }: Update) {
        match progress {
            Ok(snapshot) => {
                // The last picture gets ranges that fit it, and not the run that led there.
                if snapshot.status == Status::Done
                    && job == self.job
                    && self.current().is_some_and(|shown| !shown.is_done())
                {
                    self.steady = Steady::default();
                }
                self.shown = Some(Shown { job, run, snapshot });
                if job == self.job {
                    self.wait = None;
                    self.inherited.commit();
                }
            }
            Err(error) if job == self.job => {
                let blamed = error
                    .setting
                    .filter(|&name| self.fields().iter().any(|each| each.name == name));
                self.cursor = blamed.unwrap_or(self.cursor);
                (self.error, self.wait, self.pane, self.is_zoomed) =
                    (Some(error), None, None, false);
            }
            Err(_) => {}
        }
    }

    /// Where files are the subject, the table is the way into them.
    fn leads_with_table(&self) -> bool {
        self.run.settings.applicable().any(|setting| setting.kind == Kind::Files)
    }

    /// The figures and tables, the most wanted first.
    pub fn panes(&self) -> Vec<Pane> {
        let Some(report) = self.report() else { return Vec::new() };
        let mut panes: Vec<_> = (0..report.figures.len()).map(Pane::Figure).collect();
        let tables = report.tables.iter().enumerate().filter(|(_, table)| {
            !table.rows.is_empty() && table.columns.iter().any(|column| column.label.is_some())
        });
        for (count, (index, table)) in tables.enumerate() {
            let place = match count {
                0 if self.leads_with_table() => 0,
                // The results pane gives the main number of a table with one row.
                0 if table.rows.len() > 1 => 1,
                0 => 2,
                _ => usize::MAX,
            };
            panes.insert(place.min(panes.len()), Pane::Table(index));
        }
        panes
    }

    pub fn chosen(&self) -> Option<Pane> {
        let panes = self.panes();
        panes.get(self.pane?).or(panes.last()).copied()
    }

    pub fn chosen_table(&self) -> Option<&Table> {
        let Pane::Table(index) = self.chosen()? else { return None };
        Some(&self.report()?.tables[index])
    }

    /// The rows that pass the filter, and the position of the chosen one among them.
    pub fn rows<'a>(&self, table: &'a Table) -> (Vec<&'a Row>, Option<usize>) {
        let wanted = self.filter.to_lowercase();
        let passes = |row: &&Row| wanted.is_empty() || row.name.to_lowercase().contains(&wanted);
        let rows: Vec<_> = table.rows.iter().filter(passes).collect();
        let is_chosen = |row: &&Row| Some(&row.name) == self.focus.as_ref();
        let stays = rows.get(self.row).is_some_and(is_chosen);
        let position = if stays { Some(self.row) } else { rows.iter().position(is_chosen) };
        (rows, position)
    }

    pub fn move_row(&mut self, by: isize) {
        let Some(table) = self.chosen_table() else { return };
        self.choose_row(self.rows(table).1.unwrap_or(0).saturating_add_signed(by));
    }

    pub fn choose_row(&mut self, position: usize) {
        let Some(table) = self.chosen_table() else { return };
        let rows = self.rows(table).0;
        let position = position.min(rows.len().saturating_sub(1));
        if let Some(row) = rows.get(position) {
            (self.focus, self.row) = (Some(row.name.clone()), position);
        }
    }
}

/// Whether a source reads as values rather than as a path. Only the worker looks at the disk.
pub fn looks_typed(source: &str) -> bool {
    source.contains("c(") || source.len() > 1 && !source.contains(char::is_alphabetic)
}
