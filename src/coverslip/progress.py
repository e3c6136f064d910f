"""Messages and progress bars, readable in a terminal, a notebook and a log file."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from rich.console import Console, RenderableType
from rich.progress import BarColumn, Progress, TextColumn

from coverslip.wording import duration

_SECONDS_BETWEEN_LOG_LINES, _SECONDS_OF_RESUMING = 30, 0.5


@dataclass
class Bar:
    """Counts steps towards a total, and pieces of work (such as tiles) for the rate."""

    title: str
    total: int
    steps_name: str
    pieces_name: str
    console: Console
    steps: float = 0
    pieces: float = 0
    skipped: float = 0
    """Steps that were over at once, as finished ones are, and say nothing of the time left."""
    started: float = field(default_factory=time.monotonic)
    logged: float = field(default_factory=time.monotonic)

    def advance(self, steps: float = 1, pieces: float = 1) -> None:
        """Record finished work. A step may be done in fractions."""
        at_once = time.monotonic() - self.started < _SECONDS_OF_RESUMING
        if at_once and steps >= 1 and self.steps == self.skipped:
            self.skipped += steps
        self.steps += steps
        self.pieces += pieces
        redrawn = self.console.is_terminal or self.console.is_jupyter
        if not redrawn and time.monotonic() - self.logged > _SECONDS_BETWEEN_LOG_LINES:
            self.logged = time.monotonic()
            self.console.print(f"{self.title}: {self}")

    def __str__(self) -> str:
        """The count, the rate and the time left."""
        elapsed = max(time.monotonic() - self.started, 1e-6)
        whole_steps = int(self.steps + 1e-6)
        count = f"{whole_steps:,}/{self.total:,} {self.steps_name}"
        if not self.steps:
            return count
        rate = self.pieces / elapsed
        pace = f"{rate:,.1f} {self.pieces_name}/s"
        if rate < 1:
            pace = f"{60 * rate:.1f} {self.pieces_name}/min"
        if whole_steps >= self.total:
            return f"{count}, {pace}, took {duration(elapsed)}"
        if self.steps == self.skipped:
            return count
        left = elapsed * (self.total - self.steps) / (self.steps - self.skipped)
        return f"{count}, {pace}, {duration(left)} left"


class Reporter:
    """Tells the user what is going on. Text is shown as it is, never read as markup."""

    def __init__(self, *, quiet: bool = False) -> None:
        self._console = Console(
            quiet=quiet, markup=False, highlight=False, emoji=False, soft_wrap=True
        )

    def say(self, text: str, style: str | None = None) -> None:
        """Print a line."""
        self._console.print(text, style=style)

    def warn(self, text: str) -> None:
        """Print a line that should stand out."""
        self.say(text, "yellow")

    @contextmanager
    def bar(
        self, title: str, total: int, steps: str, pieces: str = "", *, lasting: bool = True
    ) -> Iterator[Bar]:
        """Show a bar while the block runs. A `lasting` one leaves a closing line."""
        bar = Bar(title, total, steps, pieces or steps, self._console)
        live = self._console.is_terminal or self._console.is_jupyter
        with _LiveBar(bar, disable=self._console.quiet or not live):
            yield bar
        if lasting and total:
            self.say(f"{title}: {bar}")


class _LiveBar(Progress):
    """Draws a `Bar`, which it reads at each refresh."""

    def __init__(self, bar: Bar, *, disable: bool) -> None:
        self._bar = bar
        super().__init__(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=20),
            TextColumn("{task.fields[bar]}", markup=False),
            console=bar.console,
            transient=True,
            refresh_per_second=2,
            disable=disable,
        )
        self.add_task(bar.title, total=bar.total, bar=bar)

    def get_renderable(self) -> RenderableType:
        for task in self.tasks:
            task.completed = self._bar.steps
        return super().get_renderable()
