//! The numbers and words of a transform.

use super::figures;
use super::trials::{Block, Method, Tally, Transform};
use crate::engine::trials::Progress;
use crate::report::number::{brief, count, percent, significant};
use crate::report::{Entry, Report};
use crate::stats::{Fences, Proportion};

pub fn report(transform: &Transform, progress: &Progress<Transform>) -> Report {
    let Tally { draws, squares, fenced, proposals } = progress.tally;
    let (exact_mean, exact_sd) = transform.moments.unzip();
    let (distance, kept) =
        (transform.fences.distance(fenced), Proportion { hits: draws.count, trials: *proposals });
    let sd_error =
        if draws.sd() == 0.0 { 0.0 } else { squares.standard_error() / (2.0 * draws.sd()) };

    let mut report = Report::default();
    let mean = Entry::new("mean", "mean", draws.mean()).mcse("mcse", draws.standard_error());
    report.add(mean.exact(exact_mean).trend(progress.trend(0)));
    report.add(
        Entry::new("sd", "sd", draws.sd())
            .mcse("sd_mcse", sd_error)
            .exact(exact_sd)
            .trend(progress.trend(3)),
    );
    report.add(Entry::new("ks_distance", "KS gap", distance).decimals(4));
    report.summary = if draws.count == 0 {
        "Each uniform becomes one draw from the target.".to_owned()
    } else if distance <= Fences::chance(draws.count) {
        format!(
            "The draws follow the target: the CDFs differ by at most {}.",
            significant(distance, 2)
        )
    } else {
        format!(
            "The draws' CDF is {} from the target's, more than is usual by chance.",
            significant(distance, 2)
        )
    };
    if let Method::AcceptReject(envelope) = &transform.method {
        let acceptance = Entry::new("acceptance", "kept", kept.rate())
            .mcse("acceptance_mcse", kept.standard_error());
        report.add(acceptance.exact(1.0 / envelope.bound).trend(progress.trend(4)));
        report.add(Entry::new("bound", "bound M", envelope.bound));
        let (share, bound) = (percent(1.0 / envelope.bound), brief(envelope.bound));
        report.summary = format!("The bound is M = {bound}, so {share} of proposals are kept.");
    } else {
        report.add(Entry::unlisted("acceptance", kept.rate()));
    }
    report.add(Entry::new("draws", "draws", draws.count));

    if let Some((code, message)) = &transform.remark {
        report.note(code, message);
    }
    if transform.moments.is_none() {
        report.note(
            "heavy-tail",
            "The law's variance looks infinite, so the mean and sd may never settle.",
        );
    }
    if draws.count == 1 {
        report.note("few-draws", "A standard deviation needs at least two draws.");
    } else if draws.count > 0 && !draws.mean().is_finite() {
        report.note(
            "undefined-trials",
            "The formula was undefined or infinite for some u, so the mean and sd are too.",
        );
    }
    if let Some((block, index)) = progress.latest {
        report.account = account(transform, block, index, progress.steps);
    }
    report.figures = figures::all(transform, progress);
    report
}

fn account(transform: &Transform, block: &Block, index: usize, step: u64) -> Vec<String> {
    let (step, shown) = (count(step), |number| significant(number, 4));
    if let Some(proposals) = &block.proposals {
        let (last, tries) = (proposals.kept[index], block.tries(index));
        let line = |i: usize| {
            let [y, chance, u] =
                [proposals.values[i], proposals.chances[i], proposals.uniforms[i]].map(brief);
            let verdict = if i == last { "at most that: kept" } else { "above that: rejected" };
            format!("Proposed y = {y}; f(y)/(M g(y)) = {chance}; u = {u} is {verdict}.")
        };
        let opening =
            format!("Draw {step} took {tries} proposal{}.", if tries > 1 { "s" } else { "" });
        return [opening].into_iter().chain((last + 1 - tries.min(2)..=last).map(line)).collect();
    }
    let (u, x, target) = (shown(block.uniforms[index]), block.draws[index], &transform.target);
    let reason = match &transform.method {
        Method::Quantile { text, .. } => format!("x = {text} = {}.", shown(x)),
        _ if target.atom(x) > 0.0 => {
            let [below, above, x] = [target.cdf(x) - target.atom(x), target.cdf(x), x].map(shown);
            format!("F jumps from {below} to {above} at {x}, past u, so x = {x}.")
        }
        _ => format!("F({0}) = {u}, so x = F⁻¹(u) = {0}.", shown(x)),
    };
    vec![format!("Draw {step}: the uniform is u = {u}."), reason]
}
