"""Times a large run of each topic on one thread and on two."""

import argparse
import shlex
import tempfile
from pathlib import Path

import cases
import product

# Cases of cases.py, each with a size that takes one thread about a second, and any more flags.
LARGE = [
    ("needle", 600_000_000, ""),
    ("random gamma(P, 2)", 200_000_000, ""),
    ("sample median(x)", 20_000_000, ""),
    ("generator: lcg", 400_000_000, ""),
    ("generator: twister", 600_000_000, ""),
    ("generator: xoshiro", 500_000_000, ""),
    ("transform: envelope", 60_000_000, ""),
    ("sampling", 30_000_000, ""),
    ("coverage: bootstrap", 60_000, ""),
    ("test wilcoxon", 12_000_000, ""),
    ("bootstrap: nested mean", 1000, ""),
    ("bootstrap median(x)", 2000, "--resamples 600_000"),
    ("jackknife: correlation", 3_000_000, ""),
    ("jackknife: median", 3_000_000, ""),
    ("jackknife: kendall", 1_000_000, ""),
    ("jackknife: general", 20_000, ""),
    ("jackknife: correlation", 3000, "--delete 100 --resamples 700_000"),
    ("permute: shuffle", 2000, "--resamples 300_000"),
    ("regression: pairs", 3000, "--resamples 150_000"),
    ("markov", 400_000_000, ""),
    ("mcmc: many rows", 100_000, ""),
    ("mcmc: few rows", 400_000, ""),
    ("mcmc: random walk", 3_000_000, ""),
    ("mcmc: random walk", 20_000_000, "--thin 100"),
    ("mcmc: random walk", 10_000_000, "--thin 100 --chains 8"),
    ("mcmc: hastings", 3_000_000, ""),
    ("gibbs: two variables", 1_000_000, ""),
    ("gibbs: change point", 300_000, ""),
    ("diagnose: wide", 6000, ""),
    ("em: two columns", 3_000_000, ""),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="time only the cases whose name has one of these")
    parser.add_argument("--binary", type=Path, default=product.BINARY)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    named = {case.name: case for case in cases.CASES}
    print(f"{'run':56}{'one, s':>8}{'two, s':>8}{'speed-up':>10}{'serial share':>14}{'busy':>6}")
    with tempfile.TemporaryDirectory() as scratch:
        binary, folder = options.binary.resolve(), Path(scratch)
        for name, size, flags in LARGE:
            if not any(word in name for word in options.words or [""]):
                continue
            words = shlex.split(f"{cases.command(named[name], size, folder)} {flags} --threads")
            turns = [
                [product.run(binary, [*words, threads], folder) for threads in "12"]
                for _ in range(options.runs)
            ]
            one, two = (min(run.seconds for run in runs) for runs in zip(*turns, strict=True))
            # The cores in use, unlike the speed-up, hardly depend on what else the host is doing.
            busy = max(run.processor_seconds / run.seconds for _, run in turns)
            label, serial = f"{name} {flags}", 2 * two / one - 1
            print(f"{label:56}{one:8.2f}{two:8.2f}{one / two:10.2f}{serial:14.0%}{busy:6.2f}")


if __name__ == "__main__":
    main()
