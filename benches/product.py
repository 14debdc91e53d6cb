"""Runs a release build of buffon as its users do, and times it."""

import fcntl
import json
import math
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "buffon"

# Braille and block characters, which only a figure or a sparkline draws.
MARKS = re.compile(rb"\xe2([\xa0-\xa3]|\x96[\x80-\x9f])")
# The explorer paces its frames by the terminal's answers to this question.
STATUS_REQUEST, STATUS_REPLY = b"\x1b[5n", b"\x1b[0n"
QUIET_SECONDS = 0.08


@dataclass(frozen=True)
class Run:
    seconds: float
    processor_seconds: float
    megabytes: float
    report: dict[str, Any]

    def number(self, key: str) -> float:
        """`se` is a result, and `t.rate` is the `rate` of the first table row named `t`."""
        if key in self.report["results"]:
            return float(self.report["results"][key])
        name, _, column = key.rpartition(".")
        rows = (row for table in self.report["tables"].values() for row in table)
        return float(next(row[column] for row in rows if row["name"] == name))


def run(binary: Path, words: list[str], folder: Path) -> Run:
    """Times the whole process. Its peak memory reads no lower than this script's own."""
    command = [str(binary), "run", *words, "--seed", "1", "--format", "json"]
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise RuntimeError(f"failed: {' '.join(command)}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, json.loads(output))


def cpu_ticks(pid: int) -> int:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) + int(fields[12])


def explore(binary: Path, words: list[str], folder: Path) -> tuple[float, float]:
    """Seconds to the first frame with a figure, and to the last frame, at 120x36 and full pace."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 36, 120, 0, 0))
    start = time.perf_counter()
    child = subprocess.Popen(
        [str(binary), *words, "--seed", "1", "--pace", "full"],
        cwd=folder,
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"},
        start_new_session=True,
    )
    first, last, ticks = math.nan, 0.0, -1
    while True:
        if select.select([screen], [], [], QUIET_SECONDS)[0]:
            output = os.read(screen, 1 << 16)
            os.write(screen, STATUS_REPLY * output.count(STATUS_REQUEST))
            last = time.perf_counter() - start
            first = last if math.isnan(first) and MARKS.search(output) else first
        elif ticks == (ticks := cpu_ticks(child.pid)):
            break
    child.kill()
    child.wait()
    os.close(screen)
    os.close(terminal)
    return first, last
