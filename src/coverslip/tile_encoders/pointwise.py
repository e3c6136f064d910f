"""Recasting a network's linear layers so that they are both quick and accurate in int8."""

import torch
from torch import Tensor, nn

from coverslip.units import Pixels


class _Pointwise(nn.Module):
    """A linear layer as a 1 x 1 convolution, which OpenVINO runs in int8 on every x86 CPU.

    A transformer's few very large channels would leave no range for the rest. So half of each
    channel's size moves into the weights, as in SmoothQuant (Xiao et al., 2023).
    """

    shrink: Tensor

    def __init__(self, linear: nn.Linear, reach: Tensor) -> None:
        super().__init__()
        weight = linear.weight.detach()
        scale = (reach.clamp(min=1e-5) / weight.abs().amax(dim=0).clamp(min=1e-5)).sqrt()
        self.register_buffer("shrink", 1 / scale)
        self.kernel, self.bias = nn.Parameter((weight * scale)[..., None, None]), linear.bias

    def forward(self, values: Tensor) -> Tensor:
        """Map (..., inputs) to (..., outputs)."""
        row = (values * self.shrink).reshape(1, 1, -1, len(self.shrink)).permute(0, 3, 1, 2)
        mixed = nn.functional.conv2d(row, self.kernel, self.bias)
        return mixed.permute(0, 2, 3, 1).reshape(*values.shape[:-1], -1)


def make_pointwise(network: nn.Module, tiles: Pixels) -> None:
    """Replace the linear layers that `tiles` pass through. The network computes the same."""
    reaches: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        reach = inputs[0].abs().flatten(0, -2).amax(dim=0)
        reaches[layer] = torch.maximum(reach, reaches.get(layer, reach))

    linear = [layer for layer in network.modules() if type(layer) is nn.Linear]
    for layer in linear:
        layer.register_forward_pre_hook(note)
    with torch.no_grad():
        for tile in tiles if linear else ():
            network(torch.from_numpy(tile[None]))
    # Each old layer is freed as it is replaced, so a large encoder is never held twice.
    del linear
    for parent in [module for module in network.modules() if module not in reaches]:
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear) and child in reaches:
                setattr(parent, name, _Pointwise(child, reaches.pop(child)))
