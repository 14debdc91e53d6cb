//! What a chain's texts are about: its data, its parameters, and what it tracks.

use super::starts::read_init;
use crate::engine::{Context, Settings};
use crate::error::{Error, Result};
use crate::expr::{self, Compiler, Id, Name, Program, Source, Statement};

use crate::refuse;
use crate::report::Note;
use crate::topics::input::{self, Input};

const MAX_VALUES: usize = 2000;

/// A named part of the state: one number, or a vector.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub len: usize,
}

#[derive(Clone)]
pub struct Model {
    /// With the data's columns bound.
    pub compiler: Compiler,
    pub source: Source,
    pub notes: Vec<Note>,
    /// Each `--init`, as names with their values.
    inits: Vec<Vec<(Name, Vec<f64>)>>,
    track: Option<Source>,
}

impl Model {
    /// Reads the columns that the model and the `others` use. `variables` are names of the state that
    /// `--init` may leave out.
    pub fn load(
        settings: &Settings,
        context: &Context,
        source: Source,
        others: &[&Source],
        variables: &[&str],
    ) -> Result<Self> {
        let track = settings.read_optional("track", expr::parse)?;
        let inits: Result<Vec<_>> =
            settings.given("init").iter().map(|text| read_init(text)).collect();
        let inits = inits.map_err(|error| error.of("init"))?;
        let (mut compiler, mut notes) = (Compiler::new(context.memory), Vec::new());
        compiler.is_log_density = true;
        if settings.has("data") {
            let mut own: Vec<&str> =
                inits.iter().flatten().map(|given| given.0.text.as_str()).collect();
            own.extend(variables);
            let mut names = source.free_names();
            let later = track.iter().chain(others.iter().copied()).flat_map(Source::free_names);
            names
                .extend(later.filter(|name| {
                    source.statements().all(|each| each.name() != Some(&name.text))
                }));
            names.retain(|name| !own.contains(&name.text.as_str()));
            notes = bind_columns(
                Input::load(settings, context)?,
                &names,
                !inits.is_empty(),
                &mut compiler,
            )?;
        }
        Ok(Self { compiler, source, notes, inits, track })
    }

    /// The parameters that the first `--init` names.
    pub fn named_in_init(&self) -> Vec<Parameter> {
        let parameter = |(name, values): &(Name, Vec<f64>)| Parameter {
            name: name.text.clone(),
            len: values.len(),
        };
        self.inits.first().into_iter().flatten().map(parameter).collect()
    }

    /// Each `--init` as a state. `default` gives the value of a parameter that one may leave out.
    pub fn starts(
        &self,
        parameters: &[Parameter],
        default: impl Fn(&str) -> Option<f64>,
    ) -> Result<Vec<Vec<f64>>> {
        let start = |init: &[(Name, Vec<f64>)]| {
            if let Some((name, _)) =
                init.iter().find(|given| parameters.iter().all(|each| each.name != given.0.text))
            {
                return Err(name
                    .place
                    .error(format!("`{}` is not one of the chain's parameters", name.text)));
            }
            let mut state = Vec::new();
            for Parameter { name, len } in parameters {
                let given =
                    init.iter().find(|given| given.0.text == *name).map(|given| given.1.clone());
                match given.or_else(|| Some(vec![default(name)?])) {
                    Some(values) if values.len() == *len || values.len() == 1 => {
                        state.extend(values.iter().cycle().take(*len))
                    }
                    Some(values) => {
                        refuse!("--init gives `{name}` {} values, but it has {len}", values.len())
                    }
                    None => refuse!("--init needs a start for `{name}`, such as {name}=1"),
                }
            }
            Ok(state)
        };
        let starts: Result<Vec<_>> = (0..self.inits.len().max(1))
            .map(|at| start(self.inits.get(at).map_or(&[], |init| init)))
            .collect();
        starts.map_err(|error| error.of("init"))
    }

    /// The numbers in the state, if they are within the limit.
    pub fn check_size(parameters: &[Parameter]) -> Result<usize> {
        let len: usize = parameters.iter().map(|parameter| parameter.len).sum();
        if len > MAX_VALUES {
            refuse!("the chain has {len} parameters, past the limit of {MAX_VALUES}");
        }
        Ok(len)
    }

    /// An input for each number of the state, with the parameters bound to them.
    pub fn new_state(&mut self, parameters: &[Parameter]) -> Result<Vec<Id>> {
        let len = Self::check_size(parameters)?;
        let state: Vec<Id> = (0..len).map(|_| self.compiler.graph.input(1)).collect();
        self.bind(parameters, &state);
        Ok(state)
    }

    /// Makes the parameters' names stand for a state.
    pub fn bind(&mut self, parameters: &[Parameter], mut state: &[Id]) {
        for Parameter { name, len } in parameters {
            let joined = self.compiler.graph.join(state.split_off(..*len).unwrap_or_default());
            self.compiler.bind(name, joined);
        }
    }

    /// Each number of a value, as a node of its own.
    pub fn numbers_of(&mut self, id: Id) -> Vec<Id> {
        let graph = &mut self.compiler.graph;
        if graph.is_scalar(id) {
            vec![id]
        } else {
            (0..graph[id].len).map(|row| graph.take(id, [row].into())).collect()
        }
    }

    /// The names of the `--track` quantities, and the program that gives them from `state`. They may
    /// use the model's own named values.
    pub fn tracked(
        &mut self,
        parameters: &[Parameter],
        state: &[Id],
    ) -> Result<(Vec<String>, Program)> {
        let (mut names, mut outputs) = (Vec::new(), Vec::new());
        if let Some(track) = self.track.clone() {
            self.bind(parameters, state);
            self.compiler.may_draw = false;
            for statement in
                self.source.statements().filter(|each| matches!(each, Statement::Assign(..)))
            {
                self.compiler.statement(statement).map_err(|error| error.of("track"))?;
            }
            for statement in track.statements() {
                let name =
                    statement.name().unwrap_or(statement.right_side().place.text()).to_owned();
                if names.contains(&name)
                    || parameters.iter().any(|parameter| parameter.name == name)
                {
                    return Err(Error::new(format!(
                        "`{name}` has a row already; give the quantity another name"
                    ))
                    .of("track"));
                }
                let id = self.compiler.statement(statement).map_err(|error| error.of("track"))?;
                // A vector before the last statement is only a step on the way.
                if self.compiler.graph.is_scalar(id) || std::ptr::eq(statement, &track.last) {
                    let place = &statement.right_side().place;
                    outputs.push(
                        self.compiler.one_number(id, place).map_err(|error| error.of("track"))?,
                    );
                    names.push(name);
                }
            }
        }
        Ok((names, Program::new(&self.compiler.graph, &outputs)))
    }
}

impl Parameter {
    /// The name of each of its numbers: `mu`, or `theta[1]`, `theta[2]`….
    pub fn labels(&self) -> impl Iterator<Item = String> {
        (1..=self.len).map(|index| {
            if self.len == 1 { self.name.clone() } else { format!("{}[{index}]", self.name) }
        })
    }
}

/// Binds the names that are columns, and gives the notes on the rows. Once `has_init`, any other name
/// is a mistake.
fn bind_columns(
    mut input: Input,
    names: &[Name],
    has_init: bool,
    compiler: &mut Compiler,
) -> Result<Vec<Note>> {
    let is_column =
        |name: &&Name| input.table.has(&name.text) || has_init && !expr::is_constant(&name.text);
    let position = |name: &&Name| {
        let neither = |error: Error| {
            name.place.error(format!("--init does not name it, and {}", error.message))
        };
        input.table.position(&name.text).map_err(neither)
    };
    let names: Vec<&Name> = names.iter().filter(is_column).collect();
    let used: Vec<usize> = names.iter().map(position).collect::<Result<_>>()?;
    // Typed values may be separate samples or constants.
    if input.table.is_typed() && input.check_lengths(&used, "").is_err() {
        input.drop_missing_apart(&used)?
    } else {
        input.drop_missing(&used)?
    }
    for (name, index) in names.iter().zip(used) {
        input::bind(compiler, &name.text, &input.table.columns[index])
            .map_err(|error| error.of("data"))?;
    }
    Ok(input.notes)
}
