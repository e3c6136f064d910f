"""Pictures as JPEG."""

import numpy as np
import simplejpeg

from coverslip.units import Pixels


def as_jpeg(pixels: Pixels, quality: int = 85) -> bytes:
    """A picture for a page or a file."""
    return bytes(
        simplejpeg.encode_jpeg(np.ascontiguousarray(pixels), quality, colorsubsampling="420")
    )
