"""The one place that decides where jobs run and how many run at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from coverslip.machine import usable_cores

Job = TypeVar("Job")
Result = TypeVar("Result")


def in_threads(
    work: Callable[[Job], Result], jobs: Iterable[Job], *, backlog: int = 4
) -> Iterator[Result]:
    """Do `work` on every core, giving results in order.

    Only `backlog` jobs per core are taken ahead, so memory does not grow with their number.
    """
    threads = usable_cores()
    pool = ThreadPoolExecutor(threads)
    waiting: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            waiting.append(pool.submit(work, job))
            if len(waiting) > backlog * threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


class Workers:
    """Where slides, folds and trials run. Here, each runs when its result is asked for."""

    remote = False
    gpus: int | None = None
    """Of a cluster."""

    def submit(
        self,
        work: Callable[[], Result],
        *,
        cores: int,  # noqa: ARG002
        gpu: bool,  # noqa: ARG002
    ) -> Callable[[], Result]:
        """Hand over a job. What comes back gives its result."""
        return work

    def cores_for_each(self, jobs: int) -> int:  # noqa: ARG002
        """The share that keeps every core busy."""
        return usable_cores()
