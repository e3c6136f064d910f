"""Every method, by name. A new one is a file and an entry here."""

from collections.abc import Mapping

from coverslip.errors import InputError
from coverslip.methods.abmil import Abmil
from coverslip.methods.auto import Auto
from coverslip.methods.base import Method
from coverslip.methods.clam import Clam
from coverslip.methods.classifier import LIBRARIES, Classifier
from coverslip.methods.context_fusion import ContextFusion
from coverslip.methods.dsmil import Dsmil
from coverslip.methods.fca_former import FcaFormer
from coverslip.methods.linear import Linear
from coverslip.methods.max_pooling import MaxPooling, Rnn
from coverslip.methods.mcbat import Mcbat
from coverslip.methods.resnets import RcaMsag, Secanet
from coverslip.methods.transmil import Transmil
from coverslip.methods.vit import Vit

_ALL = (
    Auto,
    Linear,
    Abmil,
    Mcbat,
    ContextFusion,
    MaxPooling,
    Rnn,
    Clam,
    Dsmil,
    Transmil,
    Vit,
    FcaFormer,
    RcaMsag,
    Secanet,
    Classifier,
)
METHODS: dict[str, type[Method]] = {method.name: method for method in _ALL}


def find_method(name: str) -> type[Method]:
    """The method of this name."""
    if _names_a_network(name):
        return Classifier
    if name not in METHODS:
        names = [
            *(known for known in METHODS if known != Classifier.name),
            *(f"{library}:NAME" for library in LIBRARIES),
        ]
        raise InputError(f"There is no method '{name}'. Choose from: {', '.join(names)}.")
    return METHODS[name]


def describe_method(method: Method) -> dict[str, object]:
    """A method's name and all of its settings, as they are stored."""
    return {"method": method.name, **method.model_dump(mode="json")}


def make_method(description: Mapping[str, object]) -> Method:
    """Undo `describe_method`. Settings that are not given take their defaults."""
    settings = dict(description)
    name = str(settings.pop("method"))
    if _names_a_network(name):
        settings["network"] = name
    return find_method(name).from_user(settings, name)


def _names_a_network(name: str) -> bool:
    return name.startswith(tuple(f"{library}:" for library in LIBRARIES))
