"""How many cores and how much memory this process may use, which Slurm or Docker can limit."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from math import ceil
from pathlib import Path

CORES_VARIABLE = "COVERSLIP_CORES"
_GROUPS, _MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_cores() -> int:
    """The fewest that the machine, a scheduler and the user allow."""
    allowed = os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        allowed = len(os.sched_getaffinity(0))
    asked = os.environ.get(CORES_VARIABLE, "")
    return max(1, min(allowed, *_quotas(), int(asked) if asked.isdecimal() else allowed))


def usable_memory() -> int:
    """The bytes that are free, within any limit of the process or its group."""
    import psutil

    limits = [*_numbers("", "memory.max"), *_numbers("memory", "memory.limit_in_bytes")]
    process = psutil.Process()
    if hasattr(psutil, "RLIMIT_DATA"):
        limits.append([process.rlimit(psutil.RLIMIT_DATA)[0]])
    used = process.memory_info().rss
    return min([psutil.virtual_memory().available, *(n - used for (n,) in limits if n > 0)])


@cache
def _quotas() -> list[int]:
    shares = [*_numbers("", "cpu.max"), *_numbers("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return [ceil(quota / period) for quota, period in shares if quota > 0]


def _numbers(controller: str, *files: str) -> Iterator[list[int]]:
    """From each Linux control group around this process. Version 2 names no controller."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, name = line.split(":", 2)
        if controller in controllers.split(","):
            own = Path(name.lstrip("/"))
            for group in (own, *own.parents):
                # A group without a limit has no such file, or says "max".
                with suppress(OSError, ValueError):
                    texts = [(_GROUPS / controller / group / file).read_text() for file in files]
                    yield [int(word) for text in texts for word in text.split()]
