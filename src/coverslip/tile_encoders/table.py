"""The encoders, as rows of data."""

from dataclasses import dataclass
from typing import Any

from coverslip.tile_encoders.spec import EncoderSpec


@dataclass(frozen=True)
class EncoderRow:
    """An encoder, and the terms of its weights as far as we know them."""

    spec: EncoderSpec
    trained_on: str
    million_parameters: int
    licence: str
    gated: bool
    """Whether its makers must grant access first."""


def _row(
    name: str,
    repository: str,
    licence: str,
    million_parameters: int,
    *,
    gated: bool = True,
    trained_on: str = "histology",
    arguments: dict[str, float] | None = None,
    **spec: Any,  # noqa: ANN401
) -> EncoderRow:
    pairs = tuple(sorted((arguments or {}).items()))
    described = EncoderSpec(name=name, repository=repository, arguments=pairs, **spec)
    return EncoderRow(described, trained_on, million_parameters, licence, gated)


_APACHE, _NON_COMMERCIAL, _OWKIN = "Apache-2.0", "CC BY-NC-ND 4.0", "Owkin, non-commercial"
_OF_PHOTOGRAPHS: dict[str, Any] = {"gated": False, "trained_on": "photographs"}
_HALF: dict[str, Any] = {"mean": (0.5, 0.5, 0.5), "std": (0.5, 0.5, 0.5)}
_OPTIMUS: dict[str, Any] = {
    "mean": (0.707223, 0.578729, 0.703617),
    "std": (0.211883, 0.230117, 0.177517),
    "pooling": "class",
}
_SCALED = {"init_values": 1e-5}
_SWIGLU = _SCALED | {"mlp_ratio": 5.33334}
_VIRCHOW: dict[str, Any] = {
    "architecture": "vit_huge_patch14_224",
    "gated_mlp": True,
    "pooling": "class and mean",
    "width": 2560,
}
_VIRCHOW_LAYERS = _SCALED | {"mlp_ratio": 5.3375}
_H_OPTIMUS: dict[str, Any] = _OPTIMUS | {
    "architecture": "vit_giant_patch14_reg4_dinov2",
    "width": 1536,
}
_OPEN_TRANSFORMER: dict[str, Any] = {"gated": False, "library": "transformers"}

# fmt: off
_ROWS = [
    _row(
        "resnet50", "timm/resnet50.tv_in1k", "BSD-3-Clause", 9, **_OF_PHOTOGRAPHS,
        architecture="resnet50.tv_in1k", pooling="stage", stage=3, width=1024,
    ),
    _row(
        "dinov2-small", "timm/vit_small_patch14_dinov2.lvd142m", _APACHE, 22, **_OF_PHOTOGRAPHS,
        architecture="vit_small_patch14_dinov2.lvd142m", width=384,
    ),
    _row(
        "efficientnetv2-s", "timm/tf_efficientnetv2_s.in21k_ft_in1k", _APACHE, 20,
        architecture="tf_efficientnetv2_s.in21k_ft_in1k", width=1280, **_HALF, **_OF_PHOTOGRAPHS,
    ),
    _row(
        "phikon", "owkin/phikon", _OWKIN, 86, **_OPEN_TRANSFORMER,
        architecture="vit", pooling="class", width=768,
    ),
    _row(
        "phikon-v2", "owkin/phikon-v2", _OWKIN, 303, **_OPEN_TRANSFORMER,
        architecture="dinov2", pooling="class", width=1024,
        arguments={
            "hidden_size": 1024, "num_hidden_layers": 24, "num_attention_heads": 16,
            "patch_size": 16,
        },
    ),
    _row(
        "midnight", "kaiko-ai/midnight", "MIT", 1136, **_OPEN_TRANSFORMER,
        architecture="dinov2", pooling="class and mean", width=3072, **_HALF,
        arguments={
            "hidden_size": 1536, "num_hidden_layers": 40, "num_attention_heads": 24,
            "patch_size": 14, "image_size": 518, "use_swiglu_ffn": True,
        },
    ),
    _row(
        "h0-mini", "bioptimus/H0-mini", _NON_COMMERCIAL, 86, **_OPTIMUS,
        architecture="vit_base_patch14_reg4_dinov2", gated_mlp=True, arguments=_SWIGLU, width=768,
    ),
    _row("h-optimus-0", "bioptimus/H-optimus-0", _APACHE, 1135, **_H_OPTIMUS),
    _row("h-optimus-1", "bioptimus/H-optimus-1", _NON_COMMERCIAL, 1135, **_H_OPTIMUS),
    _row(
        "uni", "MahmoodLab/UNI", _NON_COMMERCIAL, 303,
        architecture="vit_large_patch16_224", arguments=_SCALED, pooling="class", width=1024,
    ),
    _row(
        "uni2", "MahmoodLab/UNI2-h", _NON_COMMERCIAL, 681,
        architecture="vit_giant_patch14_224", gated_mlp=True, pooling="class", width=1536,
        arguments=_SWIGLU | {
            "embed_dim": 1536, "depth": 24, "num_heads": 24, "reg_tokens": 8,
            "no_embed_class": True,
        },
    ),
    _row("virchow", "paige-ai/Virchow", _APACHE, 631, **_VIRCHOW, arguments=_VIRCHOW_LAYERS),
    _row(
        "virchow2", "paige-ai/Virchow2", _NON_COMMERCIAL, 631, **_VIRCHOW,
        arguments=_VIRCHOW_LAYERS | {"reg_tokens": 4},
    ),
    _row(
        "prov-gigapath", "prov-gigapath/prov-gigapath", "Apache-2.0, with conditions", 1135,
        architecture="vit_giant_patch14_dinov2", arguments={"patch_size": 16}, pooling="class",
        width=1536, input_size=256, margin=16,
    ),
]
# fmt: on
ENCODERS = {row.spec.name: row for row in _ROWS}
