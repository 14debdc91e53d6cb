//! The numbers, notes and sentences of a permutation test.

use super::figures::figures;
use super::scheme::Scheme;
use super::trials::{Alternative, Tail, Test};
use crate::engine::trials::Progress;
use crate::report::number::{brief, count, significant};
use crate::report::{Entry, Report};
use crate::topics::resampling::{shortened, some_of};

pub fn report(test: &Test, progress: &Progress<Test>) -> Report {
    let (tail, steps) = (test.tail(progress.tally), progress.steps);
    let is_exact = test.listed == Some(steps);
    let is_known = is_exact || test.listed.is_none() && steps > 0;
    let p_value = if is_known { tail.p_value() } else { f64::NAN };
    let mcse = if is_exact { 0.0 } else { tail.factor * tail.extreme.standard_error() };

    let mut report = Report { notes: test.subject.notes.clone(), ..Report::default() };
    report.add(Entry::new("observed", "observed", test.observed.value));
    let p = Entry::new("p_value", "p-value", p_value)
        .mcse("mcse", if is_known { mcse } else { f64::NAN });
    report.add(if test.listed.is_some() { p } else { p.trend(progress.trend(0)) });
    report.add(Entry::new("exact", "exact", is_exact));
    report.add(Entry::new("alternative", "tail", Alternative::NAMES[test.alternative as usize]));
    report.add(Entry::unlisted("statistic", test.subject.text.as_str()));
    report.add(Entry::unlisted(
        "n",
        (0..test.subject.samples.len()).map(|at| test.subject.len(at)).sum::<usize>(),
    ));
    report.add(Entry::unlisted("permutations", steps));
    report.add(Entry::unlisted("undefined", steps - progress.tally.defined));
    add_notes(&mut report, test, progress, &tail);
    report.summary = sentence(test, progress, &tail);

    let sources = progress.latest.map(|(block, index)| {
        let sources = test.sources(block, index);
        let lines = [moves(test, &sources, steps), verdict(test, block.values[index], &tail)];
        report.account =
            lines.into_iter().chain(is_known.then(|| arithmetic(test, &tail))).collect();
        sources
    });
    if let Some(bins) = &test.bins {
        report.figures = figures(test, progress, bins, &tail, sources);
    }
    report
}

fn add_notes(report: &mut Report, test: &Test, progress: &Progress<Test>, tail: &Tail) {
    let (tally, steps) = (progress.tally, progress.steps);
    if tally.defined < steps {
        let some = some_of(steps - tally.defined, steps);
        let message = format!(
            "The statistic is undefined on {some} permutations. The p-value is among the others."
        );
        report.note("undefined-resamples", message);
    }
    if steps < progress.total {
        if test.listed.is_some() && steps > 0 {
            report.note(
                "unfinished-list",
                "The p-value is undefined until every arrangement is listed.",
            );
        }
    } else if tally.at_least == tally.defined && tally.at_most == tally.defined {
        report.note(
            "degenerate",
            "Every permutation gives the observed value, so this test can show nothing.",
        );
    } else if test.listed.is_none() && tail.extreme.hits == 1 {
        let message = "No permutation was as extreme as the data, so the p-value is the least that this many can show. The exact one may be far smaller.";
        report.note("few-hits", message);
    }
}

fn sentence(test: &Test, progress: &Progress<Test>, tail: &Tail) -> String {
    let null = match (test.scheme, test.subject.samples[0].columns.as_slice()) {
        (Scheme::Pool, _) => "the samples had one law".to_owned(),
        (Scheme::Shuffle(at), columns) => format!("{} were unrelated to the rest", columns[at].0),
        (Scheme::Swap, [_]) => "signs were arbitrary".to_owned(),
        (Scheme::Swap, _) => "order in a pair were arbitrary".to_owned(),
    };
    match test.listed {
        _ if progress.steps == 0 => format!("What would the statistic be if {null}?"),
        Some(all) if progress.steps < all => {
            let (listed, hits) = (some_of(progress.steps, all), count(tail.extreme.hits));
            format!("Listed {listed} arrangements, with {hits} as extreme as the data.")
        }
        _ => {
            format!("If {null}, so extreme a result has chance {}.", significant(tail.p_value(), 2))
        }
    }
}

fn moves(test: &Test, sources: &[u32], number: u64) -> String {
    let (n, columns) = (test.subject.len(0), &test.subject.samples[0].columns);
    let beyond = some_of(
        sources[..n].iter().filter(|&&source| source as usize >= n).count() as u64,
        n as u64,
    );
    let what = match test.scheme {
        Scheme::Pool => format!("replaced {beyond} values of the first sample"),
        Scheme::Shuffle(at) => {
            format!("shuffled {}, and left the other columns in place", columns[at].0)
        }
        Scheme::Swap if columns.len() == 1 => format!("flipped {beyond} signs"),
        Scheme::Swap => format!("swapped {beyond} pairs"),
    };
    format!("Permutation {} {what}.", count(number))
}

fn verdict(test: &Test, value: f64, tail: &Tail) -> String {
    let (relation, outcome) = match (tail.side, test.count(&[value]).on(tail.side) > 0) {
        (Alternative::Less, true) => ("at most", "counts"),
        (Alternative::Less, false) => ("over", "does not count"),
        (Alternative::Absolute, true) => ("as far from 0 as", "counts"),
        (Alternative::Absolute, false) => ("nearer 0 than", "does not count"),
        (_, true) => ("at least", "counts"),
        (_, false) => ("under", "does not count"),
    };
    let name = shortened(&test.subject.text);
    if value.is_nan() {
        return format!("On it {name} is undefined, so it is set aside.");
    }
    let [value, observed] = [value, test.observed.value].map(|x| significant(x, 4));
    format!("On it {name} is {value}, {relation} {observed}: it {outcome}.")
}

fn arithmetic(test: &Test, tail: &Tail) -> String {
    let term = |all: u64| {
        if test.listed.is_some() { count(all) } else { format!("(1 + {})", count(all - 1)) }
    };
    let (hits, trials) = (term(tail.extreme.hits), term(tail.extreme.trials));
    let factor = if tail.factor > 1.0 { "2 × " } else { "" };
    let cap = if tail.factor * tail.extreme.rate() > 1.0 { ", held to" } else { " =" };
    format!("p = {factor}{hits} / {trials}{cap} {}.", brief(tail.p_value()))
}
