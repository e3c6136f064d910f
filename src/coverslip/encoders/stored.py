"""An encoder at one precision, kept in a folder so that it gives the same numbers later.

The folder holds `encoder.json`, a few drawn tiles with their features, and any int8 graph or
weights from `pretrain`. It lives in the cache, and is copied beside the features and the models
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

from coverslip.encoders.devices import is_x86
from coverslip.encoders.lookup import (
    PRETRAINING,
    TUNED_WEIGHTS,
    EncoderOrigin,
    Pretraining,
    tuned_weights,
)
from coverslip.encoders.table import Encoder, EncoderSpec, Precision
from coverslip.errors import InputError
from coverslip.files import atomic, checksum
from coverslip.progress import Reporter
from coverslip.settings import Record, digest
from coverslip.slides.drawing import varied_tiles

_IDENTITY, _PROBE, _GRAPH, _GRAPH_WEIGHTS = (
    "encoder.json",
    "probe.safetensors",
    "graph.xml",
    "graph.bin",
)
# Raise this when a change to conversion or to drawing should replace what users have cached.
_PREPARATION = 1
_PROBE_TILES, _PROBE_SEED = 3, 1
# Relative error. Another CPU's rounding stays well below it, and int8 against float is well above.
_PROBE_TOLERANCE = 0.025
# The trial of int8, and each magnification, use copies of one graph. It is compiled once.
_last_int8: dict[tuple[str, ...], Encoder] = {}


class EncoderIdentity(Record):
    """Features are interchangeable only when this is equal."""

    spec: EncoderSpec
    precision: Precision
    checksum: str
    """Of the int8 graph's weights, or else of the published ones."""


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
                f"Preparing {spec.name} in {precision}. This happens once on a computer, takes "
                "about a minute, and may download the weights."
            )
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
        content = tuple(checksum(self.folder / name) for name in (_GRAPH, _GRAPH_WEIGHTS, _PROBE))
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
        except SafetensorError as error:
            raise InputError(f"{self.folder / _PROBE} is damaged. Copy it again.") from error
        difference = encoder.encode(probe["tiles"]) - probe["features"]
        drift = np.linalg.norm(difference) / np.linalg.norm(probe["features"])
        if not drift <= _PROBE_TOLERANCE:
            raise InputError(
                f"On this computer the encoder in {self.folder} is {drift:.0%} off the features "
                "stored with it, so results would be wrong. Copy the folder again, or embed and "
                "train afresh here."
            )
        return encoder


def _cache(spec: EncoderSpec) -> Path:
    root = os.environ.get("COVERSLIP_CACHE") or platformdirs.user_cache_path("coverslip")
    return Path(root) / "encoders" / digest(spec, _PREPARATION)


def _float_weights(folder: Path, spec: EncoderSpec) -> Path:
    from coverslip.encoders.network import fetch_weights

    if not spec.tuned:
        return fetch_weights(spec.weights)
    return tuned_weights(folder, spec)


def _float_graph(stored: Path, spec: EncoderSpec) -> Path:
    """Float graphs stay in the cache: they are large, and can be made again from the weights."""
    folder = _cache(spec) / "graph"
    if not folder.exists():
        from coverslip.encoders.conversion import export

        with atomic(folder) as draft:
            draft.mkdir()
            export(spec, _float_weights(stored, spec), draft / _GRAPH)
    return folder / _GRAPH


def _runtime(folder: Path, spec: EncoderSpec, precision: Precision, device: str) -> Encoder:
    if precision == "int8" or (device == "cpu" and is_x86()):
        from coverslip.encoders.openvino_runtime import OpenVinoEncoder

        return OpenVinoEncoder(
            folder / _GRAPH if precision == "int8" else _float_graph(folder, spec)
        )

    from coverslip.encoders.network import TileNetwork
    from coverslip.encoders.torch_runtime import TorchEncoder

    # Most CPUs have no float16 arithmetic. Float32 stands in, and must pass the same check.
    network = TileNetwork(spec, _float_weights(folder, spec))
    return TorchEncoder(network, device, half=precision == "float16" and device != "cpu")


def _fill(folder: Path, origin: EncoderOrigin, precision: Precision) -> None:
    spec = origin.spec
    if origin.folder:
        for name in (PRETRAINING, TUNED_WEIGHTS):
            shutil.copyfile(origin.folder / name, folder / name)
    weights = _float_weights(folder, spec)
    if precision == "int8":
        from coverslip.encoders.conversion import quantise

        quantise(spec, _float_graph(folder, spec), folder / _GRAPH)
        (folder / TUNED_WEIGHTS).unlink(missing_ok=True)
        weights = folder / _GRAPH_WEIGHTS
    tiles = varied_tiles(_PROBE_TILES, spec.input_size, _PROBE_SEED)
    features = _runtime(folder, spec, precision, "cpu").encode(tiles)
    (folder / _PROBE).write_bytes(save({"tiles": tiles, "features": features}))
    identity = EncoderIdentity(spec=spec, precision=precision, checksum=checksum(weights))
    identity.write(folder / _IDENTITY)
