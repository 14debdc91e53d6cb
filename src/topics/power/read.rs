//! From settings to a [`Study`].

use super::study::{Size, Study};
use super::truth::{Populations, Verdict};
use crate::engine::{Context, Settings};
use crate::error::{Error, Result};
use crate::expr::{self, Compiler, Id, LawNode, MAX_SAMPLE, Program};
use crate::random::law::Law;
use crate::refuse;
use crate::report::number::count;
use crate::stats::hypothesis::{Alternative, Batch, Design, Subject, Test};

const MAX_POINTS: usize = 1000;

/// The populations at one effect, compiled.
struct Model {
    compiler: Compiler,
    nodes: [LawNode; 2],
    laws: [Law; 2],
}

impl Study {
    pub fn read(settings: &Settings, context: &Context) -> Result<Self> {
        let has_custom = settings.has("reject");
        let names = settings.list("test").unwrap_or(if has_custom { vec![] } else { vec!["t"] });
        let tests: Vec<_> = names.into_iter().filter_map(Test::named).collect();
        let is_two_sample = needs_y(settings, &tests)?;
        let (ns, mut effects) = (grid(settings, "n")?, grid(settings, "effect")?);
        if ns.len() * effects.len() > MAX_POINTS {
            let message =
                format!("--n and --effect make more than the limit of {MAX_POINTS} points");
            return Err(Error::new(message).of("effect"));
        }
        let is_shift =
            !uses(settings, "population", "effect")? && !uses(settings, "population2", "effect")?;
        let model = |effect| Model::at(settings, effect, is_two_sample, context.memory);
        let (asked, baseline) = (effects.len(), model(0.0));
        if baseline.is_ok() && !effects.contains(&0.0) {
            effects.push(0.0);
        }
        let models = effects.iter().map(|&effect| model(effect)).collect::<Result<Vec<_>>>()?;
        let nulls = nulls(settings, &tests, baseline.as_ref().map(|model| &model.laws[0]))?;
        let mut study = Self {
            names: tests
                .iter()
                .map(|test| test.name)
                .chain(has_custom.then_some("custom"))
                .collect(),
            alpha: settings.number("alpha")?,
            is_two_sample,
            sizes: Vec::new(),
            lanes: 1,
            seed: context.seed,
            has_figures: context.figures,
            tests,
            effects,
            asked,
            is_shift,
        };
        for n in ns {
            context.task.check()?;
            let size = study.size(n, &models, &nulls, settings, context.memory)?;
            study.sizes.push(size);
        }
        let largest = study.sizes.iter().map(|size| size.n + size.n2).max().unwrap_or(1);
        study.lanes = Batch::width(largest);
        context.hold(study.values_held(), "the samples").map_err(|error| error.of("n"))?;
        Ok(study)
    }

    fn size(
        &self,
        n: f64,
        models: &[Model],
        nulls: &[f64],
        settings: &Settings,
        memory: u64,
    ) -> Result<Size> {
        let n2 = settings.count("n2").map_or(n, |n2| n2 as f64);
        let n = self.sample_size("n", n, |_| true)?;
        let n2 = self.sample_size("n2", n2, |test| test.is_two_sample)?;
        let custom =
            settings.read_optional("reject", |text| custom(text, [n, n2], self.alpha, memory))?;
        let n2 = if self.is_two_sample { n2 } else { 0 };
        let alternative = match settings.text("alternative")? {
            "less" => Alternative::Less,
            "greater" => Alternative::Greater,
            _ => Alternative::TwoSided,
        };
        let rule = |(test, &null): (&&Test, &f64)| {
            let design = Design { n, n2, null, alternative, alpha: self.alpha };
            (design, test.rule(&design))
        };
        let rules: Vec<_> = self.tests.iter().zip(nulls).map(rule).collect();
        let verdicts = |(effect, model): (usize, &Model)| {
            let [x, y] = &model.laws;
            let populations = Populations { x, y, shift: self.shift(effect) };
            let judged = self
                .tests
                .iter()
                .zip(&rules)
                .map(|(test, rule)| populations.verdict(test, &rule.0));
            judged.chain(custom.as_ref().map(|_| Verdict::UNKNOWN)).collect()
        };
        let drawn = if self.is_shift { &models[..1] } else { models };
        Ok(Size {
            samplers: drawn.iter().map(|model| model.sampler([n, n2])).collect::<Result<_>>()?,
            verdicts: models.iter().enumerate().map(verdicts).collect(),
            n,
            n2,
            rules,
            custom,
        })
    }

    fn sample_size(&self, name: &'static str, n: f64, uses: fn(&Test) -> bool) -> Result<usize> {
        let refusal = |range: String| {
            Err(Error::new(format!("--{name} must be {range}; it is {n}")).of(name))
        };
        for test in self.tests.iter().filter(|test| uses(test)) {
            let (least, most) = test.sizes;
            if n < least as f64 {
                return refusal(format!("at least {least} for the test `{}`", test.name));
            } else if n > most as f64 {
                return refusal(format!(
                    "at most {} for the test `{}`",
                    count(most as u64),
                    test.name
                ));
            }
        }
        if n.fract() != 0.0 || !(1.0..=MAX_SAMPLE as f64).contains(&n) {
            return refusal(format!(
                "a whole number from 1 to the limit of {}",
                count(MAX_SAMPLE as u64)
            ));
        }
        Ok(n as usize)
    }
}

impl Model {
    fn at(settings: &Settings, effect: f64, is_two_sample: bool, memory: u64) -> Result<Self> {
        let mut compiler = Compiler::new(memory);
        let mut law = |name: &'static str, effect: f64| {
            compiler.bind_number("effect", effect);
            let place = if uses(settings, name, "effect")? {
                format!("at effect {effect}, ")
            } else {
                String::new()
            };
            let law = settings.read(name, |text| compiler.fixed_law(text));
            law.map_err(|error| Error { message: place + &error.message, ..error })
        };
        let x = law("population", effect)?;
        let y = match settings.has("population2") {
            true => law("population2", effect)?,
            // Only a test of two samples needs the population to exist at effect 0.
            false if is_two_sample => law("population", 0.0)?,
            false => x.clone(),
        };
        Ok(Self { compiler, nodes: [x.0, y.0], laws: [x.1, y.1] })
    }

    fn sampler(&self, sizes: [usize; 2]) -> Result<Program> {
        let mut compiler = self.compiler.clone();
        let samples = self.nodes.iter().zip(sizes).filter(|(_, size)| *size > 0);
        let outputs =
            samples.map(|(law, size)| compiler.draw(law, size)).collect::<Result<Vec<_>>>()?;
        Ok(Program::new(&compiler.graph, &outputs))
    }
}

/// The values of a list setting, rising and each once.
fn grid(settings: &Settings, name: &'static str) -> Result<Vec<f64>> {
    let mut values = settings.numbers(name)?;
    if values.iter().any(|value| value.is_infinite()) {
        return Err(Error::new(format!("--{name} must be finite")).of(name));
    }
    values.sort_by(f64::total_cmp);
    values.dedup();
    Ok(values)
}

/// Whether a setting's expression uses a name.
fn uses(settings: &Settings, setting: &'static str, name: &str) -> Result<bool> {
    let source = settings.read_optional(setting, expr::parse)?;
    Ok(source.is_some_and(|source| source.free_names().iter().any(|free| free.text == name)))
}

fn needs_y(settings: &Settings, tests: &[&Test]) -> Result<bool> {
    let needs_y = tests.iter().any(|test| test.is_two_sample) || uses(settings, "reject", "y")?;
    match ["population2", "n2"].into_iter().find(|name| settings.has(name) && !needs_y) {
        Some(name) => {
            Err(Error::new(format!("--{name} needs a test of two samples, such as --test welch"))
                .of(name))
        }
        None => Ok(needs_y),
    }
}

/// Each test's null value, or NaN if it has none.
fn nulls(settings: &Settings, tests: &[&Test], baseline: Result<&Law, &Error>) -> Result<Vec<f64>> {
    let given = settings.number("null").ok();
    let has_value = |test: &Test| !test.is_two_sample && test.subject != Subject::Normality;
    let valued: Vec<_> = tests.iter().filter(|test| has_value(test)).collect();
    let null = |test: &&Test| {
        let (what, own): (_, fn(&Law) -> f64) = match test.subject {
            _ if !has_value(test) => return Ok(f64::NAN),
            Subject::Mean => ("mean", Law::mean),
            Subject::Variance => ("variance", Law::variance),
            _ => ("median", Law::median),
        };
        let null = given.or(baseline.ok().map(own)).filter(|null| null.is_finite());
        let is_variance = test.subject == Subject::Variance;
        match null {
            None => {
                refuse!("the population has no {what} at effect 0; give `{}` a --null", test.name)
            }
            Some(null) if is_variance && null <= 0.0 => {
                refuse!("the --null of `variance` must be above 0; it is {null}")
            }
            Some(_) if is_variance && given.is_some() && valued.len() > 1 => {
                refuse!(
                    "one --null cannot be both a variance and a centre; run `variance` by itself"
                )
            }
            Some(null) => Ok(null),
        }
    };
    if given.is_some() && valued.is_empty() {
        return Err(Error::new("--null applies only to t, wilcoxon, sign and variance").of("null"));
    }
    tests.iter().map(null).collect::<Result<_>>().map_err(|error| error.of("null"))
}

fn custom(text: &str, [n, n2]: [usize; 2], alpha: f64, memory: u64) -> Result<(Program, [Id; 2])> {
    let mut compiler = Compiler::new(memory);
    let inputs = [compiler.bind_input("x", n), compiler.bind_input("y", n2)];
    for (name, value) in [("n", n as f64), ("n2", n2 as f64), ("alpha", alpha)] {
        compiler.bind_number(name, value);
    }
    let rule = compiler.scalar(&expr::parse(text)?)?;
    if !rule.is_logical {
        refuse!("--reject must be a condition, such as `abs(mean(x)) > 0.4`");
    }
    Ok((Program::new(&compiler.graph, &[rule.id]), inputs))
}
