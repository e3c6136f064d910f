"""Choosing the reader for a file."""

from pathlib import Path

import openslide
import tifffile

from coverslip.errors import SlideError
from coverslip.slides.names import CLOSED_FORMATS, IMAGE_SUFFIXES
from coverslip.slides.readers.image import ImageReader
from coverslip.slides.readers.scanner import OpenSlideReader
from coverslip.slides.readers.tiff import TiffReader
from coverslip.slides.slide import Slide

_TIFF_SIGNATURES = {b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"}
# OpenSlide alone converts the colours of Aperio's other kind of JPEG 2000.
_DIRECT_IN_APERIO = {tifffile.COMPRESSION.JPEG, tifffile.COMPRESSION.APERIO_JP2000_RGB}


def open_here(path: Path) -> Slide:
    """Open a slide in this process, with the fastest reader that suits it."""
    suffix = path.suffix.lower()
    if way_out := CLOSED_FORMATS.get(suffix):
        raise SlideError(f"No open library reads {suffix} files. {way_out}")
    with path.open("rb") as file:
        is_tiff = file.read(4) in _TIFF_SIGNATURES
    if suffix in IMAGE_SUFFIXES and not is_tiff:
        return ImageReader(path)
    if suffix == ".dcm":
        return _dicom(path)
    vendor = openslide.OpenSlide.detect_format(path)
    # Other makers' TIFFs overlap, offset or pad their tiles, which only OpenSlide undoes.
    if not is_tiff or vendor not in {None, "generic-tiff", "aperio"}:
        return OpenSlideReader(path)
    try:
        return _aperio(path) if vendor == "aperio" else TiffReader(path)
    except (ValueError, LookupError, ArithmeticError) as error:
        raise SlideError(f"It is not a whole TIFF ({error}). Copy it again.") from error


def _aperio(path: Path) -> Slide:
    general = OpenSlideReader(path)
    with tifffile.TiffFile(path) as tiff:
        if tiff.pages.first.compression not in _DIRECT_IN_APERIO:
            return general
    with general:
        return TiffReader(path, general.header)


def _dicom(path: Path) -> Slide:
    try:
        return OpenSlideReader(path)
    except SlideError:
        from coverslip.slides.readers.dicom import DicomReader

        return DicomReader(path)
