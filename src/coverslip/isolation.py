"""Reading users' files in a child process, so that a native crash or hang costs only that file.

All threads share one child. If it dies, each call that was under way is made again in a child of
its own, which shows whose file is at fault.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import Any, BinaryIO, TypeVar

from coverslip.errors import InputError, SlideError

Result = TypeVar("Result")

SECONDS_VARIABLE, _USUAL_SECONDS = "COVERSLIP_READ_SECONDS", 120
_MOST_THREADS = 512
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; import coverslip.isolation as i; i.serve()"


class _LostError(Exception):
    """The child crashed, or was killed because it hung."""


class _Child:
    """A process that runs functions for several threads at once."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Native libraries print their own complaints, which the errors repeat.
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OMP_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1"},
        )
        self.alive, self.parent = True, os.getpid()
        self._waiting: dict[int, Future[tuple[bool, Any]]] = {}
        self._numbers, self._sending = count(), threading.Lock()
        threading.Thread(target=self._receive, daemon=True).start()

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:  # noqa: ANN401
        assert self._process.stdin
        seconds = float(os.environ.get(SECONDS_VARIABLE, _USUAL_SECONDS))
        number, reply = next(self._numbers), Future[tuple[bool, Any]]()
        with self._sending:
            if not self.alive:
                raise _LostError("Its reader crashed")
            self._waiting[number] = reply
            with suppress(OSError):
                pickle.dump((number, function, arguments), self._process.stdin, protocol=5)
                self._process.stdin.flush()
        try:
            succeeded, value = reply.result(seconds)
        except TimeoutError:
            self.stop()
            raise _LostError(f"Its reader gave no answer in {seconds:g} seconds") from None
        if not succeeded:
            raise value
        return value

    def stop(self) -> None:
        self.alive = False
        self._process.kill()

    def _receive(self) -> None:
        assert self._process.stdout
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                number, *reply = pickle.load(self._process.stdout)
                self._waiting.pop(number).set_result(tuple(reply))
        self.stop()
        with self._sending, suppress(OSError), self._process:
            for waiting in self._waiting.values():
                waiting.set_exception(_LostError("Its reader crashed"))


class Isolation:
    """The calls about one file. Functions and arguments must pickle, and paths be absolute."""

    _shared: _Child | None = None
    _starting = threading.Lock()

    def __init__(self) -> None:
        self._own: _Child | None = None

    @classmethod
    def start(cls) -> _Child:
        """The shared child, which then gets ready while the caller does other things."""
        with cls._starting:
            if not (cls._shared and cls._shared.alive and cls._shared.parent == os.getpid()):
                cls._shared = _Child()
            return cls._shared

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        """Raise `SlideError` if the function fails, crashes or hangs."""
        result: Result
        if not self._own:
            with suppress(_LostError):
                result = self.start().call(function, *arguments)
                return result
            with self._starting:
                self._own = self._own or _Child()
        try:
            result = self._own.call(function, *arguments)
        except _LostError as loss:
            raise SlideError(f"{loss}, so it is probably damaged. Copy it again.") from None
        return result

    def close(self) -> None:
        """End any child that this file had to itself."""
        if self._own:
            self._own.stop()


def isolated(function: Callable[..., Result], *arguments: object) -> Result:
    """Make one call in the child."""
    isolation = Isolation()
    try:
        return isolation.call(function, *arguments)
    finally:
        isolation.close()


def serve() -> None:
    """Be the child, until the parent ends in any way."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies, sending = os.fdopen(os.dup(sys.stdout.fileno()), "wb"), threading.Lock()
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    pool = ThreadPoolExecutor(_MOST_THREADS)
    try:
        while True:
            pool.submit(_answer, replies, sending, *pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _answer(
    replies: BinaryIO,
    sending: threading.Lock,
    number: int,
    function: Callable[..., object],
    arguments: tuple[object, ...],
) -> None:
    try:
        reply = (number, True, function(*arguments))
    except (SlideError, InputError) as error:
        reply = (number, False, error)
    except ImportError as error:
        reply = (
            number,
            False,
            InputError(f"A library is missing ({error}). Install coverslip again."),
        )
    # Parsers meet a damaged file with errors of every kind, and Rust's with a BaseException.
    except BaseException as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        of_system = isinstance(error, OSError) and error.errno
        fault = error if of_system else SlideError(f"It is damaged ({cause}). Copy it again.")
        reply = (number, False, fault)
    with sending:
        pickle.dump(reply, replies, protocol=5)
        replies.flush()
