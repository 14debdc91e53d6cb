"""Each race entry as the library call that people reach for. Each returns the entry's answer."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import arviz
import jax
import numpy as np
import polars
from numpy.typing import NDArray
from scipy import stats
from sklearn.mixture import GaussianMixture

Floats = NDArray[np.float64]

# Where both sides start the mixture: weights, means and standard deviations.
MIXTURE_START = np.array([[1 / 3] * 3, [-2.0, 0.5, 3.0], [1.0] * 3])


def generator(stream: int = 0) -> np.random.Generator:
    """NumPy's fastest."""
    return np.random.Generator(np.random.SFC64([7, stream]))


def read(path: Path, *names: str) -> list[Floats]:
    table = polars.read_csv(path)
    return [np.array(table[name], dtype=np.float64) for name in names]


def diagnose_draws(draws: Floats) -> None:
    """Whoever runs a sampler wants these too, and buffon always gives them."""
    arviz.rhat(draws)
    arviz.ess(draws, method="bulk")
    arviz.ess(draws, method="tail")


def average(trials: Callable[[np.random.Generator, int], Any], total: int, batch: int) -> float:
    """In batches that fit the cache, which is faster than one large array."""
    random = generator()
    return float(np.mean([trials(random, batch).mean() for _ in range(total // batch)]))


def normal_event(draws: int) -> float:
    return average(lambda r, n: np.sqrt(np.abs(r.standard_normal(n))) > 1, draws, 100_000)


def poisson_event(draws: int) -> float:
    return average(lambda r, n: r.poisson(5, n) - r.poisson(2, n) ** 1.5 > 0, draws, 100_000)


def gamma_integral(draws: int) -> float:
    return average(
        lambda r, n: np.exp(-r.gamma(2.5, 1, n)) * np.log(1 + r.random(n)), draws, 100_000
    )


def needle(draws: int) -> float:
    return average(lambda r, n: r.random(n) < 0.8 * np.sin(np.pi / 2 * r.random(n)), draws, 100_000)


def t_power(draws: int) -> float:
    return average(
        lambda r, n: stats.ttest_1samp(r.normal(0.5, 1, (n, 20)), 0, axis=1).pvalue <= 0.05,
        draws,
        10_000,
    )


def bootstrap_se(columns: list[Floats], statistic: Callable[..., Any], resamples: int) -> float:
    batch = max(1, 1_000_000 // len(columns[0]))
    paired = len(columns) > 1
    result = stats.bootstrap(
        columns, statistic, n_resamples=resamples, batch=batch, paired=paired, rng=generator()
    )
    return float(result.standard_error)


def boot_mean(resamples: int, path: Path) -> float:
    return bootstrap_se(read(path, "x"), np.mean, resamples)


def boot_median(resamples: int, path: Path) -> float:
    return bootstrap_se(read(path, "x"), np.median, resamples)


def boot_cor(resamples: int, path: Path) -> float:
    def correlation(x: Floats, y: Floats, axis: int) -> Any:
        dx, dy = x - x.mean(axis, keepdims=True), y - y.mean(axis, keepdims=True)
        return (dx * dy).sum(axis) / np.sqrt((dx * dx).sum(axis) * (dy * dy).sum(axis))

    return bootstrap_se(read(path, "x", "y"), correlation, resamples)


def permute(resamples: int, path: Path) -> float:
    result = stats.permutation_test(
        read(path, "x", "y"),
        lambda x, y, axis: x.mean(axis) - y.mean(axis),
        n_resamples=resamples,
        batch=5000,
        alternative="greater",
        rng=generator(),
    )
    return float(result.pvalue)


@functools.cache
def compiled_chains(draws: int) -> Callable[[], Any]:
    jax.config.update("jax_enable_x64", True)

    def log_density(x: Any) -> Any:
        return -2.5 * jax.numpy.log(1 + x * x / 4)

    def step(state: tuple[Any, Any], noise: tuple[Any, Any]) -> tuple[tuple[Any, Any], Any]:
        proposal = state[0] + 2 * noise[0]
        proposed = log_density(proposal)
        accepts = noise[1] < proposed - state[1]
        x = jax.numpy.where(accepts, proposal, state[0])
        return (x, jax.numpy.where(accepts, proposed, state[1])), x

    def chains() -> Any:
        keys, start = jax.random.split(jax.random.key(7)), jax.numpy.zeros(4)
        moves = jax.random.normal(keys[0], (draws, 4))
        thresholds = jax.numpy.log(jax.random.uniform(keys[1], (draws, 4)))
        return jax.lax.scan(step, (start, log_density(start)), (moves, thresholds))[1]

    compiled: Callable[[], Any] = jax.jit(chains)
    return compiled


def metropolis(draws: int) -> float:
    chains = np.asarray(compiled_chains(draws)()).T
    diagnose_draws(chains)
    return float(np.quantile(chains, 0.95))


def logistic(draws: int, path: Path) -> float:
    (x, y), random = read(path, "x", "y"), generator()
    state, density, chains = np.zeros((4, 2)), np.full(4, -np.inf), np.empty((2, 4, draws))
    for iteration in range(draws):
        proposal = state + 0.1 * random.standard_normal((4, 2))
        eta = proposal[:, :1] + proposal[:, 1:] * x
        proposed = (y * eta - np.log(1 + np.exp(eta))).sum(1)
        accepts = np.log(random.random(4)) < proposed - density
        state[accepts], density[accepts] = proposal[accepts], proposed[accepts]
        chains[:, :, iteration] = state.T
    for parameter in chains:
        diagnose_draws(parameter)
    return float(chains[1].mean())


def diagnose(_: int, *paths: Path) -> float:
    draws = np.array([polars.read_csv(path).to_numpy() for path in paths])
    return float(arviz.summary(draws, round_to="none")["r_hat"].max())


def mixture(iterations: int, path: Path) -> float:
    x, (weights, means, sds) = read(path, "x")[0], MIXTURE_START
    model = GaussianMixture(
        3,
        covariance_type="spherical",
        tol=0,
        reg_covar=0,
        max_iter=iterations,
        init_params="random_from_data",
        weights_init=weights,
        means_init=means[:, None],
        precisions_init=sds**-2,
    )
    return float(model.fit(x[:, None]).lower_bound_ * len(x))
