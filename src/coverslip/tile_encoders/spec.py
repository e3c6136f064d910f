"""What an encoder is, and what a running one offers."""

from typing import Literal, Protocol, TypeAlias

from pydantic import Field

from coverslip.settings import Record
from coverslip.units import Floats, Pixels, TilePixels

Precision: TypeAlias = Literal["int8", "bfloat16", "float16", "float32"]
Colour: TypeAlias = tuple[float, float, float]


class Encoder(Protocol):
    """A running encoder. Threads may call it at the same time."""

    batch_size: int

    def encode(self, tiles: Pixels) -> Floats:
        """Features (tiles, width) of RGB tiles (tiles, side, side, 3)."""


class EncoderSpec(Record):
    """All that decides what a network computes from a tile. Nothing in it can name code."""

    name: str = Field(pattern=r"^[\w.+-]+$")
    library: Literal["timm", "transformers"] = "timm"
    architecture: str = Field(pattern=r"^[\w.-]+$")
    """A model of timm's, or `vit`, `dinov2` or `dinov2_with_registers` of transformers'."""
    arguments: tuple[tuple[str, bool | int | float], ...] = ()
    gated_mlp: bool = False
    """Whether a transformer of timm's has SwiGLU layers."""
    repository: str | None = None
    """Of the weights, on huggingface.co."""
    own_weights: str | None = None
    """The checksum of weights that are kept with the encoder, in place of published ones."""
    tuned: bool = False
    """Whether those came from `pretrain`."""
    pooling: Literal["own", "stage", "class", "class and mean"] = "own"
    """The model's own, the mean of a feature map, or a transformer's tokens."""
    stage: int | None = None
    """That feature map, as timm numbers them."""
    width: int
    input_size: TilePixels = TilePixels(224)
    margin: int = 0
    """Pixels that are cut from each side of a tile, once it has the input size."""
    mean: Colour = (0.485, 0.456, 0.406)
    std: Colour = (0.229, 0.224, 0.225)
