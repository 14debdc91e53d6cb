//! Why MCMC works, on a finite chain.

mod chain;
mod figures;
mod matrix;
mod walker;

use self::chain::Chain;
use self::walker::Walker;
use crate::engine::trials::next_checkpoint;
use crate::engine::{
    Chapter, Context, Example, Kind, Request, RowSink, Setting, Settings, Simulation, Status, Topic,
};
use crate::error::Result;
use crate::report::number::{brief, count};
use crate::report::{Column, Entry, Ink, Point, Report, Table, Value};
use crate::stats::markov::total_variation;
use crate::task::Task;

pub static TOPIC: Topic = Topic {
    name: "markov",
    chapter: Chapter::Chains,
    about: "Walk a finite Markov chain, and see its visits settle on the stationary law",
    unit: "steps",
    idea: include_str!("../../../assets/ideas/markov.md"),
    settings,
    examples: &[
        Example {
            name: "weather",
            about: "Sun, cloud and rain: the visits settle wherever the walk starts",
            settings: &[("matrix", "0.6,0.3,0.1; 0.2,0.5,0.3; 0.4,0.2,0.4")],
        },
        Example {
            name: "metropolis",
            about: "Rejecting some moves makes any proposal sample the weights 1, 2, 5",
            settings: &[("matrix", "0.2,0.7,0.1; 0.3,0.3,0.4; 0.8,0.1,0.1"), ("target", "1,2,5")],
        },
        Example {
            name: "ehrenfest",
            about: "Four balls in two urns: period 2, so the visits settle but the law never does",
            settings: &[(
                "matrix",
                "0,1,0,0,0; 1/4,0,3/4,0,0; 0,1/2,0,1/2,0; 0,0,3/4,0,1/4; 0,0,0,1,0",
            )],
        },
        Example {
            name: "ruin",
            about: "The gambler's ruin ends in one of two traps, so no stationary law is unique",
            settings: &[
                ("matrix", "1,0,0,0,0; 1/2,0,1/2,0,0; 0,1/2,0,1/2,0; 0,0,1/2,0,1/2; 0,0,0,0,1"),
                ("start", "3"),
                ("draws", "100"),
            ],
        },
        Example {
            name: "bottleneck",
            about: "Two modes with a valley between: the right answer, very slowly",
            settings: &[
                (
                    "matrix",
                    "1/2,1/2,0,0,0; 1/2,0,1/2,0,0; 0,1/2,0,1/2,0; 0,0,1/2,0,1/2; 0,0,0,1/2,1/2",
                ),
                ("target", "300,100,1,200,400"),
            ],
        },
    ],
    build,
};

fn settings() -> Vec<Setting> {
    let state = Kind::Count { min: 1, max: matrix::MAX_STATES as u64 };
    vec![
        Setting::new("matrix", Kind::Text, "The transition matrix, row by row: '0.9,0.1; 1/2,1/2'")
            .subject(),
        Setting::new(
            "target",
            Kind::Numbers { step: 1.0 },
            "A weight for each state. The matrix is then a Metropolis-Hastings proposal",
        ),
        Setting::new("start", state, "The state that the walk starts in").default("1"),
        Setting::draws("1e5", "How many steps to take"),
    ]
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let chain = Chain::read(settings)?;
    Ok(Box::new(Markov {
        walker: Walker::new(&chain, context.seed),
        law_distances: chain.law_distances(),
        chain,
        seed: context.seed,
        total: settings.count("draws")?,
        visit_distances: Vec::new(),
    }))
}

struct Markov {
    chain: Chain,
    walker: Walker,
    seed: u64,
    total: u64,
    /// From the stationary law to the law of the state at each early step.
    law_distances: Vec<Point>,
    /// From the stationary law to the shares of the visits, at geometric checkpoints.
    visit_distances: Vec<Point>,
}

impl Markov {
    fn distance(&self) -> f64 {
        let visited = self.walker.visited();
        self.chain.stationary().map_or(f64::NAN, |law| total_variation(&visited, law))
    }

    fn states_table(&self) -> Table {
        let columns = vec![
            Column::new("stationary", "stationary"),
            Column::new("visited", "visited").mcse("mcse"),
            Column::unlisted("mcse"),
        ];
        let mut table = Table::new("states", "state", columns);
        for (state, visited) in self.walker.visited().into_iter().enumerate() {
            let stationary = self.chain.stationary().map_or(f64::NAN, |law| law[state]);
            let mcse = (self.chain.visit_variances[state] / self.steps() as f64).sqrt();
            table.add((state + 1).to_string(), Ink::Plain, [stationary, visited, mcse]);
        }
        table
    }

    /// The matrix that the correction makes.
    fn corrected_table(&self) -> Table {
        let rows = &self.chain.transitions.0;
        let column = |to| Column::new(format!("to_{to}"), format!("to {to}"));
        let mut table =
            Table::new("transitions", "corrected", (1..=rows.len()).map(column).collect());
        for (from, row) in rows.iter().enumerate() {
            table.add(format!("from {}", from + 1), Ink::Plain, row.iter().copied());
        }
        table
    }

    fn summary(&self) -> String {
        let Chain { classes, .. } = &self.chain;
        match (classes.len(), classes[0].period) {
            (2.., _) => {
                "No unique stationary law: the walk ends in the first closed class it enters."
                    .to_owned()
            }
            _ if self.steps() == 0 => "The visits will settle on the stationary law.".to_owned(),
            (_, 1) => {
                format!("The visits are within {} of the stationary law.", brief(self.distance()))
            }
            (_, period) => {
                format!("The visits settle, but with period {period} the law never does.")
            }
        }
    }

    fn account(&self) -> Vec<String> {
        let Some((from, uniform)) = self.walker.latest() else { return Vec::new() };
        let draw = self.chain.draw(from, uniform);
        let (step, here, there) = (count(self.steps()), from + 1, draw.proposed + 1);
        let chance = |from: usize, to: usize| brief(self.chain.proposal.0[from][to]);
        let forth = chance(from, draw.proposed);
        let Some(weights) = &self.chain.target else {
            let (u, low, high) = (brief(uniform), brief(draw.cell.0), brief(draw.cell.1));
            let outcome = if here == there { "stays in" } else { "moves to" };
            return vec![
                format!(
                    "Step {step}: row {here} gives state {there} the chance {forth}, from {low} to {high}."
                ),
                format!("u = {u} falls there, so the walker {outcome} state {there}."),
            ];
        };
        let proposed =
            format!("Step {step}: from state {here}, proposed state {there} (chance {forth}).");
        if here == there {
            return vec![proposed, "The ratio is 1, and the walker stays either way.".to_owned()];
        }
        let ratio = brief(self.chain.proposal.hastings_ratio(weights, from, draw.proposed));
        let (new, old) = (brief(weights[draw.proposed]), brief(weights[from]));
        let (back, u) = (chance(draw.proposed, from), brief(draw.uniform));
        let verdict = if draw.is_accepted { "accepted" } else { "rejected" };
        vec![
            proposed,
            format!("Ratio ({new} × {back}) / ({old} × {forth}) = {ratio}, u = {u}: {verdict}."),
        ]
    }
}

impl Simulation for Markov {
    fn steps(&self) -> u64 {
        self.walker.steps
    }

    fn total(&self) -> u64 {
        self.total
    }

    fn advance(&mut self, steps: u64, task: &Task) -> Result<Status> {
        let target = self.steps().saturating_add(steps).min(self.total);
        while self.steps() < target && !task.is_cancelled() {
            let checkpoint = next_checkpoint(self.steps());
            self.walker.walk_towards(target.min(checkpoint), &self.chain);
            if self.steps() == checkpoint {
                self.visit_distances.push((checkpoint as f64, self.distance()));
            }
        }
        Ok(if self.steps() == self.total { Status::Done } else { Status::More })
    }

    fn report(&mut self, _: &Request, _: &Task) -> Report {
        let mut report =
            Report { summary: self.summary(), account: self.account(), ..Report::default() };
        self.chain.describe(&mut report);
        let trend = self.visit_distances.iter().map(|point| point.1);
        report.add(Entry::new("distance", "distance", self.distance()).decimals(4).trend(trend));
        report.add(Entry::unlisted("draws", self.steps()));
        report.add_table(self.states_table());
        if self.chain.target.is_some() {
            let acceptance = 1.0 - self.walker.rejections as f64 / self.steps() as f64;
            report.add(Entry::new("acceptance", "accepted", acceptance).decimals(3));
            report.add_table(self.corrected_table());
        }
        report.figures = figures::all(self);
        report
    }

    fn save(&mut self, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        let columns =
            &["step", "state", "proposed"][..2 + usize::from(self.chain.target.is_some())];
        sink.header(&columns.iter().map(ToString::to_string).collect::<Vec<_>>())?;
        let mut walker = Walker::new(&self.chain, self.seed);
        for step in 1..=self.steps() {
            task.check()?;
            walker.walk_towards(step, &self.chain);
            let proposed = walker.latest().map_or(0, |(from, u)| self.chain.draw(from, u).proposed);
            let cells: [Value; 3] =
                [step.into(), (walker.state() + 1).into(), (proposed + 1).into()];
            sink.row(&cells[..columns.len()])?;
        }
        Ok(())
    }

    fn lengthen(&mut self, length: u64) -> bool {
        self.total = length;
        true
    }
}
