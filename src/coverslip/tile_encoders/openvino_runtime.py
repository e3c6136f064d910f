"""Runs an encoder's graph with OpenVINO, on the CPU."""

import coverslip.tile_encoders.privacy  # noqa: F401  # isort: skip

import threading
from pathlib import Path

import numpy as np
import openvino

from coverslip.errors import InputError
from coverslip.machine import usable_cores
from coverslip.units import Floats, Pixels


def cpu_has_bfloat16() -> bool:
    """Whether this CPU computes it natively."""
    return "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


class OpenVinoEncoder:
    """Each core computes a tile at a time, which stays in that core's cache.

    A batch is queued whole, so that no core waits for Python between two tiles.
    """

    batch_size = 8

    def __init__(self, graph: Path | openvino.Model, *, bfloat16: bool = False) -> None:
        """`bfloat16` counts only where the CPU has it."""
        settings = {
            "NUM_STREAMS": usable_cores(),
            "INFERENCE_NUM_THREADS": usable_cores(),
            "ENABLE_HYPER_THREADING": True,
            "ENABLE_CPU_PINNING": False,
            # Left alone, OpenVINO uses bfloat16 or float16 on the CPUs that have them.
            "INFERENCE_PRECISION_HINT": "bf16" if bfloat16 and cpu_has_bfloat16() else "f32",
        }
        try:
            model = openvino.Core().read_model(graph) if isinstance(graph, Path) else graph
        except RuntimeError as error:
            raise InputError(f"{graph} is damaged. Delete its folder, and run again.") from error
        self._compiled = openvino.Core().compile_model(model, "CPU", settings)
        self._of_thread = threading.local()
        # OpenVINO deadlocks if the first call of a process comes from two threads at once.
        self.encode(np.zeros(tuple(self._compiled.input().shape), np.uint8))

    def encode(self, tiles: Pixels) -> Floats:
        """Features of RGB tiles."""
        kept = vars(self._of_thread).setdefault("requests", [])
        kept += [self._compiled.create_infer_request() for _ in tiles[len(kept) :]]
        requests = kept[: len(tiles)]
        for request, tile in zip(requests, tiles, strict=True):
            request.start_async(tile[None])
        for request in requests:
            request.wait()
        return np.concatenate([request.get_output_tensor().data for request in requests])
