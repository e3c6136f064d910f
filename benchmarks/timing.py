"""The time and peak memory of a whole command."""

import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    """What a command took."""

    seconds: float
    gigabytes: float


def measure(command: Sequence[object]) -> Cost:
    """Run a command. Memory is the peak resident size of its largest process, sampled."""
    with TemporaryFile() as log:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, *(member.memory_info().rss for member in family))
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        if process.returncode:
            log.seek(0)
            raise SystemExit(log.read().decode(errors="replace"))
    return Cost(seconds, peak / 1e9)
