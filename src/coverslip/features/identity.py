"""What makes features comparable."""

from operator import attrgetter
from typing import Literal

from coverslip.encoders.stored import EncoderIdentity
from coverslip.settings import Record
from coverslip.slides.tiling import Tiling
from coverslip.units import MicronsPerPixel, SlidePixels


class FeatureIdentity(Record):
    """How features were made. A cohort has one identity, and a model takes only that one."""

    format: Literal[1] = 1
    tiling: Tiling
    resampling: Literal["area"] = "area"
    encoder: EncoderIdentity

    def __str__(self) -> str:
        """A summary for messages."""
        return f"{self.encoder.spec.name} in {self.encoder.precision} on {self.tiling}"


class FeatureKind(Record):
    """All that is known of some features. Other tools' files have a width but no identity."""

    width: int
    identity: FeatureIdentity | None

    def __str__(self) -> str:
        """A summary for messages."""
        return str(self.identity or f"{self.width:,} features a tile, from another tool")


class Provenance(Record):
    """What a feature file records: its identity, and the slide that it came from."""

    identity: FeatureIdentity
    slide_fingerprint: str
    mpp: MicronsPerPixel
    width: SlidePixels
    height: SlidePixels
    tile_side: SlidePixels
    origin: tuple[int, int] = (0, 0)
    """Of the slide's bounds."""
    selection: str | None = None
    """A digest of any annotations that chose the tiles."""

    def of_same_slide(self, other: "Provenance | None") -> bool:
        """Whether both came from one slide, with one resolution and choice of tiles."""
        same = attrgetter("slide_fingerprint", "mpp", "selection")
        return other is not None and same(self) == same(other)
