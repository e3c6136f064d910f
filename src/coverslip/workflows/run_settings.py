"""A run's settings: from a recipe, from options on top of it, and back out as settings.toml."""

import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, Self

import tomli_w
from pydantic import Field

from coverslip import __version__
from coverslip.cohort.columns import TableOptions
from coverslip.cohort.question import Question
from coverslip.errors import InputError
from coverslip.features.options import FeatureOptions
from coverslip.files import write_text
from coverslip.methods.base import Method
from coverslip.methods.registry import describe_method, find_method, make_method
from coverslip.validation.calibration import USUAL_COVERAGE
from coverslip.workflows.recipes import read_recipe

MOST_FOLDS = 50
_LIBRARIES = ("numpy", "openslide-bin", "opencv-python-headless", "openvino", "timm", "torch")


class RunSettings(Question):
    """All that decides a run, apart from its slides and its table."""

    folds: int = Field(5, ge=2, le=MOST_FOLDS)
    split: Literal["patient", "site"] = "patient"
    coverage: float = Field(USUAL_COVERAGE, ge=0.5, lt=1)
    """The share of each class that prediction sets are to hold."""
    seed: int = Field(0, ge=0, lt=2**63)
    ids_differ: bool = False
    """Whether ids that a pretrained encoder has met are other people's here."""
    table: TableOptions
    features: FeatureOptions
    methods: dict[str, dict[str, object]]
    """By the name that results go under: the method, and its settings."""

    @classmethod
    def of_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """Check any recipe, with every option of `train` that was given in place of its value."""
        # These two arguments are files, and not the sections of the same names.
        given, recipe = {**arguments, "table": None, "features": None}, arguments.get("recipe")
        named, trials = arguments.get("method", ()), arguments.get("tune")
        methods = [named] if isinstance(named, str) else named
        method_settings = {} if trials is None else {"tune": trials}
        method_settings |= arguments.get("settings") or {}
        values = read_recipe(recipe) if recipe else {}
        values |= cls.among(given)
        for name, section in (("table", TableOptions), ("features", FeatureOptions)):
            values[name] = section.from_user(values.get(name, {}) | section.among(given))
        values["methods"] = _resolve_methods(values.get("methods", {}), methods, method_settings)
        if "target" not in values:
            raise InputError("Name the column to predict with --target.")
        if values.get("split") == "site" and values["table"].fold_column:
            raise InputError("--split site and --fold-column each decide the folds. Give one.")
        return cls.from_user(values)

    @property
    def question(self) -> Question:
        """The part that says what is predicted."""
        return Question(**self.model_dump(include=set(Question.model_fields)))

    def make_methods(self) -> dict[str, Method]:
        """The methods, by the names that their results go under."""
        return {name: make_method(described) for name, described in self.methods.items()}

    def write_toml(self, path: Path, *, with_features: bool) -> None:
        """Write a recipe that repeats the run. Other tools' features have no settings to give."""
        values = self.model_dump(
            mode="json", exclude_none=True, exclude=None if with_features else {"features"}
        )
        versions = {"coverslip": __version__} | {name: version(name) for name in _LIBRARIES}
        write_text(path, tomli_w.dumps(values | {"versions": versions}))


def _resolve_methods(
    of_recipe: Mapping[str, dict[str, object]], names: Sequence[str], settings: Mapping[str, object]
) -> dict[str, dict[str, object]]:
    """Named methods, else the recipe's, else `auto`, with `[METHOD.]KEY` settings applied."""
    chosen = {
        name: {"method": name, **of_recipe.get(name, {})}
        for name in ([name.lower() for name in names] or of_recipe or ["auto"])
    }
    for name in chosen:
        if not re.fullmatch(
            r"[a-z0-9][a-z0-9_+-]{0,60}|(timm|torchvision):[a-z0-9_.-]{1,99}", name
        ):
            raise InputError(
                f"'{name}' cannot name a method. Use small letters, digits and dashes."
            )
    # A setting for one method goes on last, over the same setting for all.
    for address in sorted(settings, key=lambda address: "." in address):
        owner, _, key = address.rpartition(".")
        kinds = {name: find_method(str(of["method"])) for name, of in chosen.items()}
        meant = [
            name
            for name, of in chosen.items()
            if owner in {"", name, of["method"], kinds[name].name}
        ]
        if not meant:
            raise InputError(
                f"'{owner}' in --set is not among this run's methods: {', '.join(chosen)}."
            )
        having = [name for name in meant if key in kinds[name].model_fields]
        for name in having or meant:
            chosen[name][key] = settings[address]
    return {name: describe_method(make_method(described)) for name, described in chosen.items()}
