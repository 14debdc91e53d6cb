"""The work that width.py times: every topic, distribution, statistic, test, sampler and EM model.

In a command, {n} is the size, {rows} is a table with that many rows, and {long} and {wide} are the
files of four chains with that many draws or parameters.
"""

import random
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    name: str
    usual: int
    command: str


LAWS = [
    "normal(P, 2)",
    "uniform(0, P)",
    "exponential(P)",
    "gamma(P, 2)",
    "gamma(P / 10, 2)",
    "beta(P, 3)",
    "chisq(P)",
    "t(P + 2)",
    "f(P, 9)",
    "cauchy(0, P)",
    "laplace(0, P)",
    "logistic(0, P)",
    "lognormal(0, P / 5)",
    "weibull(P, 2)",
    "rayleigh(P)",
    "pareto(1, P)",
    "bernoulli(P / 5)",
    "binomial(20, P / 5)",
    "binomial(2000, P / 5)",
    "poisson(P)",
    "poisson(100 * P)",
    "geometric(P / 5)",
    "negbinomial(P, 0.4)",
    "categorical(P, 1, 2, 4)",
    "mixture(P, normal(0, 1), 1, exponential(2))",
]

FUNCTIONS = [
    "pnorm(U)",
    "qnorm(U)",
    "pt(U, 7)",
    "qgamma(U, 3)",
    "qgamma(U, 2 + U)",
    "pbinom(floor(20 * U), 20, 0.4)",
    "lgamma(U)",
    "U^U",
    "0.9^floor(9 * U)",
    "(9 * U) %% 2",
    "tan(U)",
    "tanh(U)",
    "asin(U)",
    "U + sum(sample(52, 5))",
]

STATISTICS = [
    "sum(x)",
    "mean(x, trim=0.2)",
    "median(x)",
    "iqr(x)",
    "mad(x)",
    "max(x)",
    "sd(x)",
    "skewness(x)",
    "kurtosis(x)",
    "mean(x[y > 0])",
    "cor(x, y)",
    'cor(x, y, method="spearman")',
    'cor(x, y, method="kendall")',
    "slope(x, y)",
    "ks(x, y)",
    "eigenvalues(x, y)[1]",
]

TESTS = "t wilcoxon sign variance pooled welch mann-whitney ks f count-five shapiro skewness"

RAYLEIGH = "mcmc 'x ~ rayleigh(2)' --init x=1 --draws {n}"
REGRESSION = "'y ~ normal(a + b * x, s)' --init a=0,b=0,s=1"
MIXTURE = "em {rows} --starts 2 --max-iterations 20 --components 2 --column"
HIERARCHY = "'r ~ gamma(count + 2, 1 + b); b ~ gamma(2 * length(r), 1 + sum(r))' --init b=1"

OTHERS = [
    Case("needle", 10_000_000, "needle --length 1.7 --draws {n}"),
    Case(
        "estimate: variance reduction",
        1_000_000,
        "estimate 'X ~ exponential(1); X > 9' --importance 'X ~ exponential(0.1)' --antithetic"
        " --draws {n}",
    ),
    Case("estimate: long sample", 100_000, "estimate 'X ~ t(5)[{n}]; median(X)' --draws 20"),
    Case("generator: lcg", 1_000_000, "generator --example randu --draws {n}"),
    Case("generator: twister", 1_000_000, "generator --kind mt19937 --draws {n}"),
    Case("generator: xoshiro", 1_000_000, "generator --kind xoshiro --draws {n}"),
    Case("transform: quantile", 1_000_000, "transform --quantile 'u^(1/3)' --draws {n}"),
    Case("transform: cdf", 1_000_000, "transform --cdf 'x^3' --support 0,1 --draws {n}"),
    Case("transform: envelope", 1_000_000, "transform --example accept-reject --draws {n}"),
    Case("sampling", 200_000, "sampling --example skewed-variance --draws {n}"),
    Case("coverage: student", 200_000, "coverage --example student --draws {n}"),
    Case("coverage: bootstrap", 1000, "coverage --example skewed --draws {n}"),
    Case("coverage: median", 1000, "coverage --example median --draws {n}"),
    Case("coverage: nested", 30, "coverage --example bootstrap-t --draws {n}"),
    Case("power: curve", 10_000, "power --test t,wilcoxon,sign --effect 0:1:0.05 --draws {n}"),
    Case("bootstrap: nested mean", 30, "bootstrap {rows} --stat 'mean(x)' --intervals t"),
    Case("bootstrap: nested median", 30, "bootstrap {rows} --stat 'median(x)' --intervals t"),
    Case("bootstrap: many rows", 100_000, "bootstrap {rows} --stat 'cor(x, y)' --resamples 200"),
    Case("jackknife: correlation", 100_000, "jackknife {rows} --stat 'cor(x, y)'"),
    Case("jackknife: median", 100_000, "jackknife {rows} --stat 'median(x)'"),
    Case("jackknife: kendall", 100_000, "jackknife {rows} --stat 'cor(x, y, method=\"kendall\")'"),
    Case("jackknife: ks", 100_000, "jackknife {rows} --stat 'ks(x, y)'"),
    Case("jackknife: typed moment", 100_000, "jackknife {rows} --stat 'mean((x - mean(x))^3)'"),
    Case("jackknife: general", 2000, "jackknife {rows} --stat 'mean(abs(x - median(x)))'"),
    Case("permute: means", 1000, "permute {rows} --stat 'mean(x) - mean(y)' --scheme pool"),
    Case("permute: medians", 1000, "permute {rows} --stat 'median(x) - median(y)' --scheme pool"),
    Case("permute: ks", 300, "permute {rows} --stat 'ks(x, y)' --scheme pool"),
    Case("permute: shuffle", 1000, "permute {rows} --stat 'cor(x, y)' --scheme shuffle"),
    Case("permute: swap", 1000, "permute {rows} --stat 'mean(x - y)' --scheme swap"),
    Case("regression: pairs", 300, "regression {rows} --x x --y y --degree 2 --scheme pairs"),
    Case("regression: residual", 300, "regression {rows} --x x --y y --scheme residual"),
    Case("regression: wild", 300, "regression {rows} --x x --y y --scheme wild"),
    Case("regression: lasso", 300, "regression {rows} --x x,count,time --y y --lasso 0.05"),
    Case("markov", 1_000_000, "markov --example bottleneck --draws {n}"),
    Case("mcmc: random walk", 50_000, RAYLEIGH),
    Case(
        "mcmc: metropolis", 50_000, RAYLEIGH + " --sampler metropolis --proposal 'x ~ laplace(x)'"
    ),
    Case("mcmc: hastings", 50_000, RAYLEIGH + " --sampler hastings --proposal 'x ~ gamma(4, 4/x)'"),
    Case(
        "mcmc: independence", 50_000, RAYLEIGH + " --sampler independence --proposal 'x ~ chisq(3)'"
    ),
    Case("mcmc: many rows", 1000, "mcmc " + REGRESSION + " --data {rows}"),
    Case("mcmc: few rows", 20_000, "mcmc --example logistic --draws {n}"),
    Case("gibbs: two variables", 50_000, "gibbs --example beta-binomial --draws {n}"),
    Case("gibbs: change point", 5000, "gibbs --example change-point --draws {n}"),
    Case("gibbs: latent vector", 30, "gibbs " + HIERARCHY + " --data {rows} --draws 1000"),
    Case("diagnose: long", 20_000, "diagnose {long}"),
    Case("diagnose: wide", 200, "diagnose {wide}"),
    Case("em: normal", 100_000, MIXTURE + " x"),
    Case("em: two columns", 100_000, MIXTURE + " x,y"),
    Case("em: poisson", 100_000, MIXTURE + " count --model poisson"),
    Case("em: exponential", 100_000, MIXTURE + " time --model exponential"),
    Case("em: censored", 100_000, "em {rows} --model censored --column time --status seen"),
    Case("em: missing", 100_000, "em {rows} --model missing --column x,gappy"),
    Case("em: linkage", 1000, "em --model linkage --counts {n},90,110,170"),
    Case("em: abo", 1000, "em --model abo --counts {n},300,140,800"),
]


def estimate(name: str, usual: int, model: str) -> Case:
    return Case(name, usual, f"estimate '{model}' --draws {{n}}")


CASES = [
    *(estimate(f"fixed {law}", 2_000_000, f"P = 2.5; X ~ {law}; X > 1") for law in LAWS),
    *(estimate(f"random {law}", 1_000_000, f"P ~ uniform(2, 3); X ~ {law}; X > 1") for law in LAWS),
    *(estimate(f"function {text}", 200_000, f"U ~ uniform(0, 1); {text}") for text in FUNCTIONS),
    *(
        estimate(f"sample {text}", 100_000, f"x ~ normal(0, 1)[25]; y ~ normal(0, 1)[25]; {text}")
        for text in STATISTICS
    ),
    *(
        Case(f"bootstrap {text}", 200, f"bootstrap {{rows}} --stat '{text}' --intervals bca")
        for text in STATISTICS
    ),
    *(
        Case(f"test {test}", 100_000, f"power --test {test} --n 25 --effect 0.3 --draws {{n}}")
        for test in TESTS.split()
    ),
    *OTHERS,
]


def write_rows(path: Path, rows: int) -> None:
    noise = random.Random(rows)
    with path.open("w") as out:
        print("x,y,count,time,seen,gappy", file=out)
        for _ in range(rows):
            is_high = noise.random() < 0.4
            x = noise.gauss(3 * is_high, 1)
            y = noise.gauss(x / 2, 1)
            count = sum(noise.random() < 0.1 + 0.4 * is_high for _ in range(10))
            life = noise.expovariate(1 if is_high else 0.2)
            gappy = f"{y:.5f}" if noise.random() < 0.8 else "NA"
            print(f"{x:.5f},{y:.5f},{count},{life + 0.001:.5f},{int(life < 6)},{gappy}", file=out)


def write_chain(path: Path, draws: int, parameters: int) -> None:
    noise, state = random.Random(path.name), [0.0] * parameters
    with path.open("w") as out:
        print(",".join(f"b.{index + 1}" for index in range(parameters)), file=out)
        for _ in range(draws):
            state = [0.6 * value + noise.gauss(0, 1) for value in state]
            print(",".join(f"{value:.5f}" for value in state), file=out)


def command(case: Case, size: int, folder: Path) -> str:
    """The case's command at one size, with the files that it needs written to the folder."""
    files = {"rows": f"rows-{size}.csv"}
    if "{rows}" in case.command and not (folder / files["rows"]).exists():
        write_rows(folder / files["rows"], size)
    for key, shape in {"long": (size, 3), "wide": (500, size)}.items():
        names = [f"{key}-{size}-{chain}.csv" for chain in range(4)]
        files[key] = " ".join(names)
        for name in names if f"{{{key}}}" in case.command else []:
            write_chain(folder / name, *shape)
    return case.command.format(n=size, **files)
