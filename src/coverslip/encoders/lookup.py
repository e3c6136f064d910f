"""From what a user calls an encoder to what it is."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from coverslip.encoders.table import ENCODERS, EncoderSpec
from coverslip.errors import InputError
from coverslip.files import checksum
from coverslip.settings import Record

PRETRAINING, TUNED_WEIGHTS = "pretraining.json", "weights.safetensors"


class Pretraining(Record):
    """The record of an encoder from `pretrain`. It goes wherever the encoder does."""

    format: Literal[1] = 1
    spec: EncoderSpec
    slide_fingerprints: list[str]
    loss_before: float
    loss_after: float


@dataclass(frozen=True)
class EncoderOrigin:
    """An encoder, and the folder with its weights if they are not published ones."""

    spec: EncoderSpec
    folder: Path | None = None


def find_encoder(name: str) -> EncoderOrigin:
    """A row of the table, `timm:NAME`, or a folder made by `pretrain`."""
    if name.lower() in ENCODERS:
        return EncoderOrigin(ENCODERS[name.lower()])
    if name.startswith("timm:"):
        from coverslip.encoders.network import timm_spec

        return EncoderOrigin(timm_spec(name.removeprefix("timm:")))
    if not ((folder := Path(name)) / PRETRAINING).is_file():
        raise InputError(
            f"There is no encoder '{name}'. Choose from: {', '.join(ENCODERS)}, timm:NAME, or a "
            "folder made by `coverslip pretrain`."
        )
    spec = Pretraining.read(folder / PRETRAINING).spec
    tuned_weights(folder, spec)
    return EncoderOrigin(spec, folder)


def tuned_weights(folder: Path, spec: EncoderSpec) -> Path:
    """The weights from `pretrain` in this folder, which must be the ones that `spec` names."""
    weights = folder / TUNED_WEIGHTS
    if not weights.is_file() or checksum(weights) != spec.tuned:
        raise InputError(f"{weights} is missing or damaged. Copy its folder again.")
    return weights
