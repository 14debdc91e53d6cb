//! The simulation that every model shares. Odd steps are E steps and even steps are M steps.
//!
//! An iteration is computed whole at its E step, since the log-likelihood after an M step comes from
//! the next pass over the data. Until the M step, the report shows the iterate before.

use super::standings;
use crate::engine::trials::next_checkpoint;
use crate::engine::{Context, Request, RowSink, Settings, Simulation, Status};
use crate::error::{Error, Result};
use crate::refuse;
use crate::report::number::{brief, count, fixed};
use crate::report::{Entry, Figure, Note, Point, Report};
use crate::stats::em::{Climb, Iterate, Model, Search, Stop, Stopping};
use crate::task::Task;

pub type Parameters<V> = <<V as View>::Model as Model>::Parameters;

/// How a model is shown.
pub trait View: Send + 'static {
    type Model: Model;

    fn model(&self) -> &Self::Model;

    /// Adds the table of estimates. Costly standard errors wait until `is_final`.
    fn estimates(
        &self,
        parameters: &Parameters<Self>,
        is_final: bool,
        report: &mut Report,
        task: &Task,
    );

    /// What the E step fills in, in two lines.
    fn expectation(&self, at: &Iterate<Self::Model>) -> [String; 2];

    /// What the M step makes of that, in two lines.
    fn maximisation(&self, from: &Iterate<Self::Model>, to: &Parameters<Self>) -> [String; 2];

    fn figures(&self, scene: &Scene<Self::Model>) -> Vec<Figure>;

    fn save(&self, scene: &Scene<Self::Model>, sink: &mut dyn RowSink, task: &Task) -> Result<()>;

    /// The number of components.
    fn size(&self, _parameters: &Parameters<Self>) -> usize {
        1
    }

    /// What a collapse means for this model, and the remedy.
    fn collapse(&self) -> &'static str {
        "The likelihood is not finite there. Try another start."
    }
}

/// One start, as it stands on the screen.
pub struct Scene<'a, M: Model> {
    pub now: &'a Iterate<M>,
    /// Where the latest E step was taken. It is `now` until the M step.
    pub expected: &'a Iterate<M>,
    pub iterations: u64,
    pub stop: Option<Stop>,
}

pub struct Fit<V: View> {
    pub view: V,
    pub search: Search<V::Model>,
    /// Each start's log-likelihood at geometric checkpoints.
    pub histories: Vec<Vec<Point>>,
    steps: u64,
    notes: Vec<Note>,
    has_figures: bool,
}

impl<V: View> Fit<V> {
    pub fn boxed(
        view: V,
        starts: Vec<Parameters<V>>,
        notes: Vec<Note>,
        settings: &Settings,
        context: &Context,
    ) -> Result<Box<dyn Simulation>> {
        let (tolerance, max_iterations) =
            (settings.number("tolerance")?, settings.count("max-iterations")?);
        if tolerance < 0.0 {
            return Err(Error::new("--tolerance must not be negative").of("tolerance"));
        }
        let search = Search::new(
            view.model(),
            starts,
            Stopping { tolerance, max_iterations },
            &context.task,
        )?;
        if search.is_done() {
            refuse!("the data have no finite likelihood at the start; begin nearer to them");
        }
        let histories =
            search.climbs.iter().map(|climb| vec![(0.0, climb.current.loglik)]).collect();
        Ok(Box::new(Self {
            view,
            search,
            histories,
            steps: 0,
            notes,
            has_figures: context.figures,
        }))
    }

    pub fn is_done(&self) -> bool {
        self.search.is_done() && !self.is_before_m_step()
    }

    fn is_before_m_step(&self) -> bool {
        self.steps % 2 == 1
    }

    /// Whether a start took part in the latest iteration.
    fn has_moved(&self, climb: &Climb<V::Model>) -> bool {
        climb.iterations == self.search.iterations
    }

    pub fn scene(&self, start: usize) -> Scene<'_, V::Model> {
        let climb = &self.search.climbs[start];
        let expected = climb.previous.as_ref().unwrap_or(&climb.current);
        if self.is_before_m_step() && self.has_moved(climb) {
            Scene { now: expected, expected, iterations: climb.iterations - 1, stop: None }
        } else {
            Scene { now: &climb.current, expected, iterations: climb.iterations, stop: climb.stop }
        }
    }

    /// The leader, except that the first iterations follow one start so that they can be read.
    fn shown(&self) -> usize {
        const FOLLOWED: u64 = 30;
        let is_early = self.search.iterations <= FOLLOWED && !self.view.model().is_large();
        let size = |start: &usize| self.view.size(&self.search.climbs[*start].current.parameters);
        let first = (0..self.search.climbs.len()).find(|start| size(start) > 1).unwrap_or(0);
        if is_early && !self.is_done() && self.has_moved(&self.search.climbs[first]) {
            return first;
        }
        self.search.leader(self.view.model())
    }

    fn iterate(&mut self, task: &Task) -> Result<()> {
        let checkpoint = next_checkpoint(self.search.iterations);
        self.search.iterate(self.view.model(), task)?;
        for (climb, history) in self.search.climbs.iter().zip(&mut self.histories) {
            if climb.iterations == checkpoint {
                history.push((checkpoint as f64, climb.current.loglik));
            }
        }
        Ok(())
    }

    fn account(&self, start: usize) -> Vec<String> {
        let (climb, scene) = (&self.search.climbs[start], self.scene(start));
        if climb.iterations == 0 {
            return Vec::new();
        }
        let (number, loglik) = (count(climb.iterations), fixed(scene.now.loglik, 4));
        if scene.iterations < climb.iterations {
            let heading =
                format!("E step {number}: fill in what is hidden, at log-likelihood {loglik}.");
            return [heading].into_iter().chain(self.view.expectation(scene.expected)).collect();
        }
        let gain = brief(climb.gain().max(0.0));
        let heading =
            format!("M step {number}: refit. The log-likelihood rises by {gain} to {loglik}.");
        [heading]
            .into_iter()
            .chain(self.view.maximisation(scene.expected, &scene.now.parameters))
            .collect()
    }
}

impl<V: View> Simulation for Fit<V> {
    fn steps(&self) -> u64 {
        self.steps
    }

    fn total(&self) -> u64 {
        let forecasts = self.search.climbs.iter().map(|climb| climb.forecast(self.search.stopping));
        2 * forecasts.fold(self.search.iterations, u64::max)
    }

    fn advance(&mut self, steps: u64, task: &Task) -> Result<Status> {
        for _ in 0..steps {
            if self.is_done() || !self.is_before_m_step() && self.iterate(task).is_err() {
                break;
            }
            self.steps += 1;
        }
        Ok(if self.is_done() { Status::Done } else { Status::More })
    }

    fn report(&mut self, request: &Request, task: &Task) -> Report {
        let (start, model) = (self.shown(), self.view.model());
        let scene = self.scene(start);
        let mut report =
            Report { notes: self.notes.clone(), account: self.account(start), ..Report::default() };
        let trend =
            self.histories[start].iter().take_while(|point| point.0 <= scene.iterations as f64);
        report.add(
            Entry::new("loglik", "log-lik.", scene.now.loglik)
                .decimals(3)
                .trend(trend.map(|point| point.1)),
        );
        report.add(Entry::new("bic", "BIC", scene.now.bic(model)).decimals(3));
        report.add(Entry::new("iterations", "iterations", scene.iterations));
        report.add(Entry::new("converged", "converged", scene.stop == Some(Stop::Converged)));
        report.add(Entry::unlisted("n", model.observations().round() as u64));
        self.view.estimates(&scene.now.parameters, self.is_done(), &mut report, task);
        let chosen = standings::describe(self, start, request.focus.as_deref(), &mut report);
        if self.has_figures {
            report.figures = self.view.figures(&self.scene(chosen));
            report.figures.insert(1, standings::climbs(self, chosen));
            report.figures.extend(standings::sizes_figure(self));
        }
        report
    }

    fn save(&mut self, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        self.view.save(&self.scene(self.shown()), sink, task)
    }
}

/// The iterates from a start, for the models that have no rows of data and so take no time.
pub fn iterates<M: Model>(model: &M, start: M::Parameters) -> impl Iterator<Item = Iterate<M>> {
    let first = Iterate::at(model, start, &Task::default());
    std::iter::successors(Some(first), |at| Some(at.next(model, &Task::default())))
}

/// Writes the first of the [`iterates`].
pub fn save_iterates<M: Model>(
    model: &M,
    start: M::Parameters,
    iterations: u64,
    cells: impl Fn(&Iterate<M>) -> Vec<f64>,
    sink: &mut dyn RowSink,
    task: &Task,
) -> Result<()> {
    for (iteration, iterate) in (0..=iterations).zip(iterates(model, start)) {
        task.check()?;
        let numbers = cells(&iterate).into_iter().chain([iterate.loglik]).map(Into::into);
        sink.row(&[iteration.into()].into_iter().chain(numbers).collect::<Vec<_>>())?;
    }
    Ok(())
}
