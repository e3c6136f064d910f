"""An encoder as a torch module, with its published weights."""

import coverslip.encoders.privacy  # noqa: F401  # isort: skip

from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
import safetensors.torch
import timm
import torch
from huggingface_hub.errors import LocalEntryNotFoundError
from torch import Tensor, nn

from coverslip.encoders.table import EncoderSpec
from coverslip.errors import InputError
from coverslip.networks.normalised import Normalise
from coverslip.units import TilePixels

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


def timm_spec(name: str) -> EncoderSpec:
    """Describe any pretrained timm model, read by its own pooling."""
    if ":" in name or not timm.list_pretrained(name if "." in name else f"{name}.*"):
        raise InputError(f"timm has no pretrained model '{name}'. See huggingface.co/timm.")
    with torch.device("meta"):
        model: Any = timm.create_model(name, num_classes=0)
    config = model.pretrained_cfg
    weights = f"{config['architecture']}.{config['tag']}"
    return EncoderSpec(
        name=weights,
        weights=weights,
        width=model.head_hidden_size,
        input_size=config["input_size"][-1] if config.get("fixed_input_size") else TilePixels(224),
        mean=config["mean"],
        std=config["std"],
    )


class TileNetwork(nn.Module):
    """Bytes in, features out."""

    def __init__(self, spec: EncoderSpec, weights: Path | None) -> None:
        """`weights` are the published ones, or those that `save` wrote if `spec` is tuned."""
        super().__init__()
        self.spec = spec
        options: dict[str, Any] = {"num_classes": 0}
        if spec.stage is not None:
            options = {"features_only": True, "out_indices": (spec.stage,)}
        if self.has_fixed_size:
            options["img_size"] = spec.input_size
        if weights and not spec.tuned:
            options |= {"pretrained": True, "pretrained_cfg_overlay": {"file": str(weights)}}
        self.backbone = timm.create_model(spec.weights, **options)
        if weights and spec.tuned:
            safetensors.torch.load_model(self.backbone, weights)
        self.normalise = Normalise(spec.mean, spec.std)
        self.eval()

    @property
    def has_fixed_size(self) -> bool:
        """Whether it takes tiles of one size only, as most transformers do."""
        return bool(timm.models.get_pretrained_cfg_value(self.spec.weights, "fixed_input_size"))

    def forward(self, tiles: Tensor) -> Tensor:
        """Map RGB of 0 to 255, (tiles, side, side, 3), to (tiles, width)."""
        output = self.backbone(self.normalise(tiles))
        features: Tensor = output if self.spec.stage is None else output[0].float().mean(dim=(2, 3))
        return features.float()

    def save(self, path: Path) -> None:
        """Write the weights."""
        state = {name: w.cpu().contiguous() for name, w in self.backbone.state_dict().items()}
        path.write_bytes(safetensors.torch.save(state))
