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
from coverslip.errors import InputError
from coverslip.features.identity import FeatureKind
from coverslip.fingerprints import checksum
from coverslip.methods.base import Method, State, nested, part
from coverslip.methods.registry import describe_method, make_method
from coverslip.settings import Record
from coverslip.slides.tiling import Tiling
from coverslip.tasks.inference import AnyTask
from coverslip.tile_encoders.stored import StoredEncoder
from coverslip.validation.calibration import USUAL_COVERAGE, Calibration
from coverslip.validation.covariates import ClinicalModel
from coverslip.validation.familiarity import Familiarity
from coverslip.validation.scoring import Predictor

_CARD, _WEIGHTS, _ENCODER = "model.json", "weights.safetensors", "encoder"
_CHECKSUMS = "checksums.json"
# No method's name can start so.
_FAMILIARITY = "_familiarity"


class Terms(Record):
    """What the model was asked, and how slides become its input."""

    question: Question
    task: AnyTask
    features: FeatureKind
    """Their width is 0 where every method reads pixels."""
    tiling: Tiling | None = None
    context: Tiling | None = None
    """The coarser scale, if any method reads it."""
    slide_kind: str = "auto"
    """Of any TCGA slides that it was trained on."""
    coverage: float = USUAL_COVERAGE
    clinical: ClinicalModel | None = None
    """It goes with the first method."""
    training_fingerprints: list[str] = []
    """One-way digests, by which a training slide is known if it is scored again."""


class ModelCard(Terms):
    """model.json."""

    format: Literal[1] = 1
    methods: dict[str, dict[str, object]]
    calibrations: dict[str, Calibration]
    same_arrays: dict[str, str]
    """Arrays that methods share are stored once. This names the stored one for each other."""


class _Checksums(Record):
    """A changed digit in a model would otherwise give wrong answers in silence."""

    files: dict[str, str]


@dataclass(frozen=True)
class SavedModel:
    """The final models of a run, one for each method, fitted on all of its patients."""

    terms: Terms
    predictors: Mapping[str, Predictor]
    familiarity: Familiarity
    encoder: StoredEncoder | None = None
    """None when the features came without theirs."""

    @property
    def methods(self) -> dict[str, Method]:
        """By the names that their results go under."""
        return {name: predictor.method for name, predictor in self.predictors.items()}

    def save(self, folder: Path) -> None:
        """Write the folder."""
        state = nested(_FAMILIARITY, self.familiarity.state())
        for method, predictor in self.predictors.items():
            state |= nested(method, predictor.model.state())
        arrays: State = {}
        same_arrays: dict[str, str] = {}
        first_of: dict[tuple[object, ...], str] = {}
        for name, values in state.items():
            content = (values.dtype, values.shape, hashlib.sha256(values.tobytes()).digest())
            if first_of.setdefault(content, name) == name:
                # Safetensors writes an array's memory as it lies, whatever its strides.
                arrays[name] = np.asarray(values, order="C")
            else:
                same_arrays[name] = first_of[content]
        ModelCard(
            **dict(self.terms),
            methods={name: describe_method(method) for name, method in self.methods.items()},
            calibrations={name: of.calibration for name, of in self.predictors.items()},
            same_arrays=same_arrays,
        ).write(folder / _CARD)
        (folder / _WEIGHTS).write_bytes(save(arrays))
        if self.encoder:
            self.encoder.copy_to(folder / _ENCODER)
        _Checksums(files=_checksums(folder)).write(folder / _CHECKSUMS)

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
        card, found = ModelCard.read(folder / _CARD), _checksums(folder)
        for name, expected in _Checksums.read(folder / _CHECKSUMS).files.items():
            if found.get(name) != expected:
                raise InputError(f"{folder / name} is missing or damaged. Copy it again.")
        methods = {name: make_method(described) for name, described in card.methods.items()}
        try:
            state = load_file(folder / _WEIGHTS)
            state |= {name: state[stored] for name, stored in card.same_arrays.items()}
            models = {n: method.restore(part(n, state), card.task) for n, method in methods.items()}
            familiarity = Familiarity.restore(part(_FAMILIARITY, state))
        except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise InputError(
                f"{folder / _WEIGHTS} is missing or damaged. Copy it again."
            ) from error
        encoder = StoredEncoder.read(folder / _ENCODER) if (folder / _ENCODER).exists() else None
        predictors = {
            name: Predictor(method, models[name], card.task, card.calibrations[name])
            for name, method in methods.items()
        }
        return cls(Terms(**Terms.among(dict(card))), predictors, familiarity, encoder)

    @staticmethod
    def checksums(folder: Path) -> list[str]:
        """What tells one model from another."""
        return list(_Checksums.read(folder / _CHECKSUMS).files.values())


def _checksums(folder: Path) -> dict[str, str]:
    files = sorted(p for p in folder.rglob("[!.]*") if p.is_file() and p.name != _CHECKSUMS)
    return {path.relative_to(folder).as_posix(): checksum(path) for path in files}
