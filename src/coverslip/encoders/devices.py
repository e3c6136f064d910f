"""Choosing the device, without paying for the import of torch where there is no GPU."""

import platform
import re
import shutil

from coverslip.errors import InputError


def is_x86() -> bool:
    """Whether this is the kind of CPU that OpenVINO is fastest on."""
    return platform.machine().lower() in {"x86_64", "amd64"}


def choose_device(requested: str) -> str:
    """Resolve "auto", and make sure that a named GPU exists."""
    requested = requested.lower()
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", requested):
        raise InputError(f"There is no device '{requested}'. Use auto, cpu, cuda, cuda:N or mps.")
    gpu_possible = shutil.which("nvidia-smi") or platform.system() == "Darwin"
    if requested == "cpu" or (requested == "auto" and not gpu_possible):
        return "cpu"

    import torch

    gpus = ["cuda"] if torch.cuda.is_available() else []
    gpus += [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    gpus += ["mps"] if torch.backends.mps.is_available() else []
    if requested == "auto":
        return gpus[0] if gpus else "cpu"
    if requested not in gpus:
        raise InputError(f"PyTorch finds no device '{requested}' here. Use --device cpu.")
    return requested
