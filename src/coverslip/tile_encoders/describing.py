"""The description of an encoder that is not a row of the table."""

import coverslip.tile_encoders.privacy  # noqa: F401  # isort: skip

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import timm
import torch

from coverslip.errors import InputError
from coverslip.tile_encoders.lookup import CONFIG
from coverslip.tile_encoders.spec import EncoderSpec
from coverslip.units import TilePixels

TRANSFORMERS = ("vit", "dinov2", "dinov2_with_registers")


def timm_spec(name: str) -> EncoderSpec:
    """Any pretrained timm model, read by its own pooling."""
    if ":" in name or not timm.list_pretrained(name if "." in name else f"{name}.*"):
        raise InputError(f"timm has no pretrained model '{name}'. See huggingface.co/timm.")
    with torch.device("meta"):
        model: Any = timm.create_model(name, num_classes=0)
    config = model.pretrained_cfg
    architecture = f"{config['architecture']}.{config['tag']}"
    return EncoderSpec(
        name=architecture,
        architecture=architecture,
        repository=config["hf_hub_id"],
        width=model.head_hidden_size,
        **_input_of(architecture, config),
    )


def folder_spec(folder: Path, known: EncoderSpec | None) -> EncoderSpec:
    """From the configuration that timm or transformers saved, unless it is a `known` encoder's."""
    if known and known.library == "timm":
        return known
    name = re.sub(r"[^\w.+-]", "-", folder.resolve().name)
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        if known:
            return known.model_copy(update={"arguments": plain_numbers(config)})
        if "architecture" in config:
            return _of_timm(name, config)
        return _of_transformers(name, config, folder / "preprocessor_config.json")
    except (OSError, ValueError, LookupError, TypeError, RuntimeError) as error:
        raise InputError(
            f"{folder / CONFIG} does not describe a model of timm, or a ViT or DINOv2 of "
            "transformers. Code that comes with a model is never run."
        ) from error


def plain_numbers(config: Mapping[str, object]) -> tuple[tuple[str, float], ...]:
    """The settings that are numbers or switches."""
    return tuple(sorted((k, v) for k, v in config.items() if isinstance(v, int | float)))


def _input_of(architecture: str, config: Mapping[str, Any]) -> dict[str, Any]:
    fixed = timm.models.get_pretrained_cfg_value(architecture, "fixed_input_size")
    side = config["input_size"][-1] if fixed else TilePixels(224)
    return {"input_size": side, "mean": config["mean"], "std": config["std"]}


def _of_timm(name: str, config: Mapping[str, Any]) -> EncoderSpec:
    spec = EncoderSpec(
        name=name,
        architecture=config["architecture"],
        arguments=plain_numbers(config.get("model_args", {})),
        width=1,
        **_input_of(config["architecture"], config["pretrained_cfg"]),
    )
    options: dict[str, Any] = dict(spec.arguments) | {"num_classes": 0}
    with torch.device("meta"):
        model: Any = timm.create_model(spec.architecture, **options)
    return spec.model_copy(update={"width": model.head_hidden_size})


def _of_transformers(name: str, config: Mapping[str, Any], preprocessor: Path) -> EncoderSpec:
    if config["model_type"] not in TRANSFORMERS or config.get("hidden_act", "gelu") != "gelu":
        raise ValueError(config["model_type"])
    if "auto_map" in config:
        raise ValueError("remote code")
    colours = json.loads(preprocessor.read_bytes())
    return EncoderSpec(
        name=name,
        library="transformers",
        architecture=config["model_type"],
        arguments=plain_numbers(config),
        pooling="class",
        width=config["hidden_size"],
        input_size=config["image_size"] if config["model_type"] == "vit" else TilePixels(224),
        mean=colours["image_mean"],
        std=colours["image_std"],
    )
