"""Finding slides, or feature files, under the paths that a user gives."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from coverslip.errors import InputError
from coverslip.files import OUTPUT_MARKER
from coverslip.slides.companions import companions, dicom_series
from coverslip.slides.names import SLIDE_SUFFIXES, slide_name
from coverslip.slides.walking import Inputs, files_under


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
        for path in files_under(given) if given.is_dir() else [given]:
            if path.name.lower().endswith(suffixes):
                found.setdefault(os.path.abspath(path), path)  # noqa: PTH100  (links keep their names)
    return sorted(found.values())


def by_name(named: Sequence[tuple[str, Path]]) -> dict[str, Path]:
    """Index files by slide name, refusing two with one name: a table could not tell them apart."""
    seen: dict[str, Path] = {}
    for name, path in named:
        if (other := seen.setdefault(name.casefold(), path)) != path:
            raise InputError(f"{other} and {path} are both slide '{name}'. Rename or move one.")
    return dict(sorted(named))


def find_slides(inputs: Sequence[Path]) -> dict[str, Path]:
    """Each slide's file, by the slide's name. A slide of several files counts once."""
    not_results = [given for given in inputs if not (given / OUTPUT_MARKER).exists()]
    files = find_files(not_results, SLIDE_SUFFIXES)
    dicom = [path for path in files if path.suffix.lower() == ".dcm"]
    parts = {*dicom, *(part for path in files for part in companions(path))}
    named = [(slide_name(path.name), path) for path in files if path not in parts]
    all_series = dicom_series(dicom)
    in_folder = Counter(series[0].parent for series in all_series)
    for largest, *others in all_series:
        # Files of a series are named by number, so one that has a folder to itself takes its name.
        by_folder = others and in_folder[largest.parent] == 1
        named.append(
            (largest.parent.resolve().name if by_folder else slide_name(largest.name), largest)
        )
    return by_name(named)
