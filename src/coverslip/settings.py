"""The base of all settings and stored records: typed, frozen, and strict about unknown keys."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self, TypeAlias, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from coverslip.errors import InputError
from coverslip.files import write_text

Item = TypeVar("Item")

NEWER = "is in a newer format than this coverslip reads. Upgrade coverslip."


def _split(value: object) -> object:
    if not isinstance(value, str):
        return value
    return [part.strip() for part in value.split(",") if part.strip()]


Several: TypeAlias = Annotated[tuple[Item, ...], BeforeValidator(_split)]
"""A setting that the command line gives with commas, as `depths=2,2,2,2`."""
OneOrMore: TypeAlias = Annotated[
    tuple[Item, ...],
    BeforeValidator(lambda one: [one] if isinstance(one, str | float | int) else one),
]
"""A setting whose option can be repeated."""


class Record(BaseModel):
    """A value that is checked when made and can be stored as JSON or TOML."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def from_user(cls, values: Mapping[str, object], owner: str = "") -> Self:
        """Check what a user gave."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
        key = ".".join(str(part) for part in problem["loc"])
        of_owner = f" of {owner}" if owner else ""
        if problem["type"] == "extra_forbidden":
            known = ", ".join(cls.model_fields) or "none"
            raise InputError(f"There is no setting '{key}'{of_owner}. Known settings: {known}.")
        reason = problem["msg"].removeprefix("Value error, ")
        if not key:
            raise InputError(f"The settings{of_owner} do not fit together: {reason}.")
        raise InputError(f"The setting '{key}'{of_owner} cannot be {problem['input']!r}. {reason}.")

    @classmethod
    def among(cls, arguments: Mapping[str, object]) -> dict[str, object]:
        """Those of a function's arguments that are fields of this record, and are not None."""
        return {key: arguments[key] for key in cls.model_fields if arguments.get(key) is not None}

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, object]) -> Self:
        """Check the fields that are among a function's arguments."""
        return cls.from_user(cls.among(arguments))

    @classmethod
    def read(cls, path: Path) -> Self:
        """Load a JSON file that `write` made."""
        try:
            return cls.model_validate_json(path.read_bytes())
        except (FileNotFoundError, ValidationError) as error:
            if isinstance(error, ValidationError) and is_newer(error):
                raise InputError(f"{path} {NEWER}") from error
            raise InputError(f"{path} is missing or damaged. Copy its folder again.") from error

    def write(self, path: Path) -> None:
        """Save as JSON."""
        write_text(path, self.model_dump_json(indent=2) + "\n")


def is_newer(error: ValidationError) -> bool:
    """Whether a record was refused for the version of its format."""
    return any(problem["loc"][-1:] == ("format",) for problem in error.errors())


def digest(*parts: object) -> str:
    """A short, stable name for some records, texts and numbers."""
    texts = [part.model_dump_json() if isinstance(part, Record) else repr(part) for part in parts]
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:16]
