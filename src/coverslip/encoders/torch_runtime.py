"""Runs an encoder with torch: on a GPU, and on CPUs other than x86."""

import threading

import torch

from coverslip.encoders.network import TileNetwork
from coverslip.units import Floats, Pixels


class TorchEncoder:
    """One thread computes at a time, while the others read tiles."""

    def __init__(self, network: TileNetwork, device: str, *, half: bool) -> None:
        self.batch_size = 8 if device == "cpu" else 64
        self._device = device
        self._network = network.to(  # type: ignore[call-overload]
            device, torch.float16 if half else torch.float32, memory_format=torch.channels_last
        )
        self._turn = threading.Lock()

    def encode(self, tiles: Pixels) -> Floats:
        """Features of RGB tiles."""
        # cuDNN would otherwise compute float32 with TensorFloat's shorter mantissa.
        exact = torch.backends.cudnn.flags(enabled=True, allow_tf32=False)
        with self._turn, torch.inference_mode(), exact:
            features: Floats = self._network(torch.tensor(tiles).to(self._device)).cpu().numpy()
        return features
