"""What the Python functions return."""

from collections import Counter
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from coverslip.files import read_csv
from coverslip.slides.outcomes import Outcome, Status, read_outcomes

if TYPE_CHECKING:
    import pandas as pd

    from coverslip.report.metrics import Metrics

ANONYMOUS_REPORT = "report-anonymous.html"


@dataclass(frozen=True, repr=False)
class SlideResults:
    """What became of each slide."""

    slides: list[Outcome]

    @property
    def failed(self) -> list[Outcome]:
        """The slides that could not be read, each with its cause."""
        return [outcome for outcome in self.slides if outcome.status == Status.FAILED]

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each slide."""
        import pandas as pd

        return pd.DataFrame([outcome.model_dump(mode="json") for outcome in self.slides])

    def __repr__(self) -> str:
        """How many slides met each end."""
        counts = Counter(outcome.status for outcome in self.slides)
        return f"{type(self).__name__}: " + ", ".join(f"{n:,} {s}" for s, n in counts.items())

    def _repr_html_(self) -> str:
        """The same over the table, in a notebook."""
        return f"<p>{self!r}</p>{self.table.to_html(max_rows=20, index=False)}"


@dataclass(frozen=True, repr=False)
class Results(SlideResults):
    """A finished `train` or `predict`."""

    folder: Path

    @property
    def report(self) -> Path:
        """The page to open."""
        return self.folder / "report.html"

    @property
    def anonymous_report(self) -> Path | None:
        """The same without ids or paths, if it has been asked for."""
        return path if (path := self.folder / ANONYMOUS_REPORT).exists() else None

    @property
    def summary(self) -> str:
        """The verdict and its cautions, as in summary.txt."""
        return (self.folder / "summary.txt").read_text(encoding="utf-8").strip()

    @property
    def metrics(self) -> "Metrics":
        """The verdict and every figure, as in metrics.json."""
        from coverslip.report.metrics import Metrics

        return Metrics.read(self.folder / "metrics.json")

    @property
    def predictions(self) -> "pd.DataFrame":
        """predictions.csv, with ids and classes as text."""
        import pandas as pd

        table = pd.DataFrame(read_csv(self.folder / "predictions.csv"))
        numbers = {name: "float64" for name in table.columns if name.startswith("p_")}
        if not self.metrics.task.class_count:
            values = [
                "label",
                "prediction",
                *table.filter(["time", "prediction_low", "prediction_high"]),
            ]
            table[values] = table[values].apply(pd.to_numeric)
        if table["fold"].str.fullmatch(r"\d*").all():
            table["fold"] = pd.to_numeric(table["fold"]).astype("Int64")
        return table.astype(numbers)

    @classmethod
    def read(cls, folder: Path) -> "Results":
        """The results in a folder."""
        return cls(read_outcomes(folder / "slides.csv"), folder)

    def __repr__(self) -> str:
        """The verdict and where to find more."""
        return f"{self.summary}\nReport: {self.report}"

    def _repr_html_(self) -> str:
        """The whole report, in a notebook."""
        page = escape(self.report.read_text(encoding="utf-8"))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:640px;border:0"></iframe>'
