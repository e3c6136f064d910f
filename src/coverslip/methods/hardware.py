"""How networks that read pixels get the most from a device."""

import torch
from torch import nn


def place(network: nn.Module, device: str) -> None:
    """Move a network to a device, in the layout that convolutions are fastest in."""
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def has_bfloat16(device: str) -> bool:
    """Whether the device computes it natively. Imitating it is slower than float32."""
    if device == "cpu":
        return any(torch.cpu.get_capabilities().get(unit) for unit in ("avx512_bf16", "amx_bf16"))
    return device != "mps" and torch.cuda.is_bf16_supported(including_emulation=False)


def mixed_precision(device: str, *, wanted: bool) -> torch.autocast:
    """A block that computes in bfloat16 where it can, whose range needs no loss scaling."""
    enabled = wanted and has_bfloat16(device)
    return torch.autocast(torch.device(device).type if enabled else "cpu", torch.bfloat16, enabled)
