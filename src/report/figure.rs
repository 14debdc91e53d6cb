//! Figures in data coordinates. A figure holds at most a few thousand marks, and may hold NaN and
//! infinite coordinates, which are not drawn.

/// (x, y).
pub type Point = (f64, f64);

#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// Short enough for a pane 24 columns wide. It also identifies the figure from frame to frame.
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    /// Drawn in order, so the last is on top.
    pub layers: Vec<Layer>,
    /// Whether a unit of x has to look as long as a unit of y. The ranges widen to make it so.
    pub equal_scales: bool,
    /// Whether the lanes lie far enough apart to be drawn on one plot.
    pub shares_plot: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub label: String,
    pub scale: Scale,
    /// `None` fits the marks.
    pub range: Option<(f64, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scale {
    #[default]
    Linear,
    /// Linear, with ticks only at whole numbers.
    Whole,
    Log,
    /// Linear, with the names as the ticks at 0, 1, 2….
    Names(Vec<String>),
    /// Linear, with no axis drawn.
    Hidden,
}

/// What a mark means. The renderer chooses its colour and its pattern from this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ink {
    /// The terminal's own foreground.
    #[default]
    Plain,
    /// A chain, a method or a component, which keeps its number in every figure and table.
    Series(usize),
    /// The exact answer, the truth or the target.
    Exact,
    /// What is being counted or looked at: hits, a tail, the latest step.
    Accent,
    /// What went wrong: misses, rejections, divergences.
    Alert,
    /// Context: grid lines, contours, the trials that are not counted.
    Muted,
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub mark: Mark,
    pub ink: Ink,
    /// Its entry in the legend.
    pub label: Option<String>,
    /// Layers that would overprint, such as chains, each name a lane. Lanes share both ranges, and
    /// the renderer stacks them where it cannot tell them apart otherwise.
    pub lane: Option<usize>,
    /// Whether it is one of many alike, of which a small figure shows only the last few.
    pub is_spare: bool,
}

#[derive(Clone, Debug)]
pub enum Mark {
    /// Joined points. A NaN breaks the line.
    Line(Vec<Point>),
    /// A scatter of small dots.
    Dots(Vec<Point>),
    /// A few large points.
    Markers(Vec<Point>),
    Segments(Vec<[Point; 2]>),
    /// Segments with a head at their second end.
    Arrows(Vec<[Point; 2]>),
    /// A shaded band, by rising x.
    Band(Vec<Span>),
    /// A long series reduced to its least and greatest value around each x, drawn as a line.
    Trace(Vec<Span>),
    Bars(Bars),
    /// A density map.
    Density(Grid),
    /// A line across the whole figure at this x.
    Vertical(f64),
    /// A line across the whole figure at this y.
    Horizontal(f64),
    /// Named intervals of x, each on its own row under the plot.
    Intervals(Vec<Interval>),
    /// Text centred on a point.
    Label(Point, String),
    /// Lines of text in place of a plot, such as a recurrence or a 2×2 table.
    Text(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub x: f64,
    pub low: f64,
    pub high: f64,
}

/// Bars of equal width that rise or fall from zero. The renderer averages bars narrower than a
/// cell, so a histogram gives densities and can be finer than the screen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bars {
    /// The left edge of the first bar.
    pub start: f64,
    pub width: f64,
    pub heights: Vec<f64>,
    /// How many values lie beyond the left and the right edge.
    pub outside: [u64; 2],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub x: (f64, f64),
    pub y: (f64, f64),
    pub columns: usize,
    /// Row by row from the bottom, in any unit.
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Interval {
    pub name: String,
    pub ink: Ink,
    /// An end may be infinite.
    pub ends: (f64, f64),
}

impl Figure {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, ..Self::default() }
    }

    /// A pane of text.
    pub fn text(title: impl Into<String>, lines: Vec<String>) -> Self {
        Self::new(title, Axis::hidden(), Axis::hidden()).with(Ink::Plain, Mark::Text(lines))
    }

    pub fn with(mut self, ink: Ink, mark: Mark) -> Self {
        self.layers.push(Layer { mark, ink, label: None, lane: None, is_spare: false });
        self
    }

    /// Names the last layer in the legend.
    pub fn named(self, label: impl Into<String>) -> Self {
        self.with_last(|layer| layer.label = Some(label.into()))
    }

    /// Puts the last layer in a lane.
    pub fn in_lane(self, lane: usize) -> Self {
        self.with_last(|layer| layer.lane = Some(lane))
    }

    /// Lets a small figure leave the last layer out.
    pub fn spare(self) -> Self {
        self.with_last(|layer| layer.is_spare = true)
    }

    fn with_last(mut self, change: impl FnOnce(&mut Layer)) -> Self {
        self.layers.last_mut().map(change);
        self
    }

    pub fn with_equal_scales(self) -> Self {
        Self { equal_scales: true, ..self }
    }
}

impl Axis {
    pub fn new(label: impl Into<String>, scale: Scale) -> Self {
        Self { label: label.into(), scale, range: None }
    }

    pub fn linear(label: impl Into<String>) -> Self {
        Self::new(label, Scale::Linear)
    }

    pub fn log(label: impl Into<String>) -> Self {
        Self::new(label, Scale::Log)
    }

    pub fn hidden() -> Self {
        Self::new("", Scale::Hidden)
    }

    pub fn between(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }
}

impl Mark {
    /// The graph of a function between two values of x.
    pub fn curve((low, high): (f64, f64), mut function: impl FnMut(f64) -> f64) -> Self {
        const SEGMENTS: u32 = 240;
        let xs = (0..=SEGMENTS).map(|i| low + (high - low) * f64::from(i) / f64::from(SEGMENTS));
        Self::Line(xs.map(|x| (x, function(x))).collect())
    }
}

impl Bars {
    /// The left edge of the first bar and the right edge of the last.
    pub fn range(&self) -> (f64, f64) {
        (self.start, self.start + self.width * self.heights.len() as f64)
    }

    /// Only the bars whose centres pass a test, to draw over the rest in another ink.
    pub fn shaded(&self, is_shaded: impl Fn(f64) -> bool) -> Self {
        let keep = |(i, &height): (usize, &f64)| {
            if is_shaded(self.start + self.width * (i as f64 + 0.5)) { height } else { 0.0 }
        };
        let heights = self.heights.iter().enumerate().map(keep).collect();
        Self { heights, outside: [0, 0], ..*self }
    }
}
