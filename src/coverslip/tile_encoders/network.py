"""An encoder as a torch module."""

import coverslip.tile_encoders.privacy  # noqa: F401  # isort: skip

import json
from pathlib import Path
from typing import Any

import safetensors.torch
import timm
import torch
from timm.layers.mlp import SwiGLUPacked
from torch import Tensor, nn

from coverslip.errors import InputError
from coverslip.networks.normalised import Normalise
from coverslip.tile_encoders.describing import TRANSFORMERS, plain_numbers
from coverslip.tile_encoders.lookup import CONFIG
from coverslip.tile_encoders.spec import EncoderSpec
from coverslip.tile_encoders.weights import read_tensors


class TileNetwork(nn.Module):
    """Bytes in, features out."""

    def __init__(self, spec: EncoderSpec, weights: Path | None) -> None:
        """`weights` are as published, or as `save` wrote them if `spec` is tuned."""
        super().__init__()
        self.spec = spec
        build = self._from_timm if spec.library == "timm" else self._from_transformers
        try:
            self.backbone: Any = build(None if spec.tuned else weights)
            if weights and spec.tuned:
                self.backbone.load_state_dict(read_tensors(weights))
        except (RuntimeError, KeyError) as error:
            raise InputError(
                f"The weights of {spec.name} do not fit its network. If they are those of a name "
                "in `coverslip encoders`, give --encoder NAME:FOLDER."
            ) from error
        self.normalise = Normalise(spec.mean, spec.std)
        self.eval()

    @property
    def has_fixed_size(self) -> bool:
        """Whether it takes tiles of one size only, as most transformers do."""
        return self.spec.library == "transformers" or bool(
            timm.models.get_pretrained_cfg_value(self.spec.architecture, "fixed_input_size")
        )

    def forward(self, tiles: Tensor) -> Tensor:
        """Map RGB of 0 to 255, (tiles, side, side, 3), to (tiles, width)."""
        if margin := self.spec.margin:
            tiles = tiles[:, margin:-margin, margin:-margin]
        images, pooling = self.normalise(tiles), self.spec.pooling
        if pooling in {"own", "stage"}:
            output = self.backbone(images)
            pooled: Tensor = output if pooling == "own" else output[0].float().mean(dim=(2, 3))
            return pooled.float()
        tokens, first_patch = self._tokens(images)
        if pooling == "class":
            return tokens[:, 0].float()
        return torch.cat([tokens[:, 0].float(), tokens[:, first_patch:].float().mean(dim=1)], dim=1)

    def save(self, path: Path) -> None:
        """Write the weights."""
        state = {name: w.cpu().contiguous() for name, w in self.backbone.state_dict().items()}
        path.write_bytes(safetensors.torch.save(state))

    def _tokens(self, images: Tensor) -> tuple[Tensor, int]:
        """All of them, and where the patches start after the class and any registers."""
        if self.spec.library == "timm":
            return self.backbone.forward_features(images), self.backbone.num_prefix_tokens
        registers = getattr(self.backbone.config, "num_register_tokens", 0)
        return self.backbone(images).last_hidden_state, 1 + registers

    def _from_timm(self, weights: Path | None) -> nn.Module:
        spec = self.spec
        options: dict[str, Any] = dict(spec.arguments) | {"num_classes": 0}
        if spec.pooling == "stage":
            options = {"features_only": True, "out_indices": (spec.stage,)}
        if self.has_fixed_size:
            options["img_size"] = spec.input_size - 2 * spec.margin
        if spec.gated_mlp:
            options |= {"mlp_layer": SwiGLUPacked, "act_layer": nn.SiLU}
        if weights:
            source = {"state_dict": read_tensors(weights), "custom_load": False}
            options |= {"pretrained": True, "pretrained_cfg_overlay": source}
        return timm.create_model(spec.architecture, **options)

    def _from_transformers(self, weights: Path | None) -> nn.Module:
        import transformers

        if self.spec.architecture not in TRANSFORMERS:
            raise KeyError(self.spec.architecture)
        arguments = self.spec.arguments
        if weights and not self.spec.own_weights:
            arguments = plain_numbers(json.loads(weights.with_name(CONFIG).read_bytes()))
        config = transformers.AutoConfig.for_model(self.spec.architecture, **dict(arguments))
        kind: Any = transformers.MODEL_MAPPING[type(config)]
        options = {"add_pooling_layer": False} if self.spec.architecture == "vit" else {}
        if not weights:
            untrained: nn.Module = kind(config, **options)
            return untrained
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        model, report = kind.from_pretrained(
            None,
            config=config,
            state_dict=read_tensors(weights),
            dtype=torch.float32,
            output_loading_info=True,
            **options,
        )
        # The library would fill these with random numbers.
        if lacking := [key for key in report["missing_keys"] if "mask_token" not in key]:
            raise KeyError(lacking[0])
        trained: nn.Module = model
        return trained
