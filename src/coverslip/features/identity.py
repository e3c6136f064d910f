"""What makes features comparable."""

from operator import attrgetter
from typing import Literal

from coverslip.settings import Record
from coverslip.slides.tiling import Tiling
from coverslip.tile_encoders.stored import EncoderIdentity
from coverslip.units import MicronsPerPixel, SlidePixels


class FeatureIdentity(Record):
    """How features were made. A cohort has one identity, and a model takes only that one."""

    format: Literal[1] = 1
    tiling: Tiling
    resampling: Literal["area"] = "area"
    colour_profile: Literal["ignored"] = "ignored"
    encoder: EncoderIdentity

    def __str__(self) -> str:
        """A summary for messages."""
        return f"{self.encoder.spec.name} in {self.encoder.precision} on {self.tiling}"


class ForeignIdentity(Record):
    """The little that another tool records of how it made its features."""

    tool: Literal["TRIDENT", "STAMP", "Slideflow"] | None = None
    """CLAM leaves no mark."""
    encoder: str = ""
    tiles: str = ""
    of_whole_slide: bool = False


class FeatureKind(Record):
    """All that is known of some features."""

    width: int
    identity: FeatureIdentity | None
    foreign: ForeignIdentity = ForeignIdentity()

    def __str__(self) -> str:
        """A summary for messages."""
        if self.identity:
            return str(self.identity)
        of = self.foreign
        unit = "slide" if of.of_whole_slide else "tile"
        parts = [f"{self.width:,} features a {unit}", f"from {of.tool or 'another tool'}"]
        return ", ".join(filter(None, [*parts, of.encoder, of.tiles]))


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
