//! The graph of operations. Equal terms are one node, and terms of constants are constants.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::machine::evaluate_constants;
use super::operation::{Op, Shared, Statistic, Transform, Variate};

/// The most values in one simulated sample.
pub const MAX_SAMPLE: usize = 10_000_000;

/// A node. Its arguments always come before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub args: Vec<Id>,
    /// How many values it has in one trial, at most.
    pub len: usize,
    /// For a subset whose size varies, the node that counts the values in use. They come first.
    pub count: Option<Id>,
    values: Option<Arc<[f64]>>,
}

/// Builders take arguments whose shapes fit: single numbers, or vectors of one length and count.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    known: HashMap<(Op, Vec<Id>), Id>,
    numbers: HashMap<u64, Id>,
    /// The values in constants that folding made.
    folded: usize,
    /// The functions of laws that were folded, or that have a parameter other than a number.
    exact: HashSet<Op>,
}

impl std::ops::Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Graph {
    /// An empty graph in which to rebuild parts of this one, with the same values.
    pub fn sibling(&self) -> Self {
        Self { exact: self.exact.clone(), ..Self::default() }
    }

    /// Whether some use of a law's function can take no table. Then none may, or two values that
    /// should tie, as in `pt(X, 5) >= pt(2, 5)`, could differ in their last digits.
    pub(super) fn is_exact(&self, op: &Op) -> bool {
        self.exact.contains(op)
    }

    /// Every node, arguments first.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + ExactSizeIterator + use<> {
        (0..self.nodes.len() as u32).map(Id)
    }

    /// The values of a constant.
    pub fn values(&self, id: Id) -> Option<&Arc<[f64]>> {
        self[id].values.as_ref()
    }

    /// The value of a constant that is one number.
    pub fn as_number(&self, id: Id) -> Option<f64> {
        if let [number] = **self.values(id)? { Some(number) } else { None }
    }

    pub fn is_scalar(&self, id: Id) -> bool {
        self[id].len == 1 && self[id].count.is_none()
    }

    pub fn folded_values(&self) -> usize {
        self.folded
    }

    /// The nodes that must be known to compute one: its arguments and their counts.
    pub fn needs(&self, id: Id) -> impl Iterator<Item = Id> {
        self[id].args.iter().flat_map(|&arg| [Some(arg), self[arg].count]).flatten()
    }

    /// For each node by index, whether `outputs` need it when the nodes of `cut` are given.
    pub fn needed_by(&self, outputs: &[Id], cut: &[Id]) -> Vec<bool> {
        let mut needed = vec![false; self.nodes.len()];
        outputs.iter().for_each(|id| needed[id.index()] = true);
        for id in self.ids().rev() {
            if needed[id.index()] && !cut.contains(&id) {
                self.needs(id).for_each(|need| needed[need.index()] = true);
            }
        }
        needed
    }

    /// For each node by index, whether it is one that `is_source` picks or depends on one.
    pub fn downstream_of(&self, is_source: impl Fn(Id) -> bool) -> Vec<bool> {
        let mut reached = Vec::with_capacity(self.nodes.len());
        for id in self.ids() {
            reached.push(is_source(id) || self.needs(id).any(|need| reached[need.index()]));
        }
        reached
    }

    pub fn number(&mut self, number: f64) -> Id {
        let known = self.numbers.get(&number.to_bits()).copied();
        let id = known.unwrap_or_else(|| self.push(Op::Constant, &[], 1, Some([number].into())));
        self.numbers.insert(number.to_bits(), id);
        id
    }

    pub fn vector(&mut self, values: Arc<[f64]>) -> Id {
        match *values {
            [number] => self.number(number),
            _ => self.push(Op::Constant, &[], values.len(), Some(values)),
        }
    }

    /// A constant that the expression made, which counts towards [`Self::folded_values`].
    pub(super) fn made(&mut self, values: Arc<[f64]>) -> Id {
        self.folded += values.len();
        self.vector(values)
    }

    pub fn input(&mut self, len: usize) -> Id {
        self.push(Op::Input, &[], len, None)
    }

    /// `len` independent values. Each parameter has that length, or is one number.
    pub fn draw(&mut self, variate: Variate, parameters: &[Id], len: usize) -> Id {
        self.push(Op::Draw(variate), parameters, len, None)
    }

    /// An elementwise operation, exactly as given.
    pub fn elementwise(&mut self, op: Op, args: &[Id]) -> Id {
        let vector = args.iter().find(|&&arg| !self.is_scalar(arg));
        let (len, count) = vector.map_or((1, None), |&arg| (self[arg].len, self[arg].count));
        self.add(op, args, len, count)
    }

    pub fn reduce(&mut self, statistic: Statistic, args: &[Id]) -> Id {
        self.add(Op::Reduce(statistic), args, 1, None)
    }

    /// The number of values in use.
    pub fn length(&mut self, id: Id) -> Id {
        self[id].count.unwrap_or_else(|| self.number(self[id].len as f64))
    }

    /// `Sort`, `Rank` or `Cumsum`, which keep the shape.
    pub fn reorder(&mut self, transform: Transform, id: Id) -> Id {
        self.add(Op::Transform(transform), &[id], self[id].len, self[id].count)
    }

    /// Of a `side` × `side` symmetric matrix.
    pub fn eigenvalues(&mut self, matrix: Id, side: usize) -> Id {
        self.add(Op::Transform(Transform::Eigenvalues), &[matrix], side, None)
    }

    /// The parts have fixed lengths.
    pub fn join(&mut self, parts: &[Id]) -> Id {
        if let [part] = *parts {
            return part;
        }
        let len = parts.iter().map(|&part| self[part].len).sum();
        self.add(Op::Transform(Transform::Join), parts, len, None)
    }

    /// The values at positions, from 0, that exist.
    pub fn take(&mut self, id: Id, positions: Arc<[usize]>) -> Id {
        let len = positions.len();
        self.add(Op::Transform(Transform::Take(Shared(positions))), &[id], len, None)
    }

    /// `Gather` or `Category`, which give one value for each of `keys`.
    pub fn look_up(&mut self, transform: Transform, table: Id, keys: Id) -> Id {
        self.add(Op::Transform(transform), &[table, keys], self[keys].len, self[keys].count)
    }

    /// The values where a mask of the same shape is true. As in R, an undefined mask gives NaN.
    pub fn subset(&mut self, id: Id, mask: Id) -> Id {
        let (zero, one) = (self.number(0.0), self.number(1.0));
        let is_undefined = self.unary(super::Unary::IsNan, mask);
        let is_kept = self.binary(super::Binary::Less, zero, mask);
        let is_kept = self.select(is_undefined, one, is_kept);
        let count = self.reduce(Statistic::Sum, &[is_kept]);
        let (len, count) =
            self.as_number(count).map_or((self[id].len, Some(count)), |n| (n as usize, None));
        self.add(Op::Transform(Transform::Subset), &[id, mask], len, count)
    }

    /// A node with `rule` applied to all that it needs, arguments first, wherever that gives another.
    pub fn rewritten(&mut self, output: Id, rule: fn(&mut Self, Id) -> Option<Id>) -> Id {
        let (needed, mut new) = (self.needed_by(&[output], &[]), Vec::from_iter(self.ids()));
        for id in self.ids().filter(|id| needed[id.index()]) {
            let Node { op, args, len, count, .. } = self[id].clone();
            let changed = Vec::from_iter(args.iter().map(|arg| new[arg.index()]));
            let count = count.map(|count| new[count.index()]);
            let same = if changed == args { id } else { self.add(op, &changed, len, count) };
            new[id.index()] = rule(self, same).unwrap_or(same);
        }
        new[output.index()]
    }

    fn add(&mut self, op: Op, args: &[Id], len: usize, count: Option<Id>) -> Id {
        let key = (op.clone(), args.to_vec());
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        if matches!(op, Op::Law(..))
            && (self.values(args[0]).is_some()
                || args[1..].iter().any(|&arg| self.as_number(arg).is_none()))
        {
            self.exact.insert(op.clone());
        }
        let constants: Option<Vec<&[f64]>> =
            args.iter().map(|&arg| self[arg].values.as_deref()).collect();
        let id = if let Some(constants) = constants {
            let values = evaluate_constants(&op, &constants, len);
            self.made(values)
        } else {
            let id = self.push(op, args, len, None);
            self.nodes[id.index()].count = count;
            id
        };
        self.known.insert(key, id);
        id
    }

    fn push(&mut self, op: Op, args: &[Id], len: usize, values: Option<Arc<[f64]>>) -> Id {
        self.nodes.push(Node { op, args: args.to_vec(), len, count: None, values });
        Id(self.nodes.len() as u32 - 1)
    }
}
