//! The jackknife: a standard error, a bias and each row's influence, from leaving rows out.

mod deleted;
mod single;

use std::sync::Arc;

use self::deleted::Deleted;
use self::single::Single;
use super::figures::bars;
use super::resampling::{
    DESIGN, Subject, pilot_bins, pilot_replicates, points, settings_around, shortened,
};
use crate::engine::trials::Independent;
use crate::engine::{
    Chapter, Context, Example, Kind, MAX_TRIALS, Setting, Settings, Simulation, Topic,
};
use crate::error::Result;
use crate::report::number::{brief, significant};
use crate::report::{Axis, Entry, Figure, Ink, Interval, Mark, Report};
use crate::resample::{Data, Estimate, Estimator, Roughness, Tally};
use crate::stats::Moments;

pub static TOPIC: Topic = Topic {
    name: "jackknife",
    chapter: Chapter::Resample,
    about: "Leave out each row in turn, for a standard error, a bias and the rows' influence",
    unit: "deletions",
    idea: include_str!("../../../assets/ideas/jackknife.md"),
    settings,
    examples: EXAMPLES,
    build,
};

const MEDIAN: [(&str, &str); 2] = [("data", "galaxies"), ("stat", "median(velocity)")];

const EXAMPLES: &[Example] = &[
    Example {
        name: "law",
        about: "One law school holds the correlation down",
        settings: &[("data", "law"), ("stat", "cor(lsat, gpa)")],
    },
    Example {
        name: "ratio",
        about: "The bias of a ratio of means, from 8 subjects",
        settings: &[("data", "patch"), ("stat", "mean(y) / mean(z)")],
    },
    Example {
        name: "variance",
        about: "Correcting the plug-in variance gives exactly the divisor n − 1",
        settings: &[("data", "cars"), ("stat", "mean((dist - mean(dist))^2)")],
    },
    Example {
        name: "median",
        about: "Where it fails: a median takes only two values",
        settings: &MEDIAN,
    },
    Example {
        name: "delete-d",
        about: "The same median, mended by leaving out 30 rows at a time",
        settings: &[MEDIAN[0], MEDIAN[1], ("delete", "30")],
    },
];

fn settings() -> Vec<Setting> {
    let (rows, subsets) =
        (Kind::Count { min: 1, max: u32::MAX.into() }, Kind::Count { min: 2, max: MAX_TRIALS });
    let own = [
        Setting::new("delete", rows, "How many rows to leave out at a time").default("1"),
        Setting::new(
            "resamples",
            subsets,
            "The most subsets to leave out; if there are more, this many are drawn",
        )
        .default("10000")
        .only("with --delete above 1", |all| all.count("delete").is_ok_and(|rows| rows > 1)),
    ];
    settings_around(&[&own[..], &DESIGN].concat())
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let subject = Subject::for_estimation(settings, context)?;
    let (estimator, estimate) = subject.finite_estimator(0, context)?;
    let pilot = || {
        let data = Data::new(&estimator, subject.columns.clone(), &context.task)?;
        Ok(Tally::defined(&pilot_replicates(&data, context)).into_owned())
    };
    let bootstrap = context.figures.then(pilot).transpose()?;
    let common = Common { subject, estimator, estimate, bootstrap };
    context.task.check()?;
    match settings.count("delete")? as usize {
        1 => {
            let rows = common.estimator.rows() as u64;
            Ok(Independent::boxed(Single::new(common, &context.task)?, rows, context))
        }
        rows => {
            let deleted = Deleted::new(common, rows, settings.count("resamples")?, &context.task)?;
            let total = deleted.total;
            Ok(Independent::boxed(deleted, total, context))
        }
    }
}

/// What both kinds of jackknife have.
struct Common {
    subject: Subject,
    estimator: Arc<Estimator>,
    estimate: Estimate,
    /// Replicates to compare with. `None` without figures.
    bootstrap: Option<Vec<f64>>,
}

impl Common {
    /// The results, with the Monte Carlo errors of the standard error and the bias if subsets are drawn.
    fn report(&self, [se, bias]: [f64; 2], errors: Option<[f64; 2]>, deleted: usize) -> Report {
        let (estimate, n) = (self.estimate.value, self.estimator.rows());
        let mut report = Report { notes: self.subject.notes.clone(), ..Report::default() };
        report.add(Entry::new("estimate", "estimate", estimate));
        report
            .add(Entry { mcse: errors.map(|of| ("se_mcse", of[0])), ..Entry::new("se", "se", se) });
        report.add(Entry {
            mcse: errors.map(|of| ("bias_mcse", of[1])),
            ..Entry::new("bias", "bias", bias)
        });
        let corrected = Entry::new("corrected", "corrected", estimate - bias);
        report.add(Entry { mcse: errors.map(|of| ("corrected_mcse", of[1])), ..corrected });
        report.add(Entry::new("n", "n", n));
        report.add(Entry::unlisted("statistic", self.subject.text.as_str()));
        report.notes.extend(self.subject.lone_rows());
        let remedy = match self.estimator.roughness() {
            Roughness::Extreme => Some("The bootstrap fails for it too.".to_owned()),
            Roughness::Quantile if deleted * deleted <= n => {
                Some(format!("Use the bootstrap, or --delete {} or more.", n.isqrt() + 1))
            }
            _ => None,
        };
        let (name, value) = (shortened(&self.subject.text), significant(estimate, 4));
        report.summary = match &remedy {
            _ if se.is_nan() => format!("On all the rows, {name} is {value}."),
            Some(_) => format!(
                "The standard error of {} cannot be trusted: this statistic is not smooth.",
                brief(se)
            ),
            None => format!(
                "The estimate {value} has standard error {} and bias {}.",
                brief(se),
                brief(bias)
            ),
        };
        if let Some(remedy) = remedy {
            let cause = "A median, a quantile or an extreme moves in jumps, so the jackknife's standard error and bias stay wrong however large n is.";
            report.note("not-smooth", format!("{cause} {remedy}"));
        }
        report
    }

    /// The jackknife's values over a histogram of the bootstrap's, and ± one standard error by each.
    fn comparison(&self, bootstrap: &[f64], values: &[f64], se: f64) -> Figure {
        let estimate = self.estimate.value;
        let bins = pilot_bins(bootstrap, estimate);
        let bars = bars(&bins, &bins.histogram(bootstrap));
        let top = bars.heights.iter().fold(0.0, |top: f64, &height| top.max(height));
        // Heights are decoration, spread evenly so that equal values do not hide each other.
        let height = |index: usize| top * (1.1 + 0.5 * (index as f64 * 0.618_034).fract());
        let marks =
            values.iter().enumerate().map(|(index, &value)| (value, height(index))).collect();
        let interval = |name: &str, ink, se: f64| Interval {
            name: name.to_owned(),
            ink,
            ends: (estimate - se, estimate + se),
        };
        let other = Moments::of(bootstrap).sd();
        let errors = vec![
            interval("jackknife", Ink::Accent, se),
            interval("bootstrap", Ink::Series(0), other),
        ];
        let (low, high) = bins.range();
        let x = Axis::linear(shortened(&self.subject.text)).between(low, high);
        Figure::new("Beside the bootstrap", x, Axis::hidden().between(0.0, 1.7 * top))
            .with(Ink::Series(0), Mark::Bars(bars))
            .named(format!("resampled: se {}", significant(other, 2)))
            .with(Ink::Exact, Mark::Vertical(estimate))
            .with(Ink::Accent, points(marks, values.len()))
            .named(format!("left out: se {}", brief(se)))
            .with(Ink::Plain, Mark::Intervals(errors))
    }
}
