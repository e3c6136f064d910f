"""The time and peak memory of a whole command, on Linux."""

import os
import subprocess
import time
from collections.abc import Sequence
from tempfile import TemporaryFile
from typing import NamedTuple


class Cost(NamedTuple):
    """What a command took."""

    seconds: float
    gigabytes: float
    output: str


def measure(command: Sequence[object]) -> Cost:
    """Run a command. Memory is the peak resident size of its largest process."""
    with TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        log.seek(0)
        output = log.read().decode(errors="replace")
    if status:
        raise SystemExit(output)
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e9, output)
