"""A folder of H&E slides and a label table in; a validated model, a report and heatmaps out."""

from importlib import import_module
from typing import TYPE_CHECKING

from coverslip.errors import InputError

if TYPE_CHECKING:
    from coverslip.workflows.cores import cores
    from coverslip.workflows.demo import demo
    from coverslip.workflows.embed import embed
    from coverslip.workflows.encoders import encoders
    from coverslip.workflows.inspect import inspect
    from coverslip.workflows.predict import predict
    from coverslip.workflows.pretrain import pretrain
    from coverslip.workflows.tmb import tmb
    from coverslip.workflows.train import train
    from coverslip.workflows.view import view

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "cores",
    "demo",
    "embed",
    "encoders",
    "inspect",
    "predict",
    "pretrain",
    "tmb",
    "train",
    "view",
]


def __getattr__(name: str) -> object:
    """Import a workflow at its first use: `embed` then never pays for torch."""
    if name not in __all__:
        raise AttributeError(f"module 'coverslip' has no attribute '{name}'")
    return getattr(import_module(f"coverslip.workflows.{name}"), name)


def __dir__() -> list[str]:
    """The public names, for completion."""
    return [*__all__, "__version__"]
