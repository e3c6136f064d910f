"""What a feature file holds: ours, or CLAM's, TRIDENT's, STAMP's or Slideflow's."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from coverslip.errors import SlideError
from coverslip.features.identity import ForeignIdentity, Provenance
from coverslip.features.layout import Layout, usual_step
from coverslip.features.matrix import Matrix
from coverslip.settings import NEWER, is_newer
from coverslip.slides.slide import MAX_SIDE
from coverslip.units import SlidePixels

PROVENANCE_ATTRIBUTE = "coverslip"


@dataclass(frozen=True)
class Contents:
    """A file's features, and all that is known of them."""

    matrix: Matrix
    layout: Layout | None = None
    provenance: Provenance | None = None
    foreign: ForeignIdentity = ForeignIdentity()  # noqa: RUF009


def read_contents(path: Path) -> Contents:
    """Raise `SlideError` if the file cannot be used."""
    if path.suffix.lower() == ".pt":
        return _of_torch(Matrix.in_torch(path))
    try:
        with h5py.File(path, locking=False) as file:
            dataset = file.get("features", file.get("feats"))
            if not isinstance(dataset, h5py.Dataset):
                raise SlideError("It has no dataset called 'features' or 'feats'.")
            matrix = Matrix.in_hdf5(path, dataset)
            if not all(matrix.shape):
                return Contents(matrix)
            if PROVENANCE_ATTRIBUTE in file.attrs:
                return _ours(matrix, file)
            if "feats" in file:
                return _of_stamp(matrix, file)
            return _of_clam_or_trident(matrix, file, dataset)
    except OSError as error:
        raise SlideError("It is not a whole HDF5 file. Copy or embed it again.") from error


def _coords(values: h5py.Dataset | NDArray[Any] | None, matrix: Matrix) -> NDArray[Any] | None:
    if values is None:
        return None
    if values.shape != (tiles := matrix.shape[0], 2):
        raise SlideError(f"It has {tiles:,} tiles, but its 'coords' have shape {values.shape}.")
    coords = np.asarray(values)
    if not (np.abs(coords.astype(float)) <= MAX_SIDE).all():
        raise SlideError("Its 'coords' lie outside any slide, so it is damaged. Copy it again.")
    return coords


def _text(attributes: Mapping[str, object], *keys: str) -> str:
    value = next((attributes[key] for key in keys if key in attributes), "")
    return value.decode() if isinstance(value, bytes) else str(value)


def _length(attributes: Mapping[str, Any], *keys: str) -> float | None:
    length = float(next((attributes[key] for key in keys if key in attributes), 0))
    return length if 0 < length <= MAX_SIDE else None


def _ours(matrix: Matrix, file: h5py.File) -> Contents:
    try:
        made = Provenance.model_validate_json(file.attrs[PROVENANCE_ATTRIBUTE])
    except ValidationError as error:
        reason = f"It {NEWER}" if is_newer(error) else "It is damaged. Embed the slide again."
        raise SlideError(reason) from error
    coords, side = np.asarray(_coords(file["coords"], matrix), np.int64), made.tile_side
    step = made.identity.tiling.step(side)
    layout = Layout(coords, side, made.width, made.height, step, made.origin, made.mpp)
    return Contents(matrix, layout, made)


def _of_clam_or_trident(matrix: Matrix, file: h5py.File, features: h5py.Dataset) -> Contents:
    whole, stated = features.ndim == 1, dict(file["coords"].attrs) if "coords" in file else {}
    foreign = ForeignIdentity(of_whole_slide=whole)
    if "target_magnification" in stated or "savetodir" in features.attrs:
        size, scale = (_length(stated, key) for key in ("patch_size", "target_magnification"))
        foreign = ForeignIdentity(
            tool="TRIDENT",
            encoder=_text(features.attrs, "encoder"),
            tiles=f"{size:g} px tiles at {scale:g}x" if size and scale else "",
            of_whole_slide=whole,
        )
    # TRIDENT keeps the tiles' coordinates beside a vector for the whole slide.
    if whole or (coords := _coords(file.get("coords"), matrix)) is None:
        return Contents(matrix, foreign=foreign)
    layout = Layout.around(coords, _length(stated, "patch_size_level0") or _side_in_clam(matrix))
    width, height = (_length(stated, f"level0_{axis}") for axis in ("width", "height"))
    if width and height:
        layout = replace(layout, width=SlidePixels(int(width)), height=SlidePixels(int(height)))
    return Contents(matrix, layout, foreign=foreign)


def _beside(matrix: Matrix, folder: str) -> Path | None:
    """The same slide's file in another of CLAM's folders."""
    path = matrix.path.parent.parent / folder / f"{matrix.path.stem}.h5"
    return path if path.is_file() else None


def _side_in_clam(matrix: Matrix) -> float | None:
    if not (patches := _beside(matrix, "patches")):
        return None
    with h5py.File(patches, locking=False) as file:
        stated = file["coords"].attrs
        return (_length(stated, "patch_size") or 0) * float(np.max(stated.get("downsample", 1)))


def _of_stamp(matrix: Matrix, file: h5py.File) -> Contents:
    stated = file.attrs
    whole = _text(stated, "feat_type") in {"slide", "patient"} or file["feats"].ndim == 1
    side = _length(stated, "tile_size_um", "tile_size")
    foreign = ForeignIdentity(
        tool="STAMP",
        # The name may end in a digest of STAMP's own code, which changes with each release.
        encoder=re.sub(r"-[0-9a-f]{8}$", "", _text(stated, "encoder", "extractor")),
        tiles=f"{side:g} micron tiles" if side else "",
        of_whole_slide=whole,
    )
    # Version 1 states no unit, and nothing tells whether it holds (x, y) or (y, x).
    if whole or _text(stated, "unit") != "um" or "coords" not in file:
        return Contents(matrix, foreign=foreign)
    layout = Layout.around(np.asarray(_coords(file["coords"], matrix)), side)
    return Contents(matrix, replace(layout, unit="microns", mpp=1), foreign=foreign)


def _of_torch(matrix: Matrix) -> Contents:
    path = matrix.path
    if not all(matrix.shape):
        return Contents(matrix)
    if (config := path.with_name("bags_config.json")).is_file():
        return _of_slideflow(matrix, json.loads(config.read_bytes()))
    if with_coords := _beside(matrix, "h5_files") or _beside(matrix, "patches"):
        with h5py.File(with_coords, locking=False) as file:
            coords = np.asarray(_coords(file["coords"], matrix))
        return Contents(matrix, Layout.around(coords, _side_in_clam(matrix)))
    return Contents(matrix, _slideflow_layout(matrix))


def _of_slideflow(matrix: Matrix, config: Mapping[str, Any]) -> Contents:
    extractor, normaliser = config.get("extractor") or {}, config.get("normalizer") or {}
    parts = [str(extractor.get("class", "")).rpartition(".")[2], normaliser.get("method")]
    parts += [value for value in (extractor.get("kwargs") or {}).values() if _is_a_name(value)]
    scale = config.get("tile_um")
    foreign = ForeignIdentity(
        tool="Slideflow",
        encoder=" ".join(filter(None, parts)),
        tiles=f"{config.get('tile_px')} px tiles "
        + (f"at {scale}" if isinstance(scale, str) else f"of {scale} microns"),
    )
    return Contents(matrix, _slideflow_layout(matrix), foreign=foreign)


def _is_a_name(value: object) -> bool:
    """A path must not get into a model."""
    return isinstance(value, str) and bool(re.fullmatch(r"[\w.-]+", value))


def _slideflow_layout(matrix: Matrix) -> Layout | None:
    """Its index holds the tiles' centres."""
    for suffix in (".index.npz", ".index.npy"):
        if (index := matrix.path.with_suffix(suffix)).is_file():
            stored = np.load(index, allow_pickle=False)
            values = stored if isinstance(stored, np.ndarray) else stored["arr_0"]
            centres = np.asarray(_coords(values, matrix), np.int64)
            side = usual_step(centres)
            return Layout.around(centres - side // 2, side) if side else None
    return None
