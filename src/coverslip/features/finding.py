"""Telling slides from feature files, and choosing among other tools' folders."""

from collections.abc import Callable, Sequence
from pathlib import Path

from coverslip.errors import InputError
from coverslip.features.identity import FeatureIdentity
from coverslip.features.store import FeatureStore
from coverslip.slides.discovery import by_name, find_files, find_slides
from coverslip.slides.names import FEATURE_SUFFIXES, slide_name
from coverslip.wording import listing

# CLAM and TRIDENT keep coordinates and pictures in these, beside their features.
_BESIDE_FEATURES = {"patches", "masks", "stitches", "thumbnails", "contours", "visualization"}


def find_inputs(
    paths: Sequence[Path], wanted: Callable[[FeatureIdentity], bool]
) -> tuple[dict[str, Path], bool]:
    """Slides, or else the feature files of the `wanted` identity, and whether they are slides."""
    slides, files = find_slides(paths), find_files(paths, FEATURE_SUFFIXES)
    known = set(files)
    files = [f for f in files if f.parent.name != "patches" and not _repeats_h5(f, known)]
    stores = {folder: FeatureStore.at(folder) for folder in {file.parent for file in files}}
    foreign = not all(stores.values())
    if foreign and any(path.parent.name not in _BESIDE_FEATURES for path in slides.values()):
        raise InputError(
            f"{listing(paths)} holds both slides and feature files. Name a folder of one kind."
        )
    if slides and not foreign:
        return slides, True
    if not files:
        raise InputError(f"There are no slides or feature files (.h5, .pt) in {listing(paths)}.")

    identities = {store.identity for store in stores.values() if store}
    chosen = [identity for identity in identities if len(identities) == 1 or wanted(identity)]
    chosen = [identity for identity in chosen if not identity.tiling.parents_of] or chosen
    if identities and not foreign:
        files = [f for f in files if (store := stores[f.parent]) and store.identity in chosen]
    by_tool = {folder for folder in stores if folder.name.startswith(("features_", "slide_feat"))}
    if (identities and len(chosen) != 1) or len(by_tool) > 1:
        raise InputError(
            f"{listing(paths)} holds features of several kinds, which do not mix. Name one "
            f"folder: {listing(sorted(stores))}."
        )
    return by_name([(slide_name(file.name), file) for file in files]), False


def _repeats_h5(file: Path, files: set[Path]) -> bool:
    """CLAM writes each slide twice."""
    return (
        file.parent.name == "pt_files"
        and file.parent.with_name("h5_files") / f"{file.stem}.h5" in files
    )
