"""One slide's tiles and their features."""

import hashlib
import io
import threading
import weakref
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import h5py
import numpy as np
from PIL import Image

from coverslip.errors import SlideError
from coverslip.features.formats import read_contents
from coverslip.features.identity import FeatureKind, ForeignIdentity, Provenance
from coverslip.features.layout import Layout
from coverslip.features.matrix import Matrix
from coverslip.isolation import isolated
from coverslip.machine import usable_memory
from coverslip.settings import digest
from coverslip.slides.grid import TileGrid
from coverslip.slides.source import SlideSource
from coverslip.slides.tiling import Tiling
from coverslip.units import Floats, Integers

# This many tiles stay in a core's cache while they are measured.
_BLOCK = 512
_LARGEST_FEATURE = 1e12
# Networks and the report need about this much, whatever the features take.
_WORKING_BYTES = 1_500_000_000


@dataclass(frozen=True, eq=False)
class Bag:
    """Tiles are in reading order, or else sorted by value, so a file's own order never matters."""

    name: str
    path: Path
    rows: Integers
    """Each tile's row in the file."""
    mean: Floats
    variance: Floats
    ends: Floats
    """Each feature's highest value and its lowest, (2, width)."""
    unusual: Integers
    """The tiles that lie furthest from the slide's mean, the furthest first."""
    fingerprint: str
    """Of the slide where that is known, else of the features."""
    stored: Matrix | Floats
    """In a file, or in memory and in the tiles' order."""
    layout: Layout | None = None
    provenance: Provenance | None = None
    foreign: ForeignIdentity = field(default_factory=ForeignIdentity)
    jpeg: bytes | None = None
    """A picture that spans the slide, where its file has none."""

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
        matrix: Matrix | None = None,
    ) -> Self:
        """The bag of these features, which stay in memory unless they are a file's `matrix`."""
        rows = np.lexsort(layout.coords.T if layout else (features[:, 0], features.sum(axis=1)))
        return cls(
            name,
            path,
            rows,
            *_measure(features, rows),
            provenance.slide_fingerprint if provenance else _fingerprint(features, rows),
            matrix or features[rows],
            replace(layout, coords=layout.coords[rows]) if layout else None,
            provenance,
        )

    def holding(self, features: Floats) -> Self:
        """The same tiles with other features."""
        return self.of(self.name, self.path, features, self.layout, self.provenance)

    def on_slide(self, source: SlideSource, jpeg: bytes) -> Self:
        """Another tool's tiles, placed on their slide."""
        assert self.layout
        layout = self.layout.in_pixels(source.mpp)
        if (layout.coords >= (source.width, source.height)).any():
            raise SlideError("Its features' tiles lie outside it, so they are another slide's.")
        size = {"width": source.width, "height": source.height}
        placed = replace(layout, origin=source.origin, mpp=source.mpp, **size)  # type: ignore[arg-type]
        return replace(self, layout=placed, jpeg=jpeg)

    @property
    def tiles(self) -> int:
        """The number of tiles."""
        return len(self.rows)

    @property
    def kind(self) -> FeatureKind:
        """Bags mix only when this is equal."""
        identity = self.provenance.identity if self.provenance else None
        return FeatureKind(width=len(self.mean), identity=identity, foreign=self.foreign)

    @property
    def signature(self) -> str:
        """Changes whenever the features do."""
        return digest(self.fingerprint, self.kind, self.mean.tobytes())

    def features(self, tiles: Integers | slice = slice(None)) -> Floats:
        """Of these tiles, shaped (tiles, width), as float32. They must not be changed."""
        if not isinstance(self.stored, Matrix):
            return self.stored[tiles]
        if (kept := _memory.features_of(self, self.stored)) is not None:
            return kept[tiles]
        return self.stored.read(self.rows[tiles])

    def thumbnail(self) -> Image.Image | None:
        """A picture that spans the slide, where there is one."""
        jpeg = self.jpeg
        with suppress(OSError, SlideError, SyntaxError, ValueError):
            if self.provenance:
                jpeg = isolated(_stored_thumbnail, self.path.absolute())
            return Image.open(io.BytesIO(jpeg)).convert("RGB") if jpeg else None
        return None


class _Memory:
    """Keeps the features of the first bags that are used, while there is room."""

    def __init__(self) -> None:
        self._kept: weakref.WeakKeyDictionary[Bag, Floats] = weakref.WeakKeyDictionary()
        self._turned_away: weakref.WeakSet[Bag] = weakref.WeakSet()
        self._admitting, self._held = threading.Lock(), 0

    def features_of(self, bag: Bag, matrix: Matrix) -> Floats | None:
        with self._admitting:
            if bag not in self._kept and bag not in self._turned_away:
                size = 4 * matrix.shape[0] * matrix.shape[1]
                if self._held + size <= (usable_memory() + self._held - _WORKING_BYTES) // 2:
                    self._kept[bag] = matrix.read(bag.rows)
                    self._count(size)
                    weakref.finalize(bag, self._count, -size)
                else:
                    self._turned_away.add(bag)
            return self._kept.get(bag)

    def _count(self, size: int) -> None:
        self._held += size


_memory = _Memory()


def read_bag(name: str, path: Path) -> Bag | None:
    """None if it has no tile. The file is first read whole where a crash does no harm."""
    bag = isolated(_read_bag, name, path.absolute())
    return replace(bag, path=path) if bag else None


def _read_bag(name: str, path: Path) -> Bag | None:
    contents = read_contents(path)
    if not all(contents.matrix.shape):
        return None
    features = contents.matrix.read()
    bag = Bag.of(name, path, features, contents.layout, contents.provenance, contents.matrix)
    if not (np.abs(bag.ends) < _LARGEST_FEATURE).all():
        raise SlideError("Some of its features are not finite numbers. Embed the slide again.")
    return replace(bag, foreign=contents.foreign)


def _stored_thumbnail(path: Path) -> bytes:
    with h5py.File(path, locking=False) as file:
        return bytes(file["thumbnail"][:].tobytes())


def _measure(features: Floats, rows: Integers) -> tuple[Floats, Floats, Floats, Integers]:
    """The mean, the variance, the ends and the unusual tiles."""
    starts, of_blocks = range(0, len(rows), _BLOCK), []
    for start in starts:
        block = features[rows[start : start + _BLOCK]]
        of_blocks.append(
            (block.mean(axis=0, dtype=np.float64), block.var(axis=0), block.max(0), block.min(0))
        )
    means, variances, highest, lowest = map(np.array, zip(*of_blocks, strict=True))
    shares = np.diff([*starts, len(rows)]) / len(rows)
    mean = (shares[:, None] * means).sum(axis=0)
    variance = (shares[:, None] * (variances + (means - mean) ** 2)).sum(axis=0)
    centre, weights = mean.astype(np.float32), (1 / (variance + 1e-12)).astype(np.float32)
    blocks = (features[start : start + _BLOCK] - centre for start in starts)
    distances = np.concatenate([np.einsum("tf,tf,f->t", of, of, weights) for of in blocks])
    unusual = np.argsort(-distances[rows], kind="stable")[:_BLOCK]
    return mean, variance.astype(np.float32), np.stack([highest.max(0), lowest.min(0)]), unusual


def _fingerprint(features: Floats, rows: Integers) -> str:
    return hashlib.sha256(features[rows[:: max(1, len(rows) // 64)]].tobytes()).hexdigest()[:32]
