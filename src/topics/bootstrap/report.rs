//! The numbers, notes and sentences of a bootstrap run.

use super::trials::{Block, Bootstrap, Cache, Tally};
use crate::engine::trials::Progress;
use crate::report::number::{brief, count, percent, rounded, significant};
use crate::report::{Column, Entry, Ink, Report, Table};
use crate::resample::Roughness;
use crate::stats::intervals::{Cut, Intervals, Method};
use crate::topics::resampling::{shortened, some_of};

/// An interval's lower and upper end, and their Monte Carlo standard errors.
#[derive(Clone, Copy)]
pub struct Ends {
    pub method: Method,
    pub values: [f64; 2],
    errors: [f64; 2],
}

pub fn report(bootstrap: &Bootstrap, progress: &Progress<Bootstrap>, cache: &mut Cache) -> Report {
    let (tally, estimate) = (progress.tally, bootstrap.estimate.value);
    let summary = &tally.summary;
    let known = summary.intervals(estimate, bootstrap.level, bootstrap.acceleration);
    let find = || ends(bootstrap, tally, &known);
    let ends =
        cache.intervals.get(progress.steps, progress.request.detail, progress.task, find).clone();

    let mut report = Report { notes: bootstrap.subject.notes.clone(), ..Report::default() };
    report.add(Entry::new("estimate", "estimate", estimate));
    let se = Entry::new("se", "se", summary.se()).mcse("se_mcse", summary.se_mcse(estimate));
    report.add(se.trend(progress.trend(0)));
    let bias = Entry::new("bias", "bias", summary.bias(estimate));
    report.add(bias.mcse("bias_mcse", summary.bias_mcse()).trend(progress.trend(3)));
    report.add(Entry::new("n", "n", bootstrap.data.estimator.rows()));
    report.add(Entry::new("resampled", "resampled", bootstrap.subject.design()));
    report.add(Entry::unlisted("statistic", bootstrap.subject.text.as_str()));
    report.add(Entry::unlisted("resamples", progress.steps));
    report.add(Entry::unlisted("undefined", summary.undefined));
    if bootstrap.methods.contains(&Method::Bca) {
        report.add(Entry::unlisted("acceleration", bootstrap.acceleration));
        report.add(Entry::unlisted("z0", known.z0()));
    }
    report.add_table(table(&ends, bootstrap.level));
    add_design_notes(&mut report, bootstrap, summary.is_degenerate());
    if progress.steps > 1 {
        add_replicate_notes(&mut report, bootstrap, tally, progress.steps);
    }
    if progress.steps == progress.total && !summary.is_degenerate() {
        add_interval_notes(&mut report, bootstrap, tally, &known);
    }
    let has_tails = (progress.steps + 1) as f64 * (1.0 - bootstrap.level) >= 2.0;
    report.summary = sentence(bootstrap, if has_tails { &ends } else { &[] }, tally);

    let counts = progress.latest.map(|(block, index)| {
        let counts = bootstrap.counts(block, index, cache);
        report.account = account(bootstrap, block, index, &counts, progress.steps);
        counts
    });
    if let Some(shown) = &bootstrap.shown {
        report.figures = shown.figures(bootstrap, progress, &ends, counts.as_deref());
    }
    report
}

/// An end's error is read off the quantiles two standard errors to either side of its cut.
fn ends(bootstrap: &Bootstrap, tally: &Tally, known: &Intervals) -> Vec<Ends> {
    let replicates = |is_t| if is_t { &tally.studentized } else { &tally.replicates };
    let around = |method, Cut { probability, variance }| {
        let error = (variance / replicates(method == Method::T).len().max(1) as f64).sqrt();
        [0.0, -2.0, 2.0].map(|away| (probability + away * error).clamp(0.0, 1.0))
    };
    let found = known.ends(&bootstrap.methods, around, |is_t, at| replicates(is_t).quantiles(at));
    let se_error =
        if known.se == 0.0 { 0.0 } else { tally.summary.se_mcse(known.estimate) / known.se };
    let with_errors = |(&method, ends): (&Method, [[f64; 3]; 2])| {
        let scales_with_se = matches!(method, Method::Normal | Method::T);
        let error = |[end, before, after]: [f64; 3]| {
            let from_se = if scales_with_se { (end - known.estimate) * se_error } else { 0.0 };
            libm::hypot((after - before) / 4.0, from_se)
        };
        Ends { method, values: ends.map(|end| end[0]), errors: ends.map(error) }
    };
    bootstrap.methods.iter().zip(found).map(with_errors).collect()
}

fn table(ends: &[Ends], level: f64) -> Table {
    let columns = vec![
        Column::new("lower", "lower").mcse("lower_mcse"),
        Column::new("upper", "upper").mcse("upper_mcse"),
        Column::unlisted("lower_mcse"),
        Column::unlisted("upper_mcse"),
    ];
    let mut table =
        Table::new("intervals", format!("{}% interval", significant(100.0 * level, 6)), columns);
    for Ends { method, values, errors } in ends {
        table.add(method.name(), Ink::Series(*method as usize), [*values, *errors].concat());
    }
    table
}

fn add_design_notes(report: &mut Report, bootstrap: &Bootstrap, is_degenerate: bool) {
    report.notes.extend(bootstrap.subject.lone_rows());
    report.notes.extend(bootstrap.jackknife_note.clone().filter(|_| !is_degenerate));
    if bootstrap.skips_t {
        let message =
            "The t interval would take over 10⁹ nested draws. Ask for it with --intervals.";
        report.note("t-skipped", message);
    }
    if bootstrap.data.estimator.roughness() == Roughness::Extreme {
        let message = "The bootstrap fails for a minimum or a maximum: no resample can pass the most extreme value, so these intervals do not hold their level.";
        report.note("extreme-statistic", message);
    }
}

fn add_replicate_notes(report: &mut Report, bootstrap: &Bootstrap, tally: &Tally, steps: u64) {
    let summary = &tally.summary;
    if summary.undefined > 0 {
        let some = some_of(summary.undefined, steps);
        let message = format!(
            "The statistic is undefined on {some} resamples. The results describe only the others."
        );
        report.note("undefined-resamples", message);
    }
    if summary.infinite > 0 {
        let some = some_of(summary.infinite, steps);
        let message = format!(
            "The statistic is infinite on {some} resamples, so the bias, the standard error and the normal and t intervals are undefined."
        );
        report.note("infinite-resamples", message);
    }
    if summary.is_degenerate() {
        let message = "Every resample gives the estimate itself, so the standard error is 0 and the intervals have no width. BCa is undefined, having no spread to correct.";
        return report.note("degenerate", message);
    }
    if tally.flat > 0 {
        let some = some_of(tally.flat, steps);
        let message = format!(
            "In {some} resamples the nested standard error is 0, which makes t* infinite unless the replicate equals the estimate. An end of the t interval may be unbounded."
        );
        report.note("zero-se", message);
    }
    let lost = summary.moments.count - tally.studentized.len() as u64;
    if bootstrap.inner.is_some() && lost > 0 {
        let some = some_of(lost, steps);
        let message = format!(
            "The nested standard error is undefined in {some} resamples. The t interval describes only the others."
        );
        report.note("undefined-se", message);
    }
}

fn add_interval_notes(
    report: &mut Report,
    bootstrap: &Bootstrap,
    tally: &Tally,
    known: &Intervals,
) {
    if bootstrap.methods.contains(&Method::Bca) && known.z0().is_infinite() {
        let message = "BCa is undefined, because every replicate lies on one side of the estimate.";
        report.note("one-sided", message);
    }
    let least = 0.999_999 / (tally.summary.moments.count + 1) as f64;
    let is_beyond = |cut: &Cut| cut.probability.min(1.0 - cut.probability) < least;
    let reaches_out = |method: &&Method| known.cuts(**method).iter().flatten().any(is_beyond);
    let names: Vec<&str> =
        bootstrap.methods.iter().filter(reaches_out).map(|each| each.name()).collect();
    if !names.is_empty() {
        let names = names.join(", ");
        let message = format!(
            "An end lies beyond the most extreme replicate and stops there ({names}). Draw more resamples."
        );
        report.note("few-resamples", message);
    }
}

/// Quotes the best of the intervals that have two finite ends.
fn sentence(bootstrap: &Bootstrap, ends: &[Ends], tally: &Tally) -> String {
    const BEST_FIRST: [Method; 5] =
        [Method::Bca, Method::T, Method::Percentile, Method::Basic, Method::Normal];
    let estimate = bootstrap.estimate.value;
    if tally.summary.se() == 0.0 {
        let only = significant(estimate + tally.summary.bias(estimate), 5);
        return format!("Every resample so far gives {only}.");
    }
    let is_finite = |ends: &&Ends| ends.values.iter().all(|end| end.is_finite());
    let of = |method| ends.iter().filter(is_finite).find(|ends| ends.method == method);
    let Some(Ends { method, values, .. }) = BEST_FIRST.into_iter().find_map(of) else {
        let name = shortened(&bootstrap.subject.text);
        return format!(
            "On the data, {name} is {}. Resamples show how much it varies.",
            significant(estimate, 5)
        );
    };
    let [lower, upper] = values.map(|end| rounded(end, (values[1] - values[0]) / 50.0));
    let (level, name) = (percent(bootstrap.level), method.name());
    format!("With {level} confidence, the truth is from {lower} to {upper} ({name} interval).")
}

fn account(
    bootstrap: &Bootstrap,
    block: &Block,
    index: usize,
    counts: &[Vec<u32>],
    number: u64,
) -> Vec<String> {
    let (all, number) = (counts.concat(), count(number));
    let missed = some_of(all.iter().filter(|&&times| times == 0).count() as u64, all.len() as u64);
    let drawn = if all.len() <= 20 {
        let times: Vec<String> = all.iter().map(u32::to_string).collect();
        format!("Resample {number} drew the rows {} times.", times.join(" "))
    } else {
        let most = all.iter().max().unwrap_or(&0);
        format!("Resample {number} missed {missed} rows, and drew one {most} times.")
    };
    let (replicate, estimate) = (block.replicates[index], bootstrap.estimate.value);
    let (name, gap) = (shortened(&bootstrap.subject.text), brief(replicate - estimate));
    let [replicate, estimate] = [replicate, estimate].map(|value| significant(value, 4));
    let mut lines =
        vec![drawn, format!("On it {name} is {replicate}, and {replicate} − {estimate} = {gap}.")];
    if let (Some(inner), Some(&error)) = (bootstrap.inner, block.errors.get(index)) {
        let (error, t) = (brief(error), brief(bootstrap.studentized(block, index)));
        lines.push(format!(
            "Its own {inner} resamples give se* = {error}, so t* = {gap} / {error} = {t}."
        ));
    }
    lines
}
