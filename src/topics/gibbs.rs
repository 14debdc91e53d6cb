//! The Gibbs sampler: each variable drawn in turn from its typed full conditional.

use std::ops::Range;

use super::sampler::{self, Method, Model, Parameter, Sampler, Steps, Transition, scatter};
use crate::engine::{Chapter, Context, Example, Kind, Setting, Settings, Simulation, Topic};
use crate::error::{Error, Result};
use crate::expr::{self, Formula, Id, LawNode, Machine, Program, Statement};
use crate::random::Stream;
use crate::refuse;
use crate::report::number::brief;

pub static TOPIC: Topic = Topic {
    name: "gibbs",
    chapter: Chapter::Chains,
    about: "Sample by drawing each variable in turn from its typed full conditional",
    unit: "iterations",
    idea: include_str!("../../assets/ideas/gibbs.md"),
    settings,
    examples: EXAMPLES,
    build,
};

const EXAMPLES: &[Example] = &[
    Example {
        name: "normal",
        about: "The bivariate normal with correlation 0.8",
        settings: &[
            (
                "conditionals",
                "r = 0.8; x ~ normal(r * y, sqrt(1 - r^2)); y ~ normal(r * x, sqrt(1 - r^2))",
            ),
            ("init", "x=-3,y=-3"),
            ("warmup", "100"),
            ("track", "xy = x * y"),
        ],
    },
    Example {
        name: "ridge",
        about: "The same with correlation 0.995, where steps along the axes barely move",
        settings: &[
            (
                "conditionals",
                "r = 0.995; x ~ normal(r * y, sqrt(1 - r^2)); y ~ normal(r * x, sqrt(1 - r^2))",
            ),
            ("init", "x=-3,y=-3"),
            ("warmup", "100"),
            ("track", "xy = x * y"),
        ],
    },
    Example {
        name: "beta-binomial",
        about: "A count and its probability, whose margin is beta-binomial(16, 2, 4)",
        settings: &[
            ("conditionals", "x ~ binomial(16, p); p ~ beta(x + 2, 16 - x + 4)"),
            ("init", "p=0.5"),
        ],
    },
    Example {
        name: "mean-and-precision",
        about: "A normal mean and precision, from the law schools' GPA",
        settings: &[
            (
                "conditionals",
                "n = length(gpa); mu ~ normal(mean(gpa), 1 / sqrt(n * tau)); tau ~ gamma(n / 2, sum((gpa - mu)^2) / 2)",
            ),
            ("data", "law"),
            ("init", "tau=1"),
            ("track", "sigma = 1 / sqrt(tau)"),
        ],
    },
    Example {
        name: "change-point",
        about: "The year in which the rate of coal-mining disasters fell",
        settings: &[
            (
                "conditionals",
                "s = cumsum(disasters); n = length(s); \
                 early ~ gamma(1 + s[k], 1 + k); late ~ gamma(1 + s[n] - s[k], 1 + n - k); \
                 w = s * log(early / late) + (1:n) * (late - early); k ~ categorical(exp(w - max(w)))",
            ),
            ("data", "coal"),
            ("init", "k=80"),
            ("warmup", "100"),
            ("track", "change = year[k]"),
        ],
    },
];

fn settings() -> Vec<Setting> {
    let help = "Each variable's law given the others: 'x ~ normal(y / 2, 1); y ~ normal(x / 2, 1)'";
    sampler::settings(Setting::new("conditionals", Kind::Expression, help), &[])
}

/// One pass through the conditionals.
struct Sweep {
    model: Model,
    transition: Transition,
    /// The variables, with the lengths that their draws have.
    parameters: Vec<Parameter>,
    is_whole: Vec<bool>,
    gibbs: Gibbs,
}

fn build(settings: &Settings, context: &Context) -> Result<Box<dyn Simulation>> {
    let source = settings.read("conditionals", expr::parse)?;
    let draws = source.statements().filter(|statement| matches!(statement, Statement::Draw(..)));
    let drawn: Vec<&str> = draws.filter_map(Statement::name).collect();
    let model = Model::load(settings, context, source.clone(), &[], &drawn)?;
    // A variable's length is known only once its conditional is compiled.
    let sweep = || {
        Sweep::compile(
            model.clone(),
            &Sweep::compile(model.clone(), &variables(&model)?)?.parameters,
        )
    };
    let Sweep { model, transition, parameters, is_whole, gibbs } =
        sweep().map_err(|error| error.of("conditionals"))?;

    let program = Program::new(&model.compiler.graph, &transition.next);
    let labels: Vec<String> = parameters.iter().flat_map(Parameter::labels).collect();
    let owners = parameters.iter().flat_map(|each| std::iter::repeat_n(&each.name, each.len));
    let needed: Vec<&String> = owners
        .zip(&transition.state)
        .filter(|each| program.uses(*each.1))
        .map(|each| each.0)
        .collect();
    let given =
        model.starts(&parameters, |name| needed.iter().all(|each| *each != name).then_some(0.0))?;

    let mut machine = Machine::new(&program, 1);
    let mut first_impossible = |start: &[f64]| {
        transition.state.iter().zip(start).for_each(|(&id, &value)| machine.input(id).fill(value));
        machine.run(&mut Stream::aside(context.seed, 0), &context.task);
        (0..start.len()).find(|&output| !machine.output(output)[0].is_finite())
    };
    if let Some(index) = given.iter().find_map(|start| first_impossible(start)) {
        let message = format!(
            "at the start, the conditional of `{}` has an impossible parameter; change --init",
            labels[index]
        );
        return Err(Error::new(message).of("init"));
    }
    let starts =
        scatter(&given, &is_whole, settings, context, |start| first_impossible(start).is_none())?;
    let (steps, method) = (vec![Steps::Tuned], Box::new(gibbs));
    Sampler { model, parameters, transition, is_whole, starts, steps, method }
        .boxed(settings, context)
}

/// The variables on the left of `~`, each as long as its `--init`, or else one number.
fn variables(model: &Model) -> Result<Vec<Parameter>> {
    let (given, mut variables) = (model.named_in_init(), Vec::<Parameter>::new());
    for statement in model.source.statements() {
        let Statement::Draw(left, _) = statement else { continue };
        let name = left
            .as_name()
            .ok_or_else(|| left.place.error("a variable's name must stand before `~`"))?;
        if variables.iter().any(|each| each.name == name) {
            return Err(left.place.error(format!("`{name}` has a conditional already")));
        }
        let len = given.iter().find(|each| each.name == name).map_or(1, |each| each.len);
        variables.push(Parameter { name: name.to_owned(), len });
    }
    if variables.is_empty() {
        refuse!("there is no conditional; write one for each variable, as in x ~ normal(y / 2, 1)");
    }
    Ok(variables)
}

impl Sweep {
    fn compile(mut model: Model, assumed: &[Parameter]) -> Result<Self> {
        let mut transition =
            Transition { state: model.new_state(assumed)?, ..Transition::default() };
        let (mut parameters, mut is_whole, mut conditionals) = (Vec::new(), Vec::new(), Vec::new());
        for statement in model.source.clone().statements() {
            let variable = assumed.iter().find(|each| Some(each.name.as_str()) == statement.name());
            let (law, Parameter { name, len }) = match (statement, variable) {
                (Statement::Draw(_, law), Some(variable)) => (law, variable),
                (Statement::Assign(..), None) => {
                    model.compiler.statement(statement)?;
                    continue;
                }
                _ => {
                    let message = "each statement draws a variable with `~`, or names some other value with `=`";
                    return Err(statement.right_side().place.error(message));
                }
            };
            let (node, drawn_len) = model.compiler.sized_law(law)?;
            let len = if drawn_len == 1 { *len } else { drawn_len };
            let drawn = model.compiler.draw(&node, len).map_err(|error| law.place.blame(error))?;
            model.compiler.bind(name, drawn);
            parameters.push(Parameter { name: name.clone(), len });
            Model::check_size(&parameters)?;
            let (family, shown) = shown_law(&mut model, &node);
            let first = transition.details.len();
            conditionals.push((transition.next.len(), family, first..first + shown.len()));
            transition.details.extend(shown);
            transition.next.extend(model.numbers_of(drawn));
            is_whole.extend(std::iter::repeat_n(node.is_discrete(), len));
        }
        Ok(Self { model, transition, parameters, is_whole, gibbs: Gibbs { conditionals } })
    }
}

/// A law's name, and the parameters of its first value where it has any to show.
fn shown_law(model: &mut Model, law: &LawNode) -> (&'static str, Vec<Id>) {
    match law {
        LawNode::Plain(family, parameters) => {
            (family.name, parameters.iter().map(|&id| model.numbers_of(id)[0]).collect())
        }
        LawNode::Categorical(_) => ("categorical", Vec::new()),
        LawNode::Mixture(_) => ("mixture", Vec::new()),
    }
}

struct Gibbs {
    /// For each variable: its place in the state, its law, and that law's parameters among the details.
    conditionals: Vec<(usize, &'static str, Range<usize>)>,
}

impl Method for Gibbs {
    fn proposal(&self) -> Option<Range<usize>> {
        None
    }

    fn target(&self) -> Option<(Formula, usize)> {
        None
    }

    fn account(&self, labels: &[String], state: &[f64], details: &[f64]) -> Vec<String> {
        let line = |(place, family, parameters): &(usize, &str, Range<usize>)| {
            let parameters: Vec<String> =
                details[parameters.clone()].iter().map(|&value| brief(value)).collect();
            let parameters =
                if parameters.is_empty() { "…".to_owned() } else { parameters.join(", ") };
            format!("{} ~ {family}({parameters}) gave {}.", labels[*place], brief(state[*place]))
        };
        self.conditionals.iter().take(3).map(line).collect()
    }
}
