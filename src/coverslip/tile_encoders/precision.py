"""Choosing one precision for a whole cohort."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from coverslip.jobs import in_threads
from coverslip.progress import Reporter
from coverslip.tile_encoders.devices import is_here, is_x86
from coverslip.tile_encoders.lookup import EncoderOrigin
from coverslip.tile_encoders.spec import Encoder, Precision
from coverslip.tile_encoders.stored import DriftError, StoredEncoder
from coverslip.units import Floats, Pixels

MIN_AGREEMENT = 0.99


def cosines(first: Floats, second: Floats) -> Floats:
    """The cosine between matching rows."""
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return np.asarray((first * second).sum(axis=1) / lengths)


def quick_precisions(device: str) -> list[Precision]:
    """Those that beat float32 on this device, the fastest first."""
    if device != "cpu":
        return ["float16"]
    if not is_x86():
        return []
    from coverslip.tile_encoders.openvino_runtime import cpu_has_bfloat16

    return ["int8", "bfloat16"] if cpu_has_bfloat16() else ["int8"]


def choose_precision(
    origin: EncoderOrigin,
    requested: Precision | Literal["auto"],
    device: str,
    sample: Callable[[], list[Pixels]],
    reporter: Reporter,
) -> StoredEncoder:
    """The fastest precision that agrees with float32 on a sample of the cohort's tiles."""
    if requested != "auto":
        return StoredEncoder.prepare(origin, requested, reporter)
    expected = None
    for precision in quick_precisions(device):
        quick = StoredEncoder.prepare(origin, precision, reporter)
        exact = StoredEncoder.prepare(origin, "float32", Reporter(quiet=True))
        # A cluster's GPUs each check themselves against the stored tiles.
        if not is_here(device) or not (batches := sample()):
            return quick
        if expected is None:
            expected = _encode(exact.load(device), batches)
        try:
            agreement = cosines(_encode(quick.start(device), batches), expected).mean()
        except DriftError:
            agreement = 0
        if agreement >= MIN_AGREEMENT:
            reporter.say(
                f"Using {precision}, which matches float32 on these slides (cosine "
                f"{agreement:.3f})."
            )
            return quick
        reporter.warn(f"Not using {precision}: it strays on these slides (cosine {agreement:.3f}).")
    return StoredEncoder.prepare(origin, "float32", reporter)


def _encode(encoder: Encoder, batches: list[Pixels]) -> Floats:
    return np.concatenate(list(in_threads(encoder.encode, np.concatenate(batches)[:, None])))
