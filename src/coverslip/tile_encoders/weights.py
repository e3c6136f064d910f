"""Getting an encoder's weights. They are only ever read as plain tensors."""

import coverslip.tile_encoders.privacy  # noqa: F401  # isort: skip

import pickle
from contextlib import suppress
from pathlib import Path

import httpx2
import huggingface_hub
import safetensors.torch
import torch
from huggingface_hub.errors import GatedRepoError, RemoteEntryNotFoundError
from torch import Tensor

from coverslip.errors import InputError
from coverslip.tile_encoders.lookup import CONFIG, WEIGHT_FILES
from coverslip.tile_encoders.spec import EncoderSpec
from coverslip.tile_encoders.table import ENCODERS


def fetch_weights(spec: EncoderSpec) -> Path:
    """The published weights, with any configuration beside them."""
    assert spec.repository
    if spec.library == "transformers":
        fetch(spec.repository, (CONFIG,))
    return fetch(spec.repository)


def fetch(repository: str, alternatives: tuple[str, ...] = WEIGHT_FILES) -> Path:
    """The first of these files that it has. Once that is here, no connection is made."""
    for name in alternatives:
        if isinstance(cached := huggingface_hub.try_to_load_from_cache(repository, name), str):
            return Path(cached)
    gated = any(row.gated for row in ENCODERS.values() if row.spec.repository == repository)
    try:
        for name in alternatives:
            with suppress(RemoteEntryNotFoundError):
                return Path(huggingface_hub.hf_hub_download(repository, name))
    except (OSError, httpx2.HTTPError) as error:
        if gated or isinstance(error, GatedRepoError):
            raise InputError(
                f"The weights of {repository} are gated, and could not be downloaded. Ask for "
                f"access at huggingface.co/{repository}, then run `hf auth login` with that "
                "account on a computer that is online."
            ) from error
        raise InputError(
            f"The weights of {repository} could not be downloaded from huggingface.co. Connect to "
            "the internet once, or run `coverslip encoders --fetch NAME` elsewhere and copy the "
            "folders that it names."
        ) from error
    raise InputError(f"{repository} has no {' or '.join(alternatives)}. Choose another encoder.")


def read_tensors(path: Path) -> dict[str, Tensor]:
    """From safetensors or from torch's format, whatever the file is called."""
    with path.open("rb") as file:
        is_safetensors = file.read(9).endswith(b"{")
    try:
        if is_safetensors:
            return safetensors.torch.load_file(path)
        with path.open("rb") as file:
            return dict(torch.load(file, map_location="cpu", weights_only=True))
    except (safetensors.SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise InputError(
            f"{path} is damaged, or holds more than plain tensors. Download it again."
        ) from error
