"""Reading a feature file: ours, or any HDF5 file with a `features` matrix."""

import hashlib
import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import h5py
import numpy as np
import psutil
from PIL import Image
from pydantic import ValidationError

from coverslip.errors import SlideError
from coverslip.features.identity import FeatureKind, Provenance
from coverslip.features.store import PROVENANCE_ATTRIBUTE
from coverslip.settings import digest
from coverslip.slides.source import SlideSource
from coverslip.slides.tiling import TileGrid, Tiling
from coverslip.units import Floats, Integers, SlidePixels

MAX_VALUES = 2_000_000_000


@dataclass(frozen=True)
class Layout:
    """Where a slide's tiles lie."""

    coords: Integers
    """Top-left corners (x, y) in level-0 pixels."""
    side: SlidePixels
    width: SlidePixels
    height: SlidePixels
    step: SlidePixels
    """From one tile to the next. It is less than the side where tiles overlap."""
    origin: tuple[int, int] = (0, 0)
    """Of the slide's bounds, where that is known."""
    mpp: float | None = None

    @property
    def grid(self) -> TileGrid:
        """The tiles, to be read."""
        return TileGrid(self.coords, self.side)

    def parents_in(self, coarse: "Layout") -> Integers:
        """For each tile, the position of the tile of `coarse` that holds it."""
        position = {corner: at for at, corner in enumerate(map(tuple, coarse.coords.tolist()))}
        corners = (self.coords // coarse.side * coarse.side).tolist()
        return np.array([position[tuple(corner)] for corner in corners])


@dataclass(frozen=True, eq=False)
class Bag:
    """One slide's tiles. Their features are in memory if there was room, else read when needed.

    Tiles are in reading order, or else sorted by value, so a file's own order never matters.
    """

    name: str
    path: Path
    rows: Integers
    """Each tile's row in the file."""
    mean: Floats
    variance: Floats
    fingerprint: str
    """Of the slide where that is known, else of the features."""
    layout: Layout | None = None
    provenance: Provenance | None = None
    kept: Floats | None = None
    jpeg: bytes | None = None
    """The thumbnail of a bag that has no file."""

    @classmethod
    def without_features(
        cls, source: SlideSource, grid: TileGrid, tiling: Tiling, jpeg: bytes
    ) -> Self:
        """The tiles of a slide, for methods that read only pixels."""
        size, step = (source.width, source.height), tiling.step(grid.side)
        layout = Layout(grid.coords, grid.side, *size, step, source.origin, source.mpp)
        bag = cls.of(source.name, source.path, np.empty((len(grid.coords), 0), np.float32), layout)
        return replace(bag, fingerprint=source.fingerprint, jpeg=jpeg)

    @classmethod
    def of(
        cls,
        name: str,
        path: Path,
        features: Floats,
        layout: Layout | None,
        provenance: Provenance | None = None,
    ) -> Self:
        """The bag of a file's contents, held in memory."""
        rows = np.lexsort(layout.coords.T if layout else (features[:, 0], features.sum(axis=1)))
        features = features[rows]
        return cls(
            name,
            path,
            rows,
            features.mean(axis=0, dtype=np.float64),
            features.var(axis=0),
            provenance.slide_fingerprint if provenance else _fingerprint(features),
            replace(layout, coords=layout.coords[rows]) if layout else None,
            provenance,
            features,
        )

    def holding(self, features: Floats) -> Self:
        """The same tiles with other features."""
        return self.of(self.name, self.path, features, self.layout, self.provenance)

    @property
    def tiles(self) -> int:
        """The number of tiles."""
        return len(self.rows)

    @property
    def kind(self) -> FeatureKind:
        """Bags mix only when this is equal."""
        identity = self.provenance.identity if self.provenance else None
        return FeatureKind(width=len(self.mean), identity=identity)

    @property
    def signature(self) -> str:
        """Changes whenever the features do."""
        return digest(self.fingerprint, self.kind, self.mean.tobytes())

    def features(self) -> Floats:
        """Shaped (tiles, width), as float32."""
        if self.kept is not None:
            return self.kept
        with h5py.File(self.path, locking=False) as file:
            return _read_features(file)[self.rows]

    def thumbnail(self) -> Image.Image | None:
        """A picture that spans the slide, where the file has one."""
        if not self.provenance:
            return Image.open(io.BytesIO(self.jpeg)) if self.jpeg else None
        with h5py.File(self.path, locking=False) as file:
            return Image.open(io.BytesIO(file["thumbnail"][:].tobytes()))


class BagReader:
    """Reads and checks a cohort's files, keeping their features while half of memory is free."""

    def __init__(self) -> None:
        self._room = psutil.virtual_memory().available // 2

    def read(self, name: str, path: Path) -> Bag:
        """Raise `SlideError` if the file cannot be used."""
        try:
            with h5py.File(path, locking=False) as file:
                features = _read_features(file)
                text = file.attrs.get(PROVENANCE_ATTRIBUTE)
                provenance = Provenance.model_validate_json(text) if text else None
                layout = _read_layout(file, len(features), provenance)
        except ValidationError as error:
            raise SlideError("A newer coverslip wrote it. Upgrade to read it.") from error
        except OSError as error:
            raise SlideError("It is not a whole HDF5 file. Copy or embed it again.") from error
        if not np.isfinite(features).all():
            raise SlideError("Some of its features are not finite numbers. Embed the slide again.")
        bag = Bag.of(name, path, features, layout, provenance)
        self._room -= features.nbytes
        return bag if self._room > 0 else replace(bag, kept=None)


def _fingerprint(features: Floats) -> str:
    return hashlib.sha256(features[:: max(1, len(features) // 64)].tobytes()).hexdigest()[:32]


def _read_features(file: h5py.File) -> Floats:
    dataset = file.get("features")
    if not isinstance(dataset, h5py.Dataset) or dataset.dtype.kind not in "fiu":
        raise SlideError("It has no numeric dataset called 'features'.")
    if dataset.ndim != 2 or not dataset.size:
        raise SlideError(f"Its 'features' have shape {dataset.shape}, not a row for each tile.")
    if dataset.size > MAX_VALUES:
        raise SlideError(f"It holds {dataset.size:,} values, and the limit is {MAX_VALUES:,}.")
    return np.asarray(dataset[:], np.float32)


def _read_layout(file: h5py.File, tiles: int, provenance: Provenance | None) -> Layout | None:
    dataset = file.get("coords")
    if not isinstance(dataset, h5py.Dataset):
        return None
    if dataset.shape != (tiles, 2):
        raise SlideError(f"It has {tiles:,} tiles, but its 'coords' have shape {dataset.shape}.")
    coords = np.asarray(dataset[:], np.int64)
    if provenance:
        side, size = provenance.tile_side, (provenance.width, provenance.height)
        step = provenance.identity.tiling.step(side)
        return Layout(coords, side, *size, step, provenance.origin, provenance.mpp)
    # Other tools' files may not state a tile's side, but their usual step between tiles shows it.
    steps = np.concatenate(
        [np.diff(coords[np.lexsort(keys)], axis=0) for keys in (coords.T, coords.T[::-1])]
    )
    in_line = np.abs(steps[(steps == 0).sum(axis=1) == 1]).max(axis=1, initial=0)
    lengths, counts = np.unique(in_line, return_counts=True)
    side = SlidePixels(int(lengths[counts.argmax()]) if len(lengths) else 256)
    coords -= np.minimum(coords.min(axis=0), 0)
    width, height = (SlidePixels(int(far + side)) for far in coords.max(axis=0))
    return Layout(coords, side, width, height, step=side)
