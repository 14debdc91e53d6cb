//! What the topics that resample share: their settings, and a statistic bound to a table.

mod groups;
mod load;
mod subject;

pub use self::subject::{Layout, Subject};
use super::input::{DATA, READING};
use crate::engine::{Context, Kind, Setting};
use crate::random::Stream;
use crate::report::number::count;
use crate::report::{Mark, Point};
use crate::resample::{Data, Resampler};
use crate::stats::{Bins, Moments};

pub const LEVEL: Setting = Setting::new(
    "level",
    Kind::Number { above: 0.0, below: 1.0, step: 0.01 },
    "The confidence level of the intervals",
)
.default("0.95");

pub const INNER: Setting = Setting::new(
    "inner",
    Kind::Count { min: 2, max: 1_000_000 },
    "Resamples of each resample, for the t interval",
)
.default("200");

/// How rows are tied together when they are resampled or left out.
pub const DESIGN: [Setting; 2] = [
    Setting::new("strata", Kind::Text, "A column whose levels are each resampled by itself"),
    Setting::new("independent", Kind::Flag, "Treat the columns as separate samples, not as rows"),
];

/// The data and the statistic, then a topic's own settings, then groups and how the file is read.
pub fn settings_around(own: &[Setting]) -> Vec<Setting> {
    let stat = "The statistic, of columns or of the groups x and y, such as 'median(x)'";
    let first = [DATA.positional(), Setting::new("stat", Kind::Expression, stat)];
    let groups = [
        Setting::new("value", Kind::Text, "The column that --group splits into x and y"),
        Setting::new("group", Kind::Text, "The column that tells two groups apart"),
        Setting::new("levels", Kind::Text, "Which groups are x and y, as A,B")
            .only("with --group", |all| all.has("group")),
    ];
    [&first, own, &groups, READING].concat()
}

/// "3 of 1,000".
pub fn some_of(some: u64, all: u64) -> String {
    format!("{} of {}", count(some), count(all))
}

/// A text cut to fit in a title or a sentence.
pub fn shortened(text: &str) -> String {
    const LONGEST: usize = 32;
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if words.chars().count() > LONGEST { "the statistic".to_owned() } else { words }
}

/// Up to `most` evenly spaced positions among `len`.
pub fn spaced(len: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    (0..len).step_by(len.div_ceil(most).max(1))
}

/// Large marks if the whole figure has few points, and otherwise dots.
pub fn points(points: Vec<Point>, all: usize) -> Mark {
    if all <= 100 { Mark::Markers(points) } else { Mark::Dots(points) }
}

/// Bootstrap replicates for a figure alone: as many as are quick to make.
pub fn pilot_replicates(data: &Data, context: &Context) -> Vec<f64> {
    let mut replicates = vec![0.0; pilot_len(data.estimator.cost())];
    let mut resampler = Resampler::new(&data.estimator, replicates.len());
    resampler.fill(data, &mut Stream::aside(context.seed, 0), &mut replicates, &context.task);
    replicates
}

/// The trials in a pilot, given the nanoseconds that each takes.
pub fn pilot_len(cost: usize) -> usize {
    (20_000_000 / cost.max(1)).clamp(16, 4096)
}

/// Bins over a pilot and one more value. A short pilot sees little of the tails, so they are added.
pub fn pilot_bins(pilot: &[f64], landmark: f64) -> Bins {
    let moments = Moments::of(pilot);
    let reach = if pilot.len() < 1000 { 4.0 * moments.sd() } else { f64::NAN };
    Bins::covering(pilot, &[landmark, moments.mean() - reach, moments.mean() + reach])
}
