"""Running a trained tile network, as fast as the device allows."""

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from itertools import islice

import numpy as np
import torch
from torch import Tensor, nn

from coverslip.errors import InputError
from coverslip.jobs import in_threads
from coverslip.methods.hardware import mixed_precision, place
from coverslip.networks.grad_cam import grad_cam
from coverslip.slides.slide import resize
from coverslip.tile_encoders.devices import is_x86
from coverslip.tile_encoders.spec import Encoder
from coverslip.units import Floats, Pixels

# On a CPU, a small batch's activations stay in its cache.
_CPU_BATCH, _GPU_BATCH = 8, 128


@dataclass(frozen=True)
class TileScorer:
    """The network takes bytes, (tiles, side, side, 3). Once `compiled`, it must not change."""

    network: nn.Module
    side: int
    device: str
    _: KW_ONLY
    mixed: bool
    compiled: bool = False

    def __post_init__(self) -> None:
        """Put the network on the device."""
        place(self.network, self.device)

    def logits(self, tiles: Iterable[Pixels]) -> Floats:
        """Shaped (tiles, outputs)."""
        if self.compiled and self.device == "cpu" and is_x86():
            return np.concatenate(list(in_threads(self._graph.encode, self._batches(tiles, 1))))
        batches = self._tensors(tiles, _CPU_BATCH if self.device == "cpu" else _GPU_BATCH)
        with torch.no_grad(), mixed_precision(self.device, wanted=self.mixed):
            return torch.cat([self.network(batch).float().cpu() for batch in batches]).numpy()

    def grad_cam(self, tiles: Iterable[Pixels], direction: Floats) -> Floats:
        """Maps (tiles, side, side) of what moves their logits along `direction`."""
        along = torch.tensor(direction, dtype=torch.float32, device=self.device)
        with mixed_precision(self.device, wanted=self.mixed):
            maps = [
                grad_cam(self.network, batch, along) for batch in self._tensors(tiles, _CPU_BATCH)
            ]
        return torch.cat(maps).cpu().numpy()

    @cached_property
    def _graph(self) -> Encoder:
        from coverslip.tile_encoders.conversion import to_graph
        from coverslip.tile_encoders.openvino_runtime import OpenVinoEncoder

        try:
            graph = to_graph(self.network, self.side)
        except Exception as error:
            raise InputError(
                "OpenVINO cannot run this network. Add --set compiled=false."
            ) from error
        return OpenVinoEncoder(graph, bfloat16=self.mixed)

    def _batches(self, tiles: Iterable[Pixels], size: int) -> Iterator[Pixels]:
        resized = (resize(tile, self.side, self.side) for tile in tiles)
        while batch := list(islice(resized, size)):
            yield np.stack(batch)

    def _tensors(self, tiles: Iterable[Pixels], size: int) -> Iterator[Tensor]:
        return (torch.from_numpy(batch).to(self.device) for batch in self._batches(tiles, size))
