"""The encoders, as rows of data."""

from typing import Literal, Protocol, TypeAlias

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
    tuned: str | None = None
    """The checksum of weights from `pretrain`, which then replace the published ones."""
    stage: int | None = None
    """The feature map that is averaged, as timm numbers them. None is the model's own pooling."""
    width: int
    input_size: TilePixels = TilePixels(224)
    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    std: tuple[float, float, float] = (0.229, 0.224, 0.225)


ENCODERS = {
    spec.name: spec
    for spec in [
        EncoderSpec(name="resnet50", weights="resnet50.tv_in1k", stage=3, width=1024),
        EncoderSpec(
            name="efficientnetv2-s",
            weights="tf_efficientnetv2_s.in21k_ft_in1k",
            width=1280,
            mean=(0.5, 0.5, 0.5),
            std=(0.5, 0.5, 0.5),
        ),
        EncoderSpec(name="dinov2-small", weights="vit_small_patch14_dinov2.lvd142m", width=384),
    ]
}
