//! Figures as text and as pictures.

use buffon::plot::text::width;
use buffon::plot::{self, Format, Glyphs, Look};
use buffon::report::{Axis, Bars, Figure, Grid, Ink, Interval, Mark, Scale, Span};
use proptest::prelude::*;

const GLYPHS: [Glyphs; 3] = [Glyphs::Braille, Glyphs::Blocks, Glyphs::Ascii];

fn histogram() -> Figure {
    let bell = |x: f64| 0.4 * libm::exp(-x * x / 2.0);
    let heights = (0..80).map(|i| bell(-3.95 + f64::from(i) / 10.0)).collect();
    let bars = Bars { start: -4.0, width: 0.1, heights, outside: [3, 1200] };
    let interval = |name: &str, ends| Interval { name: name.into(), ink: Ink::Series(1), ends };
    let intervals = vec![interval("normal", (-2.0, 2.0)), interval("t", (-1.0, f64::INFINITY))];
    Figure::new("Replicates", Axis::linear("θ̂"), Axis::linear("density"))
        .with(Ink::Series(0), Mark::Bars(bars.clone()))
        .with(Ink::Accent, Mark::Bars(bars.shaded(|x| x > 1.0)))
        .named("tail")
        .with(Ink::Exact, Mark::curve((-4.0, 4.0), bell))
        .named("exact")
        .with(Ink::Plain, Mark::Intervals(intervals))
}

fn chains() -> Figure {
    (0..3).fold(Figure::new("Trace", Axis::linear("step"), Axis::default()), |figure, chain| {
        let wave = Mark::curve((0.0, 2000.0), |x| libm::sin(x / 100.0 + chain as f64));
        figure.with(Ink::Series(chain), wave).named(format!("chain {chain}")).in_lane(chain)
    })
}

#[test]
fn figures_keep_their_look() {
    let drawn = GLYPHS.into_iter().flat_map(|glyphs| {
        let look = Look { glyphs, ..Look::default() };
        [histogram(), chains()].map(|figure| plot::lines(&figure, 60, 13, look).join("\n"))
    });
    insta::assert_snapshot!(drawn.collect::<Vec<_>>().join("\n\n"));
}

fn number() -> impl Strategy<Value = f64> {
    let odd = [0.0, 1.0, 1e9, 1e-320, -1e308, f64::MAX, f64::INFINITY, -f64::INFINITY, f64::NAN];
    prop_oneof![3 => -3.0..9.0, 1 => prop::sample::select(odd.to_vec()), 1 => any::<f64>()]
}

fn mark() -> impl Strategy<Value = Mark> {
    let numbers = (prop::collection::vec(number(), 0..50), [number(), number()]);
    (0..14, numbers, "\\PC{0,6}\x1b身").prop_map(|(kind, (values, [x, y]), text)| {
        let points: Vec<_> = values.windows(2).map(|pair| (pair[0], pair[1])).collect();
        let spans = points.iter().map(|&(x, low)| Span { x, low, high: low + y }).collect();
        match kind {
            0 => Mark::Line(points),
            1 => Mark::Dots(points),
            2 => Mark::Markers(points),
            3 => Mark::Segments(points.into_iter().map(|point| [point, (x, y)]).collect()),
            4 => Mark::Band(spans),
            5 => Mark::Trace(spans),
            6 => Mark::Bars(Bars { start: x, width: y, heights: values, outside: [1, u64::MAX] }),
            7 => Mark::Density(Grid { x: (x, y), y: (y, x), columns: values.len() / 7, values }),
            8 => Mark::Vertical(x),
            9 => Mark::Horizontal(y),
            10 => Mark::Intervals(vec![Interval { name: text, ink: Ink::Alert, ends: (x, y) }]),
            11 => Mark::Label((x, y), text),
            12 => Mark::Arrows(points.into_iter().map(|point| [point, (x, y)]).collect()),
            _ => Mark::Text(vec![text; 3]),
        }
    })
}

fn axis() -> impl Strategy<Value = Axis> {
    let names = Scale::Names(vec!["一".into(), "a long name".into()]);
    let scales = vec![Scale::Linear, Scale::Whole, Scale::Log, Scale::Hidden, names];
    (prop::sample::select(scales), prop::option::of((number(), number())))
        .prop_map(|(scale, range)| Axis { label: "σ²\x07".into(), scale, range })
}

fn figure() -> impl Strategy<Value = Figure> {
    let layers = prop::collection::vec((mark(), 0..6_usize), 0..5);
    (axis(), axis(), layers, any::<bool>()).prop_map(|(x, y, layers, equal_scales)| {
        let empty = Figure { equal_scales, ..Figure::new("π <&>", x, y) };
        layers.into_iter().fold(empty, |figure, (mark, lane)| {
            let figure = figure.with(Ink::Series(lane), mark).named(format!("λ{lane}"));
            if lane < 3 { figure.in_lane(lane) } else { figure }
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_figure_fits_any_size(
        figure in figure(), columns in 0..70_u16, rows in 0..24_u16, glyphs in 0..3_usize,
    ) {
        let svg = Format::Svg.render(std::slice::from_ref(&figure), "").unwrap();
        prop_assert!(!String::from_utf8(svg).unwrap().contains("NaN"));
        let look = Look { glyphs: GLYPHS[glyphs], ..Look::default() };
        for line in plot::lines(&figure, columns, rows, look) {
            prop_assert!(width(&line) <= columns.into(), "{line}");
            prop_assert!(!line.chars().any(char::is_control), "{line}");
            prop_assert!(line.is_ascii() || look.glyphs != Glyphs::Ascii, "{line}");
        }
    }
}

#[test]
fn pictures_need_no_system_font_and_keep_text_as_text() {
    let figure = Figure { title: "<script>&\x1b".into(), ..histogram() };
    let svg = Format::Svg.render(&[figure.clone(), chains()], "a < b").unwrap();
    let svg = String::from_utf8(svg).unwrap();
    assert!(svg.contains("&lt;script&gt;&amp;?") && svg.contains("a &lt; b"), "{svg}");
    let png = |figure| Format::Png.render(&[figure], "").unwrap();
    assert!(png(histogram()).starts_with(b"\x89PNG"));
    assert_ne!(png(figure), png(histogram()), "the title was not drawn");
}
