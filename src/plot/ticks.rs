//! Round ticks whose labels fit.

use super::Look;
use super::projection::is_inside;
use super::text::width;
use super::view::Range;
use crate::report::{Scale, number};

#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    /// The share of the axis before it.
    pub at: f64,
    pub label: String,
}

/// The cells along an axis.
#[derive(Clone, Copy)]
pub enum Room {
    Columns(u16),
    Rows(u16),
}

impl Room {
    fn cells(self) -> f64 {
        let (Self::Columns(cells) | Self::Rows(cells)) = self;
        f64::from(cells)
    }

    /// Whether the labels stay apart: well apart, or only just.
    fn holds(self, ticks: &[Tick], is_airy: bool) -> bool {
        ticks.windows(2).all(|pair| {
            let labels = (width(&pair[0].label) + width(&pair[1].label)) as f64 / 2.0;
            let needed = match self {
                Self::Columns(cells) if is_airy => labels + 2.5 + f64::from(cells) / 20.0,
                Self::Columns(_) => labels + 1.5,
                Self::Rows(cells) if is_airy => 1.6 + f64::from(cells) / 14.0,
                Self::Rows(_) => 1.0,
            };
            (pair[1].at - pair[0].at) * self.cells() >= needed
        })
    }
}

pub fn ticks(scale: &Scale, range: Range, room: Room, look: Look) -> Vec<Tick> {
    if let Scale::Names(names) = scale {
        return named(names, range, room, look);
    }
    let ladder = candidates(scale, range, ROUND);
    let with_two = || ladder.iter().filter(|ticks| ticks.len() >= 2);
    (with_two().find(|ticks| room.holds(ticks, true)))
        .or_else(|| with_two().rev().find(|ticks| room.holds(ticks, false)))
        .cloned()
        .or_else(|| {
            with_two().rev().map(|ticks| ends(ticks)).find(|ticks| room.holds(ticks, false))
        })
        .or_else(|| ladder.iter().rev().find(|ticks| ticks.len() == 1).cloned())
        .unwrap_or_default()
}

/// A range a little wider than this one, whose ticks are a whole number of rows apart. Failing
/// that, a small plot has only two ticks. If it `is_anchored`, its low end stays.
pub fn on_rows(
    scale: &Scale,
    range: Range,
    rows: u16,
    is_anchored: bool,
) -> Option<(Range, Vec<Tick>)> {
    /// The least share of the rows that the range keeps: if it can, and at all.
    const KEPT: [f64; 2] = [0.9, 0.74];
    let (room, rows) = (Room::Rows(rows), f64::from(rows));
    let widen = |ticks: &Vec<Tick>, kept: f64| {
        let gap = ticks[1].at - ticks[0].at;
        let is_even = ticks.windows(2).all(|pair| (pair[1].at - pair[0].at - gap).abs() < 1e-6);
        let used = (gap * rows - 1e-3).floor() / gap;
        // A label is in the middle of its row, and so is its value if there are rows to spare.
        let lift = (0.5 - ticks[0].at * used).rem_euclid(1.0).min(0.99 * (rows - used));
        let below = if is_anchored { 0.0 } else { lift + ((rows - used - lift) / 2.0).floor() };
        let at = |row: f64| range.0 + (row - below) / used * (range.1 - range.0);
        let moved = |tick: &Tick| Tick { at: (below + tick.at * used) / rows, ..tick.clone() };
        let ticks: Vec<_> = ticks.iter().map(moved).collect();
        (is_even && used >= kept * rows && gap * used > 1.5).then(|| ((at(0.0), at(rows)), ticks))
    };
    let [round, mut plain] = [ROUND, FAIRLY_ROUND].map(|digits| {
        let mut ladder = candidates(scale, range, digits);
        ladder.retain(|ticks| ticks.len() > 2 && room.holds(ticks, false));
        ladder
    });
    // An axis from 0 to 1 has those two, rather than 0, 0.3, 0.6 and 0.9.
    plain.retain(|_| {
        round.last().is_none_or(|ticks| ticks[ticks.len() - 1].at - ticks[0].at < 0.99)
    });
    let airy = round.iter().chain(&plain).filter(|ticks| room.holds(ticks, true));
    let mut all = airy.clone().chain(round.iter().rev()).chain(plain.iter().rev());
    let mut dense = airy.filter(|ticks| ticks.len() as f64 >= rows / 7.0);
    (dense.find_map(|ticks| widen(ticks, KEPT[0])))
        .or_else(|| all.find_map(|ticks| widen(ticks, KEPT[1])))
        .or_else(|| Some((range, ends(round.last().filter(|_| rows < 8.0)?))))
}

/// Two ticks far apart, of which 0 is one if it is there.
fn ends(ticks: &[Tick]) -> Vec<Tick> {
    let zero = ticks.iter().position(|tick| tick.label == "0").unwrap_or(0);
    let side = if 2 * zero < ticks.len() { &ticks[zero..] } else { &ticks[..=zero] };
    side.first().into_iter().chain(side.last()).cloned().collect()
}

/// Sets of round ticks within a range, the finest first.
fn candidates(scale: &Scale, range: Range, digits: Digits) -> Vec<Vec<Tick>> {
    let ladder = match scale {
        Scale::Hidden | Scale::Names(_) => Vec::new(),
        Scale::Linear => round_steps(range, 0.0, digits),
        Scale::Whole => round_steps(range, 1.0, digits),
        Scale::Log => decades(range),
    };
    let place = |labels: Vec<(f64, String)>| {
        let ticks = labels.into_iter().map(|(at, label)| Tick { at: share(range, at), label });
        ticks.filter(|tick| is_inside(tick.at)).collect()
    };
    ladder.into_iter().map(place).collect()
}

pub fn share((low, high): Range, value: f64) -> f64 {
    (value - low) / (high - low)
}

/// Sets of labelled values, the finest first.
type Ladder = Vec<Vec<(f64, String)>>;

/// What a power of ten is multiplied by, to give the step between ticks.
type Digits = [f64; 3];
const ROUND: Digits = [1.0, 2.0, 5.0];
const FAIRLY_ROUND: Digits = [3.0, 4.0, 25.0];

/// `least` is 1 for whole steps, and otherwise 0.
fn round_steps((low, high): Range, least: f64, digits: Digits) -> Ladder {
    let first = libm::log10((high - low).max(least) / 4.0).floor() as i32 - 1;
    let steps = (first..first + 3).flat_map(|power| digits.map(|digit| (digit, power)));
    let multiples = |(digit, power): (f64, i32)| {
        let step = digit * libm::exp10(f64::from(power));
        let (from, to) = ((low / step - 1e-9).ceil(), (high / step + 1e-9).floor());
        let values = (0..=(to - from) as i32).map(|index| (from + f64::from(index)) * step);
        let largest = low.abs().max(high.abs());
        ((least == 0.0 || step.fract() == 0.0) && to - from <= 20.0)
            .then(|| values.map(|value| (value, label(value, power, largest))).collect())
    };
    steps.filter_map(multiples).collect()
}

/// A multiple of 10^`power`, on an axis that reaches `largest`.
fn label(value: f64, power: i32, largest: f64) -> String {
    let magnitude = libm::log10(largest).floor() as i32;
    let suffixes = [(12, "T"), (9, "G"), (6, "M"), (3, "k")];
    let suffix = suffixes.iter().find(|each| magnitude >= each.0.max(4) && power >= each.0 - 1);
    match suffix {
        _ if value == 0.0 => "0".to_owned(),
        _ if !(-4..15).contains(&magnitude) => {
            let unit = libm::exp10(f64::from(magnitude));
            format!("{}e{magnitude}", number::significant(value / unit, 14))
        }
        Some((unit, suffix)) => {
            format!("{}{suffix}", number::significant(value / libm::exp10(f64::from(*unit)), 14))
        }
        None => number::fixed(value, (-power).max(0) as usize),
    }
}

/// For a range in powers of ten.
fn decades((low, high): Range) -> Ladder {
    if high - low < 0.8 {
        let mut ladder = round_steps((libm::exp10(low), libm::exp10(high)), 0.0, ROUND);
        ladder.iter_mut().flatten().for_each(|tick| tick.0 = libm::log10(tick.0));
        return ladder;
    }
    let powers = || low.floor().max(-330.0) as i32..=high.ceil().min(330.0) as i32;
    let tick = |digit: f64, power: i32| {
        let value = digit * libm::exp10(f64::from(power));
        let text = if power < -3 { format!("{digit}e{power}") } else { label(value, power, value) };
        (libm::log10(digit) + f64::from(power), text)
    };
    let within = [&[1.0, 2.0, 5.0][..], &[1.0, 3.0]].into_iter().filter(|_| high - low < 2.5);
    let within = within.map(|digits| {
        powers().flat_map(|power| digits.iter().map(move |&digit| tick(digit, power))).collect()
    });
    let whole = [1, 2, 3, 5, 10, 20, 50, 100].map(|stride| {
        powers().filter(|power| power % stride == 0).map(|power| tick(1.0, power)).collect()
    });
    within.chain(whole).collect()
}

/// Every name if there is room for a few letters of each, and otherwise every few.
fn named(names: &[String], range: Range, room: Room, look: Look) -> Vec<Tick> {
    let spacing = room.cells() / (range.1 - range.0);
    let widest = names.iter().map(|name| width(name)).max().unwrap_or(0);
    let needed = if let Room::Columns(_) = room { widest.min(4) as f64 + 1.0 } else { 1.0 };
    let stride = (needed / spacing).ceil().max(1.0);
    let letters = if let Room::Columns(_) = room { (stride * spacing - 1.0) as usize } else { 14 };
    let tick = |(index, name): (usize, &String)| Tick {
        at: share(range, index as f64),
        label: look.fit(name, letters),
    };
    let ticks = names.iter().enumerate().step_by(stride as usize).map(tick);
    ticks.filter(|tick| (0.0..=1.0).contains(&tick.at)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, range: Range, columns: u16) -> String {
        let ticks = ticks(&scale, range, Room::Columns(columns), Look::default());
        ticks.into_iter().map(|tick| tick.label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_short() {
        assert_eq!(labels(Scale::Linear, (-0.13, 0.71), 50), "0 0.2 0.4 0.6");
        assert_eq!(labels(Scale::Linear, (0.0, 1e5), 50), "0 20k 40k 60k 80k 100k");
        assert_eq!(labels(Scale::Linear, (0.0, 2.1e-9), 40), "0 0.5e-9 1e-9 1.5e-9 2e-9");
        assert_eq!(labels(Scale::Whole, (0.5, 3.5), 100), "1 2 3");
        assert_eq!(labels(Scale::Log, (2.0, 6.0), 50), "100 1000 10k 100k 1M");
    }

    #[test]
    fn ticks_lie_a_whole_number_of_rows_apart_and_nothing_leaves_the_range() {
        for (rows, tenths) in (4..40).flat_map(|rows| (3..40).map(move |tenths| (rows, tenths))) {
            let (is_anchored, high) = (tenths % 2 == 0, f64::from(tenths) / 10.0);
            let low = if is_anchored { 0.0 } else { -0.13 };
            let Some((wider, ticks)) = on_rows(&Scale::Linear, (low, high), rows, is_anchored)
            else {
                continue;
            };
            assert!(wider.0 <= low && high <= wider.1 && (wider.0 == low || !is_anchored));
            let row = |tick: &Tick| (tick.at * f64::from(rows) + 1e-9) as u16;
            for (pair, tick) in ticks.windows(2).zip(&ticks) {
                assert_eq!(row(&pair[1]) - row(&pair[0]), row(&ticks[1]) - row(&ticks[0]));
                assert!((share(wider, tick.label.parse().unwrap()) - tick.at).abs() < 1e-9);
            }
        }
    }

    #[test]
    fn close_values_far_from_zero_keep_their_digits() {
        assert_eq!(labels(Scale::Linear, (1e9, 1e9 + 1.0), 24), "1000000000 1000000001");
    }
}
