"""DICOM: which files make one slide, and a reader for those that OpenSlide refuses."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pydicom
import wsidicom
from pydicom.errors import InvalidDicomError

from coverslip.errors import SlideError
from coverslip.slides.readers.samples import as_rgb, reduced
from coverslip.slides.slide import Box, Header, Level, Slide, square_mpp
from coverslip.units import Pixels


def series_of(path: Path) -> str | None:
    """What a slide's levels, label and overview have in common, unless the file is damaged."""
    with suppress(InvalidDicomError, OSError, ValueError):
        tags = pydicom.dcmread(path, stop_before_pixels=True, specific_tags=["SeriesInstanceUID"])
        return str(tags.get("SeriesInstanceUID", "")) or None
    return None


class DicomReader(Slide):
    """Opens the series that a file belongs to, with wsidicom."""

    def __init__(self, path: Path) -> None:
        series, beside = series_of(path), sorted(path.parent.glob("[!.]*.[dD][cC][mM]"))
        try:
            self._handle = wsidicom.WsiDicom.open([f for f in beside if series_of(f) == series])
        except Exception as error:
            raise SlideError(
                "It is not a whole DICOM slide. Copy all the files of its series into one folder."
            ) from error
        stored, mpp = self._handle.pyramid.levels, self._handle.mpp
        self._numbers = [level.level for level in stored]
        levels = [
            Level(of.size.width, of.size.height, 2 ** (of.level - stored[0].level)) for of in stored
        ]
        super().__init__(Header(levels, square_mpp(mpp.width, mpp.height), "DICOM pixel spacing"))

    def read_reduced(self, level: int, reduction: int, box: Box) -> Pixels:
        """Read at the level's full size, and then average pixels."""
        left, top, width, height = (length * reduction for length in box)
        whole = self.levels[level]
        size = (min(width, whole.width - left), min(height, whole.height - top))
        region = self._handle.read_region((left, top), self._numbers[level], size, as_array=True)
        return reduced(as_rgb(np.atleast_3d(region), 8 * region.itemsize), reduction)

    def close(self) -> None:
        """Release the files."""
        self._handle.close()
