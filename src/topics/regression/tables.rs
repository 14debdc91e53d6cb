//! The results, tables and notes.

use rayon::prelude::*;

use super::model::{Method, Model, Penalised};
use super::trials::Tally;
use crate::math::special::t_cdf;
use crate::report::number::{percent, rounded, significant};
use crate::report::{Column, Entry, Ink, Report, Table};
use crate::stats::regression::{Degree, Scheme};
use crate::stats::{Moments, Proportion, Replicates};
use crate::task::Task;
use crate::topics::resampling::some_of;

/// What the replicates of one quantity say. Each pair is a value and its Monte Carlo error.
#[derive(Clone, Copy)]
pub struct Spread {
    se: [f64; 2],
    pub ends: [[f64; 2]; 2],
    /// The share that are not 0.
    pub selected: [f64; 2],
}

impl Spread {
    const UNKNOWN: Self =
        Self { se: [f64::NAN; 2], ends: [[f64::NAN; 2]; 2], selected: [f64::NAN; 2] };

    fn of(
        replicates: &Replicates,
        moments: &Moments,
        level: f64,
        pivoted: impl Fn(f64) -> f64,
    ) -> Self {
        let (count, mean, sd) = (moments.count as f64, moments.mean(), moments.sd());
        let (fourths, selected) =
            replicates.iter().fold((0.0, 0u64), |(fourths, selected), value| {
                let z = (value - mean) * (1.0 / sd);
                (fourths + (z * z) * (z * z), selected + u64::from(value != 0.0))
            });
        // The error of a quantile is read off the quantiles one binomial standard error either side.
        let tail = (1.0 - level) / 2.0;
        let reach = (tail * (1.0 - tail) / count).sqrt();
        let around =
            [tail, 1.0 - tail].map(|p| [p - reach, p, p + reach].map(|p| p.clamp(0.0, 1.0)));
        let found = replicates.quantiles(around.as_flattened());
        let mut ends = [0, 3].map(|at| [pivoted(found[at + 1]), (found[at + 2] - found[at]) / 2.0]);
        ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let selected = Proportion { hits: selected, trials: moments.count };
        let se = [sd, sd * ((fourths / count - 1.0).max(0.0) / (4.0 * count)).sqrt()];
        Self { se, ends, selected: [selected.rate(), selected.standard_error()] }
    }
}

/// One for each of `Model::names`.
pub fn spreads(model: &Model, tally: &Tally, task: &Task) -> Vec<Spread> {
    let spread = |output: usize| {
        let moments = tally
            .moments
            .get(output)
            .filter(|moments| moments.count > 1 && !task.is_cancelled())?;
        let pivoted = model.forms.get(output).map(|form| model.pivoted(form));
        let pivoted = |value| pivoted.as_ref().map_or(value, |pivoted| pivoted(value));
        Some(Spread::of(&tally.replicates[output], moments, model.level, pivoted))
    };
    (0..=model.forms.len())
        .into_par_iter()
        .map(|output| spread(output).unwrap_or(Spread::UNKNOWN))
        .collect()
}

pub fn report(model: &Model, spreads: &[Spread], resamples: u64, unfitted: u64) -> Report {
    let mut report = Report {
        notes: model.variables.notes.clone(),
        summary: summary(model, spreads),
        ..Report::default()
    };
    let scheme = match model.bootstrap.scheme {
        Scheme::Pairs => "pairs",
        Scheme::Residual => "residual",
        Scheme::Wild => "wild",
    };
    report.add(Entry::new("scheme", "scheme", scheme));
    report.add(Entry::new("r_squared", "R²", model.r_squared));
    report.add_table(coefficients(model, spreads));
    report.add_table(predictions(model, spreads));
    match &model.method {
        Method::LeastSquares(degrees) => add_degrees(model, degrees, &mut report),
        Method::Lasso(penalised) => add_penalties(model, penalised, &mut report),
    }
    report.add(Entry::new("n", "rows", model.bootstrap.fit.rows()));
    report.add(Entry::unlisted("resamples", resamples));
    report.add(Entry::unlisted("undefined", unfitted));
    if unfitted > 0 {
        let (code, cause) = match model.method {
            Method::LeastSquares(_) => (
                "rank-deficient",
                "had too few distinct rows for the coefficients; --scheme residual or wild keeps every row",
            ),
            Method::Lasso(_) => ("not-converged", "did not converge"),
        };
        report.note(
            code,
            format!(
                "{} resamples {cause}. The bootstrap's numbers come from the rest.",
                some_of(unfitted, resamples)
            ),
        );
    }
    report
}

fn summary(model: &Model, spreads: &[Spread]) -> String {
    let mean = model.forms.len() - 1;
    let (at, fit) = (&model.variables.at_text, model.bootstrap.fit.estimate(&model.forms[mean]));
    let [of_mean, of_new] = [mean, mean + 1].map(|output| {
        let [[low, _], [high, _]] = spreads[output].ends;
        (high >= low).then(|| {
            format!(
                "{} to {}",
                rounded(low, (high - low) / 10.0),
                rounded(high, (high - low) / 10.0)
            )
        })
    });
    match of_mean.zip(of_new) {
        Some((of_mean, of_new)) => {
            format!("At {at}: mean {of_mean}, a new one {of_new} ({}).", percent(model.level))
        }
        None => format!("At {at} the fit is {}.", significant(fit, 4)),
    }
}

/// A simulated value's column, and that of its Monte Carlo error.
fn simulated(key: &str, label: &str) -> [Column; 2] {
    let mcse = format!("{key}_mcse");
    [Column::new(key, label).mcse(&mcse), Column::unlisted(mcse)]
}

/// The columns that both tables have, in the order of [`cells`].
fn columns(first: &str, is_classical: bool) -> Vec<Column> {
    let classical =
        |key: &str| if is_classical { Column::new(key, key) } else { Column::unlisted(key) };
    let mut columns = vec![Column::new(first, first), classical("se")];
    columns.extend(
        [("boot_se", "boot se"), ("boot_lower", "boot lower"), ("boot_upper", "boot upper")]
            .into_iter()
            .flat_map(|(key, label)| simulated(key, label)),
    );
    columns.extend(["lower", "upper"].map(classical));
    columns
}

fn cells(model: &Model, form: &[f64], is_new: bool, spread: &Spread) -> Vec<f64> {
    let (se, ends) = model.classical(form, is_new);
    [[model.bootstrap.fit.estimate(form), se], spread.se, spread.ends[0], spread.ends[1], ends]
        .concat()
}

fn coefficients(model: &Model, spreads: &[Spread]) -> Table {
    let is_classical = model.method.is_classical();
    let mut table = Table {
        selectable: true,
        ..Table::new("coefficients", "term", columns("estimate", is_classical))
    };
    if is_classical {
        table.columns.push(Column::new("p_value", "p"));
    } else {
        table.columns.splice(2..2, simulated("selected", "selected"));
    }
    let forms = &model.forms[..model.forms.len() - 1];
    for (j, (form, name)) in forms.iter().zip(model.names()).enumerate() {
        let mut cells = cells(model, form, false, &spreads[j]);
        if is_classical {
            cells.push(
                2.0 * t_cdf(-(cells[0] / cells[1]).abs(), model.bootstrap.fit.degrees_of_freedom()),
            );
        } else {
            cells.splice(2..2, spreads[j].selected);
        }
        table.add(
            name,
            if is_classical || j == 0 { Ink::Plain } else { Ink::Series(j - 1) },
            cells,
        );
    }
    table
}

fn predictions(model: &Model, spreads: &[Spread]) -> Table {
    let (mean, is_classical) = (model.forms.len() - 1, model.method.is_classical());
    let heading = if model.variables.at_text.len() > 20 {
        "at the point".to_owned()
    } else {
        format!("at {}", model.variables.at_text)
    };
    let mut table = Table::new("predictions", heading, columns("fit", is_classical));
    table.add("mean", Ink::Series(0), cells(model, &model.forms[mean], false, &spreads[mean]));
    table.add(
        "prediction",
        Ink::Series(1),
        cells(model, &model.forms[mean], true, &spreads[mean + 1]),
    );
    table
}

fn folded_label(model: &Model) -> Option<String> {
    model.folds.map(|folds| format!("{folds}-fold"))
}

fn add_degrees(model: &Model, degrees: &[Degree], report: &mut Report) {
    let own = degrees[model.degree - 1];
    report.add(Entry::new("sigma", "s", model.sigma));
    report.add(Entry::new("loocv", "LOO error", own.leave_one_out));
    report.results.extend(
        folded_label(model).zip(own.folded).map(|(label, error)| Entry::new("cv", label, error)),
    );
    let mut columns =
        vec![Column::new("training", "training"), Column::new("loocv", "leave-one-out")];
    columns.extend(folded_label(model).map(|label| Column::new("cv", label)));
    let mut table = Table::new("degrees", "degree", columns);
    for (degree, errors) in (1..).zip(degrees) {
        let cells = [errors.training, errors.leave_one_out].into_iter().chain(errors.folded);
        table.add(
            degree.to_string(),
            if degree == model.degree { Ink::Accent } else { Ink::Plain },
            cells,
        );
    }
    report.add_table(table);
    if model.r_squared == 1.0 {
        report.note(
            "perfect-fit",
            "The fit is exact, so standard errors are 0 and p-values mean nothing.",
        );
    }
    if degrees
        .iter()
        .any(|errors| errors.folded.unwrap_or(0.0).is_nan() || errors.leave_one_out.is_nan())
    {
        report.note("undefined-cv", "A cross-validated error is undefined where the rows left in cannot determine the coefficients.");
    }
}

fn add_penalties(model: &Model, penalised: &Penalised, report: &mut Report) {
    report.add(Entry::new("threshold", "threshold", penalised.threshold));
    report.add(Entry::new("loocv", "LOO error", penalised.leave_one_out.unwrap_or(f64::NAN)));
    report.note("lasso", "The lasso has no classical standard errors or intervals.");
    if penalised.leave_one_out.is_none() {
        report.note(
            "undefined-cv",
            "Leaving out each row in turn would take too long here. Use --folds.",
        );
    }
    let Some(label) = folded_label(model) else { return };
    let errors = || penalised.penalties.iter().copied().zip(penalised.folded.iter().copied());
    let own = errors().find(|&(penalty, _)| penalty == penalised.penalty);
    let best = errors().filter(|(_, error)| !error.is_nan()).min_by(|a, b| a.1.total_cmp(&b.1));
    report.add(Entry::new("cv", label, own.map_or(f64::NAN, |own| own.1)));
    report.add(Entry::new("best_lasso", "best λ", best.map_or(f64::NAN, |best| best.0)));
}
