"""An encoder as a torch module, with its published weights."""

import coverslip.encoders.privacy  # noqa: F401  # isort: skip

from contextlib import suppress
from pathlib import Path

import httpx2
import huggingface_hub
import timm
import torch
from huggingface_hub.errors import LocalEntryNotFoundError
from torch import Tensor, nn

from coverslip.encoders.table import EncoderSpec
from coverslip.errors import InputError

_WEIGHTS_FILE = "model.safetensors"


def fetch_weights(timm_name: str) -> Path:
    """A model's weights. Once they are on this machine, no connection is made."""
    repository = str(timm.models.get_pretrained_cfg_value(timm_name, "hf_hub_id"))
    with suppress(LocalEntryNotFoundError):
        return Path(
            huggingface_hub.hf_hub_download(repository, _WEIGHTS_FILE, local_files_only=True)
        )
    try:
        return Path(huggingface_hub.hf_hub_download(repository, _WEIGHTS_FILE))
    except (OSError, httpx2.HTTPError) as error:
        raise InputError(
            f"The weights of {repository} could not be downloaded from huggingface.co. Connect to "
            "the internet once, or copy the Hugging Face cache from a computer that has them."
        ) from error


class TileNetwork(nn.Module):
    """Bytes in, features out: the normalisation is inside, so that exported graphs include it."""

    mean: Tensor
    std: Tensor

    def __init__(self, spec: EncoderSpec) -> None:
        super().__init__()
        self.backbone = timm.create_model(
            spec.weights,
            pretrained=True,
            pretrained_cfg_overlay={"file": str(fetch_weights(spec.weights))},
            features_only=True,
            out_indices=(spec.stage,),
        )
        self.register_buffer("mean", 255 * torch.tensor(spec.mean).view(1, 3, 1, 1))
        self.register_buffer("std", 255 * torch.tensor(spec.std).view(1, 3, 1, 1))
        self.eval()

    def forward(self, tiles: Tensor) -> Tensor:
        """Map uint8 (tiles, side, side, 3) to (tiles, width)."""
        images = (tiles.permute(0, 3, 1, 2).to(self.mean.dtype) - self.mean) / self.std
        feature_map: Tensor = self.backbone(images)[0]
        return feature_map.float().mean(dim=(2, 3))
