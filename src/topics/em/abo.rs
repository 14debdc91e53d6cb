//! Allele frequencies from blood types.

use super::columns::counts;
use super::fit::{Fit, Scene, View, iterates, save_iterates};
use super::scalar::{add_estimates, short};
use crate::engine::{Context, RowSink, Settings, Simulation};
use crate::error::Result;
use crate::refuse;
use crate::report::{Axis, Bars, Figure, Grid, Ink, Mark, Report, Scale};
use crate::stats::em::{Abo, Iterate, Model};
use crate::task::Task;

pub fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let (counts, notes) = counts(settings, [444.0, 132.0, 63.0, 361.0])?;
    let start = settings.read_optional("init", |text| match settings.numbers("init")?[..] {
        [a, b] if a > 0.0 && b > 0.0 && a + b < 1.0 => Ok([a, b, 1.0 - a - b]),
        _ => refuse!(
            "--init must be two positive frequencies a,b that sum to less than 1, not `{text}`"
        ),
    })?;
    let start = start.unwrap_or([1.0 / 3.0; 3]);
    Fit::boxed(AboView { model: Abo(counts), start }, vec![start], notes, settings, context)
}

struct AboView {
    model: Abo,
    start: [f64; 3],
}

impl AboView {
    /// The blood types as seen, with the hidden split of A and B.
    fn genotypes(&self, [aa, bb]: [f64; 2]) -> Figure {
        let [a, b, ab, o] = self.model.0;
        let bars = |counts: [f64; 6]| {
            Mark::Bars(Bars { start: -0.5, width: 1.0, heights: counts.to_vec(), outside: [0, 0] })
        };
        let names = ["AA", "AO", "BB", "BO", "AB", "OO"].map(String::from).to_vec();
        let y = Axis::linear("people").between(0.0, a.max(b).max(ab).max(o));
        Figure::new("Genotypes", Axis::new("", Scale::Names(names)).between(-0.5, 5.5), y)
            .with(Ink::Accent, bars([aa, a - aa, bb, b - bb, 0.0, 0.0]))
            .named("filled in")
            .with(Ink::Series(0), bars([0.0, 0.0, 0.0, 0.0, ab, o]))
            .named("seen")
    }

    /// The first iterates over the likelihood per person.
    fn path(&self, scene: &Scene<Abo>) -> Figure {
        const CELLS: usize = 40;
        let iterates = iterates(&self.model, self.start);
        let point = |at: &Iterate<Abo>| (at.parameters[0], at.parameters[1]);
        let mut path: Vec<_> =
            iterates.take(scene.iterations.min(50) as usize).map(|at| point(&at)).collect();
        path.push(point(scene.now));
        let height = |cell: usize| {
            let [a, b] =
                [cell % CELLS, cell / CELLS].map(|index| (index as f64 + 0.5) / CELLS as f64);
            let loglik = self.model.loglik([a, b, 1.0 - a - b]);
            if a + b < 1.0 { libm::exp(4.0 * loglik / self.model.observations()) } else { 0.0 }
        };
        let grid = Grid {
            x: (0.0, 1.0),
            y: (0.0, 1.0),
            columns: CELLS,
            values: (0..CELLS * CELLS).map(height).collect(),
        };
        Figure::new(
            "Path to the peak",
            Axis::linear("a").between(0.0, 1.0),
            Axis::linear("b").between(0.0, 1.0),
        )
        .with(Ink::Muted, Mark::Density(grid))
        .named("likelihood")
        .with(Ink::Accent, Mark::Line(path))
        .with(Ink::Accent, Mark::Markers(vec![point(scene.now)]))
    }
}

impl View for AboView {
    type Model = Abo;

    fn model(&self) -> &Abo {
        &self.model
    }

    fn estimates(&self, frequencies: &[f64; 3], _: bool, report: &mut Report, _: &Task) {
        let errors = self.model.standard_errors(*frequencies);
        let rows =
            [0, 1, 2].map(|allele| (["a", "b", "o"][allele], frequencies[allele], errors[allele]));
        add_estimates(
            report,
            &rows,
            frequencies.iter().all(|share| share * self.model.observations() > 1e-3),
        );
    }

    fn expectation(&self, at: &Iterate<Abo>) -> [String; 2] {
        [(0, "A", "a"), (1, "B", "b")].map(|(index, kind, allele)| {
            let (count, pure) = (self.model.0[index], short(at.expected[index]));
            let (own, o) = (short(at.parameters[index]), short(at.parameters[2]));
            format!("{kind}{kind} = {count} × {allele}/({allele} + 2o) = {count} × {own}/({own} + 2 × {o}) = {pure}.")
        })
    }

    fn maximisation(&self, from: &Iterate<Abo>, to: &[f64; 3]) -> [String; 2] {
        let ([a, b, o], genes) =
            (self.model.alleles(from.expected).map(short), 2.0 * self.model.observations());
        let [new_a, new_b, new_o] = to.map(short);
        [
            format!("Count the genes: 2 AA + AO + AB = {a} are a; likewise {b} b and {o} o."),
            format!("Over {genes} genes, a = {new_a}, b = {new_b} and o = {new_o}."),
        ]
    }

    fn figures(&self, scene: &Scene<Abo>) -> Vec<Figure> {
        vec![self.genotypes(scene.expected.expected), self.path(scene)]
    }

    fn save(&self, scene: &Scene<Abo>, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        sink.header(&["iteration", "a", "b", "o", "aa", "bb", "loglik"].map(String::from))?;
        let cells = |at: &Iterate<Abo>| [&at.parameters[..], &at.expected].concat();
        save_iterates(&self.model, self.start, scene.iterations, cells, sink, task)
    }
}
