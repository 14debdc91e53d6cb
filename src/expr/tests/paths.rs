//! Each fast path against the general one.

use super::language::{DATA, FROM_R};
use super::{compiler, is_near};
use crate::expr::{Compiler, Machine, Program, Scalars, TILE, constant, parse};
use crate::math::simd::at_every_level;
use crate::random::Stream;

#[test]
fn every_lane_of_a_machine_gives_the_folded_value() {
    let mut folded = compiler();
    folded.term(&parse(DATA).unwrap()).unwrap();
    let columns =
        ["x", "y"].map(|name| folded.graph.values(folded.bound(name).unwrap()).unwrap().clone());
    for ((text, wanted), lanes) in
        FROM_R.iter().flat_map(|case| [1, 3, 2 * TILE].map(|lanes| (case, lanes)))
    {
        let mut compiler = compiler();
        let inputs = ["x", "y"].map(|name| compiler.bind_input(name, 8));
        let value =
            compiler.scalar(&parse(&format!("v = {text}; sum(v * 1:length(v))")).unwrap()).unwrap();
        let mut machine = Machine::new(&Program::new(&compiler.graph, &[value.id]), lanes);
        for (&input, column) in inputs.iter().zip(&columns) {
            // The first lane holds something else, which must not leak into the others.
            for (row, &value) in machine.input(input).chunks_mut(lanes).zip(column.iter()) {
                row.fill(value);
                row[0] = if lanes > 1 { f64::NAN } else { value };
            }
        }
        let found = at_every_level(|| {
            machine.evaluate();
            machine.output(0).to_vec()
        });
        assert!(is_near(found[lanes - 1], *wanted, 1e-12), "{text} on {lanes} lanes: {found:?}");
    }
}

#[test]
fn a_linear_pass_gives_the_bits_of_its_steps() {
    let terms = ["x", "sin(x)", "w", "m", "2", "(m * w + cos(x))"];
    let shapes = [
        "A + B * X",
        "X * B + A",
        "exp(A + B * X)",
        "exp(B * X + A) + s",
        "x + exp(A + B * X)",
        "p = B * X; p + p",
        "p = B * X; (p + A) * p",
        "p = A + B * X; exp(p) + p",
        "p = exp(A + B * X); (1 + p) / p",
        "(A + B * X) + s * (A + 300 * X)",
    ];
    let data = "w = c(0, 1, -2.5, 1e-3, 7, 0.3, -0.7, 4, 9)";
    let x = [0.1, -0.0, 3.0, -750.0, 0.7, 2.2, f64::INFINITY, -1.3, 1e-9];
    let cases = shapes.iter().flat_map(|shape| terms.map(|a| shape.replace('A', a)));
    let cases = cases.flat_map(|shape| terms.map(|x| shape.replace('X', x)));
    for text in cases.flat_map(|shape| ["s", "0.3", "x"].map(|b| shape.replace('B', b))) {
        // Constants fold one step at a time.
        let mut folded = compiler();
        let known =
            format!("{data}; m = 1.5; s = 0.9; x = c{x:?}").replace('[', "(").replace(']', ")");
        let id = folded
            .term(&parse(&format!("{}; {text}", known.replace("inf", "Inf"))).unwrap())
            .unwrap()
            .id;
        let wanted = folded.graph.values(id).unwrap();
        for lanes in [1, TILE] {
            let (mut compiler, inputs) =
                (compiler(), [("x", &x[..]), ("m", &[1.5]), ("s", &[0.9])]);
            let inputs =
                inputs.map(|(name, values)| (compiler.bind_input(name, values.len()), values));
            let id = compiler.term(&parse(&format!("{data}; {text}")).unwrap()).unwrap().id;
            let mut machine = Machine::new(&Program::new(&compiler.graph, &[id]), lanes);
            for (input, values) in inputs {
                machine
                    .input(input)
                    .chunks_mut(lanes)
                    .zip(values)
                    .for_each(|(row, &x)| row.fill(x));
            }
            let found = at_every_level(|| {
                machine.evaluate();
                machine.output(0).iter().copied().step_by(lanes).collect()
            });
            assert_eq!(format!("{found:?}"), format!("{wanted:?}"), "{text} on {lanes} lanes");
        }
    }
}

#[test]
fn a_comparison_answered_from_the_argument_gives_the_bits_of_its_steps() {
    #[rustfmt::skip]
    const FUNCTIONS: [&str; 26] = [
        "sqrt(abs(x))", "x^2", "sqrt(x)", "exp(x)", "log(x)", "log1p(x)", "log10(x)", "log2(x)",
        "expm1(x)", "atan(x)", "tanh(x)", "pnorm(x)", "qnorm(x)", "x^0.3", "x^-1.7", "0.9^x", "3 / x",
        "0 / x", "0 * x", "floor(x / 0.7)", "1 - round(-x)", "(x + 1e15) - 1e15", "abs(x - 1) * 2",
        "3 * sqrt(-2 * log(x))", "2 * exp(log(-log(x)) / 1.5)", "sqrt(sin(x) + 2)",
    ];
    let sizes = [0.0, 5e-324, 1e-17, 0.3, 0.5, 1.0, 3.0, 100.0, 800.0, f64::MAX, f64::INFINITY];
    let points: Vec<f64> = sizes.iter().flat_map(|&x| [x, -x]).chain([f64::NAN]).collect();
    let near = |x: f64| {
        let steps = [1.0 - 1e-9, 1.0 - 1e-11, 1.0 - 1e-15, 1.0 + 1e-15, 1.0 + 1e-11, 1.0 + 1e-9];
        steps.map(|step| x * step).into_iter().chain([x.next_down(), x.next_up()])
    };
    for (function, tie) in FUNCTIONS.iter().flat_map(|text| [0.0, 0.3, 1.0, 3.0].map(|x| (text, x)))
    {
        for comparison in ["<", "<=", ">", ">="] {
            let mut compiler = compiler();
            let mut term = |x: Option<f64>, text: &str| {
                let input = compiler.bind_input("x", 1);
                if let Some(x) = x {
                    let number = compiler.graph.number(x);
                    compiler.bind("x", number);
                }
                Some((input, compiler.term(&parse(text).unwrap()).ok()?.id))
            };
            let Some((_, tied)) = term(Some(tie), &format!("tied = {function}")) else { continue };
            let (input, side) = term(None, &format!("side = {function}")).unwrap();
            // The last step keeps the comparison from having a register to itself.
            let (_, event) = term(None, &format!("1 - (side {comparison} tied)")).unwrap();
            // A value that is an output has to be computed.
            let [mut quick, mut general] = [&[event][..], &[event, side, tied]]
                .map(|outputs| Machine::new(&Program::new(&compiler.graph, outputs), TILE));
            for x in points.iter().copied().chain(near(tie)) {
                let [found, wanted] = [&mut quick, &mut general].map(|machine| {
                    machine.input(input).fill(x);
                    at_every_level(|| {
                        machine.evaluate();
                        machine.output(0).to_vec()
                    })
                });
                let case = format!("{function} at {x} {comparison} that at {tie}");
                assert_eq!(format!("{found:?}"), format!("{wanted:?}"), "{case}");
            }
        }
    }
}

#[test]
fn a_varying_range_takes_those_positions() {
    let mut sums =
        crate::expr::Formula::parse("x = 10^(0:3); sum(x[1:k]) - sum(x[(k + 1):4])", &["k"])
            .unwrap();
    assert_eq!([1.0, 3.0, 4.0].map(|k| sums.at(&[k])), [-1109.0, -889.0, 1111.0]);
}

#[test]
fn a_position_outside_a_table_gives_nan() {
    let mut entry = crate::expr::Formula::parse("c(10, 20, 30)[k]", &["k"]).unwrap();
    assert_eq!([1.0, 2.9, 3.0].map(|k| entry.at(&[k])), [10.0, 20.0, 30.0]);
    for k in [0.9, 0.0, -1.0, 4.0, 1e16, -9.1e15, -1e300, f64::INFINITY, f64::NAN] {
        assert!(entry.at(&[k]).is_nan(), "{k}");
    }
}

#[test]
fn long_steps_shared_among_threads_give_the_same_bits() {
    const ROWS: usize = 200_003;
    let mut compiler = compiler();
    let x = compiler.bind_input("x", ROWS);
    let text = "ifelse(x > mean(x), exp(1 + 2 * x), sqrt(x) > 0.5) / x";
    let id = compiler.term(&parse(text).unwrap()).unwrap().id;
    let machine = Machine::new(&Program::new(&compiler.graph, &[id]), 1);
    let [alone, shared] = [machine.clone(), machine.on_all_threads()].map(|mut machine| {
        Stream::new(1, 0).fill_uniform(machine.input(x));
        machine.evaluate();
        machine.output(0).to_vec()
    });
    assert!(alone.len() == ROWS && alone == shared);
}

#[test]
fn regrouped_sums_keep_their_value_and_lose_their_rows() {
    for (text, is_scalar) in [
        ("sum(dnorm(x + 1e9, m + 1e9, s, log = true))", true),
        ("sum(dpois(y, s, log = true))", true),
        ("sum(dgamma(y, m, s, log = true))", true),
        ("sum(dbinom(y, 9, 1 / s, log = true))", true),
        ("sum(-(y * (m + s * x)) / 3)", true),
        ("sum(y * (m + s * x) - log(1 + exp(m + s * x)))", false),
        ("sum(dt((x - m) / s, 4, log = true))", false),
    ] {
        let mut compiler = Compiler::new(1 << 20);
        compiler.is_log_density = true;
        let inputs = ["m", "s"].map(|name| compiler.bind_input(name, 1));
        let value = compiler.scalar(&parse(&format!("{DATA}; {text}")).unwrap()).unwrap();
        let program = Program::new(&compiler.graph, &[value.id]);
        let found = crate::expr::Formula::new(&program, inputs.to_vec()).at(&[1.5, 2.25]);
        let wanted = constant(&format!("{DATA}; m = 1.5; s = 2.25; {text}")).unwrap();
        assert!(is_near(found, wanted, 1e-12), "{text} is {found}, not {wanted}");

        let scalars = Scalars::<4>::new(&program);
        assert_eq!(scalars.is_some(), is_scalar, "{text}");
        if let Some(mut scalars) = scalars {
            for (input, value) in inputs.into_iter().zip([1.5, 2.25]) {
                program
                    .register_of(input)
                    .into_iter()
                    .for_each(|register| *scalars.register(register as u8) = [value; 4]);
            }
            scalars.run(&mut [Stream::new(1, 0)]);
            assert_eq!(*scalars.register(scalars.output_register(0)), [found; 4]);
        }
    }
}
