//! A setting declared as data. The declaration yields its flag, help, completion, field and checks.

use super::Settings;
use crate::error::{Error, Result, suggestion};
use crate::refuse;
use crate::report::number;

pub const MAX_TRIALS: u64 = 1_000_000_000_000_000;
const MAX_LIST: usize = 10_000;

#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// The flag, without its dashes.
    pub name: &'static str,
    /// One line, with no final stop.
    pub help: &'static str,
    pub kind: Kind,
    pub default: Option<&'static str>,
    /// Typed without a flag.
    pub is_positional: bool,
    /// A model or a file. Once the user gives one, nothing of the first example leaks into the run.
    pub is_subject: bool,
    /// Raising it continues the run.
    pub is_length: bool,
    /// Seldom needed, so the settings pane lists it last.
    pub is_advanced: bool,
    /// The settings that its value is a statement about. The explorer clears it when one changes.
    pub goes_with: &'static [&'static str],
    /// When it applies, in words and as a test.
    pub condition: Option<Condition>,
}

type Condition = (&'static str, fn(&Settings) -> bool);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// "true" or "false".
    Flag,
    /// A whole number in a closed range.
    Count {
        min: u64,
        max: u64,
    },
    /// A number strictly between two bounds. An arrow key moves it by `step`, or along 1, 1.5, 2, 3,
    /// 5, 7, 10… if that is 0.
    Number {
        above: f64,
        below: f64,
        step: f64,
    },
    /// One number, a list, or `from:to:step`. An arrow key moves a single one as for `Number`.
    Numbers {
        step: f64,
    },
    Choice(&'static [&'static str]),
    /// Any of these, with commas between.
    Choices(&'static [&'static str]),
    /// Text in the expression language.
    Expression,
    Text,
    /// Text that may be given several times.
    Repeated,
    /// A table: a path, `-`, a bundled set or values typed in place.
    Data,
    /// Any number of paths.
    Files,
}

impl Setting {
    pub const fn new(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self {
            name,
            help,
            kind,
            default: None,
            is_positional: false,
            is_subject: false,
            is_length: false,
            is_advanced: false,
            goes_with: &[],
            condition: None,
        }
    }

    /// The length of a run of independent trials.
    pub const fn draws(default: &'static str, help: &'static str) -> Self {
        Self::new("draws", Kind::Count { min: 1, max: MAX_TRIALS }, help).default(default).length()
    }

    pub const fn default(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    /// Also makes it a subject.
    pub const fn positional(self) -> Self {
        Self { is_positional: true, ..self.subject() }
    }

    pub const fn subject(self) -> Self {
        Self { is_subject: true, ..self }
    }

    pub const fn length(self) -> Self {
        Self { is_length: true, ..self }
    }

    pub const fn advanced(self) -> Self {
        Self { is_advanced: true, ..self }
    }

    pub const fn goes_with(self, names: &'static [&'static str]) -> Self {
        Self { goes_with: names, ..self }
    }

    /// `words` complete "applies only …", as in "with --density".
    pub const fn only(self, words: &'static str, applies: fn(&Settings) -> bool) -> Self {
        Self { condition: Some((words, applies)), ..self }
    }

    pub fn takes_several(&self) -> bool {
        matches!(self.kind, Kind::Repeated | Kind::Files)
    }

    /// Whether its values may be paths of files that the run reads.
    pub fn names_files(&self) -> bool {
        matches!(self.kind, Kind::Data | Kind::Files)
    }

    /// As a message names it: `--draws`, or `MODEL`.
    pub fn flag(&self) -> String {
        if self.is_positional { self.name.to_uppercase() } else { format!("--{}", self.name) }
    }

    /// Refuses text that is not of this setting's kind or is out of its range.
    pub fn check(&self, text: &str) -> Result<()> {
        let wanted = match self.kind {
            Kind::Flag if !matches!(text, "true" | "false") => "true or false".to_owned(),
            Kind::Count { min, max } => match parse_count(text) {
                Some(count) if count < min => format!("at least {}", number::count(min)),
                Some(count) if count <= max => return Ok(()),
                _ => format!("a whole number from {min} to the limit of {}", number::count(max)),
            },
            Kind::Number { above, below, .. } => match parse_number(text) {
                Some(number) if above < number && number < below => return Ok(()),
                _ if below.is_finite() => format!("a number between {above} and {below}"),
                _ if above.is_finite() => format!("a number above {above}"),
                _ => "a finite number".to_owned(),
            },
            Kind::Numbers { .. } => {
                let named =
                    |error: Error| Error::new(format!("{}: {}", self.flag(), error.message));
                return parse_numbers(text).map(drop).map_err(|error| named(error).of(self.name));
            }
            Kind::Choice(choices) => return self.check_choice(text, choices),
            Kind::Choices(choices) => {
                return text
                    .split(',')
                    .try_for_each(|each| self.check_choice(each.trim(), choices));
            }
            _ => return Ok(()),
        };
        Err(Error::new(format!("{} must be {wanted}, not `{text}`", self.flag())).of(self.name))
    }

    fn check_choice(&self, text: &str, choices: &[&str]) -> Result<()> {
        if choices.contains(&text) {
            return Ok(());
        }
        let (flag, list, hint) = (self.flag(), choices.join(", "), suggestion(text, choices));
        Err(Error::new(format!("{flag} takes {list}, not `{text}`{hint}")).of(self.name))
    }
}

/// A count such as `1e7`, `10_000` or `10,000`.
pub fn parse_count(text: &str) -> Option<u64> {
    let text = text.trim();
    let has_thousands = text.split(',').skip(1).all(|group| group.len() == 3);
    let digits = text.replace(if has_thousands { &['_', ','][..] } else { &['_'] }, "");
    digits.parse().ok().or_else(|| {
        let number: f64 = digits.parse().ok()?;
        (number.fract() == 0.0 && (0.0..1.8e19).contains(&number)).then_some(number as u64)
    })
}

/// A number such as `-0.5`, `1e-3`, `1/3` or `inf`, but never NaN.
pub fn parse_number(text: &str) -> Option<f64> {
    let plain = |text: &str| text.trim().replace('_', "").replace('−', "-").parse::<f64>().ok();
    let number = match text.split_once('/') {
        Some((numerator, denominator)) => plain(numerator)? / plain(denominator)?,
        None => plain(text)?,
    };
    (!number.is_nan()).then_some(number)
}

/// Numbers with commas between, each of which may be a range `from:to` or `from:to:step`.
pub fn parse_numbers(text: &str) -> Result<Vec<f64>> {
    let mut numbers = Vec::new();
    for item in text.split(',') {
        let parts: Option<Vec<f64>> = item.split(':').map(parse_number).collect();
        let (from, to, step) = match parts.as_deref() {
            Some(&[number]) => {
                numbers.push(number);
                continue;
            }
            Some(&[from, to]) => (from, to, 1.0),
            Some(&[from, to, step]) => (from, to, step),
            _ => refuse!("`{}` is not a number or a range from:to:step", item.trim()),
        };
        let steps = (to - from) / step + 1e-9;
        if !(step.is_finite() && (0.0..(MAX_LIST as f64 - numbers.len() as f64)).contains(&steps)) {
            refuse!(
                "`{}` must step towards its end, within the limit of {MAX_LIST} values",
                item.trim()
            );
        }
        // Rounding to the step's precision makes 0:1:0.1 hold 0.3 and not 0.30000000000000004.
        let unit = libm::exp10((9.0 - libm::log10(step.abs()).floor()).clamp(0.0, 300.0));
        numbers.extend(
            (0..=steps as u32).map(|i| ((from + f64::from(i) * step) * unit).round() / unit + 0.0),
        );
    }
    Ok(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_read_as_people_write_them() {
        for text in ["1e4", "10_000", "10,000", " 10000 "] {
            assert_eq!(parse_count(text), Some(10_000));
        }
        for text in ["1,5", "2.5", "-1", "1e30", "nan", ""] {
            assert_eq!(parse_count(text), None);
        }
    }

    #[test]
    fn ranges_hold_round_numbers() {
        assert_eq!(
            parse_numbers("-0.3:0.3:0.3, 1/2, 7:8"),
            Ok(vec![-0.3, 0.0, 0.3, 0.5, 7.0, 8.0])
        );
        assert_eq!(parse_numbers("0:1:0.1").map(|list| list[3]), Ok(0.3));
        for text in ["1:0", "0:1:0", "0:1e9", "0:inf", "a", ""] {
            assert!(parse_numbers(text).is_err(), "{text}");
        }
    }
}
