"""Recipes: TOML files of a run's settings. Those in this folder repeat published studies."""

import tomllib
from pathlib import Path
from typing import Any

from coverslip.errors import InputError
from coverslip.methods.registry import find_method
from coverslip.units import AnyPath

SHIPPED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def read_recipe(name_or_path: AnyPath) -> dict[str, Any]:
    """A recipe's values. Each method also gets those in `[all_methods]` that it has a use for."""
    path = SHIPPED.get(str(name_or_path).lower(), Path(name_or_path))
    if not path.is_file():
        raise InputError(
            f"There is no recipe '{path}'. Name a file, or one of: {', '.join(SHIPPED)}."
        )
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    values.pop("versions", None)
    common, methods = values.pop("all_methods", {}), values.get("methods", {})
    sections = [values.get("table", {}), values.get("features", {}), common, methods]
    if not _all_tables(sections) or not _all_tables(list(methods.values())):
        raise InputError(f"In {path}, write sections as [table], [features] and [methods.NAME].")

    unused = set(common)
    for name, own in methods.items():
        fields = find_method(str(own.get("method", name))).model_fields
        methods[name] = {key: value for key, value in common.items() if key in fields} | own
        unused -= set(fields)
    if unused:
        raise InputError(f"No method in {path} has the setting '{min(unused)}' of [all_methods].")
    return values


def _all_tables(values: list[object]) -> bool:
    return all(isinstance(value, dict) for value in values)
