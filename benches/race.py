"""Times buffon beside the usual library call and a Numba loop, on the same work, in one run.

buffon is timed as a whole process. The others are timed warm, after their imports and compilation.
It fails if the sides disagree on an answer.
"""

import argparse
import math
import shlex
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars

import expert
import product
import usual


@dataclass(frozen=True)
class Entry:
    name: str
    # The function of usual.py and of expert.py. It takes the size and the command's files.
    peer: str
    size: int
    command: str
    answer: str
    tolerance: float = 0.02


def estimate(name: str, size: int, model: str) -> Entry:
    command = f"estimate '{model}' --draws {{size}}"
    return Entry(name, name.replace("-", "_"), size, command, "estimate")


def bootstrap(name: str, peer: str, size: int, data: str) -> Entry:
    command = f"bootstrap {data} --resamples {{size}} --intervals percentile,bca"
    return Entry(name, peer, size, command, "se", 0.1)


ENTRIES = [
    estimate("normal-event", 200_000_000, "X ~ normal(0, 1); sqrt(abs(X)) > 1"),
    estimate("poisson-event", 20_000_000, "X ~ poisson(5); Y ~ poisson(2); X - Y^1.5 > 0"),
    estimate(
        "gamma-integral", 40_000_000, "X ~ gamma(2.5, 1); U ~ uniform(0, 1); exp(-X) * log(1 + U)"
    ),
    Entry("needle", "needle", 50_000_000, "needle --length 0.8 --draws {size}", "probability"),
    Entry(
        "t-power",
        "t_power",
        5_000_000,
        "power --test t --n 20 --effect 0.5 --draws {size}",
        "t.rate",
    ),
    bootstrap("boot-mean", "boot_mean", 200_000, "pairs-1000.csv --stat 'mean(x)'"),
    bootstrap("boot-mean-large", "boot_mean", 10_000, "pairs-20000.csv --stat 'mean(x)'"),
    bootstrap("boot-median", "boot_median", 50_000, "pairs-1000.csv --stat 'median(x)'"),
    bootstrap("boot-cor-small", "boot_cor", 4_000_000, "pairs-30.csv --stat 'cor(x, y)'"),
    Entry(
        "permute",
        "permute",
        1_000_000,
        "permute groups.csv --stat 'mean(x) - mean(y)' --scheme pool --alternative greater"
        " --resamples {size}",
        "p_value",
        0.05,
    ),
    Entry(
        "metropolis",
        "metropolis",
        500_000,
        "mcmc '-2.5 * log(1 + x^2 / 4)' --init x=0 --step 2 --warmup 0 --draws {size}",
        "x.q95",
        0.03,
    ),
    Entry(
        "logistic",
        "logistic",
        20_000,
        "mcmc 'sum(y * (a + b * x) - log(1 + exp(a + b * x)))' --data binary.csv --init a=0,b=0"
        " --step 0.1 --warmup 0 --draws {size}",
        "b.mean",
    ),
    Entry("diagnose", "diagnose", 1, "diagnose 1.csv 2.csv 3.csv 4.csv", "max_rhat", 1e-6),
    Entry(
        "mixture",
        "mixture",
        30,
        "em mixture.csv --components 3 --init-means=-2,0.5,3 --init-sds 1,1,1 --tolerance 0"
        " --max-iterations {size}",
        "loglik",
        1e-4,
    ),
]


def write_files(folder: Path) -> None:
    random = usual.generator(99)
    normal, million = random.standard_normal, 1_000_000
    covariate = normal(1000)
    tables = {
        "groups": {"x": 0.15 + normal(100), "y": normal(100)},
        "binary": {"x": covariate, "y": 1 * (random.logistic(size=1000) < covariate - 0.5)},
        "mixture": {"x": normal(million) + random.choice([-3, 0, 4], million)},
    }
    for rows in [30, 1000, 20_000]:
        x = random.gamma(2, 1, rows)
        tables[f"pairs-{rows}"] = {"x": x, "y": 0.6 * x + normal(rows)}
    for chain in "1234":
        tables[chain] = {f"p{index}": normal(1000) for index in range(500)}
    for name, columns in tables.items():
        polars.DataFrame(columns).write_csv(folder / f"{name}.csv", float_precision=6)


def race(entry: Entry, binary: Path, folder: Path, runs: int) -> dict[str, float]:
    """Each side's least seconds. The sides take turns, after one run each to warm up."""
    words = shlex.split(entry.command.format(size=entry.size))
    files = [folder / word for word in words if word.endswith(".csv")]
    sides: dict[str, Callable[[], float]] = {
        module.__name__: partial(getattr(module, entry.peer), entry.size, *files)
        for module in [usual, expert]
        if hasattr(module, entry.peer)
    }
    sides["buffon"] = lambda: product.run(binary, words, folder).number(entry.answer)
    answers = [work() for work in sides.values()]
    if not np.allclose(answers, answers[0], rtol=entry.tolerance, atol=0):
        raise SystemExit(f"{entry.name}: the answers differ: {answers}")
    seconds: dict[str, list[float]] = {side: [] for side in sides}
    for side, work in runs * list(sides.items()):
        start = time.perf_counter()
        work()
        seconds[side].append(time.perf_counter() - start)
    return {side: min(times) for side, times in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "words", nargs="*", help="race only the entries whose name has one of these"
    )
    parser.add_argument("--binary", type=Path, default=product.BINARY)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| entry | library, s | Numba, s | buffon, s | times the library | times Numba |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder))
        for entry in ENTRIES:
            if any(word in entry.name for word in options.words or [""]):
                seconds = race(entry, options.binary.resolve(), Path(folder), options.runs)
                library, loop, ours = (
                    seconds.get(s, math.nan) for s in ["usual", "expert", "buffon"]
                )
                times = f"{library:.2f} | {loop:.2f} | {ours:.3f}"
                line = f"| {entry.name} | {times} | {library / ours:.1f} | {loop / ours:.1f} |"
                print(line.replace(" nan ", " "), flush=True)
                ratios += [loop / ours] if "expert" in seconds else []
    if ratios:
        print(f"\nGeometric mean over Numba: {statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
