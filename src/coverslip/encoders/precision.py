"""Choosing one precision for a whole cohort."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from coverslip.encoders.devices import is_x86
from coverslip.encoders.lookup import EncoderOrigin
from coverslip.encoders.stored import StoredEncoder
from coverslip.encoders.table import Precision
from coverslip.jobs import in_threads
from coverslip.progress import Reporter
from coverslip.units import Floats, Pixels

MIN_AGREEMENT = 0.99


def cosines(first: Floats, second: Floats) -> Floats:
    """The cosine between matching rows."""
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return np.asarray((first * second).sum(axis=1) / lengths)


def choose_precision(
    origin: EncoderOrigin,
    requested: Precision | Literal["auto"],
    device: str,
    sample: Callable[[], list[Pixels]],
    reporter: Reporter,
) -> StoredEncoder:
    """The fastest precision for the device. Int8 must agree with float32 on a sample of tiles."""
    if requested != "auto":
        return StoredEncoder.prepare(origin, requested, reporter)
    if device != "cpu" or not is_x86():
        return StoredEncoder.prepare(origin, "float32" if device == "cpu" else "float16", reporter)

    quantised = StoredEncoder.prepare(origin, "int8", reporter)
    exact = StoredEncoder.prepare(origin, "float32", Reporter(quiet=True))
    batches = sample()
    if not batches:
        return quantised
    tiles = np.concatenate(batches)
    encoded = in_threads(lambda start: start(device).encode(tiles), [quantised.start, exact.load])
    agreement = cosines(*encoded).mean()
    if agreement >= MIN_AGREEMENT:
        reporter.say(f"Using int8, which matches float32 on these slides (cosine {agreement:.3f}).")
        return quantised
    reporter.warn(f"Using float32: int8 strays from it on these slides (cosine {agreement:.3f}).")
    return exact
