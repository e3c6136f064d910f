"""Every method, by name. A new one is a file and an entry here."""

from collections.abc import Mapping

from coverslip.errors import InputError
from coverslip.methods.abmil import Abmil
from coverslip.methods.auto import Auto
from coverslip.methods.base import Method
from coverslip.methods.linear import Linear

METHODS: dict[str, type[Method]] = {method.name: method for method in (Auto, Linear, Abmil)}


def find_method(name: str) -> type[Method]:
    """The method of this name."""
    if name not in METHODS:
        raise InputError(f"There is no method '{name}'. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]


def describe_method(method: Method) -> dict[str, object]:
    """A method's name and all of its settings, as they are stored."""
    return {"method": method.name, **method.model_dump()}


def make_method(description: Mapping[str, object]) -> Method:
    """Undo `describe_method`. Settings that are not given take their defaults."""
    settings = dict(description)
    name = str(settings.pop("method"))
    return find_method(name).from_user(settings, name)
