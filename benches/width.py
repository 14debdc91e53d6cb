"""Times each case of cases.py at a small size, a usual one and ten times that."""

import argparse
import shlex
import tempfile
from pathlib import Path

import cases
import product


def row(case: cases.Case, binary: Path, folder: Path, explorer: bool) -> str:
    cells = [f"{case.name[:44]:44}{case.usual:>9}"]
    for size in [max(case.usual // 30, 8), case.usual, 10 * case.usual]:
        words = shlex.split(cases.command(case, size, folder))
        run = product.run(binary, words, folder)
        if run.seconds < 0.3:
            run = min(run, product.run(binary, words, folder), key=lambda each: each.seconds)
        frames = product.explore(binary, words, folder) if explorer else ()
        times = "".join(f"{1000 * seconds:7.0f}" for seconds in [run.seconds, *frames])
        cells.append(f"{times}{run.megabytes:5.0f}")
    return " |".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="time only the cases whose name has one of these")
    parser.add_argument("--binary", type=Path, default=product.BINARY)
    parser.add_argument("--no-explorer", action="store_true", help="time only `buffon run`")
    options = parser.parse_args()
    explorer = not options.no_explorer
    columns = "    run" + "  first  final" * explorer + "   MB"
    print(f"{'milliseconds, at small | usual | ten times':44}{'usual':>9}" + f" |{columns}" * 3)
    with tempfile.TemporaryDirectory() as folder:
        for case in cases.CASES:
            if any(word in case.name for word in options.words or [""]):
                print(row(case, options.binary.resolve(), Path(folder), explorer), flush=True)


if __name__ == "__main__":
    main()
