"""Choosing the device, without paying for the import of torch where there is no GPU."""

import platform
import re
import shutil

from coverslip.cluster import Cluster
from coverslip.errors import InputError


def is_x86() -> bool:
    """Whether this is the kind of CPU that OpenVINO is fastest on."""
    return platform.machine().lower() in {"x86_64", "amd64"}


def is_here(device: str) -> bool:
    """Whether this computer has it."""
    return device == "cpu" or device in _gpus()


def choose_device(requested: str, cluster: Cluster | None = None) -> str:
    """Resolve "auto", and make sure that a named GPU exists, here or else on the cluster."""
    requested = requested.lower()
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", requested):
        raise InputError(f"There is no device '{requested}'. Use auto, cpu, cuda, cuda:N or mps.")
    if requested == "cpu":
        return "cpu"
    if cluster:
        gpus, where = ["cuda"] if cluster.gpus else [], "on the cluster"
    else:
        likely = requested != "auto" or shutil.which("nvidia-smi") or platform.system() == "Darwin"
        gpus, where = _gpus() if likely else [], "here"
    if requested == "auto":
        return gpus[0] if gpus else "cpu"
    if requested not in gpus:
        raise InputError(f"There is no device '{requested}' {where}. Use --device cpu.")
    return requested


def _gpus() -> list[str]:
    import torch

    gpus = ["cuda"] if torch.cuda.is_available() else []
    gpus += [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    return gpus + (["mps"] if torch.backends.mps.is_available() else [])
