"""Each race entry as a Numba loop written for that one problem, and run on every core."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.random import Generator
from scipy import stats

from usual import MIXTURE_START, Floats, diagnose_draws, generator, read

CORES = len(os.sched_getaffinity(0))

Loop = TypeVar("Loop", bound=Callable[..., Any])


def compiled(loop: Loop) -> Loop:
    return cast(Loop, numba.njit(loop, nogil=True, fastmath=True))


def spread(loop: Callable[..., Any], each: int, *data: Any, parts: int = CORES) -> Floats:
    """The results of loop(generator, each, *data) for each part."""
    with ThreadPoolExecutor(CORES) as pool:
        return np.array(list(pool.map(lambda i: loop(generator(i), each, *data), range(parts))))


def average(loop: Callable[..., float], trials: int, *data: Any) -> float:
    return float(spread(loop, trials // CORES, *data).sum() / (trials // CORES * CORES))


@compiled
def normal_hits(random: Generator, draws: int) -> int:
    hits = 0
    for _ in range(draws):
        hits += math.sqrt(abs(random.standard_normal())) > 1
    return hits


def normal_event(draws: int) -> float:
    return average(normal_hits, draws)


@compiled
def poisson_hits(random: Generator, draws: int) -> int:
    hits = 0
    for _ in range(draws):
        y = float(random.poisson(2.0))
        hits += random.poisson(5.0) > y * math.sqrt(y)
    return hits


def poisson_event(draws: int) -> float:
    return average(poisson_hits, draws)


@compiled
def gamma_total(random: Generator, draws: int) -> float:
    total = 0.0
    for _ in range(draws):
        total += math.exp(-random.standard_gamma(2.5)) * math.log(1 + random.random())
    return total


def gamma_integral(draws: int) -> float:
    return average(gamma_total, draws)


@compiled
def crossings(random: Generator, draws: int) -> int:
    hits = 0
    for _ in range(draws):
        hits += random.random() < 0.8 * math.sin(math.pi / 2 * random.random())
    return hits


def needle(draws: int) -> float:
    return average(crossings, draws)


@compiled
def rejections(random: Generator, draws: int, critical: float) -> int:
    hits = 0
    for _ in range(draws):
        total = squares = 0.0
        for _ in range(20):
            x = 0.5 + random.standard_normal()
            total, squares = total + x, squares + x * x
        hits += abs(total / 20) > critical * math.sqrt((squares - total * total / 20) / 380)
    return hits


def t_power(draws: int) -> float:
    return average(rejections, draws, stats.t.ppf(0.975, 19))


def bootstrap_se(loop: Callable[..., Floats], resamples: int, *columns: Floats) -> float:
    replicates = spread(loop, resamples // CORES, *columns).ravel()
    np.quantile(replicates, [0.025, 0.975])
    return float(replicates.std(ddof=1))


@compiled
def means(random: Generator, resamples: int, x: Floats) -> Floats:
    replicates, n = np.empty(resamples), len(x)
    for replicate in range(resamples):
        total = 0.0
        for _ in range(n):
            total += x[int(n * random.random())]
        replicates[replicate] = total / n
    return replicates


def boot_mean(resamples: int, path: Path) -> float:
    return bootstrap_se(means, resamples, *read(path, "x"))


@compiled
def medians(random: Generator, resamples: int, x: Floats) -> Floats:
    replicates, resample, n = np.empty(resamples), np.empty_like(x), len(x)
    for replicate in range(resamples):
        for row in range(n):
            resample[row] = x[int(n * random.random())]
        replicates[replicate] = np.median(resample)
    return replicates


def boot_median(resamples: int, path: Path) -> float:
    return bootstrap_se(medians, resamples, *read(path, "x"))


@compiled
def correlations(random: Generator, resamples: int, x: Floats, y: Floats) -> Floats:
    replicates, n = np.empty(resamples), len(x)
    for replicate in range(resamples):
        sx = sy = sxx = syy = sxy = 0.0
        for _ in range(n):
            row = int(n * random.random())
            a, b = x[row], y[row]
            sx, sy, sxx, syy, sxy = sx + a, sy + b, sxx + a * a, syy + b * b, sxy + a * b
        spreads = (sxx - sx * sx / n) * (syy - sy * sy / n)
        replicates[replicate] = (sxy - sx * sy / n) / math.sqrt(spreads)
    return replicates


def boot_cor(resamples: int, path: Path) -> float:
    return bootstrap_se(correlations, resamples, *read(path, "x", "y"))


@compiled
def extremes(random: Generator, resamples: int, x: Floats, y: Floats) -> int:
    pooled, observed, hits = np.concatenate((x, y)), x.sum(), 0
    for _ in range(resamples):
        total = 0.0
        for i in range(len(x)):
            j = i + int((len(pooled) - i) * random.random())
            pooled[i], pooled[j] = pooled[j], pooled[i]
            total += pooled[i]
        hits += total >= observed
    return hits


def permute(resamples: int, path: Path) -> float:
    return average(extremes, resamples, *read(path, "x", "y"))


@compiled
def t_chain(random: Generator, draws: int) -> Floats:
    chain, x, density = np.empty(draws), 0.0, 0.0
    for iteration in range(draws):
        y = x + 2 * random.standard_normal()
        proposed = -2.5 * math.log(1 + y * y / 4)
        if density - proposed < random.standard_exponential():
            x, density = y, proposed
        chain[iteration] = x
    return chain


def metropolis(draws: int) -> float:
    chains = spread(t_chain, draws, parts=4)
    diagnose_draws(chains)
    return float(np.quantile(chains, 0.95))


@compiled
def logistic_chain(random: Generator, draws: int, x: Floats, y: Floats) -> Floats:
    chain, a, b, density = np.empty((2, draws)), 0.0, 0.0, -1e300
    for iteration in range(draws):
        new_a, new_b = a + 0.1 * random.standard_normal(), b + 0.1 * random.standard_normal()
        proposed = 0.0
        for row in range(len(x)):
            eta = new_a + new_b * x[row]
            proposed += y[row] * eta - math.log(1 + math.exp(eta))
        if density - proposed < random.standard_exponential():
            a, b, density = new_a, new_b, proposed
        chain[0, iteration], chain[1, iteration] = a, b
    return chain


def logistic(draws: int, path: Path) -> float:
    chains = spread(logistic_chain, draws, *read(path, "x", "y"), parts=4)
    for parameter in range(2):
        diagnose_draws(chains[:, parameter])
    return float(chains[:, 1].mean())


@compiled
def expectations(x: Floats, weights: Floats, centres: Floats, sds: Floats) -> Floats:
    """Rows of Σr, Σrx and Σrx² by component, then the log-likelihood."""
    sums, densities, loglik = np.zeros((4, 3)), np.empty(3), 0.0
    heights, curvatures = weights / sds / math.sqrt(2 * math.pi), 0.5 / sds**2
    for value in x:
        total = 0.0
        for k in range(3):
            densities[k] = heights[k] * math.exp(-curvatures[k] * (value - centres[k]) ** 2)
            total += densities[k]
        loglik += math.log(total)
        for k in range(3):
            share = densities[k] / total
            sums[0, k] += share
            sums[1, k] += share * value
            sums[2, k] += share * value * value
    sums[3, 0] = loglik
    return sums


def mixture(iterations: int, path: Path) -> float:
    x, (weights, centres, sds) = read(path, "x")[0], MIXTURE_START
    with ThreadPoolExecutor(CORES) as pool:
        for _ in range(iterations):
            shares = np.array_split(x, CORES)
            parts = [pool.submit(expectations, share, weights, centres, sds) for share in shares]
            counts, totals, squares, loglik = np.sum([part.result() for part in parts], axis=0)
            weights, centres = counts / len(x), totals / counts
            sds = np.sqrt(squares / counts - centres**2)
    return float(loglik[0])
