"""Runs an encoder with torch: on a GPU, and on CPUs other than x86."""

import threading

import numpy as np
import torch
from torch import Tensor

from coverslip.errors import InputError
from coverslip.tile_encoders.network import TileNetwork
from coverslip.units import Floats, Pixels


class TorchEncoder:
    """One thread computes at a time, while the others read tiles and pin them."""

    def __init__(self, network: TileNetwork, device: str, *, half: bool) -> None:
        self.batch_size = 8 if device == "cpu" else 64
        self._device, self._fitting = device, self.batch_size
        self._network = network.to(  # type: ignore[call-overload]
            device, torch.float16 if half else torch.float32, memory_format=torch.channels_last
        )
        self._turn = threading.Lock()

    def encode(self, tiles: Pixels) -> Floats:
        """Features of RGB tiles. If memory runs out, batches are halved from then on."""
        batch = torch.from_numpy(np.require(tiles, requirements="W"))
        if self._device.startswith("cuda"):
            batch = batch.pin_memory()
        # cuDNN would otherwise compute float32 with TensorFloat's shorter mantissa.
        exact = torch.backends.cudnn.flags(enabled=True, allow_tf32=False)
        with self._turn, torch.inference_mode(), exact:
            computed = self._compute(batch)
        # Waiting outside the turn lets the next batch queue up behind this one.
        features: Floats = computed.cpu().numpy()
        return features

    def _compute(self, batch: Tensor) -> Tensor:
        while self._fitting:
            try:
                parts = (
                    p.to(self._device, non_blocking=True) for p in torch.split(batch, self._fitting)
                )
                return torch.cat([self._network(part) for part in parts])
            except torch.OutOfMemoryError:
                self._fitting = min(self._fitting, len(batch)) // 2
        raise InputError(
            f"{self._device} has too little free memory for even one tile. Close other programs "
            "on it, or use --device cpu."
        )
