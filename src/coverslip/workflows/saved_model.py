"""model/: JSON, safetensors and the encoder. It holds no patient id, slide name or path."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from coverslip.cohort.question import Question
from coverslip.encoders.stored import StoredEncoder
from coverslip.errors import InputError
from coverslip.features.identity import FeatureKind
from coverslip.files import checksum
from coverslip.methods.base import Method, Model, State, nested, part
from coverslip.methods.registry import describe_method, make_method
from coverslip.settings import Record
from coverslip.slides.tiling import Tiling
from coverslip.tasks.inference import AnyTask

_CARD, _WEIGHTS, _ENCODER = "model.json", "weights.safetensors", "encoder"


class ModelCard(Record):
    """model.json."""

    format: Literal[1] = 1
    question: Question
    task: AnyTask
    slide_kind: str
    """Of any TCGA slides that it was trained on."""
    features: FeatureKind
    """Their width is 0 where every method reads pixels."""
    tiling: Tiling | None
    context: Tiling | None
    """The coarser scale, if any method reads it."""
    methods: dict[str, dict[str, object]]
    same_arrays: dict[str, str]
    """Arrays that methods share are stored once. This names the stored one for each other."""
    training_fingerprints: list[str]
    """One-way digests, by which a training slide is known if it is scored again."""


@dataclass(frozen=True)
class SavedModel:
    """The final models of a run, one for each method, fitted on all of its patients."""

    question: Question
    task: AnyTask
    features: FeatureKind
    methods: Mapping[str, Method]
    models: Mapping[str, Model]
    training_fingerprints: frozenset[str]
    encoder: StoredEncoder | None
    """None when the features came without theirs."""
    tiling: Tiling | None = None
    context: Tiling | None = None
    slide_kind: str = "auto"

    def save(self, folder: Path) -> None:
        """Write the folder."""
        arrays: State = {}
        same_arrays: dict[str, str] = {}
        first_of: dict[tuple[object, ...], str] = {}
        for method, model in self.models.items():
            for name, values in nested(method, model.state()).items():
                content = (values.dtype, values.shape, hashlib.sha256(values.tobytes()).digest())
                if first_of.setdefault(content, name) == name:
                    # Safetensors writes an array's memory as it lies, whatever its strides.
                    arrays[name] = np.asarray(values, order="C")
                else:
                    same_arrays[name] = first_of[content]
        ModelCard(
            question=self.question,
            slide_kind=self.slide_kind,
            task=self.task,
            features=self.features,
            tiling=self.tiling,
            context=self.context,
            methods={name: describe_method(method) for name, method in self.methods.items()},
            same_arrays=same_arrays,
            training_fingerprints=sorted(self.training_fingerprints),
        ).write(folder / _CARD)
        (folder / _WEIGHTS).write_bytes(save(arrays))
        if self.encoder:
            self.encoder.copy_to(folder / _ENCODER)

    @staticmethod
    def locate(run: Path) -> Path:
        """The model's folder, given either that or its run's."""
        for folder in (run, run / "model"):
            if (folder / _CARD).is_file():
                return folder
        raise InputError(f"There is no model in {run}. Name a finished run, or its model folder.")

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read the folder."""
        card = ModelCard.read(folder / _CARD)
        methods = {name: make_method(described) for name, described in card.methods.items()}
        try:
            state = load_file(folder / _WEIGHTS)
            state |= {name: state[stored] for name, stored in card.same_arrays.items()}
            models = {n: method.restore(part(n, state), card.task) for n, method in methods.items()}
        except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(
                f"{folder / _WEIGHTS} is missing or damaged. Copy it again."
            ) from error
        encoder = StoredEncoder.read(folder / _ENCODER) if (folder / _ENCODER).exists() else None
        seen = frozenset(card.training_fingerprints)
        return cls(
            card.question,
            card.task,
            card.features,
            methods,
            models,
            seen,
            encoder,
            card.tiling,
            card.context,
            card.slide_kind,
        )

    @staticmethod
    def checksums(folder: Path) -> list[str]:
        """What tells one model from another."""
        return [checksum(folder / name) for name in (_CARD, _WEIGHTS)]
