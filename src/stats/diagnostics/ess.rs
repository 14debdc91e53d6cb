//! The effective sample size, by Geyer's (1992) initial monotone sequence.

use super::autocovariance::Autocovariance;
use crate::error::Result;
use crate::stats::Moments;
use crate::task::Task;

/// S/τ for term(x) over chains of one length, at least 3, where τ = 1 + 2Σρₜ. NaN if it is constant.
pub(super) fn ess(chains: &[&[f64]], term: impl Fn(f64) -> f64 + Copy, task: &Task) -> Result<f64> {
    let length = chains[0].len();
    let mut covariance = Autocovariance::new(chains, term);
    let variance = covariance.at(0, task)?;
    let within = variance * length as f64 / (length - 1) as f64;
    let pooled = variance + Moments::of(&covariance.means).variance();
    if !(pooled > 0.0 && pooled.is_finite()) {
        return Ok(f64::NAN);
    }
    let mut rho = |lag| Ok(1.0 - (within - covariance.at(lag, task)?) / pooled);

    // The sums of neighbouring pairs are added while positive, each cut down to the one before.
    let (mut lag, mut even, mut pair) = (0, 1.0, 1.0 + rho(1)?);
    let (mut sum, mut ceiling) = (0.0, f64::INFINITY);
    while lag + 5 < length && pair > 0.0 {
        ceiling = ceiling.min(pair);
        sum += ceiling;
        lag += 2;
        even = rho(lag)?;
        pair = even + rho(lag + 1)?;
    }
    // The next even term steadies the estimate for antithetic chains. With no pair, posterior takes 2.
    let last = if pair >= 0.0 { even } else { even.max(0.0) };
    let tau = if lag == 0 { 2.0 } else { 2.0 * sum - 1.0 + last };
    let draws = (chains.len() * length) as f64;
    Ok(draws / tau.max(1.0 / libm::log10(draws)))
}
