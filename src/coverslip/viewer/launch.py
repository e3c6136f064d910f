"""Starting and stopping the viewer's process."""

import os
import secrets
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from coverslip.errors import InputError
from coverslip.settings import Record

LOOPBACK = "127.0.0.1"


class Launch(Record):
    """It goes through a pipe, because other users can read a command line."""

    folder: Path
    files: dict[str, Path]
    port: int
    token: str


@dataclass(frozen=True)
class Viewer:
    """A running viewer. It ends with `close`, or with the program that started it."""

    url: str
    missing: list[str]
    """Slides that could not be found, whose heatmaps are shown alone."""
    process: "subprocess.Popen[bytes]" = field(repr=False)

    @classmethod
    def start(cls, folder: Path, files: Mapping[str, Path], missing: list[str], port: int) -> Self:
        """Port 0 is any free one."""
        launch = Launch(folder=folder, files=files, port=port, token=secrets.token_urlsafe(24))
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "coverslip.viewer.server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # NiceGUI behaves otherwise when it believes that it is under test.
            env={key: v for key, v in os.environ.items() if key != "PYTEST_CURRENT_TEST"},
        )
        assert process.stdin
        assert process.stdout
        process.stdin.write(launch.model_dump_json().encode() + b"\n")
        process.stdin.flush()
        if not (bound := process.stdout.readline().decode().strip()):
            process.communicate()
            raise InputError(f"The viewer could not listen on port {port}. Try another --port.")
        return cls(f"http://{LOOPBACK}:{bound}/{launch.token}/", missing, process)

    def close(self) -> None:
        """Stop serving."""
        if self.process.returncode is None:
            self.process.communicate()

    def _repr_html_(self) -> str:
        """A link, in a notebook."""
        return f'<a href="{self.url}" target="_blank">Open the viewer</a>'

    def __enter__(self) -> Self:
        """Use the viewer in a block that closes it."""
        return self

    def __exit__(self, *_: object) -> None:
        """Stop serving."""
        self.close()
