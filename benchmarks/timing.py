"""The time and peak memory of a whole command, and the lines that report them."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil

COVERSLIP = [sys.executable, "-m", "coverslip"]
HEADER = "| Measure | coverslip | The other | Ratio | Peak GB |\n|---|---|---|---|---|"


class Cost(NamedTuple):
    """What a command took."""

    seconds: float
    gigabytes: float
    output: str


def measure(command: Sequence[object]) -> Cost:
    """Run a command. Memory is the peak resident size of all of its processes together."""
    with TemporaryFile() as log:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = (process, *process.children(recursive=True))
                peak = max(peak, sum(member.memory_info().rss for member in family))
                # A short command is looked at often, so that its end is timed closely.
                time.sleep(min(0.2, (time.perf_counter() - started) / 200))
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read().decode(errors="replace")
    if process.returncode:
        raise SystemExit(output)
    return Cost(seconds, peak / 1e9, output)


def line(what: str, ours: str, other: str, ratio: float | None, cost: Cost | None = None) -> None:
    """A row of the table."""
    memory = f"{cost.gigabytes:.2f}" if cost else ""
    print(
        f"| {what} | {ours} | {other} | {f'{ratio:.2f}' if ratio else ''} | {memory} |", flush=True
    )
