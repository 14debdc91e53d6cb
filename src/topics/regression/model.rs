//! The fit to the data, and all that is known before the first resample.

use super::variables::{MAX_TERMS, Variables};
use crate::engine::{Context, Settings};
use crate::error::{Error, Result};
use crate::math::special::t_quantile;
use crate::math::sums::dot;
use crate::random::Stream;
use crate::refuse;
use crate::stats::Moments;
use crate::stats::regression::{
    Basis, Bootstrap, Degree, Folds, Lasso, LeastSquares, Scheme, Term,
};

pub struct Model {
    pub variables: Variables,
    pub bootstrap: Bootstrap,
    pub method: Method,
    pub degree: usize,
    pub level: f64,
    pub folds: Option<usize>,
    /// The linear forms of the raw coefficients, and last of the mean at the point.
    pub forms: Vec<Vec<f64>>,
    pub r_squared: f64,
    /// s, and the t quantile of the intervals. NaN for the lasso, which has no classical theory.
    pub sigma: f64,
    t: f64,
    context: Context,
}

pub enum Method {
    LeastSquares(Vec<Degree>),
    Lasso(Penalised),
}

impl Method {
    /// Whether it has standard errors and intervals without the bootstrap.
    pub fn is_classical(&self) -> bool {
        matches!(self, Self::LeastSquares(_))
    }
}

pub struct Penalised {
    pub penalty: f64,
    pub threshold: f64,
    /// `None` if it would take too long.
    pub leave_one_out: Option<f64>,
    /// Falling, with the chosen one among them.
    pub penalties: Vec<f64>,
    /// The standardised coefficients at each penalty. Empty without figures.
    pub path: Vec<Vec<f64>>,
    /// The error at each penalty. Empty without folds.
    pub folded: Vec<f64>,
}

impl Model {
    pub fn new(settings: &Settings, context: &Context) -> Result<Self> {
        let (variables, degree) =
            (Variables::read(settings, context)?, settings.count("degree")? as usize);
        let (rows, terms) = (variables.response.len(), degree * variables.names.len());
        if terms > MAX_TERMS {
            return Err(
                Error::new(format!("{terms} terms are past the limit of {MAX_TERMS}")).of("x")
            );
        }
        let folds =
            settings.read_optional("folds", |_| match settings.count("folds")? as usize {
                folds if folds > rows => refuse!("{folds} folds are too many for {rows} rows"),
                folds => Ok(Folds::random(rows, folds, &mut Stream::aside(context.seed, 0))),
            })?;
        let scheme = settings.get("scheme").map(|name| match name {
            "residual" => Scheme::Residual,
            "wild" => Scheme::Wild,
            _ => Scheme::Pairs,
        });
        let problem = Problem { variables: &variables, degree, folds: folds.as_ref(), context };
        let (bootstrap, method) = match size(settings, "lasso")? {
            Some(penalty) => problem.lasso(
                penalty,
                size(settings, "threshold")?,
                scheme.unwrap_or(Scheme::Residual),
            )?,
            None => problem.least_squares(scheme.unwrap_or(Scheme::Pairs))?,
        };
        let (fit, level) = (&bootstrap.fit, settings.number("level")?);
        let coefficients = fit.basis.terms.iter().map(|&term| fit.basis.coefficient(term));
        let is_classical = method.is_classical();
        Ok(Self {
            forms: coefficients.chain([fit.basis.mean_at(&variables.at)]).collect(),
            r_squared: 1.0
                - fit.residual_squares()
                    / (Moments::of(&variables.response).variance() * (rows - 1) as f64),
            sigma: if is_classical { fit.sigma() } else { f64::NAN },
            t: if is_classical {
                -t_quantile((1.0 - level) / 2.0, fit.degrees_of_freedom())
            } else {
                f64::NAN
            },
            folds: folds.map(|folds| folds.count),
            context: context.clone(),
            variables,
            bootstrap,
            method,
            degree,
            level,
        })
    }

    /// Refuses more replicates than the memory allows.
    pub fn hold(&self, resamples: u64) -> Result<()> {
        self.context.hold(1.5 * resamples as f64 * (self.forms.len() + 1) as f64, "the replicates")
    }

    pub fn has_figures(&self) -> bool {
        self.context.figures
    }

    /// Of the coefficients, then `mean` and `prediction`.
    pub fn names(&self) -> Vec<String> {
        let terms =
            self.bootstrap.fit.basis.terms.iter().map(|&term| term_name(&self.variables, term));
        terms.chain(["mean", "prediction"].map(String::from)).collect()
    }

    /// The classical standard error and interval of a form, with a new observation's error if `is_new`.
    pub fn classical(&self, form: &[f64], is_new: bool) -> (f64, [f64; 2]) {
        let (estimate, se) = (
            self.bootstrap.fit.estimate(form),
            self.sigma * (dot(form, form) + f64::from(is_new)).sqrt(),
        );
        (se, [estimate - self.t * se, estimate + self.t * se])
    }

    /// What a replicate of a form says of the truth. For least squares, the replicate itself. The
    /// lasso is biased, so its error in the bootstrap's world is taken off the estimate.
    pub fn pivoted(&self, form: &[f64]) -> impl Fn(f64) -> f64 + use<> {
        let centre = self.bootstrap.fit.estimate(form) + dot(form, &self.bootstrap.truth);
        let is_lasso = matches!(self.method, Method::Lasso(_));
        move |replicate| if is_lasso { centre - replicate } else { replicate }
    }
}

fn size(settings: &Settings, name: &'static str) -> Result<Option<f64>> {
    settings.read_optional(name, |text| match settings.number(name)? {
        size if size < 0.0 => refuse!("--{name} must not be negative, as `{text}` is"),
        size => Ok(size),
    })
}

fn term_name(variables: &Variables, Term { predictor, power }: Term) -> String {
    let name = &variables.names[predictor];
    match power {
        0 => "intercept".to_owned(),
        1 => name.clone(),
        _ if name.contains(|letter| "+-*/^<>=".contains(letter)) => format!("({name})^{power}"),
        _ => format!("{name}^{power}"),
    }
}

struct Problem<'a> {
    variables: &'a Variables,
    degree: usize,
    folds: Option<&'a Folds>,
    context: &'a Context,
}

impl Problem<'_> {
    fn hold(&self, degree: usize) -> Result<()> {
        let columns = 8 + (degree + 1) * self.variables.names.len();
        self.context.hold((columns * self.variables.response.len()) as f64, "the design")
    }

    fn least_squares(&self, scheme: Scheme) -> Result<(Bootstrap, Method)> {
        let (Variables { predictors, response, .. }, degree, task) =
            (self.variables, self.degree, &self.context.task);
        let (rows, width) = (response.len(), 1 + degree * predictors.len());
        if rows <= width {
            refuse!(
                "{width} coefficients need more than {rows} rows; lower --degree or use fewer predictors"
            );
        }
        let compared = (degree + 1)
            .max(if predictors.len() == 1 { 6 } else { 0 })
            .min((rows - 2) / predictors.len());
        self.hold(compared)?;
        let (basis, dependent) = Basis::orthogonal(predictors, compared, task)?;
        if let Some(term) = dependent.filter(|term| term.power <= degree) {
            let name = term_name(self.variables, term);
            let (setting, remedy) = match term.power {
                1 => ("x", "leave it out"),
                _ if predictors.len() > 1 => (
                    "degree",
                    "leave --degree at 1 and write the powers that you want, as in --x 'x, x^2, group'",
                ),
                _ => ("degree", "there are too few distinct values for this --degree"),
            };
            return Err(Error::new(format!(
                "`{name}` is collinear with the terms before it; {remedy}"
            ))
            .of(setting));
        }
        let fit = LeastSquares::new(basis, response, degree, self.folds, task)?;
        let method = Method::LeastSquares(fit.degrees.clone());
        Ok((Bootstrap::of_least_squares(fit, scheme), method))
    }

    fn lasso(
        &self,
        penalty: f64,
        threshold: Option<f64>,
        scheme: Scheme,
    ) -> Result<(Bootstrap, Method)> {
        /// Rows × terms², past which leave-one-out refits take more than a few seconds.
        const MOST_WORK: usize = 30_000_000;
        if scheme == Scheme::Pairs {
            return Err(Error::new(
                "resampling pairs fails for the lasso; use --scheme residual or wild",
            )
            .of("scheme"));
        }
        let (Variables { predictors, response, .. }, task) = (self.variables, &self.context.task);
        self.hold(self.degree)?;
        let (basis, constant) = Basis::standardised(predictors, self.degree, task)?;
        if let Some(term) = constant {
            refuse!("`{}` is constant", term_name(self.variables, term));
        }
        let lasso = Lasso::new(&basis, response, task)?;
        let Some(fit) = lasso.fit(basis, response, penalty, task) else {
            task.check()?;
            return Err(Error::new(
                "the lasso does not converge on terms this collinear; raise --lasso",
            )
            .of("lasso"));
        };
        let (rows, terms) = (response.len(), fit.coefficients.len());
        let threshold = threshold.unwrap_or(
            (fit.residual_squares() / rows as f64).sqrt() / (2.0 * (rows as f64).sqrt().sqrt()),
        );
        let mut penalties: Vec<f64> =
            (0..=24).map(|i| lasso.largest_penalty() * libm::exp10(-f64::from(i) / 10.0)).collect();
        penalties.insert(penalties.partition_point(|&larger| larger > penalty), penalty);
        let validate = |folds: &Folds, penalties: &[f64]| {
            lasso.cross_validate(&fit, response, folds, penalties, task)
        };
        let penalised = Penalised {
            penalty,
            threshold,
            leave_one_out: (rows * terms * terms <= MOST_WORK)
                .then(|| validate(&Folds::leave_one_out(rows), &[penalty])[0]),
            path: if self.context.figures { lasso.path(&penalties, task) } else { Vec::new() },
            folded: self.folds.map_or(Vec::new(), |folds| validate(folds, &penalties)),
            penalties,
        };
        task.check()?;
        Ok((Bootstrap::of_lasso(fit, lasso, penalty, threshold, scheme), Method::Lasso(penalised)))
    }
}
