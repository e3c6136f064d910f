"""What tasks that predict one number have in common."""

import numpy as np

from coverslip.tasks.base import Task
from coverslip.units import Floats, Integers

_STRATA = 4


class Scalar(Task):
    """A model gives one logit, which is 0 for a typical patient."""

    @property
    def width(self) -> int:
        """One logit."""
        return 1

    def evidence(self, tile_logits: Floats, call: int) -> Floats:  # noqa: ARG002
        """The logit itself."""
        return tile_logits[:, 0]

    def columns(self, output: Floats, call: int) -> dict[str, str | float]:  # noqa: ARG002
        """The number."""
        return {"prediction": float(output[0])}


def quartiles(values: Floats) -> Integers:
    """Each value's quarter of the range, by rank."""
    return np.searchsorted(np.quantile(values, np.arange(1, _STRATA) / _STRATA), values)
