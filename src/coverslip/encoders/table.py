"""The encoders, as rows of data."""

from typing import Literal, Protocol, TypeAlias

from coverslip.errors import InputError
from coverslip.settings import Record
from coverslip.units import Floats, Pixels, TilePixels

Precision: TypeAlias = Literal["int8", "float16", "float32"]


class Encoder(Protocol):
    """A running encoder. Threads may call it at the same time."""

    batch_size: int

    def encode(self, tiles: Pixels) -> Floats:
        """Features (tiles, width) of RGB tiles (tiles, side, side, 3)."""


class EncoderSpec(Record):
    """All that decides what a network computes from a tile."""

    name: str
    weights: str
    """The model's name in timm."""
    stage: int
    """The feature map that is averaged, as timm numbers them."""
    pooling: Literal["mean"] = "mean"
    width: int
    input_size: TilePixels = TilePixels(224)
    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    std: tuple[float, float, float] = (0.229, 0.224, 0.225)


ENCODERS = {
    spec.name: spec
    for spec in [EncoderSpec(name="resnet50", weights="resnet50.tv_in1k", stage=3, width=1024)]
}


def find_encoder(name: str) -> EncoderSpec:
    """The row of this name."""
    if name.lower() not in ENCODERS:
        raise InputError(f"There is no encoder '{name}'. Choose from: {', '.join(ENCODERS)}.")
    return ENCODERS[name.lower()]
