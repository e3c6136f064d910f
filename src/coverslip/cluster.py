"""Running slides, folds and trials on Ray."""

import logging
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from coverslip import __version__
from coverslip.errors import InputError, LostJobError
from coverslip.machine import CORES_VARIABLE, usable_cores

Result = TypeVar("Result")

_RETRIES = 3
# Results are small, and Ray would otherwise set aside a third of the memory.
_LOCAL_STORE_BYTES = 1_000_000_000


@dataclass(frozen=True, kw_only=True)
class Cluster:
    """Ray runs a job again if its worker dies."""

    gpus: int
    all_cores: int
    smallest_node: int
    cores_of_a_gpu: int
    folder: Path

    def submit(self, work: Callable[[], Result], *, cores: int, gpu: bool) -> Callable[[], Result]:
        """Hand over a job. What comes back gives its result."""
        cores = self.cores_of_a_gpu if gpu else min(cores, self.smallest_node)
        task = _task().options(num_cpus=cores, num_gpus=int(gpu))
        return partial(_result, task.remote(work, cores, self.folder, __version__))

    def cores_for_each(self, jobs: int) -> int:
        """The share that keeps every core busy."""
        return max(1, self.all_cores // max(1, jobs))


@cache
def _task() -> Any:  # noqa: ANN401
    # Without `max_calls=0`, Ray ends a GPU's worker after each job, and its encoder with it.
    return _import_ray().remote(max_retries=_RETRIES, max_calls=0)(_run)


def _run(work: Callable[[], Result], cores: int, folder: Path, version: str) -> Result | Exception:
    """Errors that the user can act on come back as values, free of Ray's traceback."""
    import coverslip

    if coverslip.__version__ != version:
        return InputError(
            f"A node has coverslip {coverslip.__version__}. Install {version} on all."
        )
    if not folder.is_dir():
        return InputError(f"A node cannot see {folder}. Run from a folder that all nodes share.")
    os.chdir(folder)
    os.environ[CORES_VARIABLE] = str(cores)
    try:
        return work()
    except (InputError, OSError) as error:
        return error


def _result(reference: object) -> Any:  # noqa: ANN401
    ray = _import_ray()
    try:
        result = ray.get(reference)
    except ray.exceptions.RayTaskError:
        raise
    except ray.exceptions.RayError as error:
        raise LostJobError(
            f"A job lost its worker {1 + _RETRIES} times ({type(error).__name__}). Check the "
            "nodes' memory, and run the same command to go on."
        ) from error
    if isinstance(result, Exception):
        raise result
    return result


def _import_ray() -> ModuleType:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError as error:
        raise InputError("--cluster needs Ray. Install coverslip with its `ray` extra.") from error
    module: ModuleType = ray
    return module


@contextmanager
def on_loopback() -> Iterator[None]:
    """Any Ray that this block starts listens to this computer alone, and asks nothing outside."""
    from unittest import mock

    private = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _token(),
    }
    with mock.patch.dict(os.environ, private):
        _import_ray()
        # Even with both switched off, the dashboard's process asks which cloud it is in.
        with (
            mock.patch("ray._private.node.Node.start_api_server"),
            mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", new=False),
        ):
            yield


@cache
def _token() -> str:
    """Keeps other users of the computer out. Ray reads it once in a process."""
    return secrets.token_hex(32)


@contextmanager
def cluster_at(address: str | None) -> Iterator[Cluster | None]:
    """A Ray of this process's own if `local`, or else the one at that address."""
    if address is None:
        yield None
    elif address == "local":
        sizes = {"num_cpus": usable_cores(), "object_store_memory": _LOCAL_STORE_BYTES}
        with on_loopback(), _connected(address, include_dashboard=False, **sizes) as cluster:
            yield cluster
    else:
        with _connected(address) as cluster:
            yield cluster


@contextmanager
def _connected(address: str, **options: object) -> Iterator[Cluster]:
    """A program that is on Ray already stays on it."""
    ray = _import_ray()
    if ours := not ray.is_initialized():
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            raise InputError(
                f"No Ray cluster answers at '{address}'. Give --cluster local, or the HOST:PORT "
                "that `ray start --head` printed."
            ) from error
    try:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        cores = [int(node["CPU"]) for node in nodes if node.get("CPU")] or [1]
        shares = [int(node.get("CPU", 0) // node["GPU"]) for node in nodes if node.get("GPU")]
        gpus = int(sum(node.get("GPU", 0) for node in nodes))
        yield Cluster(
            gpus=gpus,
            all_cores=sum(cores),
            smallest_node=min(cores),
            cores_of_a_gpu=min(shares, default=0),
            folder=Path.cwd(),
        )
    finally:
        if ours:
            ray.shutdown()
