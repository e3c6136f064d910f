"""How networks get the most from a device, and no more than they may."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from threadpoolctl import threadpool_limits
from torch import nn

from coverslip.machine import usable_cores


@contextmanager
def with_threads(count: int | None = None) -> Iterator[None]:
    """Torch and NumPy count the machine's cores, and know nothing of a container's share."""
    before = torch.get_num_threads()
    count = count or min(before, usable_cores())
    try:
        with threadpool_limits(count):
            torch.set_num_threads(count)
            yield
    finally:
        torch.set_num_threads(before)


def place(network: nn.Module, device: str) -> None:
    """Move a network to a device, in the layout that convolutions are fastest in."""
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def _has_bfloat16(device: str) -> bool:
    """Whether the device computes it natively. Imitating it is slower than float32."""
    if device == "cpu":
        return any(torch.cpu.get_capabilities().get(unit) for unit in ("avx512_bf16", "amx_bf16"))
    return device != "mps" and torch.cuda.is_bf16_supported(including_emulation=False)


def mixed_precision(device: str, *, wanted: bool) -> torch.autocast:
    """A block that computes in bfloat16 where it can, whose range needs no loss scaling."""
    enabled = wanted and _has_bfloat16(device)
    return torch.autocast(torch.device(device).type if enabled else "cpu", torch.bfloat16, enabled)
