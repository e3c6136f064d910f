"""An encoder at one precision, kept in a folder so that it gives the same numbers later.

The folder holds `encoder.json`, a few drawn tiles with their features, and any int8 graph or
weights of the user's own. It lives in the cache, and is copied beside the features and the models
that are made with it.
"""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import platformdirs
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from coverslip.errors import InputError
from coverslip.files import atomic, sweep
from coverslip.fingerprints import checksum
from coverslip.machine import usable_cores
from coverslip.progress import Reporter
from coverslip.settings import Record, digest
from coverslip.slides.drawing import varied_tiles
from coverslip.tile_encoders.devices import is_x86
from coverslip.tile_encoders.lookup import (
    OWN_WEIGHTS,
    PRETRAINING,
    EncoderOrigin,
    Pretraining,
    own_weights,
)
from coverslip.tile_encoders.spec import Encoder, EncoderSpec, Precision

_IDENTITY = "encoder.json"
_PROBE = "probe.safetensors"
_GRAPH = "graph.xml"
_GRAPH_WEIGHTS = "graph.bin"
# Raise this when a change to conversion or to drawing should replace what users have cached.
_PREPARATION = 2
_PROBE_TILES, _PROBE_SEED = 3, 1
# Relative error. Another CPU's rounding stays well below it, and int8 against float is well above.
_PROBE_TOLERANCE = 0.025
# The trial of int8, and each magnification, use copies of one graph. It is compiled once.
_last_int8: dict[tuple[object, ...], Encoder] = {}


class DriftError(InputError):
    """This computer does not compute what the encoder's first one did."""


class EncoderIdentity(Record):
    """Features are interchangeable only when this is equal."""

    spec: EncoderSpec
    precision: Precision
    checksum: str
    """Of the int8 graph, or else of the weights."""


@dataclass(frozen=True)
class StoredEncoder:
    """An encoder's folder."""

    folder: Path
    identity: EncoderIdentity

    @classmethod
    def read(cls, folder: Path) -> Self:
        """The encoder in this folder."""
        return cls(folder, EncoderIdentity.read(folder / _IDENTITY))

    @classmethod
    def prepare(cls, origin: EncoderOrigin, precision: Precision, reporter: Reporter) -> Self:
        """The encoder from this machine's cache, made first if it is not there."""
        spec = origin.spec
        folder = _cache(spec) / precision
        if not folder.exists():
            reporter.say(
                f"Preparing {spec.name} in {precision}: getting its weights, and converting them "
                "for this computer. That happens once, and takes from a minute for resnet50 to "
                "an hour for the largest encoders."
            )
            sweep(folder.parent)
            with atomic(folder) as draft:
                draft.mkdir()
                _fill(draft, origin, precision)
        return cls.read(folder)

    @property
    def pretraining_slides(self) -> frozenset[str]:
        """The fingerprints of the slides that `pretrain` showed it."""
        if not self.identity.spec.tuned:
            return frozenset()
        return frozenset(Pretraining.read(self.folder / PRETRAINING).slide_fingerprints)

    def copy_to(self, folder: Path) -> Self:
        """Keep a copy in `folder`, unless one is there."""
        if not folder.exists():
            with atomic(folder) as draft:
                shutil.copytree(self.folder, draft, copy_function=shutil.copyfile)
        return self.read(folder)

    def start(self, device: str) -> Encoder:
        """Load the encoder, and check that this machine computes what the first one did."""
        if self.identity.precision != "int8":
            return self._checked(self.load(device))
        if _graph_checksum(self.folder) != self.identity.checksum:
            raise InputError(f"The encoder in {self.folder} is damaged. Copy its folder again.")
        content = (self.identity.checksum, checksum(self.folder / _PROBE), usable_cores())
        if (encoder := _last_int8.get(content)) is None:
            _last_int8.clear()
            encoder = _last_int8[content] = self._checked(self.load(device))
        return encoder

    def load(self, device: str) -> Encoder:
        """Load the encoder unchecked, for features that will not be kept."""
        return _runtime(self.folder, self.identity.spec, self.identity.precision, device)

    def _checked(self, encoder: Encoder) -> Encoder:
        try:
            probe = load_file(self.folder / _PROBE)
            difference = encoder.encode(probe["tiles"]) - probe["features"]
        except (SafetensorError, KeyError, ValueError, RuntimeError) as error:
            raise InputError(f"{self.folder / _PROBE} is damaged. Copy it again.") from error
        drift = np.linalg.norm(difference) / np.linalg.norm(probe["features"])
        if not drift <= _PROBE_TOLERANCE:
            raise DriftError(
                f"On this computer the encoder in {self.folder} is {drift:.0%} off the features "
                "stored with it, so results would be wrong. Copy the folder again, or embed and "
                "train afresh here."
            )
        return encoder


def cache_folder() -> Path:
    """Where prepared encoders are kept."""
    return Path(os.environ.get("COVERSLIP_CACHE") or platformdirs.user_cache_path("coverslip"))


def _cache(spec: EncoderSpec) -> Path:
    return cache_folder() / "encoders" / digest(spec, _PREPARATION)


def _float_weights(folder: Path, spec: EncoderSpec) -> Path:
    from coverslip.tile_encoders.weights import fetch_weights

    return own_weights(folder, spec) if spec.own_weights else fetch_weights(spec)


def _graph_checksum(folder: Path) -> str:
    return digest(*(checksum(folder / name) for name in (_GRAPH, _GRAPH_WEIGHTS)))


def _float_graph(stored: Path, spec: EncoderSpec) -> Path:
    """Float graphs stay in the cache: they are large, and can be made again from the weights."""
    folder = _cache(spec) / "graph"
    if not folder.exists():
        from coverslip.tile_encoders.conversion import export

        with atomic(folder) as draft:
            draft.mkdir()
            export(spec, _float_weights(stored, spec), draft / _GRAPH)
    return folder / _GRAPH


def _runtime(folder: Path, spec: EncoderSpec, precision: Precision, device: str) -> Encoder:
    """Float32 stands in for a half precision that the device lacks, and must pass its check."""
    if precision == "int8" or (device == "cpu" and is_x86()):
        from coverslip.tile_encoders.openvino_runtime import OpenVinoEncoder

        return OpenVinoEncoder(
            folder / _GRAPH if precision == "int8" else _float_graph(folder, spec),
            bfloat16=precision == "bfloat16",
        )
    return _in_torch(folder, spec, device, half=precision == "float16" and device != "cpu")


def _in_torch(folder: Path, spec: EncoderSpec, device: str, *, half: bool) -> Encoder:
    from coverslip.tile_encoders.network import TileNetwork
    from coverslip.tile_encoders.torch_runtime import TorchEncoder

    return TorchEncoder(TileNetwork(spec, _float_weights(folder, spec)), device, half=half)


def _fill(folder: Path, origin: EncoderOrigin, precision: Precision) -> None:
    spec = origin.spec
    if origin.weights:
        shutil.copyfile(origin.weights, folder / OWN_WEIGHTS)
        if spec.tuned:
            shutil.copyfile(origin.weights.with_name(PRETRAINING), folder / PRETRAINING)
    if precision == "int8":
        from coverslip.tile_encoders.conversion import quantise

        quantise(spec, _float_graph(folder, spec), folder / _GRAPH)
        (folder / OWN_WEIGHTS).unlink(missing_ok=True)
        content, reference = _graph_checksum(folder), _runtime(folder, spec, precision, "cpu")
    else:
        # Half precisions answer to float32, so that any device may stand in for another. Torch
        # needs no conversion, which a GPU would wait for in vain.
        content = checksum(_float_weights(folder, spec))
        reference = _in_torch(folder, spec, "cpu", half=False)
    tiles = varied_tiles(_PROBE_TILES, spec.input_size, _PROBE_SEED)
    (folder / _PROBE).write_bytes(save({"tiles": tiles, "features": reference.encode(tiles)}))
    EncoderIdentity(spec=spec, precision=precision, checksum=content).write(folder / _IDENTITY)
