//! What an arrow key does to a setting's value.

use crate::engine::{Kind, Setting, parse_count, parse_number};
use crate::report::number::significant;

/// The next value up or down, or `None` if there is none or it is not for arrows.
pub fn adjusted(setting: &Setting, value: Option<&str>, direction: isize) -> Option<String> {
    let text = match (setting.kind, value) {
        (Kind::Flag, _) => (value != Some("true")).to_string(),
        (Kind::Choice(choices), _) => cycled(choices, value, direction)?,
        (Kind::Choices(choices), Some(list)) if list.contains(',') => {
            resized(choices, list, direction)?
        }
        (Kind::Choices(choices), _) => cycled(choices, value, direction)?,
        (Kind::Count { min, .. }, None) => min.max(1).to_string(),
        (Kind::Count { min, max }, Some(text)) => {
            let count = parse_count(text)?;
            let is_fine = count.saturating_add_signed(direction.min(0) as i64) < 10 || max <= 100;
            let next = if is_fine {
                count.saturating_add_signed(direction as i64)
            } else {
                on_ladder(count as f64, direction) as u64
            };
            Some(next.clamp(min, max)).filter(|&next| next != count)?.to_string()
        }
        (Kind::Number { above, below, .. }, None) => {
            let start = [1.0, above.midpoint(below), above + 1.0];
            start.into_iter().find(|&start| above < start && start < below)?.to_string()
        }
        (Kind::Number { step, .. }, Some(text)) => moved(text, step, direction)?,
        (Kind::Numbers { step }, Some(list)) => {
            let items = list.split(',').map(|item| moved_item(item, step, direction));
            items.collect::<Option<Vec<_>>>()?.join(",")
        }
        (Kind::Numbers { .. }, None) => "1".to_owned(),
        _ => return None,
    };
    setting.check(&text).is_ok().then_some(text)
}

pub fn is_adjustable(setting: &Setting) -> bool {
    use Kind::{Data, Expression, Files, Repeated, Text};
    !matches!(setting.kind, Expression | Text | Repeated | Data | Files)
}

fn cycled(choices: &[&str], value: Option<&str>, direction: isize) -> Option<String> {
    let position = choices.iter().position(|choice| Some(*choice) == value.map(str::trim));
    let next = position.map_or(0, |position| position as isize + direction);
    choices
        .get(next.checked_rem_euclid(choices.len() as isize)? as usize)
        .map(|&next| next.to_owned())
}

/// One choice more, or one fewer.
fn resized(choices: &[&str], list: &str, direction: isize) -> Option<String> {
    if direction < 0 {
        return list.rsplit_once(',').map(|(rest, _)| rest.to_owned());
    }
    let missing = choices.iter().find(|&&choice| list.split(',').all(|each| each.trim() != choice));
    missing.map(|choice| format!("{list},{choice}"))
}

/// A number moves. A range grows or shrinks by its own step.
fn moved_item(item: &str, step: f64, direction: isize) -> Option<String> {
    match item.trim().split(':').collect::<Vec<_>>()[..] {
        [from, to] => Some(format!("{from}:{}", moved(to, 1.0, direction)?)),
        [from, to, by] => Some(format!("{from}:{}:{by}", moved(to, parse_number(by)?, direction)?)),
        _ => moved(item, step, direction),
    }
}

fn moved(text: &str, step: f64, direction: isize) -> Option<String> {
    let number = parse_number(text)?;
    let next = match number {
        _ if step != 0.0 => number + direction as f64 * step,
        0.0 => 0.1 * direction as f64,
        ..0.0 => -on_ladder(-number, -direction),
        _ => on_ladder(number, direction),
    };
    Some(significant(if next.abs() < 1e-9 * step.abs() { 0.0 } else { next }, 12))
}

/// The next of 1, 1.5, 2, 3, 5, 7, 10… above or below a positive number.
fn on_ladder(number: f64, direction: isize) -> f64 {
    let unit = libm::exp10(libm::log10(number).floor());
    let mut rungs =
        [0.7, 1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0, 15.0].into_iter().map(|rung| rung * unit);
    let next = match direction {
        1.. => rungs.find(|&rung| rung > number * 1.000_001),
        _ => rungs.rfind(|&rung| rung < number * 0.999_999),
    };
    next.map_or(number, |next| if next > 10.0 { next.round() } else { next })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walk(kind: Kind, start: &str, direction: isize) -> String {
        let setting = Setting::new("s", kind, "");
        let next = |value: &String| adjusted(&setting, Some(value), direction);
        let values = std::iter::successors(Some(start.to_owned()), next);
        values.skip(1).take(4).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn numbers_stay_round_and_in_range() {
        assert_eq!(walk(Kind::Count { min: 1, max: 1000 }, "8", 1), "9 10 15 20");
        assert_eq!(walk(Kind::Count { min: 8, max: 1000 }, "15", -1), "10 9 8");
        assert_eq!(walk(Kind::Number { above: 0.0, below: 1.0, step: 0.1 }, "0.3", -1), "0.2 0.1");
        assert_eq!(walk(Kind::Numbers { step: 0.0 }, "0.5, 2", 1), "0.7,3 1,5 1.5,7 2,10");
        assert_eq!(walk(Kind::Numbers { step: 0.1 }, "0:1:0.5", -1), "0:0.5:0.5 0:0:0.5");
    }

    #[test]
    fn lists_cycle_or_change_length_and_expressions_stay() {
        assert_eq!(walk(Kind::Choices(&["a", "b", "c"]), "a", -1), "c b a c");
        assert_eq!(walk(Kind::Choices(&["a", "b", "c"]), "c,a", 1), "c,a,b");
        assert_eq!(walk(Kind::Expression, "1", 1), "");
    }
}
