"""Finding slides, or feature files, under the paths that a user gives."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from coverslip.errors import InputError, SlideError
from coverslip.files import OUTPUT_MARKER
from coverslip.slides.names import SLIDE_SUFFIXES, slide_name
from coverslip.slides.openslide_reader import OpenSlideReader
from coverslip.units import AnyPath

Inputs: TypeAlias = AnyPath | Sequence[AnyPath]
_SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir"}


def as_paths(inputs: Inputs) -> list[Path]:
    """One path or several."""
    return (
        [Path(inputs)] if isinstance(inputs, str | os.PathLike) else [Path(one) for one in inputs]
    )


def find_files(inputs: Sequence[Path], suffixes: tuple[str, ...]) -> list[Path]:
    """Files with these endings, at any depth, leaving out hidden ones and coverslip's results."""
    found: dict[str, Path] = {}
    for given in inputs:
        if not given.exists():
            raise InputError(f"{given} does not exist. Check the path.")
        for path in _files_under(given) if given.is_dir() else [given]:
            if path.name.lower().endswith(suffixes):
                found.setdefault(os.path.abspath(path), path)  # noqa: PTH100  (links keep their names)
    return sorted(found.values())


def _files_under(root: Path) -> Iterator[Path]:
    visited = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        here = Path(folder)
        if here.resolve() in visited:
            subfolders.clear()
            continue
        visited.add(here.resolve())
        subfolders[:] = [
            name
            for name in sorted(subfolders)
            if not name.startswith(".")
            and name not in _SYSTEM_FOLDERS
            and not (here / name / OUTPUT_MARKER).exists()
        ]
        yield from (here / name for name in names if not name.startswith("."))


def by_name(named: Sequence[tuple[str, Path]]) -> dict[str, Path]:
    """Index files by slide name, refusing two with one name: a table could not tell them apart."""
    seen: dict[str, Path] = {}
    for name, path in named:
        if (other := seen.setdefault(name.casefold(), path)) != path:
            raise InputError(f"{other} and {path} are both slide '{name}'. Rename or move one.")
    return dict(sorted(named))


def find_slides(inputs: Sequence[Path]) -> dict[str, Path]:
    """Each slide's file, by the slide's name."""
    named: list[tuple[str, Path]] = []
    dicom_folders: dict[Path, list[Path]] = defaultdict(list)
    not_results = [given for given in inputs if not (given / OUTPUT_MARKER).exists()]
    for path in find_files(not_results, SLIDE_SUFFIXES):
        if path.suffix.lower() == ".dcm":
            dicom_folders[path.parent].append(path)
        else:
            named.append((slide_name(path.name), path))
    for folder, files in dicom_folders.items():
        named += _dicom_slides(folder, files)
    return by_name(named)


def _dicom_slides(folder: Path, files: list[Path]) -> list[tuple[str, Path]]:
    """One file for each series. A series that has a folder to itself takes the folder's name."""
    series: dict[str | None, Path] = {}
    for path in sorted(files, key=lambda path: -path.stat().st_size):
        try:
            with OpenSlideReader(path) as slide:
                series.setdefault(slide.series, path)
        except SlideError:
            series.setdefault(str(path), path)
    if len(series) == 1 and len(files) > 1:
        return [(folder.resolve().name, path) for path in series.values()]
    return [(slide_name(path.name), path) for path in series.values()]
