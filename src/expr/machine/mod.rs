//! Runs a program on many trials at once.

mod draw;
mod elementwise;
mod library;
mod operand;
mod reduce;
mod route;
mod rows;
mod scalars;
mod threshold;
mod tiles;
mod transform;

use std::ops::Range;
use std::sync::Arc;

pub(super) use self::library::LIBRARY;
use self::operand::{Operand, Scratch};
use self::route::{Flat, Linear, Pass, Route, Shortcut, Source};
use self::rows::Rows;
pub use self::scalars::Scalars;
pub use self::tiles::TILE;
use super::graph::Id;
use super::operation::Op;
use super::program::{Argument, Plan, Program, Slot, Step};
use crate::math::simd::{LINE, line_start};
use crate::random::Stream;
use crate::task::Task;
use crate::vectorized;

/// A program with its registers. A value of length n is n rows, each with a number for every lane.
/// Statistics are fastest with one lane or a multiple of [`TILE`].
#[derive(Clone, Debug)]
pub struct Machine {
    program: Program,
    lanes: usize,
    /// All the registers, each on a cache line of its own.
    memory: Vec<f64>,
    /// Where each register lies in the present run.
    registers: Vec<Range<usize>>,
    /// For each output, its register's places in all runs.
    kept: Vec<Range<usize>>,
    routes: Vec<Route>,
    scratch: Scratch,
}

impl Machine {
    pub fn new(program: &Program, lanes: usize) -> Self {
        Self::keeping(program, lanes, 1)
    }

    /// A machine with room for the outputs of several runs, side by side.
    pub(super) fn keeping(program: &Program, lanes: usize, runs: usize) -> Self {
        let plan = &program.0;
        let mut sizes: Vec<usize> = plan.registers.iter().map(|rows| rows * lanes).collect();
        plan.outputs
            .iter()
            .for_each(|&register| sizes[register] = plan.registers[register] * lanes * runs);
        // The spare line keeps equal registers from falling in the same cache sets.
        let room = |size: usize| if size == 1 { LINE } else { size.next_multiple_of(LINE) + LINE };
        let mut memory = vec![0.0; LINE + sizes.iter().copied().map(room).sum::<usize>()];
        let mut end = line_start(&memory);
        let mut place = |(&size, rows): (&usize, &usize)| {
            end += room(size);
            end - room(size)..end - room(size) + rows * lanes
        };
        let registers: Vec<_> = sizes.iter().zip(&plan.registers).map(&mut place).collect();
        let whole = |register: usize| {
            registers[register].start..registers[register].start + sizes[register]
        };
        for &(register, constant) in &plan.fixed {
            let rows = memory[whole(register)].chunks_mut(lanes);
            rows.zip(plan.constants[constant].iter().cycle())
                .for_each(|(row, &value)| row.fill(value));
        }
        let kept = plan.outputs.iter().map(|&register| whole(register)).collect();
        Self {
            program: program.clone(),
            lanes,
            memory,
            registers,
            kept,
            routes: Route::through(plan, lanes, usize::MAX),
            scratch: Scratch::default(),
        }
    }

    /// Shares out its longest steps, for when no other machines run beside it.
    pub fn on_all_threads(self) -> Self {
        Self { routes: Route::through(&self.program.0, self.lanes, 2 * rows::PART), ..self }
    }

    /// Sends the next run's outputs to one of the places kept for them.
    pub(super) fn choose_run(&mut self, run: usize) {
        for (&register, kept) in self.program.0.outputs.iter().zip(&self.kept) {
            let len = self.registers[register].len();
            self.registers[register] = kept.start + run * len..kept.start + (run + 1) * len;
        }
    }

    pub fn lanes(&self) -> usize {
        self.lanes
    }

    /// An input's rows, which keep their values between runs. Empty if no output depends on it.
    pub fn input(&mut self, id: Id) -> &mut [f64] {
        self.program.register_of(id).map_or(&mut [], |register| self.register(register))
    }

    /// The rows of a register that [`Program::register_of`] gave.
    #[inline]
    pub fn register(&mut self, register: usize) -> &mut [f64] {
        &mut self.memory[self.registers[register].clone()]
    }

    /// The rows of an output, by its position among the program's.
    #[inline]
    pub fn output(&self, position: usize) -> &[f64] {
        &self.memory[self.kept[position].clone()]
    }

    /// Runs every step, or fewer if `task` is cancelled.
    pub fn run(&mut self, stream: &mut Stream, task: &Task) {
        self.run_steps(Some(stream), Some(task));
    }

    /// Runs a program that draws nothing.
    pub fn evaluate(&mut self) {
        self.run_steps(None, None);
    }

    /// As [`Self::evaluate`], with fewer steps if `task` is cancelled.
    pub fn evaluate_unless_cancelled(&mut self, task: &Task) {
        self.run_steps(None, Some(task));
    }

    fn run_steps(&mut self, mut stream: Option<&mut Stream>, task: Option<&Task>) {
        let Self { program: Program(plan), lanes, memory, registers, routes, scratch, .. } = self;
        let (plan, lanes, memory, registers) =
            (&**plan, *lanes, &mut memory[..], &mut registers[..]);
        let mut routes = routes.iter();
        while let Some(route) = routes.next() {
            let (pass, written) = match route {
                Route::Vectors(pass, written) => (pass, written),
                Route::Numbers(steps) => {
                    run_numbers(steps, registers, memory);
                    continue;
                }
            };
            let Range { start, end } = registers[*written];
            if task.is_some_and(Task::is_cancelled) {
                return;
            }
            let (before, rest) = memory.split_at_mut(start);
            let (out, after) = rest.split_at_mut(end - start);
            let others = Others { plan, registers, before, after, after_start: end, lanes };
            match pass {
                Pass::Flat(Flat { op, sources: [a, b, c], .. }) => {
                    op.apply(&[others.rows(a), others.rows(b), others.rows(c)], out, end - start);
                }
                Pass::Shared(Flat { op, sources, .. }) => {
                    op.apply_on_all_threads(&sources.each_ref().map(|each| others.rows(each)), out);
                }
                Pass::Linear(Linear { a, b, x, offset, traded }) => {
                    let (b, offset) =
                        (others.values(b)[0], offset.as_ref().map(|c| others.values(c)[0]));
                    rows::linear_row(others.values(a), b, others.values(x), offset, out);
                    traded.iter().for_each(|&last| registers.swap(*written, last));
                }
                Pass::Shortcut(Shortcut { threshold, replaced, traded }) => {
                    if threshold.settle(others.read(threshold.x), out) {
                        traded.iter().for_each(|&last| registers.swap(*written, last));
                        routes.nth(replaced - 1);
                    }
                }
                Pass::General(position) => {
                    others.run(&plan.steps[*position], out, scratch, stream.as_deref_mut())
                }
            }
        }
    }
}

/// Runs steps of single numbers. Their kernels are in line, and would slow a loop over any others.
#[inline(never)]
fn run_numbers(steps: &[Flat], registers: &[Range<usize>], memory: &mut [f64]) {
    vectorized!(for Flat { op, sources, out } in steps {
        memory[registers[*out].start] = op.of_numbers(
            #[inline(always)]
            |arg| match sources[arg] {
                Source::Number(number) => number,
                Source::Register(register) => memory[registers[register].start],
                Source::Constant(_) => f64::NAN,
            },
        );
    });
}

/// The memory on both sides of the register that a step writes.
struct Others<'a> {
    plan: &'a Plan,
    registers: &'a [Range<usize>],
    before: &'a [f64],
    after: &'a [f64],
    after_start: usize,
    lanes: usize,
}

impl<'a> Others<'a> {
    #[inline(always)]
    fn read(&self, register: usize) -> &'a [f64] {
        let Range { start, end } = self.registers[register];
        if start < self.after_start {
            &self.before[start..end]
        } else {
            &self.after[start - self.after_start..end - self.after_start]
        }
    }

    #[inline(always)]
    fn values(&self, source: &'a Source) -> &'a [f64] {
        match source {
            Source::Number(number) => std::slice::from_ref(number),
            Source::Constant(constant) => &self.plan.constants[*constant],
            Source::Register(register) => self.read(*register),
        }
    }

    #[inline(always)]
    fn rows(&self, source: &'a Source) -> Rows<'a> {
        Rows::repeating(self.values(source))
    }

    #[inline(never)]
    fn run(
        self,
        Step { op, args, .. }: &Step,
        out: &mut [f64],
        scratch: &mut Scratch,
        stream: Option<&mut Stream>,
    ) {
        let (mut few, all) =
            ([Operand::constant(&[]); 4], args.iter().map(|argument| self.operand(argument)));
        if let Some(operands) = few.get_mut(..args.len()) {
            operands.iter_mut().zip(all).for_each(|(slot, operand)| *slot = operand);
            apply(op, operands, out, self.lanes, scratch, stream);
        } else {
            apply(op, &Vec::from_iter(all), out, self.lanes, scratch, stream);
        }
    }

    #[inline(always)]
    fn operand(&self, argument: &Argument) -> Operand<'a> {
        match argument.slot {
            Slot::Constant(constant) => Operand::constant(&self.plan.constants[constant]),
            Slot::Register(register) => Operand {
                values: self.read(register),
                rows: self.plan.registers[register],
                lanes: self.lanes,
                counts: argument.count.map(|count| self.read(count)),
            },
        }
    }
}

#[inline(always)]
fn apply(
    op: &Op,
    args: &[Operand],
    out: &mut [f64],
    lanes: usize,
    scratch: &mut Scratch,
    stream: Option<&mut Stream>,
) {
    match (op, stream) {
        (Op::Reduce(statistic), _) => reduce::apply(*statistic, args, out, scratch),
        (Op::Transform(transform), _) => transform::apply(transform, args, out, lanes, scratch),
        (Op::Draw(variate), Some(stream)) => draw::fill(variate, args, out, lanes, stream, scratch),
        _ => rows::apply(op, args, out, lanes),
    }
}

/// Folds an operation on constants, with the same kernels that a run uses.
pub(super) fn evaluate_constants(op: &Op, args: &[&[f64]], len: usize) -> Arc<[f64]> {
    let args: Vec<_> = args.iter().map(|values| Operand::constant(values)).collect();
    let mut out: Arc<[f64]> = std::iter::repeat_n(0.0, len).collect();
    apply(op, &args, Arc::make_mut(&mut out), 1, &mut Scratch::default(), None);
    out
}
