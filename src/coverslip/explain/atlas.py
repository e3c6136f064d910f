"""heatmaps/index.json: all that the viewer needs to know of a run."""

from pathlib import Path
from typing import Literal

from coverslip.explain.colour_scale import ColourScale
from coverslip.settings import Record

FOLDER, INDEX = "heatmaps", "index.json"


class Layer(Record):
    """One kind of score for every tile."""

    method: str
    scale: ColourScale
    subject: str
    """The class or value that it speaks for. Attention has none."""

    @property
    def column(self) -> str:
        """Its name in tables of tiles and in QuPath."""
        of = {"attention": "", "evidence": " for ", "probability": " of "}[self.scale.shows]
        return f"{self.method} {self.scale.shows}{of}{self.subject}"


class Call(Record):
    """A method's answer for a case."""

    label: str
    prediction: str
    confidence: float | None
    """The probability of the class that is called."""
    wrong: bool
    subject: str
    """Of the layer that is shown first."""


class AtlasSlide(Record):
    """Lengths are in level-0 pixels."""

    name: str
    case: str
    file: Path | None
    fingerprint: str | None
    """None for another tool's features, whose slide is known only by its name."""
    width: int
    height: int
    side: int
    step: int
    mpp: float | None
    outlines: dict[str, list[list[tuple[int, int]]]]

    @property
    def table(self) -> str:
        """The name of its table of tiles."""
        return f"{self.name}.tiles.csv"


class Atlas(Record):
    """Paths in it are the user's own."""

    format: Literal[1] = 1
    headline: str
    note: str
    unit: str
    layers: list[Layer]
    calls: dict[str, dict[str, Call]]
    """By method and then by case."""
    unfamiliar: list[str]
    slides: list[AtlasSlide]
