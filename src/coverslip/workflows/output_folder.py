"""A command's folder of results, which knows which of its files coverslip wrote."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from coverslip.errors import InputError
from coverslip.files import OUTPUT_MARKER, sweep, write_text
from coverslip.report.anonymity import without_identifiers
from coverslip.settings import Record
from coverslip.slides.outcomes import read_outcomes
from coverslip.workflows.results import ANONYMOUS_REPORT, Results, SlideResults


class _Contents(Record):
    command: str
    job: str | None = None
    """A digest of the settings and inputs behind the results, once they are complete."""
    files: list[str] = []


class OutputFolder:
    """Results are made out of sight and then moved in, so earlier ones stand until the end."""

    def __init__(
        self, path: Path, command: str, job: str, names: Sequence[str], *, overwrite: bool
    ) -> None:
        """Refuse at once if the results, which take these top-level `names`, could not be kept."""
        self.path = path
        self.scratch = path / ".unfinished"
        self._job, self._lock = job, filelock.FileLock(path / ".coverslip.lock")
        self._marker = path / OUTPUT_MARKER
        self._contents = (
            _Contents.read(self._marker) if self._marker.exists() else _Contents(command=command)
        )
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file. Give --out a folder.")
        if self._contents.command != command:
            raise InputError(
                f"{path} holds the results of `{self._contents.command}`. Choose another --out."
            )
        if self._contents.job not in {None, job} and not overwrite:
            raise InputError(
                f"{path} holds finished results from other settings or inputs. Choose another "
                "--out, or add --overwrite to replace them."
            )
        ours = {file.split("/")[0] for file in self._contents.files}
        for name in names:
            if name not in ours and (path / name).exists():
                self._refuse_to_replace(name)

    def earlier_results(self) -> SlideResults | None:
        """This very job's results, if they are whole and no failed slide is left to try again."""
        whole = all(
            (self.path / file).exists() for file in self._contents.files if file != ANONYMOUS_REPORT
        )
        if self._contents.job != self._job or not whole:
            return None
        results = SlideResults(read_outcomes(self.path / "slides.csv"))
        return None if results.failed else results

    def results(self, *, anonymous: bool) -> Results:
        """The finished results, after adding any copy of the report that names nobody."""
        if anonymous:
            copy, files = self.path / ANONYMOUS_REPORT, self._contents.files
            if ANONYMOUS_REPORT not in files:
                if copy.exists():
                    self._refuse_to_replace(ANONYMOUS_REPORT)
                self._contents = self._contents.model_copy(update={"files": [*files, copy.name]})
                self._contents.write(self._marker)
            write_text(copy, without_identifiers(self.path / "report.html"))
        return Results.read(self.path)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Mark the folder as holding results, and keep other runs out. The lock dies with us."""
        with ExitStack() as held:
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                # Some network disks have no locks.
                with suppress(NotImplementedError):
                    held.enter_context(self._lock.acquire(blocking=False))
            except filelock.Timeout:
                raise InputError(
                    f"Another run is writing to {self.path}. Wait for it, or choose another --out."
                ) from None
            sweep(self.path)
            self._contents.write(self._marker)
            yield

    @contextmanager
    def publishing(self) -> Iterator[Path]:
        """Give an empty folder to fill, whose files then replace the earlier results."""
        with self.claimed():
            draft = self.scratch / "results"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            yield draft
            self._move_in(draft)

    def _move_in(self, draft: Path) -> None:
        command, old = self._contents.command, set(self._contents.files)
        new = {file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file()}
        for name in new - old:
            if (self.path / name).exists():
                self._refuse_to_replace(name)
        _Contents(command=command, files=sorted(old | new)).write(self._marker)
        for name in sorted(old - new):
            self._remove(self.path / name)
        for name in sorted(new):
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(self.path / name)
        self._contents = _Contents(command=command, job=self._job, files=sorted(new))
        self._contents.write(self._marker)
        shutil.rmtree(self.scratch)

    def _remove(self, file: Path) -> None:
        if file.resolve().is_relative_to(self.path.resolve()):
            file.unlink(missing_ok=True)
            with suppress(OSError):
                file.parent.rmdir()

    def _refuse_to_replace(self, name: str) -> None:
        raise InputError(
            f"{self.path / name} was not written by coverslip, and would be replaced. Move it, or "
            "choose another --out."
        )
