"""The feature store: a folder for each identity, with its encoder and a file for each slide."""

import io
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import h5py
import numpy as np

from coverslip.errors import InputError, SlideError
from coverslip.features.formats import PROVENANCE_ATTRIBUTE, read_contents
from coverslip.features.identity import FeatureIdentity, Provenance
from coverslip.files import atomic, sweep
from coverslip.isolation import isolated
from coverslip.settings import digest
from coverslip.slides.grid import TileGrid
from coverslip.slides.source import SlideSource
from coverslip.slides.tiling import Tiling
from coverslip.tile_encoders.stored import StoredEncoder
from coverslip.units import Floats

_IDENTITY, _ENCODER = "identity.json", "encoder"


class _OvertakenError(Exception):
    """Another run finished the slide first. Its file stands, since it may be in use."""


@dataclass(frozen=True)
class FeatureStore:
    """The features of one identity."""

    folder: Path
    identity: FeatureIdentity

    @classmethod
    def at(cls, folder: Path) -> Self | None:
        """The store in this folder, if it is one."""
        if not (folder / _IDENTITY).exists():
            return None
        return cls(folder, FeatureIdentity.read(folder / _IDENTITY))

    @classmethod
    def all_under(cls, root: Path) -> list[Self]:
        """The stores that earlier work left in `root`."""
        folders = sorted(path for path in root.glob("[!.]*") if path.is_dir())
        return [store for folder in folders if (store := cls.at(folder))]

    @classmethod
    def open(cls, root: Path, tiling: Tiling, encoder: StoredEncoder) -> Self:
        """The store for this tiling and encoder, made if there is none."""
        identity = FeatureIdentity(tiling=tiling, encoder=encoder.identity)
        sweep(root)
        for store in cls.all_under(root):
            if store.identity == identity:
                sweep(store.folder)
                return store
        spec, precision = encoder.identity.spec, encoder.identity.precision
        name = f"{tiling.magnification:g}x_{tiling.tile_size}px_{spec.name}_{precision}"
        name += "" if tiling.stain == "none" else f"_{tiling.stain}"
        name += f"_{tiling.max_tiles}_tiles" if tiling.max_tiles else ""
        name += "_annotated" if tiling.selects else ""
        folder = root / (f"{name}_over_{tiling.parents_of:g}x" if tiling.parents_of else name)
        if folder.exists():
            folder = folder.with_name(f"{folder.name}_{digest(identity)[:8]}")
        with atomic(folder) as draft:
            encoder.copy_to(draft / _ENCODER)
            identity.write(draft / _IDENTITY)
        if (made := cls.at(folder)) is None or made.identity != identity:
            raise InputError(f"{folder} holds other files. Choose another folder for the features.")
        return made

    @property
    def encoder(self) -> StoredEncoder:
        """The encoder that made these features, and that makes any more."""
        return StoredEncoder.read(self.folder / _ENCODER)

    def beside(self, tiling: Tiling) -> Self | None:
        """The neighbouring store of the same encoder at another tiling, if there is one."""
        wanted = self.identity.model_copy(update={"tiling": tiling})
        neighbours = self.all_under(self.folder.resolve().parent)
        return next((store for store in neighbours if store.identity == wanted), None)

    def path(self, slide_name: str) -> Path:
        """Where a slide's features go."""
        return self.folder / f"{slide_name}.h5"

    def finished_tiles(self, source: SlideSource) -> int | None:
        """How many tiles are stored for this very slide, or None if it has to be encoded."""
        with suppress(SlideError):
            if (path := self.path(source.name)).exists():
                stored, tiles = isolated(_provenance_and_tiles, path.absolute())
                return tiles if stored == self._provenance(source) else None
        return None

    def write(
        self, source: SlideSource, grid: TileGrid, thumbnail: bytes, batches: Iterable[Floats]
    ) -> None:
        """Save features as they arrive. If `batches` raises, nothing is left behind."""
        with suppress(_OvertakenError), atomic(self.path(source.name)) as draft:
            header, offset = self._header(source, grid, thumbnail)
            # HDF5 does not survive a failed write, so Python does all the writing.
            with draft.open("wb") as file:
                file.write(header)
                file.seek(offset)
                for batch in batches:
                    file.write(np.asarray(batch, "<f4").tobytes())
            if self.finished_tiles(source):
                raise _OvertakenError

    def _header(self, source: SlideSource, grid: TileGrid, thumbnail: bytes) -> tuple[bytes, int]:
        """A file whose features come last and are yet to be written, and where they start."""
        spec, tiling, image = self.identity.encoder.spec, self.identity.tiling, io.BytesIO()
        with h5py.File(image, "w") as file:
            file.attrs[PROVENANCE_ATTRIBUTE] = self._provenance(source).model_dump_json()
            file["thumbnail"] = np.frombuffer(thumbnail, np.uint8)
            file["coords"] = grid.coords
            features = file.create_dataset("features", (len(grid.coords), spec.width), "<f4")
            # These attributes are the ones that code written for TRIDENT looks for.
            features.attrs.update(encoder=spec.name, name=source.name)
            file["coords"].attrs.update(
                name=source.name,
                overlap=tiling.tile_size - (tiling.stride or tiling.tile_size),
                patch_size=tiling.tile_size,
                patch_size_level0=grid.side,
                target_magnification=tiling.magnification,
                level0_magnification=tiling.magnification * grid.side / tiling.tile_size,
                level0_width=source.width,
                level0_height=source.height,
            )
            # The first write gives the features their place.
            features[0, 0] = 0
            offset = features.id.get_offset()
        return image.getvalue(), offset

    def _provenance(self, source: SlideSource) -> Provenance:
        return Provenance(
            identity=self.identity,
            slide_fingerprint=source.fingerprint,
            mpp=source.mpp,
            width=source.width,
            height=source.height,
            tile_side=self.identity.tiling.side_on(source.mpp),
            origin=source.origin,
            selection=source.selection,
        )


def _provenance_and_tiles(path: Path) -> tuple[Provenance | None, int]:
    contents = read_contents(path)
    return contents.provenance, contents.matrix.shape[0]
