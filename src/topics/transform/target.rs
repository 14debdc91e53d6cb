//! The law to draw from, as a table: a CDF that is straight between nodes, and may jump.

use crate::report::Point;

/// The cells of the guide to the nodes (Chen and Asau 1974).
const GUIDE: usize = 1 << 15;

pub struct Target {
    /// (x, F(x)), with neither falling, from F = 0 to F = 1. Two nodes with one x make an atom.
    nodes: Vec<Point>,
    /// For each i, the last node with F below i/GUIDE.
    guide: Vec<u32>,
}

impl Target {
    /// From nodes whose heights rise from 0 to any positive total.
    pub fn new(mut nodes: Vec<Point>) -> Self {
        let total = nodes.last().map_or(1.0, |node| node.1);
        nodes.iter_mut().for_each(|node| node.1 /= total);
        let start = nodes.partition_point(|node| node.1 <= 0.0).saturating_sub(1);
        nodes.truncate(nodes.partition_point(|node| node.1 < 1.0) + 1);
        nodes.drain(..start);
        let mut node = 0;
        let guide = (0..GUIDE).map(|i| {
            while nodes[node + 1].1 < i as f64 / GUIDE as f64 {
                node += 1;
            }
            node as u32
        });
        Self { guide: guide.collect(), nodes }
    }

    /// The least x with F(x) ≥ u, for a u in (0, 1].
    #[inline]
    pub fn quantile(&self, u: f64) -> f64 {
        let mut node = self.guide[((u * GUIDE as f64) as u32 as usize).min(GUIDE - 1)] as usize;
        node += usize::from(self.nodes[node + 1].1 < u);
        if self.nodes[node + 1].1 < u {
            node += self.nodes[node + 1..].partition_point(|node| node.1 < u);
        }
        let ((from, below), (to, above)) = (self.nodes[node], self.nodes[node + 1]);
        from + (to - from) * ((u - below) / (above - below))
    }

    pub fn cdf(&self, x: f64) -> f64 {
        let next = self.nodes.partition_point(|node| node.0 <= x);
        match self.nodes.get(next.wrapping_sub(1)..=next) {
            Some(&[(from, below), (to, above)]) => {
                below + (above - below) * (x - from) / (to - from)
            }
            _ => f64::from(next > 0),
        }
    }

    /// The probability of x itself.
    pub fn atom(&self, x: f64) -> f64 {
        let first = self.nodes.get(self.nodes.partition_point(|node| node.0 < x));
        first.filter(|node| node.0 == x).map_or(0.0, |node| self.cdf(x) - node.1)
    }

    /// Each stretch between nodes: its ends, and its probability.
    fn cells(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        self.nodes.windows(2).map(|pair| (pair[0].0, pair[1].0, pair[1].1 - pair[0].1))
    }

    pub fn is_discrete(&self) -> bool {
        self.cells().filter(|(from, to, _)| from < to).map(|cell| cell.2).sum::<f64>() < 1e-6
    }

    /// The mean and the standard deviation, unless the far tails carry so much of the variance
    /// that it may be infinite.
    pub fn moments(&self) -> Option<(f64, f64)> {
        let centre = self.quantile(0.5);
        let far = self.quantile(1e-10)..=self.quantile(1.0 - 1e-10);
        let (mut first, mut second, mut tails) = (0.0, 0.0, 0.0);
        for (from, to, mass) in self.cells() {
            let (a, b) = (from - centre, to - centre);
            let square = mass * (a * a + a * b + b * b) / 3.0;
            first += mass * (a + b) / 2.0;
            second += square;
            tails += if far.contains(&from) && far.contains(&to) { 0.0 } else { square };
        }
        let sd = (second - first * first).max(0.0).sqrt();
        // Rounding to the table's accuracy shows a mean of 0 as 0.
        let unit = libm::exp10(libm::log10(sd).floor() - 5.0);
        let tidy = |x: f64| if unit > 0.0 { (x / unit).round() * unit + 0.0 } else { x };
        (tails <= 0.01 * second && sd.is_finite()).then(|| (tidy(centre + first), tidy(sd)))
    }
}
