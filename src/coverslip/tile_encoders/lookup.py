"""From what a user calls an encoder to what it is."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from coverslip.errors import InputError
from coverslip.fingerprints import checksum
from coverslip.settings import Record
from coverslip.tile_encoders.spec import EncoderSpec
from coverslip.tile_encoders.table import ENCODERS

PRETRAINING, OWN_WEIGHTS, CONFIG = "pretraining.json", "weights.safetensors", "config.json"
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")


class Pretraining(Record):
    """The record of an encoder from `pretrain`. It goes wherever the encoder does."""

    format: Literal[1] = 1
    spec: EncoderSpec
    slide_fingerprints: list[str]
    loss_before: float
    loss_after: float


@dataclass(frozen=True)
class EncoderOrigin:
    """An encoder, and its weights if they are the user's own."""

    spec: EncoderSpec
    weights: Path | None = None


def find_encoder(name: str) -> EncoderOrigin:
    """A row of the table, `timm:NAME`, a folder, or `ROW:FOLDER` for that row's own files."""
    kind, _, rest = name.partition(":")
    if row := ENCODERS.get(kind.lower()):
        return _downloaded(Path(rest), row.spec) if rest else EncoderOrigin(row.spec)
    if kind == "timm":
        from coverslip.tile_encoders.describing import timm_spec

        return EncoderOrigin(timm_spec(rest))
    if ((folder := Path(name)) / PRETRAINING).is_file():
        spec = Pretraining.read(folder / PRETRAINING).spec
        return EncoderOrigin(spec, own_weights(folder, spec))
    if (folder / CONFIG).is_file():
        return _downloaded(folder, None)
    raise InputError(
        f"There is no encoder '{name}'. Choose from: {', '.join(ENCODERS)}, timm:NAME, or a "
        "folder from `coverslip pretrain` or from Hugging Face."
    )


def own_weights(folder: Path, spec: EncoderSpec) -> Path:
    """The weights in an encoder's folder, which must be the ones that `spec` names."""
    weights = folder / OWN_WEIGHTS
    if not weights.is_file() or checksum(weights) != spec.own_weights:
        raise InputError(f"{weights} is missing or damaged. Copy its folder again.")
    return weights


def _downloaded(folder: Path, known: EncoderSpec | None) -> EncoderOrigin:
    from coverslip.tile_encoders.describing import folder_spec

    if not (found := [folder / name for name in WEIGHT_FILES if (folder / name).is_file()]):
        raise InputError(f"{folder} has no {' or '.join(WEIGHT_FILES)}. Check the path.")
    spec = folder_spec(folder, known)
    return EncoderOrigin(spec.model_copy(update={"own_weights": checksum(found[0])}), found[0])
