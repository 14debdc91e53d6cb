//! The figures of a permutation test.

use super::scheme::Scheme;
use super::trials::{Alternative, Tail, Test};
use crate::engine::trials::Progress;
use crate::report::{Axis, Bars, Figure, Ink, Mark, Point, Scale};
use crate::stats::Bins;
use crate::topics::figures::{Running, bars};
use crate::topics::input::Meaning;
use crate::topics::resampling::{Subject, points, shortened, spaced};

/// The most values that a figure shows.
const SHOWN: usize = 600;

/// `sources` are those of the latest permutation.
pub fn figures(
    test: &Test,
    progress: &Progress<Test>,
    bins: &Bins,
    tail: &Tail,
    sources: Option<Vec<u32>>,
) -> Vec<Figure> {
    let subject = &test.subject;
    let rows: usize = (0..subject.samples.len()).map(|sample| subject.len(sample)).sum();
    let sources = sources.unwrap_or_else(|| (0..rows as u32).collect());
    let latest = match test.scheme {
        Scheme::Pool => dealt(subject, &sources),
        Scheme::Shuffle(column) => shuffled(subject, column, &sources),
        Scheme::Swap => swapped(subject, &sources),
    };
    vec![null(test, bars(bins, progress.sketch), tail), latest, running(test, progress)]
}

/// A list is in no random order, so its band is certain: the p-values that are still possible.
fn running(test: &Test, progress: &Progress<Test>) -> Figure {
    let (history, total) = (progress.history, progress.total);
    let mut figure =
        Running { history, first: 0, total, unit: "permutations", exact: None }.figure("Running p");
    if let Some(all) = test.listed {
        figure = figure.named("so far");
        figure.layers[0].label = Some("still possible".to_owned());
        figure.x = Axis::new("arrangements listed", Scale::Whole).between(1.0, all as f64);
        figure.y.range = Some((0.0, 1.0));
    }
    figure
}

/// A two-sided test also shades as much of the other tail.
fn null(test: &Test, bars: Bars, tail: &Tail) -> Figure {
    let (observed, half) = (test.observed.value, bars.width / 2.0);
    let is_in = |side, x: f64| match side {
        Alternative::Less => x - half <= observed,
        Alternative::Absolute => x.abs() + half >= observed.abs(),
        _ => x + half >= observed,
    };
    let mut shaded = bars.shaded(|x| is_in(tail.side, x));
    if tail.factor > 1.0 {
        // The p-value of a sample also counts the data themselves, which the bars do not hold.
        let own = u64::from(test.listed.is_none());
        let share = (tail.extreme.hits - own) as f64 / (tail.extreme.trials - own) as f64;
        let mut left = share / bars.width;
        let mut inwards: Vec<_> = shaded.heights.iter_mut().zip(&bars.heights).collect();
        if tail.side == Alternative::Less {
            inwards.reverse();
        }
        for (shaded, &height) in inwards {
            if left >= height / 2.0 {
                *shaded = height;
            }
            left -= height;
        }
    }
    let (low, high) = bars.range();
    let x = Axis::linear(shortened(&test.subject.text)).between(low, high);
    Figure::new("Null distribution", x, Axis::hidden())
        .with(Ink::Series(5), Mark::Bars(bars))
        .with(Ink::Accent, Mark::Bars(shaded))
        .named("as extreme")
        .with(Ink::Exact, Mark::Vertical(observed))
        .named("observed")
}

/// A strip for each sample as it is now. A value keeps the ink of the sample that it came from.
fn dealt(subject: &Subject, sources: &[u32]) -> Figure {
    let samples = 0..subject.samples.len();
    let locate = |mut place: usize| {
        let mut sample = 0;
        while place >= subject.len(sample) {
            (place, sample) = (place - subject.len(sample), sample + 1);
        }
        (sample, place)
    };
    let mut strips: Vec<Vec<Point>> = vec![Vec::new(); samples.len()];
    for place in spaced(sources.len(), SHOWN) {
        let (from, row) = locate(sources[place] as usize);
        let jitter = 0.6 * (f64::from(sources[place]) * 0.618_034).fract() - 0.3;
        strips[from].push((
            subject.columns[from][0][row],
            (samples.end - 1 - locate(place).0) as f64 + jitter,
        ));
    }
    let name = |sample: usize| subject.samples[sample].columns[0].0.as_str();
    let now = samples
        .clone()
        .rev()
        .map(|sample| name(sample).split(": ").next().unwrap_or_default().to_owned());
    let y = Axis::new("", Scale::Names(now.collect())).between(-0.5, samples.len() as f64 - 0.5);
    let add = |figure: Figure, (from, strip)| {
        let origin = name(from).split_once(": ").map_or(name(from), |named| named.1);
        figure.with(Ink::Series(from), points(strip, sources.len())).named(format!("from {origin}"))
    };
    strips.into_iter().enumerate().fold(Figure::new("Dealt again", Axis::linear("value"), y), add)
}

fn axis(subject: &Subject, column: usize) -> Axis {
    match &subject.samples[0].columns[column] {
        (name, Meaning::Words(levels)) if levels.len() <= 12 => {
            Axis::new(name, Scale::Names(levels.to_vec())).between(-0.5, levels.len() as f64 - 0.5)
        }
        (name, _) => Axis::linear(name),
    }
}

/// The shuffled column against the first of the others, or else against the row.
fn shuffled(subject: &Subject, column: usize, sources: &[u32]) -> Figure {
    let (columns, rows) = (&subject.columns[0], spaced(sources.len(), SHOWN));
    let other = (0..columns.len()).find(|&other| other != column);
    let x = |row: usize| other.map_or(row as f64 + 1.0, |other| columns[other][row]);
    let across = other.map_or_else(|| Axis::linear("row"), |other| axis(subject, other));
    let moved = rows.clone().map(|row| (x(row), columns[column][sources[row] as usize])).collect();
    Figure::new("Shuffled", across, axis(subject, column))
        .with(
            Ink::Muted,
            points(rows.map(|row| (x(row), columns[column][row])).collect(), sources.len()),
        )
        .named("data")
        .with(Ink::Accent, points(moved, sources.len()))
        .named("shuffled")
}

/// Each row's difference, or its only value, which a swap turns over.
fn swapped(subject: &Subject, sources: &[u32]) -> Figure {
    let (n, columns, names) = (sources.len(), &subject.columns[0], &subject.samples[0].columns);
    let difference = |row: usize| columns[0][row] - columns.get(1).map_or(0.0, |other| other[row]);
    let names: Vec<&str> = names.iter().map(|column| column.0.as_str()).collect();
    let rows = spaced(n, SHOWN);
    let reach =
        rows.clone().map(|row| 1.1 * difference(row).abs()).fold(f64::MIN_POSITIVE, f64::max);
    let x = Axis::new("row", Scale::Whole).between(0.0, n as f64 + 1.0);
    let figure = Figure::new("Swapped", x, Axis::linear(names.join(" − ")).between(-reach, reach));
    let kinds = [(1.0, Ink::Series(0), "as observed"), (-1.0, Ink::Accent, "swapped")];
    kinds.into_iter().fold(
        figure.with(Ink::Muted, Mark::Horizontal(0.0)),
        |figure, (sign, ink, name)| {
            let own = rows.clone().filter(|&row| (sources[row] as usize >= n) == (sign < 0.0));
            let tops: Vec<Point> =
                own.map(|row| (row as f64 + 1.0, sign * difference(row))).collect();
            let stems = tops.iter().filter(|_| n <= 60).map(|&top| [(top.0, 0.0), top]).collect();
            figure.with(ink, Mark::Segments(stems)).with(ink, points(tops, n)).named(name)
        },
    )
}
