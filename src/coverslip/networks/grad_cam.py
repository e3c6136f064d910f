"""Grad-CAM for any image network (Selvaraju et al., ICCV 2017)."""

from contextlib import ExitStack
from math import isqrt

import torch
from torch import Tensor, nn

# Vision transformers put a class token, and up to this many in all, before the patches.
_MOST_LEADING_TOKENS = 5


class Explained(nn.Identity):
    """Marks the map to explain. After global attention, a place can speak for any other."""


def grad_cam(network: nn.Module, tiles: Tensor, direction: Tensor) -> Tensor:
    """Maps (tiles, side, side) of what moves the logits along `direction`, each scaled to 0..1.

    They come from a map that is marked as `Explained`, or else the last that the logits depend on.
    """
    outputs: list[Tensor] = []

    def record(_module: nn.Module, _inputs: object, output: object) -> None:
        if isinstance(output, Tensor) and output.requires_grad and _as_map(output) is not None:
            outputs.append(output)

    with ExitStack() as hooks, torch.enable_grad():
        marked = [module for module in network.modules() if isinstance(module, Explained)]
        for module in marked or network.modules():
            hooks.enter_context(module.register_forward_hook(record))
        score = (network(tiles).float() * direction).sum()
    for output in reversed(outputs):
        (gradient,) = torch.autograd.grad(score, output, retain_graph=True, materialize_grads=True)
        slopes, maps = _as_map(gradient.float()), _as_map(output.detach().float())
        if slopes is not None and maps is not None and slopes.any():
            heat = (slopes.mean(dim=(2, 3), keepdim=True) * maps).sum(dim=1).relu()
            return heat / heat.amax(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    return torch.zeros(len(tiles), 1, 1)


def _as_map(output: Tensor) -> Tensor | None:
    """As (tiles, channels, side, side), if a layer's output has places at all."""
    if output.ndim == 4 and output.shape[2] == output.shape[3] > 1:
        return output
    if output.ndim == 4 and output.shape[1] == output.shape[2] > 1:
        return output.permute(0, 3, 1, 2)
    side = isqrt(output.shape[1]) if output.ndim == 3 else 0
    if side > 1 and output.shape[1] - side**2 <= _MOST_LEADING_TOKENS:
        return output[:, -(side**2) :].mT.reshape(len(output), -1, side, side)
    return None
