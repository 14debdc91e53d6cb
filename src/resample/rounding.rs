//! How much rounding a statistic carries, by first-order error analysis (Higham 2002, section 3.3).
//!
//! Ties need it. 1000.1 + 1000.2 and 1000.3 + 1000.0 differ by a rounding of 1000, however small the
//! difference of means that they give, and no rule in the statistic's own size can know that.

use crate::expr::{Binary, Graph, Id, Op, Statistic, Transform, Unary};

/// The digits that a sum about a centre may lose, as a factor, beyond the √n of its additions.
const CENTRING: f64 = 64.0;

/// Adds a node s such that rounding, in the data and in each step, moves `output` by at most about εs.
pub fn rounding_scale(graph: &mut Graph, output: Id) -> Id {
    let needed = graph.needed_by(&[output], &[]);
    let mut scales = Scales { of: graph.ids().collect(), graph };
    for id in scales.graph.ids().filter(|id| needed[id.index()]) {
        let own = scales.abs(id);
        let inherited = scales.inherited(id);
        scales.of[id.index()] = inherited.map_or(own, |scale| scales.add(own, scale));
    }
    scales.of[output.index()]
}

struct Scales<'a> {
    graph: &'a mut Graph,
    /// Each has the shape of its node.
    of: Vec<Id>,
}

impl Scales<'_> {
    fn abs(&mut self, id: Id) -> Id {
        self.graph.unary(Unary::Abs, id)
    }

    fn add(&mut self, a: Id, b: Id) -> Id {
        self.graph.binary(Binary::Add, a, b)
    }

    /// scale × |slope|.
    fn times(&mut self, scale: Id, slope: Id) -> Id {
        let slope = self.abs(slope);
        self.graph.binary(Binary::Multiply, scale, slope)
    }

    /// scale / |divisor|.
    fn over(&mut self, scale: Id, divisor: Id) -> Id {
        let divisor = self.abs(divisor);
        self.graph.binary(Binary::Divide, scale, divisor)
    }

    /// What a node takes over from its arguments. One that only compares them takes nothing.
    fn inherited(&mut self, id: Id) -> Option<Id> {
        let (op, args) = (self.graph[id].op.clone(), self.graph[id].args.clone());
        let scales: Vec<Id> = args.iter().map(|arg| self.of[arg.index()]).collect();
        Some(match op {
            Op::Binary(Binary::Add | Binary::Subtract | Binary::Min | Binary::Max) => {
                self.add(scales[0], scales[1])
            }
            Op::Binary(Binary::Multiply) => {
                let (a, b) = (self.times(scales[0], args[1]), self.times(scales[1], args[0]));
                self.add(a, b)
            }
            Op::Binary(Binary::Divide) => {
                let from_divisor = self.times(scales[1], id);
                let both = self.add(scales[0], from_divisor);
                self.over(both, args[1])
            }
            Op::Unary(Unary::Sqrt | Unary::Ln) | Op::Binary(Binary::Power) => {
                let relative = self.over(scales[0], args[0]);
                if op == Op::Unary(Unary::Ln) { relative } else { self.times(relative, id) }
            }
            Op::Unary(Unary::Exp) => self.times(scales[0], id),
            Op::Unary(
                Unary::Negate
                | Unary::Abs
                | Unary::Ln1p
                | Unary::Sin
                | Unary::Cos
                | Unary::NormalCdf
                | Unary::NormalQuantile
                | Unary::Library(_),
            ) => scales[0],
            Op::Select => self.graph.select(args[0], scales[1], scales[2]),
            Op::Transform(Transform::Subset) => self.graph.subset(scales[0], args[1]),
            Op::Transform(Transform::Join) => self.graph.join(&scales),
            Op::Transform(Transform::Cumsum) => self.graph.reorder(Transform::Cumsum, scales[0]),
            Op::Transform(Transform::Rank) => return None,
            Op::Transform(_) => self.graph.reduce(Statistic::Max, &scales[..1]),
            Op::Reduce(statistic) => self.of_reduction(id, statistic, &args, &scales)?,
            _ => return None,
        })
    }

    fn of_reduction(
        &mut self,
        id: Id,
        statistic: Statistic,
        args: &[Id],
        scales: &[Id],
    ) -> Option<Id> {
        let terms = match statistic {
            Statistic::Sum | Statistic::Mean => self.centred(args[0], scales[0]).1,
            Statistic::Comoment => {
                let (x, x_scale) = self.centred(args[0], scales[0]);
                let (y, y_scale) = self.centred(args[1], scales[1]);
                let (a, b) = (self.times(x_scale, y), self.times(y_scale, x));
                self.add(a, b)
            }
            Statistic::Cubes | Statistic::FourthPowers => {
                let (x, scale) = self.centred(args[0], scales[0]);
                let power = if statistic == Statistic::Cubes { 3.0 } else { 4.0 };
                let slope = self.graph.with_number(Binary::Power, x, power - 1.0);
                let slope = self.graph.with_number(Binary::Multiply, slope, power);
                self.times(scale, slope)
            }
            Statistic::Product => {
                let relative = self.over(scales[0], args[0]);
                self.times(relative, id)
            }
            Statistic::Quantile | Statistic::TrimmedMean => {
                let typical = self.graph.reduce(statistic, &[scales[0], args[1]]);
                return Some(self.graph.with_number(Binary::Multiply, typical, 4.0));
            }
            Statistic::Min | Statistic::Max => return Some(self.graph.reduce(statistic, scales)),
            Statistic::Ks | Statistic::Kendall | Statistic::SumOfLogs => return None,
        };
        let total = if statistic == Statistic::Mean { statistic } else { Statistic::Sum };
        Some(self.graph.reduce(total, &[terms]))
    }

    /// x − x̄, and the scale of each value as a term of a long sum.
    fn centred(&mut self, x: Id, scale: Id) -> (Id, Id) {
        let mean = self.graph.reduce(Statistic::Mean, &[x]);
        let deviations = self.graph.binary(Binary::Subtract, x, mean);
        let growth = self.graph.number(CENTRING + (self.graph[x].len as f64).sqrt());
        let from_summing = self.times(growth, deviations);
        (deviations, self.add(scale, from_summing))
    }
}
