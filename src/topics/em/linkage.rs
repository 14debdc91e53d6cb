//! The genetic linkage model, whose first count has two hidden parts.

use super::columns::counts;
use super::fit::{Fit, Scene, View, save_iterates};
use super::scalar::{add_estimates, bound_figure, initial, short};
use crate::engine::{Context, RowSink, Settings, Simulation};
use crate::error::Result;
use crate::report::number::significant;
use crate::report::{Figure, Report};
use crate::stats::em::{Iterate, Linkage, Model, Scalar};
use crate::task::Task;

pub fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let (counts, notes) = counts(settings, [125.0, 18.0, 20.0, 34.0])?;
    let start = initial(settings, 1.0, "one θ between 0 and 1")?.unwrap_or(0.5);
    Fit::boxed(LinkageView { model: Linkage(counts), start }, vec![start], notes, settings, context)
}

struct LinkageView {
    model: Linkage,
    start: f64,
}

impl View for LinkageView {
    type Model = Linkage;

    fn model(&self) -> &Linkage {
        &self.model
    }

    fn estimates(&self, &theta: &f64, _: bool, report: &mut Report, _: &Task) {
        let is_inside = theta.min(1.0 - theta) * self.model.observations() > 1e-3;
        add_estimates(
            report,
            &[("theta", theta, 1.0 / self.model.information(theta).sqrt())],
            is_inside,
        );
    }

    fn expectation(&self, at: &Iterate<Linkage>) -> [String; 2] {
        let (count, theta, hidden) = (self.model.0[0], short(at.parameters), short(at.expected));
        [
            "The first cell's chance ½ + θ/4 has two parts. The count in its θ/4 is".to_owned(),
            format!(
                "expected to be {count} × θ/(2 + θ) = {count} × {theta}/(2 + {theta}) = {hidden}."
            ),
        ]
    }

    fn maximisation(&self, from: &Iterate<Linkage>, &theta: &f64) -> [String; 2] {
        let ([_, b, c, d], hidden) = (self.model.0, short(from.expected));
        [
            "With that count filled in, θ is a plain proportion:".to_owned(),
            format!(
                "θ = ({hidden} + {d}) / ({hidden} + {b} + {c} + {d}) = {}.",
                significant(theta, 7)
            ),
        ]
    }

    fn figures(&self, scene: &Scene<Linkage>) -> Vec<Figure> {
        vec![bound_figure(&self.model, scene, "θ", (0.0, 1.0), self.start)]
    }

    fn save(&self, scene: &Scene<Linkage>, sink: &mut dyn RowSink, task: &Task) -> Result<()> {
        sink.header(&["iteration", "theta", "hidden", "loglik"].map(String::from))?;
        save_iterates(
            &self.model,
            self.start,
            scene.iterations,
            |at| vec![at.parameters, at.expected],
            sink,
            task,
        )
    }
}
