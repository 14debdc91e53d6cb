//! Statistics in which rows meet only in sums, order statistics and ranks of row-wise terms.
//!
//! The graph is cut at those meeting points, its leaves. What lies before them is computed once for
//! each row of the data, and what lies after them once for each resample.

mod counted;
mod deleted;
mod moments;
mod ordinal;
mod sorted;
mod terms;

pub use self::counted::{Counted, Counts};
pub use self::moments::Moment;
pub use self::ordinal::{Form, Ordinal, Scratch};
pub use self::sorted::Sorted;
pub use self::terms::Terms;
use super::estimator::Sample;
use crate::expr::{Binary, Graph, Id, Op, Program, Statistic, Transform};

#[derive(Debug)]
pub struct Shortcut {
    /// One for each sample.
    pub parts: Vec<Part>,
    pub ordinals: Vec<Ordinal>,
    /// From the leaves to the statistic.
    pub finish: Program,
}

/// What one sample contributes.
#[derive(Debug)]
pub struct Part {
    /// Of one row in each lane. Its outputs are each variable's value, then whether it is kept.
    pub row_program: Program,
    /// That program's input for each column.
    pub inputs: Vec<Id>,
    pub variables: Vec<Variable>,
    pub terms: Vec<Term>,
    pub moments: Vec<Moment>,
    pub ranked: Vec<Ranked>,
    /// The variables that are sorted.
    pub ordered: Vec<usize>,
}

/// A value for each row of a sample, in a graph of one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Variable {
    sample: usize,
    value: Id,
    /// For a subset, whether the row is in it.
    kept: Option<Id>,
}

/// A product of centred variables, and 0 in the rows that its subset leaves out.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    /// The variable whose subset it has.
    pub subset: usize,
    /// With none, the term counts the subset.
    pub factors: Vec<usize>,
}

/// A leaf that is an order statistic.
#[derive(Debug)]
pub struct Ranked {
    pub leaf: Id,
    pub statistic: Statistic,
    /// The probability, or the share to trim.
    pub share: f64,
    pub variable: usize,
}

impl Ranked {
    /// Its value on an empty subset.
    fn of_nothing(&self) -> f64 {
        match self.statistic {
            Statistic::Min => f64::INFINITY,
            Statistic::Max => f64::NEG_INFINITY,
            _ => f64::NAN,
        }
    }
}

impl Shortcut {
    pub fn find(graph: &Graph, output: Id, samples: &[Sample]) -> Option<Self> {
        let mut rows = Rows { graph: graph.sibling(), lifted: vec![None; graph.ids().len()] };
        let inputs: Vec<Vec<Id>> =
            samples.iter().enumerate().map(|(index, sample)| rows.enter(index, sample)).collect();
        let needed = graph.needed_by(&[output], &[]);
        graph.ids().filter(|id| needed[id.index()]).for_each(|id| rows.lift(graph, id));

        let mut leaves: Vec<Id> = graph
            .ids()
            .filter(|&id| rows.of_leaf(graph, id).is_some() || rows.of_ordinal(graph, id).is_some())
            .collect();
        let needed = graph.needed_by(&[output], &leaves);
        if samples.iter().flat_map(|sample| &sample.inputs).any(|input| needed[input.index()]) {
            return None;
        }
        leaves.retain(|leaf| needed[leaf.index()]);
        let found: Vec<_> =
            leaves.iter().filter_map(|&leaf| Some((leaf, rows.of_ordinal(graph, leaf)?))).collect();
        let ordered: Vec<Variable> =
            found.iter().flat_map(|(_, (_, variables))| *variables).collect();
        let part =
            |(sample, inputs)| Part::new(graph, &leaves, &ordered, &mut rows, sample, inputs);
        let mut parts: Vec<Part> = inputs.into_iter().enumerate().map(part).collect();
        let mut address =
            |each: Variable| (each.sample, place(&mut parts[each.sample].variables, each));
        let ordinal = |(leaf, (form, variables)): (Id, (Form, [Variable; 2]))| Ordinal {
            leaf,
            form,
            arguments: variables.map(&mut address),
        };
        let ordinals = found.into_iter().map(ordinal).collect();
        Some(Self { parts, ordinals, finish: Program::cut(graph, &leaves, &[output]) })
    }
}

/// The row-wise nodes of a graph, rebuilt for one row.
struct Rows {
    graph: Graph,
    /// For each node of the original by index.
    lifted: Vec<Option<Variable>>,
}

impl Rows {
    fn enter(&mut self, index: usize, sample: &Sample) -> Vec<Id> {
        let enter = |input: &Id| {
            let value = self.graph.input(1);
            self.lifted[input.index()] = Some(Variable { sample: index, value, kept: None });
            value
        };
        sample.inputs.iter().map(enter).collect()
    }

    /// The variables of some nodes, if all have one and they are of the same rows.
    fn aligned(&self, ids: impl IntoIterator<Item = Id>) -> Option<Vec<Variable>> {
        let all: Vec<_> =
            ids.into_iter().map(|id| self.lifted[id.index()]).collect::<Option<_>>()?;
        let first = *all.first()?;
        all.iter().all(|each| (each.sample, each.kept) == (first.sample, first.kept)).then_some(all)
    }

    fn lift(&mut self, graph: &Graph, id: Id) {
        let lifted = match &graph[id].op {
            Op::Transform(Transform::Subset) => self.lift_subset(graph, id),
            op if op.is_elementwise() => self.lift_elementwise(graph, id),
            _ => return,
        };
        self.lifted[id.index()] = lifted;
    }

    fn lift_elementwise(&mut self, graph: &Graph, id: Id) -> Option<Variable> {
        let args = &graph[id].args;
        let first =
            self.aligned(args.iter().copied().filter(|&arg| graph.as_number(arg).is_none()))?[0];
        let lift = |&arg: &Id| match graph.as_number(arg) {
            Some(number) => Some(self.graph.number(number)),
            None => Some(self.lifted[arg.index()]?.value),
        };
        let args: Vec<Id> = args.iter().map(lift).collect::<Option<_>>()?;
        Some(Variable { value: self.graph.elementwise(graph[id].op.clone(), &args), ..first })
    }

    /// A subset's count is the sum of its test. An undefined mask keeps the row, as NaN.
    fn lift_subset(&mut self, graph: &Graph, id: Id) -> Option<Variable> {
        let test = *graph[graph[id].count?].args.first()?;
        let [x, mask, test] = *self.aligned([graph[id].args[0], graph[id].args[1], test])? else {
            return None;
        };
        let kept =
            x.kept.map_or(test.value, |outer| self.graph.binary(Binary::And, outer, test.value));
        Some(Variable {
            value: self.graph.select(mask.value, x.value, x.value),
            kept: Some(kept),
            ..x
        })
    }

    /// The variables that meet in a node, if it can be a leaf.
    fn of_leaf(&self, graph: &Graph, id: Id) -> Option<Vec<Variable>> {
        let variables = match graph[id].op {
            Op::Reduce(Statistic::Comoment) => 2,
            Op::Reduce(
                Statistic::Product | Statistic::SumOfLogs | Statistic::Ks | Statistic::Kendall,
            ) => return None,
            Op::Reduce(_) => 1,
            _ => return None,
        };
        self.aligned(graph[id].args[..variables].iter().copied())
    }

    /// As [`Self::of_leaf`], for an ordinal leaf. Only `ks` may compare different rows.
    fn of_ordinal(&self, graph: &Graph, id: Id) -> Option<(Form, [Variable; 2])> {
        let (form, [x, y]) = Form::of(graph, id)?;
        let variables = [self.lifted[x.index()]?, self.lifted[y.index()]?];
        (form == Form::Ks || self.aligned([x, y]).is_some()).then_some((form, variables))
    }
}

/// The position of an item, which is added if it is new.
fn place<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

impl Part {
    /// `ordered` has the variables of the ordinal leaves.
    fn new(
        graph: &Graph,
        leaves: &[Id],
        ordered: &[Variable],
        rows: &mut Rows,
        sample: usize,
        inputs: Vec<Id>,
    ) -> Self {
        let (mut variables, mut terms) = (Vec::new(), Vec::new());
        let (mut moments, mut ranked) = (Vec::new(), Vec::new());
        for &leaf in leaves {
            let own = rows.of_leaf(graph, leaf).filter(|own| own[0].sample == sample);
            let (Some(own), &Op::Reduce(statistic)) = (own, &graph[leaf].op) else { continue };
            let at: Vec<usize> = own.iter().map(|&each| place(&mut variables, each)).collect();
            let subset = variables.iter().position(|each| each.kept == own[0].kept).unwrap_or(0);
            let mut term = |factors| place(&mut terms, Term { subset, factors });
            if let Some(products) = Moment::products(statistic, &at) {
                let count = own[0].kept.map(|_| term(Vec::new()));
                let sums = products.into_iter().map(term).collect();
                moments.push(Moment { leaf, statistic, variable: at[0], count, sums });
            } else {
                let share = graph[leaf].args.get(1).and_then(|&share| graph.as_number(share));
                let share = share.unwrap_or(f64::from(statistic == Statistic::Max));
                ranked.push(Ranked { leaf, statistic, share, variable: at[0] });
            }
        }
        let own = ordered
            .iter()
            .filter(|each| each.sample == sample)
            .map(|&each| place(&mut variables, each));
        let mut ordered: Vec<usize> = own.chain(ranked.iter().map(|leaf| leaf.variable)).collect();
        ordered.sort_unstable();
        ordered.dedup();
        let always = rows.graph.number(1.0);
        let outputs: Vec<Id> =
            variables.iter().flat_map(|each| [each.value, each.kept.unwrap_or(always)]).collect();
        let row_program = Program::new(&rows.graph, &outputs);
        Self { row_program, inputs, variables, terms, moments, ranked, ordered }
    }

    /// The values that the prepared data holds for each row.
    pub fn values_per_row(&self) -> usize {
        Terms::padded(self.terms.len())
            + 4 * self.ranked.len().max(self.ordered.len()).min(self.variables.len())
    }

    /// Whether a variable leaves out some rows.
    pub fn is_subset(&self, variable: usize) -> bool {
        self.variables[variable].kept.is_some()
    }

    /// The column that a variable is, if it is one as it stands.
    pub fn column_of(&self, variable: usize) -> Option<usize> {
        self.inputs.iter().position(|&input| input == self.variables[variable].value)
    }
}
