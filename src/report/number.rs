//! Numbers as people read them.

use super::Value;
use crate::error::listing;

const UNDEFINED: &str = "undefined";

/// A value, with its Monte Carlo standard error if it has one.
pub fn value(value: &Value, mcse: Option<f64>) -> String {
    match (value, mcse) {
        (Value::Number(number), Some(mcse)) => with_error(*number, mcse),
        // Large numbers keep two decimals, since their spread may be small.
        (Value::Number(number), None) if (1e6..1e12).contains(&number.abs()) => {
            significant(*number, power_of_ten(*number) as usize + 3)
        }
        (Value::Number(number), None) => significant(*number, 5),
        (Value::Count(number), _) => count(*number),
        (Value::Flag(flag), _) => if *flag { "yes" } else { "no" }.to_owned(),
        (Value::Text(text), _) => text.clone(),
    }
}

/// "1,234,567".
pub fn count(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", self::count(count / 1000), count % 1000),
    }
}

/// Three significant digits, for a sentence or the account of a step.
pub fn brief(number: f64) -> String {
    significant(number, 3)
}

/// The first few values, briefly: "0.31, -1.2, 4, …".
pub fn listed(values: &[f64], most: usize) -> String {
    listing(values.iter().map(|&value| brief(value)), most)
}

/// A share as a percentage to three significant digits.
pub fn percent(share: f64) -> String {
    if share.is_finite() { format!("{}%", brief(100.0 * share)) } else { brief(share) }
}

/// At most `digits` significant digits, without trailing zeros. Whole digits are never rounded away.
pub fn significant(number: f64, digits: usize) -> String {
    if number.is_nan() {
        return UNDEFINED.to_owned();
    }
    if number == 0.0 || number.is_infinite() {
        return (number + 0.0).to_string();
    }
    let (power, decimals) = (power_of_ten(number), digits.saturating_sub(1));
    if (-4..12).contains(&power) {
        let decimals = (decimals as i32 - power).max(0) as usize;
        return without_trailing_zeros(&format!("{number:.decimals$}")).to_owned();
    }
    let text = format!("{number:.decimals$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    format!("{}e{exponent}", without_trailing_zeros(mantissa))
}

/// A fixed number of decimal places, with no sign on a zero.
pub fn fixed(number: f64, decimals: usize) -> String {
    if !number.is_finite() || number.abs() >= 1e15 {
        return significant(number, 5);
    }
    let text = format!("{number:.decimals$}");
    let is_zero = text.bytes().all(|byte| matches!(byte, b'-' | b'0' | b'.'));
    if is_zero { text.trim_start_matches('-').to_owned() } else { text }
}

/// "0.3173 ± 0.0005": the error keeps one digit, or two if they are under 30, and the number is
/// rounded to the same place.
fn with_error(number: f64, error: f64) -> String {
    let negligible = error <= 1e-14 * number.abs();
    if !number.is_finite() || !error.is_finite() || negligible {
        return significant(number, if negligible { 7 } else { 4 });
    }
    let power = power_of_ten(number.abs().max(error));
    if (-5..12).contains(&power) || power < -300 {
        let decimals = decimals_supported(error).min(20);
        return format!("{} ± {}", fixed(number, decimals), fixed(error, decimals));
    }
    let unit = libm::exp10(f64::from(power));
    let decimals = decimals_supported(error / unit);
    format!("({} ± {})e{power}", fixed(number / unit, decimals), fixed(error / unit, decimals))
}

/// The number alone, rounded as [`value`] rounds it.
pub fn rounded(number: f64, error: f64) -> String {
    if !(error.is_finite() && error > 1e-14 * number.abs()) {
        return significant(number, 5);
    }
    if number == 0.0 || (-4..12).contains(&power_of_ten(number)) {
        return fixed(number, decimals_supported(error).min(20));
    }
    significant(number, (power_of_ten(number) - power_of_ten(error / 3.0) + 1).max(1) as usize)
}

fn decimals_supported(error: f64) -> usize {
    (-power_of_ten(error / 3.0)).max(0) as usize
}

fn power_of_ten(number: f64) -> i32 {
    libm::log10(number.abs()).floor().clamp(-400.0, 400.0) as i32
}

fn without_trailing_zeros(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_the_digits_that_its_error_supports() {
        assert_eq!(with_error(0.317_310_5, 0.000_465), "0.3173 ± 0.0005");
        assert_eq!(with_error(0.317_310_5, 0.000_147), "0.31731 ± 0.00015");
        assert_eq!(with_error(-0.0004, 0.04), "0.00 ± 0.04");
        assert_eq!(with_error(1e9 + 0.002, 0.001), "1000000000.0020 ± 0.0010");
        assert_eq!(with_error(9.865e-10, 2.6e-12), "(9.865 ± 0.026)e-10");
        assert_eq!(with_error(7.0, 0.0), "7");
        assert_eq!(with_error(f64::NAN, 1.0), "undefined");
    }

    #[test]
    fn plain_numbers_are_short() {
        assert_eq!(count(1_002_030), "1,002,030");
        assert_eq!(significant(123_456.7, 3), "123457");
        assert_eq!(significant(0.25, 5), "0.25");
        assert_eq!(significant(-1.5e-9, 5), "-1.5e-9");
        assert_eq!(significant(-0.0, 5), "0");
    }
}
