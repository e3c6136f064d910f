"""A model's answer for a case, in the form that is reported."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from coverslip.methods.base import State
from coverslip.tasks.base import Scored
from coverslip.units import Floats, Integers


@dataclass(frozen=True)
class Score:
    """One case's result. Only networks that are trained on tiles fill the last three."""

    logits: Floats
    """As the model gave them, before calibration."""
    output: Floats
    call: int = 0
    sureness: float = 1
    """The call's probability, with classes weighted as they were for the call."""
    plausible: NDArray[Any] | None = None
    """A mask of the classes in the prediction set, or the two ends of a value's interval."""
    tile_scores: Floats = field(default_factory=lambda: np.empty(0, np.float32))
    """Evidence, probability, or attention as a multiple of the average tile's."""
    class_scores: Floats | None = None
    """The same evidence or probability for each class, (tiles, classes), if they have no order."""
    tile_outputs: Floats | None = None
    focus: Integers | None = None
    grad_cam: Floats | None = None
    """A map for each tile of `focus`."""

    def state(self) -> State:
        """As arrays."""
        return {key: np.asarray(v, order="C") for key, v in vars(self).items() if v is not None}

    @classmethod
    def restore(cls, state: State) -> Self:
        """Undo `state`."""
        fields: dict[str, Any] = {key: v if v.ndim else v.item() for key, v in state.items()}
        return cls(**fields)


def together(scores: Sequence[Score]) -> Scored:
    """All that figures need of some scores."""
    return Scored(np.array([s.output for s in scores]), np.array([s.call for s in scores]))
